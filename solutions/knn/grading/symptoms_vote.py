"""What gives a wrong vote away, in forms that no entry foresees."""

from torch import Tensor

from autograder.checks import symptom

from .checks_vote import vote
from .steps import ballots, leaders


@symptom("tie-not-to-smallest", vote)
def another_leader_wins(
    got: list[int], expected: list[int], dists: Tensor, y_train: Tensor, k: int = 1
) -> bool | None:
    if got == expected:
        return None
    trials = zip(got, ballots(dists, y_train, k), strict=True)
    return all(label in leaders(votes) for label, votes in trials)


@symptom("farthest-neighbours", vote)
def farthest_wins_alone(
    got: list[int], expected: list[int], dists: Tensor, y_train: Tensor, k: int = 1
) -> bool | None:
    farthest = y_train[dists.argmax(0)].tolist()
    return None if k > 1 or farthest == expected else got == farthest


@symptom("rows-as-test-samples", vote)
def one_label_for_each_row(
    got: list[int], expected: list[int], dists: Tensor, *_: object
) -> bool | None:
    return None if len(dists) == len(expected) else len(got) == len(dists)
