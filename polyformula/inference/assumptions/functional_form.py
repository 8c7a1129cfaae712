"""Whether a model has the right shape: Ramsey's RESET, and the Box-Cox profile of the response."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import flag
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice
from polyformula.functions.statistics.interpolation import spline
from polyformula.inference.fit_arguments import fit_and_name, ordinary_residuals
from polyformula.inference.htest import HypothesisTest, sample_values
from polyformula.inference.projection import Projection
from polyformula.models.distributions import f_p
from polyformula.models.linear.fit import LinearModel
from polyformula.models.model import DesignModel
from polyformula.reports.report import Report
from polyformula.values.kinds import Factor, Floats, numbers
from polyformula.values.printing import printed

_CURVE_POINTS = 100
_CELLS_AT_ONCE = 2**22


@r_function("resettest")
def resettest(
    formula: Any,
    power: Any = (2, 3),
    type: str = "fitted",
    data: Any = None,
    *,
    env: Any = None,
) -> HypothesisTest:
    """Ramsey's RESET of a fit or a formula: an F test of adding powers to the model.

    `type` says of what: the "fitted" values, each numeric "regressor", or their first principal
    component, "princomp". Aliased columns, such as the square of a 0/1 variable, take no degrees of
    freedom; lmtest counts them. As in R, weights and offsets are ignored; a warning says so.

    >>> round(resettest(lm("dist ~ speed", data=dataset("cars"))).p_value, 3)
    0.222
    """
    type = match_choice(type, ("fitted", "regressor", "princomp"), "type")
    powers = np.unique(sample_values(power, "power"))
    if not (len(powers) and powers[0] >= 1 and (powers % 1 == 0).all()):
        raise PolyformulaError("`power` must be positive whole numbers, such as [2, 3].")
    fit, name = fit_and_name("resettest", Caller(), formula, data, env)
    residuals = ordinary_residuals(fit, "resettest")
    bases, in_model = (fit.response - residuals)[None], True
    if type != "fitted":
        bases, in_model = _regressors(fit)
    if type == "princomp":
        bases = np.linalg.eigh(np.atleast_2d(np.cov(bases)))[1][:, -1:].T @ bases
    # lmtest centres only the fitted values. With every lower power present, centring the others
    # changes nothing but the digits that survive.
    is_harmless = in_model and powers[-1] == np.count_nonzero(powers > 1) + 1
    if fit.terms.intercept and (type == "fitted" or is_harmless):
        bases = bases - bases.mean(axis=1, keepdims=True)
    bases = bases / np.maximum(abs(bases).max(axis=1, keepdims=True), np.finfo(float).tiny)
    projection = Projection.of(fit, None)
    extra = np.vstack([abs(bases) ** k * (np.sign(bases) if k % 2 else 1) for k in powers])
    explained, rss, df1 = projection.extended(residuals, extra)
    df2 = len(residuals) - projection.rank - df1
    if not (df1 and df2 and fit.terms.terms):
        cause = "leave no residual degrees of freedom" if not df2 else "add nothing to the model"
        raise PolyformulaError(f"The powers {cause}, so there is nothing to test.")
    statistic = explained / df1 / (rss / df2)
    p = float(f_p(statistic, df1, df2))
    return HypothesisTest("RESET test", name, {"RESET": statistic}, p, {"df1": df1, "df2": df2})


def _regressors(fit: DesignModel) -> tuple[Floats, bool]:
    """The columns of the numeric variables, and whether each is a term by itself."""
    numeric = [k for k in fit.blueprint.codings if not isinstance(fit.frame.values[k], Factor)]
    if not numeric:
        raise PolyformulaError('The model has no numeric predictor. Use type="fitted".')
    columns = np.vstack([numbers(fit.frame.values[k]).T for k in numeric])
    return columns, all((k,) in fit.terms.terms for k in numeric)


@dataclass(frozen=True, repr=False, eq=False)
class BoxCox(Report):
    """The profile log-likelihood `y` at each power `x`."""

    x: Floats
    y: Floats

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "y": self.y}, pd.RangeIndex(1, len(self.x) + 1))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed({"x": self.x, "y": self.y}, digits)


@r_function("boxcox")
def boxcox(
    object: Any,
    lambda_: Any = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    data: Any = None,
    env: Any = None,
) -> BoxCox:
    """The Box-Cox profile log-likelihood for powers of the response, of a fit or a formula.

    The result has the powers in `x` (`lambda_`, or -2 to 2 by 0.1) and the log-likelihoods in `y`,
    so the best power is `result.x[result.y.argmax()]`. Nothing is drawn until `plot(result)`. As in
    MASS, fewer than 100 powers are interpolated to 100, unless `plotit` or `interp` is False.

    A weighted fit gets its weighted likelihood; MASS weights the predictors but not the response.
    An offset is refused.

    >>> result = boxcox(lm("dist ~ speed", data=dataset("cars")))
    >>> round(float(result.x[result.y.argmax()]), 4)
    0.4242
    """
    powers = np.arange(41) * 0.1 - 2 if lambda_ is None else sample_values(lambda_, "lambda_")
    if not len(powers) or np.isnan(powers).any():
        raise PolyformulaError("`lambda_` must be numbers, with none missing.")
    fit, _ = fit_and_name("boxcox", Caller(), object, data, env)
    if not isinstance(fit, LinearModel) or fit.frame.offset is not None:
        raise PolyformulaError("boxcox() needs a fit from lm or aov with no offset.")
    if fit.response.min() <= 0:
        raise PolyformulaError("The response must be positive. Add a constant to it first.")
    profile = _profile(fit, powers)
    if interp is None:
        interp = flag(plotit, "plotit") and len(powers) < _CURVE_POINTS
    knots, places = np.unique(powers, return_index=True)
    if not flag(interp, "interp") or len(knots) < 2:
        return BoxCox(powers, profile)
    points = np.linspace(knots[0], knots[-1], _CURVE_POINTS)
    return BoxCox(points, spline(knots, profile[places], points))


def _profile(fit: LinearModel, powers: Floats) -> Floats:
    weights, logs = fit.frame.weights, np.log(fit.response)
    logs -= np.average(logs, weights=None if weights is None else weights > 0)
    projection, step = Projection.of(fit, weights), max(1, _CELLS_AT_ONCE // len(logs))
    sums = []
    for start in range(0, len(powers), step):
        some = powers[start : start + step, None]
        transformed = np.expm1(some * logs) / np.where(some == 0, 1, some)
        transformed[some[:, 0] == 0] = logs
        left = projection.residuals(transformed)
        sums.append(np.einsum("ij,ij->i", left, left))
    return -fit.observations / 2 * np.log(np.concatenate(sums))
