"""Known mistakes in out-of-fold scores."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict

from autograder.checks import mistake
from coursekit.estimators import NearestMean

from .checks_scores import OUT_OF_FOLD


def held_out(y: NDArray, num_folds: int) -> list[NDArray]:
    return [rows for _, rows in StratifiedKFold(num_folds).split(y, y)]


def gather(
    estimator: BaseEstimator,
    X: NDArray,
    y: NDArray,
    folds: Iterable[NDArray],
    method: str = "decision_function",
    copy: Callable = clone,
) -> Any:
    """The scores of each fold's rows, from a model that was fitted on the other rows."""
    scores = np.zeros(len(y))
    for rows in folds:
        model = copy(estimator).fit(np.delete(X, rows, axis=0), np.delete(y, rows))
        scores[rows] = getattr(model, method)(X[rows])
    return scores


@mistake("labels-not-scores", OUT_OF_FOLD, see="decision-scores")
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You return yes-or-no answers, not scores. That happens, for example, when they come from
    `predict`, or when the scores are stored in a bool array. Curves need the numbers that
    `decision_function` gives."""
    return right(estimator, X, y, num_folds) > 0


@mistake("accuracy-not-scores", OUT_OF_FOLD, see="decision-scores")
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You return each fold's accuracy, which is what `score` and `cross_val_score` mean by a score.
    Here every row has a score of its own, from `decision_function`."""
    correct = (right(estimator, X, y, num_folds) > 0) == y
    return [correct[rows].mean() for rows in held_out(y, num_folds)]


