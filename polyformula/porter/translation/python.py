"""Pieces of Python's syntax tree. Names and strings from the script enter only as nodes."""

import ast
import keyword
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from inspect import Parameter
from typing import Any, NamedTuple, TypeVar

from polyformula.calls.effects import Effect

_BESIDE = "\1"  # marks a comment that belongs at the end of the line before
_WIDTH = 100
Tree = TypeVar("Tree", bound=ast.AST)


class Visible(Enum):
    """Whether R prints a value at the prompt, where that depends on the path that was taken."""

    UNLESS_NULL = auto()
    UNKNOWN = auto()
    AS_KEPT = auto()  # it comes from a function that is only known when the port runs


@dataclass(frozen=True, eq=False)
class Function:
    """What the source tells of a function that is held as a value."""

    parameters: Sequence[Parameter] | None = None
    effects: Effect = Effect.NONE
    is_visible: bool | Visible = Visible.AS_KEPT
    reads: frozenset[str] = frozenset()  # the variables around it that it uses
    required: tuple[str, ...] = ()  # by Python, where R needs an argument only when it is used
    hides_value: bool = False  # on some path it gives a value other than NULL invisibly
    evaluates: tuple[str, ...] = ()  # the parameters that it surely uses before it draws, in order
    uses_at_once: tuple[str, ...] = ()  # likewise, before it prints, plots or writes
    shows: bool = False  # it prints, plots or writes on every path
    alias: tuple[str, str] | None = None  # the package and the name, if it is one of R's own
    source: str = ""  # what R prints of it, if it was defined outside any function


class Py(NamedTuple):
    """A translated expression."""

    node: ast.expr
    is_visible: bool | Visible = True
    function: Function | None = None


name, constant = ast.Name, ast.Constant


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
    return marked(ast.Expr(ast.Name(_BESIDE * beside + printable)), is_comment=True)


def comments(text: str, start: str = "# ") -> list[ast.stmt]:
    return [comment(start + line) for line in text.split("\n")]


def marked(node: Tree, **marks: object) -> Tree:
    """The node, with notes for the later stages."""
    vars(node).update(marks)
    return node


def visibility_of(paths: Sequence[Py]) -> bool | Visible:
    """Of a value that may come by any of these paths."""
    kinds = {x.is_visible for x in paths}
    if len(kinds) < 2:
        return kinds.pop() if kinds else True
    unsure = kinds & {Visible.UNLESS_NULL, Visible.AS_KEPT}
    if not all(x.is_visible in (*unsure, not is_nothing(x.node)) for x in paths):
        return Visible.UNKNOWN
    return Visible.AS_KEPT if Visible.AS_KEPT in kinds else Visible.UNLESS_NULL


def literal_number(node: ast.expr) -> float | None:
    match node:
        case ast.UnaryOp(ast.USub(), operand) if (inner := literal_number(operand)) is not None:
            return -inner
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return number
    return None


def is_truth(node: ast.expr) -> bool:
    """Whether it is surely Python's True or False."""
    match node:
        case ast.Constant(bool()) | ast.Compare(_, [ast.Is()]):
            return True
        case ast.Compare(ast.Call(ast.Attribute(ast.Name("r"), "case_of"))):
            return True
    return False


def is_nothing(node: ast.expr) -> bool:
    """Whether it is None, or a call of a function that is declared to give None."""
    is_none = isinstance(node, ast.Constant) and node.value is None
    return is_none or getattr(node, "gives_nothing", False)


def stored(statement: ast.AST) -> Iterator[str]:
    """The variables that it sets, in any function that it defines too."""
    for node in ast.walk(statement):
        match node:
            case ast.Assign([ast.Name(own)]) | ast.For(ast.Name(own)) | ast.FunctionDef(own):
                yield own
            case ast.NamedExpr(ast.Name(own)):
                yield own


def is_comment(statement: ast.AST) -> bool:
    return hasattr(statement, "is_comment")


def gap_comments(reason: str, source: str) -> list[ast.stmt]:
    return [comment(f"# NOT PORTED: {reason}"), *comments(source, "#   ")]


def suite(body: list[ast.stmt]) -> list[ast.stmt]:
    """The body of a block, which Python does not let be empty."""
    return [*body, ast.Pass()] if all(map(is_comment, body)) else body


def source_of(statements: Sequence[ast.stmt]) -> str:
    """The statements as text. A comment stays beside its line if both fit."""
    lines: list[str] = []
    for line in ast.unparse(ast.Module([ast.Pass(), *statements], [])).split("\n")[1:]:
        indent, mark, remark = line.partition(_BESIDE)
        last = lines[-1] if lines else indent
        if not mark:
            lines.append(line)
        elif last.strip()[:1] not in ("", "#") and len(last + remark) < _WIDTH - 1:
            lines[-1] += "  " + remark
        else:
            lines.insert(max(len(lines) - 1, 0), " " * (len(last) - len(last.lstrip())) + remark)
    return "\n".join(lines)
