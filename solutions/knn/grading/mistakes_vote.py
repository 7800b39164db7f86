"""Wrong votes and wrong classifiers."""

from collections import Counter
from collections.abc import Callable
from statistics import mean, median_high, median_low
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from autograder.checks import mistake

from .checks_vote import classifier, vote
from .steps import ballots, differences, distances, elect, leaders, nearest_rows, winner


def wrong_count(id: str, see: str = "") -> Callable:
    """Catalogue a wrong way to get a label from one test sample's votes, the nearest first."""

    def register(count: Callable[[list[int]], Any]) -> Callable:
        def predict_labels(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
            return torch.tensor([count(votes) for votes in ballots(dists, y_train, k)])

        predict_labels.__doc__ = count.__doc__
        return mistake(id, vote, see=see)(predict_labels)

    return register


# Ties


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


# Counting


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
    Compare the labels' counts, not the labels themselves."""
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
    """You return how many votes the winner got, not which label it is. `max` gives the largest
    value; you need to know where it stands."""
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
    gaps, rows = dists.T.topk(k, largest=False)
    totals = dists.new_zeros(len(rows), int(y_train.max()) + 1)
    return totals.scatter_add(1, y_train[rows], 1 / (gaps + 1e-8)).argmax(1)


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
    """You find the right neighbours, but count along the wrong axis: you get k winners, where you
    need one for each test sample. Print the shape of the neighbours' labels."""
    return y_train[nearest_rows(dists, k)].mode(0).values


@mistake("never-stored", vote)
def all_zeros(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Every one of your predictions is 0. Is each winner stored in the tensor that you return?"""
    return torch.zeros(dists.shape[1], dtype=torch.int64)


@mistake("one-prediction-only", vote)
def first_only(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Only the first or the last test sample gets its label. Check the indentation: the winner is
    stored inside the loop, and the result is returned after it."""
    return elect(dists, y_train, k) * (torch.arange(dists.shape[1]) == 0)


@mistake("one-prediction-only", vote)
def last_only(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return first_only(dists.flip(1), y_train, k).flip(0)


@mistake("one-prediction-only", vote)
def overwritten(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return elect(dists, y_train, k)[-1]


# Finding the neighbours


@mistake("returns-row-numbers", vote, see="nearest-neighbours")
def row_numbers_vote(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your predictions are row numbers of training samples, not their labels. `y_train` says which
    label each row has."""
    return nearest_rows(dists, k).min(1).values


@mistake("returns-row-numbers", vote)
def nearest_row_number(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return dists.argmin(0)


@mistake("distances-vote", vote, see="nearest-neighbours")
def distances_vote(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You hold the vote among the smallest distances themselves. `topk` and `sort` return both
    values and indices, and only one of those leads to the labels."""
    return dists.topk(k, dim=0, largest=False).values.mode(0).values.long()


@mistake("neighbours-not-sorted", vote, see="nearest-neighbours")
def first_rows_vote(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The first k training samples vote, however far away they are. If you sort the distances, the
    labels have to follow in the same order."""
    return torch.full([dists.shape[1]], winner(y_train[:k].tolist()))


@mistake("looked-up-by-distance", vote, see="nearest-neighbours")
def first_row_at_that_distance(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """When two neighbours are equally near, one of them loses its vote. A distance does not
    identify a training sample; its row number does."""
    labels = y_train.tolist()
    columns = dists.T.tolist()
    return torch.tensor([winner(labels[c.index(gap)] for gap in sorted(c)[:k]) for c in columns])


@mistake("looked-up-by-distance", vote)
def dict_of_distances(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    tables = [dict(zip(column, y_train.tolist(), strict=True)) for column in dists.T.tolist()]
    return torch.tensor([winner(table[gap] for gap in sorted(table)[:k]) for table in tables])


@mistake("large-number-as-infinity", vote, see="nearest-neighbours")
def crossed_out_with_a_number(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You cross out a neighbour by giving it a large distance, but real distances can be larger
    still, and then it votes again. No finite number is safe."""
    left, columns, rows = dists.clone(), torch.arange(dists.shape[1]), []
    for _ in range(k):
        rows.append(left.argmin(0))
        left[rows[-1], columns] = 1e6
    return y_train[torch.stack(rows)].mode(0).values


@mistake("rows-as-test-samples", vote, see="distance-matrix")
def searches_along_rows(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You look for the neighbours along a row of `dists`. A row belongs to one training sample;
    the distances of one test sample stand in a column."""
    return elect(dists.T, y_train, k)


@mistake("rows-as-test-samples", vote)
def sorts_along_rows(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return y_train[dists.argsort(1)[:, :k]].mode(1).values


@mistake("rows-as-test-samples", vote)
def one_row_for_each_test_sample(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return searches_along_rows(dists[torch.arange(dists.shape[1])], y_train, k)


@mistake("rows-as-test-samples", vote)
def one_sorted_row_for_each_test_sample(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return sorts_along_rows(dists[torch.arange(dists.shape[1])], y_train, k)


@mistake("rows-as-test-samples", vote)
def sorts_rows_and_takes_columns(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return y_train[dists.argsort(1)[:k]].mode(0).values


@mistake("tie-to-largest", vote, see="tied-votes")
def largest_leader(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """When the vote is tied, you take the largest of the tied labels; it should be the smallest.
    Does a later label with an equal count replace an earlier one in your code?"""
    return y_train.max() - right(dists, y_train.max() - y_train, k)


@mistake("farthest-neighbours", vote, see="nearest-neighbours")
def farthest(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The k farthest samples vote, not the k nearest. Check which end of the distances you take:
    `topk` returns the largest values unless it is told otherwise."""
    return right(-dists, y_train, k)


@mistake("ignores-k", vote)
def always_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your predictions are the same whatever k is. Exactly the k nearest samples should vote."""
    return right(dists, y_train, 1)


@mistake("ignores-k", vote)
def always_everyone(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, len(dists))


@mistake("one-voter-too-many", vote)
def k_plus_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You let k + 1 neighbours vote. Count the items in your slice or your loop for k = 1."""
    return right(dists, y_train, min(k + 1, len(dists)))


@mistake("one-voter-too-many", vote)
def k_plus_one_or_crash(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k + 1)


@mistake("one-voter-too-few", vote)
def k_minus_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """You let only k − 1 neighbours vote. A slice or a `range` already stops before its end."""
    return right(dists, y_train, k - 1)


@mistake("one-voter-too-few", vote)
def k_minus_one_or_one(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, max(1, k - 1))


@mistake("skips-the-nearest", vote, see="nearest-neighbours")
def from_the_second(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The very nearest training sample gets no vote from you. A test sample is not in the training
    set, so there is no match with itself to skip, not even at distance 0."""
    without = dists.scatter(0, dists.argmin(0, keepdim=True), torch.inf)
    return right(without, y_train, min(k, len(dists) - 1))


@mistake("skips-the-nearest", vote)
def from_the_second_or_crash(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    without = dists.scatter(0, nearest_rows(dists, k + 1).T[:1], torch.inf)
    return right(without, y_train, k)


@mistake("skips-the-nearest", vote)
def skips_zeros(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists.masked_fill(dists == 0, torch.inf), y_train, k)


@mistake("k-below-num-train", vote)
def needs_a_spare_row(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your code fails when k equals the number of training samples, which is allowed. Positions
    count from 0, so the k-th nearest sample is not at position k."""
    dists.numpy().argpartition(k, axis=0)
    return right(dists, y_train, k)


@mistake("axis-squeezed-away", vote)
def squeezed(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """With a single test sample your result loses its axis. `squeeze()` drops every axis of length
    1; you can tell it which one you mean."""
    return right(dists, y_train, k).squeeze()


# Labels and the result


@mistake("ten-classes-only", vote)
def table_of_ten(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your count has room only for the labels 0 to 9. CIFAR-10 has ten classes, but other data has
    more: let `y_train` tell you how much room you need."""
    return right(dists, torch.arange(10)[y_train], k)


@mistake("ten-classes-only", vote)
def counts_only_ten(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return torch.tensor([max(range(10), key=v.count) for v in ballots(dists, y_train, k)])


@mistake("labels-without-gaps", vote)
def table_of_classes(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your code assumes that the labels are 0, 1, 2 and so on with none missing. With the labels 3
    and 7 there are two classes, but the largest label is 7."""
    return right(dists, torch.arange(len(y_train.unique()))[y_train], k)


@mistake("labels-without-gaps", vote)
def rank_of_label(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train.unique(return_inverse=True)[1], k)


@mistake("labels-without-gaps", vote)
def counts_only_so_many(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    classes = range(len(y_train.unique()))
    return torch.tensor([max(classes, key=v.count) for v in ballots(dists, y_train, k)])


@mistake("largest-label-left-out", vote)
def table_one_short(dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """The largest label can never win your vote. Labels start at 0, so counting up to label n
    takes n + 1 places."""
    classes = range(int(y_train.max()))
    return torch.tensor([max(classes, key=v.count, default=0) for v in ballots(dists, y_train, k)])


@mistake("labels-not-int64", vote, see="number-types")
def float_labels(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your labels have the right values, but not the dtype int64. `torch.zeros` and `torch.Tensor`
    make floats unless told otherwise, and `.int()` means int32."""
    return right(dists, y_train, k).float()


@mistake("labels-not-int64", vote)
def labels_like_distances(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k).to(dists.dtype)


@mistake("labels-not-int64", vote)
def float64_labels(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k).double()


@mistake("labels-not-int64", vote)
def int32_labels(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k).int()


@mistake("extra-axis", vote)
def as_a_column(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your labels are right, but have an extra axis of length 1. The shape should be
    `(num_test,)`; otherwise a comparison with the true labels can broadcast to a whole matrix."""
    return right(dists, y_train, k)[:, None]


@mistake("extra-axis", vote)
def as_a_row(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    return right(dists, y_train, k)[None]


@mistake("changes-arguments", vote)
def crosses_out_in_place(right: Callable, dists: Tensor, y_train: Tensor, k: int = 1) -> Tensor:
    """Your function changes a tensor that it was given, so a second vote on the same distances
    would go differently. A column of `dists` is a view of it, not a copy."""
    labels = right(dists, y_train, k)
    dists.scatter_(0, nearest_rows(dists, k).T, torch.inf)
    return labels


# The classifier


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
    return first_leader(distances(x_train, x_test), y_train, k)


@wrong_predict("images-only", see="flattening")
def unpacks_an_image(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> Tensor:
    """Your classifier works only on images of shape (channels, height, width), but a sample may
    have any shape."""
    _, _, _, _ = x_train.shape
    return elect(distances(x_train, x_test), y_train, k)


@mistake(
    "data-not-kept", classifier, error=r"AttributeError: '\w+' object has no attribute '_*[xXy]"
)
class Forgetful:
    """`predict` cannot find the training data. A plain variable in `__init__` is gone when
    `__init__` ends; only what is stored on `self` stays, under exactly the name that it got."""

    def __init__(self, x_train: Tensor, y_train: Tensor) -> None:
        pass

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        return elect(distances(self.x_train, x_test), self.y_train, k)


@mistake("self-forgotten", classifier, error=r"NameError: name '[xy]_train'")
class WithoutSelf(Forgetful):
    """`predict` uses `x_train` or `y_train` as a plain name, but those are parameters of
    `__init__` alone. In a notebook that can seem to work, by picking up a global variable. Reach
    the object's own data through `self`."""

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        return elect(distances(x_train, x_test), y_train, k)  # noqa: F821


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
        self.x_train, self.y_train, self.dists = x_train, y_train, None

    def predict(self, x_test: Tensor, k: int = 1) -> Tensor:
        if self.dists is None:
            self.dists = distances(self.x_train, x_test)
        return elect(self.dists, self.y_train, k)


@wrong_predict("returns-nothing")
def no_return(x_train: Tensor, y_train: Tensor, x_test: Tensor, k: int) -> None:
    """`predict` hands nothing back. Computing or printing the labels does not return them."""
