"""Checks of the binary target, the confusion matrix, precision, recall and F1."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.checks import Call, Exercise, Rules

FROM_SCRATCH = Rules(banned=("sklearn.metrics.*", "sklearn.*.cross_val_predict"))

TARGET = Exercise("binary_target", "binary-target", rules=FROM_SCRATCH)
CONFUSION = Exercise(
    "binary_confusion_matrix", "confusion-matrix", (TARGET,), FROM_SCRATCH, picture="matrix"
)
PRECISION = Exercise("compute_precision", "precision", (TARGET, CONFUSION), FROM_SCRATCH)
RECALL = Exercise("compute_recall", "recall", (*PRECISION.builds_on, PRECISION), FROM_SCRATCH)
F1 = Exercise("compute_f1", "f1-score", (*RECALL.builds_on, RECALL), FROM_SCRATCH)
RATES = PRECISION, RECALL, F1


def digits(rng: Generator, size: int, dtype: type) -> Call:
    """Labels with the digit, a smaller one and a larger one. At size 1 it is 5, and only then."""
    digit = 5 if size == 1 else int(rng.choice([1, 2, 3, 4, 6, 7, 8]))
    labels = rng.permutation([digit, digit, digit - 1, digit + 1, *rng.integers(10, size=size)])
    text = dtype in (str, object)
    return Call(labels=(labels.astype(str) if text else labels).astype(dtype), digit=digit)


TARGET.example(Call(labels=np.array([5, 0, 4, 5]), digit=5))
TARGET.example(Call(labels=np.array(["5", "0", "4", "5"]), digit=5))


@TARGET.check(2, sizes=(1, 2, 3))
def integer_labels(rng: Generator, size: int) -> Call:
    """It finds the given digit among integer labels."""
    return digits(rng, size, np.uint8 if size == 3 else int)


@TARGET.check(2, sizes=(1, 2, 3))
def string_labels(rng: Generator, size: int) -> Call:
    """It finds the digit among strings, whether their dtype is `str` or, as in OpenML, `object`."""
    return digits(rng, size, str if size == 1 else object)


@TARGET.check(sizes=(1, 2, 3))
def extreme_digits(rng: Generator, size: int) -> Call:
    """It works for 0, for 9 and for a digit that does not occur."""
    digit = (0, 9, 3)[size - 1]
    return Call(labels=rng.permutation([0, 1, 9, *rng.integers(4, 9, size=2)]), digit=digit)


@TARGET.check(sizes=(1, 2), dtype=True)
def bool_result(rng: Generator, size: int) -> Call:
    """The result is a bool array."""
    return digits(rng, size, int)


def labelled(rng: Generator, counts: Any, true: type = bool, predicted: type = bool) -> Call:
    """Shuffled labels with the given TN, FP, FN and TP."""
    cells = rng.permutation(np.repeat(range(4), counts))
    return Call(y_true=(cells // 2).astype(true), y_pred=(cells % 2).astype(predicted))


def unequal_counts(rng: Generator, size: int) -> list[int]:
    """No two are alike, so that no cell can stand in for another."""
    return list(rng.permutation([1, 2, 3, 3 + size]))


def bool_labels(rng: Generator, size: int) -> Call:
    """It is right for bool labels."""
    return labelled(rng, unequal_counts(rng, size))


def zero_one_labels(rng: Generator, size: int) -> Call:
    """It is right for labels given as 0 and 1."""
    return labelled(rng, unequal_counts(rng, size), int, int)


def mixed_labels(rng: Generator, size: int) -> Call:
    """It is right when one argument is bool and the other 0/1."""
    return labelled(rng, unequal_counts(rng, size), *((int, bool) if size % 2 else (bool, int)))


for exercise in CONFUSION, *RATES:
    exercise.example(
        Call(y_true=np.repeat([0, 1], 5), y_pred=np.array([0, 0, 0, 0, 1, 0, 0, 1, 1, 1]))
    )
    exercise.check(2)(bool_labels)
    exercise.check(2)(zero_one_labels)
    exercise.check(sizes=(1, 2))(mixed_labels)

    @exercise.check(sizes=(4,))
    def published_matrix(rng: Generator, size: int, name: str = exercise.name) -> Call:
        """It is right on many labels, up to the matrix [[53057, 1522], [1325, 4096]]."""
        return Call(
            f"{name}(y_true.repeat(counts), y_pred.repeat(counts))",
            y_true=np.array([False, False, True, True]),
            y_pred=np.array([False, True, False, True]),
            counts=np.array([53057, 1522, 1325, 4096] if size == 4 else [290, 7 * size, 30, 270]),
        )


@CONFUSION.check(sizes=(1, 2))
def one_class_only(rng: Generator, size: int) -> Call:
    """The matrix is 2 × 2 even when all the labels are of one class."""
    rows = int(rng.integers(2, 6))
    return labelled(rng, [0, 0, 0, rows] if size == 2 else [rows, 0, 0, 0], int, int)


@CONFUSION.check(sizes=(1, 2, 3))
def one_sided(rng: Generator, size: int) -> Call:
    """It is right when a class is never predicted, or never true."""
    few, more = int(rng.integers(1, 3)), int(rng.integers(3, 5))
    return labelled(rng, ([more, 0, few, 0], [more, few, 0, 0], [0, 0, few, more])[size - 1])


for exercise in RATES:

    @exercise.check(2, sizes=(1, 2, 3))
    def zero_denominator(rng: Generator, size: int) -> Call:
        """It is 0.0 when no row is predicted positive, or none is truly positive, or both."""
        right, wrong = rng.integers(2, 5), rng.integers(1, 4)
        counts = [right, 0, wrong, 0], [right, wrong, 0, 0], [right, 0, 0, 0]
        return labelled(rng, counts[size - 1])

    @exercise.check(sizes=(1, 2, 3))
    def worst_and_best(rng: Generator, size: int) -> Call:
        """It is 0.0 when there is no true positive, and 1.0 when there is no error."""
        many = rng.integers(2, 5)
        return labelled(rng, ([many, 1, 2, 0], [1, 0, 0, many], [0, 0, 0, many])[size - 1])
