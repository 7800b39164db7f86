"""Packing the zip: the two scripts, the code, and a course that holds one assignment."""

import io
import json
import re
import sys
from dataclasses import asdict
from importlib.metadata import requires, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import autograder
import coursekit
from autograder.assignment.model import Assignment
from autograder.checks.loading import load_exercises
from autograder.course import Course
from autograder.gradebook.private import private_folder, private_seed
from autograder.gradescope.outcome import Settings, unfinished

_ONLY_FOR_PUBLISHING = ("jupyter-book", "nbgrader", "sphinx")
_IMAGE_PYTHON = (3, 11)  # as in setup.sh


def bundle(assignment: Assignment, visibility: str) -> bytes:
    # What would fail for every student should fail here.
    course, _ = assignment.course, assignment.main.given
    load_exercises(assignment)
    private_seed(course)
    files = {
        "settings.json": json.dumps(asdict(Settings(assignment.name, visibility))),
        "unfinished.json": json.dumps(unfinished()),
        "requirements.txt": _requirements(),
    }
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in "setup.sh", "run_autograder":
            script = ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, Path(__file__).with_name(name).read_text(encoding="utf-8"))
        for name, text in files.items():
            archive.writestr(name, text)
        for package in map(Path, (*autograder.__path__, *coursekit.__path__)):
            for path in _files_in(package):
                archive.write(path, "code" / path.relative_to(package.parent))
        for path in _course_files(course, assignment.name):
            archive.write(path, "course" / path.relative_to(course.root))
    return content.getvalue()


def _course_files(course: Course, assignment: str) -> list[Path]:
    return [
        *_files_in(course.solutions(assignment)),
        course.released(assignment) / f"{assignment}.ipynb",
        private_folder(course) / "seed",
        # Feedback takes the sections' titles and the book's address from these.
        *sorted(course.root.glob("book/*.md")),
        *course.root.glob("_config.yml"),
    ]


def _files_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.parent.name not in ("__pycache__", ".ipynb_checkpoints")
    ]


def _requirements() -> str:
    """requirements.txt, pinned to this machine's versions if its Python is the image's."""
    lines = []
    for line in requires("classification-course") or ():
        if "extra ==" in line or line.startswith(_ONLY_FOR_PUBLISHING):
            continue
        if ";" not in line and sys.version_info[:2] == _IMAGE_PYTHON:
            name = re.split(r"[^\w.-]", line)[0]
            line = f"{name}=={version(name).partition('+')[0]}"
        lines.append(f"{line}\n")
    return "".join(lines)
