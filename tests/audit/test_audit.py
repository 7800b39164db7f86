"""The audit can fail. CI runs it on the real assignments."""

import pytest

from autograder.assignment.loading import load_assignment
from autograder.audit.assignment import audit
from autograder.audit.explanations import read_causes
from autograder.checks.key import AnswerKey
from autograder.marking.exercise import in_this_process
from coursekit.checking.diagnosis import Diagnosis
from coursekit.checking.visible import VisibleChecks
from samples.work import save
from tests.lms.guide import autograder

STYLES = (
    "sum(values)",
    "sum(reversed(values))",
    "-sum(-value for value in values)",
    "sum(values[0:])",
)


@pytest.fixture
def audited(toy):
    mean = "def mean(values):\n    return total(values) / len(values)\n"
    scripts = {
        f"{n}.py": f"def total(values):\n    return {s}\n{mean}" for n, s in enumerate(STYLES)
    }
    save(toy.course.solutions("sums") / "grading/right", scripts)
    harmless = 'total.harmless("sum(values) + 0 -> sum(values) - 0", "Zero has no sign.")\n'
    toy.edit("grading/checks.py", "total.example", f"{harmless}total.example")
    return toy


def test_sound_checks_are_clean(audited):
    said = audited.run("audit", "--seeds", 2, "--causes")
    assert "2 seeds: 0 problems" in said
    assert "3.py: 0: -> 1: is told 'first-skipped': The first number" in said


def test_one_of_a_thing_is_not_a_plural(audited):
    said = autograder(audited.course, "audit", "sums", "--seeds", 1, "--exercise", "total").stdout
    assert "sums: 1 exercise, " in said and "1 seed: 0 problems" in said


def test_a_sample_stands_for_the_mutants_of_the_other_right_answers(audited, monkeypatch):
    monkeypatch.setattr("autograder.audit.trials._SAMPLE_SIZE", 2)

    def read(every):
        (one,) = audit(audited.course, "sums", 1, ["total"], reads_every_mutant=every)
        return one.mutants, {label for label, _ in one.told}

    (of_the_reference, sample), (_, whole) = read(every=False), read(every=True)
    assert len(sample) == of_the_reference + 2 and sample < whole


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("checks.py", "-900, -1", "1, 900", "'unsigned' (unsigned) gets full marks"),
        ("checks.py", "values[1:]", "list(map(abs, values))", "is named ['unsigned']"),
        ("checks.py", "- 0", "* 0", "A mutant survives"),
        ("checks.py", 'see="adding"', 'see="nowhere"', "no heading labelled 'nowhere'"),
        ("right/0.py", "sum(values)", "sum(values) + 1", "right answer in 0.py loses marks"),
    ],
)
def test_each_kind_of_weakness_is_found(audited, file, old, new, problem):
    audited.edit(f"grading/{file}", old, new)
    found = [p for one in audit(audited.course, "sums", 1) for p in one.problems]
    assert any(problem in one for one in found), found


def test_a_cause_that_a_slip_would_be_given_is_found(audited):
    greedy = '''
@mistake("greedy", total, error="NameError")
def greedy(values):
    """It never looks at the numbers."""
    return nothing
'''
    audited.edit("grading/checks.py", '@mistake("unsigned"', f'{greedy}\n@mistake("unsigned"')
    found = [p for one in audit(audited.course, "sums", 1, ["total"]) for p in one.problems]
    for route in "in the notebook", "at grading":
        assert f"The slip sum(values) -> summ(values) is named 'greedy' {route}" in found


def test_a_cause_that_rests_on_an_errors_text_alone_is_found(audited):
    hasty = """
@mistake("hasty", total, error="step cannot be zero")
def hasty(values):
    "It takes no step."
    return values[::0]
"""
    audited.edit("grading/checks.py", '@mistake("unsigned"', f'{hasty}\n@mistake("unsigned"')
    audited.edit("grading/right/0.py", "sum(values)", "sum(values[::-1])")
    found = [p for one in audit(audited.course, "sums", 1, ["total"]) for p in one.problems]
    assert any("In 0.py" in one and "by its error's text alone" in one for one in found), found


def test_a_cause_that_a_check_denies_or_the_example_hides_is_found(audited, monkeypatch):
    """The diagnosis gives no such cause, so one that does is put in its place."""
    careless = Diagnosis(("unsigned",), True, {"unsigned": {0}})
    monkeypatch.setattr("autograder.marking.exercise.diagnose", lambda *_: careless)
    key = AnswerKey(load_assignment(audited.course, "sums"), 0).exercises["total"]
    visible = VisibleChecks(audited.course.released("sums") / "sums.checks.json")

    def found(answer):
        runner = in_this_process(key, {"total": answer})
        return " ".join(read_causes(key, visible, runner, is_slip=False).faults)

    assert "beside the passed check 'Negative numbers.'" in found(lambda v: -abs(sum(v)))
    assert "with an example that does not show it" in found(lambda v: sum(v) + 1)
