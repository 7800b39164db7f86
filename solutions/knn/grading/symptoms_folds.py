"""What gives wrong folds away, whatever their sizes."""

from autograder.checks import symptom

from .checks_folds import split
from .steps import joined

Folds = list[list]


def _spread(folds: Folds) -> int:
    return max(map(len, folds)) - min(map(len, folds))


@symptom("drops-leftover-rows", split)
def ends_early(got: Folds, expected: Folds, *_: object) -> bool | None:
    kept, rows = joined(got), joined(expected)
    if kept == rows:
        return None
    return kept == rows[: len(kept)] and len(rows) - len(kept) < len(expected)


@symptom("unequal-folds", split)
def sizes_far_apart(got: Folds, expected: Folds, *_: object) -> bool | None:
    kept = joined(got)
    return kept == joined(expected)[: len(kept)] and (_spread(got) > 1 or None)


@symptom("larger-folds-not-first", split)
def sizes_in_another_order(got: Folds, expected: Folds, *_: object) -> bool | None:
    if got == expected:
        return None
    return joined(got) == joined(expected) and sorted(map(len, got)) == sorted(map(len, expected))


@symptom("rows-shuffled", split)
def rows_in_another_order(got: Folds, expected: Folds, *_: object) -> bool | None:
    kept, rows = joined(got), joined(expected)
    return None if kept == rows else sorted(kept) == sorted(rows)
