"""Giving marks, changing rubrics and undoing: each action is one entry in the log.

It takes no lock on the course. Every change names the state that its author saw, and is refused if
a regrade, formgrader or another marker has changed that since.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field, replace

import msgspec

from autograder.assignment.loading import load_assignment
from autograder.assignment.model import Assignment
from autograder.errors import CourseError
from autograder.gradebook.database import now
from autograder.gradebook.history import HistoryStep, history
from autograder.gradebook.log import (
    Commented,
    Event,
    Recorded,
    ScoreGiven,
    SeenAnswer,
    Settlement,
    Undone,
    in_force,
)
from autograder.gradebook.marks import AnswerMark, SetAside, StudentMarks
from autograder.gradebook.recording import Credit, credit_for, credits
from autograder.gradebook.records import Records, Standing
from autograder.gradebook.rubrics import WHOLE, ManualScore, Rubric
from autograder.results import ExerciseResult, Result, WrittenResult


class Stale(CourseError):
    """What the marker saw is no longer so, and nothing was stored."""


@dataclass(frozen=True)
class Entry:
    """What people have given to one answer: a score, a comment, and any doubt about the score."""

    marking: ManualScore = field(default_factory=ManualScore)
    comment: str = ""
    doubt: str = ""  # why it needs a second look


@dataclass(frozen=True)
class Answer:
    """One student's answer to one part, with its automatic result and what people gave it."""

    part: str  # its id, or WHOLE
    student: str
    seen: SeenAnswer
    result: ExerciseResult | WrittenResult  # without any manual mark
    entry: Entry
    extra_credit: float | None = None  # from formgrader
    earlier: SetAside | None = None
    has_files: bool = True  # False while a regrade has yet to write the marker's copy

    @property
    def text(self) -> str | None:
        """The answer's prose or code. It is None if a written answer was not found."""
        return _text(self.result)

    @property
    def score(self) -> float | None:
        """The score that a person gave, or else the automatic one, without extra credit."""
        given = self.entry.marking.score
        return self.seen.score if given is None else given


