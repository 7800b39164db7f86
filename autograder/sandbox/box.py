"""The grader's side of the sandbox."""

import contextlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import psutil

from autograder.sandbox import libraries, messages
from autograder.sandbox.launching import Child, Forker, Spawner, describe_exit, is_from_outside
from autograder.sandbox.limits import Limits, Watchdog
from autograder.sandbox.messages import BadReply, Order, Reply, Setup

_OWN_PACKAGES = ("autograder", "autograder_course")  # the second holds the installed solutions
_TRIES = 3  # of an order whose process ends for no reason that the grader knows


class Stopped(Exception):
    """The answer met a limit or ended its process. The message is for the student."""

    def __init__(self, reason: str, how: str = "") -> None:
        super().__init__(f"{reason.removesuffix('.')} ({how})." if how else reason)
        self.reason = reason  # without the exit code or signal, which an answer can choose


class SandboxFailure(Exception):
    """The sandbox or the machine failed, which must never cost a student marks."""


class _Ended(Exception):
    """The process ended without a reply and without meeting a limit."""

    def __init__(self, code: int) -> None:
        self.code = code


@dataclass(frozen=True)
class Options:
    limits: Limits = Limits()  # noqa: RUF009 (frozen)
    user: str | None = None  # root can run answers as this user, where there is no Landlock
    fork: bool = sys.platform == "linux"
    landlock: bool = True  # False takes the route of a system that lacks it
    # Refuse any process that is not fully confined. It decides no mark, so no digest shows it.
    strict: bool = field(default=False, repr=False)


class Sandbox:
    """At most one student's process at a time, started when it is needed."""

    def __init__(self, private: Path, preload: Sequence[str], options: Options) -> None:
        self.limits = options.limits
        self._strict = options.strict
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-"))
        self._folder.chmod(0o711)
        self._scratch = self._folder
        self._child: Child | None = None
        self._libraries: set[str] = set()
        specs = filter(None, map(importlib.util.find_spec, _OWN_PACKAGES))
        installed = [path for spec in specs for path in spec.submodule_search_locations or ()]
        setup = Setup(
            tuple(preload),
            (str(private), *installed),
            self.limits.memory_mb * 2**20,
            self.limits.disk_mb * 2**20,
            options.user,
            options.landlock,
        )
        self._launcher = (Forker if options.fork else Spawner)(setup, self._folder)

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def lacks(self) -> dict[str, str]:
        """The layers of confinement that the process is without, each with the reason."""
        return (self._child or self._start()).lacks

    def run(self, order: Order) -> Reply:
        """A process can be ended from outside, so only an ending that repeats is the answer's."""
        self._libraries |= libraries.wanted_by(order)
        for _ in range(_TRIES):
            child = self._child or self._start()
            try:
                return self._exchange(child, order)
            except _Ended as ended:
                code = ended.code
        if is_from_outside(code, child):
            raise SandboxFailure(
                f"the answer's process was stopped from outside {_TRIES} times, "
                "as by a shutdown or a lack of memory"
            )
        raise Stopped("It crashed Python or ended it.", describe_exit(code))

    def _exchange(self, child: Child, order: Order) -> Reply:
        reply, problem = None, ""
        with Watchdog(child.process, self._scratch, self.limits) as watchdog:
            try:
                messages.send(child.orders, msgspec.msgpack.encode(order))
                payload = messages.receive(child.replies, messages.MAX_REPLY_BYTES)
                reply = messages.parse_reply(payload, len(order.requests))
            except BadReply as error:
                problem = str(error)
            except (EOFError, OSError):
                _await_exit(child.process)
        if reply:
            if watchdog.met or watchdog.starved or _is_spoiled(child.process, reply):
                self.restart()
            return reply

        code = self.restart()
        if watchdog.met or problem:
            raise Stopped(watchdog.met or problem)
        if watchdog.starved:
            raise SandboxFailure("the machine was too busy to give an answer its CPU time")
        raise _Ended(code)

    def restart(self) -> int:
        """End the process, so that the next order meets a new one. Gives its exit code."""
        child, self._child = self._child, None
        if child is None:
            return 0
        try:
            return child.end()
        except OSError as error:
            raise SandboxFailure(str(error)) from error
        finally:
            for stream in child.orders, child.replies:
                with contextlib.suppress(OSError):
                    stream.close()
            _remove(self._scratch)

    def close(self) -> None:
        with contextlib.suppress(SandboxFailure):
            self.restart()
        self._launcher.close()
        _remove(self._folder)

    def _start(self) -> Child:
        try:
            self._scratch = Path(tempfile.mkdtemp(dir=self._folder))
            self._child = self._launcher.start(self._scratch, sorted(self._libraries))
            messages.receive(self._child.replies)  # "ready", sent before any student's code runs
        except (EOFError, OSError, psutil.Error) as error:
            self.restart()
            raise SandboxFailure(f"the sandbox did not start ({error!r})") from error
        if self._strict and (lacks := self._child.lacks):
            self.restart()
            raise SandboxFailure(f"a process could not be confined ({'; '.join(lacks.values())})")
        return self._child


def _await_exit(process: psutil.Process) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.005)


def _is_spoiled(process: psutil.Process, reply: Reply) -> bool:
    """Whether what an answer left behind could be charged to the next exercise."""
    crashes = [*reply.load_errors, *(o.crash for o in reply.outcomes if o.crash)]
    if any({"MemoryError", "OSError"}.intersection(crash.types) for crash in crashes):
        return True
    try:
        return sys.platform == "linux" and process.num_threads() > 1
    except psutil.Error:
        return True


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder, ignore_errors=True)
    except RecursionError:  # an answer can nest folders deeper than Python can follow
        subprocess.run(["rm", "-rf", "--", folder], check=False)
