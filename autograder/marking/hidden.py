"""What a hidden test calls under stock nbgrader: the same checks, in the notebook's own process.

nbgrader gives full marks to a test cell that ends in anything but a plain number, and none to one
that writes to standard error. So this silences the answer, and always returns a Python float.
"""

from functools import cache
from pathlib import Path
from typing import Any

from autograder.assignment.loading import load_assignment
from autograder.checks.key import AnswerKey
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.private import private_seed
from autograder.marking import exercise
from coursekit.checking.review import is_stub
from coursekit.checking.running import silence

_STARTED_IN = Path.cwd()


def mark(assignment: str, name: str, namespace: dict[str, Any]) -> float:
    """The exercise's score, as a plain float: nbgrader takes anything else as full marks."""
    with silence():
        key = _answer_key(assignment).exercises[name]
        runner = exercise.in_this_process(key, namespace)
        marked = exercise.mark(key, runner)
        result = marked.result
        if result.status == "failed" and not is_stub(name, marked.outcomes):
            result = exercise.with_explanation(key, marked, runner)
    print(result.message or ("Passed." if result.score else "Not attempted."))
    return float(result.score)


@cache
def _answer_key(assignment: str) -> AnswerKey:
    # nbgrader runs a notebook in its own folder, somewhere below the course.
    for folder in _STARTED_IN, *_STARTED_IN.parents:
        course = Course(folder)
        if (course.source_root / assignment).is_dir():
            return AnswerKey(
                load_assignment(course, assignment), private_seed(course, create=False)
            )
    raise CourseError(f"No course with the assignment '{assignment}' holds {_STARTED_IN}.")
