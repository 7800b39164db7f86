"""Right answers that use every library function which the rules allow."""

import heapq
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy.ndimage import mean
from scipy.special import comb
from scipy.stats import scoreatpercentile
from sklearn.metrics import confusion_matrix


def bootstrap_interval(measure, first, second, resamples, level=0.95):
    scores = np.apply_along_axis(lambda r: measure(first.take(r), second.take(r)), 1, resamples)
    alpha = 100 - 100 * level
    return scoreatpercentile(scores, alpha / 2), scoreatpercentile(scores, 100 - alpha / 2)


def paired_table(y_true, pred_a, pred_b):
    kinds = Counter(zip(pred_a == y_true, pred_b == y_true, strict=True))
    return tuple(tuple(kinds[a, b] for b in (False, True)) for a in (False, True))


def mcnemar_p_value(table):
    (_, b), (c, _) = table.tolist()
    more_even = sum(comb(b + c, k, exact=True) for k in range(min(b, c) + 1, max(b, c)))
    return 1 - Fraction(more_even, 1 << b + c)


def reliability_bins(y_true, probabilities, num_bins):
    bins = np.digitize(probabilities, np.arange(1, num_bins) / num_bins, right=True)
    used, counts = np.unique(bins, return_counts=True)
    return [counts, mean(probabilities, bins, used), mean(y_true.astype(float), bins, used)]


def brier_score(y_true, probabilities):
    return np.linalg.norm(np.subtract(y_true, probabilities)) ** 2 / len(y_true)


def cheapest_threshold(y_true, scores, false_alarm_cost, miss_cost):
    def cost(threshold):
        matrix = confusion_matrix(y_true == 1, scores >= threshold, labels=[False, True])
        return matrix[0, 1] * false_alarm_cost + matrix[1, 0] * miss_cost, threshold

    return min([float("inf"), *scores], key=cost)


def grouped_folds(groups, num_folds):
    folds, home = [(0, fold) for fold in range(num_folds)], {}
    for name, size in Counter(sorted(groups, reverse=True)).most_common():
        rows, home[name] = folds[0]
        heapq.heapreplace(folds, (rows + size, home[name]))
    return tuple(map(home.get, groups))
