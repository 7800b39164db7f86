"""Courses as people make them for stock nbgrader, with sample students. Nothing here is ours."""

import copy
import json
import os
import subprocess
import sys
import sysconfig
from textwrap import dedent

from samples.work import save

FLAGS = {
    "answer": {"solution": True},
    "test": {"grade": True, "locked": True},
    "manual": {"grade": True, "solution": True},
    "task": {"task": True, "locked": True},
    "read-only": {"locked": True},
}


def cell(source, role=None, id=None, points=None, kind="code"):
    made = {"cell_type": kind, "metadata": {}, "source": dedent(source).strip("\n")}
    made |= {"outputs": [], "execution_count": None} if kind == "code" else {}
    if role:
        fields = dict.fromkeys(("grade", "solution", "locked", "task"), False) | FLAGS[role]
        fields |= {"grade_id": id, "schema_version": 3}
        made["metadata"]["nbgrader"] = fields | ({} if points is None else {"points": points})
    return made


def text(source, *role):
    return cell(source, *role, kind="markdown")


def notebook(*cells, language="python"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": language}
    metadata = {"kernelspec": kernel}
    return {"cells": list(cells), "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}


def grade_id(of):
    return of["metadata"].get("nbgrader", {}).get("grade_id")


def filled(released, sources):
    """The notebook with these sources by grade id. None deletes a cell; a list adds cells below."""
    cells = []
    for one in copy.deepcopy(released["cells"]):
        source = sources.get(grade_id(one), one["source"])
        if isinstance(source, tuple):
            cells += [one, *source]
        elif source is not None:
            cells.append(one | {"source": source})
    return released | {"cells": cells}


def read(path):
    return json.loads(path.read_bytes())


def answers_in(master):
    solved = (c for c in master["cells"] if c["metadata"].get("nbgrader", {}).get("solution"))
    return {grade_id(one): one["source"] for one in solved}


def nbgrader(root, *arguments):
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": path, "IPYTHONDIR": str(root.parent / "ipython")}
    command = [sys.executable, "-m", "nbgrader", *map(str, arguments)]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def quickstart(folder):
    folder.mkdir(parents=True, exist_ok=True)
    nbgrader(folder, "quickstart", "course")
    root = folder / "course"
    nbgrader(root, "generate_assignment", "ps1")
    for name in "problem1", "problem2":
        master, given = (read(root / f"{side}/ps1/{name}.ipynb") for side in ("source", "release"))
        right = answers_in(master)
        slip = {"squares": "def squares(n):\n    return [i * i for i in range(1, n + 1)]"}
        students = {"right": right, "blank": {}, "wrong": right | slip}
        for student, sources in students.items():
            save(
                root / f"submitted/sample-{student}/ps1", {f"{name}.ipynb": filled(given, sources)}
            )
    return root, "ps1"


SUMMARIES = notebook(
    text("# Summaries"),
    cell("%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n!ls"),
    cell("from tools.reading import column\nrain = column('data/rain.csv')", "read-only", "load"),
    text("## The range\n\nWrite `spread` without `max`."),
    cell(
        """
        def spread(values):
            ### BEGIN SOLUTION
            ordered = sorted(values)
            return ordered[-1] - ordered[0]
            ### END SOLUTION
        """,
        *("answer", "spread"),
    ),
    cell(
        """
        assert spread([1, 2, 4]) == 3, "The range of 1, 2 and 4 is 3."
        ### BEGIN HIDDEN TESTS
        assert spread([40417, 5, 9]) == 40412, "secret-message"
        assert spread(rain) == 11
        ### END HIDDEN TESTS
        """,
        *("test", "q1", 3),
    ),
    cell(
        "import inspect\nassert 'max(' not in inspect.getsource(spread)\nspread([1])\nNone",
        "test",
        "q2",
        1,
    ),
    cell(
        """
        def report(path):
            ### BEGIN SOLUTION
            with open(path, "w") as file:
                print(len(rain), sum(rain), file=file)
            ### END SOLUTION
        """,
        *("answer", "report"),
    ),
    cell(
        """
        report("out.txt")
        count, total = open("out.txt").read().split()
        1.5 * (count == "4") + 0.5 * (float(total) == 23)
        """,
        *("test", "q3", 2),
    ),
    text("## Why the range misleads\n\nSay why."),
    text("One value decides it.", "manual", "test_design", 2),
)
PLOTS = notebook(
    text("# Plots"),
    cell("import matplotlib.pyplot as plt\nimport numpy as np"),
    cell(
        """
        def bars(heights):
            ### BEGIN SOLUTION
            figure, axes = plt.subplots()
            axes.bar(np.arange(len(heights)), heights)
            axes.set_ylabel("mm")
            return axes
            ### END SOLUTION
        """,
        *("answer", "bars"),
    ),
    cell(
        "axes = bars([3, 1])\nassert len(axes.patches) == 2 and axes.get_ylabel()", "test", "q1", 2
    ),
    text("## A line\n\nPlot one."),
    cell("plt.plot([1, 2], [3, 4]);", "manual", "line", 1),
    text(
        """
        ## Explore

        Find something in the data.

        === BEGIN MARK SCHEME ===
        - 2: A secret-finding that the data supports.
        A plot of it (1 point)
        === END MARK SCHEME ===
        """,
        *("task", "explore", 3),
    ),
)
STATISTICS = {
    "nbgrader_config.py": dedent("""
        c = get_config()
        c.CourseDirectory.course_id = "statistics"
        c.CourseDirectory.source_directory = "masters"
        c.CourseDirectory.release_directory = "handouts"
        c.CourseDirectory.submitted_directory = "inbox"
        c.CourseDirectory.db_url = "sqlite:///marks.db"
        c.CourseDirectory.ignore.append("private*")
        c.IncludeHeaderFooter.header = "masters/header.ipynb"
    """),
    "masters/header.ipynb": notebook(text("Work alone."), cell("NAME = ''")),
    "masters/week 1/1 Résumés.ipynb": SUMMARIES,
    "masters/week 1/2 Plots.ipynb": PLOTS,
    "masters/week 1/data/rain.csv": "mm\n1\n12\n4\n6\n",
    "masters/week 1/tools/reading.py": (
        "def column(path):\n    return [float(line) for line in list(open(path))[1:]]\n"
    ),
    "masters/week 1/private-notes.txt": "secret-notes",
}


def statistics(folder):
    """Its own folders, a header, two notebooks, data, a helper package, plots and a task."""
    root = save(folder / "statistics", STATISTICS)
    nbgrader(root, "generate_assignment", "week 1")
    one, two = (read(path) for path in sorted(root.glob("handouts/week 1/*.ipynb")))
    found = (text("It rains most on day two."), cell("plt.bar([1, 2], [1, 12]);"))
    right = answers_in(SUMMARIES) | answers_in(PLOTS) | {"explore": found}
    wrong = {
        "spread": "def spread(values):\n    print(values)\n    return values[-1] - values[0]",
        "report": "def report(path):\n    open(path, 'w').write('4 0')",
        "bars": "def bars(heights):\n    return plt.subplots()[1]",
    }
    tampered = {"spread": "def spread(values):\n    return max(values) - min(values)"}
    tampered |= {"q2": "pass", "load": "rain = [0]"}
    works = {
        "right": [filled(one, right), filled(two, right)],
        "wrong": [filled(one, right | wrong), filled(two, wrong)],
        "tampered": [filled(one, right | tampered)],
    }
    for student, notebooks in works.items():
        files = dict(zip(("1 Résumés.ipynb", "2 Plots.ipynb"), notebooks, strict=False))
        save(root / f"inbox/sample-{student}/week 1", files | {"data/rain.csv": "mm\n0\n"})
    return root, "week 1"


SEARCH = notebook(
    text("# Searching"),
    cell("from stack import Stack", "read-only", "imports"),
    cell(
        """
        def find(items, wanted):
            # START ANSWER
            return items.index(wanted) if wanted in items else -1
            # STOP ANSWER
        """,
        *("answer", "cell-1a"),
    ),
    cell("### AUTOTEST find([5, 6], 6)\n### HASHED AUTOTEST find([5], 7)", "test", "cell-2b", 2),
    cell("# START SECRET\n### AUTOTEST find([7, 7], 7)\n# STOP SECRET", "test", "cell-3c", 1),
    cell(
        "pile = Stack()\npile.push(1)\npile.push(2)\nassert pile.pop() == 2", "test", "cell-4d", 4
    ),
    text("How long does `find` take?"),
    text("It is linear.", "manual", "cell-5e", 3),
)
STACK = "class Stack(list):\n    push = list.append\n"
ALGORITHMS = {
    "nbgrader_config.py": dedent("""
        c = get_config()
        c.CourseDirectory.course_id = "algorithms"
        c.ClearSolutions.begin_solution_delimeter = "START ANSWER"
        c.ClearSolutions.end_solution_delimeter = "STOP ANSWER"
        c.ClearHiddenTests.begin_test_delimeter = "START SECRET"
        c.ClearHiddenTests.end_test_delimeter = "STOP SECRET"
        c.Autograde.exclude_overwriting = {"lab": ["stack.py"]}
        c.Execute.timeout = 20
    """),
    "autotests.yml": dedent("""
        python3:
          setup: "from hashlib import sha1"
          hash: 'sha1({{snippet}}.encode("utf-8")+b"{{salt}}").hexdigest()'
          dispatch: "type({{snippet}})"
          normalize: "str({{snippet}})"
          check: 'assert {{snippet}} == \"\"\"{{value}}\"\"\", \"\"\"{{message}}\"\"\"'
          success: "print('Success!')"
          templates:
            default:
              - test: "{{snippet}}"
                fail: "value of {{snippet}} is not correct"
    """),
    "source/lab/search.ipynb": SEARCH,
    "source/lab/stack.py": STACK,
}


def algorithms(folder):
    """AUTOTEST, its own markers, a module that students complete, and marks already given."""
    root = save(folder / "algorithms", ALGORITHMS)
    nbgrader(root, "generate_assignment", "lab")
    given, right = read(root / "release/lab/search.ipynb"), answers_in(SEARCH)
    last = "def find(xs, x):\n    return max((i for i, y in enumerate(xs) if y == x), default=-1)"
    files = {
        "sample-right/lab/search.ipynb": filled(given, right),
        "sample-right/lab/stack.py": STACK,
        "sample-wrong/lab/stack.py": "class Stack:\n    pass\n",
        "sample-wrong/lab/search.ipynb": filled(given, right | {"cell-1a": last}),
    }
    save(root / "submitted", files)
    return root, "lab"
