"""Naming the known mistakes whose results are the student's results.

Equal values are evidence of the same mistake. Two crashes on one input are not: a crash counts
only if the mistake says what its error looks like, if the two messages are the same, or if it is
no slip and the answer agrees with the mistake on other inputs, where both return.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from coursekit.checking.cases import Case, Crash, Outcome
from coursekit.checking.crashes import is_slip
from coursekit.checking.values import is_opaque, leaves

# Which of these a wrong size ends in depends only on the library and the operation.
_WRONG_SIZE = {"ValueError", "IndexError", "RuntimeError"}


@dataclass(frozen=True)
class Sign:
    """What a known mistake's crash looks like."""

    error: str  # a pattern for "Type: message"
    line: str = ""  # a pattern for the student's line, followed by what its variables held

    def fits(self, crash: Crash) -> bool:
        seen = f"{crash.source}\n{crash.values}"
        return bool(re.search(self.error, crash.error) and re.search(self.line, seen))


@dataclass(frozen=True, eq=False)
class Suspect:
    """One known mistake, or several at once."""

    ids: tuple[str, ...]
    outcome: Callable[[int], Outcome | None]  # on the i-th case; None is "some wrong value"
    signs: tuple[Sign, ...] = ()
    parts: tuple["Suspect", ...] = ()  # each of several mistakes, on its own


@dataclass(frozen=True)
class Catalogue:
    singles: Sequence[Suspect]
    combine: Callable[[Sequence[Suspect]], Iterable[Suspect]]  # the simplest first

    def forms(self, id: str) -> list[Suspect]:
        return [single for single in self.singles if single.ids == (id,)]


@dataclass(frozen=True)
class Diagnosis:
    ids: tuple[str, ...]
    complete: bool  # whether they explain every failure
    # For each id, the failing cases on which that mistake can be seen.
    seen_on: Mapping[str, set[int]] = field(default_factory=dict)


def diagnose(
    cases: Sequence[Case],
    outcomes: Sequence[Outcome],
    catalogue: Catalogue,
    symptoms: Callable[[], Mapping[str, set[int]]] = dict,
) -> Diagnosis:
    """`symptoms` gives the ids of those that the outcomes have, and the cases that show each."""
    evidence = _Evidence(cases, outcomes, catalogue)
    if not evidence.failed:
        return Diagnosis((), True)
    # An entry that knows the crash's message says more than one that does not.
    for suspect in sorted(catalogue.singles, key=lambda single: not single.signs):
        if evidence.matches(suspect):
            return Diagnosis(suspect.ids, True, {suspect.ids[0]: set(evidence.failed)})

    plausible = []  # a constant answer agrees with some mistake somewhere, by chance
    if not is_constant(outcomes):
        plausible = [suspect for suspect in catalogue.singles if evidence.allows(suspect)]
    if plausible and evidence.returned:
        for suspect in catalogue.combine(plausible):
            if evidence.matches(suspect) and all((shares := evidence.shares_of(suspect)).values()):
                return Diagnosis(suspect.ids, True, shares)

    seen = {id: shown.intersection(evidence.failed) for id, shown in symptoms().items()}
    seen = {id: shown for id, shown in seen.items() if shown and not evidence.denies(id)}
    if seen:  # surer than a match on some of the cases
        return Diagnosis(tuple(seen), True, seen)

    return _piece_together(evidence, plausible)


def is_constant(outcomes: Sequence[Outcome]) -> bool:
    values = [outcome.value for outcome in outcomes if not outcome.crash]
    if len(values) < 2:
        return False
    first = next(leaves(values), None)
    same = all(v == values[0] for v in values) or all(leaf == first for leaf in leaves(values))
    return same and not is_opaque(values)


def denying_checks(cases: Sequence[Case], forms: Sequence[Suspect]) -> set[int]:
    """The checks that no answer with this mistake could pass.

    Every form of the mistake fails on every input of such a check. A mistake that fails all the
    checks is about none of them: an answer may have it on some paths only.
    """
    checks = {case.check for case in cases if case.check is not None}
    for i, case in enumerate(cases):
        if case.check in checks and not all(_fails(form, case, i) for form in forms):
            checks.remove(case.check)
    return checks if forms and any(case.check not in {*checks, None} for case in cases) else set()


def shows(mistake: Suspect, cases: Sequence[Case], outcomes: Sequence[Outcome], i: int) -> bool:
    """Whether a mistake can be seen on the i-th case. A wrong value is hidden by a crash."""
    hidden = outcomes[i].crash and not (mistake.outcome(i) or Outcome()).crash
    return not hidden and _fails(mistake, cases[i], i)


