"""Checks of the reliability bins, the Brier score and the cheapest threshold."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from autograder.checks import Call, Exercise, Rules

BINS = Exercise(
    "reliability_bins", "reliability-bins", rules=Rules(banned=("sklearn.calibration.*",))
)
BRIER = Exercise("brier_score", "brier-score", rules=Rules(banned=("sklearn.metrics.*",)))
CHEAPEST = Exercise(
    "cheapest_threshold",
    "cheapest-threshold",
    rules=Rules(banned=("sklearn.model_selection._classification_threshold.*",)),
)


def binned(
    rng: Generator, counts: list[int], exact: tuple[float, ...] = (), dtype: type = int
) -> Call:
    """`counts[i]` probabilities well inside bin i, and the `exact` ones, in no order."""
    bins = np.repeat(np.arange(len(counts)), counts)
    inside = (bins + rng.uniform(0.15, 0.85, len(bins))) / len(counts)
    probabilities = rng.permutation([*inside.round(2), *exact])
    y_true = rng.permutation(len(probabilities)) % 2
    return Call(y_true=y_true.astype(dtype), probabilities=probabilities, num_bins=len(counts))


BINS.example(
    Call(
        y_true=np.array([0, 1, 0, 1, 1]),
        probabilities=np.array([0.05, 0.25, 0.6, 0.7, 0.9]),
        num_bins=4,
    )
)


@BINS.check(3, sizes=(1, 2, 3))
def full_bins(rng: Generator, size: int) -> Call:
    """Each bin has its count, its mean probability and its share of positives."""
    return binned(rng, rng.permutation(([2, 5], [1, 3, 4], [1, 1, 2, 3, 4])[size - 1]).tolist())


@BINS.check(sizes=(1, 2))
def bool_labels(rng: Generator, size: int) -> Call:
    """It is right for labels given as `False` and `True`."""
    return binned(rng, [5, 2, 1][: size + 1], dtype=bool)


# Only edges that a float holds exactly, so that no way of computing them is better than another.
@BINS.check(2, sizes=(1, 2, 3))
def on_an_edge(rng: Generator, size: int) -> Call:
    """A value on the edge between two bins belongs to the lower one."""
    edges = ((0.5,), (0.25, 0.5), (0.25, 0.75, 0.75))[size - 1]
    return binned(rng, [1, 2, 1, 1][: 2 * min(size, 2)], edges)


@BINS.check(sizes=(1, 2, 3))
def zero_and_one(rng: Generator, size: int) -> Call:
    """0 belongs to the first bin, and 1 to the last."""
    return binned(rng, [2, 1, 1][: max(size, 2)], ((0.0,), (1.0,), (0.0, 1.0))[size - 1])


@BINS.check(2, sizes=(1, 2, 3))
def empty_bins(rng: Generator, size: int) -> Call:
    """The bins cover 0 to 1 wherever the values lie, and an empty bin is left out."""
    return binned(rng, ([2, 0, 3], [0, 3, 2, 0], [1, 0, 0, 3, 0, 2, 0, 0, 0, 0])[size - 1])


def forecasts(rng: Generator, size: int, dtype: type) -> Call:
    """With an odd number of rows, so that the two classes differ in size."""
    rows = 2 * size + 1
    probabilities = rng.choice([p for p in range(1, 20) if p != 10], rows, replace=False) / 20
    return Call(y_true=(rng.permutation(rows) % 2).astype(dtype), probabilities=probabilities)


BRIER.example(Call(y_true=np.array([1, 0]), probabilities=np.array([0.8, 0.4])))


@BRIER.check()
def zero_one_labels(rng: Generator, size: int) -> Call:
    """It is the mean squared difference, for labels given as 0 and 1."""
    return forecasts(rng, size, int)


@BRIER.check()
def true_false_labels(rng: Generator, size: int) -> Call:
    """It is right for labels given as `False` and `True`."""
    return forecasts(rng, size, bool)


def cost_table(
    y_true: NDArray, scores: NDArray, false_alarm_cost: float, miss_cost: float
) -> tuple[NDArray, NDArray]:
    """Every threshold, from the lowest to infinity, and its cost."""
    thresholds = np.r_[np.unique(scores), np.inf]
    return thresholds, costs_of(scores >= thresholds[:, None], y_true, false_alarm_cost, miss_cost)


def costs_of(
    alarms: NDArray, y_true: NDArray, false_alarm_cost: float, miss_cost: float
) -> NDArray:
    """One total for each row of `alarms`."""
    return alarms @ (false_alarm_cost * (y_true == 0)) + ~alarms @ (miss_cost * (y_true == 1))


def cheapest_rows(*inputs: Any) -> list[int]:
    costs = cost_table(*inputs)[1]
    return np.flatnonzero(costs == costs.min()).tolist()


def priced(
    rng: Generator,
    scores: NDArray,
    costs: tuple[float, float],
    wanted: Callable[[list[int], NDArray], bool],
    dtype: type = bool,
) -> Call:
    """`wanted` sees which rows of the cost table are cheapest, and the labels, by rising score."""
    scores = np.sort(scores).astype(float)
    while True:
        y_true, order = rng.random(len(scores)) < 0.5, rng.permutation(len(scores))
        is_mixed = 0 < y_true.sum() < len(scores) and np.ptp(np.sign(np.diff(scores[order]))) == 2
        if is_mixed and wanted(cheapest_rows(y_true, scores, *costs), y_true):
            return Call(
                y_true=y_true[order].astype(dtype),
                scores=scores[order],
                false_alarm_cost=costs[0],
                miss_cost=costs[1],
            )


def hundredths(rng: Generator, rows: int) -> NDArray:
    return rng.choice(np.arange(3, 98), rows, replace=False) / 100


def decided_by_the_costs(
    rng: Generator, scores: NDArray, costs: tuple[float, float], dtype: type = bool
) -> Call:
    """One inner threshold is cheapest. It is not so if the costs are equal or exchanged."""

    def wanted(best: list[int], y_true: NDArray) -> bool:
        others = (cheapest_rows(y_true, np.sort(scores), *c) for c in [(1, 1), costs[::-1]])
        is_inner = len(best) == 1 and 0 < best[0] < len(scores) - 1
        return is_inner and all(rows[0] != best[0] for rows in others)

    return priced(rng, scores, costs, wanted, dtype)


CHEAPEST.example(
    Call(
        y_true=np.array([0, 1, 0, 0, 1]),
        scores=np.array([0.1, 0.3, 0.4, 0.6, 0.8]),
        false_alarm_cost=1,
        miss_cost=5,
    )
)


@CHEAPEST.check(3, sizes=(1, 2, 3, 3))
def lowest_cost(rng: Generator, size: int) -> Call:
    """It finds the score with the lowest total cost, whichever mistake is the more expensive."""
    costs = ((1, 3), (4, 1), (0.75, 2.5))[size - 1]
    return decided_by_the_costs(rng, hundredths(rng, 5 + size), costs)


@CHEAPEST.check(sizes=(1, 2, 3))
def integer_labels(rng: Generator, size: int) -> Call:
    """It is right for labels given as 0 and 1."""
    return decided_by_the_costs(rng, hundredths(rng, 6), (3, 1) if size == 2 else (1, 3), int)


@CHEAPEST.check(sizes=(1, 2))
def rare_positives(rng: Generator, size: int) -> Call:
    """Each single mistake has its cost, however rare its class is."""
    rows = 6 + size

    def wanted(best: list[int], y_true: NDArray) -> bool:
        if y_true.sum() != 2 or len(best) > 1 or best[0] == rows:
            return False
        return best[0] not in cheapest_rows(y_true, np.arange(rows), 1 / (rows - 2), 1.5 / 2)

    return priced(rng, hundredths(rng, rows), (2, 3), wanted)


@CHEAPEST.check(sizes=(1, 2, 3))
def any_scores(rng: Generator, size: int) -> Call:
    """The scores need not be probabilities."""
    scores = (hundredths(rng, 6) * 100).round() / 8 + (-20, 2, -6)[size - 1]
    return decided_by_the_costs(rng, scores, (1, 3))


@CHEAPEST.check(sizes=(1, 2, 3))
def equal_scores(rng: Generator, size: int) -> Call:
    """Rows with the same score get the same prediction."""
    # The rows of the second score cost more than they save, but their positive alone would not.
    scores = np.sort(hundredths(rng, 4))[[0, 1, 1, 1, 1, 2, 3]]
    y_true = np.array([0, *np.roll([1, 0, 0, 0], (0, 3, 3)[size - 1]), 1, 1], bool)
    order = [5, 0, 1, 2, 6, 3, 4] if size == 3 else np.arange(7)
    return Call(y_true=y_true[order], scores=scores[order], false_alarm_cost=2, miss_cost=3)


@CHEAPEST.check(sizes=(1, 2, 3))
def equal_costs(rng: Generator, size: int) -> Call:
    """Among equally cheap thresholds, it takes the lowest."""
    rows = 4 + size

    def wanted(best: list[int], y_true: NDArray) -> bool:
        return len(best) > 1 and best[0] > 0 and best[-1] < rows

    call = priced(rng, hundredths(rng, rows), (1, 2), wanted)
    if size > 1:  # the rows fall, or rise, so that neither the first nor the last found is right
        order = np.argsort(call.inputs["scores"] * (-1) ** size)
        call.inputs |= {name: call.inputs[name][order] for name in ("y_true", "scores")}
    return call


@CHEAPEST.check(2, sizes=(1, 2, 3))
def all_or_nothing(rng: Generator, size: int) -> Call:
    """The cheapest choice may be no alarms, all alarms, or an alarm for the top score only."""
    costs, row = (((5, 1), 4), ((1, 5), 0), ((5, 1), 3))[size - 1]
    return priced(rng, hundredths(rng, 4), costs, lambda best, _: best == [row])
