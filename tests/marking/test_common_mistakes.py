"""An exercise with no catalogue still has the common mistakes named, and only those."""

import numpy as np
import pytest

from autograder.checks import Call, Exercise
from autograder.checks.key import ExerciseKey
from autograder.checks.visible import visible_checks
from autograder.marking.exercise import in_this_process, mark, with_explanation
from coursekit.checking.cases import Case, Outcome, Request
from coursekit.checking.common import changes_of_number
from coursekit.checking.visible import VisibleChecks


def two_lists(rng, size):
    """Two lists."""
    return Call(a=rng.integers(1, 40, size + 1), b=rng.integers(41, 99, size + 2))


def an_empty_list(rng, size):
    """No items."""
    return Call(a=np.array([]), b=np.array([]))


def counted_labels(rng, size):
    """Labels from 0."""
    return Call(a=rng.random((5, size + 1)), b=np.arange(size + 1))


def other_labels(rng, size):
    """Any labels."""
    return Call(a=rng.random((5, size + 1)), b=10 + np.cumsum(rng.integers(1, 4, size + 1)))


def share(a, b):
    return float(a.sum() / (a.sum() + b.sum())) if len(a) else 0.0


def ratios(a, b):
    return a[:, None] / b


def winners(a, b):
    return b[a.argmax(axis=1)]


CHECKS = {
    share: (two_lists, an_empty_list),
    ratios: (two_lists,),
    winners: (counted_labels, other_labels),
}


def told(reference, answer, folder, checks=()):
    """The ids that the notebook names, and the result at grading."""
    exercise = Exercise("f")
    for generate in checks or CHECKS[reference]:
        exercise.check()(generate)
    key = ExerciseKey(exercise, 1, {"f": reference}, {}, 0)
    runner = in_this_process(key, {"f": answer})
    (folder / "f.json").write_text(visible_checks({"f": key}, ""))
    shown = runner([case.request for case in key.contract.cases]).outcomes
    in_notebook = VisibleChecks(folder / "f.json").diagnose("f", shown).ids
    return list(in_notebook), with_explanation(key, mark(key, runner), runner)


@pytest.mark.parametrize(
    ("reference", "answer", "ids"),
    [
        (share, lambda a, b: round(share(a, b), 2), "result-rounded"),
        (ratios, lambda a, b: ratios(a, b).round(4), "result-rounded"),
        (share, lambda a, b: 100 * share(a, b), "percent-not-fraction"),
        (share, lambda a, b: round(100 * share(a, b), 1), "percent-not-fraction result-rounded"),
        (ratios, lambda a, b: ratios(a, b).T, "transposed"),
        (ratios, lambda a, b: ratios(a, b)[::-1], "order-reversed"),
        (ratios, lambda a, b: ratios(b, a), "a-and-b-swapped"),
        (share, lambda a, b: a.sum() / (a.sum() + b.sum()), "division-by-zero"),
        (share, lambda a, b: int(a.sum()) / int(a.sum() + b.sum()), "division-by-zero"),
        (winners, lambda a, b: b[winners(a, b)], "label-as-position"),
        (winners, lambda a, b: a.argmax(axis=1), "position-for-label"),
    ],
)
def test_a_common_mistake_is_named(reference, answer, ids, tmp_path):
    in_notebook, result = told(reference, answer, tmp_path)
    assert in_notebook == result.mistakes == ids.split()


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda a, b: 0.0, "every result is `0.0`"),
        (lambda a, b: 3 * share(a, b), "every wrong result is 3 times the expected one"),
        (lambda a, b: share(a, b) - 0.25, "every wrong result is too low by 0.25"),
        (lambda a, b: share(a, b) ** 2, "every wrong result is too low"),
        (lambda a, b: round(share(a, b) ** 0.5, 2), "every wrong result is too high"),
    ],
)
def test_any_other_mistake_is_described_and_not_named(answer, said, tmp_path):
    in_notebook, result = told(share, answer, tmp_path)
    assert in_notebook == result.mistakes == []
    assert said in result.message


def test_rounding_is_named_where_the_rounded_results_end_in_zeros(tmp_path):
    def larger(a, b):
        return max(a, b)

    def two_decimals_or_nearly_none(rng, size):
        """Two numbers."""
        return Call(a=0.0, b=(1.25, 2.0001, 3.0001)[size - 1])

    in_notebook, result = told(
        larger, lambda a, b: round(max(a, b), 2), tmp_path, [two_decimals_or_nearly_none]
    )
    assert in_notebook == result.mistakes == ["result-rounded"]


@pytest.mark.filterwarnings("error")
def test_the_largest_float_is_rounded_without_an_overflow():
    largest = float(np.finfo(float).max)  # as `np.nan_to_num` gives for `inf`
    case = Case(Request("f()", {}), 0, (Outcome(0.123456),), 1e-6)
    changes = [change for (change,) in changes_of_number([(case, Outcome(0.12))])]
    assert changes and all(change.apply(largest) == largest for change in changes)


def test_a_reference_that_never_ends_on_swapped_inputs_does_not_hang_grading(monkeypatch):
    def steps(start, stop):
        count = 0
        while start != stop:
            start, count = start + 1, count + 1
        return count

    def rising(rng, size):
        """A start and a later stop."""
        return Call(start=size, stop=3 * size + 1)

    monkeypatch.setattr("autograder.checks.swaps._SECONDS", 0.2)
    exercise = Exercise("steps")
    exercise.check()(rising)
    key = ExerciseKey(exercise, 1, {"steps": steps}, {}, 0)
    runner = in_this_process(key, {"steps": lambda start, stop: stop})
    assert with_explanation(key, mark(key, runner), runner).mistakes == []
