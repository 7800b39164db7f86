"""One answer's mark, and then its explanation, wherever the answer runs."""

import builtins
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.key import ExerciseKey
from autograder.checks.symptoms import symptoms_in
from autograder.results import ExerciseResult
from autograder.sandbox.messages import Reply
from coursekit.checking.cases import Outcome, Request
from coursekit.checking.crashes import explain
from coursekit.checking.diagnosis import Diagnosis, diagnose, is_constant
from coursekit.checking.findings import CheckResult
from coursekit.checking.review import breaches_in, review
from coursekit.checking.rules import COSTS
from coursekit.checking.running import run
from coursekit.checking.values import readable

# "The function": a stand-in that calls into the sandbox, or the answer itself.
Runner = Callable[[Sequence[Request]], Reply]

_CONSTANT = "Where it returns values, they are the same whatever the input, which earns nothing."
_EXAMPLE_FAILS = (
    "It fails one of the notebook's examples, which costs as much as the smallest check."
)


@dataclass(frozen=True)
class Marked:
    """An answer's score before it is explained, with the outcomes from which it came."""

    result: ExerciseResult  # holds nothing that the answer wrote
    outcomes: tuple[Outcome, ...] = ()  # on the private inputs: never to be quoted
    is_constant: bool = False  # it lost its marks for giving one value whatever the input

    @property
    def ran_out_of_memory(self) -> bool:
        return any(got.crash and "MemoryError" in got.crash.types for got in self.outcomes)


def in_this_process(key: ExerciseKey, namespace: dict[str, Any]) -> Runner:
    """Return a runner that calls the answer in `namespace` directly, with no sandbox.

    This process also sees the private inputs, so what the answer prints is dropped.
    """

    def runner(requests: Sequence[Request]) -> Reply:
        outcomes = (run(namespace, request, key.spec.rules) for request in requests)
        return Reply(tuple(replace(outcome, printed="") for outcome in outcomes))

    return runner


def mark(key: ExerciseKey, runner: Runner) -> Marked:
    """Try an answer on the private inputs, the examples and the probes, and work out its score."""
    cases = [*key.graded, *(case for case in key.contract.cases if case.check is None)]
    everything = runner([*(case.request for case in cases), *key.contract.probes]).outcomes
    outcomes = everything[: len(key.graded)]
    trials = zip(cases, everything, strict=False)
    failed = {case.check for case, outcome in trials if not case.accepts(outcome)}
    checks = list(enumerate(key.spec.checks))
    weights = [check.weight for check in key.spec.checks]
    share = sum(c.weight for i, c in checks if i not in failed) / sum(weights)
    costs = []
    if None in failed and share == 1:  # it fails in the notebook, so it cannot have full marks
        share -= min(filter(None, weights)) / sum(weights)
        costs.append(_EXAMPLE_FAILS)
    breaches = breaches_in(everything)
    if breaches:
        kept = math.prod(1 - COSTS[rule] for rule in breaches)
        share *= kept
        broken = "this rule" if len(breaches) == 1 else "these rules"
        costs.append(f"Breaking {broken} costs {1 - kept:.0%} of the exercise's marks.")
    crashed = any(outcome.crash for outcome in outcomes)
    constant = bool(failed and (share or not crashed) and key.varies and is_constant(outcomes))
    if constant:
        share, costs = 0.0, [_CONSTANT]
    result = ExerciseResult(
        round(key.points * share, 2),
        key.points,
        "failed" if failed or breaches else "passed",
        " ".join(costs),
        tuple(key.contract.findings[rule] for rule in breaches),
        tuple(CheckResult(check.description, i not in failed) for i, check in checks),
    )
    return Marked(result, outcomes, constant)


def with_mistakes(key: ExerciseKey, marked: Marked, runner: Runner) -> ExerciseResult:
    """Return the result with the answer's mistakes named, and nothing quoted from its process."""
    shown = runner([case.request for case in key.contract.cases]).outcomes
    named = (key.contract.findings[id] for id in diagnose_answer(key, marked, shown).ids)
    return replace(marked.result, findings=(*named, *marked.result.findings))


def with_explanation(
    key: ExerciseKey, marked: Marked, runner: Runner, *, names_mistakes: bool = True
) -> ExerciseResult:
    """Return the result with the mistakes named, and with the smallest failing input.

    This quotes the answer's outcomes. Without `names_mistakes`, only broken rules are named.
    """
    contract, result = key.contract, marked.result
    probes = contract.probes if result.findings else ()
    reply = runner([*(case.request for case in contract.cases), *probes])
    shown = reply.outcomes[: len(contract.cases)]
    trials = list(zip(contract.cases, shown, strict=True))
    failed = [i for i, check in enumerate(result.checks) if not check.passed]
    diagnosis = diagnose_answer(key, marked, shown) if names_mistakes else Diagnosis((), False)
    seen_on = {id: {i for i in on if i < len(shown)} for id, on in diagnosis.seen_on.items()}
    if failed and all(case.accepts(outcome) for case, outcome in trials):
        spare = [case for check in failed for case in key.spare_cases(check)]
        trials += zip(spare, runner([case.request for case in spare]).outcomes, strict=True)
        for id, on in seen_on.items():
            on |= {i for i, case in enumerate(spare, len(shown)) if key.shows(id, case)}

    seen = breaches_in(reply.outcomes)
    breaches = {rule: seen.get(rule, "") for rule in result.mistakes}
    told = review(contract, trials, replace(diagnosis, seen_on=seen_on), breaches)
    sentences = [told.summary, result.summary]
    if reply.load_errors and any(outcome.crash for outcome in shown):
        cause = readable(explain(reply.load_errors[0]), 1000)
        sentences.append(f"A statement that it needs failed first: {cause}")
    if failed and not told.example:
        sentences.append(_private_failure(marked))
    summary = " ".join(filter(None, sentences))
    return replace(
        result,
        summary=summary,
        findings=told.findings,
        example=told.example,
        more_examples=told.more_examples,
        picture=key.spec.picture,
        axes=key.spec.axes,
    )


def diagnose_answer(key: ExerciseKey, marked: Marked, shown: Sequence[Outcome]) -> Diagnosis:
    """Work out which catalogued mistakes an answer makes, from all of its outcomes.

    `shown` are those on the visible cases, as in the notebook. The private cases and the symptoms
    are further evidence.
    """
    outcomes = [*shown, *marked.outcomes]

    def symptoms() -> dict[str, set[int]]:
        if marked.is_constant and all(outcome.value == outcomes[0].value for outcome in outcomes):
            return {}  # the student is told so, which says enough
        return symptoms_in(key.spec, key.evidence, outcomes)

    return diagnose(key.evidence, outcomes, key.catalogue, symptoms)


def _private_failure(marked: Marked) -> str:
    kinds = (outcome.crash.types[0] for outcome in marked.outcomes if outcome.crash)
    kind = next((kind for kind in kinds if kind in vars(builtins)), None)
    how = f"raises `{kind}`" if kind else "fails"
    return f"No small input shows it: it {how} only on the larger inputs of the failed checks."
