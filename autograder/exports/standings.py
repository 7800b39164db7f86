"""Everyone's result as it stands now, with lateness, and what the instructor should know first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.exports.deadline import Deadline, read_deadline
from autograder.exports.lateness import Lateness, lateness_of
from autograder.lms.enrolment import Enrolment
from autograder.lms.roster import Roster, read_roster
from autograder.lms.submissions import Submission, everyone, not_on_the_roster
from autograder.master import Master, load_master
from autograder.records import marking_digest, read_results, recorded_states, work_digest
from autograder.records.reading import State
from autograder.results import Result

_NAMED_IN_A_WARNING = 20


@dataclass(frozen=True)
class Standing:
    submission: Submission
    result: Result
    lateness: Lateness


@dataclass(frozen=True)
class Standings:
    course: Course
    master: Master
    students: dict[str, Standing]
    deadline: Deadline | None
    roster: Roster | None
    rows: dict[int, str]  # the student of each row of the roster
    doubts: list[str]

    @property
    def warnings(self) -> list[str]:
        return self.doubts + _warnings(self.students, self.deadline)

    @property
    def graded(self) -> list[Standing]:
        return [one for one in self.students.values() if one.result.status == "graded"]


def read_standings(course: Course, assignment: str, roster_path: Path | None) -> Standings:
    """Changes nothing: a roster given here is not remembered."""
    master, enrolment = load_master(course, assignment), Enrolment(course, assignment)
    roster = read_roster(roster_path) if roster_path else None
    rows = enrolment.enrol_roster(roster) if roster else {}
    people = everyone(enrolment)
    if not people:
        raise CourseError(f"Nobody's {assignment} is here yet. Run 'autograder grade' first.")
    states = recorded_states(course, assignment)
    results = _results(course, master, people, states)
    deadline, students = read_deadline(course, assignment), {}
    if deadline:
        deadline = _with_current_ids(deadline, enrolment)
    for one in people:
        result = results[one.shares or one.student]
        if one.shares:
            result = replace(result, student=one.student, notes=result.notes + one.notes)
        if not one.is_team:
            lateness = lateness_of(one, deadline)
            students[one.student] = Standing(one, _penalised(result, lateness), lateness)
    doubts = enrolment.warnings + not_on_the_roster(people)
    doubts += _outdated(course, master, results, states)
    return Standings(course, master, students, deadline, roster, rows, doubts)


def some_of(students: Iterable[str]) -> str:
    names = list(students)
    more = len(names) - _NAMED_IN_A_WARNING
    return ", ".join(names[:_NAMED_IN_A_WARNING]) + (f" and {more} more" if more > 0 else "")


def _with_current_ids(deadline: Deadline, enrolment: Enrolment) -> Deadline:
    """An extension may name somebody who was missing then, and whose work has an id of its own."""
    extensions = {}
    for text, due in deadline.extensions.items():
        if student := enrolment.find(text):
            extensions[student] = deadline.extensions.get(student, due)
        else:
            enrolment.messages.append(f"The extension for {text} fits nobody in the class.")
    return replace(deadline, extensions=extensions)


def _results(
    course: Course, master: Master, people: list[Submission], states: dict[str, State]
) -> dict[str, Result]:
    """A recorded result counts only if it was made from the work that is there now."""
    recorded = {result.student: result for result in read_results(course, master.name)}
    graded_work = {who: state.work for who, state in states.items()}
    waiting = f"Taken in but not graded yet. Run 'autograder grade {master.name}'."
    results = {}
    for one in people:
        if graded_work.get(one.student) == work_digest(one.folder, one.problem):
            results[one.student] = recorded[one.student]
        elif one.receipt:
            results[one.student] = Result(one.student, "needs_review", master.max_score, (waiting,))
        else:
            results[one.student] = Result(one.student, "missing", master.max_score)
    return results


def _outdated(
    course: Course, master: Master, results: dict[str, Result], states: dict[str, State]
) -> list[str]:
    advice = f"Run 'autograder grade {master.name}'."
    used = {states[who].checks for who, result in results.items() if result.exercises}
    if len(used) > 1:
        raise CourseError(f"Only some of the class is regraded with the changed checks. {advice}")
    if used - {marking_digest(course, master)}:
        return [f"The checks or points have changed since these marks were given. {advice}"]
    return []


def _penalised(result: Result, lateness: Lateness) -> Result:
    if result.score is None:
        return result
    penalty = round(min(result.score, result.max_score * lateness.percent / 100), 2)
    note = "No late penalty: how late this was is not known." if lateness.doubt else lateness.note
    return replace(result, late_penalty=penalty, notes=(*result.notes, *filter(None, [note])))


def _warnings(students: dict[str, Standing], deadline: Deadline | None) -> list[str]:
    concerns = defaultdict(list)
    for student, one in students.items():
        if one.result.status == "missing":
            concerns["missing, so left blank"].append(student)
        elif one.result.status == "needs_review":
            concerns["needing review, so left blank"].append(student)
        else:
            if one.result.unmarked:
                concerns["with unmarked written answers, which count as 0 so far"].append(student)
            if one.lateness.doubt:
                concerns[f"given no late penalty, as {one.lateness.doubt}"].append(student)
    warnings = [f"{len(who)} {concern}: {some_of(who)}." for concern, who in concerns.items()]
    if deadline and any(one.lateness.zone_assumed for one in students.values()):
        warnings.append(f"The times of handing in have no zone, and were read as {deadline.zone}.")
    return warnings
