"""What each system's reader makes of a download."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from autograder.lms.downloads.entries import Entry
from autograder.lms.ledger import Receipt
from autograder.lms.people import Person

Key = TypeVar("Key")


@dataclass(frozen=True)
class HandIn:
    """One attempt. Its files have the names that the student gave them."""

    sender: Person
    receipt: Receipt
    files: list[Entry]
    partners: tuple[Person, ...] = ()
    notes: tuple[str, ...] = ()
    problem: str | None = None


def grouped(
    entries: Iterable[Entry], claim: Callable[[Entry], tuple[Key, Entry] | None]
) -> dict[Key, list[Entry]]:
    """The claimed files by their key, as `claim` renamed them."""
    groups = defaultdict(list)
    for key, entry in filter(None, map(claim, entries)):
        groups[key].append(entry)
    return groups
