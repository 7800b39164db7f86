"""Checks of multilabel targets and of the averages of F1."""

import numpy as np
from numpy.random import Generator

from autograder.checks import Call, Exercise

from .checks_errors import CONFUSION, NO_METRICS

TARGETS = Exercise("multilabel_targets", "multilabel-targets")
MULTILABEL_F1 = Exercise("multilabel_f1", "averaging-f1", (CONFUSION, TARGETS), NO_METRICS)

TARGETS.example(Call(labels=np.array([5, 7, 8])))


@TARGETS.check(2, sizes=(3,))
def large_column(rng: Generator, size: int) -> Call:
    """Column 0 says whether the digit is 7 or more."""
    digits = rng.permutation([6, 7, 8, 9, 0, 1, 2, 3, 4, 5][: 1 + 3 * size])
    return Call("[row[0] for row in multilabel_targets(labels)]", labels=digits)


@TARGETS.check(2, sizes=(3,))
def odd_column(rng: Generator, size: int) -> Call:
    """Column 1 says whether the digit is odd."""
    digits = rng.permutation([0, 1, 8, 9, 2, 3, 4, 5, 6, 7][: 1 + 3 * size])
    return Call("[row[1] for row in multilabel_targets(labels)]", labels=digits)


@TARGETS.check(sizes=(1, 2, 3))
def row_for_each_digit(rng: Generator, size: int) -> Call:
    """The shape is `(n, 2)`, for a single digit too, and for digits that repeat."""
    return Call(labels=rng.choice([2, 4, 5, 8, 9], size**2))


@TARGETS.check(sizes=(2,), dtype=True)
def bool_result(rng: Generator, size: int) -> Call:
    """The result is a bool array."""
    return Call(labels=rng.permutation([3, 4, 8, 9][: size + 2]))


TARGETS.harmless("-1 -> 1", "Axis 1 is the last of two.")

# TP, FP and FN of labels that differ in F1, in support, and in support over predictions.
LABELS = [(1, 0, 0), (1, 0, 2), (2, 3, 0), (3, 2, 1)]
ROWS = 7


def columns(rng: Generator, count: int, *extra: tuple, dtype: type = bool) -> dict:
    """`count` of the labels above and the `extra` ones, side by side."""
    labels = [*rng.permutation(LABELS)[:count], *extra]
    cells = [rng.permutation(np.repeat([3, 1, 2, 0], [*c, ROWS - sum(c)])) for c in labels]
    y_true, y_pred = np.divmod(np.column_stack(cells), 2)
    return {"y_true": y_true.astype(dtype), "y_pred": y_pred.astype(dtype)}


for average in "macro", "weighted":
    MULTILABEL_F1.example(
        Call(
            y_true=np.array([[1, 1], [0, 1], [0, 1], [0, 0]]),
            y_pred=np.array([[1, 1], [0, 0], [0, 0], [0, 0]]),
            average=average,
        )
    )


@MULTILABEL_F1.check(3, sizes=(1, 2, 3))
def macro(rng: Generator, size: int) -> Call:
    """The macro average is the plain mean of the labels' F1 scores."""
    return Call(**columns(rng, 2), average="macro")


@MULTILABEL_F1.check(4, sizes=(1, 2, 3))
def weighted(rng: Generator, size: int) -> Call:
    """The weighted average weights each label by the number of rows that truly have it."""
    return Call(**columns(rng, size + 1), average="weighted")


@MULTILABEL_F1.check(sizes=(1,))
def default_average(rng: Generator, size: int) -> Call:
    """The default is the macro average."""
    return Call(**columns(rng, 2))


@MULTILABEL_F1.check(sizes=(1, 3))
def any_number_of_labels(rng: Generator, size: int) -> Call:
    """It works for one label, and for more than two."""
    return Call(**columns(rng, (1, 3, 4)[size - 1]), average="macro")


@MULTILABEL_F1.check(sizes=(1, 2))
def zero_one_labels(rng: Generator, size: int) -> Call:
    """It is right for labels given as 0 and 1."""
    return Call(**columns(rng, 2, dtype=int), average="weighted" if size == 3 else "macro")


@MULTILABEL_F1.check(2, sizes=(1, 2, 3))
def label_never_found(rng: Generator, size: int) -> Call:
    """A label with no true positive, even one that never occurs, counts as an F1 of 0."""
    return Call(**columns(rng, 1, ((0, 0, 0), (0, 0, 2), (0, 1, 2))[size - 1]), average="macro")


@MULTILABEL_F1.check(sizes=(1, 2, 3))
def label_without_support(rng: Generator, size: int) -> Call:
    """In the weighted average a label that no row has counts for nothing; a missed one counts."""
    return Call(**columns(rng, 2, ((0, 0, 0), (0, 2, 0), (0, 0, 2))[size - 1]), average="weighted")


for symmetric, first, second in (
    ("np.logical_and", "y_true", "y_pred"),
    ("np.maximum", "support + y_pred.sum(axis=0)", "1"),
):
    MULTILABEL_F1.harmless(
        f"{symmetric}({first}, {second}) -> {symmetric}({second}, {first})",
        "The order of its arguments does not matter.",
    )
MULTILABEL_F1.harmless(
    "np.maximum(support + y_pred.sum(axis=0), 1) -> np.maximum(support + y_pred.sum(axis=0), 2)",
    "A denominator below 2 means that there is no hit, so F1 is 0 either way.",
)
