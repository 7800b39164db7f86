"""The pages made from notebooks: each assignment as released, and the worked solutions."""

import re
from itertools import pairwise

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from autograder.course import Course
from autograder.master import load_master, load_released, nbgrader_fields, source_of

_SOLUTION_MARK = re.compile(r"^[ \t]*### (BEGIN|END) SOLUTION[ \t]*\n?", re.MULTILINE)


def assignment_cells(course: Course, assignment: str) -> list[NotebookNode]:
    """The student's notebook to read, with its downloads under the title."""
    first, *rest = (
        _listing(source_of(cell)) if cell["cell_type"] == "code" else source_of(cell)
        for cell in load_released(course, assignment)["cells"]
        if not _is_written_answer(cell)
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
    for assignment in course.assignments:
        master = load_master(course, assignment)
        texts.append(f"## {master.title}")
        cells = master.notebook["cells"]
        for before, cell in pairwise(cells):
            if not nbgrader_fields(cell).get("solution"):
                continue
            name = nbgrader_fields(cell)["grade_id"]
            answer = _SOLUTION_MARK.sub("", source_of(cell))
            if _is_written_answer(cell):
                question = re.sub(r"\A#+ .*", "", source_of(before))
                texts += [f"### Question: {name}", question, f"**Answer.** {answer}"]
            else:
                texts += [f"### `{name}`", _listing(answer)]
    return [new_markdown_cell(text) for text in texts]


def _is_written_answer(cell: NotebookNode) -> bool:
    return cell["cell_type"] == "markdown" and bool(nbgrader_fields(cell).get("solution"))


def _listing(code: str) -> str:
    return f"````ipython3\n{code.rstrip()}\n````"
