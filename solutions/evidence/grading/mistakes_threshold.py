"""Known mistakes in the cheapest threshold."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import mistake

from .checks_probabilities import CHEAPEST, cost_table, costs_of


def best_among(thresholds: NDArray, y_true: NDArray, scores: NDArray, *costs: float) -> Any:
    return thresholds[costs_of(scores >= thresholds[:, None], y_true, *costs).argmin()]


@mistake("returns-nothing", CHEAPEST)
def _(*inputs: Any) -> None:
    """It returns `None`. Either a `return` is missing, or your search never finds a cheaper
    threshold. If you keep the lowest cost so far, start it at infinity, not at 0."""


@mistake("costs-exchanged", CHEAPEST)
def _(right: Callable, y_true: NDArray, scores: NDArray, *costs: float) -> Any:
    """The two costs, or the two kinds of mistake, have changed places. A false alarm is a negative
    that you call positive. A miss is a positive that you call negative."""
    return right(y_true, scores, *costs[::-1])


@mistake("costs-ignored", CHEAPEST)
def _(right: Callable, y_true: NDArray, scores: NDArray, *costs: float) -> Any:
    """You find the threshold with the fewest mistakes. Multiply each kind of mistake by its own
    cost."""
    return right(y_true, scores, 1, 1)


@mistake("rates-not-counts", CHEAPEST)
def _(right: Callable, y_true: NDArray, scores: NDArray, false_alarm: float, miss: float) -> Any:
    """You multiply the costs by the rates of the two mistakes. Each single mistake has that cost,
    so multiply by their numbers."""
    return right(y_true, scores, false_alarm / np.sum(y_true == 0), miss / np.sum(y_true == 1))


@mistake("formula-not-search", CHEAPEST)
def _(y_true: NDArray, scores: NDArray, false_alarm: float, miss: float) -> Any:
    """You return the threshold that follows from the costs. That rule needs calibrated
    probabilities. Here, try each score as the threshold."""
    return false_alarm / (false_alarm + miss)


@mistake("infinity-not-tried", CHEAPEST)
def _(y_true: NDArray, scores: NDArray, *costs: float) -> Any:
    """You never choose to raise no alarm at all. Try `np.inf` too, after the scores."""
    return best_among(np.unique(scores), y_true, scores, *costs)


for stand_in in lambda scores: scores.max() + 1, lambda scores: None:

    @mistake("infinity-by-another-name", CHEAPEST)
    def _(
        right: Callable, y: NDArray, scores: NDArray, *costs: float, stand_in: Callable = stand_in
    ) -> Any:
        """When it is cheapest to raise no alarm, you return something else than `np.inf`."""
        best = right(y, scores, *costs)
        return stand_in(scores) if best == np.inf else best


@mistake("strictly-above", CHEAPEST, see="threshold-rule")
def _(y_true: NDArray, scores: NDArray, *costs: float) -> Any:
    """Your threshold is one score too low, as when a score equal to the threshold raises no alarm.
    A row is positive if its score is at least the threshold."""
    thresholds = np.r_[np.unique(scores), np.inf]
    return thresholds[costs_of(scores > thresholds[:, None], y_true, *costs).argmin()]


@mistake("highest-of-equals", CHEAPEST)
def _(*inputs: Any) -> Any:
    """Among equally cheap thresholds you take the highest. Take the lowest."""
    thresholds, costs = cost_table(*inputs)
    return thresholds[costs == costs.min()][-1]


for step in 1, -1:

    @mistake("equals-by-row-order", CHEAPEST)
    def _(y_true: NDArray, scores: NDArray, *costs: float, step: int = step) -> Any:
        """Among equally cheap thresholds, you do not always take the lowest, as when they are
        tried in the order of the rows or of a set. Try them in sorted order."""
        return best_among(np.r_[scores, np.inf][::step], y_true, scores, *costs)


@mistake("equal-scores-split", CHEAPEST)
def _(y_true: NDArray, scores: NDArray, *costs: float) -> Any:
    """You move through the sorted rows one at a time, and so cut between rows with the same score.
    No threshold can do that: such rows all get the same prediction."""
    ranks = scores.argsort(kind="stable").argsort()
    return np.r_[np.sort(scores), np.inf][cost_table(y_true, ranks, *costs)[1].argmin()]


@mistake("most-expensive", CHEAPEST)
def _(*inputs: Any) -> Any:
    """You return the threshold with the highest cost. For a cost, lower is better."""
    thresholds, costs = cost_table(*inputs)
    return thresholds[costs.argmax()]


@mistake("cost-returned", CHEAPEST)
def _(*inputs: Any) -> Any:
    """You return the lowest cost. Return the threshold that has this cost."""
    return cost_table(*inputs)[1].min()


@mistake("position-returned", CHEAPEST)
def _(*inputs: Any) -> Any:
    """You return the position of the cheapest threshold. Return the threshold at that position."""
    return cost_table(*inputs)[1].argmin()


@mistake("threshold-and-cost", CHEAPEST)
def _(right: Callable, *inputs: Any) -> Any:
    """You return the threshold together with its cost. Return the threshold alone."""
    return right(*inputs), cost_table(*inputs)[1].min()


for points in 100, 101:

    @mistake("fixed-grid", CHEAPEST)
    def _(*inputs: Any, points: int = points) -> Any:
        """You try evenly spaced thresholds from 0 to 1. Try the scores themselves, which can be of
        any size."""
        return best_among(np.r_[np.linspace(0, 1, points), np.inf], *inputs)


@mistake("integers-as-a-mask", CHEAPEST)
def _(y_true: NDArray, scores: NDArray, false_alarm: float, miss: float) -> Any:
    """It fails only on labels given as 0 and 1, as when they are used as a mask. As an index, such
    an array picks rows 0 and 1, and `~` turns it into -1 and -2. Convert the labels to bool
    first."""
    thresholds = np.r_[np.unique(scores), np.inf]
    costs = [
        false_alarm * np.sum(scores[~y_true] >= t) + miss * np.sum(scores[y_true] < t)
        for t in thresholds
    ]
    return thresholds[np.argmin(costs)]
