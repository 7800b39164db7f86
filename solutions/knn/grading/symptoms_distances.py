"""What gives a wrong distance function away, whatever else is wrong with it."""

import numpy as np
from torch import Tensor

from autograder.checks import Crash, symptom

from .checks_distances import VERSIONS

Matrix = list[list[float]]


def _holds(got: Matrix | Crash, expected: Matrix, power: float) -> bool:
    """Whether `got` has that power of each right value somewhere. NaN may stand for 0."""
    if isinstance(got, Crash) or np.size(got) != np.size(expected):
        return False
    values = np.sort(np.nan_to_num(got), axis=None)
    return np.allclose(values, np.sort(expected, axis=None) ** power, rtol=1e-3, atol=0.02)


def _works(got: Matrix | Crash, expected: Matrix) -> bool:
    return _holds(got, expected, 1) or _holds(got, expected, 0.5)


def _only_at_rank(rank: int, got: Matrix | Crash, expected: Matrix, x: Tensor) -> bool | None:
    """Whether it works on images (rank 4) and not on vectors (rank 2), or the other way round."""
    if x.ndim not in (2, 4) or 1 in (*np.shape(expected), x[0].numel()):
        return None  # along an axis of length 1, a wrong sum or a broadcast does no harm
    if x.ndim == rank:
        return None if _works(got, expected) else False
    return not _works(got, expected)


@symptom("square-root", *VERSIONS)
def roots(got: Matrix, expected: Matrix, *_: Tensor) -> bool | None:
    rooted, right = _holds(got, expected, 0.5), _holds(got, expected, 1)
    return None if rooted == right else rooted


@symptom("transposed", *VERSIONS)
def test_samples_on_the_rows(got: Matrix, expected: Matrix, *_: Tensor) -> bool | None:
    rows, columns = np.shape(expected)
    if rows == columns or np.ndim(got) != 2:
        return None
    return np.shape(got) == (columns, rows)


@symptom("images-only", *VERSIONS, crashes=True)
def fails_on_vectors(got: Matrix | Crash, expected: Matrix, x: Tensor, _: Tensor) -> bool | None:
    if x.ndim == 4 and x.shape[1:] != (3, x.shape[2], x.shape[2]):
        return None  # it may also take three channels and a square for granted
    return _only_at_rank(4, got, expected, x)


@symptom("not-flattened", *VERSIONS, crashes=True)
def fails_on_images(got: Matrix | Crash, expected: Matrix, x: Tensor, _: Tensor) -> bool | None:
    return _only_at_rank(2, got, expected, x)
