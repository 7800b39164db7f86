"""Seeing what an answer does as it runs: the functions that it calls, its loops, its memory."""

import sys
import threading
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from itertools import accumulate
from types import CodeType, FrameType
from typing import Any

import numpy as np

from coursekit.checking.bans import bans_from
from coursekit.checking.inputs import is_tensor
from coursekit.checking.places import is_students_frame, loop_start, name_of, place_of
from coursekit.checking.rules import BANNED_SHORTCUT, HUGE_TEMPORARY, PYTHON_LOOP, Rules
from coursekit.checking.threads import following, is_students_call

_LOOP_ITERATIONS = 5  # fewer may be a walk over a shape, which is no loop over the data
_REPEATS = 30  # of one call: `map` and recursion are loops too
_REPEATS_FOR_EACH_ROW = 10  # where a loop is allowed


class Enough(BaseException):
    """Raised to end a probe as soon as it has broken a rule."""


def watching_threads() -> AbstractContextManager[None]:
    """Return a block whose new threads report to whichever watcher is running at the time."""
    return following(Watcher.in_a_thread)


class Watcher:
    """Runs one call of an answer, and notes any banned call, loop or large temporary in it."""

    _running: "Watcher | None" = None  # a pool's threads can outlive the call that started them

    def __init__(self, rules: Rules, inputs: list[Any], probe: bool) -> None:
        self.breaches: dict[str, str] = {}
        self._rules = rules
        self._bans = bans_from(rules.banned)
        self._probe = probe
        self._counts_loops = probe and rules.max_loops is not None
        self._measures = probe and rules.max_temporary is not None
        self._arrays = [x for x in inputs if is_tensor(x) or isinstance(x, np.ndarray)]
        rows = max((len(array) for array in self._arrays if array.ndim), default=0)
        self._most_repeats = _REPEATS + (_REPEATS_FOR_EACH_ROW * rows if rules.max_loops else 0)
        self._repeats: Counter[object] = Counter()
        self._positions: dict[FrameType, int] = {}
        self._loops: set[tuple[CodeType, int]] = set()
        self._largest = 0
        self._sees_torch = probe and any(map(is_tensor, self._arrays))
        self._thread = 0

    def run(self, call: Callable[[], Any], scopes: Sequence[dict[str, Any]] = ()) -> Any:
        """Return what `call` returns, and note its breaches. `scopes` hold the student's names."""
        self._thread = threading.get_ident()
        with ExitStack() as hooks:
            if self._rules != Rules():
                hooks.callback(setattr, Watcher, "_running", Watcher._running)
                Watcher._running = self
                hooks.enter_context(watching_threads())
            if self._sees_torch:
                from coursekit.checking.torch_modes import Observed

                hooks.enter_context(Observed(self._on_torch_call))
            if self._measures:
                hooks.enter_context(self._numpy_memory())
            if self._counts_loops:
                hooks.callback(sys.settrace, sys.gettrace())
                sys.settrace(self._on_new_frame)
            if self._rules.banned:
                hooks.enter_context(self._ufuncs_replaced(scopes))
                hooks.callback(sys.setprofile, sys.getprofile())
                sys.setprofile(self._on_event)
            result = call()
        if self._measures:
            self._weigh(result)
        return result

    @classmethod
    @contextmanager
    def in_a_thread(cls) -> Iterator[None]:
        """Install hooks in a new thread, which report to the watcher that is running.

        Python's hooks and torch's hold for one thread, so each new one needs its own.
        """

        def on_call(frame: FrameType, event: str, called: Any) -> None:
            if (watcher := cls._running) and watcher._rules.banned:
                watcher._on_event(frame, event, called)

        def on_new_frame(frame: FrameType, event: str, _: Any) -> Any:
            if (watcher := cls._running) and watcher._counts_loops and not watcher.breaches:
                return watcher._on_new_frame(frame, event, None)
            return None

        def on_torch_call(function: Callable[..., Any], result_bytes: int) -> None:
            if (watcher := cls._running) and watcher._sees_torch:
                watcher._on_torch_call(function, result_bytes)

        with ExitStack() as hooks:
            if "torch" in sys.modules:
                from coursekit.checking.torch_modes import Observed

                hooks.enter_context(Observed(on_torch_call))
            sys.settrace(on_new_frame)
            sys.setprofile(on_call)
            yield

    def _breach(self, rule: str, seen: str) -> None:
        self.breaches.setdefault(rule, seen)
        if self._probe and threading.get_ident() == self._thread:  # a pool would wait for ever
            raise Enough

    def _on_event(self, frame: FrameType, event: str, called: Any) -> None:
        """Note a banned call that the student has asked for. This is the profile hook.

        Reading `f_code` runs the sandbox's audit hook, which is slow. So the module is looked at
        first, and for most calls that settles it.
        """
        if event == "call":
            names = self._bans[frame.f_globals.get("__name__", "")]
            is_banned = names is not None and names[frame.f_code.co_name]
            if is_banned and is_students_call(frame.f_back):
                self._shortcut(*_as_written(frame))
        elif event == "c_call":
            module = called.__module__ or type(called.__self__).__module__
            names = self._bans[module]
            if names is not None and names[called.__name__]:
                self._on_banned_builtin(frame, module, called.__name__)

    def _on_banned_builtin(self, caller: FrameType, module: str, name: str) -> None:
        # A go-between that has the name in its own code, such as `max`, calls it for itself.
        is_asked_for = is_students_frame(caller) or name not in caller.f_code.co_names
        if is_asked_for and is_students_call(caller):
            self._shortcut(module, name)

    def _shortcut(self, module: str, function: str) -> None:
        public = module.split("._")[0]
        self._breach(BANNED_SHORTCUT, f"Your code calls `{function}` from `{public}`.")
        if threading.get_ident() == self._thread:
            sys.setprofile(None)  # the verdict is known, and a watched library is slow

    @contextmanager
    def _ufuncs_replaced(self, scopes: Sequence[dict[str, Any]]) -> Iterator[None]:
        """Put a stand-in under each name of a banned ufunc, in its module and in `scopes`.

        Python's profiler is not told when a ufunc, such as SciPy's `expit`, is called. A ufunc
        does not know its module either, so only a pattern without a wildcard can ban one.
        """
        with ExitStack() as undo:
            for pattern in self._rules.banned:
                module, _, name = pattern.rpartition(".")
                home = getattr(sys.modules.get(module), "__dict__", {})
                if not isinstance(ufunc := home.get(name), np.ufunc):
                    continue
                for scope in home, *scopes:
                    for alias in [alias for alias, value in scope.items() if value is ufunc]:
                        scope[alias] = partial(Watcher._call_ufunc, module, ufunc)
                        undo.callback(scope.__setitem__, alias, ufunc)
            yield

    @classmethod
    def _call_ufunc(cls, module: str, ufunc: np.ufunc, /, *args: Any, **kwargs: Any) -> Any:
        watcher, name = cls._running, ufunc.__name__
        is_banned = watcher and watcher._bans.cover(module, name)
        if watcher and is_banned and is_students_call(sys._getframe(1)):
            watcher._shortcut(module, name)
        return ufunc(*args, **kwargs)

    def _on_torch_call(self, function: Callable[..., Any], result_bytes: int) -> None:
        # Unlike the profile hook, this also sees what is called through `map` or `partial`.
        name = getattr(function, "__name__", "").removesuffix(".default")
        if self._bans.cover("torch", name):
            self._shortcut("torch", name)
        self._largest = max(self._largest, result_bytes)
        if self._counts_loops and name != "__get__":
            how = " (as by a `+` in a loop, or by Python's own `sum`)" if name == "add" else ""
            self._repeat(function, f"`{name}` is called again and again{how}.")

    def _on_new_frame(self, frame: FrameType, event: str, _: Any) -> Any:
        if not is_students_frame(frame):
            return None
        self._repeat(frame.f_code, f"`{frame.f_code.co_name}` runs again and again.")
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            jumped_back = frame.f_lasti <= self._positions.get(frame, -1)
            self._positions[frame] = frame.f_lasti
            if jumped_back:
                self._iterate(frame)
        return self._on_line

    def _iterate(self, frame: FrameType) -> None:
        code, start = frame.f_code, loop_start(frame.f_code, frame.f_lasti)
        seen = f"`{name_of(code)}` loops at {place_of(code, frame.f_lineno)}."
        if self._repeat((frame, start), seen) >= _LOOP_ITERATIONS:
            self._loops.add((code, start))
            if len(self._loops) > (self._rules.max_loops or 0):
                self._breach(PYTHON_LOOP, seen)

    def _repeat(self, what: object, seen: str) -> int:
        self._repeats[what] += 1
        if self._repeats[what] >= self._most_repeats:
            self._breach(PYTHON_LOOP, seen)
        return self._repeats[what]

    @contextmanager
    def _numpy_memory(self) -> Iterator[None]:
        tracemalloc.start()
        try:
            yield
            kept, peak = tracemalloc.get_traced_memory()
            # Counting loops holds the answer's frames, so an array with a name is among the kept.
            blocks = (trace.size for trace in tracemalloc.take_snapshot().traces)
            self._largest = max(self._largest, peak - kept, max(blocks, default=0))
        finally:
            tracemalloc.stop()

    def _weigh(self, result: Any) -> None:
        result_bytes = getattr(result, "nbytes", None) or np.asarray(result, float).nbytes
        ratio = self._largest / (result_bytes + sum(array.nbytes for array in self._arrays))
        if ratio > (self._rules.max_temporary or 0):
            shapes = " and ".join(str(tuple(array.shape)) for array in self._arrays)
            self.breaches[HUGE_TEMPORARY] = (
                f"On inputs of shape {shapes}, a temporary takes {ratio:.0f} times the memory "
                "of the inputs and the result together."
            )


def _as_written(frame: FrameType) -> tuple[str, str]:
    """Return the module and name by which a student knows a call: `Flatten`, not `__init__`."""
    module, code = frame.f_globals["__name__"], frame.f_code
    name, _, method = code.co_qualname.partition(".")
    if method and code.co_varnames[:1] == ("self",):  # it may be inherited
        package = module.partition(".")[0]
        kinds = type(frame.f_locals["self"]).__mro__
        kind = next((k for k in kinds if k.__module__.partition(".")[0] == package), None)
        if kind:
            module, name = kind.__module__, kind.__name__
    thing = getattr(sys.modules.get(module), name, None)
    homes = accumulate(module.split("."), "{}.{}".format)
    home = next((h for h in homes if vars(sys.modules.get(h, sys)).get(name, h) is thing), module)
    return home, name if not method or code.co_name.startswith("_") else f"{name}.{code.co_name}"
