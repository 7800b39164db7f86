"""The limits on one exercise, watched from outside the student's process."""

import contextlib
import os
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.sandbox.launching import family

_POLL_SECONDS = 0.1
_MOST_THREADS = 64
_MOST_FILES = 500
# Windows and macOS call a sleeping process "running". Neither lets one that could run go this long
# without a turn.
_REPORTS_SLEEP = sys.platform == "linux"
_LONGEST_TURN_SECONDS = 5


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 10
    idle_seconds: float = 15  # asleep, which is not the same as waiting for a busy machine
    wall_seconds: float = 300  # meeting this one is the machine's fault, not the student's
    memory_mb: int = 1024  # on top of the imported libraries
    disk_mb: int = 16


class Watchdog:
    """Kills the process if it meets a limit while the `with` block runs.

    `given` are the entries and bytes that were in its folder at the start. `grace` is CPU time
    beyond the limit, for a process that stops itself.
    """

    def __init__(
        self,
        process: psutil.Process,
        scratch: Path,
        limits: Limits,
        given: tuple[int, int] = (0, 0),
        grace: float = 0,
    ) -> None:
        self.cpu = self.idle = 0.0  # seconds, as last seen
        self._given, self._grace = given, grace
        self.met = ""
        self.starved = False
        self._process = process
        self._scratch = scratch
        self._limits = limits
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Watchdog":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        deadline = time.monotonic() + self._limits.wall_seconds
        first = last = None  # most exercises end before the first look, which then costs nothing
        stalled = 0.0
        while not self._done.wait(_POLL_SECONDS):
            members = family(self._process)
            with contextlib.suppress(psutil.Error):
                now = sum(sum(member.cpu_times()[:2]) for member in members)
                first = now if first is None else first
                stalled = stalled + _POLL_SECONDS if now == last else 0.0
                if stalled and self._is_waiting(stalled):
                    self.idle += _POLL_SECONDS
                last, self.cpu = now, now - first
                self.met = self._limit_met(members, self.cpu - self._grace, self.idle)
            self.starved = not self.met and time.monotonic() > deadline
            if self.met or self.starved:
                for member in members:
                    with contextlib.suppress(psutil.Error):
                        member.kill()
                return

    def _is_waiting(self, stalled: float) -> bool:
        """Whether it is by its own choice that the process has used no CPU for these seconds."""
        status = self._process.status()
        if _REPORTS_SLEEP:  # a zombie has ended its first thread, and left others
            return status in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
        return status != psutil.STATUS_STOPPED and stalled > _LONGEST_TURN_SECONDS

    def _limit_met(self, members: list[psutil.Process], cpu: float, idle: float) -> str:
        limits = self._limits
        if cpu > limits.cpu_seconds:
            return cpu_message(limits)
        if idle > limits.idle_seconds:
            return f"It met the time limit of {limits.idle_seconds:g} seconds of waiting."
        # Where the system enforces the limit itself, an allocation fails long before this.
        if sum(member.memory_info().rss for member in members) > (limits.memory_mb + 1024) * 2**20:
            return memory_message(limits)
        if sum(member.num_threads() for member in members) > _MOST_THREADS:
            return f"It met the limit of {_MOST_THREADS} threads."
        return disk_problem(self._scratch, limits, self._given)


def cpu_message(limits: Limits) -> str:
    return (
        f"It met the time limit of {limits.cpu_seconds:g} seconds of CPU time. "
        "Look for a loop that never ends."
    )


def disk_problem(scratch: Path, limits: Limits, given: tuple[int, int]) -> str:
    if _is_overfull(scratch, _MOST_FILES + given[0], limits.disk_mb * 2**20 + given[1]):
        return f"It met the disk limit of {limits.disk_mb} MB or {_MOST_FILES} files."
    return ""


def memory_message(limits: Limits) -> str:
    return f"It met the memory limit of {limits.memory_mb:,} MB."


def _is_overfull(scratch: Path, most_files: int, most_bytes: int) -> bool:
    folders, files, size = [str(scratch)], 0, 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                    if files > most_files or size > most_bytes:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # a folder made unreadable, or nested past the system's limit
            return True
    return False
