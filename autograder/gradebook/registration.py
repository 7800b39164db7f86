"""Entering an assignment's notebooks and cells in nbgrader's tables.

nbgrader's own step refuses to add or drop a cell once anything is graded. This one can, in one
transaction. Marks are in the log, so they outlast their rows, and return if their part does.
"""

import json
import os
import shutil
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.model import Assignment
from autograder.assignment.stock_marking import without_stock_marking
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest
from autograder.gradebook.database import new_id
from autograder.gradebook.numbering import enter_parts, entered_parts, numbered_parts
from autograder.gradebook.private import keep_private, private_folder, read_state, write_state
from autograder.gradebook.records import Records, open_records
from autograder.notebook import Cell, Notebook, Role

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
_TYPES = {
    Role.ANSWER: ("SolutionCell",),
    Role.TEST: ("GradeCell",),
    Role.MANUAL: ("GradeCell", "SolutionCell"),
    Role.TASK: ("TaskCell",),
}
Sources = dict[str, dict[str, str]]  # by notebook, then by grade id


@dataclass(frozen=True)
class _Autotests:
    made_from: str
    sources: Sources


def is_registered(assignment: Assignment) -> bool:
    """Return whether nbgrader's tables have the assignment's cells and points as they are now."""
    with open_records(assignment) as records:
        query = "SELECT 1 FROM autograder_assignment WHERE name = ? AND master = ?"
        key = assignment.name, digest(assignment.sources)
        if not records.database.execute(query, key).fetchone():
            return False
        query = "SELECT 1 FROM assignment WHERE name = ?"  # `nbgrader db` may have removed it
        return bool(records.database.execute(query, key[:1]).fetchone())


def changed_parts(assignment: Assignment) -> list[str]:
    """Return a phrase for each part added, dropped, renamed or re-weighted since grading."""
    with open_records(assignment) as records:
        entered = [part for part in entered_parts(records) if not part.dropped]
        if not (records.result_ids() and entered):
            return []
        now = numbered_parts(records)
    before, kept = {part.number: part for part in entered}, {part.number for part in now}
    changes = [f"{part.id} is dropped" for part in entered if part.number not in kept]
    for part in now:
        if not (old := before.get(part.number)):
            changes.append(f"{part.id} is added")
            continue
        if old.id != part.id:
            changes.append(f"{old.id} is now called {part.id}")
        if old.points != part.points:
            changes.append(f"{part.id} goes from {old.points:g} to {part.points:g} points")
    return changes


def register(assignment: Assignment, with_tests: Mapping[str, Notebook] | None = None) -> None:
    """Enter the assignment's notebooks, cells and points in the gradebook, keeping all marks.

    The gradebook is created if there is none. `with_tests` are the generated notebooks, which are
    made here if the caller has none.
    """
    with_tests = with_tests or _generated(assignment)
    keep_autotests(assignment, with_tests)
    _create_gradebook(assignment.course)
    with open_records(assignment, write=True) as records:
        marked = records.tables.read(None).items()
        if any(rows.has_marks and not records.result_ids(who) for who, rows in marked):
            records.back_up()  # marks given under stock nbgrader are not in the log yet
        with records.transaction():
            standings = records.take_in()
            enter_parts(records, numbered_parts(records))
            _store_notebooks(records, with_tests)
            records.publish(standings)


def full_sources(assignment: Assignment) -> Sources:
    """Return the code of each test cell and read-only cell, with its hidden tests.

    Making AUTOTEST lines into tests runs the master, so those are kept until it changes.
    """
    if not assignment.has_autotests:
        return _locked_sources({master.name: master.notebook for master in assignment.masters})
    kept = read_state(autotests_path(assignment), _Autotests)
    if kept and kept.made_from == digest(assignment.sources):
        return kept.sources
    with_tests = _generated(assignment)
    keep_autotests(assignment, with_tests)
    return _locked_sources(with_tests)


def autotests_path(assignment: Assignment) -> Path:
    return private_folder(assignment.course) / "autotests" / f"{assignment.name}.json"


def keep_autotests(assignment: Assignment, with_tests: Mapping[str, Notebook]) -> None:
    """Store the tests made from the assignment's AUTOTEST lines, if any, for `full_sources`."""
    if assignment.has_autotests:
        kept = _Autotests(digest(assignment.sources), _locked_sources(with_tests))
        write_state(autotests_path(assignment), kept)


