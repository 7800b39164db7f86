"""Known mistakes in the binary confusion matrix."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from autograder.checks import mistake

from .checks_outcomes import CONFUSION, RATES


def cells(y_true: NDArray, y_pred: NDArray) -> list[int]:
    """TN, FP, FN and TP."""
    return [int(np.sum((y_true == t) & (y_pred == p))) for t in (0, 1) for p in (0, 1)]


@mistake("matrix-transposed", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """FP and FN have changed places, so your matrix is the transpose of the right one. Rows are
    true classes: a false positive is truly negative, and belongs in the first row."""
    return np.transpose(right(y_true, y_pred))


@mistake("positives-first", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """Your matrix is [[TP, FN], [FP, TN]]. Some books put the positive class first; here the
    negative class comes first in both the rows and the columns."""
    return np.flip(right(y_true, y_pred))


@mistake("diagonal-swapped", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """TP and TN have changed places. The top left cell counts rows that are negative and are
    predicted negative."""
    return np.flip(right(y_true, y_pred)).T


for order in permutations(range(4)):
    if {order[0], order[3]} != {0, 3}:

        @mistake("cells-misplaced", CONFUSION)
        def _(y_true: NDArray, y_pred: NDArray, order: tuple = order) -> Any:
            """The counts stand in the wrong cells. The row says what is true and the column what
            was predicted, so the right answers lie on the diagonal."""
            return np.take(cells(y_true, y_pred), order).reshape(2, 2)


for order in (0, 1, 2, 3), (3, 1, 2, 0), (3, 0, 1, 2), (3, 1, 0, 2), (3, 2, 1, 0):

    @mistake("matrix-flat", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, order: tuple = order) -> Any:
        """You return four counts in a row. Arrange them in two rows of two, as the docstring
        does."""
        return np.take(cells(y_true, y_pred), order)


@mistake("matrix-as-dictionary", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """You return a dictionary. Arrange the counts in two rows of two, as the docstring does."""
    return dict(zip(("TN", "FP", "FN", "TP"), cells(y_true, y_pred), strict=True))


for order in (0, 1, 1, 3), (0, 2, 2, 3), (0, 1, 2, 0), (3, 1, 2, 3):

    @mistake("count-used-twice", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, order: tuple = order) -> Any:
        """Two of your cells always hold the same count. Each cell has its own pair of
        conditions."""
        return np.take(cells(y_true, y_pred), order).reshape(2, 2)


for length in len, lambda mask: len(np.where(mask)):

    @mistake("length-for-count", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, length: Callable = length) -> Any:
        """All four cells are equal, as when `len` does the counting. A bool array's length
        includes its `False`s, and `np.where` gives a tuple of length 1. Add up the `True`s."""
        return np.full((2, 2), length(y_true == y_pred))


@mistake("rows-are-one-list", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """Your two rows are equal. That happens, for example, with `[[0] * 2] * 2`, which repeats one
    and the same list."""
    return [np.bincount(y_pred, minlength=2)] * 2


@mistake("shares-not-counts", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """Your cells are shares. A confusion matrix holds the counts themselves."""
    return right(y_true, y_pred) / len(y_true)


for axis in 0, 1:

    @mistake("shares-not-counts", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, axis: int = axis) -> Any:
        matrix = np.reshape(cells(y_true, y_pred), (2, 2))
        return matrix / matrix.sum(axis, keepdims=True)


@mistake("true-negatives-as-hits", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """Your TP counts every row on which label and prediction agree, true negatives included. A true
    positive must also be positive."""
    tn, fp, fn, tp = cells(y_true, y_pred)
    return [[tn, fp], [fn, tn + tp]]


@mistake("absent-class-dropped", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """When a class does not occur, your matrix loses its row or column. The layout must not depend
    on the labels: an absent class keeps its place and gets zeros."""
    present = np.union1d(y_true, y_pred).astype(int)
    return right(y_true, y_pred)[np.ix_(present, present)]


@mistake("absent-class-dropped", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    present = np.unique(y_true).astype(int)
    return right(y_true, y_pred)[np.ix_(present, present)]


@mistake("absent-class-dropped", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    return right(y_true, y_pred)[np.ix_(*(np.unique(y).astype(int) for y in (y_true, y_pred)))]


@mistake("absent-class-dropped", CONFUSION, error="reshape")
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    return np.bincount(2 * y_true + y_pred).reshape(2, 2)


for classes_of in np.union1d, lambda y_true, y_pred: np.unique(y_true):

    @mistake("absent-class-dropped", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, classes_of: Callable = classes_of) -> Any:
        classes = classes_of(y_true, y_pred).astype(int).tolist()
        matrix = np.zeros((len(classes), len(classes)))
        for true, predicted in zip(y_true.tolist(), y_pred.tolist(), strict=True):
            matrix[classes.index(true), classes.index(predicted)] += 1
        return matrix


@mistake("absent-class-dropped", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    _, positions = np.unique([y_true, y_pred], return_inverse=True)
    return np.reshape(cells(*positions.reshape(2, -1)), (2, 2))


@mistake("absent-class-dropped", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    return np.histogram2d(1 * y_true, 1 * y_pred, bins=2)[0]


for count in np.sum, np.count_nonzero:
    for both in np.bitwise_and, np.logical_and, np.multiply:

        @mistake("tilde-on-integers", CONFUSION)
        def _(
            y_true: NDArray, y_pred: NDArray, count: Callable = count, both: Callable = both
        ) -> Any:
            """It works for bool labels but not for 0/1, just as when `~` is applied to integers.
            There it flips bits and does not mean "not": `~0` is -1 and `~1` is -2."""
            return [[count(both(t, p)) for p in (~y_pred, y_pred)] for t in (~y_true, y_true)]


@mistake("bools-as-indices", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """It works for 0/1 labels but not for bools, just as when the labels are used as indices. In
    NumPy, `True` and `False` index as masks, not as positions 1 and 0."""
    matrix = np.zeros((2, 2), int)
    for true, predicted in zip(y_true, y_pred, strict=True):
        matrix[true, predicted] += 1
    return matrix


@mistake("bools-as-indices", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    matrix = np.zeros((2, 2), int)
    for true, predicted in zip(y_true, y_pred, strict=True):
        matrix[true][predicted] += 1
    return matrix


@mistake("bools-as-indices", CONFUSION, error="boolean index")
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    matrix = np.zeros((2, 2), int)
    np.add.at(matrix, (y_true, y_pred), 1)
    return matrix


@mistake("bools-as-indices", CONFUSION, error="list indices|as an integer|as an index")
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    matrix = [[0, 0], [0, 0]]
    for true, predicted in zip(y_true, y_pred, strict=True):
        matrix[true][predicted] += 1
    return matrix


@mistake("integers-as-masks", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """It works for bool labels but not for 0/1, just as when one array is used to index the other.
    Bools select rows, but integers are row numbers: they pick rows 0 and 1 again and again."""
    return [[np.sum(y_pred[rows] == p) for p in (0, 1)] for rows in (~y_true, y_true)]


@mistake("repeats-counted-once", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """No cell counts past 1. That happens, for example, when a count is set instead of increased,
    or when whole arrays index a `+=`, which adds to each cell once however often that cell is
    named."""
    return np.minimum(right(y_true, y_pred), 1)


@mistake("or-for-and", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """A row is counted when either of a cell's conditions holds. It belongs in a cell only when
    both do, so the four counts add up to the number of rows."""
    return [[np.sum((y_true == t) | (y_pred == p)) for p in (0, 1)] for t in (0, 1)]


@mistake("bool-arithmetic", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """It works for 0/1 labels but not for bools, as when the labels are used as numbers. For
    NumPy's bools `True + True` is `True`, not 2, also within `@`, and `-` is an error."""
    return [
        [np.sum(y_true + y_pred == 0), np.sum(y_pred > y_true)],
        [np.sum(y_pred < y_true), np.sum(y_true + y_pred == 2)],
    ]


