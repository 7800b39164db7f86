"""Choosing the export that a format's name stands for."""

from autograder.errors import CourseError
from autograder.exports.gradebooks import Export, filled, for_canvas, for_moodle
from autograder.exports.standings import Standings
from autograder.exports.tables import as_csv, as_json


def export_grades(standings: Standings, format: str, column: str | None) -> Export:
    if format == "canvas":
        return for_canvas(standings, column)
    if format == "moodle":
        return for_moodle(standings, column)
    if column is None:
        return as_json(standings) if format == "json" else as_csv(standings), []
    if format == "json" or standings.roster is None:
        raise CourseError("--column needs a sheet to fill: use it with --format csv and --roster.")
    return filled(standings, standings.roster, column)
