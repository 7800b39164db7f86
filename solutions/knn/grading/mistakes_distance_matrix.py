"""Right distances that are then spoilt. These stack in the order in which they stand here."""

from collections.abc import Callable

from torch import Tensor

from autograder.checks import mistake

from .checks_distances import VERSIONS, no_loops
from .steps import terms


@mistake("mean-not-sum", *VERSIONS, see="squared-distance")
def mean_not_sum(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are the means of the squared differences. A distance is their total."""
    return right(x_train, x_test) / x_train[0].numel()


@mistake("square-root", *VERSIONS, see="squared-distance")
def square_root(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are the square roots of the right ones: (0, 0) and (3, 4) give 5 where they
    should give 25. Return the squared distance. It ranks neighbours in the same order, and it
    cannot turn a tiny negative rounding error into NaN."""
    return right(x_train, x_test).sqrt()


@mistake("distances-halved", *VERSIONS, see="squared-distance")
def halved(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are half of the right ones. That happens, for example, with `d ** 1/2`, which
    Python reads as `(d ** 1) / 2`. No root is wanted here either."""
    return right(x_train, x_test) / 2


@mistake("squared-twice", *VERSIONS, see="squared-distance")
def squared_twice(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are the squares of the right ones. The sum of squared differences is already
    the squared distance."""
    return right(x_train, x_test) ** 2


@mistake("negative-distances", *VERSIONS, see="squared-distance")
def negated(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances have the wrong sign. A sum of squares is never below zero, so check your
    signs."""
    return -right(x_train, x_test)


@mistake("transposed", *VERSIONS, see="distance-matrix")
def transposed(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your matrix is the transpose of the right one. Put the training samples on the rows and the
    test samples on the columns."""
    return right(x_train, x_test).T


@mistake("reshaped-not-transposed", *VERSIONS, see="distance-matrix")
def reshaped(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Numbers end up in the wrong places, as when `reshape` or `view` stands in for a transpose, on
    the result or on the way to it. They keep the numbers in their order; they do not swap rows with
    columns."""
    return right(x_train, x_test).T.reshape(len(x_train), len(x_test))


@mistake("reshaped-not-transposed", no_loops)
def reshaped_before_the_product(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, _, test_squares = terms(x_train, x_test)
    return train_squares - 2 * x_train.flatten(1) @ x_test.view(-1, len(x_test)) + test_squares


@mistake("axes-lost", *VERSIONS, see="distance-matrix")
def squeezed(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your result is not always a matrix with two axes. `squeeze()` can do that, for example: it
    drops every axis of length 1, also that of a set with one sample."""
    return right(x_train, x_test).squeeze()


@mistake("axes-lost", *VERSIONS)
def one_long_vector(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).flatten()


@mistake("fixed-dtype", *VERSIONS, see="number-types")
def always_float32(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your result's dtype does not follow the inputs': it should be float32 for float32, and
    float64 for float64. For example, `torch.zeros` and `torch.tensor` make float32 unless told
    otherwise, and NumPy makes float64."""
    return right(x_train, x_test).float()


@mistake("fixed-dtype", *VERSIONS)
def always_float64(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).double()


@mistake("whole-number-distances", *VERSIONS, see="number-types")
def stored_as_integers(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances come out as integers, which cannot hold a fraction. Look for a conversion to
    integers, or for a result tensor with an integer dtype."""
    return right(x_train, x_test).long()


@mistake("whole-number-distances", *VERSIONS)
def cut_to_integers(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).trunc()


@mistake("whole-number-distances", *VERSIONS)
def rounded(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).round()
