"""Grading on all cores. Whatever happens to a worker, every job gets a result."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from multiprocessing.util import Finalize

from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import CourseError
from autograder.garbage import collect_seldom
from autograder.marking.allowance import jobs_that_fit
from autograder.marking.grader import Graded, Grader, Job, grader_failed
from autograder.sandbox.box import Options
from autograder.sandbox.launching import ONE_THREAD

_QUEUED_FOR_EACH_WORKER = 8


@dataclass(frozen=True)
class GraderSetup:
    """What a worker process needs to make its `Grader`."""

    course: Course
    assignment: str
    seed: int
    options: Options


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usual_jobs(assignment: Assignment) -> int:
    """Return how many workers to use by default: one for each core, as far as memory allows."""
    return min(usable_cores(), jobs_that_fit(assignment))


def grade_all(setup: GraderSetup, jobs: Sequence[Job], workers: int) -> Iterator[Graded]:
    """Grade the jobs in worker processes, and yield the results in the order that they end."""
    waiting = deque(jobs)
    while waiting:
        suspects: list[Job] = []
        yield from _until_broken(setup, waiting, min(workers, len(waiting)), suspects)
        # Any job under way may have killed the worker. Taken one by one, the culprit shows.
        retry = deque(suspects)
        while retry:
            culprit: list[Job] = []
            yield from _until_broken(setup, retry, 1, culprit, queued=1)
            for job in culprit:
                assignment = load_assignment(setup.course, setup.assignment)
                yield grader_failed(assignment, job, "its worker process died")


def _until_broken(
    setup: GraderSetup,
    waiting: deque[Job],
    workers: int,
    lost: list[Job],
    queued: int = _QUEUED_FOR_EACH_WORKER,
) -> Iterator[Graded]:
    """Grade the `waiting` jobs in a new pool, and yield results until it is done or a worker dies.

    If one dies, the jobs that were under way are added to `lost`.
    """
    os.environ.update(ONE_THREAD)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    running: dict[Future[Graded], Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers * queued:
                future = pool.submit(_grade, setup, waiting[0])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                del running[future]
    except BrokenProcessPool:
        lost += running.values()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _grader(setup: GraderSetup) -> Grader:
    assignment = load_assignment(setup.course, setup.assignment)
    grader = Grader(assignment, setup.seed, setup.options)
    Finalize(None, grader.close, exitpriority=0)
    grader.require_sound_references()
    return grader


def _grade(setup: GraderSetup, job: Job) -> Graded:
    grader = _grader(setup)
    try:
        return grader.grade(job)
    except CourseError:  # the checks are broken, for everyone
        raise
    except Exception as error:
        return grader_failed(load_assignment(setup.course, setup.assignment), job, repr(error))
