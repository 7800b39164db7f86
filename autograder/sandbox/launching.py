"""Starting and ending a student's process."""

import contextlib
import os
import signal
import site
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec
import psutil

from autograder.sandbox.messages import Setup, receive

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_INHERITED = ("PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT", "USERNAME")

# The layers of confinement.
FILES, SYSTEM_CALLS = "files", "system calls"
ONLY_LINUX = "only Linux can confine code"
# What a process can bring on itself without sending a signal: faults, timers, a closed pipe.
_OWN_SIGNALS = "SEGV BUS FPE ILL TRAP ABRT SYS ALRM VTALRM PROF PIPE XFSZ".split()  # noqa: SIM905


@dataclass(frozen=True)
class Child:
    process: psutil.Process
    orders: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], int]  # kills it, and gives its exit code
    lacks: dict[str, str]  # layer -> why it could not be applied


class Forker:
    """Pays for the imports once, and forks a confined process each time."""

    def __init__(self, setup: Setup, folder: Path) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._parent = subprocess.Popen(
                [*_command(setup), str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                cwd=folder,
                env=_environment(folder),
                start_new_session=True,
            )

    def start(self, scratch: Path, libraries: list[str]) -> Child:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            request = msgspec.msgpack.encode((os.fsencode(scratch), libraries))
            socket.send_fds(self._control, [request], [theirs.fileno()])
            theirs.close()  # or a process that dies at once would be waited for
            process, replies = psutil.Process(self._number()), ours.makefile("rb")
            try:
                lacks = msgspec.msgpack.decode(receive(replies))
            except EOFError:
                self._end()
                raise
            return Child(process, ours.makefile("wb"), replies, self._end, lacks)

    def close(self) -> None:
        self._control.close()
        self._parent.kill()
        self._parent.wait()

    def _end(self) -> int:
        self._control.send(b".")
        return self._number()

    def _number(self) -> int:
        if not (answer := self._control.recv(32)):
            raise ConnectionError("the sandbox's parent process has ended")
        return int(answer)


class Spawner:
    """Starts Python anew each time, for systems that cannot fork or confine."""

    def __init__(self, setup: Setup, folder: Path) -> None:
        self._setup = setup

    def start(self, scratch: Path, libraries: list[str]) -> Child:
        started = subprocess.Popen(
            _command(self._setup),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=scratch,
            env=_environment(scratch),
        )
        assert started.stdin and started.stdout
        process = psutil.Process(started.pid)

        def end() -> int:
            for member in family(process):
                with contextlib.suppress(psutil.Error):
                    member.kill()
            return started.wait()

        lacks = dict.fromkeys((FILES, SYSTEM_CALLS), ONLY_LINUX)
        return Child(process, started.stdin, started.stdout, end, lacks)

    def close(self) -> None:
        """Nothing outlives a process."""


def is_from_outside(code: int, child: Child) -> bool:
    """Whether the answer cannot have been the cause of this exit code."""
    if code >= 0 or SYSTEM_CALLS in child.lacks:  # without the filter it can signal itself
        return False
    return -code not in {getattr(signal, f"SIG{name}") for name in _OWN_SIGNALS}


def describe_exit(code: int) -> str:
    return f"exit code {code}" if code >= 0 else signal.strsignal(-code) or f"signal {-code}"


def family(process: psutil.Process) -> list[psutil.Process]:
    """A process with all that it started. On Windows, a virtual environment's Python is two."""
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def _command(setup: Setup) -> list[str]:
    return [sys.executable, "-P", "-m", "autograder.sandbox", msgspec.json.encode(setup).decode()]


def _environment(home: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home)),
        **ONE_THREAD,
        "PATH": os.defpath + os.pathsep + "/sbin",  # ctypes finds libseccomp through ldconfig
        "PYTHONUSERBASE": site.getuserbase(),
        # For the OpenMP of conda's MKL. With "disabled" it aborts after a fork.
        "KMP_AFFINITY": "none",
        "KMP_TOPOLOGY_METHOD": "flat",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LOKY_MAX_CPU_COUNT": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # so that an answer with n_jobs=2 runs, on one core
        "MPLBACKEND": "agg",
        "CUDA_VISIBLE_DEVICES": "",
    }
