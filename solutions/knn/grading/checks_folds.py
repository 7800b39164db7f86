"""Folds, cross-validation and the best k."""

from collections.abc import Callable, Sequence

import torch
from numpy.random import Generator
from torch import Tensor

from autograder.checks import Call, Exercise

from .checks_vote import EVERY_SIZE, classifier
from .inputs import class_labels, pixels, scatter, shuffled, telling_data
from .steps import DEFAULT_KS, Table, chunked_folds, scores, turns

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


cross_validate = Exercise(
    "knn_cross_validate", see="fold-loop", builds_on=(*classifier.builds_on, classifier, split)
)
cross_validate.example(
    Call(
        x_train=torch.tensor([[0.0], [10.0], [1.0], [11.0], [2.0], [12.0]]),
        y_train=torch.tensor([0, 1, 0, 1, 1, 1]),
        num_folds=3,
        k_choices=(1, 3),
    )
)


@cross_validate.also_accept
def in_percent(right: Callable, *args: object, **kwargs: object) -> Table:
    return {k: [100 * accuracy for accuracy in row] for k, row in right(*args, **kwargs).items()}


@cross_validate.also_accept
def cut_by_chunk(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Sequence[int] = DEFAULT_KS
) -> Table:
    return scores(x, y, turns(chunked_folds(len(x), num_folds)), k_choices)


@cross_validate.also_accept
def cut_by_chunk_in_percent(right: Callable, *args: object, **kwargs: object) -> Table:
    return in_percent(cut_by_chunk, right, *args, **kwargs)


def _validate(
    rng: Generator, count: int, num_folds: int, k_choices: Sequence[int], **kind: object
) -> Call:
    data = telling_data(rng, count, num_folds, k_choices, **kind)
    return Call(**data, num_folds=num_folds, k_choices=k_choices)


@cross_validate.check(3, sizes=(2, 3))
def held_out(rng: Generator, size: int) -> Call:
    """Each fold in turn is scored by a classifier trained on all the other folds."""
    return _validate(rng, *{1: (6, 3), 2: (15, 3), 3: (24, 4)}[size], (1,))


@cross_validate.check(3, sizes=(2, 3))
def every_k(rng: Generator, size: int) -> Call:
    """Every k in `k_choices` gets its own list of accuracies."""
    plan = {1: (6, 2, (1, 3)), 2: (10, 2, [5, 1, 3]), 3: (18, 3, (3, 7))}[size]
    return _validate(rng, *plan)


@cross_validate.check(3, sizes=EVERY_SIZE)
def uneven_folds(rng: Generator, size: int) -> Call:
    """When the folds are uneven, every sample is still used."""
    # torch.chunk gives as many folds as asked at these sizes.
    return _validate(rng, *{1: (7, 2), 2: (17, 3), 3: (18, 4)}[size], (1, 3))


@cross_validate.check(2, sizes=(3,))
def images(rng: Generator, size: int) -> Call:
    """Samples may be images of shape `(channels, height, width)`."""
    return _validate(rng, 3 + 3 * size, 3, (1, 3), shape=(size, 2 if size == 3 else 1, 2))


@cross_validate.check(1, sizes=(2, 3))
def sample_shapes(rng: Generator, size: int) -> Call:
    """Samples may have any other shape too."""
    return _validate(rng, 3 + 3 * size, 3, (1,), shape={1: (2,), 2: (2, 2), 3: (3,)}[size])


@cross_validate.check(2, sizes=(1, 2))
def fold_counts(rng: Generator, size: int) -> Call:
    """There are five folds by default, and there may be one for each sample."""
    if size == 1:
        return _validate(rng, 6, 6, (1,))
    code = "knn_cross_validate(x_train, y_train, k_choices=k_choices)"
    return Call(code, **telling_data(rng, 5 * size, 5, (3,)), k_choices=(3,))


@cross_validate.check(1, sizes=(3,))
def tied_votes(rng: Generator, size: int) -> Call:
    """With an even k and more classes, tied votes still go to the smallest label."""
    return _validate(rng, 6 * size, 3, (1, 2), classes=3)


