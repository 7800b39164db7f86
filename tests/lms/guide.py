"""Doing what the instructor's guide says, from its own code blocks."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from autograder.cli import app

GUIDE = Path(__file__).parents[2] / "book" / "instructors.md"
BASELINE = Path(__file__).with_name("baseline")


def autograder(course, *arguments):
    """Run a command that must succeed. Raises CourseError where a user would get exit status 2."""
    words = [*map(str, arguments), "--course", str(course.root)]
    outcome = CliRunner().invoke(app, words, catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome


def section(title):
    return GUIDE.read_text(encoding="utf-8").split(f"\n## {title}\n")[1].split("\n## ")[0]


def commands(text):
    blocks = re.findall(r"^```bash\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [shlex.split(line) for block in blocks for line in block.splitlines()]


def add_baseline(course):
    """A small assignment of an instructor's own."""
    subprocess.run([sys.executable, BASELINE / "make_master.py"], cwd=course.root, check=True)
    shutil.copytree(BASELINE / "grading", course.solutions("baseline") / "grading")
    autograder(course, "release", "baseline")


def answered(course, line):
    """The notebook of `baseline`, as a student hands it in."""
    released = (course.released("baseline") / "baseline.ipynb").read_text(encoding="utf-8")
    notebook = released.replace("raise NotImplementedError()", json.dumps(line)[1:-1])
    return notebook.replace("YOUR ANSWER HERE", "It needs no learning.")
