"""MASS's `rlm`: least squares, reweighted until outliers count for little (Huber, 1981)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.calls.function import defined, r_function
from polyformula.calls.registry import FunctionLike
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.models.arguments import ByName, ByRow, Data, NaAction
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.prediction import Estimates
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.quartiles import quartile_lines
from polyformula.models.specification import Specification, read_call
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.solver.rows import Floats
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers, model_digits, round_decimals, significant
from polyformula.values.columns import Columns
from polyformula.values.printing import printed

_TOLERANCE = 1e-4  # of the change in the residuals, relative to their length


def _define_psi(name: str, norm: str) -> Callable[..., Any]:
    def psi(u: Numbers, *, deriv: bool = False) -> Floats:
        from statsmodels.robust import norms

        own = getattr(norms, norm)()
        return 1.0 * (own.psi_deriv(u) if deriv else own.weights(u))

    summary = "The weight that `rlm` gives a scaled residual, or the slope of its influence."
    return defined(psi, name, summary, package="MASS")


psi_huber = _define_psi("psi.huber", "HuberT")
psi_bisquare = _define_psi("psi.bisquare", "TukeyBiweight")
psi_hampel = _define_psi("psi.hampel", "Hampel")


@r_function("rlm", package="MASS", pairs=False)
def rlm(
    formula: str,
    data: Data = None,
    *,
    subset: ByRow = None,
    na_action: NaAction = None,
    psi: FunctionLike | None = None,
    maxit: int | None = None,
    env: ByName = None,
) -> "RobustModel":
    """Fit a linear model by M-estimation, with Huber's function unless `psi` is another.

    `fit.w` has the weight that each row got, and `fit.s` the scale of the residuals.

    >>> from polyformula import r
    >>> r.rlm("stack.loss ~ .", dataset("stackloss")).w[:4].round(2).tolist()
    [1.0, 1.0, 0.79, 0.5]
    """
    given = {"data": data, "psi": psi, "maxit": maxit, "subset": subset, "na_action": na_action}
    return RobustModel.fit(read_call("rlm", Caller(), formula, env, **given))


class RobustModel(LinearPredictor):
    R_CLASS = ("rlm", "lm")
    _COMPONENTS = name_list("coefficients residuals fitted_values w s converged call terms model")
    df_tests = np.inf

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        blueprint, design = learn(frame)
        self.blueprint = blueprint.as_written()
        self.design, self.response = self.blueprint.design(design.inputs), numeric_response(frame)
        x, y, get = self.design.matrix(), self.response, specification.settings.get
        if frame.offset is not None or np.linalg.matrix_rank(x / abs(x).max(axis=0)) < x.shape[1]:
            raise PolyformulaError("rlm() takes no offset, and no column that others determine.")
        (basis, triangle), psi = np.linalg.qr(x), get("psi", psi_huber)
        residuals, self.steps, self.converged = y - basis @ (y @ basis), 0, False
        while not self.converged and self.steps < get("maxit", 20):
            self.s, before = float(np.median(abs(residuals)) / 0.6745), residuals
            if not self.s > 1e-13 * abs(y).max():
                raise PolyformulaError("Half of the rows are fitted exactly, so the scale is 0.")
            roots = np.sqrt(weights := psi(residuals / self.s))
            stable = np.linalg.lstsq(basis * roots[:, None], y * roots, rcond=None)[0]
            residuals, self.steps, self.w = y - basis @ stable, self.steps + 1, weights
            change = np.linalg.norm(residuals - before) / np.linalg.norm(before)
            self.converged = bool(change <= _TOLERANCE)
        if not self.converged:
            warn(f"rlm() did not converge in {self.steps} steps. Give a larger `maxit`.")
        self.estimates, self.root = np.linalg.solve(triangle, stable), np.linalg.inv(triangle)
        slopes, (rows, columns) = psi(residuals / self.s, deriv=True), x.shape
        inflation = 1 + columns / rows * np.var(slopes, ddof=1) / np.mean(slopes) ** 2
        variance = np.square(residuals * psi(residuals / self.s)).sum() / (rows - columns)
        self.root *= np.sqrt(variance / self.dispersion) * inflation / np.mean(slopes)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        departs_from_r("This fit is tested by z or chi-squared, as in lmtest. car takes F.")
        return self.uncertainty

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        if with_variances:
            departs_from_r("These errors follow vcov(), where MASS's take the weights as known.")
        return super().estimate(table, with_variances)

    def confint(self, *arguments: Any, **options: Any) -> Any:
        departs_from_r("These are Wald's intervals, where R gives NA.")
        return super().confint(*arguments, **options)

    def summary(self) -> "RobustSummary":  # type: ignore[override]
        return RobustSummary(self)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        ending = f"Ran {self.steps} iterations without convergence"
        ending = f"Converged in {self.steps} iterations" if self.converged else ending
        return (
            f"{self.call_heading()[1:-1]}{ending}\n\n"
            f"Coefficients:\n{printed(self.coefficients, digits)}\n"
            f"Degrees of freedom: {self.observations} total; {self.df_residual} residual\n"
            f"{self.omitted_note()}Scale estimate: {significant(self.s, 3)} \n"
        )


@dataclass(repr=False, eq=False)
class RobustSummary(Report):
    R_CLASS = ("summary.rlm",)
    _COMPONENTS = name_list("coefficients sigma")

    fit: RobustModel

    sigma = property(lambda self: self.fit.s)
    coefficients = property(lambda self: self.to_frame())

    def to_frame(self) -> pd.DataFrame:
        table = self.fit.coefficient_tests().iloc[:, :3]
        return table.set_axis(["Value", "Std. Error", "t value"], axis=1)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, table, digits = self.fit, self.to_frame(), model_digits(digits)
        cells = np.reshape(format_numbers(round_decimals(table.to_numpy().flat, digits)), (-1, 3))
        residuals = quartile_lines(fit.working_residuals, digits)
        if fit.df_residual <= 5:
            residuals = printed(fit.residuals, digits)
        return (
            f"\nCall: {wrapped(fit.specification.call)}\nResiduals:\n{residuals}\n"
            f"Coefficients:\n{grid(fit.names, table.columns, cells.T.tolist(), right=False)}\n"
            f"Residual standard error: {significant(fit.s, digits)} on {fit.df_residual} "
            f"degrees of freedom\n{fit.omitted_note()}"
        )
