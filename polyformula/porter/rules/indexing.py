"""`[`, `[[` and `$`."""

import ast
import sys
from collections.abc import Iterable

from polyformula.porter.rules.operators import as_list, kept_careful
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import is_call, keyed, literal_name
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, Node, Number

_MACHINE = {
    "double.eps": sys.float_info.epsilon,
    "double.xmin": sys.float_info.min,
    "double.xmax": sys.float_info.max,
    "integer.max": 2**31 - 1,
}


@rule("$")
def dollar(t: Translator, node: Call) -> Py:
    owner, name = node.arguments[0], str(literal_name(node.arguments[1]))
    if owner == Name(".Machine") and name in _MACHINE:
        return Py(py.constant(_MACHINE[name]))
    return Py(py.of_r("member", t.plain(owner), py.constant(name)))


@rule("[[")
def double_bracket(t: Translator, node: Call) -> Py:
    is_exact = dict(keyed(node)).get("exact") in (None, Name("TRUE"), Name("T"))
    parts = t.in_order(t.value(x) for key, x in keyed(node) if key != "exact")
    return Py(py.of_r("element" if is_exact else "member", *(x.node for x in parts)))


@rule("[")
def bracket(t: Translator, node: Call) -> Py:
    owner, *given = (x for key, x in keyed(node) if key != "drop")
    whole, *places = t.in_order(_parts(t, owner, given))
    keys = [_sliced(x, place.node) for x, place in zip(given, places)] or [ast.Slice()]
    drop = {key: t.plain(x) for key, x in keyed(node) if key == "drop"}
    key = keys[0] if len(keys) == 1 else ast.Tuple(keys)
    made = ast.Subscript(py.of_r("at", whole.node, **drop), key)
    # R's rows keep the note of what na.omit() left out, and pandas' do not.
    return Py(kept_careful(made) if id(node) in t.told_apart and "na.omit" in t.called else made)


def _parts(t: Translator, owner: Node, indexes: Iterable[Node]) -> Iterable[Py]:
    yield t.value(owner)
    yield from (index(t, x) for x in indexes)


def index(t: Translator, node: Node) -> Py:
    """An index of `r.put`, where `...` is the blank."""
    if is_call(node, "-") and len(node.arguments) == 1 and is_call(node.arguments[0], "c"):
        return Py(ast.UnaryOp(ast.USub(), py.of_r("each", index(t, node.arguments[0]).node)))
    return Py(py.constant(...) if isinstance(node, Empty) else as_list(node, t.plain(node), Number))


def _sliced(node: Node, value: ast.expr) -> ast.expr:
    if isinstance(node, Empty):
        return ast.Slice()
    return ast.Slice(*value.args) if is_call(node, ":") and isinstance(value, ast.Call) else value
