"""One file's bytes as a Work. Only the cells matter, so no schema is demanded of the rest."""

import codecs
import json
import re
from typing import Any

from autograder.errors import NeedsReview
from autograder.intake import limits
from autograder.intake.finding import suffix_of
from autograder.intake.refusals import (
    CLEAR_OUTPUTS,
    CUT_DOWN,
    HAND_IN_THE_NOTEBOOK,
    SAVE_AGAIN,
    other_format,
    past_limit,
)
from autograder.intake.work import Cell, Work
from autograder.master import Notebook

_JSON_OBJECT = re.compile(r'\s*{\s*(?:"|<<<<<<< |\Z)')
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.S)
_KINDS = ("code", "markdown", "raw")
_CELL_KEYS = {"id", "cell_type", "metadata", "source", "outputs", "execution_count", "attachments"}
_ERROR_KEYS = {"output_type", "ename", "evalue", "traceback"}


def parse_file(name: str, content: bytes) -> Work:
    if refusal := other_format(name, suffix_of(name), content):
        raise NeedsReview(refusal)
    text = decoded(content)
    if not text.strip():
        raise NeedsReview(f"'{name}' is empty. {SAVE_AGAIN}")
    notes = _on_encoding(name, content, text)
    if _JSON_OBJECT.match(text):
        notebook = _parse_notebook(name, text)
        notes += [f"The notebook {oddity}." for oddity in _oddities(notebook)]
        return Work(name, work_of(notebook, name).cells, tuple(notes))
    source = text_of(text)
    seems_notebook = suffix_of(name) == ".ipynb" or holds_cells(source)
    if seems_notebook and not re.search(r"^(def|class) ", source, re.M):
        raise NeedsReview(
            f"'{name}' is not a notebook: it does not begin as one. {HAND_IN_THE_NOTEBOOK}"
        )
    notes.append(f"'{name}' is a script: its written answers wait for the marker.")
    return Work(name, (Cell(0, "code", source),), tuple(notes), is_script=True)


def decoded(content: bytes) -> str:
    """As `json.loads` reads bytes, but a stray one spoils only its own character."""
    return content.decode(json.detect_encoding(content), errors="replace")


def holds_cells(text: str) -> bool:
    return '"cell_type":' in text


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
    return text_of(decoded(content))


def text_of(value: object) -> str:
    """A notebook's string or list of strings, as text that can be written as UTF-8."""
    parts = value if isinstance(value, list) else [value]
    text = "".join([part for part in parts if isinstance(part, str)])
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _on_encoding(name: str, content: bytes, text: str) -> list[str]:
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return [f"'{name}' starts with a byte-order mark, and was read accordingly."]
    if "\ufffd" in text and "\ufffd".encode() not in content:
        return [f"'{name}' is not saved as UTF-8: some characters could not be read."]
    return []


def _parse_notebook(name: str, text: str) -> Notebook:
    if _has_too_many_values(text):
        limit = f"limit of {limits.JSON_VALUES:,} saved values, such as lines of output"
        raise past_limit(name, limit, CLEAR_OUTPUTS)
    try:
        notebook = json.loads(text, strict=False)
    except RecursionError:
        raise past_limit(name, "limit on the nesting of saved data", CLEAR_OUTPUTS) from None
    except ValueError as error:
        raise NeedsReview(f"'{name}' {_damage(text, error)}") from None
    cells = _cells_of(notebook)
    if not cells:
        raise NeedsReview(f"'{name}' is not a notebook, or one with no cells. {SAVE_AGAIN}")
    if len(cells) > limits.CELLS:
        raise past_limit(name, f"limit of {limits.CELLS:,} cells", CUT_DOWN)
    return notebook


def _damage(text: str, error: ValueError) -> str:
    if "\n<<<<<<< " in text:
        return "holds a git merge conflict. Resolve it, and hand the notebook in again."
    structure = _JSON_STRING.sub("", text)
    line = getattr(error, "lineno", None)
    stops_at_the_end = line is not None and line > text.rstrip().count("\n")
    if stops_at_the_end and structure.count("{") > structure.count("}"):
        return f"is truncated: it stops part-way, as after a broken upload. {SAVE_AGAIN}"
    where = f" at line {line:,} of the file" if line else ""
    return f"is damaged{where}, and does not open as a notebook. {SAVE_AGAIN}"


def _has_too_many_values(text: str) -> bool:
    """Asked before parsing, which can take 25 times the file's size in memory."""
    if len(text) <= limits.JSON_VALUES:
        return False
    if text.count('"') // 2 > limits.JSON_VALUES:
        return True
    return sum(map(_JSON_STRING.sub("", text).count, ",[{")) > limits.JSON_VALUES


def _oddities(notebook: Notebook) -> list[str]:
    cells = _cells_of(notebook)
    kernel = _field(_field(_field(notebook, "metadata", dict), "kernelspec", dict), "name", str)
    errors = (out for cell in cells for out in _objects(cell, "outputs") if "ename" in out)
    found = {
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
