"""Filling in the instructor's own sheet: which column takes the grades, and out of what."""

import re
from dataclasses import dataclass, replace

from autograder.assignment.model import Assignment
from autograder.classlist.people import words
from autograder.classlist.roster import Roster, heading
from autograder.classlist.sheets import Sheet, as_number, as_text
from autograder.errors import CourseError
from autograder.gradebook.grades import ClassGrades, some_of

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


def grade_column(roster: Roster, wanted: str | None, assignment: Assignment) -> Column:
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
        fitting = [i for i in items or others if _is_about(_bare(titles[i]), assignment)]
        # A lone column may be another assignment's, so it is taken only if that loses nothing.
        if len(items) == 1 and not any(sheet.cell(row, items[0]) for row in roster.people):
            fitting = items
    if len(fitting) == 1:
        return Column(fitting[0], titles[fitting[0]], _maximum(roster, fitting[0]))
    if not fitting and not items and roster.kind != "moodle":
        return Column(len(titles), wanted or assignment.name)
    raise CourseError(
        f"Cannot tell which column of {sheet.name} is '{wanted or assignment.name}'. Pass --column "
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


def _is_about(title: str, assignment: Assignment) -> bool:
    """The title "k-NN Lab" is about knn, but "Biometrics" is not about metrics."""
    name = "".join(words(assignment.name))
    spaced = " ?".join(map(re.escape, name))
    named = re.search(rf"\b{spaced}\b", " ".join(words(title)))
    return bool(named) or heading(title) == heading(assignment.title)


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


Export = tuple[str, list[str]]  # the text, and warnings
_EXCUSED = "EX"


def filled(grades: ClassGrades, roster: Roster, wanted: str | None) -> Export:
    sheet, column = roster.sheet, grade_column(roster, wanted, grades.assignment)
    maximum = read_maximum(sheet, column) if column.maximum else None
    decimal_mark = "," if re.search(r",\d+$", column.maximum) else "."
    rows = [list(row) for row in sheet.rows]
    if column.index == len(sheet.header):
        rows[sheet.header_row].append(column.title)
    excused, cleared = [], []
    for row, student in grades.rows.items():
        result, before = grades.students[student].result, sheet.cell(row, column.index)
        cells = rows[row] = rows[row] + [""] * (len(rows[sheet.header_row]) - len(rows[row]))
        # Students choose their own names, and the LMS finds them by their ids.
        for name in roster.columns.keys() & {"name", "student", "first", "last", "group"}:
            if cells[roster.columns[name]].strip() != "-":
                cells[roster.columns[name]] = as_text(cells[roster.columns[name]])
        if before.upper() == _EXCUSED:
            excused.append(student)
        elif result.score is None:
            cells[column.index] = ""
            cleared += [f"{student} ({before})"] if before.strip("-") else []
        else:
            scaled = result.score * maximum / result.max_score if maximum else result.score
            cells[column.index] = as_number(scaled).replace(".", decimal_mark)
    scale = f"scaled to {maximum:g}" if maximum else "not scaled, as the sheet gives no maximum"
    warnings = [f"Filled the column '{column.title}' of {sheet.name}, {scale}."]
    if excused:
        warnings.append(f"{len(excused)} excused in the sheet, and left so: {some_of(excused)}.")
    if cleared:
        warnings.append(f"{len(cleared)} had a grade in the sheet, now blank: {some_of(cleared)}.")
    if roster.kind == "canvas" and (times := roster.columns.get("submitted")) is not None:
        rows = [cells[:times] + cells[times + 1 :] for cells in rows]
        warnings.append(f"Left out '{sheet.header[times]}', which Canvas would make an assignment.")
    return replace(sheet, rows=rows).as_text(), warnings


def new_sheet(
    top: list[list[str]], rows: list[list[str]], warning: str, unknown: list[str], needed: str
) -> Export:
    if not rows:
        raise CourseError(f"No student has an {needed}. Pass the LMS's own sheet as --roster.")
    left_out = [f"{len(unknown)} left out, having no {needed}: {some_of(unknown)}."]
    return Sheet("", top + rows).as_text(), [warning, *(left_out if unknown else [])]