@mistake("accuracy-not-scores", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    folds = held_out(y, num_folds)
    scores = gather(estimator, X, y, folds, "predict")
    for rows in folds:
        scores[rows] = np.mean(scores[rows] == y[rows])
    return scores


@mistake("scores-truncated", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """The scores lose their decimals, as when they are stored in an array of integers or bools.
    `np.zeros_like(y)`, for one, takes its dtype from the labels. Scores need floats."""
    return right(estimator, X, y, num_folds).astype(y.dtype)


@mistake("scores-truncated", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    return right(estimator, X, y, num_folds).astype(int)


@mistake("fold-order", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """The scores come fold after fold. A stratified fold is not a block of rows, so they no longer
    line up with `y`. Put each score at its own row's position."""
    return right(estimator, X, y, num_folds)[np.concatenate(held_out(y, num_folds))]


@mistake("fold-order", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    order = np.concatenate(held_out(y, num_folds))
    return right(estimator, X, y, num_folds)[order][order]


@mistake("extra-axis", OUT_OF_FOLD)
def _(right: Callable, *inputs: Any) -> Any:
    """The scores stand in a column of shape `(n, 1)`. Return shape `(n,)`."""
    return np.reshape(right(*inputs), (-1, 1))


@mistake("scores-by-fold", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You return a separate array for each fold. The result is one array, with a score for every
    row of `X` at that row's position."""
    scores = right(estimator, X, y, num_folds)
    return [scores[rows] for rows in held_out(y, num_folds)]


@mistake("scores-by-fold", OUT_OF_FOLD, error="inhomogeneous")
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    scores = right(estimator, X, y, num_folds)
    return np.array([scores[rows] for rows in held_out(y, num_folds)])


for kept in 0, -1:

    @mistake("one-fold-only", OUT_OF_FOLD)
    def _(
        estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3, *, kept: Any = kept
    ) -> Any:
        """Only one fold's rows get their scores. Check which lines are inside the loop over the
        folds: every fold's scores must be stored, in one and the same array, before it is
        returned."""
        return gather(estimator, X, y, [held_out(y, num_folds)[kept]])

    @mistake("one-fold-only", OUT_OF_FOLD)
    def _(
        estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3, *, kept: Any = kept
    ) -> Any:
        rows = held_out(y, num_folds)[kept]
        return gather(estimator, X, y, [rows])[rows]


@mistake("trained-on-all-rows", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Your scores come from a model fitted on all the rows, so it has seen every row that it
    scores. Fit on the other folds only."""
    return clone(estimator).fit(X, y).decision_function(X)


for mean in True, False:

    @mistake("every-model-scores-every-row", OUT_OF_FOLD)
    def _(
        estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3, *, mean: bool = mean
    ) -> Any:
        """Each model scores all the rows, most of which it was fitted on. It may score only the
        fold that it has not seen."""
        splits = StratifiedKFold(num_folds).split(X, y)
        scores = [clone(estimator).fit(X[rows], y[rows]).decision_function(X) for rows, _ in splits]
        return np.mean(scores, axis=0) if mean else scores[-1]


@mistake("trained-on-held-out-fold", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Each fold is scored by a model fitted on that same fold. The rows that a model scores are
    exactly the ones that it must not be fitted on."""
    scores = np.zeros(len(y))
    for rows in held_out(y, num_folds):
        scores[rows] = clone(estimator).fit(X[rows], y[rows]).decision_function(X[rows])
    return scores


@mistake("training-rows-scored", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Each model scores the rows that it was fitted on. It should score the fold that it has not
    seen."""
    scores = np.zeros(len(y))
    for rows, _ in StratifiedKFold(num_folds).split(X, y):
        scores[rows] = clone(estimator).fit(X[rows], y[rows]).decision_function(X[rows])
    return scores


@mistake("split-reversed", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You fit on one fold and score all the others. `split` yields the training rows first and the
    held-out rows second."""
    return gather(estimator, X, y, [rows for rows, _ in StratifiedKFold(num_folds).split(X, y)])


@mistake("folds-not-stratified", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Your folds are plain blocks of rows, as `KFold` cuts them. With a rare class such a fold may
    get too few positives; the contract asks for `StratifiedKFold`."""
    return gather(estimator, X, y, [rows for _, rows in KFold(num_folds).split(X)])


@mistake("folds-not-stratified", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    return gather(estimator, X, y, np.arange(len(y) - len(y) % num_folds).reshape(num_folds, -1))


@mistake("folds-not-stratified", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    starts = len(y) // num_folds * np.arange(1, num_folds)
    return gather(estimator, X, y, np.split(np.arange(len(y)), starts))


for seed in 0, 1, 42:

    @mistake("folds-shuffled", OUT_OF_FOLD)
    def _(
        estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3, *, seed: int = seed
    ) -> Any:
        """Your folds are shuffled. That is often sensible, but the contract asks for unshuffled
        ones, so that everyone gets the same scores."""
        splitter = StratifiedKFold(num_folds, shuffle=True, random_state=seed)
        return gather(estimator, X, y, [rows for _, rows in splitter.split(X, y)])


for cut in np.array_split, lambda rows, count: [rows[start::count] for start in range(count)]:

    @mistake("home-made-folds", OUT_OF_FOLD)
    def _(
        estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3, *, cut: Callable = cut
    ) -> Any:
        """Your folds are stratified, but they are not the ones that `StratifiedKFold` makes. You
        may use that class; there is no need to rebuild it."""
        by_class = [cut(np.flatnonzero(y == label), num_folds) for label in (0, 1)]
        return gather(estimator, X, y, map(np.concatenate, zip(*by_class, strict=True)))


for fixed in 3, 5:

    @mistake("num-folds-ignored", OUT_OF_FOLD)
    def _(
        right: Callable,
        estimator: BaseEstimator,
        X: NDArray,
        y: NDArray,
        num_folds: int = 3,
        *,
        fixed: int = fixed,
    ) -> Any:
        """The number of folds is the same whatever `num_folds` says. Pass it on to the splitter."""
        return right(estimator, X, y, fixed)


@mistake("one-clone-for-all-folds", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """One model is fitted again for every fold. An estimator with `warm_start=True` remembers its
    earlier fits, so it has then seen the rows that it scores. Each fold needs its own clone."""
    return gather(clone(estimator), X, y, held_out(y, num_folds), copy=lambda model: model)


@mistake("settings-lost", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Your models are of the right class but have its default settings. `clone` makes an unfitted
    copy that keeps them."""
    return right(type(estimator)(), X, y, num_folds)


@mistake("estimator-ignored", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Your scores are those of one fixed kind of classifier, whatever is passed in. Use the
    `estimator` argument."""
    return gather(SGDClassifier(random_state=42), X, y, held_out(y, num_folds))


@mistake("estimator-ignored", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    return gather(NearestMean(), X, y, held_out(y, num_folds))


@mistake(
    "probabilities-asked", OUT_OF_FOLD, see="decision-scores", error="no attribute 'predict_proba'"
)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """You ask for `predict_proba`, which many classifiers lack. The contract asks for the scores
    of `decision_function`."""
    return gather(estimator, X, y, held_out(y, num_folds), "predict_proba")


@mistake(
    "score-column-picked",
    OUT_OF_FOLD,
    see="decision-scores",
    error="array is 1-dimensional, but 2",
    line=r"\[:, ?-?[01]\]",
)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """A one-dimensional array gets two indices. With two classes, `decision_function` gives one
    score for each row, so there is no column to pick, as there is with `predict_proba`."""
    return gather(estimator, X, y, held_out(y, num_folds))[:, 1]


@mistake(
    "list-indexed-by-array",
    OUT_OF_FOLD,
    error="integer scalar arrays",
    line=r"(?s)\b(\w+)\[.*`\1` is a list",
)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """A Python list is indexed with an array of row numbers. Only a NumPy array can take many
    positions at once."""
    labels = y.tolist()
    return labels[held_out(y, num_folds)[0]]


@mistake("seed-without-shuffle", OUT_OF_FOLD, error="random_state has no effect")
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """Unshuffled folds involve no chance, so `StratifiedKFold` refuses a `random_state`. Leave it
    out, and do not turn shuffling on."""
    return StratifiedKFold(num_folds, random_state=42)


@mistake("split-without-labels", OUT_OF_FOLD, error=r"split\(\) missing.*'y'", line=r"split\(\w+\)")
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """A stratified splitter balances the classes, so its `split` needs the labels as well as the
    rows."""
    return StratifiedKFold(num_folds).split(X)


@mistake("clone-not-fitted", OUT_OF_FOLD, error="NotFittedError")
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """The model that you ask for scores has not been fitted. `clone` returns a new, unfitted
    object: keep it in a variable, call its `fit`, and then ask that same one."""
    clone(estimator).fit(X, y)
    return estimator.decision_function(X)


@mistake("changes-arguments", OUT_OF_FOLD)
def _(right: Callable, estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """It changes what the caller passed in. Fitting `estimator` itself does that, and would
    overwrite a model that the caller had trained. Fit clones of it."""
    scores = right(estimator, X, y, num_folds)
    estimator.fit(X, y)
    return scores


@mistake("banned-shortcut", OUT_OF_FOLD)
def _(estimator: BaseEstimator, X: NDArray, y: NDArray, num_folds: int = 3) -> Any:
    """It calls `cross_val_predict` or `sklearn.metrics`, which this assignment asks you to build.
    Write the loop over the folds yourself; `StratifiedKFold` and `clone` are allowed."""
    return cross_val_predict(estimator, X, y, cv=num_folds, method="decision_function")
