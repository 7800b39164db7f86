"""Exercises unlike the course's own: sets, fixed data, two accepted styles, no book."""

from contextlib import closing

import pytest

from autograder.assignment.loading import load_assignment
from autograder.checks import Call, Exercise
from autograder.checks.key import ExerciseKey
from autograder.errors import CourseError
from autograder.marking.exercise import in_this_process, mark
from autograder.marking.grader import Grader, Job
from autograder.sandbox.box import Options
from coursekit.checking import Checker


def numbers(rng, size):
    """Some numbers."""
    return Call(values=rng.integers(1, 900, size + 1).tolist())


def share(exercise, references, **answers):
    if not exercise.checks:
        exercise.check()(numbers)
    key = ExerciseKey(exercise, 1, references, {}, 0)
    return mark(key, in_this_process(key, references | answers)).result.score


@pytest.mark.parametrize(
    ("answer", "marks"),
    [
        (lambda values: frozenset(map(float, reversed(values))), 1),
        (lambda values: dict.fromkeys(values).keys(), 1),
        (lambda values: sorted(set(values), reverse=True), 1),
        (lambda values: set(values[1:]), 0),
        (lambda values: values * 2, 0),
        (lambda values: set(), 0),
    ],
)
def test_a_set_is_compared_by_its_members(answer, marks):
    assert share(Exercise("f"), {"f": set}, f=answer) == marks


def test_long_texts_that_begin_alike_are_not_equal():
    references = {"f": lambda values: "x" * 300 + str(values)}
    assert share(Exercise("f"), references) == 1
    assert share(Exercise("f"), references, f=lambda values: "x" * 300 + str(values[::-1])) == 0


@pytest.mark.parametrize("reference", [lambda v: object(), lambda v: {object(): 1}, lambda v: [1j]])
def test_a_result_that_cannot_be_compared_is_the_authors_error(reference):
    with pytest.raises(CourseError, match="The result of f cannot be compared"):
        share(Exercise("f"), {"f": reference})


def test_an_answer_on_fixed_data_is_not_taken_for_a_constant():
    exercise = Exercise("f")

    @exercise.check()
    def lowest(rng, size):
        """The lowest."""
        return Call("f()[0]")

    @exercise.check()
    def highest(rng, size):
        """The highest."""
        return Call("f()[1]")

    assert share(exercise, {"f": lambda: (2, 7)}) == 1
    assert share(exercise, {"f": lambda: (2, 7)}, f=lambda: (2, 2)) == 0.5


def test_another_accepted_style_does_not_fail_what_builds_on_it():
    total = Exercise("total")
    total.also_accept(lambda right, values: 100 * right(values))
    source = "def total(v): return {} * sum(v)\ndef mean(v): return total(v) / len(v)"
    references, in_percent, wrong = {}, {}, {}
    for factor, namespace in (1, references), (100, in_percent), (10, wrong):
        exec(source.format(factor), namespace)
    for namespace, marks in (references, 1), (in_percent, 1), (wrong, 0):
        mean = Exercise("mean", builds_on=(total,))
        assert share(mean, references, mean=namespace["mean"]) == marks


PRINTS = """
seen = []
def total(values):
    seen.append(values)
    print("so far:", seen[0], "now:", values)
    return 0.5 * sum(values)
"""


def test_feedback_quotes_print_only_from_a_process_that_saw_no_private_input(toy):
    toy.hand_in("sample", total=PRINTS)
    with closing(Grader(load_assignment(toy.course, "sums"), 0, Options())) as grader:
        result = grader.grade(Job("sample", toy.download / "sample")).result.exercises["total"]
    assert result.example.printed == "so far: [1, 2] now: [1, 2]"
    assert "Your code printed:\nso far" in result.message


def test_a_failing_check_leads_with_the_cause_and_folds_the_list(toy_course, monkeypatch):
    monkeypatch.chdir(toy_course.released("sums"))
    namespace = {}
    exec("def total(v):\n    print('<b>', v)\n    return sum(v[1:])", namespace)
    html = Checker("sums", namespace)._report("total").as_html()
    order = ["first number is left out", "Expected:", "&lt;b&gt; [1, 2]", "<details>", "Positive"]
    assert sorted(order, key=html.index) == order
    assert html.count("<pre") == 1
