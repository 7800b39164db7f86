"""Inside the student's process: define what was sent, run the requests, reply."""

import __future__

import contextlib
import linecache
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import msgspec
import numpy as np
import numpy.random  # NumPy loads it on first use, which each fork would pay for

from autograder.garbage import collect_as_usual
from autograder.sandbox.messages import (
    CellOrder,
    CellReply,
    Code,
    Order,
    Reply,
    decode,
    receive,
    send,
)
from autograder.sandbox.setup import READY
from coursekit.checking.cases import Crash
from coursekit.checking.chance import fix_entropy, seed_everything
from coursekit.checking.running import crash_of, needs_gpu, run, silence
from coursekit.checking.watching import watching_threads
from coursekit.scoring.asking import answer

_LAZY_HINTS = __future__.annotations.compiler_flag  # a hint may name what is not installed


def serve(orders: IO[bytes], replies: IO[bytes]) -> None:
    """Carry out the grader's messages and reply to each, until the stream of orders ends."""
    _import_from_working_folder()
    _restore_retired_names()
    fix_entropy()
    collect_as_usual()
    send(replies, READY)
    with contextlib.suppress(EOFError):
        while True:
            message = decode(receive(orders))
            reply = _run_cell(message) if isinstance(message, CellOrder) else carry_out(message)
            send(replies, msgspec.msgpack.encode(reply))


def _import_from_working_folder() -> None:
    """Put the working folder on the import path, where a notebook's kernel has it.

    That is after the standard library, and before what is installed.
    """
    installed = (i for i, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), str(Path.cwd()))
    sys.dont_write_bytecode = True


def _restore_retired_names() -> None:
    """Give NumPy back `trapz` and `row_stack`, if its version has removed them.

    Students' NumPy, such as Colab's, is often older than the grader's.
    """
    retired = {"trapz": np.trapezoid, "row_stack": np.vstack}
    for name, successor in retired.items():
        vars(np).setdefault(name, successor)


def _run_cell(cell: CellOrder) -> CellReply:
    from autograder.sandbox.shell import run_cell  # IPython is slow to import

    with watching_threads():
        return _predict(cell.question) if cell.question else run_cell(cell)


def _predict(question: bytes) -> CellReply:
    try:
        return CellReply((), False, answer=answer(question, vars(sys.modules["__main__"])))
    except (Exception, SystemExit) as error:
        below_this_line = error.__traceback__ and error.__traceback__.tb_next
        return CellReply((), False, crash_of(error.with_traceback(below_this_line)))


@np.errstate()  # what one answer sets must not reach the next
def carry_out(order: Order) -> Reply:
    """Run an order's definitions and then its requests, and return their outcomes."""
    seed_everything()
    definitions = order.definitions
    if joblib := sys.modules.get("joblib"):  # an exercise's rules are watched in this process
        joblib.parallel_config(backend="threading")
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    references: dict[str, Any] = {"__name__": "reference"}
    _define(definitions.references, references)
    if not order.in_notebook:
        sys.modules["__main__"] = ModuleType("__main__")  # where dataclasses look
    namespace = vars(sys.modules["__main__"])
    namespace |= {name: references[name] for name in definitions.replaced}
    with watching_threads():  # a pool may be made at the top level
        errors = _define(definitions.student, namespace)
    return Reply(tuple(run(namespace, r, order.rules) for r in order.requests), errors)


def _define(statements: Sequence[Code], namespace: dict[str, Any]) -> tuple[Crash, ...]:
    """Run the statements in the namespace, and return the errors of those that fail."""
    errors = []
    files: dict[str, list[str]] = {}
    for code in statements:
        # So that a crash can quote the student's line.
        lines = files.setdefault(code.filename, [])
        own = [f"{line}\n" for line in code.source.split("\n")]
        lines += ["\n"] * (code.line - 1 + len(own) - len(lines))
        lines[code.line - 1 : code.line - 1 + len(own)] = own
        linecache.cache[code.filename] = (0, None, lines, code.filename)
        crash = _execute(code, namespace, contextlib.nullcontext())
        if crash and needs_gpu(crash):
            from coursekit.checking.torch_modes import OnTheCpu

            crash = _execute(code, namespace, OnTheCpu())
        if crash:
            errors.append(crash)
    return tuple(errors)


def _execute(code: Code, namespace: dict[str, Any], device: Any) -> Crash | None:
    try:
        with silence(), device:
            placed = "\n" * (code.line - 1) + code.source
            exec(compile(placed, code.filename, "exec", _LAZY_HINTS, True), namespace)
    except (Exception, SystemExit) as error:
        return crash_of(error)
    return None
