"""Manual marks and comments: reading them, and what becomes of them at a regrade."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter

import msgspec

from autograder.assignment.model import Assignment, Master
from autograder.assignment.parts import TEST_PREFIX
from autograder.errors import NeedsReview
from autograder.files import digest
from autograder.gradebook.rubrics import (
    WHOLE,
    Marking,
    Rubric,
    has_tables,
    read_rubrics,
    stored_name,
)
from autograder.notebook import Work, cells_of
from autograder.results import Result, RubricLine
from autograder.slicing.program import Program
from autograder.submission.arranging import in_order, written_for
from autograder.submission.reweighted import with_current_points
from autograder.submission.written import with_pictures, written_answers

# In this order, which CROSS JOIN fixes, nbgrader's unique indexes lead straight to one student.
_ENTRIES = """
SELECT submitted.student_id, master.name, cell.name, {columns}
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
_FLAGGED = """
SELECT submitted.student_id FROM assignment
CROSS JOIN submitted_assignment AS submitted ON submitted.assignment_id = assignment.id
CROSS JOIN notebook AS master ON master.assignment_id = assignment.id
CROSS JOIN submitted_notebook AS notebook
    ON notebook.notebook_id = master.id AND notebook.assignment_id = submitted.id
WHERE assignment.name = ? AND flagged
"""
_CHANGED = "the answer has changed, so it needs marking again"
_TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|[\w.]+|\*\*|//|->|<<|>>|[-+*/<>=!%&|^:@]=|\S"""
)
_CELL = itemgetter(0, 1, 2)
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

    @property
    def fingerprint(self) -> str:
        numbers = (None if n is None else float(n) for n in (self.score, self.extra_credit))
        return digest(*numbers, self.comment)

    def __str__(self) -> str:
        given = {
            f"mark of {self.score or 0:g}": self.score is not None,
            f"extra credit of {self.extra_credit or 0:g}": self.extra_credit is not None,
        }
        return " and ".join(words for words, is_so in given.items() if is_so) or "comment"


@dataclass(frozen=True)
class MarkedAnswer:
    """An answer as the marker saw it, so that a regrade can tell whether the mark still fits."""

    answer: str  # a digest
    max_score: float
    score: float | None  # the automatic one
    history: int = 0  # once its mark is set aside: the last result that had this answer

    def is_same_as(self, now: "MarkedAnswer") -> bool:
        """A digest is TEXT+PICTURES~BOTH_WITHOUT_SPACING. Release 1.0 stored only the first."""
        (old, _, unspaced), (new, _, now_unspaced) = (a.answer.partition("~") for a in (self, now))
        if unspaced and now_unspaced:
            return unspaced == now_unspaced
        return old in (new, new.partition("+")[0])


@dataclass(frozen=True)
class SetAside:
    """A mark that was given to an earlier answer."""

    id: int
    name: str
    seen: MarkedAnswer | None
    mark: Mark


@dataclass(frozen=True)
class Marks:
    """One student's manual marks, by the id of the part."""

    standing: dict[str, Mark] = field(default_factory=dict)
    set_aside: list[SetAside] = field(default_factory=list)  # given to earlier answers
    remarks: list[str] = field(default_factory=list)  # comments on cells that belong to no part
    overall: str = ""  # a comment on the submission as a whole
    markings: dict[str, Marking] = field(default_factory=dict)  # of marks that the desk stored
    rubrics: dict[str, tuple[RubricLine, ...]] = field(default_factory=dict)  # the items given
    doubts: dict[str, str] = field(default_factory=dict)  # why a mark needs a second look

    def applied_to(self, result: Result) -> Result:
        exercises, written = dict(result.exercises), dict(result.written)
        remarks = filter(None, [self.overall, *self.remarks])
        notes = [*result.notes, *(f"The marker's comment: {text}" for text in remarks)]
        for name, mark in self.standing.items():
            rubric = self.rubrics.get(name, ())
            if exercise := exercises.get(name):
                score = mark.total(exercise.score) or 0.0
                if score != exercise.score:
                    notes.append(
                        f"The marker changed '{name}' from {exercise.score:g} to {score:g}."
                    )
                exercises[name] = replace(
                    exercise, score=score, comment=mark.comment, rubric=rubric
                )
            elif answer := written.get(name):
                written[name] = replace(
                    answer, score=mark.total(answer.score), comment=mark.comment, rubric=rubric
                )
            elif result.given_mark is not None:
                entered = "" if mark.score is None else f" Its mark of {mark.score:g} is not added."
                notes.append(f"The marker on '{name}': {mark.comment or 'no comment.'}{entered}")
        for name, mark in {old.name: old.mark for old in self.set_aside}.items():
            if name not in self.standing and name in exercises | written:
                notes.append(
                    f"The answer to '{name}' has changed, so the {mark} given to the earlier one "
                    "no longer counts."
                    + " It is flagged for marking again."
                    * (name in self.doubts)
                )
        return replace(result, exercises=exercises, written=written, notes=tuple(notes))


