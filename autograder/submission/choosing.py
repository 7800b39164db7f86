"""Telling which files hold this assignment, and choosing among them by their answers."""

import ast
import re
from dataclasses import replace

from autograder import limits
from autograder.assignment.model import Master
from autograder.errors import NeedsReview
from autograder.notebook import Work
from autograder.slicing.program import Program
from autograder.slicing.syntax.parsing import syntax_tree
from autograder.submission.finding import File, is_checkpoint, may_be_work, suffix_of, within
from autograder.submission.formats import decoded, holds_cells, other_format, parse_file
from autograder.submission.written import written_answers
from autograder.wording import quoted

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


def choose(candidates: list[Work], refusals: list[str], master: Master) -> tuple[Work, list[str]]:
    """The candidate that holds all the answers, and notes. Raises NeedsReview if none does."""
    usual = f"{master.name}.ipynb"
    ranked = sorted(candidates, key=lambda w: (w.is_script, w.filename != usual, len(w.filename)))
    answered = [(w, answers) for w in ranked if (answers := _answers(w, master))]
    if not answered:
        if refusals:
            raise NeedsReview(f"{refusals[0]} '{ranked[0].filename}' beside it holds no answer.")
        return ranked[0], []
    everything = set().union(*(answers for _, answers in answered))
    for work, answers in answered:
        if answers == everything:
            used = {cell.source for cell in work.cells}
            others = [
                w.filename
                for w in candidates
                if w is not work and not (w.is_script and w.cells[-1].source in used)
            ]
            note = f"Passed over {quoted(others)}: no answer there is missing from the graded file."
            return work, [note] if others else []
    (first, _), (last, _) = answered[0], answered[-1]
    if len(answered) == 2 and last.is_script and not first.is_script:
        note = f"Used '{last.filename}' too: it holds answers that the notebook lacks."
        both = replace(first, cells=(*last.cells, *first.cells), notes=(note, *first.notes))
        if _answers(both, master) == everything:
            return both, []
    names = quoted((work.filename for work, _ in answered), at_most=limits.CANDIDATES)
    raise NeedsReview(
        f"{names} hold different answers, and nothing tells which is meant. "
        "The student can say which, or hand in only that one."
    )


def _answers(work: Work, master: Master) -> set[tuple[str, object]]:
    """What a file answers, apart from comments and layout."""
    program = Program(work, master)
    written, _ = written_answers(work, master)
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
