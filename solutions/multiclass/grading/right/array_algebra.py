"""Right answers by broadcasting and matrix products, with the scaling done by hand."""

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold


def one_vs_rest_predict(scores, classes):
    is_best = scores == scores.max(axis=1)[:, None]
    return np.where(is_best, classes, np.inf).min(axis=1)


def one_vs_one_predict(pair_scores, classes):
    first, second = np.triu_indices(classes.size, k=1)
    ballots = np.where(pair_scores > 0, classes[second], classes[first])
    return classes[(ballots[:, :, None] == classes).sum(axis=1).argmax(axis=1)]


def scaled_cv_accuracy(estimator, X, y, num_folds=3):
    out = np.zeros(num_folds, dtype=np.float32)
    for k, (a, b) in enumerate(StratifiedKFold(num_folds, shuffle=False).split(X, y)):
        deviation = X[a].std(axis=0)
        Z = (X - X[a].mean(axis=0)) / np.where(deviation > 0, deviation, 1)
        out[k] = (clone(estimator).fit(Z[a], y[a]).predict(Z[b]) == y[b]).mean()
    return out


def multiclass_confusion_matrix(y_true, y_pred, num_classes):
    return np.eye(num_classes)[y_true].T @ np.eye(num_classes)[y_pred]


def error_rates(confusion):
    rates = np.nan_to_num(confusion.T / confusion.sum(1)).T  # warns about 0/0, harmlessly
    return rates - np.diag(rates.diagonal())


def multilabel_targets(labels):
    return np.array([labels // 7, labels & 1], dtype=bool).T


def multilabel_f1(y_true, y_pred, average="macro"):
    t, p = y_true.astype(float), y_pred.astype(float)
    f1 = 2 * np.einsum("ij,ij->j", t, p) / ((t + p).sum(0) + 1e-12)
    weights = {"macro": np.ones(t.shape[1]), "weighted": t.sum(0)}[average]
    return f1 @ weights / weights.sum()
