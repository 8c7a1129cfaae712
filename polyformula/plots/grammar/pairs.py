"""GGally's matrix of plots. It is drawn by matplotlib, since plotnine is slow with so many."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.density import density
from polyformula.plots.canvas import PLAIN, name_ticks, panels
from polyformula.plots.charts.boxes import BoxParts, draw_boxes
from polyformula.plots.devices import PageLayout, page_of
from polyformula.plots.grammar.layers import aesthetic_values, plot_data
from polyformula.plots.marks import draw_series
from polyformula.plots.results import invisible
from polyformula.plots.style import INK, SERIES, Label, Style, on_axis
from polyformula.plots.variables import NamedColumn, variables_of
from polyformula.values.coercion import as_factor
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import Factor, Floats, Logical

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@r_function("ggpairs", package="GGally", pairs=False, effects=Effect.STARTS_PLOT)
def ggpairs(
    data: Any,
    mapping: Mapping[str, Any] | None = None,
    columns: ArrayLike = None,
    title: Label | None = None,
    *,
    progress: bool = False,
) -> "Figure":
    """Draw scatters below the diagonal, densities on it and correlations above; return the Figure.

    A factor has bars on the diagonal and boxes above it. `mapping` may give a `color`.

    >>> r.ggpairs(dataset("cars")).axes[1].texts[0].get_text()
    'Corr: 0.807***'
    """
    data = chosen = plot_data(data)
    if columns is not None:
        chosen = data.iloc[:, positions_within(columns, data.shape[1], data.columns, "column")]
    shown = variables_of(chosen)
    if not 0 < (count := len(shown)) <= 20:
        raise PolyformulaError("ggpairs() draws up to 20 variables. Choose them with `columns`.")
    values = [on_axis(x.value) + isinstance(x.value, Logical) for x in shown]
    levels = [as_factor(x).levels if isinstance(x, Factor | Logical) else () for _, x in shown]
    groups = [("Corr", INK, np.ones(len(data), bool))]
    if colour := (mapping or {}).get("color"):
        by = as_factor(aesthetic_values(colour, data, {}))
        groups += [(x, SERIES[k % len(SERIES)], by.codes == k) for k, x in enumerate(by.levels)]
    with panels(count**2, None, Style(), PageLayout.grid(count, count)) as axes:
        for place, ax in enumerate(axes):
            row, column = divmod(place, count)
            x, y, is_factor = values[column], values[row], (levels[column], levels[row])
            is_complete = np.isfinite(x + y)
            if row < column and not any(is_factor):
                for k, (name, ink, rows) in enumerate(groups, 1):
                    text = f"{name}: {_correlation(x[rows & is_complete], y[rows & is_complete])}"
                    written = ax.text(0.5, 1 - k / (len(groups) + 1), text, color=ink, **PLAIN)
                    written.set(ha="center", va="center", size=min(11, 50 / count))
                    written.set_transform(ax.transAxes)
            elif row < column and not all(is_factor):
                _draw_boxes(ax, x[is_complete], y[is_complete], bool(levels[column]))
            elif row == column and levels[row]:
                ax.bar(*np.unique(x[is_complete], return_counts=True), color="0.6")
            else:
                for _, ink, rows in groups[1:] or groups:
                    own = rows & is_complete
                    if row != column:
                        draw_series(ax, x[own], y[own], Style(col=ink, pch=16, cex=0.6))
                    elif own.sum() > 1:
                        curve = density(x[own])
                        ax.plot(curve.x, curve.y, color=ink, linewidth=1, scalex=False)
            ends = pd.Series(x).agg(["min", "max"]).fillna(0)
            if not ax.texts:
                ax.set_xlim(ends + np.array([-1, 1]) * (0.05 * np.ptp(ends) or 1))
            if levels[column]:
                name_ticks(ax, levels[column])
            if levels[row] and row != column:
                name_ticks(ax, levels[row], letter="y")
            ax.set_xlabel(shown[column].name, **PLAIN)
            ax.set_ylabel(shown[row].name, **PLAIN)
            ax.spines[:].set(visible=True, color="0.7")
            ax.tick_params(labelsize="small")
            ax.label_outer(remove_inner_ticks=True)
        ax.figure.suptitle(title or "", **PLAIN)
        ax.figure.subplots_adjust(0.08, 0.1, 0.98, 0.94, wspace=0.06, hspace=0.06)
    return invisible(page_of(ax))


def _correlation(x: Floats, y: Floats) -> str:
    if len(x) < 3 or not (np.ptp(x) and np.ptp(y)):
        return "NA"
    p = np.ravel(required_function("cor.test").call_from_python(x, y).p_value)[0]
    stars = ("***", "**", "*", ".", "")[np.searchsorted([0.001, 0.01, 0.05, 0.1], p)]
    return f"{np.corrcoef(x, y)[0, 1]:.3f}{stars}"


def _draw_boxes(ax: Any, x: Floats, y: Floats, is_upright: bool) -> None:
    codes, values = (x, y) if is_upright else (y, x)
    names = np.unique(codes)
    samples = [NamedColumn("", values[codes == code]) for code in names]
    draw_boxes(ax, samples, Style(cex=0.6), BoxParts(at=names, horizontal=not is_upright))
