"""Telling whether a student's folder holds the work that is on record, or other work.

A work's name is the digest of its files' bytes when it was first seen, as in release 1.0. It keeps
that name for as long as its content is the same, whatever appears beside it.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path

import msgspec

from autograder import limits
from autograder.classlist.submissions import Submission
from autograder.files import digest, file_digest
from autograder.gradebook.database import has_table
from autograder.submission.finding import TIMESTAMP, is_checkpoint, is_clutter

_STRAYS_TRIED = 8  # more than these are tried only all together
_NAMES_ON_RECORD = """
SELECT student, work FROM autograder_current WHERE assignment = ?1
UNION SELECT student, work FROM autograder_settlement WHERE assignment = ?1
UNION SELECT student, json_extract(answer, '$.answer') FROM autograder_set_aside
WHERE assignment = ?1
"""


@dataclass(frozen=True)
class WorkId:
    name: str  # what results, settlements and manual marks are tied to
    content: str  # a digest that leaves out what saving or running a notebook changes
    files: str  # a digest of the bytes


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    attachments: object = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


class Works:
    """The names that one assignment's works have on record."""

    def __init__(self, database: sqlite3.Connection, assignment: str) -> None:
        self._database, self._assignment = database, assignment

    def identify(self, one: Submission) -> WorkId:
        folder = one.folder or Path()
        own, strays = _sorted_out(folder) if one.folder else ([], [])
        hashed = _hashed(folder, own)
        content = digest(
            [
                (name, _cells(path) or hashed[path][1])
                for path, (name, _) in hashed.items()
                if path.name != TIMESTAMP
            ],
            one.problem,
        )
        files = digest([*hashed.values()], one.problem)
        if name := self._named.get((one.student, content)):
            return WorkId(name, content, files)
        # Release 1.0 counted stray files too, and we cannot know which of these it saw.
        if strays and (known := self._on_record.get(one.student)) and files not in known:
            for more in _choices([_hashed(folder, _files_at(stray)) for stray in strays]):
                name = digest([entry for _, entry in sorted((hashed | more).items())], one.problem)
                if name in known:
                    return WorkId(name, content, files)
        return WorkId(files, content, files)

    def remember(self, student: str, work: WorkId) -> None:
        row = self._assignment, student, work.content, work.name
        self._database.execute("INSERT OR IGNORE INTO autograder_work VALUES (?, ?, ?, ?)", row)

    @cached_property
    def _named(self) -> dict[tuple[str, str], str]:
        if not has_table(self._database, "autograder_work"):
            return {}
        query = "SELECT student, content, name FROM autograder_work WHERE assignment = ?"
        rows = self._database.execute(query, (self._assignment,))
        return {(student, content): name for student, content, name in rows}

    @cached_property
    def _on_record(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for student, name in self._database.execute(_NAMES_ON_RECORD, (self._assignment,)):
            names.setdefault(student, set()).add(name)
        return names


Hashed = dict[Path, tuple[str, bytes]]


def _sorted_out(root: Path) -> tuple[list[Path], list[Path]]:
    """The student's files, and the files and folders that programs have left among them."""
    own: list[Path] = []
    strays, folders = [], [root]
    while folders:
        for path in folders.pop().glob("*"):
            if path.name != TIMESTAMP and (is_clutter(path.name) or is_checkpoint(path.name)):
                strays.append(path)
            elif not path.is_symlink():
                (folders if path.is_dir() else own).append(path)
    if all(path.name == TIMESTAMP for path in own):  # then a checkpoint is what gets graded
        own += [file for path in strays if is_checkpoint(path.name) for file in _files_at(path)]
    return own, strays


def _files_at(path: Path) -> list[Path]:
    return [] if path.is_symlink() else [path, *path.rglob("*")]


def _hashed(root: Path, paths: list[Path]) -> Hashed:
    hashed = {}
    for path in sorted(paths):
        if path.is_file() and not path.is_symlink():
            try:
                content = file_digest(path)
            except PermissionError:  # reading the submission will say so
                content = b""
            hashed[path] = path.relative_to(root).as_posix(), content
    return hashed


def _cells(path: Path) -> str | None:
    """A digest of what the student wrote in a notebook. None for any other file."""
    if path.suffix != ".ipynb" or path.stat().st_size > limits.FILE_BYTES:
        return None
    try:
        cells = msgspec.json.decode(path.read_bytes(), type=_Notebook).cells
    except (ValueError, RecursionError, PermissionError):
        return None
    written = ((cell, "".join(cell.source)) for cell in cells)
    return digest([(c.cell_type, text, c.attachments or None) for c, text in written if text])


def _choices(strays: list[Hashed]) -> Iterator[Hashed]:
    sizes = range(len(strays), 0, -1) if len(strays) <= _STRAYS_TRIED else [len(strays)]
    for size in sizes:
        for chosen in combinations(strays, size):
            yield {path: entry for stray in chosen for path, entry in stray.items()}
