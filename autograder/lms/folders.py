"""Putting files on disk so that a kill at any moment loses none and half-writes none."""

import hashlib
import re
import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.course import Course
from autograder.errors import NeedsReview
from autograder.files import write_whole
from autograder.intake.limits import ENTRIES, MB, UNPACKED_BYTES
from autograder.lms.downloads.entries import Entry
from autograder.lms.ledger import Student
from autograder.lms.people import fold

_MAX_NAME_BYTES = 200
_MAX_PATH_BYTES = 800

Files = Mapping[PurePosixPath, bytes]


def attempts_folder(course: Course, student: str, assignment: str) -> Path:
    return course.root / "attempts" / student / assignment


def unclaimed_folder(course: Course, assignment: str) -> Path:
    return attempts_folder(course, "_unclaimed", assignment)  # no id begins with an underscore


def read_files(entries: list[Entry]) -> Files:
    """Each file's bytes, under a path that is its own on any file system."""
    if len(entries) > ENTRIES:
        raise NeedsReview(f"It holds more than the limit of {ENTRIES:,} files.")
    if sum(entry.size for entry in entries) > UNPACKED_BYTES:
        raise NeedsReview(f"It is larger than the limit of {UNPACKED_BYTES // MB} MB.")
    contents = [entry.read() for entry in entries]
    paths = [PurePosixPath(*map(_storable, entry.parts)) for entry in entries]
    if any(len(str(path).encode()) > _MAX_PATH_BYTES for path in paths):
        raise NeedsReview(f"A path in it is longer than the limit of {_MAX_PATH_BYTES} bytes.")
    taken = {fold(str(folder)) for path in paths for folder in path.parents}
    files, copies = {}, count(2)
    for wanted, content in zip(paths, contents, strict=True):
        path = wanted
        while fold(str(path)) in taken:
            path = wanted.with_name(f"{wanted.stem} ({next(copies)}){wanted.suffix}")
        taken.add(fold(str(path)))
        files[path] = content
    return files


def fingerprint(files: Files, stamp: str = "") -> str:
    digest = hashlib.sha256(stamp.encode())
    for path in sorted(files):
        digest.update(f"{path}\0".encode() + hashlib.sha256(files[path]).digest())
    return digest.hexdigest()[:12]


def write_folder(folder: Path, files: Files) -> None:
    if folder.exists():
        return
    partial = folder.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    # Shortest first, as write_whole works under a longer name, which a student's file could have.
    for path in sorted(files, key=lambda path: len(str(path))):
        write_whole(partial / path, files[path])
    partial.rename(folder)


def place(kept: Path, submitted: Path, known: Student) -> None:
    """Swap the attempt that counts into submitted/. It can be repeated from any point."""
    waiting = kept / known.counts
    if waiting.exists():
        if submitted.exists():
            name = known.placed or "found-in-submitted"
            homes = (kept / (name if n == 1 else f"{name}-{n}") for n in count(1))
            submitted.rename(next(home for home in homes if not home.exists()))
        submitted.parent.mkdir(parents=True, exist_ok=True)
        waiting.rename(submitted)
    known.placed = known.counts


def _storable(name: str) -> str:
    name = re.sub(r'[\x00-\x1f\\/:*?"<>|]|^\.+$', "_", name)
    # A long name keeps its end, which says what kind of file it is.
    return name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
