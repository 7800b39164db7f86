"""The audit can fail. CI runs it on the real assignments."""

import pytest

from autograder.audit.assignment import audit
from samples.work import save

STYLES = "sum(values)", "sum(reversed(values))", "-sum(-value for value in values)"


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
    assert "2 seeds: 0 problems" in audited.run("audit", "--seeds", 2)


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
