"""Grading a class for the record. This is the one writer.

A result is committed first, then its files are written, then it is noted as finished. Wherever a
run is cut short, the next one takes up those who are not finished.
"""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from autograder.course import Course
from autograder.feedback import render_page
from autograder.files import write_whole
from autograder.grading.grader import Graded
from autograder.grading.plan import Entry, carry_out, make_plan
from autograder.grading.pool import Setting
from autograder.lms.store import Submission
from autograder.master import Master
from autograder.records.carrying import seen_in
from autograder.records.database import connect, transaction
from autograder.records.marks import Marks, read_marks, scores_digest
from autograder.records.reading import read_automatic
from autograder.records.registration import is_registered, register
from autograder.records.work import digest
from autograder.records.writing import Handed, Recorder
from autograder.results import Result

T = TypeVar("T")
Progress = Callable[[Iterable[tuple[Entry, Graded]], int], Iterable[tuple[Entry, Graded]]]

_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class Tally:
    graded_now: int
    unchanged: int
    doubts: list[str]  # about manual marks


def grade_class(
    setting: Setting,
    master: Master,
    submissions: Sequence[Submission],
    workers: int,
    progress: Progress = lambda results, total: results,
) -> Tally:
    """The caller holds the course's lock."""
    course = setting.course
    if not is_registered(course, master):
        register(course, master)
    entries = make_plan(setting, master, submissions)
    with connect(course, write=True) as database:
        writer = _Writer(database, course, master)
        due: list[Entry] = []
        rest: list[Entry] = []
        for entry in entries:
            (due if entry.changed or writer.is_damaged(entry) else rest).append(entry)
        if due:
            for group in _in_groups(progress(carry_out(setting, master, due, workers), len(due))):
                writer.store(group)
        writer.refresh_pages(rest)
    return Tally(len(due), len(rest), sorted(writer.doubts))


class _Writer:
    def __init__(self, database: sqlite3.Connection, course: Course, master: Master) -> None:
        self._database = database
        self._course = course
        self._master = master
        self._recorder = Recorder(database, course, master)
        self.doubts: list[str] = []

    def is_damaged(self, entry: Entry) -> bool:
        """Whether a file is lost, or something else has written over the scores."""
        student, assignment = place = entry.submission.student, self._master.name
        scores = scores_digest(self._database, assignment, student)
        if entry.before and entry.before.scores != scores:
            return True
        files = self._course.feedback_page(*place), self._course.autograded_notebook(*place)
        if all(path.exists() for path in files):
            return False
        result = read_automatic(self._database, assignment, student)
        expected = {"graded": files, "needs_review": files[:1], "missing": ()}
        return result is None or not all(path.exists() for path in expected[result.status])

    def store(self, group: Sequence[tuple[Entry, Graded]]) -> None:
        with transaction(self._database):
            for entry, graded in group:
                one = entry.submission
                handed = Handed(one.name or "", one.email or "", one.submitted_at, entry.work)
                seen = seen_in(graded.result, graded.answers, entry.work)
                doubts = self._recorder.record(graded.result, seen, handed, entry.before)
                self.doubts += [f"{one.student}, {doubt}" for doubt in doubts]
        finished = []
        for entry, graded in group:
            student = graded.result.student
            if graded.notebook:
                path = self._course.autograded_notebook(student, self._master.name)
                write_whole(path, graded.notebook)
            marks = read_marks(self._database, self._master.name, student)[student]
            self._write_page(entry, graded.result, marks)
            finished.append((student, entry.inputs if graded.final else "", digest(marks)))
        self._finish(finished)

    def refresh_pages(self, entries: Sequence[Entry]) -> None:
        """Bring in what was marked in formgrader since the pages were written."""
        marks = read_marks(self._database, self._master.name)
        finished = []
        for entry in entries:
            student = entry.submission.student
            page = digest(marks[student])
            if entry.before and entry.before.page != page:
                if result := read_automatic(self._database, self._master.name, student):
                    self._write_page(entry, result, marks[student])
                finished.append((student, entry.inputs, page))
        self._finish(finished)

    def _write_page(self, entry: Entry, result: Result, marks: Marks) -> None:
        path = self._course.feedback_page(result.student, self._master.name)
        if result.status != "missing" or path.exists():
            name = entry.submission.name or ""
            page = render_page(self._course, self._master, marks.applied_to(result), name=name)
            write_whole(path, page)

    def _finish(self, finished: Sequence[tuple[str, str, str]]) -> None:
        with transaction(self._database):
            for student, inputs, page in finished:
                self._recorder.finish(student, inputs, page)


def _in_groups(items: Iterable[T]) -> Iterator[list[T]]:
    """A commit waits for the disk, so results that end close together share one."""
    group: list[T] = []
    last = 0.0
    for item in items:
        group.append(item)
        if time.monotonic() - last >= _COMMIT_SECONDS:
            yield group
            group, last = [], time.monotonic()
    if group:
        yield group
