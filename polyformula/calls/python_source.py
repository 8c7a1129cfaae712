"""Python source respelt as R, for showing how an argument was written. Nothing is evaluated."""

import ast
import builtins
import copy
import keyword
from typing import Any

from polyformula.errors import PolyformulaError
from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.parser import parse
from polyformula.syntax.script import parse_script
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, Verbatim

# fmt: off
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%%",
    ast.FloorDiv: "%/%", ast.MatMult: "%*%", ast.BitAnd: "&", ast.BitOr: "|",
    ast.USub: "-", ast.UAdd: "+", ast.Invert: "!",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}
# fmt: on
_CONSTANTS = {True: "TRUE", False: "FALSE", None: "NULL"}
# `np.pi` and `frame.values` are not columns, so `$` would misdescribe them.
_MODULES = frozenset(["np", "numpy", "pd", "pandas", "math"])
_VIEWS = frozenset(["values", "T", "index", "columns"])


# A variable of one of these names takes an underscore in Python.
RENAMED = frozenset(
    [*keyword.kwlist, "r", "np", "pd", *["globals", "float", "int", "len", "print", "range"]]
)
_UNDERSCORED = RENAMED.union(dir(builtins))


R_NAMES: set[str] = set()  # of the functions defined so far
TAKING_FORMULAS: set[str] = set()  # those whose first argument is a formula in quotes


class _NotPlain(Exception):
    """The expression has no R spelling that a reader would recognise."""


def respell(expression: ast.expr, text: str) -> Node:
    """The R tree for a Python expression where the translation is plain, else its `text`."""
    try:
        return _translate(expression)
    except (_NotPlain, PolyformulaError):
        return Verbatim(ast.unparse(expression) if "\n" in text else text)


def _translate(expression: ast.expr | None) -> Node:
    match expression:
        case ast.Name("_" | "_x" | "_y" as name):  # magrittr's and purrr's
            return Name(name.replace("_", "."))
        case ast.Name(name) if is_plain_name(name):
            return Name(name[:-1] if name[-1] == "_" and name[:-1] in _UNDERSCORED else name)
        case ast.Attribute(ast.Name("r"), name) if name in ("NA", "NaN", "Inf", "pi", *R_NAMES):
            return Name(name)
        case ast.Attribute(
            ast.Subscript() | ast.Call() | ast.BinOp() as inner, "values"
        ) | ast.NamedExpr(_, inner):
            return _translate(inner)
        case ast.Subscript(ast.Call(ast.Attribute(ast.Name("r"), "at"), [owner], []), index):
            indexes = index.elts if isinstance(index, ast.Tuple) else [index]
            return Call("[", tuple(map(_translate, [owner, *indexes])))
        case ast.Subscript(
            ast.Attribute(owner, "loc"),
            ast.Tuple([ast.Compare() | ast.BinOp() | ast.UnaryOp() as mask, ast.Slice(None, None)]),
        ):
            return Call("[", tuple(map(_translate, [owner, mask, ast.Slice()])))
        case ast.Subscript(
            ast.Attribute(owner, "loc"), ast.Tuple([ast.Slice(None, None), ast.Constant(str(name))])
        ):
            return Call("[", (_translate(owner), Empty(), String(name)))
        case ast.Subscript(ast.Attribute(_, "loc" | "at")):
            raise _NotPlain
        case ast.Subscript(ast.Attribute(owner, "iloc") | owner, ast.Tuple([rows, columns])):
            return Call("[", (_translate(owner), _position(rows), _position(columns)))
        case ast.Call(
            ast.Attribute(data, "pipe"), [ast.Attribute(ast.Name("r"), verb), *positional], named
        ):
            if isinstance(source := respell(data, ""), Verbatim) or source == Name("."):
                return Name(".")  # as R shows what a pipeline gives to `data`
            return Call("%>%", (source, _r_call(verb, positional, named)))
        case ast.Call(ast.Attribute(_, "get"), [ast.Constant(str(name)), ast.Name(own)]) if (
            own == name.replace(".", "_")
        ):
            return Name(name)  # a column or else a variable
        case ast.Lambda(ast.arguments(args=[ast.arg("d" | "df" as frame)]), body):
            among_columns: Any = _AsNames(frame).visit(copy.deepcopy(body))
            return _translate(among_columns)
        case ast.Slice(None, None, None):
            return Empty()
        case ast.Slice(ast.expr() as start, ast.expr() as end, None):
            return Call(":", (_translate(start), _translate(end)))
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
        case ast.Call(ast.Name("float"), [inner], []):
            return _translate(inner)
        case ast.Call(ast.Name("seq") | ast.Attribute(ast.Name("r"), "colon"), [start, end], []):
            return Call(":", (_translate(start), _translate(end)))
        case ast.Call(ast.Attribute(ast.Name("r"), name), positional, named):
            return _r_call(name, positional, named)
        case ast.Call(ast.Name(function), positional, named) if is_plain_name(function):
            return _call(
                "list" if function == "dict" and not positional else function, positional, named
            )
    raise _NotPlain