def read_marks(
    database: sqlite3.Connection, assignment: Assignment, student: str | None
) -> defaultdict[str, Marks]:
    """By student: everyone's, or only that student's."""

    def rows(query: str, column: str) -> sqlite3.Cursor:
        if student is None:
            return database.execute(query, (assignment.name,))
        return database.execute(f"{query} AND {column} = ?", (assignment.name, student))

    marks: defaultdict[str, Marks] = defaultdict(Marks)
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'grade'").fetchone():
        return marks
    graded = {(part.notebook, part.cell): id for id, part in assignment.parts.items()}
    answered = {(part.notebook, part.answer_cell): id for id, part in assignment.parts.items()}

    def dropped_id(who: str, notebook: str, cell: str) -> str | None:
        """The id under which a part that the master no longer has was last graded."""
        query = "SELECT answers FROM autograder_current WHERE assignment = ? AND student = ?"
        (known,) = database.execute(query, (assignment.name, who)).fetchone() or ("{}",)
        ids = f"{notebook}/{cell}", cell, cell.removeprefix(TEST_PREFIX)
        return next((id for id in ids if id in json.loads(known)), None)

    for who, notebook, cell, *entered in sorted(rows(_GRADES, "student_id"), key=_CELL):
        id = graded.get((notebook, cell)) or dropped_id(who, notebook, cell) or cell
        marks[who].standing[id] = Mark(*entered)
    for who, notebook, cell, comment in sorted(rows(_COMMENTS, "student_id"), key=_CELL):
        standing = marks[who].standing
        if id := answered.get((notebook, cell)) or dropped_id(who, notebook, cell):
            standing[id] = replace(standing.get(id, Mark()), comment=comment)
        else:
            marks[who].remarks.append(comment)
    for who, cell, id, answer, *entered in sorted(rows(_SET_ASIDE, "student"), key=itemgetter(2)):
        seen = msgspec.json.decode(answer, type=MarkedAnswer | None)
        marks[who].set_aside.append(SetAside(id, cell, seen, Mark(*entered)))
    ids = {stored_name(part): id for id, part in assignment.parts.items()}

    def own(table: str, columns: str) -> list[tuple]:
        query = f"SELECT student, {columns} FROM autograder_{table} WHERE assignment = ?"
        return rows(query, "student").fetchall() if has_tables(database) else []

    for who, part, comment in own("comment", "part, comment"):
        standing = marks[who].standing
        if part == WHOLE:
            marks[who] = replace(marks[who], overall=comment)
        elif (id := ids.get(part)) and not standing.get(id, Mark()).comment:
            standing[id] = replace(standing.get(id, Mark()), comment=comment)
    doubts = {(who, ids.get(part)): rest for who, part, *rest in own("doubt", "part, doubt, mark")}
    for who in {who for (who,) in rows(_FLAGGED, "student_id")} & marks.keys():
        _add_doubts(marks[who], {id: doubts.get((who, id)) for id in assignment.parts})
    if markings := sorted(own("marking", "rowid, part, answer, marking")):
        rubrics, current = read_rubrics(database, assignment), dict(own("current", "answers"))
        for who, stored in groupby(markings, key=itemgetter(0)):
            answers = msgspec.json.decode(current.get(who, "{}"), type=dict[str, MarkedAnswer])
            latest = {
                id: msgspec.json.decode(marking, type=Marking)
                for *_, part, answer, marking in stored
                if (id := ids.get(part)) in answers
                and MarkedAnswer(answer, 0, None).is_same_as(answers[id])
            }
            for id, marking in latest.items():
                _add_marking(marks[who], id, marking, rubrics[id], answers[id])
    return marks


