"""Right answers on lists wherever the rules allow, with helpers and keyword calls."""

# mypy: allow-untyped-defs

from collections import Counter
from fractions import Fraction

import torch


def pixels_of(sample):
    return sample.reshape(-1).tolist()


def compute_distances_two_loops(x_train, x_test):
    return [
        [sum((p - q) ** 2 for p, q in zip(pixels_of(a), pixels_of(b), strict=True)) for b in x_test]
        for a in x_train
    ]


def compute_distances_one_loop(x_train, x_test):
    sample_axes = tuple(range(1, x_train.dim()))
    return torch.stack([(x_train - b).square().sum(sample_axes) for b in x_test], dim=1)


def compute_distances_no_loops(x_train, x_test):
    size = 1
    for length in x_train.shape[1:]:
        size *= length
    a, b = x_train.reshape(-1, size), x_test.reshape(-1, size)
    norm = torch.einsum("ip,ip->i", a, a)[:, None] + torch.einsum("jp,jp->j", b, b)
    return (norm - 2 * torch.einsum("ip,jp->ij", a, b)).clamp(min=0)


def predict_labels(dists, y_train, k=1):
    labels = []
    for column in dists.T.tolist():
        ranked = sorted(zip(column, y_train.tolist(), strict=True))
        counts = Counter(label for _, label in ranked[:k])
        labels.append(min(counts, key=lambda label: (-counts[label], label)))
    return labels


class KnnClassifier:
    def __init__(self, x_train, y_train):
        self._memory = (x_train.clone(), y_train.clone())

    def predict(self, x_test, k=1):
        samples, labels = self._memory
        dists = compute_distances_no_loops(x_train=samples, x_test=x_test)
        return predict_labels(dists=dists, y_train=labels, k=k)


def split_folds(x, num_folds):
    size, extra = divmod(len(x), num_folds)
    folds, start = [], 0
    for fold in range(num_folds):
        stop = start + size + (fold < extra)
        folds.append(x[start:stop])
        start = stop
    return folds


def knn_cross_validate(
    x_train, y_train, num_folds=5, k_choices=(1, 3, 5, 8, 10, 12, 15, 20, 50, 100)
):
    results = {}
    for k in sorted(k_choices, reverse=True):
        for rows in split_folds(torch.arange(len(x_train)), num_folds):
            rest = [row for row in range(len(x_train)) if row not in rows.tolist()]
            guesses = KnnClassifier(x_train[rest], y_train[rest]).predict(x_train[rows], k)
            hits = sum(int(g) == int(y) for g, y in zip(guesses, y_train[rows], strict=True))
            results.setdefault(k, []).append(hits / len(rows))
    return results


def knn_get_best_k(k_to_accuracies):
    best_k, best_mean = None, None
    for k, accuracies in k_to_accuracies.items():
        mean = sum(map(Fraction, accuracies)) / len(accuracies)
        if best_k is None or mean > best_mean or (mean == best_mean and k < best_k):
            best_k, best_mean = k, mean
    return best_k
