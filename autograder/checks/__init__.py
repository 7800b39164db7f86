"""What `solutions/A/grading/` is written with."""

from autograder.checks.spec import Call, Exercise, mistake
from coursekit.checking.rules import Rules

__all__ = ["Call", "Exercise", "Rules", "mistake"]
