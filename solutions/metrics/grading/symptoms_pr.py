"""Signs of the precision-recall curve's mistakes that hold however many come together."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from autograder.checks import symptom

from .checks_curves import PR_CURVE, THRESHOLD
from .rankings import are_close, are_far_apart, have_ties
from .sweeps import sweep


def choice_of_thresholds(id: str) -> Callable:
    """A symptom of an answer whose thresholds are all scores. Its test gets their ranks."""

    def register(test: Callable[[NDArray, NDArray], bool | None]) -> None:
        @symptom(id, PR_CURVE)
        def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
            thresholds = np.array(got[2], float)
            thresholds = thresholds[np.isfinite(thresholds)]
            if not np.isin(thresholds, scores).all():
                return None if are_close(scores) else False  # they may be rounded
            return test(np.searchsorted(expected[2], thresholds), scores)

    return register


@choice_of_thresholds("thresholds-descending")
def _(ranks: NDArray, scores: NDArray) -> bool | None:
    return False if any(np.diff(ranks) > 0) else any(np.diff(ranks) < 0) or None


@choice_of_thresholds("thresholds-unsorted")
def _(ranks: NDArray, scores: NDArray) -> bool | None:
    return (any(np.diff(ranks) > 0) and any(np.diff(ranks) < 0)) or None


@choice_of_thresholds("thresholds-repeated")
def _(ranks: NDArray, scores: NDArray) -> bool | None:
    return len(set(ranks)) < len(ranks) if have_ties(scores) else None


@choice_of_thresholds("thresholds-thinned")
def _(ranks: NDArray, scores: NDArray) -> bool | None:
    if have_ties(scores):
        return None
    return (are_far_apart(scores) and any(np.diff(np.unique(ranks)) > 1)) or None


@symptom("scores-rounded", PR_CURVE)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    merged = len(set(got[2])) < len(expected[2])
    if are_far_apart(scores):
        return False if merged else None
    return (merged and are_close(scores)) or None


@symptom("threshold-grid", PR_CURVE)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    steps = np.diff(got[2])
    if len(steps) < 4 or are_close(scores) or not steps.any():
        return None
    return np.allclose(steps, steps[0]) and (not np.isin(got[2], scores).all() or None)


@symptom("thresholds-between-scores", PR_CURVE)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    thresholds, steps = np.array(got[2], float), np.diff(got[2])
    if not are_far_apart(scores) or len(steps) < 4 or np.allclose(steps, steps[0]):
        return None
    inside = scores.min() <= thresholds.min() and thresholds.max() <= scores.max()
    return inside and (not np.isin(thresholds.round(), scores.round()).all() or None)


@symptom("closing-point-added", PR_CURVE)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    return len(got[0]) == len(got[1]) == len(got[2]) + 1


def recalls_in(got: list, y_true: NDArray, scores: NDArray, *rules: Callable) -> set[int]:
    """Which of their arrays hold the recalls at their own thresholds, under one of the rules."""
    thresholds = np.array(got[2], float)
    recalls = [sweep(y_true, scores, thresholds, rule).pr_curve()[1] for rule in rules]
    return {i for i in (0, 1) for r in recalls if np.allclose(got[i][: len(r)], r, atol=1e-4)}


for id, rules in (
    ("strict-threshold", [np.greater]),
    ("low-scores-positive", [np.less, np.less_equal]),
):

    @symptom(id, PR_CURVE)
    def _(got: list, expected: list, *inputs: NDArray, rules: list = rules) -> bool | None:
        y_true, scores = inputs
        if have_ties(scores) or len(got[0]) != len(got[2]):
            return None
        found = recalls_in(got, y_true, scores, *rules)
        return bool(found) and (not recalls_in(got, y_true, scores, np.greater_equal) or None)


@symptom("precision-recall-swapped", PR_CURVE)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    if have_ties(scores):
        return None
    found = recalls_in(got, y_true, scores, np.greater, np.greater_equal)
    return 0 in found and (1 not in found or None)


@symptom("unreachable-not-raised", THRESHOLD)
def _(got: object, expected: float | None, *inputs: object) -> bool | None:
    return expected is None or None
