"""Students' data stays out of git and away from other users, and a team can still share it."""

import os
import re
import shutil
import stat
import subprocess

import pytest

from autograder.course import Course
from autograder.files import write_private
from autograder.gradebook.private import locked, only_desk
from tests.lms.guide import autograder
from tests.toy import ROOT

has_modes = pytest.mark.skipif(os.name != "posix", reason="Windows has no Unix modes")
RECORDS = (
    ".autograder",
    "gradebook.db",
    "submitted",
    "attempts",
    "autograded",
    "feedback",
    "reports",
)


def records(course):
    tops = [course.root / name for name in RECORDS]
    return [path for top in tops if top.exists() for path in (top, *top.rglob("*"))]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def not_ignored(folder, names):
    if not shutil.which("git"):
        pytest.skip("git is not on PATH")
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    command = ["git", "check-ignore", "--no-index", "--", *names]
    ignored = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    return set(names) - set(ignored.splitlines())


def test_git_ignores_every_file_that_the_docs_commands_name(tmp_path):
    pages = [ROOT / "README.md", ROOT / "book/instructors.md", *ROOT.glob("docs/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    commands = "\n".join(re.findall(r"(?:^|`)(?:autograder |--)[^`\n]*", text, re.MULTILINE))
    names = set(re.findall(r"(?<= )[\w/-]+\.(?:csv|zip|json)\b", commands))
    assert {"submissions.zip", "gradebook.csv", "marks.csv"} <= names
    shutil.copy(ROOT / ".gitignore", tmp_path)
    data = "solutions/lab/data.csv"
    assert not_ignored(tmp_path, [*names, data]) == {data}


def test_a_course_of_ones_own_comes_to_ignore_its_records_and_what_is_named(office):
    office.take({"ada.py": "40"})
    ignore = office.file("course/.gitignore", "*.log")
    roster = office.file("course/admin/class [1].csv", "id\nada")
    options = "--roster", roster, "--output", office.course.root / "marks.txt"
    assert "Added to .gitignore" in office.export(*options).stderr
    assert os.name != "posix" or mode(roster) == 0o600
    private = [f"{name}/x" for name in RECORDS] + ["marks.txt", "admin/class [1].csv", "a.log"]
    public = {"admin/notes.md", "solutions/knn/knn.ipynb"}
    assert not_ignored(office.course.root, [*private, *public]) == public

    ignore.write_text(before := ignore.read_text() + "!/data.csv\n")
    office.export(*options)
    assert ignore.read_text() == before


@has_modes
def test_the_records_are_the_owners_alone(graded_once, tmp_path):
    assert len(records(graded_once)) > 20
    assert [path for path in records(graded_once) if mode(path) & 0o077] == []
    assert mode(graded_once.released("baseline") / "baseline.ipynb") & 0o004
    autograder(graded_once, "export", "baseline", "--output", tmp_path / "upload.csv")
    assert mode(tmp_path / "upload.csv") == 0o600


@has_modes
def test_records_that_were_left_open_are_closed(graded):
    for path in records(graded.course):
        path.chmod(0o755 if path.is_dir() else 0o644)
    autograder(graded.course, "report", "baseline")
    tops = [graded.course.root / name for name in (*RECORDS, ".autograder/seed")]
    assert [path for path in tops if mode(path) & 0o077] == []


@has_modes
@pytest.mark.parametrize("shared", [0o2775, 0o775])
@pytest.mark.slow
def test_a_teams_folder_gives_the_team_everything(toy, shared):
    team = 4242 if os.geteuid() == 0 else max(os.getgroups(), default=os.getegid())
    course = Course.open(toy.course.root)
    shutil.rmtree(course.root / ".autograder", ignore_errors=True)
    course.gradebook.unlink()
    os.chown(course.root, -1, team)
    course.root.chmod(shared)
    toy.hand_in("ada")
    autograder(course, "grade", "sums", toy.download, "--jobs=1")
    with only_desk(course, "sums"):
        rights = {(path.stat().st_gid, mode(path) & 0o067) for path in records(course)}
    assert rights == {(team, 0o060)}


@has_modes
def test_nbgraders_groupshared_is_followed(office):
    office.file("course/nbgrader_config.py", "c.CourseDirectory.groupshared = True")
    with locked(Course(office.course.root)):
        assert mode(office.course.root / ".autograder") == 0o2770
        assert mode(office.course.root / ".autograder/lock") == 0o660


@has_modes
def test_a_folder_for_everybody_is_no_teams(tmp_path):
    tmp_path.chmod(0o1777)
    write_private(tmp_path / "upload.csv", "")
    assert mode(tmp_path / "upload.csv") == 0o600
