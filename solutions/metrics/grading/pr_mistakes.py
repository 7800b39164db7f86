"""Known mistakes in the precision-recall curve and in choosing a threshold from it."""

import numpy as np
from sklearn.metrics import precision_recall_curve

from autograder.checks.spec import mistake

from .curve_checks import PR_CURVE, THRESHOLD
from .sweeps import sweep, sweep_mistake

# pr_curve


@sweep_mistake("strict-threshold", PR_CURVE, THRESHOLD, see="threshold-rule")
def _(y_true, scores):
    """At each threshold, the rows with exactly that score are left out, so the highest threshold
    selects nothing. A row is positive when its score is *at least* the threshold."""
    return sweep(y_true, scores, passes=np.greater)


for undefined in 1, np.nan:

    @mistake("strict-threshold", PR_CURVE)
    def _(y_true, scores, undefined=undefined):
        return sweep(y_true, scores, passes=np.greater).pr_curve(undefined)


@mistake("strict-threshold", PR_CURVE, THRESHOLD, error="ZeroDivisionError")
def _(y_true, scores, *target):
    return 0 / int(np.sum(scores > scores.max()))


@sweep_mistake("stops-at-full-recall", PR_CURVE, THRESHOLD)
def _(y_true, scores):
    """You stop once every positive has been found. The scores below that are thresholds too."""
    return sweep(y_true, scores, np.unique(scores[scores >= scores[y_true == 1].min()]))


@sweep_mistake("positive-scores-only", PR_CURVE, THRESHOLD)
def _(y_true, scores):
    """Only the scores of the positive rows are tried as thresholds. Every distinct score is one,
    whatever its row's label."""
    return sweep(y_true, scores, np.unique(scores[y_true == 1]))


for kept in slice(1, None), slice(-1):

    @mistake("end-threshold-lost", PR_CURVE)
    def _(right, y_true, scores, kept=kept):
        """The entry for the lowest or the highest score is missing. Check both ends of your loop
        or slice."""
        return [values[kept] for values in right(y_true, scores)]


for closing in [], [np.inf]:

    @mistake("closing-point-added", PR_CURVE)
    def _(right, y_true, scores, closing=closing):
        """You add a point with recall 0, as scikit-learn does for plotting. It belongs to no
        score. Here all three arrays have one entry for each distinct score and no other."""
        precisions, recalls, thresholds = right(y_true, scores)
        return np.r_[precisions, 1], np.r_[recalls, 0], np.r_[thresholds, closing]


for precision in 0, 1:

    @mistake("closing-point-added", PR_CURVE)
    def _(y_true, scores, precision=precision):
        beyond = np.r_[np.unique(scores), scores.max() + 1]
        return sweep(y_true, scores, beyond).pr_curve(precision)


@mistake("precision-smoothed", PR_CURVE)
def _(y_true, scores):
    """Your precision never falls as the threshold rises: each value is replaced by the best so
    far. Real precision does dip, and the curve should show it."""
    precisions, recalls, thresholds = sweep(y_true, scores).pr_curve()
    return np.maximum.accumulate(precisions), recalls, thresholds


@mistake("recall-of-all-rows", PR_CURVE)
def _(right, y_true, scores):
    """Your recall divides by the number of all rows. It is a share of the positive rows, so it is
    1 at the lowest threshold."""
    precisions, recalls, thresholds = right(y_true, scores)
    return precisions, recalls * y_true.mean(), thresholds


@mistake("precision-recall-swapped", PR_CURVE)
def _(right, y_true, scores):
    """Precisions and recalls have changed places. Plots put recall first, on the x-axis, but this
    function returns the precisions first. Check too the order of any arguments that you pass on."""
    precisions, recalls, thresholds = right(y_true, scores)
    return recalls, precisions, thresholds


@mistake("thresholds-first", PR_CURVE)
def _(right, y_true, scores):
    """The thresholds come first in your result. The order is precisions, recalls, thresholds."""
    precisions, recalls, thresholds = right(y_true, scores)
    return thresholds, precisions, recalls


@mistake("thresholds-descending", PR_CURVE)
def _(right, y_true, scores):
    """Your entries run from the highest threshold to the lowest. For this curve they ascend."""
    return [values[::-1] for values in right(y_true, scores)]


