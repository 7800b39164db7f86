"""Which column of the instructor's sheet takes the grades, and what it is out of."""

import re
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.lms.people import words
from autograder.lms.roster import Roster, heading
from autograder.lms.sheets import Sheet
from autograder.master import Master

_CANVAS_ITEM = re.compile(r"\((\d+)\)$")
# Blackboard's "Lab [Total Pts: 100 Score] |4471", Brightspace's "Lab Points Grade <Numeric …>"
_ITEM_WITH_MAXIMUM = re.compile(
    r"(?:\[Total[ _]Pts:|Points[ _]Grade[ _]<Numeric[ _]Max[ _]?Points:)[ _]?([\d.,]+).*",
    re.IGNORECASE,
)
_MOODLE_GRADE = ("grade", "bewertung", "note", "calificacion")
_MOODLE_MAXIMUM = ("maximumgrade", "bestwertung", "notemaximale", "calificacionmaxima")


@dataclass(frozen=True)
class Column:
    index: int  # one past the last, if the sheet has no place for grades yet
    title: str
    maximum: str = ""  # as the sheet writes it


def grade_column(roster: Roster, wanted: str | None, master: Master) -> Column:
    sheet = roster.sheet
    titles = [title.strip() for title in sheet.header]
    others = [i for i, title in enumerate(titles) if title and i not in roster.columns.values()]
    if roster.kind == "moodle":
        items = [i for i in others if heading(titles[i]) in _MOODLE_GRADE]
    else:
        items = [i for i in others if _bare(titles[i]) != titles[i]]
    if wanted:
        fitting = [i for i in others if titles[i] == wanted] or [
            i for i in others if heading(wanted) in _spellings(titles[i])
        ]
    elif roster.kind == "moodle":
        fitting = items
    else:
        fitting = [i for i in items or others if _is_about(_bare(titles[i]), master)]
        # A lone column may be another assignment's, so it is taken only if that loses nothing.
        if len(items) == 1 and not any(sheet.cell(row, items[0]) for row in roster.people):
            fitting = items
    if len(fitting) == 1:
        return Column(fitting[0], titles[fitting[0]], _maximum(roster, fitting[0]))
    if not fitting and not items and roster.kind != "moodle":
        return Column(len(titles), wanted or master.name)
    raise CourseError(
        f"Cannot tell which column of {sheet.name} is '{wanted or master.name}'. Pass --column "
        f"with one of: {', '.join(repr(titles[i]) for i in fitting or items or others)}."
    )


def read_maximum(sheet: Sheet, column: Column) -> float:
    text = column.maximum
    if re.fullmatch(r"\d{1,3}([.,])\d{3}(?!\1)[.,]\d+", text):  # 1,000.00 or 1.000,00
        text = re.sub(r"[.,]", "", text, count=1)
    elif re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise CourseError(
            f"{sheet.name}: the maximum '{text}' may have a decimal mark or a thousands mark. "
            "Write it with neither."
        )
    if not re.fullmatch(r"\d{1,9}([.,]\d+)?", text) or not (
        points := float(text.replace(",", "."))
    ):
        raise CourseError(
            f"{sheet.name}: '{column.title}' is out of '{text}', which is not a number above 0. "
            "Give the assignment points in the LMS, and download the sheet again."
        )
    return points


def _bare(title: str) -> str:
    return _ITEM_WITH_MAXIMUM.sub("", _CANVAS_ITEM.sub("", title)).strip()


def _spellings(title: str) -> list[str]:
    return [heading(title), heading(_bare(title)), *_CANVAS_ITEM.findall(title)]


def _is_about(title: str, master: Master) -> bool:
    """The title "k-NN Lab" is about knn, but "Biometrics" is not about metrics."""
    name = "".join(words(master.name))
    spaced = " ?".join(map(re.escape, name))
    named = re.search(rf"\b{spaced}\b", " ".join(words(title)))
    return bool(named) or heading(title) == heading(master.title)


def _maximum(roster: Roster, column: int) -> str:
    sheet = roster.sheet
    if roster.kind == "canvas":
        for row in range(sheet.header_row + 1, len(sheet.rows)):
            if row not in roster.people and "pointspossible" in map(heading, sheet.rows[row]):
                return sheet.cell(row, column)
    if roster.kind == "moodle":
        headings = list(map(heading, sheet.header))
        if "scale" in headings:
            raise CourseError(f"{sheet.name} grades on a scale. Set the grade type to Point.")
        # In any language, Moodle writes the maximum straight after the grade.
        beside = next((i for i, title in enumerate(headings) if title in _MOODLE_MAXIMUM), None)
        translated = "identifier" not in headings
        cells = (
            sheet.cell(row, beside or (column + 1 if translated else None)) for row in roster.people
        )
        maxima = sorted(set(cells) - {""})
        if len(maxima) > 1:
            raise CourseError(f"{sheet.name} has several maximum grades: {maxima[0]}, {maxima[1]}.")
        return "".join(maxima)
    found = _ITEM_WITH_MAXIMUM.search(sheet.header[column])
    return found[1] if found else ""
