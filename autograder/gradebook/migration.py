"""Recognising what earlier releases stored, so that an upgrade alone makes nothing out of date."""

import sqlite3

from autograder.assignment.model import Assignment
from autograder.assignment.settings import Settings
from autograder.files import digest
from autograder.notebook import Role


def first_release_stamp(
    database: sqlite3.Connection, assignment: Assignment, seed: int
) -> str | None:
    """What release 1.0 stamped on results, if the master is still the one that it registered."""
    master = assignment.main
    if assignment.settings != Settings():  # release 1.0 had none
        return None
    query = "SELECT 1 FROM autograder_assignment WHERE name = ? AND master = ?"
    if not database.execute(query, (assignment.name, digest(master.notebook.json))).fetchone():
        return None
    answers = (cell for cell in master.notebook.cells if cell.role in (Role.ANSWER, Role.MANUAL))
    return digest(
        [path.read_bytes() for path in sorted(assignment.grading_folder.glob("*.py"))],
        [
            "".join(master.notebook.json["cells"][cell.number - 1]["source"])
            for cell in answers
            if cell.kind == "code"
        ],
        {id: part.points for id, part in (assignment.exercises | assignment.manual).items()},
        seed,
    )


def is_first_release_inputs(inputs: str) -> bool:
    """Release 1.0 stored one bare digest there, of its own code too, which cannot be made again."""
    return bool(inputs) and ":" not in inputs
