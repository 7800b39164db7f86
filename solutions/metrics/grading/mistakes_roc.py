"""Known mistakes in the ROC curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from autograder.checks import mistake

from .checks_curves import ROC
from .sweeps import sweep


@mistake("roc-no-origin", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """The point (0, 0) is missing. Even the highest score calls some row positive, so no score
    gives that point: it stands for a threshold above them all. If you do add it, check how:
    `[0] + array`, for example, adds 0 to each item."""
    return [rates[1:] for rates in right(y_true, scores)]


@mistake("roc-no-end", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """The curve stops short of (1, 1). At the lowest score every row should be positive. For
    example, a `>` where "at least" is meant, or thresholds that end early, leave the last rows
    out."""
    return [rates[:-1] for rates in right(y_true, scores)]


@mistake("roc-no-end", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    return [np.r_[0, rates[:-1]] for rates in right(y_true, scores)]


for before, after in ([], [1]), ([0], []), ([0], [1]):

    @mistake("roc-end-repeated", ROC)
    def _(
        right: Callable,
        y_true: NDArray,
        scores: NDArray,
        before: list = before,
        after: list = after,
    ) -> Any:
        """An end point occurs twice. Only (0, 0) needs adding, and only once; with the rule "at
        least the threshold", the lowest score gives (1, 1) by itself."""
        return [np.r_[before, rates, after] for rates in right(y_true, scores)]


@mistake("roc-starts-at-one", ROC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Your first point comes from a fixed threshold, such as 1, which is not above every score.
    Scores can be of any size, but the curve always starts at (0, 0)."""
    return sweep(y_true, scores, np.r_[np.unique(scores), 1]).roc_points()[:, 1:]


for cut in 0, 0.5:

    @mistake("hard-labels-as-scores", ROC)
    def _(y_true: NDArray, scores: NDArray, cut: float = cut) -> Any:
        return np.c_[sweep(y_true, scores, np.array([cut]), np.greater).roc_points(), [1, 1]]


@mistake("counts-carried-over", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Each threshold adds its counts to those of the thresholds before it, so a row is counted
    again and again, and your rates pass 1."""
    return [np.cumsum(rates) for rates in right(y_true, scores)]


@mistake("roc-reversed", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your points go from the lowest threshold to the highest, so the curve runs backwards. Start
    at (0, 0) and come down from the highest score."""
    return [rates[::-1] for rates in right(y_true, scores)]


@mistake("roc-reversed", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    return [np.r_[0, rates[:0:-1]] for rates in right(y_true, scores)]


@mistake("roc-corners-only", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Points on a straight stretch are left out. The picture is the same, but the contract asks
    for one point for every distinct score."""
    points = np.array(right(y_true, scores))
    bends = np.abs(np.diff(points[:, 1:], 2)).max(axis=0, initial=0) > 1e-9
    return points[:, np.r_[True, True, bends, True][: points.shape[1]]]


@mistake("fpr-of-all-rows", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """A rate is divided by the number of all rows, so it never reaches 1. Each rate is a share of
    one class."""
    fpr, tpr = right(y_true, scores)
    return fpr * np.mean(y_true == 0), tpr


@mistake("fpr-of-all-rows", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    fpr, tpr = right(y_true, scores)
    return fpr * np.mean(y_true == 0), tpr * np.mean(y_true)


@mistake("fpr-of-positives", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """You divide the false positives by the number of positives. A false positive is a negative
    row, so the rate is a share of the negatives."""
    fpr, tpr = right(y_true, scores)
    return fpr * np.sum(y_true == 0) / np.sum(y_true), tpr


@mistake("fpr-of-predictions", ROC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Your false positive rate is FP / (FP + TP), which is one minus the precision. It should be a
    share of the rows that are truly negative."""
    precisions, recalls, _ = sweep(y_true, scores).pr_curve()
    return np.r_[0, 1 - precisions[::-1]], np.r_[0, recalls[::-1]]


@mistake("precision-for-tpr", ROC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Your true positive rate is the precision. It should be the recall: a share of the rows that
    are truly positive."""
    counted = sweep(y_true, scores)
    return counted.roc_points()[0], np.r_[0, counted.pr_curve()[0][::-1]]


for undefined in np.nan, 0:

    @mistake("errors-exchanged", ROC, see="confusion-matrix")
    def _(y_true: NDArray, scores: NDArray, undefined: float = undefined) -> Any:
        """FP and FN have changed places in both rates. The matrix is [[TN, FP], [FN, TP]], and the
        true labels are the first argument."""
        counted = sweep(y_true, scores)
        rejected = len(scores) - counted.tp - counted.fp
        missed = np.r_[undefined, (y_true.sum() - counted.tp[1:]) / rejected[1:]]
        return np.r_[0, missed[::-1]], np.r_[0, counted.pr_curve()[0][::-1]]


@mistake("equal-rates-merged", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Each array holds every rate only once, so the two no longer pair up into points. It is the
    scores that must be distinct; a rate stays the same while the other one moves."""
    return [np.unique(rates) for rates in right(y_true, scores)]


@mistake("fp-from-precision", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """The false positive rate is `nan` until the first positive is found, as when FP is worked out
    from a precision of 0. Count the false positives directly."""
    fpr, tpr = right(y_true, scores)
    return np.where((tpr == 0) & (fpr > 0), np.nan, fpr), tpr


for start in 0, 1:

    @mistake("specificity-for-fpr", ROC)
    def _(y_true: NDArray, scores: NDArray, start: int = start) -> Any:
        """Your first array is the share of negatives that are rejected, the specificity. The false
        positive rate is the share that are wrongly accepted."""
        fpr, tpr = sweep(y_true, scores).roc_points()
        return np.r_[start, 1 - fpr[1:]], tpr


@mistake("counts-not-rates", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """You return the counts FP and TP. Rates divide each count by the size of its class."""
    fpr, tpr = right(y_true, scores)
    return fpr * np.sum(y_true == 0), tpr * np.sum(y_true)


@mistake("roc-axes-swapped", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """The two rates have changed places, which mirrors the curve in the diagonal. The false
    positive rate, the x-axis, comes first."""
    fpr, tpr = right(y_true, scores)
    return tpr, fpr


for top in [], [np.inf]:

    @mistake("thresholds-returned-too", ROC)
    def _(right: Callable, y_true: NDArray, scores: NDArray, top: list = top) -> Any:
        """You return the thresholds as a third array, as scikit-learn does. This function returns
        only the two rates."""
        return *right(y_true, scores), np.r_[top, np.unique(scores)[::-1]]


@mistake("list-of-points", ROC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """You return a pair for each point. The contract asks for two arrays: all the false positive
    rates, then all the true positive rates."""
    return np.transpose(right(y_true, scores))


@mistake("banned-shortcut", ROC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """It calls `sklearn.metrics`, which is what this exercise asks you to build. Your own
    confusion matrix has the counts for both rates."""
    return roc_curve(y_true, scores, drop_intermediate=False)[:2]
