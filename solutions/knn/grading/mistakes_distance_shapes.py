"""Distance functions that take a shape for granted."""

from collections.abc import Callable

from torch import Tensor

from autograder.checks import mistake

from .checks_distances import BROADCAST, VERSIONS


@mistake("images-only", *VERSIONS, see="flattening")
def four_dimensions(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code goes wrong on samples that are not images of shape (channels, height, width). A
    sample may have any shape, such as a plain vector. Only the first axis has a fixed meaning: do
    not name or count the others."""
    _, _, _, _ = x_train.shape
    return right(x_train, x_test)


@mistake("images-only", *VERSIONS)
def at_least_four_dimensions(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train[:, :, :, :], x_test)


@mistake("images-only", *VERSIONS)
def at_least_three_dimensions(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train[:, :, :], x_test)


@mistake("images-only", *BROADCAST)
def sums_three_axes(x_train: Tensor, x_test: Tensor) -> Tensor:
    return (x_train[:, None] - x_test).square().sum((2, 3, 4))


@mistake("images-only", *BROADCAST)
def sums_last_three_axes(x_train: Tensor, x_test: Tensor) -> Tensor:
    return (x_train[:, None] - x_test).square().sum((-3, -2, -1))


@mistake("not-flattened", *VERSIONS, see="flattening")
def two_dimensions(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code works on vectors, but not on samples with several axes, such as images. A distance
    takes in all of a sample's numbers, however they are arranged."""
    _, _ = x_train.shape
    return right(x_train, x_test)


@mistake("not-flattened", *BROADCAST)
def sums_last_axis(x_train: Tensor, x_test: Tensor) -> Tensor:
    return (x_train[:, None] - x_test).square().sum(-1)


@mistake("not-flattened", *BROADCAST)
def sums_first_axis(x_train: Tensor, x_test: Tensor) -> Tensor:
    return (x_train[:, None] - x_test).square().sum(2)


@mistake("cifar-size-only", *VERSIONS, see="flattening", error=r"3, 32, 32|\b3072\]")
def cifar_size(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code expects samples of 3 × 32 × 32 = 3,072 numbers. Take the sizes from the tensors
    that you are given."""
    return right(x_train.view(len(x_train), 3072), x_test.view(len(x_test), 3072))


@mistake("equal-sizes-only", *VERSIONS, see="distance-matrix")
def equal_sizes(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code works only when the two sets are equally large. That happens, for example, when the
    number of training samples stands in for the number of test samples, or the two indices are
    swapped."""
    return right(x_train, x_test.view(x_train.shape))


@mistake("equal-sizes-only", *VERSIONS)
def reshapes_by_wrong_count(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test.view(len(x_train), -1))
