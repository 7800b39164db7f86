"""The answer key: each exercise's inputs and expected results. It never enters the sandbox."""

import itertools
import sys
import traceback
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from autograder.assignment.model import Assignment, Master
from autograder.assignment.sections import book_sections
from autograder.checks.catalogue import References
from autograder.checks.catalogue_code import compile_on_record
from autograder.checks.loading import load_exercises
from autograder.checks.spec import Answer, Call, Exercise, Mistake
from autograder.checks.swaps import Swap, swaps_in
from autograder.errors import CourseError
from autograder.notebook import Work
from autograder.slicing.modules import is_installed
from autograder.slicing.program import Program
from coursekit.checking.cases import Case, Contract, Outcome, Request
from coursekit.checking.common import common_findings
from coursekit.checking.crashes import explain
from coursekit.checking.diagnosis import is_constant
from coursekit.checking.findings import Finding, Section
from coursekit.checking.inputs import encode
from coursekit.checking.rules import EXPLANATIONS, Rules
from coursekit.checking.running import result_of, run
from coursekit.checking.suspects import Catalogue, Sign, Suspect
from coursekit.checking.values import is_opaque, show

_VISIBLE_SIZES = (1, 2, 3)
_SPARE_SIZES = (1, 1, 1, 2, 2, 2, 3, 3, 3, 3)
_MOST_COMBINATIONS = 1500
# Streams of random numbers. Only the first depends on the course's private seed.
_GRADED, _VISIBLE, _SPARE, _PROBE = range(4)


def reference_program(master: Master) -> Program:
    """Slice the master's own answers as a student's are. Raises CourseError if one is lacking."""
    work = Work(f"{master.name}.ipynb", master.notebook.cells)
    program = Program(work, replace(master, release=master.notebook))
    for name in master.exercises:
        if program.problem(name) or not program.attempted(name):
            cause = program.problem(name) or "It is not defined."
            raise CourseError(f"The master of {master.name} has no reference for {name}. {cause}")
    return program


class AnswerKey:
    """The references of an assignment's function exercises, with an `ExerciseKey` for each."""

    def __init__(self, assignment: Assignment, seed: int) -> None:
        master = self._master = assignment.main
        self.beside_support_files = assignment.beside_support_files
        for module in itertools.filterfalse(is_installed, master.modules):
            sys.modules.pop(module, None)  # another assignment may have a helper of that name
        self.references = reference_program(master)
        needed = (self.references.needed_by(name) for name in master.exercises)
        statements = dict.fromkeys(itertools.chain.from_iterable(needed))
        self._code = [compile_on_record(statement.source, "reference") for statement in statements]
        namespace = self.define_references()
        sources = {name: self.references.code(name) for name in master.exercises}
        sections = book_sections(assignment.course)
        with self.beside_support_files():
            specs = load_exercises(assignment, References(namespace, sources))
        self.exercises = {
            name: ExerciseKey(
                spec,
                master.exercises[name].points,
                namespace,
                sections,
                seed,
                self.beside_support_files,
            )
            for name, spec in specs.items()
        }

    def define_references(self) -> dict[str, Any]:
        """Run the master's answers in a new namespace, and return that."""
        namespace = {"__name__": "reference"}
        for code in self._code:
            try:
                with self.beside_support_files():
                    exec(code, namespace)
            except Exception as error:
                raise CourseError(f"The master of {self._master.name} fails: {error!r}") from None
        return namespace


