"""`ls()`, where the source shows which variables there are."""

from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import assigned, calls_in, line_of
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call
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
