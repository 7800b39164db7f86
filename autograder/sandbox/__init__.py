"""Running a student's code in another process, which is given inputs and returns plain data."""
