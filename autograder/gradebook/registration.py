"""Running nbgrader's generator on a master, which also enters its cells in the gradebook."""

import logging
import os
import shutil
import sysconfig
from logging.handlers import BufferingHandler
from pathlib import Path

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest
from autograder.gradebook.private import private_folder
from autograder.gradebook.records import open_records


def is_registered(assignment: Assignment) -> bool:
    """Whether nbgrader's tables have the assignment's cells and points as they are now."""
    with open_records(assignment) as records:
        query = "SELECT 1 FROM autograder_assignment WHERE name = ? AND master = ?"
        if not records.database.execute(
            query, (assignment.name, digest(assignment.sources))
        ).fetchone():
            return False
        query = "SELECT 1 FROM notebook WHERE name = ?"  # `nbgrader db` may have removed it
        return bool(records.database.execute(query, (assignment.name,)).fetchone())


def register(assignment: Assignment) -> bytes:
    """Enter the master in the gradebook, and return the students' version of it."""
    # nbgrader deletes its target before it knows that it will succeed, so it gets a spare one.
    staging = private_folder(assignment.course) / "generated"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        _generate(assignment.course, assignment.name, staging)
        generated = (staging / assignment.name / f"{assignment.name}.ipynb").read_bytes()
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    with open_records(assignment, write=True) as records, records.transaction():
        records.restamp()
        query = "INSERT OR REPLACE INTO autograder_assignment VALUES (?, ?)"
        records.database.execute(query, (assignment.name, digest(assignment.sources)))
    return generated


def _generate(course: Course, assignment: str, staging: Path) -> None:
    from nbgrader.api import Gradebook
    from nbgrader.converters import GenerateAssignment, NbGraderException
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config.loader import ConfigFileNotFound, PyFileConfigLoader

    try:
        config = PyFileConfigLoader("nbgrader_config.py", str(course.root)).load_config()
    except ConfigFileNotFound:
        raise CourseError(f"{course.root} has no nbgrader_config.py.") from None
    except Exception as error:  # it is the instructor's own code
        raise CourseError(f"{course.root / 'nbgrader_config.py'} fails: {error!r}") from None
    settings = config.CourseDirectory
    settings.root, settings.assignment_id, settings.notebook_id = (
        str(course.root),
        assignment,
        assignment,
    )
    settings.release_directory = str(staging.relative_to(course.root))
    directory = CourseDirectory(config=config)

    if not course.gradebook.exists():
        # A new gradebook is stamped by the program `alembic`, which nbgrader looks for on PATH.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        if not shutil.which("alembic"):
            raise CourseError("A new gradebook needs the program 'alembic', which is not on PATH.")
        Gradebook(f"sqlite:///{staging / 'new.db'}", directory.course_id).close()
        (staging / "new.db").replace(course.gradebook)

    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(errors := BufferingHandler(1000))
    try:
        GenerateAssignment(coursedir=directory, config=config, log=log).start()
    except NbGraderException as error:
        tracebacks = [r.getMessage() for r in errors.buffer if "Traceback" in r.getMessage()]
        cause = tracebacks[0].strip().splitlines()[-1] if tracebacks else error
        if "submissions associated" in str(cause):
            cause = (
                "once anything is graded, it lets no graded cell be added or removed. Undo that."
            )
        raise CourseError(f"nbgrader cannot generate '{assignment}': {cause}") from None
