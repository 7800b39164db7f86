"""A dry run: whose marks would move, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.assignment.model import Assignment
from autograder.classlist.submissions import Submission
from autograder.gradebook.marks import Marks, carry_over, marked_answers
from autograder.gradebook.records import open_records
from autograder.marking.grader import Graded
from autograder.marking.pool import GraderSetup
from autograder.results import ExerciseResult, Result, WrittenResult
from autograder.workflows.grade import Progress
from autograder.workflows.plan import Planned, grade_planned, make_plan


@dataclass(frozen=True)
class Move:
    student: str
    before: str
    after: str
    reasons: tuple[str, ...]


def preview(
    setup: GraderSetup,
    assignment: Assignment,
    submissions: Sequence[Submission],
    workers: int,
    progress: Progress,
    force: bool = False,
) -> list[Move]:
    moves = []
    with open_records(assignment) as records:
        due = [planned for planned in make_plan(records, submissions, force) if planned.due]
        marks = records.marks()
        for planned, graded in progress(grade_planned(setup, assignment, due, workers), len(due)):
            student = graded.result.student
            old = records.automatic_result(student)
            moves.append(_move(planned, old, graded, marks[student]))
    return sorted(filter(None, moves), key=lambda move: move.student)


def _move(planned: Planned, old: Result | None, graded: Graded, marks: Marks) -> Move | None:
    new = graded.result
    if old is None or planned.before is None:
        return Move(new.student, "not graded", _standing(new), ())
    now_seen = marked_answers(new, graded.answers, planned.work.name)
    carried = carry_over(marks, planned.before.marked_answers, now_seen)
    old, new = marks.applied_to(old), Marks(carried.standing).applied_to(new)
    reasons = [
        f"{name}: {was.score:g} -> {now.score:g} ({_cause(was, now)})"
        for name, now in new.exercises.items()
        if (was := old.exercises.get(name)) and was.score != now.score
    ]
    reasons += [
        f"{id}: {_written(earlier)} -> {_written(answer)}"
        for id, answer in new.written.items()
        if (earlier := old.written.get(id))
        and earlier.score != answer.score
        and id not in carried.doubts
    ]
    before, after = (result.exercises | result.written for result in (old, new))
    if before and after:
        reasons += [
            f"{id}: added, worth {after[id].max_score:g}" for id in after if id not in before
        ]
        reasons += [f"{id}: dropped" for id in before if id not in after]
    if new.status == "graded":
        reasons += [f"{id}: {doubt}" for id, doubt in carried.doubts.items()]
    else:
        reasons += new.notes[:1] if old.status != new.status else ()
    if planned.lapses:
        reasons.append("this is other work, so your settlement no longer holds")
    if not reasons and _standing(old) == _standing(new):
        return None
    return Move(new.student, _standing(old), _standing(new), tuple(reasons))


def _standing(result: Result) -> str:
    return result.status if result.score is None else f"{result.score:g}/{result.max_score:g}"


def _written(answer: WrittenResult) -> str:
    return "not marked" if answer.score is None else f"{answer.score:g}"


def _cause(was: ExerciseResult, now: ExerciseResult) -> str:
    causes = ["the answer has changed"] if was.code != now.code else []
    if was.max_score != now.max_score:
        causes.append(f"it is now worth {now.max_score:g}, not {was.max_score:g}")
    passed = {check.description: check.passed for check in was.checks}
    causes += [
        f"now {'passes' if check.passed else 'fails'}: {check.description}"
        for check in now.checks
        if passed.get(check.description, True) != check.passed and was.code == now.code
    ]
    return "; ".join(causes) or "its checks, their weights or its rules have changed"
