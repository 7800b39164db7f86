"""Bringing a gradebook up to the present format. Only this package knows the earlier ones.

An upgrade is one transaction, after a backup. If it is killed, the gradebook is as it was.
"""

import sqlite3

from autograder.course import Course
from autograder.gradebook.backups import back_up
from autograder.gradebook.database import FORMAT, as_it_is, create_tables, format_of, has_table
from autograder.gradebook.migrations import to_2

_STEPS = {2: to_2.migrate}  # by the format that each leads to


def upgrade(course: Course, database: sqlite3.Connection) -> None:
    """Bring our tables to the present format, or create them, in one transaction.

    A gradebook that holds any assignment is backed up first.
    """
    database.execute("BEGIN IMMEDIATE")
    with database:
        version = format_of(database)  # another command may have been first
        has_marks = has_table(database, "assignment") and (
            database.execute("SELECT 1 FROM assignment").fetchone()
        )
        if version < FORMAT and has_marks:
            # SQLite copies through no connection that is writing, but others can still read.
            with as_it_is(course) as reader:
                back_up(course, reader, "upgrading")
        if version == 0:
            create_tables(database)
            return
        for number in range(version + 1, FORMAT + 1):
            _STEPS[number](course, database)
