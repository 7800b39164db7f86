"""The book's pages as they are written. A chapter is a page with code cells."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from nbformat import NotebookNode
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from yaml import YAMLError

from autograder.errors import CourseError


@dataclass(frozen=True)
class Page:
    book: Path
    name: str
    notebook: NotebookNode

    @property
    def code_cells(self) -> list[NotebookNode]:
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]

    @property
    def fingerprint(self) -> str:
        """Changes with the code, and not with the prose, the captions or the tags."""
        sources = [cell.source for cell in self.code_cells]
        return hashlib.sha256(json.dumps(sources).encode()).hexdigest()

    @property
    def results_folder(self) -> Path:
        return self.book / "results" / self.name


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def read_page(book: Path, name: str) -> Page:
    path = book / f"{name}.md"
    try:
        text = path.read_text(encoding="utf-8-sig")
        if not text.strip():
            raise CourseError(f"{path} is empty. Give it a title.")
        return Page(book, name, read_myst_markdown_notebook(text, add_source_map=True))
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from None
    except (UnicodeError, MystMetadataParsingError) as error:
        raise CourseError(f"{path} cannot be read: {error}") from None


def page_names(book: Path) -> list[str]:
    toc = book / "_toc.yml"
    if not toc.exists():
        raise CourseError(
            f"This course has no book: {toc} is missing. To start from ours, make a course with "
            "'autograder init DIR', and copy its book folder and _config.yml."
        )
    try:
        return list(parse_toc_yaml(toc))
    except (OSError, MalformedError, YAMLError) as error:
        raise CourseError(f"{toc} cannot be read: {error}") from None


def read_chapters(book: Path, names: Sequence[str] = ()) -> list[Page]:
    """The named chapters, or all of them."""
    pages = (read_page(book, name) for name in page_names(book))
    chapters = {page.name: page for page in pages if page.code_cells}
    for name in names:
        if name not in chapters:
            raise CourseError(f"There is no chapter '{name}'. The book has: {', '.join(chapters)}.")
    return [page for name, page in chapters.items() if name in names or not names]
