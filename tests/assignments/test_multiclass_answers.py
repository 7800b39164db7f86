"""Answers to `multiclass` that no entry of its catalogue spells out, graded in the sandbox."""

import pytest

from tests.assignments.notebooks import grading

RIGHT = {
    "the mode of the ballots": """
from scipy.stats import mode
def one_vs_one_predict(pair_scores, classes):
    first, second = np.transpose(list(combinations(classes, 2)))
    return mode(np.where(pair_scores > 0, second, first), axis=1).mode
""",
    "parallel jobs": """
def scaled_cv_accuracy(estimator, X, y, num_folds=3):
    model = make_pipeline(StandardScaler(), estimator)
    return cross_val_score(model, X, y, cv=num_folds, n_jobs=-1, verbose=2)
""",
    "a pseudo-inverse": """
def error_rates(confusion):
    rates = np.linalg.pinv(np.diag(confusion.sum(axis=1))) @ confusion
    return np.triu(rates, 1) + np.tril(rates, -1)
""",
    "a tilde that does no harm": """
def multilabel_f1(y_true, y_pred, average="macro"):
    tp, errors = np.sum(y_true & y_pred, 0), np.sum(~y_true & y_pred | y_true & ~y_pred, 0)
    weights = y_true.sum(0) if average == "weighted" else None
    return np.average(2 * tp / np.clip(2 * tp + errors, 1, None), weights=weights)
""",
}

WRONG = {
    "best-starts-at-zero": """
def one_vs_rest_predict(scores, classes):
    return [classes[row.argmax() if row.max() > -999 else 0] for row in scores]
""",
    "tie-not-to-smallest": """
def one_vs_one_predict(pair_scores, classes):
    pairs = list(combinations(classes, 2))
    rows = [[pair[int(s > 0)] for s, pair in zip(row, pairs)] for row in pair_scores]
    return [max(set(ballots), key=ballots.count) for ballots in rows]
""",
    "three-classes-only": """
def one_vs_one_predict(pair_scores, classes):
    votes = np.zeros((len(pair_scores), 3))
    for column, (i, j) in enumerate(combinations(range(len(classes)), 2)):
        votes[:, i] += pair_scores[:, column] <= 0
        votes[:, j] += pair_scores[:, column] > 0
    return classes[votes.argmax(axis=1)]
""",
    "scaled-before-splitting folds-shuffled": """
def scaled_cv_accuracy(estimator, X, y, num_folds=3):
    folds = StratifiedKFold(num_folds, shuffle=True)
    return cross_val_score(estimator, StandardScaler().fit_transform(X), y, cv=folds)
""",
    "empty-row-unset": """
def error_rates(confusion):
    sums = confusion.sum(axis=1, keepdims=True)
    rates = np.divide(confusion, sums, where=sums != 0)
    np.fill_diagonal(rates, 0)
    return rates
""",
    "bools-as-numbers": """
def multilabel_f1(y_true, y_pred, average="macro"):
    matrices = np.zeros((y_true.shape[1], 2, 2))
    for (row, label), true in np.ndenumerate(y_true):
        matrices[label][true, y_pred[row, label]] += 1
    _, fp, fn, tp = matrices.reshape(-1, 4).T
    weights = y_true.sum(0) if average == "weighted" else None
    return np.average(2 * tp / np.maximum(2 * tp + fp + fn, 1), weights=weights)
""",
}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grading("multiclass", tmp_path_factory.mktemp("multiclass")) as grade:
        yield grade


@pytest.mark.parametrize("style", RIGHT)
def test_an_unusual_right_answer_gets_full_marks(grade, style):
    result = grade(RIGHT[style])
    assert result.score == result.max_score, result.message


@pytest.mark.parametrize("mistakes", WRONG)
def test_a_wrong_answer_loses_marks_and_is_told_why(grade, mistakes):
    result = grade(WRONG[mistakes])
    assert result.score < result.max_score
    assert set(result.mistakes) == set(mistakes.split())
