"""A scatter for each level or interval of one or two other variables."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Data
from polyformula.models.specification import parse_formula
from polyformula.plots import mpl
from polyformula.plots.canvas import finish, join_facets, panels, write_heading
from polyformula.plots.devices import PageLayout, current_device, page_of
from polyformula.plots.marks import draw_series
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import chart, invisible
from polyformula.plots.style import BY_ROW, Style, on_axis, read_style
from polyformula.plots.variables import NamedColumn, formula_variables
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call
from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Factor, Logical
from polyformula.values.limits import check_size


@chart("coplot", pairs=False)
def coplot(
    formula: str,
    data: Data = None,
    *,
    panel: Callable[..., object] | None = None,
    rows: int | None = None,
    columns: int | None = None,
    col: object = None,
    show_given: object = True,
    number: Numbers = (6,),
    overlap: Numbers = (0.5,),
    **graphical: object,
) -> "mpl.Figure":
    """Draw "y ~ x | a" or "y ~ x | a * b" on common scales, and return the Figure.

    A numeric `a` is cut into `number` intervals of equal counts, which share `overlap` of their
    rows. `panel` is a function of x and y. Each panel's title stands in for R's bars of intervals,
    whatever `show_given` says, and the panels run from the top left.

    >>> r.coplot("mpg ~ wt | factor(am)", dataset("mtcars")).axes[1].get_title()
    'factor(am): 1'
    """
    *left, right = parse_formula(formula).arguments
    sides = right.arguments if isinstance(right, Call) and right.function == "|" else ()
    joined = " + ".join(map(deparse, sides))
    given = {"data": data, **graphical} | ({} if col is None else {"col": col})
    if left and joined:
        y, others = formula_variables("coplot", Caller(), f"{deparse(left[0])} ~ {joined}", given)
    if not (left and joined and y and len(others) in (2, 3)):
        raise PolyformulaError('coplot() needs a formula such as "y ~ x | a" or "y ~ x | a * b".')
    (xlab, x), *conditions = others
    groups = list(map(_groups, conditions, np.resize(number, 2), np.resize(overlap, 2)))
    cells = list(product(*groups[::-1]))
    check_size(len(cells), "coplot()", 200, "panels")
    across = len(groups[0]) if groups[1:] else columns or (rows and math.ceil(len(cells) / rows))
    layout, xs, ys = PageLayout.holding(len(cells), across), on_axis(x), on_axis(y.value)
    passed = {key: given.pop(key) for key in ("span", "iter", "col_smooth") if key in given}
    for key in given.keys() & {"xlab", "ylab"}:  # any second label is for the conditions
        given[key] = texts_of(given[key], key)[:1] or None
    style = read_style(given, "coplot")
    with panels(len(cells), style, layout) as axes:
        for ax, cell in zip(axes, cells):
            own = np.flatnonzero(np.all([x for _, x in cell], axis=0) & np.isfinite(xs + ys))
            draw_series(ax, xs, ys, Style(type="n"))  # for the common scales
            title = "\n".join(name for name, _ in cell[::-1])
            finish(
                ax, replace(style, main=title), xlab=xlab, ylab=y.name, cex_main=0.9, font_main=1
            )
            current_device().select(ax)
            if panel is None:
                draw_series(ax, xs[own], ys[own], style.on_rows(len(xs), own))
            elif len(own):
                looks = {k: _on_rows(given[k], len(xs), own) for k in BY_ROW if k in given}
                panel(xs[own], ys[own], **looks, **passed)
        join_facets(axes, layout.cells.shape[1])
        write_heading(ax, style)
    return invisible(page_of(ax))


def _on_rows(setting: Any, count: int, rows: np.ndarray) -> Any:
    return np.asarray(setting)[rows] if np.size(setting) == count else setting


def _groups(variable: NamedColumn, count: float, overlap: float) -> list[tuple[str, Any]]:
    """Each group's title and rows. The intervals are the equal counts of Cleveland (1993)."""
    name, value = variable
    if isinstance(value, Factor | Logical):
        factor = as_factor(value)
        return [(f"{name}: {level}", factor.codes == k) for k, level in enumerate(factor.levels)]
    values = on_axis(value)
    ordered = np.sort(values[np.isfinite(values)])
    if not (1 <= count <= len(ordered) and 0 <= overlap < 1):
        raise PolyformulaError("`number` must be from 1 to the rows, and `overlap` from 0 to 1.")
    size = len(ordered) / (count * (1 - overlap) + overlap)
    starts = np.arange(count) * (1 - overlap) * size
    ends = (ordered[np.rint(starts + shift).astype(int) - 1] for shift in (1, size))
    return [
        (f"{name}: {low:.4g} to {high:.4g}", (low <= values) & (values <= high))
        for low, high in dict.fromkeys(zip(*ends))
    ]
