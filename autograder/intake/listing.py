"""All the statements that an answer could draw on, in order, each with where it comes from."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.magics import count_magics
from autograder.intake.modules import linked, module_of
from autograder.intake.parsing import (
    Broken,
    Parsed,
    parse_cell,
    parse_script,
    postpones_annotations,
)
from autograder.intake.provided import provided_by
from autograder.intake.units import Binding, Unit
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
    attributes: set[str] = field(default_factory=set)  # every word after a dot in the work
    links: int = 0

    def spend(self, links: int) -> None:
        """Counts work that could grow with the square of the code's length."""
        self.links += links
        if self.links > limits.LINKS:
            raise NeedsReview(
                f"The code passes the limit of {limits.LINKS:,} links between names and statements."
            )

    def add(self, units: Collection[Unit], cell: Cell, origin: Origin) -> None:
        last = len(self.entries) + len(units) - 1
        for position, unit in enumerate(units, len(self.entries)):
            self.entries.append(Entry(unit, position, last, cell, origin))

    def is_stub(self, name: str, binding: Binding) -> bool:
        given = self.stubs.get(name)
        return binding.has_gap and binding.effort <= (given.effort if given else frozenset())


def listing_of(work: Work, exercises: Collection[str], released: Notebook) -> Listing:
    provided = provided_by(released, exercises)
    listing = Listing(stubs=provided.stubs)
    listing.add(provided.units, Cell(0, "code", ""), Origin.RELEASED)
    cells = list(_parsed_cells(work, exercises, set(map(source_of, released["cells"]))))
    for _, parsed in cells:
        listing.attributes.update(*(unit.names.attributes for unit in parsed.units))

    members: dict[str, set[str]] = {}
    for cell, parsed in cells:
        if module := module_of(cell):
            bound = {name for unit in parsed.units for name in unit.bindings}
            members.setdefault(module, set()).update(bound & listing.attributes)

    for cell, parsed in cells:
        kept = [unit for unit in parsed.units if unit.source not in provided.experiments]
        listing.spend(sum(len(members.get(unit.module or "", ())) for unit in kept))
        units = [link for unit in kept for link in linked(unit, members)]
        listing.add(units, cell, Origin.CODE if cell.kind == "code" else Origin.TEXT)
        listing.broken += [(cell, broken) for broken in parsed.broken]
        listing.with_magics += [cell] if parsed.has_magics else []
    return listing


def _parsed_cells(
    work: Work, exercises: Collection[str], given: set[str]
) -> Iterator[tuple[Cell, Parsed]]:
    """The code cells, and the text cells that turn out to be code."""
    quote = any(postpones_annotations(cell.source) for cell in work.cells)
    for cell, source in _sources(work, exercises, given):
        parse = parse_cell if cell.number else parse_script
        parsed = parse(source, quote_annotations=quote)
        if cell.kind == "code" or cell.grade_id in exercises or not parsed.broken:
            yield cell, replace(parsed, has_magics=False) if source in given else parsed


def _sources(work: Work, exercises: Collection[str], given: set[str]) -> list[tuple[Cell, str]]:
    sources = []
    for cell in work.cells:
        if cell.kind == "code":
            sources.append((cell, cell.source))
        elif cell.grade_id in exercises:
            sources.append((cell, _FENCE.sub("", cell.source)))
        elif cell.source not in given and _LOOKS_LIKE_CODE.search(cell.source):
            sources.append((cell, cell.source))
    if sum(len(source) for _, source in sources) > limits.CODE_CHARACTERS:
        raise NeedsReview(
            f"'{work.filename}' passes the limit of {limits.CODE_CHARACTERS:,} characters of code."
        )
    if sum(count_magics(source) for _, source in sources if source not in given) > limits.MAGICS:
        raise NeedsReview(f"'{work.filename}' passes the limit of {limits.MAGICS:,} magics.")
    return sources
