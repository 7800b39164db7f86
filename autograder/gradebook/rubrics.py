"""Rubrics, and the tables that hold what nbgrader's have no place for.

A mark itself is always in nbgrader's tables. These say how it was reached, by whom and when.
"""

import sqlite3
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from autograder.assignment.model import Assignment, ManualPart, Part
from autograder.files import digest
from autograder.results import RubricLine

WHOLE = ""  # in place of a part: the submission as a whole

_TABLES = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS autograder_rubric (
    assignment TEXT NOT NULL, part TEXT NOT NULL, rubric TEXT NOT NULL,
    PRIMARY KEY (assignment, part));
CREATE TABLE IF NOT EXISTS autograder_marking (
    assignment TEXT NOT NULL, student TEXT NOT NULL, part TEXT NOT NULL, answer TEXT NOT NULL,
    marking TEXT NOT NULL, PRIMARY KEY (assignment, student, part, answer));
CREATE TABLE IF NOT EXISTS autograder_comment (
    assignment TEXT NOT NULL, student TEXT NOT NULL, part TEXT NOT NULL, comment TEXT NOT NULL,
    PRIMARY KEY (assignment, student, part));
CREATE TABLE IF NOT EXISTS autograder_doubt (
    assignment TEXT NOT NULL, student TEXT NOT NULL, part TEXT NOT NULL,
    doubt TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (assignment, student, part));
CREATE TABLE IF NOT EXISTS autograder_action (
    id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, marker TEXT NOT NULL, done_at TEXT NOT NULL,
    action TEXT NOT NULL, state TEXT NOT NULL);
COMMIT;
"""

Start = Literal["zero", "full", "automatic"]


@dataclass(frozen=True)
class Item:
    id: int
    points: float
    text: str
    removed: bool = False  # kept, so that removing it can be undone


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...]
    start: Start  # the score to which the items' points are added
    scheme: str  # a digest of the mark scheme that it began as

    @property
    def live(self) -> dict[int, Item]:
        return {item.id: item for item in self.items if not item.removed}

    def lines(self, given: tuple[int, ...]) -> tuple[RubricLine, ...]:
        return tuple(RubricLine(i.points, i.text) for id, i in self.live.items() if id in given)

    def total(self, given: tuple[int, ...], most: float, automatic: float | None) -> float:
        """What these items come to, before it is held between 0 and the part's points."""
        start = {"zero": 0.0, "full": most, "automatic": automatic or 0.0}[self.start]
        return start + sum(line.points for line in self.lines(given))

    def score(
        self, given: tuple[int, ...], adjustment: float, most: float, automatic: float | None
    ) -> float | None:
        """None if none of the items is left: an answer then waits to be marked again."""
        if not self.lines(given):
            return None
        return round(min(most, max(0.0, self.total(given, most, automatic) + adjustment)), 2)


@dataclass(frozen=True)
class Marking:
    """How a mark was reached. It holds for as long as `score` is the one in nbgrader's tables."""

    score: float | None = None
    items: tuple[int, ...] = ()
    adjustment: float = 0.0  # points beyond the items'
    marker: str = ""  # empty for a mark given in formgrader
    at: str = ""
    sheet_row: str = field(default="", compare=False)  # a digest of the row it was read from
    scaled: tuple[RubricLine, ...] = ()  # in place of items given before the points were changed


def add_tables(database: sqlite3.Connection) -> None:
    if not has_tables(database):
        database.executescript(_TABLES)


def has_tables(database: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM sqlite_master WHERE name = 'autograder_action'"
    return bool(database.execute(query).fetchone())


def stored_name(part: Part) -> str:
    """Unlike a part's id, this stays the same when the assignment gains a notebook."""
    return f"{part.notebook}/{part.cell}"


def first_rubric(part: Part) -> Rubric:
    if not isinstance(part, ManualPart):
        return Rubric((), "automatic", "")
    items = tuple(Item(id, one.points, one.text) for id, one in enumerate(part.scheme, 1))
    points = [item.points for item in items] or [0]
    return Rubric(items, "full" if min(points) < 0 >= max(points) else "zero", digest(items))


def read_rubrics(database: sqlite3.Connection, assignment: Assignment) -> dict[str, Rubric]:
    """By the part's id. A rubric follows the master's mark scheme until it is used or changed."""
    query = "SELECT part, rubric FROM autograder_rubric WHERE assignment = ?"
    stored = dict(database.execute(query, (assignment.name,))) if has_tables(database) else {}
    return {
        id: msgspec.json.decode(text, type=Rubric)
        if (text := stored.get(stored_name(part)))
        else first_rubric(part)
        for id, part in assignment.parts.items()
    }
