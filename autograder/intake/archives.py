"""Reading a zip from anybody, in memory and within limits. Nothing is unpacked to disk."""

import io
import posixpath
import stat
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.refusals import HAND_IN_THE_NOTEBOOK, past_limit

# What zipfile raises on damaged input; RuntimeError is its word for a password.
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_ENTRY_SIGNATURE = b"PK\x01\x02"
_LONGEST_LINK = 4096


@dataclass(frozen=True)
class File:
    name: str  # relative, with forward slashes
    size: int
    read: Callable[[], bytes]


@dataclass
class Allowance:
    """What one submission has used of the limits that all its archives share."""

    entries: int = 0
    unpacked: int = 0

    def spend(self, name: str, entries: int, unpacked: int = 0) -> None:
        self.entries += entries
        self.unpacked += unpacked
        if self.entries > limits.ENTRIES:
            limit = f"limit of {limits.ENTRIES:,} entries (files and folders)"
            raise past_limit(name, limit, HAND_IN_THE_NOTEBOOK)
        if self.unpacked > limits.UNPACKED_BYTES:
            limit = f"limit of {limits.UNPACKED_BYTES // limits.MB} MB on the unpacked size"
            raise past_limit(name, limit, HAND_IN_THE_NOTEBOOK)


def leaves_archive(name: str) -> bool:
    """Whether a path, read as on any system, points outside the folder that it is unpacked in."""
    path = posixpath.normpath(name.replace("\\", "/"))
    return bool(PureWindowsPath(path).anchor) or path.split("/")[0] == ".."


def is_link(entry: ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def read_entry(archive: ZipFile, entry: ZipInfo) -> bytes:
    """Never more than `entry.file_size` bytes, which the caller has checked."""
    # zipfile puts no bound on what the other methods unpack at a time.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise _refusal(entry.filename, "is not zipped with the usual method, Deflate")
    if entry.flag_bits & 1:
        raise _refusal(entry.filename, "is protected by a password")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)
    except ZIP_ERRORS:
        raise _refusal(entry.filename, "is damaged in its zip") from None


def files_in_zip(name: str, content: bytes, allowance: Allowance) -> list[File]:
    """The zip's plain files, named `name/…`."""
    # Counted first, because zipfile takes seconds to list a million entries.
    allowance.spend(name, content.count(_ENTRY_SIGNATURE))
    try:
        archive = ZipFile(io.BytesIO(content))
    except ZIP_ERRORS:
        raise _refusal(name, "is a damaged or truncated zip, and does not open") from None
    allowance.spend(name, 0, sum(entry.file_size for entry in archive.infolist()))
    files = []
    for entry in archive.infolist():
        path = entry.filename.replace("\\", "/")
        if leaves_archive(path):
            raise _refusal(name, f"holds a path that leaves the archive: '{path}'")
        if is_link(entry):
            if entry.file_size > _LONGEST_LINK or leaves_archive(_target(archive, entry)):
                raise _refusal(name, f"holds a link that leaves the archive: '{path}'")
        elif not path.endswith("/"):
            read = partial(read_entry, archive, entry)
            files.append(File(f"{name}/{posixpath.normpath(path)}", entry.file_size, read))
    return files


def _refusal(name: str, fault: str) -> NeedsReview:
    return NeedsReview(f"'{name}' {fault}. {HAND_IN_THE_NOTEBOOK}")


def _target(archive: ZipFile, link: ZipInfo) -> str:
    target = read_entry(archive, link).decode(errors="replace")
    return posixpath.join(posixpath.dirname(link.filename), target)
