"""An instructor's desk: a bare course, and short ways to give it downloads and rosters."""

from itertools import count

from autograder.classlist.submissions import everyone
from autograder.course import Course
from autograder.gradebook.attempts import read_enrolment
from autograder.lms.collecting import collect
from tests.lms.sample_class import table, write_zip

WORKS = {"right": "right", "wrong": "wrong", "broken": "broken"}


class Desk:
    def __init__(self, folder, assignment="knn", notebooks=()):
        self.notebooks = notebooks
        self.folder, self.assignment = folder, assignment
        self.course = Course(folder / "course")
        self.course.root.mkdir(parents=True, exist_ok=True)
        self._numbers = count()

    def zip(self, files):
        return write_zip(self.folder / f"download{next(self._numbers)}.zip", files)

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def roster(self, rows):
        text = rows if isinstance(rows, str | bytes) else table(rows)
        return self.file(f"roster{next(self._numbers)}.csv", text)

    def take(self, *downloads, roster=None):
        """Each download is a path, or the files of a zip. Returns the messages."""
        paths = [self.zip(one) if isinstance(one, dict) else one for one in downloads]
        listed = self.roster(roster) if roster else None
        return "\n".join(collect(self.course, self.assignment, paths, listed, self.notebooks))

    @property
    def people(self):
        return {one.student: one for one in everyone(read_enrolment(self.course, self.assignment))}

    @property
    def work(self):
        """The files that count, by student."""
        return {s: one.folder and files_in(one.folder) for s, one in self.people.items()}

    def kept(self, student):
        """The contents of a student's files in attempts/."""
        return sorted(files_in(self.course.root / "attempts" / student).values())


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}
