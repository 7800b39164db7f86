"""Checks of one-vs-rest and one-vs-one predictions."""

from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from autograder.checks import Call, Exercise

ONE_VS_REST = Exercise("one_vs_rest_predict", "one-vs-rest")
ONE_VS_ONE = Exercise("one_vs_one_predict", "one-vs-one", (ONE_VS_REST,))


def gappy_classes(rng: Generator, count: int) -> NDArray:
    """No class equals its position, and no two are neighbours."""
    return np.cumsum(rng.integers(2, 4, count))


def each_class_wins(rng: Generator, num_classes: int) -> NDArray:
    """Scores with one more row than columns. Only the winner is sure to be the top one."""
    winners = [*rng.permutation(num_classes), num_classes - 1]
    scores = rng.integers(1, 6, (len(winners), num_classes)).astype(float)
    scores[range(len(winners)), winners] = rng.integers(6, 10, len(winners))
    return scores


ONE_VS_REST.example(
    Call(scores=np.array([[-2.0, 4, 1], [-3, -6, -1], [2, 0, 2]]), classes=np.array([3, 5, 8]))
)


@ONE_VS_REST.check(2, sizes=(1, 2, 3))
def highest_score(rng: Generator, size: int) -> Call:
    """Each row gets the class with the highest score."""
    return Call(scores=each_class_wins(rng, size + 1), classes=np.arange(size + 1))


@ONE_VS_REST.check(3)
def class_not_column(rng: Generator, size: int) -> Call:
    """It returns classes, which need not be 0, 1, 2 and so on."""
    return Call(scores=each_class_wins(rng, size + 1), classes=gappy_classes(rng, size + 1))


@ONE_VS_REST.check(2, sizes=(1, 2, 3))
def tied_scores(rng: Generator, size: int) -> Call:
    """A tie goes to the smallest of the tied classes."""
    tied = ([[1, 1]], [[0, 1, 1], [1, 0, 1], [1, 1, 1]], [[0, 1, 0, 1], [0, 0, 1, 1]] * 3)[size - 1]
    return Call(scores=np.array(tied) * float(rng.integers(1, 9)), classes=np.arange(size + 1))


@ONE_VS_REST.check(2, sizes=(1, 2, 3))
def negative_scores(rng: Generator, size: int) -> Call:
    """The highest score wins even when all are negative."""
    scores = each_class_wins(rng, size + 1) - 10 ** (2 * size - 1)
    return Call(scores=scores, classes=np.arange(size + 1))


@ONE_VS_REST.check(sizes=(1, 3))
def one_close_row(rng: Generator, size: int) -> Call:
    """It is right for a single row, whose scores differ only a little."""
    row = rng.integers(1, 5) + np.array([[1, 2, 0]]) * 10.0 ** (-3 * size)
    return Call(scores=row.round(12), classes=np.arange(3))


def sides(num_classes: int) -> tuple[NDArray, NDArray]:
    """The first and the second position of each pair."""
    return np.triu_indices(num_classes, 1)


def tally(pairs: tuple[NDArray, NDArray], for_first: NDArray, for_second: NDArray) -> NDArray:
    """What each class collects in each row, given what each duel awards to its two sides."""
    one_hot = np.eye(np.max(pairs) + 1)
    return for_first @ one_hot[pairs[0]] + for_second @ one_hot[pairs[1]]


def is_tied(signs: NDArray, num_classes: int) -> NDArray:
    votes = np.sort(tally(sides(num_classes), signs < 0, signs > 0))
    return votes[:, -1] == votes[:, -2]


def unbeaten(rng: Generator, num_classes: int, wins_by: Any, others_by: Any) -> NDArray:
    """A row for each class, in which it wins all its duels. The later class wins the others."""
    first, second = sides(num_classes)
    winners = rng.permutation(num_classes)[:, None]
    return np.select([first == winners, second == winners], [-wins_by, wins_by], others_by) * 1.0


ONE_VS_ONE.example(
    Call(pair_scores=np.array([[2.0, 1, -3], [0, 4, 1], [1, -1, 9]]), classes=np.array([3, 5, 8]))
)


@ONE_VS_ONE.check(3, sizes=(1, 2))
def most_votes(rng: Generator, size: int) -> Call:
    """Among three classes, the one that wins both its duels is predicted."""
    scores = np.vstack([unbeaten(rng, 3, rng.integers(2, 9), by) for by in (1, -1)[:size]])
    return Call(pair_scores=scores, classes=np.arange(3))


@ONE_VS_ONE.check(2, sizes=(1, 2))
def winner_is_a_class(rng: Generator, size: int) -> Call:
    """It returns classes, which need not be 0, 1, 2 and so on."""
    return Call(pair_scores=unbeaten(rng, 3, 2, 1), classes=gappy_classes(rng, 3))


@ONE_VS_ONE.check(2, sizes=(1, 2, 3))
def any_number_of_classes(rng: Generator, size: int) -> Call:
    """It reads the pairs in the right order for two, four or five classes."""
    count = (2, 4, 5)[size - 1]
    return Call(pair_scores=unbeaten(rng, count, rng.integers(2, 9), 1), classes=np.arange(count))


@ONE_VS_ONE.check(2, sizes=(1, 3))
def votes_not_margins(rng: Generator, size: int) -> Call:
    """A narrow win and a wide one count as one vote each."""
    scores = unbeaten(rng, 3, (0.25, 0.001, 1e-9)[size - 1], rng.integers(5, 30))
    return Call(pair_scores=scores, classes=np.arange(3))


@ONE_VS_ONE.check(2, sizes=(1, 2))
def score_of_zero(rng: Generator, size: int) -> Call:
    """A score of exactly 0 is a vote for the pair's first class."""
    rows = [[0, 0, 1], [1, 1, 0], [0, 0, 0]][:size]
    return Call(pair_scores=np.array(rows) * float(rng.integers(1, 9)), classes=np.arange(3))


@ONE_VS_ONE.check(2, sizes=(1, 3))
def tied_votes(rng: Generator, size: int) -> Call:
    """A tied vote goes to the smallest of the tied classes."""
    count = 3 if size == 1 else 4
    signs = np.array(list(product([-1.0, 1], repeat=len(sides(count)[0]))))
    tied = rng.permutation(signs[is_tied(signs, count)])[: 4 if size == 2 else None]
    # The margins grow along the row, so that breaking the tie by them goes wrong.
    return Call(pair_scores=tied * 2 ** np.arange(tied.shape[1]), classes=np.arange(count))


@ONE_VS_ONE.check(sizes=(1, 2))
def tied_classes_with_gaps(rng: Generator, size: int) -> Call:
    """The tie rule also holds for classes with gaps between them."""
    # A set of these starts at 8, so it cannot stand in for a sorted list.
    classes = np.array([rng.integers(1, 4), rng.integers(4, 8), 8])
    return Call(pair_scores=np.array([[1.0, -1, 1], [-1, 1, -1]][:size]), classes=classes)


@ONE_VS_ONE.check(sizes=(1,), visible=False)
def ten_classes(rng: Generator, size: int) -> Call:
    """It is right for ten classes, where the winner may lose some of its duels."""
    signs = rng.choice([-1.0, 1], (60, 45))
    return Call(pair_scores=signs[~is_tied(signs, 10)][:20], classes=np.arange(10))


ONE_VS_ONE.harmless("np.zeros -> np.ones", "One more vote for every class changes no winner.")
