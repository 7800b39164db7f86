"""Marking in a spreadsheet. Each row's `code` says whose answer it is, and what its marker saw."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.classlist.sheets import Sheet, as_number, as_text, heading, read_sheet
from autograder.desk.commands import checked_comment, number
from autograder.desk.piles import Piles
from autograder.desk.showing import blocks_of
from autograder.errors import CourseError
from autograder.files import digest, write_private
from autograder.gradebook.ledger import Answer, Entry, Ledger
from autograder.gradebook.rubrics import ManualScore
from autograder.prose import without_pictures

_COLUMNS = "question", "student", "answer", "score", "comment", "out of", "code"
_NEEDED = "question", "student", "score", "comment", "code"
_CELL_CHARACTERS = 30_000  # Excel's limit is 32,767
_FAULTS_SHOWN = 10
_CODE = re.compile(r"r([0-9a-f]{12})-([0-9a-f]{8})-([0-9a-f]{8})-([0-9a-f]{8})")
_GUARD = re.compile(r"^'(?=\s*[-=+@])")
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")
_NUMBER_OR_DATE = re.compile(r"[\d.,E+/: -]+|[^\W\d]{3,4}[-. ]+\d+|\d+[-. ]+[^\W\d]{3,4}")


def write_sheet(ledger: Ledger, path: Path) -> int:
    """Write every manually marked answer as a row of a CSV file, and return how many there are.

    Raise CourseError if the file is there, and may hold marks that have not been read.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise CourseError(f"The sheet is a CSV file. Name it {path.with_suffix('.csv').name}.")
    if path.exists() and path.stat().st_size and _holds_unread_work(ledger, path):
        raise CourseError(
            f"{path} is there already, and may hold marks that have not been read. "
            "Read it with --read, delete it, or choose another name."
        )
    piles, rows = Piles(ledger), [list(_COLUMNS)]
    for part in ledger.assignment.manual:
        for pile in piles.of(part).piles:
            text = _answer_cell(ledger, pile.first)
            rows += [
                [
                    *(as_text(part), as_text(one.student), text, as_number(one.score)),
                    *(as_text(one.entry.comment), as_number(one.seen.max_score)),
                    "r" + "-".join([_key(ledger, one), *_state(one)]),
                ]
                for one in pile.answers
            ]
    write_private(path, Sheet(path.name, rows, newline="\r\n", has_bom=True).as_text())
    return len(rows) - 1


def read_marks(ledger: Ledger, path: Path, marker: str) -> int:
    """Store the scores and comments that were edited in a sheet, and return how many rows had one.

    If any row has a fault, store nothing and raise CourseError.
    """
    with ledger.writing():
        if changes := _changes(ledger, path, marker):
            ledger.give(marker, changes)
    return len(changes)


def _holds_unread_work(ledger: Ledger, path: Path) -> bool:
    try:
        return bool(_changes(ledger, path, ""))
    except CourseError:
        return True


def _changes(ledger: Ledger, path: Path, marker: str) -> list[tuple[Answer, Entry]]:
    """Return each answer whose row was edited, with its new entry. Raise CourseError on faults."""
    answers = {
        _key(ledger, one): one
        for part in ledger.assignment.manual
        for one in ledger.answers[part].values()
    }
    changes, faults = [], []
    seen: dict[str, tuple[int, dict[str, str]]] = {}
    for line, cells in _rows(path):
        try:
            if not (code := _CODE.fullmatch(cells["code"])):
                raise CourseError("Its code is missing or damaged.")
            first, earlier = seen.setdefault(code[1], (line, cells))
            if earlier != cells:
                raise CourseError(f"It is for the same answer as row {first}, and differs from it.")
            answer = answers.get(code[1])
            source = digest(path.resolve(), marker, code[0])
            if first == line and (entry := _entry(answer, cells, code.groups()[1:], source)):
                assert answer
                changes.append((answer, entry))
        except CourseError as fault:
            faults.append(f"Row {line}: {fault}")
    if faults:
        lines = [f"Nothing of {path} was read.", *faults[:_FAULTS_SHOWN]]
        if len(faults) > _FAULTS_SHOWN:
            lines.append(f"Further rows with faults: {len(faults) - _FAULTS_SHOWN}.")
        raise CourseError("\n".join(lines))
    return changes


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    sheet = read_sheet(path, lambda row: bool(row) + len({*map(heading, row)} & {*_COLUMNS}))
    header = [heading(text) for text in sheet.header]
    for name in _NEEDED:
        if header.count(name) != 1:
            raise CourseError(
                f"{path} needs one column '{name}', and has {header.count(name)}. "
                "Begin with a sheet that --sheet has written, and keep its columns."
            )
    for row in range(sheet.header_row + 1, len(sheet.rows)):
        cells = {name: sheet.cell(row, header.index(name)) for name in _NEEDED}
        if any(cells.values()):
            yield row + 1, cells


