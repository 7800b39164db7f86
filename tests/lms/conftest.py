import shutil
from types import SimpleNamespace

import pytest

from autograder.gradebook import grades
from autograder.publishing.new_course import new_course
from tests.lms.desk import Desk
from tests.lms.face_value import Office, at_face_value
from tests.lms.guide import add_baseline, answered, autograder
from tests.lms.sample_class import SYSTEMS


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def office(tmp_path, monkeypatch):
    """A desk for `knn`, out of 50, at which a file's text is its mark and nothing is run."""
    monkeypatch.setattr(grades, "_results", at_face_value)
    return Office(tmp_path, "knn", 50)


@pytest.fixture(scope="session")
def fourth(tmp_path_factory):
    """A course with a small assignment, and works that earn 8, 6 and no mark."""
    course = new_course(tmp_path_factory.mktemp("guide") / "course")
    add_baseline(course)
    works = {
        "right": answered(course, "return max(map(labels.count, labels)) / len(labels)"),
        "wrong": answered(course, "return labels.count(1) / len(labels)"),
        "broken": "%PDF-1.7",
    }
    return SimpleNamespace(course=course, works=works)


def desk_with(course, folder):
    shutil.copytree(course.root, folder / "course", ignore=shutil.ignore_patterns("results"))
    return Desk(folder, "baseline")


@pytest.fixture
def teacher(fourth, tmp_path):
    """A desk whose course has released that assignment."""
    return desk_with(fourth.course, tmp_path)


@pytest.fixture(scope="session")
def graded_once(fourth, tmp_path_factory):
    desk = desk_with(fourth.course, tmp_path_factory.mktemp("graded"))
    download, roster = SYSTEMS["canvas"]
    path, listed = (
        desk.zip(download(fourth.works, "baseline.ipynb")),
        desk.roster(roster("Baseline")),
    )
    autograder(desk.course, "grade", "baseline", path, "--roster", listed, "--jobs", 1)
    return desk.course


@pytest.fixture
def graded(graded_once, tmp_path):
    """A desk at which the sample class's Canvas download has been graded."""
    return desk_with(graded_once, tmp_path)
