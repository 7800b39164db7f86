"""Right answers with hardly a loop, which lean on one another."""

# mypy: allow-untyped-defs

import torch


def compute_distances_no_loops(x_train, x_test):
    both = torch.cat([x_train, x_test]).flatten(start_dim=1)
    both = both - both.mean(dim=0)
    a, b = both.split([len(x_train), len(x_test)])
    return torch.addmm((a * a).sum(1, keepdim=True) + (b * b).sum(1), a, b.mT, alpha=-2)


def compute_distances_one_loop(x_train, x_test):
    return torch.cat([compute_distances_no_loops(x_train, b) for b in x_test.split(1)], dim=1)


def compute_distances_two_loops(x_train, x_test):
    return (x_train.unsqueeze(1) - x_test.unsqueeze(0)).flatten(2).square().sum(-1)


def predict_labels(dists, y_train, k=1):
    is_near = dists.argsort(dim=0).argsort(dim=0) < k
    one_hot = torch.nn.functional.one_hot(y_train)
    return (is_near.T.double() @ one_hot.double()).argmax(dim=1)


class KnnClassifier:
    def __init__(self, x_train, y_train):
        self.points = x_train.flatten(1)
        self.labels = y_train

    def predict(self, x_test, k=1):
        order = torch.cdist(x_test.flatten(1), self.points).argsort(dim=1)
        return self.labels[order[:, :k]].mode(dim=1).values


def split_folds(x, num_folds):
    if len(x) % num_folds == 0:
        return x.view(num_folds, -1, *x.shape[1:])
    return x.tensor_split(num_folds)


def knn_cross_validate(
    x_train, y_train, num_folds=5, k_choices=(1, 3, 5, 8, 10, 12, 15, 20, 50, 100)
):
    def accuracy(rows, k):
        held_out = torch.isin(torch.arange(len(x_train)), rows)
        classifier = KnnClassifier(x_train[~held_out], y_train[~held_out])
        return (classifier.predict(x_train[held_out], k) == y_train[held_out]).float().mean()

    folds = split_folds(torch.arange(len(x_train)), num_folds)
    return {k: tuple(accuracy(rows, k) for rows in folds) for k in k_choices}


def knn_get_best_k(k_to_accuracies):
    return min(k_to_accuracies, key=lambda k: (-sum(k_to_accuracies[k]), k))
