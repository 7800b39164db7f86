"""Cutting rows into folds."""

import torch
from numpy.random import Generator

from autograder.checks import Call, Exercise

from .inputs import EVERY_SIZE, class_labels, pixels

split = Exercise("split_folds", see="folds")
split.example(Call(x=torch.arange(7), num_folds=3))


def _split(rng: Generator, count: int, num_folds: int) -> Call:
    """Labels that are out of order and not all different, so that sorting them shows."""
    x = class_labels(rng, count, count - 1)
    return Call(x=x.flip(0) if x[0] < x[-1] else x, num_folds=num_folds)


@split.check(2, sizes=(2, 3))
def equal_folds(rng: Generator, size: int) -> Call:
    """The folds are contiguous pieces, in order."""
    return _split(rng, *{1: (6, 2), 2: (12, 3), 3: (10, 5)}[size])


@split.check(2, sizes=EVERY_SIZE)
def leftover_rows(rng: Generator, size: int) -> Call:
    """Leftover rows go to the first folds, one to each."""
    return _split(rng, *{1: (5, 2), 2: (10, 3), 3: (14, 4)}[size])


@split.check(1, sizes=(1, 2))
def number_of_folds(rng: Generator, size: int) -> Call:
    """There are exactly `num_folds` folds, however the rows divide."""
    return _split(rng, *{1: (6, 4), 2: (11, 5), 3: (13, 6)}[size])


@split.check(0.5, sizes=(1, 2))
def extreme_folds(rng: Generator, size: int) -> Call:
    """There may be one fold, or one for each row."""
    return _split(rng, size + 2, 1 if size == 1 else size + 2)


@split.check(0.5, sizes=(1, 3))
def whole_samples(rng: Generator, size: int) -> Call:
    """Samples of any shape are kept whole and unchanged."""
    shape = {1: (2,), 2: (1, 2), 3: (3, 1, 2)}[size]
    return Call(x=pixels(rng, 4 if size == 1 else 6, shape) + 0.5, num_folds=2)
