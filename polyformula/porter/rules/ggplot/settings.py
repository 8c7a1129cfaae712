"""The arguments of ggplot2's functions, with plotnine's names and values."""

import ast
from collections.abc import Collection
from typing import Any

from polyformula.calls.effects import Effect
from polyformula.calls.registry import find_function
from polyformula.errors import PolyformulaError
from polyformula.plots.grammar.settings import CONVERSIONS, for_plotnine
from polyformula.porter.rules.ggplot import tables
from polyformula.porter.rules.tidyverse.columns import function_of
from polyformula.porter.rules.variables import function_value
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import function_name, is_call, keyed
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator
from polyformula.syntax.tree import Call, Empty, Name, Node, String, walk

NOTHING = Name("NULL")
_TEXTS = words("label labels name title subtitle caption tag")
_COLOURS = words("color fill low mid high colors na_value")
_SEQUENCES = words("values breaks minor_breaks labels limits colors xlim ylim range draw_quantiles")
_UNITS = ("unit", "rel", "margin", "expansion", "waiver")


def of_plotnine(t: Translator, name: str, /, *arguments: ast.expr, **named: ast.expr) -> Py:
    return Py(py.call(t.imported(name, "plotnine"), *arguments, **named))


def leave_out(t: Translator, what: str, node: Node) -> None:
    """Name it in a comment, unless to skip it would change the random numbers."""
    for called in (x.function for x in walk(node) if isinstance(x, Call)):
        function = find_function(called)
        if function and Effect.DRAWS in function.effects:
            raise Gap(f"{what} is not ported, and takes random numbers.")
    t.emit(py.comment(f"# Left out of the plot: {what}"))


def by_name(node: Call, order: list[str]) -> dict[str, Node]:
    """The arguments by plotnine's names. Those without one take the places in `order`."""
    found, unnamed = dict[str, Node](), list[Node]()
    for key, x in keyed(node):
        name = (key or "").replace(".", "_").replace("colour", "color")
        if name and x != Empty():
            found[name if name in order else tables.RENAMED.get(name, name)] = x
        elif x != Empty():
            unnamed.append(x)
    places = [name for name in order if name not in found]
    if len(unnamed) > len(places):
        raise Gap(f"Name the arguments of {node.function}().")
    return dict(zip(places, unnamed)) | found


def literal(node: Node) -> Any:
    """A finite number or a string, None for NA, and an ellipsis for anything else."""
    if is_call(node, "-") and len(node.arguments) == 1:
        return -inner if isinstance(inner := literal(node.arguments[0]), float) else ...
    value = None if node == Name("NA") else getattr(node, "value", ...)
    return ... if value == float("inf") else value


def setting(t: Translator, node: Node, kind: str | None = None, several: bool = False) -> ast.expr:
    """A value as `for_plotnine` gives it. One that is written out is converted now."""
    values = list(map(literal, node.arguments if is_call(node, "c") else [node]))
    keys = getattr(node, "keywords", ()) if several else ()
    if values and ... not in values and all(keys) and kind != "parsed":
        items = [for_plotnine([x], kind) for x in values]
        whole = dict(zip(keys, items)) if keys else items if several or items[1:] else items[0]
        return ast.parse(repr(whole), mode="eval").body
    value = t.plain(node)
    if getattr(node, "function", "") in tables.FUNCTIONS:
        return value
    named = {"several": py.constant(True)} if several else {}
    return py.of_r("for_plotnine", value, *[py.constant(kind)] * bool(kind), **named)


def settings(
    t: Translator, function: str, given: dict[str, Node], known: Collection[str]
) -> dict[str, ast.expr]:
    """The arguments that plotnine has, which are the `known` ones."""
    if face := given.pop("face", given.pop("fontface", None)):
        for key, word in (("weight", "bold"), ("style", "italic")):
            if not isinstance(face, String) or word in face.value:
                given[key if key in known else f"font{key}"] = face
    is_layer = function.startswith(("geom_", "stat_", "annotate"))
    found: dict[str, ast.expr] = {}
    for key, node in given.items():
        if key in tables.UNUSED or (key in tables.COSMETIC and key not in known):
            continue
        try:
            if key not in known:
                raise Gap(f"The argument `{key}` of {function}() is not ported.")
            if (value := _setting_of(t, function, key, node, known)) is not None:
                found[key] = value
        except PolyformulaError:
            if is_layer or key in ("limits", "trans", "values", "label"):
                raise
            leave_out(t, f"`{key}` of {function}()", node)
    return found


def _setting_of(
    t: Translator, function: str, key: str, node: Node, known: Collection[str]
) -> ast.expr | None:
    kind = function.split("_")[1] if key == "values" else key.split("_")[-1].removeprefix("font")
    if key in _TEXTS or function == "labs":
        kind = "label"
    elif key in _COLOURS or kind in _COLOURS:
        kind = "color"
    elif key == "size" and "label" in known:
        kind = "points"
    if node == NOTHING and key in ("breaks", "minor_breaks", "labels"):
        return py.constant(False)
    if kind == "label" and node in (NOTHING, String(""), Call("element_blank", ())):
        return py.constant(" " if key == "name" else "")  # a scale takes "" for no name
    if node == NOTHING or is_call(node, *_UNITS):
        return None
    own = kind if kind in (*CONVERSIONS, "label") else None
    return _special(t, key, node) or setting(t, node, own, key in _SEQUENCES)


def _special(t: Translator, key: str, node: Node) -> ast.expr | None:
    """An argument that names a choice or a function, or is a list."""
    word = function_name(node) or ""
    if key == "guide":
        return py.constant(None if word in ("none", "FALSE", "F") else word or "legend")
    if key == "cmap_name":
        return py.constant(tables.COLOUR_MAPS.get(word, word))
    if key in tables.CHOICES:
        if word not in tables.CHOICES[key]:
            raise Gap(f"`{key}` is ported only as one of {', '.join(tables.CHOICES[key])}.")
        return py.constant(word)
    if key in ("labels", "breaks") and not isinstance(node, String):
        stem = (
            (word or getattr(node, "function", "")).removeprefix("label_").removesuffix("_format")
        )
        if stem in ("percent", "comma", "dollar"):
            return py.call(t.imported(f"label_{stem}", "mizani.labels"))
        if is_call(node, "function", "~", "::") or word in t.own_functions:
            raise Gap(f"A function as `{key}` is not ported. Give the values.")
    if key in ("fun", "fun_y", "fun_ymin", "fun_ymax"):
        return function_of(t, Name(word) if isinstance(node, String) else node).node
    if not key.endswith("args"):
        return None
    if not is_call(node, "list", "c") or not all(name for name, _ in keyed(node)):
        raise Gap(f"`{key}` is ported only as list(name = value).")
    values = {
        str(name).replace(".", "_"): name == "family" and function_value(t, x) or Py(t.plain(x))
        for name, x in keyed(node)
    }
    return py.dict_of({name: x.node for name, x in values.items()})
