"""Wrong terms of the expanded square, and sums along the wrong axis."""

from torch import Tensor

from autograder.checks import mistake

from .checks_distances import BROADCAST, no_loops, one_loop
from .steps import differences, distances, paired, terms

# A line that multiplies two arrays with `*`, and has no matrix product.
STAR_ALONE = r"^(?!.*(@|mm\b|matmul|einsum)).*([A-Za-z_]\w*|\)) ?\* ?[A-Za-z_]"


@mistake("missing-factor-two", *BROADCAST, see="expanded-square")
def no_factor_two(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your values are off by one dot product. Multiply out (a − b)² by hand: how often does the
    mixed term appear?"""
    train_squares, products, test_squares = terms(x_train, x_test)
    return train_squares - products + test_squares


@mistake("missing-term", no_loops)
def no_products(x_train: Tensor, x_test: Tensor) -> Tensor:
    """The expanded square has three terms, and your result lacks at least one. Work out all three
    for the example by hand, and see which of them your values hold."""
    train_squares, _, test_squares = terms(x_train, x_test)
    return train_squares + test_squares


@mistake("missing-term", no_loops)
def no_test_squares(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, products, _ = terms(x_train, x_test)
    return train_squares - 2 * products


@mistake("missing-term", no_loops)
def no_train_squares(x_train: Tensor, x_test: Tensor) -> Tensor:
    return no_test_squares(x_test, x_train).T


@mistake("missing-term", no_loops)
def only_products(x_train: Tensor, x_test: Tensor) -> Tensor:
    return terms(x_train, x_test)[1]


@mistake("missing-term", no_loops)
def only_mixed_term(x_train: Tensor, x_test: Tensor) -> Tensor:
    return -2 * only_products(x_train, x_test)


@mistake("squares-subtracted", no_loops)
def test_squares_subtracted(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You subtract one of the sums of squares. Multiply out (a − b)² by hand: what is the sign of
    (−b) × (−b)?"""
    train_squares, products, test_squares = terms(x_train, x_test)
    return train_squares - 2 * products - test_squares


@mistake("squares-subtracted", no_loops)
def train_squares_subtracted(x_train: Tensor, x_test: Tensor) -> Tensor:
    return test_squares_subtracted(x_test, x_train).T


@mistake("outer-terms-wrong", no_loops)
def pixels_not_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    """The two terms beside the dot product are not sums of squared pixels. Check that each pixel is
    squared, before the sum, and that nothing is done to the sum afterwards."""
    train, test = paired(x_train, x_test)
    return (train - 2 * train * test + test).sum(2)


@mistake("outer-terms-wrong", no_loops)
def sums_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    train, test = paired(x_train, x_test)
    return train.sum(2) ** 2 - 2 * only_products(x_train, x_test) + test.sum(2) ** 2


@mistake("outer-terms-wrong", no_loops)
def lengths_not_squared(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, products, test_squares = terms(x_train, x_test)
    return train_squares.sqrt() - 2 * products + test_squares.sqrt()


@mistake("product-not-lined-up", no_loops, error="mat1 and mat2 shapes cannot be multiplied")
def no_transpose(x_train: Tensor, x_test: Tensor) -> Tensor:
    """The two sides of your matrix product do not line up. A product of shapes `(n, p)` and
    `(p, m)` sums over p, so the pixels must be the columns of the first and the rows of the
    second."""
    train_squares, _, test_squares = terms(x_train, x_test)
    return train_squares - 2 * x_train.flatten(1) @ x_test.flatten(1) + test_squares


@mistake(
    "product-not-lined-up",
    no_loops,
    error="mat1 and mat2|must match the size",
    line=r"@|mm\b|matmul",
)
def wrong_side_transposed(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, _, test_squares = terms(x_train, x_test)
    return train_squares - 2 * x_train.flatten(1).T @ x_test.flatten(1) + test_squares


@mistake("elementwise-product", no_loops, error="must match the size", line=STAR_ALONE)
def star_for_at(x_train: Tensor, x_test: Tensor) -> Tensor:
    """You multiply the two sets with `*`, which pairs up single numbers. The mixed term needs a
    dot product for every pair of samples, and that is a matrix product."""
    train_squares, _, test_squares = terms(x_train, x_test)
    return train_squares - 2 * x_train.flatten(1) * x_test.flatten(1).T + test_squares


@mistake("elementwise-product", no_loops, error="must match the size", line=STAR_ALONE)
def star_without_transpose(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, _, test_squares = terms(x_train, x_test)
    return train_squares - 2 * x_train.flatten(1) * x_test.flatten(1) + test_squares


@mistake("sum-over-everything", *BROADCAST, see="loops-and-broadcasting")
def squares_of_whole_sets(x_train: Tensor, x_test: Tensor) -> Tensor:
    """One of your sums runs over a whole set, where each sample needs a sum of its own. Without
    `dim`, `sum` returns a single number, and broadcasting then spreads it silently."""
    train_squares, products, test_squares = terms(x_train, x_test)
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


@mistake("sum-over-samples", no_loops, see="loops-and-broadcasting")
def squares_summed_down(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your sums of squares run along the axis of the samples, which leaves one number for each
    pixel. You need one for each sample. Print the shape before and after your `sum`."""
    train, test = x_train.flatten(1), x_test.flatten(1)
    return (train**2).sum(0)[:, None] - 2 * train @ test.T + (test**2).sum(0)


@mistake("squares-on-wrong-axis", no_loops, see="loops-and-broadcasting")
def both_as_rows(x_train: Tensor, x_test: Tensor) -> Tensor:
    """Your sums of squares are not lined up with the matrix. Those of the training samples must
    vary down the rows, and those of the test samples along the columns. Print all three shapes; a
    1-D tensor broadcasts as a row, and `.T` does nothing to it."""
    train_squares, products, test_squares = terms(x_train, x_test)
    return train_squares.T - 2 * products + test_squares


@mistake("squares-on-wrong-axis", no_loops)
def both_as_columns(x_train: Tensor, x_test: Tensor) -> Tensor:
    return both_as_rows(x_test, x_train).T


@mistake("squares-on-wrong-axis", no_loops)
def both_turned(x_train: Tensor, x_test: Tensor) -> Tensor:
    train_squares, products, test_squares = terms(x_train, x_test)
    return train_squares.T - 2 * products + test_squares.T
