"""Small right steps on lists, from which the inputs and the wrong answers are put together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

T = TypeVar("T")
Ks = Sequence[int]
Rows = list[int]
Split = tuple[Rows, Rows]  # the rows to train on, and the rows to score
Table = dict[int, list[float]]

DEFAULT_KS = (1, 3, 5, 8, 10, 12, 15, 20, 50, 100)


def paired(x_train: Tensor, x_test: Tensor) -> tuple[Tensor, Tensor]:
    """Flat samples, shaped so that they broadcast to (num_train, num_test, pixels)."""
    return x_train.flatten(1)[:, None], x_test.flatten(1)[None]


def differences(x_train: Tensor, x_test: Tensor) -> Tensor:
    train, test = paired(x_train, x_test)
    return train - test


def distances(x_train: Tensor, x_test: Tensor) -> Tensor:
    return differences(x_train, x_test).square().sum(2)


def terms(x_train: Tensor, x_test: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Of the expanded square: a column of sums of squares, the dot products, and a row of sums."""
    train, test = paired(x_train, x_test)
    return (train**2).sum(2), (train * test).sum(2), (test**2).sum(2)


def nearest_rows(dists: Tensor, k: int) -> Tensor:
    """Shape (num_test, k), the nearest first."""
    return dists.T.topk(k, largest=False).indices


def ballots(dists: Tensor, y_train: Tensor, k: int) -> list[list[int]]:
    """Each test sample's k votes, the nearest first."""
    return y_train[nearest_rows(dists, k)].tolist()


def leaders(votes: Iterable[int]) -> list[int]:
    """The labels with the most votes, in the order of their first vote."""
    counts = Counter(votes)
    most = max(counts.values())
    return [label for label, count in counts.items() if count == most]


def winner(votes: Iterable[int]) -> int:
    return min(leaders(votes))


def elect(dists: Tensor, y_train: Tensor, k: int) -> Tensor:
    return torch.tensor([winner(votes) for votes in ballots(dists, y_train, k)])


def even_folds(num_rows: int, num_folds: int) -> list[Rows]:
    return [fold.tolist() for fold in torch.arange(num_rows).tensor_split(num_folds)]


def chunked_folds(num_rows: int, num_folds: int) -> list[Rows]:
    return [fold.tolist() for fold in torch.arange(num_rows).chunk(num_folds)]


def joined(pieces: Iterable[Iterable[T]]) -> list[T]:
    return [item for piece in pieces for item in piece]


def others(folds: list[Rows], held_out: int) -> list[Rows]:
    return folds[:held_out] + folds[held_out + 1 :]


def turns(folds: list[Rows]) -> list[Split]:
    return [(joined(others(folds, i)), fold) for i, fold in enumerate(folds)]


def scores(
    x: Tensor, y: Tensor, splits: Iterable[Split], k_choices: Ks, *, lenient: bool = False
) -> Table:
    """A k beyond the training set is an error, as for `topk`, or if `lenient`, as for a slice."""
    table: Table = {k: [] for k in k_choices}
    for train, held_out in splits:
        voters = min(max(k_choices), len(train)) if lenient else max(k_choices)
        ranked = ballots(distances(x[train], x[held_out]), y[train], voters)
        truth = y[held_out].tolist()
        for k in table:
            hits = [winner(votes[:k]) == label for votes, label in zip(ranked, truth, strict=True)]
            table[k].append(sum(hits) / len(hits))
    return table
