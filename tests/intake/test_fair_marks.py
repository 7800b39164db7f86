"""One run of `autograder grade` over a class of awkward but honest submissions."""

import re
import subprocess
import sys

import nbformat
import pytest

from autograder.publishing.new_course import new_course
from autograder.records import read_results
from tests.intake.knn_class import CLASS, Graded, Reviewed
from tests.intake.knn_work import MASTER, WRITTEN


def students(kind):
    return [student for student, case in CLASS.items() if isinstance(case, kind)]


def files_of(student):
    files = CLASS[student].files
    return files if isinstance(files, dict) else {"knn.ipynb": files}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for student in CLASS:
        for name, content in files_of(student).items():
            (folder / student / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / student / name).write_bytes(content)
    course = new_course(tmp_path_factory.mktemp("course"))
    command = [sys.executable, "-c", "from autograder.cli import main; main()", "grade", "knn"]
    run = subprocess.run(
        [*command, folder, "--jobs", "1"], cwd=course.root, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return course


@pytest.fixture(scope="module")
def results(course):
    return {result.student: result for result in read_results(course, "knn")}


@pytest.mark.parametrize("student", students(Graded))
def test_the_mark_is_fair_and_each_repair_is_noted(course, results, student):
    case, result = CLASS[student], results[student]
    assert result.status == "graded", result.notes
    lost = {name: e.message for name, e in result.exercises.items() if e.score < e.max_score}
    assert lost.keys() == case.lost.keys(), lost
    assert result.exercises.keys() == MASTER.exercises.keys()
    for name, message in case.lost.items():
        assert re.search(message, lost[name])

    written = WRITTEN | case.written
    assert {name: each.answer for name, each in result.written.items()} == written
    assert result.unmarked == [name for name, answer in written.items() if answer != ""]

    assert bool(result.notes) == bool(case.notes), result.notes
    for note in [case.notes] if isinstance(case.notes, str) else case.notes:
        assert re.search(note, "\n".join(result.notes))
    assert nbformat.validator.isvalid(nbformat.read(course.autograded_notebook(student, "knn"), 4))


@pytest.mark.parametrize("student", students(Reviewed))
def test_what_cannot_be_marked_fairly_waits_with_its_reason(results, student):
    result = results[student]
    assert (result.status, result.score) == ("needs_review", None)
    assert re.search(CLASS[student].reason, result.notes[0])


def test_what_was_handed_in_is_kept_byte_for_byte(course):
    for student in CLASS:
        kept = course.root / "submitted" / student / "knn"
        for name, content in files_of(student).items():
            assert (kept / name).read_bytes() == content, student
