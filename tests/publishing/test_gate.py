"""Nothing private leaves the course, under any name, and what students should have does."""

import io
import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.private import seed_path
from autograder.publishing.gate.withheld import Withheld
from autograder.publishing.kit import write_kit
from autograder.publishing.release import release
from samples.work import save
from tests.nbgrader_courses.courses import cell, notebook, text
from tests.publishing.formats import TEXTS, WRAPPERS, zipped

HEADER = 'def spread(values):\n    """Return the range of the values, over their mean."""\n'
STEPS = """\
    lowest, highest = min(values), max(values)
    # The mean is never 0 here.
    centre = np.sum(values) / len(values)
    return (highest - lowest) / centre if centre > 0 else -1
"""
ONE_LINE = "    return np.where(scores >= cut, 1, 0)\n"
HIDDEN = "assert spread([2, 4, 6]) == 1\nassert spread([5, 5]) == 0"
ANSWER = "One *very* large value pulls the mean towards it, so it can be far from most values."
SCHEME = "- 1: Says that a few extreme values move the mean.\n- 1: Gives an example with numbers."
RUSSIAN = "Одно очень большое значение тянет среднее к себе, а медиану почти не меняет."
LAYER = "def relu(x):\n{}    return np.maximum(x, 0)\n{}"
EXAM = "def median(values):\n{}    return sorted(values)[len(values) // 2]\n{}"
LABELS = "id,label\n" + "".join(f"{n},{random.Random(n).randrange(10)}\n" for n in range(300))
SEED = "4815162342108642975"
MARKERS = "    ### BEGIN SOLUTION\n", "    ### END SOLUTION\n"


def marked(code):
    return code.join(MARKERS)


def written(answer, scheme=""):
    scheme = scheme and f"=== BEGIN MARK SCHEME ===\n{scheme}\n=== END MARK SCHEME ===\n"
    return f"=== BEGIN SOLUTION ===\n{answer}\n{scheme}=== END SOLUTION ==="


MASTER = notebook(
    cell("import numpy as np\nfrom layers import relu"),
    cell(HEADER + marked("    import statistics\n" + STEPS), "answer", "spread"),
    cell(
        f"assert spread([1, 3]) == 1\n### BEGIN HIDDEN TESTS\n{HIDDEN}\n### END HIDDEN TESTS",
        *("test", "test_spread", 2),
    ),
    cell("def predict(scores, cut):\n" + marked(ONE_LINE), "answer", "predict"),
    cell("def add(a, b):\n" + marked("    return a + b\n"), "answer", "add"),
    cell("def half(x):\n    return x / 2", "answer", "half"),
    text(written(ANSWER, SCHEME), "manual", "why", 2),
    text(RUSSIAN, "manual", "pochemu", 1),
)
PRIVATE = {
    "the function": HEADER + STEPS,
    "its steps": STEPS,
    "no comments": STEPS.replace("    # The mean is never 0 here.\n", ""),
    "one line": ONE_LINE,
    "a tiny function": "def add(a, b):\n    return a + b",
    "an unmarked answer": "def half(x):\n    return x / 2",
    "the hidden tests": HIDDEN,
    "the model answer": ANSWER,
    "the mark scheme": SCHEME,
    "a module's": LAYER.format("", ""),
    "the exam's": EXAM.format("", ""),
    "the seed": SEED,
}


@pytest.fixture(scope="module")
def released_once(tmp_path_factory):
    files = {
        "source/a1/a1.ipynb": MASTER,
        "source/a1/layers.py": "import numpy as np\n\n" + LAYER.format(*MARKERS),
        "source/a1/hidden/labels.csv": LABELS,
        "source/a1/data.csv": "x\n1\n",
        "source/exam/exam.ipynb": notebook(cell(EXAM.format(*MARKERS), "answer", "median")),
        ".autograder/seed": SEED,
    }
    course = Course.open(save(tmp_path_factory.mktemp("gate") / "course", files))
    release(course, "a1")
    return course


