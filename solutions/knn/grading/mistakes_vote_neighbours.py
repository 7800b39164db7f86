"""Wrong choices of the neighbours that vote."""

from collections.abc import Callable

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_vote import vote
from .steps import elect, nearest_rows, winner


@mistake("returns-row-numbers", vote, see="nearest-neighbours")
def row_numbers_vote(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your predictions are row numbers of training samples, not their labels. `y_train` says which
    label each row has."""
    return nearest_rows(dists, k).min(1).values


@mistake("returns-row-numbers", vote)
def nearest_row_number(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return dists.argmin(0)


@mistake("row-numbers-vote", vote, see="nearest-neighbours")
def label_of_commonest_row(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You hold the vote among the neighbours' row numbers, and look up the label afterwards. Each
    row occurs just once, so the lowest wins. Look the labels up first."""
    return y_train[row_numbers_vote(dists, y_train, k)]


@mistake("order-taken-for-ranks", vote, see="nearest-neighbours")
def argsort_below_k(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You read the result of `argsort` as each sample's rank. It is the reverse: its first item is
    the row number of the nearest sample, its second that of the next, and so on."""
    return elect(dists.argsort(0), y_train, k)


@mistake("distances-vote", vote, see="nearest-neighbours")
def distances_vote(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You hold the vote among the smallest distances themselves. `topk` and `sort` return both
    values and indices, and only one of those leads to the labels."""
    return dists.topk(k, dim=0, largest=False).values.mode(0).values.long()


@mistake("neighbours-not-sorted", vote, see="nearest-neighbours")
def first_rows_vote(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The first k training samples vote, however far away they are. If you sort the distances, the
    labels have to follow in the same order."""
    return torch.full([dists.shape[1]], winner(y_train[:k].tolist()))


@mistake("looked-up-by-distance", vote, see="nearest-neighbours")
def first_row_at_that_distance(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """When two neighbours are equally near, one of them loses its vote. A distance does not
    identify a training sample; its row number does."""
    labels = y_train.tolist()
    columns = dists.T.tolist()
    return torch.tensor([winner(labels[c.index(gap)] for gap in sorted(c)[:k]) for c in columns])


@mistake("looked-up-by-distance", vote)
def dict_of_distances(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    tables = [dict(zip(column, y_train.tolist(), strict=True)) for column in dists.T.tolist()]
    return torch.tensor([winner(table[gap] for gap in sorted(table)[:k]) for table in tables])


@mistake("large-number-as-infinity", vote, see="nearest-neighbours")
def crossed_out_with_a_number(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You cross out a neighbour by giving it a large distance, but real distances can be larger
    still, and then it votes again. No finite number is safe."""
    left, columns, rows = dists.clone(), torch.arange(dists.shape[1]), []
    for _ in range(k):
        rows.append(left.argmin(0))
        left[rows[-1], columns] = 1e6
    return y_train[torch.stack(rows)].mode(0).values


@mistake("rows-as-test-samples", vote, see="distance-matrix")
def searches_along_rows(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You look for the neighbours along a row of `dists`. A row belongs to one training sample;
    the distances of one test sample stand in a column."""
    return elect(dists.T, y_train, k)


@mistake("rows-as-test-samples", vote)
def sorts_along_rows(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return y_train[dists.argsort(1)[:, :k]].mode(1).values


@mistake("rows-as-test-samples", vote)
def one_row_for_each_test_sample(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return searches_along_rows(dists[torch.arange(dists.shape[1])], y_train, k)


@mistake("rows-as-test-samples", vote)
def one_sorted_row_for_each_test_sample(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return sorts_along_rows(dists[torch.arange(dists.shape[1])], y_train, k)


@mistake("rows-as-test-samples", vote)
def sorts_rows_and_takes_columns(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return y_train[dists.argsort(1)[:k]].mode(0).values


@mistake("farthest-neighbours", vote, see="nearest-neighbours")
def farthest(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The k farthest samples vote, not the k nearest. Check which end of the distances you take:
    `topk` returns the largest values unless it is told otherwise."""
    return right(-dists, y_train, k)


@mistake("ignores-k", vote)
def always_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your predictions are the same whatever k is. Exactly the k nearest samples should vote. If
    you happen to count in a dict or a `Counter`, make the labels plain numbers first: as keys, two
    tensors are never the same."""
    return right(dists, y_train, 1)


@mistake("ignores-k", vote)
def always_everyone(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, len(dists))


@mistake("ignores-k", vote)
def always_three(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, min(3, len(dists)))


@mistake("ignores-k", vote)
def always_five(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, min(5, len(dists)))


@mistake("one-voter-too-many", vote)
def k_plus_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You let k + 1 neighbours vote. Count the items in your slice or your loop for k = 1."""
    return right(dists, y_train, min(k + 1, len(dists)))


@mistake("one-voter-too-many", vote)
def k_plus_one_or_crash(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k + 1)


@mistake("one-voter-too-few", vote)
def k_minus_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You let only k − 1 neighbours vote. A slice or a `range` already stops before its end."""
    return right(dists, y_train, k - 1)


@mistake("one-voter-too-few", vote)
def k_minus_one_or_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, max(1, k - 1))


@mistake("skips-the-nearest", vote, see="nearest-neighbours")
def from_the_second(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The very nearest training sample gets no vote from you. A test sample is not in the training
    set, so there is no match with itself to skip, not even at distance 0."""
    without = dists.scatter(0, dists.argmin(0, keepdim=True), torch.inf)
    return right(without, y_train, min(k, len(dists) - 1))


@mistake("skips-the-nearest", vote)
def from_the_second_or_crash(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    without = dists.scatter(0, nearest_rows(dists, k + 1).T[:1], torch.inf)
    return right(without, y_train, k)


@mistake("skips-the-nearest", vote)
def skips_zeros(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists.masked_fill(dists == 0, torch.inf), y_train, k)


@mistake("k-below-num-train", vote)
def needs_a_spare_row(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your code fails when k equals the number of training samples, which is allowed. Positions
    count from 0, so the k-th nearest sample is not at position k."""
    dists.numpy().argpartition(k, axis=0)
    return right(dists, y_train, k)


@mistake("axis-squeezed-away", vote)
def squeezed(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """With a single test sample, or with k = 1, you lose an axis. `squeeze()` drops every axis of
    length 1; you can tell it which one you mean."""
    return right(dists, y_train, k).squeeze()


@mistake("axis-squeezed-away", vote)
def votes_squeezed(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return y_train[nearest_rows(dists, k)].T.squeeze().mode(0).values
