"""One submission, from its files to its result and the notebooks that the marker sees."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder import limits
from autograder.assignment.model import Assignment, Master
from autograder.assignment.parts import TEST_PREFIX
from autograder.checks.key import AnswerKey, reference_program
from autograder.errors import CourseError, NeedsReview
from autograder.marking.allowance import Allowance
from autograder.marking.cells import CellMarker, CellMarks, Terms
from autograder.marking.denied import DenialJudge
from autograder.marking.doubts import (
    PASSED_WHEN_SAVED,
    Doubt,
    first_obstacle,
    newer_syntax,
    not_handed_in,
    notes_on_libraries,
    passed_when_saved,
    reason_for_review,
)
from autograder.marking.handed_in import left_out_a_module, tripped_over_an_old_file
from autograder.marking.scored import with_failing_callees
from autograder.marking.second_opinion import InOrderAnswers
from autograder.marking.sliced import SandboxedAnswers
from autograder.marking.submission import Verdicts, mark_answers, verdicts_on
from autograder.marking.surroundings import surroundings_of
from autograder.marking.suspects import Suspects
from autograder.marking.trial import Trial, measured, try_masters, why_on_hold
from autograder.notebook import Role, Work
from autograder.results import ExerciseResult, Result, WrittenResult
from autograder.sandbox.box import Options, Sandbox, SandboxFailure
from autograder.sandbox.denials import Denial, Denied
from autograder.sandbox.watchdog import Resource
from autograder.slicing.modules import is_installed
from autograder.slicing.program import Program
from autograder.submission.beside import Beside, beside_the_masters, beside_the_work
from autograder.submission.finding import File, files_at, within
from autograder.submission.fingerprints import fingerprints
from autograder.submission.formats import parse_file
from autograder.submission.markers_copy import markers_copy, with_results
from autograder.submission.reading import read_works
from autograder.submission.shown import sealed
from autograder.submission.written import with_pictures, written_answers
from autograder.wording import quoted
from coursekit.checking.values import readable

_NOT_HANDED_IN = "Its notebook was not handed in."


@dataclass(frozen=True)
class Job:
    """A submission that is to be graded: whose it is, and where its files are."""

    student: str
    path: Path
    notes: tuple[str, ...] = ()
    chosen: str | None = None  # the instructor's pick among several files


@dataclass(frozen=True)
class Graded:
    """All that grading one submission gives: the result, the marker's copies and digests."""

    result: Result
    notebooks: dict[str, str] = field(default_factory=dict)  # the marker's copies, as JSON
    answers: dict[str, str | None] = field(default_factory=dict)  # a digest of each
    final: bool = True  # False if this machine may be the cause, so that the next run tries again


def needing_review(assignment: Assignment, job: Job, reason: str, *, final: bool = True) -> Graded:
    """Return the outcome of a submission that gets no marks, but needs review for this reason."""
    notes = tuple(readable(note, 2000) for note in (reason, *job.notes))
    return Graded(Result(job.student, "needs_review", assignment.max_score, notes), final=final)


def grader_failed(assignment: Assignment, job: Job, cause: object) -> Graded:
    """Return the outcome of a job on which the grader itself failed. The next run retries it."""
    reason = f"The grader failed, through no fault of the student: {cause}. Grade again to retry."
    return needing_review(assignment, job, reason, final=False)


@dataclass
class _Sheet:
    """One student's result, while it is being put together."""

    graded: Graded
    beside: Beside
    notes: list[str]
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by the part that lost marks
    # What the function exercises gave, which are marked first.
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    stopped: list[str] = field(default_factory=list)
    notes_on_code: list[str] = field(default_factory=list)


