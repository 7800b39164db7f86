"""An assignment's due date, penalty and extensions, and how late a submission is under them."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from autograder.classlist.model import PLAIN
from autograder.classlist.submissions import Submission
from autograder.classlist.times import read_time, time_or_none
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.attempts import read_enrolment
from autograder.gradebook.from_nbgrader import due_dates, exchange_zone
from autograder.gradebook.holds import Hold
from autograder.gradebook.private import private_folder, read_state, write_state
from autograder.wording import with_number

# Times further apart than this are more likely to have a wrong year than to be meant.
_MOST_APART = timedelta(days=270)


@dataclass(frozen=True)
class Deadline:
    """An assignment's due date, with its grace, its late penalty and students' extensions."""

    due: datetime
    zone: str
    grace: int = 0  # minutes
    per_day: float = 0.0  # percent of the assignment's points
    cap: float = 100.0  # likewise
    extensions: dict[str, datetime] = field(default_factory=dict)  # by student
    from_nbgrader: bool = False  # it stands in nbgrader's gradebook, and we have none of our own
    plugin: str = ""  # the late plugin that came with such a date, until a penalty replaces it

    def is_far_from(self, time: datetime) -> bool:
        """Return whether `time` is so far from the due date that a year is likely to be wrong."""
        return abs(self.due - time) > _MOST_APART

    def clock(self, time: datetime) -> str:
        """Return a time as text for people, in the deadline's zone."""
        return f"{time.astimezone(ZoneInfo(self.zone)):%a %Y-%m-%d %H:%M %Z}"

    def __str__(self) -> str:
        penalty = f"{self.per_day:g}% off for each day or part of one, at most {self.cap:g}%"
        grace = f", with {self.grace} minutes' grace" if self.grace else ""
        lines = [f"Due {self.clock(self.due)} ({self.zone}){grace}."]
        if self.from_nbgrader:
            lines.append("This is the date in nbgrader's gradebook.")
        lines.append(f"Late work: {penalty if self.per_day else 'no penalty'}.")
        for student, due in sorted(self.extensions.items()):
            lines.append(f"Extension: {student} until {self.clock(due)}.")
        return "\n".join(lines)

    def doubts(self, now: datetime) -> list[str]:
        """Return warnings about the dates that look mistyped, or have no effect."""
        doubts = []
        if self.is_far_from(now):
            when = "from now" if self.due > now else "ago"
            doubts.append(
                f"The class's date is {abs(self.due - now).days} days {when}. Is the year right?"
            )
        for student, due in sorted(self.extensions.items()):
            if due - self.due > _MOST_APART:
                days = (due - self.due).days
                doubts.append(f"The extension for {student} is of {days} days. Is the year right?")
            elif due < self.due:
                doubts.append(f"The class's date is later than {student}'s, and counts for them.")
        return doubts


def read_deadline(course: Course, assignment: str) -> Deadline | None:
    """Return the deadline set with `autograder due`, or else nbgrader's, or else None."""
    if own := read_state(_path(course, assignment), Deadline):
        return own
    if not (dates := due_dates(course, assignment)):
        return None
    method = course.setting("LateSubmissionPlugin", "penalty_method", "none")
    plugin = _late_plugin(course)
    per_day = 100 if method == "zero" and not plugin else 0
    due, extensions = dates
    return Deadline(
        due, exchange_zone(course), 0, per_day, 100, extensions, from_nbgrader=True, plugin=plugin
    )


def inherited_terms(assignment: str, deadline: Deadline | None) -> list[str]:
    """Return a warning if a late plugin or a penalty comes with nbgrader's due date."""
    if deadline is None:
        return []
    if deadline.plugin:
        return [
            f"nbgrader_config.py sets the late penalty with {deadline.plugin}, which is not run "
            f"here. Set one with: autograder due {assignment} --per-day PERCENT"
        ]
    if deadline.from_nbgrader and deadline.per_day:
        return ["Late work gets 0, as penalty_method in nbgrader_config.py says."]
    return []


def _late_plugin(course: Course) -> str:
    """Return the name of the course's own late plugin, or "" if it has none."""
    plugin = course.setting("AssignLatePenalties", "plugin_class", "")
    name = plugin if isinstance(plugin, str) else f"{plugin.__module__}.{plugin.__name__}"
    return "" if name.startswith("nbgrader.plugins.") else name


