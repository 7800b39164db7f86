"""Counts at a series of thresholds, from which a wrong answer to any curve exercise follows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks import Exercise, mistake

from .checks_curves import AUC, PR_CURVE, ROC, THRESHOLD


@dataclass(frozen=True)
class Sweep:
    thresholds: NDArray  # ascending
    tp: NDArray
    fp: NDArray
    y_true: NDArray

    def pr_curve(self, undefined: float = 0) -> tuple[NDArray, NDArray, NDArray]:
        called = self.tp + self.fp
        precisions = np.where(called, self.tp / np.where(called, called, 1), undefined)
        return precisions, self.tp / np.sum(self.y_true), self.thresholds

    def threshold_for_precision(self, target: float) -> float:
        return self.thresholds[self.pr_curve()[0] >= target].min()

    def roc_points(self) -> NDArray:
        rates = self.fp / np.sum(self.y_true == 0), self.tp / np.sum(self.y_true)
        return np.c_[[0, 0], np.fliplr(rates)]

    def roc_auc(self, points: slice = slice(None)) -> float:
        fpr, tpr = self.roc_points()[:, points]
        return float(np.trapezoid(tpr, fpr))


def sweep(
    y_true: NDArray,
    scores: NDArray,
    thresholds: NDArray | None = None,
    passes: Callable = np.greater_equal,
) -> Sweep:
    thresholds = np.unique(scores) if thresholds is None else thresholds
    called = passes(scores, thresholds[:, None])
    return Sweep(thresholds, called[:, y_true == 1].sum(1), called[:, y_true == 0].sum(1), y_true)


def sweep_mistake(id: str, *exercises: Exercise, see: str = "") -> Callable:
    """Catalogue a wrong way from labels and scores to a `Sweep`, by default in all four curves."""

    def register(count: Callable[[NDArray, NDArray], Sweep]) -> None:
        for exercise in exercises or (PR_CURVE, THRESHOLD, ROC, AUC):

            @mistake(id, exercise, see=see)
            @wraps(count)
            def _(
                y_true: NDArray, scores: NDArray, *target: float, name: str = exercise.name
            ) -> Any:
                return getattr(count(y_true, scores), name)(*target)

    return register
