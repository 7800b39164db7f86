"""From all that a student handed in to the one Work that is graded."""

import re
from dataclasses import replace
from pathlib import Path

from autograder.errors import NeedsReview
from autograder.intake.archives import File
from autograder.intake.candidates import sort_out
from autograder.intake.choosing import choose
from autograder.intake.finding import files_at
from autograder.intake.formats import work_of
from autograder.intake.refusals import HAND_IN_THE_NOTEBOOK
from autograder.intake.selection.modules import with_modules
from autograder.intake.wording import quoted
from autograder.intake.work import Work
from autograder.master import Master, Notebook, nbgrader_fields, source_of

__all__ = ["guess_assignment", "read_work", "work_of"]

_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pages|rtf|txt|md|jpe?g)\Z", re.I)
_OF_A_PROJECT = re.compile(r"(\A|/)(readme|license|requirements|constraints)[^/]*\Z", re.I)


def read_work(path: Path, master: Master, released: Notebook, chosen: str | None = None) -> Work:
    """The student's work at `path`, a file or a folder. Raises NeedsReview if that is in doubt."""
    files = files_at(path)
    picked = [file for file in files if chosen in (None, file.name)]
    if chosen is not None and files and not picked:
        raise NeedsReview(f"'{chosen}' was chosen, but is not among {_names(files)}.")
    candidates, refusals = sort_out(picked, master)
    if not candidates:
        raise NeedsReview(" ".join(refusals[:5]) or _nothing_among(files))
    candidates = [with_modules(candidate, files) for candidate in candidates]
    work, notes = candidates[0], list[str]()
    if len(candidates) > 1 or refusals:
        work, notes = choose(candidates, refusals, master, released)
    if chosen is not None:
        notes.insert(0, f"Read from '{work.filename}', as the instructor chose.")
    elif work.filename != f"{master.name}.ipynb":
        notes.insert(0, f"Read from '{work.filename}'.")
    notes += [*work.notes, *_changed_tests(work, released)]
    others = (file.name for file in files if file.name != work.filename)
    documents = (
        name for name in others if _DOCUMENT.search(name) and not _OF_A_PROJECT.search(name)
    )
    return replace(work, notes=tuple(notes), documents=tuple(documents))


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


def _changed_tests(work: Work, released: Notebook) -> list[str]:
    sources = [cell.source.strip() for cell in work.cells if cell.kind == "code"]
    tests = {
        fields["grade_id"]: source_of(cell).strip()
        for cell in released["cells"]
        if cell["cell_type"] == "code" and (fields := nbgrader_fields(cell)).get("grade")
    }
    changed = [name for name, test in tests.items() if not any(s.startswith(test) for s in sources)]
    if work.is_script or not changed:
        return []
    return [f"Edited or deleted test cells were restored: {quoted(changed)}."]


def _names(files: list[File]) -> str:
    return quoted(file.name for file in files)


def _nothing_among(files: list[File]) -> str:
    if not files:
        return f"The submission is empty: it holds no file. {HAND_IN_THE_NOTEBOOK}"
    return (
        f"No notebook or script for this assignment is among {_names(files)}. "
        "It may be the wrong assignment."
    )
