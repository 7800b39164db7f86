"""An assignment's due date, penalty and extensions, and how late a submission is under them."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from autograder.classlist.submissions import Submission
from autograder.classlist.times import read_time
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.attempts import read_enrolment
from autograder.gradebook.private import private_folder, read_state, write_state


@dataclass(frozen=True)
class Deadline:
    due: datetime
    zone: str
    grace: int = 0  # minutes
    per_day: float = 0.0  # percent of the assignment's points
    cap: float = 100.0  # likewise
    extensions: dict[str, datetime] = field(default_factory=dict)  # by student

    def clock(self, time: datetime) -> str:
        return f"{time.astimezone(ZoneInfo(self.zone)):%a %Y-%m-%d %H:%M %Z}"

    def __str__(self) -> str:
        penalty = f"{self.per_day:g}% off for each day or part of one, at most {self.cap:g}%"
        grace = f", with {self.grace} minutes' grace" if self.grace else ""
        lines = [f"Due {self.clock(self.due)} ({self.zone}){grace}."]
        lines.append(f"Late work: {penalty if self.per_day else 'no penalty'}.")
        for student, due in sorted(self.extensions.items()):
            lines.append(f"Extension: {student} until {self.clock(due)}.")
        return "\n".join(lines)


def read_deadline(course: Course, assignment: str) -> Deadline | None:
    return read_state(_path(course, assignment), Deadline)


def change_deadline(
    course: Course, assignment: str, when: str | None, zone: str | None, **terms: float | None
) -> None:
    """Set what is given, and keep the rest."""
    old = read_deadline(course, assignment)
    if zone and zone not in available_timezones():
        raise CourseError(f"'{zone}' is not a time zone. Use a name like Europe/London or UTC.")
    if when and (zone := zone or (old.zone if old else None)):
        due = _moment(when, zone)
        new = replace(old, due=due, zone=zone) if old else Deadline(due, zone)
    elif old and not zone:
        new = old
    else:
        raise CourseError(
            f"Give a date with its zone, as in: autograder due {assignment} "
            "'2027-02-03 23:59' --zone America/New_York"
        )
    given = {term: value for term, value in terms.items() if value is not None}
    if not all(value >= 0 for value in given.values()):
        raise CourseError("The grace, the daily penalty and the cap must be numbers from 0 up.")
    write_state(_path(course, assignment), replace(new, **given))  # type: ignore[arg-type]


def remove_deadline(course: Course, assignment: str) -> None:
    _path(course, assignment).unlink(missing_ok=True)


def extend(course: Course, assignment: str, who: list[str], when: str | None) -> None:
    """Give these students a date of their own, or with None take it away."""
    deadline = read_deadline(course, assignment)
    if deadline is None:
        raise CourseError(f"Set the due date of {assignment} before giving an extension.")
    enrolment, extensions = read_enrolment(course, assignment), dict(deadline.extensions)
    for text in who:
        student = text if text in extensions else enrolment.find(text)
        if student is None:
            raise CourseError(
                f"No one student of {assignment} is known as '{text}'. Run 'autograder grade "
                f"{assignment} --roster CSV' first, or use an id from 'autograder export'."
            )
        if when:
            extensions[student] = _moment(when, deadline.zone)
        else:
            extensions.pop(student, None)
    write_state(_path(course, assignment), replace(deadline, extensions=extensions))


def _path(course: Course, assignment: str) -> Path:
    return private_folder(course) / "deadlines" / f"{assignment}.json"


def _moment(text: str, zone: str) -> datetime:
    try:
        time = read_time(text)
    except ValueError as error:
        raise CourseError(f"{error}.") from None
    time = time.replace(tzinfo=time.tzinfo or ZoneInfo(zone))
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise CourseError(f"The clocks change at {text} in {zone}. Add an offset, such as -05:00.")
    return time


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # None if it cannot be told
    percent: float = 0.0
    note: str = ""  # for the student
    doubt: str = ""  # why the days cannot be told
    zone_assumed: bool = False


def lateness_of(submission: Submission, deadline: Deadline | None) -> Lateness:
    receipt = submission.receipt
    if receipt is None:
        return Lateness()
    if deadline is None:
        flagged = f"{receipt.system} marked the work late, but no due date is set"
        return Lateness(None, doubt=flagged) if receipt.late else Lateness()
    time = receipt.time
    if time is None and submission.listed and submission.listed.submitted:
        try:
            time = read_time(submission.listed.submitted)
        except ValueError as error:
            return Lateness(None, doubt=f"the roster's time cannot be read: {error}")
    if time:
        due = deadline.extensions.get(submission.student, deadline.due)
        return _measured(time, due, deadline)
    if receipt.late is False:
        return Lateness()
    said = f"{receipt.system} says LATE but gives" if receipt.late else "the download has"
    return Lateness(None, doubt=f"{said} no time; give the roster a 'Submitted' column")


def _measured(time: datetime, due: datetime, deadline: Deadline) -> Lateness:
    assumed = time.tzinfo is None
    # Work that is due at 23:59 is on time at 23:59:40.
    time = time.replace(tzinfo=time.tzinfo or ZoneInfo(deadline.zone), second=0, microsecond=0)
    over = time.astimezone(UTC) - due.astimezone(UTC)
    if over.total_seconds() <= 60 * deadline.grace:
        return Lateness(zone_assumed=assumed)
    days = math.ceil(over / timedelta(days=1))
    percent = min(days * deadline.per_day, deadline.cap)
    note = (
        f"Handed in {deadline.clock(time)} and due {deadline.clock(due)}: "
        f"{days} day{'s' * (days > 1)} late"
    )
    cost = f", which costs {percent:g}% of the assignment's points." if percent else "."
    return Lateness(days, percent, note + cost, zone_assumed=assumed)
