"""Known mistakes in the paired table and in McNemar's p-value."""

from collections.abc import Callable
from math import comb, erfc, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix

from autograder.checks import mistake, symptom

from .checks_differences import MCNEMAR, TABLE


@mistake("table-transposed", TABLE)
def _(right: Callable, *labels: NDArray) -> Any:
    """ "Only A is right" and "only B is right" have changed places. The rows are A, so the second
    row holds the examples on which A is right."""
    return np.transpose(right(*labels))


@mistake("right-before-wrong", TABLE)
def _(right: Callable, *labels: NDArray) -> Any:
    """Your table begins with "both are right". Here "wrong" comes before "right", in the rows and
    in the columns."""
    return np.flip(right(*labels))


@mistake("right-before-wrong", TABLE)
def _(right: Callable, *labels: NDArray) -> Any:
    return np.flip(right(*labels)).T


@mistake("table-flat", TABLE)
def _(right: Callable, *labels: NDArray) -> Any:
    """You return four counts in one row. Arrange them as two rows of two."""
    return np.ravel(right(*labels))


@mistake("table-of-shares", TABLE)
def _(right: Callable, y_true: NDArray, *predictions: NDArray) -> Any:
    """You return shares of the examples. The table holds counts."""
    return np.divide(right(y_true, *predictions), len(y_true))


@mistake("truth-ignored", TABLE)
def _(y_true: NDArray, pred_a: NDArray, pred_b: NDArray) -> Any:
    """You count the predicted labels themselves. First compare each classifier's predictions with
    `y_true`, to see where it is right."""
    return [[np.sum((pred_a == a) & (pred_b == b)) for b in (0, 1)] for a in (0, 1)]


@mistake("wrong-in-the-same-way", TABLE)
def _(y_true: NDArray, pred_a: NDArray, pred_b: NDArray) -> Any:
    """You count "both are wrong" only where A and B give the same label. With more than two
    classes, both can be wrong with different labels."""
    a, b = pred_a == y_true, pred_b == y_true
    return [[np.sum(~a & (pred_a == pred_b)), np.sum(~a & b)], [np.sum(a & ~b), np.sum(a & b)]]


@mistake("table-too-short", TABLE, error=r"cannot reshape array of size [123] into shape \(2, ?2\)")
def _(y_true: NDArray, pred_a: NDArray, pred_b: NDArray) -> Any:
    """You have fewer than four counts to arrange. A kind of row that never occurs still needs its
    count of 0: `np.unique` leaves it out, and so can `np.bincount` without `minlength`."""
    return np.bincount(2 * (pred_a == y_true) + (pred_b == y_true)).reshape(2, 2)


@mistake("table-too-short", TABLE, error=r"cannot reshape array of size [123] into shape \(2, ?2\)")
def _(y_true: NDArray, pred_a: NDArray, pred_b: NDArray) -> Any:
    kinds = 2 * (pred_a == y_true) + (pred_b == y_true)
    return np.unique(kinds, return_counts=True)[1].reshape(2, 2)


@mistake("table-shrinks", TABLE)
def _(right: Callable, *labels: NDArray) -> Any:
    """Your table loses a row or a column when a classifier is always right or always wrong. Keep
    the counts that are 0."""
    table = np.array(right(*labels))
    return table[table.any(axis=1)][:, table.any(axis=0)]


@mistake("bools-as-indices", TABLE)
def _(y_true: NDArray, pred_a: NDArray, pred_b: NDArray) -> Any:
    """Every cell holds the count of "both are right", as when `True` and `False` are indices. NumPy
    reads those as "everything" and "nothing", not as 1 and 0. Convert them with `int`."""
    return np.full((2, 2), np.sum((pred_a == y_true) & (pred_b == y_true)))


@mistake("counted-once", TABLE)
def _(right: Callable, *labels: NDArray) -> Any:
    """No count goes above 1. With arrays as indices, `table[a, b] += 1` adds to each cell only
    once, however often it is named. Use a loop, or count each cell with a sum."""
    return np.minimum(right(*labels), 1)


@mistake("banned-shortcut", TABLE)
def _(y_true: NDArray, pred_a: NDArray, pred_b: NDArray) -> Any:
    """It calls `sklearn.metrics`. Count the four kinds of row yourself."""
    return confusion_matrix(pred_a == y_true, pred_b == y_true, labels=[False, True])


def chance(wins: range, tosses: int) -> float:
    return sum(comb(tosses, count) for count in wins) / 2**tosses


def wrong_p(id: str, text: str, *forms: Callable[[int, int], Any], error: str = "") -> None:
    """Catalogue answers that are `form(only A is right, only B is right)`."""
    for form in forms:

        def answer(table: NDArray, form: Callable[[int, int], Any] = form) -> Any:
            return form(int(table[1, 0]), int(table[0, 1]))

        answer.__doc__ = text
        mistake(id, MCNEMAR, error=error)(answer)


