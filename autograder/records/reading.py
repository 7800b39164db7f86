"""Reading results back."""

import sqlite3
from dataclasses import dataclass

import msgspec

from autograder.course import Course
from autograder.records.database import connect
from autograder.records.marks import Seen, read_marks
from autograder.results import Result

_RESULTS = """
SELECT result FROM autograder_current AS current
JOIN autograder_history AS history ON history.id = history_id WHERE current.assignment = ?
"""


@dataclass(frozen=True)
class State:
    """Digests of what a student's current record was made from."""

    work: str
    answers: str  # JSON: each answer as formgrader shows it
    checks: str
    inputs: str  # of all that decides the result; empty until its files are written too
    page: str  # of the marks on the feedback page
    scores: str

    @property
    def seen(self) -> dict[str, Seen]:
        return msgspec.json.decode(self.answers, type=dict[str, Seen])


def read_results(course: Course, assignment: str) -> list[Result]:
    """Everyone's current result, with formgrader's marks and comments as they stand now."""
    with connect(course) as database:
        marks = read_marks(database, assignment)
        rows = database.execute(f"{_RESULTS} ORDER BY current.student", (assignment,))
        results = (msgspec.json.decode(text, type=Result) for (text,) in rows)
        return [marks[result.student].applied_to(result) for result in results]


def recorded_states(course: Course, assignment: str) -> dict[str, State]:
    with connect(course) as database:
        return read_states(database, assignment)


def read_states(database: sqlite3.Connection, assignment: str) -> dict[str, State]:
    query = """SELECT student, work, answers, checks, inputs, page, scores
               FROM autograder_current WHERE assignment = ?"""
    return {student: State(*rest) for student, *rest in database.execute(query, (assignment,))}


def read_automatic(database: sqlite3.Connection, assignment: str, student: str) -> Result | None:
    """One student's current result, without the markers' entries."""
    row = database.execute(f"{_RESULTS} AND current.student = ?", (assignment, student)).fetchone()
    return msgspec.json.decode(row[0], type=Result) if row else None
