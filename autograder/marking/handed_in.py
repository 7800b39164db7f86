"""Doubts that come from which files a student handed in, or left out, beside the notebook."""

from pathlib import PurePosixPath

from autograder.marking.doubts import Doubt, not_handed_in
from autograder.marking.suspects import Suspects
from autograder.submission.beside import Beside


def passed_on_an_old_file(test: str, beside: Beside) -> Doubt | None:
    """Return a doubt if the code of a `test`, whose answer crashed, names a handed-in file."""
    for name in _own_files(beside):
        if PurePosixPath(name).name in test:
            return Doubt(f"stops with an error, yet its test passes on the handed-in '{name}'.")
    return None


def tripped_over_an_old_file(suspects: Suspects, beside: Beside) -> Doubt | None:
    """Return a doubt if code failed to make a file or folder because it was handed in too."""
    errors = [crash.message for crash in suspects.crashes if "FileExistsError" in crash.types]
    for name in _own_files(beside):
        places = [name, *map(str, PurePosixPath(name).parents)]
        if any(f"'{place}'" in error for place in places for error in errors):
            return Doubt("could not make a file or folder, because one of that name was handed in.")
    return None


def left_out_a_module(beside: Beside, *, fails_as_released: bool) -> Doubt | None:
    """Return the doubt for a part that went wrong, if a module to complete was not handed in.

    That is one with stubs. For a part that `fails_as_released`, in the master's own run, it is any
    module that students may edit, since the instructor may have written its stubs by hand.
    """
    missing = beside.missing if fails_as_released else beside.missing_stubs
    return not_handed_in(missing) if missing else None


def _own_files(beside: Beside) -> list[str]:
    """Return the names of the handed-in files that are neither code nor a notebook."""
    return [name for name in beside.files if not name.endswith((".py", ".ipynb"))]
