"""Seeing a loop over blocks, on an input that is very long on one axis and tiny on the others.

Only loops are judged there. On so thin an input, a right answer's temporaries are large beside it.
Tracing Python and watching torch are slow together, so each run here does only one of them.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CodeType
from typing import Any

from coursekit.checking.inputs import decode
from coursekit.checking.rules import PYTHON_LOOP, Rules
from coursekit.checking.watching import Enough, Watcher

_SHORT = 1024  # just so long that torch and NumPy abridge what an answer prints
_LINEAR_MEMORY = 100  # times the inputs' bytes; a table of `_SHORT` × `_SHORT` takes more
_FURTHER_CALLS = 4  # so that five blocks are a loop through `map` too

Attempt = Callable[[dict[str, Any]], None]


class _CostWatcher(Watcher):
    """Sees what would be costly at full length: a square table, or a torch call for each row."""

    def __init__(self, inputs: list[Any]) -> None:
        super().__init__(Rules(max_temporary=_LINEAR_MEMORY), inputs, probe=True)

    def _on_torch_call(self, function: Callable[..., Any], result_bytes: int) -> None:
        super()._on_torch_call(function, result_bytes)
        if (name := getattr(function, "__name__", "")) != "__get__":
            self._repeat(function, f"`{name}` is called again and again.")


class _LoopWatcher(Watcher):
    """Sees Python's loops, and counts the calls of each of the student's functions."""

    def __init__(self) -> None:
        super().__init__(Rules(max_loops=0), [], probe=True)  # with no tensor, torch is not watched
        self.calls: Counter[CodeType] = Counter()

    def _repeat(self, what: object, seen: str) -> int:
        if isinstance(what, CodeType):
            self.calls[what] += 1
        return super()._repeat(what, seen)


def loop_breaches(attempt: Attempt, encoded: dict[str, Any]) -> dict[str, str]:
    """Run `attempt` on a long probe's encoded inputs, and return the breach of any loop in it.

    A shortened copy is tried first. An answer that needs much memory there, as when it multiplies a
    set by itself, would need gigabytes at full length, and is not tried further. A function that
    runs more often at full length than on the copy is a loop too.
    """
    shortened = {name: _shortened(data) for name, data in encoded.items()}
    inputs = _decoded(shortened)
    costs = _CostWatcher(list(inputs.values()))
    with suppress(Enough):
        costs.run(partial(attempt, inputs))
    if costs.breaches:
        return {rule: seen for rule, seen in costs.breaches.items() if rule == PYTHON_LOOP}

    at_length = _watch_loops(attempt, encoded)
    repeated = [code for code, count in at_length.calls.items() if count > _FURTHER_CALLS]
    if at_length.breaches or not repeated:
        return at_length.breaches
    calls_on_the_copy = _watch_loops(attempt, shortened).calls
    for code in repeated:
        if at_length.calls[code] - calls_on_the_copy[code] >= _FURTHER_CALLS:
            return {PYTHON_LOOP: f"`{code.co_name}` runs again and again."}
    return {}


def _watch_loops(attempt: Attempt, encoded: dict[str, Any]) -> _LoopWatcher:
    """Run `attempt` on the decoded inputs, and return the watcher that saw it."""
    watcher = _LoopWatcher()
    with suppress(Enough):
        watcher.run(partial(attempt, _decoded(encoded)))
    return watcher


def _decoded(encoded: dict[str, Any]) -> dict[str, Any]:
    return {name: decode(data) for name, data in encoded.items()}


def _shortened(data: Any) -> Any:
    """Return an encoded array with no axis longer than `_SHORT`, and any other input as it is."""
    if not isinstance(data, dict) or "shape" not in data:
        return data
    return data | {"shape": [min(length, _SHORT) for length in data["shape"]]}
