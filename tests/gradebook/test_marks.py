"""A mark belongs to what its marker saw, has a history, and outlasts a grading that is undone."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from autograder.assignment.loading import load_assignment
from autograder.course import Course
from autograder.desk import commands
from autograder.desk.commands import EditRubric, ItemEdit, Keep, Score, SetComment
from autograder.errors import CourseError
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import open_records
from autograder.gradebook.rubrics import WHOLE
from autograder.marking.grader import Grader
from autograder.sandbox.box import Options
from autograder.submission.markers_copy import markers_copy
from autograder.workflows import plan
from samples.work import save
from tests.desk.marking_class import Class, course_with_manual_parts
from tests.in_formgrader import in_nbgrader, mark_by_hand
from tests.nbgrader_courses.courses import cell, grade_id
from tests.toy import UNSIGNED

pytestmark = pytest.mark.slow

TIMED = "import time\nprint(total([-1, 3]), time.time_ns())"


class Sample(Class):
    """`ada` is right and prints the time, and `ben` loses the signs and leaves the task alone."""

    @contextmanager
    def ledger(self):
        with open_records(load_assignment(self.course, "sums"), write=True) as records:
            ledger = Ledger(records)
            with ledger.writing():
                yield ledger

    def give(self, student, part, *steps, marker="ta1"):
        """Each step is a request, the id of an item to tick, "full", or "offered"."""
        for step in steps:
            with self.ledger() as ledger:
                answer, rubric = ledger.answers[part][student], ledger.rubrics.get(part)
                if isinstance(step, EditRubric):
                    ledger.change_rubric(marker, part, commands.rubric_after(step, rubric))
                    continue
                if isinstance(step, int):
                    step = commands.toggling(rubric, answer.entry.marking, step)
                elif step == "full":
                    step = commands.full_marks(rubric, answer)
                elif step == "offered":
                    step = commands.as_offered(ledger, answer)
                ledger.give(marker, [(answer, commands.entry_after(step, answer, rubric))])

    def part(self, student, id):
        result = self.results[student]
        return (result.exercises | result.written)[id]

    def lines(self, student, id):
        part = self.part(student, id)
        assert sum(line.points for line in part.rubric) == pytest.approx(part.score)
        return [line.points for line in part.rubric]

    @property
    def flagged(self):
        with open_records(load_assignment(self.course, "sums")) as records:
            return {f"{who}/{id}" for who, marks in records.marks().items() for id in marks.doubts}

    def change(self, id, **fields):
        path = self.course.solutions("sums") / "sums.ipynb"
        master = json.loads(path.read_bytes())
        next(c for c in master["cells"] if grade_id(c) == id)["metadata"]["nbgrader"] |= fields
        path.write_text(json.dumps(master))
        return self.do("release", "sums")


def item(points):
    return EditRubric((ItemEdit(points, f"An item of {points}."),))


@pytest.fixture(scope="module")
def graders():
    """One grader for each version of the master, as starting one takes most of a run."""
    started = {}

    def grade_all(setup, jobs, workers):
        assignment = load_assignment(setup.course, "sums")
        if (version := str(assignment.sources)) not in started:
            started[version] = Grader(assignment, setup.seed, Options())
        return map(started[version].grade, jobs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "grade_all", grade_all)
        patch.setattr(plan, "require_confinement", lambda *arguments: None)
        yield
    for grader in started.values():
        grader.close()


@pytest.fixture(scope="module")
def graded_once(graders, tmp_path_factory):
    course = course_with_manual_parts(tmp_path_factory.mktemp("marks"))
    sample = Sample(course)
    sample.hand_in("ada", plot=TIMED)
    sample.hand_in("ben", total=UNSIGNED, why="It commutes.", task=())
    sample.regrade()
    return course.root.parent


@pytest.fixture
def sample(graded_once, tmp_path):
    return Sample(Course.open(shutil.copytree(graded_once, tmp_path / "term") / "course"))


def test_equal_items_give_equal_scores_across_a_reweight_and_back(sample):
    sample.give("ada", "why", 1, 2)
    sample.change("why", points=4)
    assert "ada (10 -> 12)" in sample.regrade()
    sample.give("ben", "why", 1, 2)
    assert sample.marks() == {"ada": 4, "ben": 4} and not sample.flagged
    assert sample.lines("ada", "why") == sample.lines("ben", "why") == [2, 2]
    assert in_nbgrader(sample, "ada")[0] == 12

    sample.do("grade", "sums", "--undo")
    assert sample.marks() == {"ada": 2, "ben": 2} and in_nbgrader(sample, "ben")[0] == 8


def test_a_changed_output_is_flagged_and_a_moving_time_is_not(sample):
    sample.give("ada", "plot", Score("3"))
    sample.give("ben", "plot", item("-1"), 1, SetComment("The total is wrong."))
    sample.give("ben", "task", Score("0"))
    assert sample.part("ben", "task").answer == ""
    sample.do("grade", "sums", "--force")
    assert sample.marks("plot") == {"ada": 3, "ben": 2} and not sample.flagged

    sample.hand_in("ben", why="It commutes.", task=())  # mends a cell above, and nothing else
    assert "ben, plot: its output has changed" in sample.regrade()
    assert sample.marks("plot") == {"ada": 3} and sample.flagged == {"ben/plot"}
    sample.give("ben", "plot", SetComment("A comment is no second look."))
    assert sample.flagged == {"ben/plot"} and in_nbgrader(sample, "ben")[2]
    sample.give("ben", "plot", "offered")
    assert sample.lines("ben", "plot") == [3, -1] and not sample.flagged
    assert not in_nbgrader(sample, "ben")[2]


def test_saved_outputs_that_the_marker_is_shown_are_flagged_when_they_come(sample, monkeypatch):
    def without_a_run(work, program, answers, master, *run, **more):
        return markers_copy(work, program, answers, master)

    def hand_in(outputs):
        sample.hand_in("cy", task=(cell("print(train())") | {"outputs": outputs},))
        sample.regrade()

    monkeypatch.setattr("autograder.marking.grader.markers_copy", without_a_run)
    hand_in([])
    sample.give("cy", "task", Score("0"))
    sample.give("cy", "why", "full")
    hand_in([{"output_type": "stream", "name": "stdout", "text": "98%"}])
    assert sample.flagged == {"cy/task"} and sample.marks() == {"cy": 2}


def test_unchanged_work_keeps_its_marks_under_a_grader_that_digests_otherwise(sample, monkeypatch):
    sample.give("ben", "total", Score("3"))
    sample.give("ben", "why", "full")
    before = sample.scores
    others = dict.fromkeys(["total", "mean", "why", "plot", "task"], "another digest")
    monkeypatch.setattr("autograder.marking.grader.fingerprints", lambda *arguments: others)
    sample.do("grade", "sums", "--force")
    assert sample.scores == before and not sample.flagged


def test_a_mark_and_its_rubric_follow_a_question_whose_id_changes(sample):
    sample.give("ada", "why", item("0.5"), 1, 3, SetComment("Good."))
    before = sample.scores
    assert "why is now called order" in sample.change("why", grade_id="order")
    assert "0 of 2 would change" in sample.do("grade", "sums", "--dry-run")
    sample.regrade()
    assert sample.scores == before and in_nbgrader(sample, "ada")[0] == before["ada"]
    assert sample.lines("ada", "order") == [1, 0.5] and "Good." in sample.page("ada")
    mark_by_hand(sample, "ben", "order", 1)

    sample.edit(
        "sums.ipynb", "Why does the order of $n$ numbers not matter?", "What is a sum of nothing?"
    )
    sample.edit("sums.ipynb", "Addition commutes", "It is zero")
    assert "order is dropped" in sample.change("order", grade_id="zero")
    assert "ada (9.5 -> 8), ben (7 -> 6)" in sample.regrade()  # another question gets no mark
    sample.do("grade", "sums", "--undo")
    assert sample.marks("order") == {"ada": 1.5, "ben": 1} and in_nbgrader(sample, "ben")[0] == 7


def test_an_item_is_taken_from_full_marks_and_the_items_add_up(sample):
    sample.give("ada", "task", item("0.75"), item("-0.5"), "full", 2)
    assert sample.part("ada", "task").score == 0.5
    sample.give("ada", "task", 2)
    assert sample.part("ada", "task").score == 1
    sample.give("ada", "why", item("0.75"), 3, Score("1.5"))
    assert sample.lines("ada", "why") == [0.75, 0.75]
    sample.give("ben", "why", 1, 2, 3)
    assert sample.lines("ben", "why") == [1, 1, 0.75, -0.75]


def test_credit_for_a_mistake_waits_for_whoever_makes_it_later(sample):
    sample.give("ben", "total", item("+1"), 1)
    sample.hand_in("cy", total=UNSIGNED.replace("values", "numbers") + "  # late")
    sample.hand_in("di")
    assert "cy, total: a marker gave 3 for this mistake" in sample.regrade()
    assert sample.flagged == {"cy/total"} and sample.part("cy", "total").score == 2
    sample.give("cy", "total", "offered")
    assert sample.lines("cy", "total") == sample.lines("ben", "total") == [2, 1]
    sample.do("grade", "sums", "--force")
    assert not sample.flagged


def test_a_total_is_changed_with_a_reason_while_the_parts_stay(sample):
    sample.give("ada", "why", "full")
    sample.do("settle", "sums", "ada", "--mark", 7, "--reason", "Agreed on Monday.")
    assert ",7,14,0,,4,4,2," in sample.do("export", "sums").replace(",0,0,", ",0,,")
    assert "Agreed on Monday." in sample.page("ada") and in_nbgrader(sample, "ada")[0] == 7

    mark_by_hand(sample, "ada", "test_total", 3)
    assert sample.scores["ada"] == 7 and sample.flagged == {"ada/"}
    sample.give("ada", WHOLE, Keep())
    assert not sample.flagged and in_nbgrader(sample, "ada")[::2] == (7, False)
    sample.do("settle", "sums", "ada")
    assert sample.scores["ada"] == in_nbgrader(sample, "ada")[0] == 9

    sample.do("settle", "sums", "ada", "--mark", 14)
    sample.hand_in("ada", why="Other words.")
    assert "ada has other work now" in sample.regrade() and sample.scores["ada"] < 14


def test_the_history_tells_who_did_what_and_cannot_be_rewritten(sample):
    sample.give("ben", "why", 1, SetComment("An example?"))
    with sample.ledger() as ledger:
        rubric = ledger.rubrics["why"]
        halved = replace(rubric, items=(replace(rubric.items[0], points=0.5), rubric.items[1]))
        ledger.change_rubric("ta2", "why", halved)
    mark_by_hand(sample, "ben", "why", 2)
    sample.hand_in("ben", why="Other words.")
    sample.regrade()
    sample.give("ben", "why", Score("1.5"), marker="ta2")
    with sample.ledger() as ledger:
        ledger.undo("ta2", ledger.last_action("ta2"))
        steps, untouched = ledger.history("ben", "why"), ledger.history("ada", "why")
    assert [(step.who, step.kind, step.score) for step in steps] == [
        ("", "result", None),
        ("ta1", "mark", 1),
        ("ta1", "comment", 1),
        ("ta2", "rubric", 0.5),
        ("formgrader", "mark", 2),
        ("", "result", None),
        ("ta2", "mark", 1.5),
        ("ta2", "undo", None),
    ]
    assert steps[5].why == "Other work was handed in." and steps[-1].doubt and len(untouched) == 1
    with closing(sqlite3.connect(sample.course.gradebook)) as database:
        for statement in "UPDATE autograder_event SET who = ''", "DELETE FROM autograder_event":
            with pytest.raises(sqlite3.IntegrityError, match="only added to"):
                database.execute(statement)


def test_taking_formgraders_flag_off_lets_a_mark_stand(sample):
    sample.give("ben", "total", Score("3"))
    sample.hand_in("ben", total="def total(values):\n    return 0")
    sample.regrade()
    assert sample.flagged == {"ben/total"}
    with closing(sqlite3.connect(sample.course.gradebook)) as database, database:
        database.execute("UPDATE submitted_notebook SET flagged = 0")
    assert not sample.flagged
    sample.do("grade", "sums", "--force")
    assert not sample.flagged and not in_nbgrader(sample, "ben")[2]


def test_undoing_a_grading_puts_the_work_back_and_loses_no_mark(sample, tmp_path):
    def files():
        paths = sample.course.root.glob("*/ben/sums/*")
        return {p: p.read_bytes() for p in paths if p.is_file() and "feedback" not in p.parts}

    sample.give("ben", "why", "full")
    before = files()
    later = {"ben": sample.work("ben", total=UNSIGNED, why="Other words."), "cy": sample.work("cy")}
    download = save(tmp_path / "later", {f"{who}/sums.ipynb": work for who, work in later.items()})
    assert "--undo" in sample.do("grade", "sums", download)
    assert "0 worked on now" in sample.do("grade", "sums")  # so this is not the run to undo
    for student in "ada", "ben", "cy":
        sample.give(student, "why", 1)
    mark_by_hand(sample, "ada", "plot", 3)

    assert "ben (7 -> 8), cy (9 -> not graded)" in sample.do("grade", "sums", "--undo")
    exported = json.loads(sample.do("export", "sums", "--format", "json").partition("\n]")[0] + "]")
    assert {one["student"]: one["score"] for one in exported} == {"ada": 12, "ben": 8}
    assert files() == before and "It commutes." in sample.page("ben") and not sample.flagged
    assert in_nbgrader(sample, "ben")[0] == 8 and not any(sample.course.root.glob("f*/cy/*/*"))
    assert "0 worked on now" in sample.do("grade", "sums")
    with pytest.raises(CourseError, match="no run of 'grade sums' to undo"):
        sample.do("grade", "sums", "--undo")

    sample.do("grade", "sums", download)
    assert sample.marks() == {"ada": 1, "ben": 1, "cy": 1}


def test_an_older_gradebook_is_refused_until_the_newer_is_back_or_it_is_accepted(sample):
    gradebook = sample.course.gradebook
    sample.give("ada", "why", "full")
    older = gradebook.read_bytes()
    sample.give("ben", "why", "full", SetComment("Given since."))
    sample.do("report", "sums")
    newer = gradebook.read_bytes()

    gradebook.write_bytes(older)
    sample.hand_in("cy")
    for words in (
        "export sums",
        "totals",
        "mark sums",
        "settle sums ada --mark 1",
        "grade sums --undo",
        "grade sums --force --dry-run",
        "grade sums --force --student ada",
        f"grade sums {sample.download}",
    ):
        with pytest.raises(CourseError, match=r"replaced by an older copy.*grade A --force"):
            sample.do(*words.split())
    assert gradebook.read_bytes() == older and "Given since." in sample.page("ben")
    assert not sample.course.submitted("cy", "sums").exists()
    gradebook.write_bytes(newer)
    assert sample.marks() == {"ada": 2, "ben": 2}

    gradebook.write_bytes(older)
    assert "replaced by an older copy" in sample.do("grade", "sums", "--force")
    assert sample.marks() == {"ada": 2} and "Given since." not in sample.page("ben")
    sample.give("ben", "why", 1, 2, 1)  # the log grows past the other copy's
    newest = gradebook.read_bytes()
    gradebook.write_bytes(newer)
    with pytest.raises(CourseError, match="replaced by an older copy"):
        sample.do("export", "sums")
    gradebook.write_bytes(newest)
    assert "older copy" not in sample.do("grade", "sums", "--force")


def test_a_copy_with_other_marks_under_the_same_numbers_is_refused(sample, tmp_path):
    elsewhere = Sample(Course.open(shutil.copytree(sample.course.root, tmp_path / "laptop")))
    sample.give("ada", "why", Score("1"))
    elsewhere.give("ada", "why", Score("2"), Score("0"))
    shutil.copy(elsewhere.course.gradebook, sample.course.gradebook)
    with pytest.raises(CourseError, match="replaced by an older copy"):
        sample.do("export", "sums")


def test_a_course_with_no_note_of_its_last_mark_gets_one_when_it_is_opened(sample):
    older = sample.course.gradebook.read_bytes()
    sample.give("ada", "why", "full")
    (sample.course.root / ".autograder/last-mark.json").unlink()  # as an earlier release left it
    sample.do("export", "sums")
    sample.course.gradebook.write_bytes(older)
    with pytest.raises(CourseError, match="this copy's log has none"):
        sample.do("export", "sums")


def test_the_mean_says_when_it_leaves_out_lateness(sample):
    assert "late" not in sample.regrade().partition("Mean")[2].partition("Feedback")[0]
    sample.do("due", "sums", "2027-03-01 12:00", "--zone", "UTC", "--per-day", 10)
    assert "Mean so far: 7.0 of 14, before any late penalty." in sample.regrade()


@pytest.mark.parametrize("command", ["grade", "release", "export", "mark"])
def test_a_gradebook_of_an_old_nbgrader_is_refused_with_the_remedy(sample, command):
    sample.course.gradebook.unlink()
    with closing(sqlite3.connect(sample.course.gradebook)) as database:
        database.execute("CREATE TABLE assignment (id, name, duedate)")
    before = sample.course.gradebook.read_bytes()
    with pytest.raises(CourseError, match="nbgrader db upgrade"):
        sample.do(command, "sums")
    assert sample.course.gradebook.read_bytes() == before
