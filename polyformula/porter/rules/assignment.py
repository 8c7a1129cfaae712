"""Assignment. R copies, so the careful form of a replacement makes a new value."""

import ast

from polyformula.calls.registry import python_name
from polyformula.porter.rules.arguments import arguments_for
from polyformula.porter.rules.functions import define
from polyformula.porter.rules.indexing import index
from polyformula.porter.rules.models import origin
from polyformula.porter.translation import python as py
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
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call, Name, Node, Number, String


@statement_rule("<-", "<<-")
def assign(t: Translator, node: Call, use: Destination) -> None:
    target, source = node.arguments
    variable = target_of(target)
    if variable is None or t.scope.masks:
        raise Gap("This kind of assignment is not ported.")
    if target == Name(".Random.seed"):
        t.emit(ast.Expr(py.of_r("set_random_seed", t.plain(source))))
        t.stream_lost_at = t.stream_lost_at if t.scope.parent or t.scope.loops else None
        return
    if isinstance(target, Call) and use not in (Use.PRINT, Use.DISCARD):
        t.deliver(assignment_as_value(t, node), use)
        return
    if isinstance(target, Call):
        if t.may_draw(target.arguments[0]):
            raise Gap("R draws this index twice, so it mixes up rows. Put it in a variable first.")
        value = t.value(source)
        # R computes the value first, and Python last.
        is_late = t.may_draw(target) or any(is_call(x, "<-", "<<-") for x in target.arguments)
        _replace(t, variable, target, t.held(value, "value", anew=True) if is_late else value)
    elif is_call(source, "function"):
        define(t, variable, source)
    else:
        made = origin(t, source)
        is_once = not (t.scope.parent or t.scope.loops)
        if is_once and isinstance(source, Name) and t.replaced & {variable, source.name}:
            py.marked((value := t.value(source)).node, is_changed_later=True)
            t.assign(variable, value)
        else:
            t.run(source, variable)
        if made and not (own := t.scope.variables.get(variable, made)).function and not own.lost_at:
            t.bind(variable, made)
    if use not in (Use.PRINT, Use.DISCARD):
        t.deliver(_assigned(t, target), use)


@rule("<-", "<<-")
def assignment_as_value(t: Translator, node: Call) -> Py:
    """Its value is that of the right side, whatever the left side makes of it."""
    target, source = node.arguments
    if isinstance(target, Call) and not isinstance(source, Number | String):
        t.run(source, variable := t.temporary("value"))
        source = Name(variable)
    assign(t, with_arguments(node, [(None, target), (None, source)]), Use.DISCARD)
    value = t.value(source) if isinstance(target, Call) else _assigned(t, target)
    return value._replace(is_visible=False)


def _assigned(t: Translator, target: Node) -> Py:
    node = Name(target.value) if isinstance(target, String) else target
    return t.value(node)._replace(is_visible=False)


@rule("assign")
def assign_by_name(t: Translator, node: Call) -> Node:
    if len(node.arguments) != 2 or not isinstance(node.arguments[0], String):
        raise Gap("assign() with a computed name is not ported. Keep such values in a list.")
    return Call("<-", node.arguments, span=node.span)


def _replace(t: Translator, variable: str, target: Node, value: Py) -> None:
    """`f(x) <- value` is `x <- "f<-"(x, value)`, from the inside out."""
    while isinstance(target, Call):
        value = Py(_replaced(t, target, value))
        target = target.arguments[0]
    t.assign(variable, value)


def _replaced(t: Translator, target: Call, value: Py) -> ast.expr:
    """The object that `target <- value` leaves in the place of `target`'s first argument."""
    inner, *places = target.arguments
    whole = t.value(Name(inner.value) if isinstance(inner, String) else inner)
    if target.function in ("$", "[["):
        keys = [String(str(literal_name(x))) for x in places] if target.function == "$" else places
        indexes = [t.plain(x) for x in keys]
        return py.of_r("put_element", whole.node, *indexes, value=value.node)
    if target.function == "[":
        in_place = {"copy": py.constant(False)} if target.span in t.filled_in_place else {}
        indexes = [index(t, x).node for x in places]
        return py.of_r("put", whole.node, *indexes, value=value.node, **in_place)
    name = f"{target.function}<-"
    if t.scope.find(name):
        others = [t.plain(x) for x in places]
        return py.call(t.plain(Name(name)), whole.node, *others, value=value.node)
    if (function := known_function(name)) is None:
        raise Gap(f"`{target.function}(x) <- value` is not ported.")
    given = with_arguments(target, [*keyed(target), ("value", Name("NULL"))])
    first = next(iter(function.signature.parameters))
    found = arguments_for(t, function, given, {first: whole, "value": value})
    return ast.Call(t.imported(python_name(function.name)), found.positional, found.named)
