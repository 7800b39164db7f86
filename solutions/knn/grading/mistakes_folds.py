"""Wrong folds and wrong cross-validations."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import mean
from typing import Any

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_folds import cross_validate, split
from .steps import (
    DEFAULT_KS,
    Rows,
    Split,
    Table,
    chunked_folds,
    even_folds,
    joined,
    others,
    scores,
    turns,
)

Ks = Sequence[int]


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


def wrong_turns(id: str) -> Callable:
    """Catalogue a wrong choice of what to train on and to score, for both accepted cuts."""

    def register(choose: Callable[[list[Rows]], list[Split]]) -> Callable:
        for cut in even_folds, chunked_folds:
            mistake(id, cross_validate)(_validator(cut, choose))
        return choose

    return register


def _validator(cut: Callable, choose: Callable) -> Callable:
    def validate(x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS) -> Table:
        return scores(x, y, choose(cut(len(x), num_folds)), k_choices)

    validate.__doc__ = choose.__doc__
    return validate


def wrong_table(id: str) -> Callable:
    """Catalogue a wrong way to report the right accuracies."""

    def register(spoil: Callable[[Table], Any]) -> Callable:
        def validate(right: Callable, *args: Any, **kwargs: Any) -> Any:
            return spoil(right(*args, **kwargs))

        validate.__doc__ = spoil.__doc__
        mistake(id, cross_validate)(validate)
        return spoil

    return register


# Cutting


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
    """Your folds are as even as they can be, but the larger ones are not at the front. The first
    folds take the leftover rows: 7 rows in 3 folds are 3, 2 and 2."""
    return _between([fold * count // num_folds for fold in range(num_folds + 1)])


@wrong_cut("larger-folds-not-first")
def rounded_bounds(count: int, num_folds: int) -> list[range]:
    return _between([round(fold * count / num_folds) for fold in range(num_folds + 1)])


@wrong_cut("larger-folds-not-first")
def larger_last(count: int, num_folds: int) -> list[range]:
    return _between([0, *(count - fold[0] for fold in even_folds(count, num_folds)[::-1])])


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
    The second argument of `torch.split` is a size."""
    return _between([*range(0, count, num_folds), count])


@wrong_cut("uneven-folds-crash")
def must_divide(count: int, num_folds: int) -> list[Rows]:
    """Your code fails when the rows do not divide evenly among the folds. Folds of different
    lengths cannot be stacked or reshaped into one tensor, but a list can hold them."""
    return torch.arange(count).view(num_folds, -1).tolist()


@wrong_cut("rows-shuffled")
def seeded_shuffle(count: int, num_folds: int, seed: int = 0) -> list[Rows]:
    """You shuffle the rows before cutting. That is often wise, but here the rows stay in their
    order, so that everyone gets the same folds."""
    order = torch.randperm(count, generator=torch.Generator().manual_seed(seed))
    return [fold.tolist() for fold in order.tensor_split(num_folds)]


@wrong_cut("rows-shuffled")
def shuffle_with_42(count: int, num_folds: int) -> list[Rows]:
    return seeded_shuffle(count, num_folds, 42)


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
    """Your folds have the right sizes, but some rows appear twice and others never. Each fold
    starts where the one before it ended, also after a larger fold."""
    size, extra = divmod(count, num_folds)
    return [range(i * size, (i + 1) * size + (i < extra)) for i in range(num_folds)]


@wrong_cut("folds-overlap", also_in_validation=False)
def start_never_moves(count: int, num_folds: int) -> list[range]:
    return [range(len(fold)) for fold in even_folds(count, num_folds)]


@wrong_cut("leftovers-out-of-order", also_in_validation=False)
def leftovers_appended(count: int, num_folds: int) -> list[Rows]:
    """Your folds have the right sizes, but the extra rows come from the end of the data, so the
    folds are not contiguous. Work out the sizes first, and cut afterwards."""
    folds = equal_folds_only(count, num_folds)
    leftovers = range(folds[-1].stop, count)
    return [[*fold, *leftovers[i : i + 1]] for i, fold in enumerate(folds)]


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


# What is trained on, and what is scored


@wrong_turns("validation-leaks")
def trains_on_everything(folds: list[Rows]) -> list[Split]:
    """The fold that you score is also in your training set. Each sample then finds itself at
    distance 0, which is why k = 1 looks perfect. Train on the other folds only."""
    return [(joined(folds), fold) for fold in folds]


@wrong_turns("validation-leaks")
def slice_starts_too_early(folds: list[Rows]) -> list[Split]:
    return [(joined(folds[: i + 1]), fold) for i, fold in enumerate(folds)]


