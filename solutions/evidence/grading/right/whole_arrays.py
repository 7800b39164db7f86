"""Right answers that work on whole arrays."""

import numpy as np


def bootstrap_interval(measure, first, second, resamples, level=0.95):
    scores = np.fromiter(map(measure, first[resamples], second[resamples]), float)
    return np.percentile(scores, 50 + 50 * level * np.array([-1, 1]))


def paired_table(y_true, pred_a, pred_b):
    a = np.stack([pred_a != y_true, pred_a == y_true]).astype(float)
    b = np.stack([pred_b != y_true, pred_b == y_true]).astype(float)
    return a @ b.T


def mcnemar_p_value(table):
    chances = np.ones(1)
    for _ in range(table.sum() - table.trace()):
        chances = np.convolve(chances, [0.5, 0.5])
    return np.minimum(2 * chances[max(table[0, 1], table[1, 0]) :].sum(), 1)


def reliability_bins(y_true, probabilities, num_bins):
    bins = np.ceil(probabilities * num_bins).clip(1).astype(int)
    counts = np.bincount(bins)
    sums = np.array([np.bincount(bins, probabilities), np.bincount(bins, y_true)])
    return np.vstack([counts[counts > 0], sums[:, counts > 0] / counts[counts > 0]])


def brier_score(y_true, probabilities):
    errors = probabilities - y_true
    return errors @ errors / errors.size


def cheapest_threshold(y_true, scores, false_alarm_cost, miss_cost):
    distinct, place = np.unique(scores, return_inverse=True)
    changes = np.bincount(place, np.where(y_true, miss_cost, -false_alarm_cost))
    return np.r_[distinct, np.inf][np.r_[0, changes.cumsum()].argmin()]


def grouped_folds(groups, num_folds):
    names, place, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    homes = np.full(len(names), num_folds)
    for group in np.lexsort((names, sizes))[::-1]:
        homes[group] = np.bincount(homes, sizes, num_folds)[:num_folds].argmin()
    return homes[place]
