"""`abline`, `lines` and `points`, which add to the current plot."""

from typing import Any

import numpy as np

from polyformula.base.arguments import number
from polyformula.base.coordinates import one_column, paired
from polyformula.base.values import SECONDS_A_DAY, Factor, Floats, Logical, Times, Value, numbers
from polyformula.errors import PolyformulaError
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.model import DesignModel, Model
from polyformula.models.typical import columns_read
from polyformula.plots.canvas import current_axes
from polyformula.plots.marks import draw_series, draw_straight
from polyformula.plots.style import BLUE, LINE, POINT, positions, read_style

__all__ = ["abline", "lines", "points"]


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


def points(x: Any, y: Any = None, *, ax: Any = None, **style: Any) -> Any:
    """Add points to the current plot, or to `ax`, and return them. See `lines`.

    >>> ax = plot(dataset("cars"))
    >>> points(15.4, 42.98, col="red", pch=4).get_offsets().tolist()
    [[15.4, 42.98]]
    """
    return _add("points", x, y, ax, style, type="p")


def _add(function: str, x: Any, y: Any, ax: Any, style: dict[str, Any], **defaults: Any) -> Any:
    look = read_style(style, function, LINE, POINT, ("type",)).defaults(**defaults)
    if isinstance(x, str | Model):
        raise PolyformulaError(f"{function}() takes vectors x and y. For a fit, use plot_fit().")
    across, up = paired(x, y)
    return draw_series(current_axes(ax, function), positions(across), positions(up), look)


def _numeric(value: Value, name: str) -> Value:
    if isinstance(value, Factor):
        raise PolyformulaError(f"`{name}` must be numbers or dates, not text.")
    return value


def _intercept_and_slope(first: Any, slope: Any, ax: Any) -> tuple[float, float]:
    if slope is not None:
        return number(first, "a"), number(slope, "b")
    if isinstance(first, Model):
        return _line_of(first, ax)
    pair = numbers(one_column(first, "coef"))
    if len(pair) != 2 or not np.isfinite(pair).all():
        raise PolyformulaError(
            "abline() needs two numbers, an intercept and a slope. For a curve, use plot_fit(fit)."
        )
    return pair[0], pair[1]


def _line_of(fit: Model, ax: Any) -> tuple[float, float]:
    terms, frame = fit.terms, fit.frame
    variables = [variable for term in terms.terms for variable in term]
    if (
        not isinstance(fit, DesignModel)
        or (isinstance(fit, GeneralizedModel) and fit.family.link != "identity")
        or frame.offset is not None
        or len(variables) > 1
        or len(fit.names) != terms.intercept + len(variables)
        or any(isinstance(frame.values[k], Factor) for k in variables)
        or any(isinstance(frame.values[k], Logical) for k in variables if not terms.intercept)
    ):
        raise PolyformulaError(
            f"This fit of {fit.formula[:]} is not one straight line. Draw it with plot_fit(fit)."
        )
    for variable, shown in zip([0, *variables], (ax.dataLim.intervaly, ax.dataLim.intervalx)):
        for name, column in columns_read(frame, variable).items():
            if _distance(column, shown) < 0.2 * _distance(frame.values[variable], shown):
                raise PolyformulaError(
                    f"The fit is a straight line in {terms.variable_labels[variable]}, but the "
                    f"plot shows {name}. Draw it with plot_fit(fit)."
                )
    estimates = fit.solution.coefficients
    intercept, slope = estimates[0] if terms.intercept else 0.0, estimates[-1] if variables else 0.0
    x = frame.values[variables[0]] if variables else None
    return intercept, slope * (SECONDS_A_DAY if isinstance(x, Times) and not x.is_date else 1)


def _distance(value: Value, interval: Floats) -> float:
    """How far the range of the values is from the range of what was plotted."""
    places = positions(value)
    return abs(np.nanmin(places) - interval[0]) + abs(np.nanmax(places) - interval[1])
