"""ggplot2's `+`. A part that only decorates the plot never costs it."""

import ast
from functools import reduce

from polyformula.calls.effects import Effect
from polyformula.calls.registry import find_function
from polyformula.errors import PolyformulaError
from polyformula.porter.rules.ggplot import tables
from polyformula.porter.rules.ggplot.settings import leave_out, of_plotnine
from polyformula.porter.rules.operators import operator
from polyformula.porter.translation.names import function_name, is_call
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Node


@rule("+", "&")
def plots_or_values(t: Translator, node: Call) -> Py:
    return _plot_sum(t, node) or operator(t, node)


def _plot_sum(t: Translator, node: Call) -> Py | None:
    """`a + b + c` as Python's own `+`, if one of them is a call of ggplot2's. Or `a & b`."""
    if node.function == "&":
        part = node.arguments[-1]
        if not (isinstance(part, Call) and tables.PLOT_PART.fullmatch(part.function)):
            return None
        plots, added = t.plain(node.arguments[0]), _unless_decoration(t, part)
        return Py(ast.BinOp(plots, ast.BitAnd(), added) if added else plots)
    parts = _parts(node)
    called = {_name(x) for x in parts if isinstance(x, Call)} - t.own_functions
    if len(parts) < 2 or not any(map(tables.PLOT_PART.fullmatch, called)):
        return None
    start = _name(parts[0].arguments[-1] if is_call(parts[0], "|>", "%>%") else parts[0])
    first = None if t.scope.find(start) else find_function(start)
    is_drawn = first is not None and Effect.STARTS_PLOT in first.effects  # ggpairs, or emmip
    if is_drawn and all(tables.DECORATION.fullmatch(_name(x)) for x in parts[1:]):
        for part in parts[1:]:
            leave_out(t, f"{_name(part)}()", part)
        return t.value(parts[0])
    kept = [found for x in parts if (found := _unless_decoration(t, x))]
    if not kept:
        return of_plotnine(t, "theme")
    total = reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), kept)
    return Py(total)


@rule("theme_set")
def set_theme(t: Translator, node: Call) -> Py:
    themes = [_unless_decoration(t, x) or of_plotnine(t, "theme_gray").node for x in node.arguments]
    return of_plotnine(t, "theme_set", *themes)._replace(is_visible=False)


def _parts(node: Node) -> list[Node]:
    later = []
    while is_call(node, "+") and len(node.arguments) == 2:
        node, last = node.arguments
        later.append(last)
    return [node, *reversed(later)]


def _name(node: Node) -> str:
    return getattr(node, "function", None) or function_name(node) or ""


def _unless_decoration(t: Translator, part: Node) -> ast.expr | None:
    try:
        with t.capturing() as needed:
            value = t.plain(part)
    except PolyformulaError:
        name = _name(part)
        if not tables.DECORATION.fullmatch(name):
            raise
        leave_out(t, f"{name}()" if isinstance(part, Call) else name, part)
        return None
    t.emit(*needed)
    return value
