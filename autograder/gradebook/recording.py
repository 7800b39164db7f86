"""Storing one result: in the history, and as the grades that nbgrader and formgrader read."""

import uuid
from dataclasses import astuple
from datetime import UTC, datetime

import msgspec

from autograder.classlist.submissions import Submission
from autograder.gradebook.database import now
from autograder.gradebook.marks import (
    CarriedMarks,
    Mark,
    MarkedAnswer,
    Marks,
    answers_under_nbgrader,
    carry_over,
    marked_answers,
    scores_digest,
)
from autograder.gradebook.records import Records, State
from autograder.results import Result


class Recorder:
    """Writes results to the gradebook. Call its methods inside `Records.transaction`."""

    def __init__(self, records: Records) -> None:
        self._sql = records.database.execute
        self._records = records
        self._name, self._parts = records.assignment.name, records.assignment.parts
        self._assignment, self._notebook = self._sql(
            """SELECT assignment.id, notebook.id FROM assignment
               JOIN notebook ON notebook.assignment_id = assignment.id
               WHERE assignment.name = ?1 AND notebook.name = ?1""",
            (self._name,),
        ).fetchone()
        query = "SELECT name, id FROM base_cell WHERE notebook_id = ? AND type = ?"
        cells = dict(self._sql(query, (self._notebook, "GradeCell")))
        self._grade_cells = {id: cells[part.cell] for id, part in self._parts.items()}
        self._answer_cells = dict(self._sql(query, (self._notebook, "SolutionCell")))

    def record(
        self,
        result: Result,
        answers: dict[str, str | None],
        submission: Submission,
        work: str,
        before: State | None,
    ) -> list[str]:
        """Store a result, and carry the manual marks over. Returns what a marker should recheck."""
        key = self._name, result.student
        self._enrol(result.student, submission)
        marks = self._records.marks(result.student)[result.student]
        seen = before.marked_answers if before else {}
        if marks.standing and not before:
            seen = answers_under_nbgrader(self._records.assignment, result.student)
        doubts = []
        if result.status == "graded":
            notebook = self._open_submission(result.student, submission.submitted_at)
            now_seen = marked_answers(result, answers, work)
            carried = carry_over(marks, seen, now_seen)
            self._store_grades(notebook, result, marks, carried)
            self._move_marks(notebook, result.student, seen, marks, carried)
            seen, doubts = now_seen, carried.doubts
        else:  # the scores of earlier work must not pass for those of work that was not graded
            self._sql(
                "UPDATE grade SET auto_score = NULL, needs_manual_grade = 1 WHERE notebook_id = ?",
                (self._submitted_notebook(result.student),),
            )

        if self._records.automatic_result(result.student) != result:
            history = self._sql(
                "INSERT INTO autograder_history VALUES (NULL, ?, ?, ?, ?)",
                (*key, now(), msgspec.json.encode(result).decode()),
            ).lastrowid
        else:
            query = "SELECT history_id FROM autograder_current WHERE assignment = ? AND student = ?"
            (history,) = self._sql(query, key).fetchone()
        self._sql(
            "INSERT OR REPLACE INTO autograder_current VALUES (?, ?, ?, ?, ?, ?, '', '', '')",
            (*key, history, work, msgspec.json.encode(seen).decode(), self._records.stamp),
        )
        return doubts

    def finish(self, student: str, inputs: str, page: str) -> None:
        """Note that the student's files are written, so that the next run can pass them by."""
        self._sql(
            """UPDATE autograder_current SET inputs = ?, page = ?, scores = ?
               WHERE assignment = ? AND student = ?""",
            (inputs, page, self.scores_digest(student), self._name, student),
        )

    def scores_digest(self, student: str) -> str:
        return scores_digest(self._records.database, self._name, student)

    def _enrol(self, student: str, submission: Submission) -> None:
        # Formgrader puts names into its pages as HTML.
        name, email = (
            text.translate(_INERT) or None for text in (submission.name, submission.email)
        )
        self._sql(
            """INSERT INTO student (id, last_name, email) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO
               UPDATE SET email = coalesce(?3, email), last_name = CASE
               WHEN first_name IS NULL THEN coalesce(?2, last_name) ELSE last_name END""",
            (student, name, email),
        )

    def _store_grades(
        self, notebook: str, result: Result, marks: Marks, carried: CarriedMarks
    ) -> None:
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
            mark, most = result.given_mark, result.max_score
            return {id: part.points * mark / most for id, part in self._parts.items()}
        return {name: part.score for name, part in (result.exercises | result.written).items()}

    def _move_marks(
        self,
        notebook: str,
        student: str,
        seen: dict[str, MarkedAnswer],
        marks: Marks,
        carried: CarriedMarks,
    ) -> None:
        for name, mark in carried.outdated.items():
            answer = msgspec.json.encode(seen.get(name)).decode()
            self._sql(
                "INSERT INTO autograder_set_aside VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (self._name, student, name, now(), answer, *astuple(mark)),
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
