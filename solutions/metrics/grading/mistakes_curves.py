"""Known mistakes that the curve exercises share: which thresholds are tried, and how."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import mistake

from .checks_curves import AUC, PR_CURVE, ROC, THRESHOLD
from .checks_outcomes import RATES
from .sweeps import Sweep, sweep, sweep_mistake

CURVES = PR_CURVE, THRESHOLD, ROC, AUC

for digits in 1, 2, 3, 4, 8:

    @mistake("scores-rounded", *CURVES)
    def _(
        right: Callable, y_true: NDArray, scores: NDArray, *target: float, digits: int = digits
    ) -> Any:
        """Scores that are close together are merged, as rounding merges them. Two scores are tied
        only if they are equal, so use them exactly as they come."""
        return right(y_true, scores.round(digits), *target)

    @sweep_mistake("scores-rounded")
    def _(y_true: NDArray, scores: NDArray, digits: int = digits) -> Sweep:
        return sweep(y_true, scores, np.unique(scores.round(digits)))


@sweep_mistake("scores-rounded")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    return sweep(y_true, scores.astype(np.float32))


# A whole curve takes room in the kit, and a symptom finds its other grids at grading.
for steps in 10, 11, 20, 21, 50, 100, 101, 200, 1000, 1001:
    affected = CURVES if steps in (100, 101, 1000) else (THRESHOLD, AUC)

    @sweep_mistake("threshold-grid", *affected)
    def _(y_true: NDArray, scores: NDArray, steps: int = steps) -> Sweep:
        """You try a fixed number of thresholds, such as an evenly spaced grid. However fine, it can
        step over scores. The thresholds are the distinct scores themselves, each one once."""
        return sweep(y_true, scores, np.linspace(0, 1, steps))

    @sweep_mistake("threshold-grid", *affected)
    def _(y_true: NDArray, scores: NDArray, steps: int = steps) -> Sweep:
        return sweep(y_true, scores, np.linspace(scores.min(), scores.max(), steps))


for step in 0.1, 0.05, 0.01:

    @sweep_mistake("threshold-grid", THRESHOLD, AUC)
    def _(y_true: NDArray, scores: NDArray, step: float = step) -> Sweep:
        return sweep(y_true, scores, np.arange(0, 1, step))


for most in 50, 100:

    @sweep_mistake("thresholds-thinned")
    def _(y_true: NDArray, scores: NDArray, most: int = most) -> Sweep:
        """Some of the distinct scores are skipped. Thinning them out saves time but changes the
        curve; every one of them is a threshold."""
        distinct = np.unique(scores)
        return sweep(y_true, scores, distinct[:: max(1, len(distinct) // most)])

    @sweep_mistake("thresholds-thinned", PR_CURVE, THRESHOLD, ROC)
    def _(y_true: NDArray, scores: NDArray, most: int = most) -> Sweep:
        distinct = np.unique(scores)
        kept = np.linspace(0, len(distinct) - 1, min(most, len(distinct))).astype(int)
        return sweep(y_true, scores, distinct[kept])


for stride in 2, 5, 10:

    @sweep_mistake("thresholds-thinned", *(CURVES if stride < 10 else (ROC, AUC)))
    def _(y_true: NDArray, scores: NDArray, stride: int = stride) -> Sweep:
        return sweep(y_true, scores, np.unique(scores)[::stride])


# Orders in which a sort may leave the rows, from the highest score down. With tied rows sorted by
# their labels, the area is that of rectangles, and is named so.
for descending, *areas in (
    (lambda y_true, scores: np.argsort(-scores, kind="stable"), AUC),
    (lambda y_true, scores: np.argsort(scores, kind="stable")[::-1], AUC),
    (lambda y_true, scores: np.lexsort((y_true, scores))[::-1],),
    (lambda y_true, scores: np.lexsort((y_true, -scores)),),
):

    @sweep_mistake("ties-split", PR_CURVE, THRESHOLD, ROC, *areas)
    def _(y_true: NDArray, scores: NDArray, descending: Callable = descending) -> Sweep:
        """You step through the sorted rows one at a time, and so part rows that have the same
        score. No threshold can do that: tied rows become positive together, in one step."""
        order = descending(y_true, scores)
        tp, fp = np.cumsum(y_true[order] == 1), np.cumsum(y_true[order] == 0)
        return Sweep(scores[order][::-1], tp[::-1], fp[::-1], y_true)

    @sweep_mistake("ties-cut-short", PR_CURVE, ROC, AUC)
    def _(y_true: NDArray, scores: NDArray, descending: Callable = descending) -> Sweep:
        """Of the rows that share a score, only the first is counted at that threshold. All of them
        pass it, so read your running counts at the end of each tie, not at its start."""
        order = descending(y_true, scores)
        thresholds, first = np.unique(scores[order], return_index=True)
        tp, fp = np.cumsum(y_true[order] == 1), np.cumsum(y_true[order] == 0)
        return Sweep(thresholds, tp[first], fp[first], y_true)


@sweep_mistake("thresholds-repeated", PR_CURVE, ROC)
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """A score that occurs twice is used as a threshold twice. There is one entry for each
    distinct score."""
    return sweep(y_true, scores, np.sort(scores))


def in_order_of(listed: Iterable[float], thresholds: NDArray) -> NDArray:
    """The positions in `thresholds`, with or without repeats, in the order of the listed scores."""
    places: dict[float, list[int]] = {}
    for position, threshold in enumerate(thresholds):
        places.setdefault(threshold, []).append(position)
    return np.array([places[score].pop() for score in listed if places.get(score)])


# These only reorder a curve. A threshold for each row, in the rows' order, is two mistakes.
for listed in lambda scores: scores, lambda scores: scores[::-1], set:

    @mistake("thresholds-unsorted", PR_CURVE)
    def _(right: Callable, y_true: NDArray, scores: NDArray, listed: Callable = listed) -> Any:
        """Your thresholds are not in order, so the curve jumps back and forth. Scores come in any
        order, and a `set` has none; sort them first."""
        curve = np.array(right(y_true, scores))
        return curve[:, in_order_of(listed(scores), curve[2])]

    @mistake("thresholds-unsorted", ROC)
    def _(right: Callable, y_true: NDArray, scores: NDArray, listed: Callable = listed) -> Any:
        """Your points are not in the order of their thresholds. Scores come in any order, and a
        `set` has none; sort them first, from the highest to the lowest."""
        curve = np.array(right(y_true, scores))
        thresholds = np.sort(scores) if curve.shape[1] > len(scores) else np.unique(scores)
        return curve[:, [0, *(1 + in_order_of(listed(scores), thresholds[::-1]))]]


for listed in lambda scores: scores, lambda scores: scores[::-1], dict.fromkeys, set:

    @sweep_mistake("thresholds-unsorted", AUC)
    def _(y_true: NDArray, scores: NDArray, listed: Callable = listed) -> Sweep:
        """Your thresholds are not in order, so the curve jumps back and forth. Scores come in any
        order, and a `set` has none; sort them first."""
        return sweep(y_true, scores, np.array(list(listed(scores))))


@sweep_mistake("labels-left-unsorted")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """The scores are sorted but the labels are not, so each label is paired with another row's
    score. Reorder both in the same way; `np.argsort` gives you that order."""
    return sweep(y_true, np.sort(scores))


@sweep_mistake("labels-left-unsorted")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    return sweep(y_true, np.sort(scores)[::-1])


for cut in 0, 0.5:

    @sweep_mistake("hard-labels-as-scores", see="decision-scores")
    def _(y_true: NDArray, scores: NDArray, cut: float = cut) -> Sweep:
        """The scores are first turned into yes-or-no predictions, which leaves only two distinct
        values to try. A curve needs the scores themselves."""
        return sweep(y_true, (scores >= cut).astype(float))


@sweep_mistake("low-scores-positive", PR_CURVE, THRESHOLD, ROC, see="threshold-rule")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """Rows at or below the threshold are counted as positive. It is the high scores that stand
    for the positive class; check your comparison, or the direction of your sort."""
    return sweep(y_true, scores, passes=np.less_equal)


@sweep_mistake("equal-scores-only", PR_CURVE, THRESHOLD, ROC, see="threshold-rule")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """At each threshold, only the rows with exactly that score are positive. So are all the rows
    with a higher one."""
    return sweep(y_true, scores, passes=np.equal)


for start in [], [0]:

    @mistake("appended-values-lost", PR_CURVE, ROC)
    def _(right: Callable, y_true: NDArray, scores: NDArray, start: list = start) -> Any:
        """Your first two arrays never grow. That happens, for example, when the result of
        `np.append` is not kept: unlike a list's `append`, it returns a new array."""
        return start, start, *right(y_true, scores)[2:]


