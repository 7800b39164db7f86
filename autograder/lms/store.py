"""Taking downloads in: the last attempt goes to submitted/, and the others to attempts/."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError, NeedsReview
from autograder.lms import folders
from autograder.lms.downloads import Download, open_download, plain
from autograder.lms.downloads.hand_in import HandIn
from autograder.lms.enrolment import Enrolment
from autograder.lms.ledger import Attempt, write_ledger
from autograder.lms.roster import read_roster
from autograder.lms.submissions import Submission, everyone, not_on_the_roster
from autograder.lms.times import is_later

__all__ = ["Submission", "submissions", "take_in"]


def submissions(course: Course, assignment: str) -> list[Submission]:
    """Each piece of work once, and those on the roster who have none."""
    return [one for one in everyone(Enrolment(course, assignment)) if not one.shares]


def take_in(course: Course, assignment: str, paths: list[Path], roster: Path | None) -> list[str]:
    """Store the downloads, and finish what a killed run left. Returns messages to show."""
    listed = read_roster(roster) if roster else None
    intake = _Intake(course, assignment)
    intake.place_all()
    with ExitStack() as stack:
        # Everything is opened first, so that one bad path stops the run before it changes anything.
        downloads = [
            stack.enter_context(open_download(path, assignment))
            for path in paths
            if not _is_submitted(course, path)
        ]
        # A roster has better ids than an LMS's file names, but an instructor's own names stay.
        from_an_lms = any(download.system != plain.SYSTEM for download in downloads)
        if listed and (from_an_lms or intake.enrolment.students):
            intake.enrolment.enrol_roster(listed)
        for download in downloads:
            intake.keep(download)
    if listed:
        intake.enrolment.enrol_roster(listed)
    elif downloads:
        intake.enrolment.rematch_roster()
    intake.place_all()
    messages = intake.enrolment.warnings
    if listed or paths:
        messages += not_on_the_roster(everyone(intake.enrolment))
    return messages


def _is_submitted(course: Course, path: Path) -> bool:
    if course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the download's own path.")
    return path.resolve().is_relative_to(course.root / "submitted")


class _Intake:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.enrolment = Enrolment(course, assignment)
        self.say = self.enrolment.messages.append

    def keep(self, download: Download) -> None:
        """Write each new attempt to attempts/, and decide which counts."""
        people = {
            person.key: person
            for hand_in in download.hand_ins
            for person in (hand_in.sender, *hand_in.partners)
        }
        ids = dict(zip(people, self.enrolment.enrol_senders(list(people.values())), strict=True))
        offered: dict[str, list[tuple[Attempt, bool]]] = {}
        for hand_in in download.hand_ins:
            student = ids[hand_in.sender.key]
            partners = tuple(ids[partner.key] for partner in hand_in.partners)
            offered.setdefault(student, []).append(self._keep_attempt(student, hand_in, partners))
        outcomes = Counter(self._choose(student, offers) for student, offers in offered.items())
        if download.hand_ins:
            source = "" if download.system == plain.SYSTEM else f" (from {download.system})"
            counts = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())
            self.say(f"{download.name}{source}: {counts}.")
        else:
            self.say(
                f"{download.name} holds nobody's work. Name each file or folder after its student."
            )
        self._keep_strays(download)

    def place_all(self) -> None:
        """Record what is to count, move it to submitted/, and record that it is there."""
        students = self.enrolment.students
        if not students:
            return
        write_ledger(self.course, self.assignment, self.enrolment.ledger)
        for student, known in students.items():
            if known.counts != known.placed:
                submitted = self.enrolment.folders.setdefault(
                    student, self.course.submitted(student, self.assignment)
                )
                folders.place(self._kept(student), submitted, known)
        write_ledger(self.course, self.assignment, self.enrolment.ledger)

    def _kept(self, student: str) -> Path:
        return folders.attempts_folder(self.course, student, self.assignment)

    def _keep_attempt(
        self, student: str, hand_in: HandIn, partners: tuple[str, ...]
    ) -> tuple[Attempt, bool]:
        """The attempt, and whether it is new."""
        known, receipt, problem = self.enrolment.students[student], hand_in.receipt, hand_in.problem
        try:
            files = folders.read_files(hand_in.files)
        except NeedsReview as refusal:
            files, problem = {}, f"Refused, and left in the download. {refusal}"
        name = folders.fingerprint(files, f"{receipt.time} {receipt.serial} {problem}")
        if receipt.time:
            name = f"{receipt.time:%Y-%m-%d-%H%M%S}-{name}"
        if name == known.placed and student not in self.enrolment.folders:
            known.placed = ""  # it was deleted from submitted/
        if name != known.placed:
            folders.write_folder(self._kept(student) / name, files)
        is_new = name not in known.attempts
        known.attempts[name] = Attempt(name, receipt, partners, hand_in.notes, problem)
        return known.attempts[name], is_new

    def _choose(self, student: str, offers: list[tuple[Attempt, bool]]) -> str:
        known = self.enrolment.students[student]
        latest, is_new = offers[0]
        for attempt, new in offers[1:]:
            if not is_later(latest.receipt, attempt.receipt):
                latest, is_new = attempt, new
        if latest.folder == known.counts:
            return "unchanged"
        if not known.counts:
            known.counts = latest.folder
            return "replaced" if student in self.enrolment.folders else "new"
        current = known.attempts[known.counts]
        # An instructor who gives a plain file means it. An old download may be given by mistake.
        meant = is_new or latest.receipt.system == plain.SYSTEM or current.problem
        removed = known.placed == known.counts and student not in self.enrolment.folders
        if removed or (meant and not is_later(current.receipt, latest.receipt)):
            known.counts = latest.folder
            if known.listed:  # its time was that of the earlier attempt
                known.listed = replace(known.listed, submitted="")
            return "replaced"
        self.say(
            f"{student}: the work already taken in still counts, as this is an earlier attempt. "
            f"It is kept in {(self._kept(student) / latest.folder).relative_to(self.course.root)}."
        )
        return "older than what counts"

    def _keep_strays(self, download: Download) -> None:
        unclaimed = folders.unclaimed_folder(self.course, self.assignment)
        for entry in download.strays:
            try:
                files = folders.read_files([entry])
            except NeedsReview as refusal:
                self.say(
                    f"'{entry.name}' belongs to nobody, and is left in the download. {refusal}"
                )
                continue
            folder = unclaimed / folders.fingerprint(files)
            folders.write_folder(folder, files)
            where = folder.relative_to(self.course.root)
            self.say(f"'{entry.name}' belongs to nobody. It is kept in {where}.")
