"""Links from feedback into the book."""

import re
from functools import cache

import yaml

from autograder.course import Course
from coursekit.checking.findings import Section

KIT = "course-kit.zip"  # its name in the built book
_LABELLED_HEADING = re.compile(r"^\(([\w-]+)\)=\s*\n(?:\([\w-]+\)=\s*\n)*#+ +(.+)$", re.MULTILINE)
_TITLE = re.compile(r"^# +(.+)$", re.MULTILINE)


@cache
def book_sections(course: Course) -> dict[str, Section]:
    """Every labelled heading, by its label."""
    book = course.root / "book"
    sections = {}
    for page in sorted(book.glob("*.md")):
        text = page.read_text(encoding="utf-8")
        if title := _TITLE.search(text):
            for label, heading in _LABELLED_HEADING.findall(text):
                sections[label] = Section(heading, title[1], f"{page.stem}.html#{label}")
    return sections


@cache
def book_url(course: Course) -> str:
    """Where the book is published, ending in a slash; empty if it is not."""
    config = course.root / "_config.yml"
    settings = yaml.safe_load(config.read_bytes()) if config.exists() else {}
    url = ((settings or {}).get("html") or {}).get("baseurl") or ""
    return url and url.rstrip("/") + "/"


def book_link(course: Course, section: Section, page_depth: int) -> str:
    """A link to the published book, or else the local one from `page_depth` folders down."""
    return (book_url(course) or "../" * page_depth + "_build/html/") + section.link
