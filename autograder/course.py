"""Where things are in a course folder, as its nbgrader_config.py says."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from traitlets.config.loader import Config, LazyConfigValue, PyFileConfigLoader

from autograder.errors import CourseError

CONFIG_FILE = "nbgrader_config.py"
_STRUCTURE = Path("{nbgrader_step}", "{student_id}", "{assignment_id}")


@dataclass(frozen=True)
class Course:
    root: Path
    config_folder: Path | None = None  # where nbgrader_config.py is, if not in `root`

    @classmethod
    def open(cls, folder: Path) -> "Course":
        course = cls(folder.resolve())
        # A course that was copied from a server still names its old place.
        root = (course.root / course.setting("CourseDirectory", "root", "")).resolve()
        if root != course.root and root.is_dir():
            course = cls(root, course.root)
        if not course.source_root.is_dir():
            raise CourseError(
                f"{course.root} is not a course: it has no solutions folder, nor nbgrader's "
                "source folder. Pass --course DIR, or make one with 'autograder init DIR'."
            )
        if Path(course.setting("CourseDirectory", "directory_structure", _STRUCTURE)) != _STRUCTURE:
            raise CourseError(
                f"{CONFIG_FILE} sets directory_structure. Only nbgrader's usual one, "
                f"{_STRUCTURE.as_posix()}, is supported."
            )
        return course

    def __reduce__(self) -> tuple[object, ...]:
        return Course, (self.root, self.config_folder)  # a config can hold what pickle cannot

    @cached_property
    def config(self) -> Config:
        """What nbgrader_config.py sets. It is empty if there is no such file."""
        path = (self.config_folder or self.root) / CONFIG_FILE
        if not path.exists():
            return Config()
        try:
            return PyFileConfigLoader(path.name, str(path.parent)).load_config()
        except Exception as error:  # it is the instructor's own code
            raise CourseError(f"{path} fails: {error!r}") from None

    def setting(self, section: str, name: str, default: Any) -> Any:
        """The value of `c.<section>.<name>`, where `default` is nbgrader's own."""
        value = self.config.get(section, {}).get(name, default)
        return value.get_value(default) if isinstance(value, LazyConfigValue) else value

    @cached_property
    def source_root(self) -> Path:
        return self._folder("source", "solutions" if self._has_own_layout else "source")

    @property
    def submitted_root(self) -> Path:
        return self._folder("submitted", "submitted")

    @property
    def feedback_root(self) -> Path:
        return self._folder("feedback", "feedback")

    @property
    def autograded_root(self) -> Path:
        return self._folder("autograded", "autograded")

    @cached_property
    def release_root(self) -> Path:
        return self._folder("release", "assignments" if self._has_own_layout else "release")

    @property
    def gradebook(self) -> Path:
        url = self.setting("CourseDirectory", "db_url", "") or "sqlite:///gradebook.db"
        if not url.startswith("sqlite:///"):
            raise CourseError(
                f"The db_url in {CONFIG_FILE} is not SQLite, the only kind supported."
            )
        return self.root / url.removeprefix("sqlite:///")

    @property
    def assignments(self) -> list[str]:
        folders = (path.parent.name for path in self.source_root.glob("[!.]*/[!.]*.ipynb"))
        return sorted(set(folders))

    def notebooks(self, assignment: str) -> list[str]:
        """The names of the notebooks in an assignment's folder, without ".ipynb"."""
        return sorted(path.stem for path in self.solutions(assignment).glob("[!.]*.ipynb"))

    def solutions(self, assignment: str) -> Path:
        if assignment not in self.assignments:
            raise CourseError(
                f"There is no assignment '{assignment}'. "
                f"This course has: {', '.join(self.assignments) or 'none yet'}."
            )
        return self.source_root / assignment

    def released(self, assignment: str) -> Path:
        return self.release_root / assignment

    def submitted(self, student: str, assignment: str) -> Path:
        return self.submitted_root / student / assignment

    def autograded_notebook(self, student: str, assignment: str, notebook: str = "") -> Path:
        return self.autograded_root / student / assignment / f"{notebook or assignment}.ipynb"

    def feedback_page(self, student: str, assignment: str) -> Path:
        return self.feedback_root / student / assignment / f"{assignment}.html"

    @property
    def _has_own_layout(self) -> bool:
        """Whether it is solutions/ and assignments/, as `init` makes, with no config to say so."""
        return not (self.root / "source").is_dir() and not self.config.get("CourseDirectory")

    def _folder(self, step: str, default: str) -> Path:
        return self.root / self.setting("CourseDirectory", f"{step}_directory", default)
