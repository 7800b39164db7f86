"""A student's text and saved outputs in forms that a browser or terminal shows and never obeys.

Formgrader passes markdown, HTML, JavaScript and cell metadata to the page as they are, and
escapes only code and plain text. So none of the former is taken over from a student.
"""

import html
import re
import string
from collections.abc import Iterator
from typing import Any

from autograder.intake import limits
from autograder.intake.formats import text_of
from autograder.intake.work import Cell

OWN_OUTPUT = "[Saved in the student's own notebook. The grader did not run this.]\n"
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BASE64 = f"{string.ascii_letters}{string.digits}+/=\n".encode()
_PICTURES = ("image/png", "image/jpeg")


def plain(text: str, limit: int = limits.SHOWN_SOURCE_CHARACTERS) -> str:
    """The text cut to size, with control characters spelt out."""
    shown = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text[:limit])
    cut = len(text) - limit
    return f"{shown}\n[{cut:,} more characters are cut]\n" if cut > 0 else shown


def as_markdown(text: str) -> str:
    """Markdown that shows the text as it was typed."""
    # nbconvert searches the page for links in time that is quadratic in the number of brackets.
    escaped = html.escape(plain(text), quote=False).replace("[", "&#91;")
    style = "white-space: pre-wrap; word-break: normal; font-family: inherit; margin: 0"
    return f'<pre style="{style}">\n{escaped}</pre>'


class Outputs:
    """Copies one notebook's outputs as plain text and pictures, until its allowance is spent."""

    def __init__(self) -> None:
        self._allowance = limits.SHOWN_OUTPUT_BYTES

    def of(self, cell: Cell) -> list[dict[str, Any]]:
        if not cell.outputs:
            return []
        kept = list(self._copies(cell))
        if cut := len(cell.outputs) - len(kept):
            kept.append(_stream(f"[{cut:,} more outputs are cut]\n"))
        return [_stream(OWN_OUTPUT), *kept]

    def pasted_in(self, cell: Cell) -> str:
        """Markdown for the pictures that are attached to a text cell."""
        bundles = (copy.get("data", {}) for copy in self._copies(cell))
        return "".join(
            f'\n\n<img alt="A picture of the student\'s" src="data:{kind};base64,{content}">'
            for bundle in bundles
            for kind, content in bundle.items()
        )

    def _copies(self, cell: Cell) -> Iterator[dict[str, Any]]:
        for output in cell.outputs[: limits.SHOWN_OUTPUTS]:
            if self._allowance <= 0:
                return
            # Format 3 keeps the data in the output itself, under short names.
            data = output["data"] if isinstance(output.get("data"), dict) else output
            yield self._picture(data) or self._text(output, data)

    def _picture(self, data: dict[str, Any]) -> dict[str, Any] | None:
        for kind in _PICTURES:
            content = text_of(data.get(kind) or data.get(kind.removeprefix("image/")))
            if 0 < len(content) <= self._allowance and not content.encode().translate(
                None, _BASE64
            ):
                self._allowance -= len(content)
                bundle = {kind: content.replace("\n", "")}
                return {"output_type": "display_data", "data": bundle, "metadata": {}}
        return None

    def _text(self, output: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
        if "ename" in output:
            text = f"{text_of(output['ename'])}: {text_of(output.get('evalue'))}"
        else:
            forms = (data.get(form) for form in ("text", "text/plain", "text/html"))
            text = text_of(next(filter(None, forms), "[An output that is not shown here]"))
        text = plain(_COLOUR.sub("", text), limits.SHOWN_OUTPUT_CHARACTERS)
        self._allowance -= len(text)
        return _stream(text)


def _stream(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}
