"""Right distances that break a rule."""

from collections.abc import Callable

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_distances import VERSIONS, no_loops, one_loop
from .steps import differences, distances


@mistake("banned-shortcut", *VERSIONS, see="squared-distance")
def library_distance(x_train: Tensor, x_test: Tensor) -> Tensor:
    """A library distance function (`cdist`, `dist`, a `norm`, or anything from `torch.nn`) does
    the work that this exercise is about, so the answer earns no marks. Build the distances from
    arithmetic on tensors."""
    return torch.cdist(x_train.flatten(1), x_test.flatten(1)) ** 2


@mistake("banned-shortcut", *VERSIONS)
def library_norm(x_train: Tensor, x_test: Tensor) -> Tensor:
    return torch.linalg.norm(differences(x_train, x_test), dim=2) ** 2


@mistake("python-loop", one_loop, see="loops-and-broadcasting")
def pair_by_pair(x_train: Tensor, x_test: Tensor) -> Tensor:
    """This version may have one Python loop, and yours runs more, so it earns no marks.
    Comprehensions count, as do loops in the functions that you call and Python's own `sum` over a
    tensor. Let broadcasting compare one sample with a whole set."""
    return torch.stack([torch.stack([((a - b) ** 2).sum() for b in x_test]) for a in x_train])


@mistake("python-loop", no_loops, see="expanded-square")
def row_by_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """This version may have no Python loop, and yours runs one, so it earns no marks.
    Comprehensions, `map` and recursion count, as do loops in the functions that you call and
    Python's own `sum` over a tensor. Which term of the expanded square needs every pair, and which
    operation gives them all at once?"""
    return torch.cat([distances(sample[None], x_test) for sample in x_train])


@mistake("huge-temporary", no_loops, see="memory-cost")
def all_differences(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You make a temporary tensor far larger than the inputs and the result, which costs half the
    marks. All the differences of 5,000 × 500 images take 31 GB, and multiplying a set by itself
    just to keep the diagonal is wasteful too. Write down the shape of each step."""
    return distances(x_train, x_test)


@mistake("huge-temporary", no_loops)
def squares_from_a_diagonal(x_train: Tensor, x_test: Tensor) -> Tensor:
    train, test = x_train.flatten(1), x_test.flatten(1)
    return (train @ train.T).diag()[:, None] - 2 * train @ test.T + (test**2).sum(1)


@mistake("changes-arguments", *VERSIONS)
def squares_in_place(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your function changes the samples that it was given, so the next call would see other data.
    `-=`, `**=` and methods that end in `_` work in place, and a slice or a `view` shares its
    numbers with the original."""
    dists = right(x_train, x_test)
    x_train **= 2
    return dists