def _entry(
    answer: Answer | None, cells: dict[str, str], written: Sequence[str], source: str
) -> Entry | None:
    """Return the score and comment that a row's `cells` ask for, or None if nothing changes.

    `written` is the answer's `_state` when the sheet was written, and `source` a digest of the
    file, the marker and the row's code. Raise CourseError if the row has a fault, or if the answer
    or its mark has changed since.
    """
    score = number(cells["score"]) if cells["score"] else None
    comment = checked_comment(_GUARD.sub("", cells["comment"])).replace("\r\n", "\n")
    if _FORMULA_ERROR.fullmatch(comment):
        raise CourseError(f"The spreadsheet took the comment for a formula, and made it {comment}.")
    if answer and comment == _saved_as_western(answer.entry.comment):
        comment = answer.entry.comment
    typed = _mark_state(score, comment)
    if typed == tuple(written[1:]):
        return None
    if answer is None:
        raise CourseError("It is of another assignment, or its student's answer no longer counts.")
    for column, original in ("question", answer.part), ("student", answer.student):
        if not _could_be(cells[column], original):
            raise CourseError(f"Its code is for the {column} '{original}', not '{cells[column]}'.")
    now, most = _state(answer), answer.seen.max_score
    if now[0] != written[0]:
        raise CourseError("The answer or its points have changed since the sheet was written.")
    is_ours = answer.entry.marking.sheet_row == digest(source, now[1:])  # from an earlier reading
    edited = [new != old or is_ours for new, old in zip(typed, written[1:], strict=True)]
    wanted = [
        new if is_so else kept for new, kept, is_so in zip(typed, now[1:], edited, strict=True)
    ]
    if tuple(wanted) == now[1:]:
        return None
    for new, old, current in zip(wanted, written[1:], now[1:], strict=True):
        if current not in (new, old) and not is_ours:
            who = answer.entry.marking.marker or "Somebody"
            raise CourseError(f"{who} has marked this since the sheet was written.")
    if wanted[1] == now[2]:
        comment = answer.entry.comment
    # A row that holds somebody else's score or comment is not ours to read over later.
    row = digest(source, typed) if tuple(wanted) == typed else ""
    if wanted[0] == now[1]:
        return Entry(replace(answer.entry.marking, sheet_row=row), comment, answer.entry.doubt)
    if score is not None and not 0 <= score <= most:
        raise CourseError(f"The score must be between 0 and {most:g}, not {score:g}.")
    return Entry(ManualScore(score, sheet_row=row), comment)


def _key(ledger: Ledger, answer: Answer) -> str:
    return digest(ledger.assignment.name, answer.part, answer.student)[:12]


def _state(answer: Answer) -> tuple[str, ...]:
    """Return three short digests: of the answer with its points, its score, and its comment."""
    seen = digest(answer.seen.answer, answer.seen.max_score)[:8]
    return seen, *_mark_state(answer.score, answer.entry.comment)


def _mark_state(score: float | None, comment: str) -> tuple[str, str]:
    return digest(as_number(score))[:8], digest(_GUARD.sub("", as_text(comment)).split())[:8]


def _saved_as_western(comment: str) -> str:
    """Return a comment as Excel's plain "CSV" saves it, with ? for what it cannot store."""
    return " ".join(comment.split()).encode("cp1252", "replace").decode("cp1252")


def _could_be(cell: str, original: str) -> bool:
    """Return whether a cell may be what a spreadsheet made of the text `original`.

    A spreadsheet turns 007 into 7, 1-2 into a date, and other scripts into question marks.
    """
    return (
        _GUARD.sub("", cell).casefold() == original.casefold()
        or not original.isascii()
        or bool(re.search(r"\d", original) and _NUMBER_OR_DATE.fullmatch(cell))
    )


def _answer_cell(ledger: Ledger, answer: Answer) -> str:
    blocks = blocks_of(ledger.assignment, answer)
    text = "\n".join(f"[{b.text}]" if b.kind == "remark" else b.text for b in blocks)
    text = re.sub(r"!\[\]\(picture:\d+\)|picture:\d+", "[a picture]", without_pictures(text)[0])
    # With another separator, a spreadsheet begins a cell at each line and after each semicolon.
    lines = (";".join(map(_piece, line.split(";"))) for line in text.expandtabs().split("\n"))
    text = "\n".join(lines)
    if len(text) > _CELL_CHARACTERS:
        return f"{text[:_CELL_CHARACTERS]}\n[The rest is cut. Read it at the desk.]"
    return text


def _piece(text: str) -> str:
    return f"'{as_text(text)}" if re.match(r'\s*"[\s"]*[-=+@]', text) else as_text(text)
