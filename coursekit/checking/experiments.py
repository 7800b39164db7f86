"""Running an experiment so that, whatever happens in it, the notebook goes on."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from coursekit.checking.display import Report
from coursekit.checking.time_limit import OutOfTime, TimeLimit, last_place
from coursekit.checking.values import readable

_NOT_MARKED = "Experiments are not marked, and the cells below still run."


class Skipped(Exception):
    """Ends an experiment that cannot run yet. Its text says why."""


@contextmanager
def experiment(minutes: float) -> Iterator[None]:
    try:
        with TimeLimit(60 * minutes):
            yield
        return
    except Skipped as skipped:
        report = Report(str(skipped), None)
    except OutOfTime as stopped:
        report = Report(
            f"This experiment was stopped after {minutes:g} minutes.",
            False,
            footnote=f"It was {stopped}. A right answer can be this slow on real data. To wait "
            f"longer, write `check.experiment(minutes={6 * minutes:g})`. {_NOT_MARKED}",
        )
    except (Exception, SystemExit) as error:
        report = _failure(error)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")  # a half-drawn plot would look like a result
    report.show()


def _failure(error: BaseException) -> Report:
    place = last_place(traceback.walk_tb(error.__traceback__))
    if isinstance(error, NameError) and error.name and not place:
        return Report(
            f"This experiment needs `{error.name}`, which is not defined. "
            "Run the cells above, and see whether an earlier experiment stopped.",
            None,
        )
    text = readable(f"{type(error).__name__}: {error}".removesuffix(": "), 400).replace("`", "'")
    if place:
        where = f"That happened {place}. Real data can show a fault that small cases miss."
    else:
        # The first line is the `yield` above, and the second the experiment's own.
        line = traceback.extract_tb(error.__traceback__)[1].line
        where = f"That happened at `{line}`." if line else ""
    return Report(
        f"This experiment stopped with `{text}`.", False, footnote=f"{where} {_NOT_MARKED}".strip()
    )
