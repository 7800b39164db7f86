"""The `check` that a notebook's test cells call."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from coursekit.checking.chance import generators_restored
from coursekit.checking.display import Report
from coursekit.checking.findings import CheckResult
from coursekit.checking.review import Trial, breaches_in, is_stub, review
from coursekit.checking.running import run
from coursekit.checking.visible import VisibleChecks, file_name


class Checker:
    """Tries the answers in `namespace` on an assignment's visible cases."""

    def __init__(self, assignment: str, namespace: dict[str, Any]) -> None:
        self._assignment = assignment
        self._namespace = namespace

    def __call__(self, exercise: str) -> float | None:
        """Show how one answer does."""
        stage = os.environ.get("NBGRADER_EXECUTION")
        if stage == "autograde":  # the hidden test that follows gives the mark
            return None
        report = self._report(exercise)
        report.show()
        # `nbgrader validate` takes a cell without a result as passed.
        return 0.0 if stage == "validate" and not report.passed else None

    def summary(self) -> None:
        """Try every answer again and show what is still open."""
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            return
        reports = [self._report(name) for name in self._checks.names]
        done = sum(report.passed is True for report in reports)
        Report(
            f"{done} of {len(reports)} exercises pass their visible cases.",
            done == len(reports),
            [CheckResult(report.headline, report.passed is True) for report in reports],
            footnote="Grading uses other inputs of the same kinds. "
            "Answer the written questions too, and save the notebook before you hand it in.",
        ).show()

    @cached_property
    def _checks(self) -> VisibleChecks:
        name = file_name(self._assignment)
        # Some editors start a notebook in the course's folder and not in its own.
        folders = Path(), Path("assignments", self._assignment)
        for path in (folder / name for folder in folders):
            if path.is_file():
                try:
                    return VisibleChecks(path)
                except (ValueError, KeyError) as error:
                    raise ValueError(f"Cannot read {path} ({error}). Get the kit again.") from None
        raise FileNotFoundError(f"Copy {name} from the kit into {Path.cwd()}, beside the notebook.")

    @generators_restored()
    def _report(self, name: str) -> Report:
        if name not in self._checks.names:
            raise ValueError(f"No exercise is called {name!r}. Try one of {self._checks.names}.")
        if name not in self._namespace:
            return Report(f"`{name}`: Not defined. Run the cell that defines it.", None)
        contract = self._checks.contract(name)
        trials = self._try(name)
        outcomes = [outcome for _, outcome in trials]
        if is_stub(name, outcomes):
            return Report(f"`{name}`: Not attempted yet: it raises `NotImplementedError`.", None)
        probed = [run(self._namespace, probe, contract.rules) for probe in contract.probes]
        breaches = breaches_in([*outcomes, *probed])

        rows = []
        for check in dict.fromkeys(case.check for case in contract.cases):
            right = [case.accepts(outcome) for case, outcome in trials if case.check == check]
            text = "The worked example." if check is None else contract.checks[check]
            rows.append(CheckResult(f"{text} ({sum(right)} of {len(right)})", all(right)))
        rows.append(CheckResult("The exercise's rules are kept.", not breaches))
        if all(row.passed for row in rows):
            return Report(f"`{name}`: All {len(trials)} visible cases pass.", True, rows)

        diagnosis = self._checks.diagnose(name, outcomes)
        failed = sum(not case.accepts(outcome) for case, outcome in trials)
        problem = (
            f"{failed} of {len(trials)} visible cases fail." if failed else "A rule is broken."
        )
        return Report(
            f"`{name}`: {problem}",
            False,
            rows,
            review(contract, trials, diagnosis, breaches),
            self._earlier_failures(contract.builds_on),
            self._checks.book_url,
        )

    def _try(self, name: str) -> list[Trial]:
        contract = self._checks.contract(name)
        return [(c, run(self._namespace, c.request, contract.rules)) for c in contract.cases]

    def _earlier_failures(self, names: tuple[str, ...]) -> str:
        failing = [n for n in names if not all(case.accepts(got) for case, got in self._try(n))]
        if not failing:
            return ""
        listed = ", ".join(f"`{name}`" for name in failing)
        return (
            f"If your answer calls an exercise that does not pass yet ({listed}), mend that first."
        )
