"""No LMS: a folder for each student, or files named after them."""

import re

from autograder.classlist.model import PLAIN, Receipt
from autograder.classlist.people import Person
from autograder.lms.incoming import IncomingAttempt, IncomingFile, grouped

SYSTEM = PLAIN
# A PDF is no answer, but it shows whose work needs looking at.
_WORK = re.compile(r"(.+?)(\.ipynb)?\.(ipynb|py|zip|json|pdf|html)|(.+)\.ipynb\.txt", re.IGNORECASE)


def owner(entry: IncomingFile) -> str | None:
    if len(entry.parts) > 1:
        return None if entry.parts[0].startswith(".") else entry.parts[0]
    named = _WORK.fullmatch(entry.name)
    return (named[1] or named[4]) if named else None


def owners(entries: list[IncomingFile]) -> set[str]:
    return set(filter(None, map(owner, entries)))


def read(entries: list[IncomingFile], assignment: str) -> list[IncomingAttempt]:
    def claim(entry: IncomingFile) -> tuple[str, IncomingFile] | None:
        label = owner(entry)
        if label is None or label.casefold() == assignment.casefold():
            return None
        return label, entry.at(*entry.parts[1:] or entry.parts)

    return [
        attempt_of(label, files, assignment) for label, files in grouped(entries, claim).items()
    ]


def attempt_of(label: str, files: list[IncomingFile], assignment: str) -> IncomingAttempt:
    if all(file.parts[0] == assignment and file.parts[1:] for file in files):  # nbgrader's layout
        files = [file.at(*file.parts[1:]) for file in files]
    return IncomingAttempt(Person(ids={"label": label}), Receipt(SYSTEM), files)
