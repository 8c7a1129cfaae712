"""The verbs that make, join, reshape and show whole frames."""

from dataclasses import replace

from polyformula.calls.registry import required_function
from polyformula.porter.rules.arguments import arguments_for, by_parameter
from polyformula.porter.rules.calls import any_call, our_call
from polyformula.porter.rules.tidyverse.columns import call_of
from polyformula.porter.rules.tidyverse.computing import group_by, learn, mutate
from polyformula.porter.rules.tidyverse.pipeline import Given, Pipeline
from polyformula.porter.rules.tidyverse.selecting import relocate
from polyformula.porter.rules.tidyverse.vectors import by_row
from polyformula.porter.rules.tidyverse.verbs import FALSE, listing, taken, text_of, verb
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, Kind, frame
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    literal_name,
    mentioned,
    one_line,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, String, walk


@verb(*(f"{how}_join" for how in ("inner", "left", "right", "full", "semi", "anti")))
def join(p: Pipeline, function: str, given: Given) -> None:
    taken(given, "relationship")  # it only silences a warning
    p.run(function, [(key, _join_keys(x) if is_call(x, "join_by") else x) for key, x in given])
    if not function.startswith(("semi", "anti")):
        p.update(columns=dict.fromkeys(p.kind.columns, UNKNOWN), is_closed=False)
        p.ending = None


def _join_keys(node: Call) -> Call:
    sides = [
        [*map(literal_name, x.arguments if is_call(x, "==") else (x, x))] for x in node.arguments
    ]
    if not all(map(all, sides)):
        raise Gap("join_by() is ported only with names and ==.")
    return with_arguments(listing(), [(a if a != b else None, String(str(b))) for a, b in sides])


@verb("pivot_longer", "pivot_wider", "gather", "spread")
def pivot(p: Pipeline, function: str, given: Given) -> None:
    if function == "gather":
        names = [taken(given, key) for key in ("key", "value")]
        settings: Given = [(key, x) for key, x in given if key]
        rest = [x for key, x in given if not key]
        names = [x or (rest.pop(0) if rest else String(k)) for x, k in zip(names, ("key", "value"))]
        given = [(None, String(literal_name(x) or text_of(x))) for x in names]
        given += [(None, listing(*rest))] * bool(rest) + settings
    if function in ("pivot_wider", "spread") and p.kind.groups:
        used = {literal_name(y) for key, x in given if key != "id_cols" for y in walk(x)}
        p.update(groups=tuple(x for x in p.groups if x not in used))
    p.run(function, given)
    is_long = function in ("pivot_longer", "gather")
    made = [
        x.value
        for key, x in given
        if isinstance(x, String) and key in (None, "names_to", "values_to")
    ]
    p.update(columns=dict.fromkeys(made if is_long else [], UNKNOWN), is_closed=False)
    p.update(is_tibble=p.kind.is_tibble or function.startswith("pivot"))
    p.ending = "as_tibble" if p.kind.is_tibble and "na.rm" in dict(given) else None


@verb("rownames_to_column", "column_to_rownames", "rowid_to_column")
def row_names(p: Pipeline, function: str, given: Given) -> None:
    name = text_of(given[0][1] if given else None, "rowid" if "rowid" in function else "rowname")
    p.node, p.ending, p.by = p.result().node, None, ()
    if function == "rownames_to_column":
        p.pipe("as_tibble", rownames=py.constant(name))
        learn(p, name, Kind(element="text", is_complete=True))
    elif function == "rowid_to_column":
        mutate(p, "", [(name, Call("row_number", ()))])
        relocate(p, "", [(None, Name(name))])
        p.ending = "as_tibble"
    else:
        mutate(p, "", [(name, Call("as.character", (Name(name),)))])
        p.call("set_index", py.constant(name))
        p.call("rename_axis", py.constant(None))
        p.update(is_tibble=False, groups=())
        p.keep([x for x in p.kind.columns if x != name], p.kind.is_closed)
    p.update(rows=object())


@verb("glimpse")
def glimpse(p: Pipeline, _: str, given: Given) -> Py:
    data = p.result()
    p.split()
    width = [p.t.plain(x) for _, x in given]
    return Py(py.of_r("glimpse", p.node, *width), replace(data.kind, groups=p.kind.groups), False)


