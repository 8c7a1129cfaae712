"""Arithmetic, comparison and logic: Python's operators where they mean the same, else `r.each`."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import LAYER, PLOT, Element, Kind, scalar, vector
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    with_arguments,
    without_parentheses,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    Translator,
    rule,
)
from polyformula.syntax.tree import Call, Name, Node, Number

ARITHMETIC = ("+", "-", "*", "/", "^", "%%", "%/%")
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
_CONNECTIVES: dict[str, ast.boolop] = {"&": ast.And(), "|": ast.Or()}
_MAKE_DATES = re.compile(
    r"as\.Date|as\.POSIX.*|strptime|Sys\.Date|read_.*|readRDS|load|penguins_raw"
)


def may_have_dates(t: Translator) -> bool:
    if "dates" not in t.notes:
        t.notes["dates"] = any(map(_MAKE_DATES.fullmatch, t.mentioned))
    return t.notes["dates"]


@rule("(")
def parenthesised(t: Translator, node: Call) -> Py:
    return t.value(node.arguments[0])._replace(is_visible=True)


@rule(*ARITHMETIC)
def arithmetic(t: Translator, node: Call, operand: Callable[[Node], Py] | None = None) -> Py:
    if len(node.arguments) == 1:
        return _signed(t, node)
    operator, (left, right) = node.function, map(operand or t.value, _operands(node))
    if "plot" in (left.kind.shape, right.kind.shape):
        return _with_plot(t, operator, left, right)
    is_double = operator == "/" or "double" in (left.kind.element, right.kind.element)
    is_known = all(x.kind.is_number or x.kind.element == "logical" for x in (left, right))
    is_date_free = is_known or operator not in "+-" or not may_have_dates(t)
    if (
        is_date_free
        and _pair_as_in_r(left.kind, right.kind)
        and _compute_as_in_r(operator, left, right)
        and (
            operands := (left, right) if is_double else _without_overflow(t, operator, left, right)
        )
    ):
        left, right = operands
        is_double |= "double" in (left.kind.element, right.kind.element)
        kind = elementwise_kind([left.kind, right.kind], "double" if is_double else "number")
        if operator in "+*" and left.kind.is_positive and right.kind.is_positive:
            kind = replace(kind, is_positive=True)
        if operator not in "+-*" and kind.shape != "scalar":  # 0 / 0 is missing too
            divisor = _literal_number(right.node)
            kind = replace(
                kind, is_complete=kind.is_complete and bool(divisor and divisor % 1 == 0)
            )
        zeros = left.kind.may_be_zero, right.kind.may_be_zero
        kind = replace(kind, may_be_zero=any(zeros) if operator in "*-" else all(zeros))
        return Py(ast.BinOp(left.node, _BINARY[operator], right.node), kind)
    return _by_r_rules(t, operator, left, right, "double" if is_date_free else None)


def _with_plot(t: Translator, operator: str, left: Py, right: Py) -> Py:
    """ggplot2's `+`, and patchwork's `|` and `/`."""
    if operator not in "+|/":
        raise Gap(f"Plots are not combined with `{operator}` here. Use +, | or /.")
    if left.kind is not LAYER:
        t.notes["plot lost"] = None
    return Py(
        ast.BinOp(left.node, _BINARY[operator], right.node), LAYER if left.kind is LAYER else PLOT
    )


def _operands(node: Call) -> tuple[Node, Node]:
    if len(node.arguments) != 2:
        raise Gap(f"`{node.function}` takes two values.")
    return node.arguments[0], node.arguments[1]


def _literal_number(node: ast.expr) -> float | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return None if (inner := _literal_number(node.operand)) is None else -inner
    value = getattr(node, "value", None)
    return value if isinstance(node, ast.Constant) and type(value) in (int, float) else None


def _without_overflow(t: Translator, operator: str, left: Py, right: Py) -> tuple[Py, Py] | None:
    """For operands that may be integers, which NumPy lets wrap round and divides by 0 to give 0."""
    literals = _literal_number(left.node), _literal_number(right.node)
    if operator in "+-" or ("%" in operator and literals[1]):
        return left, right
    if operator == "^":
        return left, _as_float(right)
    is_small = any(x is not None and abs(x) <= 100 for x in literals)
    may_compound = t.scope.loops and "integer" not in (left.kind.element, right.kind.element)
    if "%" in operator:
        return None
    if is_small and not may_compound:
        return left, right
    if literals[1] is not None or left.kind.shape != "scalar":
        return (left, _as_float(right)) if right.kind.shape == "scalar" else None
    return _as_float(left), right


def _as_float(value: Py) -> Py:
    number = _literal_number(value.node)
    node = (
        py.call(py.name("float"), value.node)
        if number is None
        else ast.parse(repr(float(number)), mode="eval").body
    )
    return Py(node, replace(value.kind, element="double"))


def _pair_as_in_r(left: Kind, right: Kind) -> bool:
    """Whether NumPy and pandas would pair the elements as R does, and keep the same names."""
    if "scalar" in (left.shape, right.shape):
        return {left.shape, right.shape} <= {"scalar", "vector", "matrix", None}
    return left.shape == right.shape == "vector" and left.rows == right.rows is not None


def _compute_as_in_r(operator: str, left: Py, right: Py) -> bool:
    """NumPy's TRUE + TRUE is TRUE, and a power of integers is an integer."""
    kinds = left.kind, right.kind
    if any(kind.element in ("text", "factor") for kind in kinds):
        return False
    may_be_pythons = left.kind.shape in ("scalar", None) and right.kind.shape in ("scalar", None)
    if operator == "^":
        power = _literal_number(right.node)
        may_be_complex = (
            may_be_pythons and not left.kind.is_positive and (power is None or power % 1)
        )
        has_double = any(kind.element == "double" for kind in kinds)
        return not may_be_complex and (has_double or power is not None)
    if operator not in "+-*" and may_be_pythons and right.kind.may_be_zero:
        return False
    may_be_logical = not any(kind.is_number for kind in kinds)
    return not may_be_logical or (
        operator != "+" and all(kind.element != "logical" for kind in kinds)
    )


