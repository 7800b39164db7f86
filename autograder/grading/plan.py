"""Who needs grading, and the grading itself. Nothing here writes a record."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import autograder
import coursekit
from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.grader import Graded, Job, needing_review
from autograder.grading.pool import Setting, grade_all
from autograder.lms.store import Submission
from autograder.master import Master, load_master, load_released, nbgrader_fields
from autograder.records.database import connect
from autograder.records.reading import State, read_states
from autograder.records.settlements import Settlement, read_settlements
from autograder.records.work import digest, work_digest
from autograder.results import Result
from autograder.sandbox.box import Options, SandboxFailure
from autograder.sandbox.inspection import find_gaps
from autograder.sections import book_sections, book_url


@dataclass(frozen=True)
class Entry:
    submission: Submission
    work: str
    inputs: str  # a digest of everything that decides the result
    before: State | None
    settlement: Settlement | None

    @property
    def changed(self) -> bool:
        return self.before is None or self.before.inputs != self.inputs


def prepare(course: Course, assignment: str, *, unconfined: bool) -> tuple[Setting, Master]:
    master, options = load_master(course, assignment), Options()
    given = {nbgrader_fields(c).get("grade_id") for c in load_released(course, assignment)["cells"]}
    wanted = {nbgrader_fields(c).get("grade_id") for c in master.notebook["cells"]}
    if differing := sorted(filter(None, given ^ wanted)):
        raise CourseError(
            f"The master of {assignment} and its release differ in the cells {differing}. "
            f"Undo that change, or run 'autograder release {assignment}'."
        )
    if not unconfined:
        require_confinement(course, assignment, options)
    return Setting(course, assignment, course.seed(), options), master


def require_confinement(course: Course, assignment: str, options: Options) -> None:
    try:
        gaps = find_gaps(course.root, course.solutions(assignment) / f"{assignment}.ipynb", options)
    except SandboxFailure as failure:
        raise CourseError(f"Nothing was graded: {failure}.") from None
    if gaps:
        raise CourseError(
            f"This system cannot confine students' code, which could: {'; '.join(gaps)}. "
            "Use Linux 5.13 or later with Landlock and libseccomp, or accept the risk with "
            "--unconfined."
        )


def make_plan(setting: Setting, master: Master, submissions: Sequence[Submission]) -> list[Entry]:
    with connect(setting.course) as database:
        states = read_states(database, master.name)
        settlements = read_settlements(database, master.name)
    checks = _checks_digest(setting, master)
    entries = []
    for one in submissions:
        work = work_digest(one.folder, one.problem)
        settlement = settlements.get(one.student)
        if settlement and settlement.work != work:
            settlement = None
        inputs = digest(checks, work, settlement, one.notes, one.name, one.email, one.submitted_at)
        entries.append(Entry(one, work, inputs, states.get(one.student), settlement))
    return entries


def carry_out(
    setting: Setting, master: Master, entries: Sequence[Entry], workers: int
) -> Iterator[tuple[Entry, Graded]]:
    jobs = []
    for entry in entries:
        one, settlement = entry.submission, entry.settlement
        chosen = settlement.file if settlement else None
        job = Job(one.student, one.folder or Path(), (*one.notes,), chosen)
        if settlement and settlement.mark is not None:
            notes = ("The instructor gave this mark by hand.", *one.notes)
            result = Result(
                one.student, "graded", master.max_score, notes, given_mark=settlement.mark
            )
            yield entry, Graded(result, json.dumps(load_released(setting.course, master.name)))
        elif one.problem:
            yield entry, needing_review(master, job, one.problem)
        elif one.folder is None:
            yield entry, Graded(Result(one.student, "missing", master.max_score, job.notes))
        else:
            jobs.append(job)
    by_student = {entry.submission.student: entry for entry in entries}
    for graded in grade_all(setting, jobs, workers):
        yield by_student[graded.result.student], graded


def _checks_digest(setting: Setting, master: Master) -> str:
    course = setting.course
    code = (course.solutions(master.name), *map(Path, (*autograder.__path__, *coursekit.__path__)))
    return digest(
        [path.read_bytes() for folder in code for path in sorted(folder.rglob("*.py"))],
        master.notebook,
        load_released(course, master.name),
        book_sections(course),
        book_url(course),
        setting.seed,
        setting.options,
    )
