"""The toy course with every kind of manual part, a sample class, and a marker at its desk."""

import asyncio
import base64
import io
import json
import subprocess
from contextlib import contextmanager

import msgspec
from bs4 import BeautifulSoup
from PIL import Image

from autograder.desk.commands import Go, PageRequest
from autograder.desk.queues import Place
from autograder.pages import template
from autograder.publishing.release import release
from samples.work import save
from tests.lms.guide import autograder
from tests.nbgrader_courses.courses import cell, filled, text
from tests.toy import UNSIGNED, Toy, make_course

SCRIPT = "<img src=x onerror='window.ran=1'><script>window.ran=1</script>"
MODEL = """### BEGIN SOLUTION
Addition commutes, so $a + b = b + a$.
=== BEGIN MARK SCHEME ===
- 1: Says that addition commutes.
- 1: Gives an example.
Any two numbers will do.
=== END MARK SCHEME ===
### END SOLUTION"""
ORDER = "The order does not matter because addition commutes, as in 1 + 2 and 2 + 1"
WHY = {
    "sample-a": ORDER,
    "sample-b": ORDER.replace(" because", "\n  because"),
    "sample-c": ORDER.replace("not matter", "matter"),
    "sample-d": f"=SUM(A1);=1+1\n-2, and $x^2$ with {SCRIPT}",
    "sample-e": "Floats get rounded, so a long list can give a slightly different result.",
    "007": "Floats get rounded, and so a very long list gives quite different results.",
    "sample-blank": "",
}
FOOTER = str(
    BeautifulSoup(
        template("autograder.desk", "page/desk.html").render(title="", marker=""), "html.parser"
    ).footer
)


def drawing(colour):
    picture = io.BytesIO()
    Image.new("RGB", (120, 60), colour).save(picture, "PNG")
    shown = {"image/png": base64.b64encode(picture.getvalue()).decode()}
    return f"from IPython.display import display\ndisplay({shown}, raw=True)"


class Class(Toy):
    def work(self, student, **sources):
        sources = {
            **self.samples.right,
            "why": WHY.get(student, "Because."),
            "plot": "print('The total is', total([-1, 3]))",
            "task": (text("I drew it."), cell(drawing("teal"))),
            **(
                {"total": f"{UNSIGNED}  # {student}"} if student in ("sample-c", "sample-d") else {}
            ),
            **sources,
        }
        return filled(self.samples.master.given.json, sources)

    def hand_in(self, student, **sources):
        save(self.download, {f"{student}/sums.ipynb": self.work(student, **sources)})

    def do(self, *arguments):
        """A command, in this process."""
        return autograder(self.course, *arguments).output

    def regrade(self):
        return self.do("grade", "sums", self.download, "--jobs", 1)

    def marks(self, part="why"):
        """By student, the scores that are not null."""
        written = {who: one.written[part] for who, one in self.results.items() if one.written}
        return {
            who: one.score
            for who, one in written.items()
            if one.answer != "" and one.score is not None
        }

    @contextmanager
    def desk(self, *markers, port=0):
        """The real server, and each marker's link."""
        named = [f"--marker={marker}" for marker in markers]
        command = self.command("mark", "sums", "--no-browser", "--port", port, *named)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert "is open" in server.stdout.readline()
                yield server, *(server.stdout.readline().split()[-1] for _ in markers)
            finally:
                server.kill()


def course_with_manual_parts(root):
    """The toy course, released, with a written answer, a marked code cell and a task."""
    course = make_course(root / "course")
    path = course.solutions("sums") / "sums.ipynb"
    master = json.loads(path.read_bytes())
    added = [
        text("## Order\n\nWhy does the order of $n$ numbers not matter?"),
        text(MODEL, "manual", "why", 2),
        text("## Printing"),
        cell("### BEGIN SOLUTION\nprint(total([-1, 3]))\n### END SOLUTION", "manual", "plot", 3),
        text("## Drawing\n\nDraw something.", "task", "task", 1),
    ]
    master["cells"][-1:] = [one | {"id": f"added-{n}"} for n, one in enumerate(added)]
    path.write_text(json.dumps(master))
    release(course, "sums")
    return course


def graded_class(root):
    course = course_with_manual_parts(root)
    sample = Class(course)
    for student in WHY:
        sample.hand_in(student)
    older = sample.work("sample-old", why=None)
    older["cells"] = [one for one in older["cells"] if "order of" not in "".join(one["source"])]
    older["cells"][1:1] = [text("Is 0 a sum?"), text("Yes, of nothing.", "manual", "zero", 2)]
    two = {"one": sample.work("sample-two"), "two": sample.work("sample-two", total=UNSIGNED)}
    save(sample.download, {"sample-old/sums.ipynb": older})
    save(sample.download, {f"sample-two/{name}.ipynb": work for name, work in two.items()})
    sample.regrade()
    return course


class Marker:
    """Presses the controls of the page that the desk draws, as desk.js does.

    Not for a module that uses `browser`: Playwright keeps its own event loop running there.
    """

    def __init__(self, session, name="ta1"):
        self.session, self.name, self.names = session, name, False
        self.place, self.version = Place(), ""
        self.send(Go("next"))

    def send(self, do):
        request = PageRequest(self.name, do, self.place, self.version, self.names)
        self.reply = asyncio.run(self.session.answer(self.name, request))
        self.place, self.version = self.reply.place, self.reply.version
        self.page = BeautifulSoup(self.reply.main + self.reply.queues + FOOTER, "html.parser")
        return self.reply.notice

    def click(self, control):
        body = f'{{"page": "", "do": {control["data-do"]}}}'
        return self.send(msgspec.json.decode(body, type=PageRequest).do)

    def press(self, *keys):
        return [self.click(self.page.find(attrs={"data-key": key})) for key in keys][-1]

    def open(self, words, part="why", queue="part"):
        """The first row of the queue's list that has these words."""
        self.send(Go(place=Place(queue, part if queue == "part" else "")))
        self.click(next(row for row in self.page.select(".list button") if words in row.text))
        return self

    def text(self, selector):
        return " ".join(self.page.select_one(selector).text.split())
