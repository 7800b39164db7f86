"""Undoing an assignment's last `grade`, from a checkpoint that it leaves.

Results go back by new events, and marks are not touched: each stands again, or still, wherever its
answer does. The files go back first and the gradebook last, so a cut-short undo can be run again.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from autograder.classlist.model import ClassList, Student
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import close_to_others, make_private_folder, write_private
from autograder.gradebook.attempts import attempts_folder, read_enrolment, write_class_list
from autograder.gradebook.log import Event
from autograder.gradebook.numbering import NumberedPart, enter_parts, entered_parts
from autograder.gradebook.private import private_folder
from autograder.gradebook.recording import make_current, note_state
from autograder.gradebook.records import Records, State

_ASSIGNMENT = "assignment_id = (SELECT id FROM assignment WHERE name = ?1)"
_NOTEBOOKS = f"notebook_id IN (SELECT id FROM notebook WHERE {_ASSIGNMENT})"
_CELLS = f"id IN (SELECT id FROM base_cell WHERE {_NOTEBOOKS})"
# The rows that are put back as they were, each table before those by which its rows are found.
_KEPT_ROWS = {
    **dict.fromkeys(["grade_cells", "solution_cells", "task_cells"], _CELLS),
    **dict.fromkeys(["base_cell", "source_cell"], _NOTEBOOKS),
    "notebook": _ASSIGNMENT,
    "autograder_assignment": "name = ?1",
}
_ORPHANS = [
    "submitted_notebook WHERE notebook_id NOT IN (SELECT id FROM notebook)",
    "submitted_notebook WHERE assignment_id NOT IN (SELECT id FROM submitted_assignment)",
    *(
        f"{table} WHERE cell_id NOT IN (SELECT id FROM base_cell) "
        "OR notebook_id NOT IN (SELECT id FROM submitted_notebook)"
        for table in ("grade", "comment")
    ),
]


@dataclass(frozen=True)
class _Checkpoint:
    last_event: int
    class_list: ClassList
    current: dict[str, State]  # by student
    times: dict[str, str | None]  # of handing in, for each student with rows in nbgrader's tables
    parts: list[NumberedPart]
    rows: dict[str, list[list[Any]]]


def set_checkpoint(records: Records, class_list: ClassList) -> None:
    """Store what stands now, so that the `grade` which is about to change it can be undone.

    If a cut-short run has left its checkpoint open, that one stays: the two runs are undone as one.
    """
    sql, name = records.database.execute, (records.assignment.name,)
    if sql(
        "SELECT 1 FROM autograder_checkpoint WHERE assignment = ? AND NOT finished", name
    ).fetchone():
        return
    sql("DELETE FROM autograder_checkpoint WHERE assignment = ?", name)
    shutil.rmtree(_old_copies(records), ignore_errors=True)
    with records.transaction():
        rows = {
            table: sql(f"SELECT * FROM {table} WHERE {where}", name).fetchall()
            for table, where in _KEPT_ROWS.items()
        }
        query = f"SELECT student_id, timestamp FROM submitted_assignment WHERE {_ASSIGNMENT}"
        stood = records.states(), dict(sql(query, name)), entered_parts(records), rows
        before = msgspec.json.encode(_Checkpoint(records.log.last_id(), class_list, *stood))
        sql("INSERT INTO autograder_checkpoint VALUES (?, ?, 0)", (*name, before.decode()))


def close_checkpoint(records: Records) -> None:
    """Note that the run has finished, so that the next one sets a checkpoint of its own."""
    query = "UPDATE autograder_checkpoint SET finished = 1 WHERE assignment = ? AND NOT finished"
    records.database.execute(query, (records.assignment.name,))


def replace_copy(records: Records, student: str, notebook: str, content: str | None) -> None:
    """Write a marker's copy, or with None delete it, keeping the old one for an undo."""
    assignment = records.assignment
    path = assignment.course.autograded_notebook(student, assignment.name, notebook)
    kept = _old_copies(records) / student / path.name
    old = path.read_bytes() if path.exists() else None
    new = None if content is None else content.encode()
    if old == new:
        return
    if not kept.exists():
        make_private_folder(kept.parent)
        if path.exists():
            path.replace(kept)
        else:
            kept.touch()  # an empty one stands for none
        close_to_others(kept)
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_private(path, content)