def _by_r_rules(t: Translator, operator: str, left: Py, right: Py, element: Element | None) -> Py:
    """`r.each` keeps the names of the first value that has any."""
    keeps_column = (
        left.kind.is_column
        and (right.kind.is_column or right.kind.is_bare)
        and (right.kind.shape == "scalar" or left.kind.rows == right.kind.rows is not None)
    )
    if not keeps_column:
        left, right = t.exact(left), t.exact(right)
    operand = py.of_r("each", left.node)
    node = (
        ast.Compare(operand, [_COMPARISONS[operator]], [right.node])
        if operator in _COMPARISONS
        else ast.BinOp(operand, _BINARY[operator], right.node)
    )
    kind = elementwise_kind([left.kind, right.kind], element)
    is_maybe_na = kind.shape == "scalar" and not kind.is_complete and element == "logical"
    return Py(node, replace(kind, shape=None) if is_maybe_na else kind)


def elementwise_kind(kinds: Sequence[Kind], element: Element | None) -> Kind:
    """Of a result with an element for each of those of the arguments."""
    long = [kind for kind in kinds if kind.shape != "scalar"]
    shapes, rows = {kind.shape for kind in long}, {kind.rows for kind in long}
    shape: Any = "scalar" if not long else "vector" if shapes == {"vector"} else None
    is_complete = all(kind.is_complete for kind in kinds)
    return Kind(
        "matrix" if "matrix" in shapes and shapes <= {"matrix", "vector"} else shape,
        None if "frame" in shapes else element,
        rows.pop() if len(rows) == 1 else None,
        is_bare=all(kind.is_bare for kind in kinds),
        is_column=any(kind.is_column for kind in long)
        and all(kind.is_column or kind.is_bare for kind in long),
        is_complete=is_complete,
    )


