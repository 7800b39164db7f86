"""Assignments whose answers or tests are in files: modules with stubs, and hidden/."""

import json
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from autograder.assignment.loading import load_assignment
from autograder.audit.cells import audit_cells
from autograder.course import Course
from autograder.errors import CourseError
from autograder.publishing.kit import write_kit
from autograder.publishing.release import release
from samples.work import save
from tests.nbgrader_courses.courses import cell, notebook, text
from tests.nbgrader_courses.lab import grading, hidden, make_lab, master, scores

pytestmark = pytest.mark.slow

LAYERS = '''"""Layers."""


def relu(x):
    ### BEGIN SOLUTION
    return x if x > 0 else 0 * x  # the master's own line
    ### END SOLUTION
'''
RIGHT = "def relu(x):\n    return max(x, 0)\n"
MODULES = notebook(
    text("# Layers"),
    cell("from net.layers import relu\nfrom net.helper import TWO", "read-only", "imports"),
    cell(f"assert relu(TWO) == 2\n{hidden('assert relu(-2) == 0')}", "test", "relu", 5),
)


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    files = {"lab.ipynb": MODULES, "net/layers.py": LAYERS, "net/helper.py": "TWO = 2"}
    with grading(make_lab(tmp_path_factory.mktemp("modules") / "course", files)) as lab:
        lab.stub = (lab.course.released("lab") / "net/layers.py").read_text()
        yield lab


def test_students_get_a_stub(modules):
    assert modules.stub.endswith("(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()\n")


@pytest.mark.parametrize("name", ["net/layers.py", "layers.py", "layers (1).py", "Layers-2.py"])
def test_the_students_file_counts_wherever_an_upload_put_it(modules, name):
    assert modules.grade({name: RIGHT, "test_layers.py": "def test(): pass"}).score == 5


def test_a_changed_copy_counts_beside_the_untouched_stub(modules):
    assert modules.grade({"net/layers.py": modules.stub, "layers.py": RIGHT}).score == 5


def test_two_different_copies_need_review(modules):
    result = modules.grade({"layers (1).py": RIGHT, "layers (2).py": RIGHT.replace("0", "1")})
    assert result.status == "needs_review" and "could each be" in result.notes[0]


def test_a_blank_file_earns_nothing(modules):
    blank = modules.grade({"net/layers.py": modules.stub})
    assert (blank.score, blank.exercises["relu"].status, blank.notes) == (0, "not_attempted", ())


@pytest.mark.parametrize(
    "saved",
    [{}, {"execution_count": 2}, {"execution_count": 2, "outputs": [{"output_type": "error"}]}],
)
def test_a_forgotten_file_needs_review_whatever_the_notebook_shows(modules, saved):
    work = modules.work()
    work["cells"][-1] |= saved
    result = modules.grade_files({"lab.ipynb": work})
    assert (result.status, result.score) == ("needs_review", None)
    assert "'relu' may be in 'net/layers.py', which was not handed in" in result.notes[0]


def test_a_forgotten_file_whose_stub_the_instructor_wrote_needs_review(tmp_path):
    files = {
        "lab.ipynb": master(("x = 1", "assert x"), ("from mine import y", "assert y")),
        "mine.py": "y = None",
        "assignment.toml": "accept_master_failures = ['t2']",
    }
    config = "c.Autograde.exclude_overwriting = {'lab': ['mine.py']}"
    with grading(make_lab(tmp_path / "course", files, config)) as lab:
        forgot = lab.grade(a1="x = 0", a2="from mine import y")
        assert forgot.status == "needs_review" and "for 't2' may be in 'mine.py'" in forgot.notes[0]
        assert lab.grade(a1="x = 0", a2="y = 1").score == 1  # nothing was lost for want of it


def test_a_wrong_file_earns_nothing_and_its_line_is_named(modules):
    result = modules.grade({"net/layers.py": "def relu(x):\n    return x / 0\n"})
    assert result.score == 0 and "line 2 of layers.py" in result.exercises["relu"].message


