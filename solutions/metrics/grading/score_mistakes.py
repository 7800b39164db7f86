"""Known mistakes in out-of-fold scores, and in predictions at a threshold."""

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict

from autograder.checks.spec import mistake

from .score_checks import OUT_OF_FOLD, PREDICT


def held_out(y: np.ndarray, num_folds: int) -> list[np.ndarray]:
    return [rows for _, rows in StratifiedKFold(num_folds).split(y, y)]


def gather(estimator, X, y, folds, method="decision_function", copy=clone):
    """The scores of each fold's rows, from a model that was fitted on the other rows."""
    scores = np.zeros(len(y))
    for rows in folds:
        model = copy(estimator).fit(np.delete(X, rows, axis=0), np.delete(y, rows))
        scores[rows] = getattr(model, method)(X[rows])
    return scores


# out_of_fold_scores


@mistake("labels-not-scores", OUT_OF_FOLD, see="decision-scores")
def _(right, estimator, X, y, num_folds=3):
    """You return yes-or-no answers, not scores. Either they come from `predict`, or the scores are
    stored in a bool array. Curves need the numbers that `decision_function` gives."""
    return right(estimator, X, y, num_folds) > 0


@mistake("scores-truncated", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    """The scores lose their decimals, because they are stored in an array of integers or bools.
    `np.zeros_like(y)`, for one, takes its dtype from the labels. Scores need floats."""
    return right(estimator, X, y, num_folds).astype(y.dtype)


@mistake("scores-truncated", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    return right(estimator, X, y, num_folds).astype(int)


@mistake("fold-order", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    """The scores are right but come fold after fold. A stratified fold is not a block of rows, so
    they no longer line up with `y`. Put each score at its own row's position."""
    return right(estimator, X, y, num_folds)[np.concatenate(held_out(y, num_folds))]


@mistake("fold-order", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    order = np.concatenate(held_out(y, num_folds))
    return right(estimator, X, y, num_folds)[order][order]


@mistake("scores-by-fold", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    """You return a separate array for each fold. The result is one array, with a score for every
    row of `X` at that row's position."""
    scores = right(estimator, X, y, num_folds)
    return [scores[rows] for rows in held_out(y, num_folds)]


for kept in 0, -1:

    @mistake("one-fold-only", OUT_OF_FOLD)
    def _(estimator, X, y, num_folds=3, *, kept=kept):
        """Only one fold's rows get their scores. Check what is inside the loop: a `return` there
        stops it early, and an array made there is wiped on every round."""
        return gather(estimator, X, y, [held_out(y, num_folds)[kept]])

    @mistake("one-fold-only", OUT_OF_FOLD)
    def _(estimator, X, y, num_folds=3, *, kept=kept):
        rows = held_out(y, num_folds)[kept]
        return gather(estimator, X, y, [rows])[rows]


@mistake("trained-on-all-rows", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """Your scores come from a model fitted on all the rows, so it has seen every row that it
    scores. Fit on the other folds only."""
    return clone(estimator).fit(X, y).decision_function(X)


@mistake("trained-on-held-out-fold", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """Each fold is scored by a model fitted on that same fold. The rows that a model scores are
    exactly the ones that it must not be fitted on."""
    scores = np.zeros(len(y))
    for rows in held_out(y, num_folds):
        scores[rows] = clone(estimator).fit(X[rows], y[rows]).decision_function(X[rows])
    return scores


@mistake("training-rows-scored", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """Each model scores the rows that it was fitted on. It should score the fold that it has not
    seen."""
    scores = np.zeros(len(y))
    for rows, _ in StratifiedKFold(num_folds).split(X, y):
        scores[rows] = clone(estimator).fit(X[rows], y[rows]).decision_function(X[rows])
    return scores


@mistake("split-reversed", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """You fit on one fold and score all the others. `split` yields the training rows first and the
    held-out rows second."""
    return gather(estimator, X, y, [rows for rows, _ in StratifiedKFold(num_folds).split(X, y)])


@mistake("folds-not-stratified", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """Your folds are plain blocks of rows, as `KFold` cuts them. With a rare class such a fold may
    get too few positives; the contract asks for `StratifiedKFold`."""
    return gather(estimator, X, y, [rows for _, rows in KFold(num_folds).split(X)])


for seed in 0, 1, 42:

    @mistake("folds-shuffled", OUT_OF_FOLD)
    def _(estimator, X, y, num_folds=3, *, seed=seed):
        """Your folds are shuffled. That is often sensible, but the contract asks for unshuffled
        ones, so that everyone gets the same scores."""
        splitter = StratifiedKFold(num_folds, shuffle=True, random_state=seed)
        return gather(estimator, X, y, [rows for _, rows in splitter.split(X, y)])


for cut in np.array_split, lambda rows, count: [rows[start::count] for start in range(count)]:

    @mistake("home-made-folds", OUT_OF_FOLD)
    def _(estimator, X, y, num_folds=3, *, cut=cut):
        """Your folds are stratified, but they are not the ones that `StratifiedKFold` makes. You
        may use that class; there is no need to rebuild it."""
        by_class = [cut(np.flatnonzero(y == label), num_folds) for label in (0, 1)]
        return gather(estimator, X, y, map(np.concatenate, zip(*by_class, strict=True)))


for fixed in 3, 5:

    @mistake("num-folds-ignored", OUT_OF_FOLD)
    def _(right, estimator, X, y, num_folds=3, *, fixed=fixed):
        """The number of folds is the same whatever `num_folds` says. Pass it on to the splitter."""
        return right(estimator, X, y, fixed)


@mistake("one-clone-for-all-folds", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """One model is fitted again for every fold. An estimator with `warm_start=True` remembers its
    earlier fits, so it has then seen the rows that it scores. Each fold needs its own clone."""
    return gather(clone(estimator), X, y, held_out(y, num_folds), copy=lambda model: model)


@mistake("settings-lost", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    """Your models are of the right class but have its default settings. `clone` makes an unfitted
    copy that keeps them."""
    return right(type(estimator)(), X, y, num_folds)


@mistake("estimator-ignored", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """Your scores come from an `SGDClassifier`, whatever is passed in. Use the `estimator`
    argument."""
    return gather(SGDClassifier(random_state=42), X, y, held_out(y, num_folds))


@mistake("probabilities-asked", OUT_OF_FOLD, see="decision-scores", error="predict_proba")
def _(estimator, X, y, num_folds=3):
    """You ask for `predict_proba`, which many classifiers lack. The contract asks for the scores
    of `decision_function`."""
    return gather(estimator, X, y, held_out(y, num_folds), "predict_proba")


@mistake("seed-without-shuffle", OUT_OF_FOLD, error="random_state has no effect")
def _(estimator, X, y, num_folds=3):
    """Unshuffled folds involve no chance, so `StratifiedKFold` refuses a `random_state`. Leave it
    out, and do not turn shuffling on."""
    return StratifiedKFold(num_folds, random_state=42)


@mistake("split-without-labels", OUT_OF_FOLD, error=r"split\(\) missing")
def _(estimator, X, y, num_folds=3):
    """A stratified splitter balances the classes, so its `split` needs the labels as well as the
    rows."""
    return StratifiedKFold(num_folds).split(X)


@mistake("clone-not-fitted", OUT_OF_FOLD, error="NotFittedError")
def _(estimator, X, y, num_folds=3):
    """The model that you ask for scores has not been fitted. `clone` returns a new, unfitted
    object: keep it in a variable, then fit and ask that same one."""
    clone(estimator).fit(X, y)
    return estimator.decision_function(X)


@mistake("changes-arguments", OUT_OF_FOLD)
def _(right, estimator, X, y, num_folds=3):
    """It changes what the caller passed in. Fitting `estimator` itself does that, and would
    overwrite a model that the caller had trained. Fit clones of it."""
    scores = right(estimator, X, y, num_folds)
    estimator.fit(X, y)
    return scores


@mistake("banned-shortcut", OUT_OF_FOLD)
def _(estimator, X, y, num_folds=3):
    """It calls `cross_val_predict` or `sklearn.metrics`, which this assignment asks you to build.
    Write the loop over the folds yourself; `StratifiedKFold` and `clone` are allowed."""
    return cross_val_predict(estimator, X, y, cv=num_folds, method="decision_function")


# predict_at_threshold


@mistake("strict-threshold", PREDICT)
def _(scores, threshold):
    """A score that equals the threshold comes out negative. In this course it is positive: a row
    needs at least the threshold, not more than it."""
    return scores > threshold


for below in np.less, np.less_equal:

    @mistake("comparison-reversed", PREDICT)
    def _(scores, threshold, below=below):
        """The low scores come out positive. A higher score means more confidence in the positive
        class."""
        return below(scores, threshold)


for fixed in 0, 0.5:
    for above in np.greater, np.greater_equal:

        @mistake("threshold-ignored", PREDICT)
        def _(scores, threshold, fixed=fixed, above=above):
            """You compare with a fixed number, 0 or 0.5. Use the `threshold` argument."""
            return above(scores, fixed)


for pick in np.extract, lambda mask, scores: np.flatnonzero(mask), lambda mask, _: np.where(mask):

    @mistake("positives-only", PREDICT)
    def _(right, scores, threshold, pick=pick):
        """You return only the scores that pass, or their positions. Every row needs a prediction,
        so the result is as long as `scores`."""
        return pick(right(scores, threshold), scores)


@mistake("negative-is-minus-one", PREDICT)
def _(right, scores, threshold):
    """Negatives come out as -1. Here they are `False` or 0."""
    return np.where(right(scores, threshold), 1, -1)


@mistake("sign-dropped", PREDICT)
def _(right, scores, threshold):
    """You compare the sizes of the scores, without their signs. A very negative score is a
    confident no."""
    return right(np.abs(scores), threshold)


@mistake("close-counts-as-equal", PREDICT)
def _(scores, threshold):
    """A score just below the threshold comes out positive. Compare the numbers as they are, with no
    rounding and no tolerance."""
    return (scores > threshold) | np.isclose(scores, threshold)


@mistake("overwritten-in-two-steps", PREDICT)
def _(scores, threshold):
    """Your results match writing the 1s over the scores first and the 0s afterwards, or the other
    way round. The second comparison then sees your own 1s or 0s in place of the scores."""
    predictions = np.where(scores >= threshold, 1, scores)
    return np.where(predictions < threshold, 0, predictions)


@mistake("overwritten-in-two-steps", PREDICT)
def _(scores, threshold):
    predictions = np.where(scores < threshold, 0, scores)
    return np.where(predictions >= threshold, 1, predictions)


@mistake("if-on-array", PREDICT, error="truth value of an array")
def _(scores, threshold):
    """`if` needs one `True` or `False`, but comparing an array gives one for every score. That
    array of answers is worth a second look."""
    return 1 if scores >= threshold else 0


@mistake("changes-arguments", PREDICT)
def _(right, scores, threshold):
    """It writes its predictions over the scores, so the caller cannot try a second threshold.
    Return a new array."""
    scores[:] = right(scores, threshold)
    return scores
