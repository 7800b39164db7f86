"""Among all of a student's statements, finding those that each function exercise needs."""
