"""An open desk: it carries out each page's request, and says what the page then shows."""

import asyncio
import subprocess
import sys
from dataclasses import dataclass, replace

from autograder.desk import commands
from autograder.desk.commands import EditRubric, Go, PageRequest, Settle, SetTotal, Stay, Undo
from autograder.desk.directory import Directory
from autograder.desk.handed_in import HandedIn
from autograder.desk.piles import Pile
from autograder.desk.queues import Place, Queues
from autograder.desk.showing import needs_the_copy
from autograder.desk.view import View
from autograder.errors import CourseError, NeedsReview
from autograder.gradebook.ledger import Ledger, Stale
from autograder.gradebook.log import Event, Settlement
from autograder.gradebook.records import Records
from autograder.gradebook.rubrics import WHOLE, Rubric
from autograder.reports.feedback_folder import FeedbackFolder
from autograder.wording import with_number


@dataclass(frozen=True)
class PageReply:
    """What a page shows after a request: its queues, its main view and a notice."""

    queues: str  # HTML, as is `main`
    main: str = ""
    place: Place = Place()  # noqa: RUF009 (frozen)
    version: str = ""
    notice: str = ""
    refused: bool = False


class DeskSession:
    """An open desk for one assignment, which carries out the requests of all its pages."""

    def __init__(self, records: Records, secret: bytes, *, unconfined: bool = False) -> None:
        self.ledger, self.feedback = Ledger(records), FeedbackFolder(records)
        self._queues = Queues(self.ledger, secret)
        self._directory = Directory(self.ledger)
        self._unconfined = unconfined
        self._settling = asyncio.Lock()

    async def answer(self, marker: str, request: PageRequest) -> PageReply:
        """Carry out a marker's request, and return what their page then shows.

        Whatever it stores is committed before it returns. A refusal is a notice in the reply.
        """
        self.ledger.refresh()
        place = self._known(request.place)
        notice, refused = "", False
        view = View(self._queues, self._directory, names=request.names)
        if isinstance(request.do, Stay):
            pile = None if request.do.leaving else self._queues.pile_at(place)
            self._queues.hold(request.page, marker, pile)
            return PageReply(view.queues(place), version=self._queues.version(pile))
        try:
            place, notice = await self._carry_out(marker, request, place)
        except (CourseError, Records.Failure) as error:
            notice, refused = f"Not saved. {error}", True
        self.ledger.refresh()
        place = self._known(place)
        pile = self._queues.pile_at(place)
        main = view.main(place, pile, self._queues.hold(request.page, marker, pile))
        return PageReply(
            view.queues(place), main, place, self._queues.version(pile), notice, refused
        )

    def _known(self, place: Place) -> Place:
        """Return the place if it still exists, or else its queue's list, or else another queue's.

        A regrade can take away the part or the answer that a page was at.
        """
        queues = self._queues.all()
        if place.listing not in queues:
            return next((queue for queue in queues if self._queues.left(queue)), queues[0])
        if self._queues.answer_at(place):
            return place
        return replace(place.listing, search=place.search)

    def file(self, who: str, name: str) -> bytes:
        """Return the bytes of a file that the student with the alias `who` handed in.

        Raise NeedsReview if there is no such student or file.
        """
        if not (answer := self._queues.answer_at(Place("student", WHOLE, who))):
            raise NeedsReview("There is no such student.")
        assignment = self.ledger.assignment
        return HandedIn(assignment.course.submitted(answer.student, assignment.name)).content(name)

    async def _carry_out(
        self, marker: str, request: PageRequest, place: Place
    ) -> tuple[Place, str]:
        """Do what a request asks, and return the place to show next, with a notice."""
        do, ledger = request.do, self.ledger
        assert not isinstance(do, Stay)
        if isinstance(do, Go):
            return self._go(request.page, do, self._known(do.place or place))
        if isinstance(do, Undo):
            return await self._undo(marker, place)
        if isinstance(do, Settle):
            await self._settle(marker, do, request)
            return place, "Saved."
        with ledger.writing():
            if isinstance(do, EditRubric):
                if not (rubric := ledger.rubrics.get(request.place.part)):
                    raise Stale("The assignment no longer has this part.")
                after = commands.rubric_after(do, rubric)
                moved = ledger.change_rubric(marker, request.place.part, after)
                return place, f"Saved. The rubric changed {with_number(moved, 'score')}."
            if isinstance(do, SetTotal):
                answer = self._as_seen(request).first
                if answer.part != WHOLE:
                    raise CourseError("Only a whole submission has a total.")
                ledger.set_total(marker, answer.student, *commands.checked_total(do, answer))
                return place, "Saved."
            answers, rubric = self._as_seen(request).answers, ledger.rubrics.get(place.part)
            if not answers[0].has_files and needs_the_copy(ledger.assignment, answers[0]):
                raise CourseError("This student's notebook is still being graded.")
            ledger.give(marker, [(one, commands.entry_after(do, one, rubric)) for one in answers])
        return place, "Saved." if len(answers) == 1 else f"Saved for {len(answers)} students."

    def _as_seen(self, request: PageRequest) -> Pile:
        """Return the pile that a request is about. Raise Stale if it changed since it was shown."""
        pile = self._queues.pile_at(request.place)
        if pile is None or self._queues.version(pile) != request.version:
            raise Stale("This answer or its mark changed while you had it open. Look at it again.")
        return pile

    def _go(self, page: str, do: Go, place: Place) -> tuple[Place, str]:
        queues = self._queues
        if do.to == "here":
            return place, ""
        if do.to == "list":
            return queues.list_for(place), ""
        if do.to != "next":
            return queues.beside(place, 1 if do.to == "forward" else -1), ""
        found = queues.next(page, place)
        if not (found.who or place.who or do.place):  # from a finished list, on to other work
            others = (queues.next(page, queue) for queue in queues.all() if queues.left(queue))
            found = next((other for other in others if other.who), found)
        if not found.who and queues.left(found):
            return found, "The rest are open at other markers' desks."
        is_last = found.who and found.who == place.who and found.part == place.part
        return found, "This is the last one that waits." if is_last else ""

    async def _undo(self, marker: str, place: Place) -> tuple[Place, str]:
        ledger = self.ledger
        if not (action := ledger.last_action(marker)):
            return place, "You have nothing to undo."
        first, obstacle = action[0], ""
        if isinstance(first.body, Settlement) and not ledger.obstacle(first):
            async with self._settling:
                await self._run_settle(marker, first.student, ["--undo-last"])
        else:
            with ledger.writing():
                obstacle = ledger.undo(marker, action)
        notice = f"That cannot be undone: {obstacle}." if obstacle else "Undone."
        return self._place_of(first, place), notice

    def _place_of(self, event: Event, place: Place) -> Place:
        if (part := self.ledger.part_of(event)) is None:
            return place
        if isinstance(event.body, Rubric):
            return place if place.part == part else Place("part", part)
        who = self._queues.alias(event.student)
        if (part, who) == (place.part, place.who):
            return place
        if place.queue == "student" and place.who == who:
            return Place("student", part, who)
        return Place("review" if part == WHOLE else "part", part, who)

    async def _settle(self, marker: str, do: Settle, request: PageRequest) -> None:
        if do.how == "mark" and not do.text.strip():
            raise CourseError("Give the total too. To take a decision back, undo it.")
        value = commands.number(do.text) if do.how == "mark" else do.text
        async with self._settling:
            self.ledger.refresh()
            student = self._as_seen(request).first.student
            option = "--accept" if do.how == "accept" else f"--{do.how}={value}"
            await self._run_settle(
                marker, student, [option, f"--reason={commands.checked_comment(do.reason)}"]
            )

    async def _run_settle(self, marker: str, student: str, options: list[str]) -> None:
        """Run `autograder settle` on a student with these options. Raise CourseError if it fails.

        It may run the student's code, so it has a process of its own, and marking goes on.
        """
        assignment = self.ledger.assignment
        folder = assignment.course.config_folder or assignment.course.root
        command = [sys.executable, "-P", "-m", "autograder", "settle", f"--course={folder}"]
        command += [*options, f"--marker={marker}"]
        if self._unconfined:
            command.append("--unconfined")
        command += ["--", assignment.name, student]
        done = await asyncio.to_thread(
            subprocess.run, command, capture_output=True, encoding="utf-8", errors="replace"
        )
        if done.returncode:
            raise CourseError(done.stderr.strip().removeprefix("Error: "))
