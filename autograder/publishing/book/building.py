"""What `autograder book` does: store results, verify them, and build the site."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from autograder.course import Course
from autograder.errors import CourseError
from autograder.publishing.book.addresses import colab_address, whole_course_address
from autograder.publishing.book.executing import execute
from autograder.publishing.book.joining import join
from autograder.publishing.book.pages import read_chapters
from autograder.publishing.book.stored import differences, load_results, save_results

SOLUTIONS_PAGE = "worked-solutions"

Report = Callable[[str], None]


def store_results(course: Course, names: Sequence[str], report: Report) -> None:
    for chapter in read_chapters(course.root / "book", names):
        report(f"Executing {chapter.name}")
        save_results(chapter, execute(chapter, report))


def verify_results(course: Course, names: Sequence[str], report: Report) -> list[str]:
    """Execute the chapters, store nothing, and say which stored numbers are no longer true."""
    chapters = read_chapters(course.root / "book", names)
    stored = [load_results(chapter) for chapter in chapters]
    found: list[str] = []
    for chapter, results in zip(chapters, stored, strict=True):
        report(f"Verifying {chapter.name}")
        found += differences(chapter, results, execute(chapter, report))
    return found


def build_site(course: Course, *, with_solutions: bool = False) -> Path:
    """Build from nothing, so that no old page survives. A failed build keeps the old site."""
    book, site = course.root / "book", course.root / "_build" / "html"
    for chapter in read_chapters(book):
        join(chapter, load_results(chapter))  # fails sooner and more clearly here than in Sphinx
    if not (config := course.root / "_config.yml").exists():
        raise CourseError(
            f"The book's settings, {config}, are missing. "
            "Copy them from a course that 'autograder init DIR' has made."
        )
    whole_course_address(course)  # these two also fail sooner, on a mistyped setting
    colab_address(course, "")
    site.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=site.parent) as scratch:
        options = ["--config", str(config), "--path-output", scratch]
        if with_solutions:
            options += ["--toc", str(_toc_with_solutions(book, Path(scratch)))]
        _jupyter_book("build", str(book), "-W", "--keep-going", "-n", "-q", *options)
        if site.exists():
            shutil.rmtree(site)
        Path(scratch, "_build", "html").rename(site)
    return site


def _toc_with_solutions(book: Path, folder: Path) -> Path:
    toc = yaml.safe_load((book / "_toc.yml").read_bytes())
    toc["parts"].append({"caption": "Appendix", "chapters": [{"file": SOLUTIONS_PAGE}]})
    path = folder / "_toc.yml"
    path.write_text(yaml.safe_dump(toc))
    return path


def _jupyter_book(*arguments: str) -> None:
    # Through this interpreter, because the environment's scripts need not be on PATH.
    program = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-P", "-X", "utf8", "-c", program, *arguments]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if run.returncode:
        # Jupyter Book follows Sphinx's messages with a traceback that adds nothing to them.
        messages = run.stderr.rsplit("Traceback (most recent call last)", 1)[0].strip()
        raise CourseError(f"The book was not built.\n{messages or run.stderr}")