for reversed_parts in (0, 1), (2,):

    @mistake("arrays-out-of-step", PR_CURVE)
    def _(y_true, scores, parts=reversed_parts):
        """Your thresholds run in one direction and your precisions and recalls in the other. Entry
        `i` of all three must describe the same threshold, and the thresholds ascend."""
        curve = sweep(y_true, scores).pr_curve()
        return [values[::-1] if i in parts else values for i, values in enumerate(curve)]


@mistake("thresholds-not-returned", PR_CURVE)
def _(right, y_true, scores):
    """You return two arrays. The thresholds are the third."""
    return right(y_true, scores)[:2]


@mistake("list-of-points", PR_CURVE)
def _(right, y_true, scores):
    """You return a triple for each threshold. The contract asks for three arrays: all the
    precisions, all the recalls and all the thresholds."""
    return np.transpose(right(y_true, scores))


@mistake("banned-shortcut", PR_CURVE)
def _(y_true, scores):
    """It calls `sklearn.metrics`, which is what this exercise asks you to build. Your own earlier
    functions can do the work at each threshold."""
    precisions, recalls, thresholds = precision_recall_curve(y_true, scores)
    return precisions[:-1], recalls[:-1], thresholds


# threshold_for_precision


def candidates(y_true, scores, target):
    """The curve, and the positions on it that reach the target."""
    precisions, recalls, thresholds = sweep(y_true, scores).pr_curve()
    if precisions.max() < target:
        raise ValueError("no threshold")
    return precisions, recalls, thresholds, np.flatnonzero(precisions >= target)


@mistake("target-must-be-exceeded", THRESHOLD)
def _(right, y_true, scores, target):
    """A precision that equals the target is passed over, though "at least" includes it. Look for a
    `>`, or for a small number added to precision's denominator."""
    return right(y_true, scores, target + 1e-9)


@mistake("target-must-be-exceeded", THRESHOLD)
def _(right, y_true, scores, target):
    return right(y_true, scores, target * (1 + 1e-9))


@mistake("target-must-be-met-exactly", THRESHOLD)
def _(y_true, scores, target):
    """Only a precision exactly equal to the target is accepted. A higher one is good enough too."""
    precisions, _, thresholds = sweep(y_true, scores).pr_curve()
    return thresholds[precisions == target].min()


@mistake("highest-threshold", THRESHOLD)
def _(y_true, scores, target):
    """You return the highest threshold that reaches the target. The lowest is wanted, because it
    keeps the most recall."""
    _, _, thresholds, reaching = candidates(y_true, scores, target)
    return thresholds[reaching[-1]]


@mistake("best-precision", THRESHOLD)
def _(y_true, scores, target):
    """You return the threshold with the best precision. Any precision that reaches the target is
    good enough, and of those thresholds the lowest wins."""
    precisions, _, thresholds, _ = candidates(y_true, scores, target)
    return thresholds[precisions.argmax()]


@mistake("nearest-precision", THRESHOLD)
def _(y_true, scores, target):
    """You pick the precision that is nearest to the target. It must be at least the target, and
    among those it is the threshold that should be lowest, not the precision."""
    precisions, _, thresholds, _ = candidates(y_true, scores, target)
    return thresholds[np.abs(precisions - target).argmin()]


@mistake("nearest-precision", THRESHOLD)
def _(y_true, scores, target):
    precisions, _, thresholds = sweep(y_true, scores).pr_curve()
    return thresholds[np.abs(precisions - target).argmin()]


@mistake("nearest-precision", THRESHOLD)
def _(y_true, scores, target):
    precisions, _, thresholds, reaching = candidates(y_true, scores, target)
    return thresholds[reaching[precisions[reaching].argmin()]]


@mistake("precision-assumed-sorted", THRESHOLD)
def _(y_true, scores, target):
    """Your search assumes that precision only rises with the threshold, as a binary search does, or
    a loop that stops at the first shortfall. Precision can dip and recover: look at every one."""
    precisions, _, thresholds, _ = candidates(y_true, scores, target)
    return thresholds[np.searchsorted(precisions, target)]


@mistake("precision-assumed-sorted", THRESHOLD)
def _(y_true, scores, target):
    precisions, _, thresholds = sweep(y_true, scores).pr_curve()
    return thresholds[np.searchsorted(precisions, target) :].min()


