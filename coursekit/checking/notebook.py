"""The `check` that a notebook's test cells call."""

import difflib
import os
import re
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from coursekit.checking.cases import Crash
from coursekit.checking.chance import generators_restored
from coursekit.checking.diagnosis import Diagnosis
from coursekit.checking.display import Report, listed, mend_first
from coursekit.checking.experiments import Blocks, Skipped
from coursekit.checking.findings import CheckResult
from coursekit.checking.interrupts import interrupted_briefly
from coursekit.checking.plain_tests import report_on
from coursekit.checking.review import Trial, breaches_in, is_stub, review
from coursekit.checking.running import run
from coursekit.checking.scopes import ExperimentScope
from coursekit.checking.session import exit_raises, saved_cells, session_of
from coursekit.checking.slips import describe
from coursekit.checking.time_limit import OutOfTime, TimeLimit
from coursekit.checking.uses import Uses, not_allowed, uses_of, variables_read
from coursekit.checking.visible import ReleasedTest, VisibleChecks, file_name

LIMIT_SECONDS = 10  # for all the cases of one exercise, as in the grader
SCORING_SECONDS = 120  # for a model's predictions
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


@dataclass(frozen=True)
class _Checked:
    uses: Uses  # as they were then
    report: Report
    stopped: bool = False


