"""The commands that grade."""

import getpass
import json
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from autograder.cli.options import (
    AssignmentArgument,
    CourseOption,
    keep_to_staff,
    open_course,
    say,
    warn,
)
from autograder.course import Course
from autograder.errors import CourseError
from autograder.wording import listed, with_number

if TYPE_CHECKING:  # it brings NumPy, which the other commands need not wait for
    from autograder.results import Result

T = TypeVar("T")
_MOST_TOLD_APART = 3  # students who need review for one reason

UnconfinedOption = Annotated[
    bool, typer.Option("--unconfined", help="Go on where students' code cannot be confined.")
]


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A notebook, a script or a zip.")],
    assignment: Annotated[
        str | None, typer.Option(metavar="A", help="Default: the one that the file answers.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    course: CourseOption = Path(),
) -> None:
    """Give full feedback on your own file. Records nothing; exits 1 below full marks."""
    from autograder.workflows.check import check_file

    opened = open_course(course)
    _warn_if_unconfined(opened)
    result = check_file(opened, file, assignment)
    if as_json:
        print(json.dumps(result.as_json(), indent=2))
    else:
        for note in result.notes:
            say(note)
        for name, exercise in result.exercises.items():
            status = exercise.status.replace("_", " ")
            say(f"{exercise.score:5g} / {exercise.max_score:<3g} {name}: {status}")
            if exercise.status != "not_attempted" and exercise.message:
                say(indent(exercise.message, " " * 12) + "\n")
        if result.exercises:
            automatic = sum(exercise.max_score for exercise in result.exercises.values())
            say(f"{result.automatic_score:g} of {automatic:g} automatic marks.")
    statuses = {exercise.status for exercise in result.exercises.values()}
    raise typer.Exit(0 if statuses == {"passed"} else 1)


def grade(
    assignment: AssignmentArgument,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="An LMS zip, or a folder of STUDENT/ or STUDENT.ipynb. Default: submitted/.",
        ),
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="The class list, to know who is missing.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Default: one for each core, as memory allows."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show whose marks would move, and record nothing.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Grade those whose work and checks are unchanged too.")
    ] = False,
    insist: Annotated[
        bool,
        typer.Option("--insist", help="Let the download count, though it seems wrong or old."),
    ] = False,
    unconfined: UnconfinedOption = False,
    course: CourseOption = Path(),
    undo: Annotated[
        bool, typer.Option("--undo", help="Undo the last run. People's marks are kept.")
    ] = False,
    student: Annotated[
        list[str] | None,
        typer.Option("--student", metavar="STUDENT", help="Only this one. May be repeated."),
    ] = None,
) -> None:
    """Take submissions in, grade them, record the grades and write feedback."""
    from autograder.classlist.selection import only
    from autograder.gradebook.attempts import read_class_list, submissions
    from autograder.gradebook.grades import some_of
    from autograder.gradebook.outputs import refuse_own_output
    from autograder.gradebook.private import locked, spare_copy
    from autograder.gradebook.rollback import before_grading
    from autograder.lms.collecting import collect
    from autograder.marking.pool import usual_jobs
    from autograder.workflows.grade import grade_class
    from autograder.workflows.plan import prepare, removed_work
    from autograder.workflows.preview import preview

    opened = open_course(course)
    if undo:
        if paths or roster or dry_run or force or student:
            raise CourseError("Give --undo with nothing but the assignment's name.")
        return _undo_grade(opened, assignment)
    refuse_own_output(opened, *paths or [])
    with locked(opened):
        setup, loaded = prepare(opened, assignment, unconfined=unconfined)
        class_list = read_class_list(opened, assignment)
        if unconfined:
            _warn_if_unconfined(opened)
        if not dry_run:
            if loss := before_grading(opened, force=force and not student):
                warn(loss)
            keep_to_staff(opened, *paths or [], roster)
        with spare_copy(opened) if dry_run else nullcontext(opened) as store:
            notebooks = [master.name for master in loaded.masters]
            for message in collect(
                store, assignment, paths or [], roster, notebooks, answering=loaded, insist=insist
            ):
                say(message)
            if not (found := submissions(store, assignment)):
                raise CourseError(f"Nothing is handed in for {assignment}. Give a download's path.")
            found += removed_work(loaded, found)
            if student:
                found = only(found, student)
            if dry_run:
                moves = preview(setup, loaded, found, jobs or usual_jobs(loaded), _progress, force)
                for move in moves:
                    say(f"{move.student}: {move.before} -> {move.after}")
                    for reason in move.reasons:
                        say(f"    {reason}")
                say(f"{len(moves)} of {len(found)} would change. Nothing was recorded.")
                return
            try:
                workers = jobs or usual_jobs(loaded)
                summary = grade_class(
                    setup, loaded, found, workers, _progress, force, class_list=class_list
                )
            except KeyboardInterrupt:
                warn("Stopped. What is recorded is kept: run the command again to finish.")
                raise
    for doubt in summary.doubts:
        warn(f"Flagged for a second look: {doubt}.")
    for lapsed in summary.lapsed:
        warn(f"{lapsed} has other work now, so your settlement no longer holds.")
    if summary.moved:
        say(f"Of the marks on record, {len(summary.moved)} changed: {some_of(summary.moved)}.")
        say(f"To go back: autograder grade {assignment} --undo")
    if summary.backup:
        say(f"The gradebook as it was before is {summary.backup}")
    say(f"{summary.graded_now} worked on now, {summary.unchanged} unchanged.")
    _sum_up(opened, assignment, {one.student for one in found})


