"""Scoring a model where its test cell stands. Inputs go into the sandbox, and labels never do."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from autograder.checks.held_out import ScoredKey
from autograder.results import ExerciseResult
from autograder.sandbox.in_order import NotebookRun, Ran
from autograder.slicing.program import Program
from coursekit.checking.cases import Crash
from coursekit.checking.crashes import explain
from coursekit.checking.display import mend_first
from coursekit.scoring.predictions import BadPredictions, as_predictions
from coursekit.scoring.scale import points_for


class Scorer:
    """Scores the student's model for one scored exercise."""

    def __init__(self, key: ScoredKey) -> None:
        self._key = key
        self._rows = {True: key.held_out, False: key.visible}
        self._questions = {use: key.question(rows).encoded() for use, rows in self._rows.items()}

    def after(self, test: Ran, run: NotebookRun, *, held_out: bool) -> Ran:
        """Have the model predict, and return the test cell's outcome with its points or its error.

        The rows are the held-out ones, or else the visible ones. An error on the held-out rows
        could quote them, so it must not reach the student.
        """
        if test.error or test.stopped:
            return test
        asked = run.cell("predict", 0, question=self._questions[held_out])
        denials = (*test.denials, *asked.denials)
        seconds = max(test.seconds, asked.seconds)
        test = replace(test, denials=denials, seconds=seconds, limit=asked.limit)
        crash = asked.error
        scale = self._key.spec.scale
        labels = self._rows[held_out].labels
        if not (crash or asked.stopped):
            try:
                result = json.loads(asked.answer)
                score = scale.score(labels, as_predictions(result, len(labels), scale.metric.kind))
            except BadPredictions as fault:
                crash = Crash(("BadPredictions", "ValueError"), str(fault))
            except (ValueError, RecursionError):
                crash = Crash(("BadPredictions", "ValueError"), "Its predictions cannot be read.")
            else:
                points = points_for(scale.share(score), self._key.points)
                return replace(
                    test, number=points, verdict=self._key.verdict(score) if held_out else ""
                )
        return replace(test, error=crash, stopped=asked.stopped, number=None, in_prediction=True)

    def why_unscored(self, marked: Ran, seen: Ran | None) -> str:
        """Tell the student why their model got no score.

        `marked` is the run that failed on the held-out rows, and may not be quoted. `seen` is the
        run on the visible rows, and may.
        """
        name = self._key.spec.name
        if seen and seen.in_prediction and seen.error and not seen.stopped:
            return f"`{name}` cannot be scored. {self._explain(seen.error)}"
        if marked.stopped:
            return f"`{name}` was stopped while it predicted. {marked.stopped}"
        return (
            f"`{name}` predicts the visible rows, but gives no usable result on the held-out ones."
        )

    def _explain(self, crash: Crash) -> str:
        if "BadPredictions" in crash.types:
            return crash.message
        if crash.types[0] == "NameError" and not crash.place:
            return f"When its test cell is reached, {crash.message}."
        return f"{explain(crash)} The inputs are {self._key.visible.described}."


def with_failing_callees(
    scored: ExerciseResult, exercises: Mapping[str, ExerciseResult], program: Program
) -> ExerciseResult:
    """Add to a failed scored exercise's feedback the failing function exercises that it uses.

    `exercises` are the results of the notebook's function exercises, by name. No reference stands
    in for them here, so the student should know where to look first.
    """
    if scored.status != "failed":
        return scored
    code = re.sub(r"#.*", "", scored.code)
    called = {name for name in exercises if re.search(rf"(?<![\w.]){name}\(", code)}
    used = called.union(*map(program.uses, called))
    failing = [name for name, one in exercises.items() if name in used and one.status != "passed"]
    if not failing:
        return scored
    return replace(scored, summary=f"{scored.summary}\n{mend_first(failing)}")
