"""The verbs that group a frame and compute columns."""

import ast
from dataclasses import replace

from polyformula.porter.rules.tidyverse.columns import call_of, column_name, in_columns
from polyformula.porter.rules.tidyverse.pipeline import Given, Pipeline
from polyformula.porter.rules.tidyverse.selecting import relocate, select
from polyformula.porter.rules.tidyverse.verbs import (
    EVERYTHING,
    SIZE,
    TRUE,
    flag,
    listing,
    taken,
    text_of,
    verb,
)
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, Kind
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    literal_name,
    one_line,
    with_arguments,
)
from polyformula.porter.translation.scopes import Gap
from polyformula.syntax.tree import Call, Name, Node, String, variable_names

_NO_KEYWORDS = {"", "self", "func", "obj", "engine"}  # pandas has parameters of these names
_AGGREGATES = {"sd": "std", **{x: x for x in ("mean", "median", "var", "sum", "min", "max")}}


def named_columns(given: Given) -> list[tuple[str, Node]]:
    """R names a column after its expression, unless that gives a whole frame."""
    for key in dict(given).keys() & {".drop", ".keep", ".preserve", ".locale"}:
        raise Gap(f"The argument `{key}` is not ported.")
    own = ["" if is_call(x, "across", "pick") else column_name(x) or one_line(x) for _, x in given]
    return [(key or name, x) for (key, x), name in zip(given, own)]


def _pipe_columns(p: Pipeline, function: str, columns: list[tuple[str, ast.expr]]) -> None:
    names = [name for name, _ in columns]
    odd = (k + 1 for k, x in enumerate(names) if x in _NO_KEYWORDS or x in names[k + 1 :])
    start = max(odd, default=0)
    leading = [py.of_r("named", py.constant(k), x) if k else x for k, x in columns[:start]]
    p.pipe(function, *leading, **dict(columns[start:]))


def learn(p: Pipeline, name: str, kind: Kind) -> None:
    """Note what is known of a new column. Of those that `across` makes, nothing is."""
    columns = {key: x if name else UNKNOWN for key, x in p.kind.columns.items() if key != name}
    if name and kind.shape != "null":
        columns[name] = Kind(element=kind.element, is_complete=kind.is_complete)
    p.update(columns=columns, is_closed=p.kind.is_closed and bool(name))


def _computed(p: Pipeline, name: str, node: Node, rows: object) -> tuple[str, ast.expr, Kind]:
    """A frame that is given no name brings its own columns."""
    compute, kind = in_columns(p.t, node, replace(p.kind, rows=rows))
    name = "" if kind.shape == "frame" and name == one_line(node) else name
    learn(p, name, kind)
    return name, compute.node, kind


@verb("mutate", "transmute")
def mutate(p: Pipeline, function: str, given: Given) -> None:
    place: Given = [(key, x) for key in (".before", ".after") if (x := taken(given, key))]
    named, columns, is_plain = named_columns(given), [], not p.groups
    before = p.kind
    p.split()
    for name, node in named:
        name, compute, kind = _computed(p, name, node, p.kind.rows)
        is_plain &= kind.shape == "scalar" or (kind.shape == "vector" and kind.rows == p.kind.rows)
        columns.append((name, compute))
    names = [name for name, _ in columns]
    if is_plain and len({*names} - _NO_KEYWORDS) == len(names):
        p.call("assign", **dict(columns))
    else:
        _pipe_columns(p, "mutate", columns)
    p.update(rows=before.rows)
    if function == "transmute" or place:
        if "" in names or (place and not before.is_closed):
            raise Gap(
                "Which columns are new is not known. Use mutate(), then select() or relocate()."
            )
        made: Given = [(None, Name(x)) for x in names if x in p.kind.columns]
        new = [pair for pair in made if literal_name(pair[1]) not in before.columns]
        relocate(p, "", new + place) if place else select(p, "", made)


