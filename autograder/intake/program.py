"""A student's code, cut down to what each exercise needs."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from autograder.intake.selection.definitions import Definitions
from autograder.intake.selection.listing import Entry, Origin
from autograder.intake.selection.notes import notes_on
from autograder.intake.selection.slicing import running_order
from autograder.intake.work import Cell, Work
from autograder.master import Master, Notebook

_GIVEN_BY_IPYTHON = ("display", "get_ipython")


@dataclass(frozen=True)
class Statement:
    source: str  # valid top-level Python, whose lines match the cell's from `line` on
    cell: int  # 0 in a script, and for code that the student did not write
    line: int


class Program:
    """Making one raises NeedsReview if the code cannot be followed, or not marked fairly."""

    def __init__(self, work: Work, master: Master, released: Notebook) -> None:
        self.exercises = tuple(master.exercises)
        self._found = Definitions(work, master, released)
        self._slices = self._found.slices

    def attempted(self, name: str) -> bool:
        """False if there is no definition, or only an untouched stub."""
        return self._found.is_written(name) or self.problem(name) is not None

    def problem(self, name: str) -> str | None:
        """The syntax error or misspelling that leaves `name`, or a helper of it, undefined.

        An error in another exercise that it calls is that exercise's problem alone.
        """
        return self._found.problem(name)

    def code(self, name: str) -> str:
        """The student's definition with its own helpers, or the text that does not parse."""
        if not self._found.is_written(name) and (broken := self._found.broken(name)):
            return broken[1].source.strip("\n")
        entries = sorted(self._slices[name].now, key=lambda entry: entry.position)
        own = (entry.unit for entry in entries if entry.origin is not Origin.RELEASED)
        return "\n\n\n".join(unit.source for unit in own if not (unit.module or unit.spare))

    def cell_of(self, name: str) -> Cell | None:
        """Where the graded definition stands, or else the broken one or the stub."""
        if not self._found.is_written(name) and (broken := self._found.broken(name)):
            return broken[0]
        graded = self._found.graded(name)
        return graded.cell if graded else None

    def needed_by(self, name: str, without: Collection[str] = ()) -> tuple[Statement, ...]:
        """What must run, in order, to define `name`. The exercises in `without` are supplied."""
        if name in without:
            return ()
        slices = [self._slices[other] for other in self._reached(name, without)]
        stand_ins = (
            Statement(f"def {given}(*_, **__): pass", 0, 1)
            for given in _GIVEN_BY_IPYTHON
            if any(given in part.undefined for part in slices)
        )
        return (*stand_ins, *(_statement(entry, without) for entry in running_order(slices)))

    def uses(self, name: str) -> frozenset[str]:
        """The other exercises that `name` calls, directly or not."""
        return frozenset(self._reached(name, ())) - {name}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(notes_on(self._found))

    def _reached(self, name: str, without: Collection[str]) -> list[str]:
        names = [name]
        for reached in names:
            names += sorted(self._slices[reached].exercises.difference(names, without))
        return names


def _statement(entry: Entry, supplied: Collection[str]) -> Statement:
    source = entry.unit.source
    # A block that defines several exercises must not replace those that are supplied.
    for name in entry.unit.bindings.keys() & supplied:
        source = re.sub(rf"\b(def|class) +{name}\b", rf"\1 _own_{name}", source)
    return Statement(source, entry.cell.number, entry.unit.line)
