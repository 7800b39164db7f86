"""Results as plain values: numbers, text, lists and dicts. No student's object is compared."""

import hashlib
import inspect
import math
import numbers
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from coursekit.checking.inputs import is_tensor

MAX_ITEMS = 100_000
MAX_DEPTH = 12
_OTHER = "<other>"  # no dict of the student's gets this key, because their text keys are quoted
_SET = "<set>"
_LONGEST_TEXT = 200
UNCALLED = {_OTHER: "a function"}


class _TooLarge(Exception):
    pass


def plain(result: Any) -> Any:
    """Convert a result into plain numbers, text, lists and dicts, so that it can be compared.

    The containers are forgotten: a tuple of 0-d tensors and an array become the same list.
    """
    room = MAX_ITEMS

    def spend(items: int) -> None:
        nonlocal room
        room -= items
        if room < 0:
            raise _TooLarge

    def convert(value: Any, depth: int) -> Any:
        spend(1)
        if depth > MAX_DEPTH:
            raise _TooLarge
        if value is None or type(value) in (bool, float):
            return value
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, str):
            return _text(value)
        if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
            return int(value)
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
        if is_tensor(value) or hasattr(value, "__array__"):
            array = value if is_tensor(value) else np.asarray(value)
            spend(math.prod(max(1, length) for length in array.shape))
            if _dtype_name(array.dtype).startswith(("bool", "int", "float")):
                return array.tolist()
            items = array.tolist()
            if items is not value:
                return convert(items, depth + 1)
        if isinstance(value, Mapping):
            return {_key(convert(k, depth + 1)): convert(v, depth + 1) for k, v in value.items()}
        if isinstance(value, Set):
            return {_SET: _in_order([convert(item, depth + 1) for item in value])}
        if isinstance(value, Sequence | Iterator | ValuesView):  # `zip(*rows)` unpacks as a tuple
            return [convert(item, depth + 1) for item in value]
        if inspect.isroutine(value):
            return UNCALLED
        return {_OTHER: f"an object of type {readable(type(value).__name__, 60)}"}

    try:
        return convert(result, 0)
    except (_TooLarge, OverflowError):
        return {_OTHER: f"a result of over {MAX_ITEMS:,} items or {MAX_DEPTH} levels"}


def dtype_of(result: Any) -> str:
    """Return the name of an array's or tensor's dtype, or "" for anything else."""
    if is_tensor(result) or isinstance(result, np.ndarray):
        return _dtype_name(result.dtype)
    return ""


@lru_cache(maxsize=64)
def _dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def is_plain(value: Any, depth: int = 0) -> bool:
    """Whether a value is made only of what `plain` can return, and is not nested too deeply."""
    if isinstance(value, dict):
        return all(isinstance(key, str) for key in value) and is_plain([*value.values()], depth)
    if isinstance(value, list):
        return depth <= 3 * MAX_DEPTH and all(is_plain(item, depth + 1) for item in value)
    return value is None or isinstance(value, bool | int | float | str)


def is_opaque(value: Any) -> bool:
    """Whether a plain value has a part that could not be converted, and so cannot be compared."""
    if isinstance(value, dict):
        return any(_OTHER in key for key in value) or is_opaque([*value.values()])
    return isinstance(value, list) and any(map(is_opaque, value))


def close(got: Any, expected: Any, tolerance: float) -> bool:
    """Whether two plain values are equal, with numbers within `tolerance * max(1, |expected|)`."""
    if got == expected:
        return True
    if isinstance(got, int | float) and isinstance(expected, int | float):
        if not math.isfinite(expected):
            return math.isnan(expected) and math.isnan(got)
        return abs(got - expected) <= tolerance * max(1, abs(expected))
    if isinstance(got, list) and isinstance(expected, list) and len(got) == len(expected):
        return all(close(a, b, tolerance) for a, b in zip(got, expected, strict=True))
    if isinstance(got, list) and isinstance(expected, dict) and _SET in expected:
        return close(_in_order(got), expected[_SET], tolerance)
    if isinstance(got, dict) and isinstance(expected, dict) and got.keys() == expected.keys():
        return all(close(got[key], expected[key], tolerance) for key in got)
    return False


def leaves(value: Any) -> Iterator[Any]:
    """Yield the single values in a plain value, however deeply they are nested."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def shape_of(value: Any) -> tuple[int, ...] | None:
    """Return the shape that a value has as an array, or None if it is ragged or no array."""
    if not isinstance(value, list):
        return () if isinstance(value, int | float) else None
    shapes = {shape_of(item) for item in value}
    inner = shapes.pop() if len(shapes) == 1 else None
    return None if inner is None else (len(value), *inner)


def outline(value: Any) -> str:
    """Say what kind of thing a plain value is, and how large: "a sequence of 3 items"."""
    if isinstance(value, dict) and _OTHER in value:
        return str(value[_OTHER])
    if isinstance(value, dict):
        return "a set" if _SET in value else "a dict"
    if isinstance(value, list):
        return f"a sequence of {len(value)} item{'' if len(value) == 1 else 's'}"
    return "`None`" if value is None else "text" if isinstance(value, str) else "a single value"


def show(value: Any, digits: int = 6) -> str:
    """Write a plain value as a student would read it, with floats in so many `digits`."""
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    if isinstance(value, list):
        return f"[{', '.join(show(item, digits) for item in value)}]"
    if isinstance(value, dict):
        if _OTHER in value:
            return str(value[_OTHER])
        if _SET in value:
            return f"{{{show(value[_SET], digits)[1:-1]}}}" if value[_SET] else "set()"
        return f"{{{', '.join(f'{key}: {show(item, digits)}' for key, item in value.items())}}}"
    return repr(value)


def readable(text: str, limit: int) -> str:
    """Cut a text to `limit`, and put escapes in place of what a terminal would act on."""
    cut = text[:limit] + ("…" if len(text) > limit else "")
    if cut.isprintable():
        return cut
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in cut)


def _key(key: Any) -> str:
    return repr(int(key) if isinstance(key, float) and key.is_integer() else key)


def _text(text: str) -> str:
    """Return a text in its plain form. A long one is cut, and gets a digest of the whole.

    That tells apart long texts which begin alike.
    """
    if len(text) <= _LONGEST_TEXT:
        return readable(text, _LONGEST_TEXT)
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    return f"{readable(text, _LONGEST_TEXT)} ({len(text)} characters, digest {digest})"


def _in_order(members: list[Any]) -> list[Any]:
    """Sort a set's members into an order that depends on their values alone."""

    def rank(item: Any) -> tuple[int, Any]:
        if isinstance(item, list):
            return 2, [rank(part) for part in item]
        return (0, item) if isinstance(item, int | float) else (1, repr(item))

    return sorted(members, key=rank)
