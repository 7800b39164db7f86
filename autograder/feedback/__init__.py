"""What a student gets back: one self-contained page."""

from autograder.feedback.page import render_page

__all__ = ["render_page"]
