"""What Canvas, Brightspace, Blackboard and Google Forms send, and what they take back."""

import csv
import os
import subprocess
import sys

import nbformat
import pytest

from tests.lms.desk import Desk
from tests.lms.face_value import unzipped
from tests.lms.sample_class import table


def test_canvas_gets_feedback_of_the_kind_that_each_student_handed_in(office):
    names = [
        "a_1_901_x.ipynb",
        "a_1_902_data.csv",
        "b_2_903_x.ZIP",
        "c_3_904_x.py",
        "d_4_905_x.pdf",
    ]
    office.take(dict.fromkeys(names, "44"))
    office.take(office.file("c-3.ipynb", "45"))  # by email

    files, warnings = office.pack("canvas")

    notebook = nbformat.reads(files.pop("a_1_901_knn-feedback.ipynb").decode(), 4)
    nbformat.validate(notebook)
    shown = notebook.cells[0].outputs[0].data
    assert "44 / 50" in shown["text/plain"] and "&lt;b&gt;So" in shown["text/html"]
    assert (
        b"<!doctype html>" in unzipped(files.pop("b_2_903_knn-feedback.zip"))["knn-feedback.html"]
    )
    script = files.pop("c_3_904_knn-feedback.py").decode().splitlines()
    assert "# 45 / 50" in script and all(line.startswith("# ") for line in script)
    assert not files
    assert "as a .pdf file that does not open: d-4." in warnings


def test_brightspace_gets_its_folders_names_back(office):
    work = {"501-77 - Ada Sample - Feb 3, 2027 907 PM/knn.ipynb": "44"}
    office.take(work, roster="id,name\nada,Ada Sample\nben,Ben Sample")
    office.take(office.file("ada.ipynb", "45"), office.file("ben.ipynb", "30"))
    files, warnings = office.pack("csv")
    assert set(files) == {"501-77 - Ada Sample/knn-feedback.html", "ben/knn-feedback.html"}
    assert "upload these one at a time: ben." in warnings


def test_blackboards_quotes_stay_and_a_grade_above_the_maximum_is_named(office):
    rows = [["Username", "Lab [Total Pts: 10 Score] |12", "Note"], ["ada", "", ""]]
    office.take({"ada.ipynb": "55"})
    done = office.export("--column=Lab", roster=table(rows, quoting=csv.QUOTE_ALL))
    assert done.stdout.splitlines()[1] == '"ada","11",""'
    assert "may refuse: ada (11)." in done.stderr


@pytest.mark.parametrize("folder", ["", "Lab (File responses)/"])
def test_google_forms_names_are_matched_and_known_again(desk, folder):
    files = {f"{folder}knn - Ada Sample.ipynb": "a", f"{folder}my - work - Ben Test(1).py": "b"}
    messages = desk.take(files, roster="id,name\nada,Ada Sample\nben,Ben Test")
    assert desk.work == {"ada": {"knn.ipynb": "a"}, "ben": {"my - work.py": "b"}}
    assert "2 matched to the roster by name alone" in messages
    assert "2 unchanged" in desk.take(files)


@pytest.mark.parametrize(
    "labels",
    [
        ["ada - Final Version", "ben - Final Version"],
        ["ada - Final Version"],
        ["Ada Sample - knn", "Ben Test - knn"],
        ["knn - Copy", "ben"],
    ],
)
def test_other_names_with_a_dash_are_not_google_forms(desk, labels):
    desk.take({f"{label}.ipynb": "" for label in labels})
    assert set(desk.work) == set(labels)


BOTH = {"problem1.ipynb": "1", "problem2.ipynb": "2"}


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["ada/{}"], ["ada"]),
        (["ada/ps1/{}", "ben/{}"], ["ada", "ben"]),
        (["class/ada/{}", "class/ben/{}"], ["ada", "ben"]),
        (["ps1/ada/{}"], ["ada"]),
        (["ada_{}", "ben-ps1-{}"], ["ada", "ben"]),
        (["class/ada_{}", "class/ben_{}"], ["ada", "ben"]),
        (["ada_1_90{1}_{0}", "ben_2_91{1}_{0}"], ["ada-1", "ben-2"]),
    ],
)
def test_a_class_with_several_notebooks_each(tmp_path, names, students):
    desk = Desk(tmp_path, "ps1", ["problem1", "problem2"])
    desk.take({name.format(*file): file[1] for name in names for file in BOTH.items()})
    found = {student: sorted(files.values()) for student, files in desk.work.items()}
    assert found == {student: ["1", "2"] for student in students}


@pytest.mark.parametrize("inside", ["", "ps1/"])
@pytest.mark.parametrize("names", [[*BOTH], [*BOTH, "scratch.ipynb"], ["problem2.ipynb"]])
def test_one_students_several_notebooks(tmp_path, names, inside):
    desk = Desk(tmp_path, "ps1", ["problem1", "problem2"])
    for name in names:
        desk.file(f"ada/{inside}{name}", "")
    zipped = desk.zip({inside + name: "" for name in names}).rename(tmp_path / "ben.zip")
    desk.take(tmp_path / "ada", zipped)
    found = {
        s: sorted(path.name for path in one.folder.iterdir()) for s, one in desk.people.items()
    }
    assert found == {"ada": names, "ben": ["ben.zip"]}


def test_a_locale_that_is_not_utf8(office):
    office.take({"Zoë Sample_7_assignsubmission_file/knn.ipynb": "44"})
    command = [sys.executable, "-m", "autograder", "export", "knn", "--course", office.course.root]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run(command, env=ascii_only, capture_output=True, check=True)
    assert [row.split(",")[0] for row in done.stdout.decode().splitlines()[1:]] == ["zoë-sample-7"]
