"""Mechanical changes to a reference solution, one at a time."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass


def _both_ways(*pairs: tuple[object, object]) -> dict:
    return dict(pairs) | {b: a for a, b in pairs}


_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mod,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
_NAMES: dict[str, str] = _both_ways(
    ("min", "max"), ("argmin", "argmax"), ("sum", "mean"), ("any", "all"), ("zeros", "ones")
)


@dataclass(frozen=True)
class Mutant:
    label: str  # "old -> new", for the smallest expression that shows the change
    source: str


def mutants(source: str) -> Iterator[Mutant]:
    """Of what stands between the solution markers."""
    editable = _solution_lines(source)
    for index, original in enumerate(ast.walk(ast.parse(source))):
        if getattr(original, "lineno", 0) not in editable:
            continue
        for changed in _changes(original):
            tree = ast.parse(source)
            node = list(ast.walk(tree))[index]
            parent = next(p for p in ast.walk(tree) if node in ast.iter_child_nodes(p))
            in_context = isinstance(node, ast.Constant | ast.Name)
            before = _first_line(parent if in_context else node)
            _Swap(node, changed).visit(parent)
            after = _first_line(parent if in_context else changed)
            yield Mutant(f"{before} -> {after}", ast.unparse(tree))


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (but(op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=[op, *rest]):
            yield from (but(ops=[other(), *rest]) for other in _OPERATORS.get(type(op), ()))
        case ast.UnaryOp(operand=operand) | ast.Attribute(value=operand, attr="T"):
            yield operand
        case ast.Constant(value=bool(value)):
            yield but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (but(value=value + 1), but(value=value - 1))
        case ast.Attribute(attr=name) if name in _NAMES:
            yield but(attr=_NAMES[name])
        case ast.Name(id=name) if name in _NAMES:
            yield but(id=_NAMES[name])
        case ast.Call(args=args, keywords=keywords):
            for dropped in keywords:
                yield but(keywords=[keyword for keyword in keywords if keyword is not dropped])
            if len(args) >= 2 and ast.dump(args[0]) != ast.dump(args[1]):
                yield but(args=[args[1], args[0], *args[2:]])


class _Swap(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).splitlines()[0]


def _solution_lines(source: str) -> set[int]:
    lines, inside = set(), False
    for number, line in enumerate(source.split("\n"), 1):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        if inside:
            lines.add(number)
    return lines
