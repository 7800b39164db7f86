"""Every graded student's feedback in one zip, named as the LMS's bulk upload wants it."""

import io
import zipfile

from autograder.exports.standings import Standings, some_of
from autograder.feedback import render_page
from autograder.lms.submissions import Submission
from autograder.sections import book_url


def feedback_pack(standings: Standings, format: str) -> tuple[bytes, list[str]]:
    """Pages are rendered afresh, so they hold formgrader's marks and the late penalty."""
    buffer, left_out = io.BytesIO(), []
    has_worksheet = any(
        one.submission.listed and "moodle" in one.submission.listed.ids
        for one in standings.students.values()
    )
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as pack:
        for one in standings.graded:
            who = one.submission
            if prefix := _prefix(who, format, has_worksheet):
                page = render_page(standings.course, standings.master, one.result, name=who.name)
                pack.writestr(f"{prefix}{standings.master.name}-feedback.html", page)
            else:
                left_out.append(who.student)
    warning = (
        f"{len(left_out)} left out of the feedback, as {format.title()} has no hand-in of theirs "
        f"to attach it to: {some_of(left_out)}. Their pages are in the pack of --format csv."
    )
    warnings = [warning] if left_out else []
    if not book_url(standings.course):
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
