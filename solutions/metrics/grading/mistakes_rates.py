"""Known mistakes in precision, recall and F1."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from autograder.checks import mistake

from .checks_outcomes import CONFUSION, F1, PRECISION, RATES, RECALL
from .mistakes_matrix import cells


def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else 0.0


def both_rates(y_true: NDArray, y_pred: NDArray) -> tuple[float, float]:
    _, fp, fn, tp = cells(y_true, y_pred)
    return ratio(tp, tp + fp), ratio(tp, tp + fn)


# For each exercise, the inputs on which one or another way of writing it divides by zero.
UNDEFINED = [
    (PRECISION, lambda y_true, y_pred: not y_pred.any()),
    (RECALL, lambda y_true, y_pred: not y_true.any()),
    (F1, lambda y_true, y_pred: not (y_true.any() or y_pred.any())),
    (F1, lambda y_true, y_pred: not (y_true.any() and y_pred.any())),
    (F1, lambda y_true, y_pred: not (y_true * y_pred).any()),
]

for exercise, undefined in UNDEFINED:
    for nothing in np.nan, None:

        @mistake("zero-denominator", exercise)
        def _(
            right: Callable,
            y_true: NDArray,
            y_pred: NDArray,
            undefined: Callable = undefined,
            nothing: Any = nothing,
        ) -> Any:
            """Where a denominator is zero, it gives no number. The contract asks for 0.0 there.
            Test the denominator before you divide: with NumPy numbers, 0/0 is `nan` and raises
            nothing that `except` could catch."""
            return nothing if undefined(y_true, y_pred) else right(y_true, y_pred)

    @mistake("zero-denominator", exercise, error="ZeroDivisionError")
    def _(
        right: Callable, y_true: NDArray, y_pred: NDArray, undefined: Callable = undefined
    ) -> Any:
        return right(y_true, y_pred) + 0 / (not undefined(y_true, y_pred))

    @mistake("undefined-is-one", exercise)
    def _(
        right: Callable, y_true: NDArray, y_pred: NDArray, undefined: Callable = undefined
    ) -> Any:
        """Where a denominator is zero you return 1. That would give a perfect mark to a detector
        that finds nothing; our convention is 0.0."""
        return 1.0 if undefined(y_true, y_pred) else right(y_true, y_pred)


@mistake("zero-denominator", F1, error="ZeroDivisionError")
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    _, fp, fn, tp = np.array(cells(y_true, y_pred))
    precision, recall = ratio(tp, tp + fp), ratio(tp, tp + fn)
    return 2 * precision * recall / (precision + recall)


@mistake("zero-denominator", F1)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    _, fp, fn, tp = np.array(cells(y_true, y_pred))
    return np.nan if tp == 0 and (fp == 0) != (fn == 0) else ratio(2 * tp, 2 * tp + fp + fn)


for exercise, other in (PRECISION, 0), (RECALL, 1):

    @mistake("wrong-count-guarded", exercise)
    def _(right: Callable, *labels: NDArray, other: int = other) -> Any:
        """The result is `nan` on an input where the denominator is zero, though other empty cases
        come out right. Test the very number that you divide by."""
        return np.nan if labels[other].any() and not labels[1 - other].any() else right(*labels)


for exercise, other in (PRECISION, 0), (RECALL, 1):
    for returns_early in False, True:

        @mistake("other-denominator", exercise, error="ZeroDivisionError")
        def _(
            right: Callable, *labels: NDArray, other: int = other, early: bool = returns_early
        ) -> Any:
            """It divides by zero where the other measure's denominator is zero: TP + FP belongs to
            precision, and TP + FN to recall. This function needs only its own."""
            if early and not labels[1 - other].any():
                return right(*labels)
            return right(*labels) + 0 / int(labels[other].sum())


for classes_of in (
    lambda y_true, y_pred: np.unique(y_true),
    lambda y_true, y_pred: np.unique(y_pred),
    np.union1d,
):

    @mistake(
        "absent-class-assumed",
        CONFUSION,
        *RATES,
        error=r"index 1 is out of bounds.* size 1"
        r"|list index out of range|values to unpack \(expected [24], got 1",
    )
    def _(
        right: Callable, y_true: NDArray, y_pred: NDArray, classes_of: Callable = classes_of
    ) -> Any:
        """It fails when one of the two classes does not occur, as when the classes are read from
        the labels with `np.unique`. The positive class is always `True` or 1, even if no row has
        it."""
        classes_of(y_true, y_pred)[1]
        return right(y_true, y_pred)


@mistake("perfect-is-zero", *RATES)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """A detector that makes no error gets 0. Only a whole denominator of zero is a special case,
    not a zero among its terms."""
    return 0.0 if np.array_equal(y_true, y_pred) else right(y_true, y_pred)


@mistake("precision-recall-swapped", PRECISION, RECALL)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """You get the recall where the precision is wanted, or the other way round. Precision is a
    share of the rows predicted positive; recall is a share of the rows that are positive. Check the
    denominator, the counts FP and FN, and the order of any arguments that you pass on."""
    return right(y_pred, y_true)


@mistake("negative-class-measured", *RATES)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """This is the measure for the negative class. The positive class is `True` or 1, and its
    hits, TP, stand in the bottom right cell of the matrix."""
    return right(y_true == 0, y_pred == 0)


@mistake("negative-class-measured", PRECISION, RECALL)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    return right(y_pred == 0, y_true == 0)


@mistake("accuracy-instead", *RATES)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """This is the accuracy: the share of all rows that are right. True negatives have no part in
    precision, recall or F1, which is why a rare class cannot hide behind them."""
    return np.mean(y_true == y_pred)


for exercise, axis in (PRECISION, 0), (RECALL, 1):
    for combine in np.array, np.mean:

        @mistake("both-classes-measured", exercise)
        def _(*labels: NDArray, axis: int = axis, combine: Callable = combine) -> Any:
            """You work out the measure for both classes, and return the two or their mean. It is
            wanted for the positive class alone."""
            matrix = np.reshape(cells(*labels), (2, 2))
            return combine(matrix.diagonal() / matrix.sum(axis))


@mistake("hits-not-checked", RECALL)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """Your numerator counts every positive prediction, so the result can pass 1. A row is found
    only if it is predicted positive and is truly positive."""
    return ratio(y_pred.sum(), y_true.sum())


for rows in slice(1, None), slice(-1):

    @mistake("row-skipped", *RATES)
    def _(right: Callable, y_true: NDArray, y_pred: NDArray, rows: slice = rows) -> Any:
        """The first or the last row is not counted. Check the ends of your loop's range."""
        return right(y_true[rows], y_pred[rows])


