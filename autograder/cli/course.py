"""The commands that prepare a course and build its book."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import (
    AssignmentArgument,
    AssignmentsArgument,
    CourseOption,
    open_course,
    say,
    warn,
)
from autograder.course import Course
from autograder.errors import CourseError
from autograder.wording import listed, with_number

_BOOK_PORT = 8642  # always the same, since a browser keeps a reader's work by the site's address


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    empty: Annotated[bool, typer.Option("--empty", help="With no assignment and no book.")] = False,
    earlier: Annotated[
        Path | None,
        typer.Option("--from", metavar="OLD", help="Copy your own course, without its students."),
    ] = None,
) -> None:
    """Copy the whole course into a folder of your own, or start an empty one or a new class."""
    from autograder.files import close_to_others
    from autograder.publishing.new_course import new_course
    from autograder.publishing.next_class import next_class

    if earlier and empty:
        raise CourseError("Give --from or --empty, not both.")
    if earlier:
        made, left = next_class(Course.open(earlier), folder)
    else:
        made, left = new_course(folder, empty=empty), []
    close_to_others(made.source_root)
    say(f"The course is in {made.root}. Keep it private: it holds the solutions.")
    if left:
        say(f"Not copied, as they may hold students' data: {', '.join(left)}")
    if earlier:
        say("It has no student and no due date, and draws a new seed when it first grades.")
    if empty:
        say("In that folder, start an assignment with: autograder new NAME")


def new(assignment: AssignmentArgument, course: CourseOption = Path()) -> None:
    """Start an assignment, from a small master that works as it stands."""
    from autograder.publishing.new_assignment import new_assignment

    say(f"Wrote {new_assignment(Course.open(course), assignment)}")
    say(f"Edit it in JupyterLab, then run: autograder release {shlex.quote(assignment)}")


def data(course: CourseOption = Path()) -> None:
    """Download and verify CIFAR-10 and MNIST."""
    from coursekit.downloads import CIFAR10, MNIST, DataError, ensure

    problems = []
    for data_set in CIFAR10, MNIST:
        try:
            paths = [ensure(data_set, name) for name in data_set.files]
            say(f"{data_set.name} is complete in {paths[0].parent}")
        except DataError as error:
            problems.append(str(error))
    if problems:
        raise CourseError("\n\n".join(problems))


def release(
    assignment: AssignmentsArgument = None,
    kit: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="Also pack all that a student needs.")
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """Write the students' notebooks to the release folder, and enter them in the gradebook."""
    from autograder.gradebook.private import locked
    from autograder.publishing.gate.inspection import Gate
    from autograder.publishing.kit import write_kit
    from autograder.publishing.release import prepare, publish
    from autograder.publishing.release_folder import withdraw_orphans

    opened = open_course(course, kit=kit)
    names = [assignment] if assignment else opened.assignments
    with locked(opened):
        gate = Gate(opened)
        prepared = {name: prepare(opened, name, gate) for name in names}
        for name, one in prepared.items():
            say("\n  ".join([f"Released {opened.released(name)}", *publish(one)]))
        for note in [] if assignment else withdraw_orphans(opened):
            say(note)
    if kit:
        write_kit(opened, names, kit, gate)
        say(f"The students' kit is {kit}, with {listed(names, len(names)) or 'no assignment'}.")


def audit(
    assignment: AssignmentsArgument = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many sets of inputs to try.")] = 3,
    exercise: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this one. May be repeated.")
    ] = None,
    causes: Annotated[
        bool,
        typer.Option("--causes", help="Try every mutant, and list the causes that it is told."),
    ] = False,
    course: CourseOption = Path(),
) -> None:
    """Prove the checks: right answers pass, wrong ones fail and are named."""
    from autograder.audit import assignment as auditing

    opened = open_course(course)
    if exercise and not assignment:
        raise CourseError("--exercise needs the assignment's name.")
    problems = 0
    for name in [assignment] if assignment else opened.assignments:
        problems += 0 if exercise else _audit_test_cells(opened, name)
        done = []
        for one in auditing.audit(opened, name, seeds, exercise or (), reads_every_mutant=causes):
            done.append(one)
            verdict = "FAILED" if one.problems else "clean"
            tried = _counts(mistake=one.mistakes, mutant=one.mutants, slip=one.slips)
            say(f"{verdict:6}  {one.name}: {tried}")
            for label, reason in one.harmless.items():
                say(f"          harmless: {label}: {reason}")
            for label, findings in one.told if causes else ():
                for finding in findings:
                    say(f"          {label} is told '{finding.id}': {finding.text}")
            for problem in one.problems:
                say(f"          PROBLEM: {problem}")
        if not done:
            continue
        found = sum(len(one.problems) for one in done)
        tried = _counts(
            exercise=len(done),
            mistake=sum(one.mistakes for one in done),
            mutant=sum(one.mutants for one in done),
        )
        harmless = sum(len(one.harmless) for one in done)
        say(
            f"{name}: {tried} ({harmless} harmless), "
            f"{with_number(seeds, 'seed')}: {with_number(found, 'problem')}"
        )
        problems += found
    raise typer.Exit(1 if problems else 0)


