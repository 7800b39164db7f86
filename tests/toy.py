"""A course with one tiny assignment, `sums`, which needs neither torch nor scikit-learn."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course import Course
from autograder.gradebook.records import read_results
from autograder.publishing.release import release
from samples.work import Samples, save

ROOT = Path(__file__).parents[1]
BODIES = {"total": "return sum(values) + 0", "mean": "return total(values) / len(values)"}
CHECKS = '''
from autograder.checks import Call, Exercise, mistake

total = Exercise("total", see="adding")
mean = Exercise("mean", see="adding", builds_on=(total,))
total.example(Call(values=[1, 2]))


def positive(rng, size):
    """Positive numbers."""
    return Call(values=rng.integers(1, 900, size + 1).tolist())


def negative(rng, size):
    """Negative numbers."""
    return Call(values=rng.integers(-900, -1, size + 1).tolist())


for exercise in total, mean:
    exercise.check(1)(positive)
    exercise.check(1)(negative)


@mistake("unsigned", total, mean)
def unsigned(right, values):
    """The signs are lost."""
    return right([abs(value) for value in values])


@mistake("first-skipped", total)
def first_skipped(right, values):
    """The first number is left out."""
    return right(values[1:])
'''
UNSIGNED = "def total(values):\n    return sum(map(abs, values))"


def _fields(name, points=None, solution=False):
    fields = {"grade_id": name, "grade": points is not None, "solution": solution}
    fields |= {"locked": not solution, "task": False, "schema_version": 3}
    return {"nbgrader": fields | ({} if points is None else {"points": points})}


def make_course(root: Path) -> Course:
    cells = [new_markdown_cell("# Sums")]
    for name, body in BODIES.items():
        answer = f"def {name}(values):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
        cells.append(new_code_cell(answer, metadata=_fields(name, solution=True)))
        cells.append(new_code_cell(f"check({name!r})", metadata=_fields(f"test_{name}", 4)))
    cells.append(new_markdown_cell("Because.", metadata=_fields("why", 2, solution=True)))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    files = {
        "solutions/sums/sums.ipynb": nbformat.writes(notebook),
        "solutions/sums/grading/checks.py": CHECKS,
        "book/sums.md": "# Arithmetic\n\n(adding)=\n## Adding up\n",
    }
    save(root, files)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    course = Course.open(root)
    release(course, "sums")
    return course


class Toy:
    """The course in an instructor's hands."""

    def __init__(self, course: Course):
        self.course = course
        self.samples = Samples(course, "sums")
        self.download = course.root.parent / "download"

    def hand_in(self, student, **sources):
        save(self.download, {f"{student}/sums.ipynb": self.samples.completed(**sources)})

    def command(self, *arguments):
        words = [*map(str, arguments), "--course", str(self.course.root)]
        return [sys.executable, "-m", "autograder", *words]

    def run(self, *arguments, status=0, **options):
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def grade(self, *arguments, **options):
        return self.run("grade", "sums", self.download, "--jobs", 1, *arguments, **options)

    def edit(self, name, old, new):
        path = self.course.solutions("sums") / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    @property
    def results(self):
        return {result.student: result for result in read_results(self.course, "sums")}

    @property
    def scores(self):
        return {student: result.score for student, result in self.results.items()}

    def page(self, student):
        return self.course.feedback_page(student, "sums").read_text(encoding="utf-8")

    def export(self):
        done = subprocess.run(
            self.command("export", "sums", "--format", "json"), stdout=subprocess.PIPE
        )
        return json.loads(done.stdout)