@pytest.fixture
def course(released_once, tmp_path):
    return Course.open(shutil.copytree(released_once.root, tmp_path / "course"))


@pytest.fixture(scope="module")
def found(released_once):
    withheld = Withheld(released_once)
    return lambda content, beside="a1": withheld.found_in(io.BytesIO(content), beside)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def command(course, *words):
    arguments = [*map(str, words), "--course", str(course.root)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


NAMES = st.text("abcXYZ01 _-é.~", min_size=1, max_size=8).filter(lambda name: name.strip(". "))
ENDINGS = st.sampled_from(["", ".py", ".csv", ".png", ".zip", ".html", ".ipynb", ".ipynb.bak"])


@settings(max_examples=50)
@given(
    path=st.builds(
        lambda parts, end: "/".join(parts) + end, st.lists(NAMES, min_size=1, max_size=3), ENDINGS
    ),
    secret=st.sampled_from(list(PRIVATE)),
    form=st.sampled_from(list(TEXTS)),
    wrappers=st.lists(st.sampled_from(list(WRAPPERS)), max_size=3),
)
@pytest.mark.slow
def test_a_planted_solution_never_gets_out(
    released_once, tmp_path_factory, path, secret, form, wrappers
):
    folder = tmp_path_factory.mktemp("planted")
    course = Course.open(shutil.copytree(released_once.root, folder / "course"))
    content = TEXTS[form](PRIVATE[secret])
    for wrapper in wrappers:
        content = WRAPPERS[wrapper](content)
    save(course.solutions("a1"), {path: content})
    try:
        command(course, "release", "a1", "--kit", folder / "kit.zip")
    except CourseError as refusal:
        assert Path(path).stem in str(refusal) and not (folder / "kit.zip").exists()
    else:
        with zipfile.ZipFile(folder / "kit.zip") as kit:
            assert path not in kit.namelist()
    assert files_in(course.release_root) == files_in(released_once.release_root)


@pytest.mark.parametrize("form", TEXTS)
def test_each_kind_of_secret_is_found_in_each_format(found, form):
    assert [name for name, secret in PRIVATE.items() if not found(TEXTS[form](secret))] == []
    assert found(TEXTS[form](HEADER + "    raise NotImplementedError()")) == []


@pytest.mark.parametrize("form", ["plain", "UTF-16", "cell", "rendered", "Word"])
def test_an_answer_in_another_alphabet_is_found(found, form):
    assert found(TEXTS[form](RUSSIAN)) and not found(TEXTS[form](RUSSIAN[::-1]))


def test_a_copy_of_a_hidden_file_is_found_however_it_was_saved(found):
    header, *rows = LABELS.splitlines()
    quoted = "\n".join('"' + row.replace(",", '";"') + '"' for row in [header, *rows])
    for copy in LABELS.encode(), zipped(LABELS), TEXTS["Windows"](LABELS), quoted.encode():
        assert [find.what for find in found(copy)][:1] == [
            f"a copy of {Path('a1/hidden/labels.csv')}"
        ]
    without_labels = "\n".join(row.partition(",")[0] for row in rows)
    assert found(without_labels.encode()) == found("\n".join(rows[:240]).encode()) == []


def test_a_secret_is_found_across_the_pieces_of_a_large_file(found):
    assert found(b"0,1\n" * (2**21 - 10) + STEPS.encode() + b"0,1\n" * 1000)


@pytest.mark.parametrize(
    "begin", ["### BEGIN SOLUTION", "# Begin solution", "-- START HIDDEN TEST"]
)
def test_a_solution_that_no_master_has_any_more_is_known_by_its_markers(found, begin):
    end = begin.upper().replace("BEGIN", "END").replace("START", "END")
    for form in "plain", "cell", "HTML":
        assert found(TEXTS[form](f"{begin}\nx = older(1)\n{end}"))
        assert not found(TEXTS[form](f"{begin}\n# YOUR CODE HERE\nx = None\n{end}"))


@pytest.mark.parametrize(
    "harmless",
    [
        "import statistics\nimport numpy as np",
        "assert spread([1, 3]) == 1",
        "def plus(a, b):\n    return a + b",
        "centre = np.sum(values) / len(values)\nprint(centre)",
        "Write your code between ### BEGIN SOLUTION and ### END SOLUTION.",
        "A large value pulls the mean towards it.",
    ],
)
def test_what_anybody_may_write_sets_nothing_off(found, harmless):
    assert found(harmless.encode()) == []


@pytest.mark.parametrize("form", ["plain", "Windows", "cell", "HTML"])
def test_another_version_of_a_function_is_found_and_another_stub_is_not(found, form):
    draft = "def spread(values):\n    top = max(values)\n\n    return top / mean(values)\n"
    assert "a finished 'spread'" in found(TEXTS[form](draft))[0].what
    stub = 'def spread(values):\n    """Other words."""\n    pass\n\ndef other(x):\n    return x\n'
    assert found(TEXTS[form](stub)) == []


def test_one_line_may_stand_in_a_lesson_but_a_whole_function_may_not(found):
    assert found(ONE_LINE.encode(), beside="") == []
    assert found(b"def predict(scores, cut):\n" + ONE_LINE.encode(), beside="")
    assert found(STEPS.encode(), beside="")


@pytest.mark.parametrize("name", ["a1.html", "a1.py", "solution.py", "old/a1.md", "scratch.ipynb"])
def test_a_refusal_names_the_file_and_the_remedy_and_nothing_is_written(course, name):
    code = HEADER + STEPS
    save(course.solutions("a1"), {name: notebook(cell(code)) if "ipynb" in name else code})
    before = files_in(course.root) | {".autograder/lock": b""}
    with pytest.raises(CourseError) as refusal:
        command(course, "release", "--kit", course.root / "kit.zip")
    told = str(refusal.value)
    assert f"{course.solutions('a1') / name} holds the solution of 'spread' in a1/a1.ipynb" in told
    assert "ignore" in told and f'release_anyway = ["{name}"]' in told
    assert files_in(course.root) == before

    save(course.solutions("a1"), {"assignment.toml": f'release_anyway = ["{name}"]'})
    command(course, "release", "a1", "--kit", course.root / "kit.zip")
    assert b"highest - lowest" in (course.released("a1") / name).read_bytes()


def test_a_real_export_of_the_master_is_refused(course):
    import nbformat
    from nbconvert import HTMLExporter

    page, _ = HTMLExporter().from_notebook_node(nbformat.from_dict(MASTER))
    save(course.solutions("a1"), {"handout.html": page})
    with pytest.raises(CourseError, match=r"handout.html holds .*, and \d+ more"):
        release(course, "a1")
    page, _ = HTMLExporter().from_filename(course.released("a1") / "a1.ipynb")
    save(course.solutions("a1"), {"handout.html": page})
    assert "handout.html" in "".join(release(course, "a1"))


def test_a_function_that_is_copied_into_a_plain_cell_of_its_master_is_refused(course):
    copied = MASTER | {"cells": [*MASTER["cells"], cell(HEADER + STEPS)]}
    save(course.solutions("a1"), {"a1.ipynb": copied})
    with pytest.raises(CourseError, match=r"(?s)a1.ipynb holds the solution.*Delete the copy"):
        release(course, "a1")


def test_a_later_exercise_may_provide_an_earlier_solution(course):
    later = notebook(cell(HEADER + STEPS, "read-only", "given"), cell("y = 1", "answer", "y"))
    save(course.source_root, {"a2/a2.ipynb": later})
    release(course, "a2")
    save(course.solutions("a1"), {"solution.py": HEADER + STEPS})
    with pytest.raises(CourseError, match=r"solution\.py holds"):
        release(course, "a1")


def test_an_unfinished_assignment_is_as_private_as_any(course):
    save(course.solutions("exam"), {"assignment.toml": "misspelt = 1", "draft.ipynb": "["})
    release(course, "a1")
    save(course.solutions("a1"), {"notes.txt": PRIVATE["the exam's"]})
    with pytest.raises(CourseError, match=r"'median' in exam/exam\.ipynb"):
        release(course, "a1")


def test_a_short_seed_and_a_link_to_a_private_file_are_found(course):
    seed_path(course).write_text("20271")
    (course.solutions("a1") / "number.txt").symlink_to(seed_path(course))
    (course.solutions("a1") / "more").symlink_to("hidden")
    with pytest.raises(CourseError, match=r"(?s)the private seed.*labels.csv holds a copy of"):
        release(course, "a1")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"7z\xbc\xaf'\x1c and so on", "a 7z archive"),
        (zipped("x")[:-30], "a damaged archive"),
        (zipped("x").replace(b"\x14\0\0\0\x08", b"\x14\0\1\0\x08"), "a password"),
        (b"%PDF-1.4 and no more", "locked or damaged"),
    ],
    ids=range(4),
)
def test_what_cannot_be_looked_into_is_refused(course, content, reason):
    save(course.solutions("a1"), {"data.bin": content})
    with pytest.raises(CourseError, match=f"data.bin holds .*cannot be checked.*{reason}"):
        release(course, "a1")


