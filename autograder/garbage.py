"""Keeping Python's garbage collector from slowing the grader's own processes."""

import atexit
import gc

_USUAL_THRESHOLDS = gc.get_threshold()
_NEW_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    """Have this process look for garbage less often, and not among what it holds when it ends.

    Importing torch or scikit-learn makes about a million objects that last. At the usual rate the
    collector goes through them again and again, and once more on the way out.
    """
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def collect_as_usual() -> None:
    """Go back to Python's own rate, so that students' code uses memory as in their notebook."""
    gc.set_threshold(*_USUAL_THRESHOLDS)
