"""Why a student got a mark: the log played again, with what stood after each step."""

from dataclasses import dataclass, replace

from autograder.gradebook.log import Event, Recorded, Settlement, Undone
from autograder.gradebook.marks import marks_from
from autograder.gradebook.records import Records
from autograder.gradebook.rubrics import WHOLE, Rubric
from autograder.results import RubricLine


@dataclass(frozen=True)
class HistoryStep:
    """One event in the history of a mark, with the score and comment that stood after it."""

    at: str
    who: str  # a marker, "formgrader", or empty for the autograder
    kind: str  # result, mark, comment, rubric, decision or undo
    why: str
    # The rest is what stood afterwards.
    score: float | None = None
    max_score: float = 0.0
    lines: tuple[RubricLine, ...] = ()
    comment: str = ""
    doubt: str = ""


def history(records: Records, student: str, part: int) -> list[HistoryStep]:
    """Return the history of a student's mark for one part, oldest step first.

    `part` is the part's number, or 0 for the whole submission.
    """
    events = records.log.where("student IN (?, '')", student)  # a rubric's event has no student
    steps: list[HistoryStep] = []
    rubrics: dict[int, Rubric] = {}
    recorded = None
    for index, event in enumerate(events):
        if isinstance(event.body, Rubric):
            rubrics[event.part] = event.body
        elif isinstance(event.body, Recorded):
            recorded = event.body
        if recorded is None or (isinstance(event.body, Undone) and event.body.obstacle):
            continue
        if event.kind not in ("result", "decision") and event.part != part:
            continue
        step = _after(event, events[: index + 1], recorded, rubrics, part)
        moves_nothing = steps and _standing(step) == _standing(steps[-1])
        if not (moves_nothing and not event.student):  # a change to the rubric may pass it by
            steps.append(step)
    return steps


def _after(
    event: Event, events: list[Event], recorded: Recorded, rubrics: dict[int, Rubric], part: int
) -> HistoryStep:
    why = _decided(event.body) if isinstance(event.body, Settlement) else event.why
    step = HistoryStep(event.at, event.who, event.kind, why)
    id = next((id for id, seen in recorded.answers.items() if seen.part == part), None)
    if id is None:
        return step
    seen, marks = recorded.answers[id], marks_from(events, recorded, rubrics)
    mark = marks.of(id)
    score = mark.total(marks.parts_total if id == WHOLE else seen.score)
    return replace(
        step,
        score=score if recorded.status == "graded" else None,
        max_score=seen.max_score,
        lines=mark.lines,
        comment=mark.comment,
        doubt=mark.doubt,
    )


def _standing(step: HistoryStep) -> tuple[object, ...]:
    return step.score, step.lines, step.doubt


def _decided(settlement: Settlement) -> str:
    if settlement.mark is not None:
        what = f"Gave a total of {settlement.mark:g}."
    elif settlement.accepted:
        what = "Let the automatic marks stand."
    elif settlement.file is not None:
        what = f"Chose the file '{settlement.file}'."
    else:
        what = "Took the decision back."
    return f"{what} {settlement.reason}".strip()