@sweep_mistake("tilde-on-integers")
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """It works for bool labels but not for 0/1, just as when `~` is applied to integers. There it
    flips bits and does not mean "not": `~0` is -1 and `~1` is -2."""
    counted = sweep(y_true, scores)
    fp = (scores >= counted.thresholds[:, None]) @ (~y_true).astype(int)
    return Sweep(counted.thresholds, counted.tp, fp, y_true)


def roc_with_tilde(y_true: NDArray, scores: NDArray, both: Callable) -> Any:
    called = scores >= np.r_[np.inf, np.unique(scores)[::-1]][:, None]
    return [both(called, members).sum(axis=1) / members.sum() for members in (~y_true, y_true)]


for both in np.bitwise_and, np.multiply:

    @mistake("tilde-on-integers", ROC)
    def _(y_true: NDArray, scores: NDArray, both: Callable = both) -> Any:
        return roc_with_tilde(y_true, scores, both)

    @mistake("tilde-on-integers", AUC)
    def _(y_true: NDArray, scores: NDArray, both: Callable = both) -> Any:
        return np.trapezoid(*roc_with_tilde(y_true, scores, both)[::-1])


@sweep_mistake("integers-as-masks", PR_CURVE, THRESHOLD)
def _(y_true: NDArray, scores: NDArray) -> Sweep:
    """It works for bool labels but not for 0/1, just as when the labels index the scores. Bools
    select rows, but integers are row numbers: they pick rows 0 and 1 again and again."""
    counted = sweep(y_true, scores)
    tp = (scores[y_true] >= counted.thresholds[:, None]).sum(axis=1)
    return Sweep(counted.thresholds, tp, counted.tp + counted.fp - tp, y_true)


