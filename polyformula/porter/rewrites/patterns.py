"""How a rewrite is declared: `rewrite("r.at(X)[I]", "X[I - 1]", when=...)`.

A name in capitals is a hole, which any expression fills. A rewrite is only proposed. It is made
where the trial saw it give the careful form's value every time. Earlier rewrites are preferred.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from polyformula.calls.registry import python_name
from polyformula.porter.translation import python as py

Test: TypeAlias = Callable[..., Any]  # of the holes' values, in the order of the careful pattern


def always(*values: object) -> bool:
    return True


def never(*values: object) -> bool:
    return False


@dataclass(frozen=True)
class Terms:
    """What a rewrite needs, besides giving the same value."""

    when: Test = always
    # Whether it would agree with R, or raise, for other values of these types. A file may change.
    sturdy: Test = never
    steady: tuple[int, ...] = ()  # holes that must then be from literals, or declared an index
    is_slow: Test = never  # than the careful form, which a place that is often visited then keeps
    is_view: bool = False  # it shares memory, so it may be used but never kept
    is_proved: bool = False  # by `when`, so it is not computed: it prints, or changes a value
    sets_cells: bool = False  # it writes into the arrays of a frame
    runs_functions: bool = False  # the rule has seen that its holes' functions only compute
    rounds: bool = False  # the last bits may differ, as in a product of matrices
    compared: Callable[[Any], Any] | None = None  # the part of each value that must agree


class Proposal(NamedTuple):
    """Another way to write one piece of a port."""

    holes: Sequence[ast.expr]
    build: Callable[[Sequence[ast.expr]], Any]  # given what to write in the holes; None declines
    terms: Terms = Terms()


Rule: TypeAlias = Callable[[Any], Proposal | None]
_RULES: dict[object, list[Rule]] = {}


def proposals(node: ast.AST) -> Iterator[Proposal]:
    rules = (*_RULES.get(_key(node), ()), *_RULES.get(type(node), ()))
    for rule in () if hasattr(node, "stays_careful") else rules:
        if (found := rule(node)) and found.build(found.holes) is not None:
            yield found


def _key(node: ast.AST) -> object:
    """What a pattern and each node that it matches share, so that few rules are tried."""
    match node:
        case ast.Call(ast.Attribute(_, name) | ast.Name(name)):
            return name
        case ast.BinOp(op=operator) | ast.UnaryOp(op=operator) | ast.Compare(ops=[operator]):
            return type(node), type(operator)
    return (type(node),)


def proposing(kind: type[ast.AST]) -> Callable[[Rule], Rule]:
    """For a rewrite that no one pattern describes: a function from such a node to a Proposal."""

    def register(rule: Rule) -> Rule:
        _RULES.setdefault(kind, []).append(rule)
        return rule

    return register


def rewrite(careful: str, plain: str, *, steady: str = "", **terms: Any) -> None:
    """Declare a rewrite of an expression or of an assignment. `steady` names holes."""
    lines = ast.parse(f"{careful}\n{plain}").body
    pattern, template = (x.value if isinstance(x, ast.Expr) else x for x in lines)
    names, uses = list(dict.fromkeys(_holes(pattern))), _holes(template)
    needs = Terms(steady=tuple(k for k, x in enumerate(names) if x in steady.split()), **terms)

    def build(parts: Sequence[ast.expr]) -> Any:
        return _filled(template, dict(zip(names, parts)))

    def rule(node: ast.AST) -> Proposal | None:
        found: dict[str, ast.expr] = {}
        if not _matches(pattern, node, found):
            return None
        # What is written twice would be computed twice.
        if any(uses.count(x) > 1 and not isinstance(found[x], ast.Name) for x in names):
            return None
        return Proposal([found[x] for x in names], build, needs)

    _RULES.setdefault(_key(pattern), []).append(rule)


def _holes(pattern: ast.AST) -> list[str]:
    """In the order in which they are written."""
    found = [x for x in ast.walk(pattern) if _is_hole(x)]
    return [x.id for x in sorted(found, key=lambda x: x.col_offset)]


def _is_hole(node: object) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and node.id.isupper()


def _matches(pattern: Any, node: Any, found: dict[str, ast.expr]) -> bool:
    if _is_hole(pattern):
        if isinstance(node, ast.Slice | ast.Starred | ast.Tuple) or not isinstance(node, ast.expr):
            return False
        if isinstance(node, ast.Call) and _key(node) in ("each", "at"):  # it is no value
            return False
        earlier = found.get(pattern.id)
        if earlier is None or isinstance(getattr(earlier, "ctx", None), ast.Store):
            found[pattern.id] = node
        return earlier is None or ast.unparse(earlier) == ast.unparse(node)
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(_matches(*x, found) for x in zip(pattern, node))
    if type(pattern) is not type(node) or not isinstance(pattern, ast.AST):
        return type(pattern) is type(node) and pattern == node
    fields = (x for x in pattern._fields if x != "ctx")
    return all(_matches(getattr(pattern, x, None), getattr(node, x, None), found) for x in fields)


def _filled(template: ast.AST, parts: dict[str, ast.expr]) -> Any:
    """The template with its holes filled. `X.NAME` and `f(NAME=...)` take a string as a name."""

    def fill(node: Any) -> Any:
        if _is_hole(node):
            return parts[node.id]
        if not isinstance(node, ast.AST):
            return list(map(fill, node)) if isinstance(node, list) else node
        made = copy.copy(node)
        for field in node._fields:
            setattr(made, field, fill(own := getattr(node, field, None)))
            if field in ("attr", "arg") and own in parts:
                text = getattr(parts[own], "value", None)
                name = python_name(text) if field == "attr" and isinstance(text, str) else text
                if not (isinstance(name, str) and py.is_identifier(name) and name[0] != "_"):
                    raise LookupError(text)
                setattr(made, field, name)
        return _folded(made)

    try:
        return fill(template)
    except LookupError:
        return None


def _folded(node: ast.AST) -> ast.AST:
    """Do a template's own arithmetic on literals: `x[3 - 1]` is `x[2]`, and `float(2)` is `2.0`."""
    match node:
        case ast.Call(ast.Name("float"), [inner]) if (x := py.literal_number(inner)) is not None:
            return ast.parse(repr(float(x)), mode="eval").body
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(1) as one) if hasattr(
            one, "is_offset"
        ):
            return _moved(left, 1 if isinstance(sign, ast.Add) else -1) or node
        case ast.Slice(ast.Constant(0), end, None):
            return ast.Slice(None, end)
        case ast.Constant(1):
            node.is_offset = True  # type: ignore[attr-defined]
    return node


def _moved(node: ast.expr, step: int) -> ast.expr | None:
    match node:
        case ast.Constant(int() | float() as x) if x >= 1 and x % 1 == 0 and x is not True:
            return py.constant(int(x) + step)
        case ast.List(items) if all(moved := [_moved(x, step) for x in items]):
            return py.list_of(filter(None, moved))
        case ast.BinOp(ast.Name() as left, ast.Add() | ast.Sub() as sign, ast.Constant(int(x))):
            total = (x if isinstance(sign, ast.Add) else -x) + step
            sign = ast.Add() if total > 0 else ast.Sub()
            return ast.BinOp(left, sign, py.constant(abs(total))) if total else left
    return None
