"""Recognising a known mistake by a property of its results, where no entry's results match."""

from collections.abc import Sequence
from typing import Any

from autograder.checks.spec import Exercise, Symptom
from coursekit.checking.cases import Case, Crash, Outcome
from coursekit.checking.crashes import is_slip
from coursekit.checking.inputs import decode


def symptoms_in(
    spec: Exercise, cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> dict[str, set[int]]:
    """The symptoms that no case contradicts, by id, each with the cases that show it."""
    trials = {
        i: (got.crash or got.value, case.accepted[0].value, *map(decode, inputs.values()))
        for i, (case, got) in enumerate(zip(cases, outcomes, strict=True))
        if spec.symptoms
        and case.request.code.endswith(spec.call_with(inputs := case.request.inputs))
        if not (got.crash and is_slip(got.crash))
    }
    found: dict[str, set[int]] = {}
    for symptom in spec.symptoms:
        if shown := _shown_on(symptom, trials):
            found[symptom.id] = found.get(symptom.id, set()) | shown
    return found


def _shown_on(symptom: Symptom, trials: dict[int, tuple[Any, ...]]) -> set[int]:
    shown = set()
    for i, trial in trials.items():
        if isinstance(trial[0], Crash) and not symptom.crashes:
            continue
        try:
            verdict = symptom.test(*trial)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            verdict = False  # the result is not even of the form that the symptom is about
        if verdict:
            shown.add(i)
        elif verdict is not None:
            return set()
    return shown
