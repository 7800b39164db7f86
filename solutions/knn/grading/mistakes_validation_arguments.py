"""Cross-validations that ignore or mix up an argument."""

from collections.abc import Callable

from torch import Tensor

from autograder.checks import mistake

from .checks_validation import cross_validate
from .steps import (
    DEFAULT_KS,
    Ks,
    Rows,
    Table,
    chunked_folds,
    distances,
    elect,
    even_folds,
    nearest_rows,
    scores,
    turns,
)


@mistake(
    "samples-as-labels",
    cross_validate,
    error=r"bincount.*(1-d|not implemented for 'Float')",
)
def samples_as_labels(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """What is used as labels is not a vector of integers. That happens, for example, when the
    samples are passed in their place."""
    return right(x, x, num_folds, k_choices)


@mistake("samples-as-labels", cross_validate)
def votes_pixel_by_pixel(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    def accuracy(train: Tensor, held_out: Tensor, k: int) -> float:
        voted = train[nearest_rows(distances(train, held_out), k)].mode(1).values
        return int((voted == held_out).sum()) / len(held_out)

    splits = turns(chunked_folds(len(x), num_folds))
    return {k: [accuracy(x[train], x[fold], k) for train, fold in splits] for k in k_choices}


@mistake("samples-as-labels", cross_validate)
def scored_against_samples(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    def accuracy(train: Rows, fold: Rows, k: int) -> float:
        voted = elect(distances(x[train], x[fold]), y[train], k)
        return int((voted == x[fold]).sum()) / len(fold)

    splits = turns(even_folds(len(x), num_folds))
    return {k: [accuracy(train, fold, k) for train, fold in splits] for k in k_choices}


@mistake("ignores-num-folds", cross_validate, see="folds")
def always_five(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """You always make five folds. Five is only the default: use `num_folds`."""
    return right(x, y, 5, k_choices)


@mistake(
    "ignores-k-choices",
    cross_validate,
    error="k out of range",
    line=r"`k` is (5|8|10|12|15|20|50|100)\b",
)
def always_the_default_ks(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """You try the ten default values of k, whatever `k_choices` holds. Check where your values of k
    come from."""
    return right(x, y, num_folds, DEFAULT_KS)


@mistake("ignores-k-choices", cross_validate)
def default_ks_and_a_lenient_vote(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    return scores(x, y, turns(chunked_folds(len(x), num_folds)), DEFAULT_KS, lenient=True)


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


@mistake("cifar-size-only", cross_validate, see="flattening", error=r"3, 32, 32|3072")
def reshapes_to_cifar(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Tensor:
    """Your cross-validation expects images of 3 × 32 × 32 numbers. Cutting and joining folds
    involves the first axis alone."""
    return x.view(len(x), 3, 32, 32)


@mistake("position-for-k", cross_validate)
def counts_from_one(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    """The classifier gets a position in `k_choices` where it should get the k that stands there."""
    table = right(x, y, num_folds, range(1, len(k_choices) + 1))
    return dict(zip(k_choices, table.values(), strict=True))
