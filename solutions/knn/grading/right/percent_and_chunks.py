"""Right answers in the habits of EECS 498: `view`, printing, percent and `torch.chunk`."""

# mypy: allow-untyped-defs

import torch


def compute_distances_two_loops(x_train, x_test):
    num_train, num_test = x_train.shape[0], x_test.shape[0]
    dists = torch.zeros(num_train, num_test, dtype=x_train.dtype)
    for i in range(num_train):
        for j in range(num_test):
            difference = x_train[i].view(-1) - x_test[j].view(-1)
            dists[i][j] = difference.dot(difference).item()
    return dists


def compute_distances_one_loop(x_train, x_test):
    num_train, num_test = x_train.shape[0], x_test.shape[0]
    dists = x_train.new_zeros(num_train, num_test)
    for i in range(num_train):
        dists[i, :] = torch.sum(torch.pow(x_train[i] - x_test, 2).view(num_test, -1), 1)
    return dists


def compute_distances_no_loops(x_train, x_test):
    # No cdist or torch.norm here.
    a = x_train.view(x_train.shape[0], -1)
    b = x_test.view(x_test.shape[0], -1)
    print(a.shape, b.shape)
    dists = -2 * torch.mm(a, b.t())
    dists += a.pow(2).sum(1).view(-1, 1)
    dists += b.pow(2).sum(1).view(1, -1)
    return dists


def predict_labels(dists, y_train, k=1):
    y_pred = torch.zeros(dists.shape[1], dtype=torch.int64)
    for j in range(dists.shape[1]):
        _, indices = torch.sort(dists[:, j])
        labels, counts = torch.unique(y_train[indices[:k]], return_counts=True)
        y_pred[j] = labels[counts == counts.max()].min()
    return y_pred


class KnnClassifier:
    def __init__(self, x_train, y_train):
        self.X = x_train
        self.Y = y_train

    def predict(self, x_test, k=1):
        return predict_labels(compute_distances_one_loop(x_test, self.X).t(), self.Y, k=k)

    def check_accuracy(self, x_test, y_test, k=1, quiet=False):
        accuracy = 100.0 * (y_test == self.predict(x_test, k=k)).sum().item() / x_test.shape[0]
        if not quiet:
            print(f"accuracy is {accuracy:.2f}%")
        return accuracy


def split_folds(x, num_folds):
    return torch.split(x, [len(range(i, len(x), num_folds)) for i in range(num_folds)])


def knn_cross_validate(x_train, y_train, num_folds=5, k_choices=None):
    if k_choices is None:
        k_choices = [1, 3, 5, 8, 10, 12, 15, 20, 50, 100]
    x_folds = torch.chunk(x_train, num_folds)
    y_folds = torch.chunk(y_train, num_folds)
    k_to_accuracies = {}
    for k in k_choices:
        k_to_accuracies[k] = []
        for i in range(num_folds):
            x = torch.cat(x_folds[:i] + x_folds[i + 1 :])
            y = torch.cat(y_folds[:i] + y_folds[i + 1 :])
            k_to_accuracies[k].append(KnnClassifier(x, y).check_accuracy(x_folds[i], y_folds[i], k))
    return k_to_accuracies


def knn_get_best_k(k_to_accuracies):
    ks = sorted(k_to_accuracies)
    means = torch.tensor([k_to_accuracies[k] for k in ks]).mean(dim=1)
    return torch.tensor(ks)[means.argmax()]
