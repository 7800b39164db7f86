"""A chapter and its stored results, joined into the notebook that its page shows."""

import base64
import copy
import io
import re

from nbformat import NotebookNode
from nbformat.v4 import new_output
from PIL import Image

from autograder.errors import CourseError
from autograder.publishing.book.executing import PIXEL_RATIO
from autograder.publishing.book.pages import Page
from autograder.publishing.book.stored import Results

_GLUE = re.compile(r"\{glue:text\}`(?P<name>[^`:]*):?(?P<format>[^`]*)`")


def join(chapter: Page, results: Results) -> NotebookNode:
    values = results.values

    def shown(glue: re.Match[str]) -> str:
        try:
            return format(values[glue["name"]], glue["format"])
        except KeyError:
            raise CourseError(f"book/{chapter.name}.md: no cell glues '{glue['name']}'.") from None
        except (ValueError, TypeError) as error:
            raise CourseError(f"book/{chapter.name}.md: {glue[0]}: {error}.") from None

    joined = copy.deepcopy(chapter)
    joined.notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in joined.notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _GLUE.sub(shown, cell.source)
        for key in cell.metadata.keys() & {"caption", "alt"}:
            cell.metadata[key] = _GLUE.sub(shown, cell.metadata[key])
    for number, (cell, result) in enumerate(zip(joined.code_cells, results.cells, strict=True), 1):
        if result.text:
            cell.outputs.append(new_output("stream", name="stdout", text=result.text))
        if result.figure:
            if not cell.metadata.keys() >= {"label", "caption", "alt"}:
                raise CourseError(
                    f"book/{chapter.name}.md, code cell {number} draws a figure, "
                    "so it needs a label, a caption and an alt."
                )
            _add_figure(cell, results.figures[result.figure])
    return joined.notebook


def _add_figure(cell: NotebookNode, png: bytes) -> None:
    width = Image.open(io.BytesIO(png)).width // PIXEL_RATIO
    cell.outputs.append(new_output("display_data", {"image/png": base64.b64encode(png).decode()}))
    cell.metadata.mystnb = {
        "figure": {"name": cell.metadata.label, "caption": cell.metadata.caption},
        "image": {"alt": cell.metadata.alt, "width": f"{width}px"},
    }
