"""Giving the people on a roster or in a download their student ids. An id never changes."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.lms.ledger import Student, other_ledgers, read_ledger
from autograder.lms.matching import EXACT, LIKELY, SURE, Clue, Matches, match
from autograder.lms.people import Person, fold, new_id, safe_id, words


class Enrolment:
    """An assignment's ledger, changed in memory only."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.ledger = read_ledger(course, assignment)
        self.students = self.ledger.students
        self.messages: list[str] = []
        self.folders: dict[str, Path] = {}
        for folder in sorted(course.root.glob(f"submitted/[!.]*/{assignment}/")):
            student = self._id_of_folder(folder.parent.name)
            self.folders[student] = folder
            if student not in self.students:
                self.students[student] = Student([Person(ids={"label": folder.parent.name})])
        self._elsewhere: dict[str, list[Person]] = {}
        for ledger in other_ledgers(course, assignment):
            for student, known in ledger.students.items():
                people = map(_beyond_assignment, _descriptions(student, known))
                self._elsewhere.setdefault(student, []).extend(people)

    def enrol_roster(self, people: Sequence[Person]) -> list[str]:
        """Make `people` the roster, in place of any earlier one. Returns their ids, in order."""
        groups = {tuple(words(person.group)) for person in people if person.group}
        teams = {
            student
            for student, known in self.students.items()
            if any(is_team(sender, groups) for sender in known.senders)
        }
        rows = {row: [person] for row, person in enumerate(people)}
        candidates = {s: _descriptions(s, k) for s, k in self.students.items() if s not in teams}
        matches = match(rows, candidates, SURE)
        # An earlier roster vouches for nobody's name: it may be the one that is being corrected.
        senders = {s: k.senders for s, k in self.students.items() if s not in teams}
        self._match_the_rest(matches, rows, senders)
        ids = self._admit(people, matches)
        for known in self.students.values():
            known.listed = None
        for student, person in zip(ids, people, strict=True):
            self.students[student].listed = person
        return ids

    def enrol_senders(self, people: Sequence[Person]) -> list[str]:
        """The ids of the distinct people in one download, in order."""
        listed = {s: [known.listed] for s, known in self.students.items() if known.listed}
        groups = {tuple(words(person.group)) for (person,) in listed.values() if person.group}
        rows = {row: [person] for row, person in enumerate(people)}
        matches = match(rows, {s: k.senders for s, k in self.students.items()}, EXACT)
        rows = {row: rows[row] for row in rows if not is_team(people[row], groups)}
        everyone = {s: _descriptions(s, known) for s, known in self.students.items()}
        self._match_the_rest(matches, rows, everyone, SURE)
        # A resemblance is never enough to replace somebody's work.
        idle = {s: listed[s] for s in listed if not self.students[s].senders}
        self._match_the_rest(matches, rows, idle)
        ids = self._admit(people, matches)
        for student, person in zip(ids, people, strict=True):
            known = self.students[student]
            others = [one for one in known.senders if one.ids.keys() != person.ids.keys()]
            known.senders = [*others, person]
        return ids

    def find(self, text: str) -> str | None:
        """The student whom an instructor means by an id, a login, a number or an address."""
        if text in self.students:
            return text
        everyone = {s: _descriptions(s, known) for s, known in self.students.items()}
        return match({text: [Person(ids={"label": text})]}, everyone, LIKELY).found.get(text)

    def _match_the_rest(
        self,
        matches: Matches[int],
        rows: Mapping[int, Sequence[Person]],
        students: Mapping[str, Sequence[Person]],
        clues: Sequence[Clue] = LIKELY,
    ) -> None:
        found = set(matches.found.values())
        more = match(
            {row: people for row, people in rows.items() if row not in matches.found},
            {student: people for student, people in students.items() if student not in found},
            clues,
        )
        matches.found |= more.found
        matches.by_name += more.by_name
        matches.doubtful |= more.doubtful

    def _admit(self, people: Sequence[Person], matches: Matches[int]) -> list[str]:
        if matches.by_name:
            self.messages.append(
                f"{len(matches.by_name)} matched to the roster by name alone, since the work and "
                "the roster share no id: "
                + ", ".join(matches.found[row] for row in matches.by_name)
                + "."
            )
        self.messages += [
            f"Cannot tell whether {people[row]} is {' or '.join(students)}, as more than one "
            "person fits. Give the roster an 'id' column that holds these ids."
            for row, students in matches.doubtful.items()
            if row not in matches.found
        ]
        rows = {row: [_beyond_assignment(person)] for row, person in enumerate(people)}
        absent = {s: known for s, known in self._elsewhere.items() if s not in self.students}
        self._match_the_rest(matches, rows, absent, SURE)
        taken = set(map(fold, [*self.students, *self._elsewhere]))
        for row, person in enumerate(people):
            student = matches.found[row] = matches.found.get(row) or new_id(person, taken)
            taken.add(fold(student))
            self.students.setdefault(student, Student())
        return [matches.found[row] for row in range(len(people))]

    def _id_of_folder(self, name: str) -> str:
        """Folders that others put in submitted/ stay where they are, whatever they are called."""
        if safe_id(name) == name or (name in self.students and self.students[name].attempts):
            return name
        digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
        return f"{safe_id(name)}-{digest[:6]}"


def is_team(sender: Person, groups: set[tuple[str, ...]]) -> bool:
    """Moodle and Brightspace file a team's work under the team, and not under a member."""
    return "canvas" not in sender.ids and tuple(words(sender.called)) in groups


def _descriptions(student: str, known: Student) -> list[Person]:
    return [Person(ids={"label": student}), *known.senders, *filter(None, [known.listed])]


def _beyond_assignment(person: Person) -> Person:
    passing = ("moodle", "gradescope", "anonymous", "attachment")
    return replace(person, ids={k: v for k, v in person.ids.items() if k not in passing})
