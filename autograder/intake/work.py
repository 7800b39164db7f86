"""A student's notebook or script, in one shape whatever it was saved as."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, counting every cell; a script is the single cell 0
    kind: str  # code, markdown or raw
    source: str
    grade_id: str | None = None
    outputs: tuple[dict[str, Any], ...] = ()  # as the student saved them: not to be trusted


@dataclass(frozen=True)
class Work:
    filename: str
    cells: tuple[Cell, ...]
    notes: tuple[str, ...] = ()
    is_script: bool = False