@mistake("bool-arithmetic", CONFUSION, error="boolean subtract")
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    _, fp, fn, _ = cells(y_true, y_true - (y_true - y_pred))
    return [[np.sum(y_true + y_pred == 0), fp], [fn, np.sum(y_true + y_pred == 2)]]


@mistake("bool-arithmetic", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    return [[true @ said for said in (1 - y_pred, y_pred)] for true in (1 - y_true, y_true)]


@mistake("nothing-counted", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """The rows are counted nowhere, or all in one cell. That happens, for example, when a condition
    never holds, as `is True` does not for a NumPy bool."""
    return np.zeros((2, 2), int)


for otherwise in np.eye(4, dtype=int):

    @mistake("nothing-counted", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, otherwise: NDArray = otherwise) -> Any:
        return len(y_true) * otherwise.reshape(2, 2)


for small in np.uint8, np.int8, np.int16:

    @mistake("counts-overflow", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, small: type = small) -> Any:
        """Large counts wrap around, because they are kept in a small integer type. Use NumPy's
        default integers."""
        return np.reshape(cells(y_true, y_pred), (2, 2)).astype(small)


for rows in slice(1, None), slice(-1):

    @mistake("row-skipped", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, rows: slice = rows) -> Any:
        """The first or the last row is not counted. Check the ends of your loop's range."""
        return np.reshape(cells(y_true[rows], y_pred[rows]), (2, 2))


@mistake("return-inside-loop", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """Only the first row is counted. That happens, for example, when a `return` is indented into
    the loop."""
    return np.reshape(cells(y_true[:1], y_pred[:1]), (2, 2))


@mistake("and-on-arrays", CONFUSION, *RATES, error="truth value of an array")
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """A whole array is used where Python needs one `True` or `False`. `and`, `not` and `if` do not
    work item by item. `&` does, but it binds before `==`, so each comparison needs brackets."""
    return np.sum(y_true == 1 and y_pred == 1)


@mistake("banned-shortcut", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """It calls `sklearn.metrics`, which is what this exercise asks you to build. Count the four
    outcomes yourself, and use the library only to compare afterwards."""
    return metrics.confusion_matrix(y_true, y_pred, labels=[0, 1])
