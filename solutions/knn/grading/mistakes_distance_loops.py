"""Loops that fill the distance matrix wrongly."""

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_distances import LOOPED, VERSIONS, two_loops
from .steps import distances


def _only(dists: Tensor, rows: slice = slice(None), columns: slice = slice(None)) -> Tensor:
    filled = torch.zeros_like(dists)
    filled[rows, columns] = dists[rows, columns]
    return filled


@mistake("never-stored", *VERSIONS)
def all_zeros(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your matrix is all zeros. That happens, for example, when the distances are never stored in
    the tensor that is returned, or when each sample is compared with itself."""
    return x_train.new_zeros(len(x_train), len(x_test))


@mistake("returns-inside-loop", *LOOPED)
def first_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Only the beginning of your matrix is filled in. That happens, for example, when a `return` is
    indented into a loop."""
    return _only(distances(x_train, x_test), slice(1))


@mistake("returns-inside-loop", *LOOPED)
def first_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return first_row(x_test, x_train).T


@mistake("returns-inside-loop", two_loops)
def first_entry(x_train: Tensor, x_test: Tensor) -> Tensor:
    return _only(distances(x_train, x_test), slice(1), slice(1))


@mistake("only-last-trip-kept", *LOOPED)
def last_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Only the last row or column of your matrix is filled in. That happens, for example, when a
    result is stored after the loop, or when the matrix is made anew inside it."""
    return _only(distances(x_train, x_test), slice(-1, None))


@mistake("only-last-trip-kept", *LOOPED)
def last_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return last_row(x_test, x_train).T


@mistake("loop-misses-an-end", *LOOPED)
def no_last_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """The first or last row or column of your matrix is never filled in. Check which positions your
    loops visit."""
    return _only(distances(x_train, x_test), slice(-1))


@mistake("loop-misses-an-end", *LOOPED)
def no_last_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return no_last_row(x_test, x_train).T


@mistake("loop-misses-an-end", two_loops)
def no_last_of_either(x_train: Tensor, x_test: Tensor) -> Tensor:
    return _only(distances(x_train, x_test), slice(-1), slice(-1))


@mistake("loop-misses-an-end", *LOOPED)
def no_first_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    return _only(distances(x_train, x_test), slice(1, None))


@mistake("loop-misses-an-end", *LOOPED)
def no_first_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return no_first_row(x_test, x_train).T


@mistake("loop-misses-an-end", two_loops)
def no_first_of_either(x_train: Tensor, x_test: Tensor) -> Tensor:
    return _only(distances(x_train, x_test), slice(1, None), slice(1, None))


@mistake("half-the-matrix", two_loops)
def upper_triangle(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You leave out the entries on one side of the diagonal, or on it. That saves work when a set
    is compared with itself, but these are two different sets, and every pair is needed."""
    return distances(x_train, x_test).triu()


@mistake("half-the-matrix", two_loops)
def above_the_diagonal(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train, x_test).triu(1)


@mistake("half-the-matrix", two_loops)
def no_diagonal(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train, x_test) * (1 - torch.eye(len(x_train), len(x_test)))


@mistake("wrong-loop-length", *LOOPED)
def counts_training_samples_twice(x_train: Tensor, x_test: Tensor) -> Tensor:
    """A loop over one set runs for the length of the other, so it stops early or runs past the
    end. Check which of the two sizes each `range` gets."""
    dists = all_zeros(x_train, x_test)
    dists[:, : len(x_train)] = distances(x_train, x_test[torch.arange(len(x_train))])
    return dists


@mistake("wrong-loop-length", *LOOPED)
def counts_test_samples_twice(x_train: Tensor, x_test: Tensor) -> Tensor:
    return counts_training_samples_twice(x_test, x_train).T


@mistake("total-not-reset", two_loops)
def total_never_reset(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Each of your entries includes the entries before it. A running total has to start again from
    zero for every pair of samples."""
    return distances(x_train, x_test).flatten().cumsum(0).view(len(x_train), -1)


@mistake("total-not-reset", two_loops)
def total_reset_for_each_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train, x_test).cumsum(1)


@mistake("same-index-twice", two_loops)
def training_index_twice(x_train: Tensor, x_test: Tensor) -> Tensor:
    """A whole row or column of your matrix holds one value. That happens, for example, when the
    training sample and the test sample are picked with the same index."""
    rows = torch.arange(len(x_train))
    return distances(x_train, x_test)[rows, rows, None].expand(-1, len(x_test))


@mistake("same-index-twice", two_loops)
def test_index_twice(x_train: Tensor, x_test: Tensor) -> Tensor:
    return training_index_twice(x_test, x_train).T
