"""From what a student handed in to the code and the written answers that are graded."""
