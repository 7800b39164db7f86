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
from autograder.gradebook.backups import back_up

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
# Release 1.0 had none of these, and can still read a gradebook that has them.
_LATER_TABLES = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS autograder_seed (seed TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS autograder_work (
    assignment TEXT NOT NULL, student TEXT NOT NULL, content TEXT NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (assignment, student, content));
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


def has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def copy_of_seed(course: Course) -> str | None:
    """The seed with which the class was last graded, if the gradebook has it."""
    with connect(course) as database:
        if not has_table(database, "autograder_seed"):
            return None
        (seed,) = database.execute("SELECT seed FROM autograder_seed").fetchone() or (None,)
    return seed


def _open(course: Course, write: bool) -> sqlite3.Connection:
    if write or course.gradebook.exists():
        database = sqlite3.connect(course.gradebook, _WAIT_SECONDS, isolation_level=None)
        if is_ours := has_table(database, "autograder_format"):
            (version,) = database.execute("SELECT version FROM autograder_format").fetchone()
            if version > FORMAT:
                database.close()
                raise CourseError(
                    f"{course.gradebook} has format {version}, and this autograder reads up to "
                    f"{FORMAT}. Upgrade the autograder."
                )
        if write and not has_table(database, "autograder_work"):
            _migrate(course, database, is_ours)
        if write or is_ours:
            return database
        database.close()
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(_TABLES)
    return database


def _migrate(course: Course, database: sqlite3.Connection, is_ours: bool) -> None:
    """Add our tables to a gradebook that is new, or was made by nbgrader or by release 1.0."""
    is_nbgraders = has_table(database, "assignment")
    if is_nbgraders and database.execute("SELECT 1 FROM assignment").fetchone():
        back_up(course, database, "upgrading")
    if not is_ours:
        database.executescript(_TABLES)
    database.executescript(_LATER_TABLES)
