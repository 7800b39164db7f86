"""Wrong classifiers."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_classifier import classifier
from .steps import (
    ballots,
    differences,
    distances,
    elect,
    leaders,
)


def wrong_predict(id: str, see: str = "") -> Callable:
    """Catalogue a classifier by its `predict`, as a function of the data that it remembers."""

    def register(predict: Callable[[Tensor, Tensor, Tensor, int], Any]) -> Callable:
        def construct(x_train: Tensor, y_train: Tensor) -> SimpleNamespace:
            return SimpleNamespace(predict=lambda x, k=1: predict(x_train, y_train, x, k))

        construct.__doc__ = predict.__doc__
        return mistake(id, classifier, see=see)(construct)

    return register


@wrong_predict("k-not-passed-on")
def k_dropped(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """`predict` always answers as if k were 1. A parameter with a default is easy to forget: does
    your k reach the vote?"""
    return elect(distances(x_train, x_test), y_train, 1)


@wrong_predict("sets-swapped", see="distance-matrix")
def sets_swapped(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """Your distance matrix has the test samples on its rows, and the vote expects them on its
    columns. Check the order in which you pass the two sets."""
    return elect(distances(x_test, x_train), y_train, k)


@wrong_predict("sets-swapped")
def sets_swapped_and_sliced(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    return elect(distances(x_test, x_train), y_train, min(k, len(x_test)))


@wrong_predict("one-set-rescaled", see="squared-distance")
def only_training_set_scaled(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """You rescale one set of samples and not the other, so the two no longer lie in the same
    space. Use both as they are."""
    return elect(distances(x_train / 255, x_test), y_train, k)


@wrong_predict("predicts-training-set")
def test_set_unused(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """You compare one set with itself. `predict` should measure from the training samples that
    the object remembers to the test samples that it is given."""
    return elect(distances(x_train, x_train), y_train, k)


@wrong_predict("predicts-training-set")
def training_set_unused(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    return elect(distances(x_test, x_test), y_train, k)


@wrong_predict("returns-distances")
def no_vote(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """`predict` returns the distance matrix. One step is missing, from distances to labels."""
    return distances(x_train, x_test)


@wrong_predict("manhattan-distance", see="squared-distance")
def by_manhattan(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """Your classifier finds its neighbours by the sum of absolute differences. That can rank them
    differently from the squared Euclidean distance."""
    return elect(differences(x_train, x_test).abs().sum(2), y_train, k)


@wrong_predict("farthest-neighbours", see="nearest-neighbours")
def by_farthest(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """Your classifier lets the k farthest training samples vote, not the k nearest."""
    return elect(-distances(x_train, x_test), y_train, k)


@wrong_predict("tie-to-nearest", see="tied-votes")
def nearest_breaks_ties(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """Your classifier gives a tied vote to the nearest neighbour. As in `predict_labels`, it goes
    to the smallest label."""
    every_ballot = ballots(distances(x_train, x_test), y_train, k)
    return torch.tensor([leaders(votes)[0] for votes in every_ballot])


@wrong_predict("images-only", see="flattening")
def unpacks_an_image(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """Your classifier works only on images of shape (channels, height, width), but a sample may
    have any shape."""
    _, _, _, _ = x_train.shape
    return elect(distances(x_train, x_test), y_train, k)


@mistake(
    "data-not-kept",
    classifier,
    error=r"'(KnnClassifier|Forgetful)' object has no attribute "
    r"'_?(?i:[xy]|[xy]_?train|train_?[xy]?|(train_|training_)?(data|labels|images|samples))'",
)
class Forgetful:
    """The object does not hold the training data under the name that is asked for. It keeps only
    what `__init__` assigns to it, as in `self.name = value`, and under exactly that name."""

    x_train: Tensor
    y_train: Tensor

    def __init__(self, x_train: Tensor, y_train: Tensor) -> None:
        pass

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        return elect(distances(self.x_train, x_test), self.y_train, k)


@mistake(
    "self-forgotten",
    classifier,
    error=r"NameError: name '[xy]_train'",
    line=r"^(?!self\.\w+ *[,=])",
)
class WithoutSelf(Forgetful):
    """`predict` uses `x_train` or `y_train` as a plain name, but those are parameters of
    `__init__` alone. In a notebook that can seem to work, by picking up a global variable. Reach
    the object's own data through `self`."""

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        return elect(distances(x_train, x_test), y_train, k)  # type: ignore  # noqa: F821


@mistake(
    "function-as-method",
    classifier,
    error=r"'(KnnClassifier|WithTooMuchSelf)' object has no attribute "
    r"'(predict_labels|compute_distances_(two_loops|one_loop|no_loops))'",
)
class WithTooMuchSelf(Forgetful):
    """You call one of your earlier functions through `self`, but it is not a method of the class.
    Call it by its plain name."""

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        return self.compute_distances_no_loops(self.x_train, x_test)  # type: ignore


@mistake("data-shared-by-objects", classifier)
class Shared(Forgetful):
    """Making a second classifier replaces the data of the first. The data is kept on the class or
    in a global variable, where each object needs its own."""

    def __init__(self, x_train: Tensor, y_train: Tensor) -> None:
        Shared.x_train, Shared.y_train = x_train, y_train


@mistake("remembers-first-call", classifier)
class Stale:
    """A second call of `predict` reuses distances or labels from the first. They belong to one
    set of test samples, and must be worked out again for the next."""

    def __init__(self, x_train: Tensor, y_train: Tensor) -> None:
        self.x_train, self.y_train = x_train, y_train
        self.dists: Tensor | None = None

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        if self.dists is None:
            self.dists = distances(self.x_train, x_test)
        return elect(self.dists, self.y_train, k)


@wrong_predict("returns-nothing")
def no_return(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> None:
    """`predict` returns `None`. That happens, for example, when the labels are computed or printed
    but not returned."""
