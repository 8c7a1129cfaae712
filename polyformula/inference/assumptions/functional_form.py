"""Whether a model has the right shape: Ramsey's RESET."""

from typing import Literal

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name
from polyformula.inference.htest import HypothesisTest
from polyformula.inference.projection import Projection
from polyformula.inference.samples.reading import sample_values
from polyformula.models.arguments import ByName, Data, Values
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.tails import f_p
from polyformula.values.kinds import Factor, Floats, numbers


@r_function("resettest", package="lmtest")
def resettest(
    formula: FitOrFormula,
    power: Values = (2, 3),
    type: Literal["fitted", "regressor", "princomp"] = "fitted",
    data: Data = None,
    *,
    env: ByName = None,
) -> HypothesisTest[pd.Series]:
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
    if df1 < len(extra) and type == "regressor":
        departs_from_r("Powers that add no column take no degrees of freedom; lmtest counts them.")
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
