"""The class at a glance: the numbers behind the report."""

from collections import Counter
from dataclasses import dataclass

from autograder.exports.standings import Standing, Standings
from autograder.results import Result
from coursekit.checking.findings import Finding

BANDS = 10
LOW_SHARE = 0.5


@dataclass(frozen=True)
class ExerciseRow:
    name: str
    passed: int
    failed: int
    not_attempted: int
    mean: float
    points: float

    @property
    def students(self) -> int:
        return self.passed + self.failed + self.not_attempted


@dataclass(frozen=True)
class CommonMistake:
    finding: Finding
    exercises: list[str]
    students: int


def distribution(results: list[Result]) -> list[int]:
    """How many scored in each tenth of the points. Full marks fall in the last."""
    bands = Counter(
        min(BANDS - 1, int(round(BANDS * (result.score or 0) / (result.max_score or 1), 6)))
        for result in results
    )
    return [bands[band] for band in range(BANDS)]


def exercise_rows(results: list[Result], points: dict[str, float]) -> list[ExerciseRow]:
    rows = []
    for name in points:
        if parts := [result.exercises[name] for result in results if name in result.exercises]:
            statuses = Counter(part.status for part in parts)
            counts = statuses["passed"], statuses["failed"], statuses["not_attempted"]
            mean = sum(part.score for part in parts) / len(parts)
            rows.append(ExerciseRow(name, *counts, mean, points[name]))
    return rows


def common_mistakes(results: list[Result]) -> list[CommonMistake]:
    """Commonest first. One that a student made in several exercises counts once."""
    students: dict[Finding, set[str]] = {}
    exercises: dict[Finding, dict[str, None]] = {}
    first: dict[tuple[str, str], Finding] = {}
    for result in results:
        for name, exercise in result.exercises.items():
            for finding in exercise.findings:
                kind = first.setdefault((finding.id, finding.text), finding)
                students.setdefault(kind, set()).add(result.student)
                exercises.setdefault(kind, {})[name] = None
    found = [CommonMistake(kind, [*exercises[kind]], len(who)) for kind, who in students.items()]
    return sorted(found, key=lambda mistake: (-mistake.students, mistake.finding.id))


def unexplained(results: list[Result]) -> int:
    """How many failed answers show no known mistake."""
    parts = (part for result in results for part in result.exercises.values())
    return sum(part.status == "failed" and not part.findings for part in parts)


def attention(standings: Standings) -> dict[str, list[tuple[Standing, str]]]:
    """Who needs the instructor and why, under headings with the most pressing first."""
    groups: dict[str, list[tuple[Standing, str]]] = {
        "Needs review": [],
        "Missing": [],
        "Under half of the autograded points": [],
        "Late": [],
    }
    review, missing, low, late = groups.values()
    for one in standings.students.values():
        result = one.result
        possible = sum(exercise.max_score for exercise in result.exercises.values())
        if result.status == "needs_review":
            review.append((one, " ".join(result.notes[:1])))
        elif result.status == "missing":
            missing.append((one, one.submission.email))
        elif result.given_mark is None and result.automatic_score < LOW_SHARE * possible:
            low.append((one, f"{result.automatic_score:g} of {possible:g}"))
        receipt = one.submission.receipt
        if one.lateness.days:
            late.append((one, one.lateness.note))
        elif one.lateness.doubt and receipt and receipt.late:
            groups.setdefault(f"Not penalised, as {one.lateness.doubt}", []).append((one, ""))
    low.sort(key=lambda entry: entry[0].result.automatic_score)
    return {title: entries for title, entries in groups.items() if entries}
