"""Reading results back."""

import json
import sqlite3
from dataclasses import dataclass

import msgspec

from autograder.course import Course
from autograder.records.database import connect
from autograder.records.marks import read_marks
from autograder.results import Result

_RESULTS = """
SELECT result FROM autograder_current AS current
JOIN autograder_history AS history ON history.id = history_id WHERE current.assignment = ?
"""


@dataclass(frozen=True)
class State:
    """Digests of what a student's current record was made from."""

    work: str = ""
    answers: str = "{}"  # JSON: a digest of each answer as formgrader shows it
    inputs: str = ""  # of all that decides the result; empty until its files are written too
    page: str = ""  # of the marks on the feedback page

    def answer(self, name: str) -> str | None:
        return json.loads(self.answers).get(name)


def read_results(course: Course, assignment: str) -> list[Result]:
    """Everyone's current result, with formgrader's marks and comments as they stand now."""
    with connect(course) as database:
        marks = read_marks(database, assignment)
        rows = database.execute(f"{_RESULTS} ORDER BY current.student", (assignment,))
        results = (msgspec.json.decode(text, type=Result) for (text,) in rows)
        return [marks[result.student].applied_to(result) for result in results]


def recorded_work(course: Course, assignment: str) -> dict[str, str]:
    """For each student, the `work_digest` of what the current result was made from."""
    with connect(course) as database:
        return {student: state.work for student, state in read_states(database, assignment).items()}


def read_states(database: sqlite3.Connection, assignment: str) -> dict[str, State]:
    query = (
        "SELECT student, work, answers, inputs, page FROM autograder_current WHERE assignment = ?"
    )
    return {student: State(*rest) for student, *rest in database.execute(query, (assignment,))}


def read_automatic(database: sqlite3.Connection, assignment: str, student: str) -> Result | None:
    """One student's current result, without the markers' entries."""
    row = database.execute(f"{_RESULTS} AND current.student = ?", (assignment, student)).fetchone()
    return msgspec.json.decode(row[0], type=Result) if row else None
