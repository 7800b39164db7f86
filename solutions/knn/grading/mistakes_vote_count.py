"""Wrong counts of the right neighbours' votes."""

from collections import Counter
from collections.abc import Callable
from statistics import mean, median_high, median_low
from typing import Any

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_vote import vote
from .steps import ballots, elect, nearest_rows, winner


def wrong_count(id: str, see: str = "") -> Callable:
    """Catalogue a wrong way to get a label from one test sample's votes, the nearest first."""

    def register(count: Callable[[list[int]], Any]) -> Callable:
        def predict_labels(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
            return torch.tensor([count(votes) for votes in ballots(dists, y_train, k)])

        predict_labels.__doc__ = count.__doc__
        return mistake(id, vote, see=see)(predict_labels)

    return register


@wrong_count("kth-neighbour-only")
def last_voter(votes: list[int]) -> int:
    """You return the label of the k-th nearest sample alone. All of the k nearest should vote."""
    return votes[-1]


@wrong_count("averages-labels")
def rounded_mean(votes: list[int]) -> int:
    """You take the mean or the median of the neighbours' labels. Labels are names, not amounts:
    halfway between a bird (2) and a deer (4) there is no cat (3). Count how often each occurs."""
    return round(mean(votes))


@wrong_count("averages-labels")
def truncated_mean(votes: list[int]) -> int:
    return int(mean(votes))


wrong_count("averages-labels")(median_low)
wrong_count("averages-labels")(median_high)


@wrong_count("extreme-label-wins")
def largest_voter(votes: list[int]) -> int:
    """You return the largest or the smallest label among the neighbours, however few votes it has.
    Print your counts. That happens, for example, with `counts[labels] += 1`, which adds just 1 for
    a repeated label; with tensors as a dict's keys, which are never the same; or in a search that
    does not update the best count."""
    return max(votes)


@wrong_count("extreme-label-wins")
def smallest_voter(votes: list[int]) -> int:
    return min(votes)


@wrong_count("fewest-votes-win")
def rarest(votes: list[int]) -> int:
    """You return the label with the fewest votes. Check which end of the counts you take."""
    return min(sorted(votes), key=votes.count)


@wrong_count("returns-the-count")
def number_of_votes(votes: list[int]) -> int:
    """You return how many votes the winner got, not which label it is. You need to know where the
    largest count stands, not how large it is."""
    return votes.count(winner(votes))


@wrong_count("returns-a-position")
def place_among_distinct_labels(votes: list[int]) -> int:
    """You return the winner's position in a list of the neighbours' labels, not the label itself.
    Use the position to look the label up."""
    return sorted(set(votes)).index(winner(votes))


@wrong_count("returns-a-position")
def place_among_votes(votes: list[int]) -> int:
    return int(torch.tensor(votes).mode().indices)


@wrong_count("returns-a-position")
def place_of_largest_label(votes: list[int]) -> int:
    return votes.index(max(votes))


@wrong_count("position-in-another-list")
def looked_up_among_the_votes(votes: list[int]) -> int:
    """You find the winner's position among the distinct labels, but look it up among all k
    neighbours. A position means something only in the list that it came from."""
    return votes[sorted(set(votes)).index(winner(votes))]


@wrong_count("needs-half-the-votes")
def majority_or_nearest(votes: list[int]) -> int:
    """Your winner needs more than half of the votes. With three or more classes the most common
    label can have fewer, and it still wins."""
    return winner(votes) if 2 * votes.count(winner(votes)) > len(votes) else votes[0]


@wrong_count("needs-half-the-votes")
def majority_or_smallest(votes: list[int]) -> int:
    return winner(votes) if 2 * votes.count(winner(votes)) > len(votes) else min(votes)


@mistake("weighted-vote", vote)
def weighted(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Nearer neighbours weigh more in your vote. That is a known variant of k-NN, but here each of
    the k neighbours has exactly one vote."""
    return _weighted(dists, y_train, k, lambda gaps: 1 / (gaps + 1e-8))


@mistake("weighted-vote", vote)
def weighted_with_an_offset(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return _weighted(dists, y_train, k, lambda gaps: 1 / (gaps + 1))


def _weighted(dists: Tensor, y_train: Tensor, k: int, weigh: Callable) -> Tensor:
    gaps, rows = dists.T.topk(k, largest=False)
    totals = dists.new_zeros(len(rows), int(y_train.max()) + 1)
    return totals.scatter_add(1, y_train[rows], weigh(gaps)).argmax(1)


@mistake("votes-not-reset", vote)
def votes_pile_up(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The votes for earlier test samples are still counted for later ones. Each test sample needs
    a fresh count."""
    counts: Counter[int] = Counter()
    labels = []
    for votes in ballots(dists, y_train, k):
        counts.update(votes)
        labels.append(winner(counts.elements()))
    return torch.tensor(labels)


@mistake("votes-across-test-samples", vote)
def counts_along_wrong_axis(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The votes are counted along the wrong axis: you get k winners, where you need one for each
    test sample. Print the shape of the neighbours' labels."""
    return y_train[nearest_rows(dists, k)].mode(0).values


@mistake("never-stored", vote)
def all_zeros(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Every one of your predictions is 0. That happens, for example, when the winners are not
    stored in the tensor that is returned."""
    return torch.zeros(dists.shape[1], dtype=torch.int64)


@mistake("one-prediction-only", vote)
def first_only(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Only the first or the last test sample gets its label. That happens, for example, when the
    winner is stored after the loop, or the result is returned inside it."""
    return elect(dists, y_train, k) * (torch.arange(dists.shape[1]) == 0)


@mistake("one-prediction-only", vote)
def last_only(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return first_only(dists.flip(1), y_train, k).flip(0)


@mistake("one-prediction-only", vote)
def overwritten(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return elect(dists, y_train, k)[-1]


@mistake("wrong-loop-length", vote, see="distance-matrix")
def one_trip_for_each_row(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your loop over the test samples runs once for each training sample, so it stops early or
    runs past the end. `len(dists)` counts rows; the test samples are the columns."""
    labels = all_zeros(dists, y_train, k)
    labels[: len(dists)] = elect(dists[:, torch.arange(len(dists))], y_train, k)
    return labels
