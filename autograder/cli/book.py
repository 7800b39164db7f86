"""The command that builds the book."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseOption, say, warn
from autograder.course import Course
from autograder.errors import CourseError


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
    course: CourseOption = Path(),
) -> None:
    """Build the book into _build/html, from its stored results."""
    from autograder.publishing.book.building import build_site, store_results, verify_results

    if verify and (execute or with_solutions):
        raise CourseError("--verify writes nothing. Use it without --execute and --with-solutions.")
    if chapter and not (execute or verify):
        raise CourseError("--chapter chooses what to run. Add --execute or --verify.")
    opened = Course.open(course)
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
    say(f"Open {build_site(opened, with_solutions=with_solutions) / 'index.html'}")