def _signed(t: Translator, node: Call) -> Py:
    value = t.value(node.arguments[0])
    if node.function == "+":
        return value
    is_plain = value.kind.element not in ("logical", "factor", "text") and value.kind.shape in (
        "scalar",
        "vector",
        "matrix",
        None,
    )
    operand = value.node if is_plain else py.of_r("each", value.node)
    return Py(
        ast.UnaryOp(ast.USub(), operand),
        elementwise_kind([value.kind], value.kind.element if value.kind.is_number else None),
    )


@rule("%*%")
def matrix_product(t: Translator, node: Call) -> Py:
    left, right = map(t.plain, _operands(node))
    return Py(ast.BinOp(py.of_r("each", left), ast.MatMult(), right), Kind("matrix", "double"))


@rule(*_COMPARISONS, "&", "|", "!")
def logic(t: Translator, node: Call, na_is_false: bool = False) -> Py:
    """With `na_is_false`, only the true values matter, as they do to `which`."""
    operator = node.function
    if operator == "!":
        value = t.value(node.arguments[0])
        kind = elementwise_kind([value.kind], "logical")
        if value.kind.shape == "scalar" and value.kind.is_complete:
            return Py(ast.UnaryOp(ast.Not(), value.node), kind)
        is_mask = (
            value.kind.element == "logical"
            and value.kind.shape == "vector"
            and value.kind.rows is not None
        )
        return Py(
            ast.UnaryOp(ast.Invert(), value.node if is_mask else py.of_r("each", value.node)), kind
        )
    if operator in "&|":
        left, right = (mask(t, x) if na_is_false else t.value(x) for x in _operands(node))
        if "plot" in (left.kind.shape, right.kind.shape):
            return _with_plot(t, operator, left, right)
        are_masks = left.kind.element == right.kind.element == "logical"
        if (
            are_masks
            and left.kind.shape == right.kind.shape is not None
            and _pair_as_in_r(left.kind, right.kind)
        ):
            return Py(
                ast.BinOp(left.node, _BINARY[operator], right.node),
                elementwise_kind([left.kind, right.kind], "logical"),
            )
        return _by_r_rules(t, operator, left, right, "logical")
    left, right = map(t.value, _operands(node))
    ignores_na = (na_is_false and operator != "!=") or (
        left.kind.is_complete and right.kind.is_complete
    )
    if (
        ignores_na
        and _pair_as_in_r(left.kind, right.kind)
        and _compare_as_in_r(t, operator, left.kind, right.kind)
    ):
        kind = replace(elementwise_kind([left.kind, right.kind], "logical"), is_complete=True)
        return Py(ast.Compare(left.node, [_COMPARISONS[operator]], [right.node]), kind)
    return _by_r_rules(t, operator, left, right, "logical")


def _compare_as_in_r(t: Translator, operator: str, left: Kind, right: Kind) -> bool:
    """R compares a factor or text with a number as text, and orders text by the alphabet."""
    if operator not in ("==", "!="):
        has_number = left.is_number or right.is_number
        return has_number and all(
            kind.is_number or (kind.element is None and not may_have_dates(t))
            for kind in (left, right)
        )
    is_word = any(
        kind.text and re.match(r"(?!TRUE|FALSE)[^\W\d]", kind.text) for kind in (left, right)
    )
    are_known = left.is_flat and right.is_flat
    return are_known and (is_word or (left.is_number and right.is_number))


def mask(t: Translator, node: Node) -> Py:
    """A condition on many values, of which only the true ones are wanted."""
    node = without_parentheses(node)
    return logic(t, node, True) if is_call(node, *_COMPARISONS, "&", "|") else t.value(node)


@rule("&&", "||")
def connective(t: Translator, node: Call) -> Py:
    """As a value it may be NA. The left side may be what guards the right."""
    first = without_parentheses(node.arguments[0])
    with t.capturing():
        may_be_na = is_call(first, *_COMPARISONS) and not t.value(first).kind.is_complete
    if may_be_na:
        value = t.exact(t.value(with_arguments(node, keyed(node), node.function[0])))
        return _nameless(value)
    second = _second_operand(t, lambda: t.value(node.arguments[1]))
    if second.kind.is_complete or second.kind.element != "logical":
        return Py(condition(t, node), scalar("logical", is_complete=True))
    both = ast.BoolOp(_CONNECTIVES[node.function[0]], [condition(t, first), _nameless(second).node])
    return Py(both, Kind(element="logical"))


