"""Running one request against the definitions in a namespace."""

import ast
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import lru_cache, partial
from types import CodeType
from typing import Any

import numpy as np

from coursekit.checking.cases import Crash, Outcome, Request
from coursekit.checking.chance import seed_everything
from coursekit.checking.crashes import CALLER, crash_of
from coursekit.checking.inputs import decode, snapshot
from coursekit.checking.long_probes import loop_breaches
from coursekit.checking.rules import CHANGES_ARGUMENTS, HUGE_TEMPORARY, Rules
from coursekit.checking.values import dtype_of, plain, readable
from coursekit.checking.watching import Enough, Watcher

_PRINTED_CHARACTERS, _PRINTED_LINES = 600, 12
_NO_GPU = re.compile(r"not compiled with CUDA|NVIDIA driver|No CUDA GPUs|support for mps devices")


class _Printed(io.TextIOBase):
    """Keeps the start of what is written to it."""

    _start = ""

    def write(self, text: str) -> int:
        if len(self._start) <= _PRINTED_CHARACTERS:
            self._start += text[: _PRINTED_CHARACTERS + 1]
        return len(text)

    def text(self) -> str:
        lines = readable(self._start, _PRINTED_CHARACTERS).rstrip().split("\n")
        if len(lines) > _PRINTED_LINES:
            lines[_PRINTED_LINES:] = ["…"]
        return "\n".join(lines)


@contextmanager
def silence() -> Iterator[_Printed]:
    """Catch what the block prints and ignore its warnings, and yield the start of that text.

    Printing and warnings cost nothing here, but nbgrader gives zero for anything on stderr.
    """
    sink: Any = _Printed()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
        yield sink


def run(namespace: dict[str, Any], request: Request, rules: Rules) -> Outcome:
    """Run a request on the answer in `namespace`, watch the `rules`, and return the outcome.

    An answer that asks for a GPU is run again on the CPU.
    """
    attempt = _attempt_long if request.long else partial(_attempt, rules=rules)
    with silence() as printed:
        outcome = attempt(namespace, request, device=nullcontext())
    if outcome.crash and needs_gpu(outcome.crash):
        from coursekit.checking.torch_modes import OnTheCpu

        with silence() as printed:
            outcome = attempt(namespace, request, device=OnTheCpu())
    return replace(outcome, printed=text) if (text := printed.text()) else outcome


def needs_gpu(crash: Crash) -> bool:
    return bool(_NO_GPU.search(crash.message))


def result_of(namespace: dict[str, Any], request: Request) -> Outcome:
    """Run a request on the course's own code. No rule is watched, and a crash is not located."""
    scope = namespace | {name: decode(data) for name, data in request.inputs.items()}
    statements, last_line = _compile(request.code)
    seed_everything()
    try:
        with silence(), np.errstate(all="ignore"):
            exec(statements, scope)
            result = eval(last_line, scope)
            return Outcome(plain(result), dtype_of(result))
    except Exception as error:
        return Outcome(crash=crash_of(error, located=False))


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
        with device, np.errstate():  # an answer's `np.seterr` ends with the call
            result = watcher.run(call, (namespace, scope))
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


def _attempt_long(namespace: dict[str, Any], request: Request, device: Any) -> Outcome:
    """Run a long probe, and return an outcome that holds only a loop or a crash."""
    statements, last_line = _compile(request.code)

    def call(inputs: dict[str, Any]) -> None:  # the result is dropped, so it counts as a temporary
        scope = namespace | inputs
        exec(statements, scope)
        eval(last_line, scope)

    seed_everything()
    try:
        with device, np.errstate():
            return Outcome(breaches=loop_breaches(call, request.inputs))
    except (Exception, SystemExit) as error:
        return Outcome(crash=crash_of(error))


@lru_cache(maxsize=512)
def _compile(code: str) -> tuple[CodeType, CodeType]:
    module = ast.parse(code)
    last = module.body.pop()
    if not isinstance(last, ast.Expr):
        raise ValueError(f"The code of a check must end in an expression: {code}")
    return compile(module, CALLER, "exec"), compile(ast.Expression(last.value), CALLER, "eval")
