"""Checks of the two curves, the threshold for a precision, and the area under the ROC curve."""

import numpy as np
from numpy.random import Generator

from autograder.checks import Call, Exercise

from .checks_outcomes import F1, FROM_SCRATCH
from .checks_scores import PREDICT
from .rankings import good_ranking, margins, nearly_tied, scored, wide_margins

PR_CURVE = Exercise(
    "pr_curve",
    "pr-curve",
    (*F1.builds_on, F1, PREDICT),
    FROM_SCRATCH,
    picture="curve-yx",
    axes=("precision", "recall"),
)
THRESHOLD = Exercise(
    "threshold_for_precision",
    "choosing-a-threshold",
    (*PR_CURVE.builds_on, PR_CURVE),
    FROM_SCRATCH,
    raises=ValueError,
)
ROC = Exercise(
    "roc_points",
    "roc-curve",
    THRESHOLD.builds_on,
    FROM_SCRATCH,
    picture="curve",
    axes=("false positive rate", "true positive rate"),
)
AUC = Exercise("roc_auc", "area-under-curve", (*ROC.builds_on, ROC), FROM_SCRATCH)

FIVE_DIGITS = {"y_true": np.array([0, 1, 1, 0, 1]), "scores": np.array([1.0, 2, 2, 3, 4])}
# More than a cap of 256 thresholds, yet quick for an answer with two nested Python loops.
LONG = 261

for exercise in PR_CURVE, ROC, AUC:
    exercise.example(Call(**FIVE_DIGITS))

    @exercise.check(3, sizes=(1, 3))
    def distinct_scores(rng: Generator, size: int) -> Call:
        """It is right for distinct scores in any order."""
        return Call(**scored(rng, good_ranking(rng, size)))

    @exercise.check(2, sizes=(1, 2, 3))
    def tied_scores(rng: Generator, size: int) -> Call:
        """Rows with the same score become positive together, whatever their labels."""
        if size == 1:
            return Call(**scored(rng, "+-"))
        if size == 2:
            return Call(**scored(rng, "-++ + --"))
        return Call(**scored(rng, "++ +-- - +--", np.array([1, 0.75, 0.5, 0])))

    @exercise.check(sizes=(1, 3))
    def repeated_scores(rng: Generator, size: int) -> Call:
        """A score that occurs several times, anywhere among the rows, is one threshold."""
        return Call(**scored(rng, ("++ - + -", "+ -- ++ -", "+++ -- + --")[size - 1]))

    @exercise.check(sizes=(1, 2))
    def zero_one_labels(rng: Generator, size: int) -> Call:
        """It is right for labels given as 0 and 1."""
        return Call(**scored(rng, good_ranking(rng, size), dtype=int))

    @exercise.check(sizes=(1, 2))
    def any_real_scores(rng: Generator, size: int) -> Call:
        """Scores may be negative or larger than 1."""
        ranking = good_ranking(rng, size)
        return Call(**scored(rng, ranking, margins(rng, ranking, zero_at=1)))

    @exercise.check(sizes=(1, 2))
    def poor_classifier(rng: Generator, size: int) -> Call:
        """It is right when a negative has the highest score and a positive the lowest."""
        upside_down = good_ranking(rng, size).translate(str.maketrans("+-", "-+"))
        return Call(**scored(rng, "- - +" if size == 1 else upside_down))

    @exercise.check(sizes=(1, 2, 3))
    def close_scores(rng: Generator, size: int) -> Call:
        """Scores that differ only a little are still distinct."""
        ranking = good_ranking(rng, 1)
        return Call(**scored(rng, ranking, nearly_tied(rng, ranking, size)))

    @exercise.check(sizes=(1,), visible=False)
    def many_scores(rng: Generator, size: int) -> Call:
        """Every distinct score counts, even when there are hundreds."""
        # Errors in an area can cancel, so the ranking is one on which the known ones do not.
        positive = np.random.default_rng(0).random(LONG) < np.linspace(0.8, 0.1, LONG)
        ranking = " ".join(np.where(positive, "+", "-"))
        return Call(**scored(rng, ranking, wide_margins(rng, LONG)))


# These three look at a part of the result, so that a slip elsewhere does not cost everything.
@PR_CURVE.check(2, sizes=(1, 2))
def thresholds_alone(rng: Generator, size: int) -> Call:
    """The third array holds the scores in ascending order."""
    return Call("list(pr_curve(y_true, scores))[2]", **scored(rng, good_ranking(rng, size)))


