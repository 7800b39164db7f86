"""Make mid_term.zip and surface.json: what the first release stored, and what it offered.

Run it with a checkout of that release, commit 9c52a6d, installed. It refuses any other code:

    git worktree add ../first-release 9c52a6d
    python -m venv ../first-release/.venv
    ../first-release/.venv/bin/pip install -c ../first-release/constraints.txt -e ../first-release
    ../first-release/.venv/bin/python tests/first_release/make.py

| in the zip  | holds                                                                       |
| ----------- | --------------------------------------------------------------------------- |
| `course/`   | a course in mid-term, with the instructor's own `sums` and our `multiclass` |
| `kit/`      | a student's kit, in which both notebooks are begun                          |
| `again/`    | a download with the answer whose manual mark is set aside                   |
| `expected/` | what the first release made of all these                                    |
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
import surface
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

import autograder

COMMIT = "9c52a6d"
HERE = Path(__file__).parent
RELEASE = Path(autograder.__path__[0]).parent
SEED = 20270203

REFERENCES = {
    "total": "sum(values) + 0",
    "mean": "total(values) / len(values)",
    "largest": "sorted(values)[-1]",
}
CHECKS = '''
from autograder.checks import Call, Exercise, mistake

total = Exercise("total", see="adding")
mean = Exercise("mean", see="adding", builds_on=(total,))
largest = Exercise("largest", see="adding")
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

# One draw each, so a partial score tells which draws an answer got right.
for weight in 1, 2, 4, 8, 16, 32:
    largest.check(weight, sizes=(1,))(positive)


@mistake("unsigned", total, mean)
def unsigned(right, values):
    """The signs are lost."""
    return right([abs(value) for value in values])


@mistake("first-taken", largest)
def first_taken(values):
    """This is the first number."""
    return values[0]
'''
UNSIGNED = "def total(values):\n    return sum(map(abs, values))"
FIRST_TAKEN = "def largest(values):\n    return values[0]"
WITH_A_HELPER = """import math


def size(value):
    return math.fabs(value)


def total(values):
    return sum(size(value) for value in values)"""
TRANSPOSED = """def multiclass_confusion_matrix(y_true, y_pred, num_classes):
    counts = np.zeros((num_classes, num_classes), dtype=int)
    np.add.at(counts, (y_pred, y_true), 1)
    return counts"""
STUDENTS = (
    *("marked", "overruled", "resubmitted", "lucky", "late", "extended"),
    *("script", "given", "chosen", "unclear", "missing"),
)
# Run below the course, as nbgrader runs a hidden test.
DRAWN = """
import json, pathlib, sys
from autograder.marking.hidden import mark

drawn = []

def total(values):
    drawn.append(values)
    return sum(values)

