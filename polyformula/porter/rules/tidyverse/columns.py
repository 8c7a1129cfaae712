"""Arguments that speak of columns: selections, expressions, and purrr's functions."""

import ast
from dataclasses import replace

from polyformula.calls.registry import find_function
from polyformula.functions.tidyverse.selection import HELPERS
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.masks import (
    as_double,
    frames_in_hand,
    names_within,
    of_frame,
    outside,
    ready,
)
from polyformula.porter.rules.pipes import DOT, with_hole
from polyformula.porter.rules.variables import function_value, is_set_later
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    function_name,
    is_call,
    keyed,
    literal_name,
    one_line,
    target_of,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import BEFORE_OWN_CALL, VALUE_RULES, Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, walk

Given = list[tuple[str | None, Node]]  # arguments, each with its keyword

_OPERATORS = ("c", "vars", "(", "-", "!", ":", "&", "|")
_CHOOSING = ("across", "pick", "if_any", "if_all", "c_across")  # these read their own arguments
_NAME_COLUMNS = ("data.frame", "cbind", "table")


def column_name(node: Node) -> str | None:
    """Of `x`, `"x"`, `.data$x` or `.data[["x"]]`."""
    key = named_by(node)
    return literal_name(node) or (key.value if isinstance(key, String) else None)


def named_by(node: Node) -> Node | None:
    """What holds the column's name in `.data[[x]]`, `{{ x }}`, `!!sym(x)` and their like."""
    match node:
        case Call("$", (Name(".data"), name)):
            return String(str(literal_name(name)))
        case (
            Call("[[", (Name(".data"), name))
            | Call("{", (Call("{", (Name() as name,)),))
            | Call("!", (Call("!", (Call("sym" | "as.name" | "as.symbol", (name,)),)),))
            | Call("get", (name,))
        ):
            return name
    return None


def frame_in_hand(t: Translator, user: str) -> ast.expr:
    if not (frames := frames_in_hand(t)):
        raise Gap(f"{user} works only within dplyr's verbs.")
    return frames[0]


@rule("`column")
def column_named(t: Translator, node: Call) -> Py:
    return Py(ast.Subscript(frame_in_hand(t, "This"), outside(t, node.arguments[0])))


@rule("`outside")
def variable(t: Translator, node: Call) -> Py:
    return Py(outside(t, node.arguments[0]))


def computation(t: Translator, node: Node) -> ast.expr:
    if node == Call("n", ()) and "n" not in t.own_functions:
        return ast.Attribute(py.name("r"), "n")
    return of_frame(t, _spelt_out(node))


def _spelt_out(node: Node) -> Node:
    """With what R finds among the columns unasked: a model's data, and columns by their names."""
    if name := named_by(node):
        return Call("`column", (name,))
    match node:
        case Call("$", (Name(".env"), name)) | Call("!", (Call("!", (Name() as name,)),)):
            return Call("`outside", (name,))
        case Call("!", (Call("!", _),)):
            raise Gap("!! is ported only before a variable or sym(). Use .data[[name]].")
        case Call("%>%" | "|>", (source, stage)):
            return replace(node, arguments=(_spelt_out(source), stage))
    if not isinstance(node, Call) or node.function in _CHOOSING:
        return node
    given = [(k, Name("TRUE") if (k, x) == ("na.rm", Name("T")) else x) for k, x in keyed(node)]
    function = find_function(node.function) if any(is_call(x, "~") for _, x in given) else None
    takes_data = function and "data" in function.signature.parameters
    if function and takes_data and ".tidyverse." not in function.body.__module__:
        is_given = "data" in (owner.name for owner in matched(function, node))
        given += [] if is_given else [("data", Call("pick", (), package="dplyr"))]
    if node.function in _NAME_COLUMNS:
        given = [(key or (x.name if isinstance(x, Name) else None), x) for key, x in given]
    return with_arguments(node, [(key, _spelt_out(x)) for key, x in given])


def literal_names(t: Translator, node: Node) -> list[str] | None:
    """The columns that a selection lists, if it only lists them."""
    if is_call(node, "c", "vars") and not node.keywords:
        parts = [literal_names(t, x) for x in node.arguments]
        return [name for part in parts for name in part or ()] if all(parts) else None
    name = None if _may_be_variable(t, node) else column_name(node)
    return [name] if name else None


def _may_be_variable(t: Translator, node: Node) -> bool:
    known = isinstance(node, Name) and node.name not in t.own_functions and t.scope.find(node.name)
    return bool(known and not known.lost_at and not is_set_later(t, node.name))  # type: ignore[union-attr]


