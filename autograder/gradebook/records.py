"""One assignment's stored results, marks and settlements."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.files import digest
from autograder.gradebook import rollback
from autograder.gradebook.backups import back_up
from autograder.gradebook.database import connect
from autograder.gradebook.formgrader import StudentRows, Tables, edits, flag_lowered, rows_for
from autograder.gradebook.log import FORMGRADER, Event, Log, Recorded, Settlement
from autograder.gradebook.marks import StudentMarks, marks_from
from autograder.gradebook.private import private_seed
from autograder.gradebook.rubrics import Rubric, first_rubric
from autograder.gradebook.works import Works
from autograder.results import Result

_CURRENT = """
SELECT current.student, body, flagged FROM autograder_current AS current
JOIN autograder_event ON id = event WHERE current.assignment = ?
"""
_LAST_RUBRICS = """id IN (SELECT max(id) FROM autograder_event
WHERE assignment = ?1 AND student = '' AND kind = 'rubric' GROUP BY part)"""
_BY_PEOPLE = "kind IN ('mark', 'comment', 'undo')"


class State(NamedTuple):
    """A student's current result: its event, and digests of what it was made from."""

    event: int
    work: str  # its name: see `Works`
    stamp: str  # the assignment's manifest and the seed
    inputs: str  # the files, the student's details and the settlement; empty until all is written


@dataclass(frozen=True)
class Standing:
    """A student's current result and marks, as the log and formgrader have them together."""

    recorded: Recorded
    marks: StudentMarks
    edits: list[Event]  # made in formgrader, and not yet in the log
    is_overwritten: bool  # something else, such as stock nbgrader, has changed the automatic scores


