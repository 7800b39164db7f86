"""Wrong formulas for the distance between two samples."""

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_distances import LOOPED, VERSIONS, two_loops
from .steps import differences, distances, paired


@mistake("manhattan-distance", *VERSIONS, see="squared-distance")
def manhattan(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your values are sums of absolute differences, the Manhattan distance: (0, 0) and (3, 4) give
    7 where they should give 25. If you take a square root before the sum, it undoes the square."""
    return differences(x_train, x_test).abs().sum(2)


@mistake("square-of-the-sum", *VERSIONS, see="squared-distance")
def square_of_the_sum(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You add up the differences first and square afterwards, so positive and negative differences
    cancel. Check where your brackets put the square."""
    return differences(x_train, x_test).sum(2) ** 2


@mistake("differences-not-squared", *VERSIONS, see="squared-distance")
def not_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You add up the differences without squaring them, so they cancel, and a distance can even be
    negative."""
    return differences(x_train, x_test).sum(2)


@mistake("differences-not-squared", *VERSIONS)
def not_squared_other_way(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -not_squared(x_train, x_test)


@mistake(
    "not-summed",
    two_loops,
    see="squared-distance",
    error=r"expand\(|one element|ambiguous",
    line=r"^\w+\[.*\] *= (?!.*sum)",
)
def stores_every_square(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You try to store all the squared differences of a pair in one entry. An entry is a single
    number: their total."""
    dists = distances(x_train, x_test)
    dists[0, 0] = (x_train[0] - x_test[0]) ** 2
    return dists


@mistake("doubled-not-squared", *VERSIONS, see="squared-distance")
def doubled(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your differences are doubled, not squared. In Python `*` multiplies and `**` raises to a
    power."""
    return 2 * not_squared(x_train, x_test)


@mistake("doubled-not-squared", *VERSIONS)
def doubled_other_way(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -doubled(x_train, x_test)


@mistake("caret-for-power", *VERSIONS, see="squared-distance", error="bitwise_xor")
def caret(x_train: Tensor, x_test: Tensor) -> Tensor:
    """In Python `^` is not a power: it is the "exclusive or" of two integers' bits. A power is
    written `**`."""
    return (differences(x_train, x_test) ^ 2).sum(2)


@mistake("difference-of-squares", *VERSIONS, see="squared-distance")
def difference_of_squares(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You square each sample and then subtract. The square of a difference is not the difference
    of the squares: try it with 3 and 1."""
    train, test = paired(x_train, x_test)
    return (train**2 - test**2).sum(2)


@mistake("difference-of-squares", *VERSIONS)
def difference_of_squares_other_way(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -difference_of_squares(x_train, x_test)


@mistake("difference-of-squares", *VERSIONS)
def absolute_difference_of_squares(x_train: Tensor, x_test: Tensor) -> Tensor:
    return difference_of_squares(x_train, x_test).abs()


@mistake("square-on-one-sample", *VERSIONS, see="squared-distance")
def square_on_test(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Only one of the two samples is squared, not their difference. `**` binds more tightly than
    `-`, so check your brackets."""
    return not_squared(x_train, x_test**2)


@mistake("square-on-one-sample", *VERSIONS)
def square_on_train(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -not_squared(x_train**2, x_test)


@mistake("wrong-sign", *VERSIONS, see="expanded-square")
def wrong_sign(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your values are those of (a + b)², not (a − b)², so even equal samples are far apart. One of
    your signs is wrong."""
    return distances(x_train, -x_test)


@mistake("one-channel-only", *VERSIONS, see="flattening")
def first_channel(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Only one channel of an image, or one number of a vector, counts in your distance. All of a
    sample's numbers must add to it. A stray index can do that, for example, or `=` where a total
    should grow."""
    return distances(x_train[:, :1], x_test[:, :1])


@mistake("one-channel-only", *VERSIONS)
def last_channel(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train[:, -1:], x_test[:, -1:])


@mistake("one-channel-only", *LOOPED)
def last_pixel(x_train: Tensor, x_test: Tensor) -> Tensor:
    return differences(x_train, x_test)[..., -1] ** 2


@mistake("train-against-train", *VERSIONS, see="distance-matrix")
def train_against_train(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You compare one of the sets with itself, and the other set's pixels are never used. That
    happens, for example, with a copied line in which `x_train` or `x_test` was not renamed."""
    return distances(x_train, x_train)


@mistake("train-against-train", *LOOPED)
def train_indexed_as_test(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train, x_train[torch.arange(len(x_test))])


@mistake("train-against-train", *VERSIONS)
def train_reshaped_as_test(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train, x_train.reshape(len(x_test), -1))


@mistake("train-against-train", *VERSIONS)
def test_against_test(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_test, x_test)
