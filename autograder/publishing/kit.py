"""The student's kit: notebooks, their visible checks and `coursekit`, in one folder."""

import io
import re
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import coursekit
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from coursekit.checking.visible import file_name

_NEEDED = re.compile(r"(matplotlib|numpy|pooch|scikit-learn|torch|tqdm)\b")
_README = """\
# Your kit

With Python 3.11 or later, in this folder:

    python -m pip install -r requirements.txt
    python -m jupyter lab

On Linux, pip takes a build of torch that is several gigabytes. For the small one, first run
`python -m pip install torch --index-url https://download.pytorch.org/whl/cpu`.

In Colab, open a notebook, upload the kit's zip in the Files panel, and run `!unzip -o *.zip`.

Keep each notebook in this folder, beside `coursekit` and its `.checks.json` file. Fill in each
stub and run the test cell below it. Hand in the saved notebook, and nothing else.

The experiments download their data on first use. The exercises and tests need none.
"""


def write_kit(course: Course, assignments: list[str], target: Path) -> None:
    package = Path(coursekit.__path__[0])
    files = {path.relative_to(package.parent).as_posix(): path for path in package.rglob("*.py")}
    for assignment in assignments:
        for name in f"{assignment}.ipynb", file_name(assignment):
            files[name] = course.released(assignment) / name
            if not files[name].exists():
                raise CourseError(f"{files[name]} is missing. Run 'autograder release'.")
    requirements = [*filter(_NEEDED.match, requires("classification-course") or ()), "jupyterlab"]
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, strict_timestamps=False) as kit:
        kit.writestr("README.md", _README)
        kit.writestr("requirements.txt", "\n".join(requirements) + "\n")
        for name, path in sorted(files.items()):
            kit.write(path, name)
    write_whole(target, content.getvalue())