def change_deadline(
    course: Course, assignment: str, when: str | None, zone: str | None, **terms: float | None
) -> None:
    """Store a deadline with the date, zone and terms that are given, and the rest as it was.

    The `terms` are `grace`, `per_day` and `cap`.
    """
    old = read_deadline(course, assignment)
    if zone and zone not in available_timezones():
        raise CourseError(f"'{zone}' is not a time zone. Use a name like Europe/London or UTC.")
    if when and (zone := zone or (old.zone if old and not old.from_nbgrader else None)):
        due = _moment(when, zone)
        new = replace(old, due=due, zone=zone) if old else Deadline(due, zone)
    elif old and not (zone or when):
        new = old
    else:
        raise CourseError(
            f"Give a date with its zone, as in: autograder due {assignment} "
            "'2027-02-03 23:59' --zone America/New_York"
        )
    given = {term: value for term, value in terms.items() if value is not None}
    if not all(value >= 0 for value in given.values()):
        raise CourseError("The grace, the daily penalty and the cap must be numbers from 0 up.")
    new = replace(new, from_nbgrader=False, **given)  # type: ignore[arg-type]
    write_state(_path(course, assignment), replace(new, plugin="") if "per_day" in given else new)


def remove_deadline(course: Course, assignment: str) -> None:
    _path(course, assignment).unlink(missing_ok=True)


def extend(course: Course, assignment: str, who: list[str], when: str | None) -> None:
    """Give the students in `who` an extension until `when`, or with None take theirs away."""
    deadline = read_deadline(course, assignment)
    if deadline is None:
        raise CourseError(f"Set the due date of {assignment} before giving an extension.")
    enrolment = read_enrolment(course, assignment)
    extensions = dict(deadline.extensions)
    for text in who:
        student = text if text in extensions else enrolment.find(text)
        if student is None:
            raise CourseError(
                f"No one student of {assignment} is known as '{text}'. Run 'autograder grade "
                f"{assignment} --roster CSV' first, or use an id from 'autograder export'."
            )
        if not when:
            extensions.pop(student, None)
        elif (due := _moment(when, deadline.zone)) >= deadline.due:
            extensions[student] = due
        else:
            raise CourseError(
                f"{deadline.clock(due)} is no extension: the class has until "
                f"{deadline.clock(deadline.due)}. Check the date and its year."
            )
    write_state(
        _path(course, assignment), replace(deadline, extensions=extensions, from_nbgrader=False)
    )


def _path(course: Course, assignment: str) -> Path:
    return private_folder(course) / "deadlines" / f"{assignment}.json"


def _moment(text: str, zone: str) -> datetime:
    """Read a time, in `zone` unless it has its own. Raise CourseError if it is unclear."""
    try:
        time = read_time(text, zone)
    except ValueError as error:
        raise CourseError(f"{error}.") from None
    time = time.replace(tzinfo=time.tzinfo or ZoneInfo(zone))
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise CourseError(f"The clocks change at {text} in {zone}. Add an offset, such as -05:00.")
    return time


@dataclass(frozen=True)
class Lateness:
    """How late a submission is, what that costs, and what is uncertain about it."""

    days: int | None = 0  # None if it cannot be told
    percent: float = 0.0
    note: str = ""  # for the student
    doubt: str = ""  # why the days cannot be told
    zone_assumed: bool = False
    forfeits: bool = False  # everything, extra credit too, as under nbgrader's "zero"
    cautions: tuple[str, ...] = ()  # for the instructor; each continues "3 students …"
    is_lower_bound: bool = False  # the work has no time, and is at least as late as this
    year_in_doubt: bool = False


def penalty_hold(lateness: Lateness, deadline: Deadline | None) -> Hold | None:
    """Return why the late penalty is not certain, or None if it is or if none applies."""
    if deadline is None:
        return None
    if deadline.plugin:
        return None if lateness.days == 0 else Hold.PENALTY_UNKNOWN
    if not (deadline.per_day and deadline.cap):
        return None
    if lateness.days is None or (lateness.is_lower_bound and lateness.percent < deadline.cap):
        return Hold.TIME_UNKNOWN
    return Hold.YEAR_IN_DOUBT if lateness.year_in_doubt else None


