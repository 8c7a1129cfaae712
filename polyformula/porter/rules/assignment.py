"""Assignment. R copies, so a value is changed in place only if nothing else can hold it."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from polyformula.calls.registry import python_name
from polyformula.porter.rules.arguments import arguments_for
from polyformula.porter.rules.functions import define
from polyformula.porter.rules.indexing import index, unnamed
from polyformula.porter.rules.variables import shared
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, Kind, frame
from polyformula.porter.translation.known import known_function
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    literal_name,
    target_of,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    STATEMENT_RULES,
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call, Empty, Name, Node, String, walk


@statement_rule("<-", "<<-")
def assign(t: Translator, node: Call, use: Destination) -> None:
    target, source = node.arguments
    variable = target_of(target)
    if variable is None or t.scope.masks:
        raise Gap("This kind of assignment is not ported.")
    if isinstance(target, Call):
        if t.calls_random(target.arguments[0]):
            raise Gap("R draws this index twice, so it mixes up rows. Put it in a variable first.")
        _replace(t, variable, target, _assigned_part(t, target, source))
    elif is_call(source, "function"):
        define(t, variable, source)
    elif isinstance(source, Name):
        _copy(t, variable, source)
    elif is_call(source, *STATEMENT_RULES):
        t.run(source, variable)
    else:
        t.assign(variable, t.partial_value(source))
    if use not in (Use.PRINT, Use.DISCARD):
        t.deliver(shared(t, target)._replace(is_visible=False), use)


def _assigned_part(t: Translator, target: Call, source: Node) -> Py:
    value = unnamed(t, source) if target.function == "[" and t.scope.loops else t.value(source)
    return value if value.kind.is_column else t.kept(value)


def _copy(t: Translator, variable: str, source: Name) -> None:
    value = t.partial_value(source)
    if value.kind.shape != "frame":
        t.assign(variable, value)
    else:
        t.assign(variable, Py(py.method(value.node, "copy"), replace(value.kind, is_unshared=True)))


@rule("<-", "<<-")
def assignment_as_value(t: Translator, node: Call) -> Py:
    assign(t, node, Use.DISCARD)
    return t.value(
        Name(node.arguments[0].value)
        if isinstance(node.arguments[0], String)
        else node.arguments[0]
    )._replace(is_visible=False)


@statement_rule("%<>%")
def pipe_back(t: Translator, node: Call, use: Destination) -> None:
    t.run(
        Call("<-", (node.arguments[0], with_arguments(node, keyed(node), "%>%")), span=node.span),
        use,
    )


@statement_rule("assign")
def assign_by_name(t: Translator, node: Call, use: Destination) -> None:
    if len(node.arguments) != 2 or not isinstance(node.arguments[0], String):
        raise Gap("assign() with a computed name is not ported. Keep such values in a list.")
    t.run(Call("<-", node.arguments, span=node.span), use)


def _replace(t: Translator, variable: str, target: Call, value: Py) -> None:
    """`f(x) <- value` is `x <- "f<-"(x, value)`, from the inside out."""
    inner = target.arguments[0]
    if _set_column(t, variable, target, value):
        return
    replaced = _replaced(t, target, t.exact(value))
    if isinstance(inner, Call):
        _replace(t, variable, inner, replaced)
    else:
        t.assign(variable, replaced)


def _column_name(target: Call) -> str | None:
    if target.function == "$":
        return literal_name(target.arguments[1])
    is_literal = (
        target.function == "[["
        and isinstance(target.arguments[-1], String)
        and len(target.arguments) == 2
    )
    return literal_name(target.arguments[1]) if is_literal else None


def _set_column(t: Translator, variable: str, target: Call, value: Py) -> bool:
    """Write pandas' own `d["x"] = value` if that is sure to mean the same."""
    name, own = _column_name(target), value.kind
    if name is None or not isinstance(target.arguments[0], Name):
        return False
    data = t.partial_value(target.arguments[0]).kind
    fits = own.shape == "scalar" or (
        own.shape == "vector" and own.rows is not None and own.rows == data.rows
    )
    is_own = variable in t.scope.variables and t.names[variable] not in t.kept_by_functions
    if not (data.shape == "frame" and data.is_unshared and fits and is_own):
        return False
    is_whole = isinstance(value.node, ast.Constant) and type(value.node.value) is int
    node = py.constant(float(value.node.value)) if is_whole else value.node  # type: ignore[attr-defined]
    t.emit(py.assignment(ast.Subscript(py.name(t.names[variable]), py.constant(name)), node))
    t.bind(variable, _with_column(data, name, own))
    return True


