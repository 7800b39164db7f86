"""The reference solutions of `evidence`, against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.model_selection import GroupKFold

from tests.assignments.notebooks import COURSE, references

few = settings(max_examples=40)
CUPS = np.genfromtxt(
    COURSE.solutions("evidence") / "cups.csv", delimiter=",", names=True, dtype=None
)


def reference(name):
    return references("evidence")[name]


def columns(*values):
    return st.lists(st.tuples(*values), min_size=2, max_size=25).map(
        lambda rows: [np.array(column) for column in zip(*rows, strict=True)]
    )


sixteenths = st.integers(0, 16).map(lambda count: count / 16)  # so ties and edges are common


@pytest.mark.parametrize("level", [0.5, 0.9, 0.95])
def test_the_interval_is_scipys_on_the_same_resamples(level):
    first, second = np.random.default_rng(0).random((2, 30))
    resamples = []

    def measure(a, b):
        return a @ b / a.sum()

    def recorded(rows):
        resamples.append(rows)
        return measure(first[rows], second[rows])

    options = {"method": "percentile", "n_resamples": 77, "confidence_level": level, "rng": 0}
    expected = stats.bootstrap([np.arange(30)], recorded, **options).confidence_interval
    got = reference("bootstrap_interval")(measure, first, second, np.array(resamples), level)
    assert got == pytest.approx(expected)


@few
@given(columns(*[st.integers(0, 2)] * 3))
def test_the_table_is_a_confusion_matrix_of_being_right(labels):
    true, a, b = labels
    expected = metrics.confusion_matrix(a == true, b == true, labels=[False, True])
    assert reference("paired_table")(*labels).tolist() == expected.tolist()


@few
@given(st.integers(0, 500), st.integers(0, 500))
@example(0, 0)
@example(500, 500)
@example(455, 375)
def test_the_p_value_is_binomtests(a, b):
    expected = stats.binomtest(a, a + b).pvalue if a + b else 1
    got = reference("mcnemar_p_value")(np.array([[7, b], [a, 90]]))
    assert got == pytest.approx(expected, rel=1e-9, abs=0)


@few
@given(columns(st.booleans(), sixteenths), st.sampled_from([2, 3, 4, 5, 8]))
def test_bins_and_brier_score_are_scikit_learns(rows, num_bins):
    counts, means, shares = reference("reliability_bins")(*rows, num_bins)
    assert np.allclose([shares, means], calibration_curve(*rows, n_bins=num_bins))
    mirrored = np.histogram(1 - rows[1], num_bins, (0, 1))[0][::-1]  # so that edges go down
    assert counts.tolist() == mirrored[mirrored > 0].tolist()
    assert reference("brier_score")(*rows) == pytest.approx(metrics.brier_score_loss(*rows))


@few
@given(columns(st.booleans(), sixteenths), st.integers(1, 4), st.integers(1, 4))
def test_the_threshold_is_the_cheapest_point_of_the_roc_curve(rows, false_alarm, miss):
    true = rows[0]
    assume(0 < true.sum() < len(true))
    fpr, tpr, thresholds = metrics.roc_curve(*rows, drop_intermediate=False)
    costs = np.round(false_alarm * fpr * (~true).sum() + miss * (1 - tpr) * true.sum())
    expected = thresholds[costs == costs.min()].min()
    assert reference("cheapest_threshold")(*rows, false_alarm, miss) == expected


@few
@given(st.lists(st.integers(0, 30), max_size=60), st.integers(2, 5), st.sampled_from([int, str]))
def test_the_folds_are_group_k_folds(names, num_folds, dtype):
    groups = np.array([*names, *range(num_folds)]).astype(dtype)
    folds = reference("grouped_folds")(groups, num_folds)
    for fold, (_, rows) in enumerate(GroupKFold(num_folds).split(groups, groups=groups)):
        assert np.flatnonzero(folds == fold).tolist() == rows.tolist()


@pytest.mark.parametrize(
    ("shift", "matrix"), [("day", [[224, 33], [53, 90]]), ("night", [[310, 0], [69, 21]])]
)
def test_the_cups_give_the_numbers_of_the_question(shift, matrix):
    cups = CUPS[CUPS["shift"] == shift]
    outcomes = cups["cracked"], cups["probability"] >= 0.5
    assert metrics.confusion_matrix(*outcomes).tolist() == matrix
    rate = reference("miss_rates")(CUPS, "shift", 0.5)[shift]
    assert rate == pytest.approx(1 - metrics.recall_score(*outcomes))


def test_only_the_nights_probabilities_are_too_low():
    gaps = {}
    for shift in "day", "night":
        cups = CUPS[CUPS["shift"] == shift]
        gaps[shift] = np.subtract(
            *calibration_curve(cups["cracked"], cups["probability"], n_bins=4)
        )
    assert abs(gaps["day"]).max() < 0.05 < gaps["night"].min()
