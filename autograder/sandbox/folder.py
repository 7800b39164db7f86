"""The files in a process's working folder.

Small ones are copied, so that code may change them. Large files, and folders of many, are links
to one copy on a shelf that the process can only read.
"""

import os
import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

Files = Mapping[str, bytes | Path]  # by name in the working folder, with / between folders

_COPIED_FILE_BYTES = 2**20
_COPIED_BYTES = 8 * 2**20
_COPIED_FOLDER_FILES = 200


class Layout:
    """Which of the files are copied and which are linked."""

    def __init__(self, files: Files) -> None:
        self.copied: dict[PurePosixPath, bytes] = {}
        self.shelved: dict[PurePosixPath, bytes | Path] = {}
        self.links: set[PurePosixPath] = set()
        named = {_relative(name): content for name, content in sorted(files.items())}
        held = Counter(folder for name in named for folder in name.parents[:-1])
        self.size = 0  # of what is copied
        for name, content in named.items():
            size = len(content) if isinstance(content, bytes) else content.stat().st_size
            crowded = [f for f in name.parents[:-1] if held[f] > _COPIED_FOLDER_FILES]
            if crowded or size > min(_COPIED_FILE_BYTES, _COPIED_BYTES - self.size):
                self.shelved[name] = content
                self.links.add(crowded[-1] if crowded else name)
            else:
                self.copied[name] = content if isinstance(content, bytes) else content.read_bytes()
                self.size += size
        placed = [*self.copied, *self.links]
        self.folders = sorted({folder for name in placed for folder in name.parents[:-1]})
        self.entries = len(placed) + len(self.folders)

    def code(self) -> str:
        """The text of the Python modules."""
        modules = (text for name, text in self.copied.items() if name.suffix == ".py")
        return b"\n".join(modules).decode(errors="replace")


class Shelf:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._held: dict[PurePosixPath, bytes | Path] = {}
        _make_folder(path, 0o755)

    def furnish(self, folder: Path, layout: Layout) -> None:
        """Put the files in an empty folder. The shelf keeps nothing that is not among them."""
        if layout.shelved != self._held:
            self._stock(layout.shelved)
        # Open to all, as the process may run as another user. `folder` itself is not.
        for name in layout.folders:
            _make_folder(folder / name, 0o777)
        for name, content in layout.copied.items():
            (folder / name).write_bytes(content)
            (folder / name).chmod(0o666)
        for name in layout.links:
            try:
                (folder / name).symlink_to(self.path / name)
            except OSError:  # Windows lets few users make these, and confines nobody
                if (self.path / name).is_dir():
                    shutil.copytree(self.path / name, folder / name, copy_function=os.link)
                else:
                    os.link(self.path / name, folder / name)

    def _stock(self, wanted: dict[PurePosixPath, bytes | Path]) -> None:
        for name in [name for name, held in self._held.items() if wanted.get(name) != held]:
            (self.path / name).chmod(0o644)
            (self.path / name).unlink()
            del self._held[name]
            for folder in name.parents[:-1]:
                if not os.listdir(self.path / folder):  # noqa: PTH208
                    (self.path / folder).rmdir()
        for name in wanted.keys() - self._held.keys():
            for folder in reversed(name.parents[:-1]):
                _make_folder(self.path / folder, 0o755)
            if isinstance(content := wanted[name], bytes):
                (self.path / name).write_bytes(content)
            else:
                shutil.copyfile(content, self.path / name)
            (self.path / name).chmod(0o444)
            self._held[name] = content


def _relative(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    if not path.parts or Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(f"{name!r} is not a name inside the working folder")
    return path


def _make_folder(path: Path, mode: int) -> None:
    path.mkdir(exist_ok=True)
    path.chmod(mode)