class _AsNames(ast.NodeTransformer):
    """Within a verb's `lambda d:`, R writes `d["x"]` as `x`."""

    def __init__(self, frame: str):
        self.frame = frame

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name(self.frame), ast.Constant(str(name))) | ast.IfExp(
                ast.Compare(ast.Constant(str(name)), [ast.In()], [ast.Name(self.frame)])
            ):
                return ast.Name(name)
        return self.generic_visit(node)


def _position(index: ast.expr) -> Node:
    """Python's position as R's, where that needs no arithmetic."""
    match index:
        case ast.Slice(None, None, None):
            return Empty()
        case ast.Slice(start, ast.Constant(int(end)), None) if end > 0:
            return Call(":", (_position(start or ast.Constant(0)), Number(float(end))))
        case ast.Constant(int(place)):
            return Number(place + 1.0)
        case ast.BinOp(inner, ast.Sub(), ast.Constant(1)):
            return _translate(inner)
    raise _NotPlain


def _r_call(name: str, positional: list[ast.expr], named: list[ast.keyword]) -> Node:
    """A call of `polyformula.r`, where some names stand for R's own syntax."""
    match name, positional:
        case (("each" | "by_position" | "item" | "renumber"), [inner]):
            return _translate(inner)
        case "shown_as", [_, ast.Constant(str(source))]:
            return parse_script(source).statements[0]
        case "member", [owner, ast.Constant(str(column))]:
            return Call("$", (_translate(owner), Name(column)))
    call = _call({"element": "[[", "is_element": "%in%"}.get(name, name), positional, named)
    if name in ("select", "drop_na"):
        names = (Name(x.value) if isinstance(x, String) else x for x in call.arguments)
        return Call(name, tuple(names), call.keywords)
    if name != "subset":
        return call
    arguments = (parse(x.value) if isinstance(x, String) else x for x in call.arguments)
    return Call(name, tuple(arguments), call.keywords)


def _call(function: str, positional: list[ast.expr], named: list[ast.keyword]) -> Call:
    if not all(each.arg for each in named):
        raise _NotPlain
    arguments = [*positional, *(each.value for each in named)]
    keywords = [None] * len(positional) + [each.arg for each in named]
    match arguments:
        case [ast.Constant(str(text)), *rest] if function in TAKING_FORMULAS:
            return Call(function, (parse(text), *map(_translate, rest)), (*keywords,) * bool(named))
    known = (name for name in (function.replace("_", "."), function.rstrip("_")) if name in R_NAMES)
    return Call(
        next(known, function), tuple(map(_translate, arguments)), tuple(keywords) if named else ()
    )


def _key(key: ast.expr | None) -> str:
    match key:
        case ast.Constant(str(name)) if name:
            return name
    raise _NotPlain
