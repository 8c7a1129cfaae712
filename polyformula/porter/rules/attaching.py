"""`attach` and `load`, after which a name that the script never sets may have a value."""

import ast

from polyformula.porter.rules.arguments import by_parameter
from polyformula.porter.rules.session import keep_as_comment
from polyformula.porter.rules.workspace import remove_variables
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import line_of, literal_name, one_line
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    after_gap,
    statement_rule,
)
from polyformula.syntax.tree import Call, Empty


@statement_rule("attach")
def attach(t: Translator, node: Call, use: Destination) -> None:
    source = by_parameter(node, "what", "warn.conflicts").get("what", Empty())
    if t.scope.parent or t.scope.loops:
        raise Gap("attach() is ported only outside functions and loops. Use with().")
    t.emit(ast.Expr(py.of_r("attach", t.plain(source))))
    _forget_attached(t)
    t.attached.append((one_line(source), None))


@after_gap("attach")
def attach_lost(t: Translator, node: Call) -> None:
    _forget_attached(t)
    t.attached.append((one_line(node.arguments[0]) if node.arguments else "", line_of(node)))


@statement_rule("detach")
def detach(t: Translator, node: Call, use: Destination) -> None:
    wanted = one_line(node.arguments[0]).strip('"') if node.arguments else None
    places = [k for k, (name, _) in enumerate(t.attached) if wanted in (None, name)]
    if not places:
        package = (literal_name(node.arguments[0]) or wanted or "") if node.arguments else ""
        t.packages = [x for x in t.packages if x != package.removeprefix("package:")]
        keep_as_comment(t, node)
        return
    _forget_attached(t)
    later = sum(not line for _, line in t.attached[places[-1] + 1 :])
    if not t.attached.pop(places[-1])[1]:
        t.emit(ast.Expr(py.of_r("detach", **({"pos": py.constant(later + 2)} if later else {}))))


def _forget_attached(t: Translator) -> None:
    remove_variables(t, [name for name, x in t.globals.variables.items() if x.is_attached])


@statement_rule("load")
def load_workspace(t: Translator, node: Call, use: Destination) -> None:
    """What the file holds is not known until it is read, so any name may be among it."""
    if t.scope.parent or t.scope.loops or use not in (Use.PRINT, Use.DISCARD):
        raise Gap("load() is ported only as a statement outside functions and loops.")
    saved = py.name(t.names.fresh("workspace"))
    t.emit(py.assignment(saved, t.call(node).node))
    t.workspaces.append(saved)
    for name, known in list(t.scope.variables.items()):
        if not (known.lost_at or known.function):
            t.assign(name, Py(py.method(saved, "get", py.constant(name), py.name(t.names[name]))))
