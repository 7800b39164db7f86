"""The marker's copy: the released notebook, with the student's work put in its places.

Formgrader passes Markdown, HTML, JavaScript and cell metadata to the page as they are, and
escapes only code and plain text. So a student's text and outputs are copied as plain text.
"""

import html
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from autograder import limits
from autograder.notebook import Cell, Json, Notebook, Role, Work, text_of
from autograder.slicing.program import Program

LEFT_BLANK = "*The student left this blank.*"
NOT_FOUND = "*No answer was found in its place. Look for it among the student's own cells.*"
OWN_CELLS = "*The student's own:*"
OWN_OUTPUT = "[Saved in the student's own notebook. The grader did not run this.]\n"
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BASE64 = f"{string.ascii_letters}{string.digits}+/=\n".encode()
_PICTURES = ("image/png", "image/jpeg")


class Outputs:
    """Copies one notebook's outputs as plain text and pictures, until its allowance is spent."""

    def __init__(self) -> None:
        self._allowance = limits.SHOWN_OUTPUT_BYTES

    def of(self, cell: Cell) -> list[dict[str, Any]]:
        if not cell.outputs:
            return []
        kept = list(self._copies(cell))
        if cut := len(cell.outputs) - len(kept):
            kept.append(_stream(f"[{cut:,} more outputs are cut]\n"))
        return [_stream(OWN_OUTPUT), *kept]

    def pasted_in(self, cell: Cell) -> str:
        """Markdown for the pictures that are attached to a text cell."""
        bundles = (copy.get("data", {}) for copy in self._copies(cell))
        return "".join(
            f'\n\n<img alt="A picture of the student\'s" src="data:{kind};base64,{content}">'
            for bundle in bundles
            for kind, content in bundle.items()
        )

    def _copies(self, cell: Cell) -> Iterator[dict[str, Any]]:
        for output in cell.outputs[: limits.SHOWN_OUTPUTS]:
            if self._allowance <= 0:
                return
            # Format 3 keeps the data in the output itself, under short names.
            data = output["data"] if isinstance(output.get("data"), dict) else output
            yield self._picture(data) or self._text(output, data)

    def _picture(self, data: dict[str, Any]) -> dict[str, Any] | None:
        for kind in _PICTURES:
            content = text_of(data.get(kind) or data.get(kind.removeprefix("image/")))
            if 0 < len(content) <= self._allowance and not content.encode().translate(
                None, _BASE64
            ):
                self._allowance -= len(content)
                bundle = {kind: content.replace("\n", "")}
                return {"output_type": "display_data", "data": bundle, "metadata": {}}
        return None

    def _text(self, output: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
        if "ename" in output:
            text = f"{text_of(output['ename'])}: {text_of(output.get('evalue'))}"
        else:
            forms = (data.get(form) for form in ("text", "text/plain", "text/html"))
            text = text_of(next(filter(None, forms), "[An output that is not shown here]"))
        text = plain(_COLOUR.sub("", text), limits.SHOWN_OUTPUT_CHARACTERS)
        self._allowance -= len(text)
        return _stream(text)


def markers_copy(
    work: Work, program: Program, answers: dict[str, str | None], released: Notebook
) -> Json:
    """The notebook for formgrader: valid, safe to show, and with no output in a test cell."""
    given = released.cells
    counterparts = _counterparts(work, program, answers, given)
    outputs = Outputs()
    filled = [
        _filled(cell, released.json["cells"][index], counterparts[index], program, answers, outputs)
        for index, cell in enumerate(given)
    ]
    own = _own_cells(work, counterparts, given)
    cells = []
    for index, cell in enumerate(filled):
        cells += [cell, *_shown(own[index], outputs)]
    if released.json["nbformat_minor"] >= 5:
        cells = [{"id": f"student-{index}", **cell} for index, cell in enumerate(cells)]
    return {**released.json, "cells": cells}


def _counterparts(
    work: Work, program: Program, answers: dict[str, str | None], given: Sequence[Cell]
) -> dict[int, list[Cell]]:
    """For each released cell, the student's cells that are shown in its place."""
    homes = {name: program.cell_of(name) for name in program.exercises}
    shared = Counter(cell.number for cell in homes.values() if cell)
    by_source = {cell.source: cell for cell in work.cells}
    found: dict[int, list[Cell]] = defaultdict(list)
    for index, cell in enumerate(given):
        grade_id = cell.grade_id or ""
        if grade_id in homes:
            home = homes[grade_id]
            if home and home.number and shared[home.number] == 1:
                found[index] = [home]
        elif grade_id in answers:
            paragraphs = set((answers[grade_id] or "").split("\n\n"))
            found[index] = [
                own
                for own in work.cells
                if own.grade_id == grade_id
                or (own.kind != "code" and paragraphs.issuperset(own.source.strip().split("\n\n")))
            ]
        elif twin := by_source.get(cell.source):
            found[index] = [twin]
    return found


def _filled(
    given: Cell,
    raw: Json,
    own: list[Cell],
    program: Program,
    answers: dict[str, str | None],
    outputs: Outputs,
) -> Json:
    grade_id = given.grade_id or ""
    cell = {**raw, "source": given.source}
    if grade_id in program.exercises:
        cell["source"] = plain(own[0].source if own else program.code(grade_id) or cell["source"])
    elif grade_id in answers:
        answer = answers[grade_id]
        shown = as_markdown(answer) if answer else NOT_FOUND if answer is None else LEFT_BLANK
        cell["source"] = shown + "".join(map(outputs.pasted_in, own))
    if cell["cell_type"] == "code":
        cell["outputs"] = (
            outputs.of(own[0]) if own and given.role not in (Role.TEST, Role.MANUAL) else []
        )
    return cell


def _own_cells(
    work: Work, counterparts: dict[int, list[Cell]], given: Sequence[Cell]
) -> dict[int, list[Cell]]:
    """The student's other cells, by the released cell that each follows. A script comes last."""
    places = {cell.number: index for index, cells in counterparts.items() for cell in cells}
    ids = {cell.grade_id: index for index, cell in enumerate(given) if cell.grade_id}
    provided = {"", *(cell.source for cell in given)}
    own, place = defaultdict(list), 0
    for cell in work.cells:
        place = places.get(cell.number, ids.get(cell.grade_id or "", place))
        if cell.number not in places and cell.source not in provided:
            own[place if cell.number else len(given) - 1].append(cell)
    return own


def _shown(cells: list[Cell], outputs: Outputs) -> Iterator[Json]:
    if cells:
        yield {"cell_type": "markdown", "metadata": {}, "source": OWN_CELLS}
    for cell in cells:
        if cell.kind == "code":
            yield {
                "cell_type": "code",
                "metadata": {},
                "source": plain(cell.source),
                "execution_count": None,
                "outputs": outputs.of(cell),
            }
        else:
            source = as_markdown(cell.source) + outputs.pasted_in(cell)
            yield {"cell_type": "markdown", "metadata": {}, "source": source}


def plain(text: str, limit: int = limits.SHOWN_SOURCE_CHARACTERS) -> str:
    """The text cut to size, with control characters spelt out."""
    shown = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text[:limit])
    cut = len(text) - limit
    return f"{shown}\n[{cut:,} more characters are cut]\n" if cut > 0 else shown


def as_markdown(text: str) -> str:
    """Markdown that shows the text as it was typed."""
    # nbconvert searches the page for links in time that is quadratic in the number of brackets.
    escaped = html.escape(plain(text), quote=False).replace("[", "&#91;")
    style = "white-space: pre-wrap; word-break: normal; font-family: inherit; margin: 0"
    return f'<pre style="{style}">\n{escaped}</pre>'


def _stream(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}
