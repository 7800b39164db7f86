"""Where things are in a course folder."""

from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def open(cls, folder: Path) -> "Course":
        if not (folder / "solutions").is_dir():
            raise CourseError(
                f"{folder.resolve()} is not a course: it has no solutions folder. "
                "Pass --course DIR, or make one with 'autograder init DIR'."
            )
        return cls(folder.resolve())

    @property
    def assignments(self) -> list[str]:
        folders = (self.root / "solutions").iterdir()
        return sorted(f.name for f in folders if (f / f"{f.name}.ipynb").is_file())

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    def solutions(self, assignment: str) -> Path:
        if assignment not in self.assignments:
            raise CourseError(
                f"There is no assignment '{assignment}'. "
                f"This course has: {', '.join(self.assignments)}."
            )
        return self.root / "solutions" / assignment

    def released(self, assignment: str) -> Path:
        return self.root / "assignments" / assignment

    def submitted(self, student: str, assignment: str) -> Path:
        return self.root / "submitted" / student / assignment

    def autograded_notebook(self, student: str, assignment: str) -> Path:
        return self.root / "autograded" / student / assignment / f"{assignment}.ipynb"

    def feedback_page(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment / f"{assignment}.html"
