"""Known mistakes in multilabel targets and in the averages of F1."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score

from autograder.checks import mistake

from .checks_multilabel import MULTILABEL_F1, TARGETS
from .mistakes_errors import shares

# multilabel_targets


@mistake("seven-not-large", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """A 7 is not marked as large. "7 or more" includes 7."""
    return right(np.where(labels == 7, 5, labels))


for least in 5, 6:

    @mistake("large-starts-too-low", TARGETS)
    def _(labels: NDArray, least: int = least) -> Any:
        """Digits below 7 are marked as large. Only 7, 8 and 9 are."""
        return np.c_[labels >= least, labels % 2 == 1]


@mistake("large-is-only-seven", TARGETS)
def _(labels: NDArray) -> Any:
    """Only 7 is marked as large. So are 8 and 9."""
    return np.c_[labels == 7, labels % 2 == 1]


for small in np.less, np.less_equal:

    @mistake("small-for-large", TARGETS)
    def _(labels: NDArray, small: Callable = small) -> Any:
        """Your first column marks the small digits. It should mark those that are 7 or more."""
        return np.c_[small(labels, 7), labels % 2 == 1]


@mistake("even-for-odd", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """Your second column marks the even digits. An odd number leaves a remainder of 1."""
    return right(labels) ^ np.array([False, True])


for divide in np.floor_divide, np.divide:

    @mistake("quotient-for-remainder", TARGETS)
    def _(labels: NDArray, divide: Callable = divide) -> Any:
        """Your second column does not mark the odd digits, as when it tests the result of dividing
        by 2. Whether a number is odd shows in the remainder."""
        return np.c_[labels >= 7, divide(labels, 2) == 1]


@mistake("labels-exclude-each-other", TARGETS)
def _(labels: NDArray) -> Any:
    """A large digit is never marked as odd, as with an `elif`. A digit can have both labels, so ask
    each question on its own."""
    return np.c_[labels >= 7, (labels < 7) & (labels % 2 == 1)]


for axis in 0, 1, 2:

    @mistake("extra-axis", TARGETS)
    def _(right: Callable, labels: NDArray, axis: int = axis) -> Any:
        """Your result has a third axis, of length 1. Its shape should be `(n, 2)`."""
        return np.expand_dims(right(labels), axis)


@mistake("columns-swapped", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """The two columns have changed places. "7 or more" comes first, and "odd" second."""
    return np.fliplr(right(labels))


@mistake("target-not-bool", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """Your result holds numbers, not bools. For example, a remainder is an integer, and one integer
    column turns the whole array into integers."""
    return right(labels).astype(int)


@mistake("target-not-bool", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    return right(labels).astype(float)


@mistake("labels-on-rows", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """Your result has shape `(2, n)`, a row for each label. It needs a row for each digit: set the
    two arrays side by side, not one above the other."""
    return right(labels).T


@mistake("reshaped-not-transposed", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """The values are dealt out in the wrong order, as when `reshape` stands in for a transpose. It
    keeps the values in sequence; it does not turn rows into columns."""
    return right(labels).T.reshape(-1, 2)


@mistake("labels-end-to-end", TARGETS)
def _(right: Callable, labels: NDArray) -> Any:
    """The two labels are joined into one long array. `np.hstack` and `np.concatenate` do that to
    one-dimensional arrays; each should become a column."""
    return right(labels).T.ravel()


for combine in np.all, np.any:

    @mistake("labels-combined", TARGETS)
    def _(right: Callable, labels: NDArray, combine: Callable = combine) -> Any:
        """You combine the two questions into one answer for each digit. Keep them apart, in two
        columns."""
        return combine(right(labels), axis=1)


# multilabel_f1


def counts(y_true: NDArray, y_pred: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """For each label: its hits, its support and its number of predictions."""
    return (y_true * y_pred).sum(axis=0), y_true.sum(axis=0), y_pred.sum(axis=0)


def each_f1(y_true: NDArray, y_pred: NDArray) -> NDArray:
    hits, support, predicted = counts(y_true, y_pred)
    return shares(2 * hits, support + predicted)


def averaged(values: NDArray, y_true: NDArray, average: str) -> float:
    return np.average(values, weights=y_true.sum(axis=0) if average == "weighted" else None)


# The labels on which one or another way of writing F1 divides by zero.
for undefined in (
    lambda hits, support, predicted: support + predicted == 0,
    lambda hits, support, predicted: support * predicted == 0,
    lambda hits, support, predicted: hits == 0,
):

    @mistake("zero-denominator", MULTILABEL_F1, see="f1-score")
    def _(
        right: Callable,
        y_true: NDArray,
        y_pred: NDArray,
        average: str = "macro",
        *,
        undefined: Callable = undefined,
    ) -> Any:
        """One label whose F1 has a zero denominator spoils the whole average. That label's F1 is
        0.0; test each denominator before you divide."""
        return np.nan if any(undefined(*counts(y_true, y_pred))) else right(y_true, y_pred, average)

    @mistake("zero-denominator", MULTILABEL_F1, error="ZeroDivisionError")
    def _(
        right: Callable,
        y_true: NDArray,
        y_pred: NDArray,
        average: str = "macro",
        *,
        undefined: Callable = undefined,
    ) -> Any:
        return right(y_true, y_pred, average) + 0 / (not any(undefined(*counts(y_true, y_pred))))

    @mistake("empty-label-skipped", MULTILABEL_F1)
    def _(
        right: Callable,
        y_true: NDArray,
        y_pred: NDArray,
        average: str = "macro",
        *,
        undefined: Callable = undefined,
    ) -> Any:
        """A label that is never found, or never occurs, is left out of the average, which makes it
        too kind. It stays in, with an F1 of 0."""
        kept = ~undefined(*counts(y_true, y_pred))
        return right(y_true[:, kept], y_pred[:, kept], average)

    @mistake("one-label-zeroes-all", MULTILABEL_F1)
    def _(
        right: Callable,
        y_true: NDArray,
        y_pred: NDArray,
        average: str = "macro",
        *,
        undefined: Callable = undefined,
    ) -> Any:
        """One label with a zero denominator makes your whole result 0. Only that label's F1 is 0.0;
        the others still count."""
        return 0.0 if any(undefined(*counts(y_true, y_pred))) else right(y_true, y_pred, average)

    @mistake("undefined-is-one", MULTILABEL_F1, see="f1-score")
    def _(
        y_true: NDArray, y_pred: NDArray, average: str = "macro", *, undefined: Callable = undefined
    ) -> Any:
        """A label whose F1 has a zero denominator gets 1. Our convention is 0.0."""
        scores = np.where(undefined(*counts(y_true, y_pred)), 1, each_f1(y_true, y_pred))
        return averaged(scores, y_true, average)


@mistake("average-ignored", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You return the same kind of average whatever `average` says. Check how you test that
    argument, and that both branches reach the result."""
    return right(y_true, y_pred, "macro")


