"""The verbs that choose, sort and count rows."""

from functools import reduce

from polyformula.functions.tidyverse.selection import is_negative
from polyformula.porter.rules.arguments import by_parameter
from polyformula.porter.rules.operators import mask
from polyformula.porter.rules.tidyverse.columns import (
    column_name,
    in_columns,
    literal_names,
    strings,
)
from polyformula.porter.rules.tidyverse.computing import (
    key_columns,
    mutate,
    named_columns,
    summarise,
)
from polyformula.porter.rules.tidyverse.pipeline import Given, Pipeline
from polyformula.porter.rules.tidyverse.verbs import SIZE, TRUE, flag, listing, taken, text_of, verb
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import is_call, with_arguments
from polyformula.porter.translation.scopes import Gap
from polyformula.syntax.tree import Call, Name, Number, String


@verb("filter")
def filter_rows(p: Pipeline, _: str, given: Given) -> None:
    if any(key for key, _ in given):
        raise Gap("filter() takes conditions without names. Was == meant?")
    both = reduce(lambda a, b: Call("&", (a, b)), [x for _, x in given] or TRUE[:1])
    p.split()
    test, kind = in_columns(p.t, both, p.kind, mask)
    is_plain = not p.groups and (kind.shape, kind.element, kind.rows) == (
        "vector",
        "logical",
        p.kind.rows,
    )
    p.index(test.node, "loc") if is_plain else p.pipe("filter", test.node)
    p.moved(is_renumbered=not is_plain)


@verb("arrange")
def arrange(p: Pipeline, _: str, given: Given) -> None:
    """pandas' stable sort is dplyr's: text by code point, and missing values last either way."""
    keys = dict.fromkeys(p.groups if flag(given, ".by_group") else (), True)
    computed: Given = []
    for name, node in named_columns(given):
        is_down = is_call(node, "desc") or (is_negative(node) and is_call(node, "-"))
        node = node.arguments[0] if is_down else node  # type: ignore[union-attr]
        is_column = column_name(node) and not isinstance(node, String)
        if name and not (
            is_column and (column_name(node) in p.kind.columns or not p.kind.is_closed)
        ):
            computed.append((f"_key{len(computed) + 1}", node))
            node = Name(str(computed[-1][0]))
        for key in [str(column_name(node))] if name else p.names([node]):
            keys.setdefault(key, not is_down)
    columns, p.by = p.kind.columns, ()
    if computed:
        mutate(p, "", computed)
    ups = [py.constant(x) for x in keys.values()]
    named = {} if all(keys.values()) else {"ascending": py.list_of(ups) if ups[1:] else ups[0]}
    by = py.constant(*keys) if len(keys) == 1 else strings(list(keys))
    p.call("sort_values", by, **named, kind=py.constant("stable"))
    if computed:
        p.call("drop", columns=strings([str(key) for key, _ in computed]))
    p.update(columns=columns)
    p.moved()


@verb("distinct")
def distinct(p: Pipeline, _: str, given: Given) -> None:
    keeps_all = flag(given, ".keep_all")
    names = key_columns(p, given)
    names = [*(x for x in p.groups if x not in names), *names] if names else []
    if names and not keeps_all:
        p.index(strings(names))
        p.keep(names)
    p.call("drop_duplicates", *[strings(names)] * bool(names and keeps_all))
    p.moved()


@verb("drop_na")
def drop_na(p: Pipeline, _: str, given: Given) -> None:
    if (names := literal_names(p.t, [x for _, x in given], p.kind)) is None:
        test = Call("complete.cases", (Call("pick", tuple(x for _, x in given)),))
        p.by = ()
        filter_rows(p, "", [(None, test)])
        return
    p.call("dropna", **({"subset": strings(names)} if names else {}))
    p.moved()


@verb("slice", "slice_head", "slice_tail", "slice_min", "slice_max", "slice_sample")
def slice_rows(p: Pipeline, function: str, given: Given) -> None:
    if function == "slice":
        given = [(None, given[0][1] if len(given) == 1 else listing(*(x for _, x in given)))]
    p.run(function, given, is_grouped=True)


@verb("sample_n", "sample_frac", "top_n")
def older_slices(p: Pipeline, function: str, given: Given) -> None:
    names = ("n", "wt") if function == "top_n" else ("size", "replace", "weight")
    found = by_parameter(with_arguments(Call(function, ()), given), *names)
    size = found.pop(names[0], Number(1.0))
    if function != "top_n":
        size = Call("round", (Call("*", (SIZE, size)),)) if function == "sample_frac" else size
        rest: Given = [(key.replace("weight", "weight_by"), x) for key, x in found.items()]
        p.run("slice_sample", [("n", size), *rest], is_grouped=True)
        return
    values = found.get("wt") or Call("[[", (Call("pick", (Call("last_col", ()),)), Number(1.0)))
    if is_negative(size):
        size = size.arguments[0]  # type: ignore[union-attr]
    elif isinstance(size, Number):
        values = Call("desc", (values,), package="dplyr")
    else:
        raise Gap("top_n() is ported only with a number written out. Use slice_max().")
    filter_rows(p, "", [(None, Call("<=", (Call("min_rank", (values,)), size)))])


@verb("count", "tally", "add_count")
def count(p: Pipeline, function: str, given: Given) -> None:
    weight, is_sorted, name = taken(given, "wt"), flag(given, "sort"), taken(given, "name")
    if function == "tally" and given:
        weight = given.pop(0)[1]
    before = p.groups
    p.update(groups=tuple(dict.fromkeys([*before, *key_columns(p, given)])))
    used = p.kind.columns if function == "add_count" else p.groups
    label = text_of(name, next(x for x in ("n" * k for k in range(1, 99)) if x not in used))
    total = Call("sum", (weight, TRUE[0]), (None, "na.rm")) if weight else SIZE
    (mutate if function == "add_count" else summarise)(p, "", [(label, total)])
    if function != "tally":
        p.update(groups=before)
    if function == "add_count":
        p.ending = "as_tibble"
    if is_sorted:
        arrange(p, "", [(None, Call("desc", (Name(label),)))])
