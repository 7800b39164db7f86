"""Known mistakes in the grouped folds."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from autograder.checks import mistake, symptom

from .checks_folds import FOLDS

Order = Callable[[Counter], Iterable]


def largest_first(sizes: Counter) -> list:
    return sorted(sizes, key=lambda name: (sizes[name], name), reverse=True)


def dealt(
    groups: NDArray,
    num_folds: int,
    order: Order = largest_first,
    choose: Callable[[NDArray], Any] = np.argmin,
    weight: Callable[[int], int] = int,
) -> NDArray:
    """`choose` picks a fold from their loads. A group adds the `weight` of its size to that."""
    sizes, loads, folds = Counter(groups.tolist()), np.zeros(num_folds), np.zeros(len(groups), int)
    for name in order(sizes):
        folds[groups == name] = fold = choose(loads)
        loads[fold] += weight(sizes[name])
    return folds


def wrong_order(id: str, text: str, *orders: Order) -> None:
    for order in orders:

        def answer(groups: NDArray, num_folds: int, order: Order = order) -> Any:
            return dealt(groups, num_folds, order)

        answer.__doc__ = text
        mistake(id, FOLDS)(answer)


wrong_order(
    "equal-groups-order",
    """Groups of the same size are taken in the wrong order. The one whose name is later in sorted
    order goes first. If you use `np.argsort`, note that it keeps equal values in their order only
    with `kind="stable"`.""",
    lambda sizes: sorted(sorted(sizes), key=sizes.__getitem__, reverse=True),
    lambda sizes: sorted(sizes, key=sizes.__getitem__, reverse=True),
    lambda sizes: sorted(sizes, key=sizes.__getitem__)[::-1],
)
wrong_order(
    "smallest-first",
    """You take the groups from the smallest to the largest. Begin with the largest, so that the
    small ones can fill the gaps at the end.""",
    lambda sizes: largest_first(sizes)[::-1],
    lambda sizes: sorted(sorted(sizes, reverse=True), key=sizes.__getitem__),
)
wrong_order(
    "not-by-size",
    """You take the groups in the order of their names or of their rows. Take them by size, from
    the largest to the smallest.""",
    sorted,
    list,
    lambda sizes: sorted(sizes, reverse=True),
)


@mistake("folds-in-turn", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    """The folds get groups in turn, as when you count a fold's groups and not its rows. Each group
    goes to the fold with the fewest rows so far."""
    return dealt(groups, num_folds, weight=lambda size: 1)


@mistake("folds-in-turn", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    return dealt(groups, num_folds, lambda sizes: dict(sizes.most_common()), weight=lambda size: 1)


@mistake("last-of-equal-folds", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    """When folds have equally few rows, you take the last of them. Take the first."""
    return dealt(groups, num_folds, choose=lambda loads: num_folds - 1 - loads[::-1].argmin())


@mistake("all-in-one-fold", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    """Every row is in fold 0. Check that you choose the fold with the fewest rows, add the group's
    rows to that fold's count, and write the fold into the result."""
    return dealt(groups, num_folds, choose=np.argmax)


@mistake("name-decides", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    """A group's name alone decides its fold. That keeps groups together, but the folds can be very
    unequal. Use the groups' sizes, as the docstring describes."""
    return np.unique(groups, return_inverse=True)[1] % num_folds


@mistake("name-decides", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    return groups % num_folds


@mistake("one-fold-for-each-group", FOLDS)
def _(right: Callable, groups: NDArray, num_folds: int) -> Any:
    """You return one fold number for each group. Return one for each row."""
    return np.asarray(right(groups, num_folds))[np.unique(groups, return_index=True)[1]]


@mistake("rows-of-each-fold", FOLDS)
def _(right: Callable, groups: NDArray, num_folds: int) -> Any:
    """You return the rows of each fold. Return one array, with the fold number of each row."""
    folds = np.asarray(right(groups, num_folds))
    return [np.flatnonzero(folds == fold) for fold in range(num_folds)]


@mistake("folds-from-one", FOLDS)
def _(right: Callable, groups: NDArray, num_folds: int) -> Any:
    """Your folds are numbered from 1. Number them from 0."""
    return np.add(right(groups, num_folds), 1)


@mistake("folds-as-text", FOLDS)
def _(right: Callable, groups: NDArray, num_folds: int) -> Any:
    """When the names are strings, your fold numbers are strings too. An array made with
    `zeros_like(groups)` or `groups.copy()` has the type of the names. Make one of integers."""
    return np.asarray(right(groups, num_folds)).astype(groups.dtype)


@mistake("banned-shortcut", FOLDS)
def _(groups: NDArray, num_folds: int) -> Any:
    """It calls `sklearn.model_selection`. Share out the groups yourself."""
    folds = np.zeros(len(groups), int)
    for fold, (_, rows) in enumerate(GroupKFold(num_folds).split(groups, groups=groups)):
        folds[rows] = fold
    return folds


# What an unstable sort gives depends on the processor, so no entry can foresee it.
@symptom("equal-groups-order", FOLDS)
def _(got: Any, expected: list, groups: NDArray, num_folds: int) -> bool | None:
    if got == expected:
        return None
    sizes = Counter(groups.tolist())

    def placed(folds: list) -> list:
        pairs = set(zip(groups.tolist(), folds, strict=True))
        return sorted((sizes[name], fold) for name, fold in pairs)

    return placed(got) == placed(expected)
