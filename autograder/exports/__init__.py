"""From recorded results to what an instructor uploads and reads."""
