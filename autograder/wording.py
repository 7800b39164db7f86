"""Small pieces of the sentences that the commands write."""

from collections.abc import Iterable


def listed(items: Iterable[object], at_most: int = 8) -> str:
    """Join the distinct items as 'a, b and c', or past `at_most` as 'a, b and 5 more'."""
    words = list(dict.fromkeys(map(str, items)))
    if len(words) > at_most:
        words[at_most:] = [f"{len(words) - at_most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def with_number(number: int, singular: str, plural: str = "") -> str:
    """Return '1 seed' or '2 seeds'. Give the `plural` if it is not made by adding an s."""
    return f"{number} {singular if number == 1 else plural or f'{singular}s'}"


def quoted(names: Iterable[str], at_most: int = 8) -> str:
    """Join the names as `listed` does, with each in single quotes."""
    return listed((f"'{name}'" for name in names), at_most)
