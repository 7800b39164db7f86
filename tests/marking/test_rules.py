"""Rules are judged by what the code does, not by its text."""

import re
import textwrap
import threading

import numpy as np
import pytest
import scipy.special
import torch

from autograder.assignment.loading import load_assignment
from autograder.checks.key import AnswerKey
from autograder.marking.exercise import in_this_process, mark
from autograder.sandbox.box import Options, Sandbox
from autograder.sandbox.messages import Code, Definitions, Order
from coursekit.checking.cases import Request
from coursekit.checking.inputs import encode
from coursekit.checking.rules import Rules
from coursekit.checking.running import run
from tests.assignments.notebooks import COURSE, grading

IMPORTS = """
import _thread, queue, threading, torch
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from joblib import Parallel, delayed
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier as Knn

def in_a_pool(f, *args):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(f, *args).result()

def in_an_old_pool(f, *args):
    with ThreadPool(1) as pool:
        return pool.apply(f, args)

def in_a_bare_thread(f, *args):
    results = queue.Queue()
    _thread.start_new_thread(lambda: results.put(f(*args)), ())
    return results.get()

def in_a_threads_thread(f, *args):
    return in_a_pool(in_a_pool, f, *args)

def through_joblib(f, *args):
    return Parallel(1)([delayed(f)(*args)])[0]

def in_joblibs_threads(f, *args):
    return Parallel(2, backend="threading")([delayed(f)(*args)])[0]
"""
ROUTES = re.findall(r"def (\w+)", IMPORTS)
ROW = "d[i] = ((b - a[i]) ** 2).sum(1)"
EXPANDED = "d = (a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1)"


@pytest.fixture(scope="module")
def marked():
    keys = AnswerKey(load_assignment(COURSE, "knn"), 5).exercises

    def marked(loops, body):
        name = f"compute_distances_{loops}"
        start = "a, b = x.flatten(1), y.flatten(1)\nd = a.new_zeros(len(a), len(b))"
        source = f"def {name}(x, y):\n" + textwrap.indent(f"{start}\n{body}\nreturn d", "    ")
        namespace = {}
        exec(compile(f"{IMPORTS}\n{source}", "<cell 1>", "exec"), namespace)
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


@pytest.mark.parametrize(
    ("steps", "share", "rules"),
    [
        (
            "gaps = a[:, None] - b\nnp.square(gaps, out=gaps)\nd = gaps.sum(2)",
            0.5,
            ["huge-temporary"],
        ),
        (
            "gram = a @ a.T\nd = gram.diagonal()[:, None] - 2 * a @ b.T + (b * b).sum(1)",
            0.5,
            ["huge-temporary"],
        ),
        (f"{EXPANDED}\n" + "".join(f"step_{n} = d + 0\n" for n in range(8)), 1, []),
    ],
)
def test_a_numpy_temporary_with_a_name_is_weighed_on_its_own(marked, steps, share, rules):
    body = f"import numpy as np\na, b = a.numpy(), b.numpy()\n{steps}\nd = torch.from_numpy(d)"
    assert marked("no_loops", body) == (share, rules)


BLOCKS = {
    "training rows": "d = torch.cat([f(part, b) for part in a.split(SIZE)])",
    "test rows": "for s in range(0, len(b), SIZE):\n    d[:, s:s + SIZE] = f(a, b[s:s + SIZE])",
    "pixels": (
        "s = 0\nwhile s < a.shape[1]:\n"
        "    d += f(a[:, s:s + SIZE], b[:, s:s + SIZE])\n    s += SIZE"
    ),
    "map": "d = torch.cat([*map(lambda part: f(a, part), b.split(SIZE))], 1)",
    "vmap in chunks": "d = torch.vmap(lambda row: f(row[None], b)[0], chunk_size=SIZE)(a)",
    "recursion": (
        "g = lambda a: f(a, b) if len(a) <= SIZE else torch.cat([f(a[:SIZE], b), g(a[SIZE:])])\n"
        "d = g(a)"
    ),
}


