"""How late a submission is under the deadline as it stands now. An unknown time is not guessed."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from autograder.exports.deadline import Deadline
from autograder.lms.submissions import Submission
from autograder.lms.times import read_time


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
