"""Writing one manual mark where formgrader would, and what is known about it beside that."""

import msgspec

from autograder.assignment.model import Part
from autograder.errors import CourseError
from autograder.gradebook.database import new_id
from autograder.gradebook.marks import Mark, MarkedAnswer
from autograder.gradebook.records import Records
from autograder.gradebook.rubrics import WHOLE, Marking, stored_name

_NOTEBOOKS = """
SELECT notebook.id FROM assignment
CROSS JOIN submitted_assignment AS submitted ON submitted.assignment_id = assignment.id
CROSS JOIN notebook AS master ON master.assignment_id = assignment.id
CROSS JOIN submitted_notebook AS notebook
    ON notebook.notebook_id = master.id AND notebook.assignment_id = submitted.id
WHERE assignment.name = ?1 AND submitted.student_id = ?2
"""
_AT_THE_CELL = f"""
notebook_id = ({_NOTEBOOKS} AND master.name = ?3) AND cell_id IN (
    SELECT cell.id FROM assignment
    CROSS JOIN notebook AS master ON master.assignment_id = assignment.id
    CROSS JOIN base_cell AS cell ON cell.notebook_id = master.id
    WHERE assignment.name = ?1 AND master.name = ?3 AND cell.name = ?4)
"""


class MarkWriter:
    """Call its methods inside `Records.transaction`."""

    def __init__(self, records: Records) -> None:
        self._sql, self._name = records.database.execute, records.assignment.name

    def mark(self, student: str, part: Part, mark: Mark, *, waits: bool) -> None:
        """`waits`: whether formgrader should ask for a score if the mark has none."""
        place = self._name, student, part.notebook
        if not self._sql(
            f"""UPDATE grade SET manual_score = ?5, extra_credit = ?6,
                needs_manual_grade = ?5 IS NULL AND ?7 WHERE {_AT_THE_CELL}""",
            (*place, part.cell, mark.score, mark.extra_credit, waits),
        ).rowcount:
            raise CourseError(
                f"The gradebook has no place for this mark on {part.id}. "
                f"Run 'autograder grade {self._name}'."
            )
        has_cell = self._sql(
            f"UPDATE comment SET manual_comment = ?5 WHERE {_AT_THE_CELL}",
            (*place, part.answer_cell, mark.comment or None),
        ).rowcount
        self._own_comment(student, stored_name(part), "" if has_cell else mark.comment)

    def overall_comment(self, student: str, comment: str) -> None:
        self._own_comment(student, WHOLE, comment)

    def marking(self, student: str, part: Part, seen: MarkedAnswer, marking: Marking) -> None:
        row = student, stored_name(part), seen.answer, msgspec.json.encode(marking).decode()
        query = "INSERT OR REPLACE INTO autograder_marking VALUES (?, ?, ?, ?, ?)"
        self._sql(query, (self._name, *row))

    def doubt(self, student: str, part: Part, doubt: str, mark: Mark) -> None:
        """It lasts until the mark changes. An empty one says that a person has looked."""
        row = self._name, student, stored_name(part), doubt, mark.fingerprint
        self._sql("INSERT OR REPLACE INTO autograder_doubt VALUES (?, ?, ?, ?, ?)", row)

    def flag(self, student: str, flagged: bool) -> None:
        query = f"UPDATE submitted_notebook SET flagged = ?3 WHERE id IN ({_NOTEBOOKS})"
        self._sql(query, (self._name, student, flagged))

    def renew(self, student: str, part: Part) -> None:
        """Formgrader saves by a row's id, so a page that shows the earlier answer now cannot."""
        for table, cell in ("grade", part.cell), ("comment", part.answer_cell):
            query = f"UPDATE {table} SET id = ?5 WHERE {_AT_THE_CELL}"
            self._sql(query, (self._name, student, part.notebook, cell, new_id()))

    def _own_comment(self, student: str, part: str, comment: str) -> None:
        key = self._name, student, part
        if comment:
            query = "INSERT OR REPLACE INTO autograder_comment VALUES (?, ?, ?, ?)"
            self._sql(query, (*key, comment))
        else:
            where = "assignment = ? AND student = ? AND part = ?"
            self._sql(f"DELETE FROM autograder_comment WHERE {where}", key)
