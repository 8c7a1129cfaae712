"""GGally's matrix of plots. It is drawn by matplotlib, since plotnine is slow with so many."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.effects import Effect
from polyformula.calls.registry import required_function
from polyformula.functions.statistics.density import density
from polyformula.plots import mpl
from polyformula.plots.canvas import PLAIN, name_ticks
from polyformula.plots.charts.boxes import BoxParts, draw_boxes
from polyformula.plots.charts.pairs import draw_matrix
from polyformula.plots.grammar.layers import aesthetic_values, plot_data
from polyformula.plots.marks import draw_points
from polyformula.plots.plotmath import Look
from polyformula.plots.results import chart
from polyformula.plots.style import INK, SERIES, Label, Style, on_axis
from polyformula.plots.variables import NamedColumn, variables_of
from polyformula.values.coercion import as_factor
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import Factor, Floats, Logical


@chart("ggpairs", package="GGally", pairs=False, effects=Effect.STARTS_PLOT)
def ggpairs(
    data: object,
    mapping: Mapping[str, Any] | None = None,
    columns: ArrayLike = None,
    title: Label | None = None,
    *,
    progress: bool = False,
) -> "mpl.Figure":
    """Draw scatters below the diagonal, densities on it and correlations above; return the Figure.

    A factor has bars on the diagonal and boxes above it. `mapping` may give a `color`.

    >>> r.ggpairs(dataset("cars")).axes[1].texts[0].get_text()
    'Corr: 0.807***'
    """
    data = chosen = plot_data(data)
    if columns is not None:
        chosen = data.iloc[:, positions_within(columns, data.shape[1], data.columns, "column")]
    shown = variables_of(chosen)
    values = [on_axis(x.value) + isinstance(x.value, Logical) for x in shown]
    levels = [as_factor(x).levels if isinstance(x, Factor | Logical) else () for _, x in shown]
    groups = [("Corr", INK, np.ones(len(data), bool))]
    if colour := (mapping or {}).get("color"):
        by = as_factor(aesthetic_values(colour, data, {}))
        groups += [(x, SERIES[k % len(SERIES)], by.codes == k) for k, x in enumerate(by.levels)]

    def fill(ax: "mpl.Axes", row: int, column: int) -> None:
        x, y, is_known = values[column], values[row], np.isfinite(values[column] + values[row])
        along: Look = {"transform": ax.get_xaxis_transform()}  # heights are shares of the panel's
        if row < column and not (levels[row] or levels[column]):
            for k, (name, ink, rows) in enumerate(groups, 1):
                text = f"{name}: {_correlation(x[rows & is_known], y[rows & is_known])}"
                look: Look = PLAIN | {
                    "color": ink,
                    "ha": "center",
                    "size": min(11, 50 / len(shown)),
                }
                ax.text(0.5, 1 - k / (len(groups) + 1), text, transform=ax.transAxes, **look)
        elif row < column and not (levels[row] and levels[column]):
            codes, sample = (x, y) if levels[column] else (y, x)
            at = np.unique(codes[is_known])
            samples = [NamedColumn("", sample[codes == code]) for code in at]
            boxes = BoxParts(at=at, horizontal=not levels[column])
            draw_boxes(ax, samples, Style(cex=0.6), boxes, add=True)
        elif row == column and levels[row]:
            at, counts = np.unique(x[is_known], return_counts=True)
            ax.bar(at, 0.8 * counts / counts.max(), color="0.6", **along)
        elif row == column:
            parts = [(ink, x[rows & is_known]) for _, ink, rows in groups[1:] or groups]
            curves = [(ink, density(sample)) for ink, sample in parts if len(sample) > 1]
            for ink, curve in curves:
                heights = 0.8 * curve.y / max(each.y.max() for _, each in curves)
                ax.plot(curve.x, heights, color=ink, linewidth=1, **along)
        else:
            for _, ink, rows in groups[1:] or groups:
                draw_points(ax, x[rows], y[rows], Style(col=ink, pch=16, cex=0.6))
        for letter, names in ("x", levels[column]), ("y", levels[row]):
            if names:
                name_ticks(ax, names, letter=letter)

    return draw_matrix(values, [name for name, _ in shown], Style(main=title), fill)


def _correlation(x: Floats, y: Floats) -> str:
    if len(x) < 3 or not (np.ptp(x) and np.ptp(y)):
        return "NA"
    p = np.ravel(required_function("cor.test").call_from_python(x, y).p_value)[0]
    stars = ("***", "**", "*", ".", "")[np.searchsorted([0.001, 0.01, 0.05, 0.1], p)]
    return f"{np.corrcoef(x, y)[0, 1]:.3f}{stars}"
