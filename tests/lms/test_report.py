import pytest

from autograder.reports.class_report import distribution
from autograder.results import Result
from samples.work import save
from tests.lms.guide import autograder
from tests.lms.sample_class import canvas_roster

MARKUP = "<img src=x onerror=\"document.title='ran'\">" + "W" * 80


def test_each_score_falls_in_one_band():
    results = [Result("", "graded", 50, given_mark=mark) for mark in (0, 4.99, 5, 35, 50, 52)]
    assert distribution(results) == [2, 1, 0, 0, 0, 0, 0, 1, 0, 2]


@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_in_a_browser(graded, browser, width):
    rows = canvas_roster("Baseline")
    rows[7][0] = MARKUP
    rows.append(["Late Joiner", "4199", "", "joiner", "A"])
    save(graded.course.root, {"_build/html/five-detector.html": ""})  # no link to an unbuilt book
    autograder(graded.course, "report", "baseline", "--roster", graded.roster(rows))
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((graded.course.root / "reports/baseline.html").as_uri())

    assert len(requests) == 1
    totals = " ".join(page.inner_text(".totals").split())
    assert totals == "4 graded 1 to review 2 missing 7 median, of 10"
    assert "50% 2 passed, 2 failed, 0 not attempted" in page.inner_text("#exercises")
    assert "You counted the label 1" in page.inner_text("#mistakes")
    assert "explain 2 of the 2 failed answers" in page.inner_text("main")
    book = (graded.course.root / "_build/html/five-detector.html").as_uri()
    assert page.locator("#mistakes a").evaluate("a => a.href") == f"{book}#never-five-baseline"
    assert "Canvas marked the work late" in page.inner_text("main")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("link", name=MARKUP).first.click()
    assert page.url == graded.course.feedback_page("pbroken", "baseline").as_uri()
    page.close()


def test_a_report_before_anything_is_graded(teacher):
    teacher.take({"ada.ipynb": "", "notes.txt": ""})
    autograder(teacher.course, "report", "baseline")
    page = (teacher.course.root / "reports/baseline.html").read_text()
    assert "not graded yet" in page and "notes.txt" in page
