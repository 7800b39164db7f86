"""Signs of the ROC curve's mistakes that hold however many of them come together."""

from collections.abc import Callable, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import symptom

from .checks_curves import AUC, LONG, ROC
from .rankings import are_close, are_far_apart, have_ties

_ROUNDING = 6e-4  # rates may be rounded to three places

# Ways to draw the right curve wrongly, each with the way back.
DISTORTIONS: dict[str, Callable[[NDArray], Any]] = {
    "roc-axes-swapped": lambda rates: rates[::-1],
    "specificity-for-fpr": lambda rates: [1 - rates[0], rates[1]],
    "low-scores-positive": lambda rates: 1 - rates,
}


def is_list_of_points(got: list) -> bool:
    return len(got) > 2 and len(got[0]) == 2


def places(got: list, expected: list, undo: Callable = np.asarray) -> NDArray | None:
    """Which point of the right curve each of theirs is. None if some point is not on it."""
    rates = np.array(got, float).T if is_list_of_points(got) else np.array(got[:2], float)
    theirs, right = np.array(undo(rates)), np.array(expected)
    # The two rates' sum grows with every step.
    at = np.searchsorted(right.sum(axis=0)[:-1], theirs.sum(axis=0) - 2 * _ROUNDING)
    return at if np.allclose(theirs, right[:, at], atol=_ROUNDING) else None


def places_any_way(got: list, expected: list) -> NDArray | None:
    found = [places(got, expected), *(places(got, expected, undo) for undo in DISTORTIONS.values())]
    return next((at for at in found if at is not None), None)


def choice_of_points(id: str) -> Callable:
    """A symptom of an answer whose points are right, but not all there, once each and in order.

    Its test gets their places on the right curve, the places between the ends, and the scores.
    """

    def register(test: Callable[[NDArray, NDArray, NDArray], bool | None]) -> None:
        @symptom(id, ROC)
        def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
            at = places_any_way(got, expected)
            if at is None:
                return None if have_ties(scores) else False  # parted ties leave the curve
            return test(at, at[(at > 0) & (at < len(set(scores)))], scores)

    return register


def is_a_grid(points: Sized, scores: NDArray) -> bool:
    return len(points) > len(scores) + 2


def skips_some(inner: NDArray, scores: NDArray) -> bool:
    return len(set(inner)) < len(set(scores)) - 1


@symptom("threshold-grid", ROC)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    return is_a_grid(got if is_list_of_points(got) else got[0], scores) or None


@choice_of_points("scores-rounded")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    if is_a_grid(at, scores) or (skips_some(inner, scores) and are_far_apart(scores)):
        return False
    return (skips_some(inner, scores) and are_close(scores)) or None


@choice_of_points("thresholds-thinned")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    if is_a_grid(at, scores):
        return False
    return (len(set(inner)) > 1 and skips_some(inner, scores) and are_far_apart(scores)) or None


for cut in 0, 0.5:

    @choice_of_points("hard-labels-as-scores")
    def _(at: NDArray, inner: NDArray, scores: NDArray, cut: float = cut) -> bool | None:
        at_the_cut = {len(set(scores[called])) for called in (scores > cut, scores >= cut)}
        return at_the_cut.issuperset(inner) and (len(inner) > 0 or None)


@choice_of_points("thresholds-repeated")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    if is_a_grid(at, scores):
        return False
    return have_ties(scores) if len(set(inner)) < len(inner) and not are_close(scores) else None


@choice_of_points("roc-no-origin")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    return (0 not in at and len(inner) > 0 and not are_close(scores)) or None


@choice_of_points("roc-no-end")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    return (len(set(scores)) not in at and len(inner) > 0 and not are_close(scores)) or None


@choice_of_points("roc-reversed")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    return False if any(np.diff(inner) > 0) else any(np.diff(inner) < 0) or None


@choice_of_points("thresholds-unsorted")
def _(at: NDArray, inner: NDArray, scores: NDArray) -> bool | None:
    return (any(np.diff(inner) > 0) and any(np.diff(inner) < 0)) or None


@symptom("ties-split", ROC)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    # Two points, listed as pairs, cannot be told from two arrays.
    return have_ties(scores) if len(scores) > 2 and places_any_way(got, expected) is None else None


for id, undo in DISTORTIONS.items():

    @symptom(id, ROC)
    def _(
        got: list, expected: list, y_true: NDArray, scores: NDArray, undo: Callable = undo
    ) -> bool | None:
        if have_ties(scores):
            return None
        return places(got, expected, undo) is not None and (places(got, expected) is None or None)


@symptom("list-of-points", ROC)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    return is_list_of_points(got) if len(scores) > 3 and len(got) > 3 else None


@symptom("thresholds-returned-too", ROC)
def _(got: list, expected: list, y_true: NDArray, scores: NDArray) -> bool | None:
    return len(got) == 3 and len(got[0]) == len(got[1])


@symptom("area-negative", AUC)
def _(got: float, expected: float, y_true: NDArray, scores: NDArray) -> bool | None:
    return got < 0 if got else None


@symptom("threshold-grid", AUC)
def _(got: float, expected: float, y_true: NDArray, scores: NDArray) -> bool | None:
    """A fine grid from 0 to 1 tells probabilities apart, but neither close nor large scores."""
    right = min(abs(abs(got) - area) for area in (expected, 1 - expected)) < 1e-6
    if have_ties(scores):
        return None
    if are_far_apart(scores):
        return not right or None
    return False if right == are_close(scores) else None


@symptom("threshold-grid", AUC)
def _(got: float, expected: float, y_true: NDArray, scores: NDArray) -> bool | None:
    """One from the lowest score to the highest goes wrong only when there are many."""
    return len(scores) == LONG if abs(abs(got) - expected) > 1e-6 else None
