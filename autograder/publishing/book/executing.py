"""Running one chapter in a fresh kernel."""

import base64
import io
import os
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image
from traitlets.config import Config

from autograder.errors import CourseError
from autograder.publishing.book import kernel
from autograder.publishing.book.pages import Page
from autograder.publishing.book.stored import CellResult, Results
from coursekit.downloads import data_folder

PIXEL_RATIO = 2  # of IPython's "retina" figures

_PREAMBLE = f"""\
from {kernel.__name__} import glue, glue_explorer
%colors nocolor
%config InlineBackend.figure_formats = ["retina"]
"""
_COLOURS_OF_A_PHOTOGRAPH = 10_000


def execute(chapter: Page, warn: Callable[[str], None]) -> Results:
    """Run the chapter. What it writes to stderr goes to `warn`, and is not part of the results."""
    sources = [_PREAMBLE, *(cell.source for cell in chapter.code_cells)]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    # Left unencrypted, the kernel prints a warning for every chapter.
    config = Config(KernelManager=Config(transport_encryption="auto"))
    client = NotebookClient(notebook, kernel_name="python3", config=config)
    # The kernel runs in another folder, from which a relative path would lead elsewhere.
    environment = os.environ | {"COURSEKIT_DATA": str(data_folder().resolve())}
    with TemporaryDirectory() as scratch:
        try:
            client.execute(cwd=scratch, env=environment)
        except (CellExecutionError, DeadKernelError) as error:
            raise CourseError(f"book/{chapter.name}.md did not run to its end. {error}") from None
    return _collect(chapter, notebook.cells[1:], warn)


def _collect(chapter: Page, cells: list[NotebookNode], warn: Callable[[str], None]) -> Results:
    results: list[CellResult] = []
    figures: dict[str, bytes] = {}
    explorers: dict[str, Any] = {}
    for number, cell in enumerate(cells, 1):
        place = f"book/{chapter.name}.md, code cell {number}"
        text, figure = "", None
        values: dict[str, Any] = {}
        for output in cell.outputs:
            match output:
                case {"name": "stderr"}:
                    warn(f"{place}: {output.text}")
                case {"name": "stdout"}:
                    text += output.text
                case {"data": {kernel.VALUES: glued}}:
                    values |= glued
                case {"data": {kernel.EXPLORERS: glued}}:
                    explorers |= glued
                case {"data": {"image/png": png}}:
                    if figure:
                        raise CourseError(f"{place} draws two figures. Give each its own cell.")
                    figure = f"{len(figures) + 1}.png"
                    figures[figure] = _compressed(base64.b64decode(png))
                case {"data": {"text/plain": shown}}:
                    text += shown + "\n"
        for name in values:
            if any(name in earlier.values for earlier in results):
                raise CourseError(f"{place} glues '{name}' a second time. Choose another name.")
        results.append(CellResult(text, figure, values))
    return Results(results, figures, explorers)


def _compressed(png: bytes) -> bytes:
    """A plot loses nothing visible in 256 colours, and two thirds of its size."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    if image.getcolors(_COLOURS_OF_A_PHOTOGRAPH):
        image = image.quantize(method=Image.Quantize.MAXCOVERAGE)
    smaller = io.BytesIO()
    image.save(smaller, "PNG", optimize=True)
    return smaller.getvalue()
