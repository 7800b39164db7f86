"""The code in a text cell or a Markdown file. Lines keep their place."""

import re

SUFFIXES = (".md", ".qmd", ".rmd")
_FENCE = re.compile(r"^(?:```|~~~).*", re.M)
_HEADING = re.compile(r"\A#+ (?=(?:def|class|import|from) |@)")  # a digit key in Jupyter adds it


def code_in(text: str) -> str:
    """What stands between fences, or else all of it."""
    parts = _FENCE.split(text)
    if len(parts) == 1:
        return _HEADING.sub("", text)
    parts[::2] = ("\n" * prose.count("\n") for prose in parts[::2])
    return "".join(parts)
