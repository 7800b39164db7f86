"""Everyone's result as it stands now, with lateness, and what the instructor should know first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment
from autograder.classlist.enrolment import Enrolment
from autograder.classlist.roster import Roster, read_roster
from autograder.classlist.submissions import Submission, drafts, everyone, not_on_the_roster
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.attempts import read_enrolment
from autograder.gradebook.deadlines import (
    Deadline,
    Lateness,
    inherited_terms,
    lateness_of,
    penalty_hold,
    read_deadline,
)
from autograder.gradebook.holds import Hold
from autograder.gradebook.losses import is_private_folder_lost
from autograder.gradebook.records import Records, State, open_records
from autograder.results import Result

_NAMED_IN_A_WARNING = 20


@dataclass(frozen=True)
class StudentGrade:
    """A student's result as it stands now: with manual marks, group work and the late penalty."""

    submission: Submission
    result: Result
    lateness: Lateness
    holds: tuple[Hold, ...] = ()  # why the mark is not final; empty too if there is no mark


@dataclass(frozen=True)
class ClassGrades:
    """Everyone's grade for one assignment, with the deadline and the roster that apply."""

    assignment: Assignment
    students: dict[str, StudentGrade]
    deadline: Deadline | None
    roster: Roster | None
    rows: dict[int, str]  # the student of each row of the roster
    doubts: list[str]
    teams: dict[str, StudentGrade]  # the work that members share, without any one's late penalty

    def warnings(self, *, provisional: bool) -> list[str]:
        """Return all warnings for an export, which may hold `provisional` marks."""
        reasons = {"missing": "missing", "needs_review": "needing review"}
        blanks = [
            (f"{reasons[one.result.status]}, so with no mark", student)
            for student, one in self.students.items()
            if one.result.status != "graded"
        ]
        held = [(hold, student) for student, one in self.students.items() for hold in one.holds]
        return self.cautions + counted(blanks) + held_back(self.assignment.name, held, provisional)

    @property
    def cautions(self) -> list[str]:
        """The warnings, but for those about who has no mark, or no final one."""
        return self.doubts + _cautions(self.graded, self.deadline)

    @property
    def graded(self) -> list[StudentGrade]:
        return [one for one in self.students.values() if one.result.status == "graded"]


def read_grades(course: Course, name: str, roster_path: Path | None) -> ClassGrades:
    """Return everyone's grade as it stands, with manual marks, late penalties and holds.

    It changes nothing: a roster given here is not remembered.
    """
    assignment, enrolment = load_assignment(course, name), read_enrolment(course, name)
    roster = read_roster(roster_path) if roster_path else None
    rows = enrolment.enrol_roster(roster) if roster else {}
    people = everyone(enrolment)
    if not people:
        raise CourseError(f"Nobody's {name} is here yet. Run 'autograder grade' first.")
    with open_records(assignment) as records:
        states, marked = records.states(), records.results_with_marks()
        recorded = {result.student: result for result, _ in marked}
        results = _results(records, people, states, recorded)
        outdated = _outdated(records, results, states)
    flagged = {result.student: list(marks.doubts) for result, marks in marked}
    deadline = read_deadline(course, name)
    students, teams = {}, {}
    has_stray_extension = False
    is_due_date_lost = deadline is None and is_private_folder_lost(course)
    if deadline:
        has_stray_extension = not all(map(enrolment.find, deadline.extensions))
        deadline = _with_current_ids(deadline, enrolment)
    for one in people:
        result = results[one.shares or one.student]
        if one.shares:
            result = replace(result, student=one.student, notes=result.notes + one.notes)
        if one.is_team:
            teams[one.student] = StudentGrade(one, result, Lateness())
        else:
            lateness = lateness_of(one, deadline)
            author = one.shares or one.student
            holds = {
                Hold.UNMARKED: bool(result.unmarked),
                Hold.FLAGGED: bool(flagged.get(author)),
                Hold.OUT_OF_DATE: author in outdated,
                Hold.DUE_DATE_LOST: is_due_date_lost,
                Hold.EXTENSION_UNMATCHED: has_stray_extension and bool(lateness.percent),
            }
            found = [hold for hold, applies in holds.items() if applies]
            found += filter(None, [penalty_hold(lateness, deadline)])
            held = tuple(found) if result.status == "graded" else ()
            students[one.student] = StudentGrade(one, penalised(result, lateness), lateness, held)
    doubts = enrolment.warnings + not_on_the_roster(people) + drafts(people)
    doubts += inherited_terms(name, deadline)
    doubts += _regrade_doubts(name, flagged, outdated)
    return ClassGrades(assignment, students, deadline, roster, rows, doubts, teams)


def held_back(assignment: str, held: Iterable[tuple[Hold, str]], provisional: bool) -> list[str]:
    """Return a warning for each hold, naming all its students and what settles it.

    `held` has pairs of a hold and a student.
    """
    students = defaultdict(list)
    for hold, student in held:
        students[hold].append(student)
    fate = "not final" if provisional else "left blank"
    return [
        f"{len(who)} {fate}, as {hold.reason}: {', '.join(who)}. {hold.remedy(assignment)}"
        for hold, who in students.items()
    ]