def test_a_changed_helper_is_not_used_and_the_note_says_so(modules):
    result = modules.grade({"net/layers.py": RIGHT, "net/helper.py": "TWO = 3"})
    assert (result.score, result.notes) == (
        5,
        ("The course's own 'net/helper.py' ran, not your changed copy.",),
    )


def test_the_audit_tries_the_solved_module_and_the_stub(modules):
    (audit,) = audit_cells(load_assignment(modules.course, "lab"))
    assert audit.problems == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("### BEGIN SOLUTION\nx = 1\n", "line 1: 'BEGIN SOLUTION' has no"),
        ("x = 1\n### END SOLUTION\n", "line 2: 'END SOLUTION' has no"),
        (hidden("assert 1"), "cannot hold hidden tests"),
    ],
)
def test_a_module_whose_markers_would_leak_is_refused(tmp_path, source, words):
    save(tmp_path / "source/lab", {"lab.ipynb": MODULES, "layers.py": source})
    with pytest.raises(CourseError, match=words):
        load_assignment(Course.open(tmp_path), "lab")


@pytest.mark.parametrize("stub", ["{'python': '# Fill in\\n...'}", "'# Fill in\\n...'"])
def test_a_courses_own_stub_is_used_and_known_again_in_a_master(tmp_path, stub):
    files = {"lab.ipynb": master(("x = 1", "assert x")), "layers.py": LAYERS}
    course = make_lab(tmp_path, files, f"c.ClearSolutions.code_stub = {stub}")
    assert (course.released("lab") / "layers.py").read_text().endswith("# Fill in\n    ...\n")
    released = (course.released("lab") / "lab.ipynb").read_text()
    save(course.solutions("lab"), {"lab.ipynb": released})
    with pytest.raises(CourseError, match="is a students' version"):
        release(course, "lab")


def test_letting_students_edit_a_file_makes_results_out_of_date(tmp_path):
    def manifest(config):
        save(tmp_path, {"nbgrader_config.py": config})
        return load_assignment(Course.open(tmp_path), "lab").manifest

    save(tmp_path / "source/lab", {"lab.ipynb": MODULES, "stack.py": ""})
    assert manifest("") != manifest("c.Autograde.exclude_overwriting = {'lab': ['stack.py']}")


@pytest.mark.parametrize("comment", ["# helper for the autograder", "# from autograder import x"])
def test_no_comment_changes_an_assignment(tmp_path, comment):
    files = {
        "lab.ipynb": MODULES,
        "second.ipynb": master(("x = 1", "assert x")),
        "grading/util.py": comment,
    }
    save(tmp_path / "source/lab", files)
    assert load_assignment(Course.open(tmp_path), "lab").max_score == 6


DOUBLE = "def double(x):\n    return 2 * x"
FROM_HIDDEN = hidden("x, y = map(int, open('hidden/case.txt'))\nassert double(x) == y")


@pytest.fixture(scope="module")
def held_back(tmp_path_factory):
    files = {
        "1.ipynb": master((DOUBLE, f"assert double(1) == 2\n{FROM_HIDDEN}")),
        "2.ipynb": master(("z = 7", "assert z == 7")),
        "hidden/case.txt": "40417\n80834",
        "assignment.toml": "show_hidden_tests = true",
    }
    files["2.ipynb"]["cells"][0] = text("# The second notebook")
    config = "c.CourseDirectory.ignore.append('hidden')"
    with grading(make_lab(tmp_path_factory.mktemp("held") / "course", files, config)) as lab:

        def grade(first, second="z = 7", files=None):
            works = {"1.ipynb": lab.work("1", a1=first), "2.ipynb": lab.work("2", a1=second)}
            return lab.grade_files(works | (files or {}))

        assert not (lab.course.released("lab") / "hidden").exists()
        yield grade


def test_hidden_tests_read_hidden_files(held_back):
    assert held_back(DOUBLE).score == 2
    assert held_back("def double(x):\n    return 2").score == 1


def test_a_student_cannot_bring_their_own_hidden_files(held_back):
    result = held_back("def double(x):\n    return 2", files={"hidden/case.txt": "1\n2"})
    assert scores(result) == [0, 1]


