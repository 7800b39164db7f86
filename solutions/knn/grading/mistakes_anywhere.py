"""A slip that any of the functions can have."""

from autograder.checks import mistake

from .checks_best_k import best_k
from .checks_distances import VERSIONS
from .checks_folds import split
from .checks_validation import cross_validate
from .checks_vote import vote


@mistake("returns-nothing", *VERSIONS, vote, split, cross_validate, best_k)
def no_return(*args: object, **kwargs: object) -> None:
    """Your function returns `None`. That happens, for example, when a result is computed or printed
    but not returned."""
