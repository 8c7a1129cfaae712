"""`abline`, `lines`, `matlines`, `points` and `legend`, which add to the current plot."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import count, number
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice
from polyformula.functions.statistics.coordinates import one_column, paired
from polyformula.models.protocols.model import Model
from polyformula.plots.agreement import line_of
from polyformula.plots.canvas import SHOWN, add_legend, current_axes
from polyformula.plots.marks import draw_series, draw_straight, series_key
from polyformula.plots.style import (
    BLUE,
    INK,
    LINE,
    POINT,
    Style,
    colour,
    positions,
    read_style,
    recycled,
)
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import Factor, Value, numbers

_PLACES = {
    "topleft": "upper left",
    "top": "upper center",
    "topright": "upper right",
    "left": "center left",
    "center": "center",
    "right": "center right",
    "bottomleft": "lower left",
    "bottom": "lower center",
    "bottomright": "lower right",
}


@r_function("abline")
def abline(
    a: Any = None,
    b: Any = None,
    h: Any = None,
    v: Any = None,
    reg: Any = None,
    coef: Any = None,
    *,
    ax: Any = None,
    **style: Any,
) -> list[Any]:
    """Add straight lines to the current plot, or to `ax`, and return them.

    Give a fit, an intercept `a` and a slope `b`, the pair as `coef`, heights `h` or places `v`.
    `col`, `lty` and `lwd` are R's. Where R would draw the first two coefficients of a larger model,
    or a fit to `log(y)` over a plot of `y`, this is an error: `plot_fit` draws those.

    >>> cars = dataset("cars")
    >>> ax = plot("dist ~ speed", data=cars)
    >>> line, = abline(lm("dist ~ speed", data=cars), col="red", lwd=2)
    >>> round(float(line.get_slope()), 3)
    3.932
    """
    look, ax = read_style(style, "abline", LINE).defaults(col=BLUE), current_axes(ax, "abline")
    given = [each for each in (a, reg, coef) if each is not None]
    if len(given) > 1 or not (given or (b is None and (h is not None or v is not None))):
        raise PolyformulaError(
            "abline() needs one of a fit, `a` and `b`, or `coef`; or `h` or `v`."
        )
    added = []
    if given:
        if (ax.get_xscale(), ax.get_yscale()) != ("linear", "linear"):
            raise PolyformulaError("A sloping line is not straight on a log axis. Use plot_fit().")
        added.append(draw_straight(ax, *_intercept_and_slope(given[0], b, ax), **look.line()))
    for draw, name, places in ((ax.axhline, "h", h), (ax.axvline, "v", v)):
        if places is not None:
            places = positions(_numeric(one_column(places, name), name))
            added += [draw(place, **look.line(k)) for k, place in enumerate(places)]
    return added


@r_function("lines")
def lines(x: Any, y: Any = None, *, ax: Any = None, **style: Any) -> Any:
    """Join points, in the order given, on the current plot or on `ax`, and return the line.

    `x` alone may be what `lowess` returns. `type`, `col`, `lty`, `lwd`, `pch` and `cex` are as in
    `plot`. Unlike R's, the axes grow to hold the line unless the plot was given limits.

    >>> cars = dataset("cars")
    >>> ax = plot(cars)
    >>> lines(lowess(cars), col=2) in ax.lines
    True
    """
    return _add("lines", x, y, ax, style, type="l", col=BLUE)


@r_function("points")
def points(x: Any, y: Any = None, *, ax: Any = None, **style: Any) -> Any:
    """Add points to the current plot, or to `ax`, and return them. See `lines`.

    >>> ax = plot(dataset("cars"))
    >>> points(15.4, 42.98, col="red", pch=4).get_offsets().tolist()
    [[15.4, 42.98]]
    """
    return _add("points", x, y, ax, style, type="p")


@r_function("matlines")
def matlines(x: Any, y: Any = None, *, ax: Any = None, **style: Any) -> list[Any]:
    """Add a line for each column of `y` to the current plot, or to `ax`, and return them.

    `x` is a vector, or has columns too. The columns take the values of `col` (by default 1 to 6),
    `lty` (1 to 5), `lwd` and `pch` in turn. See `lines`.

    >>> ax = plot([1, 2], [3, 4])
    >>> [line.get_ydata().tolist() for line in matlines([1, 2], [[2, 4], [3, 5]], lty=3)]
    [[2.0, 3.0], [4.0, 5.0]]
    """
    look = read_style(style, "matlines", LINE, POINT, ("type",))
    look = look.defaults(type="l", col=range(1, 7), lty=range(1, 6), pch=list("1234567890"))
    if y is None:
        x, y = np.arange(1, len(np.atleast_1d(x)) + 1), x
    xs, ys, ax = _columns(x), _columns(y), current_axes(ax, "matlines")
    if len(xs) != len(ys) and min(len(xs), len(ys)) != 1:
        raise PolyformulaError(f"`x` has {len(xs)} columns, but `y` has {len(ys)}.")
    pairs = [paired(xs[k % len(xs)], ys[k % len(ys)]) for k in range(max(len(xs), len(ys)))]
    return [
        draw_series(ax, positions(across), positions(up), look.series(k))
        for k, (across, up) in enumerate(pairs)
    ]


@r_function("legend")
def legend(
    x: Any = None,
    y: Any = None,
    legend: Any = None,
    fill: Any = None,
    col: Any = None,
    lty: Any = None,
    lwd: Any = None,
    pch: Any = None,
    *,
    bty: Literal["o", "n"] = "o",
    title: Any = None,
    cex: float = 1,
    horiz: bool = False,
    ncol: int = 1,
    ax: Any = None,
) -> Any:
    """Add a legend to the current plot, or to `ax`, and return it.

    `x` is a place such as "topright", or `x` and `y` are the top left corner. Each label takes the
    next value of `col`, `lty`, `lwd`, `pch` and `fill`; a None among them leaves that part out.
    `bty="n"` leaves out the box. It replaces a legend that the plot drew by itself.

    >>> ax = plot(dataset("cars"))
    >>> key = legend("topleft", legend=["Data", "Fit"], pch=[16, None], lty=[None, 1], col=[1, 2])
    >>> [text.get_text() for text in key.get_texts()]
    ['Data', 'Fit']
    """
    from matplotlib.patches import Patch

    if legend is None:
        y, legend = None, y
    if legend is None or x is None or not np.size(legend):
        raise PolyformulaError('legend() needs a place and labels: legend("topright", ["a", "b"]).')
    ax = current_axes(ax, "legend")
    if y is None:
        place: dict[str, Any] = {"loc": _PLACES[match_choice(x, tuple(_PLACES), "x")]}
    else:
        corner = [number(positions(one_column(v, k)), k) for k, v in (("x", x), ("y", y))]
        place = {"loc": "upper left", "bbox_to_anchor": corner, "bbox_transform": ax.transData}
    labels = ["NA" if text is None else text for text in strings_of(one_column(legend, "legend"))]
    lty = 1 if lty is None and lwd is not None else lty
    keys = []
    for k in range(len(labels)):
        paint, *look = (_entry(each, k) for each in (fill, col, lty, lwd, pch))
        key = series_key(Style(**dict(zip((*LINE, "pch"), look))))
        keys.append(key if paint is None else (Patch(fc=colour(paint), ec=INK), key))
    size = cex * 10
    earlier = ax.get_legend()
    add_legend(
        ax,
        list(zip(keys, labels)),
        "" if title is None else str(title),
        frameon=bty == "o",
        edgecolor=INK,
        fancybox=False,
        fontsize=size,
        title_fontsize=size,
        ncols=len(labels) if horiz else count(ncol, "ncol", 1),
        **place,
    )
    if earlier is not None and earlier.get_gid() == "added":
        ax.add_artist(earlier)
    ax.get_legend().set_gid("added")
    return ax.get_legend()


def _entry(given: Any, place: int) -> Any:
    """The value for one label of a legend, or None if it is missing."""
    if np.all(pd.isna(given)):
        return None
    codes, values = recycled(given, place + 1)
    return [*values, None][codes[place]]


def _columns(given: Any) -> list[Any]:
    return [given] if np.ndim(given) != 2 else [each for _, each in pd.DataFrame(given).items()]


def _add(function: str, x: Any, y: Any, ax: Any, style: dict[str, Any], **defaults: Any) -> Any:
    look = read_style(style, function, LINE, POINT, ("type",)).defaults(**defaults)
    if isinstance(x, str | Model):
        raise PolyformulaError(f"{function}() takes vectors x and y. For a fit, use plot_fit().")
    (across, up), ax = map(positions, paired(x, y)), current_axes(ax, function)
    SHOWN.setdefault(ax, []).append((across, up, ("", "")))
    return draw_series(ax, across, up, look)


def _numeric(value: Value, name: str) -> Value:
    if isinstance(value, Factor):
        raise PolyformulaError(f"`{name}` must be numbers or dates, not text.")
    return value


def _intercept_and_slope(first: Any, slope: Any, ax: Any) -> tuple[float, float]:
    if slope is not None:
        return number(first, "a"), number(slope, "b")
    if isinstance(first, Model):
        return line_of(first, ax, False)
    pair = numbers(one_column(first, "coef"))
    if len(pair) != 2 or not np.isfinite(pair).all():
        raise PolyformulaError(
            "abline() needs two numbers, an intercept and a slope. For a curve, use plot_fit(fit)."
        )
    return pair[0], pair[1]
