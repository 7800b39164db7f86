"""Wrong distance matrices. Wrappers stack in the order in which they stand here."""

from collections.abc import Callable

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_distances import VERSIONS, no_loops, one_loop, two_loops
from .steps import differences, distances, paired

LOOPED = (two_loops, one_loop)
BROADCAST = (one_loop, no_loops)


# The formula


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


@mistake("doubled-not-squared", *VERSIONS, see="squared-distance")
def doubled(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your differences are doubled, not squared. In Python `*` multiplies and `**` raises to a
    power."""
    return 2 * not_squared(x_train, x_test)


@mistake("doubled-not-squared", *VERSIONS)
def doubled_other_way(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -doubled(x_train, x_test)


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
    sample's numbers must add to it. Look for a stray index, or for `=` where a total should
    grow."""
    return distances(x_train[:, :1], x_test[:, :1])


@mistake("one-channel-only", *VERSIONS)
def last_channel(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train[:, -1:], x_test[:, -1:])


@mistake("one-channel-only", *LOOPED)
def last_pixel(x_train: Tensor, x_test: Tensor) -> Tensor:
    return differences(x_train, x_test)[..., -1] ** 2


@mistake("train-against-train", *VERSIONS, see="distance-matrix")
def train_against_train(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You compare one of the sets with itself, and the other set's pixels are never used. Look for
    a copied line in which `x_train` or `x_test` was not renamed."""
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


# The expanded square


def _terms(x_train: Tensor, x_test: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A column of sums of squares, the dot products, and a row of sums of squares."""
    train, test = paired(x_train, x_test)
    return (train**2).sum(2), (train * test).sum(2), (test**2).sum(2)


@mistake("missing-factor-two", *BROADCAST, see="expanded-square")
def no_factor_two(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your values are too large by one dot product. Multiply out (a − b)² by hand: how often does
    the mixed term appear?"""
    train_squares, products, test_squares = _terms(x_train, x_test)
    return train_squares - products + test_squares


@mistake("missing-term", no_loops)
def no_products(x_train: Tensor, x_test: Tensor) -> Tensor:
    """The expanded square has three terms, and your result lacks at least one. Work out all three
    for the example by hand, and see which of them your values hold."""
    train_squares, _, test_squares = _terms(x_train, x_test)
    return train_squares + test_squares


@mistake("missing-term", no_loops)
def no_test_squares(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, products, _ = _terms(x_train, x_test)
    return train_squares - 2 * products


@mistake("missing-term", no_loops)
def no_train_squares(x_train: Tensor, x_test: Tensor) -> Tensor:
    return no_test_squares(x_test, x_train).T


@mistake("missing-term", no_loops)
def only_products(x_train: Tensor, x_test: Tensor) -> Tensor:
    return _terms(x_train, x_test)[1]


@mistake("missing-term", no_loops)
def only_mixed_term(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -2 * only_products(x_train, x_test)


@mistake("squares-subtracted", no_loops)
def test_squares_subtracted(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You subtract one of the sums of squares. Multiply out (a − b)² by hand: what is the sign of
    (−b) × (−b)?"""
    train_squares, products, test_squares = _terms(x_train, x_test)
    return train_squares - 2 * products - test_squares


@mistake("squares-subtracted", no_loops)
def train_squares_subtracted(x_train: Tensor, x_test: Tensor) -> Tensor:
    return test_squares_subtracted(x_test, x_train).T


@mistake("outer-terms-wrong", no_loops)
def pixels_not_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your dot products are right, but the other two terms are not sums of squared pixels. Check
    that each pixel is squared, before the sum, and that nothing is done to the sum afterwards."""
    train, test = paired(x_train, x_test)
    return (train - 2 * train * test + test).sum(2)


@mistake("outer-terms-wrong", no_loops)
def sums_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    train, test = paired(x_train, x_test)
    return train.sum(2) ** 2 - 2 * only_products(x_train, x_test) + test.sum(2) ** 2


@mistake("outer-terms-wrong", no_loops)
def lengths_not_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, products, test_squares = _terms(x_train, x_test)
    return train_squares.sqrt() - 2 * products + test_squares.sqrt()


@mistake("sum-over-everything", *BROADCAST, see="loops-and-broadcasting")
def squares_of_whole_sets(x_train: Tensor, x_test: Tensor) -> Tensor:
    """One of your sums runs over a whole set, where each sample needs a sum of its own. Without
    `dim`, `sum` returns a single number, and broadcasting then spreads it silently."""
    train_squares, products, test_squares = _terms(x_train, x_test)
    return train_squares.sum() - 2 * products + test_squares.sum()


@mistake("sum-over-everything", one_loop)
def one_number_for_each_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    return distances(x_train, x_test).sum(1, keepdim=True).expand(-1, len(x_test))


@mistake("sum-over-everything", one_loop)
def one_number_for_each_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return one_number_for_each_row(x_test, x_train).T


@mistake("sum-over-samples", one_loop, see="loops-and-broadcasting")
def sum_over_test_samples(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You sum along the axis of the samples, which leaves one number for each pixel. You need one
    for each sample. Print the shape before and after your `sum`."""
    dists = x_train.new_zeros(len(x_train), len(x_test))
    dists[:] = differences(x_train, x_test).square().sum(1)
    return dists


@mistake("sum-over-samples", one_loop)
def sum_over_training_samples(x_train: Tensor, x_test: Tensor) -> Tensor:
    return sum_over_test_samples(x_test, x_train).T


@mistake("squares-on-wrong-axis", no_loops, see="loops-and-broadcasting")
def both_as_rows(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your sums of squares are not lined up with the matrix. Those of the training samples must
    vary down the rows, and those of the test samples along the columns. Print all three shapes; a
    1-D tensor broadcasts as a row, and `.T` does nothing to it."""
    train_squares, products, test_squares = _terms(x_train, x_test)
    return train_squares.T - 2 * products + test_squares


@mistake("squares-on-wrong-axis", no_loops)
def both_as_columns(x_train: Tensor, x_test: Tensor) -> Tensor:
    return both_as_rows(x_test, x_train).T


@mistake("squares-on-wrong-axis", no_loops)
def both_turned(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, products, test_squares = _terms(x_train, x_test)
    return train_squares.T - 2 * products + test_squares.T


# The loops


def _only(dists: Tensor, rows: slice = slice(None), columns: slice = slice(None)) -> Tensor:
    filled = torch.zeros_like(dists)
    filled[rows, columns] = dists[rows, columns]
    return filled


@mistake("never-stored", *VERSIONS)
def all_zeros(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your matrix is all zeros. Either the distances are never stored in the tensor that you
    return, or each sample is compared with itself."""
    return x_train.new_zeros(len(x_train), len(x_test))


@mistake("returns-inside-loop", *LOOPED)
def first_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Only the beginning of your matrix is filled in. A `return` that is indented into a loop ends
    the function on the first trip."""
    return _only(distances(x_train, x_test), slice(1))


@mistake("returns-inside-loop", *LOOPED)
def first_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return first_row(x_test, x_train).T


@mistake("returns-inside-loop", two_loops)
def first_entry(x_train: Tensor, x_test: Tensor) -> Tensor:
    return _only(distances(x_train, x_test), slice(1), slice(1))


@mistake("only-last-trip-kept", *LOOPED)
def last_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Only the last row or column of your matrix is filled in. Is the line that stores a result
    inside the loop, and is the matrix made just once, before it?"""
    return _only(distances(x_train, x_test), slice(-1, None))


@mistake("only-last-trip-kept", *LOOPED)
def last_column(x_train: Tensor, x_test: Tensor) -> Tensor:
    return last_row(x_test, x_train).T


@mistake("loop-misses-an-end", *LOOPED)
def no_last_row(x_train: Tensor, x_test: Tensor) -> Tensor:
    """The first or last row or column of your matrix is never filled in. `range(n)` already starts
    at 0 and stops before n."""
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
    """You pick the training sample and the test sample with the same index, so a whole row or
    column holds one value. Each set has its own loop variable."""
    rows = torch.arange(len(x_train))
    return distances(x_train, x_test)[rows, rows, None].expand(-1, len(x_test))


@mistake("same-index-twice", two_loops)
def test_index_twice(x_train: Tensor, x_test: Tensor) -> Tensor:
    return training_index_twice(x_test, x_train).T


# What is done to right distances


@mistake("mean-not-sum", *VERSIONS, see="squared-distance")
def mean_not_sum(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are too small by a factor of the number of pixels: you average the squared
    differences, where the distance is their total."""
    return right(x_train, x_test) / x_train[0].numel()


@mistake("square-root", *VERSIONS, see="squared-distance")
def square_root(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are the square roots of the right ones: (0, 0) and (3, 4) give 5 where they
    should give 25. Return the squared distance. It ranks neighbours in the same order, and it
    cannot turn a tiny negative rounding error into NaN."""
    return right(x_train, x_test).sqrt()


@mistake("squared-twice", *VERSIONS, see="squared-distance")
def squared_twice(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances are the squares of the right ones. The sum of squared differences is already
    the squared distance."""
    return right(x_train, x_test) ** 2


@mistake("negative-distances", *VERSIONS, see="squared-distance")
def negated(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances have the right size but are negative. A sum of squares is never below zero,
    so check your signs."""
    return -right(x_train, x_test)


@mistake("transposed", *VERSIONS, see="distance-matrix")
def transposed(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your matrix is the transpose of the right one. Put the training samples on the rows and the
    test samples on the columns."""
    return right(x_train, x_test).T


@mistake("reshaped-not-transposed", *VERSIONS, see="distance-matrix")
def reshaped(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your matrix has the right shape and the right values, but in the wrong places. `reshape` and
    `view` keep the numbers in their order; they do not swap rows with columns."""
    return right(x_train, x_test).T.reshape(len(x_train), len(x_test))


@mistake("reshaped-not-transposed", no_loops)
def reshaped_before_the_product(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, _, test_squares = _terms(x_train, x_test)
    return train_squares - 2 * x_train.flatten(1) @ x_test.view(-1, len(x_test)) + test_squares


@mistake("axes-lost", *VERSIONS, see="distance-matrix")
def squeezed(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your values are right, but they do not always come as a matrix with two axes. Note that
    `squeeze()` drops every axis of length 1, also that of a set with one sample."""
    return right(x_train, x_test).squeeze()


@mistake("axes-lost", *VERSIONS)
def one_long_vector(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).flatten()


@mistake("fixed-dtype", *VERSIONS, see="number-types")
def always_float32(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your result has the same dtype whatever the inputs' is. It should follow them: float32 for
    float32, float64 for float64. `torch.zeros` and `torch.tensor` make float32 unless told
    otherwise, and NumPy makes float64."""
    return right(x_train, x_test).float()


@mistake("fixed-dtype", *VERSIONS)
def always_float64(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).double()


@mistake("whole-number-distances", *VERSIONS, see="number-types")
def stored_as_integers(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your distances lose their fractional part. Look for a conversion to integers, or for a
    result tensor with an integer dtype."""
    return right(x_train, x_test).long()


@mistake("whole-number-distances", *VERSIONS)
def cut_to_integers(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).trunc()


@mistake("whole-number-distances", *VERSIONS)
def rounded(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test).round()


# Shapes that are taken for granted


@mistake("images-only", *VERSIONS, see="flattening")
def four_dimensions(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code works only on images of shape (channels, height, width), but a sample may have any
    shape, such as a plain vector. Only the first axis has a fixed meaning: do not name or count
    the others."""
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


@mistake("cifar-size-only", *VERSIONS, see="flattening")
def cifar_size(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code works only on samples of 3 × 32 × 32 = 3,072 numbers. Take the sizes from the
    tensors that you are given."""
    return right(x_train.view(len(x_train), 3072), x_test.view(len(x_test), 3072))


@mistake("equal-sizes-only", *VERSIONS, see="distance-matrix")
def equal_sizes(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your code works only when the two sets are equally large. Somewhere the number of training
    samples stands in for the number of test samples, or the two indices are swapped."""
    return right(x_train, x_test.view(x_train.shape))


@mistake("equal-sizes-only", *VERSIONS)
def reshapes_by_wrong_count(right: Callable, x_train: Tensor, x_test: Tensor) -> Tensor:
    return right(x_train, x_test.view(len(x_train), -1))


# Broken rules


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
    Comprehensions, `map` and recursion count, as do loops in the functions that you call. Which
    term of the expanded square needs every pair, and which operation gives them all at once?"""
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
