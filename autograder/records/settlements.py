"""The instructor's decisions on submissions that needed review."""

import sqlite3
from dataclasses import dataclass


@dataclass(frozen=True)
class Settlement:
    work: str  # it lapses when the student hands in something else
    file: str | None
    mark: float | None


def read_settlements(database: sqlite3.Connection, assignment: str) -> dict[str, Settlement]:
    query = "SELECT student, work, file, mark FROM autograder_settlement WHERE assignment = ?"
    return {student: Settlement(*rest) for student, *rest in database.execute(query, (assignment,))}


def write_settlement(
    database: sqlite3.Connection, assignment: str, student: str, settlement: Settlement
) -> None:
    database.execute(
        "INSERT OR REPLACE INTO autograder_settlement VALUES (?, ?, ?, ?, ?)",
        (assignment, student, settlement.work, settlement.file, settlement.mark),
    )
