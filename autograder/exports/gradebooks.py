"""Sheets for an LMS to import: the instructor's own with one column filled, or else a new one."""

import re
from dataclasses import replace

from autograder.errors import CourseError
from autograder.exports.columns import grade_column, read_maximum
from autograder.exports.standings import Standings, some_of
from autograder.exports.tables import as_number, as_text
from autograder.lms.roster import Roster
from autograder.lms.sheets import Sheet

Export = tuple[str, list[str]]  # the text, and warnings
_EXCUSED = "EX"


def filled(standings: Standings, roster: Roster, wanted: str | None) -> Export:
    sheet, column = roster.sheet, grade_column(roster, wanted, standings.master)
    maximum = read_maximum(sheet, column) if column.maximum else None
    decimal_mark = "," if re.search(r",\d+$", column.maximum) else "."
    rows = [list(row) for row in sheet.rows]
    if column.index == len(sheet.header):
        rows[sheet.header_row].append(column.title)
    excused, cleared = [], []
    for row, student in standings.rows.items():
        result, before = standings.students[student].result, sheet.cell(row, column.index)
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


def for_canvas(standings: Standings, wanted: str | None) -> Export:
    if standings.roster and standings.roster.kind == "canvas":
        return filled(standings, standings.roster, wanted)
    title, rows, unknown = wanted or standings.master.name, [], []
    for student, one in standings.students.items():
        known = one.submission.ids
        ids = [known.get("canvas", ""), known.get("number", "")]
        ids.append(known.get("login") or ("" if any(ids) else known.get("label", "")))
        if any(ids):
            cells = [one.submission.name or student, *ids, ""]
            rows.append([*map(as_text, cells), as_number(one.result.score)])
        else:
            unknown.append(student)
    points = as_number(standings.master.max_score)
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(title)]
    warning = (
        f"This new sheet sets '{title}' to {points} points, and Canvas makes a new assignment "
        "unless one has that title. To fill in your own gradebook, pass it as --roster."
    )
    top = [header, ["Points Possible", "", "", "", "", points]]
    return _new_sheet(top, rows, warning, unknown, "id that Canvas knows")


def for_moodle(standings: Standings, wanted: str | None) -> Export:
    if standings.roster and standings.roster.kind == "moodle":
        return filled(standings, standings.roster, wanted)
    rows, unknown = [], []
    for student, one in standings.students.items():
        if one.submission.email:
            rows.append([as_text(one.submission.email), as_number(one.result.score)])
        else:
            unknown.append(student)
    warning = (
        "This new sheet is for Moodle's gradebook import, and is not scaled. "
        "To fill in the assignment's grading worksheet, pass it as --roster."
    )
    top = [["Email address", as_text(wanted or standings.master.name)]]
    return _new_sheet(top, rows, warning, unknown, "email address")


def _new_sheet(
    top: list[list[str]], rows: list[list[str]], warning: str, unknown: list[str], needed: str
) -> Export:
    if not rows:
        raise CourseError(f"No student has an {needed}. Pass the LMS's own sheet as --roster.")
    left_out = [f"{len(unknown)} left out, having no {needed}: {some_of(unknown)}."]
    return Sheet("", top + rows).as_text(), [warning, *(left_out if unknown else [])]
