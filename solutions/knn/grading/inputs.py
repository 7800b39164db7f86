"""Random inputs on which right answers cannot differ.

Pixels are small integers or binary fractions, so every way of computing a distance gives the same
number, in float32 too. No two training samples are equally far at the k-th neighbour.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from .steps import Ks, T, distances, even_folds, scores, turns

EVERY_SIZE = (1, 2, 3)
LARGE = 4  # a size that is graded but never shown, which keeps the kit's data file small


def draw_until(draw: Callable[[], T], suits: Callable[[T], object]) -> T:
    """An impossible wish is an error, not a hang."""
    for _ in range(2000):
        if suits(drawn := draw()):
            return drawn
    raise ValueError("No suitable input was found. Allow more samples, or ask for less.")


def pixels(rng: Generator, count: int, shape: Sequence[int], low: int = 0, high: int = 9) -> Tensor:
    return torch.tensor(rng.integers(low, high + 1, (count, *shape)), dtype=torch.float32)


def shuffled(rng: Generator, items: Sequence) -> list:
    return [items[i] for i in rng.permutation(len(items))]


def election(
    rng: Generator, ballots: str, *, order: int = 0, nearest: int = 1
) -> tuple[Tensor, Tensor]:
    """`dists` and `y_train` with one column for each word of `ballots`, in a random order.

    A word's digits are the labels of a test sample's neighbours, the nearest first. The rest are 9
    or more away, so `nearest` decides which way a weighted vote goes. `order` sorts the training
    labels up (1) or down (-1).
    """
    words = [[int(digit) for digit in word] for word in shuffled(rng, ballots.split())]
    every_class = Counter(range(max(map(max, words)) + 1))
    labels = shuffled(rng, list(reduce(or_, map(Counter, words), every_class).elements()))
    labels.sort(key=lambda label: order * label)
    dists = torch.zeros(len(labels), len(words))
    for column, word in enumerate(words):
        rows = shuffled(rng, range(len(labels)))
        for rank, label in enumerate(word):
            rows.insert(rank, rows.pop([labels[row] for row in rows].index(label, rank)))
        farther = 8 + rng.integers(1, 4, len(labels) - 1).cumsum()
        dists[rows, column] = torch.tensor([nearest, *farther], dtype=torch.float32)
    return dists, torch.tensor(labels)


def villages(rng: Generator, ballots: str) -> dict[str, Tensor]:
    """One-pixel samples, in which each test sample has the neighbours that its ballot spells."""
    words = shuffled(rng, ballots.split())
    centres = [20 * place + int(rng.integers(8, 12)) for place in range(len(words))]
    neighbours = [
        (centre + rank * rng.choice([-1, 1]), int(digit))
        for centre, word in zip(centres, words, strict=True)
        for rank, digit in enumerate(word, 1)
    ]
    places, labels = zip(*shuffled(rng, neighbours), strict=True)
    return {"x_train": _column(places), "y_train": torch.tensor(labels), "x_test": _column(centres)}


def scatter(rng: Generator, count: int, shape: Sequence[int]) -> Tensor:
    """Samples of which none is equally far from two others."""
    if math.prod(shape) == 1:
        # No number written with only 0 and 1 in base 3 is halfway between two others like it.
        picks = rng.permutation(2 ** count.bit_length())[:count]
        return _column([int(f"{pick:b}", 3) for pick in picks]).reshape(count, *shape)
    return draw_until(
        lambda: pixels(rng, count, shape, high=4 * count),
        lambda x: distances(x, x).sort().values.diff().all(),
    )


def telling_data(
    rng: Generator,
    count: int,
    num_folds: int,
    k_choices: Ks,
    shape: Sequence[int] = (1,),
    classes: int = 2,
) -> dict[str, Tensor]:
    """Data on which no two k score alike, and no k scores the same with its folds reversed.

    That alone exposes a leak, an ignored k and a fold out of place. With two classes and an odd k
    no vote is tied.
    """
    splits = turns(even_folds(count, num_folds))

    def draw() -> dict[str, Tensor]:
        labels = rng.integers(classes, size=count).tolist()
        return {"x_train": scatter(rng, count, shape), "y_train": torch.tensor(labels)}

    def tells(data: dict[str, Tensor]) -> bool:
        table = scores(data["x_train"], data["y_train"], splits, k_choices)
        rows = {tuple(row) for row in table.values()}
        return len(rows) == len(k_choices) and all(row != row[::-1] for row in rows)

    return draw_until(draw, tells)


def class_labels(rng: Generator, count: int, classes: int) -> Tensor:
    return torch.from_numpy(rng.permutation(np.arange(count) % classes).astype(np.int64))


def _column(values: Sequence[int]) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)[:, None]
