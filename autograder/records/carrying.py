"""What becomes of the markers' entries when a student is graded again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from autograder.course import Course
from autograder.errors import NeedsReview
from autograder.intake.answers import written_answers
from autograder.intake.program import Program
from autograder.intake.reading import work_of
from autograder.master import Master, load_released
from autograder.records.marks import Mark, Marks, Seen, SetAside
from autograder.records.work import digest
from autograder.results import Result


@dataclass(frozen=True)
class Carried:
    standing: dict[str, Mark]
    outdated: dict[str, Mark]  # to be set aside
    restored: list[SetAside]
    doubts: list[str]  # what a marker should look at again


def carry_over(marks: Marks, before: Mapping[str, Seen], now: Mapping[str, Seen]) -> Carried:
    """A mark belongs to the answer that it was given to, and returns if that answer does."""
    standing, outdated, restored, doubts = {}, {}, [], []
    for name, mark in marks.standing.items():
        was, seen = before.get(name), now.get(name)
        if not (was and seen and was.answer == seen.answer):
            outdated[name] = mark
            continue
        standing[name] = _rescaled(mark, was, seen)
        if mark.score is not None and was.max_score != seen.max_score:
            doubts.append(
                f"{name}: the marker's {mark.score:g} of {was.max_score:g} is now "
                f"{standing[name].score:g} of {seen.max_score:g}"
            )
        elif mark.score is not None and seen.score not in (was.score, mark.score, None):
            doubts.append(
                f"{name}: the checks now give {seen.score:g}; the marker's {mark.score:g} stands"
            )
    for old in reversed(marks.set_aside):
        seen = now.get(old.name)
        if old.name not in standing and old.seen and seen and old.seen.answer == seen.answer:
            standing[old.name] = _rescaled(old.mark, old.seen, seen)
            restored.append(old)
    doubts += [
        f"{name}: the answer has changed, so it needs marking again"
        for name in outdated
        if name in now and name not in standing
    ]
    return Carried(standing, outdated, restored, doubts)


def fingerprints(
    master: Master, program: Program, written: Mapping[str, str | None]
) -> dict[str, str | None]:
    """A digest of each answer, with the imports and helpers that it needs. None if not found."""
    texts = dict(written)
    for name in master.exercises:
        needed = program.needed_by(name, master.exercises.keys() - {name})
        texts[name] = "\n".join([program.code(name), *(statement.source for statement in needed)])
    return {
        name: None if text is None else digest([line.rstrip() for line in text.strip().split("\n")])
        for name, text in texts.items()
    }


def seen_in(result: Result, answers: Mapping[str, str | None], work: str) -> dict[str, Seen]:
    # An answer that could not be picked out was marked by reading the whole file.
    parts = (result.exercises | result.written).items()
    return {name: Seen(answers[name] or work, part.max_score, part.score) for name, part in parts}


def seen_under_nbgrader(course: Course, master: Master, student: str) -> dict[str, Seen]:
    """What a marker saw, if stock nbgrader graded this student first."""
    path = course.autograded_notebook(student, master.name)
    released = load_released(course, master.name)
    try:
        work = work_of(json.loads(path.read_bytes()), path.name)
        program = Program(work, master, released)
    except (FileNotFoundError, ValueError, NeedsReview):
        return {}
    answers = fingerprints(master, program, written_answers(work, master, released)[0])
    points = master.exercises | master.written
    return {name: Seen(answer or "", points[name], None) for name, answer in answers.items()}


def _rescaled(mark: Mark, was: Seen, now: Seen) -> Mark:
    if mark.score is None or was.max_score in (0, now.max_score):
        return mark
    return replace(mark, score=round(mark.score * now.max_score / was.max_score, 2))
