"""Which functions an exercise's bans cover. This is asked for every call that an answer makes."""

import re
from fnmatch import fnmatchcase
from functools import cache

_WILDCARD = re.compile(r"[*?\[]")


class _BannedNames(dict[str, bool]):
    """Says of each function's name in one module whether it is banned."""

    def __init__(self, module: str, patterns: list[str]) -> None:
        self._module, self._patterns = module, patterns

    def __missing__(self, name: str) -> bool:
        path = f"{self._module}.{name}"
        self[name] = any(fnmatchcase(path, pattern) for pattern in self._patterns)
        return self[name]


class Bans(dict[str, _BannedNames | None]):
    """Gives for each module its banned names, or None if no pattern could reach into it.

    Each verdict is worked out when it is first asked for. After that it costs one lookup.
    """

    def __init__(self, patterns: tuple[str, ...]) -> None:
        self._patterns = patterns

    def __missing__(self, module: str) -> _BannedNames | None:
        reaching = [pattern for pattern in self._patterns if _could_reach(pattern, module)]
        self[module] = _BannedNames(module, reaching) if reaching else None
        return self[module]

    def cover(self, module: str, function: str) -> bool:
        """Whether a pattern matches `module.function`."""
        names = self[module]
        return names is not None and names[function]


@cache
def bans_from(patterns: tuple[str, ...]) -> Bans:
    """Return the one `Bans` for these patterns, so that all calls share its verdicts."""
    return Bans(patterns)


def _could_reach(pattern: str, module: str) -> bool:
    """Whether a pattern agrees with a module's name as far as the pattern's first wildcard."""
    fixed, inside = _WILDCARD.split(pattern)[0], f"{module}."
    return inside.startswith(fixed) or fixed.startswith(inside)
