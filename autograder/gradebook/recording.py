"""Storing one result: in the history, and as the grades that nbgrader and formgrader read."""

from dataclasses import astuple, replace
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
from autograder.gradebook.rubrics import Marking, add_tables
from autograder.gradebook.writing import MarkWriter
from autograder.results import Result

_CELLS = "SELECT name, id FROM base_cell WHERE notebook_id = ? AND type IN (?, 'TaskCell')"


class Recorder:
    """Writes results to the gradebook. Call its methods inside `Records.transaction`."""

    def __init__(self, records: Records) -> None:
        self._sql = records.database.execute
        self._records, self._writer = records, MarkWriter(records)
        add_tables(records.database)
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
            by_hand = bool(before and before.work == work) and not (seen and now_seen)
            carried = carry_over(marks, seen, now_seen, keeps_comments=by_hand)
            self._store_grades(notebooks, result, marks, carried)
            self._move_marks(result.student, seen, marks, carried)
            for id in seen.keys() & now_seen.keys():
                if not seen[id].is_same_as(now_seen[id]):
                    self._writer.renew(result.student, self._parts[id])
                elif marks.rubrics.get(id) and seen[id].max_score not in (
                    0,
                    now_seen[id].max_score,
                ):
                    factor = now_seen[id].max_score / seen[id].max_score
                    marking = _scaled(marks, id, carried.standing[id].score, factor)
                    self._writer.marking(result.student, self._parts[id], now_seen[id], marking)
            seen, doubts = now_seen, [f"{id}: {doubt}" for id, doubt in carried.doubts.items()]
        else:  # the scores of earlier work must not pass for those of work that was not graded
            query = (
                "UPDATE grade SET auto_score = NULL, needs_manual_grade = 1 WHERE notebook_id = ?"
            )
            for notebook in self._submitted_notebooks(result.student).values():
                self._sql(query, (notebook,))
            if result.status == "missing":  # nor its manual marks, which return if it does
                self._move_marks(result.student, seen, marks, carry_over(marks, seen, {}))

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

    def finish(self, student: str, inputs: str) -> None:
        """Note that the student's files are written, so that the next run can pass them by."""
        self._sql(
            """UPDATE autograder_current SET inputs = ?, scores = ?
               WHERE assignment = ? AND student = ?""",
            (inputs, self.scores_digest(student), self._name, student),
        )

    def scores_digest(self, student: str) -> str:
        return scores_digest(self._records.database, self._name, student)

    def _enrol(self, student: str, submission: Submission) -> None:
        # Formgrader puts names into its pages as HTML.
        name, email = (text.translate(_INERT) for text in (submission.name, submission.email))
        # It shows "LAST, FIRST", with "None" for a first name that is null.
        last, comma, first = name.partition(", ")
        if not comma:
            first, _, last = name.rpartition(" ")
        self._sql(
            """INSERT INTO student (id, email) VALUES (?1, ?2)
               ON CONFLICT (id) DO UPDATE SET email = coalesce(?2, email)""",
            (student, email or None),
        )
        if name:  # only a roster overrules a whole name that is there
            self._sql(
                """UPDATE student SET first_name = ?, last_name = ?
                   WHERE id = ? AND (? OR coalesce(first_name, '') = '')""",
                (first, last, student, bool(submission.listed)),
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
        spread = None
        if result.given_mark is not None:
            spread = (
                f"Nobody gave this part's score: it is a share of the {result.given_mark:g} "
                "that the instructor gave for the whole."
            )
        for key, cell in self._answer_cells.items():
            self._sql(
                """INSERT INTO comment VALUES (?1, ?2, ?3, ?4, NULL)
                   ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = ?4""",
                (new_id(), notebooks[key[0]], cell, "No response." if key in blank else spread),
            )

    def _automatic_scores(self, result: Result) -> dict[str, float | None]:
        if result.given_mark is not None:  # spread, so that nbgrader's total is the mark
            mark, most = result.given_mark, result.max_score
            return {id: part.points * mark / most for id, part in self._parts.items()}
        return {name: part.score for name, part in (result.exercises | result.written).items()}

    def _move_marks(
        self,
        student: str,
        seen: dict[str, MarkedAnswer],
        marks: Marks,
        carried: CarriedMarks,
    ) -> None:
        query = "SELECT history_id FROM autograder_current WHERE assignment = ? AND student = ?"
        (history,) = self._sql(query, (self._name, student)).fetchone() or (0,)
        for name, mark in carried.outdated.items():
            was = replace(seen[name], history=history) if name in seen else None
            answer = msgspec.json.encode(was).decode()
            self._sql(
                "INSERT INTO autograder_set_aside VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (self._name, student, name, now(), answer, *astuple(mark)),
            )
        for old in carried.restored:
            self._sql("DELETE FROM autograder_set_aside WHERE id = ?", (old.id,))
        for name in self._parts.keys() & (marks.standing | carried.standing):
            if (mark := carried.standing.get(name, Mark())) != marks.standing.get(name):
                self._writer.mark(student, self._parts[name], mark, waits=True)
        for name, doubt in carried.doubts.items():
            mark = carried.standing.get(name, Mark())
            self._writer.doubt(student, self._parts[name], doubt, mark)
            self._writer.flag(student, True)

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


def _scaled(marks: Marks, id: str, score: float | None, factor: float) -> Marking:
    """The items leave the rubric, whose points no longer add up to the mark, and are only shown."""
    lines = (replace(line, points=round(line.points * factor, 2)) for line in marks.rubrics[id])
    old = marks.markings[id]
    return Marking(score, marker=old.marker, at=old.at, scaled=tuple(lines))


def _is_blank(result: Result, name: str) -> bool:
    if name in result.exercises:
        return result.exercises[name].status == "not_attempted"
    return name in result.written and result.written[name].answer == ""
