"""What a process on Linux gives up before it runs a student's code.

On a machine of its own it keeps nearly every system call, since there is nothing in reach. Without
one, Landlock or another user hides the files, and the strict filter refuses the rest. The grader is
told of any layer that was not applied. Nobody trusts that a layer works: `inspection` tries.
"""

import contextlib
import os
import pwd
import resource
from collections.abc import Iterator, Sequence
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs

from autograder.sandbox import linux
from autograder.sandbox.filters import machine_filter, strict_filter
from autograder.sandbox.machine import Machine
from autograder.sandbox.setup import FILES, SYSTEM_CALLS, Setup, Start
from autograder.sandbox.visible import visible_paths

_OPEN_FILES = 1024
_OPEN_FILES_WHEN_STRICT = 64  # a deleted file that is still open escapes the count of the disk
_SYSTEM_FACTS = ("/dev/urandom", "/proc/cpuinfo", "/proc/meminfo")
_OWN_PROCESS = ("/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status")


class Confinement:
    """The restrictions on a student's process, which are prepared once and applied in each fork."""

    def __init__(self, setup: Setup, machine: Machine | None) -> None:
        self._machine = machine
        self._user = pwd.getpwnam(setup.user) if setup.user and not machine else None
        self.is_open = bool(machine and machine.is_open)
        self.may_write = True
        self._filter = machine_filter() if self.is_open else strict_filter(may_write=True)
        self._read_only_filter = strict_filter(may_write=False) if self._user else None
        private = [Path(path).resolve() for path in setup.private]
        named = map(Path, (*setup.provided, *setup.readable, *_SYSTEM_FACTS))
        self.visible = visible_paths(private) | set(named)
        roots = set() if machine else {path.resolve() for path in self.visible}  # for Landlock
        self._readable = [rule for root in roots for rule in _around(root, private)]

    def apply(self, start: Start) -> dict[str, str]:
        """Confine this process. Gives the layers that the system lacks, each with the reason."""
        self._limit_resources(start)
        linux.gain_no_privileges()
        lacks, calls = {}, self._filter
        if self._machine:
            self._machine.enter()
        elif not self._restrict_files(os.fsdecode(start.scratch)):
            if self._user:  # any user could leave a note in /tmp for a later process
                calls, self.may_write = self._read_only_filter, False
            else:
                lacks[FILES] = "there is no Landlock"
        if self._user:
            os.chown(start.scratch, self._user.pw_uid, self._user.pw_gid)
            os.setgroups([])
            os.setgid(self._user.pw_gid)
            os.setuid(self._user.pw_uid)
        linux.end_with_parent()
        if not calls:
            return lacks | {SYSTEM_CALLS: "libseccomp is not installed"}
        try:
            calls.load()
        except OSError as error:
            lacks[SYSTEM_CALLS] = f"the kernel refuses a seccomp filter: {error}"
        return lacks

    def _limit_resources(self, start: Start) -> None:
        pages = Path("/proc/self/statm").read_bytes().split()
        mapped, *_, data, _ = (int(count) * resource.getpagesize() for count in pages)
        limits = {
            resource.RLIMIT_DATA: data + start.memory_bytes,
            resource.RLIMIT_FSIZE: start.file_bytes,
            resource.RLIMIT_NOFILE: _OPEN_FILES if self.is_open else _OPEN_FILES_WHEN_STRICT,
            resource.RLIMIT_CORE: 0,
        }
        if not data:  # gVisor neither counts nor limits data, so the address space is the bound
            limits[resource.RLIMIT_AS] = mapped + start.memory_bytes * 3 // 2
        for limit, most in limits.items():
            with contextlib.suppress(ValueError):  # a lower limit already holds
                resource.setrlimit(limit, (most, most))
        with contextlib.suppress(OSError):  # if memory runs out, this is the process to kill
            Path("/proc/self/oom_score_adj").write_text("1000")

    def _restrict_files(self, scratch: str) -> bool:
        """Have Landlock hide all other files. Gives whether the system has it."""
        try:
            # The rights of Landlock's first version are enough: the filter stops the later ones.
            ruleset = landlock.create_ruleset(landlock.RulesetAttr(AccessFs.REFER - 1))
        except landlock.LandlockError:
            return False
        read_write = AccessFs.READ_FILE | AccessFs.WRITE_FILE
        make = AccessFs.MAKE_DIR | AccessFs.MAKE_REG | AccessFs.REMOVE_DIR | AccessFs.REMOVE_FILE
        rules = [
            *self._readable,
            *((path, AccessFs.READ_FILE) for path in _OWN_PROCESS),
            (os.devnull, read_write),
            (scratch, read_write | AccessFs.READ_DIR | make),
        ]
        for path, rights in rules:
            with contextlib.suppress(OSError):
                descriptor = os.open(path, os.O_PATH)
                landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights, descriptor))
                os.close(descriptor)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)
        return True


def _around(path: Path, private: Sequence[Path]) -> Iterator[tuple[str, AccessFs]]:
    """Yield Landlock rules that let everything under `path` be read, except what is private."""
    if path in private or not path.exists():
        return
    if not path.is_dir():
        yield str(path), AccessFs.READ_FILE
    elif any(secret.is_relative_to(path) for secret in private):
        yield str(path), AccessFs.READ_DIR
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, private)
    else:
        yield str(path), AccessFs.READ_FILE | AccessFs.READ_DIR
