"""Running one request against the definitions in a namespace."""

import ast
import io
import linecache
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from coursekit.checking.cases import Crash, Outcome, Request
from coursekit.checking.chance import seed_everything
from coursekit.checking.inputs import decode, snapshot
from coursekit.checking.places import is_students, name_of, place_of
from coursekit.checking.rules import CHANGES_ARGUMENTS, HUGE_TEMPORARY, Rules
from coursekit.checking.values import dtype_of, plain, readable
from coursekit.checking.watching import Enough, Watcher

_CALLER = "<check>"
_NO_GPU = re.compile(r"not compiled with CUDA|NVIDIA driver|No CUDA GPUs|support for mps devices")


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def silence() -> Iterator[None]:
    """Printing and warnings cost nothing, but nbgrader gives zero for anything on stderr."""
    sink: Any = _Discard()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
        yield


def run(namespace: dict[str, Any], request: Request, rules: Rules) -> Outcome:
    with silence():
        outcome = _attempt(namespace, request, rules, nullcontext())
        if outcome.crash and _NO_GPU.search(outcome.crash.message):
            from coursekit.checking.torch_modes import OnTheCpu

            outcome = _attempt(namespace, request, rules, OnTheCpu())
    return outcome


def crash_of(error: BaseException) -> Crash:
    types = tuple(kind.__name__ for kind in type(error).__mro__[:-2])
    if isinstance(error, RuntimeError) and "can't allocate memory" in str(error):
        types = ("MemoryError", *types)  # torch's way of saying it
    message = traceback.format_exception_only(error)[0].partition(": ")[2].strip()
    if "Traceback (most recent call last)" in message:  # scikit-learn's, when every fit fails
        message = message.splitlines()[-1]
    message = readable(message, 400)
    own = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_students(frame.f_code.co_filename) and frame.f_code.co_filename != _CALLER
    ]
    if not own:
        return Crash(types, message)
    code, line = own[-1]
    source = readable(linecache.getline(code.co_filename, line).strip(), 200)
    return Crash(types, message, place_of(code, line), source, name_of(code))


def _attempt(namespace: dict[str, Any], request: Request, rules: Rules, device: Any) -> Outcome:
    inputs = {name: decode(data) for name, data in request.inputs.items()}
    before = snapshot(inputs)
    scope = namespace | inputs
    statements, last_line = _compile(request.code)
    watcher = Watcher(rules, list(inputs.values()), request.probe)

    def call() -> Any:
        exec(statements, scope)
        return eval(last_line, scope)

    seed_everything()
    value, dtype, crash = None, "", None
    try:
        with device, np.errstate(all="warn", under="ignore"):  # whatever `np.seterr` has set before
            result = watcher.run(call)
        if not request.probe:
            value, dtype = plain(result), dtype_of(result)
        changed = [was[0] for was, now in zip(before, snapshot(inputs), strict=True) if was != now]
        if changed:
            watcher.breaches[CHANGES_ARGUMENTS] = f"After the call, `{changed[0]}` has changed."
    except Enough:
        pass
    except (Exception, SystemExit) as error:
        crash = crash_of(error)
        if request.probe and rules.max_temporary and "MemoryError" in crash.types:
            watcher.breaches[HUGE_TEMPORARY] = "On a larger input it runs out of memory."
    return Outcome(value, dtype, crash, watcher.breaches)


@lru_cache(maxsize=512)
def _compile(code: str) -> tuple[CodeType, CodeType]:
    module = ast.parse(code)
    last = module.body.pop()
    if not isinstance(last, ast.Expr):
        raise ValueError(f"The code of a check must end in an expression: {code}")
    return compile(module, _CALLER, "exec"), compile(ast.Expression(last.value), _CALLER, "eval")
