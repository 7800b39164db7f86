"""One file's bytes as a Work. Only the cells matter, so no schema is demanded of the rest."""

import json
import re
from typing import Any

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.finding import suffix_of
from autograder.intake.work import Cell, Work
from autograder.master import Notebook

_OTHER_FORMATS = {
    "a PDF": re.compile(rb"%PDF"),
    "an HTML page": re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|meta|body|!--)", re.I),
    "a zip or an office document": re.compile(rb"PK\x03\x04"),
    "rich text": re.compile(rb"{\\rtf"),
}
_JSON_OBJECT = re.compile(rb'[\xef\xbb\xbf\xff\xfe\0\s]*{[\0\s]*"')
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.S)
_KINDS = ("code", "markdown", "raw")
_CELL_KEYS = {"id", "cell_type", "metadata", "source", "outputs", "execution_count", "attachments"}
_ERROR_KEYS = {"output_type", "ename", "evalue", "traceback"}


def parse_file(name: str, content: bytes) -> Work:
    if not content.strip():
        raise NeedsReview(f"'{name}' is empty.")
    for what, signature in _OTHER_FORMATS.items():
        if signature.match(content):
            raise NeedsReview(f"'{name}' is {what}, not a notebook or a script.")
    if _JSON_OBJECT.match(content):
        return _parse_notebook(name, content)
    source = script_text(content)
    if suffix_of(name) == ".ipynb" and not re.search(r"^(def|class) ", source, re.M):
        raise NeedsReview(f"'{name}' is not a notebook: it does not start as one.")
    note = f"'{name}' is a script: its written answers wait for the marker."
    return Work(name, (Cell(0, "code", source),), (note,), is_script=True)


def work_of(notebook: Notebook, filename: str) -> Work:
    cells = []
    for number, cell in enumerate(_cells_of(notebook), 1):
        kind = _field(cell, "cell_type", str)
        source = text_of(cell.get("source", cell.get("input")))
        fields = _field(_field(cell, "metadata", dict), "nbgrader", dict)
        grade_id = _field(fields, "grade_id", str) or None
        attached = _field(cell, "attachments", dict).values()
        outputs = (*_objects(cell, "outputs"), *({"data": bundle} for bundle in attached))
        if kind not in _KINDS:
            kind = "markdown" if kind == "heading" else "raw"
        cells.append(Cell(number, kind, source, grade_id, outputs))
    return Work(filename, tuple(cells))


def script_text(content: bytes) -> str:
    return text_of(content.decode("utf-8-sig", errors="replace"))


def text_of(value: object) -> str:
    """A notebook's string or list of strings, as text that can be written as UTF-8."""
    parts = value if isinstance(value, list) else [value]
    text = "".join([part for part in parts if isinstance(part, str)])
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")


def _parse_notebook(name: str, content: bytes) -> Work:
    if _has_too_many_values(content):
        raise NeedsReview(f"'{name}' passes the limit of {limits.JSON_VALUES:,} JSON values.")
    try:
        notebook = json.loads(content.decode("utf-8-sig", errors="replace"), strict=False)
    except RecursionError:
        raise NeedsReview(f"'{name}' passes Python's limit on the nesting of JSON.") from None
    except ValueError as error:
        raise NeedsReview(
            f"'{name}' is truncated or damaged: it is not valid JSON in UTF-8 ({error})."
        ) from None
    cells = _cells_of(notebook)
    if not cells:
        raise NeedsReview(f"'{name}' is not a notebook, or an empty one: it has no cells.")
    if len(cells) > limits.CELLS:
        raise NeedsReview(f"'{name}' passes the limit of {limits.CELLS:,} cells.")
    notes = tuple(f"The notebook {oddity}." for oddity in _oddities(notebook, content))
    return Work(name, work_of(notebook, name).cells, notes)


def _has_too_many_values(content: bytes) -> bool:
    """Asked before parsing, which can take 25 times the file's size in memory."""
    if len(content) <= limits.JSON_VALUES:
        return False
    if content.count(b'"') // 2 > limits.JSON_VALUES:
        return True
    structure = _JSON_STRING.sub(b"", content)
    return sum(map(structure.count, (b",", b"[", b"{"))) > limits.JSON_VALUES


def _oddities(notebook: Notebook, content: bytes) -> list[str]:
    cells = _cells_of(notebook)
    kernel = _field(_field(_field(notebook, "metadata", dict), "kernelspec", dict), "name", str)
    errors = (out for cell in cells for out in _objects(cell, "outputs") if "ename" in out)
    found = {
        "starts with a byte-order mark, which was skipped": content.startswith(b"\xef\xbb\xbf"),
        "is in the old format 3, and was converted": "cells" not in notebook,
        f"asks for the kernel {kernel[:40]!r}; the grader's Python was used": (
            kernel not in ("", "python3")
        ),
        "has cells without ids, which grading does not need": (
            _field(notebook, "nbformat_minor", int) >= 5 and any("id" not in c for c in cells)
        ),
        "has keys outside the notebook format, which were ignored": "cells" in notebook
        and (
            any(cell.keys() - _CELL_KEYS for cell in cells)
            or any(error.keys() - _ERROR_KEYS for error in errors)
        ),
    }
    return [oddity for oddity, present in found.items() if present]


def _cells_of(notebook: Notebook) -> list[dict[str, Any]]:
    sheets = [notebook] if "cells" in notebook else _objects(notebook, "worksheets")
    return [cell for sheet in sheets for cell in _objects(sheet, "cells")]


def _field(parent: dict[str, Any], key: str, kind: type) -> Any:
    value = parent.get(key)
    return value if isinstance(value, kind) else kind()


def _objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [item for item in _field(parent, key, list) if isinstance(item, dict)]
