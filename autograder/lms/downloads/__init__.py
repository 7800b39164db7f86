"""Recognising which system made a download, and sorting its files by who handed them in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.lms.downloads import blackboard, brightspace, canvas, gradescope, moodle, plain
from autograder.lms.downloads.entries import Entry, entries_of, file_entry, text_of
from autograder.lms.downloads.hand_in import HandIn

_READERS = (gradescope.read, moodle.read, blackboard.read, brightspace.read, canvas.read)
_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints"}
_INDEXES = {"index.html", gradescope.METADATA}
_MAX_WRAPPERS = 4


@dataclass(frozen=True)
class Download:
    name: str
    hand_ins: list[HandIn]
    strays: list[Entry]  # files that belong to nobody

    @property
    def system(self) -> str:
        return self.hand_ins[0].receipt.system if self.hand_ins else plain.SYSTEM


@contextmanager
def open_download(path: Path, assignment: str) -> Iterator[Download]:
    with entries_of(path) as everything:
        entries = [entry for entry in everything if entry.parts[0] not in _CLUTTER]
        hand_ins = _from_an_lms(entries)
        if not hand_ins and path.is_file() and _is_one_students(entries, assignment):
            sender = file_entry(path)
            entries, hand_ins = [sender], plain.read([sender], assignment)
        elif not hand_ins:
            hand_ins = _from_folders(path, entries, assignment)
        claimed = {file.read for hand_in in hand_ins for file in hand_in.files}
        strays = [
            entry
            for entry in entries
            if entry.read not in claimed and entry.parts[-1] not in _CLUTTER | _INDEXES
        ]
        yield Download(text_of(path.name), hand_ins, strays)


def _from_an_lms(entries: list[Entry]) -> list[HandIn]:
    """Look at the top, then inside any single folder that encloses the rest."""
    hand_ins = _best_reading(entries)
    for _ in range(_MAX_WRAPPERS):
        if hand_ins or len(_folders(entries)) != 1:
            break
        beside = len(_notebooks([entry for entry in entries if len(entry.parts) == 1]))
        entries = _inside(entries)
        hand_ins = _best_reading(entries)
        # One student's own folder can hold a name that looks like an LMS's.
        is_canvas = any(hand_in.receipt.system == canvas.SYSTEM for hand_in in hand_ins)
        if hand_ins and len(hand_ins) <= max(beside, is_canvas):
            return []
    return hand_ins


def _best_reading(entries: list[Entry]) -> list[HandIn]:
    return max((read(entries) for read in _READERS), key=_files_claimed)


def _from_folders(path: Path, entries: list[Entry], assignment: str) -> list[HandIn]:
    if path.is_dir() and _is_one_students(entries, assignment):
        return [plain.hand_in(text_of(path.resolve().name), entries, assignment)]
    folders = _folders(entries)
    if path.is_file() and len(folders) == 1 and plain.owners(entries) <= folders | {assignment}:
        # Zipping a class's folder puts that folder in the zip.
        inside = _inside(entries)
        if len(plain.owners(_notebooks(inside)) - {assignment}) > 1 or folders == {assignment}:
            entries = inside
    return plain.read([e for e in entries if e.name not in _INDEXES], assignment)


def _is_one_students(entries: list[Entry], assignment: str) -> bool:
    """Whether the only notebook here is the assignment, under its own name."""
    paths = [entry.name.casefold() for entry in _notebooks(entries)]
    name = assignment.casefold()
    return paths in ([f"{name}.ipynb"], [f"{name}/{name}.ipynb"], [f"{name}.py"])


def _notebooks(entries: list[Entry]) -> list[Entry]:
    """The notebooks, or where there is none the scripts."""
    work = [entry for entry in entries if _CLUTTER.isdisjoint(entry.parts)]
    notebooks = [entry for entry in work if entry.name.lower().endswith(".ipynb")]
    return notebooks or [entry for entry in work if entry.name.lower().endswith(".py")]


def _files_claimed(hand_ins: list[HandIn]) -> int:
    return sum(len(hand_in.files) for hand_in in hand_ins)


def _folders(entries: list[Entry]) -> set[str]:
    return {entry.parts[0] for entry in entries if entry.parts[1:]}


def _inside(entries: list[Entry]) -> list[Entry]:
    nested = (entry for entry in entries if entry.parts[1:] and entry.parts[1] not in _CLUTTER)
    return [entry.at(*entry.parts[1:]) for entry in nested]
