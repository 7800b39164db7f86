"""What leaves the course folder: the release, the kit, the book and a new course."""
