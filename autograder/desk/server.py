"""The desk's web server. It listens on loopback, and each marker's link holds a secret."""

import asyncio
import errno
import hmac
import re
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import msgspec
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from autograder.assignment.model import Assignment
from autograder.desk.commands import PageRequest, Stay
from autograder.desk.resending import OnlyOnce, Overtaken
from autograder.desk.session import DeskSession
from autograder.errors import CourseError, NeedsReview
from autograder.gradebook.private import only_desk
from autograder.gradebook.records import Records, open_records
from autograder.limits import MB
from autograder.pages import template

USUAL_PORT = 8765
_LOOPBACK = "127.0.0.1"
_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # a tunnel's port may differ
_QUIET_SECONDS = 0.3  # feedback is written while no marker is waiting for a reply
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-src blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Desk:
    """What the server's handlers share: the session, the markers, and keeping feedback current."""

    def __init__(self, session: DeskSession, markers: dict[str, str]) -> None:
        self.session, self.markers = session, markers  # by token
        self.requests = OnlyOnce(session)
        self.last_asked = 0.0
        self._compared = 0  # the load of the ledger with which every page was last compared

    async def keep_feedback_current(self, warn: Callable[[str], None]) -> None:
        """Rewrite outdated feedback pages whenever no marker is asking, until it is cancelled."""
        ledger, trouble = self.session.ledger, ""
        while True:
            loads = ledger.loads
            await asyncio.sleep(1)
            try:
                if self._is_quiet:
                    ledger.refresh()
                if self._is_quiet and ledger.loads == loads:  # a regrade writes its own pages
                    self._find_outdated()
                while ledger.touched and self._is_quiet:
                    student = next(iter(ledger.touched))
                    self.session.feedback.write([student])
                    ledger.touched.remove(student)
                    await asyncio.sleep(0.002)
            except (CourseError, OSError, Records.Failure) as error:
                if str(error) != trouble:  # a lasting fault is told once
                    trouble = str(error)
                    warn(f"A feedback page could not be written, which changes no mark: {error}")

    def finish_feedback(self) -> None:
        self.session.ledger.refresh()
        self.session.feedback.write(self.session.feedback.out_of_date())

    @property
    def _is_quiet(self) -> bool:
        return time.monotonic() - self.last_asked > _QUIET_SECONDS

    def _find_outdated(self) -> None:
        ledger = self.session.ledger
        if self._compared != ledger.loads:
            ledger.touched.update(self.session.feedback.out_of_date())
            self._compared = ledger.loads


class _Handler(RequestHandler):
    """Serves the desk's page, scripts and files, and takes its requests, from known markers."""

    def initialize(self, desk: _Desk) -> None:
        self._desk = desk

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        """Find the marker by the link's secret. Refuse any other link, host or origin with 403."""
        host, origin = self.request.headers.get("Host", ""), self.request.headers.get("Origin")
        is_own = origin == f"http://{host}" or (origin is None and self.request.method == "GET")
        token = self.path_args[0].encode()
        known = (m for t, m in self._desk.markers.items() if hmac.compare_digest(t.encode(), token))
        self._marker = next(known, "")
        if not (_HOST.fullmatch(host) and is_own and self._marker):
            raise HTTPError(403)

    def get(self, _: str, path: str) -> None:
        if path in ("/desk.js", "/drafts.js"):
            self.set_header("Content-Type", "text/javascript; charset=utf-8")
            self.write((files("autograder.desk") / f"page{path}").read_bytes())
        elif path == "/file":
            self._send_file(self.get_argument("who"), self.get_argument("name", strip=False))
        elif path == "/":
            title = self._desk.session.ledger.assignment.title
            page = template("autograder.desk", "page/desk.html")
            self.write(page.render(title=title, marker=self._marker))
        elif not path:
            self.redirect(f"{self.request.path}/")
        else:
            raise HTTPError(404)

    async def post(self, *_: str) -> None:
        try:
            request = msgspec.json.decode(self.request.body, type=PageRequest)
        except ValueError:
            raise HTTPError(400) from None
        try:
            reply = await self._desk.requests.answer(self._marker, request)
        except Overtaken:
            raise HTTPError(409) from None
        if not isinstance(request.do, Stay):
            self._desk.last_asked = time.monotonic()
        self.set_header("Content-Type", "application/json")
        self.write(msgspec.json.encode(reply))

    def _send_file(self, who: str, name: str) -> None:
        """Send a file that the student with the alias `who` handed in, always as a download.

        So nothing of a student's is a page at the desk's address.
        """
        try:
            content = self._desk.session.file(who, name)
        except NeedsReview:
            raise HTTPError(404) from None
        saved_as = quote(name.rpartition("/")[2], safe="")
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{saved_as}")
        self.write(content)

    def write_error(self, status_code: int, **_: Any) -> None:
        self.set_header("Content-Type", "text/plain")
        causes = {403: "Use the link that 'autograder mark' printed.", 500: "See its terminal."}
        self.write(f"The desk answers {status_code}. {causes.get(status_code, '')}")


def serve(
    assignment: Assignment,
    markers: Sequence[str],
    port: int | None,
    ready: Callable[[dict[str, str]], None],
    warn: Callable[[str], None],
    *,
    unconfined: bool = False,
) -> None:
    """Run the assignment's marking desk on loopback, until Ctrl-C or SIGTERM.

    `ready` is given each marker's link, which is the same after a restart.
    """
    with (
        only_desk(assignment.course, assignment.name) as secret,
        open_records(assignment, write=True) as records,
    ):
        tokens = {hmac.new(secret, m.encode(), "sha256").hexdigest()[:32]: m for m in markers}
        desk = _Desk(DeskSession(records, secret, unconfined=unconfined), tokens)
        sockets = _bind(port)
        address = f"http://{_LOOPBACK}:{sockets[0].getsockname()[1]}"

        async def run() -> None:
            routes: list[Any] = [(r"/([^/]*)(.*)", _Handler, {"desk": desk})]
            app = Application(routes, log_function=lambda _: None)  # an address holds its secret
            HTTPServer(app, max_body_size=MB).add_sockets(sockets)
            # Not by way of SIGINT, which a process that a script put in the background ignores.
            loop, serving = asyncio.get_running_loop(), asyncio.current_task()
            assert serving
            signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(serving.cancel))
            ready({marker: f"{address}/{token}/" for token, marker in tokens.items()})
            await desk.keep_feedback_current(warn)

        with suppress(KeyboardInterrupt, asyncio.CancelledError):
            asyncio.run(run())
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        desk.finish_feedback()


def _bind(port: int | None) -> list[socket.socket]:
    try:
        return bind_sockets(USUAL_PORT if port is None else port, _LOOPBACK)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return bind_sockets(0, _LOOPBACK)
        raise CourseError(f"Cannot listen on port {port}: {error.strerror}.") from None
