"""Right answers from a table of all thresholds, from sets of rows, and from ranks."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn import base, model_selection


class Curve(NamedTuple):
    precisions: np.ndarray
    recalls: np.ndarray
    thresholds: np.ndarray


class OutOfReach(ValueError):
    pass


def binary_target(labels, digit):
    return np.vectorize(int)(labels) == digit


def binary_confusion_matrix(y_true, y_pred):
    seen = Counter(zip(y_true.tolist(), y_pred.tolist(), strict=True))
    return (seen[0, 0], seen[0, 1]), (seen[1, 0], seen[1, 1])


def share_in(part, whole):
    part, whole = set(np.flatnonzero(part)), set(np.flatnonzero(whole))
    return Fraction(len(part & whole), len(whole) or 1)


def compute_precision(y_true, y_pred):
    return float(share_in(y_true, y_pred))


def compute_recall(y_true, y_pred):
    return np.array(float(share_in(y_pred, y_true)))


def compute_f1(y_true, y_pred):
    (_, fp), (fn, tp) = binary_confusion_matrix(y_true, y_pred)
    return tp and tp / (tp + (fp + fn) / 2)


def out_of_fold_scores(estimator, X, y, num_folds=3):
    scores = np.full(y.shape, np.nan, dtype=np.float32)
    for _, rows in model_selection.check_cv(num_folds, y, classifier=True).split(X, y):
        unseen = np.isin(np.arange(len(y)), rows)
        model = base.clone(estimator).fit(X[~unseen], y[~unseen])
        scores = np.where(unseen, model.decision_function(X), scores)
    return scores


def predict_at_threshold(scores, threshold):
    return np.heaviside(scores - threshold, 1)


def pr_curve(y_true, scores):
    thresholds = np.unique(scores)
    called = scores[None, :] >= thresholds[:, None]
    found = called @ y_true.astype(float)
    return Curve(found / called.sum(axis=1), found / y_true.sum(), thresholds)


def threshold_for_precision(y_true, scores, target):
    curve = pr_curve(y_true, scores)
    reached = curve.precisions >= target - 1e-12
    if not reached.any():
        raise OutOfReach(target)
    return curve.thresholds[reached.argmax()]


def roc_points(y_true, scores):
    # The false positive rate is the recall of the other class.
    return [[0.0, *pr_curve(y, scores).recalls[::-1]] for y in (1 - y_true, y_true)]


def roc_auc(y_true, scores):
    ranks = rankdata(scores)[y_true.astype(bool)]
    positives, negatives = len(ranks), len(scores) - len(ranks)
    return (ranks.sum() - positives * (positives + 1) / 2) / (positives * negatives)
