"""Known mistakes in the confusion matrix and its error rates."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix

from autograder.checks import mistake

from .checks_errors import CONFUSION, ERROR_RATES


def counted(rows: NDArray, columns: NDArray, size: int) -> NDArray:
    """Like a loop of `matrix[row, column] += 1`, it raises IndexError for a class past `size`."""
    one_hot = np.eye(size, dtype=int)
    return one_hot[rows].T @ one_hot[columns]


def shares(counts: NDArray, totals: NDArray) -> NDArray:
    return counts / np.where(totals == 0, np.inf, totals)


def off_diagonal(matrix: NDArray) -> NDArray:
    return np.where(np.eye(len(matrix)), 0, matrix)


def row_sums(matrix: NDArray) -> NDArray:
    return matrix.sum(axis=1, keepdims=True)


# multiclass_confusion_matrix

for size_of in (
    lambda y_true, y_pred: max(y_true.max(), y_pred.max()) + 1,
    lambda y_true, y_pred: y_true.max() + 1,
    lambda y_true, y_pred: len(set(y_true)),
    lambda y_true, y_pred: len({*y_true, *y_pred}),
):

    @mistake("size-from-labels", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, num_classes: int, size_of: Callable = size_of) -> Any:
        """The size of your matrix depends on which classes occur in the labels. It comes from
        `num_classes`: an absent class keeps its row and column, filled with zeros."""
        return counted(y_true, y_pred, size_of(y_true, y_pred))


for present_in in np.union1d, lambda y_true, y_pred: np.unique(y_true):

    @mistake("size-from-labels", CONFUSION)
    def _(
        y_true: NDArray, y_pred: NDArray, num_classes: int, present_in: Callable = present_in
    ) -> Any:
        present = present_in(y_true, y_pred)
        return counted(y_true, y_pred, num_classes)[np.ix_(present, present)]


@mistake("size-from-labels", CONFUSION, error="reshape")
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    return np.bincount(num_classes * y_true + y_pred).reshape(num_classes, num_classes)


@mistake("classes-renumbered", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """The classes that occur are moved up to fill the gap left by an absent one. A class's number
    is already its row and its column."""
    rows, columns = np.unique([y_true, y_pred], return_inverse=True)[1].reshape(2, -1)
    return counted(rows, columns, num_classes)


@mistake("classes-renumbered", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    return np.histogram2d(y_true, y_pred, bins=num_classes)[0]


@mistake("ten-classes-assumed", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Your matrix is always 10 × 10. Its size comes from `num_classes`."""
    return counted(y_true, y_pred, 10)


