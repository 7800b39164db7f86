"""Checks of out-of-fold scores, and of predictions at a threshold."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.linear_model import Perceptron, RidgeClassifier

from autograder.checks import Call, Exercise
from coursekit.estimators import NearestMean

from .checks_outcomes import FROM_SCRATCH, TARGET

OUT_OF_FOLD = Exercise("out_of_fold_scores", "out-of-fold", (TARGET,), FROM_SCRATCH)
PREDICT = Exercise("predict_at_threshold", "threshold-rule", rules=FROM_SCRATCH)


def features(rng: Generator, rows: int) -> NDArray:
    """No value occurs twice in a column, so every row that is trained on moves the scores."""
    return np.column_stack([rng.permutation(2 * rows)[:rows] for _ in range(2)]).astype(float)


def folded(rng: Generator, y: NDArray, num_folds: int, warm: bool = False) -> Call:
    return Call(estimator=NearestMean(warm), X=features(rng, len(y)), y=y, num_folds=num_folds)


def alternating(pairs: int) -> NDArray:
    """Labels whose stratified folds are plain blocks of rows, so that only one thing is tested."""
    return np.tile([False, True], pairs)


OUT_OF_FOLD.example(
    Call(
        estimator=NearestMean(),
        X=np.array([[0.0], [2], [8], [10]]),
        y=np.array([0, 0, 1, 1]),
        num_folds=2,
    )
)


@OUT_OF_FOLD.check(3, sizes=(2,))
def unseen_rows(rng: Generator, size: int) -> Call:
    """Each row gets the `decision_function` of a model trained on all the other folds."""
    return folded(rng, alternating(3 * min(size, 2)), 3)


@OUT_OF_FOLD.check(2, sizes=(2,))
def row_order(rng: Generator, size: int) -> Call:
    """The folds are stratified, and the scores come back in the order of the rows."""
    return folded(rng, np.repeat([False, True], 3 * min(size, 2)), 3)


@OUT_OF_FOLD.check(sizes=(2,))
def uneven_folds(rng: Generator, size: int) -> Call:
    """Rows that do not divide evenly are shared out as `StratifiedKFold` shares them."""
    return folded(rng, np.r_[False, False, True, False, rng.permutation(7) < 3], 3)


@OUT_OF_FOLD.check(sizes=(1, 2))
def other_fold_counts(rng: Generator, size: int) -> Call:
    """It uses `num_folds` folds."""
    num_folds = (2, 4, 5)[size - 1]
    return folded(rng, alternating(num_folds), num_folds)


@OUT_OF_FOLD.check(sizes=(1,))
def zero_one_target(rng: Generator, size: int) -> Call:
    """It is right for labels given as 0 and 1, and makes three folds by default."""
    return Call(estimator=NearestMean(), X=features(rng, 6), y=1 - alternating(3))


@OUT_OF_FOLD.check(sizes=(4,))
def given_estimator(rng: Generator, size: int) -> Call:
    """It uses the estimator that it is given, with that estimator's settings."""
    if size < 4:  # stored in the kit: a perceptron's scores are exact on every machine
        perceptron = Perceptron(eta0=size + 1.0, max_iter=2, tol=None, shuffle=False)
        return Call(estimator=perceptron, X=features(rng, 6), y=alternating(3), num_folds=3)
    ridge = RidgeClassifier(alpha=float(rng.integers(5, 50)))
    return Call(estimator=ridge, X=features(rng, 6), y=alternating(3), num_folds=3)


@OUT_OF_FOLD.check(sizes=(1,))
def fresh_clones(rng: Generator, size: int) -> Call:
    """No row is scored by a model that saw it, even if the estimator remembers earlier fits."""
    return folded(rng, alternating(3), 3, warm=True)


PREDICT.example(Call(scores=np.array([-8.0, -4, 4, 8]), threshold=4.0))


def around(rng: Generator, threshold: float | np.integer, offsets: Sequence[float]) -> Call:
    """The scores are in no order: the first is above the threshold and the second below it."""
    scores = threshold + np.array([offsets[0], offsets[1], *rng.permutation(offsets[2:])])
    return Call(scores=scores.round(12), threshold=float(threshold))


@PREDICT.check(2)
def above_and_below(rng: Generator, size: int) -> Call:
    """Scores above the threshold are positive, and scores below it are negative."""
    return around(rng, rng.integers(3, 30), [1, -2, 3, -1, 2][: size + 2])


@PREDICT.check(2, sizes=(1, 2, 3))
def on_the_threshold(rng: Generator, size: int) -> Call:
    """A score that equals the threshold is positive."""
    return around(rng, (0.5, 0, rng.integers(3, 30))[size - 1], [0.25, -0.25, 0, 0][: size + 2])


@PREDICT.check(sizes=(1, 2, 3))
def any_threshold(rng: Generator, size: int) -> Call:
    """The threshold may be negative, or above or below every score."""
    offsets = ([1, -1, 40], [-1, -3, -2], [3, 1, 2])[size - 1]
    return around(rng, -rng.integers(3, 30), offsets)


@PREDICT.check(sizes=(1, 3))
def near_the_threshold(rng: Generator, size: int) -> Call:
    """A score just below the threshold is negative."""
    gap = 10.0 ** -(4 * size - 1)
    return around(rng, rng.integers(1, 8) / 8, [gap, -gap, 1])