def _add_doubts(marks: Marks, stored: Mapping[str, list[str] | None]) -> None:
    """For a student whom formgrader shows as flagged. A doubt ends when its mark is changed."""
    changed = {old.name for old in marks.set_aside} - marks.standing.keys()
    for id, found in stored.items():
        # Release 1.0 stored no doubts, but that of a changed answer can be worked out.
        doubt, mark = found or (_CHANGED * (id in changed), Mark().fingerprint)
        if doubt and mark == marks.standing.get(id, Mark()).fingerprint:
            marks.doubts[id] = doubt


def _add_marking(
    marks: Marks, id: str, marking: Marking, rubric: Rubric, seen: MarkedAnswer
) -> None:
    if marking.score != marks.standing.get(id, Mark()).score:
        return  # formgrader or a regrade has changed the mark since
    score = rubric.score(marking.items, marking.adjustment, seen.max_score, seen.score)
    if marking.items and score != marking.score:  # the rubric changed while it was set aside
        marking = replace(marking, items=(), adjustment=0.0)
        if marking.score is not None:
            doubt = f"its rubric items no longer come to the marker's {marking.score:g}"
            marks.doubts.setdefault(id, doubt)
    marks.markings[id], marks.rubrics[id] = marking, rubric.lines(marking.items) or marking.scaled


def scores_digest(database: sqlite3.Connection, assignment: str, student: str) -> str:
    """A digest of the automatic scores in nbgrader's tables, which stock nbgrader can overwrite."""
    rows = database.execute(f"{_SCORES} AND student_id = ?", (assignment, student))
    return digest([(who, cell, score) for who, _, cell, score in sorted(rows, key=_CELL)])


@dataclass(frozen=True)
class CarriedMarks:
    standing: dict[str, Mark]
    outdated: dict[str, Mark]  # to be set aside
    restored: list[SetAside]
    doubts: dict[str, str]  # by part: why a marker should look at it again


def carry_over(
    marks: Marks,
    before: Mapping[str, MarkedAnswer],
    now: Mapping[str, MarkedAnswer],
    *,
    keeps_comments: bool = False,
) -> CarriedMarks:
    """Decide which manual marks stand after a regrade, given the answers before it and now.

    A mark belongs to the answer that it was given to: it is set aside if that answer has changed,
    and restored if that answer is back. `keeps_comments` is for unchanged work whose total the
    instructor gives or takes back: its scores go, but what was said about it is still true.
    """
    standing, outdated, restored, doubts = {}, {}, [], {}
    for name, mark in marks.standing.items():
        # An id gains its notebook's name when the assignment gains a second notebook.
        was, seen = before.get(name) or before.get(name.rpartition("/")[2]), now.get(name)
        if not (was and seen and was.is_same_as(seen)):
            outdated[name] = mark
            continue
        standing[name] = _rescaled(mark, was, seen)
        is_reweighted = was.max_score != seen.max_score
        if is_reweighted and mark.score == 0 and was.max_score:
            # Zero stays zero, so only a change in the checks' verdict is worth a look.
            expected = _rescaled(Mark(was.score), was, seen).score
            if not seen.score or round(seen.score, 2) == expected:
                continue
        if mark.score is not None and is_reweighted:
            doubts[name] = (
                f"the marker's {mark.score:g} of {was.max_score:g} is now "
                f"{standing[name].score:g} of {seen.max_score:g}"
            )
        elif mark.score is not None and seen.score not in (was.score, mark.score, None):
            doubts[name] = f"the checks now give {seen.score:g}; the marker's {mark.score:g} stands"
    for old in reversed(marks.set_aside):
        seen = now.get(old.name)
        if old.name not in standing and old.seen and seen and old.seen.is_same_as(seen):
            standing[old.name] = _rescaled(old.mark, old.seen, seen)
            restored.append(old)
    for name, mark in list(outdated.items()) if keeps_comments else ():
        if mark.comment:
            standing[name] = replace(standing.get(name, Mark()), comment=mark.comment)
        if mark == Mark(comment=mark.comment):
            del outdated[name]
    doubts |= {name: _CHANGED for name in outdated if name in now and name not in standing}
    return CarriedMarks(standing, outdated, restored, doubts)