def lateness_of(submission: Submission, deadline: Deadline | None) -> Lateness:
    """Work out how late a submission is, and its penalty, under the student's own due date."""
    receipt = submission.receipt
    if receipt is None:
        return Lateness()
    if deadline is None:
        flagged = f"{receipt.system} marked the work late, but no due date is set"
        return Lateness(None, doubt=flagged) if receipt.late else Lateness()
    try:
        time = receipt.time
        if time is None and submission.written_time:
            time = read_time(submission.written_time, _zone_of(submission.written_time, deadline))
        elif time and deadline.from_nbgrader and receipt.system == PLAIN:
            time = time.replace(tzinfo=time.tzinfo or UTC)  # as nbgrader reads timestamp.txt
        if time:
            return _under_own_date(time, submission, deadline)
    except ValueError as error:
        return Lateness(None, doubt=f"a time cannot be read: {error}")
    if receipt.late is False:
        return Lateness()
    if earlier := time_or_none(submission.earlier_time, deadline.zone):
        with suppress(ValueError):
            if (least := _under_own_date(earlier, submission, deadline)).days:
                note = f"With no time of its own, this has the earlier attempt's. {least.note}"
                caution = "counted as late as their earlier attempt, since the new work has no time"
                cautions = (*least.cautions, caution)
                return replace(least, note=note, cautions=cautions, is_lower_bound=True)
    said = f"{receipt.system} says LATE but gives" if receipt.late else "the download has"
    return Lateness(None, doubt=f"{said} no time")


def own_due_date(submission: Submission, deadline: Deadline) -> datetime:
    """Return the student's due date: their extension, their date in Moodle or the class's.

    The first of these that they have counts, but it is never before the class's.
    """
    due = deadline.extensions.get(submission.student)
    if not due and submission.listed:
        in_moodle = time_or_none(submission.listed.due, deadline.zone)
        due = _zoned(in_moodle, deadline) if in_moodle else None
    return max(due or deadline.due, deadline.due)


def _under_own_date(time: datetime, submission: Submission, deadline: Deadline) -> Lateness:
    """Return the lateness of work handed in at `time`, against the student's own due date.

    Our extension comes first, and then Moodle's. Neither is ever earlier than the class's.
    """
    if extension := deadline.extensions.get(submission.student):
        return _measured(time, max(extension, deadline.due), deadline)
    usual = _measured(time, deadline.due, deadline)
    if not (submission.listed and submission.listed.due):
        return usual
    if not usual.days and not time_or_none(submission.listed.due, deadline.zone):
        return usual
    due = _zoned(read_time(submission.listed.due, deadline.zone), deadline)
    if due > deadline.due:
        lateness = _measured(time, due, deadline)
        caution = "given the later due date that Moodle's worksheet has for them"
        return replace(lateness, cautions=(*lateness.cautions, caution))
    if _measured(time, due, deadline).days != usual.days:
        caution = "later by their date in Moodle than by the class's, which is the one used"
        return replace(usual, cautions=(*usual.cautions, caution))
    return usual


def _zone_of(text: str, deadline: Deadline) -> str:
    """Return the zone in which to read a name such as EST in the time `text`.

    It is the deadline's, but under nbgrader's date it may be a zone that is itself called "EST".
    """
    last_word = text.split()[-1]
    if deadline.from_nbgrader and last_word.isalpha() and last_word.isupper():
        with suppress(ZoneInfoNotFoundError):
            return ZoneInfo(last_word).key
    return deadline.zone


def _zoned(time: datetime, deadline: Deadline) -> datetime:
    return time.replace(tzinfo=time.tzinfo or ZoneInfo(deadline.zone))


def _measured(time: datetime, due: datetime, deadline: Deadline) -> Lateness:
    """Return the lateness of work that came at `time` and was `due`, on the deadline's terms."""
    assumed = time.tzinfo is None
    zone = ZoneInfo(deadline.zone)
    time = _zoned(time, deadline)
    if not deadline.from_nbgrader:  # work that is due at 23:59 is on time at 23:59:40
        time = time.replace(second=0, microsecond=0)
    over = time.astimezone(UTC) - due.astimezone(UTC)
    # A distant extension is a way to waive the penalty, so early work is held to the class's date.
    in_doubt = over > _MOST_APART or (time < deadline.due and deadline.is_far_from(time))
    far = "handed in most of a year or more from their due date, so check the years"
    cautions = (far,) if abs(over) > _MOST_APART else ()
    if over.total_seconds() <= 60 * deadline.grace:
        return Lateness(zone_assumed=assumed, cautions=cautions, year_in_doubt=in_doubt)
    # Within one zone Python subtracts by the clock, so a day may have 23 or 25 hours.
    days = max(1, math.ceil((time.astimezone(zone) - due.astimezone(zone)) / timedelta(days=1)))
    percent = min(days * deadline.per_day, deadline.cap)
    how_late = with_number(days, "day")
    note = f"Handed in {deadline.clock(time)} and due {deadline.clock(due)}: {how_late} late"
    cost = f", which costs {percent:g}% of the assignment's points." if percent else "."
    forfeits = deadline.from_nbgrader and bool(percent)
    return Lateness(
        days, percent, note + cost, "", assumed, forfeits, cautions, year_in_doubt=in_doubt
    )
