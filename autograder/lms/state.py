"""A dataclass kept as a JSON file that carries its format's version."""

from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.errors import CourseError
from autograder.files import write_whole

FORMAT = 1
State = TypeVar("State")


class _Version(msgspec.Struct):
    format: int


def read_state(path: Path, kind: type[State]) -> State | None:
    if not path.exists():
        return None
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=_Version).format > FORMAT:
            raise CourseError(f"{path} was written by a newer autograder. Upgrade this one.")
        return msgspec.json.decode(content, type=kind)
    except ValueError as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a backup.") from None


def write_state(path: Path, state: object) -> None:
    content = msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(state)})
    if not path.exists() or path.read_bytes() != content:
        write_whole(path, content)
