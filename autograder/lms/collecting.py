"""Collecting downloads: the last attempt goes to submitted/, and the others to attempts/."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from autograder.classlist.model import Attempt
from autograder.classlist.roster import read_roster
from autograder.classlist.submissions import drafts, everyone, not_on_the_roster, time_of_handing_in
from autograder.classlist.times import is_later
from autograder.course import Course
from autograder.errors import CourseError, NeedsReview
from autograder.gradebook.attempts import (
    attempts_folder,
    fingerprint,
    place,
    read_enrolment,
    unclaimed_folder,
    write_class_list,
    write_folder,
)
from autograder.lms import plain
from autograder.lms.downloads import Download, open_download
from autograder.lms.incoming import IncomingAttempt, read_files


def collect(
    course: Course,
    assignment: str,
    paths: list[Path],
    roster: Path | None,
    notebooks: Sequence[str] = (),
) -> list[str]:
    """Store the downloads, and finish what a killed run left. Returns messages to show.

    `notebooks` are the names of the assignment's notebooks, where they are not its own.
    """
    layout = plain.Layout(assignment, tuple(notebooks) or (assignment,))
    listed = read_roster(roster) if roster else None
    collector = _Collector(course, assignment)
    collector.place_all()
    with ExitStack() as stack:
        # Everything is opened first, so that one bad path stops the run before it changes anything.
        downloads = [
            stack.enter_context(open_download(path, layout))
            for path in paths
            if not _is_submitted(course, path)
        ]
        # A roster has better ids than an LMS's file names, but an instructor's own names stay.
        from_an_lms = any(download.system != plain.SYSTEM for download in downloads)
        if listed and (from_an_lms or collector.enrolment.students):
            collector.enrolment.enrol_roster(listed)
        for download in downloads:
            collector.keep(download)
    if listed:
        collector.enrolment.enrol_roster(listed)
    elif downloads:
        collector.enrolment.rematch_roster()
    collector.place_all()
    messages = collector.enrolment.warnings
    if listed or paths:
        people = everyone(collector.enrolment)
        messages += not_on_the_roster(people) + drafts(people)
    return messages


def _is_submitted(course: Course, path: Path) -> bool:
    if course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the download's own path.")
    return path.resolve().is_relative_to(course.submitted_root.resolve())


class _Collector:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.enrolment = read_enrolment(course, assignment)
        self.say = self.enrolment.messages.append

    def keep(self, download: Download) -> None:
        """Write each new attempt to attempts/, and decide which counts."""
        people = {
            person.key: person
            for incoming in download.attempts
            for person in (incoming.sender, *incoming.partners)
        }
        ids = dict(zip(people, self.enrolment.enrol_senders(list(people.values())), strict=True))
        offered: dict[str, list[tuple[Attempt, bool]]] = {}
        for incoming in download.attempts:
            student = ids[incoming.sender.key]
            partners = tuple(ids[partner.key] for partner in incoming.partners)
            offered.setdefault(student, []).append(self._keep_attempt(student, incoming, partners))
        outcomes = Counter(self._choose(student, offers) for student, offers in offered.items())
        if download.attempts:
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
        write_class_list(self.course, self.assignment, self.enrolment.class_list)
        for student, known in students.items():
            if known.counts != known.placed:
                submitted = self.enrolment.folders.setdefault(
                    student, self.course.submitted(student, self.assignment)
                )
                place(self._kept(student), submitted, known)
        write_class_list(self.course, self.assignment, self.enrolment.class_list)

    def _kept(self, student: str) -> Path:
        return attempts_folder(self.course, student, self.assignment)

    def _keep_attempt(
        self, student: str, incoming: IncomingAttempt, partners: tuple[str, ...]
    ) -> tuple[Attempt, bool]:
        """The attempt, and whether it is new."""
        known, receipt, problem = (
            self.enrolment.students[student],
            incoming.receipt,
            incoming.problem,
        )
        try:
            files = read_files(incoming.files)
        except NeedsReview as refusal:
            files, problem = {}, f"Refused, and left in the download. {refusal}"
        name = fingerprint(files, f"{receipt.time} {receipt.serial} {problem}")
        if receipt.time:
            name = f"{receipt.time:%Y-%m-%d-%H%M%S}-{name}"
        if name == known.placed and student not in self.enrolment.folders:
            known.placed = ""  # it was deleted from submitted/
        if name != known.placed:
            write_folder(self._kept(student) / name, files)
        is_new = name not in known.attempts
        known.attempts[name] = Attempt(name, receipt, partners, incoming.notes, problem)
        return known.attempts[name], is_new

    def _choose(self, student: str, offers: list[tuple[Attempt, bool]]) -> str:
        known = self.enrolment.students[student]
        latest, is_new = offers[0]
        for attempt, new in offers[1:]:
            if not is_later(latest.receipt, attempt.receipt):
                latest, is_new = attempt, new
        if latest.folder == known.counts:
            return "unchanged"
        # Work that comes with no time of its own is no earlier than what it replaces.
        removed = known.placed == known.counts and student not in self.enrolment.folders
        handed_in = "" if removed else time_of_handing_in(self.enrolment, student)
        if not known.counts:
            known.counts, known.earlier_time = latest.folder, handed_in
            return "replaced" if student in self.enrolment.folders else "new"
        current = known.attempts[known.counts]
        # An instructor who gives a plain file means it. An old download may be given by mistake.
        meant = is_new or latest.receipt.system == plain.SYSTEM or current.problem
        if removed or (meant and not is_later(current.receipt, latest.receipt)):
            known.counts, known.earlier_time = latest.folder, handed_in
            if known.listed:  # its time was that of the earlier attempt
                known.listed = replace(known.listed, submitted="")
            return "replaced"
        self.say(
            f"{student}: the work already taken in still counts, as this is an earlier attempt. "
            f"It is kept in {(self._kept(student) / latest.folder).relative_to(self.course.root)}."
        )
        return "older than what counts"

    def _keep_strays(self, download: Download) -> None:
        unclaimed = unclaimed_folder(self.course, self.assignment)
        for entry in download.strays:
            try:
                files = read_files([entry])
            except NeedsReview as refusal:
                self.say(
                    f"'{entry.name}' belongs to nobody, and is left in the download. {refusal}"
                )
                continue
            folder = unclaimed / fingerprint(files)
            write_folder(folder, files)
            where = folder.relative_to(self.course.root)
            self.say(f"'{entry.name}' belongs to nobody. It is kept in {where}.")
