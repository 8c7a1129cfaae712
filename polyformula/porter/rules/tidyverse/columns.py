"""Arguments that speak of a frame's columns: selections of them, and expressions in them."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace

from polyformula.functions.tidyverse.selection import HELPERS
from polyformula.porter.rules.arguments import by_parameter, matched
from polyformula.porter.rules.functions import as_callable
from polyformula.porter.rules.masks import among_columns
from polyformula.porter.rules.variables import function_value
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import Function, Kind, frame, vector
from polyformula.porter.translation.known import known_function
from polyformula.porter.translation.names import (
    function_name,
    is_call,
    keyed,
    literal_name,
    mentioned,
    one_line,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import VALUE_RULES, Translator, rule
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, replace_names

_OPERATORS = ("c", "(", "-", "!", ":", "&", "|")
_TAKE_FORMULAS = ("case_when", "case_match", "across", "if_any", "if_all", "list")
_NAME_COLUMNS = ("data.frame", "cbind", "table")


def call_of(function: str, /, *arguments: Node, **named: Node) -> Call:
    return with_arguments(Call(function, ()), [*((None, x) for x in arguments), *named.items()])


def strings(names: Sequence[str]) -> ast.expr:
    return py.list_of(map(py.constant, names))


def typed(value: ast.expr, node: Node) -> ast.expr:
    """A number that becomes a column is a float, unless R wrote it with an L."""
    return py.constant(node.value) if isinstance(node, Number) and not node.integer else value


def outside(t: Translator, node: Node) -> Py:
    """A value in which no name is a column."""
    masks, t.scope.masks = t.scope.masks, []
    try:
        return t.exact(t.value(node))
    finally:
        t.scope.masks = masks


def column_name(node: Node) -> str | None:
    """Of `x`, `"x"`, `.data$x` or `.data[["x"]]`."""
    is_pronoun = is_call(node, "$", "[[") and node.arguments[0] == Name(".data")
    if is_pronoun and (node.function == "$" or isinstance(node.arguments[1], String)):  # type: ignore[union-attr]
        return literal_name(node.arguments[1])  # type: ignore[union-attr]
    return literal_name(node)


def _may_be_names(t: Translator, node: Node, data: Kind) -> bool:
    """Whether a name in a selection may be a variable that lists columns."""
    known = t.scope.find(node.name) if isinstance(node, Name) else None
    if known is None or known.is_attached or node.name in data.columns:  # type: ignore[union-attr]
        return False
    return known.kind.shape in ("scalar", "vector", None) and not known.lost_at


def literal_names(t: Translator, nodes: Sequence[Node], data: Kind) -> list[str] | None:
    """The columns that a selection lists, if it only lists them."""
    found: list[str] = []
    for node in nodes:
        name = None if _may_be_names(t, node, data) else column_name(node)
        own = [name] if name else None
        if is_call(node, "c", "all_of", "across", "pick") and not node.keywords:
            is_variable = node.function == "all_of" and isinstance(node.arguments[0], Name)
            own = None if is_variable else literal_names(t, node.arguments, data)
        if not own:
            return None
        found += own
    return list(dict.fromkeys(found))


def selection(t: Translator, nodes: Sequence[Node], data: Kind) -> Py:
    """A list of names or, if it takes the data to tell, R's source in quotes."""
    if (names := literal_names(t, nodes, data)) is not None:
        return Py(strings(names), vector("text"))
    variables: dict[str, ast.expr] = {}

    def given(node: Node, value: Callable[[Translator, Node], Py] = outside) -> Node:
        if isinstance(node, Number | String):
            return node
        name = node.name if isinstance(node, Name) else f"value{len(variables) + 1}"
        variables[name] = value(t, node).node
        return Name(name)

    def checked(node: Node) -> Node:
        if not isinstance(node, Call):
            return given(node) if _may_be_names(t, node, data) else node
        if name := column_name(node):
            return Name(name)
        if node.keywords or (node.function == "last_col" and node.arguments):
            raise Gap(f"The named argument in {deparse(node)} is not ported.")
        if node.function in _OPERATORS:
            return replace(node, arguments=tuple(map(checked, node.arguments)))
        if node.function == "where":
            is_ours = all(
                function_value(t, x) and not t.scope.find(str(literal_name(x)))
                for x in node.arguments
            )
            return node if is_ours else Call("where", (given(node.arguments[0], function_of),))
        if node.function in HELPERS:
            return Call(node.function, tuple(map(given, node.arguments)))
        return Call("all_of", (given(node),))

    source = ", ".join(one_line(checked(node)) for node in nodes)
    env = [py.dict_of(variables)] * bool(variables)
    return Py(py.of_r("selection", py.constant(source), *env), Kind("function"))


def function_of(t: Translator, node: Node) -> Py:
    """A function by its name, or as purrr writes one: `~ mean(.x)`."""
    name = function_name(node)
    if name in VALUE_RULES and not t.scope.find(name):
        node = Call("~", (Call(name, (Name(".x"),)),))
    if is_call(node, "~"):
        own = Name(".x" if "x" in mentioned(node) else "x")
        body = replace_names(node.arguments[-1], lambda x, _: own if x.name in (".", ".x") else x)
        node = Call("function", (Empty(), _with_data(body)), (own.name, None))
    return t.value(node) if is_call(node, "function") else outside(t, node)


