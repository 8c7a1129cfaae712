"""Plots, their layers and other parts, and what is done with them."""

import ast
import re
from collections.abc import Collection
from typing import Any

from polyformula.calls.registry import required_function
from polyformula.plots.grammar.smoothers import PARALLEL
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.ggplot import tables
from polyformula.porter.rules.ggplot.settings import (
    NOTHING,
    by_name,
    leave_out,
    literal,
    of_plotnine,
    setting,
    settings,
)
from polyformula.porter.rules.models import source_in_quotes
from polyformula.porter.rules.tidyverse.columns import column_name, function_of
from polyformula.porter.translation import python as py
from polyformula.porter.translation.losses import AFTER_GAP
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    line_of,
    mentioned,
    one_line,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, String, chain, unchain

_SPELLINGS = {  # R's name of each function that is no layer
    re.sub("cmap(?!_d)", "cmap_c", name).replace("cmap", "viridis").replace("color", word): name
    for name in tables.FUNCTIONS
    for word in ("color", "colour")
}


def call_of(function: str, /, *arguments: Node, **named: Node) -> Call:
    return with_arguments(Call(function, ()), [*((None, x) for x in arguments), *named.items()])


def _data_and_mapping(t: Translator, given: dict[str, Node]) -> dict[str, ast.expr]:
    data, mapping = given.pop("data", NOTHING), given.pop("mapping", NOTHING)
    if is_call(data, "aes", "aes_string"):
        data, mapping = mapping, data
    found = {}
    if is_call(data, "%>%") and unchain(data)[0] == Name("."):
        data = Call("~", (data,))
    if data != NOTHING:
        value = function_of(t, data) if is_call(data, "~") else t.value(data)
        found["data"] = value.node
    return found | ({} if mapping == NOTHING else {"mapping": t.plain(mapping)})


@rule("ggplot")
def new_plot(t: Translator, node: Call) -> Py:
    """R ignores any other argument."""
    t.draws, t.plot_lost_at = True, None
    named = _data_and_mapping(t, by_name(node, ["data", "mapping"]))
    return Py(py.of_r("ggplot", *named.values()))


def _word(node: Node | None, default: str, choices: Collection[str]) -> str:
    word = default if node is None else literal(node)
    if word not in choices:
        raise Gap(f"{one_line(node or NOTHING)} is not ported here.")
    return word


_LAYERS = ["annotate", *tables.SAME_AS, *(f"geom_{x}" for x in tables.GEOMS)]
_LAYERS += [f"stat_{x}" for x in tables.STATS]


@statement_rule(*_LAYERS, *_SPELLINGS, "theme")
def by_itself(t: Translator, node: Call, use: Destination) -> None:
    if use is Use.PRINT:
        raise Gap("This is added to no plot. End the line before it with +.")
    t.deliver(t.value(node), use)


@rule(*_LAYERS)
def layer(t: Translator, node: Call) -> Py:
    name = tables.SAME_AS.get(node.function, node.function)
    role, _, own = name.partition("_")
    given = by_name(node, ["mapping", "data"] if own else ["geom", "x", "y"])
    if role == "geom":
        geom, stat = own, _word(given.get("stat"), tables.partner(name), tables.STATS)
    else:
        stat = own or "identity"
        geom = _word(given.get("geom"), tables.partner(f"stat_{stat}"), tables.GEOMS)
    if stat == "function" and "fun_y" in given:
        given["fun"] = given.pop("fun_y")
    if (role, geom) == ("stat", "pointrange") and "fun_y" in given and "fun_ymin" not in given:
        geom, given["geom"] = "point", String("point")
    known = {*tables.arguments_of(f"geom_{geom}"), *tables.arguments_of(f"stat_{stat}")}
    for key in sorted(
        given.keys() - known - tables.COSMETIC - tables.UNUSED - {"data", "mapping", "fontface"}
    ):
        if stat == "identity":  # nothing is computed, so it can change only the look
            leave_out(t, f"`{key}` of {node.function}()", given.pop(key))
    named = _data_and_mapping(t, given)
    if given.pop("parse", Name("F")) not in (Name("FALSE"), Name("F")):
        if "label" not in given:
            raise Gap("parse = TRUE is ported only for a label outside aes().")
        named["label"] = setting(t, given.pop("label"), "parsed")
    formula = given.pop("formula", NOTHING) if stat == "smooth" else NOTHING
    named |= settings(t, name, given, known)
    if node.function == "geom_parallel_slopes":
        named["method"] = py.constant(PARALLEL)
    if formula != NOTHING:
        _add_formula(t, formula, named)
    first = named.pop("mapping" if own else "geom", None)
    return of_plotnine(t, name, *([first] if first else []), **named)


def _add_formula(t: Translator, node: Node, named: dict[str, Any]) -> None:
    """Its variables are read when the plot is drawn, as in R."""
    node = node.arguments[0] if is_call(node, "as.formula") else node
    if not is_call(node, "~"):
        named["formula"] = t.plain(node)
        return
    if getattr(named.get("method"), "value", None) == "gam":
        if node != parse('y ~ s(x, bs = "cs")'):
            raise Gap('method = "gam" is ported only with its default, y ~ s(x, bs = "cs").')
        return
    named["formula"] = source_in_quotes(t, node)
    if names := sorted(name for name in mentioned(node) - {"x", "y"} if t.scope.find(name)):
        values = py.dict_of({name: t.plain(Name(name)) for name in names})
        arguments = named.setdefault("method_args", py.dict_of({}))
        arguments.keys.append(py.constant("env"))
        arguments.values.append(ast.Lambda(py.parameters([]), values))