def fingerprints(
    master: Master, work: Work, program: Program, written: Mapping[str, str | None]
) -> dict[str, str | None]:
    """A digest of each answer, with the imports and helpers that it needs. None if not found."""
    texts = {master.manual[cell].id: answer for cell, answer in written.items()}
    above = written_for(in_order(work, master), master) if master.tests else {}
    for cell, test in master.tests.items():
        texts[test.id] = "\n".join(answer.source for answer in above.get(cell, ()))
    for name in master.exercises:
        needed = program.needed_by(name, master.exercises.keys() - {name})
        texts[name] = "\n".join([program.code(name), *(statement.source for statement in needed)])
    digests: dict[str, str | None] = dict.fromkeys(texts)
    prose = {part.id for part in master.manual.values() if part.kind != "code"}
    for id, text in texts.items():
        if text is not None:
            pictured = with_pictures(text, work)
            digests[id] = (
                digest([line.rstrip() for line in text.strip().split("\n")])
                + (f"+{digest(pictured)}" if pictured != text else "")
                + f"~{digest(without_spacing(pictured, is_code=id not in prose))}"
            )
    return digests


def without_spacing(text: str, *, is_code: bool) -> str:
    """The same for two answers that differ only in white space that means nothing."""
    if not is_code and "```" not in text:
        return " ".join(text.split())
    lines = [line.expandtabs() for line in text.strip().split("\n") if line.strip()]
    indents = [len(line) - len(line.lstrip()) for line in lines]
    depths = {indent: depth for depth, indent in enumerate(sorted(set(indents)))}
    return "\n".join(
        f"{depths[indent]} {' '.join(_TOKEN.findall(line.rstrip()))}"
        for indent, line in zip(indents, lines, strict=True)
    )


def marked_answers(
    result: Result, answers: Mapping[str, str | None], work: str
) -> dict[str, MarkedAnswer]:
    # An answer that could not be picked out was marked by reading the whole file.
    parts = (result.exercises | result.written).items()
    return {
        name: MarkedAnswer(answers[name] or work, part.max_score, part.score)
        for name, part in parts
    }


def answers_under_nbgrader(
    assignment: Assignment, student: str, whole_work: str
) -> dict[str, MarkedAnswer]:
    """The answers that a marker saw, for a student whom stock nbgrader graded first."""
    answers: dict[str, str | None] = {}
    for master in assignment.graded_masters:
        path = assignment.course.autograded_notebook(student, assignment.name, master.name)
        with suppress(FileNotFoundError, ValueError, NeedsReview):
            work = Work(path.name, cells_of(json.loads(path.read_bytes())))
            work = with_current_points(work, master)
            written, _ = written_answers(work, master)
            answers |= fingerprints(master, work, Program(work, master), written)
    # Where no answer can be picked out, stock nbgrader's marker read the file that is there now.
    return {
        id: MarkedAnswer(answer or whole_work, assignment.parts[id].points, None)
        for id, answer in answers.items()
    }


def _rescaled(mark: Mark, was: MarkedAnswer, now: MarkedAnswer) -> Mark:
    if mark.score is None or was.max_score in (0, now.max_score):
        return mark
    return replace(mark, score=round(mark.score * now.max_score / was.max_score, 2))
