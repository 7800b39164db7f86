"""Opening the gradebook.

It is written with SQL and not through nbgrader's classes, which commit at each step: a student's
result and grades must be stored together or not at all.
"""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from autograder.course import Course
from autograder.errors import CourseError

FORMAT = 1
_WAIT_SECONDS = 60  # for formgrader to finish a write

_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE autograder_format (version INTEGER NOT NULL);
INSERT INTO autograder_format VALUES ({FORMAT});
CREATE TABLE autograder_assignment (name TEXT PRIMARY KEY, master TEXT NOT NULL);
CREATE TABLE autograder_history (
    id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, student TEXT NOT NULL,
    recorded_at TEXT NOT NULL, result TEXT NOT NULL);
CREATE TABLE autograder_current (
    assignment TEXT NOT NULL, student TEXT NOT NULL,
    history_id INTEGER NOT NULL REFERENCES autograder_history,
    work TEXT NOT NULL, answers TEXT NOT NULL, checks TEXT NOT NULL,
    inputs TEXT NOT NULL, page TEXT NOT NULL, scores TEXT NOT NULL,
    PRIMARY KEY (assignment, student));
CREATE TABLE autograder_set_aside (
    id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, student TEXT NOT NULL, cell TEXT NOT NULL,
    set_aside_at TEXT NOT NULL, answer TEXT NOT NULL, score REAL, extra_credit REAL, comment TEXT);
CREATE TABLE autograder_settlement (
    assignment TEXT NOT NULL, student TEXT NOT NULL, work TEXT NOT NULL, file TEXT, mark REAL,
    PRIMARY KEY (assignment, student));
COMMIT;
"""


@contextmanager
def connect(course: Course, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the gradebook. Without `write`, one that lacks our tables is read as empty."""
    try:
        with closing(_open(course, write)) as database:
            yield database
    except sqlite3.Error as error:
        raise CourseError(f"Cannot use {course.gradebook}: {error}.") from error


def new_id() -> str:
    """A key for a new row of nbgrader's tables."""
    return uuid.uuid4().hex


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _open(course: Course, write: bool) -> sqlite3.Connection:
    if write or course.gradebook.exists():
        database = sqlite3.connect(course.gradebook, _WAIT_SECONDS, isolation_level=None)
        if database.execute(
            "SELECT 1 FROM sqlite_master WHERE name = 'autograder_format'"
        ).fetchone():
            (version,) = database.execute("SELECT version FROM autograder_format").fetchone()
            if version <= FORMAT:
                return database
            database.close()
            raise CourseError(
                f"{course.gradebook} has format {version}, and this autograder reads up to "
                f"{FORMAT}. Upgrade the autograder."
            )
        if write:
            database.executescript(_TABLES)
            return database
        database.close()
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(_TABLES)
    return database
