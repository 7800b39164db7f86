"""The audit of one assignment."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.audit.trials import Bench, ExerciseAudit
from autograder.checks.key import AnswerKey
from autograder.course import Course
from autograder.errors import CourseError, NeedsReview
from autograder.grading.grader import needed_imports
from autograder.intake.program import Program
from autograder.intake.reading import read_work, work_of
from autograder.master import Master, Notebook, load_master, load_released
from autograder.publishing.visible import visible_checks
from autograder.sandbox.box import Options, Sandbox
from coursekit.checking.visible import VisibleChecks

_FEWEST_RIGHT_ANSWERS = 3


def audit(
    course: Course, assignment: str, seeds: int, only: Sequence[str] = ()
) -> Iterator[ExerciseAudit]:
    master, released = load_master(course, assignment), load_released(course, assignment)
    for name in set(only) - master.exercises.keys():
        raise CourseError(f"{assignment} has no exercise '{name}'.")
    scripts = right_answers(course, master, released)
    with (
        Sandbox(course.root, needed_imports(master), Options()) as sandbox,
        tempfile.TemporaryDirectory() as folder,
    ):
        # The course's own seed comes first: it is the one that marks will rest on.
        all_seeds = [course.seed(keep=False), *range(1, seeds)]
        keys = [AnswerKey(course, master, seed) for seed in all_seeds]
        names = list(only or master.exercises)
        visible = Path(folder, "checks.json")
        visible.write_text(visible_checks({n: keys[0].exercises[n] for n in names}, ""))
        stub = Program(work_of(released, f"{assignment}.ipynb"), master, released)
        right = {"the master": keys[0].references} | scripts
        yield from map(Bench(keys, sandbox, stub, right, VisibleChecks(visible)).audit, names)


def right_answers(course: Course, master: Master, released: Notebook) -> dict[str, Program]:
    folder = course.solutions(master.name) / "grading" / "right"
    paths = sorted(folder.glob("*.py"))
    if len(paths) < _FEWEST_RIGHT_ANSWERS:
        raise CourseError(
            f"The audit needs {_FEWEST_RIGHT_ANSWERS} scripts in {folder} that each answer every "
            f"exercise in another style. There are {len(paths)}."
        )
    try:
        return {p.name: Program(read_work(p, master, released), master, released) for p in paths}
    except NeedsReview as reason:
        raise CourseError(f"In {folder}: {reason}") from None
