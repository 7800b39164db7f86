"""No LMS: a folder for each student, or files named after them."""

import re

from autograder.lms.downloads.entries import Entry
from autograder.lms.downloads.hand_in import HandIn, grouped
from autograder.lms.ledger import Receipt
from autograder.lms.people import Person

SYSTEM = "plain"
# A PDF is no answer, but it shows whose work needs looking at.
_WORK = re.compile(r"(.+?)(\.ipynb)?\.(ipynb|py|zip|json|pdf|html)|(.+)\.ipynb\.txt", re.IGNORECASE)


def owner(entry: Entry) -> str | None:
    if len(entry.parts) > 1:
        return None if entry.parts[0].startswith(".") else entry.parts[0]
    named = _WORK.fullmatch(entry.name)
    return (named[1] or named[4]) if named else None


def owners(entries: list[Entry]) -> set[str]:
    return set(filter(None, map(owner, entries)))


def read(entries: list[Entry], assignment: str) -> list[HandIn]:
    def claim(entry: Entry) -> tuple[str, Entry] | None:
        label = owner(entry)
        if label is None or label.casefold() == assignment.casefold():
            return None
        return label, entry.at(*entry.parts[1:] or entry.parts)

    return [hand_in(label, files, assignment) for label, files in grouped(entries, claim).items()]


def hand_in(label: str, files: list[Entry], assignment: str) -> HandIn:
    if all(file.parts[0] == assignment and file.parts[1:] for file in files):  # nbgrader's layout
        files = [file.at(*file.parts[1:]) for file in files]
    return HandIn(Person(ids={"label": label}), Receipt(SYSTEM), files)
