"""Automatic marks and their explanations, for one answer, one submission and a class."""