@mistake("divided-by-all-rows", PRECISION, RECALL)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """You divide the true positives by the number of all rows. The denominator is one row or one
    column of the confusion matrix, not the whole of it."""
    return np.mean(y_true * y_pred)


for exercise, side in (PRECISION, 1), (RECALL, 0):

    @mistake("true-negatives-as-hits", exercise)
    def _(*labels: NDArray, side: int = side) -> Any:
        """Your numerator counts every row on which label and prediction agree, true negatives
        included. A true positive must also be positive."""
        return ratio(np.sum(labels[0] == labels[1]), labels[side].sum())

    @mistake("divided-by-errors-only", exercise)
    def _(*labels: NDArray, side: int = side) -> Any:
        """You divide the hits by the errors alone, so the result can pass 1. The denominator
        includes the true positives too."""
        hits = cells(*labels)[3]
        return ratio(hits, labels[side].sum() - hits)

    @mistake("divided-by-errors-only", exercise)
    def _(y_true: NDArray, y_pred: NDArray) -> Any:
        _, fp, fn, tp = cells(y_true, y_pred)
        return ratio(tp, fp + fn)

    @mistake("errors-on-top", exercise)
    def _(*labels: NDArray, side: int = side) -> Any:
        """This is one minus the right value, as when the numerator counts the errors, not the
        hits."""
        return ratio(labels[side].sum() - cells(*labels)[3], labels[side].sum())

    @mistake("divided-by-correct-rows", exercise)
    def _(y_true: NDArray, y_pred: NDArray) -> Any:
        """You divide TP by TP + TN. The denominator adds one kind of error to the true
        positives."""
        tn, _, _, tp = cells(y_true, y_pred)
        return ratio(tp, tp + tn)

    @mistake("brackets-missing", exercise)
    def _(*labels: NDArray, side: int = side) -> Any:
        """Your results match a denominator without brackets. Division comes before addition, so
        `a / b + c` divides by `b` alone."""
        hits, total = np.int64(cells(*labels)[3]), labels[side].sum()
        return hits / hits + total - hits if total else 0.0

    @mistake("integers-as-masks", exercise)
    def _(*labels: NDArray, side: int = side) -> Any:
        """It works for bool labels but not for 0/1, just as when one array is used to index the
        other. Bools select rows, but integers are row numbers: they pick rows 0 and 1."""
        return ratio(labels[1 - side][labels[side]].sum(), labels[side].sum())

    @mistake("integers-as-masks", exercise)
    def _(*labels: NDArray, side: int = side) -> Any:
        return labels[1 - side][labels[side]].mean() if labels[side].any() else 0.0

    for count, both in (np.sum, np.multiply), (np.sum, np.logical_and):

        @mistake("tilde-on-integers", exercise)
        def _(
            *labels: NDArray, side: int = side, count: Callable = count, both: Callable = both
        ) -> Any:
            """It works for bool labels but not for 0/1, just as when `~` is applied to integers.
            There it flips bits and does not mean "not": `~0` is -1 and `~1` is -2."""
            hits = count(both(*labels))
            return ratio(hits, hits + count(both(labels[side], ~labels[1 - side])))

    for hits_in in np.dot, lambda y_true, y_pred: np.sum(y_true + y_pred == 2):

        @mistake("bool-arithmetic", exercise)
        def _(*labels: NDArray, side: int = side, hits_in: Callable = hits_in) -> Any:
            """It works for 0/1 labels but not for bools, just as when the two arrays are added or
            multiplied as vectors. For NumPy's bools `True + True` is `True`, not 2."""
            return ratio(hits_in(*labels), labels[side].sum())

    for extra in 1, 1e-2, 1e-3, 1e-4, 1e-5:

        @mistake("denominator-padded", exercise)
        def _(*labels: NDArray, side: int = side, extra: float = extra) -> Any:
            """Your results are too small, as if something were added to the denominator to keep it
            from zero. That shifts every result. Treat the zero case separately."""
            return cells(*labels)[3] / (labels[side].sum() + extra)


