"""Among all of a student's statements, those that each exercise needs."""
