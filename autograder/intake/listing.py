"""All the statements that an answer could draw on, in order, each with where it comes from."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum, auto

from autograder.intake import limits
from autograder.intake.parsing import (
    Broken,
    Parsed,
    parse_cell,
    parse_script,
    postpones_annotations,
)
from autograder.intake.units import Binding, Kind, Unit
from autograder.intake.work import Cell, Work
from autograder.master import Notebook, source_of

_LOOKS_LIKE_CODE = re.compile(r"^(?:(?:def|class|import) \w|from \S+ import |\w+ = )", re.M)
_FENCE = re.compile(r"^(?:```|~~~).*", re.M)


class Origin(Enum):
    RELEASED = auto()
    CODE = auto()
    TEXT = auto()  # a markdown or raw cell


@dataclass(frozen=True, eq=False)
class Entry:
    unit: Unit
    position: int
    horizon: int  # the position of the last statement in its cell
    cell: Cell
    origin: Origin


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    broken: list[tuple[Cell, Broken]] = field(default_factory=list)
    with_magics: list[Cell] = field(default_factory=list)
    stubs: dict[str, Binding] = field(default_factory=dict)  # as released

    def add(self, units: Collection[Unit], cell: Cell, origin: Origin) -> None:
        last = len(self.entries) + len(units) - 1
        for position, unit in enumerate(units, len(self.entries)):
            self.entries.append(Entry(unit, position, last, cell, origin))

    def is_stub(self, name: str, binding: Binding) -> bool:
        given = self.stubs.get(name)
        return binding.has_gap and binding.effort <= (given.effort if given else frozenset())


def listing_of(work: Work, exercises: Collection[str], released: Notebook) -> Listing:
    listing = Listing()
    experiments = _add_released(listing, exercises, released)
    given_text = set(map(source_of, released["cells"]))
    quote = any(postpones_annotations(cell.source) for cell in work.cells)
    text_allowance = limits.CODE_CHARACTERS
    for cell in work.cells:
        is_answer = cell.grade_id in exercises
        if cell.kind == "code":
            parse = parse_script if work.is_script else parse_cell
            parsed = parse(cell.source, quote_annotations=quote)
        elif is_answer or (cell.source not in given_text and _LOOKS_LIKE_CODE.search(cell.source)):
            if (text_allowance := text_allowance - len(cell.source)) < 0:
                continue
            source = _FENCE.sub("", cell.source) if is_answer else cell.source
            parsed = parse_cell(source, quote_annotations=quote)
            if parsed.broken and not is_answer:
                parsed = Parsed()  # prose
        else:
            continue
        units = [unit for unit in parsed.units if unit.source not in experiments]
        listing.add(units, cell, Origin.CODE if cell.kind == "code" else Origin.TEXT)
        listing.broken += [(cell, broken) for broken in parsed.broken]
        if parsed.has_magics and cell.source not in given_text:
            listing.with_magics.append(cell)
    return listing


def _add_released(listing: Listing, exercises: Collection[str], released: Notebook) -> set[str]:
    """Lists the provided code. Returns the statements of the experiments, which never run."""
    experiments, provided = set(), []
    for cell in released["cells"]:
        if cell["cell_type"] != "code":
            continue
        is_experiment = "experiment" in cell["metadata"].get("tags", ())
        for unit in parse_cell(source_of(cell)).units:
            if answers := [name for name in unit.bindings if name in exercises]:
                listing.stubs |= {n: unit.bindings[n] for n in answers if unit.bindings[n].has_gap}
            elif is_experiment and not _only_declares(unit):
                experiments.add(unit.source)
            elif unit.bindings or unit.names.now.changes:
                provided.append(unit)
    listing.add(provided, Cell(0, "code", ""), Origin.RELEASED)
    return experiments


def _only_declares(unit: Unit) -> bool:
    kinds = {binding.kind for binding in unit.bindings.values()}
    return not unit.conditional and (not unit.names.now.reads or kinds == {Kind.CODE})