def lower_tail(a: int, b: int) -> float:
    return chance(range(min(a, b) + 1), a + b)


wrong_p(
    "one-sided",
    """You count one direction only. A split that is just as uneven in favour of the other
    classifier counts too.""",
    lower_tail,
    lambda a, b: 1 if a == b else lower_tail(a, b),
)
wrong_p(
    "above-one",
    """For an even split your result is above 1. The two directions then share the even split
    itself, so doubling counts it twice. The p-value there is 1.""",
    lambda a, b: 2 * lower_tail(a, b),
    lambda a, b: 2 * lower_tail(a, b) if a + b else 1,
)
wrong_p(
    "own-split-left-out",
    """You count only the splits that are more uneven than this one. "At least this uneven"
    includes this split. Does a `range` stop one too early?""",
    lambda a, b: 2 * chance(range(min(a, b)), a + b),
    lambda a, b: 2 * chance(range(min(a, b)), a + b) if a + b else 1,
    lambda a, b: 2 * chance(range(min(a, b)), a + b) if a != b else 1,
)
wrong_p(
    "no-wins-left-out",
    "You leave out the most uneven split, in which one classifier wins none. Count from 0.",
    lambda a, b: min(1, 2 * chance(range(1, min(a, b) + 1), a + b)),
    lambda a, b: min(1, 2 * chance(range(1, min(a, b) + 1), a + b)) if a + b else 1,
)
wrong_p(
    "this-split-only",
    """You count only splits that are exactly as uneven as this one. Add every split that is more
    uneven too.""",
    lambda a, b: min(1, 2 * comb(a + b, a) / 2 ** (a + b)),
    lambda a, b: 1 if a == b else 2 * comb(a + b, a) / 2 ** (a + b),
    lambda a, b: comb(a + b, a) / 2 ** (a + b),
)
wrong_p(
    "loser-assumed",
    """Your result is right only when one particular classifier is ahead. Exchanging A and B must
    not change the p-value, so start from the smaller of the two counts.""",
    lambda a, b: min(1, 2 * chance(range(b + 1), a + b)),
    lambda a, b: min(1, 2 * chance(range(a + 1), a + b)),
)
wrong_p(
    "no-disagreements",
    "A table with no disagreements gives no evidence of a difference, so its p-value is 1, not 0.",
    lambda a, b: min(1, 2 * lower_tail(a, b)) if a + b else 0,
)
wrong_p(
    "chi-squared",
    """This is the chi-squared form of McNemar's test, which is an approximation. The exercise asks
    for the exact form, which counts the ways in which the coins can fall.""",
    lambda a, b: erfc(abs(a - b) / sqrt(2 * (a + b))) if a + b else 1,
    lambda a, b: erfc(abs(abs(a - b) - 1) / sqrt(2 * (a + b))) if a + b else 1,
)


def overflowing(table: NDArray) -> Any:
    tosses = table[0, 1] + table[1, 0]
    ways = sum(comb(tosses, wins) for wins in range(min(table[0, 1], table[1, 0]) + 1))
    return np.float64(2 * ways) / 2**tosses


@mistake("power-overflows", MCNEMAR)
def _(table: NDArray) -> Any:
    """It fails only when there are many disagreements, as when a NumPy integer overflows. Those
    have 64 bits, so `2 ** n` becomes 0 for a large `n`. Turn the counts into Python integers with
    `int`, which have no limit."""
    return min(1, overflowing(table))


for digits in 2, 3, 4:

    @mistake("result-rounded", MCNEMAR)
    def _(right: Callable, table: NDArray, digits: int = digits) -> Any:
        """You round the p-value. Return it as it is, and round only when you print."""
        return round(right(table), digits)


@mistake("agreements-as-tosses", MCNEMAR)
def _(table: NDArray) -> Any:
    """You toss a coin for every example. Only the disagreements are tosses: the examples on which
    exactly one classifier is right."""
    return min(1, 2 * chance(range(min(table[0, 1], table[1, 0]) + 1), int(table.sum())))


@mistake("diagonal-used", MCNEMAR, see="paired-table")
def _(right: Callable, table: NDArray) -> Any:
    """You use "both are wrong" and "both are right". The disagreements are the other two cells."""
    return right(table[::-1])


@mistake("banned-shortcut", MCNEMAR)
def _(table: NDArray) -> Any:
    """It calls `scipy.stats`. Count the ways yourself; `math.comb` is allowed."""
    tosses = table[0, 1] + table[1, 0]
    return binomtest(table[0, 1], tosses).pvalue if tosses else 1


@symptom("one-sided", MCNEMAR)
def _(got: Any, expected: float, table: NDArray) -> bool | None:
    is_small_and_uneven = table[0, 1] != table[1, 0] and table.sum() < 60
    return abs(2 * got - expected) < 1e-9 if is_small_and_uneven else None