@rule(*_SPELLINGS)
def component(t: Translator, node: Call) -> Py:
    known = tables.arguments_of(name := _SPELLINGS[node.function])
    given = by_name(node, known)
    if kind := tables.PALETTE_TYPES.get(literal(given.get("palette", NOTHING))):
        given["type"] = String(kind)
    if literal(given.get("angle", NOTHING)) in (90, -90, 270):
        given.pop("ha", None)  # R aligns along the text, and matplotlib across the page
    given.pop("va", None)  # plotnine places a turned text well by itself
    sides = [given.pop(key, NOTHING) for key in known if key in ("facets", "rows", "cols")]
    if sides and "~" in str(literal(sides[0])):
        sides[0] = parse(literal(sides[0]))
    if len(sides) == 2 and is_call(sides[0], "~"):
        sides = [NOTHING, *sides[0].arguments][-2:]
    named = settings(t, name, given, known)
    facets = [py.list_of(map(py.constant, _facets(x))) for x in sides]
    leading = [named.pop("label")] if "label" in named else facets
    return of_plotnine(t, name.replace("coord_equal", "coord_fixed"), *leading, **named)


def _facets(node: Node) -> list[str]:
    if is_call(node, "~", "+", "*", ":", "vars", "c", "factor", "as.factor") and not node.keywords:
        return [name for x in node.arguments for name in _facets(x)]
    if (name := column_name(node)) is None:
        raise Gap("Facets are ported only by columns. Make that column first.")
    return [] if name in (".", "NULL") else [name]


@rule("xlim", "ylim")
def limits(t: Translator, node: Call) -> Py:
    ends = node.arguments[0] if len(node.arguments) == 1 else Call("c", node.arguments)
    found = setting(t, ends, several=True)
    return of_plotnine(t, node.function, *(found.elts if isinstance(found, ast.List) else [found]))


@rule("theme", "theme_update")
def theme(t: Translator, node: Call) -> Py:
    """The parts that plotnine lacks keep their usual look."""
    given = by_name(node, [])
    named = settings(t, "theme", given, list(filter(tables.THEME_PARTS.fullmatch, given)))
    if isinstance(place := named.get("legend_position"), ast.List):
        named["legend_position"] = ast.Tuple(place.elts)
    return of_plotnine(t, node.function, **named)._replace(is_visible=node.function == "theme")


@rule("qplot")
def quick_plot(t: Translator, node: Call) -> Py:
    given = by_name(node, ["x", "y"])
    if "x" not in given and "sample" not in given:
        raise Gap("qplot() is ported only with an x.")
    usual = "qq" if "sample" in given else "point" if "y" in given else "histogram"
    chosen, data = given.pop("geom", String(usual)), given.pop("data", NOTHING)
    extras = [
        Call(name, (given.pop(key),)) for key, name in tables.OF_QPLOT.items() if key in given
    ]
    logged = _word(given.pop("log", None), "", ("", "x", "y", "xy"))
    extras += [Call(f"scale_{x}_log10", ()) for x in logged]
    keys = [
        key
        for key, x in given.items()
        if key in {"sample", "group", *tables.AESTHETICS} and not is_call(x, "I")
    ]
    mapping = call_of("aes", **{key: given.pop(key) for key in keys})
    fixed = {key: x.arguments[0] if is_call(x, "I") else x for key, x in given.items()}
    geoms = [_word(x, "", tables.GEOMS) for x in getattr(chosen, "arguments", [chosen])]
    own = {
        geom: set(tables.arguments_of(f"stat_{tables.partner('geom_' + geom)}")) - tables.COSMETIC
        for geom in geoms
    }
    shared = fixed.keys() - set().union(*own.values())
    layers = [
        call_of(f"geom_{geom}", **{key: x for key, x in fixed.items() if key in shared | own[geom]})
        for geom in geoms
    ]
    return t.value(chain("+", [call_of("ggplot", data, mapping), *layers, *extras]))


@rule("grid.arrange", "plot_grid", "ggarrange", "wrap_plots", "plot_layout", "plot_annotation")
def arranged(t: Translator, node: Call) -> Py:
    first = {"plot_annotation": "title", "plot_layout": "ncol"}.get(node.function, "grobs")
    given = {key or first: x for key, x in keyed(node)}
    plots = [t.plain(x) for key, x in keyed(node) if (key or first) in ("grobs", "plotlist")]
    named = {str(key): setting(t, x) for key, x in given.items() if key in ("nrow", "ncol")}
    if node.function == "grid.arrange" and not named and 1 < len(plots) < 4:
        named["ncol"] = py.constant(1)
    if title := given.get("top", given.get("title")):
        named["title"] = setting(t, title, "label")
    for key, x in given.items():
        if key in ("tag_levels", "labels") and literal(x) not in ("I", "i"):
            named["tags"] = setting(t, x, several=True)
        elif key not in ("grobs", "plotlist", "nrow", "ncol", "top", "title"):
            leave_out(t, f"`{key}` of {node.function}()", x)
    grid = Py(py.of_r("plot_grid", *plots, **named))
    is_shown = node.function == "grid.arrange"
    return Py(py.method(grid.node, "show"), is_visible=False) if is_shown else grid


def _plot_lost(t: Translator, node: Call) -> None:
    added = getattr(node.arguments[-1], "function", "") if node.arguments else ""
    if node.function != "+" or re.match("geom|stat|scale|theme|coord|facet|lab|gg|anno", added):
        t.plot_lost_at = line_of(node)


AFTER_GAP.update(dict.fromkeys(["ggplot", "qplot", "+"], _plot_lost))


@rule("ggsave")
def save(t: Translator, node: Call) -> Py:
    names = [owner.name for owner in matched(required_function(node.function), node)]
    if "plot" not in names and (line := t.plot_lost_at):
        raise Gap(f"It saves the plot of line {line}, which is not ported.")
    return t.call(node)
