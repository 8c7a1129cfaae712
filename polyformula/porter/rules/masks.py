"""Where a name may be a frame's column: in dplyr's verbs, subset, transform, with and within."""

import ast
import itertools
import re
from dataclasses import dataclass, field

from polyformula.calls.registry import required_function
from polyformula.porter.rules.arguments import by_parameter, function_arguments, replacing
from polyformula.porter.rules.functions import as_callable, translated
from polyformula.porter.rules.models import source_in_quotes
from polyformula.porter.rules.variables import (
    OF_BASE_R,
    dataset_named,
    global_if_set,
    is_set_later,
    read,
)
from polyformula.porter.rules.workspace import removed_names
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    assigned,
    calls_in,
    in_this_function,
    is_call,
    literal_name,
    mentioned,
    read_before_set,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    NAME,
    Destination,
    Translator,
    rule,
    statement_rule,
)
from polyformula.syntax.grammar import CONSTANTS
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, walk


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class _Translated(Call):
    python: ast.expr = field(kw_only=True)


def ready(python: ast.expr) -> Node:
    """An argument that is translated already, to stand among a call's others."""
    return _Translated("`ready", (), python=python)


@rule("`ready")
def as_translated(t: Translator, node: _Translated) -> Py:
    return Py(node.python)


def frames_in_hand(t: Translator, name: str = "") -> list[ast.expr]:
    """Those whose columns would hide a variable of this name, the innermost first."""
    scopes = itertools.takewhile(lambda scope: name not in scope.variables, t.scope.outward())
    return [mask for scope in scopes for mask in reversed(scope.masks)]


@rule(NAME)
def column_or_variable(t: Translator, node: Name) -> Py:
    """Which of the two a name is depends on the frame, so that is settled when the port runs."""
    name, key = node.name, py.constant(node.name)
    frames = frames_in_hand(t, name)
    if not frames or name in CONSTANTS or name == "...":
        return read(t, name)
    found = _if_no_column(t, name) or ast.Subscript(frames.pop(), key)
    for frame in reversed(frames):
        if isinstance(found, ast.Subscript | ast.IfExp):
            is_column = ast.Compare(key, [ast.In()], [frame])
            found = ast.IfExp(is_column, ast.Subscript(frame, key), found)
        else:
            found = py.method(frame, "get", key, found)
    return Py(found)


def _if_no_column(t: Translator, name: str) -> ast.expr | None:
    if is_set_later(t, name):
        *functions, script = t.scope.outward()
        runs_now = not script.loops and all(scope.masks for scope in functions)
        if not runs_now:
            return global_if_set(t, name)
    elif known := t.scope.find(name):
        return None if known.lost_at else read(t, name).node
    if name in OF_BASE_R:
        return read(t, name).node
    return data.node if (data := dataset_named(t, name)) else None


def names_within(node: Node) -> set[str]:
    """As `mentioned`, with the words in any text that glue may read as R."""
    texts = (x.value for x in walk(node) if isinstance(x, String) and "{" in x.value)
    return mentioned(node).union(*(re.findall(r"[\w.]+", text) for text in texts))


def of_frame(t: Translator, node: Node) -> ast.expr:
    """An expression as a function of a frame. A constant stays one."""
    if isinstance(node, String | Number) or (isinstance(node, Name) and node.name in CONSTANTS):
        return as_double(t.value(node).node)
    taken = names_within(node) | set(map(ast.unparse, frames_in_hand(t)))
    names = itertools.chain(["d", "df", "rows"], (f"rows{k}" for k in itertools.count(2)))
    frame = next(name for name in names if name not in taken)
    body = Call("`among columns", (Name(frame), node))
    return as_double(t.value(Call("function", (Empty(), body), (frame, None))).node)


def as_double(node: ast.expr) -> ast.expr:
    """R's 1 is a double, which shows once it is a column."""
    match node:
        case ast.Constant(int(number)) if not isinstance(number, bool):
            return py.constant(float(number))
        case ast.Lambda(signature, body):
            return ast.Lambda(signature, as_double(body))
        case ast.IfExp(test, yes, no):
            return ast.IfExp(test, as_double(yes), as_double(no))
    return node


