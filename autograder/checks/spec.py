"""An exercise's checks and known mistakes, as an instructor writes them."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np

from autograder.errors import CourseError
from coursekit.checking.rules import Rules

Answer = Callable[..., Any]
AnswerT = TypeVar("AnswerT", bound=Answer)


class Call:
    """One input. `Call(a=1, b=2)` runs `exercise(a, b)`, with the values in that order.

    For anything else give the code; the value of its last line is the result:
    `Call("Stack(a).top()", a=...)`. Students see the code, and the inputs by these names.
    """

    def __init__(self, code: str = "", /, **inputs: Any) -> None:
        self.code = code
        self.inputs = inputs


# Gets a size from 1 (the smallest input that shows the point) to 3 (still readable).
Generator = Callable[[np.random.Generator, int], Call]
Probe = Callable[[np.random.Generator], Call]
SymptomTest = Callable[..., bool | None]


@dataclass(frozen=True)
class Check:
    """A property that an answer should have, with its weight and the function that makes inputs."""

    description: str
    generate: Generator
    weight: float
    sizes: tuple[int, ...]
    visible: bool
    dtype: bool
    tolerance: float


@dataclass(frozen=True)
class Mistake:
    """One form of a catalogued wrong answer, with the text that explains it to a student."""

    id: str
    text: str
    see: str
    answer: Answer
    error: str
    line: str = ""

    @cached_property
    def wraps(self) -> bool:
        """Whether it spoils a given answer, and so can be combined with other mistakes."""
        return next(iter(inspect.signature(self.answer).parameters), "") == "right"


@dataclass(frozen=True)
class Symptom:
    """A test that recognises a catalogued mistake by a property of its results."""

    id: str
    test: SymptomTest
    crashes: bool


@dataclass(eq=False)
class Exercise:
    """The contract of one function or class. Its points are in the master's test cell."""

    name: str
    see: str = ""  # the label of the book section that teaches it, if there is one
    builds_on: tuple["Exercise", ...] = ()  # earlier exercises that an answer may call
    rules: Rules = field(default_factory=Rules)
    raises: type[Exception] | None = None  # the error that the contract demands on some inputs
    tolerance: float = 1e-6  # numbers match within tolerance * max(1, |expected|)
    # A curve is a result's first two sequences, as x and y or as y and x. `axes` names them.
    picture: Literal["", "matrix", "curve", "curve-yx"] = ""
    axes: tuple[str, str] = ("", "")

    checks: list[Check] = field(default_factory=list, init=False)
    examples: list[Call] = field(default_factory=list, init=False)
    probes: list[Probe] = field(default_factory=list, init=False)
    long_probes: list[Probe] = field(default_factory=list, init=False)
    alternatives: list[Answer] = field(default_factory=list, init=False)
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    symptoms: list[Symptom] = field(default_factory=list, init=False)
    harmless_mutants: dict[str, str] = field(default_factory=dict, init=False)

    def check(
        self,
        weight: float = 1,
        *,
        sizes: tuple[int, ...] = (2, 3, 3),
        visible: bool = True,
        dtype: bool = False,
        tolerance: float | None = None,
    ) -> Callable[[Generator], Generator]:
        """Add a check, whose docstring is the sentence that the student reads.

        It earns its weight if the answer is right on one private draw for each of `sizes`.
        `dtype` also demands the reference's dtype. `visible=False` keeps a large input out of
        the notebook and of the feedback's examples.
        """

        def register(generate: Generator) -> Generator:
            within = self.tolerance if tolerance is None else tolerance
            self.checks.append(
                Check(_sentence(generate), generate, weight, sizes, visible, dtype, within)
            )
            return generate

        return register

    def example(self, call: Call) -> None:
        """Add a hand-made input, such as the docstring's. It is shown first and earns nothing.

        An answer that fails it and no check loses as much as the smallest check is worth.
        """
        self.examples.append(call)

    def probe(self, generate: Probe) -> Probe:
        """Add a large input on which loops and memory are watched. Its result is not compared."""
        self.probes.append(generate)
        return generate

    def long_probe(self, generate: Probe) -> Probe:
        """Add an input that is very long on one axis and tiny on the others.

        It shows a loop over blocks of up to a fifth of that length. Nothing else is judged on it.
        """
        if self.rules.max_loops != 0:
            raise ValueError(f"A long probe needs Rules(max_loops=0), which {self.name} lacks.")
        self.long_probes.append(generate)
        return generate

    def also_accept(self, answer: AnswerT) -> AnswerT:
        """Accept other results that the contract allows: `answer(right, ...)` gives them.

        An exercise that builds on this one then also accepts what its reference makes of them.
        """
        self.alternatives.append(answer)
        return answer

    def add_mistake(
        self, id: str, text: str, answer: Answer, see: str = "", error: str = "", line: str = ""
    ) -> None:
        """Catalogue a wrong answer. A further form of a mistake keeps the first's text and link."""
        first = next((known for known in self.mistakes if known.id == id), None)
        text, see = (first.text, first.see) if first else (text, see or self.see)
        self.mistakes.append(Mistake(id, text, see, answer, error, line))

    def call_with(self, inputs: Iterable[str]) -> str:
        """Return the code that calls the exercise with these inputs, such as `mean(values)`."""
        return f"{self.name}({', '.join(inputs)})"

    def harmless(self, mutant: str, reason: str) -> None:
        """Tell the audit why a mutant of the reference, as it lists it, cannot be caught."""
        self.harmless_mutants[mutant] = reason


def mistake(
    id: str, *exercises: Exercise, see: str = "", error: str = "", line: str = ""
) -> Callable[[AnswerT], AnswerT]:
    """Catalogue a wrong answer, whose docstring is the explanation.

    If its first parameter is `right`, it gets an answer to spoil, and is also recognised together
    with other mistakes. A second entry under one id is another form of it, and needs no docstring.

    If the entry crashes, `error` is a pattern that a student's "Type: message" must have, and
    `line` one for the line that failed, followed by what its variables held ("`k` is 3"). Without
    `error`, a crash counts only if the message is the same, or if the rest of the results agree.
    """

    def register(answer: AnswerT) -> AnswerT:
        for exercise in exercises:
            is_new = all(known.id != id for known in exercise.mistakes)
            exercise.add_mistake(id, _sentence(answer) if is_new else "", answer, see, error, line)
        return answer

    return register


def symptom(
    id: str, *exercises: Exercise, crashes: bool = False
) -> Callable[[SymptomTest], SymptomTest]:
    """Recognise a catalogued mistake in forms that no entry foresees, such as a grid of any size.

    `test(got, expected, *inputs)` gets the results as plain lists and numbers; `expected` is None
    where an error is due. It returns True if this case shows the mistake, False if it rules it
    out, and None if it cannot tell. It is code, so it runs at grading and not in the notebook.
    With `crashes` it also sees the cases that crashed, with a `Crash` as `got`. If the crash is a
    slip, such as a misspelt name, that case can only rule the mistake out.
    """

    def register(test: SymptomTest) -> SymptomTest:
        for exercise in exercises:
            exercise.symptoms.append(Symptom(id, test, crashes))
        return test

    return register


def _sentence(function: Answer) -> str:
    if not function.__doc__:
        raise CourseError(f"{function.__name__} needs a docstring: it is what the student reads.")
    return " ".join(function.__doc__.split())
