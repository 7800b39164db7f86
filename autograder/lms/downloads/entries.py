"""The files of a download, whether it is a zip, a folder or a single file."""

import lzma
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from autograder.errors import CourseError, NeedsReview

MAX_ENTRIES = 200_000
MAX_TOTAL_BYTES = 50 * 2**30
MAX_DEPTH = 32
_UTF8_FLAG = 0x800
_UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]
    is_link: bool = False

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def at(self, *parts: str) -> "Entry":
        return replace(self, parts=parts)

    def read(self) -> bytes:
        if self.is_link:
            raise NeedsReview(f"'{self.name}' is a link, not a file.")
        if ".." in self.parts:
            raise NeedsReview(f"The path '{self.name}' leaves its folder.")
        if len(self.parts) > MAX_DEPTH:
            raise NeedsReview(f"A file is nested deeper than the limit of {MAX_DEPTH} folders.")
        try:
            with self.open() as file:
                return file.read(self.size + 1)  # a zip can understate a size
        except _UNREADABLE as error:
            raise NeedsReview(f"'{self.name}' cannot be read: {error}") from None


@contextmanager
def entries_of(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield _within_limits(path, _walk(path, ()))
    elif not path.is_file():
        raise CourseError(f"There is no file or folder {path}.")
    elif path.suffix.lower() == ".zip" or (not path.suffix and zipfile.is_zipfile(path)):
        try:
            archive = zipfile.ZipFile(path)
        except _UNREADABLE as error:
            raise CourseError(f"{path} is not a whole zip ({error}). Download it again.") from None
        with archive:
            yield _within_limits(path, _members(archive))
    else:
        yield [file_entry(path)]


def file_entry(path: Path) -> Entry:
    return Entry((text_of(path.name),), path.stat().st_size, partial(open, path, "rb"))


def text_of(name: str) -> str:
    """A name from the file system, spelled the same on every system."""
    return _decoded(os.fsencode(name))


def _decoded(name: bytes) -> str:
    return unicodedata.normalize("NFC", name.decode(errors="replace"))


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        parts, status = (*above, text_of(path.name)), path.lstat()
        if stat.S_ISDIR(status.st_mode) and len(parts) <= MAX_DEPTH:
            yield from _walk(path, parts)
        else:
            is_link = not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))
            yield Entry(parts, status.st_size, partial(open, path, "rb"), is_link)


def _members(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        # Many programs write UTF-8 without saying so, and zipfile then takes it for code page 437.
        name = _decoded(
            member.filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
        )
        name = name.replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if parts and not name.endswith("/"):
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            yield Entry(parts, member.file_size, partial(archive.open, member), is_link)


def _within_limits(path: Path, entries: Iterator[Entry]) -> list[Entry]:
    listed = []
    for entry in entries:
        listed.append(entry)
        if len(listed) > MAX_ENTRIES:
            raise CourseError(f"{path} holds more than the limit of {MAX_ENTRIES:,} files.")
    if sum(entry.size for entry in listed) > MAX_TOTAL_BYTES:
        raise CourseError(f"{path} unpacks to more than the limit of {MAX_TOTAL_BYTES >> 30} GB.")
    return listed
