"""A check's report in a notebook: HTML where that can be shown, text elsewhere."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape

from coursekit.checking.findings import CheckResult, Finding, lead_in
from coursekit.checking.review import Review

_COLOURS = {True: "#1a9850", False: "#d6604d", None: "#888888"}
_MARKS = {True: "✓", False: "✗", None: "○"}
_FOLD = 'style="display:list-item;cursor:pointer"'
_ABOUT_ROWS = "Each check is a group of inputs, and fails if a result is wrong in any way."
_PRE = "white-space:pre-wrap;margin:.3em 0;padding:.5em;background:rgba(128,128,128,.12)"
_collections: list[list["Report"]] = []


@contextmanager
def reports_collected() -> Iterator[list["Report"]]:
    """Within the block, a report that is shown goes into this list instead."""
    _collections.append([])
    try:
        yield _collections[-1]
    finally:
        _collections.pop()


def with_code(text: str) -> str:
    """Escape the text as HTML, with what stands in backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def listed(names: Sequence[str]) -> str:
    """Join names, each in backticks, for a sentence: "`a`, `b` and `c`"."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def mend_first(failing: Sequence[str]) -> str:
    """Return the advice for a scored exercise that lost marks and uses these failing exercises."""
    return (
        f"Your code uses an exercise that does not pass ({listed(failing)}). Mend that first: a "
        "model is scored with your own functions, so a mistake in them can cost marks here too."
    )


@dataclass(frozen=True)
class Report:
    """What a check shows in the notebook: a headline, the checks, and any explanation."""

    headline: str
    passed: bool | None  # None: nothing could be tried
    rows: Sequence[CheckResult] = ()
    review: Review | None = None
    footnote: str = ""  # with a review, it comes first
    book_url: str = ""

    def show(self) -> None:
        """Display the report in the notebook, or print it, unless reports are being collected."""
        ipython = sys.modules.get("IPython")
        if _collections:
            _collections[-1].append(self)
        elif ipython and ipython.get_ipython():
            bundle = {"text/html": self.as_html(), "text/plain": self.as_text()}
            ipython.display.display(bundle, raw=True)
        else:
            print(self.as_text())

    def as_text(self) -> str:
        rows = [f"  {'passed' if r.passed else 'FAILED'}  {r.description}" for r in self.rows]
        if not (review := self.review):
            return "\n".join(filter(None, [self.headline, *rows, self.footnote]))
        top = [self.headline, self.footnote, lead_in(review.findings)]
        about = [_ABOUT_ROWS] if rows else []
        told = [*(finding.as_text() for finding in review.findings), review.summary]
        examples = [example.as_text() for example in review.examples]
        return "\n".join(filter(None, [*top, *told, *examples, *about, *rows]))

    def as_html(self) -> str:
        parts = [f"<div><b>{_mark(self.passed)} {with_code(self.headline)}</b></div>"]
        rows = "".join(
            f'<div style="margin-left:1.2em">{_mark(row.passed)} {with_code(row.description)}</div>'
            for row in self.rows
        )
        footnote = _paragraph(with_code(self.footnote))
        if review := self.review:  # what to mend comes first, and the list of checks is folded
            parts += footnote, _paragraph(lead_in(review.findings))
            parts += map(
                _paragraph, [*map(self._finding, review.findings), with_code(review.summary)]
            )
            parts += (f'<pre style="{_PRE}">{escape(e.as_text())}</pre>' for e in review.examples)
            count = f"{sum(row.passed for row in self.rows)} of {len(self.rows)} checks pass"
            folded = _paragraph(_ABOUT_ROWS) + rows
            parts.append(f"<details><summary {_FOLD}>{count}</summary>{folded}</details>")
        else:
            parts += rows, footnote
        style = f"border-left:4px solid {_COLOURS[self.passed]};padding:.3em .8em;line-height:1.5"
        return f'<div class="tex2jax_ignore" style="{style}">{"".join(parts)}</div>'

    def _finding(self, finding: Finding) -> str:
        if not (finding.section and self.book_url):
            return with_code(finding.as_text())
        address = escape(self.book_url + finding.section.link)
        link = f'<a href="{address}" target="_blank">{escape(finding.section.title)}</a>'
        stop = "" if finding.section.title.endswith("?") else "."
        return f"{with_code(finding.text)} See {link}{stop}"


def _paragraph(html: str) -> str:
    return f'<p style="margin:.5em 0">{html}</p>' if html else ""


def _mark(passed: bool | None) -> str:
    return f'<span style="color:{_COLOURS[passed]}">{_MARKS[passed]}</span>'
