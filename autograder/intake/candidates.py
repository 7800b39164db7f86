"""Telling the files that hold this assignment from all else that was handed in."""

import re

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.archives import File
from autograder.intake.finding import is_checkpoint, may_be_work, suffix_of, within
from autograder.intake.formats import decoded, holds_cells, parse_file
from autograder.intake.refusals import other_format
from autograder.intake.work import Work
from autograder.master import Master

_CHECKER = re.compile(r"""Checker\(["']([\w-]+)["']""")


def sort_out(files: list[File], master: Master) -> tuple[list[Work], list[str]]:
    """The files that hold this assignment, and why others that might have were refused."""
    refusals: list[str] = []
    candidates, damaged = [], []
    alone = len(files) == 1
    for file in files:
        suffix = suffix_of(file.name)
        if not alone and (is_checkpoint(file.name) or not may_be_work(file.name)):
            refusals += filter(None, [other_format(file.name, suffix)])
            continue
        expected = alone or suffix == ".ipynb"
        if file.size > limits.FILE_BYTES and not expected and suffix != ".py":
            continue  # a data file
        content = within(limits.FILE_BYTES, file).read()
        text = decoded(content)
        relevant = any(name in text for name in master.exercises)
        if not (expected or relevant):
            continue
        try:
            work = parse_file(file.name, content)
        except NeedsReview as refusal:
            if relevant and holds_cells(text):
                damaged.append(str(refusal))
            elif expected:
                refusals.append(str(refusal))
            continue
        if mismatch := _mismatch(work, master):
            # The kit's other notebooks are blank. One that is filled in may be the wrong one.
            if alone or (expected and "NotImplementedError" not in text):
                refusals.append(mismatch)
            continue
        candidates.append(work)
        if len(candidates) > limits.CANDIDATES:
            raise NeedsReview(
                f"The submission is over the limit of {limits.CANDIDATES} files with answers. "
                "Hand in only the one that is meant."
            )
    if damaged and candidates:
        raise NeedsReview(
            f"{damaged[0]} '{candidates[0].filename}' beside it opens, but may be an older copy."
        )
    return candidates, damaged + refusals


def _mismatch(work: Work, master: Master) -> str | None:
    text = "\n".join(cell.source for cell in work.cells)
    names = "|".join(map(re.escape, master.exercises))
    defined = set(re.findall(rf"(?:def|class)[ \t]+({names})\b", text))
    if 2 * len(defined) > len(master.exercises):
        return None
    assigned = set(re.findall(rf"^({names})[ \t]*=", text, re.M))
    if 2 * len(defined | assigned) > len(master.exercises):
        return None
    # One assignment's work may well hold a helper that is named like another's exercise.
    checked = _CHECKER.findall(text)
    if checked and master.name not in checked:
        return (
            f"'{work.filename}' is the wrong assignment: '{checked[0]}', not '{master.name}'. "
            f"Hand in {master.name}.ipynb."
        )
    has_lambda = re.search(rf"^({names})[ \t]*= *lambda", text, re.M)
    if defined or has_lambda or any(cell.grade_id in master.exercises for cell in work.cells):
        return None
    return (
        f"'{work.filename}' defines no exercise of '{master.name}'. It may be the wrong assignment."
    )