@ROC.check(2, sizes=(1, 2))
def upper_end(rng: Generator, size: int) -> Call:
    """From the highest score on, the points are right and end at (1, 1)."""
    code = "[rates[-len(scores):] for rates in roc_points(y_true, scores)]"
    return Call(code, **scored(rng, good_ranking(rng, size)))


@ROC.check(2, sizes=(1, 2))
def lower_end(rng: Generator, size: int) -> Call:
    """The curve starts at (0, 0) and is right until its last step."""
    code = "[rates[:len(scores)] for rates in roc_points(y_true, scores)]"
    return Call(code, **scored(rng, good_ranking(rng, size)))


# A target equals a precision only where both are binary fractions, which no formula rounds.
THRESHOLD.example(Call(**FIVE_DIGITS, target=0.75))


def aimed(rng: Generator, size: int, *choices: tuple[str, float]) -> Call:
    ranking, target = choices[size - 1]
    return Call(**scored(rng, ranking), target=target)


@THRESHOLD.check(3, sizes=(1, 2, 3))
def lowest_that_qualifies(rng: Generator, size: int) -> Call:
    """It returns the lowest score whose precision reaches the target."""
    return aimed(rng, size, ("+ + - -", 0.6), ("+ + + - - -", 0.9), ("+ + + - - - - - - +", 0.45))


@THRESHOLD.check(2, sizes=(1, 2, 3))
def precision_dips(rng: Generator, size: int) -> Call:
    """It is right when precision falls and rises again."""
    return aimed(
        rng,
        size,
        ("+ - + + - -", 0.7),
        ("- + + + - + - - -", 0.65),
        ("+ - - - - + + + + + - -", 0.58),
    )


@THRESHOLD.check(2, sizes=(1, 2, 3))
def exactly_on_target(rng: Generator, size: int) -> Call:
    """A precision that equals the target is enough."""
    return aimed(rng, size, ("+ + - -", 1.0), ("+ + - + -", 0.75), ("+ - - + - -", 0.5))


@THRESHOLD.check(2, sizes=(1, 2, 3))
def out_of_reach(rng: Generator, size: int) -> Call:
    """It raises `ValueError` when no threshold reaches the target."""
    return aimed(rng, size, ("- + -", 0.75), ("- + + - +", 0.9), ("++- + -", 1.0))


@THRESHOLD.check(sizes=(1, 2, 3))
def tied_threshold(rng: Generator, size: int) -> Call:
    """Rows with the same score become positive together."""
    return aimed(rng, size, ("+ + + +--- -", 0.7), ("- +++ --", 0.7), ("++ ++- ---+ --", 0.65))


@THRESHOLD.check(sizes=(1, 2, 3))
def extreme_thresholds(rng: Generator, size: int) -> Call:
    """The answer may be the lowest score, or the highest."""
    return aimed(rng, size, ("- - +", 0.3), ("+ - - + -", 0.8), ("- - + -", 0.0))


@THRESHOLD.check(sizes=(1, 2))
def margins_and_integers(rng: Generator, size: int) -> Call:
    """It is right for 0/1 labels, and when the threshold is zero or negative."""
    ranking = "+ + + - - -"
    values = margins(rng, ranking, zero_at=4 - size)
    return Call(**scored(rng, ranking, values, int), target=0.7)


@THRESHOLD.check(sizes=(1, 2, 3), tolerance=1e-13)
def nothing_rounded(rng: Generator, size: int) -> Call:
    """Close scores stay distinct, and a precision just short of the target is not enough."""
    ranking = "+ + - + + - -" if size == 1 else "+ + - -"
    target = (0.7, 0.6667, 0.6)[size - 1]
    return Call(**scored(rng, ranking, nearly_tied(rng, ranking, size)), target=target)


@THRESHOLD.check(sizes=(1,), visible=False)
def many_thresholds(rng: Generator, size: int) -> Call:
    """Every distinct score is a candidate, even when there are hundreds."""
    # The answer is at index 157 from the top and 103 from the bottom: no stride lands on a prime.
    ranking = "+ " * 79 + "- " * (LONG - 79)
    return Call(**scored(rng, ranking, wide_margins(rng, LONG)), target=0.499)
