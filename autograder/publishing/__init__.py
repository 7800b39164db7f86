"""What leaves the course folder: assignments, the kit, the book, the Gradescope zip."""
