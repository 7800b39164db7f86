"""The reference solutions of `knn`, against scikit-learn, `torch.cdist` and plain loops."""

import doctest
from fractions import Fraction

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from autograder.assignment.loading import load_assignment
from tests.assignments.notebooks import COURSE, references

few = settings(max_examples=40)
generators = st.integers(0, 2**32).map(lambda seed: torch.Generator().manual_seed(seed))
sample_shapes = st.lists(st.integers(1, 3), min_size=1, max_size=4)
counts = st.integers(1, 9)


def reference(name):
    return references("knn")[name]


def samples(generator, count, shape):
    """Random doubles, among which no two distances are equal."""
    return torch.randn(count, *shape, generator=generator, dtype=torch.float64)


def labels(generator, count):
    return torch.tensor([0, 3, 8, 17])[torch.randint(4, (count,), generator=generator)]


@pytest.mark.parametrize("version", ["two_loops", "one_loop", "no_loops"])
@few
@given(generators, counts, counts, sample_shapes, st.sampled_from([torch.float32, torch.float64]))
def test_distances_equal_cdist_and_a_loop(version, generator, num_train, num_test, shape, dtype):
    x_train, x_test = (samples(generator, n, shape).to(dtype) for n in (num_train, num_test))
    train, test = x_train.flatten(1).clone(), x_test.flatten(1).clone()
    dists = reference(f"compute_distances_{version}")(x_train, x_test)

    by_loop = [
        [sum((p - q) ** 2 for p, q in zip(a, b, strict=True)) for b in test.tolist()]
        for a in train.tolist()
    ]
    tolerance = 1e-4 if dtype == torch.float32 else 1e-11
    for expected in torch.cdist(train, test) ** 2, torch.tensor(by_loop, dtype=dtype):
        torch.testing.assert_close(dists, expected, rtol=tolerance, atol=tolerance)
    assert x_train.flatten(1).equal(train) and x_test.flatten(1).equal(test)


@few
@given(generators, counts, counts, st.data())
def test_the_vote_equals_a_loop(generator, num_train, num_test, data):
    dists, y_train = samples(generator, num_train, [num_test]).abs(), labels(generator, num_train)
    k = data.draw(st.integers(1, num_train))
    expected = []
    for column in dists.T.tolist():
        votes = [label for _, label in sorted(zip(column, y_train.tolist(), strict=True))[:k]]
        expected.append(min((-votes.count(label), label) for label in votes)[1])

    predicted = reference("predict_labels")(dists, y_train, k)
    assert predicted.dtype == torch.int64
    assert predicted.tolist() == expected


@few
@given(generators, counts, counts, sample_shapes, st.data())
def test_the_classifier_equals_scikit_learns(generator, num_train, num_test, shape, data):
    x_train, y_train = samples(generator, num_train, shape), labels(generator, num_train)
    x_test, y_test = samples(generator, num_test, shape), labels(generator, num_test)
    k = data.draw(st.integers(1, num_train))
    ours = reference("KnnClassifier")(x_train, y_train)
    theirs = KNeighborsClassifier(k).fit(x_train.flatten(1).numpy(), y_train.numpy())

    rows = x_test.flatten(1).numpy()
    assert ours.predict(x_test, k).tolist() == theirs.predict(rows).tolist()
    accuracy = ours.check_accuracy(x_test, y_test, k, quiet=True)
    assert accuracy == pytest.approx(theirs.score(rows, y_test.numpy()))


@few
@given(generators, st.integers(2, 30), sample_shapes, st.data())
def test_the_folds_equal_scikit_learns(generator, count, shape, data):
    x, num_folds = samples(generator, count, shape), data.draw(st.integers(2, count))
    expected = [x[rows].tolist() for _, rows in KFold(num_folds).split(range(count))]
    assert [fold.tolist() for fold in reference("split_folds")(x, num_folds)] == expected


@settings(max_examples=15)
@given(generators, st.integers(10, 30), sample_shapes, st.integers(2, 7))
def test_cross_validation_equals_scikit_learns(generator, count, shape, num_folds):
    x, y, k_choices = samples(generator, count, shape), labels(generator, count), (4, 1, 2)
    table = reference("knn_cross_validate")(x, y, num_folds, k_choices)
    assert tuple(table) == k_choices
    for k, accuracies in table.items():
        model, rows = KNeighborsClassifier(k), x.flatten(1).numpy()
        expected = cross_val_score(model, rows, y.numpy(), cv=KFold(num_folds))
        assert accuracies == pytest.approx(expected.tolist())


often_tied = st.lists(st.sampled_from([0.0, 0.25, 0.5, 1.0]), min_size=3, max_size=3)


@few
@given(st.dictionaries(st.integers(1, 100), often_tied, min_size=1))
def test_no_k_beats_the_best_and_no_smaller_one_ties(table):
    means = {k: sum(map(Fraction, row)) / len(row) for k, row in table.items()}
    best = reference("knn_get_best_k")(table)
    for k, mean in means.items():
        assert means[best] > mean or (means[best] == mean and best <= k)


@pytest.mark.parametrize("name", load_assignment(COURSE, "knn").exercises)
def test_the_docstrings_example_is_true(name):
    example = doctest.DocTestParser().get_doctest(
        reference(name).__doc__, references("knn"), name, None, None
    )
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
