"""Known mistakes in the binary target."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import mistake

from .checks_outcomes import TARGET


@mistake("strings-never-match", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """String labels never match. `"5"` is not equal to `5`, and NumPy answers `False` without a
    warning. Bring the labels and the digit to one type before you compare them. If you use
    `astype`, keep its result: it returns a new array."""
    return right(labels, digit) if labels.dtype.kind in "iu" else labels == digit


@mistake("integers-never-match", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """Integer labels never match, as when they are compared with a string. The labels may come as
    either type, so converting the digit alone cannot be enough."""
    return labels == str(digit) if labels.dtype.kind in "iu" else right(labels, digit)


@mistake("nothing-matches", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    """No label is ever marked. Print both sides of your comparison: they need the same value and
    the same type, and `"5"` is not equal to `5`."""
    return labels.astype(str) == digit


@mistake("object-strings-missed", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    """Strings match in an array of dtype `str` but not in one of dtype `object`, which is how
    OpenML gives them. A conversion that does not depend on the dtype would cover both."""
    return labels == (str(digit) if labels.dtype.kind == "U" else digit)


@mistake("unicode-strings-missed", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    """Strings match in an array of dtype `object` but not in one of dtype `str`. A conversion that
    does not depend on the dtype would cover both."""
    return labels == (str(digit) if labels.dtype == object else digit)


@mistake("small-integers-missed", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    """Labels of dtype `uint8` are not treated as integers. NumPy has many integer types, and a
    test such as `dtype == int` recognises only one of them."""
    return labels == (digit if labels.dtype == int else str(digit))


@mistake("digit-ignored", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """It marks the 5s, whatever the `digit` argument is."""
    return right(labels, 5)


@mistake("target-not-bool", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """Your result holds numbers where the contract asks for a bool array. It matters: as an index,
    bools select rows, whereas 0 and 1 are row numbers."""
    return right(labels, digit).astype(int)


@mistake("target-not-bool", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    return right(labels, digit).astype(float)


@mistake("target-inverted", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """Every label is marked except the digit. The digit is the positive class, so it gets
    `True`."""
    return ~right(labels, digit)


@mistake("target-is-a-range", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    """Larger digits are marked too. Only labels equal to `digit` are positive."""
    return labels.astype(int) >= digit


@mistake("overwritten-in-two-steps", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    """The label 1 is always marked, as when you first write 1 over the matches and then 0 over all
    that is not 1. One comparison gives the whole answer."""
    return np.isin(labels.astype(int), [digit, 1])


@mistake("matches-only", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """You return only the matches, or their positions. The target needs one yes or no for every
    label, so that it stays in line with the images."""
    return labels[right(labels, digit)]


for locate in np.nonzero, np.flatnonzero:

    @mistake("matches-only", TARGET)
    def _(right: Callable, labels: NDArray, digit: int, locate: Callable = locate) -> Any:
        return locate(right(labels, digit))


@mistake("return-inside-loop", TARGET)
def _(right: Callable, labels: NDArray, digit: int) -> Any:
    """You answer for the first label only. That happens, for example, when a `return` is inside a
    loop. Every label needs an answer."""
    return right(labels, digit)[0]


@mistake("and-on-arrays", TARGET, error="truth value of an array")
def _(labels: NDArray, digit: int) -> Any:
    """A whole array is used where Python needs one `True` or `False`. `or` and `if` do not work
    item by item. `|` does, but it binds before `==`, so each comparison needs brackets."""
    return labels == digit or labels == str(digit)


@mistake("whole-array-converted", TARGET, error="converted to Python scalars", line=r"\bint\(")
def _(labels: NDArray, digit: int) -> Any:
    """The whole array is treated as one value, as it is by Python's `int()` and `str()`. Arrays
    have a method of their own for changing the type of each item."""
    return int(labels) == digit


@mistake("whole-array-converted", TARGET)
def _(labels: NDArray, digit: int) -> Any:
    return str(labels) == str(digit)
