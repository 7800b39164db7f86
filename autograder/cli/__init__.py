"""The command line. It parses and prints; each command imports what it needs when it runs."""

import io
import os
import sys
from typing import Annotated, Any

import typer

from autograder.cli import course, desk, exam, grading, lms, similar
from autograder.cli.options import say, warn
from autograder.errors import CourseError
from autograder.garbage import collect_seldom

app = typer.Typer(
    help="Release, grade and publish the classification course.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: list[Any] = [
    *course.COMMANDS,
    *grading.COMMANDS,
    *desk.COMMANDS,
    *lms.COMMANDS,
    *similar.COMMANDS,
    *exam.COMMANDS,
]
for command in COMMANDS:
    app.command()(command)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        say(f"autograder {version('classification-course')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Take the options that stand before a command's name."""


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        # Folders bear students' names, which must be spelled the same under every locale.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name in any script, on any terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_seldom()
    try:
        app()
    except (CourseError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(2)
