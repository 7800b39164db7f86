"""Wrong ways to cut rows into folds."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_folds import split
from .checks_validation import cross_validate
from .steps import DEFAULT_KS, Ks, Rows, Table, chunked_folds, even_folds, scores, turns


def wrong_cut(id: str, *, also_in_validation: bool = True) -> Callable:
    """Catalogue a wrong way to deal row numbers to folds, in both exercises that cut folds."""

    def register(cut: Callable[[int, int], list[Sequence[int]]]) -> Callable:
        def split_folds(x: Tensor, num_folds: int) -> list[Tensor]:
            return [x[list(rows)] for rows in cut(len(x), num_folds)]

        def validate(x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS) -> Table:
            return scores(x, y, turns([*map(list, cut(len(x), num_folds))]), k_choices)

        split_folds.__doc__ = validate.__doc__ = cut.__doc__
        mistake(id, split)(split_folds)
        if also_in_validation:
            mistake(id, cross_validate, see="folds")(validate)
        return cut

    return register


def _between(bounds: Sequence[int]) -> list[range]:
    return [range(start, stop) for start, stop in pairwise(bounds)]


@wrong_cut("drops-leftover-rows")
def equal_folds_only(count: int, num_folds: int) -> list[range]:
    """When the rows do not divide evenly, the leftover ones are in none of your folds. Every row
    belongs to exactly one fold, so some folds have to be one row larger."""
    return _between([fold * (count // num_folds) for fold in range(num_folds + 1)])


@wrong_cut("leftovers-in-one-fold")
def last_takes_the_rest(count: int, num_folds: int) -> list[range]:
    """All your leftover rows go to a single fold. Sizes may differ by at most one, and the larger
    folds come first: 11 rows in 3 folds are 4, 4 and 3."""
    return _between([*(fold * (count // num_folds) for fold in range(num_folds)), count])


@wrong_cut("leftovers-in-one-fold")
def first_takes_the_rest(count: int, num_folds: int) -> list[range]:
    return _between([0, *(count - left * (count // num_folds) for left in range(num_folds)[::-1])])


@wrong_cut("larger-folds-not-first")
def proportional_bounds(count: int, num_folds: int) -> list[range]:
    """Your larger folds are not at the front. The first folds take the leftover rows: 7 rows in 3
    folds are 3, 2 and 2."""
    return _between([fold * count // num_folds for fold in range(num_folds + 1)])


@wrong_cut("larger-folds-not-first")
def rounded_bounds(count: int, num_folds: int) -> list[range]:
    return _between([round(fold * count / num_folds) for fold in range(num_folds + 1)])


@wrong_cut("larger-folds-not-first")
def larger_last(count: int, num_folds: int) -> list[range]:
    return _between([0, *(count - fold[0] for fold in even_folds(count, num_folds)[::-1])])


@wrong_cut("unequal-folds", also_in_validation=False)
def one_fold_too_many_is_larger(count: int, num_folds: int) -> list[Rows]:
    """Your folds are not as even as they could be. No fold may be two rows larger than another.
    Print the sizes, and count how many folds get an extra row."""
    size, extra = divmod(count, num_folds)
    ends = accumulate(size + (fold <= extra) for fold in range(num_folds))
    return [[*fold] for fold in _between([0, *(min(end, count) for end in ends)])]


@wrong_cut("unequal-folds", also_in_validation=False)
def always_one_more(count: int, num_folds: int) -> list[range]:
    return _between([*range(0, count, count // num_folds + 1), count])


@wrong_cut("unequal-folds", also_in_validation=False)
def uneven_only_with_leftovers(count: int, num_folds: int) -> list[range]:
    size, extra = divmod(count, num_folds)
    ends = accumulate(size + (extra > 0 and fold <= extra) for fold in range(num_folds))
    return _between([0, *(min(end, count) for end in ends)])


@wrong_cut("folds-interleaved")
def dealt_like_cards(count: int, num_folds: int) -> list[range]:
    """You deal the rows out to the folds in turn, like cards. A fold should be one contiguous
    piece, so that the first fold holds the first rows."""
    return [range(fold, count, num_folds) for fold in range(num_folds)]


@wrong_cut("extra-fold")
def leftovers_on_their_own(count: int, num_folds: int) -> list[range]:
    """Your leftover rows become extra folds, so there are more than `num_folds`. They should be
    shared among the first folds."""
    return _between([*range(0, count, count // num_folds), count])


@wrong_cut("size-for-count")
def folds_of_that_size(count: int, num_folds: int) -> list[range]:
    """You make folds of `num_folds` rows each, but `num_folds` is how many folds there should be.
    The second argument of `torch.split`, for example, is a size."""
    return _between([*range(0, count, num_folds), count])


@wrong_cut("uneven-folds-crash")
def must_divide(count: int, num_folds: int) -> list[Rows]:
    """Your code fails when the rows do not divide evenly among the folds. For example, folds of
    different lengths cannot be stacked or reshaped into one tensor, but a list can hold them."""
    return torch.arange(count).view(num_folds, -1).tolist()


def wrong_order(permute: Callable[[int], Any]) -> Callable:
    """Catalogue a shuffle. Every answer starts from the seed 0, so it can be foreseen."""

    def split_folds(right: Callable, x: Tensor, num_folds: int) -> list[Tensor]:
        return right(x[permute(len(x))], num_folds)

    def validate(right: Callable, x: Tensor, y: Tensor, *args: Any, **kwargs: Any) -> Table:
        order = permute(len(x))
        return right(x[order], y[order], *args, **kwargs)

    split_folds.__doc__ = validate.__doc__ = permute.__doc__
    mistake("rows-shuffled", split)(split_folds)
    mistake("rows-shuffled", cross_validate, see="folds")(validate)
    return permute


@wrong_order
def by_torch(count: int) -> Tensor:
    """You shuffle the rows before cutting. That is often wise, but here the rows stay in their
    order, so that everyone gets the same folds."""
    return torch.randperm(count)


@wrong_order
def by_torch_with_42(count: int) -> Tensor:
    return torch.randperm(count, generator=torch.Generator().manual_seed(42))


wrong_order(np.random.permutation)


@wrong_cut("cut-like-chunk", also_in_validation=False)
def chunks(count: int, num_folds: int) -> list[Rows]:
    """You round the fold size up and let the end take what remains, as `torch.chunk` does. Then
    the last fold can be much smaller, or missing: 11 rows in 5 folds come out as 3, 3, 3 and 2."""
    return chunked_folds(count, num_folds)


@wrong_cut("cut-like-chunk", also_in_validation=False)
def chunks_and_empty_folds(count: int, num_folds: int) -> list[Rows]:
    folds = chunked_folds(count, num_folds)
    return folds + [[]] * (num_folds - len(folds))


@wrong_cut("folds-overlap", also_in_validation=False)
def starts_ignore_leftovers(count: int, num_folds: int) -> list[range]:
    """Some rows appear twice in your folds, and others never. Each fold starts where the one before
    it ended, also after a larger fold."""
    size, extra = divmod(count, num_folds)
    return [range(i * size, (i + 1) * size + (i < extra)) for i in range(num_folds)]


@wrong_cut("folds-overlap", also_in_validation=False)
def start_never_moves(count: int, num_folds: int) -> list[range]:
    return [range(len(fold)) for fold in even_folds(count, num_folds)]


@wrong_cut("last-row-of-each-fold-lost", also_in_validation=False)
def inclusive_ends(count: int, num_folds: int) -> list[Rows]:
    """Each of your folds lacks its last row. A slice already stops before its end, so a fold ends
    at the very index where the next begins."""
    return [fold[:-1] for fold in even_folds(count, num_folds)]


@wrong_cut("leftovers-out-of-order", also_in_validation=False)
def leftovers_appended(count: int, num_folds: int) -> list[Rows]:
    """The extra rows of your larger folds come from the end of the data, so the folds are not
    contiguous. Work out the sizes first, and cut afterwards."""
    folds = equal_folds_only(count, num_folds)
    leftovers = range(folds[-1].stop, count)
    return [[*fold, *leftovers[i : i + 1]] for i, fold in enumerate(folds)]


@mistake("size-not-whole", split, error=r"slice indices must be|must be.*not float|'float' object")
def true_division(x: Tensor, num_folds: int) -> list[Tensor]:
    """Your fold size is a float, and a float cannot count rows. `/` always gives a float, even for
    6 / 3; `//` and `%` give the whole part and the remainder."""
    size = len(x) / num_folds
    return [x[fold * size : (fold + 1) * size] for fold in range(num_folds)]


@mistake("returns-row-numbers", split)
def row_numbers(right: Callable, x: Tensor, num_folds: int) -> list[Tensor]:
    """Your folds hold row numbers. They should hold the rows of `x` themselves."""
    return right(torch.arange(len(x)), num_folds)


@mistake("samples-flattened", split)
def flattened_samples(right: Callable, x: Tensor, num_folds: int) -> list[Tensor]:
    """Your folds do not keep the shape of the samples. Cut along the first axis only, and leave
    the other axes as they are."""
    return right(x.flatten(1) if x.ndim > 1 else x, num_folds)


@mistake("samples-flattened", split)
def flattened_altogether(right: Callable, x: Tensor, num_folds: int) -> list[Tensor]:
    return right(x.flatten(), num_folds)


@mistake("samples-flattened", split)
def cut_along_last_axis(x: Tensor, num_folds: int) -> Sequence[Tensor]:
    return x.tensor_split(num_folds, dim=-1)


@mistake("leftover-rows-never-scored", cross_validate, see="folds")
def leftovers_only_train(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """When the rows do not divide evenly, the leftover ones are always trained on and never
    scored. Every row belongs to one fold; `split_folds` sees to that."""
    folds = [*map(list, equal_folds_only(len(x), num_folds))]
    leftovers = list(range(folds[-1][-1] + 1, len(x)))
    return scores(x, y, [(rest + leftovers, fold) for rest, fold in turns(folds)], k_choices)
