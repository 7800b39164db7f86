"""Cutting a statement out of its cell and replacing parts of it, with no line changing number."""

import ast
from itertools import accumulate
from typing import Any


class Text:
    """A piece of Python that starts after `offset` lines of its cell."""

    def __init__(self, source: str, offset: int) -> None:
        self.offset = offset
        self._bytes = source.encode()  # a node's columns count bytes
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self._bytes.split(b"\n"))]

    def of(self, node: ast.AST) -> str:
        start, end = self._span(node)
        return self._bytes[start:end].decode()

    def statement(self, node: ast.stmt, edits: list[tuple[ast.AST, str]]) -> tuple[str, int]:
        """The statement as top-level Python, and the line of the cell on which it starts."""
        start, end = self._span(node)
        line = node.lineno
        if decorators := getattr(node, "decorator_list", None):
            line = decorators[0].lineno
            while line > 1 and not self._line(line).lstrip().startswith(b"@"):
                line -= 1
            start = self._starts[line] + max(self._line(line).find(b"@"), 0)
        is_block = hasattr(node, "body") or isinstance(node, ast.Match)
        indent = self._bytes[self._starts[line] : start] if is_block else b""

        parts, position = [], start
        for part, replacement in sorted(edits, key=lambda edit: self._span(edit[0])):
            first, last = self._span(part)
            if first >= position:
                breaks = self._bytes.count(b"\n", first, last)
                padding = f" \\\n{indent.decode()} " * breaks
                if breaks and isinstance(part, ast.stmt):
                    padding = f"; ({chr(10) * breaks})"
                parts += [self._bytes[position:first], (replacement + padding).encode()]
                position = last
        source = b"".join([*parts, self._bytes[position:end]])
        return source.replace(b"\n" + indent, b"\n").decode(), line + self.offset

    def _line(self, number: int) -> bytes:
        return self._bytes[self._starts[number] : self._starts[number + 1]]

    def _span(self, node: Any) -> tuple[int, int]:
        start = self._starts[node.lineno] + node.col_offset
        return start, self._starts[node.end_lineno] + node.end_col_offset
