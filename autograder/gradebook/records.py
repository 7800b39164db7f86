"""One assignment's stored results, manual marks and settlements."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.files import digest
from autograder.gradebook.backups import back_up
from autograder.gradebook.database import connect, has_table
from autograder.gradebook.marks import MarkedAnswer, Marks, read_marks
from autograder.gradebook.migration import first_release_stamp
from autograder.gradebook.private import private_seed
from autograder.gradebook.works import Works
from autograder.results import Result

_RESULTS = """
SELECT result FROM autograder_current AS current
JOIN autograder_history AS history ON history.id = history_id WHERE current.assignment = ?
"""
# Made when it is first needed, so that a gradebook without it stays as it is.
_ACCEPTED = """
CREATE TABLE IF NOT EXISTS autograder_accepted (
    assignment TEXT NOT NULL, student TEXT NOT NULL, work TEXT NOT NULL,
    PRIMARY KEY (assignment, student))
"""


@dataclass(frozen=True)
class State:
    """Digests of what a student's current result was made from."""

    work: str  # its name: see `Works`
    answers: str  # JSON: each answer as the marker sees it
    stamp: str  # the assignment's manifest and the seed
    inputs: str  # the files, the student's details and the settlement; empty until all is written
    scores: str  # the automatic scores in nbgrader's tables

    @property
    def marked_answers(self) -> dict[str, MarkedAnswer]:
        return msgspec.json.decode(self.answers, type=dict[str, MarkedAnswer])


@dataclass(frozen=True)
class Settlement:
    """The instructor's decision on a submission: which file counts, or what its total is."""

    work: str  # it lapses when the student hands in something else
    file: str | None
    mark: float | None
    # The marks stand despite a doubt. Stored digests are of the `repr`, so it is not in that.
    accepted: bool = field(default=False, repr=False)


class Records:
    """Made by `open_records`. Only this package uses `database`."""

    Failure = sqlite3.Error  # for a caller that keeps it open, and goes on after one

    def __init__(self, database: sqlite3.Connection, assignment: Assignment) -> None:
        self.database = database
        self.assignment = assignment
        self.works = Works(database, assignment.name)
        self._seed = seed = private_seed(assignment.course, create=False)
        self.stamp = digest(assignment.manifest, seed)
        self._old_stamp = first_release_stamp(database, assignment, seed)

    def is_current(self, state: State) -> bool:
        """Whether a result was made from the assignment as it is now."""
        return state.stamp in (self.stamp, self._old_stamp)

    def restamp(self) -> None:
        """Give today's stamp to the current results that an earlier release stamped."""
        query = "UPDATE autograder_current SET checks = ? WHERE assignment = ? AND checks = ?"
        self.database.execute(query, (self.stamp, self.assignment.name, self._old_stamp))

    def keep_seed(self) -> None:
        """Store a copy of the seed, in case its file is lost."""
        row = (str(self._seed),)
        if self.database.execute("SELECT seed FROM autograder_seed").fetchone() != row:
            self.database.execute("DELETE FROM autograder_seed")
            self.database.execute("INSERT INTO autograder_seed VALUES (?)", row)

    def back_up(self) -> Path:
        return back_up(self.assignment.course, self.database, f"regrading-{self.assignment.name}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.database.execute("BEGIN IMMEDIATE")  # no mark is saved between our read and our write
        with self.database:
            yield

    def states(self) -> dict[str, State]:
        query = """SELECT student, work, answers, checks, inputs, scores
                   FROM autograder_current WHERE assignment = ?"""
        rows = self.database.execute(query, (self.assignment.name,))
        return {student: State(*rest) for student, *rest in rows}

    def results(self) -> list[Result]:
        """Everyone's current result, with the manual marks and comments as they stand now."""
        marks = self.marks()
        query = f"{_RESULTS} ORDER BY current.student"
        rows = self.database.execute(query, (self.assignment.name,))
        results = (msgspec.json.decode(text, type=Result) for (text,) in rows)
        return [marks[result.student].applied_to(result) for result in results]

    def result_ids(self, student: str | None = None) -> dict[str, int]:
        """By student, a number that changes whenever the automatic result does."""
        query = "SELECT student, history_id FROM autograder_current WHERE assignment = ?"
        if student is None:
            return dict(self.database.execute(query, (self.assignment.name,)))
        return dict(
            self.database.execute(f"{query} AND student = ?", (self.assignment.name, student))
        )

    def automatic_result(self, student: str) -> Result | None:
        """One student's current result, without the manual marks."""
        query = f"{_RESULTS} AND current.student = ?"
        row = self.database.execute(query, (self.assignment.name, student)).fetchone()
        return msgspec.json.decode(row[0], type=Result) if row else None

    def marks(self, student: str | None = None) -> defaultdict[str, Marks]:
        """The manual marks by student: everyone's, or only that student's."""
        return read_marks(self.database, self.assignment, student)

    def settlements(self) -> dict[str, Settlement]:
        query = "SELECT student, work, file, mark FROM autograder_settlement WHERE assignment = ?"
        rows = self.database.execute(query, (self.assignment.name,))
        accepted = self._accepted()
        return {
            student: Settlement(work, file, mark, (student, work) in accepted)
            for student, work, file, mark in rows
        }

    def settle(self, student: str, settlement: Settlement) -> None:
        """Store the decision, and make the student due for grading."""
        key = self.assignment.name, student
        with self.transaction():
            self.database.execute(
                "INSERT OR REPLACE INTO autograder_settlement VALUES (?, ?, ?, ?, ?)",
                (*key, settlement.work, settlement.file, settlement.mark),
            )
            self.database.execute(_ACCEPTED)
            query = "DELETE FROM autograder_accepted WHERE assignment = ? AND student = ?"
            self.database.execute(query, key)
            if settlement.accepted:
                query = "INSERT INTO autograder_accepted VALUES (?, ?, ?)"
                self.database.execute(query, (*key, settlement.work))
            query = "UPDATE autograder_current SET inputs = '' WHERE assignment = ? AND student = ?"
            self.database.execute(query, key)

    def _accepted(self) -> set[tuple[str, str]]:
        if not has_table(self.database, "autograder_accepted"):
            return set()
        query = "SELECT student, work FROM autograder_accepted WHERE assignment = ?"
        return set(self.database.execute(query, (self.assignment.name,)))


@contextmanager
def open_records(assignment: Assignment, *, write: bool = False) -> Iterator[Records]:
    with connect(assignment.course, write=write) as database:
        yield Records(database, assignment)


def read_results(course: Course, assignment: str) -> list[Result]:
    """Everyone's current result, with the manual marks and without any late penalty."""
    with open_records(load_assignment(course, assignment)) as records:
        return records.results()
