"""The instructor's decision on a submission that needs review."""

from autograder.course import Course
from autograder.errors import CourseError, NeedsReview
from autograder.intake.reading import read_work
from autograder.lms.enrolment import Enrolment
from autograder.lms.store import Submission, submissions
from autograder.master import Master, load_released
from autograder.records.database import connect
from autograder.records.settlements import Settlement, write_settlement
from autograder.records.work import work_digest


def settle(
    course: Course, master: Master, who: str, file: str | None, mark: float | None
) -> Submission:
    """Record the decision. It holds through regrades, until the student hands in other work."""
    student = Enrolment(course, master.name).find(who) or who
    found = next((one for one in submissions(course, master.name) if one.student == student), None)
    if found is None or not course.gradebook.exists():
        raise CourseError(f"'{who}' is not among those graded for {master.name}.")
    if mark is not None and not 0 <= mark <= master.max_score:
        raise CourseError(f"The mark must be between 0 and {master.max_score:g}, not {mark:g}.")
    if file is not None:
        if found.problem or found.folder is None:
            raise CourseError(f"{student} has no file to choose from. Give a mark with --mark.")
        try:
            read_work(found.folder, master, load_released(course, master.name), file)
        except NeedsReview as reason:
            raise CourseError(str(reason)) from None
    settlement = Settlement(work_digest(found.folder, found.problem), file, mark)
    with connect(course, write=True) as database:
        write_settlement(database, master.name, student, settlement)
    return found
