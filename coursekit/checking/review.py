"""From an answer's outcomes to what the student is told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from coursekit.checking.cases import Case, Contract, Outcome
from coursekit.checking.crashes import explain
from coursekit.checking.diagnosis import Diagnosis
from coursekit.checking.findings import Example, Finding
from coursekit.checking.inputs import as_code
from coursekit.checking.rules import COSTS
from coursekit.checking.values import close, readable, shape_of, show

UNEXPLAINED = "These results match none of the mistakes that we know."
PARTLY_EXPLAINED = "Something else is wrong too, which matches none of the mistakes that we know."
_SHOWN_CHARACTERS = 600

Trial = tuple[Case, Outcome]


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...]
    summary: str
    example: Example | None


def is_stub(name: str, outcomes: Iterable[Outcome]) -> bool:
    """Whether the answer itself, and not one that it calls, is still a placeholder."""
    return all(
        outcome.crash
        and outcome.crash.types[0] == "NotImplementedError"
        and "not implemented for" not in outcome.crash.message  # torch, on a wrong dtype
        and outcome.crash.function.split(".")[0] == name
        for outcome in outcomes
    )


def breaches_in(outcomes: Iterable[Outcome]) -> dict[str, str]:
    seen: dict[str, str] = {}
    for outcome in outcomes:
        seen = outcome.breaches | seen
    return {rule: seen[rule] for rule in COSTS if rule in seen}


def review(
    contract: Contract, trials: Sequence[Trial], diagnosis: Diagnosis, breaches: dict[str, str]
) -> Review:
    """Anything in `trials` and `breaches` may be quoted, so they must hold nothing private."""
    findings = tuple(contract.findings[id] for id in (*diagnosis.ids, *breaches))
    sentences = [readable(seen, 300) for seen in breaches.values()]
    failures = sorted(
        (trial for trial in trials if not trial[0].accepts(trial[1])),
        key=lambda trial: (trial[0].check is not None, len(str(trial[0].request.inputs))),
    )
    crash = next((outcome.crash for _, outcome in failures if outcome.crash), None)
    if crash:
        sentences.append(readable(explain(crash), 1000))
    if not diagnosis.complete and not (failures and all(got.crash for _, got in failures)):
        sentences.append(PARTLY_EXPLAINED if diagnosis.ids else UNEXPLAINED)
    if failures:
        sentences.append(_difference(*failures[0]))
    example = _example(*failures[0]) if failures else None
    return Review(findings, " ".join(filter(None, sentences)), example)


def _difference(case: Case, got: Outcome) -> str:
    expected = case.accepted[0]
    if got.crash:
        return ""
    if expected.crash:
        return f"On the input below it should raise `{expected.crash.types[0]}`."
    if got.value is None:
        return "It returns `None`: is a `return` missing?"
    shapes = shape_of(got.value), shape_of(expected.value)
    if None not in shapes and shapes[0] != shapes[1]:
        return f"On the input below your result has shape {shapes[0]}; it should be {shapes[1]}."
    if close(got.value, expected.value, case.tolerance):
        return "On the input below the values are right, but their type is not."
    return ""


def _example(case: Case, got: Outcome) -> Example:
    expected = case.accepted[0]
    lines = [f"{name} = {as_code(data)}" for name, data in case.request.inputs.items()]
    digits = 6 if show(got.value) != show(expected.value) else 17

    def describe(outcome: Outcome) -> str:
        if outcome.crash:
            return readable(f"raises {outcome.crash.types[0]}", 80)
        dtype = f" ({outcome.dtype})" if case.check_dtype and outcome.dtype else ""
        return readable(show(outcome.value, digits) + dtype, _SHOWN_CHARACTERS)

    small = len(show(got.value)) <= 10 * _SHOWN_CHARACTERS
    return Example(
        "\n".join([*lines, case.request.code]),
        describe(expected),
        describe(got),
        expected.value,
        got.value if small else None,
    )
