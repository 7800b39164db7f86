"""Right answers in plain Python: loops, lists and dictionaries."""

import copy

from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler


def one_vs_rest_predict(scores, classes):
    predictions = []
    for row in scores:
        best = 0
        for j in range(1, len(classes)):
            if row[j] > row[best]:
                best = j
        predictions.append(int(classes[best]))
    return predictions


def one_vs_one_predict(pair_scores, classes):
    predictions = []
    for row in pair_scores:
        wins = dict.fromkeys(classes, 0)
        scores = iter(row)
        for i in range(len(classes)):
            for j in range(i + 1, len(classes)):
                wins[classes[j] if next(scores) > 0 else classes[i]] += 1
        predictions.append(min(c for c in wins if wins[c] == max(wins.values())))
    return predictions


def scaled_cv_accuracy(estimator, X, y, num_folds=3):
    accuracies = []
    for train, test in StratifiedKFold(n_splits=num_folds).split(X, y):
        scaler = StandardScaler()
        model = copy.deepcopy(estimator)
        model.fit(scaler.fit_transform(X[train]), y[train])
        guesses = model.predict(scaler.transform(X[test]))
        right = sum(1 for i, guess in zip(test, guesses, strict=True) if y[i] == guess)
        print("fold:", right, "of", len(test))
        accuracies.append(right / len(test))
    return accuracies


def multiclass_confusion_matrix(y_true, y_pred, num_classes):
    matrix = [[0] * num_classes for _ in range(num_classes)]
    for i in range(len(y_true)):
        matrix[y_true[i]][y_pred[i]] += 1
    return matrix


def error_rates(confusion):
    return [
        [0 if i == j or sum(row) == 0 else count / sum(row) for j, count in enumerate(row)]
        for i, row in enumerate(confusion)
    ]


def multilabel_targets(labels):
    return [(digit in (7, 8, 9), digit in (1, 3, 5, 7, 9)) for digit in labels]


def multilabel_f1(y_true, y_pred, average="macro"):
    total = weights = 0
    for j in range(len(y_true[0])):
        true = {i for i, row in enumerate(y_true) if row[j]}
        called = {i for i, row in enumerate(y_pred) if row[j]}
        try:
            precision, recall = len(true & called) / len(called), len(true & called) / len(true)
            f1 = 2 / (1 / precision + 1 / recall)
        except ZeroDivisionError:
            f1 = 0
        weight = 1 if average == "macro" else len(true)
        total += weight * f1
        weights += weight
    return total / weights
