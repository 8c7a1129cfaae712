"""Calls of the tidyverse's functions. Their annotations say how R reads each argument."""

import ast
from inspect import Parameter

from polyformula.calls.arguments import FrameLike
from polyformula.calls.function import FUNCTIONS, RFunction
from polyformula.calls.registry import load_folder
from polyformula.errors import PolyformulaError
from polyformula.functions.tidyverse.groups import Computation, Group, Grouped, Key
from polyformula.functions.tidyverse.making import NewColumn
from polyformula.functions.tidyverse.mapping import Mapper
from polyformula.functions.tidyverse.selection import NewName, Selection
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.masks import frames_in_hand, outside, ready
from polyformula.porter.rules.tidyverse.columns import (
    Given,
    column_name,
    computation,
    frame_in_hand,
    functions_of,
    literal_names,
    named_by,
    selection,
)
from polyformula.porter.rules.tidyverse.forms import RESPELT, glued
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    line_of,
    literal_name,
    mentioned,
    one_line,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, walk

_READINGS = (Computation, Key, NewColumn, Selection, NewName, Mapper, Group, Grouped, FrameLike)
_OF_PIPE = ("self", "func")
load_folder("functions.tidyverse")


def _reading(parameter: Parameter) -> object:
    given = (parameter.annotation, *getattr(parameter.annotation, "__metadata__", ()))
    return next((x for x in _READINGS if any(y in (x, x | None, x | int) for y in given)), None)


def _is_verb(function: RFunction) -> bool:
    is_ours = ".tidyverse." in function.body.__module__ and function.package != "polyformula"
    return is_ours and any(map(_reading, function.signature.parameters.values()))


@rule(*(name.rpartition("::")[2] for name, x in FUNCTIONS.items() if _is_verb(x)))
def verb(t: Translator, node: Call) -> Py:
    function = t.meant(node.function, node.package)
    if getattr(function, "name", "") == "MASS::select" and node.arguments[1:]:
        raise Gap("This is MASS::select(). If dplyr's is meant, write dplyr::select().")
    if not (isinstance(function, RFunction) and _is_verb(function)):
        return t.call(node)
    parameters = function.signature.parameters
    undotted: dict[str | None, str] = {f".{name}": name for name in parameters}
    given = [(undotted.get(key, key), x) for key, x in keyed(node) if x != Empty()]
    first = _reading(next(iter(parameters.values())))
    if first is Group:
        given.insert(0, (None, ready(frame_in_hand(t, f"{node.function}()"))))
    given = RESPELT.get(node.function, list)(given)
    owners = matched(function, with_arguments(node, given))
    value = t.call(with_arguments(node, _arguments(t, function, given, owners)))
    source = node.arguments[0].span if node.arguments else None
    is_piped = source and node.span and source.start < node.span.start
    is_stage = is_piped and first in (Grouped, FrameLike)
    return value._replace(node=_chained(value.node)) if is_stage else value


def _chained(node: ast.expr) -> ast.expr:
    """A stage of a pipeline as pandas' `pipe`, unless that would take one of its arguments."""
    match node:
        case ast.Call(function, [data, *rest], named) if all(x.arg not in _OF_PIPE for x in named):
            return ast.Call(ast.Attribute(data, "pipe"), [function, *rest], named)
    return node


def _arguments(t: Translator, function: RFunction, given: Given, owners: list[Parameter]) -> Given:
    found: Given = []
    dots = [pair for pair, owner in zip(given, owners) if owner.kind == owner.VAR_POSITIONAL]
    for place, ((key, node), owner) in enumerate(zip(given, owners)):
        reading, is_dots = _reading(owner), owner.kind == owner.VAR_POSITIONAL
        if node == Name("...") and reading:
            raise Gap(f"`...` is not ported within {function.name}(). Embrace each column.")
        if reading is Selection and is_dots and not _are_single(t, dots):
            found += [(None, ready(selection(t, dots)))] * (given[place] is dots[0])
        elif is_call(node, ":="):
            value = _argument(t, function, reading, node.arguments[1], given[:place])
            named = py.of_r("named", _name(t, node.arguments[0]), t.value(value).node)
            found.append((None, ready(named)))
        elif owner.annotation == Selection | int and one_line(node).lstrip("-").isdigit():
            found.append((key, node))
        else:
            if function.labelled and is_dots and not key:
                key = _label(t, reading, node)
            try:
                found.append((key, _argument(t, function, reading, node, given[:place])))
            except PolyformulaError as gap:
                if not (key and node.span and function.name in ("mutate", "transmute")):
                    raise
                t.leave(node, str(gap))  # it costs this column only
                found.append((key, ready(py.of_r("not_ported", py.constant(line_of(node))))))
    return found


def _are_single(t: Translator, given: Given) -> bool:
    """Whether each part of a selection is one column, so that they can be given one by one."""
    parts = (x.arguments[1] if is_call(x, ":=") else x for _, x in given)
    return all(named_by(x) or len(literal_names(t, x) or ()) == 1 for x in parts)


def _argument(
    t: Translator, function: RFunction, reading: object, node: Node, earlier: Given
) -> Node:
    if node == Name("NULL") or is_call(node, "`ready"):
        return node
    if reading is Selection:
        return ready(selection(t, [(None, node)]))
    if reading is Mapper:
        return ready(functions_of(t, node, function.name == "across" and "scoped" in dict(earlier)))
    if reading is NewName or (reading is Key and isinstance(node, Name)):
        return String(name) if (name := literal_name(node)) else node
    if reading is Key and (holder := named_by(node)):
        return ready(outside(t, holder))
    if reading is NewColumn and isinstance(node, Number) and not node.integer:
        return ready(py.constant(node.value))
    if reading is NewColumn and not mentioned(node) & {k or literal_name(x) for k, x in earlier}:
        return node
    if reading is Key and isinstance(node, String | Number):
        node = Call("(", (node,))  # a constant, and no column's name
    return ready(computation(t, node)) if reading in (Computation, Key, NewColumn) else node


def _label(t: Translator, reading: object, node: Node) -> str | None:
    """R names a column after its expression."""
    is_column = isinstance(node, Name) or named_by(node)
    has_names = reading in (Selection, Mapper) or is_call(node, "across", "pick")
    if has_names or (reading is Key and is_column):
        return None
    if reading is NewColumn and isinstance(node, Name) and t.names[node.name] == node.name:
        return node.name if frames_in_hand(t) else None  # it may be a frame, which needs no name
    maker = t.meant(node.function, node.package) if isinstance(node, Call) else None
    if isinstance(maker, RFunction) and maker.package == "broom":
        return None
    if any(named_by(x) and not is_call(x, "$", "[[", "get") for x in walk(node)):
        raise Gap("Give this column a name.")
    return column_name(node) or one_line(node)


def _name(t: Translator, node: Node) -> ast.expr:
    """The left side of `:=`."""
    if isinstance(node, String):
        template = node.value.replace("{{", "{").replace("}}", "}")
        return glued(t, Call("`glue", (String(template),))).node
    while is_call(node, "!") and not named_by(node):
        node = node.arguments[0]
    return outside(t, named_by(node) or node)
