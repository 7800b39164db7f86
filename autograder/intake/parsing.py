"""A cell's text as units, or as the syntax error that prevents that."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from autograder.intake import magics
from autograder.intake.blocks import cut_at_definitions, top_level_blocks
from autograder.intake.editing import Text
from autograder.intake.units import Unit, units_of

_LONGEST_CACHED = 10_000
_FUTURE = re.compile(r"^from __future__ import *(?:\([\w\s,]*\)|[\w ,]+)", re.M)
_SEEMS_BOUND = re.compile(
    r"^(?:async +)?(?:def|class) +(\w+)|^(\w+) *=(?!=)|^(?:from [\w.]+ )?import (.*)", re.M
)
_SEEMS_DEFINED = re.compile(r"^[ \t]*(?:def|class) +(\w+)", re.M)


@dataclass(frozen=True)
class Broken:
    """A cell, or a block of a script, that Python refuses."""

    source: str
    line: int
    message: str
    binds: frozenset[str]  # what it seems meant to define
    defines: frozenset[str]  # every def and class in it, however indented


@dataclass(frozen=True)
class Parsed:
    units: tuple[Unit, ...] = ()
    broken: tuple[Broken, ...] = ()
    has_magics: bool = False


def parse_cell(source: str, *, quote_annotations: bool = False) -> Parsed:
    """Most cells are the same for a whole class, so short ones are parsed once."""
    parse = _cached_cell if len(source) <= _LONGEST_CACHED else _cell
    return parse(source, 0, quote_annotations)


def parse_script(source: str, *, quote_annotations: bool = False) -> Parsed:
    script = magics.uncommented(source)
    whole = _python(script, 0, quote_annotations)
    parts = _blocks(script, 0, quote_annotations) if whole.broken else [whole]
    return _joined([*parts, Parsed(has_magics=script != source)])


def postpones_annotations(source: str) -> bool:
    return "__future__" in source and any("annotations" in f for f in _FUTURE.findall(source))


def syntax_tree(source: str) -> ast.Module:
    """Raises SyntaxError for all that Python refuses to compile, such as a stray `return`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply for Python") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None
    return tree


def _cell(source: str, offset: int, quote_annotations: bool) -> Parsed:
    body = magics.cell_body(source)
    parsed = _python(body, offset, quote_annotations)
    if parsed.broken and (plain := magics.without_magics(body)).strip("\n") != body.strip("\n"):
        body, parsed = plain, _python(plain, offset, quote_annotations)
    broken = tuple(replace(each, source=source) for each in parsed.broken)
    return Parsed(parsed.units, broken, parsed.has_magics or body != source)


_cached_cell = lru_cache(maxsize=1024)(_cell)


def _blocks(script: str, offset: int, quote_annotations: bool) -> Iterator[Parsed]:
    for block, before in top_level_blocks(script):
        parsed = _cell(block, offset + before, quote_annotations)
        if not parsed.broken or len(pieces := list(cut_at_definitions(block))) == 1:
            yield parsed
            continue
        for piece, within in pieces:
            for part, more in top_level_blocks(piece):
                yield _cell(part, offset + before + within + more, quote_annotations)


def _python(source: str, offset: int, quote_annotations: bool) -> Parsed:
    # Statements run one by one, so this import is honoured by quoting the annotations.
    if "__future__" in source:
        source = _FUTURE.sub(lambda found: "(" + "\n" * found[0].count("\n") + ")", source)
    try:
        tree = syntax_tree(source)
    except SyntaxError as error:
        return Parsed(broken=(_broken(source, offset, error),))
    text, parts = Text(source, offset), []
    for statement in tree.body:
        if (body := magics.exported_body(statement)) is not None:
            body = body.encode(errors="replace").decode().replace("\r", "")
            parts.append(_cell(body, offset + statement.lineno - 1, quote_annotations))
        else:
            parts.append(
                Parsed(tuple(units_of([statement], text, quote_annotations=quote_annotations)))
            )
    return _joined([*parts, Parsed(has_magics="get_ipython()" in source)])


def _broken(source: str, offset: int, error: SyntaxError) -> Broken:
    found = " ".join(map(" ".join, _SEEMS_BOUND.findall(source)))
    message = re.sub(r"(?<=line )\d{1,9}", lambda n: str(int(n[0]) + offset), error.msg[:200])
    return Broken(
        source,
        (error.lineno or 1) + offset,
        message,
        frozenset(re.findall(r"\w+", found)),
        frozenset(_SEEMS_DEFINED.findall(source)),
    )


def _joined(parts: Iterable[Parsed]) -> Parsed:
    parts = list(parts)
    return Parsed(
        tuple(unit for part in parts for unit in part.units),
        tuple(broken for part in parts for broken in part.broken),
        any(part.has_magics for part in parts),
    )