class Ledger:
    """The class's answers and marks in memory, through which markers give and undo marks.

    `refresh` brings in what other programs have written.
    """

    def __init__(self, records: Records) -> None:
        self._records, self._log = records, records.log
        self._data_version: int | None = None
        self._decoded: dict[int, Result] = {}
        self._standings: dict[str, Standing] = {}
        self._credits: list[Credit] | None = None
        self.results: dict[str, Result] = {}  # without manual marks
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
        """Load everything again if another program has written to the gradebook since."""
        records = self._records
        (version,) = records.database.execute("PRAGMA data_version").fetchone()
        if version == self._data_version:
            return
        with suppress(CourseError):  # the master may be half edited
            records.assignment = load_assignment(self.assignment.course, self.assignment.name)
        with records.transaction(write=False):
            self._load()
        for student in [student for student, one in self._standings.items() if one.edits]:
            records.take_in(student)
        self._data_version = version

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open a transaction for changes, with the ledger brought up to date.

        Nobody else writes meanwhile, and all that is done inside is stored, or none of it.
        """
        written = self._records.database.total_changes
        try:
            with self._records.transaction():
                self.refresh()
                yield
        except BaseException:
            if self._records.database.total_changes != written:
                self._data_version = None
            raise

    def give(self, marker: str, entries: Sequence[tuple[Answer, Entry]]) -> None:
        """Store a new score or comment for each answer, all as one action of the marker's.

        Call it inside `writing`, like every method that writes.
        """
        events, time = [], now()
        for answer, entry in entries:
            old, seen, marking = answer.entry, answer.seen, entry.marking
            if marking.score not in (None, old.marking.score):
                _require_within(marking.score, seen.max_score)
            # A comment does not make somebody else's mark one's own. The log has its author.
            if marking != old.marking:
                marking = replace(marking, marker=marker, at=time)
            if (astuple(marking), entry.doubt) != (astuple(old.marking), old.doubt):
                scored = ScoreGiven(seen, marking, answer.extra_credit, entry.doubt)
                events.append(Event(answer.student, seen.part, scored, marker, marking.reason))
            if entry.comment != old.comment:
                said = Commented(seen, entry.comment)
                events.append(Event(answer.student, seen.part, said, marker))
        for part in {answer.part for answer, entry in entries if entry.marking.items}:
            self._pin_rubric(part)
        self._show(self._records.add(events))

    def set_total(self, marker: str, student: str, total: float | None, reason: str) -> None:
        """Give graded work this total, whatever its parts come to. None takes that back."""
        if not self._standings[student].recorded.is_markable:
            raise CourseError("This work has no marks for its parts, so it needs a decision.")
        answer = self.answers[WHOLE][student]
        marking = ManualScore(total, reason=reason.strip())
        self.give(marker, [(answer, Entry(marking, answer.entry.comment))])

    def change_rubric(self, marker: str, part: str, rubric: Rubric) -> int:
        """Store a part's new rubric, and return how many students' scores it moved."""
        return self._store_rubric(part, Event("", self._pin_rubric(part), rubric, marker))

    def history(self, student: str, part: str) -> list[HistoryStep]:
        """Return all that has happened to one of a student's parts, or to WHOLE, oldest first."""
        return history(self._records, student, self.answers[part][student].seen.part)

    def offered(self, answer: Answer) -> AnswerMark | None:
        """Return a mark to suggest to the marker of this answer, or None.

        It is that of the student's earlier answer. Failing that, a flagged answer is offered the
        mark that others got for the same mistake.
        """
        if answer.earlier and answer.earlier.mark.score is not None:
            return answer.earlier.mark
        if not (answer.entry.doubt and answer.seen.mistakes):
            return None
        if self._credits is None:
            self._credits = credits(self._standings)
        return credit_for(answer.seen, self._credits)

    def earlier_text(self, answer: Answer) -> str | None:
        """Return the text of the student's earlier answer, whose mark is set aside, or None."""
        if not (old := answer.earlier):
            return None
        for event in reversed(self._log.where("student = ? AND kind = 'result'", answer.student)):
            assert isinstance(event.body, Recorded)
            for id, seen in event.body.answers.items():
                if (seen.part, seen.answer) == (old.seen.part, old.seen.answer) and seen.text:
                    result = self._records.stored_result(event.body.result)
                    return _text(result.exercises.get(id) or result.written[id])
        return None

    def last_action(self, marker: str) -> list[Event]:
        """Return the events of the marker's last action that is not yet undone, if any."""
        return self._log.last_action(marker)

    def part_of(self, event: Event) -> str | None:
        """Return the id of the part that an event is about, or None if that part is dropped."""
        ids = {number: id for id, number in self._records.numbers().items() if id in self.rubrics}
        return ids.get(event.part) if event.part else WHOLE

    def obstacle(self, event: Event) -> str:
        """Return why a mark, a comment or a decision cannot be undone, or "" if it can."""
        answer = self.answers.get(self.part_of(event) or WHOLE, {}).get(event.student)
        if answer is None or answer.seen.part != event.part:
            return "that answer no longer counts"
        if isinstance(event.body, Settlement):
            is_other = event.body.work != self._records.states()[event.student].work
        else:
            assert isinstance(event.body, ScoreGiven | Commented)
            is_overall = not event.part and isinstance(event.body, Commented)
            is_other = event.body.seen.answer != answer.seen.answer and not is_overall
        if is_other:
            return "the student has handed in another answer since"
        for later in in_force(self._log.where("student = ? AND id > ?", event.student, event.id)):
            if (later.part, later.kind, later.undoes) == (event.part, event.kind, None):
                return f"the {event.kind} has been changed since"
        return ""

    def undo(self, marker: str, action: Sequence[Event]) -> str:
        """Take an action back and return "", or else return why it has to stay.

        Either way, the marker's next undo goes to the action before it.
        """
        first = action[0]
        if isinstance(first.body, Rubric):
            obstacle = self._undo_rubric(marker, first)
        else:
            obstacle = next(filter(None, map(self.obstacle, action)), "")
        places = dict.fromkeys((event.student, event.part) for event in action)
        undoing = [Event(*at, Undone(obstacle), marker, undoes=first.action) for at in places]
        self._show(self._records.add(undoing))
        return obstacle

    def _load(self) -> None:
        records, known = self._records, self._decoded
        self._standings, self.rubrics = records.standings(), records.rubrics_by_id()
        states, settlements = records.states(), records.settlements()
        self.answers = {id: {} for id in (*self.assignment.parts, WHOLE)}
        self.results, self._decoded, self.settled, self._credits = {}, {}, {}, None
        self.loads += 1
        self.revisions = dict.fromkeys(self.answers, 0)
        for student, standing in sorted(self._standings.items()):
            recorded, state = standing.recorded, states[student]
            if recorded.status == "missing":
                continue
            result = known.get(recorded.result) or records.stored_result(recorded.result)
            self.results[student] = self._decoded[recorded.result] = result
            if (decided := settlements.get((student, state.work))) and decided.decides:
                self.settled[student] = decided
            parts = result.exercises | result.written if result.status == "graded" else {}
            for id, part in (parts | {WHOLE: WrittenResult(result.max_score)}).items():
                if id in self.answers:
                    has_files = bool(state.inputs)
                    self.answers[id][student] = self._answer(student, id, part, has_files)

    def _answer(
        self, student: str, id: str, result: ExerciseResult | WrittenResult, has_files: bool
    ) -> Answer:
        recorded, marks = self._standings[student].recorded, self._standings[student].marks
        seen, mark = recorded.answers[id], marks.of(id)
        if id == WHOLE and recorded.status == "graded":
            seen = msgspec.structs.replace(seen, score=marks.parts_total)
        entry = Entry(mark.marking, mark.comment, mark.doubt)
        return Answer(id, student, seen, result, entry, mark.extra_credit, mark.earlier, has_files)

    def _show(self, published: Mapping[str, StudentMarks]) -> None:
        """Bring the answers in memory up to marks that we have just stored."""
        self._credits = None
        for student, marks in published.items():
            before = self._standings[student]
            self._standings[student] = replace(before, marks=marks)
            self.touched.add(student)
            for id, answers in self.answers.items():
                if student in answers and (id == WHOLE or marks.of(id) != before.marks.of(id)):
                    old = answers[student]
                    answers[student] = self._answer(student, id, old.result, old.has_files)
                    self.revisions[id] += 1

    def _pin_rubric(self, part: str) -> int:
        """Store the part's rubric in the log, unless it is there, and return the part's number.

        From then on the rubric no longer follows the master.
        """
        if not (number := self._records.numbers().get(part)):
            raise Stale("The class is not graded on this part yet. Run 'autograder grade'.")
        if number not in self._records.rubrics():
            self._log.append([Event("", number, self.rubrics[part])])
        return number

    def _store_rubric(self, part: str, event: Event) -> int:
        """Store an event that changes a rubric, and return how many scores it moved."""
        assert isinstance(event.body, Rubric)
        self._log.append([event])
        self.rubrics[part] = event.body
        before = dict(self.answers[part])
        self.revisions[part] += 1
        given = [who for who, one in before.items() if one.entry.marking.items or one.earlier]
        waiting = [who for who, one in self._standings.items() if not one.recorded.is_markable]
        self._show(self._records.publish(given + waiting))
        return sum(self.answers[part][who].score != before[who].score for who in given)

    def _undo_rubric(self, marker: str, event: Event) -> str:
        """Undo a change to a rubric and return "", or else return why it has to stay.

        Only the items that the event changed go back. What others changed since stays.
        """
        if not (part := self.part_of(event)):
            return "the assignment no longer has that part"
        query = "student = '' AND kind = 'rubric' AND part = ? AND id <= ?"
        current = self.rubrics[part]
        versions = self._log.where(query, event.part, event.id)[-2:]  # before the event, and after
        before, after = (
            e.body.scaled_to(current.out_of) for e in versions if isinstance(e.body, Rubric)
        )
        items, were = ({item.id: item for item in one.items} for one in (current, before))
        for item in set(after.items) - set(before.items):
            if items.get(item.id) != item:
                return "the item has been changed since"
            given = (answer.entry.marking.items for answer in self.answers[part].values())
            if item.id not in were and any(item.id in ids for ids in given):
                return "somebody has used the item since"
            items[item.id] = were.get(item.id) or replace(item, removed=True)
        start = current.start if before.start == after.start else before.start
        rubric = replace(current, items=tuple(items.values()), start=start)
        self._store_rubric(part, Event("", event.part, rubric, marker, undoes=event.action))
        return ""


def _text(part: ExerciseResult | WrittenResult) -> str | None:
    return part.answer if isinstance(part, WrittenResult) else part.code


def _require_within(score: float | None, most: float) -> None:
    if score is not None and not 0 <= score <= most:
        raise CourseError(f"A score must be between 0 and {most:g}, not {score:g}.")
