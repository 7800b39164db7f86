"""Storing one result: in the history, and as the grades that nbgrader and formgrader read."""

import sqlite3
import uuid
from dataclasses import astuple, dataclass
from datetime import UTC, datetime

import msgspec

from autograder.course import Course
from autograder.master import TEST_PREFIX, Master
from autograder.records.carrying import Carried, carry_over, seen_under_nbgrader
from autograder.records.database import now
from autograder.records.marks import Mark, Marks, Seen, read_marks, scores_digest
from autograder.records.reading import State, read_automatic
from autograder.records.work import marking_digest
from autograder.results import Result


@dataclass(frozen=True)
class Handed:
    """Who handed in what, and when."""

    name: str
    email: str
    time: datetime | None
    work: str


class Recorder:
    """Call it inside a transaction."""

    def __init__(self, database: sqlite3.Connection, course: Course, master: Master) -> None:
        self._sql = database.execute
        self._database = database
        self._course = course
        self._master = master
        self._assignment, self._notebook = self._sql(
            """SELECT assignment.id, notebook.id FROM assignment
               JOIN notebook ON notebook.assignment_id = assignment.id
               WHERE assignment.name = ?1 AND notebook.name = ?1""",
            (master.name,),
        ).fetchone()
        query = "SELECT name, id FROM base_cell WHERE notebook_id = ? AND type = ?"
        self._grade_cells = {
            name.removeprefix(TEST_PREFIX): id
            for name, id in self._sql(query, (self._notebook, "GradeCell"))
        }
        self._checks = marking_digest(course, master)
        self._answer_cells = dict(self._sql(query, (self._notebook, "SolutionCell")))

    def record(
        self, result: Result, now_seen: dict[str, Seen], handed: Handed, before: State | None
    ) -> list[str]:
        """Gives what a marker should look at again."""
        key = self._master.name, result.student
        self._enrol(result.student, handed)
        marks = read_marks(self._database, *key)[result.student]
        seen = before.seen if before else {}
        if marks.standing and not before:
            seen = seen_under_nbgrader(self._course, self._master, result.student)
        doubts = []
        if result.status == "graded":
            notebook = self._open_submission(result.student, handed.time)
            carried = carry_over(marks, seen, now_seen)
            self._store_grades(notebook, result, marks, carried)
            self._move_marks(notebook, result.student, seen, marks, carried)
            seen, doubts = now_seen, carried.doubts
        else:  # the scores of earlier work must not pass for those of work that was not graded
            self._sql(
                "UPDATE grade SET auto_score = NULL, needs_manual_grade = 1 WHERE notebook_id = ?",
                (self._submitted_notebook(result.student),),
            )

        if read_automatic(self._database, *key) != result:
            history = self._sql(
                "INSERT INTO autograder_history VALUES (NULL, ?, ?, ?, ?)",
                (*key, now(), msgspec.json.encode(result).decode()),
            ).lastrowid
        else:
            query = "SELECT history_id FROM autograder_current WHERE assignment = ? AND student = ?"
            (history,) = self._sql(query, key).fetchone()
        self._sql(
            "INSERT OR REPLACE INTO autograder_current VALUES (?, ?, ?, ?, ?, ?, '', '', '')",
            (*key, history, handed.work, msgspec.json.encode(seen).decode(), self._checks),
        )
        return doubts

    def finish(self, student: str, inputs: str, page: str) -> None:
        """Note that the student's files are written, so that the next run can pass them by."""
        scores = scores_digest(self._database, self._master.name, student)
        self._sql(
            """UPDATE autograder_current SET inputs = ?, page = ?, scores = ?
               WHERE assignment = ? AND student = ?""",
            (inputs, page, scores, self._master.name, student),
        )

    def _enrol(self, student: str, handed: Handed) -> None:
        # Formgrader puts names into its pages as HTML.
        name, email = (text.translate(_INERT) or None for text in (handed.name, handed.email))
        self._sql(
            """INSERT INTO student (id, last_name, email) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO
               UPDATE SET email = coalesce(?3, email), last_name = CASE
               WHEN first_name IS NULL THEN coalesce(?2, last_name) ELSE last_name END""",
            (student, name, email),
        )

    def _store_grades(self, notebook: str, result: Result, marks: Marks, carried: Carried) -> None:
        once_marked = {old.name for old in marks.set_aside} | carried.outdated.keys()
        for name, score in self._automatic_scores(result).items():
            again = name in once_marked and name not in carried.standing
            self._sql(
                """INSERT INTO grade VALUES (?1, ?2, ?3, ?4, NULL, NULL, ?5)
                   ON CONFLICT (cell_id, notebook_id) DO UPDATE
                   SET auto_score = ?4, needs_manual_grade = ?5 AND manual_score IS NULL""",
                (_new_id(), notebook, self._grade_cells[name], score, score is None or again),
            )
        for name, cell in self._answer_cells.items():
            self._sql(
                """INSERT INTO comment VALUES (?1, ?2, ?3, ?4, NULL)
                   ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = ?4""",
                (_new_id(), notebook, cell, "No response." if _is_blank(result, name) else None),
            )

    def _automatic_scores(self, result: Result) -> dict[str, float | None]:
        if result.given_mark is not None:  # spread, so that nbgrader's total is the mark
            points = self._master.exercises | self._master.written
            return {name: p * result.given_mark / result.max_score for name, p in points.items()}
        return {name: part.score for name, part in (result.exercises | result.written).items()}

    def _move_marks(
        self, notebook: str, student: str, seen: dict[str, Seen], marks: Marks, carried: Carried
    ) -> None:
        for name, mark in carried.outdated.items():
            answer = msgspec.json.encode(seen.get(name)).decode()
            self._sql(
                "INSERT INTO autograder_set_aside VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (self._master.name, student, name, now(), answer, *astuple(mark)),
            )
        for old in carried.restored:
            self._sql("DELETE FROM autograder_set_aside WHERE id = ?", (old.id,))
        for name in marks.standing | carried.standing:
            if (mark := carried.standing.get(name, Mark())) != marks.standing.get(name):
                self._sql(
                    """UPDATE grade SET manual_score = ?1, extra_credit = ?2,
                       needs_manual_grade = ?1 IS NULL WHERE notebook_id = ?3 AND cell_id = ?4""",
                    (mark.score, mark.extra_credit, notebook, self._grade_cells.get(name)),
                )
                self._sql(
                    "UPDATE comment SET manual_comment = ? WHERE notebook_id = ? AND cell_id = ?",
                    (mark.comment or None, notebook, self._answer_cells.get(name)),
                )
        if carried.doubts:
            self._sql("UPDATE submitted_notebook SET flagged = 1 WHERE id = ?", (notebook,))

    def _open_submission(self, student: str, time: datetime | None) -> str:
        stamp = time and f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        self._sql(
            """INSERT INTO submitted_assignment VALUES (?1, ?2, ?3, ?4, NULL)
               ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = ?4""",
            (_new_id(), self._assignment, student, stamp),
        )
        self._sql(
            """INSERT OR IGNORE INTO submitted_notebook SELECT ?, id, ?, 0, NULL
               FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?""",
            (_new_id(), self._notebook, self._assignment, student),
        )
        return self._submitted_notebook(student)

    def _submitted_notebook(self, student: str) -> str:
        row = self._sql(
            """SELECT notebook.id FROM submitted_notebook AS notebook
               JOIN submitted_assignment AS submitted ON submitted.id = notebook.assignment_id
               WHERE submitted.assignment_id = ? AND student_id = ? AND notebook_id = ?""",
            (self._assignment, student, self._notebook),
        ).fetchone()
        return row[0] if row else ""


_INERT = str.maketrans("<>\"'", "‹›”’")


def _is_blank(result: Result, name: str) -> bool:
    if name in result.exercises:
        return result.exercises[name].status == "not_attempted"
    return name in result.written and result.written[name].answer == ""


def _new_id() -> str:
    return uuid.uuid4().hex
