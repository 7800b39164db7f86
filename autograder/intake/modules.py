"""A student's own modules: a script beside the notebook, or a cell under `%%writefile`.

Their statements are listed with all the others, so importing one only has to give names.
"""

import re
from dataclasses import replace

from autograder.intake.parsing import parse_cell
from autograder.intake.units import Unit
from autograder.intake.work import Cell

_WRITTEN = re.compile(r"\s*%%(?:write)?file +(?:-a +)?(\w+)\.py")
_IMPORTED = re.compile(r"^[ \t]*(?:from|import) +(\w+)", re.M)


def module_of(cell: Cell) -> str | None:
    written = _WRITTEN.match(cell.source)
    return written[1] if written else cell.module


def modules_imported(source: str) -> set[str]:
    return set(_IMPORTED.findall(source))


def linked(unit: Unit, members: dict[str, set[str]]) -> list[Unit]:
    """The unit, or what takes its place if it imports one of the modules in `members`."""
    if unit.module not in members:
        return [unit]
    (name,) = unit.bindings
    if unit.source.startswith("import "):
        fields = ", ".join(f"{member!r}: {member}" for member in sorted(members[unit.module]))
        source = f"{name} = type({name!r}, (), {{{fields}}})"
    else:
        original = unit.source.split()[3]
        source = "" if name == original else f"{name} = {original}"
    return [replace(link, line=unit.line) for link in parse_cell(source).units]
