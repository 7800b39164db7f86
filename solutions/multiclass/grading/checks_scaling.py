"""Checks of cross-validation with the scaling inside the folds.

An accuracy moves only when a prediction does, so a leak often changes nothing. Each input is
therefore drawn again until the faults that it is meant to find do change the result.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifier

from autograder.checks import Call, Exercise
from coursekit.estimators import NearestMean

from . import procedures as way
from .checks_voting import ONE_VS_REST

SCALED_CV = Exercise("scaled_cv_accuracy", "scaling-in-folds", (ONE_VS_REST,))


def no_near_tie(inputs: dict) -> bool:
    """Whether every prediction is clear enough that rounding cannot change it."""
    for model, rows, _ in way.RIGHT.fitted_folds(*inputs.values()):
        scores = model.decision_function(rows)
        gaps = scores if scores.ndim == 1 else np.diff(np.sort(scores))[:, -1]
        if np.abs(gaps).min() < 1e-3:
            return False
    return True


def telling(
    rng: Generator,
    y: NDArray,
    units: Sequence[int],
    *,
    exposes: Sequence[way.Procedure] = (),
    spares: Sequence[way.Procedure] = (),
    num_folds: int = 3,
    estimator: object = None,
) -> dict:
    """Inputs with a feature in each unit, on which `exposes` go wrong and `spares` do not."""
    while True:
        # Squares have a long tail, so that one held-out row can move a feature's deviation.
        X = np.column_stack([unit * rng.permutation(len(y) + 3)[: len(y)] ** 2.0 for unit in units])
        inputs: dict = {
            "estimator": estimator or NearestMean(),
            "X": X,
            "y": y,
            "num_folds": num_folds,
        }
        right = way.RIGHT(**inputs)
        if (
            right not in (sorted(right), sorted(right, reverse=True), right[::-1])
            and all(procedure(**inputs) != right for procedure in exposes)
            and all(procedure(**inputs) == right for procedure in spares)
            and no_near_tie(inputs)
        ):
            return inputs


def alternating(pairs: int) -> NDArray:
    """Labels whose stratified folds are plain blocks of rows."""
    return np.tile([0, 1], pairs)


SCALED_CV.example(
    Call(
        estimator=NearestMean(),
        X=np.array([[0.0], [5], [8], [10]]),
        y=np.array([0, 0, 1, 1]),
        num_folds=2,
    )
)


# With a single feature, scaling does not change which mean is nearest.
@SCALED_CV.check(2, sizes=(1,))
def accuracy_by_fold(rng: Generator, size: int) -> Call:
    """It gives the accuracy on each held-out fold, in order, and makes three folds by default."""
    faults = way.JUDGED_ON_TRAINING, way.SPLIT_REVERSED, way.FITTED_ON_ALL
    inputs = telling(rng, alternating(6), [1], exposes=faults)
    del inputs["num_folds"]
    return Call(**inputs)


@SCALED_CV.check(3, sizes=(1,))
def standardised(rng: Generator, size: int) -> Call:
    """Each feature is standardised, in the training rows and in the held-out rows."""
    faults = way.UNSCALED, way.MIN_MAX, way.HELD_OUT_UNSCALED, way.TRAINING_UNSCALED
    leak = [way.SCALED_BEFOREHAND]
    return Call(**telling(rng, alternating(6), [1, 10], exposes=faults, spares=leak))


@SCALED_CV.check(5, sizes=(1, 2))
def no_leak(rng: Generator, size: int) -> Call:
    """Each fold's scaler is fitted on that fold's training rows only."""
    others = way.EACH_SIDE_BY_ITSELF, way.SCALED_BY_HELD_OUT, way.FIRST_SCALER_KEPT, way.UNSCALED
    faults = way.SCALED_BEFOREHAND, *others
    return Call(**telling(rng, alternating(6), [1, 10, 1][: size + 1], exposes=faults))


@SCALED_CV.check(2, sizes=(1,))
def stratified_folds(rng: Generator, size: int) -> Call:
    """The folds are stratified and unshuffled, also for three classes of unequal size."""
    y = np.repeat([3, 5, 8], [4, 6, 3])
    return Call(**telling(rng, y, [1], exposes=(way.PLAIN_FOLDS, way.BALANCED, *way.SHUFFLED)))


@SCALED_CV.check(sizes=(1,))
def four_folds(rng: Generator, size: int) -> Call:
    """It uses `num_folds` folds."""
    return Call(**telling(rng, alternating(4), [1], num_folds=4))


@SCALED_CV.check(sizes=(1,))
def constant_feature(rng: Generator, size: int) -> Call:
    """A feature that never varies, like a corner pixel, does no harm."""
    return Call(**telling(rng, alternating(6), [1, 0]))


@SCALED_CV.check(sizes=(1,))
def given_estimator(rng: Generator, size: int) -> Call:
    """It uses the estimator that it is given, with that estimator's settings."""
    ridge = RidgeClassifier(alpha=50.0, fit_intercept=False)
    nearest_mean = way.Procedure(model=lambda _: NearestMean())
    faults = way.DEFAULT_SETTINGS, way.UNCENTRED, nearest_mean
    leak = [way.SCALED_BEFOREHAND]
    y = np.tile([0, 1, 0], 6)
    return Call(**telling(rng, y, [1, 10], exposes=faults, spares=leak, estimator=ridge))


SCALED_CV.harmless(
    "cross_val_score(model, X, y, cv=StratifiedKFold(num_folds), scoring='accuracy') -> "
    "cross_val_score(model, X, y, cv=StratifiedKFold(num_folds))",
    "A classifier's own score is its accuracy.",
)
