"""What markers have entered in formgrader, and how it joins a result."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field, replace
from operator import itemgetter

import msgspec

from autograder.master import TEST_PREFIX
from autograder.records.work import digest
from autograder.results import Result

# In this order, which CROSS JOIN fixes, nbgrader's unique indexes lead straight to one student.
_ENTRIES = """
SELECT submitted.student_id, cell.name, {columns}
FROM assignment
CROSS JOIN submitted_assignment AS submitted ON submitted.assignment_id = assignment.id
CROSS JOIN notebook AS master ON master.assignment_id = assignment.id
CROSS JOIN submitted_notebook AS notebook
    ON notebook.notebook_id = master.id AND notebook.assignment_id = submitted.id
CROSS JOIN base_cell AS cell ON cell.notebook_id = master.id
CROSS JOIN {table} AS entry ON entry.cell_id = cell.id AND entry.notebook_id = notebook.id
WHERE assignment.name = ? AND {entered}
"""
_GRADES = _ENTRIES.format(
    table="grade",
    columns="manual_score, extra_credit",
    entered="(manual_score IS NOT NULL OR extra_credit IS NOT NULL)",
)
_COMMENTS = _ENTRIES.format(
    table="comment", columns="manual_comment", entered="manual_comment != ''"
)
_SCORES = _ENTRIES.format(table="grade", columns="auto_score", entered="1")
_SET_ASIDE = """
SELECT student, cell, id, answer, score, extra_credit, comment FROM autograder_set_aside
WHERE assignment = ?
"""


@dataclass(frozen=True)
class Mark:
    score: float | None = None
    extra_credit: float | None = None
    comment: str = ""

    def total(self, automatic: float | None) -> float | None:
        base = automatic if self.score is None else self.score
        return None if base is None else base + (self.extra_credit or 0)


@dataclass(frozen=True)
class Seen:
    """An answer as it was before the marker."""

    answer: str  # a digest
    max_score: float
    score: float | None  # the automatic one


@dataclass(frozen=True)
class SetAside:
    id: int
    name: str
    seen: Seen | None
    mark: Mark


@dataclass(frozen=True)
class Marks:
    """One student's, by the name of the exercise or written question."""

    standing: dict[str, Mark] = field(default_factory=dict)
    set_aside: list[SetAside] = field(default_factory=list)  # given to earlier answers

    def applied_to(self, result: Result) -> Result:
        exercises, written = dict(result.exercises), dict(result.written)
        notes = list(result.notes)
        for name, mark in self.standing.items():
            if exercise := exercises.get(name):
                score = mark.total(exercise.score) or 0.0
                if score != exercise.score:
                    notes.append(f"The marker changed {name} from {exercise.score:g} to {score:g}.")
                exercises[name] = replace(exercise, score=score, comment=mark.comment)
            elif answer := written.get(name):
                written[name] = replace(
                    answer, score=mark.total(answer.score), comment=mark.comment
                )
            elif result.given_mark is not None:
                entered = "" if mark.score is None else f" Its mark of {mark.score:g} is not added."
                notes.append(f"The marker on {name}: {mark.comment or 'no comment.'}{entered}")
        for name, mark in {old.name: old.mark for old in self.set_aside}.items():
            if name not in self.standing and name in exercises | written:
                what = "comment" if mark.score is None else f"mark of {mark.score:g}"
                notes.append(
                    f"The answer to {name} has changed, so the {what} given to the earlier one "
                    "no longer counts. It is flagged for marking again."
                )
        return replace(result, exercises=exercises, written=written, notes=tuple(notes))


def read_marks(
    database: sqlite3.Connection, assignment: str, student: str | None = None
) -> defaultdict[str, Marks]:
    """By student: everyone's, or only that student's."""

    def rows(query: str, column: str) -> sqlite3.Cursor:
        if student is None:
            return database.execute(query, (assignment,))
        return database.execute(f"{query} AND {column} = ?", (assignment, student))

    marks: defaultdict[str, Marks] = defaultdict(Marks)
    if not database.execute("SELECT 1 FROM autograder_assignment").fetchone():
        return marks  # nbgrader's tables may not exist
    for who, cell, score, extra_credit in sorted(rows(_GRADES, "student_id"), key=itemgetter(0, 1)):
        marks[who].standing[cell.removeprefix(TEST_PREFIX)] = Mark(score, extra_credit)
    for who, cell, comment in sorted(rows(_COMMENTS, "student_id"), key=itemgetter(0, 1)):
        standing = marks[who].standing
        standing[cell] = replace(standing.get(cell, Mark()), comment=comment)
    for who, cell, id, answer, *entered in sorted(rows(_SET_ASIDE, "student"), key=itemgetter(2)):
        seen = msgspec.json.decode(answer, type=Seen | None)
        marks[who].set_aside.append(SetAside(id, cell, seen, Mark(*entered)))
    return marks


def scores_digest(database: sqlite3.Connection, assignment: str, student: str) -> str:
    """Of the automatic scores in nbgrader's tables, which `nbgrader autograde` can write over."""
    rows = database.execute(f"{_SCORES} AND student_id = ?", (assignment, student))
    return digest(sorted(rows, key=itemgetter(1)))
