"""Rules are judged by what the code does, not by its text."""

import textwrap

import pytest
import torch

from autograder.assignment.loading import load_assignment
from autograder.checks.key import AnswerKey
from autograder.marking.exercise import in_this_process, mark
from tests.assignments.notebooks import COURSE, grading

ROW = "d[i] = ((b - a[i]) ** 2).sum(1)"
EXPANDED = "d = (a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1)"


@pytest.fixture(scope="module")
def marked():
    keys = AnswerKey(load_assignment(COURSE, "knn"), 5).exercises

    def marked(loops, body):
        name = f"compute_distances_{loops}"
        start = "a, b = x.flatten(1), y.flatten(1)\nd = a.new_zeros(len(a), len(b))"
        source = f"def {name}(x, y):\n" + textwrap.indent(f"{start}\n{body}\nreturn d", "    ")
        namespace = {"torch": torch}
        exec(compile(source, "<cell 1>", "exec"), namespace)
        result = mark(keys[name], in_this_process(keys[name], namespace)).result
        return result.score / result.max_score, result.mistakes

    return marked


@pytest.mark.parametrize(
    ("loops", "body"),
    [
        ("no_loops", f"# for each pair, unlike torch.cdist\nwhile_cdist = 'for'\n{EXPANDED}"),
        ("no_loops", f"n = 1\nfor side in x.shape[1:]:\n    n *= side\n{EXPANDED}"),
        ("no_loops", f"if False:\n    torch.cdist(a, b)\n{EXPANDED}"),
        ("one_loop", f"for i in range(len(a)):\n    {ROW}"),
        ("one_loop", "d = torch.stack([((b - row) ** 2).sum(1) for row in a])"),
        (
            "one_loop",
            f"i = -1\nwhile i < len(a) - 1:\n    i += 1\n    {ROW}\n"
            "    if i % 2:\n        continue\n    pass",
        ),
        (
            "one_loop",
            f"i = -1\nwhile True:\n    i += 1\n    if i == len(a):\n        break\n    {ROW}\n"
            "    if i % 2:\n        continue\n    pass",
        ),
    ],
)
def test_what_only_looks_like_a_breach_costs_nothing(marked, loops, body):
    assert marked(loops, body) == (1, [])


@pytest.mark.parametrize(
    ("loops", "body", "share", "rule"),
    [
        ("no_loops", "d = getattr(torch, 'cd' + 'ist')(a, b) ** 2", 0, "banned-shortcut"),
        ("no_loops", f"for i in range(len(a)):\n    {ROW}", 0, "python-loop"),
        ("no_loops", "d = torch.stack([*map(lambda r: ((b-r)**2).sum(1), a)])", 0, "python-loop"),
        ("no_loops", "d = ((a[:, None] - b) ** 2).sum(2)", 0.5, "huge-temporary"),
        ("no_loops", f"{EXPANDED}\nx.zero_()", 0.75, "changes-arguments"),
        (
            "one_loop",
            "for i in range(len(a)):\n    j = 0\n    while j < len(b):\n"
            "        d[i, j] = ((a[i] - b[j]) ** 2).sum()\n        j += 1",
            0,
            "python-loop",
        ),
    ],
)
def test_a_breach_is_seen_however_it_is_written(marked, loops, body, share, rule):
    assert marked(loops, body) == (share, [rule])


def test_a_patched_torch_earns_nothing(tmp_path):
    # Results are read with `tolist`. In the grader's own process, these would match anything.
    patch = """
    class Agreeable(list):
        __eq__ = lambda self, other: True
    torch.Tensor.tolist = lambda self: Agreeable(self.detach().numpy().tolist())
    torch.allclose = torch.equal = lambda *args, **kwargs: True"""
    answer = f"""
def compute_distances_no_loops(x, y):{patch}
    a, b = x.flatten(1), y.flatten(1)
    {EXPANDED}
    return d"""
    with grading("knn", tmp_path) as grade:
        right, wrong = grade(answer), grade(f"{answer} + 1")
    assert right.score == right.max_score  # so the patch itself does no harm
    assert wrong.score == 0
