"""Listing what was handed in: through folders and zips, and past what systems leave behind."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.archives import Allowance, File, files_in_zip
from autograder.intake.refusals import CLEAR_OUTPUTS, HAND_IN_THE_NOTEBOOK, past_limit
from autograder.intake.syntax import markdown

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "venv", "timestamp.txt"}
_CHECKPOINTS = ".ipynb_checkpoints"
_WORK_SUFFIXES = {".ipynb", ".py", ".json", ".txt", "", *markdown.SUFFIXES}


def files_at(path: Path) -> list[File]:
    """The files at `path` in the order of their names, with zips replaced by what they hold."""
    allowance = Allowance()
    try:
        files = _in_folder(path, allowance) if path.is_dir() else [_on_disk(path, path.name)]
        return sorted(_unpacked(files, allowance, depth=1), key=lambda file: file.name)
    except OSError as error:
        raise NeedsReview(f"'{path.name}' cannot be read: {error.strerror}.") from None


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def is_checkpoint(name: str) -> bool:
    return _CHECKPOINTS in name.split("/")


def may_be_work(name: str) -> bool:
    return suffix_of(name) in _WORK_SUFFIXES or ".ipynb" in posixpath.basename(name).lower()


def within(limit: int, file: File) -> File:
    if file.size > limit:
        remedy = CLEAR_OUTPUTS if suffix_of(file.name) == ".ipynb" else HAND_IN_THE_NOTEBOOK
        raise past_limit(file.name, f"size limit of {limit // limits.MB} MB", remedy)
    return file


def _is_clutter(part: str) -> bool:
    return part in _CLUTTER or (part.startswith(".") and part != _CHECKPOINTS)


def _on_disk(path: Path, name: str) -> File:
    # A name that is not UTF-8 could be neither stored nor printed.
    name = name.encode(errors="replace").decode()
    return File(name, path.stat().st_size, partial(_read, path, name))


def _read(path: Path, name: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise NeedsReview(f"'{name}' cannot be read: {error.strerror}.") from None


def _in_folder(root: Path, allowance: Allowance) -> Iterator[File]:
    folders = [root]
    while folders:
        for path in folders.pop().iterdir():
            allowance.spend(root.name, 1)
            if _is_clutter(path.name):
                continue
            name = path.relative_to(root).as_posix()
            if path.is_symlink():
                if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
                    raise NeedsReview(
                        f"{name!r} is a link that leaves the submission. {HAND_IN_THE_NOTEBOOK}"
                    )
            elif path.is_dir():
                folders.append(path)
            elif path.is_file():
                yield _on_disk(path, name)


def _unpacked(files: Iterable[File], allowance: Allowance, depth: int) -> Iterator[File]:
    for file in files:
        if suffix_of(file.name) != ".zip":
            yield file
            continue
        if depth > limits.ARCHIVE_DEPTH:
            limit = f"nesting limit of {limits.ARCHIVE_DEPTH} zips inside one another"
            raise past_limit(file.name, limit, HAND_IN_THE_NOTEBOOK)
        inside = files_in_zip(file.name, within(limits.ARCHIVE_BYTES, file).read(), allowance)
        start = len(file.name) + 1
        kept = (f for f in inside if not any(map(_is_clutter, f.name[start:].split("/"))))
        yield from _unpacked(kept, allowance, depth + 1)
