"""An assignment's master notebook: its exercises, written questions and their points."""

import json
from dataclasses import dataclass
from typing import Any

from autograder.course import Course
from autograder.errors import CourseError

Notebook = dict[str, Any]
TEST_PREFIX = "test_"


@dataclass(frozen=True)
class Master:
    name: str
    title: str
    notebook: Notebook  # with the solutions: nothing of it may reach a student
    exercises: dict[str, float]  # function name -> points, in the notebook's order
    written: dict[str, float]  # question id -> points

    @property
    def max_score(self) -> float:
        return sum(self.exercises.values()) + sum(self.written.values())


def source_of(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])


def nbgrader_fields(cell: dict[str, Any]) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def load_master(course: Course, assignment: str) -> Master:
    path = course.solutions(assignment) / f"{assignment}.ipynb"
    try:
        notebook = json.loads(path.read_bytes())
    except ValueError as error:
        raise CourseError(f"{path} is not a notebook: {error}") from None
    exercises, written = {}, {}
    for fields in map(nbgrader_fields, notebook["cells"]):
        if not fields.get("grade"):
            continue
        grade_id, points = fields["grade_id"], float(fields["points"])
        if fields.get("solution"):
            written[grade_id] = points
        elif grade_id.startswith(TEST_PREFIX):
            exercises[grade_id.removeprefix(TEST_PREFIX)] = points
        else:
            raise CourseError(
                f"{path}: name the test cell '{grade_id}' {TEST_PREFIX}<the exercise's function>."
            )
    lines = (line for cell in notebook["cells"][:1] for line in source_of(cell).splitlines())
    title = next((line[2:] for line in lines if line.startswith("# ")), assignment)
    return Master(assignment, title, notebook, exercises, written)


def load_released(course: Course, assignment: str) -> Notebook:
    """The notebook that students were given: stubs, and no hidden test."""
    path = course.released(assignment) / f"{assignment}.ipynb"
    if not path.exists():
        raise CourseError(f"{path} is missing. Run 'autograder release {assignment}'.")
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise CourseError(f"{path} is damaged. Run 'autograder release {assignment}'.") from None
