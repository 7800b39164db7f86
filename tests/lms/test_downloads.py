"""Each system's names, and the shapes that a plain folder comes in."""

import shutil
import stat
import zipfile

import pytest

from autograder.errors import CourseError
from autograder.gradebook.attempts import submissions
from autograder.lms import incoming
from tests.lms.desk import WORKS, files_in
from tests.lms.sample_class import CLASS, SYSTEMS, write_zip

NB = "knn.ipynb"


@pytest.mark.parametrize("unzipped", [False, True])
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_row_of_the_roster_gets_its_own_work(desk, system, unzipped):
    download, roster = SYSTEMS[system]
    path = desk.zip(download(WORKS, NB))
    if unzipped:
        shutil.unpack_archive(path, desk.folder / "unzipped")
        path = desk.folder / "unzipped" / ("class" if system == "plain" else "")
    messages = desk.take(path, roster=roster("Lab"))
    got = {
        one.listed.ids.get("login") or one.email.partition("@")[0]: desk.work[student]
        for student, one in desk.people.items()
    }
    assert {login: files and files[NB] for login, files in got.items()} == {
        one.login: one.work for one in CLASS
    }
    assert messages.endswith(": 5 new.")


@pytest.mark.parametrize(
    ("name", "student", "stored"),
    [
        ("sampleada_4101_900001_knn-1.ipynb", "sampleada-4101", "knn-1.ipynb"),
        ("sampleada_late_4101_900001_my knn (1).ipynb", "sampleada-4101", "my knn (1).ipynb"),
        ("sampleada_4101_900001_2027_knn.ipynb", "sampleada-4101", "2027_knn.ipynb"),
        ("team_1_4101_900001_knn.ipynb", "team_1-4101", NB),
        ("_4101_900001_knn.ipynb", "4101", NB),
        ("LATE_anon_Bt7kW_900004_knn.ipynb", "Bt7kW", NB),
        ("sampleada_4103_text.html", "sampleada-4103", "text.html"),
        ("नमूना_4101_900001_knn.ipynb", "नमूना-4101", NB),
        ("Ada Sample_5501_assignsubmission_file_/a/knn.ipynb", "ada-sample-5501", "a/knn.ipynb"),
        ("Ada Sample_5501_assignsubmission_file_my_1_2_x.py", "ada-sample-5501", "my_1_2_x.py"),
        ("ada_Ada Sample_5501_assignsubmission_file/x.py", "ada-ada-sample-5501", "x.py"),
        ("Teilnehmer_5502_assignsubmission_onlinetext/t.html", "teilnehmer-5502", "t.html"),
        ("Lab 1_ada_attempt_2027-02-03-21-07-44_my_1_2_x.py", "ada", "my_1_2_x.py"),
        ("30117-8842 - Ada Sample - Feb 3, 2027 907 PM - a - b.py", "ada-sample-30117", "a - b.py"),
        ("30117-8842 - Ada - Team - 3 février 2027 2107/x.py", "ada---team-30117", "x.py"),
        ("ada.IPYNB", "ada", "ada.IPYNB"),
        ("ada.b.ipynb.json", "ada.b", "ada.b.ipynb.json"),
        ("ada/knn/knn.ipynb", "ada", NB),
        ("ada\\work\\knn.ipynb", "ada", "work/knn.ipynb"),
        ("Ada Sample/hw_1_2_x.ipynb", "Ada Sample", "hw_1_2_x.ipynb"),
    ],
)
def test_names(desk, name, student, stored):
    desk.take({name: "work", "__MACOSX/._x": "", ".DS_Store": ""})
    assert desk.work == {student: {stored: "work"}}


def test_canvas_numbers_are_told_from_numbers_in_names(desk):
    desk.take({"a_11_501_x.py": "", "b_12_502_2027_x.py": "", "team_2027_13_503_x.py": ""})
    assert sorted(one.ids["canvas"] for one in desk.people.values()) == ["11", "12", "13"]
    assert desk.people["team_2027-13"].receipt.prefix == "team2027_13_503_"


def test_one_name_like_canvas_does_not_make_a_canvas_download(desk):
    desk.take({"ada_2027_10_knn.ipynb": "", "ben.ipynb": "", "cy.ipynb": ""})
    assert set(desk.work) == {"ada_2027_10_knn", "ben", "cy"}


def test_utf8_names_without_the_flag(desk):
    path = desk.zip({"zoXX_4101_900001_knn.ipynb": ""})
    path.write_bytes(path.read_bytes().replace(b"zoXX", "zoë".encode()))
    desk.take(path)
    assert list(desk.work) == ["zoë-4101"]


