"""The feedback page."""

from functools import partial

from autograder.course import Course
from autograder.feedback.pictures import curves, matrices
from autograder.master import Master
from autograder.pages import template
from autograder.results import Result
from autograder.sections import book_link

_DEPTH = 3  # feedback/STUDENT/ASSIGNMENT/


def render_page(course: Course, master: Master, result: Result, *, name: str = "") -> str:
    return template("autograder.feedback", "page.html").render(
        title=master.title,
        result=result,
        name=name or result.student,
        link=partial(book_link, course, page_depth=_DEPTH),
        matrices=matrices,
        curves=curves,
    )
