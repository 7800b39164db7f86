"""Labels and scores for the curves, made from a ranking such as "+ +- -".

A ranking lists the distinct scores from the highest down. Each word holds the rows that share one
score: `+` for a positive and `-` for a negative.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Inputs = dict[str, NDArray]


def scored(
    rng: Generator, ranking: str, values: NDArray | None = None, dtype: type = bool
) -> Inputs:
    """`values` are the distinct scores, descending; by default, probabilities.

    The rows are shuffled, unless a positive and a negative are tied. How `np.argsort` orders such
    a tie depends on the processor, so those rankings are spelled to sort alike on all of them, and
    an answer that parts tied rows is recognised on any machine.
    """
    words = ranking.split()
    if values is None:
        values = np.sort(rng.choice(np.arange(1, 20), len(words), replace=False))[::-1] / 20
    y_true: NDArray = np.array([sign == "+" for sign in "".join(words)], dtype)
    scores = np.repeat(values, [len(word) for word in words]).astype(float)
    if any(len(set(word)) > 1 for word in words):
        return {"y_true": y_true, "scores": scores}
    order = rng.permutation(len(scores))
    while len(words) > 2 and not _goes_up_and_down(scores[order]):
        order = rng.permutation(order)
    return {"y_true": y_true[order], "scores": scores[order]}


def good_ranking(rng: Generator, size: int) -> str:
    """Better than chance but not perfect, without ties, and with classes of unequal size."""
    return " ".join(["+ - +", *rng.choice(["+", "-"], 2 * size - 2), "- -"])


def margins(rng: Generator, ranking: str, zero_at: int) -> NDArray:
    """Values like those of a `decision_function`: above 1, below 0 and, at one rank, 0 itself."""
    falling = np.cumsum(rng.integers(2, 9, len(ranking.split())))
    return falling[zero_at] - falling


def nearly_tied(rng: Generator, ranking: str, size: int) -> NDArray:
    """Values that rounding would merge. At size 3, so would float32 and `np.isclose`."""
    steps = np.arange(len(ranking.split()), 0, -1) * (1e-4, 1e-7, 1e-11)[size - 1]
    return (rng.integers(1, 10) / 10 + steps).round(12)


def wide_margins(rng: Generator, count: int) -> NDArray:
    """Values like a linear model's on raw pixels, below an outlier that makes any grid coarse."""
    gaps = np.random.default_rng(0).geometric(1 / 200, count - 1)
    return rng.integers(20_000, 30_000) + np.r_[1e6, -np.cumsum(gaps)]  # only the offset is drawn


def have_ties(scores: NDArray) -> bool:
    return len(set(scores)) < len(scores)


def are_close(scores: NDArray) -> bool:
    """Whether they come from `nearly_tied`."""
    return 0 < np.ptp(scores) < 0.01


def are_far_apart(scores: NDArray) -> bool:
    """Whether no rounding could merge two of them."""
    return np.diff(np.unique(scores)).min(initial=np.inf) >= 1 and np.ptp(scores) > 0


def _goes_up_and_down(scores: NDArray) -> bool:
    return np.diff(scores).min() < 0 < np.diff(scores).max()
