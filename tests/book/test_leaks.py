"""No chapter prints the steps of a graded function, whatever it calls its variables."""

from pathlib import Path

import pytest

from autograder.course import Course
from autograder.publishing.book.pages import has_tag, read_chapters
from tests.book.leaks import operation_chains, solution_chains

CHECKOUT = Path(__file__).parents[2]
# A library's one-liner is the lesson, so a chapter may show it.
WARM_UPS = {
    "split_folds",
    "binary_target",
    "predict_at_threshold",
    "one_vs_rest_predict",
    "scaled_cv_accuracy",
    "multilabel_targets",
    "brier_score",
}


@pytest.fixture(scope="module")
def given_away():
    solutions = solution_chains(Course(CHECKOUT))

    def given_away(code):
        shown = operation_chains(code)
        shared = {name: chains & shown for name, chains in solutions.items()}
        return {name: chains for name, chains in shared.items() if chains and name not in WARM_UPS}

    return given_away


@pytest.mark.parametrize("chapter", read_chapters(CHECKOUT / "book"), ids=lambda page: page.name)
def test_a_chapter_shares_no_steps_with_a_solution(given_away, chapter):
    visible = [cell.source for cell in chapter.code_cells if not has_tag(cell, "remove-cell")]
    assert given_away("\n".join(visible)) == {}


@pytest.mark.parametrize(
    "code", ["cut = cuts[own[:-1] >= 0.9].min()", "enough = p >= 0.9\ncut = cuts[enough].min()"]
)
def test_a_solution_is_recognised_under_other_names(given_away, code):
    assert "threshold_for_precision" in given_away(code)
