"""Wrong ways to settle a tied vote."""

import random

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_vote import vote
from .mistakes_vote_count import wrong_count
from .steps import (
    ballots,
    leaders,
    nearest_rows,
    winner,
)


@wrong_count("tie-to-nearest", see="tied-votes")
def first_leader(votes: list[int]) -> int:
    """When the vote is tied, your code lets nearness decide. That is a sensible rule, but here a
    tie goes to the smallest label. `Counter.most_common` and `max` return whichever of the tied
    labels they met first."""
    return leaders(votes)[0]


@wrong_count("tie-to-nearest")
def first_to_get_there(votes: list[int]) -> int:
    return leaders(reversed(votes))[-1]


@wrong_count("tie-to-nearest")
def nearest_of_all(votes: list[int]) -> int:
    return votes[0] if len(leaders(votes)) > 1 else winner(votes)


@mistake("tie-to-nearest", vote)
def least_total_distance(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    def count(votes: list[int], gaps: Tensor) -> int:
        return min(sorted(leaders(votes)), key=lambda c: gaps[torch.tensor(votes) == c].sum())

    return torch.tensor([*map(count, ballots(dists, y_train, k), dists.T.sort().values[:, :k])])


@wrong_count("tie-to-farthest", see="tied-votes")
def last_leader(votes: list[int]) -> int:
    """When the vote is tied, your code takes the tied label that it met last. The order of the
    neighbours should play no part: a tie goes to the smallest label."""
    return leaders(votes)[-1]


@wrong_count("tie-to-farthest")
def last_to_get_there(votes: list[int]) -> int:
    return leaders(reversed(votes))[0]


@wrong_count("tie-by-set-order", see="tied-votes")
def first_in_a_set(votes: list[int]) -> int:
    """Your ties go to the label that comes first in a `set`. That often is the smallest, but not
    always: a set has no order to rely on, and `{1, 8}` may well give 8 first."""
    return max(set(votes), key=votes.count)


@mistake("tie-by-row-order", vote, see="tied-votes")
def first_in_training_set(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your ties go to the label that stands first in the training set, so shuffling the training
    set would change the answer. A tie goes to the smallest label."""
    in_row_order = y_train[nearest_rows(dists, k).sort().values]
    return torch.tensor([leaders(votes)[0] for votes in in_row_order.tolist()])


@wrong_count("tie-among-all-voters", see="tied-votes")
def smallest_voter_on_a_tie(votes: list[int]) -> int:
    """On a tie you return the smallest label of all k neighbours, even one with fewer votes. Only
    the labels that share the lead are in the tie."""
    return min(votes) if len(leaders(votes)) > 1 else winner(votes)


@wrong_count("tie-to-largest", see="tied-votes")
def largest_leader(votes: list[int]) -> int:
    """When the vote is tied, you take the largest of the tied labels; it should be the smallest.
    Does a later label with an equal count replace an earlier one in your code?"""
    return max(leaders(votes))


@wrong_count("tie-not-to-smallest", see="tied-votes")
def any_leader(votes: list[int]) -> int:
    """In a tie, your winner is not always the smallest label. Settle the tie yourself: `topk` and
    `sort`, for example, promise no order among equal values."""
    return random.choice(leaders(votes))