def _nameless(value: Py) -> Py:
    if value.kind.is_bare:
        return value
    return Py(py.of_r("unname", value.node), Kind(element="logical", is_bare=True))


def _second_operand(t: Translator, translate: Callable[[], Py]) -> Py:
    with t.capturing() as needed:
        value = translate()
    if needed:
        raise Gap("The right side of && or || needs statements of its own. Give it an `if`.")
    return value


def condition(t: Translator, node: Node) -> ast.expr:
    """The one TRUE or FALSE that `if` and `while` take. R stops at an NA, so none need be kept."""
    node = without_parentheses(node)
    if is_call(node, "!"):
        return ast.UnaryOp(ast.Not(), condition(t, node.arguments[0]))
    if is_call(node, "&&", "||", "&", "|"):
        first = condition(t, node.arguments[0])
        second = _second_operand(t, lambda: Py(condition(t, node.arguments[1])))
        return ast.BoolOp(_CONNECTIVES[node.function[0]], [first, second.node])
    if not is_call(node, *_COMPARISONS):
        return single(t, t.value(node))
    left, right = map(t.value, _operands(node))
    # One value needs no pairing, and an unknown one is compared as a scalar would be.
    kinds = [replace(x.kind, shape="scalar") for x in (left, right)]
    if not _compare_as_in_r(t, node.function, *kinds):
        return py.of_r("item", _by_r_rules(t, node.function, left, right, "logical").node)
    return ast.Compare(single(t, left), [_COMPARISONS[node.function]], [single(t, right)])


def single(t: Translator, value: Py) -> ast.expr:
    return value.node if value.kind.shape == "scalar" else py.of_r("item", value.node)


@rule("%in%")
def among(t: Translator, node: Call) -> Py:
    values, table = t.value(node.arguments[0]), listed(t, node.arguments[1])
    kind = elementwise_kind([values.kind], "logical")
    shape = kind.shape if values.kind.shape == "vector" else None
    return Py(
        py.of_r("is_element", values.node, table.node),
        replace(kind, shape=shape, is_bare=True, is_column=False, is_complete=True),
    )


def listed(t: Translator, node: Node) -> Py:
    """For an argument that does not mind which: `c(1, 2)` as Python's own list."""
    value = t.value(node)
    if not (is_call(node, "c") and not node.keywords and isinstance(value.node, ast.Call)):
        return value
    items = value.node.args
    if not (value.kind.is_complete and all(map(_is_literal, items))):
        return value
    return t.value(node.arguments[0]) if len(items) == 1 else value._replace(node=py.list_of(items))


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) or _literal_number(node) is not None


@rule(":")
def sequence(t: Translator, node: Call) -> Py:
    start, end = map(t.value, _operands(node))
    if not (start.kind.is_number or end.kind.is_number):  # they may be factors
        return (
            Py(py.of_r("do_call", py.constant(":"), py.of_r("list", start.node, end.node)))
            if "vector" in (start.kind.shape, end.kind.shape)
            else Py(
                py.call(t.imported("seq"), start.node, end.node), vector("number", is_complete=True)
            )
        )
    rows = (
        length_key(t, node.arguments[1])
        if node.arguments[0] == Number(1) and end.kind.is_positive
        else None
    )
    is_positive = start.kind.is_positive and (
        end.kind.is_positive or node.arguments[0] == Number(1)
    )
    return Py(
        py.call(t.imported("seq"), start.node, end.node),
        vector("number", rows, is_complete=True, is_positive=is_positive),
    )


def length_key(t: Translator, size: Node | None) -> object:
    """The `rows` of a vector whose length is this number or variable."""
    if isinstance(size, Number):
        return size.value
    known = t.scope.find(size.name) if isinstance(size, Name) else None
    return known.version if known and known.kind.shape == "scalar" and not t.scope.masks else None
