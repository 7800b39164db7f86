"""Marking ordinary test cells, by running a student's notebooks in order, in one folder.

Once a hidden test has been in the student's process, anything that the process says or writes
could quote it. So feedback takes its words from a second run, with the tests as they were released.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.assignment.loading import markers_of
from autograder.assignment.model import Assignment, Master, TestCell
from autograder.checks.held_out import scored_keys
from autograder.marking.cell_feedback import explain
from autograder.marking.doubts import Doubt
from autograder.marking.handed_in import passed_on_an_old_file
from autograder.marking.scored import Scorer
from autograder.marking.script import Script, ScriptMaker, id_of
from autograder.marking.suspects import Suspects, cells_behind, suspects_for
from autograder.notebook import Cell, Json, Role, Work
from autograder.results import ExerciseResult
from autograder.sandbox.box import Sandbox
from autograder.sandbox.in_order import NotebookRun, Ran, TimeLimits
from autograder.sandbox.messages import Author
from autograder.sandbox.watchdog import Resource
from autograder.submission.arranging import Step
from autograder.submission.beside import Beside

Runs = dict[Step, Ran]


@dataclass(frozen=True)
class Terms:
    """The conditions of one run of the notebooks: its time limits, and what is allowed in it."""

    time: TimeLimits
    # The parts in which a value may equal everything, because one does in the master's run.
    with_wildcards: frozenset[str] = frozenset()
    is_the_masters: bool = False  # so that nothing need be kept from its reader
    stopped: Collection[str] = ()  # the function exercises that have met their limits


@dataclass(frozen=True)
class PartRun:
    """What happened in the cells on which one part rests."""

    suspects: Suspects
    limits_met: frozenset[Resource]
    slowest_seconds: float
    met_a_wildcard: bool


@dataclass(frozen=True)
class CellMarks:
    """One notebook's marks, with what its run showed."""

    results: dict[str, ExerciseResult] = field(default_factory=dict)  # by the part's id
    # By the student's cell, or by the release's if it was restored.
    outputs: dict[Cell, tuple[Json, ...]] = field(default_factory=dict)
    quotable: set[Cell] = field(default_factory=set)  # the cells that no hidden test has touched
    # By the part's id. A student's has only the parts that lost marks or show an error.
    part_runs: dict[str, PartRun] = field(default_factory=dict)
    doubts: dict[str, Doubt] = field(default_factory=dict)  # from the files that were handed in


