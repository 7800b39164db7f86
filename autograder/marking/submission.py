"""Marking all of a submission's exercises, so that each mistake costs marks once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder.checks.key import ExerciseKey
from autograder.marking.answers import Answers
from autograder.marking.exercise import Marked, Runner, mark, with_explanation, with_mistakes
from autograder.results import ExerciseResult
from autograder.sandbox.box import Stopped


def mark_answers(keys: dict[str, ExerciseKey], answers: Answers) -> dict[str, ExerciseResult]:
    try:
        return _Marking(answers).results(keys)
    finally:
        answers.start_afresh()


class _Marking:
    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._program = answers.program

    def results(self, keys: dict[str, ExerciseKey]) -> dict[str, ExerciseResult]:
        first = {name: self._mark(key) for name, key in keys.items()}
        results = {name: marked.result for name, marked in first.items()}

        retried = set()
        for name, key in keys.items():
            if results[name].status == "failed" and (second := self._retry(key, results)):
                own = first[name].result
                if second.score > own.score or (second.score == own.score and second.findings):
                    results[name] = second
                    retried.add(name)

        # Feedback quotes this process, so it is one that has seen no private input.
        self._answers.start_afresh()
        for name, key in keys.items():
            if results[name].status == "failed" and results[name].score == first[name].result.score:
                explained = self._explain(key, first[name])
                # A second try that gains nothing is shown only if it names the fault better.
                if name not in retried or explained.mistakes == results[name].mistakes:
                    results[name] = explained
        return {name: replace(r, code=self._program.code(name)) for name, r in results.items()}

    def _mark(self, key: ExerciseKey, replaced: Sequence[str] = ()) -> Marked:
        if not self._program.attempted(key.spec.name):
            return Marked(ExerciseResult(0.0, key.points, "not_attempted", "Not attempted."))
        try:
            return mark(key, self._answers.runner(key, replaced))
        except Stopped as stopped:
            return Marked(ExerciseResult(0.0, key.points, "failed", str(stopped)))

    def _retry(self, key: ExerciseKey, results: dict[str, ExerciseResult]) -> ExerciseResult | None:
        used = self._program.uses(key.spec.name)
        unsound = {name for name, result in results.items() if result.status != "passed"}
        failed = [name for name in key.contract.builds_on if name in used and name in unsound]
        if not failed:
            return None
        self._answers.start_afresh()
        marked = self._mark(key, failed)
        if not marked.outcomes:
            return None
        result = marked.result
        if result.status == "failed":
            result = self._describe(with_mistakes, key, marked, failed)
        names = " and ".join(f"`{name}`" for name in failed)
        note = (
            f"Marked with a correct {names} in place of yours, so that a mistake costs marks once."
        )
        if result.status == "failed":
            note += " It has a fault of its own too: mend the earlier one, then run its test cell."
        return replace(result, summary=f"{note} {result.summary}".strip())

    def _explain(self, key: ExerciseKey, marked: Marked) -> ExerciseResult:
        problem = self._program.problem(key.spec.name)
        if problem and all(outcome.crash for outcome in marked.outcomes):
            return replace(marked.result, summary=problem)
        if not marked.outcomes:
            return marked.result
        result = self._describe(with_explanation, key, marked, ())
        if any(
            outcome.crash and "MemoryError" in outcome.crash.types for outcome in marked.outcomes
        ):
            return replace(result, summary=f"{self._answers.memory_limit} {result.summary}")
        return result

    def _describe(
        self,
        describe: Callable[[ExerciseKey, Marked, Runner], ExerciseResult],
        key: ExerciseKey,
        marked: Marked,
        replaced: Sequence[str],
    ) -> ExerciseResult:
        try:
            return describe(key, marked, self._answers.runner(key, replaced))
        except Stopped as stopped:  # the mark stands: the examples earn nothing and cost nothing
            return replace(marked.result, summary=f"{marked.result.summary} {stopped}".strip())
