"""What the tests of residuals take: a least-squares fit, or a formula in its place."""

from typing import TypeAlias

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.models.arguments import ByName, ByRow, Data
from polyformula.models.linear.fit import LinearModel
from polyformula.models.protocols.factorised import Factorised, factorised
from polyformula.models.specification import specify
from polyformula.syntax.deparse import deparse

_ROUNDING = 1e-13


FitOrFormula: TypeAlias = Factorised | str


def fit_and_name(
    function: str,
    caller: Caller,
    given: str | Factorised,
    data: Data,
    env: ByName,
    weights: ByRow = None,
) -> tuple[Factorised, str]:
    """The least-squares fit that was given or that a formula describes, and its name."""
    fit: Factorised
    if isinstance(given, str):
        arguments = {"data": (data, None), "weights": (weights, None)}
        fit = LinearModel.fit(specify("lm", caller, given, arguments, env))
        name = fit.specification.spelling["formula"]
    elif weights is not None:
        raise PolyformulaError("A fit keeps its own weights. Give its formula to use others.")
    else:
        fit, name = factorised(given, "formula"), caller.spell(given, 0, "formula", "fit")
    if not fit.family.is_least_squares:
        raise PolyformulaError(
            f"{function}() is for least squares. R would ignore the family, and answer for the "
            "lm() of the same formula: give that fit if you mean it."
        )
    require_residuals(fit, function)
    if fit.frame.weights is not None or fit.frame.offset is not None:
        departs_from_r(f"{function}() honours the fit's weights and offset, which R's may not.")
    return fit, deparse(name)


def require_residuals(fit: Factorised, function: str) -> None:
    if not fit.df_residual or abs(fit.working_residuals).max() <= _ROUNDING * np.ptp(fit.response):
        raise PolyformulaError(f"The fit is perfect, so {function}() has no residuals to test.")
