"""Opening the gradebook.

It is written with SQL and not through nbgrader's classes, which commit at each step: a student's
result and grades must be stored together or not at all.
"""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files

from autograder.course import Course
from autograder.errors import CourseError

FORMAT = 2
_WAIT_SECONDS = 60  # for formgrader to finish a write
# What nbgrader's own migrations added, by table.
_NBGRADERS_COLUMNS = {"assignment": "course_id", "student": "lms_user_id", "grade": "extra_credit"}


@contextmanager
def connect(course: Course, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the gradebook. Without `write`, one that lacks our tables is read as empty.

    One of an earlier format is migrated first.
    """
    if write or course.gradebook.exists():
        with as_it_is(course) as database:
            if _make_ready(course, database, write):
                yield database
                return
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        create_tables(database)
        yield database


@contextmanager
def as_it_is(course: Course) -> Iterator[sqlite3.Connection]:
    """Open the gradebook's file without creating or migrating our tables.

    Raise CourseError if SQLite fails on it, or if nbgrader has to upgrade its own tables first.
    """
    try:
        opened = sqlite3.connect(course.gradebook, _WAIT_SECONDS, isolation_level=None)
        with closing(opened) as database:
            _refuse_old_nbgrader(course, database)
            yield database
    except sqlite3.Error as error:
        raise CourseError(f"Cannot use {course.gradebook}: {error}.") from error


def new_id() -> str:
    """Return a key for a new row of nbgrader's tables."""
    return uuid.uuid4().hex


def now() -> str:
    """Return the present time in UTC as ISO text, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def copy_of_seed(course: Course) -> str | None:
    """Return the seed with which the class was last graded, if the gradebook has it."""
    with connect(course) as database:
        (seed,) = database.execute("SELECT seed FROM autograder_seed").fetchone() or (None,)
    return seed


def format_of(database: sqlite3.Connection) -> int:
    """Return the version of our tables: 0 if the gradebook is new or only nbgrader's."""
    if not has_table(database, "autograder_format"):
        return 0
    return database.execute("SELECT version FROM autograder_format").fetchone()[0]


def create_tables(database: sqlite3.Connection) -> None:
    """Create our tables from schema.sql, and note their format.

    It runs one statement at a time, as `executescript` would end the transaction.
    """
    statement = ""
    for line in (files("autograder.gradebook") / "schema.sql").read_text("utf-8").splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""
    database.execute("INSERT INTO autograder_format VALUES (?)", (FORMAT,))


def _refuse_old_nbgrader(course: Course, database: sqlite3.Connection) -> None:
    """Raise CourseError if nbgrader's own tables are of a version that it has to upgrade."""
    for table, column in _NBGRADERS_COLUMNS.items():
        columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
        if columns and column not in columns:
            raise CourseError(
                f"{course.gradebook} was made by an old nbgrader, and nothing in it was changed. "
                f"Run 'nbgrader db upgrade' in {course.root}, which backs it up first."
            )


def _make_ready(course: Course, database: sqlite3.Connection, write: bool) -> bool:
    """Migrate our tables, or with `write` create them, and return whether they are there.

    Raise CourseError for a gradebook of a newer autograder.
    """
    if (version := format_of(database)) > FORMAT:
        raise CourseError(
            f"{course.gradebook} has format {version}, and this autograder reads up to {FORMAT}. "
            "Upgrade the autograder."
        )
    if version < FORMAT and (version or write):
        from autograder.gradebook.migrations import upgrade  # which imports this module

        upgrade(course, database)
    return bool(version or write)