@rule("replace_na")
def replace_na(t: Translator, node: Call) -> Py:
    given = by_parameter(node, "data", "replace")
    if not is_call(values := given.get("replace"), "list"):
        return by_row(t, node)
    p = Pipeline(t, given.get("data", Empty()))
    p.by = ()
    mutate(p, "", [(key, Call("replace_na", (Name(str(key)), x))) for key, x in keyed(values)])
    return p.result()


@rule("bind_rows", "bind_cols")
def bind(t: Translator, node: Call) -> Py:
    """The result is of the first frame's class, groups and all."""
    given = arguments_for(t, required_function(node.function), node)
    first = given.kinds[0] if given.kinds else UNKNOWN
    made = py.of_r(node.function, *given.positional)
    made.keywords = given.named
    kind = frame(is_tibble=first.is_tibble, groups=first.groups)
    return Py(py.of_r("as_tibble", made) if first.is_tibble else made, kind)


@rule("tibble", "data_frame", "tribble")
def tibble(t: Translator, node: Call) -> Py:
    """A column may use the ones before it."""
    given: Given = [(key or one_line(x), x) for key, x in keyed(node) if not isinstance(x, Empty)]
    if node.function == "tribble":
        names = [literal_name(x.arguments[0]) for _, x in given if is_call(x, "~")]
        cells = [x for _, x in given[len(names) :]]
        given = [(name, listing(*cells[k :: len(names)])) for k, name in enumerate(names)]
    uses = (k for k, (_, x) in enumerate(given) if mentioned(x) & dict(given[:k]).keys())
    split = next(uses, len(given))
    made = with_arguments(Call("data.frame", ()), [*given[:split], ("check.names", FALSE[0])])
    p = Pipeline(t, made)
    p.update(groups=())
    group_by(p, "as_tibble", [])
    if given[split:]:
        mutate(p, "", given[split:])
    return p.result()


@verb("add_predictions", "add_residuals")
def with_model(p: Pipeline, function: str, given: Given) -> None:
    found = by_parameter(with_arguments(Call(function, ()), given), "model", "var", "type")
    model, rows = found.pop("model", Empty()), Call("across", ())
    name = text_of(found.pop("var", None), "pred" if function == "add_predictions" else "resid")
    value = call_of("predict", model, rows, **found)
    if function == "add_residuals":
        value = call_of("pull", call_of("augment", model, newdata=rows), String(".resid"))
    p.by = ()
    mutate(p, "", [(name, value)])


@rule("expand_grid")
def expand_grid(t: Translator, node: Call) -> Py:
    """Unlike `expand.grid`, it varies the last column fastest."""
    given: Given = [(key or one_line(x), x) for key, x in keyed(node)]
    grid = with_arguments(node, [*given[::-1], ("stringsAsFactors", FALSE[0])], "expand.grid")
    return t.value(
        call_of("as_tibble", Call("[", (grid, listing(*(String(str(k)) for k, _ in given)))))
    )


@rule("setdiff", "intersect", "union")
def set_operation(t: Translator, node: Call) -> Py:
    """Of frames, these are dplyr's, and work on whole rows."""
    given = {key: t.exact(t.value(x)) for key, x in by_parameter(node, "x", "y").items()}
    if not any(value.kind.shape == "frame" for value in given.values()):
        return our_call(t, required_function(node.function), node, given)
    verb = {"setdiff": "anti_join", "intersect": "semi_join", "union": "bind_rows"}[node.function]
    rows = py.method(py.of_r(verb, given["x"].node, given["y"].node), "drop_duplicates")
    kind = given["x"].kind.with_other_rows()
    return Py(
        py.of_r("renumber", rows), replace(kind, columns=dict.fromkeys(kind.columns, UNKNOWN))
    )


@rule("augment")
def augment(t: Translator, node: Call) -> Py:
    """Ours keeps the rows' names as labels, so they become a column if the script asks for it."""
    value = any_call(t, node)
    if not (node.span and ".rownames" in node.span.source):
        return value
    return value._replace(node=py.of_r("as_tibble", value.node, rownames=py.constant(".rownames")))