@verb("summarise", "summarize")
def summarise(p: Pipeline, function: str, given: Given) -> None:
    keys, kept = p.groups, text_of(taken(given, ".groups"), "drop_last")
    remaining = {"drop": (), "drop_last": keys[:-1], "keep": keys}.get(kept)
    if remaining is None:
        raise Gap(f'.groups = "{kept}" is not ported.')
    named, made = named_columns(given), list[str]()
    plain = {name: _aggregate(p, node, [*dict(named[:k])]) for k, (name, node) in enumerate(named)}
    if keys and plain and all(plain.values()) and not plain.keys() & {*keys, *_NO_KEYWORDS}:
        p.split(as_index=False)
        p.call("agg", **{k: ast.Tuple(list(map(py.constant, x or ()))) for k, x in plain.items()})
        for name, node in named:
            learn(p, name, Kind(element="number", is_complete=node == SIZE))
        p.ending = "renumber"
    else:
        p.split()
        columns = []
        for name, node in named:
            # A summary has one value, so beside a column of the data R's recycling is needed.
            used = {*variable_names(node)}
            is_mixed = "" in made or bool(used & {*made} and used - {*made})
            name, compute, _ = _computed(p, name, node, None if is_mixed else object())
            columns.append((name, compute))
            made.append(name)
        _pipe_columns(p, "summarise", columns)
        p.ending = None
    p.keep([*keys, *filter(None, made or plain)], "" not in made)
    p.update(rows=object(), groups=() if p.by else remaining)


def _aggregate(p: Pipeline, node: Node, earlier: list[str]) -> tuple[str, str] | None:
    """pandas' own summaries skip missing values, so they serve only where there are none."""
    if node == SIZE and p.groups:
        return p.groups[0], "size"
    if not is_call(node, *_AGGREGATES) or node.function in p.t.own_functions:
        return None
    given = [x for key, x in keyed(node) if key != "na.rm"]
    name = given[0].name if len(given) == 1 and isinstance(given[0], Name) else ""
    kind = p.kind.columns.get(name, UNKNOWN)
    is_plain = kind.is_number and kind.is_complete and name not in (*earlier, *p.groups)
    return (name, _AGGREGATES[node.function]) if is_plain else None


def key_columns(p: Pipeline, given: Given) -> list[str]:
    """Columns by name. Those given as expressions are computed first, for the whole frame."""
    names, by, p.by = list[str](), p.by, ()
    for (key, node), (name, _) in zip(given, named_columns(given)):
        if key or (name and not column_name(node)) or isinstance(node, String):
            mutate(p, "mutate", [(key or one_line(node), node)])
            name = key or one_line(node)
        names += [name] if name else p.names([node])
    p.by = by
    p.keep([*p.kind.columns, *names], p.kind.is_closed)
    return list(dict.fromkeys(names))


@verb("group_by", "ungroup", "as_tibble", "as.tibble", "tbl_df")
def group_by(p: Pipeline, function: str, given: Given) -> None:
    if function == "ungroup":
        left = p.names([x for _, x in given])
        p.update(groups=tuple(x for x in p.groups if x not in left) if given else ())
        return
    if function != "group_by" and given:
        p.node, p.ending = p.result().node, None
        p.run("as_tibble", given)
        p.keep([], False)
    earlier = p.groups if function == "group_by" and flag(given, ".add") else ()
    keys = key_columns(p, given) if function == "group_by" else []
    p.ending = p.ending if p.kind.is_tibble else "as_tibble"
    p.update(groups=tuple(dict.fromkeys([*earlier, *keys])), is_tibble=True)


_SCOPED = ("mutate", "summarise", "summarize", "select")


@verb(*(f"{action}_{scope}" for action in _SCOPED for scope in ("if", "at", "all")))
def scoped(p: Pipeline, function: str, given: Given) -> None:
    """The forms that `across` has replaced."""
    action, _, scope = function.partition("_")
    wanted: Node = EVERYTHING
    if scope != "all":
        wanted = taken(given, ".vars") or taken(given, ".predicate") or given.pop(0)[1]
        helper = "where" if scope == "if" else "all_of"
        wanted = listing(*wanted.arguments) if is_call(wanted, "vars") else call_of(helper, wanted)
    if action == "select" and not given:
        select(p, "", [(None, wanted)])
        return
    if action == "select" or not given:
        raise Gap(f"This form of {function}() is not ported. Use across() or rename().")
    rest: Given = [(None, taken(given, ".funs") or given.pop(0)[1]), *given, ("scoped", TRUE[0])]
    across = with_arguments(Call("across", ()), [(None, wanted), *rest])
    (mutate if action == "mutate" else summarise)(p, "", [(None, across)])
