"""Making the students' version of an assignment."""

import json
from contextlib import suppress
from pathlib import Path

import autograder.checks
import coursekit.checking
from autograder.checks.key import AnswerKey, reference_program
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.master import Master, load_master, nbgrader_fields, source_of
from autograder.publishing import visible
from autograder.records.registration import register
from autograder.records.work import digest
from autograder.sections import book_sections, book_url
from coursekit.checking.visible import file_name


def release(course: Course, assignment: str) -> None:
    """Write assignments/A/ and enter A in the gradebook. If it fails, the old release stays."""
    master = load_master(course, assignment)
    _refuse_unmarked_solutions(master)
    seed = course.seed()  # drawn now, so that stock nbgrader grades on private inputs too
    checks = _visible_checks(course, master, seed)
    notebook = register(course, master)
    write_whole(course.released(assignment) / f"{assignment}.ipynb", notebook)
    # Beside the master too: it runs there, and `nbgrader generate_assignment` copies it from there.
    for folder in course.released(assignment), course.solutions(assignment):
        write_whole(folder / file_name(assignment), checks)


def checks_digest(course: Course, master: Master) -> str:
    """Of all that the file of visible checks is made from."""
    folders = (
        course.solutions(master.name) / "grading",
        *map(Path, (*autograder.checks.__path__, *coursekit.checking.__path__)),
    )
    code = [Path(visible.__file__), *(p for f in folders for p in sorted(f.glob("*.py")))]
    references = reference_program(master)
    return digest(
        [path.read_text(encoding="utf-8") for path in code],
        [[s.source for s in references.needed_by(name)] for name in master.exercises],
        book_sections(course),
        book_url(course),
    )


def _visible_checks(course: Course, master: Master, seed: int) -> str:
    """Running every known mistake takes a while, so a file that is up to date is kept."""
    made_from = checks_digest(course, master)
    with suppress(FileNotFoundError, ValueError, KeyError):
        stored = (course.solutions(master.name) / file_name(master.name)).read_text("utf-8")
        if json.loads(stored)["made_from"] == made_from:
            return stored
    keys = AnswerKey(course, master, seed).exercises
    return visible.visible_checks(keys, book_url(course), made_from)


def _refuse_unmarked_solutions(master: Master) -> None:
    """nbgrader would hand such an answer out as it is, or take its signature away too."""
    marked = {
        nbgrader_fields(cell).get("grade_id")
        for cell in master.notebook["cells"]
        if nbgrader_fields(cell).get("solution") and "BEGIN SOLUTION" in source_of(cell)
    }
    for name in master.exercises:
        if name not in marked:
            raise CourseError(
                f"In the master of {master.name}, put {name} in an 'Autograded answer' cell with "
                "that id, and its solution between '### BEGIN SOLUTION' and '### END SOLUTION'."
            )
