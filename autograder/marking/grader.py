"""One submission, from its files to its result and the notebook that the marker sees."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from autograder.assignment.model import Assignment, Master
from autograder.checks.key import AnswerKey, reference_program
from autograder.errors import NeedsReview
from autograder.gradebook.marks import fingerprints
from autograder.marking.submission import SandboxedAnswers, mark_answers
from autograder.notebook import Json, Notebook, with_points
from autograder.results import ExerciseResult, Result, WrittenResult
from autograder.sandbox.box import Options, Sandbox, SandboxFailure
from autograder.slicing.program import Program
from autograder.submission.markers_copy import markers_copy
from autograder.submission.reading import read_work
from autograder.submission.written import written_answers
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


def needing_review(assignment: Assignment, job: Job, reason: str, *, final: bool = True) -> Graded:
    notes = tuple(readable(note, 2000) for note in (reason, *job.notes))
    return Graded(Result(job.student, "needs_review", assignment.max_score, notes), final=final)


def grader_failed(assignment: Assignment, job: Job, cause: object) -> Graded:
    reason = f"The grader failed, through no fault of the student: {cause}. Grade again to retry."
    return needing_review(assignment, job, reason, final=False)


class Grader:
    def __init__(self, assignment: Assignment, seed: int, options: Options) -> None:
        self._assignment = assignment
        self._released = assignment.main.given
        self._new_sandbox = lambda: Sandbox(
            assignment.course.root, needed_imports(assignment.main), options
        )
        self.sandbox = self._new_sandbox()  # it imports the libraries while the key is made
        try:
            self.key = AnswerKey(assignment, seed)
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
            return needing_review(self._assignment, job, str(reason))
        except SandboxFailure as failure:
            self.sandbox.close()
            self.sandbox = self._new_sandbox()
            return grader_failed(self._assignment, job, failure)

    def _grade(self, job: Job) -> Graded:
        assignment, master = self._assignment, self._assignment.main
        work = read_work(job.path, master, job.chosen)
        program = Program(work, master)
        answers, answer_notes = written_answers(work, master)
        exercises = mark_answers(
            self.key.exercises, SandboxedAnswers(self.key, program, self.sandbox)
        )
        written = {
            name: WrittenResult(part.points, answers[name], 0.0 if answers[name] == "" else None)
            for name, part in master.manual.items()
        }
        notes = (*job.notes, *work.notes, *program.notes, *answer_notes)
        notes = tuple(readable(note, 2000) for note in notes)
        result = Result(job.student, "graded", assignment.max_score, notes, exercises, written)
        notebook = markers_copy(work, program, answers, self._released)
        marked = json.dumps(_with_marks(notebook, master, result))
        return Graded(result, marked, fingerprints(master, program, answers))


def needed_imports(master: Master) -> list[str]:
    """The libraries that answers will need, taken from what the references need."""
    references = reference_program(master)
    sources = (s.source for name in master.exercises for s in references.needed_by(name))
    return [source for source in dict.fromkeys(sources) if source.startswith(("import ", "from "))]


def _with_marks(notebook: Json, master: Master, result: Result) -> Json:
    """The marker's copy with today's points, and each test cell showing its result."""
    cells, parts = [], {part.cell: part for part in master.parts}
    for cell, raw in zip(Notebook(notebook).cells, notebook["cells"], strict=True):
        if part := parts.get(cell.grade_id or ""):
            raw = with_points(raw, part.points)
            if part.id in result.exercises:
                raw["outputs"] = _outputs(result.exercises[part.id])
        cells.append(raw)
    return notebook | {"cells": cells}


def _outputs(exercise: ExerciseResult) -> list[dict[str, object]]:
    score = {"text/plain": repr(float(exercise.score))}
    return [
        {"output_type": "stream", "name": "stdout", "text": exercise.message or "Passed."},
        {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": score},
    ]
