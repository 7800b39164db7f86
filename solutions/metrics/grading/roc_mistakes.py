"""Known mistakes in the ROC curve and the area under it."""

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from autograder.checks.spec import mistake

from .curve_checks import AUC, ROC
from .sweeps import sweep

# roc_points


@mistake("roc-no-origin", ROC)
def _(right, y_true, scores):
    """The point (0, 0) is missing. Even the highest score calls some row positive, so no score
    gives that point: it stands for a threshold above them all."""
    return [rates[1:] for rates in right(y_true, scores)]


@mistake("roc-no-end", ROC)
def _(right, y_true, scores):
    """The curve stops short of (1, 1). At the lowest score every row should be positive; a `>`
    where "at least" is meant, or a loop that ends early, leaves the last rows out."""
    return [rates[:-1] for rates in right(y_true, scores)]


@mistake("roc-no-end", ROC)
def _(right, y_true, scores):
    return [np.r_[0, rates[:-1]] for rates in right(y_true, scores)]


for before, after in ([], [1]), ([0], []), ([0], [1]):

    @mistake("roc-end-repeated", ROC)
    def _(right, y_true, scores, before=before, after=after):
        """An end point occurs twice. Only (0, 0) needs adding, and only once; with the rule "at
        least the threshold", the lowest score gives (1, 1) by itself."""
        return [np.r_[before, rates, after] for rates in right(y_true, scores)]


@mistake("roc-starts-at-one", ROC)
def _(y_true, scores):
    """Your first point comes from a threshold of 1, which is not above every score. Scores can be
    any real numbers, but the curve always starts at (0, 0)."""
    return sweep(y_true, scores, np.r_[np.unique(scores), 1]).roc_points()[:, 1:]


@mistake("roc-reversed", ROC)
def _(right, y_true, scores):
    """Your points go from the lowest threshold to the highest, so the curve runs backwards. Start
    at (0, 0) and come down from the highest score."""
    return [rates[::-1] for rates in right(y_true, scores)]


@mistake("roc-reversed", ROC)
def _(right, y_true, scores):
    return [np.r_[0, rates[:0:-1]] for rates in right(y_true, scores)]


@mistake("roc-corners-only", ROC)
def _(right, y_true, scores):
    """Points on a straight stretch are left out. The picture is the same, but the contract asks
    for one point for every distinct score."""
    points = np.array(right(y_true, scores))
    bends = np.abs(np.diff(points[:, 1:], 2)).max(axis=0, initial=0) > 1e-9
    return points[:, np.r_[True, True, bends, True][: points.shape[1]]]


@mistake("fpr-of-all-rows", ROC)
def _(right, y_true, scores):
    """A rate is divided by the number of all rows, so it never reaches 1. Each rate is a share of
    one class."""
    fpr, tpr = right(y_true, scores)
    return fpr * np.mean(y_true == 0), tpr


@mistake("fpr-of-all-rows", ROC)
def _(right, y_true, scores):
    fpr, tpr = right(y_true, scores)
    return fpr * np.mean(y_true == 0), tpr * np.mean(y_true)


@mistake("fpr-of-positives", ROC)
def _(right, y_true, scores):
    """You divide the false positives by the number of positives. A false positive is a negative
    row, so the rate is a share of the negatives."""
    fpr, tpr = right(y_true, scores)
    return fpr * np.sum(y_true == 0) / np.sum(y_true), tpr


@mistake("fpr-of-predictions", ROC)
def _(y_true, scores):
    """Your false positive rate is FP / (FP + TP), which is one minus the precision. It should be a
    share of the rows that are truly negative."""
    precisions, recalls, _ = sweep(y_true, scores).pr_curve()
    return np.r_[0, 1 - precisions[::-1]], np.r_[0, recalls[::-1]]


@mistake("precision-for-tpr", ROC)
def _(y_true, scores):
    """Your true positive rate is the precision. It should be the recall: a share of the rows that
    are truly positive."""
    counted = sweep(y_true, scores)
    return counted.roc_points()[0], np.r_[0, counted.pr_curve()[0][::-1]]


for start in 0, 1:

    @mistake("specificity-for-fpr", ROC)
    def _(y_true, scores, start=start):
        """Your first array is the share of negatives that are rejected, the specificity. The false
        positive rate is the share that are wrongly accepted."""
        fpr, tpr = sweep(y_true, scores).roc_points()
        return np.r_[start, 1 - fpr[1:]], tpr


@mistake("counts-not-rates", ROC)
def _(right, y_true, scores):
    """You return the counts FP and TP. Rates divide each count by the size of its class."""
    fpr, tpr = right(y_true, scores)
    return fpr * np.sum(y_true == 0), tpr * np.sum(y_true)