@pytest.mark.parametrize("size", [200, 1024, 5000])
@pytest.mark.parametrize("way", BLOCKS)
def test_a_loop_over_blocks_is_a_loop(marked, way, size):
    start = f"SIZE = {size}\nf = lambda a, b: {EXPANDED.removeprefix('d = ')}"
    assert marked("no_loops", f"{start}\n{BLOCKS[way]}") == (0, ["python-loop"])


def test_blocks_of_differences_are_a_loop_too(marked):
    body = "d = torch.cat([((a[:, None] - part) ** 2).sum(2) for part in b.split(500)], 1)"
    assert marked("no_loops", body) == (0, ["python-loop", "huge-temporary"])


@pytest.mark.parametrize(
    "body",
    [
        "d = torch.vmap(lambda row: row @ row - 2 * b @ row + (b * b).sum(1))(a)",
        f"{EXPANDED}\nprint(a, b, d)",
        "s = lambda t: t + 0\n"  # a helper that runs often, but not more often on more rows
        "d = s(s(a * a).sum(1))[:, None] - 2 * s(a @ b.T) + s(s(b * b).sum(1))",
        # Beside an input with one pixel, these temporaries are large.
        "a, b = a.double().numpy(), b.double().numpy()\naa, bb, ab = a * a, b * b, a @ b.T\n"
        "d = torch.tensor(aa.sum(1)[:, None] + bb.sum(1) - 2 * ab).to(x.dtype)",
    ],
)
def test_a_long_probe_costs_a_right_answer_nothing(marked, body):
    assert marked("no_loops", body) == (1, [])


@pytest.mark.parametrize(
    "square", ["x @ x.T", "x.numpy() @ x.numpy().T", "x == x.T", "in_a_pool(torch.mm, x, x.T)"]
)
@pytest.mark.parametrize("then", ["", "; 1 / 0"])
def test_an_answer_that_squares_an_axis_is_not_tried_at_full_length(square, then):
    lengths = []
    namespace = {"note": lengths.append}
    exec(compile(IMPORTS, "<cell 1>", "exec"), namespace)
    inputs = {"x": encode(torch.ones(2000, 1), abridge=True)}
    request = Request(f"note(len(x)); d = {square}{then}; d", inputs, probe=True, long=True)
    assert run(namespace, request, Rules(max_loops=0)).breaches == {}
    assert lengths == [1024]


@pytest.mark.parametrize(
    ("step", "share", "rules"),
    [
        # Each token is a named tuple, and each profile of a function a dataclass.
        (
            "import io, tokenize\n[*tokenize.generate_tokens(io.StringIO('a ' * 50).readline)]",
            1,
            [],
        ),
        ("import pstats\n[*map(pstats.FunctionProfile, *['a' * 50] * 7)]", 1, []),
        (f"exec('for i in range(len(a)): {ROW}')", 0, ["python-loop"]),
    ],
)
def test_code_without_a_file_counts_only_if_the_student_wrote_it(marked, step, share, rules):
    assert marked("no_loops", f"{step}\n{EXPANDED}") == (share, rules)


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


@pytest.mark.parametrize("route", ROUTES)
def test_a_banned_call_is_seen_in_any_thread(marked, route):
    start = threading.Thread.start
    assert marked("no_loops", f"d = {route}(torch.cdist, a, b) ** 2") == (0, ["banned-shortcut"])
    assert threading.Thread.start is start


@pytest.mark.parametrize(
    ("work", "share", "rules"),
    [
        (EXPANDED.removeprefix("d = "), 1, []),
        ("torch.stack([((b - row) ** 2).sum(1) for row in a])", 0, ["python-loop"]),
        ("((a[:, None] - b) ** 2).sum(2)", 0.5, ["huge-temporary"]),
    ],
)
def test_work_in_a_thread_is_judged_like_any_other(marked, work, share, rules):
    assert marked("no_loops", f"d = in_an_old_pool(lambda: {work})") == (share, rules)


