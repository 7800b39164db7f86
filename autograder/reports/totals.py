"""The term's marks: each student's weighted total over the assignments."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.assignment.model import Assignment
from autograder.classlist.people import Person
from autograder.classlist.roster import Roster, read_roster
from autograder.classlist.sheets import Sheet, as_number, as_text
from autograder.classlist.term import Member, join_classes
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.attempts import submissions
from autograder.gradebook.grades import Grade, counted, read_grades
from autograder.lms.grade_sheets import Export, Upload
from autograder.reports.exports import for_an_lms, person_of
from autograder.results import StudentStatus
from autograder.wording import listed


@dataclass(frozen=True)
class Total:
    student: str
    person: Person
    status: StudentStatus
    grades: dict[str, Grade]  # by assignment; one whose class lacks them is absent
    dropped: list[str]
    score: float | None  # each kept assignment's weight, times the share of its points earned
    max_score: float  # the sum of those weights
    notes: list[str]

    @property
    def percent(self) -> float | None:
        return None if self.score is None else 100 * self.score / self.max_score


@dataclass(frozen=True)
class Term:
    assignments: dict[str, Assignment]
    weights: dict[str, float]
    totals: list[Total]
    roster: Roster | None
    rows: dict[int, str]  # the student of each row of the roster
    warnings: list[str]


def read_weights(options: Sequence[str]) -> dict[str, float]:
    """From texts such as "knn=30"."""
    weights = {}
    for option in options:
        name, _, number = (part.strip() for part in option.rpartition("="))
        try:
            weight = float(number.removesuffix("%"))
        except ValueError:
            weight = math.nan
        if not name or not 0 <= weight < 1e9:
            raise CourseError(f"--weight takes a name and a number from 0 up, not '{option}'.")
        if name in weights:
            raise CourseError(f"--weight is given twice for {name}.")
        weights[name] = weight
    return weights


def read_term(
    course: Course,
    names: Sequence[str],
    weights: Mapping[str, float],
    drop: int,
    roster_path: Path | None,
) -> Term:
    """Everyone's total as it stands now. It changes nothing."""
    roster = read_roster(roster_path) if roster_path else None
    names, warnings = _assignments_that_count(course, names, weights)
    if drop >= len(names):
        raise CourseError(f"--drop-lowest {drop} would leave nothing of {listed(names)}.")
    # The roster's times and groups would be one assignment's, so it only says who is who.
    classes = {name: read_grades(course, name, None) for name in names}
    assignments = {name: grades.assignment for name, grades in classes.items()}
    if pointless := [name for name in names if not assignments[name].max_score]:
        raise CourseError(f"{listed(pointless)} has no points. Name the assignments that count.")
    weights = {name: weights.get(name, assignments[name].max_score) for name in names}
    on_roster = {person.key: person for person in roster.people.values()} if roster else {}
    members = join_classes(
        list(on_roster.values()),
        {
            name: {student: person_of(one) for student, one in grades.students.items()}
            for name, grades in classes.items()
        },
    )
    totals = []
    for member in members:
        own = {
            name: classes[name].students[member.students[name]]
            for name in names
            if name in member.students
        }
        totals.append(_total(member, own, weights, drop))
    ids = {key: member.id for key, member in zip(on_roster, members, strict=False)}
    rows = {row: ids[person.key] for row, person in roster.people.items()} if roster else {}

    whole = sum(weights.values())
    shares = ", ".join(f"{name} {100 * weight / whole:.3g}%" for name, weight in weights.items())
    warnings.append(f"Weights: {shares}." + f" Each student's lowest {drop} dropped." * bool(drop))
    warnings += roster.sheet.doubts if roster else ()
    warnings += [f"{name}: {line}" for name, grades in classes.items() for line in grades.cautions]
    strangers = members[len(on_roster) :] if roster else []
    concerns = [("matched no row of the roster", member.id) for member in strangers]
    for member, total in zip(members, totals, strict=True):
        concerns += [(concern, member.id) for concern in _concerns(member, total, names)]
    totals.sort(key=lambda total: total.student)
    return Term(assignments, weights, totals, roster, rows, warnings + counted(concerns))


