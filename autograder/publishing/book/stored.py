"""What a chapter's code produced, kept in book/results/ so that a build needs no data."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.publishing.book.pages import Page, has_tag

FORMAT = 1
_INDEX = "results.json"
_TOLERANCE = 1e-5  # float32 sums differ in their last digits from one processor to the next


@dataclass(frozen=True)
class CellResult:
    text: str = ""
    figure: str | None = None  # the name of a PNG file
    values: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    cells: list[CellResult]  # one for each code cell
    figures: dict[str, bytes]
    explorers: dict[str, Any]

    @property
    def values(self) -> dict[str, Any]:
        return {name: value for cell in self.cells for name, value in cell.values.items()}


def save_results(chapter: Page, results: Results) -> None:
    index = {
        "format": FORMAT,
        "code": chapter.fingerprint,
        "explorers": list(results.explorers),
        "cells": [{k: v for k, v in asdict(cell).items() if v} for cell in results.cells],
    }
    files: dict[str, str | bytes] = dict(results.figures)
    for name, data in results.explorers.items():
        files[f"{name}.json"] = json.dumps(data, separators=(",", ":")) + "\n"
    # Last, so that an interrupted run is not taken for a finished one.
    files[_INDEX] = json.dumps(index, indent=1, ensure_ascii=False) + "\n"
    for name, content in files.items():
        write_whole(chapter.results_folder / name, content)
    for path in chapter.results_folder.iterdir():
        if path.name not in files and path.suffix in (".png", ".json"):
            path.unlink()


def load_results(chapter: Page) -> Results:
    """The stored results, provided that the chapter's present code made them."""
    folder = chapter.results_folder
    advice = f"Run 'autograder book --execute --chapter {chapter.name}'."
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] != FORMAT:
            raise CourseError(
                f"{folder} was stored in format {index['format']}, and this version reads "
                f"format {FORMAT}. Upgrade the package."
            )
        if index["code"] != chapter.fingerprint:
            raise CourseError(
                f"The code in book/{chapter.name}.md has changed since its results were stored. "
                + advice
            )
        cells = [CellResult(**cell) for cell in index["cells"]]
        return Results(
            cells,
            {cell.figure: (folder / cell.figure).read_bytes() for cell in cells if cell.figure},
            {n: json.loads((folder / f"{n}.json").read_bytes()) for n in index["explorers"]},
        )
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CourseError(
            f"The stored results of book/{chapter.name}.md are missing or damaged ({error}). "
            + advice
        ) from None


def differences(chapter: Page, stored: Results, fresh: Results) -> Iterator[str]:
    """Each stored number that is no longer true. Pictures and cells tagged `varies` may differ."""
    cells = zip(chapter.code_cells, stored.cells, fresh.cells, strict=True)
    for number, (cell, old, new) in enumerate(cells, 1):
        if has_tag(cell, "varies"):
            continue
        if old.text != new.text:
            yield f"{chapter.name}: code cell {number} printed\n{old.text}\nand now\n{new.text}"
        for name in old.values | new.values:
            before, now = old.values.get(name), new.values.get(name)
            if not _same(before, now):
                yield f"{chapter.name}: '{name}' was {before!r} and is now {now!r}."
    for name in stored.explorers | fresh.explorers:
        if not _same(stored.explorers.get(name), fresh.explorers.get(name)):
            yield f"{chapter.name}: the data of the explorer '{name}' has changed."


def _same(old: Any, new: Any) -> bool:
    match old, new:
        case float(), float():
            return math.isclose(old, new, rel_tol=_TOLERANCE)
        case list(), list():
            return len(old) == len(new) and all(map(_same, old, new))
        case dict(), dict():
            return old.keys() == new.keys() and all(_same(old[key], new[key]) for key in old)
    return bool(old == new)