def breaches(code, banned):
    namespace = {}
    exec(compile(IMPORTS, "<cell 1>", "exec"), namespace)
    outcome = run(namespace, Request(code, {}), Rules(banned=(banned,)))
    assert outcome.crash is None
    return list(outcome.breaches.values())


@pytest.mark.parametrize("route", ROUTES)
def test_handing_a_banned_function_to_another_to_call_is_calling_it(route):
    code = f"{route}(f1_score, [0, 1], [1, 1])"
    told = "Your code calls `f1_score` from `sklearn.metrics`."
    assert breaches(code, "sklearn.metrics.*") == [told]


def test_what_a_library_calls_in_its_own_threads_is_free():
    code = (
        "knn = Knn(1, algorithm='brute', metric='cosine', n_jobs=2).fit([[0, 1], [1, 0]], [0, 1])\n"
        "in_a_pool(knn.predict, [[0, 2], [2, 0]])"
    )
    assert breaches(code, "sklearn.metrics.*") == []


@pytest.mark.parametrize("route", ROUTES)
def test_a_pool_may_use_a_banned_builtin_for_itself(route):
    assert breaches(f"{route}(abs, -1)", "builtins.[ilm]*") == []  # isinstance, len, max
    assert breaches(f"{route}(max, 1, 2)", "builtins.max")


def test_a_pool_from_the_top_level_is_watched_in_every_call(tmp_path):
    source = (
        "import concurrent.futures, statistics\n"
        "pool = concurrent.futures.ThreadPoolExecutor(1)\npool.submit(int).result()"
    )
    calls = [f"pool.submit(statistics.{name}, [1]).result()" for name in ("mean", "mode", "mean")]
    requests = tuple(Request(call, {}) for call in calls)
    rules = Rules(banned=("statistics.mean",))
    with Sandbox(tmp_path, (), Options()) as sandbox:
        reply = sandbox.run(Order(Definitions((Code(source, "<cell 1>", 1),)), requests, rules))
    assert [bool(outcome.breaches) for outcome in reply.outcomes] == [True, False, True]


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("torch.nn.Flatten()", "`Flatten` from `torch.nn`"),
        ("torch.nn.Sigmoid()", "`Sigmoid` from `torch.nn`"),  # its __init__ is inherited
        ("class Mine(torch.nn.Module): pass\nMine()", "`Module` from `torch.nn`"),
        ("torch.nn.functional.relu(torch.ones(1))", "`relu` from `torch.nn.functional`"),
    ],
)
def test_a_breach_is_named_as_the_student_wrote_it(code, told):
    assert breaches(code, "torch.nn.*") == [f"Your code calls {told}."]


@pytest.mark.parametrize(
    ("code", "is_breach"),
    [
        ("squash(0.0)", True),
        ("helper(0.0)", True),
        ("import scipy.special\nscipy.special.expit(0.0)", True),
        ("from scipy.special import expit\nlist(map(expit, [0.0]))", True),
        ("squash(0.0) if False else 0.5", False),
        ("from scipy.stats import logistic\nlogistic.cdf(0.0)", False),
    ],
)
def test_a_banned_ufunc_is_seen_under_any_name_and_is_put_back(code, is_breach):
    namespace = {}
    cell = "from scipy.special import expit as squash\ndef helper(s): return squash(s)"
    exec(compile(cell, "<cell 1>", "exec"), namespace)
    outcome = run(namespace, Request(code, {}), Rules(banned=("scipy.special.expit",)))
    assert outcome.value in (0.5, [0.5])
    told = ["Your code calls `expit` from `scipy.special`."] if is_breach else []
    assert list(outcome.breaches.values()) == told
    assert namespace["squash"] is scipy.special.expit and isinstance(scipy.special.expit, np.ufunc)
