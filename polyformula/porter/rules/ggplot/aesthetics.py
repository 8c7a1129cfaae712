"""aes(). No text of the script's goes where plotnine would evaluate it as Python."""

import ast
import re

from polyformula.porter.rules.ggplot.settings import NOTHING, by_name, literal, of_plotnine, setting
from polyformula.porter.rules.tidyverse.columns import column_name, computation, named_by
from polyformula.porter.rules.variables import check_not_lost
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import is_call, mentioned, one_line
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.grammar import CONSTANTS
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, String

_OPERATORS = {"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult(), "/": ast.Div()}
_DATA = Name(".data")


@rule("aes", "aes_string")
def aesthetics(t: Translator, node: Call) -> Py:
    named = {}
    for key, x in by_name(node, ["x", "y"]).items():
        if node.function == "aes_string":  # a computed string can only be a column's name
            x = parse(x.value) if isinstance(x, String) else Call("[[", (_DATA, x))
        named[key] = _aesthetic(t, x)
    leading = [named.pop(key) for key in "xy" if key in named] if "x" in named else []
    return of_plotnine(t, "aes", *leading, **named)


def _aesthetic(t: Translator, node: Node) -> ast.expr:
    if node == NOTHING:
        return py.constant(None)
    if isinstance(node, String):
        return py.list_of([py.constant(node.value)])
    if isinstance(literal(node), float):
        return setting(t, node)
    calls = {"after_stat", "stat"} & mentioned(node) if isinstance(node, Call) else ()
    if calls or any(re.fullmatch(r"\.\.\w+\.\.", name) for name in mentioned(node)):
        return of_plotnine(t, "after_stat", py.constant(ast.unparse(_of_statistics(node)))).node
    is_factor = is_call(node, "factor", "as.factor") and len(node.arguments) == 1
    inner = node.arguments[0] if is_factor else node  # type: ignore[union-attr]
    name = column_name(inner) or "NA"
    is_local = any(name in scope.variables for scope in list(t.scope.outward())[:-1])
    is_mangled = re.search(r"\.\.\w+\.\.|stat\(", name)  # plotnine reads these as statistics
    if not (is_local or is_mangled or name in {*CONSTANTS, "pi"}):
        check_not_lost(t, name)
        if not is_factor or (name.isidentifier() and isinstance(inner, Name)):
            return py.constant(f"factor({name})" if is_factor else name)
    if held := named_by(node):  # {{ x }} holds a column's name, or a function of the data
        return t.plain(held) if is_call(node, "{") else py.of_r("item", t.plain(held))
    return py.of_r("named", py.constant(one_line(node)), computation(t, node))


def _of_statistics(node: Node) -> ast.expr:
    """Arithmetic on what a stat has computed, such as `count / sum(count)`."""
    match node:
        case Name(name) if re.fullmatch(
            r"(\.\.)?n?(count|density|prop|n|width|scaled|[xy])(\.\.)?", name
        ):
            return py.name(name.strip("."))
        case Call("after_stat" | "stat" | "(", (inner,)):
            return _of_statistics(inner)
        case Call("sum" | "max" as function, (inner,)):
            return py.method(_of_statistics(inner), function)
        case Call(operator, (left, right)) if operator in _OPERATORS:
            return ast.BinOp(_of_statistics(left), _OPERATORS[operator], _of_statistics(right))
    if not isinstance(value := literal(node), float):
        raise Gap(
            "after_stat() is ported only with counts, densities, arithmetic, sum() and max()."
        )
    return py.constant(value)
