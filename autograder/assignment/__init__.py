"""What an assignment is: its masters, its parts, and the manifest of what it is made from."""