@cross_validate.check(1, sizes=(3,), visible=False)
def default_choices(rng: Generator, size: int) -> Call:
    """By default, it tries the ten values of k in the signature."""
    # The fewest samples that leave 100 to train on.
    return Call(x_train=scatter(rng, 125, (1, 1, 1)), y_train=class_labels(rng, 125, 3))


best_k = Exercise("knn_get_best_k", see="best-k")
best_k.example(Call(k_to_accuracies={5: [0.75, 0.5], 1: [1.0, 0.0], 3: [0.625, 0.625]}))
best_k.example(Call(k_to_accuracies={5: [0.5], 3: [0.5]}))
best_k.example(Call(k_to_accuracies={1: [0.9, 0.1], 3: [0.6, 0.6]}))


def _choices(rng: Generator, count: int) -> list[int]:
    """Ascending values of k. None is a position in the dict, and as text they sort otherwise."""
    small = rng.choice(range(5, 10), 2, replace=False)
    return sorted(map(int, [*small, *rng.choice(range(10, 50), count - 2, replace=False)]))


def _table(rng: Generator, *rows: tuple[int, list[float]]) -> Call:
    """Each row comes with the rank of its k, from 0 for the smallest."""
    ks = _choices(rng, max(2, len(rows)))
    return Call(k_to_accuracies={ks[rank]: row for rank, row in rows})


@best_k.check(2, sizes=EVERY_SIZE)
def clear_winner(rng: Generator, size: int) -> Call:
    """A k that is best on every fold wins, wherever it stands in the dict."""
    # The winner is the largest k and last, the smallest and first, or in the middle.
    levels = {1: [0.25, 0.5, 0.75], 2: [0.75, 0.25, 0.5], 3: [0.5, 0.25, 0.75, 0.375]}[size]
    ranks = [3, 0, 1, 2] if size == 3 else [0, 1, 2]
    rows = [shuffled(rng, [level + fold / 32 for fold in range(size)]) for level in levels]
    return _table(rng, *zip(ranks, rows, strict=True))


@best_k.check(2, sizes=EVERY_SIZE)
def by_the_mean(rng: Generator, size: int) -> Call:
    """The mean decides: not the best, worst, middle, first or last fold."""
    rows = {
        1: [[1.0, 0.0], [0.625, 0.625], [0.125, 0.875]],
        2: [[0.5, 0.5, 0.5], [0.25, 0.375, 1.0], [0.625, 0.625, 0.125]],
        3: [
            [0.5, 0.5, 0.5, 0.5, 0.5],
            [1.0, 0.25, 0.375, 0.75, 0.25],
            [0.0, 0.625, 0.5, 0.5, 0.75],
        ],
    }[size]
    return _table(rng, *enumerate(rows))


@best_k.check(3, sizes=EVERY_SIZE)
def tied_means(rng: Generator, size: int) -> Call:
    """A tie goes to the smallest of the tied k, whatever the order of the keys."""
    steady, rising, falling, worse = [0.5, 0.5], [0.25, 0.75], [0.625, 0.375], [0.25, 0.5]
    rows = {
        1: [(2, steady), (1, steady), (0, worse)],
        2: [(2, steady), (0, rising), (3, falling), (1, worse)],
        3: [(0, worse), (3, rising), (1, steady), (2, falling)],
    }[size]
    return _table(rng, *rows)


@best_k.check(0.5, sizes=EVERY_SIZE)
def narrow_lead(rng: Generator, size: int) -> Call:
    """A narrow lead is not a tie, in fractions or in percent."""
    rows = {
        1: [[0.281, 0.279], [0.282, 0.28], [0.25, 0.26]],
        2: [[25.0, 26.0], [28.1, 28.1], [28.0, 28.4]],
        3: [[0.28, 0.28, 0.28, 0.28], [0.28, 0.281, 0.28, 0.28], [0.25, 0.26, 0.25, 0.26]],
    }[size]
    return _table(rng, *enumerate(rows))


@best_k.check(0.5, sizes=EVERY_SIZE)
def few_or_poor(rng: Generator, size: int) -> Call:
    """The answer is one of the keys, even if there is only one, or if accuracies are 0."""
    rows = {1: [[0.5, 0.25]], 2: [[0.0, 0.0]], 3: [[0.0, 0.0], [0.0, 0.125], [0.0, 0.0]]}[size]
    return _table(rng, *enumerate(rows))