@mistake("average-ignored", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    return right(y_true, y_pred, "weighted")


@mistake("averages-swapped", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """The two averages have changed places. "macro" is the plain mean."""
    return right(y_true, y_pred, "weighted" if average == "macro" else "macro")


@mistake("weighted-by-predictions", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You weight each label by how often it is predicted. Its support is how often it is true,
    which does not depend on the classifier."""
    return right(y_pred, y_true, average)


@mistake("weighted-by-hits", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You weight each label by its true positives. Its support also includes the rows that have the
    label and were missed."""
    return averaged(each_f1(y_true, y_pred), y_true * y_pred, average)


for divisor in len, lambda y_true: y_true.shape[1], lambda y_true: 1, np.size:

    @mistake("weights-do-not-sum-to-one", MULTILABEL_F1)
    def _(
        y_true: NDArray, y_pred: NDArray, average: str = "macro", *, divisor: Callable = divisor
    ) -> Any:
        """Your weighted average is on the wrong scale. The weighted sum must be divided by the sum
        of the weights, once, and by nothing else: not by the number of rows, and not by the number
        of labels, as a `mean` does."""
        scores = each_f1(y_true, y_pred)
        return scores.mean() if average == "macro" else scores @ y_true.sum(0) / divisor(y_true)


@mistake("weights-do-not-sum-to-one", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    scores = each_f1(y_true, y_pred)
    return averaged(scores, y_true, average) / (len(scores) if average == "weighted" else 1)


for pooled in ("macro", "weighted"), ("macro",), ("weighted",):

    @mistake("micro-average", MULTILABEL_F1)
    def _(
        right: Callable,
        y_true: NDArray,
        y_pred: NDArray,
        average: str = "macro",
        *,
        pooled: tuple = pooled,
    ) -> Any:
        """You pool the counts of all the labels and compute one F1, which is the micro average.
        Compute an F1 for each column first, and then average those."""
        if average in pooled:
            y_true, y_pred = y_true.reshape(-1, 1), y_pred.reshape(-1, 1)
        return right(y_true, y_pred, average)


@mistake("averaged-over-rows", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You compute an F1 for each row. The labels are the columns, so count down the rows, along
    `axis=0`."""
    return right(y_true.T, y_pred.T, average)


@mistake("averaged-over-rows", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    rows = slice(y_true.shape[1])
    return right(y_true[rows].T, y_pred[rows].T, average)


for side in 1, 2:

    @mistake("f1-of-one-rate", MULTILABEL_F1, see="f1-score")
    def _(y_true: NDArray, y_pred: NDArray, average: str = "macro", *, side: int = side) -> Any:
        """Your result equals the average of the labels' precisions, or of their recalls. F1
        combines the two. Check the formula, and that the counts FP and FN are not the same thing
        twice."""
        totals = counts(y_true, y_pred)
        return averaged(shares(totals[0], totals[side]), y_true, average)


for extra in 1, 1e-2, 1e-3, 1e-4, 1e-5:

    @mistake("denominator-padded", MULTILABEL_F1, see="f1-score")
    def _(y_true: NDArray, y_pred: NDArray, average: str = "macro", *, extra: float = extra) -> Any:
        """Your results are too small, as if something were added to a denominator to keep it from
        zero. That shifts every result. Treat the zero case separately."""
        hits, support, predicted = counts(y_true, y_pred)
        return averaged(2 * hits / (support + predicted + extra), y_true, average)


@mistake("f1-of-averages", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You average the precisions and the recalls, and then take one F1. The order matters: take
    each label's F1 first."""
    hits, *totals = counts(y_true, y_pred)
    recall, precision = (averaged(shares(hits, total), y_true, average) for total in totals)
    return 2 * precision * recall / (precision + recall)


@mistake("accuracy-instead", MULTILABEL_F1, see="f1-score")
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You average each label's accuracy. F1 leaves the true negatives out."""
    return averaged(np.mean(y_true == y_pred, axis=0), y_true, average)


@mistake("f1-arithmetic-mean", MULTILABEL_F1, see="f1-score")
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """For each label you take the ordinary mean of precision and recall. F1 is their harmonic
    mean."""
    hits, support, predicted = counts(y_true, y_pred)
    return averaged((shares(hits, support) + shares(hits, predicted)) / 2, y_true, average)


for factor in 1, 2:

    @mistake("f1-hits-counted-once", MULTILABEL_F1, see="f1-score")
    def _(y_true: NDArray, y_pred: NDArray, average: str = "macro", *, factor: int = factor) -> Any:
        """Each label's denominator is TP + FP + FN. In F1 the true positives count twice, both
        above and below the line."""
        hits, support, predicted = counts(y_true, y_pred)
        return averaged(shares(factor * hits, support + predicted - hits), y_true, average)


@mistake("f1-halved", MULTILABEL_F1, see="f1-score")
def _(right: Callable, *inputs: Any) -> Any:
    """Your results are half the right ones, so a perfect classifier would get 0.5. That happens,
    for example, when each label's F1 lacks its factor of 2."""
    return right(*inputs) / 2


@mistake("two-labels-assumed", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """It works for exactly two labels. There is one for each column, however many there are."""
    return averaged(each_f1(y_true, y_pred)[[0, 1]], y_true[:, :2], average)


for kept in slice(1), slice(-1, None):

    @mistake("one-label-only", MULTILABEL_F1)
    def _(y_true: NDArray, y_pred: NDArray, average: str = "macro", *, kept: Any = kept) -> Any:
        """You return the F1 of the first or the last label alone. If you loop over the labels,
        check what is inside the loop and what comes after it."""
        return each_f1(y_true, y_pred)[kept].item()


@mistake("not-averaged", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You return the F1 of every label. Average them into one number."""
    return each_f1(y_true, y_pred)


@mistake("summed-not-averaged", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """The sum of the F1 scores is not divided by the number of labels, which is the number of
    columns."""
    return right(y_true, y_pred, average) * (y_true.shape[1] if average == "macro" else 1)


@mistake("summed-not-averaged", MULTILABEL_F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    rows, labels = y_true.shape
    return right(y_true, y_pred, average) * (labels / rows if average == "macro" else 1)


@mistake("true-negatives-as-hits", MULTILABEL_F1, see="f1-score")
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You count every row on which label and prediction agree as a true positive, true negatives
    included. A true positive must also be positive."""
    agreed = np.mean(y_true == y_pred, axis=0)
    return averaged(2 * agreed / (1 + agreed), y_true, average)


@mistake("counts-carried-over", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """Each label starts with the counts of the labels before it. Set TP, FP and FN back to zero for
    every column."""
    hits, support, predicted = np.cumsum(counts(y_true, y_pred), axis=1)
    return averaged(shares(2 * hits, support + predicted), y_true, average)


@mistake("tilde-on-integers", MULTILABEL_F1, see="confusion-matrix")
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """It works for bool labels but not for 0/1. On integers, `~` flips bits and does not mean
    "not", and an array used as an index gives row numbers, not a mask. Convert the labels first."""
    hits, errors = y_true * y_pred, ~y_true * y_pred + y_true * ~y_pred
    return averaged(shares(2 * hits.sum(0), 2 * hits.sum(0) + errors.sum(0)), y_true, average)


@mistake("bools-as-numbers", MULTILABEL_F1, see="confusion-matrix")
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """It works for 0/1 labels but not for bools. In NumPy `True + True` is `True`, not 2, and a
    bool used as an index is a mask, not position 1 or 0. Convert the labels first."""
    scores = shares(2 * np.sum(y_true * y_pred, axis=0), np.sum(y_true + y_pred, axis=0))
    return averaged(scores, y_true, average)


@mistake(
    "other-notebook-needed",
    MULTILABEL_F1,
    error="name '(compute_(precision|recall|f1)|binary_confusion_matrix)' is not defined",
)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """You call a function from the previous assignment. Each notebook is marked on its own, so copy
    what you need into this one."""
    return compute_f1(y_true[:, 0], y_pred[:, 0])  # type: ignore[name-defined]  # noqa: F821


@mistake("banned-shortcut", MULTILABEL_F1)
def _(y_true: NDArray, y_pred: NDArray, average: str = "macro") -> Any:
    """It calls `sklearn.metrics`, which is ruled out here, even for a single column. Count each
    label's outcomes yourself."""
    scores = [f1_score(true, guess) for true, guess in zip(y_true.T, y_pred.T, strict=True)]
    return averaged(np.array(scores), y_true, average)
