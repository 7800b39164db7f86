"""Running an answer on cases and explaining the result, in a notebook and in the autograder."""

from coursekit.checking.notebook import Checker

__all__ = ["Checker"]
