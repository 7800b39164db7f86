"""The text of every page in short passages, from which a search hit takes its excerpt and link."""

import json

from docutils import nodes

PASSAGES_FILE = "search-passages.js"

Passage = tuple[str, str]  # the id of an element on the page, and its text

_BLOCKS = (nodes.paragraph, nodes.literal_block, nodes.title, nodes.term, nodes.caption)


def mark_passages(page: nodes.document) -> list[Passage]:
    """Give each paragraph, heading and listing an id to link to, and return them in order."""
    passages: list[Passage] = []
    for block in page.findall(nodes.TextElement):
        if not isinstance(block, _BLOCKS) or not (text := _words(block)):
            continue
        if "quiz-why" in block.parent["classes"]:
            anchor = passages[-1][0]  # hidden until the quiz is answered, so link to its option
        elif isinstance(block, nodes.title | nodes.caption) and block.parent["ids"]:
            anchor = block.parent["ids"][0]
        else:
            block["ids"] = block["ids"] or [f"passage-{len(passages)}"]
            anchor = block["ids"][0]
        passages.append((anchor, text))
    return passages


def _words(block: nodes.TextElement) -> str:
    text = block.astext()
    for formula in block.findall(nodes.math):
        if "\\" in formula.astext():  # TeX's commands mean nothing to a reader
            text = text.replace(formula.astext(), "(a formula)")
    return " ".join(text.split())


def passages_script(pages: dict[str, list[Passage]]) -> str:
    """A script and not JSON, because a page that was opened from a folder may not fetch a file."""
    return f"const PASSAGES = {json.dumps(pages, sort_keys=True, separators=(',', ':'))};\n"
