"""What a student gets back: one page, with expected and actual results drawn side by side."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from autograder.assignment.model import Assignment
from autograder.assignment.sections import book_link
from autograder.pages import template
from autograder.results import ExerciseResult, Result
from coursekit.checking.values import close, leaves, shape_of

_DEPTH = 3  # feedback/STUDENT/ASSIGNMENT/


def render_page(assignment: Assignment, result: Result, *, name: str = "") -> str:
    return template("autograder.reports", "feedback.html").render(
        title=assignment.title,
        result=result,
        name=name or result.student,
        link=partial(book_link, assignment.course, page_depth=_DEPTH),
        matrices=matrices,
        curves=curves,
    )


_MOST_SIDE = 8
_MOST_POINTS = 200


@dataclass(frozen=True)
class Square:
    text: str
    shade: float  # from 0 to 1
    differs: bool


@dataclass(frozen=True)
class Curves:
    x_label: str
    y_label: str
    points: dict[str, list[tuple[float, float]]]  # in the unit square, by whose they are


def matrices(exercise: ExerciseResult) -> dict[str, list[list[Square]]]:
    if exercise.picture != "matrix" or not (pair := _pair(exercise)):
        return {}
    shapes = [shape_of(value) or () for value in pair.values()]
    if any(len(shape) != 2 or max(shape) > _MOST_SIDE for shape in shapes) or shapes[0] == (1, 1):
        return {}
    top = max((abs(v) for v in leaves([*pair.values()]) if math.isfinite(v)), default=0) or 1

    def square(value: float, row: int, column: int) -> Square:
        differs = shapes[0] == shapes[1] and not close(value, pair["Expected"][row][column], 1e-6)
        text = str(value) if isinstance(value, bool) else f"{value:.4g}"
        return Square(text, abs(value) / top if math.isfinite(value) else 0, differs)

    return {
        whose: [[square(v, i, j) for j, v in enumerate(row)] for i, row in enumerate(matrix)]
        for whose, matrix in pair.items()
    }


def curves(exercise: ExerciseResult) -> Curves | None:
    if not exercise.picture.startswith("curve") or not (pair := _pair(exercise)):
        return None
    x, y = (1, 0) if exercise.picture == "curve-yx" else (0, 1)
    points = {}
    for whose, value in pair.items():
        shape = shape_of(value[:2]) if isinstance(value, list) else None
        if not shape or len(shape) != 2 or shape[0] != 2 or shape[1] > _MOST_POINTS:
            return None
        if not all(0 <= number <= 1 for number in leaves(value[:2])):
            return None
        points[whose] = list(zip(value[x], value[y], strict=True))
    return Curves(exercise.axes[x], exercise.axes[y], points)


def _pair(exercise: ExerciseResult) -> dict[str, Any]:
    example = exercise.example
    return {"Expected": example.expected_value, "Yours": example.got_value} if example else {}