def _is_band(node: ast.expr) -> bool:
    return any((x.arg or "").startswith("int") for x in getattr(node, "keywords", ()))


def _with_column(data: Kind, name: str, own: Kind) -> Kind:
    columns = {
        key: kind for key, kind in data.columns.items() if key != name or own.shape != "null"
    }
    if own.shape != "null":
        columns[name] = Kind(element=own.element, is_complete=own.is_complete)
    lost = tuple(pair for pair in data.lost if pair[0] != name)
    return replace(data, columns=columns, lost=lost, is_unshared=True)


def _replaced(t: Translator, target: Call, value: Py) -> Py:
    """The object that `target <- value` leaves in the place of `target`'s first argument."""
    inner, name = target.arguments[0], _column_name(target)
    inner = Name(inner.value) if isinstance(inner, String) else inner
    whole = t.exact(t.value(inner) if name is None else t.partial_value(inner))
    if is_call(inner, "$") and whole.kind.element is None and whole.kind.shape == "vector":
        # The assignment may be what makes this column.
        owner, column = t.partial_value(inner.arguments[0]), literal_name(inner.arguments[1])
        is_read = any(x == inner for index in target.arguments[1:] for x in walk(index))
        if column not in owner.kind.columns and not is_read:
            whole = whole._replace(node=py.of_r("member", owner.node, py.constant(column)))
    old = whole.kind
    if target.function in ("$", "[["):
        indexes = (
            [py.constant(name)] if name is not None else list(map(t.plain, target.arguments[1:]))
        )
        kind = (
            Kind("list")
            if old.shape in ("list", "null") and name is not None and target.function == "$"
            else UNKNOWN
        )
        if old.shape == "frame" and _is_band(value.node):
            kind = Kind(lost=old.lost)  # the column is a matrix, which only `member` finds
        elif old.shape == "frame":
            kind = _reshaped(old, old.rows) if name is None else _with_column(old, name, value.kind)
        elif old.shape in ("fit", "summary", "report"):
            raise Gap("A result's components cannot be changed. Keep the new value in a variable.")
        return Py(py.of_r("put_element", whole.node, *indexes, value=value.node), kind)
    if target.function == "[":
        places = [index(t, x, in_brackets=False) for x in target.arguments[1:]]
        in_place = {"copy": py.constant(False)} if target.span in t.filled_in_place else {}
        return Py(
            py.of_r("put", whole.node, *(x.node for x in places), value=value.node, **in_place),
            _after_put(old, target, places, value.kind),
        )
    function = known_function(f"{target.function}<-")
    if function is None:
        raise Gap(f"`{target.function}(x) <- value` is not ported.")
    given = with_arguments(target, [*keyed(target), ("value", Name("value"))])
    found = arguments_for(t, function, given, {"x": whole, "value": value})
    node = ast.Call(t.imported(python_name(function.name)), found.positional, found.named)
    if old.shape == "frame":
        return Py(
            node,
            _reshaped(old, old.rows)
            if "row" not in target.function and "dim" not in target.function
            else _reshaped(old, object()),
        )
    keeps_rows = target.function in ("levels", "contrasts")
    return Py(
        node,
        replace(old, is_complete=False)
        if keeps_rows
        else Kind(
            None if target.function == "dim" else old.shape if old.shape != "scalar" else None,
            old.element,
        ),
    )


def _reshaped(old: Kind, rows: object) -> Kind:
    return frame(rows=rows, is_tibble=old.is_tibble)


def _after_put(old: Kind, target: Call, places: Sequence[Py], new: Kind) -> Kind:
    """A mask of the value's own length, or a blank, cannot make it grow."""
    first = places[0].kind
    keeps_rows = isinstance(target.arguments[1], Empty) or (
        first.element == "logical" and first.rows == old.rows is not None
    )
    if old.shape == "frame":
        return _reshaped(old, old.rows if keeps_rows or len(places) == 1 else object())
    if old.shape not in ("vector", "matrix") or not (new.is_flat or new.element):
        return UNKNOWN
    element = (
        old.element
        if old.element in ("factor", "text")
        else "double"
        if old.is_number and new.is_number
        else None
    )
    is_bare = old.is_bare and (first.is_number or first.element == "logical")
    return Kind(old.shape, element, old.rows if keeps_rows else None, is_bare=is_bare)
