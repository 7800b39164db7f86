"""Known mistakes in cross-validation with scaling."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from autograder.checks import mistake
from coursekit.estimators import NearestMean

from . import procedures as way
from .checks_scaling import SCALED_CV


@mistake("scaled-before-splitting", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The scaler is fitted on all the rows, so each held-out fold has helped to set its mean and
    deviation. That is the leak: fit a new scaler inside each fold, on the training rows alone."""
    return way.SCALED_BEFOREHAND(*inputs)


@mistake("not-scaled", SCALED_CV)
def _(*inputs: Any) -> Any:
    """Your accuracies are those of unscaled features. If you do scale them, check that each column
    gets a scale of its own, and that the classifier gets the result and not `X` itself."""
    return way.UNSCALED(*inputs)


@mistake("not-scaled", SCALED_CV)
def _(*inputs: Any) -> Any:
    return way.ONE_SCALE_FOR_ALL(*inputs)


@mistake("scaler-refitted-on-held-out", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The held-out rows are scaled by their own mean and deviation, as a second `fit_transform`
    does. They need the very transformation that the training rows got."""
    return way.EACH_SIDE_BY_ITSELF(*inputs)


@mistake("scaler-fitted-on-held-out", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The scaler is fitted on the held-out fold. It is part of the model, so it learns from the
    training rows only."""
    return way.SCALED_BY_HELD_OUT(*inputs)


@mistake("first-scaler-kept", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The first fold's scaler is used for every fold. Its training rows are the later folds'
    held-out rows, so it leaks. Each fold needs its own."""
    return way.FIRST_SCALER_KEPT(*inputs)


@mistake("held-out-not-scaled", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The model is fitted on scaled rows but judged on raw ones, which are in other units. Pass the
    held-out rows through the same scaler."""
    return way.HELD_OUT_UNSCALED(*inputs)


@mistake("training-not-scaled", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The model is fitted on raw rows but judged on scaled ones. Fitting a scaler does not change
    the rows: they must be transformed as well."""
    return way.TRAINING_UNSCALED(*inputs)


@mistake("min-max-scaler", SCALED_CV)
def _(*inputs: Any) -> Any:
    """Your features are squeezed into the range 0 to 1, as `MinMaxScaler` does. The contract asks
    for `StandardScaler`, which uses the mean and the standard deviation."""
    return way.MIN_MAX(*inputs)


@mistake("rows-normalised", SCALED_CV)
def _(*inputs: Any) -> Any:
    """Each row is scaled to length 1, as by `Normalizer`. `StandardScaler` scales columns."""
    return way.Procedure(scale=lambda rows, by: normalize(rows))(*inputs)


@mistake("not-centred", SCALED_CV)
def _(*inputs: Any) -> Any:
    """Your features are divided by their deviation, but their mean is not subtracted. Leave
    `StandardScaler` at its defaults."""
    return way.UNCENTRED(*inputs)


@mistake("constant-feature-divides-by-zero", SCALED_CV, error="contains NaN")
def _(*inputs: Any) -> Any:
    """A feature that never varies has a deviation of 0, and dividing by it fills the rows with
    `nan`. `StandardScaler` takes care of that case."""
    return way.Procedure(scale=lambda rows, by: (rows - by.mean(axis=0)) / by.std(axis=0))(*inputs)


@mistake("folds-not-stratified", SCALED_CV)
def _(*inputs: Any) -> Any:
    """Your folds are plain blocks of rows, as `KFold` cuts them, so a class can be missing from a
    fold. The contract asks for stratified folds."""
    return way.PLAIN_FOLDS(*inputs)


for seed in way.SEEDS:

    @mistake("folds-shuffled", SCALED_CV)
    def _(
        right: Callable,
        estimator: BaseEstimator,
        X: NDArray,
        y: NDArray,
        num_folds: int = 3,
        *,
        seed: int = seed,
    ) -> Any:
        """Your folds are shuffled. The contract asks for unshuffled ones, so that your accuracies
        can be compared with others fold by fold."""
        moved = np.empty_like(X)
        # Each row goes where an unshuffled cut puts it in the fold that the shuffle chose.
        moved[way.by_class_and_fold(y, num_folds)] = X[way.by_class_and_fold(y, num_folds, seed)]
        return right(estimator, moved, y, num_folds)


@mistake("split-reversed", SCALED_CV)
def _(*inputs: Any) -> Any:
    """You fit on one fold and judge on all the others. `split` yields the training rows first and
    the held-out rows second."""
    return way.SPLIT_REVERSED(*inputs)


@mistake("judged-on-training-rows", SCALED_CV)
def _(*inputs: Any) -> Any:
    """These are the accuracies on the rows that each model was fitted on, which flatter it. Judge
    it on the held-out fold."""
    return way.JUDGED_ON_TRAINING(*inputs)


@mistake("trained-on-all-rows", SCALED_CV)
def _(*inputs: Any) -> Any:
    """The model is fitted on all the rows, the held-out fold included, so it is judged on rows that
    it has seen. Fit on the other folds only."""
    return way.FITTED_ON_ALL(*inputs)


@mistake("balanced-accuracy", SCALED_CV)
def _(*inputs: Any) -> Any:
    """You average the classes' recalls, which is the balanced accuracy. Plain accuracy is the
    share of a fold's rows that are right."""
    return way.BALANCED(*inputs)


@mistake("settings-lost", SCALED_CV)
def _(*inputs: Any) -> Any:
    """Your models are of the right class but have its default settings. `clone` makes an unfitted
    copy that keeps them."""
    return way.DEFAULT_SETTINGS(*inputs)


for settings in {}, {"max_iter": 10}:

    @mistake("estimator-ignored", SCALED_CV)
    def _(estimator: BaseEstimator, *inputs: Any, settings: dict = settings) -> Any:
        """Your accuracies are those of one fixed kind of classifier, whatever is passed in. Use
        the `estimator` argument."""
        return way.RIGHT(SGDClassifier(random_state=42, **settings), *inputs)


@mistake("estimator-ignored", SCALED_CV)
def _(estimator: BaseEstimator, *inputs: Any) -> Any:
    return way.RIGHT(NearestMean(), *inputs)


for fixed in 3, 5:

    @mistake("num-folds-ignored", SCALED_CV)
    def _(
        right: Callable,
        estimator: BaseEstimator,
        X: NDArray,
        y: NDArray,
        num_folds: int = 3,
        *,
        fixed: int = fixed,
    ) -> Any:
        """The number of folds is the same whatever `num_folds` says. It must reach whatever makes
        the folds."""
        return right(estimator, X, y, fixed)


@mistake("mean-of-folds", SCALED_CV)
def _(right: Callable, *inputs: Any) -> Any:
    """You return the mean accuracy. Return one for each fold, so that the caller can see their
    spread too."""
    return np.mean(right(*inputs))


@mistake("result-as-dictionary", SCALED_CV)
def _(right: Callable, *inputs: Any) -> Any:
    """You return a dictionary, as `cross_validate` does. Return the accuracies alone."""
    return {"test_score": right(*inputs), "fit_time": None}


for kept in 0, -1, slice(1), slice(-1, None):

    @mistake("one-fold-only", SCALED_CV)
    def _(right: Callable, *inputs: Any, kept: Any = kept) -> Any:
        """You return the accuracy of the first or the last fold only. That happens, for example,
        when the `return` is inside the loop, or the line that records an accuracy is outside it."""
        return right(*inputs)[kept]


@mistake("percent-not-fraction", SCALED_CV)
def _(right: Callable, *inputs: Any) -> Any:
    """Your accuracies are percentages. The contract asks for fractions, from 0 to 1."""
    return 100 * np.array(right(*inputs))


@mistake("errors-not-accuracy", SCALED_CV)
def _(right: Callable, *inputs: Any) -> Any:
    """You return the share of each fold that is wrong. Accuracy is the share that is right."""
    return 1 - np.array(right(*inputs))


@mistake("counts-not-accuracy", SCALED_CV)
def _(*inputs: Any) -> Any:
    """You return how many rows of each fold are right. Accuracy is their share of the fold."""
    return way.Procedure(measure=lambda y, guess: np.sum(y == guess))(*inputs)


@mistake("divided-by-all-rows", SCALED_CV)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You divide each fold's right answers by the number of all rows. Divide by the size of that
    fold."""
    share = way.Procedure(measure=lambda labels, guess: np.sum(labels == guess) / len(y))
    return share(estimator, X, y, num_folds)


@mistake(
    "scaler-after-classifier",
    SCALED_CV,
    error=r"intermediate steps should be.*'\w+(Mean|Classifier)\("
    r"|\('\w+', StandardScaler\(\)\)\]\) does not",
)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Your pipeline does not end in the classifier. Its steps stand in the order in which the rows
    pass through them."""
    return cross_val_score(make_pipeline(estimator, StandardScaler()), X, y)


for scoring in None, "accuracy":

    @mistake(
        "steps-in-a-list",
        SCALED_CV,
        error=r"steps=\[\('(list|tuple)',|class '(list|tuple)'>\) doesn't",
    )
    def _(
        estimator: BaseEstimator,
        X: NDArray,
        y: NDArray,
        num_folds: int = 3,
        *,
        scoring: Any = scoring,
    ) -> Any:
        """One step of your pipeline is itself a list. `make_pipeline` takes each step as an
        argument of its own, as in `make_pipeline(a, b)`; it is `Pipeline` that takes a list."""
        model = make_pipeline([StandardScaler(), estimator])
        return cross_val_score(model, X, y, cv=num_folds, scoring=scoring)


@mistake("seed-without-shuffle", SCALED_CV, error="random_state has no effect")
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """`StratifiedKFold` refuses a `random_state` when it does not shuffle. These folds are
    unshuffled, so they need no seed."""
    return cross_val_score(estimator, X, y, cv=StratifiedKFold(num_folds, random_state=0))


@mistake(
    "scaler-not-made",
    SCALED_CV,
    error=r"positional argument: '(X|self)'",
    line=r"StandardScaler\.|is a class",
)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You use the class `StandardScaler` itself where an object of it is needed. Calling the class,
    with brackets, makes one."""
    return StandardScaler.fit(X)


@mistake("scaler-not-made", SCALED_CV, error=r"class instead \(StandardScaler|instance of scikit")
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    return cross_val_score(make_pipeline(StandardScaler, estimator), X, y, cv=num_folds)


@mistake("changes-arguments", SCALED_CV)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """It changes what the caller passed in. Fitting `estimator` does that, even inside a pipeline,
    and so does writing scaled values into `X`. Work on a `clone` and on new arrays."""
    accuracies = right(estimator, X, y, num_folds)
    estimator.fit(X, y)
    return accuracies
