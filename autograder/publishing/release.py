"""Making the students' version of an assignment."""

from autograder.checks.key import AnswerKey
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.master import Master, load_master, nbgrader_fields, source_of
from autograder.publishing.visible import visible_checks
from autograder.records.registration import register
from autograder.sections import book_url
from coursekit.checking.visible import file_name


def release(course: Course, assignment: str) -> None:
    """Write assignments/A/ and enter A in the gradebook. If it fails, the old release stays."""
    master = load_master(course, assignment)
    _refuse_unmarked_solutions(master)
    checks = visible_checks(AnswerKey(course, master, course.seed()).exercises, book_url(course))
    notebook = register(course, master)
    write_whole(course.released(assignment) / f"{assignment}.ipynb", notebook)
    # Beside the master too: it runs there, and `nbgrader generate_assignment` copies it from there.
    for folder in course.released(assignment), course.solutions(assignment):
        write_whole(folder / file_name(assignment), checks)


def _refuse_unmarked_solutions(master: Master) -> None:
    """nbgrader would replace the whole of such a cell, and with it the function's signature."""
    for cell in master.notebook["cells"]:
        name = nbgrader_fields(cell).get("grade_id")
        if name in master.exercises and "BEGIN SOLUTION" not in source_of(cell):
            raise CourseError(f"The cell '{name}' of {master.name} has no '### BEGIN SOLUTION'.")
