"""R's functions that look names up among a frame's columns: with, subset, transform, attach."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from polyformula.calls.registry import required_function
from polyformula.porter.rules.arguments import by_parameter, function_arguments, matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.rules.functions import as_callable, translated
from polyformula.porter.rules.models import source_in_quotes
from polyformula.porter.rules.operators import mask
from polyformula.porter.rules.session import keep_as_comment, remove_variables
from polyformula.porter.rules.variables import (
    WORD_CONSTANTS,
    global_if_set,
    is_constant,
    is_set_later,
)
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import Kind, frame, scalar, vector
from polyformula.porter.translation.known import known_function
from polyformula.porter.translation.names import (
    assigned,
    is_call,
    keyed,
    line_of,
    literal_name,
    mentioned,
    read_before_set,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    AFTER_GAP,
    Destination,
    Translator,
    rule,
    statement_rule,
)
from polyformula.syntax.deparse import deparse
from polyformula.syntax.grammar import CONSTANTS
from polyformula.syntax.tree import Call, Empty, Name, Node, String, walk


@contextmanager
def among_columns(t: Translator, data: Py) -> Iterator[None]:
    """Meanwhile, a name is a column of this frame if it can be."""
    t.scope.masks.append(data)
    try:
        yield
    finally:
        t.scope.masks.pop()


def _shows_names(t: Translator, node: Node) -> bool:
    """Whether a call within prints how its arguments were written, or is more than a value."""
    for each in (x for x in walk(node) if isinstance(x, Call)):
        function = known_function(each.function)
        is_plain = (
            function
            and function.body.__module__.split(".")[1] == "functions"
            and not function.labelled
        )
        if not (is_plain or each.function in ("c", "list", "$", "[[")) or each.function == "by":
            return True
    return False


def _over_columns(t: Translator, data: Py, body: Node) -> Py:
    """A function whose parameters are the columns that an expression names."""
    parameters: dict[str, Node] = {}
    owners = {
        x.arguments[0].name
        for x in walk(body)
        if is_call(x, "$") and isinstance(x.arguments[0], Name)
    }
    inner = {key for x in walk(body) if is_call(x, "function") for key in x.keywords}
    functions = {
        x.name for call in walk(body) if isinstance(call, Call) for x in function_arguments(call)
    }
    names = [x.name for x in walk(body) if isinstance(x, Name) and x.name in mentioned(body)]
    early = read_before_set(body, set()).keys() | {
        x for f in walk(body) if is_call(f, "~", "function") for x in mentioned(f)
    }
    for name in dict.fromkeys(names):
        known = t.scope.find(name)
        if name in CONSTANTS | {".", "..."} | inner | owners | functions or name not in early:
            continue
        if name in data.kind.columns or not (
            data.kind.is_closed
            or is_constant(t, name)
            or (known and known.kind.shape in ("frame", "fit", "function"))
        ):
            is_outside = not known.is_attached if known else name in WORD_CONSTANTS
            parameters[name] = (
                Name(name) if is_outside and name not in data.kind.columns else Empty()
            )
    required = [name for name, default in parameters.items() if isinstance(default, Empty)]
    optional = [name for name in parameters if name not in required]
    kinds = (
        {name: t.exact(Py(py.constant(None), data.kind.column(name))).kind for name in required}
        if data.kind.shape == "frame"
        else {}
    )
    defaults = [global_if_set(t, x) if is_set_later(t, x) else t.plain(Name(x)) for x in optional]
    names = [*required, *optional]
    signature, statements, function = translated(
        t, Call("function", (*[Empty()] * len(names), body), (*names, None)), kinds
    )
    signature.defaults = defaults
    return as_callable(t, signature, statements, function, "of_columns")


@rule("with")
def with_data(t: Translator, node: Call) -> Py:
    given = by_parameter(node, "data", "expr")
    data, body = t.value(given.get("data", Empty())), given.get("expr", Empty())
    if data.kind.shape == "frame" and isinstance(data.node, ast.Name) and not _shows_names(t, body):
        with among_columns(t, data):
            return t.value(body)
    function = _over_columns(t, data, body)
    own: Any = function.kind.function
    if own.is_random:
        t.use_stream()
    return Py(py.of_r("with_", data.node, function.node), own.result, own.is_visible)


@rule("within")
def within_data(t: Translator, node: Call) -> Py:
    given = by_parameter(node, "data", "expr")
    data, body = t.value(given.get("data", Empty())), given.get("expr", Empty())
    columns = tuple(dict.fromkeys(assigned(body)))
    statements = body.arguments if is_call(body, "{") else (body,)
    result = Call("list", tuple(map(Name, columns)), columns)
    function = _over_columns(
        t, data, Call("{", (*statements, result), span=body.span if is_call(body, "{") else None)
    )
    return Py(py.of_r("within", data.node, function.node), frame())


@rule("subset")
def subset(t: Translator, node: Call) -> Py:
    function = required_function("subset")
    given = {owner.name: x for owner, x in zip(matched(function, node), node.arguments)}
    data = t.exact(t.value(given["x"]))
    ready = {"x": data}
    if "subset" in given and not isinstance(given["subset"], Empty):
        if data.kind.shape in ("frame", None):
            ready["x"] = data = t.held(data, "rows")
        with among_columns(t, data) if data.kind.shape in ("frame", None) else nullcontext():
            ready["subset"] = mask(t, given["subset"])
    if "select" in given:
        ready["select"] = _selection(t, given["select"], data.kind)
    return our_call(t, function, node, ready, keeps_columns=True)


def _selection(t: Translator, node: Node, data: Kind) -> Py:
    """Names of columns as a list. Anything else stays R, in which each name is a position."""
    items = node.arguments if is_call(node, "c") else (node,)
    if all(
        isinstance(x, String)
        or (isinstance(x, Name) and (x.name in data.columns or not t.scope.find(x.name)))
        for x in items
    ):
        return Py(py.list_of(py.constant(literal_name(x)) for x in items), vector("text"))
    return Py(source_in_quotes(t, node, data), scalar("text"))


@rule("transform")
def transform(t: Translator, node: Call) -> Py:
    (_, source), *columns = keyed(node) or [(None, Empty())]
    data = t.held(t.value(source), "data")
    if not all(key for key, _ in columns):
        raise Gap("Each new column needs a name.")
    with among_columns(t, data):
        values = {str(key): t.value(x) for key, x in columns}
    named = {
        key: x.node
        if x.kind.is_bare or x.kind.rows == data.kind.rows is not None
        else py.of_r("by_position", x.node)
        for key, x in values.items()
    }
    return Py(py.of_r("transform", data.node, **named), frame(rows=data.kind.rows))


@statement_rule("attach")
def attach(t: Translator, node: Call, use: Destination) -> None:
    source = by_parameter(node, "what", "warn.conflicts").get("what", Empty())
    data = t.partial_value(source)
    if t.scope.parent or t.scope.loops:
        raise Gap("attach() is ported only outside functions and loops. Use with().")
    t.emit(ast.Expr(py.of_r("attach", data.node)))
    forget_attached(t)
    t.attached.append((deparse(source), data.kind))


def _attach_lost(t: Translator, node: Call) -> None:
    """Any name may now have been a column of the frame that is missing."""
    forget_attached(t)
    source = deparse(node.arguments[0]) if node.arguments else ""
    t.attached.append((source, Kind(lost=(("*", line_of(node)),))))


AFTER_GAP["attach"] = _attach_lost


@statement_rule("detach")
def detach(t: Translator, node: Call, use: Destination) -> None:
    wanted = literal_name(node.arguments[0]) if node.arguments else None
    places = [k for k, (name, _) in enumerate(t.attached) if wanted in (None, name)]
    if not places:  # a package
        keep_as_comment(t, node)
        return
    forget_attached(t)
    later = sum(("*" not in dict(kind.lost)) for _, kind in t.attached[places[-1] + 1 :])
    if "*" not in dict(t.attached.pop(places[-1])[1].lost):
        t.emit(ast.Expr(py.of_r("detach", **({"pos": py.constant(later + 2)} if later else {}))))


def forget_attached(t: Translator) -> None:
    remove_variables(
        t, [name for name, variable in t.globals.variables.items() if variable.is_attached]
    )
