"""Right answers in plain Python: loops and lists."""

import math


def bootstrap_interval(measure, first, second, resamples, level=0.95):
    scores = sorted(measure([first[i] for i in r], [second[i] for i in r]) for r in resamples)
    ends = []
    for share in (1 - level) / 2, 1 - (1 - level) / 2:
        position = share * (len(scores) - 1)
        below, above = scores[math.floor(position)], scores[math.ceil(position)]
        ends.append(below + (above - below) * (position % 1))
    return ends


def paired_table(y_true, pred_a, pred_b):
    table = [[0, 0], [0, 0]]
    for true, a, b in zip(y_true, pred_a, pred_b, strict=True):
        table[1 if a == true else 0][1 if b == true else 0] += 1
    return table


def mcnemar_p_value(table):
    b, c = table[0][1], table[1][0]
    n = b + c
    p = 0
    for wins in range(n + 1):
        if abs(2 * wins - n) >= abs(b - c):
            p += math.comb(n, wins) * 0.5**n
    return p


def reliability_bins(y_true, probabilities, num_bins):
    counts, means, shares = [], [], []
    for i in range(num_bins):
        low, high = (i / num_bins if i else -1), (i + 1) / num_bins
        rows = [row for row, p in enumerate(probabilities) if low < p <= high]
        if rows:
            counts.append(len(rows))
            means.append(sum(probabilities[row] for row in rows) / len(rows))
            shares.append(sum(1 for row in rows if y_true[row]) / len(rows))
    return counts, means, shares


def brier_score(y_true, probabilities):
    total = 0
    for positive, p in zip(y_true, probabilities, strict=True):
        total += (1 - p) ** 2 if positive else p**2
    return total / len(y_true)


def cheapest_threshold(y_true, scores, false_alarm_cost, miss_cost):
    best, lowest = None, math.inf
    for threshold in [*sorted(set(scores)), math.inf]:
        cost = 0
        for positive, score in zip(y_true, scores, strict=True):
            if positive and score < threshold:
                cost += miss_cost
            elif not positive and score >= threshold:
                cost += false_alarm_cost
        if cost < lowest:
            best, lowest = threshold, cost
    return best


def grouped_folds(groups, num_folds):
    names = list(groups)
    folds = [[] for _ in range(num_folds)]
    for size, name in sorted({(names.count(name), name) for name in names}, reverse=True):
        min(folds, key=len).extend([name] * size)
    return [next(i for i, fold in enumerate(folds) if name in fold) for name in names]
