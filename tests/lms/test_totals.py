"""A term of three assignments, worked by hand."""

import json

import pytest

from autograder.errors import CourseError
from tests.lms.face_value import Office, rows_of, unzipped
from tests.lms.guide import autograder

ROSTER = "id,name\nada,Ada Sample\nben,Ben Sample\ncy,Cy Sample\ndee,Dee Sample"
WEIGHTS = ["--weight", "knn=20", "--weight", "lab=30", "--weight", "quiz=50%"]


@pytest.fixture
def term(office):
    """
    |     | knn, of 50                | lab, of 20 | quiz, of 10 |
    | ada | 40                        | 18         | 5           |
    | ben | 45, less 10 for two days  | missing    | 10          |
    | cy  | 50                        | review     | 10          |
    | dee | missing                   | missing    | missing     |
    """
    knn = {"ada/knn.py": "40", "ben/knn.py": "45", "ben/timestamp.txt": "2027-02-05 09:00 UTC"}
    on_time = {f"{who}/timestamp.txt": "2027-02-03 09:00 UTC" for who in ("ada", "cy")}
    office.take(knn | on_time | {"cy/knn.py": "50"}, roster=ROSTER)
    office.due("2027-02-03", "--zone=UTC", "--per-day=10")
    Office(office.folder, "lab", 20).take({"ada.py": "18", "cy.py": "a PDF"})
    Office(office.folder, "quiz", 10).take({"ada.py": "5", "ben.py": "10?", "cy.py": "10"})
    Office(office.folder, "unset", 10)
    return office


def totals(office, *options, roster=None):
    listed = ["--roster", office.roster(roster)] if roster else []
    return autograder(office.course, "totals", *options, *listed)


def percents(office, *options, roster=None):
    done = totals(office, "--format=json", *options, roster=roster)
    return {one["student"]: one["percent"] for one in json.loads(done.stdout)}, done.stderr


def test_with_no_options_the_points_are_added(term):
    done = totals(term, "--provisional")
    header, ada, ben, cy, dee = rows_of(done)
    assert header[3:10] == ["status", "score", "max_score", "percent", "knn", "lab", "quiz"]
    assert ada == ["ada", "Ada Sample", "", "graded", "63", "80", "78.75", "40", "18", "5", "", ""]
    assert ben[3:10] == ["graded", "45", "80", "56.25", "35", "", "10"]
    assert ben[-1] == "lab is missing. quiz is not final, as a written answer is unmarked."
    assert cy[3:10] == ["needs_review", "", "80", "", "50", "", "10"]
    assert dee[3:5] == ["missing", ""]
    for warning in (
        "nobody has handed it in: unset.",
        "missing lab, which counts as 0: ben.",
        "needing review in lab, so their total is left blank: cy.",
        "quiz: 1 not final, as a written answer is unmarked: ben.",
    ):
        assert warning in done.stderr


@pytest.mark.parametrize(
    ("options", "ada", "ben", "cy"),
    [
        (WEIGHTS, 16 + 27 + 25, 14 + 0 + 50, None),
        ([*WEIGHTS, "--drop-lowest=1"], 86, 91.43, None),  # 43 of 50, and 64 of 70
        (["--drop-lowest=1"], 82.86, 75, None),  # 58 of 70, and 45 of 60
        (["--drop-lowest=2"], 90, 100, None),
        (["knn", "quiz"], 75, 75, 100),
        (["--weight=knn=1", "--weight=quiz=1", "--weight=lab=0"], 65, 85, 100),
    ],
)
def test_weights_and_dropping(term, options, ada, ben, cy):
    assert percents(term, *options)[0] == {"ada": ada, "ben": ben, "cy": cy, "dee": None}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--weight=knn=1"], "Give a --weight for lab and quiz too"),
        (["--weight=knn=nan"], "a number from 0 up"),
        (["--weight=30"], "a name and a number"),
        (["--weight=knn=1", "--weight=knn=2"], "twice"),
        (["--weight=kn=1"], "no assignment 'kn'"),
        ([*WEIGHTS, "--weight=unset=5"], "Nobody's unset"),
        (["knn", "unset"], "Nobody's unset"),
        (["--drop-lowest=3"], "would leave nothing"),
    ],
)
def test_options_that_cannot_be_met(term, options, cause):
    with pytest.raises(CourseError, match=cause):
        totals(term, *options)


def test_a_gradebook_is_filled_and_the_feedback_packed(term):
    sheet = "Student,ID,SIS Login ID,Section,Quiz (1),Term total (2)\nPoints Possible,,,,5,200\n"
    sheet += "Ada,1,ada,A,3,{}\nCy,3,cy,A,4,\nEve,5,eve,A,,\n"
    pack = term.folder / "pack.zip"
    done = totals(term, *WEIGHTS, "--format=canvas", "--feedback", pack, roster=sheet.format(""))
    assert done.stdout == sheet.format("136")
    assert "matched no row of the roster: ben, dee." in done.stderr
    assert b"2 days late" in unzipped(pack.read_bytes())["ben/knn-feedback.html"]


def moodle(**works):
    return {f"{name}_assignsubmission_file/x.py": work for name, work in works.items()}


def test_one_person_under_several_ids(office):
    office.take(moodle(**{"Ada Sample_1": "40", "Ben Test_2": "10"}))
    Office(office.folder, "lab", 50).take(moodle(**{"Ada Sample_2": "20", "Ben Test_1": "30"}))
    found, warnings = percents(office)
    assert found == {"ada-sample-1": 60, "ben-test-2": 40}
    assert "2 matched across assignments or to the roster by name alone" in warnings


def test_a_roster_links_downloads_that_share_nothing(office):
    office.take({"s1.py": "40", "s2.py": "10"})
    Office(office.folder, "lab", 50).take({"x_41_901_x.py": "20", "y_42_902_x.py": "30"})
    roster = "Student,ID,SIS Login ID,Section\nA,41,s1,A\nB,42,s2,A"
    assert percents(office, roster=roster)[0] == {"s1": 60, "s2": 40}


def test_namesakes_are_not_guessed(office):
    office.take(moodle(**{"Ada Sample_1": "40", "Ada Sample_2": "10"}))
    Office(office.folder, "lab", 50).take(moodle(**{"Ada Sample_3": "20"}))
    found, warnings = percents(office, "knn", "lab")
    assert set(found.values()) == {None} and "more than one person fits" in warnings


def test_namesakes_with_ids_of_their_own_stay_apart(office):
    office.take({"a1.py": "40"}, roster="id,name\na1,Ada Sample")
    Office(office.folder, "lab", 50).take({"a2.py": "20"}, roster="id,name\na2,Ada Sample")
    assert percents(office)[0] == {"a1": 40, "a2": 20}


@pytest.mark.slow
def test_really_graded_work(graded):
    found, _ = percents(graded)
    assert [found[who] for who in ("asample", "asample2", "pbroken")] == [80, 60, None]
