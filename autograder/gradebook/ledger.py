"""Giving marks and changing rubrics: each action is stored whole, with its author, for undoing.

It takes no lock on the course. Every change names the state that its author saw, and is refused if
a regrade, formgrader or another marker has changed that since.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import msgspec

from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment
from autograder.errors import CourseError
from autograder.gradebook.database import now
from autograder.gradebook.marks import Mark, MarkedAnswer, Marks, SetAside
from autograder.gradebook.records import Records, Settlement
from autograder.gradebook.rubrics import (
    WHOLE,
    Marking,
    Rubric,
    add_tables,
    read_rubrics,
    stored_name,
)
from autograder.gradebook.writing import MarkWriter
from autograder.results import ExerciseResult, Result, WrittenResult

_CURRENT = """
SELECT student, history_id, answers, work, inputs != '' FROM autograder_current
WHERE assignment = ? ORDER BY student
"""


class Stale(CourseError):
    """What the marker saw is no longer so, and nothing was stored."""


@dataclass(frozen=True)
class Entry:
    """What people have said about one answer."""

    marking: Marking = field(default_factory=Marking)
    comment: str = ""
    doubt: str = ""  # why a regrade asks for a second look


@dataclass(frozen=True)
class Answer:
    part: str  # its id, or WHOLE
    student: str
    seen: MarkedAnswer
    result: ExerciseResult | WrittenResult  # without any manual mark
    entry: Entry
    extra_credit: float | None = None  # from formgrader
    earlier: SetAside | None = None
    has_files: bool = True  # False while a regrade has yet to write the marker's copy

    @property
    def text(self) -> str | None:
        return self.result.answer if isinstance(self.result, WrittenResult) else self.result.code

    @property
    def score(self) -> float | None:
        given = self.entry.marking.score
        return self.seen.score if given is None else given


@dataclass(frozen=True)
class Change:
    part: str
    student: str
    seen: MarkedAnswer
    before: Entry
    after: Entry


@dataclass(frozen=True)
class Action:
    changes: tuple[Change, ...] = ()
    part: str = ""  # whose rubric was changed, from the first to the second
    rubrics: tuple[Rubric, Rubric] | None = None
    settled: str = ""  # the student on whom a decision was changed, from the first to the second
    settlements: tuple[Settlement | None, Settlement | None] = (None, None)


class Ledger:
    """The class's answers and marks. `refresh` brings in what other programs have written."""

    def __init__(self, records: Records) -> None:
        self._records, self._sql = records, records.database.execute
        self._name = records.assignment.name
        add_tables(records.database)
        self._data_version: int | None = None
        self._decoded: dict[int, Result] = {}
        self.results: dict[str, Result] = {}  # without manual marks
        self.result_ids: dict[str, int] = {}
        self.answers: dict[str, dict[str, Answer]] = {}  # by part, then by student
        self.rubrics: dict[str, Rubric] = {}
        self.settled: dict[str, Settlement] = {}
        self.loads = 0  # how often it was read afresh
        self.revisions: dict[str, int] = {}  # by part: how often it has changed since
        self.touched: set[str] = set()  # whose feedback is out of date through our own changes
        self.refresh()

    @property
    def assignment(self) -> Assignment:
        return self._records.assignment

    def refresh(self) -> None:
        if self._sql("PRAGMA data_version").fetchone()[0] == self._data_version:
            return
        with suppress(CourseError):  # the master may be half edited
            self._records.assignment = load_assignment(self.assignment.course, self._name)
        self._sql("SAVEPOINT reading")  # so that all is read as of one moment
        try:
            self._load()
            (self._data_version,) = self._sql("PRAGMA data_version").fetchone()
        finally:
            self._sql("RELEASE reading")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Nobody else writes meanwhile, and all that is done inside is stored, or none of it."""
        written = self._records.database.total_changes
        try:
            with self._records.transaction():
                self.refresh()
                self._writer = MarkWriter(self._records)
                yield
        except BaseException:
            if self._records.database.total_changes != written:
                self._data_version = None
            raise

    def give(self, marker: str, entries: Sequence[tuple[Answer, Entry]]) -> None:
        """Store new entries as one action. Call it inside `writing`, as all that writes."""
        changes, time = [], now()
        for answer, entry in entries:
            most, score = answer.seen.max_score, entry.marking.score
            if score is not None and score != answer.entry.marking.score and not 0 <= score <= most:
                raise CourseError(f"A score must be between 0 and {most:g}, not {score:g}.")
            # A comment does not make somebody else's mark one's own. The log has its author.
            is_kept = entry.marking == answer.entry.marking and score is not None
            marking = entry.marking if is_kept else replace(entry.marking, marker=marker, at=time)
            entry = Entry(marking, entry.comment)
            changes.append(Change(answer.part, answer.student, answer.seen, answer.entry, entry))
            self._store(answer, entry)
        for part in {answer.part for answer, entry in entries if entry.marking.items}:
            self._store_rubric(part, self.rubrics[part])
        self._log(marker, Action(tuple(changes)))

    def change_rubric(self, marker: str, part: str, rubric: Rubric) -> int:
        """Returns how many students' scores it moved."""
        self._log(marker, Action(part=part, rubrics=(self.rubrics[part], rubric)))
        return self._rescore(part, rubric)

    def note_settlement(self, marker: str, student: str, before: Settlement | None) -> None:
        """`autograder settle` stores a decision. This adds who took it, and what it replaced."""
        self._log(marker, Action(settled=student, settlements=(before, self.settled.get(student))))

    def is_still_settled(self, action: Action) -> bool:
        return self.settled.get(action.settled) == action.settlements[1]

    def last_action(self, marker: str) -> tuple[int, Action]:
        query = """SELECT id, action FROM autograder_action
                   WHERE assignment = ? AND marker = ? AND state = 'done' ORDER BY id DESC"""
        if not (row := self._sql(f"{query} LIMIT 1", (self._name, marker)).fetchone()):
            raise CourseError("You have nothing to undo.")
        return row[0], msgspec.json.decode(row[1], type=Action)

    def undo(self, marker: str) -> tuple[Action, str]:
        """Take back the marker's last action. Returns it, and why it had to stay if it did."""
        id, action = self.last_action(marker)
        if action.settled:  # the caller has had it taken back, if that could be done
            is_back = self.settled.get(action.settled) == action.settlements[0]
            obstacle = "" if is_back else "the decision has been changed since"
        elif action.rubrics:
            obstacle = self._undo_rubric(action.part, *action.rubrics)
        else:
            obstacle = self._undo_marks(action.changes)
        state = "overtaken" if obstacle else "undone"
        self._sql("UPDATE autograder_action SET state = ? WHERE id = ?", (state, id))
        return action, obstacle

    def earlier_text(self, answer: Answer) -> str | None:
        """The answer to which the mark that is set aside was given, if it is on record."""
        if not (old := answer.earlier):
            return None
        rows = self._sql(
            """SELECT result FROM autograder_history WHERE assignment = ?1 AND student = ?2
               AND CASE WHEN ?3 THEN id <= ?3 ELSE recorded_at <
                   (SELECT set_aside_at FROM autograder_set_aside WHERE id = ?4) END
               ORDER BY id DESC""",
            (self._name, answer.student, old.seen.history if old.seen else 0, old.id),
        )
        for (text,) in rows.fetchall():
            result = msgspec.json.decode(text, type=Result)
            if answer.part in result.written:
                return result.written[answer.part].answer
            if answer.part in result.exercises:
                return result.exercises[answer.part].code
        return None

    def _load(self) -> None:
        everyone, known = self._records.marks(), self._decoded
        self.rubrics = read_rubrics(self._records.database, self.assignment)
        settlements = self._records.settlements()
        self.answers = {id: {} for id in (*self.assignment.parts, WHOLE)}
        self.results, self._decoded, self.settled = {}, {}, {}
        self.result_ids = self._records.result_ids()
        self.loads += 1
        self.revisions = dict.fromkeys(self.answers, 0)
        for student, history, seen, work, finished in self._sql(_CURRENT, (self._name,)).fetchall():
            result = known.get(history) or self._records.automatic_result(student)
            if result is None or result.status == "missing":
                continue
            self.results[student] = self._decoded[history] = result
            marks, decided = everyone[student], settlements.get(student)
            if decided and decided.work == work and decided != Settlement(work, None, None):
                self.settled[student] = decided
            whole = MarkedAnswer(work, result.max_score, result.score)
            self.answers[WHOLE][student] = Answer(
                WHOLE, student, whole, WrittenResult(result.max_score), Entry(comment=marks.overall)
            )
            if result.status == "graded":
                answers = msgspec.json.decode(seen, type=dict[str, MarkedAnswer])
                self._load_parts(result, answers, marks, bool(finished))

    def _load_parts(
        self, result: Result, seen: Mapping[str, MarkedAnswer], marks: Marks, finished: bool
    ) -> None:
        earlier = {old.name: old for old in marks.set_aside}
        for id, part in (result.exercises | result.written).items():
            if id in self.answers and id in seen:
                mark = marks.standing.get(id, Mark())
                marking = marks.markings.get(id) or Marking(mark.score)
                entry = Entry(marking, mark.comment, marks.doubts.get(id, ""))
                self.answers[id][result.student] = Answer(
                    *(id, result.student, seen[id], part, entry),
                    *(mark.extra_credit, earlier.get(id), finished),
                )

    def _store(self, answer: Answer, entry: Entry) -> None:
        student, writer = answer.student, self._writer
        self.answers[answer.part][student] = replace(answer, entry=entry)
        self.revisions[answer.part] += 1
        self.touched.add(student)
        if answer.part == WHOLE:
            writer.overall_comment(student, entry.comment)
            return
        part = self.assignment.parts[answer.part]
        mark = Mark(entry.marking.score, answer.extra_credit, entry.comment)
        writer.mark(student, part, mark, waits=answer.seen.score is None or bool(entry.doubt))
        writer.marking(student, part, answer.seen, entry.marking)
        if entry.doubt or answer.entry.doubt:
            writer.doubt(student, part, entry.doubt, mark)
            own = (answers[student] for answers in self.answers.values() if student in answers)
            writer.flag(student, any(one.entry.doubt for one in own))

    def _store_rubric(self, part: str, rubric: Rubric) -> None:
        self.rubrics[part] = rubric
        self.revisions[part] += 1
        row = self._name, stored_name(self.assignment.parts[part]), _json(rubric)
        self._sql("INSERT OR REPLACE INTO autograder_rubric VALUES (?, ?, ?)", row)

    def _rescore(self, part: str, rubric: Rubric) -> int:
        old, moved = self.rubrics[part], 0
        self._store_rubric(part, rubric)
        for answer in list(self.answers[part].values()):
            entry, items = self._scored(answer, answer.entry), answer.entry.marking.items
            if entry != answer.entry:
                self._store(answer, entry)
                moved += 1
            elif old.lines(items) != rubric.lines(items):
                self.touched.add(answer.student)
        return moved

    def _scored(self, answer: Answer, entry: Entry) -> Entry:
        """The entry, with the score that its items come to now."""
        if not (marking := entry.marking).items:
            return entry
        score = self.rubrics[answer.part].score(
            marking.items, marking.adjustment, answer.seen.max_score, answer.seen.score
        )
        return replace(entry, marking=replace(marking, score=score))

    def _undo_marks(self, changes: Sequence[Change]) -> str:
        answers = []
        for change in changes:
            answer = self.answers.get(change.part, {}).get(change.student)
            if not (answer and change.seen.is_same_as(answer.seen)):
                return "the student has handed in another answer since"
            if answer.seen.max_score != change.seen.max_score:
                return "the points have changed since"
            after = self._scored(answer, change.after)
            if answer.entry.comment != after.comment or (
                change.part != WHOLE and answer.entry.marking != after.marking
            ):
                return "the mark has been changed since"
            answers.append(answer)
        for answer, change in zip(answers, changes, strict=True):
            self._store(answer, self._scored(answer, change.before))
        return ""

    def _undo_rubric(self, part: str, before: Rubric, after: Rubric) -> str:
        if part not in self.rubrics:
            return "the assignment no longer has that part"
        current = self.rubrics[part]
        items, were = ({item.id: item for item in one.items} for one in (current, before))
        for item in set(after.items) - set(before.items):
            if items.get(item.id) != item:
                return "the item has been changed since"
            given = (answer.entry.marking.items for answer in self.answers[part].values())
            if item.id not in were and any(item.id in ids for ids in given):
                return "somebody has used the item since"
            items[item.id] = were.get(item.id) or replace(item, removed=True)
        start = current.start if before.start == after.start else before.start
        self._rescore(part, replace(current, items=tuple(items.values()), start=start))
        return ""

    def _log(self, marker: str, action: Action) -> None:
        row = self._name, marker, now(), _json(action)
        self._sql("INSERT INTO autograder_action VALUES (NULL, ?, ?, ?, ?, 'done')", row)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
