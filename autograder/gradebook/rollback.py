"""Noticing that an older gradebook has been copied over the present one.

The last event that a person added to the log is noted outside the gradebook. The log is only
added to, so a gradebook that lacks that event has lost marks.
"""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest
from autograder.gradebook.backups import backups_folder
from autograder.gradebook.database import connect
from autograder.gradebook.from_nbgrader import has_submissions
from autograder.gradebook.private import private_folder, read_state, waiting_for, write_state


@dataclass(frozen=True)
class _LastMark:
    id: int
    at: str
    content: str  # a digest, as a copy that was written to since has other events under these ids


def note_last_mark(course: Course, database: sqlite3.Connection, after: int = 0) -> None:
    """Note the last event that a person added, if its id is above `after`. It must be committed.

    A note that cannot be written only leaves an older one, so that is no error.
    """
    last = _last_mark(database, "id > ?", after)
    if last is None or last == read_state(_path(course), _LastMark):
        return
    with suppress(OSError), waiting_for(course, "last-mark"):
        if not _missing_mark(course, database):  # that note stays until the loss is accepted
            write_state(_path(course), _last_mark(database, "id >= ?", last.id))


def refuse_older_gradebook(course: Course, database: sqlite3.Connection) -> None:
    """Raise CourseError, with the ways forward, if the gradebook lacks marks that were given."""
    if loss := _loss(course, database):
        raise CourseError(
            f"{loss} Put the newest copy back: look in your backups, among your sync folder's "
            f"versions, and in {backups_folder(course)}. Or go on without those marks, with "
            "'autograder grade A --force' for any assignment A. Copy "
            f"{course.feedback_root} first, as its pages may still show them."
        )


def before_grading(course: Course, *, force: bool) -> str:
    """Accept the loss of marks from a gradebook that is empty, or with `force` from an older one.

    Return a warning of what the older one lacks, or else "". Without `force`, raise CourseError.
    """
    with connect(course) as database:
        if not force:
            refuse_older_gradebook(course, database)
        loss = _loss(course, database)
        if _missing_mark(course, database):
            _path(course).unlink()
    return loss and f"{loss} With --force, this gradebook counts from now on."


def _loss(course: Course, database: sqlite3.Connection) -> str:
    """Return in words what the gradebook has lost, or "". `losses` tells of one that is empty."""
    missing = _missing_mark(course, database)
    if not (missing and has_submissions(course)):
        return ""
    kept = _last_mark(database, "id > ?", 0)
    return (
        f"{course.gradebook} has been replaced by an older copy, and lacks marks, comments or "
        f"decisions. The last was given at {missing.at}, and "
        + (f"the last in this copy at {kept.at}." if kept else "this copy's log has none.")
    )


def _missing_mark(course: Course, database: sqlite3.Connection) -> _LastMark | None:
    """Return the event that was noted, if the gradebook does not have it."""
    noted = read_state(_path(course), _LastMark)
    return noted if noted and noted != _last_mark(database, "id = ?", noted.id) else None


def _last_mark(database: sqlite3.Connection, condition: str, id: int) -> _LastMark | None:
    """Return the last of people's events whose id meets an SQL condition."""
    query = f"""SELECT id, at, assignment, student, who, body FROM autograder_event
                WHERE {condition} AND kind != 'result' AND who != '' ORDER BY id DESC LIMIT 1"""
    row = database.execute(query, (id,)).fetchone()
    return _LastMark(row[0], row[1], digest(*row)) if row else None


def _path(course: Course) -> Path:
    return private_folder(course) / "last-mark.json"