@mistake("one-class-too-many", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Your matrix has a row and a column too many. The classes go from 0 to `num_classes - 1`."""
    return right(y_true, y_pred, num_classes + 1)


@mistake("class-zero-skipped", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Your first row and first column stay empty. The classes start at 0."""
    return np.pad(np.array(right(y_true, y_pred, num_classes))[1:, 1:], (1, 0))


@mistake("matrix-flat", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """The counts stand in one long row. Give each true class a row of its own."""
    return np.ravel(right(y_true, y_pred, num_classes))


@mistake("classes-counted-from-one", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Every count stands one row and one column too early, and class 0 wraps round to the end. The
    classes start at 0, so there is no need to subtract 1."""
    return counted(y_true - 1, y_pred - 1, num_classes)


@mistake("repeats-counted-once", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """No cell counts past 1. That happens, for example, when a cell is set to 1, with `@` between
    bool arrays, or when whole arrays index a `+=`, which adds to each cell once however often it is
    named."""
    return np.minimum(right(y_true, y_pred, num_classes), 1)


@mistake("matrix-transposed", CONFUSION)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Your matrix is the transpose of the right one. The true class picks the row, and the
    predicted class the column."""
    return np.transpose(right(y_true, y_pred, num_classes))


@mistake("rows-are-one-list", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """All your rows are equal. That happens, for example, with `[[0] * n] * n`, which repeats one
    and the same list, or when a count is added to a whole column."""
    return [np.bincount(y_pred, minlength=num_classes)] * num_classes


@mistake("errors-not-counted", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Only the diagonal is filled. Wrong predictions are counted too, each in the cell of its true
    and its predicted class."""
    return np.diag(np.diag(counted(y_true, y_pred, num_classes)))


@mistake("hits-not-counted", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Your diagonal is empty. Right predictions are counted too; blanking them is a later step."""
    return off_diagonal(counted(y_true, y_pred, num_classes))


@mistake("shares-not-counts", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Your cells are shares. This function returns the counts; dividing is a later step."""
    counts = counted(y_true, y_pred, num_classes)
    return shares(counts, row_sums(counts))


@mistake("shares-not-counts", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    return counted(y_true, y_pred, num_classes) / len(y_true)


@mistake("loop-over-classes", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Only the first `num_classes` rows of the labels are counted. The loop should run over all
    the rows."""
    return counted(y_true[:num_classes], y_pred[:num_classes], num_classes)


@mistake("every-row-with-every-row", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Every true label is paired with every prediction, as two nested loops pair them. A label
    belongs with the prediction at the same position; `zip` walks through both in step."""
    return np.outer(*(np.bincount(y, minlength=num_classes) for y in (y_true, y_pred)))


@mistake("return-inside-loop", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """Only the first row is counted. That happens, for example, when a `return` is indented into
    the loop."""
    return counted(y_true[:1], y_pred[:1], num_classes)


for kept in slice(1, None), slice(-1):

    @mistake("row-skipped", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, num_classes: int, kept: Any = kept) -> Any:
        """Your counts add up to one less than the number of rows: the first or the last is
        skipped."""
        return counted(y_true[kept], y_pred[kept], num_classes)


for small in np.uint8, np.int8:

    @mistake("counts-overflow", CONFUSION)
    def _(y_true: NDArray, y_pred: NDArray, num_classes: int, small: type = small) -> Any:
        """Counts in the hundreds wrap around, because an 8-bit integer cannot hold them. Use
        NumPy's default integers."""
        return counted(y_true, y_pred, num_classes).astype(small)


@mistake("banned-shortcut", CONFUSION)
def _(y_true: NDArray, y_pred: NDArray, num_classes: int) -> Any:
    """It calls `sklearn.metrics`, which is ruled out here. Tally the pairs of labels yourself."""
    return confusion_matrix(y_true, y_pred, labels=range(num_classes))


# error_rates


for totals in lambda counts: counts.sum(axis=0), lambda counts: counts.sum(axis=0)[:, None]:

    @mistake("divided-by-column-sums", ERROR_RATES)
    def _(confusion: NDArray, totals: Callable = totals) -> Any:
        """You divide by the sums of the columns, which count predictions. A true class is a row,
        and a row's sum runs along `axis=1`."""
        return off_diagonal(shares(confusion, totals(confusion)))


for empty in np.inf, 1, 0:

    @mistake("row-sums-broadcast-across", ERROR_RATES)
    def _(confusion: NDArray, empty: float = empty) -> Any:
        """Column `j` is divided by the sum of row `j`. Sums of shape `(n,)` broadcast along each
        row; to divide row by row they must stand in a column."""
        sums = confusion.sum(axis=1)
        return off_diagonal(confusion / np.where(sums == 0, empty, sums))


@mistake("row-sums-broadcast-across", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    return off_diagonal(np.nan_to_num(confusion / confusion.sum(axis=1)))


@mistake("sum-taken-again", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """You add up a row again after dividing some of its cells, so its later cells are divided by
    too little. Take the sum once, before you change the row."""
    rates = confusion.astype(float)
    for row, column in np.ndindex(rates.shape):
        rates[row, column] /= rates[row].sum() or 1
    return off_diagonal(rates)


@mistake("one-rate-for-each-class", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """You return each class's total error rate. Keep the whole matrix, which also says what each
    class is mistaken for."""
    return np.sum(right(confusion), axis=1)


@mistake("divided-by-total", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """You divide by the sum of the whole matrix, so common classes still look worse than rare ones.
    Each row has its own sum."""
    return off_diagonal(confusion / confusion.sum())


for totals in np.diag, lambda counts: counts.max(axis=1):

    @mistake("divided-by-one-cell", ERROR_RATES)
    def _(confusion: NDArray, totals: Callable = totals) -> Any:
        """You divide each row by one of its cells, the diagonal or the largest. The size of a class
        is the sum of its whole row."""
        return off_diagonal(shares(confusion, totals(confusion)[:, None]))


@mistake("not-divided", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """The cells off the diagonal are still counts. Each row must be divided by its sum, and the
    quotient must reach the result: `row = row / total` in a loop, for example, changes no
    matrix."""
    return off_diagonal(confusion)


@mistake("diagonal-kept", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """Your diagonal is not zero. It should be, so that the errors are not outshone by the right
    answers."""
    return shares(confusion, row_sums(confusion))


@mistake("identity-subtracted", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """You subtract 1 from the diagonal, which gives zero only for a class with no errors. Set it to
    zero instead."""
    return shares(confusion, row_sums(confusion)) - np.eye(len(confusion))


@mistake("diagonal-broadcast", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """The diagonal is subtracted from every row. `np.diag` of a matrix is a vector, and a vector
    broadcasts."""
    rates = shares(confusion, row_sums(confusion))
    return rates - np.diag(rates)


@mistake("sums-padded", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """Your rates are too small, as when 1 is added to every row's sum. Only an empty row needs
    special treatment."""
    return off_diagonal(confusion / (row_sums(confusion) + 1))


@mistake("rates-truncated", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """Your fractions are cut down to whole numbers. For example, a copy of an integer array holds
    integers whatever you assign to it, and `//` drops the decimals too."""
    return off_diagonal(shares(confusion, row_sums(confusion))).astype(confusion.dtype)


@mistake("rates-truncated", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    return off_diagonal(shares(confusion, row_sums(confusion))).astype(int)


@mistake("divided-in-place", ERROR_RATES, error="Cannot cast ufunc")
def _(confusion: NDArray) -> Any:
    """The fractions are written into an array of integers, by `/=` or `out=`, and NumPy refuses.
    The result needs a new array of floats."""
    rates = confusion.copy()
    rates /= np.maximum(row_sums(confusion), 1)
    return off_diagonal(rates)


@mistake("fill-diagonal-returned", ERROR_RATES)
def _(confusion: NDArray) -> Any:
    """It returns `None`. If you return or assign the result of `np.fill_diagonal`, note that it
    changes its array in place and returns nothing."""
    return np.fill_diagonal(shares(confusion, row_sums(confusion)), 0)


for blank in off_diagonal, lambda rates: rates:

    @mistake("empty-row-nan", ERROR_RATES)
    def _(right: Callable, confusion: NDArray, blank: Callable = blank) -> Any:
        """A row with no counts gives 0/0, which is no number. It should stay all zero: deal with
        the sums that are 0 before you divide."""
        empty = row_sums(confusion) == 0
        return right(confusion) + blank(np.where(empty, np.nan, np.zeros(confusion.shape)))


@mistake("empty-row-nan", ERROR_RATES, error="ZeroDivisionError")
def _(right: Callable, confusion: NDArray) -> Any:
    return right(confusion) + 0 / int(row_sums(confusion).min())


@mistake("empty-row-zeroes-all", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """One empty row makes your whole result zero. Only that row is zero; the others have their
    rates."""
    return np.multiply(right(confusion), row_sums(confusion).all())


@mistake("diagonal-zeroed-first", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """You blank the diagonal before you add up the rows, so each cell is a share of that class's
    errors, and even a nearly perfect class looks bad. Divide first."""
    return right(off_diagonal(confusion))


@mistake("empty-row-unset", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """A row with no counts is not zero. If you skip it, with `where=` or in an `np.empty` array, it
    keeps whatever was in that memory, which is 0 only by luck. Start from an array of zeros."""
    return off_diagonal(np.where(row_sums(confusion) == 0, 0.5, right(confusion)))


@mistake("empty-row-dropped", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """A row with no counts is left out, so the later rows move up to the wrong classes. Keep it, as
    a row of zeros."""
    return right(confusion)[confusion.any(axis=1)]


@mistake("percent-not-fraction", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """Your rates are percentages. The contract asks for fractions, from 0 to 1."""
    return 100 * right(confusion)


@mistake("changes-arguments", ERROR_RATES)
def _(right: Callable, confusion: NDArray) -> Any:
    """It changes the caller's matrix. `np.fill_diagonal` and `/=` work in place, and `np.asarray`
    does not copy an array that already has the right type."""
    rates = right(confusion)
    np.fill_diagonal(confusion, 0)
    return rates
