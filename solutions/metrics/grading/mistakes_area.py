"""Known mistakes in the area under the ROC curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from autograder.checks import mistake

from .checks_curves import AUC
from .sweeps import sweep


@mistake("trapz-dropped", AUC, error="no attribute 'trapz'")
def _(y_true: NDArray, scores: NDArray) -> Any:
    """NumPy 2.4 has dropped `np.trapz`, which most tutorials still use. The same function is now
    called `np.trapezoid`."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    return np.trapz(tpr, fpr)  # type: ignore[attr-defined]


@mistake("roc-no-origin", AUC, see="roc-curve")
def _(y_true: NDArray, scores: NDArray) -> Any:
    """The first trapezoid, which starts at (0, 0), is missing. That shows when a positive and a
    negative share the highest score."""
    return sweep(y_true, scores).roc_auc(slice(1, None))


@mistake("roc-no-end", AUC, see="roc-curve")
def _(y_true: NDArray, scores: NDArray) -> Any:
    """The last trapezoid, which ends at (1, 1), is missing. That happens, for example, with a `>`
    where "at least" is meant, or a loop that ends one step early."""
    return sweep(y_true, scores).roc_auc(slice(-1))


@mistake("roc-no-end", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    return sweep(y_true, scores).roc_auc(slice(1, -1))


@mistake("roc-starts-at-one", AUC, see="roc-curve")
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Your curve starts from a threshold of 1, which is not above every score. Scores can be of any
    size, but the first trapezoid always starts at (0, 0)."""
    return sweep(y_true, scores, np.r_[np.unique(scores), 1]).roc_auc(slice(1, None))


for side in slice(1, None), slice(-1):

    @mistake("rectangles-not-trapezoids", AUC)
    def _(y_true: NDArray, scores: NDArray, side: slice = side) -> Any:
        """Where a positive and a negative are tied, you give the pair full credit or none, as
        rectangles do. The curve slopes there: a trapezoid uses the mean of its two heights."""
        fpr, tpr = sweep(y_true, scores).roc_points()
        return np.diff(fpr) @ tpr[side]


for area in (
    np.trapezoid,
    np.mean,
    lambda tpr: np.trapezoid(tpr) / len(tpr),
    lambda tpr: np.trapezoid(tpr) / (len(tpr) - 1),
):

    @mistake("widths-ignored", AUC)
    def _(y_true: NDArray, scores: NDArray, area: Callable = area) -> Any:
        """Every step of the curve gets the same width. A step is as wide as its change in the
        false positive rate, which is often zero."""
        return area(sweep(y_true, scores).roc_points()[1])


@mistake("triangles-only", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """You use the difference between a step's two heights, which gives only the triangle on top.
    A trapezoid's area uses their mean."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    return np.diff(fpr) @ np.diff(tpr) / 2


for start, end in (0.5, 1), (1, 0.5):

    @mistake("brackets-missing", AUC)
    def _(y_true: NDArray, scores: NDArray, start: float = start, end: float = end) -> Any:
        """Only one of a step's two heights is halved. Division comes before addition, so
        `a + b / 2` is not the mean of `a` and `b`."""
        fpr, tpr = sweep(y_true, scores).roc_points()
        return np.diff(fpr) @ (start * tpr[:-1] + end * tpr[1:])


for step in 0, -1:

    @mistake("one-step-only", AUC)
    def _(y_true: NDArray, scores: NDArray, step: int = step) -> Any:
        """Your result is the area of the first or the last step alone. It should be the total of
        all the steps."""
        fpr, tpr = sweep(y_true, scores).roc_points()
        return (np.diff(fpr) * (tpr[:-1] + tpr[1:]) / 2)[step]


@mistake("steps-not-summed", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """You return the area of every step. Add them up."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    return np.diff(fpr) * (tpr[:-1] + tpr[1:]) / 2


@mistake("inputs-as-curve", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """You treat the labels and the scores as the points of a curve. Get the ROC curve's points from
    them first."""
    return np.trapezoid(y_true, scores)


@mistake("first-step-wraps-round", AUC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your area is 0.5 too small. That happens, for example, in a loop from `i = 0`: there the
    index `i - 1` is the last point, which adds a step from (1, 1) back to (0, 0). There is one step
    fewer than there are points."""
    return right(y_true, scores) - 0.5


for sign in 1, -1:

    @mistake("area-under-pr-curve", AUC)
    def _(y_true: NDArray, scores: NDArray, sign: int = sign) -> Any:
        """This is the area under the precision-recall curve. Use the points of the ROC curve."""
        precisions, recalls, _ = sweep(y_true, scores).pr_curve()
        return sign * np.trapezoid(precisions, recalls)


@mistake("upright-steps-merged", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Points with the same false positive rate are merged, so the curve's upright steps become
    slopes. Keep every point, in the order that `roc_points` gives."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    distinct, first = np.unique(fpr, return_index=True)
    return np.trapezoid(tpr[first], distinct)


@mistake("area-doubled", AUC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your area is twice the right one. That happens, for example, when a trapezoid's two heights
    are added and not averaged."""
    return 2 * right(y_true, scores)


@mistake("roc-axes-swapped", AUC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """You get the area above the curve, one minus the AUC. That happens, for example, when the two
    rates change places: the false positive rate is x, and `np.trapezoid` takes y first."""
    return 1 - right(y_true, scores)


for points in slice(1, None), slice(-1):

    @mistake("roc-axes-swapped", AUC)
    def _(y_true: NDArray, scores: NDArray, points: slice = points) -> Any:
        return np.trapezoid(*sweep(y_true, scores).roc_points()[:, points])


@mistake("area-negative", AUC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your area is negative, as it is when the widths are. Go along the curve from (0, 0) to (1,
    1), and subtract each earlier point from the later one."""
    return -right(y_true, scores)


@mistake("area-never-below-half", AUC)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """An area below 0.5 is flipped to above it. A classifier can be worse than guessing, and its
    AUC should say so."""
    area = right(y_true, scores)
    return max(area, 1 - area)


@mistake("banned-shortcut", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """It calls `sklearn.metrics`, which this assignment asks you to build; that includes its `auc`.
    NumPy's functions are allowed."""
    return roc_auc_score(y_true, scores)
