"""From files to recorded grades: one submission, then a class."""
