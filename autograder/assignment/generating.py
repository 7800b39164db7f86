"""Making the students' notebooks with nbgrader's own generator. It writes nothing in the course."""

import copy
import glob
import logging
import os
import tempfile
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import SaveCells
from traitlets.utils.importstring import import_item

from autograder.assignment.loading import code_stub_of, markers_of
from autograder.assignment.model import Assignment, Master
from autograder.assignment.parts import TEST_PREFIX, refuse_cell
from autograder.assignment.preprocessors import DropUnusedAttachments, FillPlaceholders
from autograder.assignment.stock_marking import with_stock_marking
from autograder.course import Course
from autograder.errors import CourseError
from autograder.notebook import Notebook, Role


@dataclass(frozen=True)
class Generated:
    """The two notebooks that nbgrader's generator makes from one master."""

    release: bytes
    with_tests: Notebook  # no solutions, but hidden tests, and AUTOTEST lines made into tests


def generate(assignment: Assignment) -> dict[str, Generated]:
    """Run nbgrader's generator on each master, and return the results by the master's name.

    Raises CourseError, naming the cell, if nbgrader refuses one.
    """
    with tempfile.TemporaryDirectory() as staging, assignment.course.as_under_nbgrader():
        return {m.name: _generate(assignment, m, Path(staging)) for m in assignment.masters}


def _generate(assignment: Assignment, master: Master, staging: Path) -> Generated:
    course = assignment.course
    config = copy.deepcopy(course.config)
    config.CourseDirectory.update(
        root=str(course.root),
        source_directory=os.path.relpath(course.source_root, course.root),
        release_directory=str(staging),
        assignment_id=glob.escape(assignment.name),
        notebook_id=glob.escape(master.name),
        ignore=["*"],  # `release` copies the support files
    )
    config.GenerateAssignment.exporter_class = NotebookExporter  # the course's would call us again
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(errors := BufferingHandler(1000))
    converter = GenerateAssignment(
        coursedir=CourseDirectory(config=config), config=config, log=log, no_database=True
    )
    at_work: list[NotebookNode] = []  # the cell in hand, to name it in an error
    with_tests: list[NotebookNode] = []

    def upgrade(nb: NotebookNode, resources: Any) -> Any:
        return MetadataValidator().upgrade_notebook_metadata(nb), resources

    def mark_scored(nb: NotebookNode, resources: Any) -> Any:
        names = {TEST_PREFIX + name: name for name in assignment.scored}
        for cell, node in zip(Notebook(nb).cells, nb.cells, strict=True):
            if cell.role is Role.TEST and (name := names.get(cell.grade_id or "")):
                hidden = markers_of(course).hidden
                node.source = with_stock_marking(node.source, assignment.name, name, hidden)
        return nb, resources

    def keep(nb: NotebookNode, resources: Any) -> Any:
        with_tests.append(copy.deepcopy(nb))
        return nb, resources

    def watched(step: Any) -> type:
        """Return a subclass of a preprocessor that notes in `at_work` which cell it is on."""

        def preprocess_cell(self: Any, cell: NotebookNode, *rest: Any) -> Any:
            at_work[:] = [cell]
            processed = step.preprocess_cell(self, cell, *rest)
            at_work.clear()
            return processed

        return type(step.__name__, (step,), {"preprocess_cell": preprocess_cell})

    steps = [import_item(s) if isinstance(s, str) else s for s in converter.preprocessors]
    converter.preprocessors = [
        upgrade,
        mark_scored,
        FillPlaceholders,
        *(keep if step is SaveCells else watched(step) for step in steps),
        DropUnusedAttachments,
    ]
    try:
        converter.start()
    except NbGraderException as error:
        tracebacks = [r.getMessage() for r in errors.buffer if "Traceback" in r.getMessage()]
        cause = _last_error(tracebacks[0]) if tracebacks else str(error)
        if cause.startswith("Mark scheme region detected"):  # nbgrader names only one remedy
            cause = "put the mark scheme inside the solution markers, or in a task cell."
        for failed in Notebook({"cells": at_work}).cells:
            for cell in master.notebook.cells:
                if cell.grade_id == failed.grade_id and (
                    cell.grade_id or _shares_lines(cell.source, failed.source, course)
                ):
                    refuse_cell(master.name, cell, cause)
        raise CourseError(f"nbgrader cannot generate {master.name}.ipynb: {cause}") from None
    if not with_tests:
        raise CourseError("GenerateAssignment.preprocessors in the config must include SaveCells.")
    release = (staging / assignment.name / f"{master.name}.ipynb").read_bytes()
    return Generated(release, Notebook(with_tests[0]))


def _last_error(traceback: str) -> str:
    """Return the message that ends a traceback, on one line."""
    lines = traceback.rpartition('\n  File "')[2].splitlines()[1:]
    start = next((i for i, line in enumerate(lines) if not line.startswith(" ")), 0)
    return " ".join(" ".join(lines[start:]).removeprefix("RuntimeError:").split())


def _shares_lines(original: str, processed: str, course: Course) -> bool:
    """Whether `processed` could be the cell `original` after nbgrader has cut a region from it."""
    text_stub = course.setting("ClearSolutions", "text_stub", "YOUR ANSWER HERE")
    stub = {line.strip() for line in f"{code_stub_of(course)}\n{text_stub}\n".split("\n")}
    kept = {line.strip() for line in processed.split("\n")} - stub
    return "BEGIN" in original and kept <= {line.strip() for line in original.split("\n")}
