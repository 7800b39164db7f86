"""The vote and the classifier. A ballot such as "100" lists neighbours' labels, nearest first."""

import torch
from numpy.random import Generator

from autograder.checks import Call, Exercise

from .checks_distances import VERSIONS
from .inputs import attempts, class_labels, election, scatter, villages
from .steps import differences, distances

EVERY_SIZE = (1, 2, 3)

vote = Exercise("predict_labels", see="voting")
for k in 1, 2:
    vote.example(
        Call(
            dists=torch.tensor([[1.0, 9.0], [2.0, 4.0], [5.0, 3.0]]),
            y_train=torch.tensor([7, 3, 3]),
            k=k,
        )
    )


def _vote(rng: Generator, k: int, ballots: str, order: int = 0) -> Call:
    dists, y_train = election(rng, ballots, order=order)
    return Call(dists=dists, y_train=y_train, k=k)


@vote.check(2, sizes=EVERY_SIZE)
def nearest(rng: Generator, size: int) -> Call:
    """With k = 1, the default, a test sample gets the label of its nearest training sample."""
    if size == 2:
        dists, y_train = election(rng, "011 100 200", order=-1)
        return Call(dists=dists, y_train=y_train)
    return _vote(rng, 1, "01 12" if size == 1 else "01 12 23 30")


@vote.check(3, sizes=EVERY_SIZE)
def majority(rng: Generator, size: int) -> Call:
    """Exactly the k nearest training samples vote, with one vote each."""
    k, ballots = {
        1: (3, "0110 1001"),
        2: (3, "01100 10011 11000 00111 10100"),
        3: (7, "010101100 101010011 111100000 000011111"),
    }[size]
    return _vote(rng, k, ballots)


@vote.check(1, sizes=(2, 3))
def plurality(rng: Generator, size: int) -> Call:
    """The most common label wins, even without half of the votes."""
    k, ballots = {
        1: (4, "0122 1200"),
        2: (4, "01220 12001 20112"),
        3: (5, "123001 012330 203131 310221"),
    }[size]
    return _vote(rng, k, ballots)


@vote.check(4, sizes=EVERY_SIZE)
def tied_vote(rng: Generator, size: int) -> Call:
    """A tied vote goes to the smallest of the tied labels."""
    # Neither the order of the rows nor that of a Python set (8 comes before 1) may decide.
    if size == 1:
        return _vote(rng, 2, "10 12", order=-1)
    if size == 2:
        return _vote(rng, 4, "1001 0110 1100 1122 2121", order=1)
    return _vote(rng, 5, "02112 81180 38855 21210")


@vote.check(1)
def any_labels(rng: Generator, size: int) -> Call:
    """Labels may have gaps, and may be larger than 9."""
    dists, y_train = election(rng, "011 100" if size == 1 else "011 122 200 221")
    labels = torch.tensor([rng.integers(4, 10), rng.integers(10, 20), rng.integers(20, 40)])
    return Call(dists=dists, y_train=labels[y_train], k=3)


@vote.check(1, sizes=(1, 2))
def everyone_votes(rng: Generator, size: int) -> Call:
    """k may be as large as the training set."""
    ballots = {1: "011 101", 2: "01222 22210 12022", 3: "1000 0001"}[size]
    return _vote(rng, len(ballots.split()[0]), ballots)


@vote.check(1, sizes=EVERY_SIZE)
def one_column(rng: Generator, size: int) -> Call:
    """There may be just one test sample, or just one training sample."""
    if size == 3:
        return _vote(rng, 1, "0 0")
    return _vote(rng, 1, "10") if size == 1 else _vote(rng, 3, "2220")


@vote.check(1, sizes=(1, 2), dtype=True)
def label_type(rng: Generator, size: int) -> Call:
    """The result is int64, whatever the dtype of the distances."""
    if size == 1:
        return _vote(rng, 1, "0 1 1")
    dists, y_train = election(rng, "000 111 111")
    return Call(dists=dists.double(), y_train=y_train, k=3)


@vote.check(1, sizes=(1, 2))
def any_scale(rng: Generator, size: int) -> Call:
    """Distances may be zero, small fractions or many millions."""
    dists, y_train = election(rng, "1010 0101 0110 1001", nearest=0)
    return Call(dists=dists * {1: 2**-5, 2: 2**24, 3: 2**-12}[size], y_train=y_train, k=3)


