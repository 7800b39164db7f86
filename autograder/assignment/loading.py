"""Reading an assignment's folder into the model."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from autograder.assignment import settings
from autograder.assignment.model import HIDDEN, Assignment, Master
from autograder.assignment.parts import Markers, parts_in
from autograder.assignment.strays import is_stray, without_copies
from autograder.assignment.stubs import USUAL_STUB, stub_of
from autograder.course import Course
from autograder.errors import CourseError
from autograder.imports import imported_packages
from autograder.notebook import Cell, Notebook, field_of, raw_cells

NBGRADER_IGNORES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
_LEFT_BY_PROGRAMS = (
    *(".ipynb_checkpoints", "__pycache__", ".git", ".*.partial", ".DS_Store", "._*", "Thumbs.db"),
)
_NEVER_SUPPORT = ("*.ipynb", "*.checks.json", settings.FILE, "autotests.yml", *_LEFT_BY_PROGRAMS)


def load_assignment(course: Course, name: str) -> Assignment:
    """Read the assignment `name` from its folder. Raises CourseError if it is not sound."""
    folder = course.solutions(name)
    chosen = settings.read_settings(folder)
    modules_of_checks = (path.read_text("utf-8") for path in folder.glob("grading/*.py"))
    checks = _without_comments("\n".join(modules_of_checks))
    # A master that calls the checks has them even while they are broken, and never releases them.
    has_checks = "autograder" in imported_packages(checks) or any(
        map(_calls_the_checks, folder.glob("[!.]*.ipynb"))
    )
    scored = _scored_names(folder)
    has_checks |= bool(scored)

    def is_exercise(function: str, test: Cell) -> bool:
        if function in scored:
            return False  # its test cell is run in order, like an ordinary one
        quoted = rf"""["']{re.escape(function)}["']"""
        called = re.search(rf"\b(check|mark)\([^)]*{quoted}", _without_comments(test.source))
        return has_checks and bool(called or re.search(rf"Exercise\(\s*(name=)?{quoted}", checks))

    names = course.notebooks(name)
    if chosen.notebooks is not None:
        listed = [notebook.removesuffix(".ipynb") for notebook in chosen.notebooks]
        if not listed or set(listed) - set(names):
            raise CourseError(f"{folder / settings.FILE}: 'notebooks' must be among {names}.")
        names = listed
    elif has_checks and name in names and (not scored or "Exercise(" in checks):
        names = [name]  # a draft beside such a master has never been released, and must not be
    else:
        names = without_copies(course, name)
    support = tuple(_support_files(course, folder, has_checks, chosen.release_anyway))
    scripts = [path.with_suffix("") for path in support if path.suffix == ".py"]
    modules = frozenset(name for path in scripts for name in (path.parts[0], path.name))
    own = {one: _read_master(folder / f"{one}.ipynb") for one in names}
    masters = []
    for one, notebook in own.items():
        release = None
        with suppress(FileNotFoundError, ValueError):
            release = Notebook(json.loads((course.released(name) / f"{one}.ipynb").read_bytes()))
        whole = _with_header_and_footer(course, notebook)
        prefix = f"{one}/" if len(names) > 1 else ""
        parts = tuple(parts_in(one, whole.cells, is_exercise, prefix, markers_of(course)))
        masters.append(Master(one, whole, parts, release, modules))
    _refuse_clashes(name, masters)
    lines = (line for cell in own[names[0]].cells[:1] for line in cell.source.splitlines())
    title = next((line[2:] for line in lines if line.startswith("# ") and len(names) == 1), name)
    return Assignment(
        course,
        name,
        title,
        tuple(masters),
        folder,
        support,
        chosen,
        has_checks,
        hidden_files=tuple(_hidden_files(folder)),
        stubs=_stubs(course, folder, support),
        scored=scored,
    )


def _scored_names(folder: Path) -> frozenset[str]:
    """Return the name in each `Scored("name", ...)` of `grading/`, without running anything."""
    names = set()
    for path in folder.glob("grading/*.py"):
        if b"Scored" not in (source := path.read_bytes()):
            continue
        try:
            calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
        except SyntaxError as error:
            raise CourseError(f"{path}, line {error.lineno}: {error.msg}.") from None
        for call in calls:
            if ast.unparse(call.func).rpartition(".")[2] == "Scored":
                given = [*call.args[:1], *(k.value for k in call.keywords if k.arg == "name")]
                if not (given and isinstance(given[0], ast.Constant)):
                    raise CourseError(
                        f"{path}, line {call.lineno}: write the name out, as in Scored('model', …)."
                    )
                names.add(str(given[0].value))
    return frozenset(names)


def make_master(
    name: str,
    notebook: Notebook,
    release: Notebook | None,
    is_exercise: Callable[[str, Cell], bool] = lambda function, test: True,
) -> Master:
    """Make a master from a notebook and its release alone, outside any course."""
    return Master(name, notebook, tuple(parts_in(name, notebook.cells, is_exercise)), release)


def markers_of(course: Course) -> Markers:
    """Return the markers of solutions, hidden tests and mark schemes that the course uses."""

    def pair(section: str, region: str, usual: tuple[str, str]) -> tuple[str, str]:
        begin = course.setting(section, f"begin_{region}_delimeter", usual[0])  # sic
        return begin, course.setting(section, f"end_{region}_delimeter", usual[1])

    return Markers(
        pair("ClearSolutions", "solution", Markers.solution),
        pair("ClearHiddenTests", "test", Markers.hidden),
        pair("ClearMarkScheme", "mark_scheme", Markers.scheme),
    )


def code_stub_of(course: Course) -> str:
    """Return the code that students get in place of a solution.

    nbgrader takes the setting by language, or as a string, which is then Python's.
    """
    stub = course.setting("ClearSolutions", "code_stub", {})
    return stub if isinstance(stub, str) else stub.get("python", USUAL_STUB)


def _without_comments(code: str) -> str:
    return re.sub(r"#.*", "", code)


def _calls_the_checks(notebook: Path) -> bool:
    """Whether a code cell of the notebook uses the module that marks function exercises."""
    module = "autograder.marking.hidden"
    if module.encode() not in notebook.read_bytes():
        return False
    code = (cell.source for cell in _read_master(notebook).cells if cell.kind == "code")
    return module in _without_comments("\n".join(code))


def _read_master(path: Path) -> Notebook:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, FileNotFoundError) as error:
        raise CourseError(f"{path} is not a notebook: {error}") from None
    if not (isinstance(content, dict) and raw_cells(content)):
        raise CourseError(f"{path} is not a notebook, or has no cells.")
    metadata = field_of(content, "metadata", dict)
    kernel = field_of(metadata, "kernelspec", dict)
    language_info = field_of(metadata, "language_info", dict)
    language = field_of(kernel, "language", str) or field_of(language_info, "name", str)
    if language and "python" not in language.lower():
        raise CourseError(f"{path} is written in {language}, and only Python can be graded here.")
    return Notebook(content)


