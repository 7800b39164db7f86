"""The files that a student's notebooks find in their working folder."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder import limits
from autograder.assignment.model import HIDDEN, Assignment
from autograder.errors import NeedsReview
from autograder.notebook import Work
from autograder.submission.finding import File, is_checkpoint, suffix_of, within
from autograder.wording import quoted

# What an upload or a browser adds to a name: 'layers-1.py', 'layers (2).py', 'ada_17_layers.py'.
_RENAMED = r"(.*[-_ ])?{stem}([-_ ]+\(?\d+\)?| - .+)?{suffix}"


@dataclass(frozen=True)
class Beside:
    """The files that a student handed in beside the work, by their paths from its folder."""

    files: dict[str, bytes | Path] = field(default_factory=dict)  # they join the support files
    answers: dict[str, bytes] = field(default_factory=dict)  # those in place of a support file
    withheld: frozenset[str] = frozenset()  # handed in, but outside that folder or past its limit
    notes: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # the modules that students may edit, and that were not handed in
    missing_stubs: tuple[str, ...] = ()  # those of them that were released with stubs


def beside_the_masters(assignment: Assignment) -> Beside:
    """Return the instructor's own notebooks and solved modules, as if they had been handed in."""
    folder = assignment.folder
    solved = {path.as_posix(): (folder / path).read_bytes() for path in assignment.stubs}
    notebooks = {f"{m.name}.ipynb": folder / f"{m.name}.ipynb" for m in assignment.masters}
    return Beside(solved | notebooks, solved)


def beside_the_work(
    assignment: Assignment, works: Mapping[str, Work], handed_in: Sequence[File]
) -> Beside:
    """Choose the student's files that go in the working folder. `works` are by master's name.

    The course's version of a support file counts, unless it is one that students complete.
    Raises NeedsReview if several files could be the answer to one of those.
    """
    named = _by_path_from_the_work(works, handed_in)
    for name, work in works.items():  # so that `%run` finds a notebook that was renamed
        for file in handed_in:
            if file.name == work.filename and not work.is_script:
                named[f"{name}.ipynb"] = file
    answers, notes, missing = _answers_in_files(assignment, named, handed_in)
    notes += _changed_modules(assignment, named)

    provided = {path.as_posix() for path in assignment.support_files}
    folders = {folder.as_posix() for name in provided for folder in PurePosixPath(name).parents}
    files: dict[str, bytes | Path] = {}
    withheld = set()
    room = limits.FILES_BESIDE_BYTES
    for name, file in sorted(named.items(), key=lambda item: item[1].size):
        path = PurePosixPath(name)
        clashes = name in folders or any(f.as_posix() in provided for f in path.parents)
        if name in provided or (assignment.hidden_files and path.parts[0] == HIDDEN):
            continue
        if clashes or ".." in path.parts or file.size > room:
            withheld.add(name)
        else:
            files[name] = file.path or file.read()
            room -= file.size
    stubs = tuple(name for name in missing if Path(name) in assignment.stubs)
    return Beside(
        files | answers, answers, frozenset(withheld), tuple(notes), tuple(missing), stubs
    )


def _by_path_from_the_work(works: Mapping[str, Work], files: Sequence[File]) -> dict[str, File]:
    """Return the files by their paths from the folder of the student's work.

    A zip that lies beside a notebook is one file here, since the notebook may unpack it.
    """
    named: dict[str, File] = {}
    for work in works.values():
        folder = posixpath.dirname(work.filename)
        for file in files:
            while file.archive and not work.filename.startswith(f"{file.archive.name}/"):
                file = file.archive
            if not is_checkpoint(file.name):
                named.setdefault(posixpath.relpath(f"/{file.name}", f"/{folder}"), file)
    return named


def _answers_in_files(
    assignment: Assignment, named: Mapping[str, File], handed_in: Sequence[File]
) -> tuple[dict[str, bytes], list[str], list[str]]:
    """Return the student's version of each support file that students complete.

    With those come notes, and the names of the modules among them that were not handed in.
    """
    answers, notes, missing = {}, [], []
    for name in sorted(assignment.editable_files):
        if Path(name) not in assignment.support_files:
            continue
        released = assignment.as_released(Path(name))
        file = named.get(name)
        if file is None or _is_same(_read(file), released):
            file = _misplaced(name, released, assignment, named, handed_in) or file
        if file is None:
            notes.append(f"'{name}' was not handed in, so the released one was used.")
            if suffix_of(name) == ".py":
                missing.append(name)
            continue
        if file is not named.get(name):
            notes.append(f"Used '{file.name}' as '{name}'.")
        if not _is_same(content := _read(file), released):
            answers[name] = content
    return answers, notes, missing


def _misplaced(
    name: str,
    released: bytes,
    assignment: Assignment,
    named: Mapping[str, File],
    handed_in: Sequence[File],
) -> File | None:
    """Find a changed copy of a support file that was handed in under another name or folder."""
    path = PurePosixPath(name)
    pattern = _RENAMED.format(stem=re.escape(path.stem), suffix=re.escape(path.suffix))
    others = {named.get(other.as_posix()) for other in assignment.support_files}
    copies = {
        _read(file): file
        for file in handed_in
        if re.fullmatch(pattern, posixpath.basename(file.name), re.IGNORECASE)
        and file not in others
        and not is_checkpoint(file.name)
        and _resembles(_read(file), released, suffix_of(name))
    }
    changed = [file for content, file in copies.items() if not _is_same(content, released)]
    if len(changed) > 1:
        raise NeedsReview(
            f"{quoted(file.name for file in changed)} could each be '{name}', and nothing tells "
            "which is meant. Hand in only that one."
        )
    return changed[0] if changed else None


def _resembles(content: bytes, released: bytes, suffix: str) -> bool:
    """Whether a module defines something that the released one does: 'test_layers.py' does not."""
    defined = re.compile(rb"^(?:def|class) +(\w+)", re.MULTILINE)
    wanted = set(defined.findall(released)) if suffix == ".py" else set()
    return not wanted or not wanted.isdisjoint(defined.findall(content))


def _changed_modules(assignment: Assignment, named: Mapping[str, File]) -> list[str]:
    """Return a note if the student changed a module of which the course's version runs."""
    modules = (path for path in assignment.support_files if path.suffix == ".py")
    changed = []
    for path in modules:
        name = path.as_posix()
        is_replaced = name in named and name not in assignment.editable_files
        if is_replaced and not _is_same(_read(named[name]), assignment.as_released(path)):
            changed.append(name)
    return [f"The course's own {quoted(changed)} ran, not your changed copy."] if changed else []


def _read(file: File) -> bytes:
    return within(limits.ARCHIVE_BYTES, file).read()


def _is_same(one: bytes, other: bytes) -> bool:
    """Whether two files have the same content, apart from their line ends."""
    return one.splitlines() == other.splitlines()
