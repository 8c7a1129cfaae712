"""A fit in two numeric predictors, as a contour map."""

from dataclasses import replace
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.plots.canvas import PLAIN, add_note, finish
from polyformula.plots.fitted.scene import Scene, values_at
from polyformula.plots.marks import CROWD, visible_rows
from polyformula.plots.style import Style, on_axis
from polyformula.values.kinds import Floats

_STEPS = 101


def draw_surface(ax: "mpl.Axes", scene: Scene, style: Style) -> None:
    scale, (first, second) = scene.scales[0], scene.axes
    x = on_axis(first.value, ax.xaxis)[scene.rows]
    y = on_axis(second.value, ax.yaxis)[scene.rows]
    across, up = np.meshgrid(_grid(x, style.xlim), _grid(y, style.ylim))
    varying = {c.name: values_at(v.ravel(), c.value) for c, v in ((first, across), (second, up))}
    heights = scene.predicted(0, varying, "none", 0.95).reshape(across.shape)
    finite = heights[np.isfinite(heights)]
    if not len(finite) or np.ptp(finite) == 0:
        raise PolyformulaError("The fitted surface has no contours here. Give one name as `x`.")
    filled = ax.contourf(across, up, heights, 12, cmap="viridis")
    lines = ax.contour(across, up, heights, filled.levels, colors="white", linewidths=0.5)
    lines.set(linestyle="-", zorder=4 if len(x) > CROWD else 2)
    ax.figure.colorbar(filled, ax=ax).set_label(scale.name, fontsize="large", **PLAIN)
    rows = visible_rows(ax, x, y, style)[0]
    ax.scatter(
        x[rows],
        y[rows],
        np.interp(len(rows), (100, 3000), (40, 5)),
        scene.observed[rows],
        cmap=filled.cmap,
        edgecolors="white",
        linewidths=np.interp(len(rows), (100, 3000), (1, 0)),
        zorder=3,
    ).set_norm(filled.norm)
    _veil_outside(ax, x[rows], y[rows], across[0, [0, -1]], up[[0, -1], 0])
    ax.set(xlim=style.xlim or across[0, [0, -1]], ylim=style.ylim or up[[0, -1], 0])
    finish(ax, replace(style, xlim=None, ylim=None).defaults(xlab=first.name, ylab=second.name))
    notes = ["Points have the colour of the observed value.", "Pale: beyond the data."]
    add_note(ax, notes + scene.notes())


def _grid(values: Floats, limits: Any) -> Floats:
    if limits is not None:
        low, high = sorted(limits)
        return np.linspace(low, high, _STEPS)
    low, high = np.nanmin(values), np.nanmax(values)
    return np.linspace(low - 0.04 * (high - low), high + 0.04 * (high - low), _STEPS)


def _veil_outside(ax: "mpl.Axes", x: Floats, y: Floats, sides: Floats, ends: Floats) -> None:
    """Whiten all that is outside the convex hull of the points."""
    from scipy.spatial import ConvexHull

    points = np.column_stack([x, y])
    rings = [np.column_stack([sides[[0, 0, 1, 1]], ends[[0, 1, 1, 0]]])]  # clockwise
    if len(points) > 2:
        # "QJ" lets points on one line have a hull.
        scaled = (points - points[0]) / [np.ptp(sides), np.ptp(ends)]
        rings.append(points[ConvexHull(scaled, qhull_options="QJ").vertices])  # anticlockwise
    path = mpl.Path.make_compound_path(*(mpl.Path([*ring, ring[0]], closed=True) for ring in rings))
    ax.add_artist(mpl.PathPatch(path, color="white", alpha=0.55, lw=0, zorder=2.5, gid="beyond"))
