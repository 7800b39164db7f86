"""Keeping the pages in feedback/ as the marks, rubrics and due dates stand now.

Each page begins with a digest of what it was made from. So one that is out of date, or that
something else has written over, is found without rendering it again.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.assignment.loading import load_assignment
from autograder.assignment.sections import book_url
from autograder.course import Course
from autograder.files import digest, write_private
from autograder.gradebook.deadlines import Lateness
from autograder.gradebook.grades import penalised, read_lateness
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.private import state_times, waiting_for
from autograder.gradebook.records import Records, open_records
from autograder.reports.exchange import address_page, is_addressed, uses_the_exchange
from autograder.reports.feedback import render_page

_STAMP_WITHIN = 300  # bytes


class FeedbackFolder:
    """Writes one assignment's pages in feedback/, and finds those that are out of date."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._course, self._name = records.assignment.course, records.assignment.name
        self._read_from: object = None
        self._catch_up()

    def out_of_date(self) -> list[str]:
        """Return the students whose page is lost, or was not made from what stands now."""
        self._records.refuse_older_gradebook()  # the pages may be all that is left of its marks
        self._catch_up()
        marks = self._records.marks()
        return [
            student
            for student, result_id in self._records.result_ids().items()
            if not self._is_there(student, self._stamp(student, result_id, marks[student]))
        ]

    def write(self, students: Iterable[str]) -> None:
        """Write these students' pages, from their marks and lateness as they stand now."""
        for student in students:
            # All is read under the lock, so that whoever writes last has the latest marks.
            with waiting_for(self._course, "feedback"):
                self._catch_up()
                self._write(student)

    def _catch_up(self) -> None:
        """Read again what the pages are made from, if the assignment or a state file has changed.

        A desk stays open while the class list, the due dates and the master change.
        """
        assignment = self._records.assignment
        sources = assignment, state_times(self._course)
        if self._read_from != sources:
            self._people = read_lateness(self._course, self._name)
            questions = [part.question for part in assignment.manual.values()]
            titles = [assignment.title, *(part.title for part in assignment.parts.values())]
            self._common = digest(book_url(self._course), titles, questions)
            self._uses_the_exchange = uses_the_exchange(assignment)
            self._read_from = sources

    def _write(self, student: str) -> None:
        records, path = self._records, self._course.feedback_page(student, self._name)
        result_id = records.result_ids(student).get(student)
        result = records.automatic_result(student)
        if result is None or (result.status == "missing" and not path.exists()):
            return
        marks = records.marks(student)[student]
        name, lateness = self._person(student)
        result = penalised(marks.applied_to(result), lateness)
        stamp = self._stamp(student, result_id, marks)
        write_private(path, render_page(records.assignment, result, name=name, stamp=stamp))
        if self._uses_the_exchange:
            address_page(records.assignment, student, result_id)

    def _person(self, student: str) -> tuple[str, Lateness]:
        one, lateness = self._people.get(student, (None, Lateness()))
        return one.name if one else "", lateness

    def _stamp(self, student: str, result_id: int | None, marks: StudentMarks) -> str:
        return digest(self._common, result_id, marks, self._person(student))

    def _is_there(self, student: str, stamp: str) -> bool:
        """Return whether a student's page is there with this stamp, or they need no page."""
        path = self._course.feedback_page(student, self._name)
        try:
            with path.open("rb") as page:
                is_current = stamp.encode() in page.read(_STAMP_WITHIN)
            return is_current and (is_addressed(path) or not self._uses_the_exchange)
        except FileNotFoundError:
            result = self._records.automatic_result(student)
            return result is None or result.status == "missing"


def refresh_feedback(course: Course, assignment: str) -> None:
    """Take in formgrader's edits, and write the pages that are out of date, lost or replaced."""
    with open_records(load_assignment(course, assignment)) as records:
        if records.take_in():
            folder = FeedbackFolder(records)
            folder.write(folder.out_of_date())


def after_generate_feedback(course_folder: Path, notebooks: Sequence[str]) -> None:
    """Write our feedback page for the student whom nbgrader has just made feedback for.

    It is for nbgrader's `post_convert_hook`, which is given one student's autograded notebooks.
    """
    *_, student, assignment, _ = Path(notebooks[0]).parts
    with open_records(load_assignment(Course.open(course_folder), assignment)) as records:
        if records.result_ids(student):
            FeedbackFolder(records).write([student])
