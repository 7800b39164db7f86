"""Known mistakes in predictions at a threshold."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import mistake

from .checks_scores import PREDICT


@mistake("strict-threshold", PREDICT)
def _(scores: NDArray, threshold: float) -> Any:
    """A score that equals the threshold comes out negative. In this course it is positive: a row
    needs at least the threshold, not more than it."""
    return scores > threshold


for below in np.less, np.less_equal:

    @mistake("comparison-reversed", PREDICT)
    def _(scores: NDArray, threshold: float, below: Callable = below) -> Any:
        """The low scores come out positive. A higher score means more confidence in the positive
        class."""
        return below(scores, threshold)


for fixed in 0, 0.5:
    for above in np.greater, np.greater_equal:

        @mistake("threshold-ignored", PREDICT)
        def _(
            scores: NDArray, threshold: float, fixed: float = fixed, above: Callable = above
        ) -> Any:
            """Your predictions are those of a fixed threshold, 0 or 0.5, whatever the `threshold`
            argument is."""
            return above(scores, fixed)


for pick in np.extract, lambda mask, scores: np.flatnonzero(mask), lambda mask, _: np.where(mask):

    @mistake("positives-only", PREDICT)
    def _(right: Callable, scores: NDArray, threshold: float, pick: Callable = pick) -> Any:
        """You return only the scores that pass, or their positions. Every row needs a prediction,
        so the result is as long as `scores`."""
        return pick(right(scores, threshold), scores)


for shape in (1, -1), (-1, 1):

    @mistake("extra-axis", PREDICT)
    def _(right: Callable, scores: NDArray, threshold: float, shape: tuple = shape) -> Any:
        """The predictions have an axis too many, as square brackets around an array give it. Return
        shape `(n,)`."""
        return np.reshape(right(scores, threshold), shape)


@mistake("return-inside-loop", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """You answer for the first score only. That happens, for example, when a `return` is inside a
    loop. Every score needs a prediction."""
    return right(scores, threshold)[0]


@mistake("zero-threshold-replaced", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """A threshold of 0 is taken for "none given". In an `if` or an `or`, the number 0 counts as
    false, but it is a threshold like any other."""
    return right(scores, threshold or 0.5)


@mistake("negative-is-minus-one", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """Negatives come out as -1. Here they are `False` or 0."""
    return np.where(right(scores, threshold), 1, -1)


@mistake("negative-is-minus-one", PREDICT)
def _(scores: NDArray, threshold: float) -> Any:
    return np.sign(scores - threshold)


@mistake("scores-kept", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """The positive rows keep their scores. A prediction is only a yes or a no."""
    return scores * right(scores, threshold)


@mistake("scores-squashed", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """You pass the scores through a sigmoid first. The threshold is in the same units as the
    scores, so compare them as they are."""
    return right(1 / (1 + np.exp(-scores)), threshold)


@mistake("sign-dropped", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """You compare the sizes of the scores, without their signs. A very negative score is a
    confident no."""
    return right(np.abs(scores), threshold)


@mistake("close-counts-as-equal", PREDICT)
def _(scores: NDArray, threshold: float) -> Any:
    """A score just below the threshold comes out positive. Compare the numbers as they are, with no
    rounding and no tolerance."""
    return (scores > threshold) | np.isclose(scores, threshold)


@mistake("overwritten-in-two-steps", PREDICT)
def _(scores: NDArray, threshold: float) -> Any:
    """Your results match writing the 1s over the scores first and the 0s afterwards, or the other
    way round. The second comparison then sees your own 1s or 0s in place of the scores."""
    predictions = np.where(scores >= threshold, 1, scores)
    return np.where(predictions < threshold, 0, predictions)


@mistake("overwritten-in-two-steps", PREDICT)
def _(scores: NDArray, threshold: float) -> Any:
    predictions = np.where(scores < threshold, 0, scores)
    return np.where(predictions >= threshold, 1, predictions)


@mistake("if-on-array", PREDICT, error="truth value of an array", line=r"\bif\b")
def _(scores: NDArray, threshold: float) -> Any:
    """`if` needs one `True` or `False`, but comparing an array gives one for every score. That
    array of answers is worth a second look."""
    return 1 if scores >= threshold else 0


@mistake("changes-arguments", PREDICT)
def _(right: Callable, scores: NDArray, threshold: float) -> Any:
    """It writes its predictions over the scores, so the caller cannot try a second threshold.
    Return a new array."""
    scores[:] = right(scores, threshold)
    return scores
