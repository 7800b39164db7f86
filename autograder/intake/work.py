"""A student's notebook or script, in one shape whatever it was saved as."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Cell:
    number: int  # from 1, counting every cell; a script is the single cell 0
    kind: str  # code, markdown or raw
    source: str
    grade_id: str | None = None
    outputs: tuple[dict[str, Any], ...] = ()  # or a text cell's attachments; not to be trusted
    module: str | None = None  # set for a script beside the work that it imports, also cell 0


@dataclass(frozen=True)
class Work:
    filename: str
    cells: tuple[Cell, ...]
    notes: tuple[str, ...] = ()
    is_script: bool = False
    documents: tuple[str, ...] = ()  # other files handed in, which may hold written answers
