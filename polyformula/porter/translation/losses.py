"""What a gap costs: all that it would have changed."""

from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    assigned,
    assigned_outside,
    in_this_function,
    is_call,
    line_of,
    literal_name,
    mentioned,
)
from polyformula.porter.translation.python import Function
from polyformula.porter.translation.scopes import Variable
from polyformula.porter.translation.translator import AFTER_GAP, Translator
from polyformula.syntax.tree import Call, Name, Node


def lose_effects(t: Translator, node: Node) -> None:
    """Mark what a gap would have changed, so that no stale value is used."""
    line, variables = line_of(node), t.globals.variables
    target, source = node.arguments if is_call(node, "<-") else (None, node)
    if is_call(source, "function"):  # none of it would have run yet
        function = Function(effects=t.effects(Call("(", (source,))))
        for name in assigned(node):
            variables[name] = Variable(function if target == Name(name) else None, lost_at=line)
        return
    names = [*assigned(node), *assigned_outside(node)]
    if mentioned(node) & (t.own_functions | t.setters - {"<<-"}):
        names += t.changed_in_functions
    if ".Random.seed" in names:
        t.stream_lost_at = line
    mark = py.of_r("not_ported", py.constant(line))
    for name in dict.fromkeys(names):
        known, identifier = variables.get(name), t.names[name]
        is_alive = bool(known and not known.lost_at)
        if is_alive and names == [name] and (column := _column_set(target, name)):
            whole = py.of_r("put_element", py.name(identifier), py.constant(column), value=mark)
            t.emit(py.assignment(identifier, whole))
            variables[name] = Variable()
            continue
        # A formula that is pasted together could still find the old value.
        t.emit(*[py.assignment(identifier, mark)] * bool(is_alive or t.attached))
        variables[name] = Variable(lost_at=line)
    for called in (x for x in in_this_function(node) if is_call(x, *AFTER_GAP)):
        AFTER_GAP[called.function](t, called)


def _column_set(target: Node | None, variable: str) -> str | None:
    """The `x` of `d$x <- ...` and of `d$x[i] <- ...`."""
    while isinstance(target, Call) and target.arguments:
        if target.function == "$" and target.arguments[0] == Name(variable):
            return literal_name(target.arguments[1])
        target = target.arguments[0]
    return None
