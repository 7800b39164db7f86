"""The instructor's decision on a submission that needs review."""

from dataclasses import replace

from autograder.assignment.model import Assignment
from autograder.classlist.submissions import Submission
from autograder.errors import CourseError, NeedsReview
from autograder.gradebook.attempts import read_enrolment, submissions
from autograder.gradebook.records import Records, Settlement, open_records
from autograder.submission.finding import files_at
from autograder.submission.reading import read_works


def settle(
    assignment: Assignment, who: str, file: str | None, mark: float | None, accept: bool = False
) -> Submission:
    """Record the decision. It holds through regrades, until the student hands in other work."""
    course = assignment.course
    student = read_enrolment(course, assignment.name).find(who) or who
    found = next(
        (one for one in submissions(course, assignment.name) if one.student == student), None
    )
    if found is None or not course.gradebook.exists():
        raise CourseError(f"'{who}' is not among those graded for {assignment.name}.")
    if mark is not None and not 0 <= mark <= assignment.max_score:
        raise CourseError(f"The mark must be between 0 and {assignment.max_score:g}, not {mark:g}.")
    if file is not None:
        if found.problem or found.folder is None:
            raise CourseError(f"{student} has no file to choose from. Give a mark with --mark.")
        try:
            read_works(files_at(found.folder), assignment.graded_masters, file)
        except NeedsReview as reason:
            raise CourseError(str(reason)) from None
    with open_records(assignment, write=True) as records:
        settlement = Settlement(records.works.identify(found).name, file, mark)
        records.settle(student, _accepting(records, student, settlement) if accept else settlement)
    return found


def _accepting(records: Records, student: str, settlement: Settlement) -> Settlement:
    """Only marks that are on record can be accepted, and an earlier choice of file stays."""
    result, state = records.automatic_result(student), records.states().get(student)
    if not (result and state and state.work == settlement.work):
        command = f"autograder grade {records.assignment.name}"
        raise CourseError(f"The latest work of {student} is not graded yet. Run '{command}'.")
    earlier = records.settlements().get(student)
    if earlier and earlier.work == settlement.work:
        settlement = replace(earlier, mark=None)
    if result.status == "graded" and not settlement.accepted:
        raise CourseError(f"{student} does not need review, so there is nothing to accept.")
    if not result.exercises:
        raise CourseError(f"{student} has no marks to accept. Settle with --file or --mark.")
    return replace(settlement, accepted=True)
