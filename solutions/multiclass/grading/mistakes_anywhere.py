"""Slips that several of the functions can have."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import mistake

from .checks_errors import CONFUSION, ERROR_RATES
from .checks_multilabel import MULTILABEL_F1, TARGETS
from .checks_scaling import SCALED_CV
from .checks_voting import ONE_VS_ONE, ONE_VS_REST

# In `error_rates`, a `None` has a likelier cause, with an entry of its own.
RETURNING = ONE_VS_REST, ONE_VS_ONE, SCALED_CV, CONFUSION, TARGETS, MULTILABEL_F1


@mistake("returns-nothing", *RETURNING)
def _(*inputs: Any) -> None:
    """It returns `None`, at least on some inputs. That happens, for example, when some way through
    the function has no `return`, or returns what `print` or an in-place method gives."""


@mistake("and-on-arrays", CONFUSION, TARGETS, MULTILABEL_F1, error="truth value of an array")
def _(labels: NDArray, *others: Any) -> Any:
    """A whole array is used where Python needs one `True` or `False`. `and` and `if` do not work
    item by item. `&` does, but it binds before `==`, so each comparison needs brackets."""
    return labels > 0 and labels < 9


for digits in 2, 3, 4:

    @mistake("result-rounded", MULTILABEL_F1, ERROR_RATES, SCALED_CV)
    def _(right: Callable, *inputs: Any, digits: int = digits) -> Any:
        """Your result has been rounded. Return every digit, and leave rounding to whoever prints
        it."""
        return np.round(right(*inputs), digits)
