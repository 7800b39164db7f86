"""Catching an author's errors in a master that nbgrader's generator lets through."""

import re
from collections.abc import Iterator

from autograder.assignment.model import HIDDEN, Assignment, Master
from autograder.assignment.parts import Markers, refuse_cell
from autograder.assignment.stubs import USUAL_STUB
from autograder.errors import CourseError
from autograder.notebook import Cell, Role

NEAR_MARKERS = {
    "solution": r"solutions?",
    "hidden": r"hid+en[ _-]*tests?",
    "scheme": r"mark(ing)?[ _-]*schemes?",
}


def refuse_leaks(master: Master, markers: Markers) -> None:
    """Raise if a region reaches the release because its marker is missing or misspelt."""
    released = {line for cell in master.given.cells for line in cell.source.split("\n")}
    for cell in master.notebook.cells:
        is_reference = cell.role is Role.ANSWER and cell.grade_id in master.exercises
        if is_reference and markers.solution[0] not in cell.source:  # its signature would go too
            begin, end = markers.solution
            fault = f"put the function's solution between '### {begin}' and '### {end}'."
            refuse_cell(master.name, cell, fault)
        for kind, words in NEAR_MARKERS.items():
            # A region that holds nothing is only a hint to the student.
            opening = rf"(?im)^( *[#=]+ *(begin|start)[ _-]*{words}[ #=:]*)\n(?!\s*[#=]+ *end)"
            for line, *_ in re.findall(opening, cell.source):
                if line in released and getattr(markers, kind) == getattr(Markers, kind):
                    begin, end = getattr(markers, kind)
                    fault = (
                        f"'{line.strip()}' is not a marker, so students would get what follows "
                        f"it. Write '{begin}' and '{end}', in capitals."
                    )
                    refuse_cell(master.name, cell, fault)


def refuse_students_version(master: Master, markers: Markers, stub: str) -> None:
    """Raise CourseError if the released notebook has been saved over its own master.

    `stub` is the course's. The release may be from before that was set, and have nbgrader's.
    """
    first_lines = {one.strip().partition("\n")[0].strip() for one in (stub, USUAL_STUB)}

    def is_as_released(cell: Cell) -> bool:
        has_stub = any(line.strip() in first_lines for line in cell.source.split("\n"))
        return bool(cell.checksum) and has_stub and markers.solution[0] not in cell.source

    answers = [cell for cell in master.notebook.cells if cell.role is Role.ANSWER]
    if answers and all(map(is_as_released, answers)):
        raise CourseError(
            f"The master {master.name}.ipynb is a students' version: it has only stubs. "
            "Put the real master back, from git or a backup."
        )


def refuse_moved_hidden_files(assignment: Assignment) -> None:
    """Raise CourseError if a file that a test reads from hidden/ lies among the released ones."""
    for path in assignment.support_files:
        wanted = f"{HIDDEN}/{path.name}"
        if wanted in assignment.masters_code and not (assignment.folder / wanted).exists():
            raise CourseError(
                f"A cell reads {wanted}, but that file is at {assignment.folder / path}, where "
                f"students would get it. Move it into {HIDDEN}/."
            )


def tests_without_a_kind(master: Master, markers: Markers) -> Iterator[str]:
    """Yield a warning for each cell that has hidden tests, but is not marked as a test cell."""
    for cell in master.notebook.cells:
        if cell.role is Role.PLAIN and markers.hidden[0] in cell.source:
            yield (
                f"Cell {cell.number} of {master.name}.ipynb has hidden tests, but is not an "
                "'Autograder tests' cell. They will not be run, and it has no points."
            )