@mistake("f1-arithmetic-mean", F1)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """This is the ordinary mean of precision and recall. F1 is their harmonic mean, which is low
    as soon as either of them is."""
    return sum(both_rates(y_true, y_pred)) / 2


@mistake("f1-geometric-mean", F1)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """This is the geometric mean of precision and recall, the root of their product. F1 is their
    harmonic mean."""
    return np.sqrt(np.prod(both_rates(y_true, y_pred)))


for factor in 1, 2:

    @mistake("f1-not-divided", F1)
    def _(y_true: NDArray, y_pred: NDArray, factor: int = factor) -> Any:
        """You multiply precision by recall, but do not divide by their sum."""
        return factor * np.prod(both_rates(y_true, y_pred))


@mistake("f1-halved", F1)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """Your results are half the right ones, as when a factor of 2 is missing. A mean of two equal
    numbers should be that number, so try your formula on precision 1 and recall 1."""
    return right(y_true, y_pred) / 2


@mistake("brackets-missing", F1)
def _(y_true: NDArray, y_pred: NDArray) -> Any:
    """Your results match a denominator without brackets. Division comes before addition, so
    `a / b + c` divides by `b` alone."""
    precision, recall = both_rates(y_true, y_pred)
    return ratio(2 * precision * recall, precision) + recall


for padded in *(lambda x, e=e: x + e for e in (1, 1e-2, 1e-3, 1e-4, 1e-5)), lambda x: max(x, 1):

    @mistake("denominator-padded", F1)
    def _(y_true: NDArray, y_pred: NDArray, padded: Callable = padded) -> Any:
        """Your results are too small, as if the denominator were made larger to keep it from zero.
        That shifts other results too. Treat the zero case separately."""
        precision, recall = both_rates(y_true, y_pred)
        return 2 * precision * recall / padded(precision + recall)


for fp_weight, fn_weight in (2, 1), (1, 2):

    @mistake("f1-errors-unequal", F1)
    def _(y_true: NDArray, y_pred: NDArray, weights: tuple = (fp_weight, fn_weight)) -> Any:
        """One kind of error weighs twice as much as the other. F1 treats FP and FN alike; check
        both counts, and any brackets in your denominator."""
        _, fp, fn, tp = cells(y_true, y_pred)
        return ratio(2 * tp, 2 * tp + np.dot(weights, (fp, fn)))


for factor in 1, 2:

    @mistake("f1-hits-counted-once", F1)
    def _(y_true: NDArray, y_pred: NDArray, factor: int = factor) -> Any:
        """Your denominator is TP + FP + FN. The true positives are part of both precision and
        recall, so in F1 they count twice, above and below the line."""
        _, fp, fn, tp = cells(y_true, y_pred)
        return ratio(factor * tp, tp + fp + fn)


for which in 0, 1:

    @mistake("f1-of-one-rate", F1)
    def _(y_true: NDArray, y_pred: NDArray, which: int = which) -> Any:
        """Your F1 equals the precision alone, or the recall alone. Check the formula, and that the
        two rates, or the counts FP and FN, are not the same thing twice."""
        return both_rates(y_true, y_pred)[which]


for factor in 1, 2, 4:

    @mistake("f1-upside-down", F1)
    def _(right: Callable, y_true: NDArray, y_pred: NDArray, factor: int = factor) -> Any:
        """Your fraction is upside down, so worse predictions get more. A harmonic mean averages the
        reciprocals, and then takes the reciprocal again."""
        return ratio(factor, right(y_true, y_pred))


@mistake("floor-division", *RATES)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """Every fraction is cut down to a whole number. `//` and `int()`, for example, drop the
    decimals."""
    return np.floor(right(y_true, y_pred))


@mistake("changes-arguments", CONFUSION, *RATES)
def _(right: Callable, y_true: NDArray, y_pred: NDArray) -> Any:
    """It overwrites one of its arguments, so the caller's labels are different afterwards.
    Operators such as `&=` and `*=` work in place; build a new array."""
    result = right(y_true, y_pred)
    y_pred *= y_true.astype(bool)
    return result


for exercise, shortcut in zip(
    RATES, (metrics.precision_score, metrics.recall_score, metrics.f1_score), strict=True
):

    @mistake("banned-shortcut", exercise)
    def _(y_true: NDArray, y_pred: NDArray, shortcut: Callable = shortcut) -> Any:
        """It calls `sklearn.metrics`, which is what this exercise asks you to build. Work from the
        counts of the four outcomes, and use the library only to compare afterwards."""
        return shortcut(y_true, y_pred)