def test_an_answer_cannot_read_them_before_the_test(held_back):
    early = "y = int(open('hidden/case.txt').read()[6:])\ndouble = lambda x: y if x > 1 else 2"
    assert scores(held_back(early)) == [0, 1]


def test_nothing_made_after_them_reaches_the_student_even_from_a_later_notebook(held_back):
    keep = "def double(x):\n    open('kept', 'w').write(str(x))\n    assert x == 1, x\n    return 2"
    result = held_back(keep, "raise ValueError('kept ' + open('kept').read())")
    told = json.dumps(result.as_json())
    assert "kept 1" in told and "40417" not in told


def test_a_module_that_was_left_out_of_working_work_needs_review(modules):
    work = modules.work()
    for one in work["cells"][1:]:
        one["execution_count"] = 1
    result = modules.grade_files({"lab.ipynb": work})
    assert result.status == "needs_review" and "'net/layers.py', which was not" in result.notes[0]


def test_the_kit_says_which_files_to_hand_in(modules, tmp_path):
    write_kit(modules.course, ["lab"], tmp_path / "kit.zip")
    assert b"in one zip: net/layers.py" in ZipFile(tmp_path / "kit.zip").read("README.md")


def test_a_notebook_with_nothing_to_fill_in_need_not_be_handed_in(tmp_path):
    files = {"lab.ipynb": MODULES, "net/layers.py": LAYERS, "net/helper.py": "TWO = 2"}
    files["other.ipynb"] = master(("x = 1", "assert x"))
    with grading(make_lab(tmp_path / "course", files)) as lab:
        other = lab.work("other", a1="x = 1")
        assert lab.grade_files({"other.ipynb": other, "net/layers.py": RIGHT}).score == 6
        assert lab.grade({"net/layers.py": RIGHT}).score == 5


WRITES = "import os, decimal\nos.mkdir('out')\nopen('out/sum.txt', 'w').write('7')"
READS = "assert open('out/sum.txt').read() == '7'"


@pytest.fixture(scope="module")
def writing(tmp_path_factory):
    files = {"lab.ipynb": master((WRITES, READS)), "out/sum.txt": "7"}
    config = "c.CourseDirectory.ignore.append('out')"
    with grading(make_lab(tmp_path_factory.mktemp("writing") / "course", files, config)) as lab:
        yield lab


@pytest.mark.parametrize("answer", ["1 / 0", "import wave\nopen('sum.txt', 'w').write('7')"])
def test_an_output_that_was_never_written_is_the_students_own_mistake(writing, answer):
    result = writing.grade(a1=answer)
    assert (result.status, result.score) == ("graded", 0)


@pytest.mark.parametrize(
    ("answer", "old", "words"),
    [("1 / 0", "7", "passes on the handed-in"), (WRITES, "6", "one of that name was handed in")],
)
def test_an_old_output_decides_no_mark(writing, answer, old, words):
    assert writing.grade(a1=WRITES).score == 1
    result = writing.grade({"out/sum.txt": old}, a1=answer)
    assert result.status == "needs_review" and words in result.notes[0]


@pytest.mark.parametrize(
    "answer",
    ["open('x.csv', mode='w')", "table.to_csv('./x.csv')", "torch.save(net.state_dict(), 'x.csv')"],
)
def test_what_a_run_of_the_master_left_is_not_released(tmp_path, answer):
    with pytest.raises(CourseError, match=r"x\.csv is written by an answer"):
        make_lab(tmp_path, {"lab.ipynb": master((answer, "pass")), "x.csv": "1"})


def test_a_file_that_is_read_first_is_released_but_not_with_an_answers_table(tmp_path):
    answer = "pd.read_csv('x.csv').to_csv('x.csv')\ntable.to_sql('sums', connect('shop.db'))"
    course = make_lab(tmp_path, {"lab.ipynb": master((answer, "pass")), "x.csv": "1"})
    with closing(sqlite3.connect(course.solutions("lab") / "shop.db")) as database:
        database.executescript("CREATE TABLE sums (n)")
        release(course, "lab")
        database.executescript("INSERT INTO sums VALUES (7)")
    with pytest.raises(CourseError, match="has the table 'sums'"):
        release(course, "lab")
