"""Slips that several of the functions can have."""

from typing import Any

from autograder.checks import mistake, symptom

from .checks_differences import BOOTSTRAP, MCNEMAR, TABLE
from .checks_folds import FOLDS
from .checks_probabilities import BINS, BRIER


@mistake("returns-nothing", BOOTSTRAP, TABLE, MCNEMAR, BINS, BRIER, FOLDS)
def _(*inputs: Any) -> None:
    """It returns nothing, at least on some inputs. Computing or printing a result does not
    return it: every way through the function needs a `return`."""


@symptom("returns-nothing", TABLE, MCNEMAR, BINS, BRIER, FOLDS)
def _(got: Any, *others: Any) -> bool | None:
    return got is None or None
