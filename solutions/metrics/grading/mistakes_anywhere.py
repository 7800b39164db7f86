"""Slips that several of the functions can have."""

from collections.abc import Callable
from typing import Any

from autograder.checks import mistake

from .checks_curves import AUC, PR_CURVE, ROC, THRESHOLD
from .checks_outcomes import CONFUSION, RATES, TARGET
from .checks_scores import OUT_OF_FOLD, PREDICT

EVERY = TARGET, CONFUSION, *RATES, OUT_OF_FOLD, PREDICT, PR_CURVE, THRESHOLD, ROC, AUC


@mistake("returns-nothing", *EVERY)
def _(*inputs: Any) -> None:
    """It returns `None`, at least on some inputs. That happens, for example, when some way through
    the function has no `return`, or returns what `print` or an in-place method gives."""


@mistake("result-as-text", *RATES, AUC)
def _(right: Callable, *inputs: Any) -> Any:
    """You return text. Return the number itself, and format it only when you print."""
    return f"{right(*inputs):.2f}"
