"""Mistakes that an answer to any exercise can have, so that no catalogue needs to list them.

Some are a change to the result, such as rounding. Others are known by where the answer fails.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from coursekit.checking.cases import Case, Crash, Outcome
from coursekit.checking.findings import Finding, Section
from coursekit.checking.values import close, leaves, shape_of

ROUNDED = "result-rounded"
PERCENT = "percent-not-fraction"
TRANSPOSED = "transposed"
REVERSED = "order-reversed"
DIVISION_BY_ZERO = "division-by-zero"
LABEL_AS_POSITION = "label-as-position"
POSITION_FOR_LABEL = "position-for-label"

EXPLANATIONS = {
    ROUNDED: "Your result is rounded. Return every digit, and round only when you print.",
    PERCENT: "Your result is 100 times too large, as a percentage is. Return a fraction.",
    TRANSPOSED: "Your result is the transpose of the right one: its rows should be its columns.",
    REVERSED: "Your result holds the right items, but it or each of its rows is in reverse order.",
    DIVISION_BY_ZERO: (
        "On some inputs it gives `nan` or a `ZeroDivisionError` where a number is due. That "
        "happens, for example, with a denominator of zero, or with the mean of no values."
    ),
    LABEL_AS_POSITION: (
        "It works while the labels are 0, 1, 2 and so on. On other labels, one of them is used as "
        "an index, and there is no such position."
    ),
    POSITION_FOR_LABEL: (
        "You return the position of the right item in one of the arguments. Use that position to "
        "look up the item itself."
    ),
}
_MOST_DECIMALS = 5  # with more, a rounded result is within the usual tolerance
_BAD_INDEX = re.compile(r"index (\d+) is out of bounds")

Trials = Sequence[tuple[Case, Outcome]]


@dataclass(frozen=True)
class Change:
    """A mistake that turns a result, as plain values, into another."""

    id: str
    apply: Callable[[Any], Any]


def common_findings(section: Section | None) -> dict[str, Finding]:
    """Return what a student is told of each common mistake, by its id."""
    return {id: Finding(id, text, section) for id, text in EXPLANATIONS.items()}


def changes_of_number(failures: Trials) -> Iterator[tuple[Change, ...]]:
    """Yield the ways of scaling and rounding that could have given these wrong results."""
    numbers = [leaf for _, got in failures for leaf in leaves(got.value) if _is_finite(leaf)]
    expected = [leaf for case, _ in failures for leaf in leaves(case.accepted[0].value)]
    scalings: list[tuple[Change, ...]] = [()]
    if any(number > 1 for number in numbers) and all(_is_fraction(leaf) for leaf in expected):
        scalings.append((Change(PERCENT, partial(_each_number, lambda number: 100 * number)),))
        yield scalings[-1]
    for decimals in range(_MOST_DECIMALS + 1):
        if _have_at_most(decimals, numbers):
            # Python and NumPy can round a half in different directions.
            for rounding in round, _round_as_numpy:
                rounded = partial(_each_number, partial(rounding, ndigits=decimals))
                yield from ((*scaling, Change(ROUNDED, rounded)) for scaling in scalings)
            # A result of 0.9 may have been rounded to more decimals, if the right one has more.
            if _have_at_most(decimals, filter(_is_finite, expected)):
                return


def _have_at_most(decimals: int, numbers: Iterable[float]) -> bool:
    return all(math.isclose(number, round(number, decimals), rel_tol=1e-7) for number in numbers)


def changes_of_layout() -> list[tuple[Change, ...]]:
    """Return the ways of putting a result's items in the wrong places: transposed or reversed."""
    return [
        (Change(TRANSPOSED, _transposed),),
        (Change(REVERSED, _reversed),),
        (Change(REVERSED, _each_reversed),),
    ]


def pattern_in(failures: Trials, passed: Sequence[Case]) -> str | None:
    """Return the id of a common mistake that all the failures show, or None.

    Such a mistake is known by the kind of failure, or by the inputs on which it happens.
    """
    if passed and all(_has_no_number(case, got) for case, got in failures):
        return DIVISION_BY_ZERO
    for name in failures[0][0].request.inputs:
        if _fails_only_on_gaps(name, failures, passed):
            return LABEL_AS_POSITION
        if _returns_positions_in(name, failures):
            return POSITION_FOR_LABEL
    return None


