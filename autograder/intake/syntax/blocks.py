"""Cutting code that does not parse into its top-level blocks."""

import re
from collections.abc import Iterator
from itertools import pairwise

_TOKEN = re.compile(
    r"""
      (?P<start> ^ (?= [^\s\#)\]}] ) (?! (?:else|elif|except|finally)\b ) )
    | \#.*
    | (?P<long> \"\"\" | ''' ) (?: \\[\s\S] | (?!(?P=long)) [\s\S] )*+ (?P=long)?
    | (?P<short> ["'] ) (?: \\[\s\S] | (?!(?P=short)) . )*+ (?P=short)?
    | (?P<open> [(\[{] ) | (?P<close> [)\]}] ) | \\\n[\s\S]
    """,
    re.M | re.X,
)
_DECLARATION = re.compile(r"(?:def|class|import|from|async) |@\w")
_DEFINITION = re.compile(r"^(?:@.*\n){0,9}(?:def|class) ", re.M)


def top_level_blocks(script: str) -> Iterator[tuple[str, int]]:
    """Each block with the number of lines before it."""
    starts, depth, decorated = [], 0, False
    for token in _TOKEN.finditer(script):
        if token.lastgroup == "start":
            if depth <= 0 or _DECLARATION.match(script, token.start()):
                starts += [] if decorated else [token.start()]
                depth, decorated = 0, script[token.start()] == "@"
        else:
            depth += (token.lastgroup == "open") - (token.lastgroup == "close")
    return _pieces(script, starts)


def cut_at_definitions(block: str) -> Iterator[tuple[str, int]]:
    """For a block in which an unclosed string has swallowed the definitions after it."""
    return _pieces(block, [found.start() for found in _DEFINITION.finditer(block)])


def _pieces(text: str, starts: list[int]) -> Iterator[tuple[str, int]]:
    lines = 0
    for start, end in pairwise(sorted({0, *starts, len(text)})):
        yield text[start:end], lines
        lines += text.count("\n", start, end)
