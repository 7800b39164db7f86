"""Right answers that lean on the allowed parts of the libraries, and on each other."""

import itertools
import statistics

import numpy as np
from sklearn.model_selection import cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler, normalize


def one_vs_rest_predict(scores, classes):
    return np.take(classes, np.argsort(-scores, axis=1, kind="stable")[:, 0])


def one_vs_one_predict(pair_scores, classes):
    pairs = list(itertools.combinations(classes.tolist(), 2))

    def winner(row):
        ballots = [pair[int(score > 0)] for pair, score in zip(pairs, row, strict=True)]
        return min(statistics.multimode(ballots))

    return tuple(map(winner, pair_scores))


def scaled_cv_accuracy(estimator, X, y, num_folds=3):
    steps = [("scale", StandardScaler()), ("classify", estimator)]
    return cross_validate(Pipeline(steps), X, y, cv=num_folds)["test_score"]


def multiclass_confusion_matrix(y_true, y_pred, num_classes):
    # The same as sklearn.metrics.confusion_matrix, which may not be called.
    confusion_matrix, *_ = np.histogram2d(y_true, y_pred, bins=np.arange(num_classes + 1))
    return confusion_matrix


def error_rates(confusion):
    rates = normalize(confusion, norm="l1")
    rates[np.diag_indices_from(rates)] = 0
    return rates


def multilabel_targets(labels):
    return np.c_[np.isin(labels, [7, 8, 9]), np.mod(labels, 2) != 0]


def multilabel_f1(y_true, y_pred, average="macro"):
    scores, supports = [], []
    for true, predicted in zip(y_true.T.astype(int), y_pred.T.astype(int), strict=True):
        _, fp, fn, tp = np.ravel(multiclass_confusion_matrix(true, predicted, 2))
        scores.append(tp / (tp + (fp + fn) / 2) if tp else 0.0)
        supports.append(tp + fn)
    return statistics.fmean(scores, supports if average == "weighted" else None)