def undo_grade(records: Records, who: str) -> tuple[list[str], list[str]]:
    """Put results, attempts and marker's copies back as they were at the checkpoint.

    Return the students who went back, and those left alone as they were settled since.
    """
    sql, course, name = records.database.execute, records.assignment.course, records.assignment.name
    query = "SELECT before FROM autograder_checkpoint WHERE assignment = ?"
    if not (row := sql(query, (name,)).fetchone()):
        raise CourseError(f"There is no run of 'grade {name}' to undo. Only the last one can be.")
    before = msgspec.json.decode(row[0], type=_Checkpoint)
    old, now = before.current, records.states()
    decided = {
        e.student for e in records.log.where("kind = 'decision' AND id > ?", before.last_event)
    }
    settled = sorted(s for s in decided & old.keys() & now.keys() if old[s].work == now[s].work)
    going_back = sorted(s for s in now if now[s] != old.get(s) and s not in settled)

    _put_back_the_attempts(course, name, before.class_list)
    for student in going_back:
        for kept in (_old_copies(records) / student).glob("*"):
            path = course.autograded_notebook(student, name, kept.stem)
            if kept.stat().st_size:
                write_private(path, kept.read_bytes())
            else:
                path.unlink(missing_ok=True)
        if student not in old:
            shutil.rmtree(course.feedback_page(student, name).parent, ignore_errors=True)
    with records.transaction():
        standings = records.take_in()
        for student in going_back:
            if student not in old:
                query = "DELETE FROM autograder_current WHERE assignment = ? AND student = ?"
                sql(query, (name, student))
            else:
                then = old[student]
                (event,) = records.log.where("id = ?", then.event)
                again = Event(student, 0, event.body, who, "The last grading was undone.")
                make_current(records, again, standings[student])
                note_state(records, student, then.work, then.stamp, then.inputs)
        _restore_rows(records, before, going_back)
        records.publish(standings)
        sql("DELETE FROM autograder_checkpoint WHERE assignment = ?", (name,))
    shutil.rmtree(_old_copies(records), ignore_errors=True)
    return going_back, settled


def _put_back_the_attempts(course: Course, name: str, before: ClassList) -> None:
    """Restore the class list `before`, and move the attempts to where it has them.

    What the run took in goes to attempts/, and what it displaced returns to submitted/.
    """
    enrolment = read_enrolment(course, name)
    for student, now in enrolment.students.items():
        then = before.students.get(student, Student()).placed
        if now.placed == then:
            continue
        submitted = enrolment.folders.get(student) or course.submitted(student, name)
        kept = attempts_folder(course, student, name)
        if now.placed and submitted.exists() and not (kept / now.placed).exists():
            make_private_folder(kept)
            submitted.rename(kept / now.placed)
        earlier = kept / (then or "found-in-submitted")
        if earlier.exists() and not submitted.exists():
            earlier.rename(submitted)
    write_class_list(course, name, before)


def _restore_rows(records: Records, before: _Checkpoint, students: list[str]) -> None:
    sql, name = records.database.execute, records.assignment.name
    enter_parts(records, before.parts)
    for table, where in _KEPT_ROWS.items():
        sql(f"DELETE FROM {table} WHERE {where}", (name,))
        for row in before.rows[table]:
            sql(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    theirs = f"WHERE {_ASSIGNMENT} AND student_id = ?2"
    for student in students:
        if student in before.times:
            query = f"UPDATE submitted_assignment SET timestamp = ?3 {theirs}"
            sql(query, (name, student, before.times[student]))
        else:
            sql(f"DELETE FROM submitted_assignment {theirs}", (name, student))
    for orphans in _ORPHANS:
        sql(f"DELETE FROM {orphans}")


def _old_copies(records: Records) -> Path:
    return private_folder(records.assignment.course) / "undo" / records.assignment.name
