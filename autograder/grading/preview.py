"""A dry run: whose marks would move, and why."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.grading.batch import Progress
from autograder.grading.grader import Graded
from autograder.grading.plan import Entry, carry_out, make_plan
from autograder.grading.pool import Setting
from autograder.lms.store import Submission
from autograder.master import Master
from autograder.records.carrying import carry_over, seen_in
from autograder.records.database import connect
from autograder.records.marks import Marks, read_marks
from autograder.records.reading import read_automatic
from autograder.results import ExerciseResult, Result


@dataclass(frozen=True)
class Move:
    student: str
    before: str
    after: str
    reasons: tuple[str, ...]


@contextmanager
def spare_copy(course: Course) -> Iterator[Course]:
    """Somewhere to take a download in without touching the course."""
    with tempfile.TemporaryDirectory() as root:
        for name in "submitted", "attempts", course.private.name:
            if (course.root / name).is_dir():
                shutil.copytree(course.root / name, Path(root, name), symlinks=True)
        yield Course(Path(root).resolve())


def preview(
    setting: Setting,
    master: Master,
    submissions: Sequence[Submission],
    workers: int,
    progress: Progress,
) -> list[Move]:
    due = [entry for entry in make_plan(setting, master, submissions) if entry.changed]
    moves = []
    with connect(setting.course) as database:
        marks = read_marks(database, master.name)
        for entry, graded in progress(carry_out(setting, master, due, workers), len(due)):
            student = graded.result.student
            old = read_automatic(database, master.name, student)
            moves.append(_move(entry, old, graded, marks[student]))
    return sorted(filter(None, moves), key=lambda move: move.student)


def _move(entry: Entry, old: Result | None, graded: Graded, marks: Marks) -> Move | None:
    new = graded.result
    if old is None or entry.before is None:
        return Move(new.student, "not graded", _standing(new), ())
    carried = carry_over(marks, entry.before.seen, seen_in(new, graded.answers, entry.work))
    old, new = marks.applied_to(old), Marks(carried.standing).applied_to(new)
    reasons = [
        f"{name}: {was.score:g} -> {now.score:g} ({_cause(was, now)})"
        for name, now in new.exercises.items()
        if (was := old.exercises.get(name)) and was.score != now.score
    ]
    if new.status == "graded":
        reasons += carried.doubts
    else:
        reasons += new.notes[:1] if old.status != new.status else ()
    if not reasons and _standing(old) == _standing(new):
        return None
    return Move(new.student, _standing(old), _standing(new), tuple(reasons))


def _standing(result: Result) -> str:
    return result.status if result.score is None else f"{result.score:g}/{result.max_score:g}"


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
