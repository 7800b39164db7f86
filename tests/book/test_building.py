"""`autograder book` on a book of one small chapter."""

import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.errors import CourseError
from autograder.publishing.book.building import build_site, store_results
from autograder.publishing.book.pages import read_page
from autograder.publishing.book.stored import CellResult, Results, differences, save_results
from tests.book.leaks import published_text, secret_lines

pytestmark = pytest.mark.slow

TOC = "{format: jb-book, root: intro, parts: [{caption: Part, chapters: [{file: lesson}]}]}"
LESSON = """\
# Lesson

```{code-cell} python
import os

share = float(os.environ["SHARE"])
print("share", share)
```

```{code-cell} python
:tags: [remove-cell]
glue(share=share)
```

The share is {glue:text}`share:.1%`.
"""
RESULTS = Results([CellResult("share 0.25\n"), CellResult(values={"share": 0.25})], {}, {})


@pytest.fixture
def lesson(course):
    """The path of the only chapter, whose results are stored."""
    book = course.root / "book"
    shutil.rmtree(book, ignore_errors=True)
    book.mkdir()
    (book / "_toc.yml").write_text(TOC)
    (book / "references.bib").touch()
    (book / "intro.md").write_text("# Front\n")
    (book / "worked-solutions.md").write_text("# Worked solutions\n")
    (book / "lesson.md").write_text(LESSON)
    save_results(read_page(book, "lesson"), RESULTS)
    return book / "lesson.md"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def book_command(course, *options):
    return CliRunner().invoke(app, ["book", "--course", str(course.root), *options])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_execute_puts_new_numbers_in_the_prose(course, lesson, monkeypatch):
    monkeypatch.setenv("SHARE", "0.5")
    assert book_command(course, "--execute", "--chapter", "lesson").exit_code == 0
    assert "The share is 50.0%." in (course.root / "_build/html/lesson.html").read_text("utf-8")


def test_verify_fails_on_an_untrue_number_and_writes_nothing(course, lesson, monkeypatch):
    before = files_in(course.root)
    monkeypatch.setenv("SHARE", "0.25")
    assert book_command(course, "--verify").exit_code == 0
    monkeypatch.setenv("SHARE", "0.26")
    result = book_command(course, "--verify")
    assert result.exit_code == 1
    assert "'share' was 0.25 and is now 0.26" in result.output
    assert "code cell 1 printed" in result.output
    assert files_in(course.root) == before


def test_rounding_and_cells_that_vary_are_no_difference(lesson):
    edit(lesson, "import os", ":tags: [varies]\nimport os")
    chapter = read_page(lesson.parent, "lesson")
    cells = [CellResult("other\n"), CellResult(values={"share": 0.25 + 1e-9})]
    assert list(differences(chapter, RESULTS, Results(cells, {}, {}))) == []
    stored, fresh = (Results(cells, {}, {"map": {"counts": [1, n]}}) for n in (2, 3))
    assert len(list(differences(chapter, stored, fresh))) == 1


def test_a_failing_cell_is_named_and_the_old_results_stay(course, lesson, monkeypatch):
    monkeypatch.delenv("SHARE", raising=False)
    before = files_in(lesson.parent)
    with pytest.raises(CourseError, match=r"(?s)book/lesson\.md did not run.*KeyError"):
        store_results(course, [], print)
    assert files_in(lesson.parent) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("lesson.md", '"share", share', "share", "has changed.*--execute --chapter lesson"),
        ("lesson.md", "`share:.1%`", "`shore`", "no cell glues 'shore'"),
        ("lesson.md", ".1%", "d", "share:d"),
        ("results/lesson/results.json", '"cells"', "", "missing or damaged"),
        ("results/lesson/results.json", '"format": 1', '"format": 2', "format 2"),
        ("_toc.yml", "lesson", "lessen", r"lessen\.md cannot be read"),
    ],
)
def test_a_fault_in_the_sources_is_named(course, lesson, file, old, new, message):
    edit(lesson.parent / file, old, new)
    with pytest.raises(CourseError, match=message):
        build_site(course)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("book/_toc.yml", "This course has no book"),
        ("_config.yml", "The book's settings.*are missing"),
        ("book/lesson.md", r"lesson\.md cannot be read: No such file"),
    ],
)
def test_a_missing_file_is_told_in_plain_words(course, lesson, file, message):
    (course.root / file).unlink()
    with pytest.raises(CourseError, match=message):
        build_site(course)


def test_an_unknown_chapter_is_refused(course, lesson):
    with pytest.raises(CourseError, match=r"no chapter 'intro'\. The book has: lesson"):
        store_results(course, ["intro"], print)


def test_prose_and_a_windows_editor_do_not_make_results_stale(lesson):
    stored = json.loads((lesson.parent / "results/lesson/results.json").read_bytes())
    text = LESSON.replace("The share", "Now the share").replace("\n", "\r\n")
    lesson.write_bytes(text.encode("utf-8-sig"))
    assert read_page(lesson.parent, "lesson").fingerprint == stored["code"]


def test_a_warning_fails_the_build_and_keeps_the_old_site(course, lesson):
    old_page = course.root / "_build/html/index.html"
    old_page.parent.mkdir(parents=True)
    old_page.touch()
    edit(
        lesson, "The share", ":::{quiz}\nWhy?\n\n- [x] No reason.\n:::\n\n{ref}`nowhere`. The share"
    )
    with pytest.raises(CourseError, match=r"(?s)an explanation under each option.*'nowhere'"):
        build_site(course)
    assert old_page.exists()


def test_solutions_come_on_request_and_go_with_the_next_plain_build(course, lesson):
    lines = secret_lines(course, "SOLUTION")
    site = build_site(course, with_solutions=True)
    text = published_text(site)
    assert lines
    assert [line for line in lines if line not in text] == []

    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    subprocess.run([*jupyter_book, "build", "book", "-W", "-q"], cwd=course.root, check=True)
    text = published_text(site)
    assert "Theshareis250" in text
    assert [line for line in lines if line in text] == []
    assert "worked-solutions" not in (site / "searchindex.js").read_text()
