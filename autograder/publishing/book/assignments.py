"""The pages made from notebooks: each assignment as released, and the worked solutions."""

import re
from itertools import pairwise

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from autograder.assignment.loading import load_assignment
from autograder.course import Course
from autograder.notebook import Cell, Role

_START_CELL = "# @title"  # Colab's mark for a cell whose code is hidden
_SOLUTION_MARK = re.compile(r"^[ \t]*### (BEGIN|END) SOLUTION[ \t]*\n?", re.MULTILINE)


def assignment_cells(course: Course, assignment: str) -> list[NotebookNode]:
    """The student's notebook to read, with its downloads under the title."""
    first, *rest = (
        _listing(cell.source) if cell.kind == "code" else cell.source
        for cell in load_assignment(course, assignment).main.given.cells
        if not (_is_written_answer(cell) or cell.source.startswith(_START_CELL))
    )
    title, _, introduction = first.partition("\n")
    downloads = (
        ":::{admonition} This page is for reading\n:class: tip\n"
        f"To do the assignment, {{kit}}`download the kit` and open `{assignment}.ipynb`, "
        "as {doc}`../setup` describes. If you have the kit already and want to start again, "
        f"here is {{download}}`a fresh notebook </../assignments/{assignment}/{assignment}.ipynb>`"
        ".\n:::"
    )
    return [new_markdown_cell(text) for text in (title, downloads, introduction, *rest)]


def solution_cells(course: Course) -> list[NotebookNode]:
    """Every master's answers, a written one below its question."""
    texts = []
    for name in course.assignments:
        assignment = load_assignment(course, name)
        texts.append(f"## {assignment.title}")
        for before, cell in pairwise(assignment.main.notebook.cells):
            if cell.role not in (Role.ANSWER, Role.MANUAL):
                continue
            answer = _SOLUTION_MARK.sub("", cell.source)
            if _is_written_answer(cell):
                question = re.sub(r"\A#+ .*", "", before.source)
                texts += [f"### Question: {cell.grade_id}", question, f"**Answer.** {answer}"]
            else:
                texts += [f"### `{cell.grade_id}`", _listing(answer)]
    return [new_markdown_cell(text) for text in texts]


def _is_written_answer(cell: Cell) -> bool:
    return cell.kind == "markdown" and cell.role is Role.MANUAL


def _listing(code: str) -> str:
    return f"````ipython3\n{code.rstrip()}\n````"
