"""Copies of the gradebook, made before it is migrated or a class is regraded."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from autograder.course import Course

KEPT = 10  # of those made before a regrade. One made before a migration is never deleted


def backups_folder(course: Course) -> Path:
    return course.root / ".autograder" / "backups"


def back_up(course: Course, database: sqlite3.Connection, before: str) -> Path:
    """Copy the gradebook, whole even if another program is writing. `before` goes into the name."""
    folder = backups_folder(course)
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / ".partial"
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(partial)) as copy:
            database.backup(copy)
        time = f"{datetime.now(UTC):%Y-%m-%d-%H%M%S.%f}"[:-3]
        path = partial.replace(folder / f"{time}-before-{before}.db")
    finally:
        partial.unlink(missing_ok=True)
    for old in sorted(folder.glob("*-before-regrading-*.db"))[:-KEPT]:
        old.unlink()
    return path
