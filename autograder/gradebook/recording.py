"""Storing an automatic result in the log, with the marks that it brings into force."""

from collections.abc import Iterator, Mapping
from datetime import UTC
from itertools import chain

import msgspec

from autograder.classlist.submissions import Submission
from autograder.gradebook.answers import answers_in, with_known_keys
from autograder.gradebook.database import new_id
from autograder.gradebook.formgrader import edits, rows_for
from autograder.gradebook.log import FORMGRADER, Event, Recorded, ScoreGiven, SeenAnswer
from autograder.gradebook.marks import AnswerMark, StudentMarks, marks_from
from autograder.gradebook.records import Records, Standing
from autograder.gradebook.rubrics import ManualScore
from autograder.gradebook.works import WorkId
from autograder.results import Result
from autograder.submission.fingerprints import fingerprints_under_nbgrader

Credit = tuple[SeenAnswer, AnswerMark]
_INERT = str.maketrans("<>\"'", "‹›”’")


class Recorder:
    """Writes results to the gradebook. Call its methods inside `Records.transaction`."""

    def __init__(self, records: Records) -> None:
        self._records, self._sql = records, records.database.execute
        self._name, self._numbers = records.assignment.name, records.numbers()
        self._credits: tuple[object, list[Credit]] = None, []

    def record(
        self,
        result: Result,
        texts: Mapping[str, str | None],
        copies: Mapping[str, str],
        submission: Submission,
        work: WorkId,
        why: str = "",
    ) -> tuple[StudentMarks, StudentMarks]:
        """Store a student's automatic result, and return their manual marks before and after.

        `texts` are the digests of the answers' texts, and `copies` the marker's copies by notebook.
        """
        records, student = self._records, result.student
        self._enrol(submission, has_rows=result.status == "graded")
        answers = answers_in(records.assignment, self._numbers, result, texts, copies, work)
        if not (before := records.take_in(student).get(student)):
            self._adopt_nbgraders_marks(student, answers)
        events = records.log.where("student = ?", student)
        earlier = records.automatic_result(student)
        answers = with_known_keys(answers, events, result, earlier)
        if before and earlier == result:
            stored = before.recorded.result
        else:
            row = (msgspec.json.encode(result).decode(),)
            stored = self._sql("INSERT INTO autograder_result VALUES (NULL, ?)", row).lastrowid or 0
        has_parts = bool(result.exercises or result.written)
        recorded = Recorded(stored, result.status, has_parts, answers)
        if not before or recorded != before.recorded:
            owed = self._owed(student, recorded, events) if recorded.is_markable else ()
            make_current(records, Event(student, 0, recorded, why=why), before, *owed)
        note_state(records, student, work.name, records.stamp, "")
        return before.marks if before else StudentMarks(), records.publish([student])[student]

    def _owed(self, student: str, recorded: Recorded, events: list[Event]) -> Iterator[Event]:
        """Yield a flag for each newly named mistake for which a marker overruled the checks.

        The marker gave somebody else another score for it, which this student may be owed too.
        """
        earlier = [e.body for e in events if isinstance(e.body, Recorded) and e.body.is_markable]
        known = {(seen.answer, seen.mistakes) for one in earlier for seen in one.answers.values()}
        marked = {(e.part, e.body.seen.answer) for e in events if isinstance(e.body, ScoreGiven)}
        for seen in recorded.answers.values():
            is_new = (seen.answer, seen.mistakes) not in known
            if not (seen.mistakes and is_new) or (seen.part, seen.answer) in marked:
                continue
            version = self._sql("PRAGMA data_version").fetchone()
            if self._credits[0] != version:  # a desk may be open
                self._credits = version, credits(self._records.standings())
            if mark := credit_for(seen, self._credits[1]):
                doubt = f"a marker gave {mark.score:g} for this mistake, the checks {seen.score:g}"
                yield Event(student, seen.part, ScoreGiven(seen, ManualScore(), doubt=doubt))

    def _adopt_nbgraders_marks(self, student: str, answers: Mapping[str, SeenAnswer]) -> None:
        """Put in the log the marks of a student whom stock nbgrader graded first."""
        records = self._records
        found = records.tables.read(student)[student]
        if not found.has_marks:
            return
        empty = rows_for(Recorded(0, "missing", False, dict(answers)), StudentMarks())
        texts = fingerprints_under_nbgrader(records.assignment, student)
        marked = {}
        for id, now in answers.items():
            score = found.grades[now.part].auto_score if now.part in found.grades else None
            # Where no answer can be picked out, nbgrader's marker read the file that is there now.
            text = texts.get(id) or now.text
            is_same = id in texts and text == now.text
            other = SeenAnswer(now.part, f"nbgrader:{text}", now.max_score, text=text, ran=None)
            marked[id] = msgspec.structs.replace(now if is_same else other, score=score)
        given = edits(student, found, empty, marked, StudentMarks())
        records.log.append([event._replace(who=FORMGRADER) for event in given])

    def _enrol(self, submission: Submission, *, has_rows: bool) -> None:
        """Enter the student in nbgrader's tables, and with `has_rows` their submission too."""
        # Formgrader puts names into its pages as HTML.
        name, email = (text.translate(_INERT) for text in (submission.name, submission.email))
        # It shows "LAST, FIRST", with "None" for a first name that is null.
        last, comma, first = name.partition(", ")
        if not comma:
            first, _, last = name.rpartition(" ")
        self._sql(
            """INSERT INTO student (id, email) VALUES (?1, ?2)
               ON CONFLICT (id) DO UPDATE SET email = coalesce(?2, email)""",
            (submission.student, email or None),
        )
        if name:  # only a roster overrules a whole name that is there
            self._sql(
                """UPDATE student SET first_name = ?, last_name = ?
                   WHERE id = ? AND (? OR coalesce(first_name, '') = '')""",
                (first, last, submission.student, bool(submission.listed)),
            )
        if has_rows:
            time = submission.submitted_at
            stamp = time and f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
            self._sql(
                """INSERT INTO submitted_assignment
                   SELECT ?1, id, ?2, ?3, NULL FROM assignment WHERE name = ?4
                   ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = ?3""",
                (new_id(), submission.student, stamp, self._name),
            )