class Checker:
    """Tries the answers in `namespace` on an assignment's visible cases."""

    # The advice that is about running cells. The book's page runs them itself, and words it anew.
    run_it = "If you have edited its cell, run that cell first: a check tries the code as last run."
    make_it = "Run the cells above. One of them must give your model or function exactly this name."
    mend_it = "Mend the error that is shown below that cell, and run it again."
    define_it = "Run the cells above, and check the name in the answer's first line."
    define_other = (
        "Run the cells above, and make sure that the one which defines `{name}` is among them. "
        "A restart makes the kernel forget every cell."
    )

    def __init__(self, assignment: str, namespace: dict[str, Any]) -> None:
        self._assignment = assignment
        self._namespace = namespace
        self._session = session_of(namespace)
        self._last: dict[str, _Checked] = {}
        self._shown: dict[str, Uses] = {}  # as they were when each test cell was last run
        self._scores: dict[str, Report] = {}  # of the scored exercises, at their last checks
        scope = self._session.scope if self._session else ExperimentScope(namespace)
        self._blocks = Blocks(scope, self._is_set_elsewhere)

    @interrupted_briefly()
    def __call__(self, exercise: str) -> float | None:
        """Try the answer to one exercise on its visible cases, and show the report."""
        stage = os.environ.get("NBGRADER_EXECUTION")
        if stage == "autograde":  # the hidden test that follows gives the mark
            return None
        report = self._check(exercise)
        if self._is_unchanged(exercise) and self.run_it not in report.footnote:
            note = f"`{exercise}` is the same as at its last check. {self.run_it}"
            report = replace(report, footnote=f"{note} {report.footnote}".strip())
        report.show()
        self._warn_of_libraries([exercise])
        if self._session and exercise not in self._session.checked:
            self._session.checked.append(exercise)
        # `nbgrader validate` takes a cell without a result as passed.
        return 0.0 if stage == "validate" and not report.passed else None

    @interrupted_briefly()
    def summary(self) -> None:
        """Try every answer again and show what is still open."""
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            return
        tests = self._tests_here()
        reports = [self._sum_up(test) for test in tests]
        done = sum(report.passed is True for report in reports)
        with_checks = [
            t.exercise for t in tests if re.search(rf"""\(["']{t.exercise}["']""", t.code)
        ]
        doubt = self._session and self._session.doubt(list(filter(None, with_checks)))
        if doubt:
            Report(
                "This summary cannot vouch for the saved file.",
                False,
                footnote=f"{doubt} The kernel may remember code that you have since changed or "
                "deleted. To be sure, restart the kernel and run all the cells.",
            ).show()
        Report(
            f"{done} of {len(reports)} exercises pass their visible cases.",
            None if doubt else done == len(reports),
            [CheckResult(report.headline, report.passed is True) for report in reports],
            footnote="Grading uses other inputs of the same kinds. "
            "Answer the written questions too, and save the notebook before you hand it in.",
        ).show()
        self._warn_of_libraries(self._checks.names, unused_too=True)

    def experiment(self, minutes: float = 5) -> AbstractContextManager[None]:
        """Return a `with` block whose errors are shown, and do not stop the cells below.

        It is stopped after `minutes`, and cannot change a name that another cell has defined.
        """
        return self._blocks.run("experiment", minutes, sys._getframe(1))

    def task(self, minutes: float = 5) -> AbstractContextManager[None]:
        """Return a block like `experiment`'s for a student's code in a task.

        It may set any name.
        """
        return self._blocks.run("task", minutes, sys._getframe(1))

    def wait_for(self, *exercises: str, data: object = True) -> None:
        """Skip the rest of an experiment or task, saying why, unless these exercises pass.

        It is skipped too if `data` is None, and while the notebook is graded.
        """
        block = self._blocks.running
        this = "This cell" if block and block.kind == "task" else "This experiment"
        if os.environ.get("NBGRADER_EXECUTION"):
            raise Skipped(f"{this} is not run while the notebook is graded.")
        if data is None:
            raise Skipped(f"{this} is skipped, because it needs the data.")
        used = {name for one in exercises for name in uses_of(one, self._namespace).values}
        needed = dict.fromkeys([*(n for n in self._checks.names if n in used), *exercises])
        with block.limit.paused() if block else nullcontext():
            waiting = [name for name in needed if not self._latest(name).passed]
        if waiting:
            checks = "its check passes" if len(waiting) == 1 else "their checks pass"
            raise Skipped(f"{this} waits for {listed(waiting)}. Run it again when {checks}.")

    def _tests_here(self) -> list[ReleasedTest]:
        """Return the test cells of this notebook, which may be one of the assignment's several."""
        run_here = self._session.outcomes if self._session else {}
        exercises = [ReleasedTest(name, name, f"check({name!r})", 0) for name in self._checks.names]
        notebooks = self._checks.tests.values() or [exercises]
        return max(notebooks, key=lambda tests: sum(t.code.strip() in run_here for t in tests))

    def _sum_up(self, test: ReleasedTest) -> Report:
        if not (name := test.exercise):
            return report_on(test, self._session, self._namespace)
        if name in self._scores:  # a model is graded where its test cell stands
            return self._scores[name]
        if self._is_endless(name):
            return self._latest(name)
        last = self._last.get(name)  # before the new check replaces it
        report = self._check(name)
        if last and last.report.passed and not report.passed:
            now = self._namespace
            if changed := [n for n, was in last.uses.values.items() if now.get(n, was) is not was]:
                since = f"Since its check passed, a cell has set {listed(changed)} again."
                return replace(report, headline=f"{report.headline} {since}")
        return report

    def _is_set_elsewhere(self, name: str) -> bool:
        saved = saved_cells(self._assignment, self._namespace)
        return bool(
            self._session and self._session.is_defined_in(name, saved + self._session.other_cells())
        )

    def _is_defined_above(self, name: str) -> bool:
        """Whether a saved cell that is no experiment defines `name`: an answer may rely on that."""
        saved = saved_cells(self._assignment, self._namespace)
        plain = [source for source in saved if not re.search(r"\.(experiment|task)\(", source)]
        return bool(self._session and self._session.is_defined_in(name, plain))

    @generators_restored()
    def _score(self, name: str) -> Report:
        from coursekit.scoring.visible import score_visibly  # which imports this package

        if name not in self._namespace:
            return Report(f"`{name}`: Not defined.", None, footnote=self.make_it)
        try:
            with exit_raises(self._namespace), TimeLimit(SCORING_SECONDS):
                return score_visibly(name, self._checks.scored[name], self._namespace)
        except OutOfTime as stopped:
            headline = f"`{name}`: Stopped at the time limit of {SCORING_SECONDS:g} seconds."
            return Report(headline, False, footnote=f"It was {stopped}.")

    def _with_failing_callees(self, name: str, report: Report) -> Report:
        """Add to a model's report the failing exercises that it uses, unless it has full marks."""
        if report.passed:
            return report
        used = uses_of(name, self._namespace).values
        failing = [n for n in self._checks.names if n in used and not self._latest(n).passed]
        if not failing:
            return report
        return replace(report, footnote=f"{mend_first(failing)} {report.footnote}".strip())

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

    def _check(self, name: str) -> Report:
        if name in self._checks.scored:
            self._scores[name] = self._with_failing_callees(name, self._score(name))
            return self._scores[name]
        if name not in self._checks.names:
            known = [*self._checks.names, *self._checks.scored]
            raise ValueError(f"No exercise is called {name!r}. Try one of {known}.")
        uses = uses_of(name, self._namespace)
        self._last.pop(name, None)
        if obstacle := self._obstacle(name, uses):
            return obstacle
        try:
            with exit_raises(self._namespace):
                self._last[name] = _Checked(uses, self._report(name))
        except OutOfTime as stopped:
            report = Report(
                f"`{name}`: Stopped at the time limit of {LIMIT_SECONDS:g} seconds.",
                False,
                footnote=f"It was {stopped}. The inputs are small, so look for "
                "a loop that never ends, or for something that waits.",
            )
            self._last[name] = _Checked(uses, report, stopped=True)
        return self._last[name].report

    def _latest(self, name: str) -> Report:
        """Return the last check's report, or check again if the code has been run anew since."""
        last, uses = self._last.get(name), uses_of(name, self._namespace)
        if last and last.uses.same_as(uses):
            return self._obstacle(name, uses) or last.report
        return self._check(name)

    def _is_unchanged(self, name: str) -> bool:
        """Whether a test cell is run again, and none of the answer's cells has been."""
        before = self._shown.get(name)
        self._shown[name] = uses_of(name, self._namespace)
        return bool(name in self._last and before and before.same_as(self._shown[name]))

    def _is_endless(self, name: str) -> bool:
        last = self._last.get(name)
        return bool(last and last.stopped and last.uses.same_as(uses_of(name, self._namespace)))

    def _obstacle(self, name: str, uses: Uses) -> Report | None:
        """Return a report that replaces a check which would mislead or time out again, or None."""
        failed = self._session.failed if self._session else {}
        for used in uses.values:
            if used in failed:
                cell = "Its cell" if used == name else f"It uses `{used}`, whose cell"
                return Report(
                    f"`{name}`: {cell} stopped with `{failed[used]}`.",
                    False,
                    footnote=self.mend_it,
                )
            if used != name and self._is_endless(used):
                return Report(
                    f"`{name}`: Not tried. It uses `{used}`, which was stopped at the time limit.",
                    None,
                    footnote=f"Mend `{used}` first, and run its check again.",
                )
        if name not in self._namespace:
            return Report(f"`{name}`: Not defined.", None, footnote=self._why_undefined(name))
        if self._session and (instead := self._session.replacements(name)) is not None:
            now = f"It now defines {listed(instead)}. " if instead else ""
            return Report(
                f"`{name}`: Not tried. The cell that defined it no longer does.",
                False,
                footnote=f"{now}The kernel has only an old version of `{name}`. The answer must "
                "have exactly that name; if it is in another cell now, run that one.",
            )
        return None

    def _why_undefined(self, name: str) -> str:
        own = [
            other
            for other, value in self._namespace.items()
            if callable(value) and other not in self._checks.names
            if getattr(value, "__module__", "") == self._namespace.get("__name__")
        ]
        if similar := difflib.get_close_matches(name, own, 1, 0.8):
            return f"There is a `{similar[0]}`. If that is your answer, it must be called `{name}`."
        return self.define_it

    def _cells_not_run(self, name: str, trials: list[Trial]) -> Report | None:
        """Return a report if the answer misses a name of another cell's, as after a restart."""
        for missing in _undefined_names(trials):
            if missing in self._checks.names or self._is_defined_above(missing):
                return Report(
                    f"`{name}`: It uses `{missing}`, which is not defined yet.",
                    None,
                    footnote=self.define_other.format(name=missing),
                )
        return None

    def _skipped_cells(self, name: str, trials: list[Trial]) -> str:
        """Return a hint to run the cells above, if a name is missing and checks were skipped.

        It is for when the saved file does not show where the name comes from.
        """
        if not (self._session and _undefined_names(trials)):
            return ""
        if set(self._before(name)).issubset(self._session.checked):
            return ""
        return "Some cells have not been run since the kernel started. Run the cells above first."

    def _before(self, name: str) -> list[str]:
        return self._checks.names[: self._checks.names.index(name)]

    def _warn_of_libraries(self, exercises: list[str], unused_too: bool = False) -> None:
        if (allowed := self._checks.libraries) is None:
            return
        uses = [uses_of(name, self._namespace) for name in exercises]
        names = {name for one in uses for name in one.values}
        imports = self._session.imports() if self._session else []
        modules = {module for one in uses for module in one.modules}
        modules |= {module for name, module in imports if name in names or unused_too}
        if others := not_allowed(modules, allowed):
            who = "The notebook imports" if unused_too else f"`{exercises[0]}` uses"
            Report(
                f"{who} {listed(others)}, which this assignment does not allow.",
                False,
                footnote="The grader may not have it, so do not use it in an answer. You may use "
                + listed(["coursekit", *allowed])
                + ", and Python's standard library.",
            ).show()

    @generators_restored()
    def _report(self, name: str) -> Report:
        contract = self._checks.contract(name)
        with TimeLimit(LIMIT_SECONDS):
            trials = self._try(name)
        outcomes = [outcome for _, outcome in trials]
        if is_stub(name, outcomes):
            return replace(_placeholder(name, outcomes[0].crash), footnote=self.run_it)
        if not_run := self._cells_not_run(name, trials):
            return not_run
        with TimeLimit(LIMIT_SECONDS):
            probed = [run(self._namespace, probe, contract.rules) for probe in contract.probes]
        breaches = breaches_in([*outcomes, *probed])

        rows = []
        for check in dict.fromkeys(case.check for case in contract.cases):
            right = [case.accepts(outcome) for case, outcome in trials if case.check == check]
            by_hand = "The worked example." if len(right) == 1 else "Small examples."
            text = by_hand if check is None else contract.checks[check]
            rows.append(CheckResult(f"{text} ({sum(right)} of {len(right)})", all(right)))
        rows.append(CheckResult("The exercise's rules are kept.", not breaches))
        if all(row.passed for row in rows):
            return Report(f"`{name}`: All {len(trials)} visible cases pass.", True, rows)

        # What a stray variable holds is not known to the catalogue, so a match would be chance.
        strays = self._stray_variables(name)
        diagnosis = Diagnosis((), False) if strays else self._checks.diagnose(name, outcomes)
        failed = sum(not case.accepts(outcome) for case, outcome in trials)
        problem = (
            f"{failed} of {len(trials)} visible cases fail." if failed else "A rule is broken."
        )
        told = review(contract, trials, diagnosis, breaches)
        notes = (
            self._overwritten(name, trials),
            strays,
            self._skipped_cells(name, trials) or self._earlier_failures(name),
            self._passing_callee(name, told.summary),
        )
        note = " ".join(filter(None, notes))
        return Report(f"`{name}`: {problem}", False, rows, told, note, self._checks.book_url)

    def _stray_variables(self, name: str) -> str:
        imported = {alias for alias, _ in self._session.imports()} if self._session else set()
        read = variables_read(uses_of(name, self._namespace))
        return " ".join(
            f"Your code reads `{variable}`, a variable of the notebook ({describe(value)}), which "
            "does not come from the check's input. Did you mean one of the answer's own?"
            for variable, value in read.items()
            if variable != name and variable not in imported
        )

    def _overwritten(self, name: str, trials: list[Trial]) -> str:
        if callable(value := self._namespace[name]) or not all(got.crash for _, got in trials):
            return ""
        return f"`{name}` is {describe(value)}, not a function. Look for a line `{name} = ...`."

    def _passing_callee(self, name: str, summary: str) -> str:
        for other in self._before(name):
            if re.match(rf"`{other}[\w.]*` stops at", summary) and self._latest(other).passed:
                return (
                    f"The error is raised inside `{other}`, which passes its own check, so look "
                    "first at what it is given."
                )
        return ""

    def _try(self, name: str) -> list[Trial]:
        contract = self._checks.contract(name)
        return [(c, run(self._namespace, c.request, contract.rules)) for c in contract.cases]

    def _earlier_failures(self, name: str) -> str:
        used = uses_of(name, self._namespace).values
        failing = [n for n in self._before(name) if n in used and not self._latest(n).passed]
        if not failing:
            return ""
        return (
            f"If your answer calls an exercise that does not pass yet ({listed(failing)}), "
            "mend that first: it may be the cause of what follows."
        )


def _placeholder(name: str, crash: Crash | None) -> Report:
    state = "Not attempted yet: it"
    if crash and (method := crash.function.partition(".")[2]):
        state = f"Not finished yet: `{method}`, at {crash.place},"
    return Report(f"`{name}`: {state} raises `NotImplementedError`.", None)


def _undefined_names(trials: list[Trial]) -> list[str]:
    crashes = (got.crash for _, got in trials if got.crash)
    found = (_UNDEFINED.match(crash.message) for crash in crashes if crash.types[0] == "NameError")
    return list(dict.fromkeys(match[1] for match in found if match))