mark("sums", "total", {"total": total})
pathlib.Path(sys.argv[1]).write_text(json.dumps(drawn))
"""


def main():
    require_first_release()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        term = Term(folder / "packed", folder / "scratch")
        term.begin()
        term.teach_sums()
        term.teach_multiclass()
        term.begin_the_kit()
        term.note_what_is_expected()
        pack(term.folder, HERE / "mid_term.zip", private=[folder, RELEASE, Path(sys.prefix)])
    offered = {
        "commands": {name: surface.command(name) for name in surface.command_names()},
        "names": {name: surface.parameters(name) for name in surface.public_names()},
    }
    sections = (
        f'"{title}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in rows.items())
        for title, rows in offered.items()
    )
    (HERE / "surface.json").write_text("{" + "\n},\n".join(sections) + "\n}}\n")


def require_first_release():
    def git(*words):
        return subprocess.run(["git", *words], cwd=RELEASE, capture_output=True, text=True).stdout

    if not git("rev-parse", "HEAD").startswith(COMMIT) or git("status", "--porcelain", "-uno"):
        sys.exit(f"The installed autograder, in {RELEASE}, is not a clean checkout of {COMMIT}.")


class Term:
    def __init__(self, folder, scratch):
        self.folder, self.scratch, self.course = folder, scratch, folder / "course"

    def run(self, *words, status=0):
        command = [sys.executable, "-m", "autograder", *map(str, words)]
        done = subprocess.run(command, cwd=self.course, capture_output=True)
        assert done.returncode == status, (done.stdout + done.stderr).decode()
        return done.stdout

    def begin(self):
        for name in "solutions/multiclass", "assignments/multiclass":
            shutil.copytree(RELEASE / name, self.course / name)
        for name in "nbgrader_config.py", "_config.yml":
            shutil.copy(RELEASE / name, self.course)
        headings = re.compile(r"(?m)^# .+\n|^(?:\([\w-]+\)=\s*\n)+#+ .+\n")
        for page in (RELEASE / "book").glob("*.md"):  # feedback needs only their headings
            write(self.course / "book" / page.name, "\n".join(headings.findall(page.read_text())))
        write(self.course / "book/sums.md", "# Arithmetic\n\n(adding)=\n## Adding up\n")
        write(self.course / "solutions/sums/sums.ipynb", master_of_sums())
        write(self.course / "solutions/sums/grading/checks.py", CHECKS)
        write(self.course / ".autograder/seed", str(SEED))
        rows = (
            f"sample-{name},Sample {name.title()},{name}@example.org,{4100 + number}\n"
            for number, name in enumerate(STUDENTS)
        )
        write(self.course / "roster.csv", "id,name,email,canvas id\n" + "".join(rows))
        self.run("release", "--kit", self.scratch / "kit.zip")

    def teach_sums(self):
        def answered(**sources):
            return self.completed("sums", **sources)

        on_time, two_days_late = "2027-02-03 20:00:00 UTC", "2027-02-05 20:00:00 UTC"
        in_two_minds = {"one.ipynb": answered(), "two.ipynb": answered(total=UNSIGNED)}
        script = "\n\n".join(f"def {n}(values):\n    return {v}" for n, v in REFERENCES.items())
        first = {
            "marked": {"sums.ipynb": answered()},
            "overruled": {"sums.ipynb": answered(total=WITH_A_HELPER)},
            "resubmitted": {"sums.ipynb": answered(why="The first answer.")},
            "lucky": {"sums.ipynb": answered(largest=FIRST_TAKEN)},
            "late": {"sums.ipynb": answered(), "timestamp.txt": two_days_late},
            "extended": {"sums.ipynb": answered(), "timestamp.txt": two_days_late},
            "script": {"sums.py": script},
            "given": {"sums.pdf": "%PDF-1.4\n"},
            "chosen": in_two_minds,
            "unclear": in_two_minds,
        }
        for student, files in first.items():
            for name, text in ({"timestamp.txt": on_time} | files).items():
                write(self.scratch / "first" / f"sample-{student}" / name, text)
        terms = "--zone", "America/New_York", "--grace", 15, "--per-day", 10, "--cap", 50
        self.run("due", "sums", "2027-02-03 23:59", *terms)
        self.run("grade", "sums", self.scratch / "first", "--roster", "roster.csv", "--jobs", 1)
        self.run("due", "sums", "2027-02-06", "--student", "sample-extended")

        # Somebody looks into these folders. The first release counted such files as work.
        for student in "marked", "script", "given", "chosen":
            write(self.course / f"submitted/sample-{student}/sums/.DS_Store", "\0\0\0\1Bud1")
        checkpoint = "submitted/sample-chosen/sums/.ipynb_checkpoints/two-checkpoint.ipynb"
        write(self.course / checkpoint, in_two_minds["two.ipynb"])
        self.run("grade", "sums", "--jobs", 1)
        self.run("settle", "sums", "sample-given", "--mark", 9.5)
        self.run("settle", "sums", "sample-chosen", "--file", "two.ipynb")

        self.mark("sums", "sample-marked", "why", 1.5, "Say why the order does not matter.")
        self.mark("sums", "sample-overruled", "test_total", 3, extra_credit=0.5)
        self.mark("sums", "sample-resubmitted", "why", 2, "Well put.")
        self.mark("sums", "sample-script", "why", 1, "Found in your email.")
        self.mark("sums", "sample-chosen", "why", 0.5)

        for download, why, time in (
            (self.scratch / "second", "The second answer.", "2027-02-03 21:00:00 UTC"),
            (self.folder / "again", "The first answer.", "2027-02-03 22:00:00 UTC"),
        ):
            write(download / "sample-resubmitted/sums.ipynb", answered(why=why))
            write(download / "sample-resubmitted/timestamp.txt", time)
        self.run("grade", "sums", self.scratch / "second", "--jobs", 1)

    def teach_multiclass(self):
        notebook = self.completed("multiclass", multiclass_confusion_matrix=TRANSPOSED)
        write(self.scratch / "third/sample-marked.ipynb", notebook)
        self.run("grade", "multiclass", self.scratch / "third", "--jobs", 1)
        (result,) = json.loads(self.run("export", "multiclass", "--format", "json"))
        self.mark("multiclass", "sample-marked", next(iter(result["written"])), 1, "Half of it.")
        self.mark("multiclass", "sample-marked", "test_multiclass_confusion_matrix", 4)
        self.run("grade", "multiclass", "--jobs", 1)

    def begin_the_kit(self):
        kit = self.folder / "kit"
        shutil.unpack_archive(self.scratch / "kit.zip", kit)
        rates = self.answers("multiclass")["error_rates"]
        for name, sources in {
            "sums": {"total": UNSIGNED, "largest": self.answers("sums")["largest"]},
            "multiclass": {"multiclass_confusion_matrix": TRANSPOSED, "error_rates": rates},
        }.items():
            write(kit / f"{name}.ipynb", filled_in(kit / f"{name}.ipynb", sources))

    def note_what_is_expected(self):
        expected = self.folder / "expected"
        expected.mkdir()
        for name in "sums", "multiclass":
            for form in "json", "csv", "canvas":
                self.run("export", name, "--format", form, "--output", expected / f"{name}.{form}")
            checked = self.run("check", self.folder / f"kit/{name}.ipynb", "--json", status=1)
            (expected / f"{name}-begun.json").write_bytes(checked)
        (expected / "due.txt").write_bytes(self.run("due", "sums"))
        drawing = [sys.executable, "-c", DRAWN, expected / "drawn.json"]
        subprocess.run(drawing, cwd=self.course, check=True, capture_output=True)

        later = Term(shutil.copytree(self.folder, self.scratch / "later"), self.scratch)
        later.run("grade", "sums", later.folder / "again", "--jobs", 1)
        later.run("export", "sums", "--format", "json", "--output", expected / "sums-again.json")

    def answers(self, assignment):
        master = nbformat.read(self.course / f"solutions/{assignment}/{assignment}.ipynb", 4)
        return {
            fields["grade_id"]: re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", cell.source)
            if cell.cell_type == "code"
            else "A sample answer."
            for cell in master.cells
            if (fields := cell.metadata.get("nbgrader", {})).get("solution")
        }

    def completed(self, assignment, **sources):
        released = self.course / f"assignments/{assignment}/{assignment}.ipynb"
        return filled_in(released, self.answers(assignment) | sources)

    def mark(self, assignment, student, cell, score, comment=None, extra_credit=None):
        """As formgrader does."""
        place = cell, assignment, assignment, student
        with Gradebook(f"sqlite:///{self.course / 'gradebook.db'}", "classification") as gradebook:
            grade = gradebook.find_grade(*place)
            grade.manual_score, grade.extra_credit = score, extra_credit
            grade.needs_manual_grade = False
            if comment:
                gradebook.find_comment(*place).manual_comment = comment
            gradebook.db.commit()


def master_of_sums():
    def fields(name, points=None, solution=False):
        fields = {"grade_id": name, "grade": points is not None, "solution": solution}
        fields |= {"locked": not solution, "task": False, "schema_version": 3}
        return {"nbgrader": fields | ({} if points is None else {"points": points})}

    setup = 'from coursekit.checking import Checker\n\ncheck = Checker("sums", globals())'
    cells = [new_markdown_cell("# Sums"), new_code_cell(setup, metadata=fields("setup"))]
    for name, value in REFERENCES.items():
        answer = f"def {name}(values):\n    ### BEGIN SOLUTION\n    return {value}\n"
        answer += "    ### END SOLUTION"
        test = f'check("{name}")\n### BEGIN HIDDEN TESTS\n'
        test += "from autograder.marking.hidden import mark\n\n"
        test += f'mark("sums", "{name}", globals())\n### END HIDDEN TESTS'
        cells.append(new_code_cell(answer, metadata=fields(name, solution=True)))
        cells.append(new_code_cell(test, metadata=fields(f"test_{name}", 4)))
    cells.append(new_markdown_cell("Because.", metadata=fields("why", 2, solution=True)))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def filled_in(path, sources):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = sources.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return nbformat.writes(notebook)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def pack(folder, target, private):
    with ZipFile(target, "w") as packed:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                content = path.read_bytes()
                assert not any(bytes(place) in content for place in private), path
                entry = ZipInfo(path.relative_to(folder).as_posix())
                packed.writestr(entry, content, ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
