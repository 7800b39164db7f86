"""Marking all of a submission's function exercises, so that each mistake costs marks once.

There are three passes:

1. Each answer is tried as the student wrote it.
2. A failed answer that calls a faulty one is tried again, with the reference in that one's place.
   This process holds references, so only scores and the ids of mistakes leave it.
3. Each failure is explained from a new process, which has seen only public inputs.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from autograder.checks.key import ExerciseKey
from autograder.errors import CourseError
from autograder.marking.exercise import Marked, Runner, with_explanation, with_mistakes
from autograder.marking.second_opinion import InOrderAnswers
from autograder.marking.sliced import Answers
from autograder.marking.suspects import Suspects
from autograder.marking.tries import Routes, Try
from autograder.results import ExerciseResult
from autograder.sandbox.box import SandboxFailure, Stopped
from autograder.sandbox.watchdog import Resource
from coursekit.checking.cases import Case
from coursekit.checking.display import listed


@dataclass(frozen=True)
class Verdicts:
    """The outcome of a student's function exercises. Everything is by the exercise's name.

    Of the suspects' crashes only the kind may be told, since they come from private inputs.
    """

    results: dict[str, ExerciseResult]
    suspects: dict[str, Suspects]  # of those that lost marks
    limits_met: dict[str, Resource]
    in_order: list[str]  # those for which the second opinion counts
    contradicted: list[str]  # those that fail the visible cases which they passed when saved
    stopped: list[str]  # those whose own code met a limit


def mark_answers(keys: dict[str, ExerciseKey], answers: Answers) -> dict[str, ExerciseResult]:
    """Mark and explain each exercise in `keys`, with no second opinion."""
    return verdicts_on(keys, answers).results


def verdicts_on(
    keys: dict[str, ExerciseKey],
    answers: Answers,
    in_order: InOrderAnswers | None = None,
    saved_passes: Mapping[str, int] | None = None,
) -> Verdicts:
    """Mark and explain each exercise in `keys`, and collect what could put a lost mark in doubt.

    `saved_passes` has the number of visible cases that the saved notebook shows each passing.
    """
    passes = saved_passes or {}
    claimed = {name for name, key in keys.items() if passes.get(name) == len(key.contract.cases)}
    try:
        marking = _Marking(keys, Routes(answers, in_order, claimed))
        marking.try_again_with_references()
        marking.explain_failures()
        return marking.verdicts()
    finally:
        answers.start_afresh()


class _Marking:
    """One student's results as they go through the passes. Making one is the first pass."""

    def __init__(self, keys: dict[str, ExerciseKey], routes: Routes) -> None:
        self._keys, self._routes, self._answers = keys, routes, routes.sliced
        self._first = {name: routes.best_try(key) for name, key in keys.items()}
        self._counted = dict(self._first)  # the try that gives each its mark
        self._results = {name: tried.result for name, tried in self._first.items()}
        self._second: dict[str, tuple[Try, ExerciseResult]] = {}  # whether or not they count

    def try_again_with_references(self) -> None:
        """Let a second try count where it earns more, or earns the same and names a mistake."""
        for name, key in self._keys.items():
            first = self._results[name]
            if first.status != "failed" or not (second_try := self._second_try(key)):
                continue
            tried, second = self._second[name] = second_try
            if second.score > first.score or (second.score == first.score and second.findings):
                self._counted[name], self._results[name] = tried, second

    def explain_failures(self) -> None:
        """Add the mistakes and an example to each failure for which a second try gained nothing."""
        self._answers.start_afresh()  # feedback quotes this process, so it must be a clean one
        for name, key in self._keys.items():
            first, standing = self._first[name], self._results[name]
            if standing.status != "failed" or standing.score != first.result.score:
                continue
            if self._counted[name] is first and name in self._second:
                self._results[name] = self._explained_beside_faults(key, first)
                continue
            explained = self._explained(key, first)
            # A second try that gains nothing is shown only if it names the fault better.
            if self._counted[name] is first or explained.mistakes == standing.mistakes:
                self._results[name] = explained

    def verdicts(self) -> Verdicts:
        """Gather the results, with the evidence on each exercise that lost marks."""
        results, suspects, limits_met, in_order, contradicted = {}, {}, {}, [], []
        for name, tried in self._counted.items():
            code = self._routes.code(name, tried)
            results[name] = replace(self._results[name], code=code)
            if tried.route is self._routes.in_order:
                in_order.append(name)
            if results[name].status == "passed":
                continue
            suspects[name] = Suspects(tried.causes, tried.denials, code)
            if tried.limit_met:
                limits_met[name] = tried.limit_met
            if name in self._routes.claimed and self._fails_visibly(self._keys[name], tried):
                contradicted.append(name)
        stopped = [name for name, tried in self._first.items() if tried.is_stopped]
        return Verdicts(results, suspects, limits_met, in_order, contradicted, stopped)

    def _second_try(self, key: ExerciseKey) -> tuple[Try, ExerciseResult] | None:
        """Try an answer with references for the faulty ones that it calls, if there are any."""
        if not (faulty := self._replaceable(key)):
            return None
        self._answers.start_afresh()
        with _quoting_nothing():
            tried = self._routes.best_try(key, faulty)
            if not tried.marked.outcomes:
                return None
            result = tried.result
            if result.status == "failed":
                result = _described(with_mistakes, key, tried)
        names = listed(faulty)
        note = (
            f"Marked with a correct {names} in place of yours, so that a mistake costs marks once."
        )
        if result.status == "failed":
            which = "earlier" if set(faulty) <= set(key.contract.builds_on) else "other"
            note += " This exercise has a fault of its own too: "
            note += f"mend the {which} one, then run its test cell."
        return tried, replace(result, summary=f"{note} {result.summary}".strip())

    def _replaceable(self, key: ExerciseKey) -> list[str]:
        """Return the faulty exercises that an answer calls and for which a reference may stand in.

        One that it is not meant to build on must have earned something, and its reference must
        not hold this exercise's. Otherwise calling it would be a way to marks without an answer.
        """
        name = key.spec.name
        called = self._answers.program.uses(name)
        replaceable = []
        for other, result in self._results.items():
            if other not in called or result.status == "passed":
                continue
            holds_this_answer = name in self._answers.references.uses(other)
            if other in key.contract.builds_on or (result.score > 0 and not holds_this_answer):
                replaceable.append(other)
        return replaceable

    def _explained_beside_faults(self, key: ExerciseKey, first: Try) -> ExerciseResult:
        """Explain an answer that calls faulty ones, and whose second try does not count.

        Its results may show a mistake of theirs, or match an entry by chance. So it is told a
        mistake only if the second try, which has the references in their place, shows the same.
        """
        tried, second = self._second[key.spec.name]
        result = self._explained(key, first, names_mistakes=bool(second.mistakes))
        if second.mistakes and result.mistakes != second.mistakes:
            result = self._explained(key, first, names_mistakes=False)
        note = f"It calls code that does not pass ({listed(tried.replaced)}), so mend that first."
        if second.status == "failed":
            note += " It also fails with correct code in that place."
        return replace(result, summary=f"{note} {result.summary}".strip())

    def _explained(
        self, key: ExerciseKey, tried: Try, *, names_mistakes: bool = True
    ) -> ExerciseResult:
        """Return a first try's result with all that the student can be told about it."""
        outcomes, problem = tried.marked.outcomes, self._answers.program.problem(key.spec.name)
        if problem and all(outcome.crash for outcome in outcomes):
            return replace(tried.result, summary=problem)
        if not outcomes:
            return tried.result
        result = _described(partial(with_explanation, names_mistakes=names_mistakes), key, tried)
        if tried.marked.ran_out_of_memory:
            return replace(result, summary=f"{self._answers.memory_limit} {result.summary}")
        return result

    def _fails_visibly(self, key: ExerciseKey, tried: Try) -> bool:
        """Whether the answer fails one of the cases that its check in the notebook runs."""
        cases = key.contract.cases
        self._answers.start_afresh()
        try:
            with _quoting_nothing():
                reply = tried.runner(key)([case.request for case in cases])
                return not all(map(Case.accepts, cases, reply.outcomes))
        except Stopped:
            return True


def _described(
    describe: Callable[[ExerciseKey, Marked, Runner], ExerciseResult], key: ExerciseKey, tried: Try
) -> ExerciseResult:
    """Run the answer on public inputs for `describe`. If it is stopped there, its mark stands."""
    try:
        return describe(key, tried.marked, tried.runner(key))
    except Stopped as stopped:
        if tried.replaced:  # even the choice of a limit would carry the references out
            return tried.result
        return replace(tried.result, summary=f"{tried.result.summary} {stopped}".strip())


@contextmanager
def _quoting_nothing() -> Iterator[None]:
    """Strip the words from an error of the grader's: students see it, and it may quote a secret."""
    try:
        yield
    except (CourseError, SandboxFailure):
        raise
    except Exception as error:
        raise SandboxFailure(f"judging a second try raised {type(error).__name__}") from None
