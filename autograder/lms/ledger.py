"""What is known about an assignment's class: who is in it, and what each handed in."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.course import Course
from autograder.lms.people import Person
from autograder.lms.state import read_state, write_state


@dataclass(frozen=True)
class Receipt:
    """What a download says about one attempt."""

    system: str
    time: datetime | None = None  # without a zone if the LMS gave none
    serial: int = 0  # rises with each attempt, where there is no time
    late: bool | None = None
    prefix: str = ""  # how the LMS wants the name of a feedback file to begin


@dataclass(frozen=True)
class Attempt:
    folder: str  # its name under attempts/STUDENT/A/, for as long as it does not count
    receipt: Receipt
    partners: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    problem: str | None = None


@dataclass
class Student:
    senders: list[Person] = field(default_factory=list)  # as the downloads describe them
    listed: Person | None = None  # as the roster does
    attempts: dict[str, Attempt] = field(default_factory=dict)  # by folder
    counts: str = ""  # the attempt that counts
    placed: str = ""  # the attempt in submitted/; it lags behind only if a run was cut short


@dataclass
class Ledger:
    students: dict[str, Student] = field(default_factory=dict)


def ledger_path(course: Course, assignment: str) -> Path:
    return course.private / "classes" / f"{assignment}.json"


def read_ledger(course: Course, assignment: str) -> Ledger:
    return read_state(ledger_path(course, assignment), Ledger) or Ledger()


def write_ledger(course: Course, assignment: str, ledger: Ledger) -> None:
    write_state(ledger_path(course, assignment), ledger)


def other_ledgers(course: Course, assignment: str) -> list[Ledger]:
    paths = sorted(ledger_path(course, assignment).parent.glob("*.json"))
    return [read_ledger(course, path.stem) for path in paths if path.stem != assignment]
