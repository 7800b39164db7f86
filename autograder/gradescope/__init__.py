"""The zip with which Gradescope grades each submission as it arrives."""
