"""Known mistakes in the precision-recall curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

from autograder.checks import mistake

from .checks_curves import PR_CURVE, THRESHOLD
from .sweeps import Sweep, sweep, sweep_mistake


@sweep_mistake("strict-threshold", PR_CURVE, THRESHOLD, see="threshold-rule")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """Your highest threshold selects no row, as happens when `>` leaves out the rows with exactly
    that score. A row is positive when its score is at least the threshold."""
    return sweep(y_true, scores, passes=np.greater)


for undefined in 1, np.nan:

    @mistake("strict-threshold", PR_CURVE)
    def _(y_true: NDArray, scores: NDArray, undefined: float = undefined) -> Any:
        return sweep(y_true, scores, passes=np.greater).pr_curve(undefined)


@mistake("strict-threshold", PR_CURVE, THRESHOLD, error="ZeroDivisionError", line="^(?!.*recall)")
def _(y_true: NDArray, scores: NDArray, *target: float) -> Any:
    return 0 / int(np.sum(scores > scores.max()))


@sweep_mistake("stops-at-full-recall", PR_CURVE, THRESHOLD)
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """You stop once every positive has been found. The scores below that are thresholds too."""
    return sweep(y_true, scores, np.unique(scores[scores >= scores[y_true == 1].min()]))


@sweep_mistake("thresholds-between-scores", PR_CURVE, THRESHOLD)
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """Your thresholds lie between the scores, as midpoints or percentiles do. Here the thresholds
    are the distinct scores themselves."""
    distinct = np.unique(scores)
    return sweep(y_true, scores, (distinct[1:] + distinct[:-1]) / 2)


@sweep_mistake("positive-scores-only", PR_CURVE, THRESHOLD)
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """Only the scores of the positive rows are tried as thresholds. Every distinct score is one,
    whatever its row's label, and even if it adds nothing to the recall."""
    return sweep(y_true, scores, np.unique(scores[y_true == 1]))


for kept in slice(1, None), slice(-1):

    @mistake("end-threshold-lost", PR_CURVE)
    def _(right: Callable, y_true: NDArray, scores: NDArray, kept: Any = kept) -> Any:
        """The entry for the lowest or the highest score is missing. Check both ends of your loop
        or slice."""
        return [values[kept] for values in right(y_true, scores)]


for closing in [], [np.inf]:

    @mistake("closing-point-added", PR_CURVE)
    def _(right: Callable, y_true: NDArray, scores: NDArray, closing: list = closing) -> Any:
        """You add a point with recall 0, as scikit-learn does for plotting. It belongs to no
        score. Here all three arrays have one entry for each distinct score and no other."""
        precisions, recalls, thresholds = right(y_true, scores)
        return np.r_[precisions, 1], np.r_[recalls, 0], np.r_[thresholds, closing]


for precision in 0, 1:

    @mistake("closing-point-added", PR_CURVE)
    def _(y_true: NDArray, scores: NDArray, precision: int = precision) -> Any:
        beyond = np.r_[np.unique(scores), scores.max() + 1]
        return sweep(y_true, scores, beyond).pr_curve(precision)


@mistake("precision-smoothed", PR_CURVE)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Your precision never falls as the threshold rises: each value is replaced by the best so
    far. Real precision does dip, and the curve should show it."""
    precisions, recalls, thresholds = sweep(y_true, scores).pr_curve()
    return np.maximum.accumulate(precisions), recalls, thresholds


@mistake("recall-of-all-rows", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your recall divides by the number of all rows. It is a share of the positive rows, so it is
    1 at the lowest threshold."""
    precisions, recalls, thresholds = right(y_true, scores)
    return precisions, recalls * y_true.mean(), thresholds


@mistake("counts-carried-over", PR_CURVE)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """Each threshold starts with the counts of the thresholds before it. Set the counts back to
    zero inside the loop over the thresholds."""
    counted = sweep(y_true, scores)
    tp, fp = counted.tp.cumsum(), counted.fp.cumsum()
    return tp / (tp + fp), tp / (y_true.sum() * np.arange(1, len(tp) + 1)), counted.thresholds


@mistake("scores-as-thresholds", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your third array is `scores` as it came. Return the thresholds that you tried, so that the
    three arrays line up."""
    return *right(y_true, scores)[:2], scores


@mistake("position-as-threshold", PR_CURVE)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """You compare the scores with 0, 1, 2 and so on: the loop's counter, not the threshold that
    stands at that position."""
    thresholds = np.unique(scores)
    return *sweep(y_true, scores, np.arange(len(thresholds))).pr_curve()[:2], thresholds


for entries, tried in (slice(1), slice(None)), (slice(1), slice(1)), (slice(-1, None), slice(None)):

    @mistake("one-threshold-only", PR_CURVE)
    def _(y_true: NDArray, scores: NDArray, entries: Any = entries, tried: Any = tried) -> Any:
        """Only the first or the last threshold gets an entry. That happens, for example, when the
        `return` is inside the loop, or the lines that record an entry are outside it."""
        precisions, recalls, thresholds = sweep(y_true, scores).pr_curve()
        return precisions[entries], recalls[entries], thresholds[tried]


@mistake("precision-recall-swapped", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Precisions and recalls have changed places. Plots put recall first, on the x-axis, but this
    function returns the precisions first. Check too the order of any arguments that you pass on."""
    precisions, recalls, thresholds = right(y_true, scores)
    return recalls, precisions, thresholds


@mistake("thresholds-first", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """The thresholds come first in your result. The order is precisions, recalls, thresholds."""
    precisions, recalls, thresholds = right(y_true, scores)
    return thresholds, precisions, recalls


@mistake("thresholds-descending", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """Your entries run from the highest threshold to the lowest. For this curve they ascend."""
    return [values[::-1] for values in right(y_true, scores)]


for reversed_parts in (0, 1), (2,):

    @mistake("arrays-out-of-step", PR_CURVE)
    def _(y_true: NDArray, scores: NDArray, parts: tuple = reversed_parts) -> Any:
        """Your three arrays are reversed or sorted separately, so they no longer line up. Entry
        `i` of all three must describe the same threshold, and the thresholds ascend."""
        curve = sweep(y_true, scores).pr_curve()
        return [values[::-1] if i in parts else values for i, values in enumerate(curve)]


@mistake("arrays-out-of-step", PR_CURVE)
def _(y_true: NDArray, scores: NDArray) -> Any:
    return np.sort(sweep(y_true, scores).pr_curve())


@mistake("thresholds-not-returned", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """You return two arrays. The thresholds are the third."""
    return right(y_true, scores)[:2]


@mistake("list-of-points", PR_CURVE)
def _(right: Callable, y_true: NDArray, scores: NDArray) -> Any:
    """You return a triple for each threshold. The contract asks for three arrays: all the
    precisions, all the recalls and all the thresholds."""
    return np.transpose(right(y_true, scores))


@mistake("banned-shortcut", PR_CURVE)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """It calls `sklearn.metrics`, which is what this exercise asks you to build. Your own earlier
    functions can do the work at each threshold."""
    precisions, recalls, thresholds = precision_recall_curve(y_true, scores)
    return precisions[:-1], recalls[:-1], thresholds
