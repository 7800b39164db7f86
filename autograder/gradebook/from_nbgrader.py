"""What an instructor told nbgrader itself: the students, due dates and the exchange's zone."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.classlist.people import IdKind, Person
from autograder.course import Course
from autograder.gradebook.database import as_it_is, has_table

_NO_TIME = datetime(1970, 1, 1)  # SQLAlchemy stores an interval as this time plus its length


def registered_students(course: Course) -> dict[str, Person]:
    """Return the people in nbgrader's table of students, by their ids there."""
    people = {}
    for id, first, last, email, lms_id in _rows(
        course, "SELECT id, first_name, last_name, email, lms_user_id FROM student"
    ):
        ids: dict[IdKind, str] = {"lms": lms_id} if lms_id else {}
        people[id] = Person(" ".join(filter(None, [first, last])), email or "", ids)
    return people


def due_dates(course: Course, assignment: str) -> tuple[datetime, dict[str, datetime]] | None:
    """Return nbgrader's due date, and that of each student with an extension, or else None."""
    query = """SELECT duedate, student_id, extension FROM assignment
               LEFT JOIN submitted_assignment ON assignment_id = assignment.id
               WHERE name = ? AND duedate IS NOT NULL"""
    if not (rows := _rows(course, query, assignment)):
        return None
    due = datetime.fromisoformat(rows[0][0]).replace(tzinfo=UTC)
    return due, {
        student: due + (datetime.fromisoformat(extension) - _NO_TIME)
        for _, student, extension in rows
        if extension
    }


def has_submissions(course: Course) -> bool:
    """Return whether anything has been graded into this gradebook, by nbgrader or by us."""
    return bool(_rows(course, "SELECT 1 FROM submitted_assignment LIMIT 1"))


def exchange_zone(course: Course) -> str:
    """Return the zone in which nbgrader's exchange writes timestamp.txt."""
    try:
        return ZoneInfo(course.setting("Exchange", "timezone", "UTC")).key
    except (ZoneInfoNotFoundError, ValueError):
        return "UTC"


def _rows(course: Course, query: str, *values: str) -> list[Any]:
    """Return the rows of a query on nbgrader's tables, or none if there is no gradebook.

    Unlike `database.connect`, this also reads a gradebook that we have never written to.
    """
    if not course.gradebook.exists():
        return []
    with as_it_is(course) as database:
        return database.execute(query, values).fetchall() if has_table(database, "student") else []