class CellMarker:
    """Marks an assignment's ordinary test cells by running the notebooks in order."""

    def __init__(self, assignment: Assignment, seed: int) -> None:
        self._assignment = assignment
        self._scorers = {id: Scorer(key) for id, key in scored_keys(assignment, seed).items()}
        self._maker = ScriptMaker(assignment)
        self._markers = markers_of(assignment.course).hidden
        files = (path.as_posix() for path in (*assignment.support_files, *assignment.hidden_files))
        modules = (name for name in files if name.endswith(".py"))
        self._provided_modules = tuple(sorted(set(modules) - assignment.editable_files))

    def mark(
        self,
        sandbox: Sandbox,
        masters: Sequence[Master],
        works: Mapping[str, Work],
        beside: Beside,
        terms: Terms,
    ) -> dict[str, CellMarks]:
        """Run the notebooks in order, and return the marks and feedback for their test cells.

        Both the result and `works` are by the master's name.
        """
        scripts = self._maker.scripts(masters, works)
        runs = self._run(sandbox, scripts, beside, terms)
        for step, test in _tests_in(scripts):
            if runs[step].equals_everything and not _allows_wildcards(test, terms):
                runs[step] = replace(runs[step], number=0.0)
            elif not terms.is_the_masters:
                runs[step] = replace(runs[step], equals_everything=False)

        quotable = runs if terms.is_the_masters else self._before_any_secret(scripts, runs)
        blank = {
            step
            for script in scripts
            for step, test in script.tests.items()
            if not _passed(runs[step], test) and self._is_blank(step, script, runs[step], beside)
        }
        shown = quotable
        if last := self._last_to_explain(scripts, runs, {*quotable, *blank}):
            shown = self._run(sandbox, scripts, beside, terms, as_released_up_to=last)
        marks = {}
        for script in scripts:
            marks[script.master.name] = CellMarks(
                results=self._results(script, runs, shown, quotable, blank),
                outputs={_cell_of(step): runs[step].outputs for step in script.steps},
                quotable={_cell_of(step) for step in script.steps if step in quotable},
                part_runs=dict(_part_runs(script, runs, blank, of_all=terms.is_the_masters)),
                doubts=dict(_doubts_about_files(script, runs, beside)),
            )
        return marks

    def _run(
        self,
        sandbox: Sandbox,
        scripts: Sequence[Script],
        beside: Beside,
        terms: Terms,
        as_released_up_to: Step | None = None,
    ) -> Runs:
        """Run the notebooks with their hidden tests, and return what each cell did.

        With `as_released_up_to`, run them as they were released instead, and stop after that cell.
        """
        runs: Runs = {}
        with_secrets = as_released_up_to is None
        if not any(script.steps for script in scripts):
            return runs
        with NotebookRun(sandbox, beside.files, terms.time) as run:
            run.expect(source for script in scripts for source in script.sources.values())
            for script in scripts:
                if runs:
                    run.next_notebook()
                brief = script.idle_callers(terms.stopped) if script is scripts[-1] else set()
                for step in script.steps:
                    runs[step] = self._run_cell(run, script, step, with_secrets, step in brief)
                    if step is as_released_up_to:
                        return runs
        return runs

    def _run_cell(
        self, run: NotebookRun, script: Script, step: Step, with_secrets: bool, is_brief: bool
    ) -> Ran:
        source = script.sources[step] if with_secrets else step.cell.source
        author = _author(step)
        ran = run.cell(
            source,
            step.cell.number,
            brief=is_brief,
            author=author,
            has_hidden_tests=with_secrets and self._has_hidden_tests(step, script),
            provided_modules=self._provided_modules if author is Author.TEST else (),
        )
        if scorer := self._scorer(step, script):
            return scorer.after(ran, run, held_out=with_secrets)
        return ran

    def _scorer(self, step: Step, script: Script) -> Scorer | None:
        return self._scorers.get(id_of(step)) if step in script.tests else None

    def _has_hidden_tests(self, step: Step, script: Script) -> bool:
        return script.has_secrets(step) and self._markers[0] in script.sources[step]

    def _before_any_secret(self, scripts: Sequence[Script], runs: Runs) -> Runs:
        """Return the runs of the cells before the first that saw anything kept from the student."""
        assignment = self._assignment
        tests_are_secret = not assignment.settings.show_hidden_tests
        before: Runs = {}
        for script in scripts:
            for step in script.steps:
                saw_files = assignment.hidden_files and self._has_hidden_tests(step, script)
                saw_tests = tests_are_secret and script.has_secrets(step)
                if saw_files or saw_tests or self._scorer(step, script):
                    return before
                before[step] = runs[step]
        return before

    def _last_to_explain(
        self, scripts: Sequence[Script], runs: Runs, settled: set[Step]
    ) -> Step | None:
        """Return the last failed test that only a run without secrets can explain, or None."""
        unexplained = [
            step
            for script in scripts
            for step, test in script.tests.items()
            if not (step in settled or _passed(runs[step], test))
            and not self._needs_no_quote(step, script, runs)
        ]
        return unexplained[-1] if unexplained else None

    def _needs_no_quote(self, step: Step, script: Script, runs: Runs) -> bool:
        """Whether a failed test can be explained by a fixed sentence, without a second run."""
        ran = runs[step]
        if ran.verdict:  # the score says it, unless one of the answer's cells failed on the way
            own = (runs[one] for one in script.steps if one.cell in script.answers[id_of(step)])
            return not any(one.error or one.stopped for one in own)
        if ran.in_prediction or ran.stopped:
            return False
        # Whether it got through its visible tests, as far as the student's process says.
        begin, end = self._markers
        above = script.sources[step].split("\n")[: ran.error_line if ran.error else None]
        marks = [begin in line for line in above if begin in line or end in line]
        return bool(marks) and (marks[-1] or not ran.error)

    def _is_blank(self, test: Step, script: Script, ran: Ran, beside: Beside) -> bool:
        """Whether nothing has been written for this test, in a cell or in a file."""
        if script.answers[id_of(test)]:
            return False
        met_a_stub = ran.error is not None and ran.error.types[0] == "NotImplementedError"
        if self._assignment.stubs and met_a_stub and not beside.answers:
            return True
        above = script.steps[: script.steps.index(test)]
        has_stub = any(step.given and step.given.role is Role.ANSWER for step in above)
        return has_stub and not beside.answers

    def _results(
        self, script: Script, runs: Runs, shown: Runs, quotable: Runs, blank: set[Step]
    ) -> dict[str, ExerciseResult]:
        """Return the result of each of a notebook's test cells, by the part's id."""
        shown_here = {step: shown[step] for step in script.steps if step in shown}
        results = {}
        for step, test in script.tests.items():
            ran = runs[step]
            own = script.answers[test.cell]
            score = _score(ran, test)
            code = "\n\n".join(cell.source for cell in own)
            if _passed(ran, test):
                result = ExerciseResult(score, test.points, "passed", ran.verdict, code=code)
            elif step in blank and not score:
                result = ExerciseResult(0.0, test.points, "not_attempted", "Not attempted.")
            else:
                source = script.sources[step] if shown is quotable else step.cell.source
                told = explain(step, source, ran, shown_here, own, self._scorer(step, script))
                result = ExerciseResult(score, test.points, "failed", told, code=code)
            results[test.id] = result
        return results