def in_columns(
    t: Translator, node: Node, data: Kind, translate: Callable[[Translator, Node], Py] | None = None
) -> tuple[Py, Kind]:
    """An expression as a function of a frame of this kind, and the kind of its result."""
    if "frame" not in t.notes:
        free = (x for x in ("d", "df", "rows") if t.is_free(x) and x not in t.mentioned)
        t.notes["frame"] = t.names.fresh(next(free, "d"))
    around, mask = t.notes.get("in hand"), Py(py.name(t.notes["frame"]), data)
    t.notes["in hand"] = mask
    try:
        with t.capturing() as needed, among_columns(t, mask):
            value = (translate or Translator.value)(t, _with_data(node))
    finally:
        t.notes["in hand"] = around
    if isinstance(value.node, ast.Constant) and not needed:
        return Py(typed(value.node, node)), value.kind
    if node == Call("n", ()) and t.is_free("len"):
        return Py(py.name("len")), value.kind
    body = [*needed, ast.Return(value.node)]
    signature = py.parameters([t.notes["frame"]])
    return as_callable(t, signature, body, Function([]), "of_columns"), value.kind


def _with_data(node: Node) -> Node:
    """Spell out what R finds among the columns unasked: a model's data, and `.data`."""
    if not isinstance(node, Call) or node.function == "~":
        return node
    given, first = keyed(node), node.arguments[0] if node.arguments else None
    if node.function in ("$", "[[") and first == Name(".data"):
        index = String(str(column_name(node))) if node.function == "$" else node.arguments[1]
        return Call("column named", (index,))
    if node.function in "!{" and is_call(first, node.function) and len(first.arguments) == 1:
        if is_call(inner := first.arguments[0], "sym", "as.name", "as.symbol"):
            return Call("column named", inner.arguments)
        raise Gap("!! and {{ }} are not ported. Pass the column's name, and use .data[[name]].")
    if node.function == "get" and len(given) == 1:
        return Call("column named", node.arguments)
    if any(is_call(x, "~") for x in node.arguments) and node.function not in _TAKE_FORMULAS:
        function = known_function(node.function)
        if function and "data" not in (owner.name for owner in matched(function, node)):
            given.append(("data", Call("cur_data", ())))
    if node.function in _NAME_COLUMNS:
        given = [(key or (x.name if isinstance(x, Name) else None), x) for key, x in given]
    if node.function in ("case_when", "case_match"):
        given = [
            (
                key,
                replace(x, arguments=tuple(map(_with_data, x.arguments))) if is_call(x, "~") else x,
            )
            for key, x in given
        ]
    return with_arguments(node, [(key, _with_data(x)) for key, x in given])


def frame_in_hand(t: Translator, node: Call) -> Py:
    if not t.notes.get("in hand"):
        raise Gap(f"{node.function}() works only within dplyr's verbs.")
    return t.notes["in hand"]


@rule("column named")
def column_named(t: Translator, node: Call) -> Py:
    data, name = frame_in_hand(t, node), outside(t, node.arguments[0])
    key = name.node if name.kind.shape in ("scalar", None) else py.of_r("item", name.node)
    return Py(ast.Subscript(data.node, key), data.kind.column(name.kind.text or ""))


@rule("across", "pick", "cur_data")
def across(t: Translator, node: Call) -> Py:
    data, named = frame_in_hand(t, node), {}
    given = [(key, x) for key, x in keyed(node) if key in (None, ".cols", ".fns")]
    for key, x in keyed(node):
        if key not in (None, ".cols", ".fns"):
            named[key.strip(".").replace(".", "_")] = outside(t, x).node
    if node.function == "pick":
        given = [(None, Call("c", node.arguments))]
    parts = by_parameter(with_arguments(node, given), ".cols", ".fns")
    wanted = parts.get(".cols", Call("everything", ()))
    if wanted != Call("everything", ()):
        named = {"cols": selection(t, [wanted], data.kind).node, **named}
    if is_call(functions := parts.get(".fns"), "list", "c", "lst", "funs"):
        is_self_named = functions.function in ("lst", "funs")
        labels = [
            key or (one_line(x) if is_self_named else f"{'fn' * ('scoped' in named)}{k}")
            for k, (key, x) in enumerate(keyed(functions), 1)
        ]
        if functions.function == "funs" and not all(map(literal_name, functions.arguments)):
            raise Gap("funs() is ported only with functions' names. Write list(~ f(.x)).")
        each = [function_of(t, x).node for x in functions.arguments]
        is_one = "scoped" in named and len(each) == 1 and not functions.keywords
        named["fns"] = each[0] if is_one else py.dict_of(dict(zip(labels, each)))
    elif functions:
        named["fns"] = function_of(t, functions).node
    if not isinstance(named.get("fns"), ast.Dict):
        named.pop("scoped", None)
    leading = [named.pop(key) for key in ("cols", "fns") if key in named] if "cols" in named else []
    return Py(py.of_r("across", data.node, *leading, **named), frame(groups=()))


@rule(*HELPERS, "vars", "join_by", "c_across", "rowwise", "do", "nest", "unnest", "reframe")
def out_of_place(t: Translator, node: Call) -> Py:
    if node.function in HELPERS:
        raise Gap(f"{node.function}() is ported only where columns are chosen.")
    raise Gap(
        f"{node.function}() is not ported. Use summarise(), rowMeans(), or split() and map()."
    )
