"""Storing one result: in the history, and as the grades that nbgrader and formgrader read."""

from dataclasses import astuple
from datetime import UTC, datetime

import msgspec

from autograder.classlist.submissions import Submission
from autograder.gradebook.database import new_id, now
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

_CELLS = "SELECT name, id FROM base_cell WHERE notebook_id = ? AND type IN (?, 'TaskCell')"


class Recorder:
    """Writes results to the gradebook. Call its methods inside `Records.transaction`."""

    def __init__(self, records: Records) -> None:
        self._sql = records.database.execute
        self._records = records
        self._name, self._parts = records.assignment.name, records.assignment.parts
        query = "SELECT id FROM assignment WHERE name = ?"
        (self._assignment,) = self._sql(query, (self._name,)).fetchone()
        query = "SELECT name, id FROM notebook WHERE assignment_id = ?"
        self._notebooks = dict(self._sql(query, (self._assignment,)))
        # nbgrader's cell ids, by notebook and grade id: of those with points, and with comments.
        self._graded_cells, self._answer_cells = (
            {
                (notebook, name): cell
                for notebook, id in self._notebooks.items()
                for name, cell in self._sql(_CELLS, (id, type))
            }
            for type in ("GradeCell", "SolutionCell")
        )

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
            seen = answers_under_nbgrader(self._records.assignment, result.student, work)
        doubts = []
        if result.status == "graded":
            notebooks = self._open_submission(result.student, submission.submitted_at)
            now_seen = marked_answers(result, answers, work)
            carried = carry_over(marks, seen, now_seen)
            self._store_grades(notebooks, result, marks, carried)
            self._move_marks(notebooks, result.student, seen, marks, carried)
            seen, doubts = now_seen, carried.doubts
        else:  # the scores of earlier work must not pass for those of work that was not graded
            query = (
                "UPDATE grade SET auto_score = NULL, needs_manual_grade = 1 WHERE notebook_id = ?"
            )
            for notebook in self._submitted_notebooks(result.student).values():
                self._sql(query, (notebook,))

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
        self, notebooks: dict[str, str], result: Result, marks: Marks, carried: CarriedMarks
    ) -> None:
        once_marked = {old.name for old in marks.set_aside} | carried.outdated.keys()
        for name, score in self._automatic_scores(result).items():
            part = self._parts[name]
            place = notebooks[part.notebook], self._graded_cells[part.notebook, part.cell]
            again = name in once_marked and name not in carried.standing
            self._sql(
                """INSERT INTO grade VALUES (?1, ?2, ?3, ?4, NULL, NULL, ?5)
                   ON CONFLICT (cell_id, notebook_id) DO UPDATE
                   SET auto_score = ?4, needs_manual_grade = ?5 AND manual_score IS NULL""",
                (new_id(), *place, score, score is None or again),
            )
        blank = {
            (p.notebook, p.answer_cell) for p in self._parts.values() if _is_blank(result, p.id)
        }
        for key, cell in self._answer_cells.items():
            self._sql(
                """INSERT INTO comment VALUES (?1, ?2, ?3, ?4, NULL)
                   ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = ?4""",
                (new_id(), notebooks[key[0]], cell, "No response." if key in blank else None),
            )

    def _automatic_scores(self, result: Result) -> dict[str, float | None]:
        if result.given_mark is not None:  # spread, so that nbgrader's total is the mark
            mark, most = result.given_mark, result.max_score
            return {id: part.points * mark / most for id, part in self._parts.items()}
        return {name: part.score for name, part in (result.exercises | result.written).items()}

    def _move_marks(
        self,
        notebooks: dict[str, str],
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
        for name in self._parts.keys() & (marks.standing | carried.standing):
            part = self._parts[name]
            notebook = notebooks[part.notebook]
            if (mark := carried.standing.get(name, Mark())) != marks.standing.get(name):
                self._sql(
                    """UPDATE grade SET manual_score = ?1, extra_credit = ?2,
                       needs_manual_grade = ?1 IS NULL WHERE notebook_id = ?3 AND cell_id = ?4""",
                    (
                        mark.score,
                        mark.extra_credit,
                        notebook,
                        self._graded_cells[part.notebook, part.cell],
                    ),
                )
                self._sql(
                    "UPDATE comment SET manual_comment = ? WHERE notebook_id = ? AND cell_id = ?",
                    (
                        mark.comment or None,
                        notebook,
                        self._answer_cells.get((part.notebook, part.answer_cell)),
                    ),
                )
        for notebook in notebooks.values() if carried.doubts else ():
            self._sql("UPDATE submitted_notebook SET flagged = 1 WHERE id = ?", (notebook,))

    def _open_submission(self, student: str, time: datetime | None) -> dict[str, str]:
        stamp = time and f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        self._sql(
            """INSERT INTO submitted_assignment VALUES (?1, ?2, ?3, ?4, NULL)
               ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = ?4""",
            (new_id(), self._assignment, student, stamp),
        )
        for notebook in self._notebooks.values():
            self._sql(
                """INSERT OR IGNORE INTO submitted_notebook SELECT ?, id, ?, 0, NULL
                   FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?""",
                (new_id(), notebook, self._assignment, student),
            )
        return self._submitted_notebooks(student)

    def _submitted_notebooks(self, student: str) -> dict[str, str]:
        """The ids of a student's rows in `submitted_notebook`, by the master's name."""
        rows = self._sql(
            """SELECT master.name, notebook.id FROM submitted_assignment AS submitted
               CROSS JOIN notebook AS master ON master.assignment_id = submitted.assignment_id
               CROSS JOIN submitted_notebook AS notebook
                   ON notebook.notebook_id = master.id AND notebook.assignment_id = submitted.id
               WHERE submitted.assignment_id = ? AND student_id = ?""",
            (self._assignment, student),
        )
        return dict(rows)


_INERT = str.maketrans("<>\"'", "‹›”’")


def _is_blank(result: Result, name: str) -> bool:
    if name in result.exercises:
        return result.exercises[name].status == "not_attempted"
    return name in result.written and result.written[name].answer == ""
