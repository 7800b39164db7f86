"""The reasons for review that name a kind of file or a limit, each with what the student can do."""

import re

from autograder.errors import NeedsReview

HAND_IN_THE_NOTEBOOK = "Hand in the .ipynb file itself."
SAVE_AGAIN = "Save or download it again, and hand that in."
CLEAR_OUTPUTS = "Clear its outputs and hand it in again."
CUT_DOWN = "Remove what the answers do not need, and hand it in again."

_ARCHIVE = "an archive that is not a zip"
_LINK = "a link to a file"
_BY_SUFFIX = {
    ".pdf": "a PDF",
    **dict.fromkeys((".html", ".htm"), "an HTML page"),
    **dict.fromkeys((".tar", ".gz", ".tgz", ".bz2", ".xz", ".rar", ".7z"), _ARCHIVE),
    **dict.fromkeys((".url", ".webloc", ".lnk"), _LINK),
}
_BY_START = {
    "a PDF": re.compile(rb"%PDF"),
    "an HTML page": re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|meta|body|!--)", re.I),
    "a zip or an office document": re.compile(rb"PK\x03\x04"),
    "rich text": re.compile(rb"{\\rtf"),
    "a picture": re.compile(rb"\x89PNG|\xff\xd8\xff"),
    _ARCHIVE: re.compile(rb"\x1f\x8b|Rar!|7z\xbc\xaf|.{257}ustar[\0 ]", re.S),
    _LINK: re.compile(rb"\s*https?://\S+\s*\Z|version https://git-lfs"),
}


def other_format(name: str, suffix: str, content: bytes = b"") -> str | None:
    """Why the file cannot be graded, if its name or first bytes give it away."""
    what = next((what for what, start in _BY_START.items() if start.match(content)), None)
    what = what or _BY_SUFFIX.get(suffix)
    return what and f"'{name}' is {what}, which cannot be graded. {HAND_IN_THE_NOTEBOOK}"


def past_limit(name: str, limit: str, remedy: str) -> NeedsReview:
    return NeedsReview(f"'{name}' is over the {limit}. {remedy}")
