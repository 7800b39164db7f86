import pytest

from autograder.publishing.book.building import build_site
from autograder.publishing.new_course import new_course

DESKTOP = {"width": 1400, "height": 900}


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole book, built from a copy of the course with no data set to be had."""
    course = new_course(tmp_path_factory.mktemp("book") / "café course")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSEKIT_DATA", str(course.root / "no-data"))
        return build_site(course)


@pytest.fixture
def open_page(browser, site):
    """Opens a page by name, from its file. A console error or an outside request fails the test."""
    contexts, problems = [], []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(name, **options):
        context = browser.new_context(**({"viewport": DESKTOP} | options))
        contexts.append(context)
        context.route(lambda url: not url.startswith("file:"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.goto((site / f"{name}.html").as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
