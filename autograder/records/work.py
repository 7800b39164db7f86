"""Telling whether what a student handed in, or how it is marked, has changed."""

import hashlib
from pathlib import Path

from autograder.course import Course
from autograder.master import Master, nbgrader_fields, source_of


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def marking_digest(course: Course, master: Master) -> str:
    """Of an assignment's checks, references, points and seed."""
    checks = sorted((course.solutions(master.name) / "grading").glob("*.py"))
    cells = (cell for cell in master.notebook["cells"] if nbgrader_fields(cell).get("solution"))
    return digest(
        [path.read_bytes() for path in checks],
        [source_of(cell) for cell in cells if cell["cell_type"] == "code"],
        master.exercises | master.written,
        course.seed(keep=False),
    )


def work_digest(folder: Path | None, problem: str | None = None) -> str:
    """Of the names and bytes of the files under `folder`, and of why they were refused."""
    files = []
    for path in sorted(folder.rglob("*")) if folder else ():
        if folder and path.is_file() and not path.is_symlink():
            try:
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
            except PermissionError:  # reading the submission will say so
                content = b""
            files.append((path.relative_to(folder).as_posix(), content))
    return digest(files, problem)
