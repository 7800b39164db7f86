"""The grader's side of the sandbox."""

import contextlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import psutil

from autograder.sandbox import libraries, messages
from autograder.sandbox.folder import Files, Layout, Shelf
from autograder.sandbox.launching import Child, Forker, Spawner, describe_exit, is_from_outside
from autograder.sandbox.limits import Limits, Watchdog, disk_problem
from autograder.sandbox.messages import BadReply, Cell, Order, Reply, Setup

_OWN_PACKAGES = ("autograder", "autograder_course")  # the second holds the installed solutions
_TRIES = 3  # of an order whose process ends for no reason that the grader knows
T = TypeVar("T")


class Stopped(Exception):
    """The answer met a limit or ended its process. The message is for the student."""

    def __init__(self, reason: str, how: str = "") -> None:
        super().__init__(f"{reason.removesuffix('.')} ({how})." if how else reason)
        self.reason = reason  # without the exit code or signal, which an answer can choose


class SandboxFailure(Exception):
    """The sandbox or the machine failed, which must never cost a student marks."""


class Ended(Exception):
    """The process ended without a reply and without meeting a limit."""

    def __init__(self, code: int, child: Child) -> None:
        self.code = code
        self.is_from_outside = is_from_outside(code, child)


@dataclass(frozen=True)
class Options:
    limits: Limits = Limits()  # noqa: RUF009 (frozen)
    user: str | None = None  # root can run answers as this user, where there is no Landlock
    fork: bool = sys.platform == "linux"
    landlock: bool = True  # False takes the route of a system that lacks it
    # Refuse any process that is not fully confined. It decides no mark, so no digest shows it.
    strict: bool = field(default=False, repr=False)


class Sandbox:
    """At most one student's process at a time, started when it is needed.

    Each finds `files` in its working folder, and can import the modules among them.
    """

    def __init__(
        self, private: Path, preload: Sequence[str], options: Options, files: Files | None = None
    ) -> None:
        self.limits = options.limits
        self.seconds_used = 0.0  # by all its processes, computing or asleep
        self._files = dict(files or {})
        self._own_layout = self._layout = Layout(self._files)
        self._strict = options.strict
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-"))
        self._folder.chmod(0o711)
        self._scratch = self._folder
        self._child: Child | None = None
        self._libraries = libraries.named_in(self._layout.code())
        self._shelf = Shelf(self._folder / "shelf")
        specs = filter(None, map(importlib.util.find_spec, _OWN_PACKAGES))
        installed = [path for spec in specs for path in spec.submodule_search_locations or ()]
        setup = Setup(
            tuple(preload),
            (str(private), *installed),
            self.limits.memory_mb * 2**20,
            self.limits.disk_mb * 2**20,
            options.user,
            options.landlock,
            (str(self._shelf.path),),
        )
        self._launcher = (Forker if options.fork else Spawner)(setup, self._folder)

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def lacks(self) -> dict[str, str]:
        """The layers of confinement that the process is without, each with the reason."""
        return (self._child or self.start()).lacks

    @property
    def is_running(self) -> bool:
        return self._child is not None

    def layout_with(self, files: Files) -> Layout:
        joined = self._files | dict(files)
        return self._own_layout if joined == self._files else Layout(joined)

    def preload(self, names: set[str]) -> bool:
        """Have later processes start with these `libraries`. Whether the present one lacks any."""
        new = names - self._libraries
        self._libraries |= new
        return bool(new) and isinstance(self._launcher, Forker)

    def run(self, order: Order) -> Reply:
        self.preload(libraries.wanted_by(order))
        reply = self.persist(lambda: self.exchange(order, order.parse_reply, self.limits))
        if self._child and _is_spoiled(self._child.process, reply):
            self.restart()
        return reply

    def persist(self, attempt: Callable[[], T]) -> T:
        """A process can be ended from outside, so only an ending that repeats is the answer's."""
        for _ in range(_TRIES):
            try:
                return attempt()
            except Ended as ended:
                last = ended
        if last.is_from_outside:
            raise SandboxFailure(
                f"the answer's process was stopped from outside {_TRIES} times, "
                "as by a shutdown or a lack of memory"
            )
        raise Stopped("It crashed Python or ended it.", describe_exit(last.code))

    def exchange(
        self, message: Order | Cell, parse: Callable[[bytes], T], limits: Limits, grace: float = 0
    ) -> T:
        """Send one message and await the reply, for `grace` seconds of CPU beyond the limit."""
        child = self._child or self.start()
        reply, problem = None, ""
        given = self._layout.entries, self._layout.size
        before = _cpu_seconds(child.process)
        with Watchdog(child.process, self._scratch, limits, given, grace) as watchdog:
            try:
                messages.send(child.orders, messages.encode(message))
                reply = parse(messages.receive(child.replies, messages.MAX_REPLY_BYTES))
            except BadReply as error:
                problem = str(error)
            except (EOFError, OSError):
                _await_exit(child.process)
        self.seconds_used += watchdog.idle + max(watchdog.cpu, _cpu_seconds(child.process) - before)
        if reply and isinstance(message, Cell):  # many quick cells would never be looked at
            problem = watchdog.met or disk_problem(self._scratch, limits, given)
        if reply and not problem:
            if watchdog.met or watchdog.starved:
                self.restart()
            return reply

        code = self.restart()
        if watchdog.met or problem:
            raise Stopped(watchdog.met or problem)
        if watchdog.starved:
            raise SandboxFailure("the machine was too busy to give an answer its CPU time")
        raise Ended(code, child)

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

    def start(self, layout: Layout | None = None) -> Child:
        self._layout = layout or self._own_layout
        try:
            self._scratch = Path(tempfile.mkdtemp(dir=self._folder))
            self._shelf.furnish(self._scratch, self._layout)
            self._child = self._launcher.start(self._scratch, sorted(self._libraries))
            messages.receive(self._child.replies)  # "ready", sent before any student's code runs
        except (EOFError, OSError, psutil.Error) as error:
            self.restart()
            raise SandboxFailure(f"the sandbox did not start ({error!r})") from error
        if self._strict and (lacks := self._child.lacks):
            self.restart()
            raise SandboxFailure(f"a process could not be confined ({'; '.join(lacks.values())})")
        return self._child


def _cpu_seconds(process: psutil.Process) -> float:
    try:
        return sum(process.cpu_times()[:2])
    except psutil.Error:
        return 0.0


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