def test_a_zipped_folder_named_after_the_assignment(desk):
    desk.take({"knn/ada.ipynb": "a", "knn/ben/knn.ipynb": "b"})
    assert desk.work == {"ada": {"ada.ipynb": "a"}, "ben": {NB: "b"}}


def test_single_files_and_one_students_folder_or_zip(desk):
    own_zip = write_zip(desk.folder / "cy.zip", {NB: "c", "knn/checks.json": ""})
    ben = desk.file("in/ben/knn.ipynb", "b").parent
    desk.take(desk.file("ada.ipynb", "a"), ben, own_zip)
    stored = desk.course.root / "submitted"
    assert files_in(stored / "ada") | files_in(stored / "ben") == {
        "knn/ada.ipynb": "a",
        "knn/knn.ipynb": "b",
    }
    assert (stored / "cy/knn/cy.zip").read_bytes() == own_zip.read_bytes()


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_file_of_nobodys_is_listed_and_kept(desk, system):
    messages = desk.take(SYSTEMS[system][0](WORKS, NB) | {"notes.txt": "whose?"})
    assert "'notes.txt' belongs to nobody" in messages
    assert desk.kept("_unclaimed") == ["whose?"]
    assert len(desk.work) == 5


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_loose_notebook_beside_the_class_is_not_a_student(desk, system):
    desk.take(SYSTEMS[system][0](WORKS, NB) | {NB: "whose?"})
    assert desk.kept("_unclaimed") == ["whose?"]
    assert len(desk.work) == 5


def test_names_that_a_file_system_would_confuse_are_all_kept(desk):
    names = ["a.py", "A.py", "b", "b/c", "x" * 300 + ".py", "q?.py", "q*.py", ".a.py.partial"]
    desk.take({f"ada/{name}": str(i) for i, name in enumerate(reversed(names))} | {"b.py": ""})
    assert sorted(desk.work["ada"].values()) == list("01234567")


def test_a_receipt_cannot_name_a_path(desk):
    head = "Lab_ada_attempt_2027-02-03-21-07-44"
    receipt = f"Name: Ada (ada)\nOriginal filename: ../../x.py\nFilename: {head}_x.py"
    desk.take({f"{head}.txt": receipt, f"{head}_x.py": "work"})
    assert desk.work["ada"][".._.._x.py"] == "work"


def test_one_bad_hand_in_is_refused_and_the_rest_go_on(desk, monkeypatch):
    monkeypatch.setattr(incoming, "UNPACKED_BYTES", 100)
    files = {"ada/x.py": "", "big/x.py": "x" * 101, "up/../../x.py": "", "/abs/x.py": ""}
    path = desk.zip(files)
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("link/x.py")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, "../../elsewhere")
        archive.writestr("torn/x.py", "sound")
    path.write_bytes(path.read_bytes().replace(b"sound", b"SOUND"))
    assert "abs/x.py' belongs to nobody" in desk.take(path)
    problems = {one.student: one.problem for one in submissions(desk.course, "knn")}
    assert problems.pop("ada") is None
    causes = {"big": "limit", "link": "is a link", "torn": "damaged", "up": "leaves its folder"}
    assert problems.keys() == causes.keys()
    assert all(cause in problems[student] for student, cause in causes.items())
    assert list(desk.folder.rglob("x.py")) == [desk.course.submitted("ada", "knn") / "x.py"]


def test_a_link_in_a_folder_is_not_followed(desk):
    link = desk.file("in/ada/notes.txt", "").with_name(NB)
    link.symlink_to(desk.file("private.ipynb", "private"))
    desk.take(desk.folder / "in")
    assert "is a link" in desk.people["ada"].problem


def test_a_download_that_cannot_be_used_changes_nothing(desk, monkeypatch):
    monkeypatch.setattr(incoming, "MAX_ENTRIES", 2)
    for bad, cause in [
        (desk.folder / "absent.zip", "There is no file"),
        (desk.file("cut.zip", "PK"), "not a whole zip"),
        (desk.folder, "holds the course itself"),
        ({"a.py": "", "b.py": "", "c.py": ""}, "limit of 2 files"),
        ({"submission_metadata.yml": "a: [b"}, "cannot be read"),
        ({"submission_metadata.yml": "[" * 99}, "nested deeper"),
    ]:
        with pytest.raises(CourseError, match=cause):
            desk.take({"ada.ipynb": ""}, bad)
    assert files_in(desk.course.root) == {}


def test_brightspace_attempts_with_unreadable_dates_are_not_put_in_a_guessed_order(desk):
    names = [f"1-2 - Ada Sample - {day} février 2027 2107/{NB}" for day in (9, 10)]
    desk.take(dict.fromkeys(names, "same") | {names[0]: "other"})
    assert "which of 2 attempts" in desk.people["ada-sample-1"].problem
