"""One submission, from its files to its result and the notebook that the marker sees."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from autograder.checks.key import AnswerKey, reference_program
from autograder.course import Course
from autograder.errors import NeedsReview
from autograder.intake.answers import written_answers
from autograder.intake.program import Program
from autograder.intake.reading import read_work
from autograder.intake.rebuild import rebuild
from autograder.marking.answers import SandboxedAnswers
from autograder.marking.submission import mark_answers
from autograder.master import TEST_PREFIX, Master, Notebook, load_released, nbgrader_fields
from autograder.records.carrying import fingerprints
from autograder.results import ExerciseResult, Result, WrittenResult
from autograder.sandbox.box import Options, Sandbox, SandboxFailure
from coursekit.checking.values import readable


@dataclass(frozen=True)
class Job:
    student: str
    path: Path
    notes: tuple[str, ...] = ()
    chosen: str | None = None  # the instructor's pick among several files


@dataclass(frozen=True)
class Graded:
    result: Result
    notebook: str | None = None  # as JSON
    answers: dict[str, str | None] = field(default_factory=dict)  # a digest of each
    final: bool = True  # False if the grader failed, so that the next run tries again


def needing_review(master: Master, job: Job, reason: str, *, final: bool = True) -> Graded:
    notes = tuple(readable(note, 2000) for note in (reason, *job.notes))
    return Graded(Result(job.student, "needs_review", master.max_score, notes), final=final)


def grader_failed(master: Master, job: Job, cause: object) -> Graded:
    reason = f"The grader failed, through no fault of the student: {cause}. Grade again to retry."
    return needing_review(master, job, reason, final=False)


class Grader:
    def __init__(self, course: Course, master: Master, seed: int, options: Options) -> None:
        self._master = master
        self._released = load_released(course, master.name)
        self._new_sandbox = lambda: Sandbox(course.root, needed_imports(master), options)
        self.sandbox = self._new_sandbox()  # it imports the libraries while the key is made
        try:
            self.key = AnswerKey(course, master, seed)
            for exercise in self.key.exercises.values():
                _ = exercise.evidence  # a fault in the checks must stop the run before any mark
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.sandbox.close()

    def grade(self, job: Job) -> Graded:
        try:
            return self._grade(job)
        except NeedsReview as reason:
            return needing_review(self._master, job, str(reason))
        except SandboxFailure as failure:
            self.sandbox.close()
            self.sandbox = self._new_sandbox()
            return grader_failed(self._master, job, failure)

    def _grade(self, job: Job) -> Graded:
        master = self._master
        work = read_work(job.path, master, self._released, job.chosen)
        program = Program(work, master, self._released)
        answers, answer_notes = written_answers(work, master, self._released)
        exercises = mark_answers(
            self.key.exercises, SandboxedAnswers(self.key, program, self.sandbox)
        )
        written = {
            name: WrittenResult(points, answers[name], 0.0 if answers[name] == "" else None)
            for name, points in master.written.items()
        }
        notes = (*job.notes, *work.notes, *program.notes, *answer_notes)
        notes = tuple(readable(note, 2000) for note in notes)
        result = Result(job.student, "graded", master.max_score, notes, exercises, written)
        notebook = rebuild(work, program, answers, self._released)
        marked = json.dumps(_with_marks(notebook, result))
        return Graded(result, marked, fingerprints(master, program, answers))


def needed_imports(master: Master) -> list[str]:
    """The libraries that answers will need, taken from what the references need."""
    references = reference_program(master)
    sources = (s.source for name in master.exercises for s in references.needed_by(name))
    return [source for source in dict.fromkeys(sources) if source.startswith(("import ", "from "))]


def _with_marks(notebook: Notebook, result: Result) -> Notebook:
    cells = []
    for cell in notebook["cells"]:
        fields = nbgrader_fields(cell)
        if fields.get("grade"):
            part = (result.exercises | result.written)[fields["grade_id"].removeprefix(TEST_PREFIX)]
            cell = cell | {"metadata": {"nbgrader": fields | {"points": part.max_score}}}
            if isinstance(part, ExerciseResult):
                cell["outputs"] = _outputs(part)
        cells.append(cell)
    return notebook | {"cells": cells}


def _outputs(exercise: ExerciseResult) -> list[dict[str, object]]:
    score = {"text/plain": repr(float(exercise.score))}
    return [
        {"output_type": "stream", "name": "stdout", "text": exercise.message or "Passed."},
        {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": score},
    ]
