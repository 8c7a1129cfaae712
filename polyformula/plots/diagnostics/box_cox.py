"""MASS's `boxcox`: the likelihood of each power of the response, and its plot."""

import numpy as np
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates
from polyformula.functions.statistics.interpolation import cubic_spline
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name
from polyformula.inference.projection import Projection
from polyformula.inference.samples.reading import sample_values
from polyformula.models.arguments import ByName, Data, Values
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.update import update
from polyformula.plots import mpl
from polyformula.plots.canvas import add_legend, panel
from polyformula.plots.results import chart
from polyformula.plots.style import BLUE, GREY, RED, read_style
from polyformula.values.kinds import Floats

_CURVE_POINTS = 100
_CELLS_AT_ONCE = 2**22


class BoxCox(Coordinates):
    """The profile log-likelihood `y` at each power `x`."""


@chart("boxcox", package="MASS", effects_with={("plotit", False): Effect.NONE})
def boxcox(
    object: FitOrFormula,
    lambda_: Values | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    data: Data = None,
    env: ByName = None,
    **graphical: object,
) -> BoxCox:
    """Plot the Box-Cox profile log-likelihood `.y` for powers `.x` of a model's response.

    It takes a fit or a formula. A weighted fit gets its weighted likelihood.

    Parameters
    ----------
    lambda_
        The powers; by default -2 to 2 by 0.1.
    plotit
        Whether to draw. If not, a prompt shows the numbers.
    interp
        Whether to interpolate to 100 powers; by default, when fewer are drawn.

    Examples
    --------
    >>> result = boxcox(lm("dist ~ speed", data=dataset("cars")))
    >>> round(float(result.x[result.y.argmax()]), 4)
    0.4242
    """
    powers = np.arange(41) * 0.1 - 2 if lambda_ is None else sample_values(lambda_, "lambda_")
    if not len(powers) or np.isnan(powers).any():
        raise PolyformulaError("`lambda_` must be numbers, with none missing.")
    if isinstance(object, Factorised) and data is not None:  # MASS fits again
        object = update(object, data=data)
    fit, _ = fit_and_name("boxcox", Caller(), object, data, env)
    if fit.frame.offset is not None:
        raise PolyformulaError("boxcox() needs a fit with no offset.")
    if fit.response.min() <= 0:
        raise PolyformulaError("The response must be positive. Add a constant to it first.")
    profile = _profile(fit, powers)
    if interp is None:
        interp = plotit and len(powers) < _CURVE_POINTS
    knots, places = np.unique(powers, return_index=True)
    if interp and len(knots) > 1:
        powers = np.linspace(knots[0], knots[-1], _CURVE_POINTS)
        profile = cubic_spline(knots, profile[places])(powers)
    result = BoxCox(powers, profile)
    if plotit:
        plot_box_cox(result, **graphical)
    return result


def _profile(fit: Factorised, powers: Floats) -> Floats:
    weights, logs = fit.frame.weights, np.log(fit.response)
    logs -= np.average(logs, weights=fit.has_weight)
    projection, step = Projection.of(fit, weights), max(1, _CELLS_AT_ONCE // len(logs))
    sums = []
    for start in range(0, len(powers), step):
        some = powers[start : start + step, None]
        transformed = np.expm1(some * logs) / np.where(some == 0, 1, some)
        transformed[some[:, 0] == 0] = logs
        left = projection.residuals(transformed)
        sums.append(np.einsum("ij,ij->i", left, left))
    return -fit.observations / 2 * np.log(np.concatenate(sums))


def plot_box_cox(profile: BoxCox, **graphical: object) -> "mpl.Axes":
    """The profile, its peak, and where it crosses the height that bounds a 95% interval."""
    order, style = profile.x.argsort(), read_style(graphical, "boxcox")
    x, y = profile.x[order], profile.y[order]
    cutoff = y.max() - special.chdtri(1, 0.05) / 2
    before = np.flatnonzero(np.diff(y > cutoff))
    crossings = x[before] + (cutoff - y[before]) * np.diff(x)[before] / np.diff(y)[before]
    with panel(style, xlab="λ", ylab="log-Likelihood") as ax:
        ax.plot(x, y, **style.defaults(col=BLUE, lwd=2.5).line())
        limit = ax.axhline(cutoff, color=GREY, linestyle=":")
        for place in crossings:
            ax.axvline(place, color=GREY, linestyle=":")
        peak = ax.axvline(x[y.argmax()], color=RED, linestyle="--")
        add_legend(ax, [(peak, f"Highest at λ = {x[y.argmax()]:.2f}"), (limit, "95% interval")])
    return ax