def _has_no_number(case: Case, got: Outcome) -> bool:
    """Whether all that is wrong is a division's error, or `nan` in place of numbers."""
    if case.accepted[0].crash:
        return False
    if got.crash:
        return "ZeroDivisionError" in got.crash.types
    theirs, right = list(leaves(got.value)), list(leaves(case.accepted[0].value))
    if len(theirs) != len(right):
        return False
    wrong = [pair for pair in zip(theirs, right, strict=True) if not close(*pair, case.tolerance)]
    # `inf` does not count: where a result may be infinite, it is just another wrong choice.
    return bool(wrong) and all(
        isinstance(mine, float) and math.isnan(mine) and _is_finite(due) for mine, due in wrong
    )


def _fails_only_on_gaps(name: str, failures: Trials, passed: Sequence[Case]) -> bool:
    """Whether the answer seems to use the labels in the input `name` as positions.

    It then fails just where those are not 0, 1, 2…, and the index in its error is one of them.
    """
    if not any(_counts_from_zero(_items(case, name)) for case in passed):
        return False
    if any(_counts_from_zero(_items(case, name)) for case, _ in failures):
        return False
    crashes = [(got.crash, _items(case, name)) for case, got in failures if got.crash]
    return bool(crashes) and all(_indexes_with(crash, labels) for crash, labels in crashes)


def _indexes_with(crash: Crash, labels: list[Any]) -> bool:
    """Whether a crash is an IndexError at one of the labels, which is too large for a position.

    NumPy's and torch's errors give the index. For a list, it is among the line's variables.
    """
    if "IndexError" not in crash.types:
        return False
    indices = _BAD_INDEX.findall(crash.message) or re.findall(r"` is (\d+)(?:;|$)", crash.values)
    return any(int(index) in labels and int(index) >= len(set(labels)) for index in indices)


def _returns_positions_in(name: str, failures: Trials) -> bool:
    """Whether looking up each wrong result in that input gives the expected result."""
    for case, got in failures:
        items, positions = _items(case, name), list(leaves(got.value))
        if not all(type(at) is int and 0 <= at < len(items) for at in positions):
            return False
        if not close(_each_number(items.__getitem__, got.value), case.accepted[0].value, 0):
            return False
    return len({repr(got.value) for _, got in failures}) > 1


def _items(case: Case, name: str) -> list[Any]:
    """Return the items of a case's input if it is a flat list, array or tensor, or else none."""
    data = case.request.inputs.get(name)
    if isinstance(data, dict) and len(data.get("shape", ())) == 1:
        data = data.get("array", data.get("tensor"))
    is_flat = isinstance(data, list) and not any(isinstance(item, list | dict) for item in data)
    return list(data or ()) if is_flat else []


def _counts_from_zero(labels: list[Any]) -> bool:
    return bool(labels) and set(labels) == set(range(len(set(labels))))


def _is_finite(leaf: Any) -> bool:
    return type(leaf) in (int, float) and math.isfinite(leaf)


def _is_fraction(leaf: Any) -> bool:
    return _is_finite(leaf) and 0 <= leaf <= 1


def _round_as_numpy(number: float, ndigits: int) -> float:
    """Round as NumPy does. A whole number is kept as it is, since NumPy overflows on a huge one."""
    return float(np.float64(number).round(ndigits)) if number % 1 else number


def _each_number(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _each_number(change, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_number(change, item) for item in value]
    return change(value) if _is_finite(value) else value


def _transposed(value: Any) -> Any:
    if len(shape_of(value) or ()) != 2:
        return value
    return [list(column) for column in zip(*value, strict=True)]


def _reversed(value: Any) -> Any:
    return value[::-1] if isinstance(value, list) else value


def _each_reversed(value: Any) -> Any:
    return [_reversed(item) for item in value] if isinstance(value, list) else value
