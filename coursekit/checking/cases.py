"""What goes to an answer, what comes back, and whether that is right."""

from dataclasses import dataclass, field
from typing import Any

from coursekit.checking.findings import Finding, Section
from coursekit.checking.rules import Rules
from coursekit.checking.values import close, leaves


@dataclass(frozen=True)
class Request:
    """An input for an answer: code whose last line gives the result, and its encoded inputs.

    It holds no expected value.
    """

    code: str
    inputs: dict[str, Any]
    probe: bool = False
    long: bool = False  # a probe on which only loops are judged


@dataclass(frozen=True)
class Crash:
    """An exception as plain data, with the student's line at which it was raised."""

    types: tuple[str, ...]  # the exception's class, then its bases
    message: str = ""
    place: str = ""  # the last line of the student's own that ran
    source: str = ""
    function: str = ""
    caller: str = ""  # the answer's own line, if the crash is in a function that it calls
    slip: str = ""  # a misspelt name or the like, if one was found on the line
    values: str = ""  # what the variables on the line held

    @property
    def error(self) -> str:
        return f"{self.types[0]}: {self.message}".removesuffix(": ")


@dataclass(frozen=True)
class Outcome:
    """What an answer gave for one request: a value or a crash, and any rules that it broke."""

    value: Any = None
    dtype: str = ""  # of an array or tensor
    crash: Crash | None = None
    breaches: dict[str, str] = field(default_factory=dict)  # rule id -> what was seen
    printed: str = ""  # the start of it


@dataclass(frozen=True)
class Case:
    """One input of a check, with the outcomes that count as right."""

    request: Request
    check: int | None  # None for a hand-made example
    accepted: tuple[Outcome, ...]  # the reference's first
    tolerance: float
    check_dtype: bool = False

    def accepts(self, outcome: Outcome) -> bool:
        """Whether the outcome matches one of the right ones."""
        return any(self.same(outcome, right) for right in self.accepted)

    def same(self, got: Outcome, expected: Outcome) -> bool:
        """Whether two outcomes match: values within the tolerance, or errors of one type."""
        if got.crash or expected.crash:
            return bool(got.crash and expected.crash and expected.crash.types[0] in got.crash.types)
        if not close(got.value, expected.value, self.tolerance):
            return False
        if not self.check_dtype:
            return True
        if got.dtype and expected.dtype:
            return got.dtype == expected.dtype
        # A list has no dtype, but its items are still booleans, integers or floats.
        return set(map(type, leaves(got.value))) == set(map(type, leaves(expected.value)))


@dataclass(frozen=True)
class Contract:
    """What is public about an exercise."""

    name: str
    section: Section | None
    builds_on: tuple[str, ...]
    rules: Rules
    checks: tuple[str, ...]
    cases: tuple[Case, ...]  # the visible ones
    probes: tuple[Request, ...]
    findings: dict[str, Finding]  # by id: every known mistake and rule
