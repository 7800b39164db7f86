"""Notebooks as typed cells. This is the only module that reads or writes a cell's metadata."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

Json = dict[str, Any]
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]++")
_KINDS = ("code", "markdown", "raw")


class Role(Enum):
    """What a cell is to nbgrader."""

    PLAIN = auto()
    READ_ONLY = auto()
    ANSWER = auto()  # "Autograded answer"
    TEST = auto()  # "Autograder tests"
    MANUAL = auto()  # "Manually graded answer"
    TASK = auto()  # "Manually graded task"


@dataclass(frozen=True, eq=False)
class Cell:
    """One cell of a notebook, or a whole script, with what nbgrader's metadata says of it."""

    number: int  # from 1, counting every cell; a script is the single cell 0
    kind: str  # code, markdown or raw
    source: str
    grade_id: str | None = None
    outputs: tuple[Json, ...] = ()  # or a text cell's attachments; not to be trusted
    module: str | None = None  # set for a script beside the work that it imports, also cell 0
    role: Role = Role.PLAIN
    points: Any = None  # as written, so perhaps not a number
    tags: tuple[object, ...] = ()
    checksum: str = ""  # nbgrader's
    pictures: dict[str, tuple[str, str]] = field(default_factory=dict)  # attached: type, base64

    @property
    def is_locked(self) -> bool:
        """Whether the master's version counts, whatever a student has done to the cell."""
        return self.role in (Role.READ_ONLY, Role.TEST, Role.TASK)

    @property
    def called(self) -> str:
        """The words that name this cell to a student: "the cell that begins '…'".

        A student's screen shows no cell's number.
        """
        first = " ".join(self.source.strip().partition("\n")[0].split())
        return f"the cell that begins '{first[:50]}{'…' if len(first) > 50 else ''}'"

    def place(self, line: int) -> str:
        """Return the words that name a line of this cell, or of a script, to a student."""
        return f"line {line} of {self.called}" if self.number else f"line {line}"


@dataclass(frozen=True, eq=False)
class Notebook:
    """A notebook of the course's own, which is a master or its release."""

    json: Json

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return cells_of(self.json)


@dataclass(frozen=True)
class Work:
    """A student's notebook or script, in one shape whatever it was saved as."""

    filename: str
    cells: tuple[Cell, ...]
    notes: tuple[str, ...] = ()
    is_script: bool = False
    documents: tuple[str, ...] = ()  # other files handed in, which may hold written answers


def cells_of(notebook: Json) -> tuple[Cell, ...]:
    """Return the cells of a notebook in any format version.

    A field of the wrong type counts as absent.
    """
    cells = []
    for number, cell in enumerate(raw_cells(notebook), 1):
        kind = field_of(cell, "cell_type", str)
        if kind not in _KINDS:
            kind = "markdown" if kind == "heading" else "raw"
        metadata = field_of(cell, "metadata", dict)
        fields = field_of(metadata, "nbgrader", dict)
        attached = field_of(cell, "attachments", dict)
        cells.append(
            Cell(
                number,
                kind,
                text_of(cell.get("source", cell.get("input"))),
                field_of(fields, "grade_id", str) or None,
                (*objects_in(cell, "outputs"), *({"data": bundle} for bundle in attached.values())),
                role=_role(fields),
                points=fields.get("points"),
                tags=tuple(field_of(metadata, "tags", list)),
                checksum=field_of(fields, "checksum", str),
                pictures={n: found for n in attached if (found := picture_in(attached[n]))},
            )
        )
    return tuple(cells)


def picture_in(bundle: object) -> tuple[str, str] | None:
    """Return the type and base64 of the picture in an output's or attachment's data, or None."""
    if not isinstance(bundle, dict):
        return None
    for kind in PICTURE_TYPES:
        # Format 3 keeps the data under short names.
        content = text_of(bundle.get(kind) or bundle.get(kind.removeprefix("image/")))
        content = content.replace("\n", "")
        if _BASE64.fullmatch(content):
            return kind, content
    return None


def with_points(cell: Json, points: float) -> Json:
    """Return a copy of a graded cell that is worth these points."""
    fields = cell["metadata"]["nbgrader"] | {"points": points}
    return cell | {"metadata": cell["metadata"] | {"nbgrader": fields}}


def with_tag(cell: Json, tag: str) -> Json:
    """Return a copy of a cell that has this tag too."""
    return cell | {
        "metadata": cell["metadata"] | {"tags": [*cell["metadata"].get("tags", ()), tag]}
    }


def with_role(cell: Json, role: Role, grade_id: str, points: float = 0) -> Json:
    """Return a copy of a cell with nbgrader's metadata for that role."""
    fields: Json = {
        "grade_id": grade_id,
        "grade": role in (Role.TEST, Role.MANUAL),
        "solution": role in (Role.ANSWER, Role.MANUAL),
        "locked": role in (Role.READ_ONLY, Role.TEST, Role.TASK),
        "task": role is Role.TASK,
        "schema_version": 3,
    }
    if fields["grade"] or fields["task"]:
        fields["points"] = points
    return cell | {"metadata": cell["metadata"] | {"nbgrader": fields}}


def text_of(value: object) -> str:
    """Join a notebook's string or list of strings into valid UTF-8 text with Unix line ends."""
    parts = value if isinstance(value, list) else [value]
    text = "".join([part for part in parts if isinstance(part, str)])
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def raw_cells(notebook: Json) -> list[Json]:
    """Return a notebook's cells as they stand in its JSON, in format 3 or 4."""
    sheets = [notebook] if "cells" in notebook else objects_in(notebook, "worksheets")
    return [cell for sheet in sheets for cell in objects_in(sheet, "cells")]


def field_of(parent: Json, key: str, kind: type) -> Any:
    """Return the value under `key` if it is of that type, or else the type's empty value."""
    value = parent.get(key)
    return value if isinstance(value, kind) else kind()


def objects_in(parent: Json, key: str) -> list[Json]:
    """Return the JSON objects in the list under `key`, and skip anything else there."""
    return [item for item in field_of(parent, key, list) if isinstance(item, dict)]


def _role(fields: Json) -> Role:
    if fields.get("task"):
        return Role.TASK
    if fields.get("grade"):
        return Role.MANUAL if fields.get("solution") else Role.TEST
    if fields.get("solution"):
        return Role.ANSWER
    return Role.READ_ONLY if fields.get("locked") else Role.PLAIN