class Grader:
    """Grades submissions to one assignment, with an answer key and a sandbox of its own."""

    def __init__(self, assignment: Assignment, seed: int, options: Options) -> None:
        self.assignment = assignment
        self._options = options
        self._allowance = Allowance(assignment, options.limits)
        self._surroundings = surroundings_of(assignment)
        self._judge = DenialJudge(assignment, self._surroundings)
        self._solved = beside_the_masters(assignment).answers
        self._cells = CellMarker(assignment, seed)
        self.sandbox = self._new_sandbox()  # it imports the libraries while the key is made
        try:
            self.key = AnswerKey(assignment, seed)
            for exercise in self.key.exercises.values():
                _ = exercise.evidence  # a fault in the checks must stop the run before any mark
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.sandbox.close()

    def grade(self, job: Job) -> Graded:
        """Read and grade one submission. If it cannot be marked fairly, the result says why."""
        try:
            files = files_at(job.path)
            return self.grade_works(
                job, read_works(files, self.assignment.graded_masters, job.chosen), files
            )
        except NeedsReview as reason:
            return needing_review(self.assignment, job, str(reason))
        except SandboxFailure as failure:
            self.sandbox.close()
            self.sandbox = self._new_sandbox()
            return grader_failed(self.assignment, job, failure)

    def require_sound_references(self) -> None:
        """Raise CourseError if a reference fails its own exercise, as students' answers would.

        This also fits the limits on function exercises to what the references use.
        """
        answers = SandboxedAnswers(self.key, self.key.references, self.sandbox, self._solved)
        try:
            with (
                measured(self.sandbox, self._allowance, self._allowance.exercises),
                self.sandbox.working_with(self._solved),
            ):
                results = mark_answers(self.key.exercises, answers)
        except SandboxFailure as failure:
            raise CourseError(f"Nobody can be marked on this machine: {failure}.") from None
        if failed := [name for name, result in results.items() if result.status != "passed"]:
            raise CourseError(
                f"Nobody can be marked on this machine: the master's {quoted(failed)} fails "
                "its own checks in the sandbox, so right answers would lose marks too. "
                f"What a student would be told:\n{results[failed[0]].message}"
            )

    @cached_property
    def trial(self) -> Trial:
        """The outcome of running the masters in order, which is done once, before any student's."""
        if not any(master.runs_in_order for master in self.assignment.masters):
            return Trial()
        trial = try_masters(self.assignment, self._cells, self.sandbox, self._allowance)
        self._judge.harmless = trial.harmless
        return trial

    def grade_works(self, job: Job, works: dict[str, Work], files: list[File]) -> Graded:
        """Grade a submission that has been read already, and make the marker's copies.

        `works` are by their master's name, and `files` are all that was handed in.
        """
        assignment = self.assignment
        beside = beside_the_work(assignment, works, files)
        graded = Graded(Result(job.student, "graded", assignment.max_score))
        sheet = _Sheet(graded, beside, [*job.notes, *beside.notes])
        for master in assignment.graded_masters:
            if master.name not in works and _only_tests_modules(master, assignment):
                works = works | {master.name: Work(f"{master.name}.ipynb", master.given.cells)}
                sheet.notes.append(
                    f"{master.name}.ipynb was not handed in. It has nothing to fill in, so the "
                    "released one was used."
                )
        _ = self.trial  # it sets the limits
        programs = {m: Program(works[m.name], m) for m in assignment.masters if m.name in works}
        if assignment.exercises and assignment.main in programs:
            self._mark_exercises(sheet, works[assignment.main.name], programs[assignment.main])
        runs = self.mark_cells(self._with_ungraded(works, files), beside, stopped=sheet.stopped)
        for master in assignment.graded_masters:
            if work := works.get(master.name):
                self._add_notebook(sheet, work, master, programs[master], runs.get(master.name))
            else:
                sheet.notes.append(f"{master.name}.ipynb was not handed in, so its parts score 0.")
                _leave_blank(graded, master)
        self._note_missing_modules(sheet, runs)
        return self._finished(sheet)

    def mark_cells(
        self,
        works: Mapping[str, Work],
        beside: Beside,
        masters: Sequence[Master] = (),
        stopped: Collection[str] = (),
    ) -> dict[str, CellMarks]:
        """Mark the test cells by running the notebooks in order. Returns each notebook's marks.

        `masters` can stand in for the assignment's own.
        """
        with_wildcards = self.trial.with_wildcards  # the trial also sets the limits
        terms = Terms(self._allowance.cell_time, with_wildcards, stopped=stopped)
        masters = masters or self.assignment.masters
        return self._cells.mark(self.sandbox, masters, works, beside, terms)

    def _with_ungraded(self, works: dict[str, Work], files: list[File]) -> dict[str, Work]:
        """Return the works with the ungraded notebooks too, whose files a graded one may read."""
        ungraded, masters = {}, self.assignment.masters
        for position, master in enumerate(masters):
            if master.parts or not any(later.runs_in_order for later in masters[position:]):
                continue
            name = f"{master.name}.ipynb"
            ungraded[master.name] = Work(name, master.given.cells)
            for file in (file for file in files if file.name.rpartition("/")[2] == name):
                ungraded[master.name] = parse_file(name, within(limits.FILE_BYTES, file).read())
        return works | ungraded

    def _finished(self, sheet: _Sheet) -> Graded:
        """Turn the sheet into the outcome, which needs review if a part is in doubt or on hold."""
        accepted = self.assignment.settings.accept_master_failures
        on_hold = [id for id in self.trial.failed if id not in accepted]
        reasons = [why_on_hold(on_hold, self.assignment)] if on_hold else []
        if doubts := {id: doubt for id, doubt in sheet.doubts.items() if id not in on_hold}:
            reasons.append(reason_for_review(doubts))
        notes = tuple(readable(note, 2000) for note in (*reasons, *sheet.notes))
        result = replace(sheet.graded.result, notes=notes)
        if not reasons:
            return replace(sheet.graded, result=result)
        is_final = not on_hold and all(doubt.is_lasting for doubt in doubts.values())
        return replace(sheet.graded, result=replace(result, status="needs_review"), final=is_final)

    def _add_notebook(
        self, sheet: _Sheet, work: Work, master: Master, program: Program, run: CellMarks | None
    ) -> None:
        """Add one notebook's parts, notes and doubts to the sheet."""
        whole = sheet.graded
        answers, answer_notes = written_answers(work, master)
        sheet.notes += work.notes
        marks = {}
        outputs = None
        quotable = set()
        if master.exercises:
            marks = sheet.exercises
            sheet.notes += sheet.notes_on_code
        if run and master.runs_in_order:
            results = dict(run.results)
            for id in results.keys() & {TEST_PREFIX + name for name in self.assignment.scored}:
                results[id] = with_failing_callees(results[id], marks, program)
            marks = marks | results
            outputs, quotable = run.outputs, run.quotable
            self._note_doubts_about_cells(sheet, work, run)
        sheet.notes += answer_notes
        whole.result.exercises.update((p.id, marks[p.id]) for p in master.parts if p.id in marks)
        copy = markers_copy(work, program, answers, master, outputs, quotable)
        for cell, part in master.manual.items():
            answer = answers[cell]
            shown = answer and (answer if part.kind == "code" else with_pictures(answer, work))
            # A task may be about the whole notebook, so a marker looks even at a blank one.
            score = 0.0 if answer == "" and part.kind != "task" else None
            written = WrittenResult(part.points, shown, score, kind=part.kind)
            whole.result.written[part.id] = sealed(written, part, copy)
        whole.notebooks[master.name] = json.dumps(with_results(copy, master, marks))
        whole.answers.update(fingerprints(master, work, program, answers))

    def _mark_exercises(self, sheet: _Sheet, work: Work, program: Program) -> None:
        """Mark the function exercises, and put their results, notes and doubts on the sheet."""
        programs = program, self.key.references
        beside = sheet.beside
        with self.sandbox.working_with(beside.answers):
            verdicts = verdicts_on(
                self.key.exercises,
                SandboxedAnswers(self.key, program, self.sandbox, self._solved),
                InOrderAnswers(self.sandbox, work, self.assignment.main, programs, beside.files),
                passed_when_saved(work),
            )
        sheet.doubts |= dict.fromkeys(verdicts.contradicted, PASSED_WHEN_SAVED)
        is_tight = self._allowance.is_tight_for_exercises()
        for name, suspects in verdicts.suspects.items():
            if scripts := program.absent_scripts(name):
                sheet.doubts[name] = not_handed_in(scripts)
            limits_met = [verdicts.limits_met[name]] if name in verdicts.limits_met else []
            doubt = self._lack_doubt(suspects, work)
            doubt = doubt or self._denial_doubt(suspects, limits_met, is_tight, beside)
            if doubt:
                sheet.doubts[name] = doubt
        sheet.exercises, sheet.stopped = verdicts.results, verdicts.stopped
        sheet.notes_on_code = self._notes_on_code(program, verdicts)

    def _note_doubts_about_cells(self, sheet: _Sheet, work: Work, run: CellMarks) -> None:
        sheet.doubts |= run.doubts
        for id, part in run.part_runs.items():
            is_tight = self._allowance.is_tight_for_a_cell(self.trial.seconds_for(id))
            doubt = self._denial_doubt(part.suspects, part.limits_met, is_tight, sheet.beside)
            if id in run.results:  # a marker can see for themselves that a library is missing
                doubt = self._lack_doubt(part.suspects, work) or doubt
            doubt = doubt or tripped_over_an_old_file(part.suspects, sheet.beside)
            if doubt:
                sheet.doubts[id] = doubt

    def _note_missing_modules(self, sheet: _Sheet, runs: Mapping[str, CellMarks]) -> None:
        """Put in doubt each part that lost marks or crashed, if a module was not handed in."""
        results = sheet.graded.result.exercises
        went_wrong = [id for id, result in results.items() if result.status != "passed"]
        went_wrong += [id for run in runs.values() for id in run.part_runs]
        for id in went_wrong:
            if doubt := left_out_a_module(sheet.beside, fails_as_released=id in self.trial.failed):
                sheet.doubts.setdefault(id, doubt)

    def _lack_doubt(self, suspects: Suspects, work: Work) -> Doubt | None:
        """Return a doubt if the code needs something that this machine does not have."""
        lacking = first_obstacle(suspects.crashes, self.assignment, work)
        return lacking or newer_syntax(suspects.code, suspects.crashes)

    def _denial_doubt(
        self, suspects: Suspects, limits_met: Collection[Resource], is_tight: bool, beside: Beside
    ) -> Doubt | None:
        """Return a doubt if a denial by the sandbox could explain the lost marks.

        A limit on time or memory counts as a denial only where right work could meet it.
        """
        denials = list(suspects.denials)
        if Resource.TIME in limits_met and is_tight:
            denials.append(Denial(Denied.TIME))
        if Resource.MEMORY in limits_met and self._allowance.is_short_of_memory:
            denials.append(Denial(Denied.MEMORY))
        return self._judge.doubt(replace(suspects, denials=tuple(denials)), beside)

    def _notes_on_code(self, program: Program, verdicts: Verdicts) -> list[str]:
        notes = list(program.notes_without(verdicts.in_order))
        if verdicts.in_order:
            notes.append(
                f"Marked with the notebook run in order, as far as the test cell: "
                f"{quoted(verdicts.in_order)}."
            )
        return notes + notes_on_libraries(program.libraries, self.assignment)

    def _new_sandbox(self) -> Sandbox:
        assignment = self.assignment
        support = {
            path.as_posix(): assignment.stubs.get(path, assignment.folder / path)
            for path in assignment.support_files
        }
        options = replace(self._options, limits=self._allowance.limits)
        imports = needed_imports(assignment.main)
        return Sandbox(assignment.course.root, imports, options, support, self._surroundings)


def needed_imports(master: Master) -> list[str]:
    """Return the import statements that the references need, for the sandbox to run early."""
    references = reference_program(master)
    sources = (s.source for name in master.exercises for s in references.needed_by(name))
    imports = (
        source for source in dict.fromkeys(sources) if source.startswith(("import ", "from "))
    )
    return [source for source in imports if is_installed(source.split()[1])]


def _only_tests_modules(master: Master, assignment: Assignment) -> bool:
    """Whether a notebook has no answer of its own, as its tests are of files that students edit."""
    has_answers = any(
        cell.role in (Role.ANSWER, Role.MANUAL, Role.TASK) for cell in master.notebook.cells
    )
    return bool(assignment.editable_files) and not has_answers


def _leave_blank(whole: Graded, master: Master) -> None:
    """Give 0 for each part of a notebook that was not handed in."""
    for part in master.parts:
        whole.answers[part.id] = "not handed in"
        if part.cell in master.manual:
            whole.result.written[part.id] = WrittenResult(part.points, "", 0.0)
        else:
            result = ExerciseResult(0.0, part.points, "not_attempted", _NOT_HANDED_IN)
            whole.result.exercises[part.id] = result
