"""Right answers in plain Python: loops and lists, each function building on the ones before."""

import copy

from sklearn.model_selection import StratifiedKFold


def binary_target(labels, digit):
    return [str(label) == str(digit) for label in labels]


def binary_confusion_matrix(y_true, y_pred):
    tn = fp = fn = tp = 0
    for i in range(len(y_true)):
        if y_true[i] and y_pred[i]:
            tp += 1
        elif y_true[i]:
            fn += 1
        elif y_pred[i]:
            fp += 1
        else:
            tn += 1
    return [[tn, fp], [fn, tp]]


def compute_precision(y_true, y_pred):
    matrix = binary_confusion_matrix(y_true, y_pred)
    try:
        return matrix[1][1] / (matrix[0][1] + matrix[1][1])
    except ZeroDivisionError:
        return 0


def compute_recall(y_true, y_pred):
    return compute_precision(y_pred, y_true)


def compute_f1(y_true, y_pred):
    precision, recall = compute_precision(y_true, y_pred), compute_recall(y_true, y_pred)
    print("precision", precision, "recall", recall)
    if precision == 0 or recall == 0:
        return 0.0
    return 2 / (1 / precision + 1 / recall)


def out_of_fold_scores(estimator, X, y, num_folds=3):
    by_row = {}
    for train, test in StratifiedKFold(n_splits=num_folds, shuffle=False).split(X, y):
        model = copy.deepcopy(estimator)
        model.fit(X[train], y[train])
        for i in test:
            by_row[i] = model.decision_function([X[i]])[0]
    return [by_row[i] for i in range(len(y))]


def predict_at_threshold(scores, threshold):
    return [0 if score < threshold else 1 for score in scores]


def pr_curve(y_true, scores):
    precisions, recalls, thresholds = [], [], sorted(set(scores))
    for threshold in thresholds:
        y_pred = predict_at_threshold(scores, threshold)
        precisions.append(compute_precision(y_true, y_pred))
        recalls.append(compute_recall(y_true, y_pred))
    return precisions, recalls, thresholds


def threshold_for_precision(y_true, scores, target):
    for precision, _, threshold in zip(*pr_curve(y_true, scores), strict=True):
        if precision >= target:
            return threshold
    raise ValueError("out of reach")


def roc_points(y_true, scores):
    fpr, tpr = [0], [0]
    for threshold in sorted(set(scores), reverse=True):
        y_pred = predict_at_threshold(scores, threshold)
        (tn, fp), (fn, tp) = binary_confusion_matrix(y_true, y_pred)
        fpr.append(fp / (fp + tn))
        tpr.append(tp / (tp + fn))
    return fpr, tpr


def roc_auc(y_true, scores):
    x, y = roc_points(y_true, scores)
    return sum((x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2 for i in range(1, len(x)))
