"""Cross-validations that measure the right folds, but report wrongly."""

from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any

from torch import Tensor

from autograder.checks import mistake

from .checks_validation import cross_validate
from .steps import DEFAULT_KS, Ks, Table, even_folds, joined


def wrong_table(id: str) -> Callable:
    """Catalogue a wrong way to report the right accuracies."""

    def register(spoil: Callable[[Table], Any]) -> Callable:
        def validate(right: Callable, *args: Any, **kwargs: Any) -> Any:
            return spoil(right(*args, **kwargs))

        validate.__name__, validate.__doc__ = spoil.__name__, spoil.__doc__
        mistake(id, cross_validate)(validate)
        return spoil

    return register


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
    """The count of right predictions is divided by the wrong number. A fold's accuracy is a share
    of that fold's own samples, and folds can differ in size."""
    counts = number_correct(right, x, y, num_folds, k_choices)
    return {k: [count / len(x) for count in row] for k, row in counts.items()}


@mistake("wrong-denominator", cross_validate)
def share_of_a_usual_fold(
    right: Callable, x: Tensor, y: Tensor, num_folds: int = 5, k_choices: Ks = DEFAULT_KS
) -> Table:
    counts = number_correct(right, x, y, num_folds, k_choices)
    return {k: [count / (len(x) // num_folds) for count in row] for k, row in counts.items()}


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
    round only when you print. `//` rounds too."""
    return {k: [round(accuracy, 2) for accuracy in row] for k, row in table.items()}


@wrong_table("accuracies-rounded")
def cut_to_whole_percent(table: Table) -> Table:
    return {k: [int(100 * accuracy + 1e-6) / 100 for accuracy in row] for k, row in table.items()}


@wrong_table("accuracies-rounded")
def rounded_down(table: Table) -> Table:
    return {k: [accuracy // 1 for accuracy in row] for k, row in table.items()}


@wrong_table("folds-out-of-order")
def backwards(table: Table) -> Table:
    """Your accuracies are in the wrong order. The first in each list belongs to the first fold."""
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
    """One fold never has its turn, so each of your lists is one short. Check which folds your loop
    visits."""
    return {k: row[:-1] for k, row in table.items()}


@wrong_table("one-fold-skipped")
def no_first_fold(table: Table) -> Table:
    return {k: row[1:] for k, row in table.items()}


@wrong_table("only-one-fold-kept")
def last_fold_in_a_list(table: Table) -> Table:
    """Each k ends up with the accuracy of a single fold. That happens, for example, when its list
    is started again for each fold, is added to only after the loop over folds, or is returned too
    early."""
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
    For example, making one before the loop, or with `dict.fromkeys(keys, [])`, makes only one in
    all."""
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
    """Your dict holds just one of the values of k. That happens, for example, when a list is stored
    after the loop over k, or when the dict is made or returned inside that loop."""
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
    """The keys of your dict are not the values of k. Each key is the integer k itself: not its
    position in `k_choices`, a fold's number, a pair or a piece of text."""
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
    """Your results are packed differently from the contract. Return one dict, in which each k has
    one plain list, with one accuracy for each fold."""
    return {k: dict(enumerate(row)) for k, row in table.items()}


@wrong_table("wrong-nesting")
def dict_from_one_for_each_k(table: Table) -> dict[int, dict[int, float]]:
    return {k: dict(enumerate(row, 1)) for k, row in table.items()}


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