def _tests_in(scripts: Sequence[Script]) -> Iterator[tuple[Step, TestCell]]:
    for script in scripts:
        yield from script.tests.items()


def _allows_wildcards(test: TestCell, terms: Terms) -> bool:
    return terms.is_the_masters or test.id in terms.with_wildcards


def _author(step: Step) -> Author:
    if not (step.given and step.given.is_locked):
        return Author.STUDENT
    return Author.TEST if step.given.role is Role.TEST else Author.COURSE


def _cell_of(step: Step) -> Cell:
    return step.handed_in or step.given or step.cell


def _score(ran: Ran, test: TestCell) -> float:
    """Return a test cell's points: 0 if it failed, or else the number it ends in, or else all."""
    if ran.error or ran.stopped or (ran.number is not None and math.isnan(ran.number)):
        return 0.0
    return test.points if ran.number is None else min(max(0.0, ran.number), test.points)


def _passed(ran: Ran, test: TestCell) -> bool:
    return not (ran.error or ran.stopped) and _score(ran, test) == test.points


def _doubts_about_files(script: Script, runs: Runs, beside: Beside) -> Iterator[tuple[str, Doubt]]:
    """Yield the id of each test that an old file may have let pass, with the doubt."""
    for step, test in script.tests.items():
        own = (runs[one] for one in script.steps if one.cell in script.answers[test.cell])
        if not (_passed(runs[step], test) and any(ran.error for ran in own)):
            continue
        if doubt := passed_on_an_old_file(script.sources[step], beside):
            yield test.id, doubt


def _part_runs(
    script: Script, runs: Runs, blank: set[Step], *, of_all: bool
) -> Iterator[tuple[str, PartRun]]:
    """Yield the id of each part that went wrong, with what happened in the cells it rests on.

    Those are the attempted tests that lost marks, and the manual parts in which a cell failed. With
    `of_all`, the parts that went right are included.
    """
    for_a_marker = {
        cell: part.id
        for grade_id, part in script.master.manual.items()
        for cell in script.answers.get(grade_id, ())
    }
    for step in script.steps:
        ran, test = runs[step], script.tests.get(step)
        manual = script.master.manual.get(id_of(step))
        marked_id = manual.id if manual else for_a_marker.get(step.cell)
        if test and (of_all or not (_passed(ran, test) or step in blank)):
            yield test.id, _part_run(step, script.answers[test.cell], script, runs)
        elif marked_id and (of_all or ran.error or ran.stopped):
            yield marked_id, _part_run(step, [], script, runs)


def _part_run(step: Step, own: Sequence[Cell], script: Script, runs: Runs) -> PartRun:
    behind = cells_behind(step, own, script.steps, script.sources[step])
    return PartRun(
        suspects_for(behind, own, runs, script.steps),
        frozenset(limit for one in behind if (limit := runs[one].limit)),
        max(runs[one].seconds for one in behind),
        runs[step].equals_everything,
    )
