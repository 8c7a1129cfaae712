"""Arithmetic, comparison and logic, by R's rules for any value: `r.each(a) + b`."""

import ast

from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import is_call, without_parentheses
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Node, Number, String

_BINARY: dict[str, ast.operator] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "/": ast.Div(),
    "^": ast.Pow(),
    "%%": ast.Mod(),
    "%/%": ast.FloorDiv(),
    "%*%": ast.MatMult(),
    "&": ast.BitAnd(),
    "|": ast.BitOr(),
}
_COMPARISONS: dict[str, ast.cmpop] = {
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
}
_UNARY: dict[str, ast.unaryop] = {"-": ast.USub(), "+": ast.UAdd(), "!": ast.Invert()}


@rule("(")
def parenthesised(t: Translator, node: Call) -> Py:
    return t.value(node.arguments[0])._replace(is_visible=True)


@rule(*_BINARY, *_COMPARISONS, "!")
def operator(t: Translator, node: Call) -> Py:
    name = node.function
    if len(node.arguments) == 1 and name in _UNARY:
        operand = t.plain(node.arguments[0])
        is_literal = name != "!" and py.literal_number(operand) is not None
        return Py(ast.UnaryOp(_UNARY[name], operand if is_literal else py.of_r("each", operand)))
    left, right = _operands(t, node)
    if name in _COMPARISONS:
        return Py(ast.Compare(py.of_r("each", left), [_COMPARISONS[name]], [right]))
    # Python's own 0 / 0 is a NaN like any other, and so is NA. Only is.nan() could tell.
    made = ast.BinOp(py.of_r("each", left), _BINARY[name], right)
    return Py(kept_careful(made) if "is.nan" in t.mentioned else made)


def kept_careful(node: ast.expr) -> ast.expr:
    """Mark it to have no plain form, as a later line may see what the trial would not compare."""
    vars(node)["stays_careful"] = True
    return node


def _operands(t: Translator, node: Call) -> list[ast.expr]:
    if len(node.arguments) != 2:
        raise Gap(f"`{node.function}` takes two values.")
    return [x.node for x in t.in_order(map(t.value, node.arguments))]


@rule("&&", "||")
def connective(t: Translator, node: Call) -> Py:
    """As a value it may be NA. The left side may be what guards the right."""
    left = t.plain(node.arguments[0])
    with t.capturing() as needed:
        right = ast.Lambda(py.parameters([]), t.plain(node.arguments[1]))
    _refuse(needed)
    return Py(py.of_r("and_then" if node.function == "&&" else "or_else", left, right))


def _refuse(needed: list[ast.stmt]) -> None:
    if not all(map(py.is_comment, needed)):
        raise Gap("The right side of && or || needs statements of its own. Give it an `if`.")


def condition(t: Translator, node: Node, may_be_na: bool = False) -> ast.expr:
    """The one TRUE or FALSE that `if` and `while` take.

    An NA on the left of && or || counts as FALSE: R stops if it decides the outcome.
    """
    node = without_parentheses(node)
    if is_call(node, "!") and len(node.arguments) == 1:
        return ast.UnaryOp(ast.Not(), condition(t, node.arguments[0], may_be_na))
    if is_call(node, "&&", "||"):
        first = condition(t, node.arguments[0], True)
        with t.capturing() as needed:
            second = condition(t, node.arguments[1], may_be_na)
        _refuse(needed)
        joining = ast.And if node.function == "&&" else ast.Or
        if isinstance(first, ast.BoolOp) and isinstance(first.op, joining):
            return ast.BoolOp(joining(), [*first.values, second])
        return ast.BoolOp(joining(), [first, second])
    value = t.plain(node)
    if py.is_truth(value):
        return value
    return py.of_r("item", value, **({"na": py.constant(False)} if may_be_na else {}))


@rule("%in%")
def among(t: Translator, node: Call) -> Py:
    values, table = _operands(t, node)
    return Py(py.of_r("is_element", values, as_list(node.arguments[1], table)))


def as_list(node: Node, value: ast.expr, kind: type = String) -> ast.expr:
    """A `c` of strings as Python's own list. As an index, a `c` of numbers can be one too."""
    match node, value:
        case Call("c", [_, _, *_] as items, ()), ast.Call(ast.Attribute(_, "c"), translated):
            return py.list_of(translated) if set(map(type, items)) in ({String}, {kind}) else value
    return value


@rule(":")
def sequence(t: Translator, node: Call) -> Py:
    """Between two factors it is their interaction."""
    ends = map(without_parentheses, node.arguments)
    is_number = any(isinstance(x, Number) or is_call(x, *"+-*/^") for x in ends)
    start, end = _operands(t, node)
    return Py(py.call(t.imported("seq"), start, end) if is_number else py.of_r("colon", start, end))
