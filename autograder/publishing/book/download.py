"""A chapter as a notebook to download: plain Markdown, and only code that runs with the kit."""

import re
from collections.abc import Callable

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.publishing.book.pages import has_tag

_EXPLORER = re.compile(r"^(:{3,})\{explorer\}.*?^\1$", re.MULTILINE | re.DOTALL)
_OPENING = re.compile(r"^:{3,}\{(?P<kind>[\w-]+)\} *(?P<title>.*)(\n:\w+:.*)*", re.MULTILINE)
_CLOSING_OR_LABEL = re.compile(r"^(:{3,}|\([\w-]+\)=)$\n?", re.MULTILINE)
_QUIZ_OPTION = re.compile(r"^- \[([ x])\] (.+)\n((?: +.+\n?)+)", re.MULTILINE)
_ROLE = re.compile(r"\{(?P<role>[a-z:]+)\}`(?P<text>[^`]+?)(?P<target>\s<[^`]+>)?`")
_HEADINGS = {"exercise": "Exercise: {}", "solution-start": "Solution", "quiz": "Question"}


def plain_notebook(joined: NotebookNode, name_of: Callable[[str, str], str]) -> NotebookNode:
    """`name_of(role, target)` gives the words that the site shows for a cross-reference."""

    def words(role: re.Match[str]) -> str:
        return role["text"] if role["target"] else name_of(role["role"], role["text"])

    cells = []
    for cell in joined.cells:
        if has_tag(cell, "remove-cell"):
            continue
        prose = cell.source
        if cell.cell_type == "code":
            cells.append(new_code_cell(cell.source))
            label = cell.metadata.get("label")
            prose = f"**{name_of('numref', label)}.** {cell.metadata.caption}" if label else ""
        if prose := _ROLE.sub(words, _without_directives(prose)).strip():
            cells.append(new_markdown_cell(prose))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _without_directives(text: str) -> str:
    text = _EXPLORER.sub("*The online book has an explorer here.*", text)
    text = _QUIZ_OPTION.sub(_folded_option, text)
    return _CLOSING_OR_LABEL.sub("", _OPENING.sub(_heading, text))


def _heading(opening: re.Match[str]) -> str:
    title = _HEADINGS.get(opening["kind"], "{}").format(opening["title"])
    return f"**{title}**\n" if title else ""


def _folded_option(option: re.Match[str]) -> str:
    mark, text, why = option.groups()
    verdict = "Right" if mark == "x" else "Wrong"
    return (
        f"- {text}\n  <details><summary>Check</summary>\n\n"
        f"  **{verdict}.** {why.strip()}\n\n  </details>\n"
    )
