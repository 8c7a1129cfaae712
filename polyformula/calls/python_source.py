"""Python source respelt as R, for showing how an argument was written. Nothing is evaluated."""

import ast

from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.tree import Call, Name, Node, Number, String, Verbatim

# fmt: off
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%%",
    ast.FloorDiv: "%/%", ast.BitAnd: "&", ast.BitOr: "|",
    ast.USub: "-", ast.UAdd: "+", ast.Invert: "!",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}
# fmt: on
_CONSTANTS = {True: "TRUE", False: "FALSE", None: "NULL"}
# `np.pi` and `frame.values` are not columns, so `$` would misdescribe them.
_MODULES = frozenset(["np", "numpy", "pd", "pandas", "math"])
_VIEWS = frozenset(["values", "T", "index", "columns"])


class _NotPlain(Exception):
    """The expression has no R spelling that a reader would recognise."""


def respell(expression: ast.expr, text: str) -> Node:
    """The R tree for a Python expression where the translation is plain, else its `text`."""
    try:
        return _translate(expression)
    except _NotPlain:
        return Verbatim(ast.unparse(expression) if "\n" in text else text)


def _translate(expression: ast.expr | None) -> Node:
    match expression:
        case ast.Name(name) if is_plain_name(name):
            return Name(name)
        case ast.Constant(bool() | None as constant):
            return Name(_CONSTANTS[constant])
        case ast.Constant(int() | float() as number):
            return Number(float(number))
        case ast.Constant(str(text)):
            return String(text)
        case ast.Attribute(ast.Name(module)) if module in _MODULES:
            raise _NotPlain
        case ast.Attribute(owner, column) if column not in _VIEWS:
            return Call("$", (_translate(owner), Name(column)))
        case ast.Subscript(owner, ast.Constant(str(column))) if column:
            return Call("$", (_translate(owner), Name(column)))
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return Call(_OPERATORS[type(operator)], (_translate(operand),))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return Call(_OPERATORS[type(operator)], (_translate(left), _translate(right)))
        case ast.Compare(left, [comparison], [right]) if type(comparison) in _OPERATORS:
            return Call(_OPERATORS[type(comparison)], (_translate(left), _translate(right)))
        case ast.List(items) | ast.Tuple(items):
            return Call("c", tuple(map(_translate, items)))
        case ast.Dict(keys, values):
            return Call("list", tuple(map(_translate, values)), tuple(map(_key, keys)))
        case ast.Call(ast.Name(function), positional, named) if is_plain_name(function):
            if not all(keyword.arg for keyword in named):
                raise _NotPlain
            arguments = [*positional, *(keyword.value for keyword in named)]
            keywords = [None] * len(positional) + [keyword.arg for keyword in named]
            return Call(
                "list" if function == "dict" and not positional else function,
                tuple(map(_translate, arguments)),
                tuple(keywords) if named else (),
            )
    raise _NotPlain


def _key(key: ast.expr | None) -> str:
    match key:
        case ast.Constant(str(name)) if name:
            return name
    raise _NotPlain
