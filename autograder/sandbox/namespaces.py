"""Hiding files on a Linux without Landlock.

In a user namespace of its own, any process may mount. This one builds a root that holds only
what it may use, moves into it, and gives up the power to change it.
"""

import ctypes
import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_RDONLY, _MS_REMOUNT, _MS_BIND, _MS_REC, _MS_PRIVATE = 1, 32, 4096, 16384, 1 << 18
_PR_SET_DUMPABLE = 4
_CAPABILITY_VERSION_3 = 0x20080522
# A mount may not lose these in a user namespace. `statvfs` and `mount` number them alike.
_LOCKED_FLAGS = os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC

_libc = ctypes.CDLL(None, use_errno=True)


class View:
    """The files that a process will see. Planned once; entered in each fork.

    `private` folders stay closed wherever they lie, apart from what is `readable` inside them.
    `own` are files under /proc/self.
    """

    def __init__(self, readable: Iterable[Path], private: Sequence[Path], own: Sequence[str]):
        named = [path for path in readable if path.exists()]
        self._links = _links_on_the_way(named)
        self._readable = {path.resolve() for path in named}.difference(private)
        self._private = {path for path in private if path.is_dir()}
        self._own = [path for path in map(Path, own) if path.exists()]
        self._root = Path.cwd() / "root"  # only ever mounted on, so it stays empty for others
        self._root.mkdir(exist_ok=True)
        self._root.chmod(0o755)

    def enter(self, scratch: Path) -> None:
        """Raises OSError where the system does not allow it."""
        if _needs_root([*self._readable, scratch]):  # whose powers end at a user namespace
            _check("unshare", _libc.unshare(_CLONE_NEWNS))
        else:
            _enter_user_namespace()
        _mount(None, Path("/"), _MS_REC | _MS_PRIVATE)
        _mount("tmpfs", self._root, kind=b"tmpfs")
        links = self._links | _links_on_the_way([scratch])
        shown = {*self._readable, *self._own, scratch.resolve()}
        for path in sorted(links | shown | self._private):  # a folder before what it holds
            self._place(path, link=path in links)
        for path in self._private:
            leads_on = any(other.is_relative_to(path) for other in links | shown)
            self._inside(path).chmod(0o111 if leads_on else 0)
        for path in Path("/"), *self._readable, *self._private, *self._nested_mounts():
            _make_read_only(self._inside(path))
        os.chroot(self._root)
        os.chdir(scratch)
        _drop_capabilities()

    def _nested_mounts(self) -> list[Path]:
        """Those that come along with a readable folder, each with flags of its own."""
        mounts = {Path(mount.mountpoint) for mount in psutil.disk_partitions(all=True)}
        return [path for path in mounts if self._readable.intersection(path.parents)]

    def _inside(self, path: Path) -> Path:
        return self._root / path.relative_to("/")

    def _place(self, path: Path, *, link: bool) -> None:
        target = self._inside(path)
        if not os.path.lexists(target):  # it is there already if a readable folder holds it
            target.parent.mkdir(parents=True, exist_ok=True)
            if link:
                target.symlink_to(path.resolve())
            elif path.is_dir():
                target.mkdir()
            else:
                target.touch()
        if path in self._private:
            _mount("tmpfs", target, kind=b"tmpfs")
        elif not link:
            _mount(path, target, _MS_BIND | _MS_REC)


def _links_on_the_way(paths: Iterable[Path]) -> set[Path]:
    """The symbolic links that these paths go through, such as /lib, each at its real place."""
    steps = {step for path in paths for step in (path, *path.parents)}
    return {step.parent.resolve() / step.name for step in steps if step.is_symlink()}


def _needs_root(paths: Iterable[Path]) -> bool:
    """Whether this is root, and one of the paths lies in another user's private folder."""
    if os.geteuid():
        return False
    folders = (folder.stat() for folder in {above for path in paths for above in path.parents})
    return any(folder.st_uid and not folder.st_mode & stat.S_IXOTH for folder in folders)


def _enter_user_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    _libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)  # after setuid, /proc/self would still be root's
    _check("unshare", _libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS))
    Path("/proc/self/uid_map").write_bytes(b"%d %d 1" % (user, user))
    Path("/proc/self/setgroups").write_bytes(b"deny")
    Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (group, group))


def _make_read_only(path: Path) -> None:
    if os.path.exists(path):  # noqa: PTH110 (a nested mount may be covered, or closed to us)
        kept = os.statvfs(path).f_flag & _LOCKED_FLAGS
        _mount(None, path, _MS_REMOUNT | _MS_BIND | _MS_RDONLY | kept)


def _mount(
    source: Path | str | None, target: Path, flags: int = 0, kind: bytes | None = None
) -> None:
    names = source and os.fsencode(source), os.fsencode(target)
    _check("mount", _libc.mount(*names, kind, ctypes.c_ulong(flags), None))


def _drop_capabilities() -> None:
    header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    _check("capset", _libc.capset(header, none))


def _check(call: str, result: int) -> None:
    if result:
        raise OSError(f"{call}: {os.strerror(ctypes.get_errno())}")
