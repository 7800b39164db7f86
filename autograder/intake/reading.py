"""Choosing, among all that a student handed in, the one file to grade."""

import ast
import re
from dataclasses import replace
from pathlib import Path

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.answers import written_answers
from autograder.intake.archives import File
from autograder.intake.finding import files_at, is_checkpoint, may_be_work, suffix_of, within
from autograder.intake.formats import parse_file, work_of
from autograder.intake.parsing import syntax_tree
from autograder.intake.program import Program
from autograder.intake.wording import listed, quoted
from autograder.intake.work import Work
from autograder.master import Master, Notebook

__all__ = ["guess_assignment", "read_work", "work_of"]

_PRINTOUTS = {".pdf": "a PDF", ".html": "an HTML page", ".htm": "an HTML page"}
_DEFINED = re.compile(r"(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=", re.M)
_CHECKER = re.compile(r"""Checker\(["']([\w-]+)["']""")


def read_work(path: Path, master: Master, released: Notebook, chosen: str | None = None) -> Work:
    """The student's work at `path`, a file or a folder. Raises NeedsReview if that is in doubt."""
    files = files_at(path)
    if chosen is not None:
        picked = [file for file in files if file.name == chosen]
        if not picked:
            raise NeedsReview(f"'{chosen}' was chosen, but is not among {_names(files)}.")
        files = picked
    candidates, refusals = _sort_out(files, master)
    if not candidates:
        raise NeedsReview(" ".join(refusals[:5]) or _nothing_among(files))
    work, notes = candidates[0], []
    if len(candidates) > 1 or refusals:
        work, notes = _choose(candidates, refusals, master, released)
    if chosen is not None:
        notes.insert(0, f"Read from '{work.filename}', as the instructor chose.")
    elif work.filename != f"{master.name}.ipynb":
        notes.insert(0, f"Read from '{work.filename}'.")
    return replace(work, notes=(*notes, *work.notes))


def guess_assignment(path: Path, masters: list[Master]) -> Master:
    """The one assignment whose exercises are defined at `path`."""
    files = files_at(path)
    sorted_out = [(master, *_sort_out(files, master)) for master in masters]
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


def _sort_out(files: list[File], master: Master) -> tuple[list[Work], list[str]]:
    """The files that hold this assignment, and why others that might have were refused."""
    candidates, refusals, damaged = [], [], []
    alone = len(files) == 1
    for file in files:
        suffix = suffix_of(file.name)
        if not alone and (is_checkpoint(file.name) or not may_be_work(file.name)):
            if suffix in _PRINTOUTS:
                refusals.append(f"'{file.name}' is {_PRINTOUTS[suffix]}, which is not graded.")
            continue
        expected = alone or suffix == ".ipynb"
        if file.size > limits.FILE_BYTES and not expected and suffix != ".py":
            continue  # a data file
        content = within(limits.FILE_BYTES, file).read()
        relevant = any(f"{name}".encode() in content for name in master.exercises)
        if not (expected or relevant):
            continue
        try:
            work = parse_file(file.name, content)
        except NeedsReview as refusal:
            if expected:
                refusals.append(str(refusal))
                damaged += [str(refusal)] if relevant and b'"cell_type"' in content else []
            continue
        if mismatch := _mismatch(work, master):
            refusals += [mismatch] if alone else []
            continue
        if sum(len(c.source) for c in work.cells if c.kind == "code") > limits.CODE_CHARACTERS:
            raise NeedsReview(
                f"'{file.name}' passes the limit of {limits.CODE_CHARACTERS:,} characters of code."
            )
        candidates.append(work)
        if len(candidates) > limits.CANDIDATES:
            raise NeedsReview(f"The limit of {limits.CANDIDATES} files with answers is passed.")
    if damaged and candidates:
        raise NeedsReview(f"{damaged[0]} It may be meant in place of '{candidates[0].filename}'.")
    return candidates, refusals


def _mismatch(work: Work, master: Master) -> str | None:
    text = "\n".join(cell.source for cell in work.cells)
    found = _DEFINED.findall(text)
    defined = master.exercises.keys() & {function for function, _ in found}
    assigned = master.exercises.keys() & {variable for _, variable in found}
    if 2 * len(defined | assigned) > len(master.exercises):
        return None
    # One assignment's work may well hold a helper that is named like another's exercise.
    checked = _CHECKER.findall(text)
    if checked and master.name not in checked:
        return f"'{work.filename}' is the wrong assignment: '{checked[0]}', not '{master.name}'."
    if defined or any(cell.grade_id in master.exercises for cell in work.cells):
        return None
    return (
        f"'{work.filename}' defines no exercise of '{master.name}'. It may be the wrong assignment."
    )


def _choose(
    candidates: list[Work], refusals: list[str], master: Master, released: Notebook
) -> tuple[Work, list[str]]:
    """The candidate that holds every answer that any of them holds. Names and dates tell little."""
    usual = f"{master.name}.ipynb"
    ranked = sorted(candidates, key=lambda w: (w.is_script, w.filename != usual, len(w.filename)))
    answered = [(w, answers) for w in ranked if (answers := _answers(w, master, released))]
    if not answered:
        if refusals:
            raise NeedsReview(f"{refusals[0]} '{ranked[0].filename}' beside it holds no answer.")
        return ranked[0], []
    everything = set().union(*(answers for _, answers in answered))
    for work, answers in answered:
        if answers == everything:
            others = [other.filename for other in candidates if other is not work]
            note = f"Passed over {quoted(others)}: no answer there is missing from the graded file."
            return work, [note] if others else []
    names = quoted((work.filename for work, _ in answered), at_most=limits.CANDIDATES)
    raise NeedsReview(f"{names} hold different answers, and nothing tells which is meant.")


def _answers(work: Work, master: Master, released: Notebook) -> set[tuple[str, object]]:
    """What a file answers, apart from comments and layout."""
    program = Program(work, master, released)
    written, _ = written_answers(work, master, released)
    answers: set[tuple[str, object]] = {(name, text) for name, text in written.items() if text}
    for name in filter(program.attempted, master.exercises):
        statements = program.needed_by(name, without=master.exercises.keys() - {name})
        code = frozenset(_normal_form(statement.source) for statement in statements)
        answers.add((name, code or program.code(name)))
    return answers


def _normal_form(source: str) -> str:
    try:
        return ast.dump(syntax_tree(source))
    except RecursionError:
        return source


def _names(files: list[File]) -> str:
    return listed(f"'{file.name}'" for file in files)


def _nothing_among(files: list[File]) -> str:
    if not files:
        return "The submission is empty: it holds no file."
    return (
        f"No notebook or script for this assignment is among {_names(files)}. "
        "It may be the wrong assignment."
    )
