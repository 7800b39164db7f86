"""The command line. It parses and prints; each command imports what it needs when it runs."""

import sys

import typer

from autograder.cli import book, course, grading, lms
from autograder.cli.options import warn
from autograder.errors import CourseError

app = typer.Typer(
    help="Release, grade and publish the classification course.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (*course.COMMANDS, *grading.COMMANDS, *lms.COMMANDS, book.book):
    app.command()(command)


def main() -> None:
    try:
        app()
    except (CourseError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(2)