def _counts(**numbers: int) -> str:
    """Return each noun after its number, as in '1 mistake, 2 slips'."""
    return ", ".join(with_number(number, noun) for noun, number in numbers.items())


def _audit_test_cells(course: Course, name: str) -> int:
    """Print the audit of each notebook's ordinary test cells, and count its problems."""
    from autograder.assignment.loading import load_assignment
    from autograder.audit.cells import audit_cells

    problems = 0
    for one in audit_cells(load_assignment(course, name)):
        verdict = "FAILED" if one.problems else "weak" if one.survivors else "clean"
        tried = f"{with_number(one.tests, 'test cell')}, {with_number(one.mutants, 'mutant')}"
        passing = with_number(len(one.survivors), "passes", "pass")
        say(f"{verdict:6}  {name}/{one.name}.ipynb: {tried}, of which {passing} every test")
        for score in one.scores:
            say(f"          {score}")
        for problem in one.problems:
            say(f"          PROBLEM: {problem}")
        for survivor in one.survivors:
            say(f"          survives: {survivor}")
        problems += len(one.problems)
    return problems


def book(
    execute: Annotated[
        bool, typer.Option("--execute", help="First run the chapters and store their results.")
    ] = False,
    verify: Annotated[
        bool,
        typer.Option(
            "--verify",
            help="Only run the chapters, and exit 1 if a stored number is no longer true.",
        ),
    ] = False,
    chapter: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Execute or verify this chapter only. May be repeated."),
    ] = None,
    with_solutions: Annotated[
        bool, typer.Option("--with-solutions", help="Add the assignments' worked solutions.")
    ] = False,
    serve: Annotated[
        bool,
        typer.Option("--serve", help="Then serve the site on this computer, so that it runs code."),
    ] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help=f"Default: {_BOOK_PORT}.")
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """Build the book into _build/html, from its stored results."""
    from autograder.publishing.book.building import store_results, verify_results
    from autograder.publishing.book.serving import SiteServer

    if verify and (execute or with_solutions):
        raise CourseError("--verify writes nothing. Use it without --execute and --with-solutions.")
    if verify and serve:
        raise CourseError("--verify builds no site. Use it without --serve.")
    if port is not None and not serve:
        raise CourseError("--port says where to serve the site. Add --serve.")
    if chapter and not (execute or verify):
        raise CourseError("--chapter chooses what to run. Add --execute or --verify.")
    opened = open_course(course)
    if verify:
        found = verify_results(opened, chapter or (), warn)
        for difference in found:
            say(difference)
        if found:
            say("Run 'autograder book --execute', and reread the prose around these numbers.")
            raise typer.Exit(1)
        say("The stored numbers are true.")
        return
    if execute:
        store_results(opened, chapter or (), warn)
    if not serve:
        say(f"Open {_build_book(opened, with_solutions) / 'index.html'}")
        warn("From a folder it is for reading. To answer in its pages, add --serve.")
        return
    # The port is taken first, so that nobody waits for a build only to hear that it is in use.
    with SiteServer(
        opened.root / "_build" / "html", _BOOK_PORT if port is None else port
    ) as server:
        _build_book(opened, with_solutions)
        say(f"Open {server.address} in a browser. Ctrl+C ends the server.")
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def _build_book(course: Course, with_solutions: bool) -> Path:
    from autograder.publishing.book.assignments import assignments_with_pages
    from autograder.publishing.book.building import build_site
    from autograder.publishing.book.live.runtime import cached_runtime, fetch_runtime

    if assignments_with_pages(course) and not cached_runtime().is_dir():
        warn("Fetching Python for the assignments' pages. That is 14 MB, and is done once.")
        try:
            fetch_runtime()
        except CourseError as error:
            warn(f"The pages will be for reading only, as Python could not be fetched: {error}")
    return build_site(course, with_solutions=with_solutions)


COMMANDS = [init, new, data, release, audit, book]
