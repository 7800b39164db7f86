"""Choosing among several candidates, by the answers that they hold."""

import ast
from dataclasses import replace

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.answers import written_answers
from autograder.intake.program import Program
from autograder.intake.syntax.parsing import syntax_tree
from autograder.intake.wording import quoted
from autograder.intake.work import Work
from autograder.master import Master, Notebook


def choose(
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
        if _answers(both, master, released) == everything:
            return both, []
    names = quoted((work.filename for work, _ in answered), at_most=limits.CANDIDATES)
    raise NeedsReview(
        f"{names} hold different answers, and nothing tells which is meant. "
        "The student can say which, or hand in only that one."
    )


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
