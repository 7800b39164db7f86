"""Attempts, later downloads, and being killed."""

import os
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest

from autograder.errors import CourseError
from autograder.gradebook.attempts import class_list_path, submissions
from tests.lms.desk import WORKS, Desk, files_in
from tests.lms.sample_class import SYSTEMS

NB = "knn.ipynb"
FIRST, SECOND = {f"ada_4101_900001_{NB}": "first"}, {"ada_4101_900777_knn-1.ipynb": "second"}


@pytest.mark.parametrize("system", SYSTEMS)
def test_taking_the_same_in_again_touches_nothing(desk, system):
    download, roster = SYSTEMS[system]
    desk.take(download(WORKS, NB), roster=roster("Lab"))

    def times():
        return {path: path.stat().st_mtime_ns for path in desk.course.root.rglob("*")}

    before = times()
    assert desk.take(download(WORKS, NB), roster=roster("Lab")).endswith(": 5 unchanged.")
    assert times() == before


@pytest.mark.parametrize("system", ["blackboard", "brightspace"])
def test_the_last_attempt_counts_and_the_other_is_kept(desk, system):
    desk.take(SYSTEMS[system][0](WORKS, NB))
    (student,) = (s for s, one in desk.people.items() if one.notes)
    assert desk.people[student].notes == ("The last of 2 attempts counts.",)
    assert desk.work[student][NB] == "right"
    assert "wrong" in desk.kept(student)


@pytest.mark.parametrize("order", [(FIRST, SECOND), (SECOND, FIRST), (FIRST, SECOND, FIRST)])
def test_an_old_canvas_download_never_replaces_a_newer_one(desk, order):
    for download in order:
        desk.take(download)
    assert desk.work == {"ada-4101": {"knn-1.ipynb": "second"}}
    assert desk.kept("ada-4101") == ["first"]


def test_an_old_moodle_download_is_known_by_its_content(desk):
    for content in ("first", "second", "first"):
        messages = desk.take({f"Ada_1_assignsubmission_file/{NB}": content})
    assert desk.work == {"ada-1": {NB: "second"}}
    assert "this is an earlier attempt" in messages


def test_a_plain_file_always_counts(desk):
    for content in ("first", "second", "first"):
        desk.take(desk.file("ada.ipynb", content))
    assert desk.work == {"ada": {"ada.ipynb": "first"}}
    assert desk.kept("ada") == ["second"]


def test_an_emailed_file_outlasts_the_download_that_it_replaced(desk):
    desk.take(FIRST, roster="Student,ID,SIS Login ID,Section\nAda,4101,asample,A")
    desk.take(desk.file("ASample.ipynb", "emailed"))
    desk.take(FIRST)
    assert desk.work == {"asample": {"ASample.ipynb": "emailed"}}
    assert desk.people["asample"].receipt.prefix == "ada_4101_900001_"


def test_a_later_download_with_fewer_students_loses_nobody(desk):
    desk.take(FIRST)
    desk.take({f"ben_4102_900002_{NB}": "ben's"})
    assert desk.work == {"ada-4101": {NB: "first"}, "ben-4102": {NB: "ben's"}}


def test_the_instructors_repair_stays_until_new_work_comes_and_is_then_kept(desk):
    desk.take(FIRST)
    (desk.people["ada-4101"].folder / NB).write_text("repaired")
    desk.take(FIRST)
    assert desk.work == {"ada-4101": {NB: "repaired"}}
    desk.take(SECOND)
    assert desk.kept("ada-4101") == ["repaired"]


def test_a_deleted_folder_is_gone_until_it_is_taken_in_again(desk):
    desk.take(FIRST)
    desk.people["ada-4101"].folder.rename(desk.folder / "bin")
    assert desk.work == {}
    desk.take(FIRST)
    assert desk.work == {"ada-4101": {NB: "first"}}


def test_folders_that_nbgrader_collected(desk):
    desk.file(f"course/submitted/ada/knn/{NB}", "collected")
    desk.file("course/submitted/ada/knn/timestamp.txt", "2027-02-03 21:07:44.123456 UTC")
    desk.file(f"course/submitted/<b>*/knn/{NB}", "odd")
    desk.file("course/submitted/ben/metrics/metrics.ipynb", "")
    desk.take(desk.course.root / "submitted")
    ada, odd = submissions(desk.course, "knn")
    assert ada.submitted_at == datetime(2027, 2, 3, 21, 7, 44, 123456, UTC)
    assert odd.student.startswith("b-") and odd.folder.parent.name == "<b>*"
    desk.take(desk.file("ada.ipynb", "new"))
    assert "collected" in desk.kept("ada")


def test_a_timestamp_that_a_student_uploaded_is_not_believed(desk):
    desk.take(FIRST | {"ada_4101_900002_timestamp.txt": "2020-01-01 00:00:00 UTC"})
    assert desk.people["ada-4101"].receipt.time is None


class Killed(BaseException):
    pass


@pytest.mark.parametrize("given_again", [True, False])
def test_a_kill_at_any_step_loses_nothing(tmp_path, monkeypatch, given_again):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    later = SECOND | {f"ben_4102_900002_{NB}": "ben's"}
    for steps in count():
        desk = Desk(tmp_path / str(steps))
        desk.take(FIRST)
        left = count(steps, -1)

        def move(source, target, left=left):
            if next(left) <= 0:
                raise Killed
            os.rename(source, target)  # noqa: PTH104

        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", move)
            patch.setattr(Path, "replace", move)
            try:
                desk.take(later)
                break
            except Killed:
                pass
        ada = desk.people["ada-4101"]
        assert ada.problem or desk.work["ada-4101"] == {NB: "first"}
        desk.take(*[later] * given_again)
        finished = {"ada-4101": {"knn-1.ipynb": "second"}, "ben-4102": {NB: "ben's"}}
        if given_again or ada.problem:
            assert desk.work == finished
            assert desk.kept("ada-4101") == ["first"]
        assert not any(one.problem for one in desk.people.values())
        assert "first" in files_in(desk.course.root).values()
    assert steps >= 9


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ('{"format": 2}', "newer")])
def test_an_unreadable_ledger_is_not_overwritten(desk, content, cause):
    desk.take(FIRST)
    class_list_path(desk.course, "knn").write_text(content)
    with pytest.raises(CourseError, match=cause):
        desk.take(SECOND)
    assert class_list_path(desk.course, "knn").read_text() == content
