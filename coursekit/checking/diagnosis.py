"""Naming the known mistakes whose results are the student's results."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from coursekit.checking.cases import Case, Crash, Outcome
from coursekit.checking.values import is_opaque, leaves

# These crashes come from a slip in the code, never from the idea behind a known mistake.
_SLIPS = {"NameError", "NotImplementedError", "ModuleNotFoundError", "MemoryError"}


@dataclass(frozen=True)
class Suspect:
    """One known mistake, or several at once."""

    ids: tuple[str, ...]
    outcome: Callable[[int], Outcome | None]  # on the i-th case; None is "some wrong value"
    error: str = ""  # what its crash must look like, if not just any


@dataclass(frozen=True)
class Catalogue:
    singles: Sequence[Suspect]
    combine: Callable[[Sequence[Suspect]], Iterable[Suspect]]  # the simplest first


@dataclass(frozen=True)
class Diagnosis:
    ids: tuple[str, ...]
    complete: bool  # whether they explain every failure


def diagnose(cases: Sequence[Case], outcomes: Sequence[Outcome], catalogue: Catalogue) -> Diagnosis:
    evidence = _Evidence(cases, outcomes)
    if not evidence.failed:
        return Diagnosis((), True)
    # An entry that knows the crash's message says more than one that takes any crash.
    for suspect in sorted(catalogue.singles, key=lambda single: not single.error):
        if evidence.matches(suspect):
            return Diagnosis(suspect.ids, True)
    if is_constant(outcomes):  # it agrees with some mistake somewhere, by chance
        return Diagnosis((), False)
    plausible = [suspect for suspect in catalogue.singles if evidence.allows(suspect)]
    if any(not outcome.crash for outcome in outcomes):
        for suspect in catalogue.combine(plausible):
            if evidence.matches(suspect):
                return Diagnosis(suspect.ids, True)

    named: list[str] = []
    explained: set[int] = set()
    shares = [(evidence.explained_by(suspect), suspect) for suspect in plausible]
    for share, suspect in sorted(shares, key=lambda pair: -len(pair[0])):
        if share and not share & explained:
            named += suspect.ids
            explained |= share
    unexplained = set(evidence.failed) - explained
    if sum(not outcomes[i].crash for i in unexplained) > 2 * len(explained):
        return Diagnosis((), False)  # among so many wrong values, a few agree with some mistake
    return Diagnosis(tuple(dict.fromkeys(named)), not unexplained)


def is_constant(outcomes: Sequence[Outcome]) -> bool:
    values = [outcome.value for outcome in outcomes if not outcome.crash]
    if len(values) < 2 or is_opaque(values):
        return False
    return all(value == values[0] for value in values) or len(set(leaves(values))) <= 1


class _Evidence:
    def __init__(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> None:
        self._cases = cases
        self._outcomes = outcomes
        right = [case.accepts(outcome) for case, outcome in zip(cases, outcomes, strict=True)]
        self._passed = [i for i, ok in enumerate(right) if ok]
        self.failed = [i for i, ok in enumerate(right) if not ok]
        self._crashed = {i for i in self.failed if outcomes[i].crash}

    def matches(self, suspect: Suspect) -> bool:
        return all(self._fails_alike(suspect, i) for i in self.failed) and not any(
            self._fails(suspect, i) for i in self._passed
        )

    def allows(self, suspect: Suspect) -> bool:
        """A second mistake can cancel the first on a case or two, but not on many."""
        clashes = (i for i in self._passed if self._fails(suspect, i))
        return next(islice(clashes, len(self._cases) // 10, None), None) is None

    def explained_by(self, suspect: Suspect) -> set[int]:
        """The failures that are this mistake's, if it shows wherever it could."""
        # Running a suspect is the cost of a diagnosis, so whatever rules it out soonest goes first.
        crashes = ((i, self._outcomes[i].crash) for i in self._crashed)
        same_error = {i for i, crash in crashes if crash and _looks_like(crash, suspect.error)}
        returned = [i for i in (*self.failed, *self._passed) if i not in self._crashed]
        if not returned and not (suspect.error and same_error):
            return set()
        if any(self._fails(suspect, i) and not self._fails_alike(suspect, i) for i in returned):
            return set()

        footprint = {i for i in range(len(self._cases)) if self._fails(suspect, i)}
        alike = {i for i in footprint if self._fails_alike(suspect, i)}
        if suspect.error:
            return alike if alike == footprint >= same_error else set()
        if alike <= self._crashed:  # one crash looks like another: it must explain them all
            return alike if alike == footprint == self._crashed else set()
        return alike if len(alike) >= max(3, len(footprint - alike) / 3) else set()

    def _fails(self, suspect: Suspect, i: int) -> bool:
        theirs = suspect.outcome(i)
        return theirs is None or not self._cases[i].accepts(theirs)

    def _fails_alike(self, suspect: Suspect, i: int) -> bool:
        got, theirs = self._outcomes[i], suspect.outcome(i)
        if theirs is None:
            return not got.crash
        if got.crash and theirs.crash:
            return self._fails(suspect, i) and _looks_like(got.crash, suspect.error)
        return self._cases[i].same(got, theirs) and self._fails(suspect, i)


def _looks_like(crash: Crash, pattern: str) -> bool:
    if pattern:
        return bool(re.search(pattern, f"{crash.types[0]}: {crash.message}"))
    return not _SLIPS.intersection(crash.types)
