"""The exports that are our own: JSON, and a table with a column for each part."""

import json

from autograder.exports.standings import Standing, Standings
from autograder.lms.sheets import Sheet


def as_json(standings: Standings) -> str:
    results = [one.result.as_json() for one in standings.students.values()]
    return json.dumps(results, indent=2) + "\n"


def as_csv(standings: Standings) -> str:
    parts = [*standings.master.exercises, *standings.master.written]
    header = ["student", "name", "email", "status", "score", "max_score", "late_penalty"]
    rows = [_row(one, parts) for one in standings.students.values()]
    return Sheet("", [[*header, "days_late", *parts, "notes"], *rows]).as_text()


def as_text(text: str) -> str:
    """A cell that neither a spreadsheet nor a terminal will act on."""
    text = "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def _row(one: Standing, parts: list[str]) -> list[str]:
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
