"""Looking at the line where an answer crashed, in the process where it did.

A slip is a misspelt name, a wrong keyword, the wrong brackets or a missing call. Each sentence
here states what was found among the objects on that line, and guesses only in a question.
"""

import ast
import builtins
import difflib
import inspect
import linecache
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from types import FrameType, ModuleType, TracebackType
from typing import Any

import numpy as np

from coursekit.checking.inputs import is_tensor

_UNKNOWN = object()
_MOST_VALUES = 5
_NAME = re.compile(r"""(?<![\w.'"])(?:self\.)?[A-Za-z_]\w*""")
_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'|'(\w+)' is an invalid keyword")
_USUAL_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd"}
_OTHER_LIBRARYS_WORD = {"dim": "axis", "dims": "axis", "keepdim": "keepdims"}
_TORCH_ALIASES = {"axis", "keepdims"}  # it takes them, but lists them nowhere


class CrashSite:
    """The line at which an answer crashed, with the objects that its names held."""

    def __init__(self, where: TracebackType) -> None:
        self._frame: FrameType = where.tb_frame
        code = self._frame.f_code
        first, last, start, end = next(islice(code.co_positions(), where.tb_lasti // 2, None))
        numbers = range(first or where.tb_lineno, (last or where.tb_lineno) + 1)
        lines = [linecache.getline(code.co_filename, number) for number in numbers]
        self._expression = _expression_in(tuple(lines), start, end)
        self._lines = "".join(lines) if self._expression else lines[0]  # not a loop's whole body
        self._names = vars(builtins) | self._frame.f_globals | dict(self._frame.f_locals)

    def values(self) -> str:
        """Say what the function's own variables on the line hold, as in "`k` is 3"."""
        failed = ast.unparse(self._expression) if self._expression else ""  # its names come first
        found = []
        for name in dict.fromkeys(_NAME.findall(f"{failed} {re.sub('#.*', '', self._lines)}")):
            if name.partition(".")[0] in self._frame.f_locals:
                said = describe(self._look_up(ast.parse(name, mode="eval").body))
                if not said.startswith(("an object", "a module")):
                    found.append(f"`{name}` is {said}")
        return "; ".join(found[:_MOST_VALUES])

    def slip(self, error: BaseException) -> str:
        """Describe the slip that `error` comes from in a sentence or two, or return ""."""
        message = str(error)
        if type(error) is NotImplementedError and not message:
            return self._placeholder_left_in()
        if type(error) is NameError and error.name:
            return self._unknown_name(error.name)
        if isinstance(error, AttributeError) and error.name and "has no attribute" in message:
            return self._unknown_attribute(error.obj, error.name)
        if isinstance(error, TypeError) and message.endswith("object is not callable"):
            return self._not_a_function()
        if isinstance(error, TypeError) and message.endswith("object is not subscriptable"):
            return self._not_a_sequence()
        return self._unknown_keyword(message) if isinstance(error, TypeError) else ""

    def _placeholder_left_in(self) -> str:
        """Return advice if the stub's `raise` still stands in a function that has other code.

        Python drops the lines below a `raise`, so only the source shows them.
        """
        code = self._frame.f_code
        # `inspect.getsource` would first search every loaded module for the function's own.
        from_its_start = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
        function = ast.parse(textwrap.dedent("".join(inspect.getblock(from_its_start)))).body[0]
        if not isinstance(function, ast.FunctionDef) or not self._lines.strip().startswith("raise"):
            return ""
        if len(function.body) - bool(ast.get_docstring(function)) < 2:
            return ""
        return "That placeholder ends the function, so it must go once the answer is written."

    def _unknown_name(self, name: str) -> str:
        if name in getattr(self._names.get("self"), "__dict__", ()):
            return f"Did you mean `self.{name}`?"
        if name in _USUAL_IMPORTS or name in sys.stdlib_module_names & {"math", "statistics"}:
            return f"It needs `{_USUAL_IMPORTS.get(name, f'import {name}')}` first."
        # The grader runs fewer cells than the notebook, so the function's own names come first.
        own = (*self._frame.f_code.co_varnames, *self._frame.f_locals)
        guess = _did_you_mean(name, own) or _did_you_mean(name, self._names)
        return f"Nothing called `{name}` has been defined or imported at that point.{guess}"

    def _unknown_attribute(self, owner: object, name: str) -> str:
        if owner is None:
            return ""
        text = ast.unparse(node.value) if isinstance(node := self._callee(), ast.Attribute) else ""
        if inspect.isroutine(owner):
            if not text:
                return ""
            return f"`{text}` is a function that is not called. Is its `()` missing?"
        guess = _did_you_mean(name, dir(owner))
        if owner is self._frame.f_locals.get("self"):
            if callable(self._frame.f_globals.get(name)):
                return f"`{name}` is a plain function, not a method: leave out `self.`."
            stored = ", ".join(f"`{key}`" for key in getattr(owner, "__dict__", ()))
            return f"`self.{name}` was never set. The object holds {stored or 'nothing'}.{guess}"
        if isinstance(owner, list) and name in ("add", "push"):
            return "That is a list, and a list grows by `append`."
        if isinstance(owner, tuple | range) and hasattr(list, name):
            kind = "tuple" if isinstance(owner, tuple) else "range"
            return f"Lists have `.{name}`, but this is a {kind}. `list(...)` makes a list of it."
        if type(owner) in (list, tuple, range) and (others := _those_with(name)):
            return f"{others} have `.{name}`, but this is a plain Python {type(owner).__name__}."
        if isinstance(owner, ModuleType | type) or guess:
            return guess.strip()
        return f"`{text}` is {describe(owner)}." if getattr(node, "attr", "") == name else ""

    def _not_a_function(self) -> str:
        call = self._expression
        value = self._look_up(call.func) if isinstance(call, ast.Call) else _UNKNOWN
        if not isinstance(call, ast.Call) or callable(value):
            return ""  # what could not be called is further in, such as a `key=`
        text = ast.unparse(call.func)
        if value is _UNKNOWN:
            return f"Round brackets call a function, and `{text}` is not one."
        found = f"`{text}` is {describe(value)}, not a function."
        if callable(vars(builtins).get(text)):
            return f"{found} Your variable hides Python's own `{text}`: give it another name."
        if isinstance(value, ModuleType):
            return found
        if not (call.args or call.keywords):
            return f"{found} Leave out the `()`."
        if call.args and not np.isscalar(value) and hasattr(value, "__getitem__"):
            items = ", ".join(map(ast.unparse, call.args))
            return f"{found} To take an item, use square brackets: `{text}[{items}]`."
        return found

    def _not_a_sequence(self) -> str:
        if not isinstance(node := self._expression, ast.Subscript):
            return ""
        text, value = ast.unparse(node.value), self._look_up(node.value)
        if inspect.isroutine(value) or inspect.isclass(value):
            return f"`{text}` is a function. It is called with round brackets, not square ones."
        return ""

    def _unknown_keyword(self, message: str) -> str:
        callee = self._callee()
        if not isinstance(self._expression, ast.Call) or callee is None:
            return ""
        given = [keyword.arg for keyword in self._expression.keywords if keyword.arg]
        if named := _KEYWORD.search(message):
            wrong = named[1] or named[2]
            known = self._parameters(callee, wrong)
        else:  # torch lists the forms that it accepts
            known = _names_in(message.partition("but expected")[2])
            wrong = next((k for k in given if known and k not in {*known, *_TORCH_ALIASES}), "")
        if wrong not in given:
            return ""
        function = callee.attr if isinstance(callee, ast.Attribute) else ast.unparse(callee)
        found = f"`{function}` has no parameter `{wrong}`"
        if _OTHER_LIBRARYS_WORD.get(wrong) in known:
            return f"{found}; it has `{_OTHER_LIBRARYS_WORD[wrong]}`."
        if guess := _did_you_mean(wrong, known):
            return f"{found}.{guess}"
        listed = ", ".join(f"`{name}`" for name in known)
        return f"{found}. Its parameters include {listed}." if known else f"{found}."

    def _parameters(self, callee: ast.expr, wrong: str) -> list[str]:
        function = self._look_up(callee)
        if function is not _UNKNOWN:
            return _parameters_of(function)
        # A method of something that was computed on this line, and is gone.
        kinds = np.ndarray, getattr(sys.modules.get("torch"), "Tensor", None)
        methods = filter(None, (getattr(k, getattr(callee, "attr", ""), None) for k in kinds if k))
        found = (names for names in map(_parameters_of, methods) if wrong not in names)
        similar = (*(n for names in found for n in names),)
        meant = [n for n in similar if n == _OTHER_LIBRARYS_WORD.get(wrong) and wrong != "dims"]
        return meant or difflib.get_close_matches(wrong, similar, 1, 0.75)

    def _callee(self) -> ast.expr | None:
        node = self._expression
        return node.func if isinstance(node, ast.Call) else node

    def _look_up(self, node: ast.expr) -> Any:
        """Return the value of a name such as `x` or `x.shape`, without calling anything again."""
        if isinstance(node, ast.Name):
            return self._names.get(node.id, _UNKNOWN)
        if isinstance(node, ast.Attribute) and (owner := self._look_up(node.value)) is not _UNKNOWN:
            return getattr(owner, node.attr, _UNKNOWN)
        return _UNKNOWN


def describe(value: Any) -> str:
    """Describe a value in a few words: its type and size, or itself if it is a single number."""
    if is_tensor(value) or isinstance(value, np.ndarray):
        dtype = str(value.dtype).removeprefix("torch.")
        kind = "a tensor" if is_tensor(value) else "an array"
        return f"{kind} of shape {tuple(value.shape)} and dtype {dtype}"
    if value is None or isinstance(value, bool | int | float | np.number | np.bool_):
        return f"{value}"[:30]
    if isinstance(value, str):
        return f"the text {value[:30]!r}"
    if isinstance(value, ModuleType):
        return "a module"
    if inspect.isroutine(value) or inspect.isclass(value):
        return "a class" if inspect.isclass(value) else "a function"
    if isinstance(value, tuple) and len(value) < 7 and all(type(item) is int for item in value):
        return f"the tuple {tuple(value)}"
    if isinstance(value, Sequence | Mapping | set):
        kind = "tuple" if isinstance(value, tuple) else type(value).__name__  # not "a topk"
        return f"a {kind} of {len(value)} item{'' if len(value) == 1 else 's'}"
    return f"an object of type {type(value).__name__}"


def _those_with(attribute: str) -> str:
    kinds = {"arrays": np.ndarray, "tensors": getattr(sys.modules.get("torch"), "Tensor", None)}
    having = (word for word, kind in kinds.items() if kind and hasattr(kind, attribute))
    return " and ".join(having).capitalize()


@lru_cache(maxsize=64)
def _expression_in(lines: tuple[str, ...], start: int | None, end: int | None) -> ast.expr | None:
    """Parse the expression between two columns of these lines, or return None if it is none.

    Python counts the columns of the instruction that failed in bytes.
    """
    encoded = [line.encode() for line in lines]
    encoded[-1] = encoded[-1][:end]
    encoded[0] = encoded[0][start:]
    try:
        return ast.parse(b"(" + b"".join(encoded) + b")", mode="eval").body
    except SyntaxError:
        return None


def _parameters_of(function: Any) -> list[str]:
    if getattr(function, "__qualname__", "").startswith("ndarray."):  # these list only a few
        function = getattr(np, function.__name__, function)
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # written in C: its docstring begins with the signature
        return _names_in((function.__doc__ or "").strip().partition("\n")[0].partition("->")[0])
    by_name = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return [p.name for p in by_name if p.name != "self"]


def _names_in(signatures: str) -> list[str]:
    without_defaults = re.sub(r" ?= ?[^,)]*", "", signatures)
    return list(dict.fromkeys(re.findall(r"\b([a-z_]\w*)[,)]", without_defaults)))


def _did_you_mean(name: str, known: Iterable[str]) -> str:
    guess = _closest(name, tuple(other for other in known if not other.startswith("_")))
    return f" Did you mean `{guess}`?" if guess else ""


@lru_cache(maxsize=16)
def _closest(name: str, known: tuple[str, ...]) -> str:
    others = [other for other in known if other != name]
    same_letters = [other for other in others if sorted(other.lower()) == sorted(name.lower())]
    return next(iter(same_letters or difflib.get_close_matches(name, others, 1, 0.75)), "")
