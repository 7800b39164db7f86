"""Checks of the bootstrap interval, the paired table and McNemar's p-value."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from autograder.checks import Call, Exercise, Rules

BOOTSTRAP = Exercise("bootstrap_interval", "bootstrap-interval")
TABLE = Exercise(
    "paired_table", "paired-table", rules=Rules(banned=("sklearn.metrics.*",)), picture="matrix"
)
MCNEMAR = Exercise("mcnemar_p_value", "mcnemar-test", rules=Rules(banned=("scipy.stats.*",)))

# A function cannot be an input, so each measure is in the code of the call.
ACCURACY = "np.mean(np.equal(a, b))"
LEAD = "np.mean(a) - np.mean(b)"
WEIGHTED_MEAN = "np.sum(np.multiply(a, b)) / np.sum(a)"


def interval(measure: str, level: float | None = None, **arrays: NDArray) -> Call:
    arguments = ", ".join([*arrays, *([str(level)] if level else [])])
    lines = "import numpy as np", f"def measure(a, b): return {measure}"
    return Call("\n".join([*lines, f"bootstrap_interval(measure, {arguments})"]), **arrays)


def resampled(rng: Generator, measure: str, rows: int, count: int, level: float | None) -> Call:
    """The scores near each end differ, so that a percentile that is a little off shows."""
    score = eval(f"lambda a, b: {measure}", {"np": np})
    while True:
        first, second = rng.choice(np.arange(1, 40), (2, rows), replace=False)
        resamples = rng.integers(rows, size=(count, rows))
        scores = [score(first[drawn], second[drawn]) for drawn in resamples]
        steps = np.diff(np.sort(scores))
        if min(*steps[:3], *steps[-3:]) > 0.01 and scores != sorted(scores):
            return interval(measure, level, first=first, second=second, resamples=resamples)


BOOTSTRAP.example(
    interval(
        ACCURACY,
        first=np.array([1, 0, 1, 1]),
        second=np.array([1, 0, 0, 1]),
        resamples=np.array([[0, 1, 1, 3], [2, 2, 0, 2], [3, 2, 2, 1]]),
    )
)


@BOOTSTRAP.check(2, sizes=(1, 2))
def middle_95(rng: Generator, size: int) -> Call:
    """By default, the ends are the 2.5th and the 97.5th percentile of the resamples' scores."""
    return resampled(rng, LEAD, 3 + size, 41, None)  # of 41 scores, both are scores themselves


@BOOTSTRAP.check(sizes=(1, 2, 3))
def between_scores(rng: Generator, size: int) -> Call:
    """A percentile between two scores lies on the straight line that joins them."""
    return resampled(rng, LEAD, 3, 3 + size, None)


@BOOTSTRAP.check(sizes=(1, 2, 3))
def other_levels(rng: Generator, size: int) -> Call:
    """It uses `level`."""
    count, level = ((5, 0.5), (9, 0.75), (9, 0.5))[size - 1]  # again, no end is between scores
    return resampled(rng, LEAD, 4, count, level)


@BOOTSTRAP.check(2, sizes=(1, 2))
def any_measure(rng: Generator, size: int) -> Call:
    """It uses any `measure` that it is given, and keeps each row's two values together."""
    return resampled(rng, WEIGHTED_MEAN, 3 + size, 41, None)


def predictions(rng: Generator, counts: list[int] | NDArray, classes: int) -> Call:
    """Rows that make the table `counts`, read row by row. A label may be larger than a count."""
    kinds = rng.permutation(np.repeat(np.arange(4), counts))
    y_true = rng.permutation(np.arange(len(kinds)) % classes)
    errors = rng.integers(1, classes, (2, len(kinds)))
    if classes > 2:  # where both are wrong, they agree once and disagree once
        same, different = np.flatnonzero(kinds == 0)[:2]
        errors[:, same], errors[:, different] = 1, (1, 2)
    pred_a, pred_b = (y_true + errors * [kinds < 2, kinds % 2 == 0]) % classes
    return Call(y_true=y_true, pred_a=pred_a, pred_b=pred_b)


TABLE.example(
    Call(
        y_true=np.array([7, 2, 1, 0, 4, 1]),
        pred_a=np.array([7, 2, 1, 0, 4, 7]),
        pred_b=np.array([7, 2, 7, 6, 9, 4]),
    )
)


@TABLE.check(2, sizes=(1, 2, 3))
def two_classes(rng: Generator, size: int) -> Call:
    """The rows are A and the columns are B, with "wrong" before "right"."""
    return predictions(rng, rng.permutation(4) + size, 2)


@TABLE.check(sizes=(1, 2, 3))
def many_classes(rng: Generator, size: int) -> Call:
    """It is right for more than two classes, where A and B can be wrong in different ways."""
    return predictions(rng, [size + 1, *rng.permutation([1, size + 2, size + 3])], 3 + size)


@TABLE.check(sizes=(1, 2, 3))
def empty_cells(rng: Generator, size: int) -> Call:
    """The table is 2 by 2 even if some kinds of row never occur."""
    few, more = int(rng.integers(1, 3)), int(rng.integers(3, 6))
    return predictions(rng, ([more, few, 0, 0], [0, 0, 0, more], [0, few, more, 0])[size - 1], 2)


def split(rng: Generator, only_a: int | np.integer, only_b: int | np.integer) -> Call:
    both_wrong, both_right = rng.integers(1, 4), rng.integers(9, 16)
    return Call(table=np.array([[both_wrong, only_b], [only_a, both_right]]))


def uneven(rng: Generator, size: int) -> tuple[int, int]:
    fewer = size + int(rng.integers(2))
    return fewer + int(rng.integers(3, 6)), fewer


MCNEMAR.harmless("min(only_a, only_b) -> min(only_b, only_a)", "`min` takes either order.")
MCNEMAR.harmless(
    "min(1.0, 2 * ways / 2 ** tosses) -> min(2 * ways / 2 ** tosses, 1.0)",
    "`min` takes either order.",
)
MCNEMAR.example(Call(table=np.array([[3, 1], [5, 20]])))


@MCNEMAR.check(2)
def a_ahead(rng: Generator, size: int) -> Call:
    """It is right when A wins more of the disagreements."""
    return split(rng, *uneven(rng, size))


@MCNEMAR.check(2)
def b_ahead(rng: Generator, size: int) -> Call:
    """It is right when B wins more of the disagreements."""
    return split(rng, *uneven(rng, size)[::-1])


@MCNEMAR.check(sizes=(1, 2, 3))
def one_wins_all(rng: Generator, size: int) -> Call:
    """It is right when one classifier wins every disagreement."""
    wins = 2 * size + rng.integers(1, 3)
    return split(rng, 0, wins) if size == 2 else split(rng, wins, 0)


@MCNEMAR.check(2, sizes=(1, 2, 3))
def even_splits(rng: Generator, size: int) -> Call:
    """An even split gives 1, and so does a table with no disagreements. Others give less."""
    wins = rng.integers(2, 6)
    return split(rng, *((wins, wins), (0, 0), (wins + 2, wins))[size - 1])


@MCNEMAR.check(sizes=(1, 2, 3))
def many_disagreements(rng: Generator, size: int) -> Call:
    """It is right for up to 1,000 disagreements."""
    fewer = (35, 120, 470)[size - 1] + rng.integers(10)
    return split(rng, fewer + 8 * size + rng.integers(5), fewer)