def _assignments_that_count(
    course: Course, names: Sequence[str], weights: Mapping[str, float]
) -> tuple[list[str], list[str]]:
    """Their names, and a warning about those that are left out unasked."""
    for name in (*names, *weights):
        course.solutions(name)
    wanted = list(dict.fromkeys(names or course.assignments))
    begun = [name for name in wanted if any(one.receipt for one in submissions(course, name))]
    asked = [name for name in wanted if weights.get(name, name in names)]
    if waiting := [name for name in asked if name not in begun]:
        raise CourseError(f"Nobody's {listed(waiting)} is here yet. Run 'autograder grade' first.")
    if weights and (unweighted := [name for name in begun if name not in weights]):
        raise CourseError(f"Give a --weight for {listed(unweighted)} too. 0 leaves one out.")
    if not (counting := [name for name in begun if weights.get(name, 1)]):
        raise CourseError("No assignment that counts has any work. Run 'autograder grade' first.")
    idle = [name for name in wanted if name not in begun and name not in weights]
    return counting, [f"Left out, as nobody has handed it in: {listed(idle)}."] if idle else []


def _status(grades: Mapping[str, Grade], name: str) -> StudentStatus:
    return grades[name].result.status if name in grades else "missing"


def _total(
    member: Member, grades: dict[str, Grade], weights: Mapping[str, float], drop: int
) -> Total:
    statuses = {name: _status(grades, name) for name in weights}
    notes = [f"{name} is missing." for name, status in statuses.items() if status == "missing"]
    notes += [
        f"{name} needs review." for name, status in statuses.items() if status == "needs_review"
    ]
    shares = dict.fromkeys(weights, 0.0)
    for name, one in grades.items():
        shares[name] = (one.result.score or 0) / one.result.max_score
        if one.result.status == "graded" and one.result.unmarked:
            notes.append(f"{name} has unmarked answers, which count as 0 so far.")
    if member.doubtful:
        notes.append("Cannot tell which work is theirs.")
    whole = sum(weights.values())
    if member.doubtful or "needs_review" in statuses.values():
        return Total(member.id, member.person, "needs_review", grades, [], None, whole, notes)
    if "graded" not in statuses.values():
        return Total(member.id, member.person, "missing", grades, [], None, whole, notes)
    # Of two equal shares, dropping the heavier one leaves the better total.
    order = sorted(weights, key=lambda name: (round(shares[name], 9), -weights[name]))
    score = sum(weights[name] * shares[name] for name in order[drop:])
    kept = sum(weights[name] for name in order[drop:])
    return Total(member.id, member.person, "graded", grades, order[:drop], score, kept, notes)


def _concerns(member: Member, total: Total, names: Sequence[str]) -> list[str]:
    if member.doubtful:
        return ["left blank, as more than one person fits their work; give 'grade' the roster"]
    concerns = ["matched across assignments or to the roster by name alone"] * member.by_name
    if total.status == "missing":
        return [*concerns, "with nothing handed in, so left blank"]
    for name in names:
        status = _status(total.grades, name)
        if status == "needs_review":
            concerns.append(f"needing review in {name}, so their total is left blank")
        elif status == "missing" and total.status == "graded":
            fate = "is dropped" if name in total.dropped else "counts as 0"
            concerns.append(f"missing {name}, which {fate}")
    return concerns


def export_totals(term: Term, format: str, column: str | None) -> Export:
    upload = Upload(
        "Total",
        "Term total",
        100,
        {total.student: total.person for total in term.totals},
        {total.student: total.percent for total in term.totals},
        term.roster,
        term.rows,
    )
    if sheet := for_an_lms(upload, format, column):
        return sheet
    records = [_record(term, total) for total in term.totals]
    if format == "json":
        return json.dumps(records, indent=2) + "\n", []
    who, numbers = ["student", "name", "email", "status"], ["score", "max_score", "percent"]
    rows = [
        [
            *(as_text(record[key]) for key in who),
            *(as_number(record[key]) for key in numbers),
            *(as_number(mark["score"]) for mark in record["assignments"].values()),
            as_text(", ".join(total.dropped)),
            as_text(" ".join(total.notes)),
        ]
        for total, record in zip(term.totals, records, strict=True)
    ]
    header = [*who, *numbers, *map(as_text, term.assignments), "dropped", "notes"]
    return Sheet("", [header, *rows]).as_text(), []


def _record(term: Term, total: Total) -> dict[str, Any]:
    marks = {}
    for name, assignment in term.assignments.items():
        result = total.grades[name].result if name in total.grades else None
        marks[name] = {
            "status": _status(total.grades, name),
            "score": result.score if result else None,
            "max_score": assignment.max_score,
            "late_penalty": result.late_penalty if result else 0.0,
            "weight": term.weights[name],
            "dropped": name in total.dropped,
        }
    return {
        "student": total.student,
        "name": total.person.name,
        "email": total.person.email,
        "status": total.status,
        "score": total.score and round(total.score, 2),
        "max_score": round(total.max_score, 2),
        "percent": total.percent and round(total.percent, 2),
        "assignments": marks,
        "notes": total.notes,
    }