class ExerciseKey:
    """One function exercise's cases with their expected results, and its known mistakes."""

    def __init__(
        self,
        spec: Exercise,
        points: float,
        references: dict[str, Any],
        sections: dict[str, Section],
        seed: int,
        beside_support_files: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.spec = spec
        self._beside_support_files = beside_support_files
        self.points = points
        self._references = references
        self._sections = sections
        self._seed = seed
        self._suspect = cache(self._new_suspect)
        self.spare_cases = cache(self._spare_cases)

    @cached_property
    def graded(self) -> tuple[Case, ...]:
        """The private cases, drawn from the course's seed, on which the mark rests."""
        return tuple(
            case
            for index, check in enumerate(self.spec.checks)
            for case in self._draw(index, check.sizes, _GRADED)
        )

    @cached_property
    def contract(self) -> Contract:
        """All that is public about the exercise: its visible cases, probes, rules and findings."""
        spec = self.spec
        cases = [self._case(call, None) for call in spec.examples]
        for index, check in enumerate(spec.checks):
            if check.visible:
                cases += self._draw(index, _VISIBLE_SIZES, _VISIBLE)
        section = self._sections.get(spec.see)
        findings = {rule: Finding(rule, text, section) for rule, text in EXPLANATIONS.items()}
        findings |= common_findings(section)
        findings |= {swap.id: Finding(swap.id, swap.text, section) for swap in self._swaps}
        findings |= {m.id: Finding(m.id, m.text, self._sections.get(m.see)) for m in spec.mistakes}
        return Contract(
            spec.name,
            section,
            tuple(dict.fromkeys(earlier.name for earlier in _foundations(spec))),
            spec.rules,
            tuple(check.description for check in spec.checks),
            tuple(cases),
            tuple(self._probes()),
            findings,
        )

    @cached_property
    def evidence(self) -> tuple[Case, ...]:
        """The cases on which a mistake is recognised: the visible ones, then the graded ones."""
        return self.contract.cases + self.graded

    @cached_property
    def varies(self) -> bool:
        """Whether the graded inputs and results differ, so that a constant answer is a guess."""
        first = self.graded[0].request.inputs
        inputs_differ = any(case.request.inputs != first for case in self.graded)
        return inputs_differ and not is_constant([case.accepted[0] for case in self.graded])

    @cached_property
    def catalogue(self) -> Catalogue:
        """What the known mistakes give on `evidence`, worked out when it is first asked for."""
        known = [m for m in self.spec.mistakes if m.id not in EXPLANATIONS]
        singles = {self._suspect((mistake,), None, None): mistake for mistake in known}

        def combine(plausible: Sequence[Suspect]) -> Iterator[Suspect]:
            mistakes = sorted((singles[suspect] for suspect in plausible), key=lambda m: m.wraps)
            # An accepted style may lie under a mistake (other cuts) or over it (percent).
            styles = list(itertools.product((None, *self.spec.alternatives), repeat=2))
            suspects = (
                self._suspect(group, under, over)
                for count in (1, 2, 3)
                for under, over in styles
                if (count > 1 or under or over) and (under is None or under is not over)
                for group in _groups(mistakes, count, must_wrap=under is not None)
            )
            return itertools.islice(suspects, _MOST_COMBINATIONS)

        return Catalogue(list(singles), combine, [self._swapped(swap) for swap in self._swaps])

    @cached_property
    def _swaps(self) -> list[Swap]:
        """The pairs of inputs that could change places. They come from a public input."""
        check = self.spec.checks[0]
        call = self._input(check.generate, self._rng(_VISIBLE, 0, 0), check.sizes[0])
        return list(swaps_in(self._request(call)))

    def _swapped(self, swap: Swap) -> Suspect:
        """Return a suspect that gives the reference's results with two inputs exchanged."""
        reference = partial(self.outcome, self.answer_with(()))
        outcome = cache(lambda i: swap.outcome(reference, self.evidence[i].request))
        return Suspect((swap.id,), outcome)

    def answer_with(self, mistakes: Sequence[Mistake], style: Answer | None = None) -> Answer:
        """Return the reference with these mistakes made in it, in an accepted `style` if any."""
        answer = self._references[self.spec.name]
        if style:
            answer = partial(style, answer)
        for mistake in mistakes:
            answer = partial(mistake.answer, answer) if mistake.wraps else mistake.answer
        return answer

    def outcome(self, answer: Answer, request: Request) -> Outcome:
        """Run one of the course's own answers, right or wrong, on a request in this process."""
        with self._beside_support_files():
            return result_of(self._references | {self.spec.name: answer}, request)

    def shows(self, id: str, case: Case) -> bool:
        """Whether some form of a known mistake, on its own, fails on a case.

        A common mistake has no forms. It is named only where it accounts for every failure.
        """
        forms = [self.answer_with([m]) for m in self.spec.mistakes if m.id == id]
        return not forms or not all(
            case.accepts(self.outcome(form, case.request)) for form in forms
        )

    def _spare_cases(self, check: int) -> list[Case]:
        """Draw more public cases of a check, for when it fails but its visible ones pass."""
        return self._draw(check, _SPARE_SIZES, _SPARE) if self.spec.checks[check].visible else []

    def _new_suspect(
        self, mistakes: tuple[Mistake, ...], under: Answer | None, over: Answer | None
    ) -> Suspect:
        answer = self.answer_with(mistakes, under)
        if over:
            answer = partial(over, answer)
        outcome = cache(lambda i: self.outcome(answer, self.evidence[i].request))
        signs = tuple(Sign(m.error, m.line) for m in mistakes if m.error)
        parts = tuple(self._suspect((m,), None, None) for m in mistakes if len(mistakes) > 1)
        return Suspect(tuple(mistake.id for mistake in mistakes), outcome, signs, parts)

    def _draw(self, check: int, sizes: Sequence[int], stream: int) -> list[Case]:
        generate = self.spec.checks[check].generate
        return [
            self._case(self._input(generate, self._rng(stream, check, draw), size), check)
            for draw, size in enumerate(sizes)
        ]

    def _input(self, generate: Callable[..., Call], *arguments: object) -> Call:
        try:
            with self._beside_support_files():
                return generate(*arguments)
        except Exception as error:
            details = "".join(traceback.format_exception(error, limit=-2))
            raise CourseError(f"A check cannot make its input.\n{details}") from None

    def _rng(self, stream: int, index: int, draw: int) -> np.random.Generator:
        seed = self._seed if stream == _GRADED else 0
        return np.random.default_rng(
            [stream, zlib.crc32(self.spec.name.encode()), index, draw, seed]
        )

    def _probes(self) -> Iterator[Request]:
        """Yield the exercise's probes, and then its long ones."""
        for index, generate in enumerate([*self.spec.probes, *self.spec.long_probes]):
            request = self._request(self._input(generate, self._rng(_PROBE, index, 0)), probe=True)
            yield replace(request, long=index >= len(self.spec.probes))

    def _request(self, call: Call, probe: bool = False) -> Request:
        code = call.code or self.spec.call_with(call.inputs)
        inputs = {name: encode(value, abridge=probe) for name, value in call.inputs.items()}
        return Request(code, inputs, probe)

    def _case(self, call: Call, index: int | None) -> Case:
        request = self._request(call)
        answers = [self.answer_with((), style) for style in (None, *self.spec.alternatives)]
        accepted = tuple(self._expected(answer, request) for answer in answers)
        for outcome in self._with_other_foundations(request):
            if outcome not in accepted:
                accepted += (outcome,)
        if index is None:
            return Case(request, None, accepted, self.spec.tolerance)
        check = self.spec.checks[index]
        return Case(request, index, accepted, check.tolerance, check.dtype)

    def _expected(self, answer: Answer, request: Request) -> Outcome:
        name, outcome = self.spec.name, self.outcome(answer, request)
        if outcome.crash and outcome.crash.types[0] != getattr(self.spec.raises, "__name__", None):
            located = run(self._references | {name: answer}, request, Rules()).crash
            raise CourseError(
                f"The reference of {name} fails on an input of its own checks. "
                + explain(located or outcome.crash)
            )
        if is_opaque(outcome.value):
            raise CourseError(
                f"The result of {name} cannot be compared: `{request.code}` gives "
                f"{show(outcome.value):.200}. Checks compare numbers, text, arrays, lists, sets "
                f'and dicts. Let the check take those out: Call("{name}(x).size", x=...).'
            )
        return outcome

    def _with_other_foundations(self, request: Request) -> Iterator[Outcome]:
        """Yield what the reference gives when an earlier exercise is in another accepted style."""
        for earlier in dict.fromkeys(_foundations(self.spec)):
            right = self._references[earlier.name]
            for style in earlier.alternatives:
                self._references[earlier.name] = partial(style, right)
                try:
                    outcome = self.outcome(self.answer_with(()), request)
                finally:
                    self._references[earlier.name] = right
                if not outcome.crash and not is_opaque(outcome.value):
                    yield outcome


def _groups(
    mistakes: Sequence[Mistake], count: int, *, must_wrap: bool
) -> Iterator[tuple[Mistake, ...]]:
    """Yield, in the given order, each group of `count` different mistakes that can be made at once.

    A mistake that does not wrap the answer replaces it, so only a group's first may be of that
    kind. With `must_wrap`, none may.
    """
    for position, first in enumerate(mistakes):
        if must_wrap and not first.wraps:
            continue
        later = [one for one in mistakes[position + 1 :] if one.wraps and one.id != first.id]
        for others in itertools.combinations(later, count - 1):
            if len({one.id for one in others}) == len(others):
                yield first, *others


def _foundations(spec: Exercise) -> Iterator[Exercise]:
    for earlier in spec.builds_on:
        yield from _foundations(earlier)
        yield earlier