def selection(t: Translator, given: Given) -> ast.expr:
    """A name, a list of them or, if it takes the data to tell, R's source in quotes."""
    whole = with_arguments(Call("c", ()), given)
    node = given[0][1] if len(given) == 1 and not given[0][0] else whole
    if names := literal_names(t, node):
        return py.list_of(map(py.constant, names)) if names[1:] else py.constant(names[0])
    if name := named_by(node):
        return outside(t, name)
    variables: dict[str, ast.expr] = {}

    def passed(node: Node, value: ast.expr | None = None) -> Node:
        if isinstance(node, Number | String):
            return node
        name = node.name if isinstance(node, Name) else f"value{len(variables) + 1}"
        variables[name] = value or outside(t, node)
        return Name(name)

    def checked(node: Node) -> Node:
        if not isinstance(node, Call):
            return passed(node) if _may_be_variable(t, node) else node
        if node.function in _OPERATORS and not named_by(node):
            if is_call(node, "!") and is_call(node.arguments[0], "!"):
                raise Gap("!! is not ported in a selection. Use all_of().")
            return replace(node, arguments=tuple(map(checked, node.arguments)))
        if node.function == "where":
            (test,) = node.arguments
            if isinstance(test, Name) and find_function(test.name) and not t.scope.find(test.name):
                return node
            return Call("where", (passed(test, function_of(t, test).node),))
        if node.function in HELPERS:
            return replace(node, arguments=tuple(map(passed, node.arguments)), package=None)
        return Call("all_of", (passed(named_by(node) or node),))

    source = one_line(checked(whole))[2:-1]
    return py.of_r("selection", py.constant(source), *[py.dict_of(variables)] * bool(variables))


def function_of(t: Translator, node: Node) -> Py:
    """A function by its name, or as purrr writes one: `~ mean(.x)`."""
    name = None if isinstance(node, String) else function_name(node)
    if name and name not in t.own_functions:
        if name in VALUE_RULES and name.isidentifier() and not find_function(name):
            node = Call("~", (Call(name, (Name(".x"),)),))
        elif not t.scope.find(name) and (found := function_value(t, node)):
            return found
    if is_call(node, "~"):
        body = with_hole(node.arguments[-1], DOT, Name(".x"), [])
        for old, new in (("..1", ".x"), ("..2", ".y")):
            body = with_hole(body, Name(old), Name(new), [])
        names = [".x", ".y", "..3", "..4"]
        while names[1:] and names[-1] not in names_within(body):
            names.pop()
        node = Call("function", (*[Empty()] * len(names), body), (*names, None))
    if not is_call(node, "function"):
        return Py(outside(t, node))
    return Py(as_double(t.value(_spelt_out(node) if frames_in_hand(t) else node).node))


def functions_of(t: Translator, node: Node, is_scoped: bool) -> ast.expr:
    """One function, or a dict of them by the names that their results get."""
    listed = ("list", "c", "lst", "funs")
    if not is_call(node, *listed) or isinstance(node.arguments[0], String | Number):
        return function_of(t, node).node
    functions = {}
    for k, (key, x) in enumerate(keyed(node), 1):
        own = literal_name(x) or getattr(x, "function", "")
        label = key or (own if node.function in ("lst", "funs") else f"{'fn' * is_scoped}{k}")
        is_written = node.function == "funs" and isinstance(x, Call)
        functions[label] = function_of(t, Call("~", (x,)) if is_written else x).node
    is_one = is_scoped and len(functions) == 1 and not node.keywords
    return functions.popitem()[1] if is_one else py.dict_of(functions)


def with_embraced(t: Translator, node: Call) -> Call:
    """An argument that the script's function puts in `{{ }}` becomes a name or a `lambda d:`."""
    assignments = (x for x in walk(t.script) if is_call(x, "<-"))
    sources = (x.arguments[1] for x in assignments if target_of(x) == node.function)
    own = next((x for x in sources if is_call(x, "function")), Call("function", ()))
    embraced = {literal_name(named_by(x)) for x in walk(own) if is_call(x, "{")} - {None}
    if not embraced:
        return node
    free = iter([key for key in own.keywords if key not in node.keywords or not key])
    given = [(key, x, (key or next(free, None)) in embraced) for key, x in keyed(node)]
    return with_arguments(node, [(key, _embraced(t, x) if is_in else x) for key, x, is_in in given])


def _embraced(t: Translator, node: Node) -> Node:
    if isinstance(node, Name):
        return String(node.name)
    if named_by(node) or any(is_call(x, *HELPERS) for x in walk(node)) or is_call(node, "c", ":"):
        return ready(selection(t, [(None, node)]))
    return ready(computation(t, Call("(", (node,))))


@rule(*HELPERS, "vars", ":=")
def out_of_place(t: Translator, node: Call) -> Py:
    raise Gap(f"{node.function}() is ported only where columns are chosen or named.")


BEFORE_OWN_CALL.append(with_embraced)
