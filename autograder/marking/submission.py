"""Marking all of a submission's function exercises, so that each mistake costs marks once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from autograder.checks.key import AnswerKey, ExerciseKey
from autograder.errors import CourseError
from autograder.marking.exercise import Marked, Runner, mark, with_explanation, with_mistakes
from autograder.results import ExerciseResult
from autograder.sandbox.box import Sandbox, SandboxFailure, Stopped
from autograder.sandbox.limits import memory_message
from autograder.sandbox.messages import Code, Definitions, Order, Reply
from autograder.slicing.program import Program, Statement


class Answers(Protocol):
    program: Program
    memory_limit: str

    def runner(self, key: ExerciseKey, replaced: Sequence[str]) -> Runner:
        """Runs one answer, with the references in place of the `replaced` exercises."""

    def start_afresh(self) -> None:
        """Let nothing that has run so far be seen by what runs next."""


class SandboxedAnswers:
    def __init__(self, key: AnswerKey, program: Program, sandbox: Sandbox) -> None:
        self.program = program
        self.memory_limit = memory_message(sandbox.limits)
        self._references = key.references
        self._sandbox = sandbox

    def runner(self, key: ExerciseKey, replaced: Sequence[str]) -> Runner:
        references = dict.fromkeys(s for name in replaced for s in self._references.needed_by(name))
        definitions = Definitions(
            tuple(map(as_code, self.program.needed_by(key.spec.name, replaced))),
            tuple(Code(statement.source, "<reference>", 1) for statement in references),
            tuple(replaced),
        )
        return lambda requests: self._run(key, Order(definitions, (*requests,), key.spec.rules))

    def _run(self, key: ExerciseKey, order: Order) -> Reply:
        try:
            return self._sandbox.run(order)
        except Stopped:
            self._try_reference(key, order)
            raise

    def _try_reference(self, key: ExerciseKey, order: Order) -> None:
        """What stops the reference too, such as a library that aborts here, is nobody's mistake."""
        reference = Definitions(tuple(map(as_code, self._references.needed_by(key.spec.name))))
        try:
            self._sandbox.run(replace(order, definitions=reference))
        except Stopped as stopped:
            raise SandboxFailure(
                f"the master's own `{key.spec.name}` fails in this machine's sandbox too. "
                + str(stopped).removesuffix(".")
            ) from None
        finally:
            self.start_afresh()

    def start_afresh(self) -> None:
        self._sandbox.restart()


def as_code(statement: Statement) -> Code:
    filename = f"<cell {statement.cell}>" if statement.cell else "<your script>"
    return Code(statement.source, filename, statement.line)


def mark_answers(keys: dict[str, ExerciseKey], answers: Answers) -> dict[str, ExerciseResult]:
    try:
        return _Marking(answers).results(keys)
    finally:
        answers.start_afresh()


@contextmanager
def _quoting_nothing() -> Iterator[None]:
    """A failure of the grader is shown to the student, and its words could be the answer's."""
    try:
        yield
    except (CourseError, SandboxFailure):
        raise
    except Exception as error:
        raise SandboxFailure(f"judging a second try raised {type(error).__name__}") from None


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
            return Marked(ExerciseResult(0.0, key.points, "failed", stopped.reason))

    def _retry(self, key: ExerciseKey, results: dict[str, ExerciseResult]) -> ExerciseResult | None:
        used = self._program.uses(key.spec.name)
        unsound = {name for name, result in results.items() if result.status != "passed"}
        failed = [name for name in key.contract.builds_on if name in used and name in unsound]
        if not failed:
            return None
        self._answers.start_afresh()
        with _quoting_nothing():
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
            if replaced:  # even the choice of a limit would carry something of the references out
                return marked.result
            return replace(marked.result, summary=f"{marked.result.summary} {stopped}".strip())
