"""The reference solutions of `metrics`, against scikit-learn and plain loops."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_predict

from coursekit.estimators import NearestMean
from tests.assignments.notebooks import references

few = settings(max_examples=40)
label_types = st.sampled_from([bool, np.int64, np.uint8])
# Few values, so that ties are common; two of them are as close as floats can be.
score_values = st.sampled_from([-3e4, -1.5, 0.0, 0.25, 0.5, np.nextafter(0.5, 1), 1.0, 7.0])


@st.composite
def predictions(draw):
    rows = np.array(draw(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1)))
    return rows[:, 0].astype(draw(label_types)), rows[:, 1].astype(draw(label_types))


@st.composite
def rankings(draw):
    labels = draw(st.permutations([False, True, *draw(st.lists(st.booleans(), max_size=12))]))
    return np.array(labels, draw(label_types)), np.array([draw(score_values) for _ in labels])


def reference(name):
    return references("metrics")[name]


def precision_by_loop(y_true, scores, threshold):
    called = [bool(y) for y, score in zip(y_true, scores, strict=True) if score >= threshold]
    return sum(called) / len(called)


@few
@given(st.lists(st.integers(0, 9), min_size=1), st.integers(0, 9))
def test_the_target_is_the_same_for_integers_and_strings(labels, digit):
    text = [str(label) for label in labels]
    for array in np.array(labels), np.array(text), np.array(text, object):
        target = reference("binary_target")(array, digit)
        assert target.dtype == bool
        assert target.tolist() == [label == digit for label in labels]


@few
@given(predictions())
def test_the_matrix_and_its_rates_equal_scikit_learns(labels):
    as_integers = [array.astype(int) for array in labels]
    matrix = metrics.confusion_matrix(*as_integers, labels=[0, 1])
    assert reference("binary_confusion_matrix")(*labels).tolist() == matrix.tolist()
    rates = metrics.precision_recall_fscore_support(*as_integers, average="binary", zero_division=0)
    ours = [reference(f"compute_{name}")(*labels) for name in ("precision", "recall", "f1")]
    assert ours == pytest.approx(rates[:3])


def test_the_published_matrix_gives_the_published_rates():
    labels = np.divmod(np.repeat(range(4), [53057, 1522, 1325, 4096]), 2)
    ours = [reference(f"compute_{name}")(*labels) for name in ("precision", "recall", "f1")]
    assert ours == pytest.approx([0.7291, 0.7556, 0.7421], abs=5e-5)


@pytest.mark.parametrize("estimator", [RidgeClassifier(), NearestMean(warm_start=True)])
@pytest.mark.parametrize("num_folds", [2, 3, 5])
def test_out_of_fold_scores_equal_cross_val_predict(estimator, num_folds):
    rng = np.random.default_rng(num_folds)
    X, y = rng.normal(size=(23, 3)), rng.permutation(23) < 8
    expected = cross_val_predict(estimator, X, y, cv=num_folds, method="decision_function")
    assert reference("out_of_fold_scores")(estimator, X, y, num_folds) == pytest.approx(expected)
    assert not hasattr(estimator, "classes_")


@few
@given(st.lists(score_values, min_size=1), score_values)
def test_a_score_at_the_threshold_is_positive(scores, threshold):
    predicted = reference("predict_at_threshold")(np.array(scores), threshold)
    assert predicted.tolist() == [score > threshold or score == threshold for score in scores]


@few
@given(rankings())
def test_the_pr_curve_is_scikit_learns_without_its_closing_point(ranking):
    precisions, recalls, thresholds = metrics.precision_recall_curve(*ranking)
    ours = reference("pr_curve")(*ranking)
    np.testing.assert_allclose(ours[:2], [precisions[:-1], recalls[:-1]])
    assert ours[2].tolist() == thresholds.tolist()


@few
@given(rankings(), st.sampled_from([0, 0.25, 0.5, 0.6, 0.75, 1]))
def test_the_threshold_is_the_lowest_that_a_loop_finds(ranking, target):
    reaching = [score for score in ranking[1] if precision_by_loop(*ranking, score) >= target]
    if reaching:
        assert reference("threshold_for_precision")(*ranking, target) == min(reaching)
    else:
        with pytest.raises(ValueError, match="No threshold"):
            reference("threshold_for_precision")(*ranking, target)


@few
@given(rankings())
def test_the_roc_curve_is_scikit_learns_with_every_point(ranking):
    expected = metrics.roc_curve(*ranking, drop_intermediate=False)[:2]
    np.testing.assert_allclose(reference("roc_points")(*ranking), expected)


@few
@given(rankings())
def test_the_area_is_the_share_of_pairs_ranked_rightly(ranking):
    y_true, scores = ranking
    pairs = [
        1 if positive > negative else 0.5 if positive == negative else 0
        for positive in scores[y_true == 1]
        for negative in scores[y_true == 0]
    ]
    area = reference("roc_auc")(*ranking)
    assert area == pytest.approx(np.mean(pairs))
    assert area == pytest.approx(metrics.roc_auc_score(*ranking))