@vote.check(1, sizes=(2,))
def equally_near(rng: Generator, size: int) -> Call:
    """Two of the k neighbours may be equally near, and both vote."""
    ballots = "0110 1001" if size == 1 else "01100 10011 11000 00111"
    dists, y_train = election(rng, ballots, order=1)
    second_nearest = dists.kthvalue(2, dim=0).values
    return Call(dists=dists.maximum(second_nearest), y_train=y_train, k=3)


classifier = Exercise("KnnClassifier", see="classifier-interface", builds_on=(*VERSIONS, vote))
PREDICT = "KnnClassifier(x_train, y_train).predict(x_test)"
PREDICT_WITH_K = "KnnClassifier(x_train, y_train).predict(x_test, k=k)"

for code, inputs in (PREDICT, {}), (PREDICT_WITH_K, {"k": 3}):
    classifier.example(
        Call(
            code,
            x_train=torch.tensor([[0.0], [10.0], [11.0]]),
            y_train=torch.tensor([4, 2, 2]),
            x_test=torch.tensor([[3.0], [9.0]]),
            **inputs,
        )
    )


def _scattered(rng: Generator, size: int, shape: tuple[int, ...]) -> dict[str, torch.Tensor]:
    """One sample to a class, placed so that another distance would give another prediction."""
    num_train, num_test = 2 * size + 1, size + 1
    for _ in attempts():
        x_train, x_test = scatter(rng, num_train + num_test, shape).split([num_train, num_test])
        closest = distances(x_train, x_test).argmin(0)
        manhattan = differences(x_train, x_test).abs().sum(2)
        if closest.diff().all() and (manhattan.min(0).values < manhattan[closest].diag()).any():
            y_train = class_labels(rng, num_train, num_train)
            return {"x_train": x_train, "y_train": y_train, "x_test": x_test}


@classifier.check(1, sizes=(2, 3))
def predicts(rng: Generator, size: int) -> Call:
    """By default, `predict` gives the label of the nearest training sample."""
    return Call(PREDICT, **_scattered(rng, size, (size + 1,)))


@classifier.check(2, sizes=(2, 3))
def uses_k(rng: Generator, size: int) -> Call:
    """`predict` lets the k nearest training samples vote."""
    k, ballots = {1: (3, "011 100"), 2: (3, "01100 10011 220"), 3: (5, "001110 110001")}[size]
    return Call(PREDICT_WITH_K, **villages(rng, ballots), k=k)


@classifier.check(1, sizes=(2,))
def breaks_ties(rng: Generator, size: int) -> Call:
    """A tied vote goes to the smallest label here too."""
    return Call(PREDICT_WITH_K, **villages(rng, "10 12" if size == 1 else "10 01 21 12"), k=2)


@classifier.check(1, sizes=(2,))
def images(rng: Generator, size: int) -> Call:
    """Samples may be images of shape `(channels, height, width)`."""
    return Call(PREDICT, **_scattered(rng, size, (2, 1, 2) if size == 1 else (3, 2, 2)))


@classifier.check(1, sizes=(1, 3))
def any_samples(rng: Generator, size: int) -> Call:
    """Samples may have any other shape and either float dtype, and labels may exceed 9."""
    data = _scattered(rng, size, {1: (2, 2), 2: (3, 2), 3: (2, 1, 2, 2)}[size])
    if size == 3:
        data = {name: x.double() / 32 if x.ndim > 1 else 3 * x + 10 for name, x in data.items()}
    return Call(PREDICT, **data)


@classifier.check(1, sizes=(2,))
def own_data(rng: Generator, size: int) -> Call:
    """Each classifier keeps its own training data."""
    data = villages(rng, "0 1" if size == 1 else "0 1 2")
    code = (
        "first = KnnClassifier(x_train, y_train)\n"
        "second = KnnClassifier(x_other, y_other)\n"
        "first.predict(x_test), second.predict(x_test)"
    )
    return Call(code, **data, x_other=data["x_train"].roll(1, 0), y_other=data["y_train"] + 3)


@classifier.check(1, sizes=(2,))
def asked_again(rng: Generator, size: int) -> Call:
    """One classifier can be asked again, about other samples and with another k."""
    code = (
        "classifier = KnnClassifier(x_train, y_train)\n"
        "classifier.predict(x_test[:1], 3), classifier.predict(x_test[1:], 3), "
        "classifier.predict(x_test)"
    )
    return Call(code, **villages(rng, "011 100"))