@mistake("precision-assumed-sorted", THRESHOLD)
def _(y_true, scores, target):
    precisions, _, thresholds = sweep(y_true, scores).pr_curve()
    return thresholds[np.logical_and.accumulate(precisions[::-1] >= target)[::-1]].min()


@mistake("recall-targeted", THRESHOLD)
def _(y_true, scores, target):
    """You compare the target with the recalls. `pr_curve` returns the precisions first."""
    _, recalls, thresholds = sweep(y_true, scores).pr_curve()
    return thresholds[recalls >= target].min()


for part in 0, 1:

    @mistake("threshold-not-returned", THRESHOLD)
    def _(y_true, scores, target, part=part):
        """You find the right entry of the curve, but return its position, precision or recall.
        Return the threshold that stands there."""
        *curve, reaching = candidates(y_true, scores, target)
        return curve[part][reaching[0]]


@mistake("threshold-not-returned", THRESHOLD)
def _(y_true, scores, target):
    return candidates(y_true, scores, target)[3][0]


@mistake("position-in-unsorted-scores", THRESHOLD)
def _(y_true, scores, target):
    """You find the right position on the curve, but look it up in `scores`. Positions on the curve
    belong to its thresholds, which are sorted and distinct."""
    return scores[candidates(y_true, scores, target)[3][0]]


@mistake("all-thresholds-returned", THRESHOLD)
def _(y_true, scores, target):
    """You return every threshold that reaches the target. Return one number: the lowest."""
    _, _, thresholds, reaching = candidates(y_true, scores, target)
    return thresholds[reaching]


@mistake("zero-threshold-rejected", THRESHOLD)
def _(right, y_true, scores, target):
    """A threshold of 0 is taken for "none found". In an `if`, the number 0 counts as false, and
    `any` looks at values, not at whether there are some."""
    threshold = right(y_true, scores, target)
    if not threshold:
        raise ValueError("no threshold")
    return threshold


@mistake("first-position-rejected", THRESHOLD)
def _(right, y_true, scores, target):
    """It raises an error when the very lowest score qualifies. Position 0 is a real answer, so it
    cannot also stand for "none found"."""
    threshold = right(y_true, scores, target)
    if threshold == scores.min():
        raise ValueError("no threshold")
    return threshold


@mistake("unreachable-gives-lowest", THRESHOLD)
def _(right, y_true, scores, target):
    """When no threshold reaches the target you return the lowest score. `np.argmax` of an array
    that is all `False` is 0, with no complaint. Test for that case and raise `ValueError`."""
    try:
        return right(y_true, scores, target)
    except ValueError:
        return scores.min()


for fallback in np.max, *(lambda _, x=x: x for x in (None, np.nan, np.inf, 0, -1, ValueError())):

    @mistake("unreachable-not-raised", THRESHOLD)
    def _(right, y_true, scores, target, fallback=fallback):
        """When no threshold reaches the target you return something anyway, which a caller could
        take for an answer. The contract asks you to `raise` a `ValueError`."""
        try:
            return right(y_true, scores, target)
        except ValueError:
            return fallback(scores)


@mistake(
    "unreachable-wrong-error",
    THRESHOLD,
    error="^(IndexError|StopIteration|Exception|RuntimeError|AssertionError|UnboundLocalError)",
)
def _(right, y_true, scores, target):
    """When no threshold reaches the target it stops with another kind of error. Test for that case
    yourself and raise `ValueError`, which is what a caller will catch."""
    try:
        return right(y_true, scores, target)
    except ValueError:
        return scores[:0][0]


for digits in 2, 3, 4:

    @mistake("precision-rounded", THRESHOLD)
    def _(y_true, scores, target, digits=digits):
        """A precision just short of the target is accepted, as if it had been rounded. Compare the
        numbers as they are."""
        precisions, _, thresholds = sweep(y_true, scores).pr_curve()
        return thresholds[precisions.round(digits) >= target].min()


@mistake("banned-shortcut", THRESHOLD)
def _(y_true, scores, target):
    """It calls `sklearn.metrics`, which this assignment asks you to build. Your own `pr_curve` has
    all that you need."""
    precisions, _, thresholds = precision_recall_curve(y_true, scores)
    return thresholds[precisions[:-1] >= target].min()
