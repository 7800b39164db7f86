"""Cross-validations that train on, or score, the wrong folds."""

from collections.abc import Callable
from itertools import product
from typing import Any

from torch import Tensor

from autograder.checks import mistake

from .checks_validation import cross_validate, in_percent
from .steps import (
    DEFAULT_KS,
    Ks,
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


def wrong_turns(id: str, *, few_voters: bool = False) -> Callable:
    """Catalogue a wrong choice of what to train on and to score, for both accepted cuts.

    With `few_voters`, k may exceed the training set, which some right votes allow and some do not.
    """

    def register(choose: Callable[[list[Rows]], list[Split]]) -> Callable:
        for cut, lenient in product((even_folds, chunked_folds), {False, few_voters}):
            mistake(id, cross_validate)(_validator(cut, choose, lenient))
        return choose

    return register


def _validator(cut: Callable, choose: Callable, lenient: bool) -> Callable:
    def validate(x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS) -> Table:
        return scores(x, y, choose(cut(len(x), num_folds)), k_choices, lenient=lenient)

    validate.__name__, validate.__doc__ = choose.__name__, choose.__doc__
    return validate


@wrong_turns("validation-leaks")
def trains_on_everything(folds: list[Rows]) -> list[Split]:
    """On at least one turn, the fold that you score is also in your training set. Each sample then
    finds itself at distance 0, which is why k = 1 looks perfect. Print which folds you join."""
    return [(joined(folds), fold) for fold in folds]


@wrong_turns("validation-leaks")
def starts_from_the_first(folds: list[Rows]) -> list[Split]:
    return [(rest if i else fold + rest, fold) for i, (rest, fold) in enumerate(turns(folds))]


@mistake("validation-leaks", cross_validate)
def leaks_with_k_forgotten(
    x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    # Every accuracy is then 1, which would otherwise pass for a constant answer.
    perfect = scores(x, y, trains_on_everything(even_folds(len(x), num_folds)), (1,))[1]
    return dict.fromkeys(k_choices, perfect)


@mistake("validation-leaks", cross_validate)
def leaks_with_k_forgotten_in_percent(*args: Any, **kwargs: Any) -> Table:
    return in_percent(leaks_with_k_forgotten, *args, **kwargs)


@wrong_turns("fold-joined-twice")
def first_other_again(folds: list[Rows]) -> list[Split]:
    """One fold is in your training set twice, so its samples get two votes. If you start from one
    fold and add the rest, do not add that one again."""
    return [(others(folds, i)[0] + rest, fold) for i, (rest, fold) in enumerate(turns(folds))]


@wrong_turns("training-set-never-changes")
def always_without_the_first(folds: list[Rows]) -> list[Split]:
    """You always leave the same fold out of training, whichever fold you score. So most of your
    scores are measured on samples that the classifier has seen."""
    return [(joined(folds[1:]), fold) for fold in folds]


@wrong_turns("training-set-never-changes")
def always_without_the_last(folds: list[Rows]) -> list[Split]:
    return [(joined(folds[:-1]), fold) for fold in folds]


@wrong_turns("trains-on-one-fold", few_voters=True)
def trains_on_the_next(folds: list[Rows]) -> list[Split]:
    """Your classifier is trained on a single fold. It should get all the folds except the one
    being scored, joined into one training set."""
    return [(folds[(i + 1) % len(folds)], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold", few_voters=True)
def trains_on_the_previous(folds: list[Rows]) -> list[Split]:
    return [(folds[i - 1], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold", few_voters=True)
def trains_on_the_first_other(folds: list[Rows]) -> list[Split]:
    return [(others(folds, i)[0], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold", few_voters=True)
def trains_on_the_last_other(folds: list[Rows]) -> list[Split]:
    return [(others(folds, i)[-1], fold) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold", few_voters=True)
def trains_on_the_first(folds: list[Rows]) -> list[Split]:
    return [(folds[0], fold) for fold in folds]


@wrong_turns("trains-on-one-fold", few_voters=True)
def scores_the_next(folds: list[Rows]) -> list[Split]:
    return [(fold, folds[(i + 1) % len(folds)]) for i, fold in enumerate(folds)]


@wrong_turns("trains-on-one-fold", few_voters=True)
def scores_the_last(folds: list[Rows]) -> list[Split]:
    return [(fold, folds[-1]) for fold in folds]


@wrong_turns("trains-on-one-fold", few_voters=True)
def every_pair_of_folds(folds: list[Rows]) -> list[Split]:
    return [(other, fold) for i, fold in enumerate(folds) for other in others(folds, i)]


@wrong_turns("trains-on-one-fold", few_voters=True)
def scores_the_first(folds: list[Rows]) -> list[Split]:
    return [(fold, folds[0]) for fold in folds]


@wrong_turns("trains-on-one-fold", few_voters=True)
def scores_the_previous(folds: list[Rows]) -> list[Split]:
    return [(fold, folds[i - 1]) for i, fold in enumerate(folds)]


@wrong_turns("training-fold-missing", few_voters=True)
def slice_ends_too_early(folds: list[Rows]) -> list[Split]:
    """A neighbour of the held-out fold is missing from your training set. A slice already stops
    before its end. Print which folds you join on each trip."""
    return [(joined(folds[: i - 1] + folds[i + 1 :]), fold) for i, fold in enumerate(folds)]


@wrong_turns("roles-swapped", few_voters=True)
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
    """You score the same fold on every trip through the loop. Each fold should have one turn,
    and be left out of the training set on that turn: check which variable picks it."""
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
