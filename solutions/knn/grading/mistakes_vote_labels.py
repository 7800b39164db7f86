"""Votes that take the labels for granted, or return them in a wrong form."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_vote import vote
from .steps import ballots, nearest_rows


@mistake("ten-classes-only", vote)
def table_of_ten(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your count has room only for the labels 0 to 9. CIFAR-10 has ten classes, but other data has
    more: let `y_train` tell you how much room you need."""
    return right(dists, torch.arange(10)[y_train], k)


@mistake("ten-classes-only", vote)
def counts_only_ten(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return torch.tensor([max(range(10), key=v.count) for v in ballots(dists, y_train, k)])


@mistake("labels-without-gaps", vote)
def table_of_classes(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your code assumes that the labels are 0, 1, 2 and so on with none missing. With the labels 3
    and 7 there are two classes, and perhaps two samples, but the largest label is 7."""
    return right(dists, torch.arange(len(y_train.unique()))[y_train], k)


@mistake("labels-without-gaps", vote)
def rank_of_label(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train.unique(return_inverse=True)[1], k)


@mistake("labels-without-gaps", vote)
def counts_only_so_many(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    classes = range(len(y_train.unique()))
    return torch.tensor([max(classes, key=v.count) for v in ballots(dists, y_train, k)])


@mistake("largest-label-left-out", vote)
def table_one_short(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The largest label can never win your vote. Labels start at 0, so counting up to label n
    takes n + 1 places."""
    classes = range(int(y_train.max()))
    return torch.tensor([max(classes, key=v.count, default=0) for v in ballots(dists, y_train, k)])


@mistake("labels-not-int64", vote, see="number-types")
def float_labels(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your labels do not have the dtype int64. For example, `torch.zeros` and `torch.Tensor` make
    floats unless told otherwise, and `.int()` means int32."""
    return right(dists, y_train, k).float()


@mistake("labels-not-int64", vote)
def labels_like_distances(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k).to(dists.dtype)


@mistake("labels-not-int64", vote)
def float64_labels(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k).double()


@mistake("labels-not-int64", vote)
def int32_labels(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k).int()


@mistake("extra-axis", vote)
def as_a_column(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your labels have an extra axis of length 1. The shape should be `(num_test,)`; otherwise a
    comparison with the true labels can broadcast to a whole matrix."""
    return right(dists, y_train, k)[:, None]


@mistake("extra-axis", vote)
def as_a_row(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k)[None]


@mistake("values-and-indices", vote)
def whole_result_of_mode(dists: Tensor, y_train: Tensor, k: int = 1) -> Sequence[Tensor]:
    """You return two tensors, where the labels alone are wanted. Along an axis, `mode` and `max`
    give both values and indices."""
    return y_train[nearest_rows(dists, k)].mode(1)


@mistake("changes-arguments", vote)
def crosses_out_in_place(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your function changes a tensor that it was given, so a second vote on the same distances
    would go differently. A column of `dists` is a view of it, not a copy."""
    labels = right(dists, y_train, k)
    dists.scatter_(0, nearest_rows(dists, k).T, torch.inf)
    return labels
