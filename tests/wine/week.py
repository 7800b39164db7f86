"""A student's checks and an instructor's grading, with the installed package and in a new folder.

It runs on any system, and needs neither pytest nor a data set: python week.py FOLDER
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
from nbclient import NotebookClient

AUTOGRADER = Path(sysconfig.get_path("scripts"), "autograder")
ASLEEP = "import time\ndef binary_target(*args, **kwargs):\n    time.sleep(999)"


def autograder(*arguments):
    print("== autograder", *arguments, flush=True)
    done = subprocess.run([AUTOGRADER, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def filled_in(released, answers):
    notebook = nbformat.read(released, 4)
    for cell in notebook.cells:
        cell.source = answers.get(name_of(cell), cell.source)
    return notebook


def name_of(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def main(folder):
    os.environ |= {"COURSEKIT_OFFLINE": "1", "COURSEKIT_DATA": str(folder / "no data")}
    course = folder / "cours d'été"
    autograder("init", str(course))
    os.chdir(course)
    autograder("release", "metrics", "--kit", "kit.zip")
    shutil.unpack_archive("kit.zip", folder / "kit")
    (released,) = (folder / "kit").rglob("metrics.ipynb")
    right = {
        name_of(cell): re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", cell.source)
        for cell in nbformat.read("solutions/metrics/metrics.ipynb", 4).cells
        if cell.cell_type == "code" and "### BEGIN SOLUTION" in cell.source
    }

    print("== The student's checks", flush=True)
    notebook = filled_in(released, right)
    NotebookClient(notebook, allow_errors=True, startup_timeout=600).execute(cwd=released.parent)
    shown = json.dumps([cell.get("outputs") for cell in notebook.cells])
    assert f"{len(right)} of {len(right)} exercises pass" in shown, shown[-3000:]

    (course / "download").mkdir()
    nbformat.write(notebook, "download/sample-right.ipynb")
    shutil.copy(released, "download/sample-blank.ipynb")
    nbformat.write(filled_in(released, {"binary_target": ASLEEP}), "download/sample-asleep.ipynb")
    autograder("grade", "metrics", "download", "--unconfined", "--jobs", "1")
    results = {
        r["student"]: r for r in json.loads(autograder("export", "metrics", "--format", "json"))
    }
    scores = {student: result["score"] for student, result in results.items()}
    assert scores == {"sample-asleep": 0, "sample-blank": 0, "sample-right": 44}, results
    told = results["sample-asleep"]["exercises"]["binary_target"]["message"]
    assert "of waiting" in told, told
    print(f"It works on {sys.platform}: {scores}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
