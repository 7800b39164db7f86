"""`python -m samples.benchmark_similar`: what `autograder similar` finds, and how fast.

The classes are made up, and are not graded first. docs/similar.md has the method and the rates.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from autograder.course import Course
from autograder.publishing.new_course import new_course
from autograder.publishing.release import release
from samples.benchmark import measure
from samples.varied_class import COPIERS, VariedClass, hand_in, varied_class
from samples.work import Samples

_FIRST_SEED = 100  # the method was tuned on lower ones


def fill(knn: Samples, size: int, seed: int) -> VariedClass:
    """Put a new class in the course, in place of the last."""
    submitted = knn.assignment.course.submitted_root
    shutil.rmtree(submitted, ignore_errors=True)
    made = varied_class(knn, size, seed)
    hand_in(knn, made, submitted)
    return made


def listed_pairs(course: Course) -> set[frozenset[str]]:
    command = [sys.executable, "-m", "autograder", "similar", "knn", "--json"]
    done = subprocess.run(command, cwd=course.root, stdout=subprocess.PIPE, check=True)
    return {frozenset(pair["students"]) for pair in json.loads(done.stdout)}


def rates(knn: Samples, size: int, seeds: range) -> None:
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for seed in seeds:
        made = fill(knn, size, seed)
        listed = listed_pairs(knn.assignment.course)
        planted.update(made.copies.values())
        found.update(what for pair, what in made.copies.items() if pair in listed)
        print(
            f"{size} students, seed {seed}: {len(listed & made.copies.keys())} of "
            f"{len(made.copies)} copies found, {len(listed - made.related)} honest pairs listed",
            flush=True,
        )
    for what in COPIERS:
        print(f"  {what}: {found[what]} of {planted[what]}")
    print(f"  in all: {found.total()} of {planted.total()}, {found.total() / planted.total():.0%}")


def speed(knn: Samples, size: int) -> None:
    fill(knn, size, _FIRST_SEED)
    cost = measure(knn.assignment.course, "autograder", "similar", "knn")
    print(f"{size} students: {cost.seconds:.1f} s, peak memory {cost.peak_mb:.0f} MB", flush=True)


def main(
    size: int = 300,
    classes: Annotated[int, typer.Option(min=1, help="How many classes of that size.")] = 8,
    large: Annotated[int, typer.Option(help="The class that is timed; 0 leaves it out.")] = 3000,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = new_course(Path(folder, "course"))
        release(course, "knn")
        knn = Samples(course, "knn")
        rates(knn, size, range(_FIRST_SEED, _FIRST_SEED + classes))
        for timed in (large // 10, large) if large else ():
            speed(knn, timed)


if __name__ == "__main__":
    typer.run(main)
