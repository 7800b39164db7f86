"""Making the students' version of an assignment."""

import json
from contextlib import suppress
from pathlib import Path

import autograder.checks
import coursekit.checking
from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment, Master
from autograder.assignment.sections import book_sections, book_url
from autograder.checks import visible
from autograder.checks.key import AnswerKey
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest, write_whole
from autograder.gradebook.private import private_seed
from autograder.gradebook.registration import register
from autograder.notebook import Role
from coursekit.checking.visible import file_name


def release(course: Course, name: str) -> None:
    """Write assignments/A/ and enter A in the gradebook. If it fails, the old release stays."""
    assignment = load_assignment(course, name)
    _refuse_unmarked_solutions(assignment.main)
    seed = private_seed(course)  # drawn now, so that stock nbgrader grades on private inputs too
    checks = _visible_checks(assignment, seed)
    write_whole(course.released(name) / f"{name}.ipynb", register(assignment))
    # Beside the master too: it runs there, and `nbgrader generate_assignment` copies it from there.
    for folder in course.released(name), assignment.folder:
        write_whole(folder / file_name(name), checks)


def made_from(assignment: Assignment) -> str:
    """A digest of the sources, the book's links and the code that writes the visible checks."""
    engine = map(Path, (*autograder.checks.__path__, *coursekit.checking.__path__))
    code = [path.read_text("utf-8") for folder in engine for path in sorted(folder.glob("*.py"))]
    return digest(
        assignment.sources, book_sections(assignment.course), book_url(assignment.course), code
    )


def _visible_checks(assignment: Assignment, seed: int) -> str:
    """The text of A.checks.json. It is slow to make, so a file that is up to date is reused."""
    course, name, stamp = assignment.course, assignment.name, made_from(assignment)
    with suppress(FileNotFoundError, ValueError, KeyError):
        stored = (course.released(name) / file_name(name)).read_text("utf-8")
        if json.loads(stored)["made_from"] == stamp:
            return stored
    return visible.visible_checks(AnswerKey(assignment, seed).exercises, book_url(course), stamp)


def _refuse_unmarked_solutions(master: Master) -> None:
    """Raise if a reference lacks solution markers: nbgrader would release it, or no stub."""
    answers = (cell for cell in master.notebook.cells if cell.role is Role.ANSWER)
    marked = {cell.grade_id for cell in answers if "BEGIN SOLUTION" in cell.source}
    for name in master.exercises:
        if name not in marked:
            raise CourseError(
                f"In the master of {master.name}, put {name} in an 'Autograded answer' cell with "
                "that id, and its solution between '### BEGIN SOLUTION' and '### END SOLUTION'."
            )
