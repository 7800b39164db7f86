"""`make benchmark`: this grader beside stock nbgrader, on the same made-up class.

Run it on a machine that is otherwise idle. docs/benchmarks.md has the method and the results.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import psutil
import typer

from autograder.course import Course
from autograder.gradebook.records import read_results
from autograder.marking.pool import usable_cores
from autograder.publishing.new_course import new_course
from autograder.publishing.release import release
from autograder.sandbox.tree import Tree
from samples.work import Samples, save, with_stock_nbgrader

_SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of the whole machine, which must be otherwise idle
    peak_mb: float  # of the command and all that it starts, shared pages counted in each


def environment_without_data(course: Course) -> dict[str, str]:
    return os.environ | {"COURSEKIT_DATA": str(course.root / "no-data"), "COURSEKIT_OFFLINE": "1"}


def busy_seconds() -> float:
    """Return the CPU time that the machine has used since it started, on all cores."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def measure(course: Course, *arguments: str) -> Cost:
    """Run Python with these arguments in the course's folder, and return what that cost."""
    environment = environment_without_data(course) | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        "PYTHONDONTWRITEBYTECODE": "",  # an installed package has its bytecode
    }
    start, busy_at_start, peak = time.perf_counter(), busy_seconds(), 0
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, *arguments]
        child = subprocess.Popen(command, cwd=course.root, env=environment, stdout=log, stderr=log)
        process = psutil.Process(child.pid)
        while True:
            try:
                child.wait(_SAMPLE_SECONDS)
                break
            except subprocess.TimeoutExpired:
                with contextlib.suppress(psutil.Error):
                    peak = max(
                        peak, sum(member.memory_info().rss for member in Tree(process).members())
                    )
        if child.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(arguments)} failed:\n{log.read().decode()}")
    return Cost(time.perf_counter() - start, busy_seconds() - busy_at_start, peak / 2**20)


def with_class(template: Course, assignment: str, size: int, folder: Path) -> Course:
    course = Course(shutil.copytree(template.root, folder))
    for number, notebook in enumerate(Samples(course, assignment).mixed_class(size)):
        save(folder / "download", {f"sample-{number}/{assignment}/{assignment}.ipynb": notebook})
    return course


def ours(course: Course, assignment: str) -> Cost:
    cost = measure(course, "-m", "autograder", "grade", assignment, "download")
    results = read_results(course, assignment)
    if waiting := [result.student for result in results if result.status != "graded"]:
        sys.exit(f"{len(waiting)} need review, so the time would mean nothing: {waiting}")
    return cost


def stock(course: Course, assignment: str) -> Cost:
    with_stock_nbgrader(course)
    (course.root / "download").rename(course.root / "submitted")
    grading = measure(course, "-m", "nbgrader", "autograde", assignment)
    feedback = measure(course, "-m", "nbgrader", "generate_feedback", assignment)
    return Cost(
        grading.seconds + feedback.seconds,
        grading.cpu_seconds + feedback.cpu_seconds,
        max(grading.peak_mb, feedback.peak_mb),
    )


def compare(template: Course, assignment: str, size: int, large: int, few: int) -> Course:
    """Print the two graders' times for one assignment. Returns the course that ours graded."""

    def new(label: str, count: int) -> Course:
        return with_class(template, assignment, count, template.root.with_name(assignment + label))

    one, more = (stock(new(f"-stock-{n}", n), assignment) for n in (1, 1 + few))
    theirs = (more.seconds - one.seconds) / few
    their_cpu = (more.cpu_seconds - one.cpu_seconds) / few
    course = new("", size)
    first, second = ours(course, assignment), ours(course, assignment)
    each, cpu_each = first.seconds / size, first.cpu_seconds / size
    print(f"{assignment}, on {usable_cores()} cores")
    print(f"  nbgrader, for each further submission: {theirs:.2f} s, {their_cpu:.2f} s of CPU")
    print(f"  {size} submissions: {first.seconds:.1f} s, {first.cpu_seconds:.1f} s of CPU")
    print(f"  times as fast: {theirs / each:.1f} by the clock, {their_cpu / cpu_each:.1f} by CPU")
    print(f"  again, unchanged: {second.seconds / first.seconds:.1%} of the first run")
    print(f"  peak memory: {first.peak_mb:.0f} MB")
    if large:
        cost = ours(new("-large", large), assignment)
        print(f"  {large} submissions: {cost.seconds / large / each:.0%} of the time for each")
        print(f"  peak memory at {large}: {cost.peak_mb:.0f} MB")
    sys.stdout.flush()
    return course


def waits(course: Course) -> None:
    """Print how long a person waits for single commands, in a course whose `knn` is graded."""
    late = save(course.root / "late", {"late.ipynb": Samples(course, "knn").completed()})
    commands = {
        "importing torch": ("-c", "import torch"),
        "importing nbgrader": ("-c", "import nbgrader.converters"),
        "release": ("-m", "autograder", "release", "knn"),
        "check": ("-m", "autograder", "check", "late/late.ipynb"),
        "grade one late student": ("-m", "autograder", "grade", "knn", str(late)),
    }
    for label, arguments in commands.items():
        print(f"  {label}: {measure(course, *arguments).seconds:.1f} s", flush=True)
    with (course.solutions("knn") / "grading" / "inputs.py").open("a") as checks:
        checks.write("\nEDITED = True\n")
    seconds = measure(course, *commands["release"]).seconds
    print(f"  release, after a change to the checks: {seconds:.1f} s", flush=True)


def main(
    assignments: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    size: int = 300,
    large: Annotated[int, typer.Option(help="The size of a second, large knn class.")] = 0,
    few: Annotated[int, typer.Option(help="How many further submissions nbgrader gets.")] = 10,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        template = new_course(Path(folder, "template"))
        for assignment in assignments or template.assignments:
            release(template, assignment)
            graded = compare(template, assignment, size, large if assignment == "knn" else 0, few)
            if assignment == "knn":
                waits(graded)


if __name__ == "__main__":
    typer.run(main)
