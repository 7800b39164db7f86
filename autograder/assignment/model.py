"""An assignment, as the rest of the program sees it. `loading` makes one from its folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest, file_digest
from autograder.notebook import Notebook


@dataclass(frozen=True)
class Part:
    """Something that has points of its own."""

    id: str  # its key in a result, and its column in an export
    points: float
    notebook: str  # the name of its master
    cell: str  # the grade id of the cell that holds its points
    answer_cell: str  # the grade id of the cell to which a marker's comment is attached


@dataclass(frozen=True)
class FunctionExercise(Part):
    """A function or class, named `id`, that is tried on the inputs that `grading/` generates."""


@dataclass(frozen=True)
class ManualPart(Part):
    """An answer that a person marks."""


@dataclass(frozen=True, eq=False)
class Master:
    """One of the instructor's notebooks, with the version that students were given."""

    name: str  # of the file, without ".ipynb"
    notebook: Notebook  # with the solutions: nothing of it may reach a student
    parts: tuple[Part, ...]  # in the notebook's order
    release: Notebook | None = None  # None if it is missing or damaged

    @cached_property
    def exercises(self) -> dict[str, FunctionExercise]:
        return {part.id: part for part in self.parts if isinstance(part, FunctionExercise)}

    @cached_property
    def manual(self) -> dict[str, ManualPart]:
        """By the grade id of the answer's cell."""
        return {part.cell: part for part in self.parts if isinstance(part, ManualPart)}

    @property
    def given(self) -> Notebook:
        """The release: stubs, and no hidden test. Raises CourseError if there is none."""
        if self.release is None:
            raise CourseError(
                f"The release of {self.name}.ipynb is missing or damaged. Run 'autograder release'."
            )
        return self.release


@dataclass(frozen=True, eq=False)
class Assignment:
    course: Course
    name: str
    title: str
    masters: tuple[Master, ...]
    folder: Path
    support_files: tuple[Path, ...]  # data and helper modules, relative to `folder`

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {part.id: part for master in self.masters for part in master.parts}

    @cached_property
    def main(self) -> Master:
        """The master that holds the function exercises, or else the first."""
        return next((master for master in self.masters if master.exercises), self.masters[0])

    @property
    def exercises(self) -> dict[str, FunctionExercise]:
        return self.main.exercises

    @cached_property
    def manual(self) -> dict[str, ManualPart]:
        return {id: part for id, part in self.parts.items() if isinstance(part, ManualPart)}

    @property
    def max_score(self) -> float:
        return sum(part.points for part in self.parts.values())

    @property
    def grading_folder(self) -> Path:
        return self.folder / "grading"

    @cached_property
    def sources(self) -> dict[str, str]:
        """A digest of each source that can change a mark, by name. Prose cannot, so is left out."""
        checks = (path.relative_to(self.folder) for path in self.grading_folder.glob("*.py"))
        files = sorted([*checks, *self.support_files])
        return (
            {path.as_posix(): digest(file_digest(self.folder / path)) for path in files}
            | {f"{m.name}.ipynb": _code_digest(m.notebook) for m in self.masters}
            | {"points": digest({id: part.points for id, part in self.parts.items()})}
        )

    @property
    def manifest(self) -> dict[str, str]:
        """The sources and the released code. A result is out of date once this has changed."""
        released = [master.release and _code_digest(master.release) for master in self.masters]
        return self.sources | {"release": digest(released)}


def _code_digest(notebook: Notebook) -> str:
    return digest([(c.grade_id, c.source, c.tags) for c in notebook.cells if c.kind == "code"])
