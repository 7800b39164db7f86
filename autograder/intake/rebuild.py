"""The marker's copy: the released notebook, with the student's work put in its places."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from autograder.intake.inert import Outputs, as_markdown, plain
from autograder.intake.program import Program
from autograder.intake.work import Cell, Work
from autograder.master import Notebook, nbgrader_fields, source_of

LEFT_BLANK = "*The student left this blank.*"
NOT_FOUND = "*No answer was found in its place. Look for it among the student's own cells.*"
OWN_CELLS = "*The student's own:*"


def rebuild(
    work: Work, program: Program, answers: dict[str, str | None], released: Notebook
) -> Notebook:
    """Valid for nbformat and nbgrader, and safe to show. Test cells are left without outputs."""
    given = released["cells"]
    counterparts = _counterparts(work, program, answers, given)
    outputs = Outputs()
    filled = [
        _filled(cell, counterparts[index], program, answers, outputs)
        for index, cell in enumerate(given)
    ]
    own = _own_cells(work, counterparts, given)
    cells = []
    for index, cell in enumerate(filled):
        cells += [cell, *_shown(own[index], outputs)]
    if released["nbformat_minor"] >= 5:
        cells = [{"id": f"student-{index}", **cell} for index, cell in enumerate(cells)]
    return {**released, "cells": cells}


def _counterparts(
    work: Work, program: Program, answers: dict[str, str | None], given: list[dict[str, Any]]
) -> dict[int, list[Cell]]:
    """For each released cell, the student's cells that are shown in its place."""
    homes = {name: program.cell_of(name) for name in program.exercises}
    shared = Counter(cell.number for cell in homes.values() if cell)
    by_source = {cell.source: cell for cell in work.cells}
    found: dict[int, list[Cell]] = defaultdict(list)
    for index, cell in enumerate(given):
        grade_id = nbgrader_fields(cell).get("grade_id", "")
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
        elif twin := by_source.get(source_of(cell)):
            found[index] = [twin]
    return found


def _filled(
    given: dict[str, Any],
    own: list[Cell],
    program: Program,
    answers: dict[str, str | None],
    outputs: Outputs,
) -> dict[str, Any]:
    fields = nbgrader_fields(given)
    grade_id = fields.get("grade_id", "")
    cell = {**given, "source": source_of(given)}
    if grade_id in program.exercises:
        cell["source"] = plain(own[0].source if own else program.code(grade_id) or cell["source"])
    elif grade_id in answers:
        answer = answers[grade_id]
        shown = as_markdown(answer) if answer else NOT_FOUND if answer is None else LEFT_BLANK
        cell["source"] = shown + "".join(map(outputs.pasted_in, own))
    if cell["cell_type"] == "code":
        cell["outputs"] = outputs.of(own[0]) if own and not fields.get("grade") else []
    return cell


def _own_cells(
    work: Work, counterparts: dict[int, list[Cell]], given: list[dict[str, Any]]
) -> dict[int, list[Cell]]:
    """The student's other cells, by the released cell that each follows. A script comes last."""
    places = {cell.number: index for index, cells in counterparts.items() for cell in cells}
    ids = {nbgrader_fields(cell).get("grade_id", ""): index for index, cell in enumerate(given)}
    provided = {"", *map(source_of, given)}
    own, place = defaultdict(list), 0
    for cell in work.cells:
        place = places.get(cell.number, ids.get(cell.grade_id, place))
        if cell.number not in places and cell.source not in provided:
            own[place if cell.number else len(given) - 1].append(cell)
    return own


def _shown(cells: list[Cell], outputs: Outputs) -> Iterator[dict[str, Any]]:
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