class Records:
    """One assignment's results, marks and settlements in an open gradebook.

    It is made by `open_records`. Only this package uses `database`.

    Whoever adds to the log does so in a `transaction`, and calls `take_in` first: nbgrader's rows
    are written from the log, so an edit that is not in it by then would be lost.
    """

    Failure = sqlite3.Error  # for a caller that keeps it open, and goes on after one

    def __init__(self, database: sqlite3.Connection, assignment: Assignment) -> None:
        self.database, self.assignment = database, assignment
        self._sql, self._name = database.execute, assignment.name
        self.log, self.tables = Log(database, self._name), Tables(database, self._name)
        self.works = Works(database, self._name)

    @cached_property
    def stamp(self) -> str:
        """A digest of the assignment and the seed. Results made under another are out of date."""
        return digest(self.assignment.manifest, private_seed(self.assignment.course, create=False))

    def is_current(self, state: State) -> bool:
        """Return whether a result was made from the assignment as it is now."""
        return state.stamp == self.stamp

    def keep_seed(self) -> None:
        """Store a copy of the seed, in case its file is lost."""
        row = (str(private_seed(self.assignment.course)),)
        if self._sql("SELECT seed FROM autograder_seed").fetchone() != row:
            self._sql("DELETE FROM autograder_seed")
            self._sql("INSERT INTO autograder_seed VALUES (?)", row)

    def back_up(self) -> Path:
        """Copy the gradebook before a regrade, and return the copy's path."""
        return back_up(self.assignment.course, self.database, f"regrading-{self._name}")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Run the block in a transaction, or in the one that is already open.

        All inside is read as of one moment, and stored whole or not at all.
        """
        if self.database.in_transaction:
            yield
            return
        self._sql("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.database:
            last_before = self.log.last_id()
            if write:
                self.refuse_older_gradebook()
            yield
        if write:
            rollback.note_last_mark(self.assignment.course, self.database, last_before)

    def refuse_older_gradebook(self) -> None:
        """Raise CourseError if an older copy, which lacks marks, has replaced the gradebook."""
        rollback.refuse_older_gradebook(self.assignment.course, self.database)

    def states(self) -> dict[str, State]:
        """Return, by student, what their current result was made from."""
        query = """SELECT student, event, work, stamp, inputs FROM autograder_current
                   WHERE assignment = ?"""
        return {student: State(*rest) for student, *rest in self._rows(query)}

    def results(self) -> list[Result]:
        """Return everyone's current result, with the manual marks and comments as they stand."""
        return [result for result, _ in self.results_with_marks()]

    def results_with_marks(self) -> list[tuple[Result, StudentMarks]]:
        """Return each of `results` together with the manual marks that are in it."""
        with self.transaction(write=False):
            standings = (one for _, one in sorted(self.standings().items()))
            stored = [(one.marks, self.stored_result(one.recorded.result)) for one in standings]
        return [(marks.applied_to(result), marks) for marks, result in stored]

    def result_ids(self, student: str | None = None) -> dict[str, int]:
        """Return, by student, a number that changes whenever their automatic result does."""
        query = "SELECT student, result FROM autograder_current AS current WHERE assignment = ?"
        return dict(self._rows(query, student))

    def automatic_result(self, student: str) -> Result | None:
        """Return a student's current result without the manual marks, or None if they have none."""
        id = self.result_ids(student).get(student)
        return None if id is None else self.stored_result(id)

    def stored_result(self, id: int) -> Result:
        """Return the automatic result with this id, whether or not it is still current."""
        (text,) = self._sql("SELECT result FROM autograder_result WHERE id = ?", (id,)).fetchone()
        return msgspec.json.decode(text, type=Result)

    def marks(self, student: str | None = None) -> defaultdict[str, StudentMarks]:
        """Return the manual marks by student: everyone's, or only that student's."""
        return defaultdict(
            StudentMarks, {who: one.marks for who, one in self.standings(student).items()}
        )

    def standings(self, student: str | None = None) -> dict[str, Standing]:
        """Return the current result and marks by student: everyone's, or only that student's.

        The marks include edits in formgrader that are not in the log yet. It writes nothing.
        """
        with self.transaction(write=False):
            current, rubrics = self._rows(_CURRENT, student), self.rubrics()
            events, rows = self._events(student), self.tables.read(student)
        standings = {}
        for who, body, was_flagged in current:
            recorded, found = msgspec.json.decode(body, type=Recorded), rows[who]
            marks = marks_from(events[who], recorded, rubrics)
            written = rows_for(recorded, marks)
            new: list[Event] = []
            if was_flagged and found.flagged is False:
                new += flag_lowered(who, recorded.answers, marks)
            new += edits(who, found, written, recorded.answers, marks)
            if new:
                marks = marks_from([*events[who], *new], recorded, rubrics)
            marks = replace(marks, remarks=tuple(sorted(found.remarks)))
            is_overwritten = _automatic_scores(found) != _automatic_scores(written)
            standings[who] = Standing(recorded, marks, new, is_overwritten)
        return standings

    def numbers(self) -> dict[str, int]:
        """Return each part's number in the log, by the id under which it was last registered."""
        query = "SELECT id, number FROM autograder_part WHERE NOT dropped AND assignment = ?"
        return dict(self._rows(query))

    def rubrics(self) -> dict[int, Rubric]:
        """Return the rubrics that have been used or changed, by the part's number."""
        events = self.log.where(_LAST_RUBRICS)
        return {event.part: event.body for event in events if isinstance(event.body, Rubric)}

    def rubrics_by_id(self) -> dict[str, Rubric]:
        """Return every part's rubric by its id, at the points for which the class is graded."""
        query = "SELECT number, points FROM autograder_part WHERE assignment = ?"
        numbers, points, stored = self.numbers(), dict(self._rows(query)), self.rubrics()
        rubrics = {}
        for id, part in self.assignment.parts.items():
            number, first = numbers.get(id, 0), first_rubric(part)
            rubric = stored.get(number, first)
            if rubric.scaled_to(part.points).live == first.live:  # the scheme was re-weighted too
                rubric = replace(rubric, scheme=first.scheme)
            rubrics[id] = rubric.scaled_to(points.get(number, part.points))
        return rubrics

    def settlements(self, before: float = math.inf) -> dict[tuple[str, str], Settlement]:
        """Return the last decision on each piece of work, by the student and the work's name.

        With `before`, return those that stood before the event with that id.
        """
        events = self.log.where("kind = 'decision' AND +id < ?", before)
        return {(e.student, e.body.work): e.body for e in events if isinstance(e.body, Settlement)}

    def settle(
        self, student: str, settlement: Settlement, who: str, undoes: int | None = None
    ) -> None:
        """Store the decision, and make the student due for grading."""
        with self.transaction():
            self.log.append([Event(student, 0, settlement, who, settlement.reason, undoes=undoes)])
            self.note_inputs(student, "")

    def undo_decision(self, student: str, who: str) -> bool:
        """Undo the last action of `who` if it was a decision on this student, and return True.

        Otherwise store nothing, and return False.
        """
        last = next(iter(self.log.last_action(who)), None)
        if not (last and last.student == student and isinstance(last.body, Settlement)):
            return False
        work = last.body.work
        before = self.settlements(last.id).get((student, work), Settlement(work, None, None))
        self.settle(student, before, who, undoes=last.action)
        return True

    def note_inputs(self, student: str, inputs: str) -> None:
        """Store the digest of the inputs that a student's result was made from.

        A digest says that their files are all written, so the next run passes them by. With "", it
        grades them again.
        """
        query = "UPDATE autograder_current SET inputs = ? WHERE assignment = ? AND student = ?"
        self._sql(query, (inputs, self._name, student))

    def take_in(self, student: str | None = None) -> dict[str, Standing]:
        """Put formgrader's edits in the log: everyone's, or only that student's.

        Return the standings as they were read before that.
        """
        standings = self.standings(student)
        for who in [who for who, one in standings.items() if one.edits]:
            with self.transaction():  # another program may have taken them in meanwhile
                self.add([edit._replace(who=FORMGRADER) for edit in self.standings(who)[who].edits])
        return standings

    def add(self, events: Sequence[Event]) -> dict[str, StudentMarks]:
        """Store events as one action, update nbgrader's rows, and return their students' marks."""
        self.log.append(events)
        return self.publish({event.student for event in events})

    def publish(self, students: Iterable[str]) -> dict[str, StudentMarks]:
        """Write these students' rows in nbgrader's tables from the log. Returns their marks."""
        rubrics = self.rubrics()
        published = {}
        for student in students:
            for _, body, was_flagged in self._rows(_CURRENT, student):
                recorded = msgspec.json.decode(body, type=Recorded)
                marks = marks_from(self._events(student)[student], recorded, rubrics)
                found, wanted = self.tables.read(student)[student], rows_for(recorded, marks)
                if recorded.status == "graded" and found.grades.keys() != wanted.grades.keys():
                    self.tables.add_rows(student)
                    found = self.tables.read(student)[student]
                self.tables.write(found, wanted)
                if marks.doubts or was_flagged:  # a flag that a person raised is theirs to lower
                    self.tables.flag(student, bool(marks.doubts))
                    query = "UPDATE autograder_current SET flagged = ? WHERE assignment = ?"
                    self._sql(f"{query} AND student = ?", (bool(marks.doubts), self._name, student))
                published[student] = marks
        return published

    def _events(self, student: str | None) -> defaultdict[str, list[Event]]:
        one = () if student is None else (student,)
        by_student = defaultdict(list)
        for event in self.log.where(f"{_BY_PEOPLE} AND student = ?" if one else _BY_PEOPLE, *one):
            by_student[event.student].append(event)
        return by_student

    def _rows(self, query: str, student: str | None = None) -> list[tuple]:
        if student is None:
            return self._sql(query, (self._name,)).fetchall()
        return self._sql(f"{query} AND current.student = ?", (self._name, student)).fetchall()


def _automatic_scores(rows: StudentRows) -> dict[int, float]:
    scores = ((part, grade.auto_score) for part, grade in rows.grades.items())
    return {part: score for part, score in scores if score is not None}


@contextmanager
def open_records(assignment: Assignment, *, write: bool = False) -> Iterator[Records]:
    """Open the gradebook, and yield the assignment's records. `write` creates our tables.

    Raise CourseError if it is an older copy, which lacks marks.
    """
    with connect(assignment.course, write=write) as database:
        rollback.refuse_older_gradebook(assignment.course, database)
        rollback.note_last_mark(assignment.course, database)  # an earlier release noted none
        yield Records(database, assignment)


def read_results(course: Course, assignment: str) -> list[Result]:
    """Return everyone's current result, with the manual marks and without any late penalty."""
    with open_records(load_assignment(course, assignment)) as records:
        return records.results()
