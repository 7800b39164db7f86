"""Looking for the masters' solutions in a built site."""

import html
import json
import re
import zipfile

from autograder.assignment.loading import load_assignment
from tests.cells import source_of

_IMPORT = re.compile(r"from \S+ import ")
_DISTINCTIVE = 30  # letters; shorter lines, such as a loop's header, are anyone's


def _letters(text):
    """What survives highlighting, Markdown, wrapping and typographic quotes."""
    return re.sub(r"[^a-zA-Z0-9]", "", text)


def secret_lines(course, part):
    """The distinctive lines of the masters' `### BEGIN part` blocks, and each block as a whole."""
    blocks = re.compile(f"### BEGIN {part}(.*?)### END {part}", re.DOTALL)
    lines = set()
    for assignment in course.assignments:
        given = _letters(
            "".join(map(source_of, load_assignment(course, assignment).main.given.json["cells"]))
        )
        for cell in load_assignment(course, assignment).main.notebook.json["cells"]:
            for block in blocks.findall(source_of(cell)):
                own = [line for line in block.splitlines() if not _IMPORT.match(line)]
                pieces = [_letters(piece) for piece in (block, *own)]
                lines |= {p for p in pieces if len(p) >= _DISTINCTIVE and p not in given}
    return lines


def _readable(name, content):
    text = content.decode(errors="ignore")
    if name.endswith(".ipynb"):
        return "".join(map(source_of, json.loads(text)["cells"]))
    return html.unescape(re.sub(r"<[^>]*>", "", text)) if name.endswith(".html") else text


def published_text(site):
    """Everything that a visitor can read or download, the kit's files included."""
    texts = []
    for path in site.rglob("*"):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                texts += [_readable(name, archive.read(name)) for name in archive.namelist()]
        elif path.is_file() and not {"_static", "_images"} & set(path.relative_to(site).parts):
            texts.append(_readable(path.name, path.read_bytes()))
    return _letters("".join(texts))
