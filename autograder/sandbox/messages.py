"""What crosses the sandbox's wall. Whatever comes back is the student's word, and is checked."""

import struct
from dataclasses import dataclass
from typing import IO

import msgspec

from coursekit.checking.cases import Crash, Outcome, Request
from coursekit.checking.rules import Rules
from coursekit.checking.values import is_plain

MAX_REPLY_BYTES = 4 * 2**20
READY = b"ready"
_LENGTH = struct.Struct("!I")


class BadReply(Exception):
    pass


@dataclass(frozen=True)
class Setup:
    """How a process is to restrict itself before it reads any order."""

    preload: tuple[str, ...]  # import statements
    private: tuple[str, ...]  # paths that stay unreadable even if they lie among the libraries
    memory_bytes: int
    file_bytes: int
    user: str | None
    landlock: bool = True


@dataclass(frozen=True)
class Code:
    source: str
    filename: str
    line: int


@dataclass(frozen=True)
class Definitions:
    student: tuple[Code, ...]
    references: tuple[Code, ...] = ()  # only ever those of earlier exercises, for a second try
    replaced: tuple[str, ...] = ()


@dataclass(frozen=True)
class Order:
    definitions: Definitions
    requests: tuple[Request, ...]
    rules: Rules


@dataclass(frozen=True)
class Reply:
    outcomes: tuple[Outcome, ...]
    load_errors: tuple[Crash, ...] = ()  # of top-level statements


def send(stream: IO[bytes], payload: bytes) -> None:
    stream.write(_LENGTH.pack(len(payload)) + payload)
    stream.flush()


def receive(stream: IO[bytes], limit: int = 2**31) -> bytes:
    (length,) = _LENGTH.unpack(_read(stream, _LENGTH.size))
    if length > limit:
        raise BadReply(f"Its results are past the output limit of {limit // 2**20} MB.")
    return _read(stream, length)


def parse_reply(payload: bytes, expected_outcomes: int) -> Reply:
    try:
        reply = msgspec.msgpack.decode(payload, type=Reply)
        crashes = [*reply.load_errors, *(o.crash for o in reply.outcomes if o.crash)]
        sound = (
            len(reply.outcomes) == expected_outcomes
            and all(is_plain(outcome.value) for outcome in reply.outcomes)
            and all(crash.types and len(crash.message) < 5000 for crash in crashes)
        )
    except (msgspec.DecodeError, ValueError, TypeError, RecursionError, OverflowError):
        sound = False
    if not sound:
        raise BadReply("It wrote to the grader's channel, so its results could not be read.")
    return reply


def _read(stream: IO[bytes], count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
