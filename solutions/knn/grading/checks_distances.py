"""The three distance functions: one contract, under ever stricter rules."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from numpy.random import Generator

from autograder.checks import Call, Exercise, Rules

from .inputs import LARGE, pixels, shuffled

LIBRARY_DISTANCES = (
    "torch*.cdist",
    "torch*.dist",
    "torch*.pdist",
    "torch*.pairwise_distance",
    "torch*norm",
    "torch.nn.*",
    "torch._C._nn.*",
    "numpy.linalg*norm",
    "scipy.linalg*norm",
    "scipy.spatial.*",
    "sklearn.metrics.*",
    "math.dist",
)


def _exercise(version: str, see: str, **limits: Any) -> Exercise:
    rules = Rules(banned=LIBRARY_DISTANCES, **limits)
    name = f"compute_distances_{version}"
    return Exercise(name, see, rules=rules, tolerance=1e-3, picture="matrix")


two_loops = _exercise("two_loops", "distance-matrix")
one_loop = _exercise("one_loop", "loops-and-broadcasting", max_loops=1)
no_loops = _exercise("no_loops", "expanded-square", max_loops=0, max_temporary=6)
VERSIONS = (two_loops, one_loop, no_loops)
LOOPED = (two_loops, one_loop)
BROADCAST = (one_loop, no_loops)

for version in VERSIONS:
    version.example(Call(x_train=torch.tensor([[0.0, 0.0]]), x_test=torch.tensor([[3.0, 4.0]])))
    version.example(
        Call(
            x_train=torch.tensor([[0.0, 0.0], [1.0, 2.0], [3.0, 4.0]]),
            x_test=torch.tensor([[3.0, 4.0], [1.0, 0.0]]),
        )
    )

COUNTS = {1: (3, 2), 2: (2, 3), 3: (4, 3), LARGE: (7, 5)}  # num_train and num_test


def check_all(weight: float, sizes: tuple[int, ...] = (2, LARGE), **options: Any) -> Callable:
    def register(generate: Callable) -> None:
        for version in VERSIONS:
            version.check(weight, sizes=sizes, **options)(generate)

    return register


def _sets(
    rng: Generator, counts: tuple[int, int], shape: Sequence[int], low: int = 0, high: int = 9
) -> dict[str, torch.Tensor]:
    x_train, x_test = (pixels(rng, count, shape, low, high) for count in counts)
    return {"x_train": x_train, "x_test": x_test}


@check_all(2)
def layout(rng: Generator, size: int) -> Call:
    """Entry `[i, j]` belongs to training sample i and test sample j."""
    # At distances of 0 and 1 most wrong formulas are right, so this tests the layout alone.
    x_train, x_test = (shuffled(rng, [[i % 2.0] for i in range(n)]) for n in COUNTS[size])
    return Call(x_train=torch.tensor(x_train), x_test=torch.tensor(x_test))


@check_all(2)
def vectors(rng: Generator, size: int) -> Call:
    """The distance between two vectors is the sum of their squared differences."""
    if size == LARGE:  # no equal samples here: at this scale, rounding could leave them 0.1 apart
        return Call(**_sets(rng, COUNTS[size], [6], -255, 255))
    sets = _sets(rng, COUNTS[size], [2 * size], -3 * size, 3 * size)
    sets["x_test"][0] = sets["x_train"][1]
    return Call(**sets)


@check_all(2)
def images(rng: Generator, size: int) -> Call:
    """Between images of shape `(channels, height, width)`, every pixel of every channel counts."""
    shape = {1: (2, 1, 2), 2: (3, 2, 2), 3: (1, 2, 2), LARGE: (3, 2, 4)}[size]
    return Call(**{name: x / 8 for name, x in _sets(rng, COUNTS[size], shape, high=8).items()})


@check_all(1)
def any_rank(rng: Generator, size: int) -> Call:
    """Samples may have any number of dimensions."""
    shape = {1: (2, 2), 2: (4, 2), 3: (2, 1, 1, 2), LARGE: (2, 3, 2, 2)}[size]
    return Call(**_sets(rng, COUNTS[size], shape))


@check_all(1, sizes=(1, 2))
def single_sample(rng: Generator, size: int) -> Call:
    """The result is still a matrix when a set has just one sample."""
    return Call(**_sets(rng, {1: (2, 1), 2: (1, 4), 3: (4, 1)}[size], [3]))


@check_all(0.5, sizes=(LARGE,))
def equal_counts(rng: Generator, size: int) -> Call:
    """The two sets may be equally large."""
    count = max(2, size)
    return Call(**_sets(rng, (count, count), (3, 2, 2) if size == LARGE else (size, 1, 2)))


@check_all(1, sizes=(1, 2), dtype=True)
def number_type(rng: Generator, size: int) -> Call:
    """The result has the inputs' dtype, float32 or float64."""
    dtype = torch.float32 if size == 2 else torch.float64
    sets = _sets(rng, COUNTS[min(size, 2)], (3, 2, 2) if size == 2 else (2, 1, 2))
    return Call(**{name: x.to(dtype) for name, x in sets.items()})


@check_all(0.5, sizes=(LARGE,), visible=False, tolerance=1e-2)
def photographs(rng: Generator, size: int) -> Call:
    """Images as large as CIFAR-10's are told apart, even by a single pixel."""
    x_train, x_test = (x / 16 for x in _sets(rng, (2, 2), (3, 32, 32), high=15).values())
    x_test[0] = x_train[1]
    x_test[0, -1, -1, -1] += 1 / 2
    return Call(x_train=x_train, x_test=x_test)


# Vectors and images both, so that an answer which takes only one of them is still watched.
@one_loop.probe
@no_loops.probe
def many_vectors(rng: Generator) -> Call:
    return Call(**_sets(rng, (44, 40), [48]))


@one_loop.probe
@no_loops.probe
def many_images(rng: Generator) -> Call:
    return Call(**_sets(rng, (40, 44), (6, 6, 6)))


# So many rows that a product of one set with itself shows as a huge temporary.
@no_loops.probe
def mostly_training(rng: Generator) -> Call:
    return Call(**_sets(rng, (1300, 12), (3, 2, 4)))


@no_loops.probe
def mostly_test(rng: Generator) -> Call:
    return Call(**_sets(rng, (12, 700), (3, 2, 4)))


# A loop over blocks of up to 5,000 takes six turns here, whichever axis it cuts.
LONG = 26_000


@no_loops.long_probe
def long_training_set(rng: Generator) -> Call:
    return Call(**_sets(rng, (LONG, 1), (1, 1, 1)))


@no_loops.long_probe
def long_test_set(rng: Generator) -> Call:
    return Call(**_sets(rng, (1, LONG), (1, 1, 1)))


@no_loops.long_probe
def long_samples(rng: Generator) -> Call:
    return Call(**_sets(rng, (1, 1), (LONG, 1, 1)))
