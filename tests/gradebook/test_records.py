"""No mark changes in silence: stray files, output paths, lost files and backups."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from autograder.classlist.submissions import Submission
from autograder.cli import app
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.backups import KEPT, back_up, backups_folder
from autograder.gradebook.database import connect
from autograder.gradebook.outputs import refuse_overwriting
from autograder.gradebook.works import Works
from samples.work import save
from tests.gradebook.strays import STRAYS
from tests.in_formgrader import in_nbgrader, mark_by_hand
from tests.toy import ROOT, UNSIGNED, Toy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def marked_once(toy_course, tmp_path_factory):
    toy = Toy(Course(shutil.copytree(toy_course.root, tmp_path_factory.mktemp("r") / "course")))
    toy.hand_in("sample-settled")
    toy.hand_in("sample-marked", total=UNSIGNED)
    toy.grade()
    mark_by_hand(toy, "sample-marked", "why", 2, "Good.")
    toy.run("settle", "sums", "sample-settled", "--mark", 0)
    return toy.course.root.parent


@pytest.fixture
def marked(marked_once, tmp_path):
    return Toy(Course(shutil.copytree(marked_once, tmp_path / "term") / "course"))


BEFORE = {"sample-marked": 8, "sample-settled": 0}


def exported(toy):
    return {one["student"]: one["score"] for one in toy.export()}


def test_stray_files_are_not_new_work(marked):
    for student in BEFORE:
        save(marked.course.submitted(student, "sums"), STRAYS)
    assert exported(marked) == BEFORE
    assert "0 worked on now" in marked.run("grade", "sums")


def test_a_notebook_that_was_only_run_and_saved_keeps_its_settlement(marked):
    folder = marked.course.submitted("sample-settled", "sums")
    notebook = json.loads((folder / "sums.ipynb").read_text())
    notebook["metadata"]["language_info"] = {"name": "python"}
    notebook["cells"][1] |= {"execution_count": 1}
    notebook["cells"].append({"cell_type": "markdown", "source": "", "metadata": {}})
    save(folder, {"sums.ipynb": json.dumps(notebook), "timestamp.txt": "2027-01-01 10:00 UTC"})
    assert "no longer holds" not in marked.run("grade", "sums")
    assert exported(marked) == BEFORE


def test_a_settlement_that_lapses_and_a_mark_that_moves_are_told(marked):
    marked.hand_in("sample-settled", why="Other words.")
    printed = marked.grade()
    assert "sample-settled has other work now, so your settlement no longer holds" in printed
    assert "1 changed: sample-settled (0 -> 8)." in printed
    assert "no longer holds" not in marked.grade("--force")


def test_work_keeps_its_name_through_the_exchange_and_until_its_content_changes(toy, tmp_path):
    stamps = ["timestamp.txt", "submission_secret.txt"]
    folder = save(tmp_path / "work", {"a.py": "1", "b/c.txt": "2", **dict.fromkeys(stamps, "1")})
    one = Submission("sample", folder)
    with connect(toy.course, write=True) as database:
        work = Works(database, "sums").identify(one)
        Works(database, "sums").remember("sample", work)
        save(folder, dict.fromkeys([*STRAYS, *stamps], "changed"))
        assert Works(database, "sums").identify(one).name == work.name
        save(folder, {"b/c.txt": "3"})
        assert Works(database, "sums").identify(one).name != work.name


def test_a_lone_checkpoint_is_work(toy, tmp_path):
    with connect(toy.course) as database:
        names = {
            Works(database, "sums")
            .identify(Submission("s", save(tmp_path / "w", {".ipynb_checkpoints/a.py": text})))
            .name
            for text in "12"
        }
    assert len(names) == 2


@pytest.mark.parametrize(
    "path",
    [
        "gradebook.db",
        "Gradebook.DB",
        "gradebook.db-journal",
        "reports/../gradebook.db",
        "link",
        "nbgrader_config.py",
        ".autograder/seed",
        "solutions/sums/sums.ipynb",
        "solutions/sums/marks.csv",
        "assignments/sums/sums.checks.json",
        "submitted/sample-marked/sums/marks.csv",
        "feedback/sample-marked/sums/sums.html",
        "book/sums.md",
        "feedback",
    ],
)
def test_no_output_replaces_a_file_of_the_course(marked, path):
    (marked.course.root / "link").symlink_to(marked.course.gradebook)
    with pytest.raises(CourseError, match="Nothing was written"):
        refuse_overwriting(marked.course, marked.course.root / path)


@pytest.mark.parametrize(
    "path", ["upload.csv", "reports/sums.html", "feedback/all.zip", "book/kit.zip", "../out.md"]
)
def test_an_earlier_output_can_be_replaced(marked, path):
    save(marked.course.root, {path: "earlier"})
    assert refuse_overwriting(marked.course, marked.course.root / path) is None


@pytest.mark.parametrize(
    "words",
    [
        "export sums --output",
        "export sums --format moodle --feedback",
        "totals --output",
        "report sums --output",
        "gradescope sums --output",
        "release --kit",
    ],
)
def test_every_command_guards_its_output(marked, words):
    before = marked.course.gradebook.read_bytes()
    printed = marked.run(*words.split(), "gradebook.db", status=2, cwd=marked.course.root)
    assert "gradebook.db is the course's gradebook" in printed
    assert marked.course.gradebook.read_bytes() == before


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_gradebook_is_told_until_the_class_is_graded_again(marked, lose):
    assert "is lost" not in marked.run("export", "sums")
    lose(marked.course.gradebook)
    for words in "export sums", "release", "grade sums --jobs 1":
        assert "gradebook.db is lost or new" in marked.run(*words.split())
    assert "is lost" not in marked.run("export", "sums")


def test_a_lost_seed_is_told_and_put_back(marked):
    path = marked.course.root / ".autograder/seed"
    seed = path.read_text()
    path.unlink()
    printed = marked.run("export", "sums")
    assert "seed is lost" in printed and "have changed" not in printed
    printed = marked.run("grade", "sums")
    assert "seed is lost" in printed and "0 worked on now" in printed
    assert path.read_text() == seed


def test_every_command_closes_the_records_and_tells_of_a_lost_seed(marked):
    # Each is given something that does not exist, and so stops soon after it opens the course.
    arguments = {
        "book": "",
        "exam": "midterm --drill none --versions 1",
        "settle": "none sample-marked --mark 0",
    }
    root = marked.course.root
    shutil.copytree(ROOT / "book/drills", root / "book/drills")
    (root / ".autograder/seed").unlink()
    for name in typer.main.get_command(app).commands.keys() - {"init", "new", "data"}:
        marked.course.feedback_root.chmod(0o755)
        words = [name, *arguments.get(name, "none").split(), "--course", str(root)]
        assert "seed is lost" in CliRunner().invoke(app, words).stderr, name
        assert marked.course.feedback_root.stat().st_mode & 0o077 == 0, name


def test_a_lost_seed_with_no_copy_is_told(marked):
    with closing(sqlite3.connect(marked.course.gradebook)) as database, database:
        database.execute("DELETE FROM autograder_seed")
    (marked.course.root / ".autograder/seed").unlink()
    assert "draws new inputs and regrades" in marked.run("grade", "sums", "--dry-run")


def test_removed_work_leaves_no_score_and_gets_its_marks_back(marked, tmp_path):
    folder = marked.course.submitted_root / "sample-marked"
    folder.rename(tmp_path / "away")
    assert "sample-marked: 8/10 -> missing" in marked.run("grade", "sums", "--dry-run")
    assert "sample-marked (8 -> missing)" in marked.run("grade", "sums")
    assert in_nbgrader(marked, "sample-marked")[0] == 0
    assert exported(marked) == {"sample-settled": 0}
    assert "sample-marked" not in marked.run("grade", "sums")

    (tmp_path / "away").rename(folder)
    marked.run("grade", "sums")
    assert exported(marked) == BEFORE
    assert in_nbgrader(marked, "sample-marked")[0] == 8
    assert "Good." in marked.page("sample-marked")


def test_a_regrade_is_backed_up_and_can_be_gone_back_on(marked):
    assert not backups_folder(marked.course).exists()  # nothing has been regraded yet
    marked.run("export", "sums")
    page = marked.page("sample-marked")
    marked.edit("sums.ipynb", '"points": 2', '"points": 1')
    printed = marked.run("grade", "sums")
    assert exported(marked)["sample-marked"] == 7
    (backup,) = backups_folder(marked.course).iterdir()
    assert str(backup) in printed

    marked.edit("sums.ipynb", '"points": 1', '"points": 2')
    shutil.copy(backup, marked.course.gradebook)
    assert exported(marked) == BEFORE
    marked.run("grade", "sums", "--force")
    assert exported(marked) == BEFORE
    assert marked.page("sample-marked") == page


def test_only_the_latest_regrades_backups_are_kept(toy):
    with connect(toy.course) as database:
        migration = back_up(toy.course, database, "upgrading")
        made = [back_up(toy.course, database, f"regrading-{n:02}") for n in range(KEPT + 2)]
    assert sorted(backups_folder(toy.course).iterdir()) == [migration, *made[2:]]
