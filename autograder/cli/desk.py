"""The command for marking by people."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import (
    AssignmentArgument,
    CourseOption,
    keep_to_staff,
    open_course,
    say,
    warn,
)
from autograder.errors import CourseError
from autograder.wording import with_number


def mark(
    assignment: AssignmentArgument,
    marker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Give one for each marker. Default: your login."),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Default: 8765, if free.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the links.")] = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the answers as a CSV file instead.")
    ] = None,
    read: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read the marks in such a file.")
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="As for settle, which the desk can run.")
    ] = False,
    course: CourseOption = Path(),
) -> None:
    """Open the marking desk: one question at a time, across the whole class."""
    from autograder.assignment.loading import load_assignment
    from autograder.gradebook.ledger import Ledger
    from autograder.gradebook.records import open_records
    from autograder.reports.feedback_folder import refresh_feedback

    markers = list(dict.fromkeys(name.strip() for name in marker or [getpass.getuser()]))
    if not all(markers):
        raise CourseError("A marker's name cannot be empty.")
    if sheet and read:
        raise CourseError("Give --sheet or --read, not both.")
    if read and len(markers) > 1:
        raise CourseError("With --read, name the one marker who filled in the sheet.")
    loaded = load_assignment(open_course(course, sheet), assignment)
    with open_records(loaded) as records:
        if not records.result_ids():
            raise CourseError(f"Nothing is graded yet. Run 'autograder grade {assignment}' first.")

    if sheet or read:
        from autograder.desk.sheet import read_marks, write_sheet

        if not loaded.manual:
            raise CourseError(f"{assignment} has no manually graded cell, so it has no sheet.")
        with open_records(loaded, write=True) as records:
            ledger = Ledger(records)
            keep_to_staff(loaded.course, sheet, read)
            if sheet:
                say(f"Wrote {with_number(write_sheet(ledger, sheet), 'answer')} to {sheet}.")
                say(f"Fill in score and comment, then: autograder mark {assignment} --read {sheet}")
            elif read:
                changed = read_marks(ledger, read, markers[0])
                answers = (a for id in loaded.manual for a in ledger.answers[id].values())
                left = sum(answer.score is None for answer in answers)
                say(
                    f"Read {with_number(changed, 'new or changed mark')}. "
                    f"{with_number(left, 'answer is', 'answers are')} still unmarked."
                )
        refresh_feedback(loaded.course, assignment)
        return

    import webbrowser
    from threading import Thread

    from autograder.desk.server import serve
    from autograder.files import write_private
    from autograder.pages import template

    # Other users can read a browser's command line, so it is given this file and not the link.
    doorway = loaded.course.root / "reports" / f"{assignment}-desk.html"
    opened: list[Path] = []

    def ready(links: dict[str, str]) -> None:
        say(f"The desk for {assignment} is open. Every mark is saved at once; Ctrl-C closes it.")
        for name, link in links.items():
            say(f"  {name}: {link}")
        if not no_browser:
            page = template("autograder.desk", "page/doorway.html")
            write_private(doorway, page.render(link=links[markers[0]]))
            opened.append(doorway)
            Thread(target=webbrowser.open, args=[doorway.resolve().as_uri()], daemon=True).start()

    try:
        serve(loaded, markers, port, ready, warn, unconfined=unconfined)
    finally:
        for path in opened:  # not that of a desk that was open already
            path.unlink(missing_ok=True)


COMMANDS = [mark]
