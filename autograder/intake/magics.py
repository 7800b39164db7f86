"""IPython's own syntax, in notebooks and in scripts exported from them. Lines keep their place."""

import ast
import re

from autograder.intake import limits
from autograder.intake.blocks import top_level_blocks

_RUN_THEIR_BODY = ("time", "timeit", "capture", "prun", "writefile", "file", "python", "python3")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(%%(\w+).*)")
_TIMED_LINE = re.compile(r"^([ \t]*+(?:[\w, ]++= *)?)%time +", re.M)
_MAGIC_LINE = re.compile(r"^[ \t]*+(?:[%!?]|[\w, ]++= *[%!]|[\w.*]++\?)", re.M)
_PASTED = re.compile(r"\n*+(?:[ \t]|>>>|In \[)")  # indented as a whole, or with prompts
_COLAB_CELL = re.compile(
    r"^(# Commented out IPython magic.*\n)# %%(\w+).*\n((?:#.*(?:\n|\Z))*)", re.M
)


def cell_body(source: str) -> str:
    """What Python there is under a cell magic, or the whole of a cell without one."""
    magic = _CELL_MAGIC.match(source)
    if not magic:
        return source
    return source[: magic.start(1)] + source[magic.end(1) :] if magic[2] in _RUN_THEIR_BODY else ""


def count_magics(source: str) -> int:
    return len(_MAGIC_LINE.findall(source))


def without_magics(source: str) -> str:
    """Plain Python for a cell that does not parse: magics become calls of `get_ipython()`."""
    source = _TIMED_LINE.sub(r"\1", source)
    if _PASTED.match(source):
        return _transformed(source)
    blocks = (block for block, _ in top_level_blocks(source))
    return "".join(_transformed(block) if count_magics(block) else block for block in blocks)


def _transformed(source: str) -> str:
    if count_magics(source) * len(source) > limits.MAGIC_CHARACTERS:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    code = source.lstrip("\n")  # IPython would drop these lines
    try:
        plain = source.removesuffix(code) + TransformerManager().transform_cell(code)
    except Exception:  # IPython itself reports whatever this raises as an error in the cell
        return source
    return plain + "\n" * (source.count("\n") - plain.count("\n"))


def uncommented(script: str) -> str:
    """Colab exports a cell that starts with a cell magic as comments."""

    def restore(cell: re.Match[str]) -> str:
        if cell[2] not in _RUN_THEIR_BODY:
            return cell[0]
        return f"{cell[1]}\n" + re.sub(r"^# ?", "", cell[3], flags=re.M)

    return _COLAB_CELL.sub(restore, script)


def exported_body(statement: ast.stmt) -> str | None:
    """The Python inside a magic that Jupyter has exported as a call."""
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython")), method),
                [ast.Constant(magic), *_, ast.Constant(str(body))],
            )
        ) if magic in _RUN_THEIR_BODY and (method == "run_cell_magic" or magic == "time"):
            return body
    return None
