"""What the desk shows and stores, without a browser."""

import random
from itertools import pairwise

import pytest
from bs4 import BeautifulSoup
from nbgrader.api import Gradebook

from autograder.desk.commands import EditRubric, Go, ItemEdit, Score, SetComment, Settle, Undo
from autograder.desk.ordering import like_beside_like, likeness
from autograder.desk.queues import Place
from tests.desk.marking_class import Marker
from tests.in_formgrader import mark_by_hand


def edit(marker, id, points, text, removed=False):
    wording = marker.page.find(attrs={"data-id": id})["data-wording"]
    return EditRubric((ItemEdit(points, text, removed, id, wording),))


def test_like_comes_beside_like_in_any_script_and_past_one_block():
    rng = random.Random(0)
    topics = [
        "the nearest neighbour votes",
        "порядок не важен для суммы",
        "加法满足交换律所以顺序无关",
    ]
    texts = [f"{rng.choice(topics)} {rng.randrange(10**4)}" for _ in range(400)]
    order = like_beside_like(likeness(texts))
    assert sorted(order) == list(range(400))
    openings = [texts[row][:3] for row in order]
    assert sum(a != b for a, b in pairwise(openings)) <= 4
    assert [like_beside_like(likeness(["x"] * n)) for n in range(3)] == [[], [0], [0, 1]]


def test_opening_every_answer_gives_no_mark_and_shows_no_name(sample, session):
    marker, before = Marker(session), sample.scores
    opened = set()
    for _ in marker.page.select("[id^=queue-]"):
        marker.send(Go(place=marker.place.listing))
        for row in marker.page.select(".list button"):
            marker.click(row)
            opened.add(marker.place.part)
            assert "sample-" not in marker.text("#answer header") + str(marker.place)
        marker.press("q")
    assert opened == {"why", "plot", "task", "total", "mean", ""} and sample.scores == before
    marker.names = True
    assert "007" in marker.open("very long").text("#answer h2")


def test_identical_answers_are_marked_once_or_one_alone(sample, session):
    marker = Marker(session).open("2 students")
    assert "order of" in marker.text("#question") and "commutes" in marker.text("#model")
    assert marker.press("f") == "Saved for 2 students."
    assert sample.marks() == {"sample-a": 2, "sample-b": 2}
    marker.press("o", "2")
    assert sorted(sample.marks().values()) == [1, 2]
    other = Marker(session, "ta2").open("1 / 2")
    other.press("2", "1")  # on the way it has its twin's mark, and must not take the twin along
    assert sorted(sample.marks().values()) == [1, 2]


def test_the_nearest_marked_answer_and_the_list_of_different_marks(sample, session):
    marker = Marker(session)
    marker.open("very long").press("0")
    marker.open("2 students").press("1")
    marker.open("does matter")
    assert "1 / 2" in marker.text("#nearest h2") and marker.text("#nearest del") == "not"
    marker.press("s")
    assert sample.marks()["sample-c"] == 1
    marker.send(Go(place=Place("differences")))
    assert not marker.page.select(".pair")
    marker.open("does matter").press("0")
    assert "Worded alike" in marker.text("#nearest h2")
    marker.send(Go(place=Place("differences")))
    (pair,) = marker.page.select(".pair")
    assert sorted(score.text for score in pair.select("b")) == ["0 / 2", "1 / 2"]


def test_everything_can_be_undone_but_what_another_has_changed(sample, session):
    marker = Marker(session).open("very long")
    marker.press("1")
    marker.send(Score("1,5"))
    marker.send(edit(marker, 1, "0.5", "Commutes."))
    marker.send(edit(marker, 1, "", "", removed=True))
    for score in None, 1, 1.5, 1:
        assert sample.marks().get("007") == score
        assert marker.send(Undo()) == "Undone."
    assert sample.marks() == {} and marker.send(Undo()) == "You have nothing to undo."
    marker.press("f")
    Marker(session, "ta2").open("very long").press("2")
    assert "cannot be undone" in marker.send(Undo())
    assert sample.marks() == {"007": 1}


@pytest.mark.parametrize("typed", ["2.5", "-1", "nan", "1e0", "one", "1/2"])
def test_a_score_that_cannot_be_is_refused(sample, session, typed):
    assert Marker(session).send(Score(typed)).startswith("Not saved.")
    assert sample.marks() == {}


