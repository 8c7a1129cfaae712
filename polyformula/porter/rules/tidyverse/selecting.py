"""The verbs that choose, rename and move columns."""

import ast

from polyformula.functions.tidyverse.selection import is_negative
from polyformula.porter.rules.arguments import by_parameter
from polyformula.porter.rules.tidyverse.columns import (
    column_name,
    literal_names,
    selection,
    strings,
)
from polyformula.porter.rules.tidyverse.pipeline import Given, Pipeline
from polyformula.porter.rules.tidyverse.verbs import EVERYTHING, listing, taken, verb
from polyformula.porter.rules.variables import column_of_frame
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN
from polyformula.porter.translation.names import is_call, literal_name, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number


def _without(first: Node, second: Node) -> Call:
    return Call("&", (first, Call("!", (second,))))


@verb("select")
def select(p: Pipeline, _: str, given: Given) -> None:
    nodes, groups = [x for _, x in given], p.groups
    renamed: Given = [(key, x) for key, x in given if key]
    is_dropping = nodes and all(is_negative(x) and x.function == "-" for x in nodes)  # type: ignore[union-attr]
    dropped = literal_names(p.t, [x.arguments[0] for x in nodes], p.kind) if is_dropping else None  # type: ignore[union-attr]
    if (names := literal_names(p.t, nodes, p.kind)) is not None:
        p.index(strings(names := [*(x for x in groups if x not in names), *names]))
        p.keep(names)
    elif dropped and not {*dropped} & {*groups}:
        p.call("drop", columns=strings(dropped))
        p.keep([x for x in p.kind.columns if x not in dropped], p.kind.is_closed)
    else:
        if groups and EVERYTHING not in nodes:
            nodes = [_without(listing(*map(Name, groups)), listing(*nodes)), listing(*nodes)]
        p.index(selection(p.t, nodes, p.kind).node)
        if EVERYTHING not in nodes or any(map(is_negative, nodes)):
            p.keep([*groups, *(x for x in p.kind.columns if Name(x) in nodes)], False)
    if renamed:
        rename(p, "rename", renamed)


@verb("rename")
def rename(p: Pipeline, _: str, given: Given) -> None:
    if not all(key for key, _ in given):
        raise Gap("rename() is ported only as new = old.")
    if all(isinstance(x, Number) for _, x in given) and not p.groups:
        data, names = p.t.held(p.result(), "data").node, strings([str(key) for key, _ in given])
        places = py.list_of(p.t.plain(x) for _, x in given)
        every = py.of_r("replace", py.of_r("names", data), places, names)
        p.node, p.ending = py.of_r("setNames", data, every), None
        p.keep([], False)
        return
    new = {column_name(x) or p.names([x])[0]: str(key) for key, x in given}
    check = {} if new.keys() <= p.kind.columns.keys() else {"errors": py.constant("raise")}
    p.call("rename", columns=py.dict_of({k: py.constant(x) for k, x in new.items()}), **check)
    columns = {
        new.get(name, name): p.kind.columns.get(name, UNKNOWN) for name in [*p.kind.columns, *new]
    }
    p.update(columns=columns, groups=p.kind.groups and tuple(new.get(x, x) for x in p.groups))


@verb("relocate")
def relocate(p: Pipeline, _: str, given: Given) -> None:
    before, after = taken(given, ".before"), taken(given, ".after")
    if any(key for key, _ in given):
        raise Gap("relocate() does not rename here. Use rename().")
    moved, first = listing(*(x for _, x in given)), list[Node]()
    if mark := before or after:
        if not (literal_name(mark) or isinstance(mark, Number) or is_call(mark, "last_col")):
            raise Gap(".before and .after are ported only as one column.")
        first = [_without(Call(":", (Number(1.0), mark)), listing(moved, *[mark] * bool(before)))]
    p.index(selection(p.t, [*first, moved, EVERYTHING], p.kind).node)


@verb("pull")
def pull(p: Pipeline, name: str, given: Given) -> Py:
    node = by_parameter(with_arguments(Call(name, ()), given), "var").get("var", parse("-1"))
    if names := literal_names(p.t, [node], p.kind):
        return column_of_frame(p.t, Py(p.node, p.kind), names[0])
    if is_negative(node) and isinstance(last := node.arguments[0], Number):  # type: ignore[union-attr]
        place = -int(last.value)
    else:
        p.index(selection(p.t, [node], p.kind).node)
        place = 0
    p.index(ast.Tuple([ast.Slice(), py.constant(place)]), "iloc")
    return Py(p.node, p.kind.column(""))