@mistake("roc-axes-swapped", ROC)
def _(right, y_true, scores):
    """The two rates have changed places, which mirrors the curve in the diagonal. The false
    positive rate, the x-axis, comes first."""
    fpr, tpr = right(y_true, scores)
    return tpr, fpr


for top in [], [np.inf]:

    @mistake("thresholds-returned-too", ROC)
    def _(right, y_true, scores, top=top):
        """You return the thresholds as a third array, as scikit-learn does. This function returns
        only the two rates."""
        return *right(y_true, scores), np.r_[top, np.unique(scores)[::-1]]


@mistake("list-of-points", ROC)
def _(right, y_true, scores):
    """You return a pair for each point. The contract asks for two arrays: all the false positive
    rates, then all the true positive rates."""
    return np.transpose(right(y_true, scores))


@mistake("banned-shortcut", ROC)
def _(y_true, scores):
    """It calls `sklearn.metrics`, which is what this exercise asks you to build. Your own
    confusion matrix has the counts for both rates."""
    return roc_curve(y_true, scores, drop_intermediate=False)[:2]


# roc_auc


@mistake("trapz-dropped", AUC, error="trapz")
def _(y_true, scores):
    """NumPy 2.4 has dropped `np.trapz`, which most tutorials still use. The same function is now
    called `np.trapezoid`."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    return np.trapz(tpr, fpr)


@mistake("roc-no-origin", AUC, see="roc-curve")
def _(y_true, scores):
    """The first trapezoid, which starts at (0, 0), is missing. That shows when a positive and a
    negative share the highest score."""
    return sweep(y_true, scores).roc_auc(slice(1, None))


@mistake("roc-no-end", AUC, see="roc-curve")
def _(y_true, scores):
    """The last trapezoid, which ends at (1, 1), is missing. Look for a `>` where "at least" is
    meant, or for a loop that ends one step early."""
    return sweep(y_true, scores).roc_auc(slice(-1))


@mistake("roc-no-end", AUC)
def _(y_true, scores):
    return sweep(y_true, scores).roc_auc(slice(1, -1))


for side in slice(1, None), slice(-1):

    @mistake("rectangles-not-trapezoids", AUC)
    def _(y_true, scores, side=side):
        """Where a positive and a negative are tied, you give the pair full credit or none, as
        rectangles do. The curve slopes there: a trapezoid uses the mean of its two heights."""
        fpr, tpr = sweep(y_true, scores).roc_points()
        return np.diff(fpr) @ tpr[side]


for area in np.trapezoid, np.mean, lambda tpr: np.trapezoid(tpr) / (len(tpr) - 1):

    @mistake("widths-ignored", AUC)
    def _(y_true, scores, area=area):
        """Every step of the curve gets the same width. A step is as wide as its change in the
        false positive rate, which is often zero."""
        return area(sweep(y_true, scores).roc_points()[1])


@mistake("triangles-only", AUC)
def _(y_true, scores):
    """You use the difference between a step's two heights, which gives only the triangle on top.
    A trapezoid's area uses their mean."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    return np.diff(fpr) @ np.diff(tpr) / 2


@mistake("upright-steps-merged", AUC)
def _(y_true, scores):
    """Points with the same false positive rate are merged, so the curve's upright steps become
    slopes. Keep every point, in the order that `roc_points` gives."""
    fpr, tpr = sweep(y_true, scores).roc_points()
    distinct, first = np.unique(fpr, return_index=True)
    return np.trapezoid(tpr[first], distinct)


@mistake("area-doubled", AUC)
def _(right, y_true, scores):
    """Your area is twice the right one. A trapezoid's height is the mean of its two sides, not
    their sum."""
    return 2 * right(y_true, scores)


@mistake("roc-axes-swapped", AUC)
def _(right, y_true, scores):
    """You get the area *above* the curve, one minus the AUC, as when the two rates change places.
    The false positive rate is x, and `np.trapezoid` takes y first."""
    return 1 - right(y_true, scores)


for points in slice(1, None), slice(-1):

    @mistake("roc-axes-swapped", AUC)
    def _(y_true, scores, points=points):
        return np.trapezoid(*sweep(y_true, scores).roc_points()[:, points])


@mistake("area-negative", AUC)
def _(right, y_true, scores):
    """Your area has the right size but is negative, so its widths are. Go along the curve from
    (0, 0) to (1, 1), and subtract each earlier point from the later one."""
    return -right(y_true, scores)


@mistake("area-never-below-half", AUC)
def _(right, y_true, scores):
    """An area below 0.5 is flipped to above it. A classifier can be worse than guessing, and its
    AUC should say so."""
    area = right(y_true, scores)
    return max(area, 1 - area)


@mistake("banned-shortcut", AUC)
def _(y_true, scores):
    """It calls `sklearn.metrics`, which this assignment asks you to build; that includes its `auc`.
    NumPy's functions are allowed."""
    return roc_auc_score(y_true, scores)
