"""Lines, points and other marks at places in the data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from polyformula.calls.arguments import number
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import paired
from polyformula.models.protocols.model import Model
from polyformula.plots import mpl
from polyformula.plots.additions.agreement import agreed_line
from polyformula.plots.canvas import current_axes
from polyformula.plots.marks import draw_series, draw_smooth, draw_straight
from polyformula.plots.plotmath import Look
from polyformula.plots.results import addition, invisible
from polyformula.plots.style import Style, on_axis, places, read_style
from polyformula.plots.variables import formula_variables, variables_of
from polyformula.values.kinds import Floats

_CHARACTERS = list("1234567890abcdefghijklmnopqrstuvwxyz")


@addition("abline", pairs=False)
def abline(
    a: Any = None,
    b: Any = None,
    h: Any = None,
    v: Any = None,
    reg: Any = None,
    coef: Any = None,
    untf: bool = False,
    *,
    strict: bool = True,
    **graphical: Any,
) -> "list[mpl.Line2D]":
    """Add straight lines to the current plot, or to `ax`, and return them.

    Give a fit, an intercept `a` and a slope `b`, the pair as `coef`, heights `h` or places `v`. On
    a log axis the line is in the logarithms to base 10, unless `untf`. Where R would draw the first
    two coefficients of a larger model, or a fit of other axes, this is an error; with
    `strict=False`, as a port may have, it is R's line and a warning.

    >>> cars = dataset("cars")
    >>> ax = plot("dist ~ speed", data=cars)
    >>> line, = abline(lm("dist ~ speed", data=cars), col="red", lwd=2)
    >>> round(float(line.get_slope()), 3)
    3.932
    """
    ax = current_axes(style := read_style(graphical, "abline"))
    given, added = [each for each in (a, reg, coef) if each is not None], []
    if len(given) > 1 or (b is not None and a is None):
        raise PolyformulaError("abline() takes only one of a fit, `a` and `b`, or `coef`.")
    if given:
        is_fit = isinstance(line := given[0], Model)
        pair = agreed_line(line, ax, not untf, strict) if is_fit else _pair(line, b)
        added.append(_draw_sloping(ax, *pair, untf, style.line()))
    for draw, name, values in ((ax.axhline, "h", h), (ax.axvline, "v", v)):
        added += [draw(place, **style.line(k)) for k, place in enumerate(places(values, name))]
    return invisible(added)


def _pair(first: object, slope: object) -> tuple[float, float]:
    first = first.get("coefficients") if isinstance(first, Mapping) else first  # as of `lsfit`
    pair = places(first, "coef") if slope is None else [number(first, "a"), number(slope, "b")]
    if len(pair) != 2 or not np.isfinite(pair).all():
        raise PolyformulaError(
            "abline() needs two numbers, an intercept and a slope. For a curve, use plot_fit(fit)."
        )
    return pair[0], pair[1]


def _draw_sloping(
    ax: "mpl.Axes", intercept: float, slope: float, untf: bool, look: Look
) -> "mpl.Line2D":
    if ax.get_xscale() == ax.get_yscale() == "linear":
        return draw_straight(ax, intercept, slope, **look)
    across, up = ax.xaxis.get_transform(), ax.yaxis.get_transform()
    left, right = across.transform(np.array(ax.get_xlim()))
    steps = np.linspace(left, right, 201)
    x = across.inverted().transform(steps)
    y = intercept + slope * x if untf else up.inverted().transform(intercept + slope * steps)
    return ax.plot(x, y, scalex=False, scaley=False, **look)[0]


@addition("lines", evaluates=("x", "y"))
def lines(x: object, y: object = None, type: object = "l", **graphical: object) -> "mpl.Artist":
    """Join points, in the order given, on the current plot or on `ax`, and return the line.

    `x` may be a formula with `data`, or a result with `x` and `y`, as of `lowess` and `density`.

    >>> cars = dataset("cars")
    >>> ax = plot(cars)
    >>> lines(lowess(cars), col=2) in ax.lines
    True
    """
    across, up = coordinates("lines", Caller(), x, y, graphical)
    style = read_style(graphical, "lines", type=type)
    return invisible(draw_series(current_axes(style), across, up, style))


@addition("points", evaluates=("x", "y"))
def points(x: object, y: object = None, type: object = "p", **graphical: object) -> "mpl.Artist":
    """Add points to the current plot, or to `ax`, and return them. See `lines`.

    >>> ax = plot(dataset("cars"))
    >>> points(15.4, 42.98, col="red", pch=4).get_offsets().tolist()
    [[15.4, 42.98]]
    """
    across, up = coordinates("points", Caller(), x, y, graphical)
    style = read_style(graphical, "points", type=type)
    return invisible(draw_series(current_axes(style), across, up, style))


def coordinates(
    function: str, caller: Caller, x: object, y: object, arguments: dict[str, Any]
) -> tuple[Floats, Floats]:
    """From vectors, or from a formula, whose own arguments are taken out of the others."""
    if isinstance(x, Model) and not {"x", "y"} <= set(x.components()):
        raise PolyformulaError(f"{function}() takes x and y. Draw a fit with plot_fit().")
    if isinstance(x, str):
        arguments.update({} if y is None else {"data": y})
        response, others = formula_variables(function, caller, x, arguments)
        if response is None or len(others) > 1:
            raise PolyformulaError(f'{function}() needs a formula such as "y ~ x".')
        x, y = (others[0].value, response.value) if others else (response.value, None)
    across, up = paired(x, y)
    return on_axis(across), on_axis(up)


@addition("matlines")
def matlines(
    x: object, y: object = None, type: object = "l", **graphical: object
) -> "list[mpl.Artist]":
    """Add a line for each column of `y` to the current plot, or to `ax`, and return them.

    `x` is a vector, or has columns too. The columns take the values of `col` (by default 1 to 6),
    `lty` (1 to 5), `lwd`, `pch` and `type` in turn.

    >>> ax = plot([1, 2], [3, 4])
    >>> [line.get_ydata().tolist() for line in matlines([1, 2], [[2, 4], [3, 5]], lty=3)]
    [[2.0, 3.0], [4.0, 5.0]]
    """
    style = read_style(graphical, "matlines", type=type)
    return invisible(draw_columns(current_axes(style), x, y, style))


@addition("matpoints")
def matpoints(
    x: object, y: object = None, type: object = "p", **graphical: object
) -> "list[mpl.Artist]":
    """As `matlines`, with points."""
    return matlines(x, y, type, **graphical)


def draw_columns(ax: "mpl.Axes", x: object, y: object, style: Style) -> list[Any]:
    style = style.defaults(col=range(1, 7), lty=range(1, 6), pch=_CHARACTERS)
    xs, ys = ([None], _columns(x)) if y is None else (_columns(x), _columns(y))
    if not (xs and ys) or (len(xs) != len(ys) and min(len(xs), len(ys)) != 1):
        raise PolyformulaError(f"`x` has {len(xs)} columns, but `y` has {len(ys)}.")
    pairs = [paired(xs[k % len(xs)], ys[k % len(ys)]) for k in range(max(len(xs), len(ys)))]
    return [
        draw_series(ax, on_axis(across, ax.xaxis), on_axis(up, ax.yaxis), style.series(k))
        for k, (across, up) in enumerate(pairs)
    ]


def _columns(given: object) -> list[Any]:
    is_rows = type(given) is list and np.ndim(np.array(given, object)) == 2
    return [each.value for each in variables_of(np.array(given) if is_rows else given)]


@addition("panel.smooth")
def panel_smooth(
    x: object, y: object, *, span: float = 2 / 3, iter: int = 3, **graphical: object
) -> None:
    """Add points and their `lowess` curve, in the colour `col_smooth`: a panel for `pairs`."""
    (x, y), ink = map(on_axis, paired(x, y)), graphical.pop("col_smooth", 2)
    ax = current_axes(style := read_style(graphical, "panel.smooth"))
    draw_series(ax, x, y, style)
    draw_smooth(ax, x, y, replace(style, col=ink).line(), f=span, iter=iter)
