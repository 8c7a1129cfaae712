"""A scatterplot matrix."""

from typing import TYPE_CHECKING, Any

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction, r_function
from polyformula.errors import PolyformulaError
from polyformula.plots.canvas import lettering, panels, style_ticks, widened
from polyformula.plots.devices import PageLayout, current_device, page_of
from polyformula.plots.marks import draw_series
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import invisible
from polyformula.plots.style import BY_ROW, Sizes, Style, on_axis, read_style
from polyformula.plots.variables import NamedColumn, formula_variables, variables_of
from polyformula.reports.report import Report
from polyformula.solver.rows import Floats

if TYPE_CHECKING:
    from matplotlib.axis import XAxis, YAxis
    from matplotlib.figure import Figure

_MOST_VARIABLES = 40


@r_function("pairs", package="graphics", effects=Effect.STARTS_PLOT)
def pairs(x: object = None, *others: Any, **arguments: Any) -> "Figure | Report":
    """Plot each variable of a frame, a matrix or a formula against each other. Return the Figure.

    `labels` names the variables. `panel`, `lower_panel` and `upper_panel` are functions of x and y
    that draw a panel, or None for none, and `diag_panel` is one of x. A report with a `pairs`
    method gets the call instead. It takes up to 40 variables.

    >>> len(r.pairs("~ mpg + wt + hp", data=dataset("mtcars")).axes)
    9
    """
    x = arguments.pop("formula", None) if x is None else x
    if isinstance(x, Report) and hasattr(type(x), "pairs"):
        return x.pairs(*others, **arguments)  # type: ignore[attr-defined]
    arguments |= zip(("data",) if isinstance(x, str) else ("labels", "panel"), others)
    if isinstance(x, str):
        response, variables = formula_variables("pairs", Caller(), x, arguments)
        return invisible(plot_pairs([response, *variables] if response else variables, **arguments))
    return invisible(plot_pairs(variables_of(x), **arguments))


def _draw_pairs(
    variables: list[NamedColumn],
    labels: object = None,
    panel: Any = ...,
    *,
    lower_panel: Any = ...,
    upper_panel: Any = ...,
    diag_panel: Any = None,
    cex_labels: Sizes = None,
    **graphical: Any,
) -> "Figure":
    count, style = len(variables), read_style(graphical, "pairs")
    own = [each.name or f"var {k}" for k, each in enumerate(variables, 1)]
    names = own if labels is None else texts_of(labels, "labels")
    if not 2 <= count <= _MOST_VARIABLES or len({len(x.value) for x in variables}) > 1:
        raise PolyformulaError(f"pairs() needs 2 to {_MOST_VARIABLES} variables of one length.")
    if len(names) < count:
        raise PolyformulaError(f"`labels` needs a label for each of the {count} variables.")
    columns, device = [on_axis(each.value).copy() for each in variables], current_device()
    lower, upper = (panel if each is ... else each for each in (lower_panel, upper_panel))
    if not all(
        each is None or each is ... or callable(each) for each in (lower, upper, diag_panel)
    ):
        raise PolyformulaError("A panel must be a function, or None.")
    passed = {name: value for name, value in graphical.items() if name in BY_ROW}
    with panels(count**2, None, style, PageLayout.grid(count, count)) as axes:
        page = page_of(axes[0])
        top = 0.94 if style.main is None else 0.89
        page.subplots_adjust(0.07, 0.06, 0.93, top, wspace=0.1, hspace=0.1)
        room = axes[0].bbox.width / page.dpi * 72 / max(1, *map(len, names)) / 7
        for place, ax in enumerate(axes):
            row, column = divmod(place, count)
            x, y = columns[column], columns[row]
            ax.spines[:].set_visible(True)
            # As in R, each variable has its scale on one side of the page, and the sides alternate.
            sides = {"top": row == 0, "bottom": row == count - 1}
            sides |= {"left": column == 0, "right": column == count - 1}
            across, up = "top" if column % 2 else "bottom", "left" if row % 2 else "right"
            _set_axis(ax.xaxis, x, across if sides[across] else None, style)
            _set_axis(ax.yaxis, y, up if sides[up] else None, style)
            draw = diag_panel if row == column else lower if row > column else upper
            if draw is ...:
                draw_series(ax, x, y, style)
            elif draw is not None:
                device.select(ax)
                draw(*((x,) if row == column else (x, y)), **passed)
            elif row != column:
                ax.set_axis_off()
            if row == column:
                look = lettering(ax, names[row], cex_labels, None, None)
                if cex_labels is None:
                    look["fontsize"] = 11 * np.clip(room, 0.4, 1.5)
                look |= {"transform": ax.transAxes, "ha": "center", "va": "center"}
                ax.text(0.5, 0.5 if diag_panel is None else 0.85, names[row], **look)
        if style.main is not None:
            look = lettering(axes[0], style.main, None, style.col_main, 2) | {"fontsize": "x-large"}
            page.suptitle(style.main, **look)
    return page


plot_pairs = RFunction("pairs", _draw_pairs).call_from_python


def _set_axis(axis: "XAxis | YAxis", values: Floats, side: str | None, style: Style) -> None:
    """Its limits, and its scale if it has a side."""
    name, finite = f"{axis.axis_name}lim", values[np.isfinite(values)]
    limits = getattr(style, name) or ((finite.min(), finite.max()) if len(finite) else (0, 1))
    axis.axes.set(**{name: widened(axis, limits)})
    axis.set_visible(bool(side))
    if side:
        axis.set(ticks_position=side)
        if axis.get_scale() == "linear":
            axis.axes.locator_params("x" if axis is axis.axes.xaxis else "y", nbins=4)
        style_ticks(axis, style)
