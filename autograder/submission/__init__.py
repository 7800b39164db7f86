"""Finding and reading a student's files, and making the marker's copy. Nothing is run here."""