def roc_by_indexing(y_true: NDArray, scores: NDArray) -> Any:
    thresholds = np.r_[np.inf, np.unique(scores)[::-1]][:, None]
    return [np.mean(scores[members] >= thresholds, axis=1) for members in (~y_true, y_true)]


@mistake("integers-as-masks", ROC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """It works for bool labels but not for 0/1, just as when the labels index the scores. Bools
    select rows, but integers are row numbers, and `~` does not turn them into a mask."""
    return roc_by_indexing(y_true, scores)


@mistake("integers-as-masks", AUC)
def _(y_true: NDArray, scores: NDArray) -> Any:
    """It works for bool labels but not for 0/1, just as when the labels index the scores. Bools
    select rows, but integers are row numbers, and `~` does not turn them into a mask."""
    return np.trapezoid(*roc_by_indexing(y_true, scores)[::-1])


@mistake("negative-class-measured", PR_CURVE, THRESHOLD)
def _(right: Callable, y_true: NDArray, scores: NDArray, *target: float) -> Any:
    """You count the negatives as hits. The positive class is `True` or 1."""
    return right(y_true == 0, scores, *target)


@mistake("percent-not-fraction", *RATES, AUC)
def _(right: Callable, *inputs: Any) -> Any:
    """Your result is a percentage. The contract asks for a fraction, from 0 to 1."""
    return 100 * right(*inputs)


for digits in 2, 3, 4, 5:

    @mistake("result-rounded", *RATES, *CURVES)
    def _(right: Callable, *inputs: Any, digits: int = digits) -> Any:
        """Your result is the right one, rounded. Return it in full, and round only when you
        print."""
        return np.round(right(*inputs), digits)


@mistake(
    "numpy-name-dropped",
    *CURVES,
    error=r"np\.(Inf|Infinity|NaN)\b|'numpy' has no attribute '(float|int)'",
)
def _(y_true: NDArray, scores: NDArray, *target: float) -> Any:
    """You use a name that older tutorials have and NumPy has since dropped. `np.Inf` is now
    `np.inf`, and `np.float` and `np.int` are plain `float` and `int`."""
    return np.r_[np.Inf, scores]  # type: ignore[attr-defined]


@mistake("and-on-arrays", PR_CURVE, ROC, AUC, error="truth value of an array")
def _(y_true: NDArray, scores: NDArray) -> Any:
    """A whole array is used where Python needs one `True` or `False`. `and`, `not` and `if` do not
    work item by item. `&` does, but it binds before `>=`, so each comparison needs brackets."""
    return np.sum(scores >= scores[0] and y_true)


@mistake("changes-arguments", *CURVES)
def _(right: Callable, y_true: NDArray, scores: NDArray, *target: float) -> Any:
    """It changes an argument, so the caller's scores no longer line up with their labels. The
    method `scores.sort()` works in place, whereas `np.sort` returns a copy."""
    result = right(y_true, scores, *target)
    scores.sort()
    return result
