"""What a process on Linux gives up before it runs a student's code.

Each layer is applied where the system has it, and the grader is told of any that was not. Nobody
trusts that a layer works: `inspection` tries.
"""

import contextlib
import ctypes
import errno
import os
import pwd
import resource
import signal
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import py_landlock as landlock
from py_landlock import AccessFs

import coursekit
from autograder.sandbox.launching import FILES, SYSTEM_CALLS
from autograder.sandbox.messages import Setup
from autograder.sandbox.namespaces import View

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CLONE_THREAD = 0x10000
_OPEN_FILES = 64
_ROOM_FOR_LIBRARIES = 2**30  # importing torch maps half of this, and uses little of it

_SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/usr/share/zoneinfo"),
    *("/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    *("/sys/fs/cgroup", "/etc/alternatives", "/etc/localtime"),
)
_OWN_PROCESS = ("/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status")

# Whatever is not listed fails: sockets, new processes, signals, chmod, links, ptrace, io_uring.
_SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir
    brk mmap munmap mremap mprotect madvise mbind get_mempolicy membarrier
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 getrandom uname sysinfo getrlimit
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905
_WRITING_CALLS = "mkdir mkdirat rmdir unlink unlinkat rename renameat ftruncate".split()  # noqa: SIM905
_FCNTL_COMMANDS = (0, 1, 2, 3, 4, 1030)  # duplicates and flags; F_SETOWN could signal the grader
_IOCTL_COMMANDS = (0x5421, 0x5450, 0x5451)  # FIONBIO, FIONCLEX, FIOCLEX


class Confinement:
    """Prepared once, in the process that is forked; applied in each fork."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._libc = ctypes.CDLL(None)
        self._user = pwd.getpwnam(setup.user) if setup.user else None
        self._filter = _system_call_filter(may_write=True)
        self._read_only_filter = _system_call_filter(may_write=False) if self._user else None
        private = [Path(path).resolve() for path in setup.private]
        libraries = _library_paths() | set(map(Path, setup.readable))
        roots = {path.resolve() for path in libraries}
        self._readable = [rule for root in roots for rule in _around(root, private)]
        self._view = View([*libraries, Path(os.devnull)], private, _OWN_PROCESS)

    def apply(self, scratch: str) -> dict[str, str]:
        """Gives the layers that this system does not allow, each with the reason."""
        self._limit_resources()
        self._libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self._user:
            os.chown(scratch, self._user.pw_uid, self._user.pw_gid)
        lacks, calls = {}, self._filter
        landlocked = self._setup.landlock and self._restrict_files(scratch)
        if self._user:
            os.setgroups([])
            os.setgid(self._user.pw_gid)
            os.setuid(self._user.pw_uid)
        if not landlocked:
            try:
                self._view.enter(Path(scratch))
            except OSError as error:
                if self._user:  # any user could leave a note in /tmp for a later process
                    calls = self._read_only_filter
                else:
                    lacks[FILES] = f"there is no Landlock, and user namespaces fail: {error}"
        # After the changes of user, which reset it.
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if not calls:
            return lacks | {SYSTEM_CALLS: "libseccomp is not installed"}
        try:
            calls.load()
        except OSError as error:
            lacks[SYSTEM_CALLS] = f"the kernel refuses a seccomp filter: {error}"
        return lacks

    def _limit_resources(self) -> None:
        pages = Path("/proc/self/statm").read_bytes().split()
        mapped, *_, data, _ = (int(count) * resource.getpagesize() for count in pages)
        # gVisor neither counts nor limits data, so there the address space is the only bound.
        room = _ROOM_FOR_LIBRARIES if data else self._setup.memory_bytes // 2
        for limit, most in (
            (resource.RLIMIT_DATA, data + self._setup.memory_bytes),
            (resource.RLIMIT_AS, mapped + self._setup.memory_bytes + room),
            (resource.RLIMIT_FSIZE, self._setup.file_bytes),
            (resource.RLIMIT_NOFILE, _OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError):  # a lower limit already holds
                resource.setrlimit(limit, (most, most))

    def _restrict_files(self, scratch: str) -> bool:
        """Whether the system has Landlock."""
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


def _library_paths() -> set[Path]:
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", *coursekit.__path__]
    packages = [*site.getsitepackages(), *(path for path in sys.path if path.endswith("-packages"))]
    return {Path(root) for root in (*python, *packages, *_SYSTEM_PATHS)}


def _around(path: Path, private: Sequence[Path]) -> Iterator[tuple[str, AccessFs]]:
    """Rules that let everything under `path` be read, except what is private."""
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


def _system_call_filter(*, may_write: bool) -> Any:
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError):  # the system has no libseccomp
        return None
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(call: str, *conditions: tuple[int, ...]) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:  # known to this libseccomp
            rules.add_rule(seccomp.ALLOW, call, *(seccomp.Arg(*c) for c in conditions))

    for call in _SYSTEM_CALLS + (_WRITING_CALLS if may_write else []):
        allow(call)
    for call, flags in ("open", 1), ("openat", 2):
        if not may_write:
            allow(call, (flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, 0))
            continue
        # Opening for reading with O_TRUNC empties a file without Landlock asking.
        allow(call, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        allow(call, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(call, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    for command in _FCNTL_COMMANDS:
        allow("fcntl", (1, seccomp.EQ, command))
    for command in _IOCTL_COMMANDS:
        allow("ioctl", (1, seccomp.EQ, command))
    allow("prlimit64", (0, seccomp.EQ, 0), (2, seccomp.EQ, 0))  # reading its own limits
    allow("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that libc falls back on clone
    # It does nothing, and reports success: OpenMP aborts if it is refused.
    rules.add_rule(seccomp.ERRNO(0), "sched_setaffinity")
    return rules
