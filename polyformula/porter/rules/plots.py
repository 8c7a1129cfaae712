"""Base graphics, where R evaluates an argument late or not at all."""

import ast
from dataclasses import replace

from polyformula.calls.effects import Effect
from polyformula.calls.registry import find_function, required_function
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.calls import any_call, our_call
from polyformula.porter.rules.functions import as_callable, translated
from polyformula.porter.rules.ggplot.settings import leave_out
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    literal_name,
    mentioned,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Empty, Name, Node, String


@statement_rule("plot")
def draw(t: Translator, node: Call, use: Destination) -> None:
    """What an argument adds to the plot, as in `panel.first = grid()`, is added after it."""
    additions = [x for x in node.arguments if _adds_to_plot(x)]
    given = [(key, x) for key, x in keyed(node) if x not in additions]
    t.deliver(t.value(with_arguments(node, given)), use)
    for addition in additions:
        t.run(addition, Use.DISCARD)


@rule("plot")
def draw_as_value(t: Translator, node: Call) -> Py:
    return any_call(t, node)


def _adds_to_plot(node: Node) -> bool:
    function = find_function(node.function) if isinstance(node, Call) else None
    return function is not None and Effect.ADDS_TO_PLOT in function.effects


@rule("par")
def parameters(t: Translator, node: Call) -> Py:
    """R prints what is looked up, and not what was set."""
    asks = all(
        key == "no.readonly" or (not key and isinstance(x, String)) for key, x in keyed(node)
    )
    return our_call(t, required_function("par"), node)._replace(is_visible=asks)


@rule("legend")
def draw_legend(t: Translator, node: Call) -> Py:
    """In R, `border` comes before `lty`. So from there on, each argument gets its name."""
    places = ("x", "y", "legend", "fill", "col", "border", "lty", "lwd", "pch")
    free = (name for name in places if name not in node.keywords)
    keys = [key or next(free, None) for key, _ in keyed(node)]
    given = [(key if key in places[5:] else own, x) for key, (own, x) in zip(keys, keyed(node))]
    return our_call(t, required_function("legend"), with_arguments(node, given))


@rule("abline")
def draw_line(t: Translator, node: Call) -> Py:
    """Ours refuses a fit that is not the line of these axes. R draws it, and so does the port."""
    function = required_function("abline")
    given = {owner.name: x for owner, x in zip(matched(function, node), node.arguments)}
    drawn = our_call(t, function, node)
    if given.keys() & {"a", "reg"} and "b" not in given and isinstance(drawn.node, ast.Call):
        drawn.node.keywords.append(ast.keyword("strict", py.constant(False)))
    return drawn


@rule("curve")
def draw_curve(t: Translator, node: Call) -> Py:
    """Its first argument is a function, or an expression in x."""
    function = required_function("curve")
    first = next(iter(function.signature.parameters))
    body = next(
        (x for x, p in zip(node.arguments, matched(function, node)) if p.name == first), None
    )
    if body is None or "x" not in mentioned(body) or is_call(body, "function"):
        return our_call(t, function, node)
    of_x = translated(t, Call("function", (Empty(), body), ("x", None)))
    return our_call(t, function, node, {first: as_callable(t, *of_x, "compute")})


@rule("expression", "quote")
def plotmath(t: Translator, node: Call) -> Py:
    """Mathematics in a label stays R source."""
    sources = (py.constant(deparse(x)) for x in node.arguments)
    return Py(py.of_r("expression", *sources))


@rule("bquote")
def plotmath_with_values(t: Translator, node: Call) -> Py:
    """Python computes each `.(...)`."""
    values: dict[str, ast.expr] = {}

    def filled(part: Node) -> Node:
        if not isinstance(part, Call):
            return part
        if part.function != ".":
            return replace(part, arguments=tuple(map(filled, part.arguments)))
        name = literal_name(part.arguments[0]) or f"value{len(values) + 1}"
        values[name] = t.plain(part.arguments[0])
        return Call(".", (Name(name),))

    source = py.constant(deparse(filled(node.arguments[0])))
    return Py(py.of_r("bquote", source, py.dict_of(values)))


@rule("ggpairs")
def draw_pairs(t: Translator, node: Call) -> Py:
    """Each part of the matrix gets its usual kind of plot."""
    lacking = [
        (key, x) for key, x in keyed(node) if key in ("upper", "lower", "diag", "axisLabels")
    ]
    for key, x in lacking:
        leave_out(t, f"`{key}` of ggpairs()", x)
    return t.call(with_arguments(node, [x for x in keyed(node) if x not in lacking]))


@rule("scatter3D")
def draw_in_space(t: Translator, node: Call) -> Py:
    """R lets a graphical argument be repeated."""
    given = keyed(node)
    return t.call(
        with_arguments(node, [x for k, x in enumerate(given) if not x[0] or x not in given[:k]])
    )
