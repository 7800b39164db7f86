"""Right answers by sorting and running sums, with the area taken from pairs of rows."""

import numpy as np
from sklearn.model_selection import cross_validate


def binary_target(labels, digit):
    return labels.astype(str) == f"{digit}"


def binary_confusion_matrix(y_true, y_pred):
    # The same as sklearn.metrics.confusion_matrix, which may not be called.
    confusion_matrix = np.zeros((2, 2))
    np.add.at(confusion_matrix, (y_true * 1, y_pred * 1), 1)
    return confusion_matrix


def compute_precision(y_true, y_pred):
    return np.nan_to_num(np.mean(y_true[y_pred == 1]))  # warns when empty, harmlessly


def compute_recall(y_true, y_pred):
    return np.count_nonzero(y_true & y_pred) / max(np.count_nonzero(y_true), 1)


def compute_f1(y_true, y_pred):
    return np.float32(2 * np.sum(y_true * y_pred) / (y_true.sum() + y_pred.sum() + 1e-12))


def out_of_fold_scores(estimator, X, y, num_folds=3):
    fits = cross_validate(estimator, X, y, cv=num_folds, return_estimator=True, return_indices=True)
    folds = fits["indices"]["test"]
    parts = [m.decision_function(X[rows]) for m, rows in zip(fits["estimator"], folds, strict=True)]
    return np.concatenate(parts)[np.argsort(np.concatenate(folds))]


def predict_at_threshold(scores, threshold):
    return ~(scores < threshold)


def running_counts(y_true, scores):
    order = np.argsort(scores)[::-1]
    last_of_tie = np.r_[np.diff(scores[order]) != 0, True]
    tp = np.cumsum(y_true[order])[last_of_tie]
    return tp, np.flatnonzero(last_of_tie) + 1 - tp, scores[order][last_of_tie]


def pr_curve(y_true, scores):
    tp, fp, thresholds = running_counts(y_true, scores)
    return np.fliplr([1 - fp / (tp + fp), tp / tp[-1], thresholds])


def threshold_for_precision(y_true, scores, target):
    tp, fp, thresholds = running_counts(y_true, scores)
    return min(thresholds[tp >= target * (tp + fp)])  # min() of nothing raises ValueError


def roc_points(y_true, scores):
    tp, fp, _ = running_counts(y_true, scores)
    return np.insert(fp / fp[-1], 0, 0), np.insert(tp / tp[-1], 0, 0)


def roc_auc(y_true, scores):
    gaps = scores[y_true == 1][:, None] - scores[y_true == 0]
    return np.mean(np.sign(gaps) + 1) / 2
