"""What `export` writes: the grades in each format, and the feedback pages in a zip."""

import io
import json
import zipfile

from autograder.assignment.sections import book_url
from autograder.classlist.sheets import Sheet, as_number, as_text
from autograder.classlist.submissions import Submission
from autograder.errors import CourseError
from autograder.gradebook.grades import ClassGrades, Grade, some_of
from autograder.lms.canvas import for_canvas
from autograder.lms.grade_sheets import Export, filled
from autograder.lms.moodle import for_moodle
from autograder.reports.feedback import render_page


def export_grades(grades: ClassGrades, format: str, column: str | None) -> Export:
    if format == "canvas":
        return for_canvas(grades, column)
    if format == "moodle":
        return for_moodle(grades, column)
    if column is None:
        return as_json(grades) if format == "json" else as_csv(grades), []
    if format == "json" or grades.roster is None:
        raise CourseError("--column needs a sheet to fill: use it with --format csv and --roster.")
    return filled(grades, grades.roster, column)


def as_json(grades: ClassGrades) -> str:
    results = [one.result.as_json() for one in grades.students.values()]
    return json.dumps(results, indent=2) + "\n"


def as_csv(grades: ClassGrades) -> str:
    parts = [*grades.assignment.exercises, *grades.assignment.manual]
    header = ["student", "name", "email", "status", "score", "max_score", "late_penalty"]
    rows = [_row(one, parts) for one in grades.students.values()]
    return Sheet("", [[*header, "days_late", *parts, "notes"], *rows]).as_text()


def _row(one: Grade, parts: list[str]) -> list[str]:
    result, who = one.result, one.submission
    scores: dict[str, float | None] = {}
    if result.status == "graded" and result.given_mark is None:
        scores = {name: part.score for name, part in result.exercises.items()}
        scores |= {name: part.score for name, part in result.written.items()}
    numbers = [result.score, result.max_score, result.late_penalty, one.lateness.days]
    return [
        *map(as_text, [who.student, who.name, who.email, result.status]),
        *map(as_number, [*numbers, *map(scores.get, parts)]),
        as_text(" ".join(result.notes)),
    ]


def feedback_pack(grades: ClassGrades, format: str) -> tuple[bytes, list[str]]:
    """A zip of feedback pages, named for the LMS's bulk upload, and warnings about it."""
    buffer, left_out = io.BytesIO(), []
    has_worksheet = any(
        one.submission.listed and "moodle" in one.submission.listed.ids
        for one in grades.students.values()
    )
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as pack:
        for one in grades.graded:
            who = one.submission
            if prefix := _prefix(who, format, has_worksheet):
                page = render_page(grades.assignment, one.result, name=who.name)
                pack.writestr(f"{prefix}{grades.assignment.name}-feedback.html", page)
            else:
                left_out.append(who.student)
    warning = (
        f"{len(left_out)} left out of the feedback, as {format.title()} has no hand-in of theirs "
        f"to attach it to: {some_of(left_out)}. Their pages are in the pack of --format csv."
    )
    warnings = [warning] if left_out else []
    if not book_url(grades.assignment.course):
        warnings.append(
            "The feedback's links to the book will not work for students: "
            "publish the book, and set html.baseurl in _config.yml."
        )
    return buffer.getvalue(), warnings


def _prefix(who: Submission, format: str, has_worksheet: bool) -> str:
    if format == "canvas":
        return who.receipt.prefix if who.receipt and not who.shares else ""
    if format == "moodle":
        # A number that the worksheet lacks may be a team's, which Moodle would take for a person's.
        number = who.ids.get("moodle") if who.listed or not has_worksheet else None
        name = who.student.replace("_", " ")  # Moodle looks for the number after the first "_"
        return f"{name}_{number}_assignsubmission_file_" if number else ""
    return f"{who.student}/"
