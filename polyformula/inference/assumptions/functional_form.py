"""Whether a model has the right shape: Ramsey's RESET, and the Box-Cox profile of the response."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.interpolation import spline
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name
from polyformula.inference.htest import HypothesisTest, sample_values
from polyformula.inference.projection import Projection
from polyformula.models.arguments import ByName, Data, Values
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.tails import f_p
from polyformula.models.update import update
from polyformula.reports.report import ListReport
from polyformula.values.kinds import Factor, Floats, numbers

_CURVE_POINTS = 100
_CELLS_AT_ONCE = 2**22


@r_function("resettest")
def resettest(
    formula: FitOrFormula,
    power: Values = (2, 3),
    type: Literal["fitted", "regressor", "princomp"] = "fitted",
    data: Data = None,
    *,
    env: ByName = None,
) -> HypothesisTest:
    """Ramsey's RESET of a fit or a formula: an F test of adding powers to the model.

    Unlike lmtest, it honours weights and offsets, and gives no degrees of freedom to aliased
    columns, such as the square of a logical.

    Parameters
    ----------
    power, type
        Of the "fitted" values, of each numeric "regressor", or of their first "princomp".
    """
    powers = np.unique(sample_values(power, "power"))
    if not (len(powers) and powers[0] >= 1 and (powers % 1 == 0).all()):
        raise PolyformulaError("`power` must be positive whole numbers, such as [2, 3].")
    fit, name = fit_and_name("resettest", Caller(), formula, data, env)
    residuals = fit.working_residuals
    bases, in_model = (fit.target - residuals)[None], True
    if type != "fitted":
        bases, in_model = _regressors(fit)
    if type == "princomp":
        bases = np.linalg.eigh(np.atleast_2d(np.cov(bases[:, fit.counted])))[1][:, -1:].T @ bases
    # lmtest centres only the fitted values. With every lower power present, centring the others
    # changes nothing but the digits that survive.
    is_harmless = in_model and powers[-1] == np.count_nonzero(powers > 1) + 1
    if fit.terms.intercept and (type == "fitted" or is_harmless):
        bases = bases - bases[:, fit.counted].mean(axis=1, keepdims=True)
    bases = bases * fit.has_weight
    bases = bases / np.maximum(abs(bases).max(axis=1, keepdims=True), np.finfo(float).tiny)
    projection = Projection.of(fit, fit.frame.weights)
    extra = np.vstack([abs(bases) ** k * (np.sign(bases) if k % 2 else 1) for k in powers])
    explained, rss, df1 = projection.extended(residuals, extra)
    df2 = fit.observations - projection.rank - df1
    if not (df1 and df2 and fit.terms.terms):
        cause = "leave no residual degrees of freedom" if not df2 else "add nothing to the model"
        raise PolyformulaError(f"The powers {cause}, so there is nothing to test.")
    statistic = explained / df1 / (rss / df2)
    p = float(f_p(statistic, df1, df2))
    return HypothesisTest("RESET test", name, {"RESET": statistic}, p, {"df1": df1, "df2": df2})


def _regressors(fit: Factorised) -> tuple[Floats, bool]:
    """The columns of the numeric variables, and whether each is a term by itself."""
    numeric = [k for k in fit.blueprint.codings if not isinstance(fit.frame.values[k], Factor)]
    if not numeric:
        raise PolyformulaError('The model has no numeric predictor. Use type="fitted".')
    columns = np.vstack([numbers(fit.frame.values[k]).T for k in numeric])
    return columns, all((k,) in fit.terms.terms for k in numeric)


@dataclass(frozen=True, repr=False, eq=False)
class BoxCox(ListReport):
    """The profile log-likelihood `y` at each power `x`."""

    _COMPONENTS = ("x", "y")

    x: Floats
    y: Floats

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "y": self.y}, pd.RangeIndex(1, len(self.x) + 1))


@r_function("boxcox")
def boxcox(
    object: FitOrFormula,
    lambda_: Values | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    data: Data = None,
    env: ByName = None,
) -> BoxCox:
    """The Box-Cox profile log-likelihood `.y` for powers `.x` of a fit's or a formula's response.

    Nothing is drawn until `plot(result)`. A weighted fit gets its weighted likelihood.

    Parameters
    ----------
    lambda_
        The powers; by default -2 to 2 by 0.1.
    plotit, interp
        As in MASS, fewer than 100 powers are interpolated to 100, unless either is False.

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
    if not interp or len(knots) < 2:
        return BoxCox(powers, profile)
    points = np.linspace(knots[0], knots[-1], _CURVE_POINTS)
    return BoxCox(points, spline(knots, profile[places], points))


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
