"""The report: one page that needs no script, no network and no other file."""

import os
from collections import Counter
from pathlib import Path
from statistics import median
from urllib.parse import quote

from autograder.exports import statistics
from autograder.exports.standings import Standing, Standings
from autograder.lms.folders import unclaimed_folder
from autograder.pages import template
from autograder.sections import book_link, book_url
from coursekit.checking.findings import Section


def render_report(standings: Standings, destination: Path) -> str:
    course, master = standings.course, standings.master

    def link(path: Path) -> str:
        return quote(Path(os.path.relpath(path, destination.resolve().parent)).as_posix())

    def feedback_link(one: Standing) -> str:
        page = course.feedback_page(one.submission.shares or one.submission.student, master.name)
        return link(page) if one.result.status != "missing" and page.exists() else ""

    def section_link(section: Section) -> str:
        return ("" if book_url(course) else f"{link(course.root)}/") + book_link(course, section, 0)

    results = [one.result for one in standings.graded]
    scores = [result.score or 0 for result in results]
    unclaimed = sorted(unclaimed_folder(course, master.name).glob("[!.]*/**/*"))
    return template("autograder.exports", "report.html").render(
        standings=standings,
        statuses=Counter(one.result.status for one in standings.students.values()),
        median=median(scores) if scores else None,
        unmarked=sum(bool(result.unmarked) for result in results),
        bands=statistics.distribution(results),
        exercises=statistics.exercise_rows(results, master.exercises),
        mistakes=statistics.common_mistakes(results),
        unexplained=statistics.unexplained(results),
        attention=statistics.attention(standings),
        unclaimed=[file.relative_to(course.root) for file in unclaimed if file.is_file()],
        feedback_link=feedback_link,
        section_link=section_link,
    )
