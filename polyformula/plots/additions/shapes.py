"""Segments, arrows, polygons, rectangles and rugs."""

from dataclasses import replace
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import paired
from polyformula.plots import mpl
from polyformula.plots.canvas import current_axes, side_name
from polyformula.plots.marks import draw_segments, draw_shapes, rectangles, together
from polyformula.plots.results import addition, invisible
from polyformula.plots.style import on_axis, places, read_style
from polyformula.values.kinds import Floats


def _ends(x0: object, y0: object, x1: object, y1: object) -> list[Floats]:
    if x1 is None and y1 is None:
        raise PolyformulaError("The other end needs `x1` or `y1`.")
    given = {"x0": x0, "y0": y0, "x1": x0 if x1 is None else x1, "y1": y0 if y1 is None else y1}
    return together(*(places(value, name) for name, value in given.items()))


@addition("segments")
def segments(
    x0: object,
    y0: object,
    x1: object = None,
    y1: object = None,
    col: object = None,
    **graphical: object,
) -> "mpl.Artist":
    """Add a line from each (x0, y0) to its (x1, y1). The vectors are recycled."""
    style = read_style(graphical, "segments", col=col)
    return invisible(draw_segments(current_axes(style), _ends(x0, y0, x1, y1), style))


@addition("arrows")
def arrows(
    x0: object,
    y0: object,
    x1: object = None,
    y1: object = None,
    length: float = 0.25,
    angle: float = 30,
    code: int = 2,
    col: object = None,
    **graphical: object,
) -> "mpl.Artist":
    """As `segments`, with heads `length` inches long at the start (`code` 1), end (2) or both (3).

    `angle=90` makes error bars.
    """
    if code not in range(4):
        raise PolyformulaError(f"`code` must be 0, 1, 2 or 3, not {code}.")
    ax = current_axes(style := read_style(graphical, "arrows", col=col))
    ends, turn = np.column_stack(_ends(x0, y0, x1, y1)), np.radians(angle)
    back, out = 72 * length * np.cos(turn), 72 * length * np.sin(turn)
    head = f"{('', '<-', '->', '<->')[code]},head_length={back:f},head_width={out:f}"
    if abs(back) < 0.01:
        head = f"|-|,widthA={out * (code != 2):f},widthB={out * (code != 1):f}"
    for k, (a, b, c, d) in enumerate(ends if code and length > 0 else []):
        if np.isfinite(ends[k]).all() and (a, b) != (c, d):
            look: Any = style.line(k) | {"shrinkA": 0, "shrinkB": 0, "zorder": 2}
            ax.add_artist(mpl.FancyArrowPatch((a, b), (c, d), arrowstyle=head, **look))
    shafts = replace(style, lty=0) if code and length > 0 else style
    return invisible(draw_segments(ax, list(ends.T), shafts))


@addition("polygon")
def polygon(x: object, y: object = None, **graphical: object) -> "list[mpl.Artist]":
    """Add a polygon that `col` fills and `border` outlines. A missing value starts another."""
    corners = np.column_stack(list(map(on_axis, paired(x, y))))
    parts = np.split(corners, np.flatnonzero(np.isnan(corners).any(axis=1)))
    outlines = [kept for part in parts if len(kept := part[np.isfinite(part).all(axis=1)])]
    style = read_style(graphical, "polygon")
    return invisible(draw_shapes(current_axes(style), outlines, style))


@addition("rect")
def rect(
    xleft: object, ybottom: object, xright: object, ytop: object, **graphical: object
) -> "list[mpl.Artist]":
    """Add rectangles that `col` fills and `border` outlines."""
    outlines = rectangles(*_ends(xleft, ybottom, xright, ytop))
    style = read_style(graphical, "rect")
    return invisible(draw_shapes(current_axes(style), outlines, style))


@addition("rug")
def rug(x: object, ticksize: float = 0.03, side: int = 1, **graphical: object) -> "mpl.Artist":
    """Mark each value on a side of the plot: 1 is below, 2 left, 3 above and 4 right."""
    ax = current_axes(style := read_style(graphical, "rug").defaults(lwd=0.5))
    values, is_far = places(x, "x"), side_name(side) in ("top", "right")
    order, height = slice(None, None, 1 if side % 2 else -1), 1 - ticksize if is_far else ticksize
    marks = draw_segments(ax, [values, is_far][order] + [values, height][order], style, False)
    marks.set_transform(ax.get_xaxis_transform() if side % 2 else ax.get_yaxis_transform())
    return invisible(marks)
