"""Whose code is running, and where in it."""

import dis
import sysconfig
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType

import numpy as np

_LIBRARIES = (
    "<frozen",
    sysconfig.get_path("stdlib"),
    str(Path(dis.__file__).parent),  # in a browser, the standard library is a zip elsewhere
    str(Path(np.__file__).parents[1]),
    str(Path(__file__).parents[1]),
)


@cache
def is_students(filename: str) -> bool:
    """Whether code from this file is the student's, and neither a library's nor the kit's."""
    return not (filename.startswith(_LIBRARIES) or "-packages" in filename)


def is_students_frame(frame: FrameType) -> bool:
    """Whether a frame runs the student's code.

    Code from `exec` has no file, and nor has what Python writes for a named tuple or a dataclass.
    It belongs to the module in whose names it runs.
    """
    filename = frame.f_code.co_filename
    if filename != "<string>":
        return is_students(filename)
    if str(frame.f_globals.get("__name__")).startswith("namedtuple_"):
        return False
    return is_students(str(frame.f_globals.get("__file__")))


def name_of(code: CodeType) -> str:
    """Return the qualified name of a function, or of the outer one if it is nested."""
    return code.co_qualname.partition(".<locals>")[0]


def place_of(code: CodeType, line: int) -> str:
    """Return the words for a line of code, such as "line 3 of its cell" or "line 3 of knn.py".

    A cell's number is left out, since no screen shows it.
    """
    if code.co_filename == "<your script>":
        return f"line {line} of your script"
    path = Path(code.co_filename)
    is_module = path.suffix == ".py" and path.stem.isidentifier()  # a kernel's are numbered
    return f"line {line} of {path.name if is_module else 'its cell'}"


@lru_cache(maxsize=256)
def loop_start(code: CodeType, target: int) -> int:
    """Return the offset in the bytecode at which the loop that jumps back to `target` begins.

    `continue` goes to the test of a `while`, but the end of its body repeats the test and goes
    past it. Both are one loop.
    """
    lines = {i.offset: i.positions.lineno or 0 for i in dis.get_instructions(code) if i.positions}
    for jump in dis.get_instructions(code):
        if "BACKWARD" in jump.opname and jump.argval == target:
            line = lines[jump.offset]
            if 0 < line < lines[target]:
                return min(offset for offset in lines if lines[offset] == line)
    return target
