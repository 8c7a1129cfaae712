"""R's `legend`."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, choice, count
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import paired
from polyformula.plots import mpl
from polyformula.plots.canvas import add_legend, current_axes, lettering
from polyformula.plots.colours import colour
from polyformula.plots.marks import hatches, series_key
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import LACKING, addition, invisible
from polyformula.plots.style import (
    LINE_WIDTH,
    Label,
    Several,
    Sizes,
    Style,
    each_of,
    nth,
    on_axis,
    read_style,
)

_PLACES = {  # row by row
    f"{row}{column}" or "center": f"{up} {across}".replace("center center", "center")
    for row, up in (("top", "upper"), ("", "center"), ("bottom", "lower"))
    for column, across in (("left", "left"), ("", "center"), ("right", "right"))
}


@addition("legend", pairs=False)
def legend(
    x: object = None,
    y: object = None,
    legend: object = None,
    fill: Several = None,
    col: object = None,
    lty: Several = None,
    lwd: object = None,
    pch: Several = None,
    *,
    border: object = "black",
    pt_bg: Several = None,
    pt_cex: Sizes = None,
    xjust: float = 0,
    yjust: float = 1,
    text_col: Several = None,
    box_col: Several = "black",
    ncol: int = 1,
    horiz: bool = False,
    title: Label | None = None,
    inset: Numbers = (0,),
    **graphical: object,
) -> "mpl.Legend":
    """Add a legend to the current plot, or to `ax`, and return it.

    `x` is a place such as "topright", or `x` and `y` are the top left corner. Each label takes the
    next value of `col`, `lty`, `lwd`, `pch` and `fill`; a None among them leaves that part out.
    `bty="n"` leaves out the box. It replaces a legend that the plot drew by itself.

    >>> ax = plot(dataset("cars"))
    >>> key = legend("topleft", legend=["Data", "Fit"], pch=[16, None], lty=[None, 1], col=[1, 2])
    >>> [text.get_text() for text in key.get_texts()]
    ['Data', 'Fit']
    """
    if legend is None:
        y, legend = None, y
    if x is None or not (labels := texts_of(legend, "legend")):
        raise PolyformulaError('legend() needs a place and labels: legend("topright", ["a", "b"]).')
    pch = list(pch) if isinstance(pch, str) and pch else pch  # as in R, each character is a symbol
    ax = current_axes(style := read_style(graphical, "legend", col=col, lwd=lwd, border=border))
    marks = Style(lty=lty, lwd=style.lwd, pch=pch, col=style.pen, bg=pt_bg, cex=pt_cex)
    marks = marks.defaults(lty=None if lwd is None else 1, cex=style.cex)
    keys: list[Any] = [series_key(marks.series(k)) for k in range(len(labels))]
    for k, hatch in enumerate(hatches(style, len(labels))):
        if not pd.isna(paint := nth(fill, k, None)) or hatch:
            face, edge = (None, paint or 1) if hatch else (paint, nth(style.border, k, None))
            box = mpl.Patch(lw=LINE_WIDTH, fc=colour(face), ec=colour(edge), hatch=hatch.strip())
            keys[k] = box, keys[k]
    size, earlier = lettering(ax, "", style.cex)["fontsize"] / 1.1, ax.get_legend()
    added = add_legend(
        ax,
        list(zip(keys, labels)),
        title or "",
        frameon=style.bty != "n" or "bty" not in graphical,
        edgecolor=colour(nth(box_col, 0, None)),
        facecolor=colour(nth(style.bg, 0, "white")),
        framealpha=0.85 if style.bg is None else None,
        labelcolor=each_of(style.ink if text_col is None else text_col, len(labels), colour),
        fancybox=False,
        fontsize=size,
        title_fontsize=size,
        ncols=len(labels) if horiz else count(ncol, "ncol", 1),
        **_placed(ax, x, y, np.resize(inset, 2), (xjust, yjust)),
    )
    if earlier is not None and earlier.get_gid() == "added":
        ax.add_artist(earlier).set_clip_on(False)
    added.set_gid("added")
    added.get_frame().set_linewidth(LINE_WIDTH)
    return invisible(added, LACKING)


def _placed(
    ax: "mpl.Axes", x: object, y: object, inset: np.ndarray, justified: tuple[float, float]
) -> dict[str, Any]:
    if isinstance(x, str):
        within = *inset, *(1 - 2 * inset)
        return {"loc": _PLACES[choice(x, "x", tuple(_PLACES))], "bbox_to_anchor": within}
    across, up = map(on_axis, paired(x, y))
    if not (len(across) and np.isfinite(across + up).all()):
        raise PolyformulaError('legend() needs a place: "topright", or its x and y.')
    column, row = (round(2 * np.clip(share, 0, 1)) for share in justified)
    anchor = list(_PLACES.values())[3 * (2 - row) + column]
    corner = across.min(), up.max()
    return {"loc": anchor, "bbox_to_anchor": corner, "bbox_transform": ax.transData}
