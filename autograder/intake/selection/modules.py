"""A student's own modules: scripts handed in with the work, and cells under `%%writefile`.

Their statements are listed with all the others, so importing one only has to give names.
A module is known by the last part of its name, since work that changes `sys.path` is common.
"""

import re
import site
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.machinery import PathFinder
from pathlib import PurePosixPath

from autograder.intake import limits
from autograder.intake.archives import File
from autograder.intake.finding import is_checkpoint, suffix_of, within
from autograder.intake.formats import script_text
from autograder.intake.syntax.parsing import parse_cell
from autograder.intake.syntax.units import Unit
from autograder.intake.work import Cell, Work

_IMPORT = re.compile(r"^[ \t]*+(?:from +\.*+([\w.]*+) +)?import\b *(\([\w\s,]*+|[\w., ]*+)", re.M)
_RUN = re.compile(r"^[ \t]*+%run\b.*?\b(\w++)\.py\b", re.M)


def with_modules(work: Work, files: list[File]) -> Work:
    """The work, after the scripts that it imports or runs, directly or not."""
    scripts = _scripts(work, files)
    importers = [cell for cell in work.cells if cell.kind == "code"] if scripts else []
    notes = []
    for importer in importers:
        for module in sorted(own_imports(importer.source)):
            if file := scripts.pop(module, None):
                source = script_text(within(limits.CODE_CHARACTERS, file).read())
                importers.append(Cell(0, "code", source, module=module))
                notes.append(f"Used '{file.name}', which the work imports.")
    modules = [cell for cell in reversed(importers) if cell.module]
    return replace(work, cells=(*modules, *work.cells), notes=(*notes, *work.notes))


def own_imports(source: str) -> set[str]:
    """The last names of what the code imports or runs, apart from the parts of libraries."""
    paths = set(_RUN.findall(source))
    for package, listed in _IMPORT.findall(source):
        names = (part.split()[0] for part in listed.lstrip("(").split(",") if part.strip())
        paths |= {package, *(f"{package}.{name}".lstrip(".") for name in names)}
    return set(filter(None, map(_own_name, paths)))


@cache
def is_installed(module: str) -> bool:
    """Not by `sys.path`, which would let the grader's current folder change a grade."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top == "coursekit":
        return True
    libraries = [*site.getsitepackages(), site.getusersitepackages()]
    return top.isidentifier() and PathFinder.find_spec(top, libraries) is not None


def linked(unit: Unit, members: dict[str, set[str]]) -> list[Unit]:
    """The unit, or what takes its place if it imports one of the modules in `members`."""
    if not (members and unit.module):
        return [unit]
    (name,) = unit.bindings
    words = unit.source.split()
    path = unit.module if words[0] == "import" else f"{unit.module}.{words[3]}".lstrip(".")
    if words[0] == "from" and _own_name(unit.module) in members:
        source = "" if name == words[3] else f"{name} = {words[3]}"
    elif (module := _own_name(path)) in members:
        source = _namespace({member: member for member in sorted(members[module])})
        for part in reversed(path.split(".")[1:] if len(words) == 2 else []):
            source = _namespace({part: source})
        source = f"{name} = {source}"
    else:
        return [unit]
    return [replace(link, line=unit.line) for link in parse_cell(source).units]


def _own_name(path: str) -> str:
    return "" if "." in path and is_installed(path) else path.rpartition(".")[2]


def _namespace(values: dict[str, str]) -> str:
    fields = ", ".join(f"{name!r}: {value}" for name, value in values.items())
    return f"type('module', (), {{{fields}}})"


def _scripts(work: Work, files: list[File]) -> dict[str, File]:
    """By module name. Of two, the one beside the work wins, and then the one named exactly."""
    folder = PurePosixPath(work.filename).parent
    ranked = sorted(_named(work, files, folder), key=lambda found: found[0], reverse=True)
    return {name: file for _, name, file in ranked}


def _named(
    work: Work, files: list[File], folder: PurePosixPath
) -> Iterator[tuple[tuple[bool, bool], str, File]]:
    for file in files:
        if suffix_of(file.name) != ".py" or file.name == work.filename or is_checkpoint(file.name):
            continue
        path = PurePosixPath(file.name)
        stem = path.parent.name if path.stem == "__init__" else path.stem
        for name in re.findall(r"\w+", stem):  # an upload may be renamed: 'knn-1.py'
            rank = path.parent != folder, name != stem
            if not (any(rank) and is_installed(name)):
                yield rank, name, file