def _with_header_and_footer(course: Course, notebook: Notebook) -> Notebook:
    """Add the course's header and footer to the notebook, if those have nbgrader cells."""
    files = [course.setting("IncludeHeaderFooter", end, "") for end in ("header", "footer")]
    ends = [_read_master(course.root / file) if file else Notebook({}) for file in files]
    if not any(cell.grade_id for end in ends for cell in end.cells):
        return notebook
    pieces = ends[0], notebook, ends[1]
    return Notebook(notebook.json | {"cells": [c for one in pieces for c in raw_cells(one.json)]})


def _refuse_clashes(name: str, masters: list[Master]) -> None:
    """Raise CourseError if several masters have function exercises, or two parts share an id."""
    if len(holders := [master.name for master in masters if master.exercises]) > 1:
        raise CourseError(f"{name} has function exercises in {holders}. Keep them in one notebook.")
    ids = Counter(part.id for master in masters for part in master.parts)
    if repeated := [id for id, count in ids.items() if count > 1]:
        raise CourseError(
            f"In {name}, '{repeated[0]}' is both a function exercise and another cell's id."
        )


def _support_files(
    course: Course, folder: Path, has_checks: bool, wanted: Sequence[str]
) -> Iterator[Path]:
    """Yield the files that are released beside the masters, by their paths from `folder`.

    A backup or a dot file is among them only if it is `wanted`.
    """
    ignored = [*course.setting("CourseDirectory", "ignore", NBGRADER_IGNORES), *_NEVER_SUPPORT]
    private = {folder / HIDDEN, *([folder / "grading"] if has_checks else [])}
    if not wanted:
        ignored.append(".*")  # saves a walk through a folder such as .venv
    for path in _files_below(folder, folder, ignored, private):
        if not is_stray(path) or path in map(Path, wanted):
            yield path


def _hidden_files(folder: Path) -> Iterator[Path]:
    """Yield the files in hidden/, by their paths from `folder`.

    The course's `ignore` does not apply, since that is how nbgrader withholds them.
    """
    if (folder / HIDDEN).is_dir():
        yield from _files_below(folder / HIDDEN, folder, _LEFT_BY_PROGRAMS, set())


def _stubs(course: Course, folder: Path, support: Sequence[Path]) -> dict[Path, bytes]:
    """Return the students' version of each support module that marks a solution."""
    stub = code_stub_of(course)
    modules = (path for path in support if path.suffix == ".py")
    made = {path: stub_of(folder / path, markers_of(course), stub) for path in modules}
    return {path: content for path, content in made.items() if content is not None}


def _files_below(
    top: Path, folder: Path, ignored: Sequence[str], private: set[Path]
) -> Iterator[Path]:
    """Yield the files in and below `top` that are neither `ignored` nor `private`.

    Each is given by its path from the assignment's `folder`.
    """
    waiting = [top]
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if path in private or any(fnmatch(path.name, pattern) for pattern in ignored):
                continue
            if path.is_file():
                yield path.relative_to(folder)
            elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
                waiting.append(path)
