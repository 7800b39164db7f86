"""What `check` prints, and the feedback page in a browser."""

import json
from contextlib import closing

import pytest

from autograder.marking.grader import Grader, Job
from autograder.reports.feedback import render_page
from autograder.sandbox.box import Options
from samples.work import Samples, save
from tests.assignments.notebooks import COURSE
from tests.toy import UNSIGNED

pytestmark = pytest.mark.slow

MARKUP = "</pre><img src=x onerror=window.ran=1><script>window.ran=1</script>"


def test_check_explains_records_nothing_and_exits_1_below_full_marks(toy):
    toy.hand_in("sample", total=UNSIGNED)
    path = toy.download / "sample/sums.ipynb"
    printed = toy.run("check", path, status=1)
    assert 'The signs are lost. See "Adding up"' in printed
    assert "Marked with a correct `total` in place of yours" in printed
    total = json.loads(toy.run("check", path, "--json", status=1))["exercises"]["total"]
    assert (total["score"], total["status"], total["mistakes"]) == (2, "failed", ["unsigned"])
    toy.hand_in("sample")
    assert "8 of 8" in toy.run("check", path)
    assert toy.scores == {}


def test_a_mistake_that_only_a_faulty_callee_gives_is_not_named_in_its_caller(toy):
    # With this `total`, `mean` gives just what an unsigned mean would. Its own fault is the 7.
    total = "def total(values):\n    return sum(map(abs, values)) + 7 * (values[0] < 0)"
    mean = "def mean(values):\n    return (total(values) - 7 * (values[0] < 0)) / len(values)"
    toy.hand_in("sample", total=total, mean=mean)
    told = json.loads(toy.run("check", toy.download, "--json", status=1))["exercises"]["mean"]
    assert (told["score"], told["mistakes"]) == (2, [])
    assert "does not pass (`total`)" in told["message"] and "Expected:" in told["message"]


def test_only_a_constant_is_called_one(toy):
    constant, in_a_set = "def total(v):\n    return 1", "def mean(v):\n    return {sum(v) / len(v)}"
    toy.hand_in("sample", total=constant, mean=in_a_set)
    exercises = json.loads(toy.run("check", toy.download, "--json", status=1))["exercises"]
    assert "whatever the input" in exercises["total"]["message"]
    assert "whatever the input" not in exercises["mean"]["message"]


def test_numpy_settings_stay_within_an_answer_and_a_decimal_is_a_number(toy):
    toy.hand_in(
        "sample",
        total="import numpy as np\ndef total(v):\n    np.seterr(all='raise')\n    return sum(v)",
        mean="import decimal, numpy as np\ndef mean(v):\n    np.ones(1) / 0\n"
        "    return decimal.Decimal(sum(v)) / len(v)",
    )
    assert "8 of 8" in toy.run("check", toy.download / "sample")


def test_terminal_escapes_in_an_error_or_a_file_name_stay_text(toy):
    work = toy.samples.completed(total="def total(v):\n    raise ValueError('\\x1b[2J\\x07')")
    save(toy.download, {"\x1b[2Jsums.ipynb": work})
    printed = toy.run("check", toy.download, status=1)
    assert "\\x1b[2J" in printed and not {"\x1b", "\x07"} & set(printed)


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    knn = Samples(COURSE, "knn")
    slips = knn.changed("compute_distances_two_loops", "return dists", "return dists.T")
    slips["split_folds"] = f"def split_folds(x, n):\n    raise ValueError({MARKUP!r})"
    slips["missing-term"] = MARKUP
    folder = save(tmp_path_factory.mktemp("work"), {"<b>.ipynb": knn.completed(**slips)})
    with closing(Grader(knn.assignment, 0, Options())) as grader:
        result = grader.grade(Job("sample", folder)).result
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.requests = []
    page.on("request", lambda request: page.requests.append(request.url))
    page.set_content(render_page(knn.assignment, result, name=MARKUP))
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return page


def test_the_page_names_the_mistake_cites_the_book_and_draws_both_matrices(page):
    section = page.locator("#compute_distances_two_loops")
    assert "transpose" in section.locator(".finding").inner_text()
    assert "See “" in section.locator(".finding").inner_text()
    assert section.locator("a").count() == 0  # the book is not published, so it would be dead
    assert section.locator("figcaption").all_inner_texts() == ["Expected", "Yours"]


def test_the_page_fits_a_phone_and_fetches_nothing(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.requests == []


def test_students_text_stays_text_and_no_reference_is_shown(page):
    assert page.locator("img, script").count() == 0
    text = page.inner_text("body")
    assert text.count(MARKUP) >= 4  # the name, the error, the code and the written answer
    assert "line 2 of its cell" in text and "`raise" not in text
    assert "Marked with a correct" in text and "tensor_split" not in text