@wrong_turns("validation-leaks")
def trains_on_the_scored_fold(folds: list[Rows]) -> list[Split]:
    return [(fold, fold) for fold in folds]


@wrong_turns("training-set-never-changes")
def always_without_the_first(folds: list[Rows]) -> list[Split]:
    """You always leave the same fold out of training, whichever fold you score. So most of your
    scores are measured on samples that the classifier has seen."""
    return [(joined(folds[1:]), fold) for fold in folds]


@wrong_turns("training-set-never-changes")
def always_without_the_last(folds: list[Rows]) -> list[Split]:
    return [(joined(folds[:-1]), fold) for fold in folds]


@wrong_turns("trains-on-one-fold")
def trains_on_the_next(folds: list[Rows]) -> list[Split]:
    """Your classifier is trained on a single fold. It should get all the folds except the one
    being scored, joined into one training set."""
    return [(folds[(i + 1) % len(folds)], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold")
def trains_on_the_previous(folds: list[Rows]) -> list[Split]:
    return [(folds[i - 1], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold")
def trains_on_the_first_other(folds: list[Rows]) -> list[Split]:
    return [(others(folds, i)[0], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold")
def trains_on_the_last_other(folds: list[Rows]) -> list[Split]:
    return [(others(folds, i)[-1], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold")
def trains_on_the_first(folds: list[Rows]) -> list[Split]:
    return [(folds[0], fold) for fold in folds]


@wrong_turns("trains-on-one-fold")
def scores_the_next(folds: list[Rows]) -> list[Split]:
    return [(fold, folds[(i + 1) % len(folds)]) for i, fold in enumerate(folds)]


@wrong_turns("roles-swapped")
def trains_on_the_held_out_fold(folds: list[Rows]) -> list[Split]:
    """You train on one fold and score all the others. It is the other way round: the single fold
    is held out for scoring."""
    return [(fold, rest) for rest, fold in turns(folds)]


@wrong_turns("scores-training-data")
def scores_the_training_set(folds: list[Rows]) -> list[Split]:
    """You score the classifier on samples that it was trained on, which is why k = 1 looks
    perfect. Score the fold that you held out."""
    return [(rest, rest) for rest, _ in turns(folds)]


@wrong_turns("scores-training-data")
def scores_the_next_training_fold(folds: list[Rows]) -> list[Split]:
    return [(rest, folds[(i + 1) % len(folds)]) for i, (rest, _) in enumerate(turns(folds))]


@wrong_turns("scores-training-data")
def scores_the_previous_training_fold(folds: list[Rows]) -> list[Split]:
    return [(rest, folds[i - 1]) for i, (rest, _) in enumerate(turns(folds))]


@wrong_turns("scores-training-data")
def scores_everything(folds: list[Rows]) -> list[Split]:
    return [(rest, joined(folds)) for rest, _ in turns(folds)]


@wrong_turns("same-fold-every-time")
def always_the_first_turn(folds: list[Rows]) -> list[Split]:
    """You score the same fold on every trip through the loop. Each fold should have one turn:
    check which variable picks it."""
    return turns(folds)[:1] * len(folds)


@wrong_turns("same-fold-every-time")
def always_the_last_turn(folds: list[Rows]) -> list[Split]:
    return turns(folds)[-1:] * len(folds)


@wrong_turns("same-fold-every-time")
def always_scores_the_first(folds: list[Rows]) -> list[Split]:
    return [(rest, folds[0]) for rest, _ in turns(folds)]


@wrong_turns("same-fold-every-time")
def always_scores_the_last(folds: list[Rows]) -> list[Split]:
    return [(rest, folds[-1]) for rest, _ in turns(folds)]


@mistake("leftover-rows-never-scored", cross_validate, see="folds")
def leftovers_only_train(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """When the rows do not divide evenly, the leftover ones are always trained on and never
    scored. Every row belongs to one fold; `split_folds` sees to that."""
    folds = [*map(list, equal_folds_only(len(x), num_folds))]
    leftovers = list(range(folds[-1][-1] + 1, len(x)))
    return scores(x, y, [(rest + leftovers, fold) for rest, fold in turns(folds)], k_choices)


@mistake(
    "samples-as-labels",
    cross_validate,
    error=r"bincount.*(1-d|not implemented for 'Float')",
)
def samples_as_labels(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """What reaches the vote as labels is not a vector of integers. Most often the samples were
    passed in their place: look for a copied line in which an `x` should have become a `y`."""
    return right(x, x, num_folds, k_choices)


@mistake("ignores-num-folds", cross_validate, see="folds")
def always_five(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """You always make five folds. Five is only the default: use `num_folds`."""
    return right(x, y, 5, k_choices)


@mistake("ignores-k-choices", cross_validate)
def always_the_default_ks(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """You try the ten default values of k, whatever `k_choices` holds. Look for a line that
    overwrites the parameter."""
    return right(x, y, num_folds, DEFAULT_KS)


@mistake("k-not-passed-on", cross_validate)
def k_dropped(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """Every k gets the accuracies of k = 1. Does the k of your loop reach the classifier, or does
    its default apply?"""
    return dict.fromkeys(k_choices, right(x, y, num_folds, (1,))[1])


@mistake("images-only", cross_validate, see="flattening")
def unpacks_an_image(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """Your cross-validation works only on images of shape (channels, height, width), but a sample
    may have any shape. Cutting and joining folds involves the first axis alone."""
    _, _, _, _ = x.shape
    return right(x, y, num_folds, k_choices)


@mistake("counts-not-fractions", cross_validate)
def number_correct(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """You report how many samples of each fold are right. An accuracy is the share of them."""
    sizes = [len(fold) for fold in even_folds(len(x), num_folds)]
    table = right(x, y, num_folds, k_choices)
    return {k: [a * size for a, size in zip(row, sizes, strict=True)] for k, row in table.items()}


@mistake("wrong-denominator", cross_validate)
def share_of_all_rows(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """You count the right predictions correctly, but divide by the wrong number. A fold's accuracy
    is a share of that fold's own samples, and folds can differ in size."""
    counts = number_correct(right, x, y, num_folds, k_choices)
    return {k: [count / len(x) for count in row] for k, row in counts.items()}


@mistake("wrong-denominator", cross_validate)
def share_of_a_usual_fold(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    counts = number_correct(right, x, y, num_folds, k_choices)
    return {k: [count / (len(x) // num_folds) for count in row] for k, row in counts.items()}


# Reporting


@wrong_table("error-not-accuracy")
def error_rates(table: Table) -> Table:
    """You report the share of wrong predictions. Accuracy is the share of right ones."""
    return {k: [1 - accuracy for accuracy in row] for k, row in table.items()}


@wrong_table("divided-by-100")
def hundredths(table: Table) -> Table:
    """Your accuracies are 100 times too small. `check_accuracy` prints a percentage, but what it
    returns is already a fraction."""
    return {k: [accuracy / 100 for accuracy in row] for k, row in table.items()}


@wrong_table("accuracies-rounded")
def to_two_places(table: Table) -> Table:
    """Your accuracies are rounded. Values of k can be a thousandth apart, so keep every digit, and
    round only when you print. Note that `//` rounds down."""
    return {k: [round(accuracy, 2) for accuracy in row] for k, row in table.items()}


@wrong_table("accuracies-rounded")
def to_three_places(table: Table) -> Table:
    return {k: [round(accuracy, 3) for accuracy in row] for k, row in table.items()}


@wrong_table("accuracies-rounded")
def to_four_places(table: Table) -> Table:
    return {k: [round(accuracy, 4) for accuracy in row] for k, row in table.items()}


@wrong_table("accuracies-rounded")
def rounded_down(table: Table) -> Table:
    return {k: [accuracy // 1 for accuracy in row] for k, row in table.items()}


@wrong_table("folds-out-of-order")
def backwards(table: Table) -> Table:
    """You have the right accuracies, in the wrong order. The first in each list belongs to the
    first fold."""
    return {k: row[::-1] for k, row in table.items()}


@wrong_table("folds-out-of-order")
def ascending(table: Table) -> Table:
    return {k: sorted(row) for k, row in table.items()}


@wrong_table("folds-out-of-order")
def from_the_second_fold(table: Table) -> Table:
    return {k: row[1:] + row[:1] for k, row in table.items()}


@wrong_table("folds-out-of-order")
def from_the_last_fold(table: Table) -> Table:
    return {k: row[-1:] + row[:-1] for k, row in table.items()}


@wrong_table("one-fold-skipped")
def no_last_fold(table: Table) -> Table:
    """One fold never has its turn, so each of your lists is one short. `range(n)` already starts
    at 0 and stops before n."""
    return {k: row[:-1] for k, row in table.items()}


@wrong_table("one-fold-skipped")
def no_first_fold(table: Table) -> Table:
    return {k: row[1:] for k, row in table.items()}


@wrong_table("only-one-fold-kept")
def last_fold_in_a_list(table: Table) -> Table:
    """Each k ends up with the accuracy of a single fold. Add to its list on every trip through the
    loop over folds, and do not start the list again or return before that loop is over."""
    return {k: row[-1:] for k, row in table.items()}


@wrong_table("only-one-fold-kept")
def last_fold_alone(table: Table) -> dict[int, float]:
    return {k: row[-1] for k, row in table.items()}


@wrong_table("only-one-fold-kept")
def first_fold_in_a_list(table: Table) -> Table:
    return {k: row[:1] for k, row in table.items()}


@wrong_table("mean-not-list")
def mean_alone(table: Table) -> dict[int, float]:
    """You give each k its mean accuracy. Return the accuracy of every fold: their spread shows how
    far the mean can be trusted."""
    return {k: mean(row) for k, row in table.items()}


@wrong_table("mean-not-list")
def mean_in_a_list(table: Table) -> Table:
    return {k: [mean(row)] for k, row in table.items()}


@wrong_table("one-list-for-every-k")
def shared_list(table: Table) -> Table:
    """The accuracies of different k end up in the same list. Each k needs a new list of its own.
    Making one before the loop, or with `dict.fromkeys(keys, [])`, makes only one in all."""
    return dict.fromkeys(table, joined(table.values()))


@wrong_table("one-list-for-every-k")
def shared_list_fold_by_fold(table: Table) -> Table:
    return dict.fromkeys(table, joined(zip(*table.values(), strict=True)))


@wrong_table("one-list-for-every-k")
def growing_list(table: Table) -> Table:
    return {k: joined([*table.values()][: i + 1]) for i, k in enumerate(table)}


@wrong_table("one-list-for-every-k")
def overwritten_list(table: Table) -> Table:
    return dict.fromkeys(table, [*table.values()][-1])


@wrong_table("only-one-k-kept")
def last_k(table: Table) -> Table:
    """Your dict holds just one of the values of k. Check the indentation: each list is stored
    inside the loop over k, and the dict is made before that loop and returned after it."""
    return dict([*table.items()][-1:])


@wrong_table("only-one-k-kept")
def first_k(table: Table) -> Table:
    return dict([*table.items()][:1])


@wrong_table("only-one-k-kept")
def last_k_among_empty_lists(table: Table) -> Table:
    return {k: [] for k in table} | last_k(table)


@wrong_table("never-stored")
def empty_dict(table: Table) -> Table:
    """Your result holds no accuracies. Are they stored in the dict that you return?"""
    return {}


@wrong_table("never-stored")
def empty_lists(table: Table) -> Table:
    return {k: [] for k in table}


@wrong_table("wrong-keys")
def keyed_by_position(table: Table) -> Table:
    """Your accuracies are right, but the keys are not the values of k. Each key is the integer k
    itself: not its position in `k_choices`, a fold's number or a piece of text."""
    return dict(enumerate(table.values()))


@wrong_table("wrong-keys")
def keyed_from_one(table: Table) -> Table:
    return dict(enumerate(table.values(), 1))


@wrong_table("wrong-keys")
def keyed_by_text(table: Table) -> dict[str, list[float]]:
    return {str(k): row for k, row in table.items()}


@wrong_table("wrong-keys")
def keyed_by_the_letter(table: Table) -> dict[str, list[float]]:
    return {"k": [*table.values()][-1]}


@wrong_table("wrong-keys")
def keyed_by_fold(table: Table) -> dict[int, Sequence[float]]:
    return dict(enumerate(zip(*table.values(), strict=True)))


@wrong_table("wrong-keys")
def keyed_by_last_fold(table: Table) -> Table:
    return {len(row) - 1: row for row in table.values()}


@wrong_table("wrong-nesting")
def dict_for_each_k(table: Table) -> dict[int, dict[int, float]]:
    """Your accuracies are right, but they are packed differently from the contract. Return one
    dict, in which each k has one plain list of numbers."""
    return {k: dict(enumerate(row)) for k, row in table.items()}


@wrong_table("wrong-nesting")
def dict_of_dicts(table: Table) -> dict[int, Table]:
    return {k: {k: row} for k, row in table.items()}


@wrong_table("wrong-nesting")
def list_of_dicts(table: Table) -> list[Table]:
    return [{k: row} for k, row in table.items()]


@wrong_table("wrong-nesting")
def list_of_lists(table: Table) -> list[list[float]]:
    return list(table.values())


@wrong_table("wrong-nesting")
def list_in_a_list(table: Table) -> dict[int, list[list[float]]]:
    return {k: [row] for k, row in table.items()}


@wrong_table("wrong-nesting")
def each_in_a_list(table: Table) -> dict[int, list[list[float]]]:
    return {k: [[accuracy] for accuracy in row] for k, row in table.items()}
