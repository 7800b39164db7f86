"""The reference solutions of `multiclass`, against scikit-learn and plain loops."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier

from coursekit.estimators import NearestMean
from tests.assignments.notebooks import references

few = settings(max_examples=40)
class_lists = st.sets(st.integers(0, 20), min_size=2, max_size=6).map(sorted)


def reference(name):
    return references("multiclass")[name]


def score_tables(columns):
    """Few values, so that ties and zeros are common."""
    values = st.sampled_from([-2.0, -0.5, 0.0, 0.5, 9.0])
    return arrays(float, st.tuples(st.integers(1, 5), st.just(columns)), elements=values)


@few
@given(class_lists, st.data())
def test_one_vs_rest_takes_the_smallest_of_the_best_classes(classes, data):
    scores = data.draw(score_tables(len(classes)))
    expected = [min(zip(-row, classes, strict=True))[1] for row in scores]
    assert reference("one_vs_rest_predict")(scores, np.array(classes)).tolist() == expected


@few
@given(class_lists, st.data())
def test_one_vs_one_equals_a_count_of_ballots(classes, data):
    pairs = [(first, second) for first in classes for second in classes if first < second]
    scores = data.draw(score_tables(len(pairs)))
    predictions = reference("one_vs_one_predict")(scores, np.array(classes))
    for row, predicted in zip(scores, predictions, strict=True):
        ballots = [b if score > 0 else a for (a, b), score in zip(pairs, row, strict=True)]
        assert predicted == min(classes, key=lambda label: (-ballots.count(label), label))


def test_one_vs_one_equals_scikit_learn_where_the_vote_is_not_tied():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 4)), rng.choice([2, 3, 5, 7, 11], 200)
    model = OneVsOneClassifier(RidgeClassifier()).fit(X, y)
    scores = np.column_stack([duel.decision_function(X) for duel in model.estimators_])
    votes = np.sort(model.decision_function(X).round())
    clear = votes[:, -1] > votes[:, -2]
    ours = reference("one_vs_one_predict")(scores, model.classes_)
    assert clear.sum() > 100
    assert ours[clear].tolist() == model.predict(X)[clear].tolist()


@pytest.mark.parametrize("num_folds", [2, 3, 5])
def test_scaled_accuracy_equals_a_loop_that_scales_by_the_training_rows(num_folds):
    rng = np.random.default_rng(num_folds)
    X, y = rng.standard_cauchy((61, 3)) * [1, 10, 100], rng.permutation(61) % 3

    def by_loop(leak):
        for train, held in StratifiedKFold(num_folds).split(X, y):
            seen = X if leak else X[train]
            scaled = (X - seen.mean(axis=0)) / seen.std(axis=0)
            guesses = NearestMean().fit(scaled[train], y[train]).predict(scaled[held])
            yield np.mean(guesses == y[held])

    estimator = NearestMean()
    ours = reference("scaled_cv_accuracy")(estimator, X, y, num_folds).tolist()
    assert ours == list(by_loop(leak=False))
    assert ours != list(by_loop(leak=True))
    assert not hasattr(estimator, "classes_")


@few
@given(st.integers(2, 6), st.data())
def test_the_matrix_and_its_error_rates_equal_scikit_learns(num_classes, data):
    label = st.integers(0, num_classes - 1)
    labels = np.array(data.draw(st.lists(st.tuples(label, label), min_size=1))).T
    matrix = reference("multiclass_confusion_matrix")(*labels, num_classes)
    assert matrix.tolist() == metrics.confusion_matrix(*labels, labels=range(num_classes)).tolist()
    shares = metrics.confusion_matrix(*labels, labels=range(num_classes), normalize="true")
    np.testing.assert_allclose(reference("error_rates")(matrix), shares * (1 - np.eye(num_classes)))


def test_every_digit_gets_its_two_labels():
    targets = reference("multilabel_targets")(np.arange(10))
    assert targets.dtype == bool
    assert targets.tolist() == [[str(n) in "789", str(n) in "13579"] for n in range(10)]


@few
@given(
    arrays(bool, st.tuples(st.just(2), st.integers(1, 8), st.integers(2, 4)), fill=st.nothing()),
    st.sampled_from([bool, int]),
    st.sampled_from(["macro", "weighted"]),
)
def test_multilabel_f1_equals_scikit_learns(labels, dtype, average):
    assume(average == "macro" or labels[0].any())
    expected = metrics.f1_score(*labels, average=average, zero_division=0)
    assert reference("multilabel_f1")(*labels.astype(dtype), average) == pytest.approx(expected)