def test_an_item_that_was_changed_unseen_is_not_given(sample, session):
    first, second = Marker(session), Marker(session, "ta2")
    stale = edit(second, 1, "1", "Says it.")
    first.send(edit(first, 1, "0.5", "Is polite."))
    assert "rubric has been changed" in second.press("1")
    assert "just changed that item" in second.send(stale)
    assert sample.marks() == {}


def test_code_tasks_and_old_answers_are_shown_with_their_outputs(sample, session):
    marker = Marker(session).open("2 students", "plot")  # the same code, with another `total`
    assert marker.text("#answer .output") == "The total is 4"
    marker.send(EditRubric((ItemEdit("-1", "The total is wrong."),)))
    marker.press("1")
    assert sample.marks("plot") == {"sample-c": 2, "sample-d": 2}

    marker.open("I drew it", "task").press("f")
    assert marker.page.select_one("#answer img")["src"].startswith("data:image/png")
    marker.send(SetComment("Fine colour."))
    assert sample.results["007"].written["task"].comment == "Fine colour."

    assert "Is 0 a sum? Yes, of nothing." in marker.open("not found").text("#answer")
    marker.press("w")
    assert "def mean" in marker.text("#notebook")


def test_an_empty_task_is_left_blank_for_the_marker_and_the_student(sample, session):
    sample.hand_in("sample-e", task=())
    sample.regrade()
    marker = Marker(session).open("(left blank)", "task")
    assert "Left blank." in marker.text("#answer")
    assert (
        "Left blank." in BeautifulSoup(sample.page("sample-e"), "html.parser").find(id="task").text
    )


def test_the_same_named_mistake_gets_credit_together(sample, session):
    marker = Marker(session).open("The signs are lost", "total")
    marker.send(EditRubric((ItemEdit("+2", "The stub was unclear."),)))
    marker.press("1")
    assert {result.automatic_score for result in sample.results.values()} == {8, 0}
    sample.do("export", "sums")
    page = sample.page("sample-c")
    assert "The stub was unclear." in page and 'aria-label="failed">✗</span></td>' not in page


def test_formgrader_and_the_desk_agree_and_a_mark_has_its_author(sample, session):
    marker = Marker(session).open("very long")
    marker.press("1")
    other = Marker(session, "ta2").open("very long")
    other.send(SetComment("Say more."))
    assert other.text("#author").startswith("ta1, ")
    with Gradebook(f"sqlite:///{sample.course.gradebook}") as gradebook:
        grade = gradebook.find_grade("why", "sums", "sums", "007")
        assert (grade.score, grade.needs_manual_grade) == (1, False)
        assert gradebook.find_comment("why", "sums", "sums", "007").comment == "Say more."
    mark_by_hand(sample, "007", "why", 0.5)
    assert "changed while you had it open" in other.press("2")
    assert other.text("#author") == "in formgrader" and not other.page.select("[checked]")
    assert sample.marks() == {"007": 0.5}


def test_an_open_desk_saves_nothing_into_an_older_gradebook(sample, session):
    older = sample.course.gradebook.read_bytes()
    marker = Marker(session).open("very long")
    marker.press("f")
    sample.course.gradebook.write_bytes(older)
    notice = marker.open("2 students").press("f")
    assert notice.startswith("Not saved.") and "replaced by an older copy" in notice
    assert sample.course.gradebook.read_bytes() == older


def test_a_review_is_settled_with_a_comment_and_undone(sample, session):
    marker = Marker(session).open("one.ipynb", queue="review")
    assert "between 0 and 14" in marker.send(Settle("mark", "15"))
    marker.send(Settle("file", "two.ipynb"))
    marker.open("Because.").send(SetComment("Give a reason."))
    marker.open("two.ipynb", queue="review").send(Settle("mark", "7,5"))
    marker.send(SetComment("Hand in one file."))
    sample.do("export", "sums")
    page = sample.page("sample-two")
    assert "Hand in one file." in page and "Give a reason." in page
    assert sample.scores["sample-two"] == 7.5 and sample.results["sample-two"].automatic_score == 6
    assert [marker.send(Undo()) for _ in range(2)] == ["Undone."] * 2
    assert sample.scores["sample-two"] == 6
