"""Looking through what is about to be published, and refusing with the file's name and a remedy."""

import io
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment import settings
from autograder.assignment.model import Assignment
from autograder.course import CONFIG_FILE, Course
from autograder.errors import CourseError
from autograder.publishing.gate.contents import Unreadable
from autograder.publishing.gate.passages import PassageKind
from autograder.publishing.gate.students import WORK
from autograder.publishing.gate.withheld import Find, Withheld, is_graded
from coursekit.checking.visible import file_name

Outgoing = Mapping[Path, bytes | Path]  # each file's content, or where that is
_LISTED = 20


@dataclass(frozen=True)
class Leak:
    """A file that would give students something private, with all that was found in it."""

    name: str  # as `release_anyway` would spell it
    shown: Path  # the file that the instructor must deal with
    finds: Sequence[Find]

    def __str__(self) -> str:
        first, others = self.finds[0], len({find.what for find in self.finds}) - 1
        member = "/".join(filter(None, first.inside))
        place = f"{self.shown}, in its {member}," if member else str(self.shown)
        return f"{place} holds {first.what}" + (f", and {others} more" if others else "")


class Gate:
    """The check that nothing private is published.

    Making one reads every master, so a command should make only one.
    """

    def __init__(self, course: Course) -> None:
        self._course = course
        self._withheld = Withheld(course)

    def check_assignment(self, assignment: Assignment, files: Outgoing, folder: Path) -> None:
        """Raise CourseError if one of these files for students holds anything private.

        `folder` is where the files came from, for the message.
        """
        name = assignment.name
        graded = (one.name for one in assignment.masters if is_graded(one.notebook.cells))
        made = {Path(f"{one}.ipynb") for one in graded} | {Path(file_name(name)), *assignment.stubs}
        leaks = []
        for path, content in files.items():
            if path in map(Path, assignment.settings.release_anyway):
                continue
            finds = self._found_in(content, name)
            if path in made:  # what an exercise gives, it gives on purpose
                finds = _without_handed_back(finds)
                finds = [
                    one for one in finds if not one.kind or (one.owner == name and one.is_exact)
                ]
            if finds:
                leaks.append(Leak(path.as_posix(), folder / path, finds))
        if not leaks:
            return
        if folder != assignment.folder:
            remedy = f"Run 'autograder release {name}', which makes these files again."
        elif all(Path(leak.name) in made for leak in leaks):
            remedy = "Delete the copy of it that stands outside the markers."
        else:
            remedy = (
                "Move each file out of that folder, or add its name to c.CourseDirectory.ignore "
                f"in {CONFIG_FILE}."
            )
        raise _refusal(leaks, remedy, assignment.folder)

    def leaks_in_site(self, sources: Mapping[Path, str], solutions_page: Path) -> dict[Path, Leak]:
        """Return a leak for each file of a built site that holds something private.

        `sources` has the site's files, each with the file that it was made from. The
        `solutions_page` may show solutions, model answers and mark schemes.
        """
        leaks = {}
        for path, source in sources.items():
            finds = _without_handed_back(self._found_in(path))
            if path == solutions_page:
                finds = [one for one in finds if one.kind in (None, PassageKind.HIDDEN_TEST)]
            if finds := [one for one in finds if source not in self._let_through(one.owner)]:
                leaks[path] = Leak(source, self._course.root / source, finds)
        return leaks

    def refusal_of_site(self, leaks: Collection[Leak]) -> CourseError:
        """Make the error that lists a site's leaks by their source files, and says what to do."""
        by_source = list({leak.name: leak for leak in leaks}.values())
        owner = by_source[0].finds[0].owner or next(iter(self._course.assignments), "")
        return _refusal(by_source, "Take it out of the book.", self._course.source_root / owner)

    def _let_through(self, owner: str) -> set[str]:
        """Return the `release_anyway` files of the assignment `owner`, or of all for ""."""
        owners = [owner] if owner else self._course.assignments
        chosen = (settings.read_settings(self._course.solutions(name)) for name in owners)
        return {name for one in chosen for name in one.release_anyway}

    def _found_in(self, content: bytes | Path, assignment: str = "") -> list[Find]:
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
            try:
                return self._withheld.found_in(file, assignment)
            except Unreadable as reason:
                return [Find(f"something that cannot be checked, as {reason}")]


def _without_handed_back(finds: list[Find]) -> list[Find]:
    """Drop the finding that the file itself is a notebook which a student handed in.

    A student may have handed in a notebook of the course's own making as it is.
    """
    return [one for one in finds if one.what != WORK or one.inside]


def _refusal(leaks: Sequence[Leak], remedy: str, settings_folder: Path) -> CourseError:
    lines = [f"  {leak}" for leak in leaks[:_LISTED]]
    lines += [f"  and {len(leaks) - _LISTED} more"] if len(leaks) > _LISTED else []
    example = json.dumps([leaks[0].name], ensure_ascii=False)
    return CourseError(
        "\n".join(["Nothing was written, because students would get what is private:", *lines])
        + f"\n{remedy}\nOnly if students are meant to have a file, name it in "
        f"{settings_folder / settings.FILE}: release_anyway = {example}"
    )
