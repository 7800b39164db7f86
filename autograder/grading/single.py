"""One file, graded for its owner's eyes. Nothing is recorded."""

from contextlib import closing
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError, NeedsReview
from autograder.grading.grader import Grader, Job
from autograder.intake.reading import guess_assignment
from autograder.master import load_master
from autograder.results import Result
from autograder.sandbox.box import Options


def check_file(course: Course, path: Path, assignment: str | None) -> Result:
    if not path.exists():
        raise CourseError(f"{path} does not exist.")
    if assignment:
        master = load_master(course, assignment)
    else:
        try:
            master = guess_assignment(path, [load_master(course, a) for a in course.assignments])
        except NeedsReview as reason:
            return Result(path.stem, "needs_review", 0.0, (str(reason),))
    with closing(Grader(course, master, course.seed(keep=False), Options())) as grader:
        return grader.grade(Job(path.stem, path)).result
