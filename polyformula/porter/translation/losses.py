"""What a gap costs: the functions that it lacks, and all that it would have changed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from polyformula.calls.function import RFunction
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    QUOTING,
    all_but_members,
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
from polyformula.syntax.tree import Call, Name, Node, walk

if TYPE_CHECKING:
    from polyformula.porter.translation.translator import Translator

# For calls that change more than the variables that they assign.
AFTER_GAP: dict[str, Callable[["Translator", Call], None]] = {}


def lacking_in(t: "Translator", node: Node) -> str:
    """A sentence that names each function within that we lack, and then any advice."""
    local = {key for x in walk(node) if is_call(x, "function") for key in x.keywords}
    local |= {literal_name(x.arguments[0]) for x in walk(node) if is_call(x, "<-")}
    in_formulas = {id(x) for part in walk(node) if is_call(part, "~", *QUOTING) for x in walk(part)}
    names, advice = dict[str, None](), dict[str, None]()
    for call in all_but_members(node):
        if not isinstance(call, Call) or id(call) in in_formulas or call.function in local:
            continue
        found = t.meant(call.function, call.package)
        if isinstance(found, RFunction) or t.has_rule(call.function) or t.scope.find(call.function):
            continue
        package = found.package if found else call.package
        if package not in ("ggplot2", "dplyr"):  # their rules read such calls themselves
            names[f"{f'{package}::' if package else ''}{call.function}()"] = None
            advice[found.advice if found else ""] = None
    *others, last = list(names) or [""]
    listed = f"{', '.join(others)} or {last}" if others else last
    return " ".join(filter(None, [f"There is no {listed} here.", *advice])) if names else ""


def lose_effects(t: "Translator", node: Node) -> None:
    """Mark what a gap would have changed, so that no stale value is used."""
    line, variables = line_of(node), t.globals.variables
    target, source = node.arguments if is_call(node, "<-") else (None, node)
    if is_call(source, "function"):  # none of it would have run yet
        function = Function(effects=t.effects(Call("(", (source,))))
        for name in assigned(node):
            variables[name] = Variable(function if target == Name(name) else None, lost_at=line)
        return
    names = [*assigned(node), *assigned_outside(node)]
    if not t.own_functions.isdisjoint(mentioned(node)):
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
