"""Everyone in an assignment's class, with the work that counts for them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder.lms.downloads import plain
from autograder.lms.enrolment import Enrolment
from autograder.lms.ledger import Attempt, Receipt
from autograder.lms.people import Person, words
from autograder.lms.times import is_later, read_time


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path | None = None  # None if nothing was handed in
    name: str = ""
    email: str = ""
    notes: tuple[str, ...] = ()
    problem: str | None = None  # why it was refused
    receipt: Receipt | None = None
    listed: Person | None = None  # their row of the roster
    shares: str = ""  # the student or team whose work, graded once, counts for them too

    @property
    def submitted_at(self) -> datetime | None:
        """The time of handing in, if it is known together with its zone."""
        time = self.receipt.time if self.receipt else None
        return time if time and time.tzinfo else None


def everyone(enrolment: Enrolment) -> list[Submission]:
    """Those who handed in, those who share their work, and the rest of the roster."""
    own = {student: _own(enrolment, student) for student in sorted(enrolment.students)}
    shared = _by_roster_group(enrolment, own) | _by_partnership(enrolment, own)
    return [
        shared.get(student, one)
        for student, one in own.items()
        if one.receipt or one.listed or student in shared
    ]


def _own(enrolment: Enrolment, student: str) -> Submission:
    known, folder = enrolment.students[student], enrolment.folders.get(student)
    people = [*filter(None, [known.listed]), *reversed(known.senders)]
    name = next((person.name for person in people if person.name), "")
    email = next((person.email for person in people if person.email), "")
    nothing = Submission(student, None, name, email, listed=known.listed)
    if not folder and not known.counts:
        return nothing
    attempt = known.attempts.get(known.counts) or Attempt("", Receipt(plain.SYSTEM))
    receipt, notes, problem = attempt.receipt, attempt.notes, attempt.problem
    if known.placed != known.counts:
        problem = "Taking in the download was cut short. Run 'autograder grade' on it again."
    elif not folder:
        return nothing  # the instructor removed it
    # In an LMS download, a timestamp.txt could only be the student's own word.
    if folder and receipt.system == plain.SYSTEM and (folder / "timestamp.txt").is_file():
        stamp = (folder / "timestamp.txt").read_text(encoding="utf-8", errors="replace")
        receipt = replace(receipt, time=read_time(stamp))
    if len(known.attempts) > 1:
        notes += (f"The last of {len(known.attempts)} attempts counts.",)
    return replace(nothing, folder=folder, notes=notes, problem=problem, receipt=receipt)


def _sharing(member: Submission, work: Submission) -> Submission:
    note = f"Group work, handed in by {work.name or work.student}."
    return replace(member, folder=None, notes=(note,), receipt=work.receipt, shares=work.student)


def _by_partnership(enrolment: Enrolment, own: dict[str, Submission]) -> dict[str, Submission]:
    """The download named them as partners, and they have handed in nothing later themselves."""
    shared: dict[str, Submission] = {}
    for student, work in own.items():
        known = enrolment.students[student]
        if work.receipt and known.counts:
            for partner in known.attempts[known.counts].partners:
                theirs = shared.get(partner, own[partner]).receipt
                if not theirs or is_later(work.receipt, theirs):
                    shared[partner] = _sharing(own[partner], work)
    return shared


def _by_roster_group(enrolment: Enrolment, own: dict[str, Submission]) -> dict[str, Submission]:
    """Work that bears a group's name counts for those members who have none of their own.

    A member's personal work is never shared: a roster's "group" may be only a tutorial group.
    """
    by_name = defaultdict(list)
    for student, work in own.items():
        if work.receipt:
            senders = enrolment.students[student].senders
            for name in {"".join(words(sender.called)) for sender in senders} - {""}:
                by_name[name].append(work)
    shared = {}
    for student, member in own.items():
        group = "".join(words(member.listed.group)) if member.listed else ""
        if not member.receipt and (works := by_name.get(group)):
            latest = max(works, key=lambda work: work.receipt.serial if work.receipt else 0)
            shared[student] = _sharing(member, latest)
    return shared
