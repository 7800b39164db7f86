"""A submission's answers, as marking sees them."""

from collections.abc import Sequence
from typing import Protocol

from autograder.checks.key import AnswerKey, ExerciseKey
from autograder.intake.program import Program, Statement
from autograder.marking.exercise import Runner
from autograder.sandbox.box import Sandbox
from autograder.sandbox.limits import memory_message
from autograder.sandbox.messages import Code, Definitions, Order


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
        return lambda requests: self._sandbox.run(Order(definitions, (*requests,), key.spec.rules))

    def start_afresh(self) -> None:
        self._sandbox.restart()


def as_code(statement: Statement) -> Code:
    filename = f"<cell {statement.cell}>" if statement.cell else "<your script>"
    return Code(statement.source, filename, statement.line)
