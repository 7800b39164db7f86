"""Making the students' version of an assignment."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import autograder.checks
import coursekit.checking
import coursekit.scoring
from autograder.assignment.generating import generate
from autograder.assignment.loading import code_stub_of, load_assignment, markers_of
from autograder.assignment.model import Assignment
from autograder.assignment.sections import book_sections, book_url
from autograder.assignment.strays import is_stray
from autograder.checks import visible
from autograder.checks.held_out import scored_keys
from autograder.checks.key import AnswerKey
from autograder.checks.other_parts import other_parts
from autograder.course import CONFIG_FILE, Course
from autograder.files import digest, write_whole
from autograder.gradebook.private import private_seed
from autograder.gradebook.registration import changed_parts, keep_autotests, register
from autograder.notebook import Notebook
from autograder.publishing.authoring_errors import (
    refuse_leaks,
    refuse_moved_hidden_files,
    refuse_students_version,
    tests_without_a_kind,
)
from autograder.publishing.by_products import refuse_by_products
from autograder.publishing.gate.inspection import Gate, Outgoing
from autograder.publishing.release_folder import (
    coursekit_files,
    refuse_shared_folder,
    replace_release,
    uses_coursekit,
)
from autograder.wording import listed
from coursekit.checking.visible import file_name


@dataclass(frozen=True)
class Prepared:
    """A release that has passed the gate, and is not yet written."""

    assignment: Assignment  # whose masters have the new release
    with_tests: dict[str, Notebook]
    files: Outgoing


def release(course: Course, name: str) -> list[str]:
    """Write the students' files and enter the assignment in the gradebook.

    Returns what the instructor should know. If it fails, the old release stays.
    """
    return publish(prepare(course, name, Gate(course)))


def prepare(course: Course, name: str, gate: Gate) -> Prepared:
    """Make the students' files in memory. Raises CourseError if one holds anything private."""
    loaded = load_assignment(course, name)
    refuse_shared_folder(course, name)
    refuse_moved_hidden_files(loaded)
    refuse_by_products(loaded)
    for master in loaded.masters:
        refuse_students_version(master, markers_of(course), code_stub_of(course))
    generated = generate(loaded)
    masters = tuple(
        replace(master, release=Notebook(json.loads(generated[master.name].release)))
        for master in loaded.masters
    )
    for master in masters:
        refuse_leaks(master, markers_of(course))
    assignment = replace(loaded, masters=masters)
    files: dict[Path, bytes | Path] = {
        Path(f"{master}.ipynb"): made.release for master, made in generated.items()
    }
    for path in assignment.support_files:
        files[path] = assignment.stubs.get(path, assignment.folder / path)
    gate.check_assignment(assignment, files, assignment.folder)
    # The seed is drawn now, so that stock nbgrader grades on private inputs too.
    if checks := _visible_checks(assignment, private_seed(course)):
        files[Path(file_name(name))] = checks
        gate.check_assignment(assignment, {Path(file_name(name)): checks}, assignment.folder)
    if uses_coursekit(assignment):  # nbgrader's exchange hands out this folder and nothing else
        files = {**coursekit_files(), **files}
    return Prepared(assignment, {name: made.with_tests for name, made in generated.items()}, files)


def publish(prepared: Prepared) -> list[str]:
    """Write a release, and return what the instructor should know."""
    assignment = prepared.assignment
    course, name = assignment.course, assignment.name
    notes: list[str] = []
    for master in assignment.masters:
        notes += tests_without_a_kind(master, markers_of(course))
    if changes := changed_parts(assignment):
        keep_autotests(assignment, prepared.with_tests)
        notes.append(
            f"Since the class was graded: {listed(changes)}. No mark has changed yet. See what "
            f"would with 'autograder grade {name} --dry-run', then grade."
        )
    else:
        register(assignment, prepared.with_tests)
    notes += replace_release(course, name, prepared.files)
    if isinstance(checks := prepared.files.get(Path(file_name(name))), bytes):
        write_whole(assignment.folder / file_name(name), checks)  # the master runs there
    return notes + _on_other_files(assignment)


def made_from(assignment: Assignment) -> str:
    """Return a digest of all that the visible checks are made from.

    That is the assignment's sources, the book's links and the code that writes the checks.
    """
    engine = map(
        Path,
        (*autograder.checks.__path__, *coursekit.checking.__path__, *coursekit.scoring.__path__),
    )
    code = [path.read_text("utf-8") for folder in engine for path in sorted(folder.glob("*.py"))]
    course = assignment.course
    return digest(assignment.sources, book_sections(course), book_url(course), code)


def _visible_checks(assignment: Assignment, seed: int) -> bytes:
    """Return the content of A.checks.json, or b"" if there is no function or scored exercise.

    It is slow to make, so the released one is reused while it is up to date.
    """
    course, name, stamp = assignment.course, assignment.name, made_from(assignment)
    with suppress(FileNotFoundError, ValueError, KeyError):
        stored = (course.released(name) / file_name(name)).read_bytes()
        if json.loads(stored)["made_from"] == stamp:
            return stored
    if not (assignment.exercises or assignment.scored):
        return b""
    keys, libraries = AnswerKey(assignment, seed).exercises, assignment.settings.libraries
    checks = json.loads(visible.visible_checks(keys, book_url(course), stamp, libraries))
    checks |= other_parts(assignment, scored_keys(assignment, seed))
    return json.dumps(checks, separators=(",", ":")).encode() + b"\n"


def _on_other_files(assignment: Assignment) -> list[str]:
    """Return notes for the instructor on which of the other files are released, and which not."""
    course = assignment.course
    notes: list[str] = []
    if assignment.support_files:
        notes.append(f"Students also get {listed(p.as_posix() for p in assignment.support_files)}.")
    masters = {master.name for master in assignment.masters}
    left_out = [f"{one}.ipynb" for one in course.notebooks(assignment.name) if one not in masters]
    left_out += [
        path.name
        for path in sorted(assignment.folder.iterdir())
        if path.is_file() and is_stray(name := Path(path.name))
        if name not in assignment.support_files and path.name != ".DS_Store"
    ]
    if left_out:
        notes.append(f"Neither released nor graded, as a copy or a draft: {listed(left_out)}.")
    has_private_files = assignment.has_checks or assignment.hidden_files or assignment.stubs
    if has_private_files and not course.setting("GenerateAssignment", "exporter_class", ""):
        notes.append(
            "nbgrader's own Generate would copy this assignment's private files as they are. To "
            f"have it run this command, add to {CONFIG_FILE}: "
            'c.GenerateAssignment.exporter_class = "autograder.cli.handover.Release"'
        )
    return notes