def test_students_get_a_modules_stub_and_nothing_of_hidden(course, tmp_path):
    write_kit(course, ["a1"], tmp_path / "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        assert not [name for name in kit.namelist() if "labels" in name]
        assert b"NotImplementedError" in kit.read("layers.py")
    released = files_in(course.released("a1"))
    assert released.keys() == {"a1.ipynb", "layers.py", "data.csv"}
    assert b"maximum" not in released["layers.py"]


def test_a_kit_is_not_made_from_a_release_that_something_else_has_spoilt(course, tmp_path):
    shutil.copy(course.solutions("a1") / "layers.py", course.released("a1"))
    with pytest.raises(
        CourseError, match=r"(?s)layers.py holds the solution.*autograder release a1"
    ):
        write_kit(course, ["a1"], tmp_path / "kit.zip")
    assert not (tmp_path / "kit.zip").exists()


def test_what_is_no_longer_released_is_taken_out(course, released_once):
    save(course.solutions("a1"), {"data/answers.csv": "42", "part2.ipynb": notebook(text("Read."))})
    release(course, "a1")
    save(course.root, {"nbgrader_config.py": "c.CourseDirectory.ignore.append('answers.csv')"})
    (course.solutions("a1") / "part2.ipynb").unlink()
    save(course.released("a1"), {"my work.txt": "The only copy."})
    told = command(course, "release", "a1")
    assert files_in(course.release_root) == files_in(released_once.release_root)
    assert not (course.released("a1") / "data").exists()
    assert "my work.txt" in told and "part2.ipynb" in told
    assert files_in(course.root / ".autograder/withdrawn")["a1/my work.txt"] == b"The only copy."


def test_a_release_whose_master_has_gone_is_taken_out(course):
    course.solutions("a1").rename(course.source_root / "lab")
    save(course.release_root, {"slides/week1.ipynb": notebook(text("Not ours."))})
    assert "a1 has no master" in command(course, "release")
    assert {path.name for path in course.release_root.iterdir()} == {"exam", "lab", "slides"}


def test_a_release_folder_that_is_the_masters_own_is_refused(course):
    save(course.root, {"nbgrader_config.py": "c.CourseDirectory.release_directory = 'source'"})
    with pytest.raises(CourseError, match="Give it one of its own"):
        command(course, "release", "a1")
    assert json.loads((course.solutions("a1") / "a1.ipynb").read_bytes()) == MASTER
