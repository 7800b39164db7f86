"""`NearestMean`, the small classifier that the checks pass to students' functions."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import NearestCentroid

from coursekit.estimators import NearestMean

X, Y = [[0], [2], [8], [10]], [False, False, True, True]


@pytest.mark.parametrize("classes", [[False, True], [3, 5, 8], ["a", "b", "c", "d"]])
def test_it_predicts_as_scikit_learns_nearest_centroid(classes):
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(40, 3)), rng.choice(classes, 40)
    expected = NearestCentroid().fit(rows, labels).predict(rows)
    assert NearestMean().fit(rows, labels).predict(rows).tolist() == expected.tolist()


def test_a_score_is_how_much_nearer_the_second_mean_is():
    assert NearestMean().fit(X, Y).decision_function([[0], [5], [7]]).tolist() == [-8, 0, 4]
    assert NearestMean().fit(X, [0, 0, 1, 2]).decision_function([[7]]).tolist() == [[-6, -1, -3]]


@pytest.mark.parametrize(("warm_start", "mean"), [(False, 4), (True, 2)])
def test_only_a_warm_start_remembers_earlier_rows(warm_start, mean):
    model = NearestMean(warm_start).fit(X, Y).fit([[4], [9]], [False, True])
    assert model.means_[False] == mean


def test_a_clone_is_an_unfitted_classifier_with_the_same_settings():
    copy = clone(NearestMean(warm_start=True).fit(X, Y))
    assert is_classifier(copy)
    assert copy.warm_start
    with pytest.raises(NotFittedError):
        copy.predict(X)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda model: model.fit([0, 2, 8, 10], Y), r"table \(rows, features\)"),
        (lambda model: model.fit(X, Y[:3]), "4 rows"),
        (lambda model: model.fit(X, [1, 1, 1, 1]), "two classes"),
        (lambda model: model.fit([[0], [2], [8], [np.nan]], Y), "NaN"),
        (lambda model: model.fit(X, Y).predict([[1, 2]]), "2 features"),
    ],
)
def test_bad_input_is_refused_by_name(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(NearestMean())
