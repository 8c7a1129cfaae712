"""Pieces of Python's syntax tree. Names and strings from the script enter only as nodes."""

import ast
import keyword
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from polyformula.porter.translation.kinds import UNKNOWN, Kind

_BESIDE = "\1"  # marks a comment that belongs at the end of the line before
_WIDTH = 100


class Py(NamedTuple):
    """A translated expression."""

    node: ast.expr
    kind: Kind = UNKNOWN
    is_visible: bool | None = True  # whether R would print it; None if only on some paths


def name(identifier: str) -> ast.Name:
    return ast.Name(identifier)


def constant(value: Any) -> ast.Constant:
    return ast.Constant(value)


def call(function: ast.expr, /, *arguments: ast.expr, **named: ast.expr) -> ast.Call:
    return ast.Call(function, list(arguments), [keyword_argument(*pair) for pair in named.items()])


def keyword_argument(key: str, value: ast.expr) -> ast.keyword:
    """`key=value`, or `**{"key": value}` if Python has no such name."""
    if is_identifier(key):
        return ast.keyword(key, value)
    return ast.keyword(None, ast.Dict([constant(key)], [value]))


def is_identifier(text: str) -> bool:
    is_plain = text.isidentifier() and unicodedata.normalize("NFKC", text) == text
    return is_plain and not keyword.iskeyword(text) and text != "__debug__"


def method(owner: ast.expr, attribute: str, /, *arguments: ast.expr, **named: ast.expr) -> ast.Call:
    return call(ast.Attribute(owner, attribute), *arguments, **named)


def of_r(function: str, /, *arguments: ast.expr, **named: ast.expr) -> ast.Call:
    """A call of one of `polyformula.r`'s functions."""
    return method(name("r"), function, *arguments, **named)


def list_of(items: Iterable[ast.expr]) -> ast.List:
    return ast.List(list(items))


def dict_of(items: Mapping[str, ast.expr]) -> ast.Dict:
    return ast.Dict([constant(key) for key in items], list(items.values()))


def assignment(target: str | ast.expr, value: ast.expr) -> ast.Assign:
    return ast.Assign([name(target) if isinstance(target, str) else target], value, lineno=0)


def parameters(names: Sequence[str], defaults: Sequence[ast.expr] = ()) -> ast.arguments:
    return ast.arguments([], [ast.arg(each) for each in names], None, [], [], None, list(defaults))


def definition(function: str, signature: ast.arguments, body: list[ast.stmt]) -> ast.stmt:
    newer: Any = {"type_params": []}  # Python 3.12 needs it, and 3.11 ignores it
    return ast.FunctionDef(function, signature, suite(body), [], lineno=0, **newer)


def comment(text: str, beside: bool = False) -> ast.stmt:
    """A line that starts with #, or a blank one. The tree has neither, but takes any name."""
    printable = "".join(c if c.isprintable() or c == "\t" else " " for c in text).rstrip()
    statement = ast.Expr(ast.Name(_BESIDE * beside + printable))
    statement.is_comment = True  # type: ignore[attr-defined]
    return statement


def is_comment(statement: ast.stmt) -> bool:
    return hasattr(statement, "is_comment")


def suite(body: list[ast.stmt]) -> list[ast.stmt]:
    """The body of a block, which Python does not let be empty."""
    return [*body, ast.Pass()] if all(map(is_comment, body)) else body


def source_of(statements: Sequence[ast.stmt]) -> str:
    """The statements as text. A comment stays beside its line if both fit."""
    lines: list[str] = []
    for line in ast.unparse(ast.Module([ast.Pass(), *statements], [])).split("\n")[1:]:
        indent, mark, remark = line.partition(_BESIDE)
        if not mark:
            lines.append(line)
        elif (
            lines
            and lines[-1].strip()[:1] not in ("", "#")
            and len(lines[-1] + remark) < _WIDTH - 1
        ):
            lines[-1] += "  " + remark
        else:
            last = lines[-1] if lines else indent
            lines.insert(max(len(lines) - 1, 0), " " * (len(last) - len(last.lstrip())) + remark)
    return "\n".join(lines)


def passed_through(node: ast.expr) -> set[str]:
    """The variables whose very objects an expression may give."""
    match node:
        case ast.Name(identifier):
            return {identifier}
        case ast.IfExp(_, yes, no):
            return passed_through(yes) | passed_through(no)
        case ast.Call(ast.Attribute(_, "print" | "get"), [*_, last]):
            return passed_through(last)
    return set()
