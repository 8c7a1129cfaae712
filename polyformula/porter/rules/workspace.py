"""`ls()` and `rm()`, where the source shows which variables there are."""

import ast
from collections.abc import Sequence

from polyformula.calls.registry import find_function
from polyformula.porter.rules.session import keep_as_comment
from polyformula.porter.rules.variables import OF_BASE_R, dataset_named
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    assigned,
    calls_in,
    is_call,
    keyed,
    line_of,
    literal_name,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Variable
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    after_gap,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call, Name, Node, String
from polyformula.values.collation import desktop_order

# These may make or remove a variable on only some runs, or by a name that is not written out.
_UNSURE = ("if", "for", "while", "repeat", "switch", "try", "tryCatch")
_HIDDEN = ("<<-", "assign", "load", "source", "eval", "list2env", "rm", "remove")


@rule("ls", "objects")
def listed(t: Translator, node: Call) -> Py:
    earlier = [x for x in calls_in(t.script) if x.span and line_of(x) <= line_of(node)]
    is_unsure = any(x.function in _UNSURE and assigned(x) for x in earlier)
    is_hidden = any(x.function in _HIDDEN and x.arguments != (Call("ls", ()),) for x in earlier)
    if node.arguments or t.scope.parent or t.scope.masks or is_unsure or is_hidden:
        raise Gap("ls() is ported only where the source shows every variable. Use Python's dir().")
    written = {name for x in earlier for name in assigned(x) if name[0] != "."}
    names = [x for x, own in t.scope.variables.items() if x in written and not own.is_attached]
    in_order = (py.constant(names[k]) for k in desktop_order(names))
    return Py(py.of_r("as_character", py.list_of(in_order)))


def removed_names(node: Call, everything: Sequence[str] | None = None) -> list[str] | None:
    """Those that `rm` is given, or None if the source does not show them. `ls()` is everything."""

    def strings(x: Node) -> list[str] | None:
        if is_call(x, "ls", "objects") and everything is not None:
            keys = {key for key, _ in keyed(x)}
            shown = [name for name in everything if keys or name[0] != "."]
            return shown if keys <= {"all", "all.names"} else None
        if is_call(x, "setdiff") and len(x.arguments) == 2 and not x.keywords:
            among, kept = map(strings, x.arguments)
            return None if among is None or kept is None else [y for y in among if y not in kept]
        items = x.arguments if is_call(x, "c") else [x]
        texts = [item.value for item in items if isinstance(item, String)]
        return texts if len(texts) == len(items) else None

    names: list[str] = []
    for key, x in keyed(node):
        name = None if key else literal_name(x)
        if (more := strings(x) if key == "list" else [name] if name else None) is None:
            return None
        names += more
    return names


@statement_rule("rm", "remove")
def remove(t: Translator, node: Call, use: Destination) -> None:
    own = [pair for pair in keyed(node) if t.scope.parent or pair != ("envir", Name(".GlobalEnv"))]
    names = removed_names(with_arguments(node, own), list(t.scope.variables))
    if names is None or t.scope.loops:  # the variables stay, which shows only if they hide others
        if t.attached or _hiding(t, node):
            raise Gap("This rm() is not ported. Use Python's del.")
        names = []
    if not remove_variables(t, [name for name in t.scope.variables if name in names]):
        keep_as_comment(t, node, use)


@after_gap("rm", "remove")
def removal_lost(t: Translator, node: Call) -> None:
    lost = removed_names(node, list(t.scope.variables)) or _hiding(t, node)
    t.globals.variables |= dict.fromkeys(lost, Variable(lost_at=line_of(node)))


def _hiding(t: Translator, node: Call) -> list[str]:
    """The variables that `rm` may remove, and whose names would then mean something else."""
    names, written = removed_names(node, list(t.scope.variables)), assigned(t.script)
    return [
        name
        for name, own in t.scope.variables.items()
        if name in (written if names is None else names)
        if name in OF_BASE_R or dataset_named(t, name) or (own.function and find_function(name))
    ]


def remove_variables(t: Translator, names: Sequence[str]) -> bool:
    """Forget variables. Python's own are deleted only if they could be taken for others."""
    alive = [name for name in names if not t.scope.variables.pop(name).lost_at]
    stale = [name for name in alive if "attach" in t.mentioned or t.scope.find(name)]
    if stale:
        t.emit(ast.Delete([py.name(t.names[name]) for name in stale]))
    return bool(stale)
