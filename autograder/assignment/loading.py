"""Reading an assignment's folder into the model."""

import json
from contextlib import suppress
from pathlib import Path

from autograder.assignment.model import Assignment, FunctionExercise, ManualPart, Master, Part
from autograder.course import Course
from autograder.errors import CourseError
from autograder.notebook import Cell, Notebook, Role

_TEST_PREFIX = "test_"
_NOT_SUPPORT = ("grading", "feedback", "__pycache__")


def load_assignment(course: Course, name: str) -> Assignment:
    folder = course.solutions(name)
    path = folder / f"{name}.ipynb"
    try:
        notebook = Notebook(json.loads(path.read_bytes()))
    except ValueError as error:
        raise CourseError(f"{path} is not a notebook: {error}") from None
    release = None
    with suppress(FileNotFoundError, ValueError):
        release = Notebook(json.loads((course.released(name) / path.name).read_bytes()))
    lines = (line for cell in notebook.cells[:1] for line in cell.source.splitlines())
    title = next((line[2:] for line in lines if line.startswith("# ")), name)
    masters = (make_master(name, notebook, release),)
    return Assignment(course, name, title, masters, folder, _support_files(folder))


def make_master(name: str, notebook: Notebook, release: Notebook | None) -> Master:
    graded = (cell for cell in notebook.cells if cell.role in (Role.TEST, Role.MANUAL))
    return Master(name, notebook, tuple(_part(name, cell) for cell in graded), release)


def _part(notebook: str, cell: Cell) -> Part:
    id, points = cell.grade_id or "", float(cell.points)
    if cell.role is Role.MANUAL:
        return ManualPart(id, points, notebook, id, id)
    if (function := id.removeprefix(_TEST_PREFIX)) == id:
        raise CourseError(
            f"{notebook}.ipynb: name the test cell '{id}' {_TEST_PREFIX}<the exercise's function>."
        )
    return FunctionExercise(function, points, notebook, id, function)


def _support_files(folder: Path) -> tuple[Path, ...]:
    files = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return tuple(
        path
        for path in files
        if not any(part in _NOT_SUPPORT or part.startswith(".") for part in path.parts)
        and not path.name.endswith((".ipynb", ".checks.json"))
    )
