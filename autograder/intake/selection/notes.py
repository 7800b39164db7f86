"""Every repair and choice that was made in reading the code. A tidy notebook has none."""

from collections.abc import Iterator

from autograder.intake.selection.definitions import Definitions, absent_modules, syntax_error
from autograder.intake.selection.listing import Entry, Origin
from autograder.intake.syntax.units import Kind
from autograder.intake.wording import listed, place, quoted

_MOST_ERRORS = 10


def notes_on(found: Definitions) -> Iterator[str]:
    for name in found.slices:
        yield from _on_exercise(found, name)
    needed = {entry for part in found.slices.values() for entry in part.now}
    entries = sorted(needed, key=lambda entry: entry.position)
    supplied = [entry.unit for entry in entries if entry.origin is Origin.RELEASED]
    if given := [n for u in supplied for n in [*map(".".join, u.attached)] or u.bindings]:
        yield f"Took {quoted(given)} from the released notebook."
    if rebound := _rebound(found, entries):
        yield f"Ignored the other value given to {quoted(rebound)} elsewhere."
    if retyped := [entry.cell.number for entry in entries if entry.cell.kind != "code"]:
        yield f"Read as code, though saved as text: cell {listed(retyped)}."
    if dropped := [module for entry in entries for module in entry.unit.dropped_imports]:
        yield f"Skipped the unused import of {quoted(dropped)} inside a function."
    if tools := [tool for entry in entries for tool in entry.unit.dropped_tools]:
        yield f"Ran without {quoted(tools)}: no compiler, profiler or type checker is used."
    for module in list(dict.fromkeys(absent_modules(entries)))[:_MOST_ERRORS]:
        yield f"An answer refers to '{module}', which is neither handed in nor installed."
    if found.listing.with_magics:
        cells = [cell.number for cell in found.listing.with_magics if cell.number]
        where = f" in cell {listed(cells)}" if cells else ""
        yield f"Ignored the magics and shell commands{where}."
    yield from (syntax_error(*broken) for broken in found.listing.broken[:_MOST_ERRORS])


def _on_exercise(found: Definitions, name: str) -> Iterator[str]:
    used = found.graded(name)
    if used is None or not found.is_written(name):
        yield from filter(None, [found.misnamed(name)])
        return
    binders = (entry for entry in found.histories.binders[name] if not entry.unit.spare)
    others = [entry for entry in binders if entry not in found.slices[name].now]
    copies = [entry for entry in others if found.histories.kind(name, entry) is Kind.CODE]
    where = place(used.cell.number, used.unit.line)
    if copies or found.broken(name):
        yield f"'{name}' is defined more than once; the one at {where} was graded."
    if len(others) > len(copies):
        yield f"The name '{name}' is also given to something else; {where} was graded."
    elif not copies and used.cell.number and used.cell.grade_id != name:
        yield f"'{name}' was found at {where}, which is not marked as its answer cell."


def _rebound(found: Definitions, needed: list[Entry]) -> list[str]:
    """Names that the answers read, and that the student also bound to something unused."""
    sources = {entry.unit.source for entry in needed}
    reads = (entry.unit.names.now.reads | entry.unit.names.later.reads for entry in needed)
    return [
        name
        for name in sorted(set().union(*reads).difference(found.slices))
        if any(
            other.origin is Origin.CODE
            and not (other.unit.module or other.unit.spare)
            and other.unit.source not in sources
            for other in found.histories.binders[name]
        )
    ]
