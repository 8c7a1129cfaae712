"""The tidyverse's calls that Python must write in another form."""

import ast
import re
from collections.abc import Callable

from polyformula.functions.tidyverse.strings import FIELD
from polyformula.porter.rules.masks import as_double, ready
from polyformula.porter.rules.tidyverse.columns import Given
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    function_name,
    is_call,
    keyed,
    literal_name,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.script import parse_script
from polyformula.syntax.tree import Call, Empty, Name, Node, String, variable_names


def _sorting(given: Given) -> Given:
    """`desc(x)` and pandas' `ascending`."""
    downs = [is_call(x, "desc") for key, x in given[1:] if not key]
    plain = [(key, x.arguments[0] if is_call(x, "desc") else x) for key, x in given]
    ups: list[ast.expr] = [py.constant(not x) for x in downs]
    if not any(downs):
        return given
    return [*plain, ("ascending", ready(py.list_of(ups) if ups[1:] else ups[0]))]


def _of_each_group(given: Given) -> Given:
    """The arguments of `do` are functions of `.`."""
    return [given[0], *((key, Call("~", (x,))) for key, x in given[1:])]


def _splitting(given: Given) -> Given:
    """plyr's `.(a, b)` and `~ a + b`, and a verb with its arguments as one function."""
    data, (key, by), (_, function), *rest = given
    if is_call(by, ".", "~"):
        by = Call("c", tuple(map(String, variable_names(by))))
    if rest and (name := function_name(function)):
        package = literal_name(function.arguments[0]) if is_call(function, "::") else None
        body = with_arguments(Call(name, (), (), package), [(None, Name(".x")), *rest])
        function, rest = Call("~", (body,)), []
    return [data, (key, by), (None, function), *rest]


RESPELT: dict[str, Callable[[Given], Given]] = {
    "arrange": _sorting,
    "do": _of_each_group,
    "ddply": _splitting,
}
_SCOPED = ("mutate", "transmute", "summarise", "summarize", "select", "rename", "group_by")


@rule(*(f"{action}_{scope}" for action in _SCOPED for scope in ("if", "at", "all")))
def scoped(t: Translator, node: Call) -> Py:
    """The forms that `across` has replaced."""
    action, _, scope = node.function.rpartition("_")
    ours = (None, ".tbl", ".vars", ".predicate", ".funs")
    data, *given = [x for key, x in keyed(node) if key in ours]
    wanted: Node = Call("everything", ()) if scope == "all" else given.pop(0)
    if scope != "all" and not is_call(wanted, "vars"):
        wanted = Call("where" if scope == "if" else "all_of", (wanted,))
    if action in ("select", "rename") and given:
        source = data if action == "rename" else Call("select", (data, wanted), (), "dplyr")
        action, arguments = "rename_with", (source, given[0], wanted, *given[1:])
    elif action == "select":
        arguments = (data, wanted)
    else:
        others = [(key, x) for key, x in keyed(node) if key not in ours]
        parts: Given = [("scoped", Name("TRUE")), *((None, x) for x in (wanted, *given)), *others]
        arguments = (data, with_arguments(Call("across", (), (), "dplyr"), parts))
    return t.value(Call(action, arguments, (), "dplyr", span=node.span))


@rule("join_by")
def join_keys(t: Translator, node: Call) -> Py:
    pairs = (x.arguments if is_call(x, "==") else (x, x) for x in node.arguments)
    sides = [list(map(literal_name, pair)) for pair in pairs]
    if not all(map(all, sides)):
        raise Gap("join_by() is ported only with names and ==.")
    keys: Given = [(a if a != b else None, String(str(b))) for a, b in sides]
    return t.value(with_arguments(Call("c", ()), keys))


@rule("tribble")
def tribble(t: Translator, node: Call) -> Py:
    names = [py.constant(literal_name(x.arguments[0])) for x in node.arguments if is_call(x, "~")]
    cells = [t.value(x).node for x in node.arguments[len(names) :] if x != Empty()]
    rows = [py.list_of(cells[k : k + len(names)]) for k in range(0, len(cells), len(names))]
    return Py(py.of_r("tribble", py.list_of(names), *rows))


@rule("case_when", "case_match")
def cases(t: Translator, node: Call) -> Py:
    given = [x for key, x in keyed(node) if key != ".default" and x != Empty()]
    subject = node.function == "case_match" and given.pop(0)
    default = dict(keyed(node)).get(".default")
    if not all(is_call(x, "~") and len(x.arguments) == 2 for x in given):
        raise Gap(f"{node.function}() is ported only with formulas and .default.")
    pairs = [list(x.arguments) for x in given]  # type: ignore[union-attr]
    if len(pairs) > 1 and pairs[-1][0] in (Name("TRUE"), Name("T")):
        default = pairs.pop()[1]
    tests = [t.value(Call("%in%", (subject, test)) if subject else test).node for test, _ in pairs]
    arguments = [ast.Tuple([test, t.value(value).node]) for test, (_, value) in zip(tests, pairs)]
    named = {"default": t.value(default).node} if default else {}
    return Py(py.of_r("case_when", *arguments, **named))


@rule("recode")
def recode(t: Translator, node: Call) -> Py:
    if getattr(t.meant("recode", node.package), "package", "") != "dplyr":
        return t.call(node)
    (_, source), *given = keyed(node) or [(None, Name("NULL"))]
    if any(is_call(x, "!") for _, x in given):
        raise Gap("!!! is not ported. Write the values out.")
    value = t.value(source).node
    new = {key or str(k): as_double(t.value(x).node) for k, (key, x) in enumerate(given, 1)}
    named = {key[1:]: new.pop(key) for key in (".default", ".missing") if key in new}
    return Py(py.of_r("recoded", value, py.dict_of(new), **named))


@rule("glue", "str_glue")
def glued(t: Translator, node: Call) -> Py:
    """The R between braces is computed outside the text, and named within it."""
    texts = [x for key, x in keyed(node) if not key]
    has_settings = any(key[0] == "." for key in node.keywords if key)
    if has_settings or not all(isinstance(x, String) for x in texts):
        raise Gap("glue() is ported only with text that is written out.")
    values = {key: t.value(x).node for key, x in keyed(node) if key}

    def field(found: re.Match[str]) -> str:
        if not found[1] or found[1] in values:
            return found[0]
        (code,) = parse_script(found[1]).statements
        name = found[1] if py.is_identifier(found[1]) else f"value{len(values) + 1}"
        values[name] = t.value(code).node
        return f"{{{name}}}"

    template = FIELD.sub(field, "".join(str(literal_name(x)) for x in texts))
    return Py(py.of_r("str_glue", py.constant(template), **values))
