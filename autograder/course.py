"""Where things are in a course folder."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import write_whole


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

    @property
    def private(self) -> Path:
        """The grader's own state, which git ignores."""
        return self.root / ".autograder"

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

    def seed(self, *, keep: bool = True) -> int:
        """The private seed of the graded inputs. Without `keep`, a missing one is not drawn."""
        path = self.private / "seed"
        if not path.exists():
            if not keep:
                return 0
            write_whole(path, str(secrets.randbits(63)))
        try:
            return int(path.read_text())
        except ValueError:
            raise CourseError(
                f"{path} should hold one whole number. Restore it, or delete it to draw a new one."
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the course's only writer. The system frees the lock if this process is killed."""
        from filelock import FileLock, Timeout

        self.private.mkdir(exist_ok=True)
        lock = FileLock(self.private / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise CourseError(
                "Another autograder command is writing to this course. Try again when it ends."
            ) from None
        try:
            yield
        finally:
            lock.release()
