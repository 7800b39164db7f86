"""A student's code, cut down to what each exercise needs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.intake.history import BUILTINS, Histories
from autograder.intake.listing import Entry, Origin, listing_of
from autograder.intake.parsing import Broken
from autograder.intake.slicing import Slice, Slicer, running_order
from autograder.intake.units import Kind
from autograder.intake.wording import listed, place, quoted
from autograder.intake.work import Cell, Work
from autograder.master import Master, Notebook

_MOST_ERRORS_NOTED = 10


@dataclass(frozen=True)
class Statement:
    source: str  # valid top-level Python, whose lines match the cell's from `line` on
    cell: int  # 0 in a script, and for code supplied from the released notebook
    line: int


class Program:
    """Making one raises NeedsReview if the code is too entangled to follow."""

    def __init__(self, work: Work, master: Master, released: Notebook) -> None:
        self._work = work
        self.exercises = tuple(master.exercises)
        self._listing = listing_of(work, master.exercises, released)
        self._histories = Histories(self._listing, master.exercises)
        self._slicer = Slicer(self._histories, master.exercises, work.is_script)
        self._slices = {name: self._slicer.slice(name) for name in master.exercises}

    def attempted(self, name: str) -> bool:
        """False if there is no definition, or only an untouched stub."""
        return self._is_written(name) or self._broken_answer(name) is not None

    def problem(self, name: str) -> str | None:
        """The syntax error that leaves `name`, or a helper of it, undefined.

        An error in another exercise that it calls is that exercise's problem alone.
        """
        if not self._is_written(name):
            found = self._broken_answer(name)
            return _syntax_error(*found) if found else None
        missing = self._slices[name].undefined - BUILTINS
        for cell, broken in self._listing.broken:
            if lost := sorted(missing & broken.binds):
                return f"{_syntax_error(cell, broken)} That leaves {quoted(lost)} undefined."
        return None

    def code(self, name: str) -> str:
        """The student's definition with its own helpers, or the text that does not parse."""
        if not self._is_written(name) and (found := self._broken_answer(name)):
            return found[1].source.strip("\n")
        entries = sorted(self._slices[name].now, key=lambda entry: entry.position)
        own = [e for e in entries if e.origin is not Origin.RELEASED and not e.unit.module]
        return "\n\n\n".join(entry.unit.source for entry in own)

    def cell_of(self, name: str) -> Cell | None:
        """Where the graded definition stands, or else the broken one or the stub."""
        if not self._is_written(name) and (found := self._broken_answer(name)):
            return found[0]
        binders = self._histories.of(name).binders
        return binders[-1].cell if binders else None

    def needed_by(self, name: str, without: Collection[str] = ()) -> tuple[Statement, ...]:
        """What must run, in order, to define `name`. The exercises in `without` are supplied."""
        if name in without:
            return ()
        slices = [self._slices[other] for other in self._reached(name, without)]
        return tuple(_statement(entry, without) for entry in running_order(slices))

    def uses(self, name: str) -> frozenset[str]:
        """The other exercises that `name` calls, directly or not."""
        return frozenset(self._reached(name, ())) - {name}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Every repair and choice made on the way. A tidy notebook has none."""
        notes = [note for name in self.exercises for note in self._notes_on(name)]
        needed = {entry for name in self.exercises for entry in self._slices[name].now}
        entries = sorted(needed, key=lambda entry: entry.position)
        supplied = [entry.unit for entry in entries if entry.origin is Origin.RELEASED]
        if given := [n for u in supplied for n in [*map(".".join, u.attached)] or u.bindings]:
            notes.append(f"Took {quoted(given)} from the released notebook.")
        if rebound := self._rebound(entries):
            notes.append(f"Ignored the other value given to {quoted(rebound)} elsewhere.")
        if retyped := [entry.cell.number for entry in entries if entry.origin is Origin.TEXT]:
            notes.append(f"Read as code, though saved as text: cell {listed(retyped)}.")
        if dropped := [module for entry in entries for module in entry.unit.dropped_imports]:
            notes.append(f"Skipped the unused import of {quoted(dropped)} inside a function.")
        if cells := [cell.number for cell in self._listing.with_magics]:
            where = "" if self._work.is_script else f" in cell {listed(cells)}"
            notes.append(f"Ignored the magics and shell commands{where}.")
        notes += [_syntax_error(*found) for found in self._listing.broken[:_MOST_ERRORS_NOTED]]
        return tuple(notes)

    def _notes_on(self, name: str) -> Iterator[str]:
        if not self._is_written(name):
            return
        used = self._histories.of(name).binders[-1]
        others = [e for e in self._histories.binders[name] if e not in self._slices[name].now]
        copies = [e for e in others if self._histories.kind(name, e) is Kind.CODE]
        where = place(used.cell.number, used.unit.line)
        if copies or self._broken_answer(name):
            yield f"'{name}' is defined more than once; the one at {where} was graded."
        if len(others) > len(copies):
            yield f"The name '{name}' is also given to something else; {where} was graded."
        elif not copies and used.cell.grade_id != name and not self._work.is_script:
            yield f"'{name}' was found at {where}, which is not marked as its answer cell."

    def _rebound(self, needed: list[Entry]) -> list[str]:
        """Names that the answers read, and that the student also bound to something unused."""
        sources = {entry.unit.source for entry in needed}
        reads = (entry.unit.names.now.reads | entry.unit.names.later.reads for entry in needed)
        return [
            name
            for name in sorted(set().union(*reads).difference(self.exercises))
            if any(
                other.origin is Origin.CODE
                and not other.unit.module
                and other.unit.source not in sources
                for other in self._histories.binders[name]
            )
        ]

    def _reached(self, name: str, without: Collection[str]) -> list[str]:
        names = [name]
        for reached in names:
            names += sorted(self._slices[reached].exercises.difference(names, without))
        return names

    def _is_written(self, name: str) -> bool:
        last = self._slicer.answer(name)
        return last is not None and not self._histories.is_stub(name, last)

    def _broken_answer(self, name: str) -> tuple[Cell, Broken] | None:
        for cell, broken in reversed(self._listing.broken):
            if name in broken.binds or name in broken.defines or name == cell.grade_id:
                return cell, broken
        return None


def _syntax_error(cell: Cell, broken: Broken) -> str:
    return f"Syntax error in {place(cell.number, broken.line)}: {broken.message.rstrip('.')}."


def _statement(entry: Entry, supplied: Collection[str]) -> Statement:
    source = entry.unit.source
    # A block that defines several exercises must not replace those that are supplied.
    for name in entry.unit.bindings.keys() & supplied:
        source = re.sub(rf"\b(def|class) +{name}\b", rf"\1 _own_{name}", source)
    return Statement(source, entry.cell.number, entry.unit.line)
