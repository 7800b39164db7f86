"""Pairs of submissions that share what is rare in their class: papers → pairs → evidence."""
