"""Moodle: NAME_PARTICIPANT_assignsubmission_PLUGIN, as a folder or before the file's name."""

import re

from autograder.lms.downloads.entries import Entry
from autograder.lms.downloads.hand_in import HandIn, grouped
from autograder.lms.ledger import Receipt
from autograder.lms.people import Person

SYSTEM = "Moodle"
_NAME = re.compile(r"(.*?)_([0-9]{1,20})_assignsubmission_[a-z0-9]+(?:_(.*))?")


def read(entries: list[Entry]) -> list[HandIn]:
    names = {}

    def claim(entry: Entry) -> tuple[str, Entry] | None:
        if not (found := _NAME.fullmatch(entry.parts[0])):
            return None
        name, number, filename = found.groups("")
        names[number] = name.replace("_", " ")
        parts = [part for part in (filename, *entry.parts[1:]) if part]
        return (number, entry.at(*parts)) if parts else None

    return [
        HandIn(Person(names[number], ids={"moodle": number}), Receipt(SYSTEM), files)
        for number, files in grouped(entries, claim).items()
    ]
