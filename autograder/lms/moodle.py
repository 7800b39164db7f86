"""Moodle: NAME_PARTICIPANT_assignsubmission_PLUGIN, as a folder or before the file's name."""

import re

from autograder.classlist.model import Receipt
from autograder.classlist.people import Person
from autograder.classlist.sheets import as_number, as_text
from autograder.gradebook.grades import ClassGrades
from autograder.lms.grade_sheets import Export, filled, new_sheet
from autograder.lms.incoming import IncomingAttempt, IncomingFile, grouped

SYSTEM = "Moodle"
_NAME = re.compile(r"(.*?)_([0-9]{1,20})_assignsubmission_[a-z0-9]+(?:_(.*))?")


def read(entries: list[IncomingFile]) -> list[IncomingAttempt]:
    names = {}

    def claim(entry: IncomingFile) -> tuple[str, IncomingFile] | None:
        if not (found := _NAME.fullmatch(entry.parts[0])):
            return None
        name, number, filename = found.groups("")
        names[number] = name.replace("_", " ")
        parts = [part for part in (filename, *entry.parts[1:]) if part]
        return (number, entry.at(*parts)) if parts else None

    return [
        IncomingAttempt(Person(names[number], ids={"moodle": number}), Receipt(SYSTEM), files)
        for number, files in grouped(entries, claim).items()
    ]


def for_moodle(grades: ClassGrades, wanted: str | None) -> Export:
    if grades.roster and grades.roster.kind == "moodle":
        return filled(grades, grades.roster, wanted)
    rows, unknown = [], []
    for student, one in grades.students.items():
        if one.submission.email:
            rows.append([as_text(one.submission.email), as_number(one.result.score)])
        else:
            unknown.append(student)
    warning = (
        "This new sheet is for Moodle's gradebook import, and is not scaled. "
        "To fill in the assignment's grading worksheet, pass it as --roster."
    )
    top = [["Email address", as_text(wanted or grades.assignment.name)]]
    return new_sheet(top, rows, warning, unknown, "email address")
