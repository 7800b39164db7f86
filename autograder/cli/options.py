"""What the commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

CourseOption = Annotated[
    Path, typer.Option("--course", metavar="DIR", help="The course folder.", show_default=False)
]
AssignmentArgument = Annotated[str, typer.Argument(metavar="A", help="The assignment's name.")]
AssignmentsArgument = Annotated[
    str | None, typer.Argument(metavar="[A]", help="One assignment. Default: all.")
]


def say(text: str) -> None:
    print(_harmless(text), flush=True)


def warn(text: str) -> None:
    print(_harmless(text), file=sys.stderr, flush=True)


def _harmless(text: str) -> str:
    from coursekit.checking.values import readable

    return readable(text, len(text))
