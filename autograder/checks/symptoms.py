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
    """Return the symptoms that the outcomes show and no case rules out.

    Each is given by its id, with the numbers of the cases that show it. A slip shows no symptom,
    but it can rule one out: an answer that slips on an input does not work there.
    """
    trials = {}  # the arguments of a symptom's test, by the case's number
    for i, (case, got) in enumerate(zip(cases, outcomes, strict=True)):
        inputs = case.request.inputs
        is_a_plain_call = case.request.code.endswith(spec.call_with(inputs))
        if spec.symptoms and is_a_plain_call:
            expected = case.accepted[0].value
            trials[i] = (got.crash or got.value, expected, *map(decode, inputs.values()))
    slipped = {i for i, got in enumerate(outcomes) if got.crash and is_slip(got.crash)}
    found: dict[str, set[int]] = {}
    for symptom in spec.symptoms:
        if shown := _shown_on(symptom, trials) - slipped:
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