def _piece_together(evidence: "_Evidence", suspects: Sequence[Suspect]) -> Diagnosis:
    """Mistakes that each account for some of the failures."""
    found: list[tuple[Suspect, set[int]]] = []
    unexplained = set(evidence.failed)
    shares = [(suspect, evidence.explained_by(suspect)) for suspect in suspects]
    for suspect, share in sorted(shares, key=lambda pair: -len(pair[1])):
        if share and share <= unexplained and not evidence.denies(suspect.ids[0]):
            found.append((suspect, share))
            unexplained -= share
    if unexplained:  # "it fails on these inputs" is no cause if it fails on others as well
        found = [(one, share) for one, share in found if one.signs or share - evidence.crashed]
    if len(unexplained - evidence.crashed) > 2 * sum(len(share) for _, share in found):
        return Diagnosis((), False)  # among so many wrong values, a few agree with some mistake
    seen_on: dict[str, set[int]] = {}
    for suspect, share in found:
        seen_on.setdefault(suspect.ids[0], set()).update(share)
    return Diagnosis(tuple(seen_on), not unexplained, seen_on)


def _fails(suspect: Suspect, case: Case, i: int) -> bool:
    theirs = suspect.outcome(i)
    return theirs is None or not case.accepts(theirs)


class _Evidence:
    def __init__(
        self, cases: Sequence[Case], outcomes: Sequence[Outcome], catalogue: Catalogue
    ) -> None:
        self._cases = cases
        self._outcomes = outcomes
        self._catalogue = catalogue
        right = [case.accepts(outcome) for case, outcome in zip(cases, outcomes, strict=True)]
        self._passed = [i for i, ok in enumerate(right) if ok]
        self.failed = [i for i, ok in enumerate(right) if not ok]
        self.crashed = {i for i in self.failed if outcomes[i].crash}
        self._slipped = {i for i, got in enumerate(outcomes) if got.crash and is_slip(got.crash)}
        self.returned = [i for i in (*self.failed, *self._passed) if not outcomes[i].crash]

    def matches(self, suspect: Suspect) -> bool:
        # Running a suspect is the cost of a diagnosis, so a case that rules one out is tried first
        # on the next.
        for order, fits in (self.failed, self._fails_alike), (self._passed, self._passes):
            for position, i in enumerate(order):
                if not fits(suspect, i):
                    order.insert(0, order.pop(position))
                    return False
        return True

    def allows(self, suspect: Suspect) -> bool:
        """A second mistake can cancel the first on a case or two, but not on many."""
        clashes = (i for i in self._passed if self._fails(suspect, i))
        return next(islice(clashes, len(self._cases) // 10, None), None) is None

    def denies(self, id: str) -> bool:
        """Whether the answer passes a check that this mistake would fail."""
        ticked = {c.check for c in self._cases} - {self._cases[i].check for i in self.failed}
        return bool(ticked and ticked & denying_checks(self._cases, self._catalogue.forms(id)))

    def shares_of(self, suspect: Suspect) -> dict[str, set[int]]:
        """For each mistake in a suspect that matches, the failures on which it can be seen."""
        if len(suspect.ids) == 1:
            return {suspect.ids[0]: set(self.failed)}
        return {
            part.ids[0]: {i for i in self.failed if shows(part, self._cases, self._outcomes, i)}
            for part in suspect.parts
        }

    def explained_by(self, suspect: Suspect) -> set[int]:
        """The failures that `suspect` accounts for, or none if some case speaks against it."""
        crashes = ((i, self._outcomes[i].crash) for i in self.crashed)
        signed = {i for i, crash in crashes if crash and any(s.fits(crash) for s in suspect.signs)}
        if not (self.returned or signed):
            return set()
        if any(
            self._fails(suspect, i) and not self._fails_alike(suspect, i) for i in self.returned
        ):
            return set()

        footprint = {i for i in range(len(self._cases)) if self._fails(suspect, i)}
        alike = {i for i in footprint if self._fails_alike(suspect, i)}
        if suspect.signs:
            return alike if alike == footprint >= signed else set()
        if alike <= self.crashed:  # with no value to go by, it must explain every crash
            return alike if alike == footprint == self.crashed else set()
        return alike if len(alike) >= max(3, len(footprint - alike) / 3) else set()

    def _fails(self, suspect: Suspect, i: int) -> bool:
        return _fails(suspect, self._cases[i], i)

    def _passes(self, suspect: Suspect, i: int) -> bool:
        return not self._fails(suspect, i)

    def _fails_alike(self, suspect: Suspect, i: int) -> bool:
        got, theirs = self._outcomes[i], suspect.outcome(i)
        if theirs is None:
            return not got.crash
        if got.crash and theirs.crash:
            return self._crashes_alike(suspect, i, got.crash, theirs.crash) and self._fails(
                suspect, i
            )
        return self._cases[i].same(got, theirs) and self._fails(suspect, i)

    def _crashes_alike(self, suspect: Suspect, i: int, got: Crash, theirs: Crash) -> bool:
        if suspect.signs:
            return any(sign.fits(got) for sign in suspect.signs)
        if got.message and got.error == theirs.error:
            return True
        if i in self._slipped or not self.returned:
            return False
        kinds = {*got.types}, {*theirs.types}
        has_wrong_values = len(self.crashed) < len(self.failed)
        same_kind = theirs.types[0] in got.types or all(kind & _WRONG_SIZE for kind in kinds)
        return same_kind or has_wrong_values
