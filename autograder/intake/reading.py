"""From all that a student handed in to the one Work that is graded."""

import posixpath
from dataclasses import replace
from operator import methodcaller
from pathlib import Path

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.archives import File
from autograder.intake.candidates import sort_out
from autograder.intake.choosing import choose
from autograder.intake.finding import files_at, within
from autograder.intake.formats import script_text, work_of
from autograder.intake.modules import modules_imported
from autograder.intake.wording import listed, quoted
from autograder.intake.work import Cell, Work
from autograder.master import Master, Notebook, nbgrader_fields, source_of

__all__ = ["guess_assignment", "read_work", "work_of"]


def read_work(path: Path, master: Master, released: Notebook, chosen: str | None = None) -> Work:
    """The student's work at `path`, a file or a folder. Raises NeedsReview if that is in doubt."""
    files = files_at(path)
    picked = [file for file in files if chosen in (None, file.name)]
    if chosen is not None and files and not picked:
        raise NeedsReview(f"'{chosen}' was chosen, but is not among {_names(files)}.")
    candidates, refusals = sort_out(picked, master)
    if not candidates:
        raise NeedsReview(" ".join(refusals[:5]) or _nothing_among(files))
    work, notes = candidates[0], []
    if len(candidates) > 1 or refusals:
        work, notes = choose(candidates, refusals, master, released)
    if chosen is not None:
        notes.insert(0, f"Read from '{work.filename}', as the instructor chose.")
    elif work.filename != f"{master.name}.ipynb":
        notes.insert(0, f"Read from '{work.filename}'.")
    modules = _modules_beside(work, files)
    notes += [f"Used '{module.module}.py', which the work imports." for module in modules]
    notes += [*work.notes, *_changed_tests(work, released)]
    return replace(work, cells=(*modules, *work.cells), notes=tuple(notes))


def guess_assignment(path: Path, masters: list[Master]) -> Master:
    """The one assignment whose exercises are defined at `path`."""
    files = files_at(path)
    sorted_out = [(master, *sort_out(files, master)) for master in masters]
    fitting = [master for master, candidates, _ in sorted_out if candidates]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        names = quoted(master.name for master in fitting)
        raise NeedsReview(f"'{path.name}' holds work on {names}. Choose with --assignment.")
    # What is said whatever the assignment is a fault of the file itself.
    faults = [r for r in sorted_out[0][2] if all(r in refusals for _, _, refusals in sorted_out)]
    names = quoted(master.name for master in masters)
    raise NeedsReview(" ".join(faults[:5]) or f"'{path.name}' defines no exercise of {names}.")


def _modules_beside(work: Work, files: list[File]) -> list[Cell]:
    folder = posixpath.dirname(work.filename)
    scripts = {file.name: file for file in files if file.name != work.filename}
    importers = [cell for cell in work.cells if cell.kind == "code"] if scripts else []
    for importer in importers:
        for module in sorted(modules_imported(importer.source)):
            if file := scripts.pop(posixpath.join(folder, f"{module}.py"), None):
                source = script_text(within(limits.CODE_CHARACTERS, file).read())
                importers.append(Cell(0, "code", source, module=module))
    return [cell for cell in reversed(importers) if cell.module]


def _changed_tests(work: Work, released: Notebook) -> list[str]:
    sources = [cell.source.strip() for cell in work.cells if cell.kind == "code"]
    changed = [
        nbgrader_fields(test)["grade_id"]
        for test in released["cells"]
        if test["cell_type"] == "code" and nbgrader_fields(test).get("grade")
        if not any(map(methodcaller("startswith", source_of(test).strip()), sources))
    ]
    if work.is_script or not changed:
        return []
    return [f"Edited or deleted test cells were restored: {quoted(changed)}."]


def _names(files: list[File]) -> str:
    return listed(f"'{file.name}'" for file in files)


def _nothing_among(files: list[File]) -> str:
    if not files:
        return "The submission is empty: it holds no file."
    return (
        f"No notebook or script for this assignment is among {_names(files)}. "
        "It may be the wrong assignment."
    )