def _undo_grade(course: Course, assignment: str) -> None:
    from autograder.assignment.loading import load_assignment
    from autograder.gradebook.grades import some_of
    from autograder.gradebook.private import locked
    from autograder.workflows.grade import undo_grade

    with locked(course):
        undone = undo_grade(load_assignment(course, assignment), getpass.getuser())
    say(f"The last grading is undone for {undone.went_back}. Marks given since are kept.")
    if undone.moved:
        say(f"Of the marks on record, {len(undone.moved)} changed: {some_of(undone.moved)}.")
    if undone.settled_since:
        warn(f"Settled since, and so left as they are: {some_of(undone.settled_since)}.")
    if undone.is_outdated:
        warn(
            f"{course.solutions(assignment)} is not as it was for these marks. Put it back or mend "
            f"it, then run 'autograder release {assignment}' and 'autograder grade {assignment}'."
        )


def settle(
    assignment: AssignmentArgument,
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="An id, login or email.")],
    file: Annotated[
        str | None, typer.Option(metavar="NAME", help="Grade this one of the student's files.")
    ] = None,
    mark: Annotated[float | None, typer.Option(metavar="N", help="Give this total.")] = None,
    unconfined: UnconfinedOption = False,
    course: CourseOption = Path(),
    accept: Annotated[bool, typer.Option("--accept", help="Let the marks stand.")] = False,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why. With --mark, the student reads it.")
    ] = "",
    marker: Annotated[str, typer.Option(hidden=True)] = "",  # these two are the desk's
    undo_last: Annotated[bool, typer.Option("--undo-last", hidden=True)] = False,
) -> None:
    """Settle a case that needs review, or change a total. With no option, undo that."""
    from autograder.gradebook.private import locked
    from autograder.workflows import settle as settling
    from autograder.workflows.grade import grade_class
    from autograder.workflows.plan import prepare

    if file is not None and mark is not None:
        raise CourseError("Give --file or --mark, not both.")
    if accept and (file is not None or mark is not None):
        raise CourseError("Give --accept without --file or --mark.")
    opened = open_course(course)
    with locked(opened):
        setup, loaded = prepare(opened, assignment, unconfined=unconfined or mark is not None)
        submission, who = settling.find_submission(loaded, student), marker or getpass.getuser()
        if undo_last:
            settling.undo_decision(loaded, submission.student, who)
        decision = settling.Decision(who, file, mark, accept, reason)
        if undo_last or settling.settle(loaded, submission, decision):
            grade_class(setup, loaded, [submission], 1)
    if file is None and mark is None and not (accept or undo_last):
        say(f"With no option given, any earlier decision on {submission.student} is taken back.")
    _sum_up(opened, assignment, {submission.student})


def _warn_if_unconfined(course: Course) -> None:
    from autograder.workflows.plan import unconfined_warning

    if warning := unconfined_warning(course):
        warn(warning)


def _progress(items: Iterable[T], total: int) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, "Grading", total, console=Console(stderr=True), refresh_per_second=2)


def _say_who_needs_review(results: Iterable["Result"]) -> None:
    """Warn of each result that needs review, with its reason.

    Those who share a reason, as a whole class can, are named together.
    """
    by_reason: dict[str, list[Result]] = {}
    for result in results:
        if result.status == "needs_review":
            by_reason.setdefault(result.notes[0], []).append(result)
    for reason, group in by_reason.items():
        if len(group) > _MOST_TOLD_APART:
            warn(f"{listed(result.student for result in group)} need review: {reason}")
            continue
        for result in group:
            warn(f"{result.student} needs review: {reason}")
            if result.has_provisional_scores:
                most = sum(exercise.max_score for exercise in result.exercises.values())
                warn(f"    So far it has {result.automatic_score:g} of {most:g} automatic marks.")


def _sum_up(course: Course, assignment: str, students: set[str]) -> None:
    """Print how many of these students are graded, their mean, and what is left to do."""
    from autograder.gradebook.deadlines import read_deadline
    from autograder.gradebook.records import read_results

    results = [result for result in read_results(course, assignment) if result.student in students]
    _say_who_needs_review(results)
    counts: Counter[str] = Counter(result.status for result in results)
    line = "{graded} graded, {needs_review} to review, {missing} missing.".format_map(counts)
    if scores := [result.score for result in results if result.score is not None]:
        line += f" Mean so far: {sum(scores) / len(scores):.1f} of {results[0].max_score:g}"
        line += ", before any late penalty." if read_deadline(course, assignment) else "."
    say(f"{line} Feedback is in {course.feedback_root}")
    if counts["needs_review"]:
        can_stand = any(result.has_provisional_scores for result in results)
        others = "--mark N, or --accept" if can_stand else "--mark N"
        say(f"Settle each with: autograder settle {assignment} STUDENT --file NAME (or {others})")
    if unmarked := sum(result.status == "graded" and bool(result.unmarked) for result in results):
        who = with_number(unmarked, "has", "have")
        say(f"{who} written answers to mark: autograder mark {assignment}")


COMMANDS = [check, grade, settle]
