"""The folder .autograder/: the seed, the lock, and state kept in versioned JSON files."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import close_to_others, make_private_folder, write_private
from autograder.gradebook.database import copy_of_seed

FORMAT = 1
Stored = TypeVar("Stored")


class _Version(msgspec.Struct):
    format: int


def private_folder(course: Course) -> Path:
    return course.root / ".autograder"


def seed_path(course: Course) -> Path:
    return private_folder(course) / "seed"


def private_seed(course: Course, *, create: bool = True) -> int:
    """Return the course's secret seed, from which the graded inputs are drawn.

    If its file is lost, the gradebook's copy takes its place. With neither, one is drawn and kept,
    or without `create` it is 0.
    """
    path = seed_path(course)
    if not path.exists():
        copy = copy_of_seed(course)
        if not create:
            return int(copy or 0)
        write_private(path, copy or str(secrets.randbits(63)))
    try:
        return int(path.read_text())
    except ValueError:
        raise CourseError(
            f"{path} should hold one whole number. Restore it from a backup, or delete it."
        ) from None


def record_folders(course: Course) -> list[Path]:
    """Return the folders that hold students' work, marks or the seed, and not the masters."""
    folders = [private_folder(course), course.root / "attempts", course.root / "reports"]
    folders += [course.submitted_root, course.autograded_root, course.feedback_root]
    masters = course.source_root.resolve()
    return [folder for folder in folders if not masters.is_relative_to(folder.resolve())]


def keep_private(course: Course) -> None:
    """Close the records to other users, whichever program made them."""
    for_group = course.setting("CourseDirectory", "groupshared", False)
    for path in *record_folders(course), course.gradebook, seed_path(course):
        if path.exists():
            close_to_others(path, for_group=for_group)


@contextmanager
def _holding(path: Path, refusal: str = "") -> Iterator[None]:
    """Hold a lock on the file `path`, which all who may write there can take.

    If another has it, raise CourseError with the `refusal`, or without one wait. The system frees
    the lock if this process is killed.
    """
    from filelock import FileLock, Timeout

    make_private_folder(path.parent)
    if not path.exists():
        path.touch()
    close_to_others(path)
    lock = FileLock(path, mode=path.stat().st_mode & 0o777)
    try:
        held = lock.acquire(blocking=not refusal)
    except Timeout:
        raise CourseError(refusal) from None
    with held:
        yield


@contextmanager
def locked(course: Course) -> Iterator[None]:
    """Hold the lock that makes this the course's only writer, or raise CourseError at once."""
    make_private_folder(private_folder(course))
    keep_private(course)
    refusal = "Another autograder command is writing to this course. Try again when it ends."
    with _holding(private_folder(course) / "lock", refusal):
        try:
            yield
        finally:
            keep_private(course)


def waiting_for(course: Course, files: str) -> AbstractContextManager[None]:
    """Hold the lock on writing some `files`, such as "feedback", after waiting for whoever has it.

    It is for what the desk writes, as the desk is not `locked`.
    """
    return _holding(private_folder(course) / f"{files}.lock")


@contextmanager
def only_desk(course: Course, assignment: str) -> Iterator[bytes]:
    """Hold the lock on an assignment's desk, and yield the secret that its links are made of.

    Raise CourseError if another desk is open for the assignment.
    """
    folder = private_folder(course) / "desk"
    refusal = (
        f"A desk for {assignment} is open already. A team shares one: stop it, and start it "
        "with a --marker for each of you."
    )
    with _holding(folder / f"{assignment}.lock", refusal):
        key = folder / f"{assignment}.key"
        if not key.exists():
            write_private(key, secrets.token_hex())
        yield key.read_bytes()


@contextmanager
def spare_copy(course: Course) -> Iterator[Course]:
    """Yield a temporary course with a copy of the submissions, for a dry run to collect into."""
    with tempfile.TemporaryDirectory() as root:
        spare = Course(Path(root).resolve())
        for folder, copy in (
            (course.submitted_root, spare.submitted_root),
            (course.root / "attempts", spare.root / "attempts"),
            (private_folder(course), private_folder(spare)),
        ):
            if folder.is_dir():
                ignore = (
                    shutil.ignore_patterns("backups", "undo") if folder.name[0] == "." else None
                )
                shutil.copytree(folder, copy, symlinks=True, ignore=ignore)
        yield spare


def read_state(path: Path, kind: type[Stored]) -> Stored | None:
    """Read a file that `write_state` wrote as a `kind`, or return None if there is none.

    Raise CourseError if it is damaged, or of a newer format.
    """
    if not path.exists():
        return None
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=_Version).format > FORMAT:
            raise CourseError(f"{path} was written by a newer autograder. Upgrade this one.")
        return msgspec.json.decode(content, type=kind)
    except ValueError as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a backup.") from None


def state_times(course: Course) -> dict[Path, int]:
    """Return when each file that `write_state` keeps was last written, in nanoseconds."""
    return {path: path.stat().st_mtime_ns for path in private_folder(course).glob("*/*.json")}


def write_state(path: Path, state: object) -> None:
    """Write a dataclass as private JSON with a format number, unless the file has it already."""
    content = msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(state)})
    if not path.exists() or path.read_bytes() != content:
        write_private(path, content)