def some_of(students: Iterable[str]) -> str:
    """Join the first few names with commas, and say how many more there are."""
    names = list(students)
    more = len(names) - _NAMED_IN_A_WARNING
    return ", ".join(names[:_NAMED_IN_A_WARNING]) + (f" and {more} more" if more > 0 else "")


def counted(concerns: Iterable[tuple[str, str]]) -> list[str]:
    """Turn pairs of a concern and a student into warnings such as "2 missing: ada, ben."."""
    by_concern = defaultdict(list)
    for concern, student in concerns:
        by_concern[concern].append(student)
    return [f"{len(who)} {concern}: {some_of(who)}." for concern, who in by_concern.items()]


def read_lateness(course: Course, name: str) -> dict[str, tuple[Submission, Lateness]]:
    """Return each student's submission and lateness, without opening their work.

    A team has its members' lateness if they all agree, and otherwise none.
    """
    enrolment, deadline = read_enrolment(course, name), read_deadline(course, name)
    deadline = deadline and _with_current_ids(deadline, enrolment)
    people = {one.student: (one, lateness_of(one, deadline)) for one in everyone(enrolment)}
    members = defaultdict(set)
    for one, lateness in people.values():
        members[one.shares].add(lateness)
    for student, (one, _) in people.items():
        if one.is_team:
            all_agree = len(members[student]) == 1
            people[student] = one, members[student].pop() if all_agree else Lateness()
    return people


def _regrade_doubts(name: str, flagged: dict[str, list[str]], outdated: set[str]) -> Iterator[str]:
    if outdated:
        yield (
            "The checks or points have changed since these marks were given. "
            f"Run 'autograder grade {name}'."
        )
    marks = [f"{who} ({part or 'the total'})" for who in sorted(flagged) for part in flagged[who]]
    if marks:
        advice = f"for a second look in 'autograder mark {name}'"
        yield f"{len(marks)} flagged by a regrade, {advice}: {some_of(marks)}."


def _with_current_ids(deadline: Deadline, enrolment: Enrolment) -> Deadline:
    """Return the deadline with its extensions under the ids that their students have now.

    A missing student's id can change. An extension that fits nobody is dropped, with a message.
    """
    extensions = {}
    for text, due in deadline.extensions.items():
        if student := enrolment.find(text):
            extensions[student] = deadline.extensions.get(student, due)
        else:
            enrolment.messages.append(f"The extension for {text} fits nobody in the class.")
    return replace(deadline, extensions=extensions)


def _results(
    records: Records,
    people: list[Submission],
    states: dict[str, State],
    recorded: dict[str, Result],
) -> dict[str, Result]:
    """Return each student's recorded result, or "not graded yet" if their work has changed.

    Those who have no work get a "missing" result.
    """
    graded_work = {who: state.work for who, state in states.items()}
    waiting = f"Taken in but not graded yet. Run 'autograder grade {records.assignment.name}'."
    max_score = records.assignment.max_score
    results = {}
    for one in people:
        if graded_work.get(one.student) == records.works.identify(one).name:
            results[one.student] = recorded[one.student]
        elif one.receipt:
            results[one.student] = Result(one.student, "needs_review", max_score, (waiting,))
        else:
            results[one.student] = Result(one.student, "missing", max_score)
    return results


def _outdated(records: Records, results: dict[str, Result], states: dict[str, State]) -> set[str]:
    """Return the students whose mark was given before the assignment last changed.

    Raises CourseError if the class has automatic marks from two versions of it.
    """
    tested = [states[who] for who, result in results.items() if result.exercises]
    if len({records.is_current(state) or state.stamp for state in tested}) > 1:
        raise CourseError(
            "Only some of the class is regraded with the changed checks. "
            f"Run 'autograder grade {records.assignment.name}'."
        )
    return {
        who
        for who, state in states.items()
        if who in results and results[who].status == "graded" and not records.is_current(state)
    }


def penalised(result: Result, lateness: Lateness) -> Result:
    """Return the result with its late penalty, and a note that tells the student of it."""
    if result.score is None:
        return result
    penalty = round(min(result.score, result.max_score * lateness.percent / 100), 2)
    if lateness.forfeits:
        penalty = result.score
    note = "No late penalty: how late this was is not known." if lateness.doubt else lateness.note
    return replace(result, late_penalty=penalty, notes=(*result.notes, *filter(None, [note])))


def _cautions(graded: list[StudentGrade], deadline: Deadline | None) -> list[str]:
    concerns = []
    for one in graded:
        student = one.submission.student
        if one.lateness.doubt:
            concerns.append((f"whose lateness is not known, as {one.lateness.doubt}", student))
        concerns += [(caution, student) for caution in one.lateness.cautions]
    warnings = counted(concerns)
    if deadline and any(one.lateness.zone_assumed for one in graded):
        warnings.append(f"The times of handing in have no zone, and were read as {deadline.zone}.")
    return warnings