def foreseen(
    records: Records,
    numbers: Mapping[str, int],
    result: Result,
    texts: Mapping[str, str | None],
    copies: Mapping[str, str],
    work: WorkId,
) -> StudentMarks:
    """Return the manual marks that would stand if the result were recorded. It writes nothing."""
    student = result.student
    events = records.log.where("student = ?", student) + records.standings(student)[student].edits
    answers = answers_in(records.assignment, numbers, result, texts, copies, work)
    answers = with_known_keys(answers, events, result, records.automatic_result(student))
    recorded = Recorded(0, result.status, bool(result.exercises or result.written), answers)
    return marks_from(events, recorded, records.rubrics())


def make_current(records: Records, event: Event, before: Standing | None, *flags: Event) -> None:
    """Store a result's event, with any `flags`, and make it the student's current result.

    Call `note_state` next.
    """
    assert isinstance(event.body, Recorded)
    id = records.log.append([event, *flags])
    records.database.execute(
        """INSERT INTO autograder_current VALUES (?1, ?2, ?3, ?4, '', '', '', 0)
           ON CONFLICT (assignment, student) DO UPDATE SET event = ?3, result = ?4""",
        (records.assignment.name, event.student, id, event.body.result),
    )
    if before:
        shown = {(seen.part, seen.answer, seen.max_score) for seen in event.body.answers.values()}
        found = records.tables.read(event.student)[event.student]
        for seen in before.recorded.answers.values():
            if (seen.part, seen.answer, seen.max_score) not in shown:
                records.tables.renew(found, seen.part)


def note_state(records: Records, student: str, work: str, stamp: str, inputs: str) -> None:
    """Store what a student's current result was made from, as `Records.states` returns it."""
    records.database.execute(
        """UPDATE autograder_current SET work = ?, stamp = ?, inputs = ?
           WHERE assignment = ? AND student = ?""",
        (work, stamp, inputs, records.assignment.name, student),
    )


def credits(standings: Mapping[str, Standing]) -> list[Credit]:
    """Return the marks by which people overruled the checks on a named mistake, latest first."""
    found: list[Credit] = []
    for one in standings.values():
        for id, mark in one.marks.standing.items():
            found.append((one.recorded.answers[id], mark))
            if mark.earlier:
                found.append((mark.earlier.seen, mark.earlier.mark))
    given = [(seen, m) for seen, m in found if seen.mistakes and m.score not in (None, seen.score)]
    return sorted(given, key=lambda credit: credit[1].marking.at, reverse=True)


def credit_for(seen: SeenAnswer, given: list[Credit]) -> AnswerMark | None:
    """Return a mark of those `given` for this answer's mistakes, or else for some of them.

    Return None unless one differs from the answer's automatic score.
    """
    fitting = [
        (old, mark) for old, mark in given if old.part == seen.part and mark.score != seen.score
    ]
    same = (mark for old, mark in fitting if old.mistakes == seen.mistakes)
    some = (mark for old, mark in fitting if set(old.mistakes) <= set(seen.mistakes))
    return next(chain(same, some), None)
