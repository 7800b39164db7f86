"""Everyone's result as it stands now, with lateness, and what the instructor should know first."""

from collections import defaultdict
from collections.abc import Iterable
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
    read_deadline,
)
from autograder.gradebook.records import Records, State, open_records
from autograder.results import Result

_NAMED_IN_A_WARNING = 20


@dataclass(frozen=True)
class Grade:
    """A student's result as it stands now: with manual marks, group work and the late penalty."""

    submission: Submission
    result: Result
    lateness: Lateness


@dataclass(frozen=True)
class ClassGrades:
    assignment: Assignment
    students: dict[str, Grade]
    deadline: Deadline | None
    roster: Roster | None
    rows: dict[int, str]  # the student of each row of the roster
    doubts: list[str]
    teams: dict[str, Grade]  # the work that members share, without any one's late penalty

    @property
    def warnings(self) -> list[str]:
        reasons = {"missing": "missing", "needs_review": "needing review"}
        blanks = [
            (f"{reasons[one.result.status]}, so left blank", student)
            for student, one in self.students.items()
            if one.result.status != "graded"
        ]
        return self.cautions + counted(blanks)

    @property
    def cautions(self) -> list[str]:
        """The warnings, but for those about who has no mark."""
        return self.doubts + _cautions(self.graded, self.deadline)

    @property
    def graded(self) -> list[Grade]:
        return [one for one in self.students.values() if one.result.status == "graded"]


def read_grades(course: Course, name: str, roster_path: Path | None) -> ClassGrades:
    """Everyone's grade. It changes nothing: a roster given here is not remembered."""
    assignment, enrolment = load_assignment(course, name), read_enrolment(course, name)
    roster = read_roster(roster_path) if roster_path else None
    rows = enrolment.enrol_roster(roster) if roster else {}
    people = everyone(enrolment)
    if not people:
        raise CourseError(f"Nobody's {name} is here yet. Run 'autograder grade' first.")
    with open_records(assignment) as records:
        states = records.states()
        results, flagged = _results(records, people, states), _flagged(records)
    deadline, students, teams = read_deadline(course, name), {}, {}
    if deadline:
        deadline = _with_current_ids(deadline, enrolment)
    for one in people:
        result = results[one.shares or one.student]
        if one.shares:
            result = replace(result, student=one.student, notes=result.notes + one.notes)
        if one.is_team:
            teams[one.student] = Grade(one, result, Lateness())
        else:
            lateness = lateness_of(one, deadline)
            students[one.student] = Grade(one, penalised(result, lateness), lateness)
    doubts = enrolment.warnings + not_on_the_roster(people) + drafts(people)
    doubts += _outdated(records, results, states) + flagged
    doubts += inherited_terms(course, name, deadline)
    return ClassGrades(assignment, students, deadline, roster, rows, doubts, teams)


def some_of(students: Iterable[str]) -> str:
    names = list(students)
    more = len(names) - _NAMED_IN_A_WARNING
    return ", ".join(names[:_NAMED_IN_A_WARNING]) + (f" and {more} more" if more > 0 else "")


def counted(concerns: Iterable[tuple[str, str]]) -> list[str]:
    """From pairs of a concern and a student, warnings such as "2 missing: ada, ben."."""
    by_concern = defaultdict(list)
    for concern, student in concerns:
        by_concern[concern].append(student)
    return [f"{len(who)} {concern}: {some_of(who)}." for concern, who in by_concern.items()]


def read_lateness(course: Course, name: str) -> dict[str, tuple[Submission, Lateness]]:
    """By student, without opening their work. A team's is its members', if they all agree."""
    enrolment, deadline = read_enrolment(course, name), read_deadline(course, name)
    deadline = deadline and _with_current_ids(deadline, enrolment)
    people = {one.student: (one, lateness_of(one, deadline)) for one in everyone(enrolment)}
    members = defaultdict(set)
    for one, lateness in people.values():
        members[one.shares].add(lateness)
    for student, (one, _) in people.items():
        if one.is_team:
            people[student] = (
                one,
                members[student].pop() if len(members[student]) == 1 else Lateness(),
            )
    return people


def _flagged(records: Records) -> list[str]:
    marks = sorted(records.marks().items())
    flagged = [f"{student} ({part})" for student, one in marks for part in one.doubts]
    advice = (
        f"flagged by a regrade, for a second look in 'autograder mark {records.assignment.name}'"
    )
    return [f"{len(flagged)} {advice}: {some_of(flagged)}."] if flagged else []


def _with_current_ids(deadline: Deadline, enrolment: Enrolment) -> Deadline:
    """The deadline with its extensions under today's ids: a missing student's id can change."""
    extensions = {}
    for text, due in deadline.extensions.items():
        if student := enrolment.find(text):
            extensions[student] = deadline.extensions.get(student, due)
        else:
            enrolment.messages.append(f"The extension for {text} fits nobody in the class.")
    return replace(deadline, extensions=extensions)


def _results(
    records: Records, people: list[Submission], states: dict[str, State]
) -> dict[str, Result]:
    """Each student's recorded result, or "not graded yet" if their files have changed since."""
    recorded = {result.student: result for result in records.results()}
    graded_work = {who: state.work for who, state in states.items()}
    waiting = f"Taken in but not graded yet. Run 'autograder grade {records.assignment.name}'."
    results, max_score = {}, records.assignment.max_score
    for one in people:
        if graded_work.get(one.student) == records.works.identify(one).name:
            results[one.student] = recorded[one.student]
        elif one.receipt:
            results[one.student] = Result(one.student, "needs_review", max_score, (waiting,))
        else:
            results[one.student] = Result(one.student, "missing", max_score)
    return results


def _outdated(records: Records, results: dict[str, Result], states: dict[str, State]) -> list[str]:
    advice = f"Run 'autograder grade {records.assignment.name}'."
    graded = [states[who] for who, result in results.items() if result.exercises]
    used = {records.is_current(state) or state.stamp for state in graded}
    if len(used) > 1:
        raise CourseError(f"Only some of the class is regraded with the changed checks. {advice}")
    if used - {True}:
        return [f"The checks or points have changed since these marks were given. {advice}"]
    return []


def penalised(result: Result, lateness: Lateness) -> Result:
    if result.score is None:
        return result
    penalty = round(min(result.score, result.max_score * lateness.percent / 100), 2)
    if lateness.forfeits:
        penalty = result.score
    note = "No late penalty: how late this was is not known." if lateness.doubt else lateness.note
    return replace(result, late_penalty=penalty, notes=(*result.notes, *filter(None, [note])))


def _cautions(graded: list[Grade], deadline: Deadline | None) -> list[str]:
    concerns = []
    for one in graded:
        student = one.submission.student
        if one.result.unmarked:
            concerns.append(("with unmarked written answers, which count as 0 so far", student))
        if one.lateness.doubt:
            concerns.append((f"given no late penalty, as {one.lateness.doubt}", student))
        concerns += [(caution, student) for caution in one.lateness.cautions]
    warnings = counted(concerns)
    if deadline and any(one.lateness.zone_assumed for one in graded):
        warnings.append(f"The times of handing in have no zone, and were read as {deadline.zone}.")
    return warnings
