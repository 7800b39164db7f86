"""Recognising a known mistake by a property of its results, where no entry's results match."""

from collections.abc import Sequence
from typing import Any

from autograder.checks.spec import Exercise, Symptom
from coursekit.checking.cases import Case, Crash, Outcome
from coursekit.checking.inputs import decode


def symptoms_in(spec: Exercise, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> list[str]:
    """The ids of the symptoms that some case shows and none contradicts."""
    trials = [
        (got.crash or got.value, case.accepted[0].value, *map(decode, case.request.inputs.values()))
        for case, got in zip(cases, outcomes, strict=True)
        if case.request.code.endswith(spec.call_with(case.request.inputs))
    ]
    verdicts = ((s.id, {_verdict(s, trial) for trial in trials}) for s in spec.symptoms)
    return list(dict.fromkeys(id for id, said in verdicts if said - {None} == {True}))


def _verdict(symptom: Symptom, trial: tuple[Any, ...]) -> bool | None:
    if isinstance(trial[0], Crash) and not symptom.crashes:
        return None
    try:
        return symptom.test(*trial)
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
        return False  # the result is not even of the form that the symptom is about