def _locked_sources(notebooks: Mapping[str, Notebook]) -> Sources:
    return {
        name: {
            cell.grade_id or "": without_stock_marking(cell.source)
            for cell in notebook.cells
            if cell.is_locked
        }
        for name, notebook in notebooks.items()
    }


def _generated(assignment: Assignment) -> dict[str, Notebook]:
    from autograder.assignment.generating import generate  # importing nbgrader takes seconds

    return {name: made.with_tests for name, made in generate(assignment).items()}


def _create_gradebook(course: Course) -> None:
    if course.gradebook.exists() and course.gradebook.stat().st_size:
        return
    from nbgrader.api import Gradebook

    staging = private_folder(course) / "new.db"
    staging.parent.mkdir(exist_ok=True)
    staging.unlink(missing_ok=True)
    # A new gradebook is stamped by the program `alembic`, which nbgrader looks for on PATH.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if not shutil.which("alembic"):
        raise CourseError("A new gradebook needs the program 'alembic', which is not on PATH.")
    Gradebook(f"sqlite:///{staging}", course.setting("CourseDirectory", "course_id", "")).close()
    course.gradebook.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(staging, course.gradebook)
    keep_private(course)


def _store_notebooks(records: Records, with_tests: Mapping[str, Notebook]) -> None:
    """Make nbgrader's rows for the assignment match these notebooks, and delete those of others."""
    sql, assignment = records.database.execute, records.assignment
    course_id = assignment.course.setting("CourseDirectory", "course_id", "")
    sql("INSERT OR IGNORE INTO course VALUES (?)", (course_id,))
    row = new_id(), assignment.name, course_id
    sql("INSERT OR IGNORE INTO assignment VALUES (?, ?, NULL, ?)", row)
    (id,) = sql("SELECT id FROM assignment WHERE name = ?", (assignment.name,)).fetchone()
    for name, notebook in with_tests.items():
        kernel = json.dumps(notebook.json["metadata"].get("kernelspec", {}))
        sql(
            """INSERT INTO notebook VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (name, assignment_id) DO UPDATE SET kernelspec = ?4""",
            (new_id(), name, id, kernel),
        )
    for name, row in sql("SELECT name, id FROM notebook WHERE assignment_id = ?", (id,)).fetchall():
        _store_cells(records, row, with_tests[name].cells if name in with_tests else ())
        if name not in with_tests:
            sql("DELETE FROM submitted_notebook WHERE notebook_id = ?", (row,))
            sql("DELETE FROM notebook WHERE id = ?", (row,))
    query = "INSERT OR REPLACE INTO autograder_assignment VALUES (?, ?)"
    sql(query, (assignment.name, digest(assignment.sources)))


def _store_cells(records: Records, notebook: str, cells: tuple[Cell, ...]) -> None:
    """Make nbgrader's rows for a notebook match `cells`, and delete those of other cells."""
    sql = records.database.execute
    query = "SELECT name, type, id FROM base_cell WHERE notebook_id = ?"
    stored = {(name, type): id for name, type, id in sql(query, (notebook,))}
    sql("DELETE FROM source_cell WHERE notebook_id = ?", (notebook,))
    for cell in (cell for cell in cells if cell.role is not Role.PLAIN):
        sql(
            "INSERT INTO source_cell VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                new_id(),
                cell.grade_id,
                cell.kind,
                cell.is_locked,
                cell.source,
                cell.checksum,
                notebook,
            ),
        )
        for type in _TYPES.get(cell.role, ()):
            id = stored.pop((cell.grade_id, type), None) or new_id()
            sql(
                "INSERT OR IGNORE INTO base_cell VALUES (?, ?, ?, ?)",
                (id, cell.grade_id, notebook, type),
            )
            row = (id,) if type == "SolutionCell" else (id, float(cell.points), cell.kind)
            sql(f"INSERT OR REPLACE INTO {_TABLES[type]} VALUES ({','.join('?' * len(row))})", row)
    for (_, type), id in stored.items():
        for table in "grade", "comment":
            sql(f"DELETE FROM {table} WHERE cell_id = ?", (id,))
        for table in _TABLES[type], "base_cell":
            sql(f"DELETE FROM {table} WHERE id = ?", (id,))
