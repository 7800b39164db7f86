"""The code that the released notebook gives, which stands in for any that a student deleted."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from autograder.intake.syntax.parsing import parse_cell, syntax_tree
from autograder.intake.syntax.units import Binding, Kind, Unit
from autograder.master import Notebook, source_of


@dataclass
class Provided:
    units: list[Unit] = field(default_factory=list)
    stubs: dict[str, Binding] = field(default_factory=dict)
    experiments: set[str] = field(default_factory=set)  # statements that never run


def provided_by(released: Notebook, exercises: Collection[str]) -> Provided:
    provided = Provided()
    for cell in released["cells"]:
        if cell["cell_type"] != "code":
            continue
        is_experiment = "experiment" in cell["metadata"].get("tags", ())
        for unit in parse_cell(source_of(cell)).units:
            if answers := [name for name in unit.bindings if name in exercises]:
                # Given the master, nothing has a gap, and so nothing of an answer is provided.
                stubs = {n: unit.bindings[n] for n in answers if unit.bindings[n].has_gap}
                provided.stubs |= stubs
                for stub in stubs.values():
                    provided.units += _methods(unit.source, stub.methods)
            elif is_experiment and not _only_declares(unit):
                provided.experiments.add(unit.source)
            elif unit.bindings or unit.names.now.changes:
                provided.units.append(unit)
    return provided


def _only_declares(unit: Unit) -> bool:
    kinds = {binding.kind for binding in unit.bindings.values()}
    return not unit.conditional and (not unit.names.now.reads or kinds == {Kind.CODE})


@lru_cache(maxsize=256)
def _methods(stub: str, names: frozenset[str]) -> tuple[Unit, ...]:
    """Statements that give a student's class the finished methods of its stub."""
    return tuple(
        unit
        for owner in syntax_tree(stub).body
        if isinstance(owner, ast.ClassDef)
        for source in _attaching(owner, names)
        for unit in parse_cell(source).units
    )


def _attaching(owner: ast.ClassDef, names: frozenset[str]) -> Iterator[str]:
    for method in owner.body:
        if isinstance(method, ast.FunctionDef) and method.name in names:
            name, method.name = method.name, f"_provided_{method.name}"
            definition = ast.unparse(method).replace("\n", "\n    ")
            yield (
                f"if not hasattr({owner.name}, {name!r}):\n"
                f"    {definition}\n"
                f"    {owner.name}.{name} = {method.name}"
            )