@statement_rule("`among columns")
def among_columns(t: Translator, node: Call, use: Destination) -> None:
    frame, body = node.arguments
    t.scope.masks.append(t.value(frame).node)  # the scope is the function's, and ends with it
    t.run(body, use)


def outside(t: Translator, node: Node) -> ast.expr:
    """A value in which no name is a column."""
    masks = [(scope, scope.masks) for scope in t.scope.outward()]
    for scope, _ in masks:
        scope.masks = []
    try:
        return t.value(node).node
    finally:
        for scope, own in masks:
            scope.masks = own


def _over_columns(t: Translator, body: Node) -> Py:
    """A function whose parameters are the names in an expression, as `Call:` then shows them."""
    others = {literal_name(x.arguments[0]) for x in calls_in(body, "$")} | CONSTANTS | {".", "..."}
    others |= {key for x in calls_in(body, "function") for key in x.keywords}
    others |= {x.name for y in calls_in(body) for x in function_arguments(y) if isinstance(x, Name)}
    early = {name for x in calls_in(body, "~", "function") for name in mentioned(x)}
    early.update(read_before_set(body, set()))
    names = dict.fromkeys(x.name for x in walk(body) if isinstance(x, Name))
    defaults = {x: _if_no_column(t, x) for x in names if x in early and x not in others}
    parameters = sorted(defaults, key=lambda name: defaults[name] is not None)
    function = Call("function", (*[Empty()] * len(parameters), body), (*parameters, None))
    signature, statements, own = translated(t, function)
    signature.defaults = list(filter(None, defaults.values()))
    return as_callable(t, signature, statements, own, "of_columns")


@rule("with", "within")
def with_data(t: Translator, node: Call) -> Py:
    given = by_parameter(node, "data", "expr")
    data, body = t.value(given.get("data", Empty())).node, given.get("expr", Empty())
    if node.function == "with":
        computed = _over_columns(t, body)
        assert computed.function
        return Py(py.of_r("with_", data, computed.node), computed.function.is_visible)
    statements: list[Node] = []
    columns: dict[str, Node] = {}
    for statement in body.arguments if is_call(body, "{") else (body,):
        removed = removed_names(statement) if is_call(statement, "rm", "remove") else None
        if removed is not None:
            columns |= dict.fromkeys(removed, Name("NULL"))
            continue
        if any(is_call(x, "rm", "remove") for x in in_this_function(statement)):
            raise Gap("In within(), rm() is ported as a statement of its own that names columns.")
        if any(columns.get(name) == Name("NULL") for name in mentioned(statement)):
            raise Gap("In within(), a name is not ported after rm() has removed it.")
        statements.append(statement)
        columns |= {name: Name(name) for name in assigned(statement)}
    result = Call("list", tuple(columns.values()), tuple(columns))
    block = Call("{", (*statements, result), span=body.span if is_call(body, "{") else None)
    return Py(py.of_r("within", data, _over_columns(t, block).node))


@rule("subset", "transform")
def subset_or_transform(t: Translator, node: Call) -> Py:
    def computed(x: Node) -> Node:
        return x if x == Empty() else ready(of_frame(t, x))

    def selected(x: Node) -> Node:
        return ready(_selected(t, x))

    function = required_function(node.function)
    return t.call(replacing(node, function, subset=computed, columns=computed, select=selected))


def _selected(t: Translator, node: Node) -> ast.expr:
    """Names of columns as a list. Anything else stays R, in which each name is a position."""
    items = node.arguments if is_call(node, "c") else (node,)
    if all(
        isinstance(x, String) or isinstance(x, Name) and not t.scope.find(x.name) for x in items
    ):
        return py.list_of(py.constant(literal_name(x)) for x in items)
    return source_in_quotes(t, node)
