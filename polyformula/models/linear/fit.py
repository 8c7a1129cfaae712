"""`lm`: a linear model by least squares."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import (
    ByName,
    ByRow,
    Covariance,
    Data,
    FromZero,
    Interval,
    Level,
    NaAction,
    Picked,
    RankDeficient,
)
from polyformula.models.comparison import compare_least_squares
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.linear.anova import sequential_anova
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.multivariate.fit import SeveralResponses, has_several_responses
from polyformula.models.protocols.factorised import LeastSquares
from polyformula.models.protocols.linear_predictor import is_by_term
from polyformula.models.protocols.model import ALREADY_FITTED, OtherFit
from polyformula.models.protocols.prediction import NewData, Prediction
from polyformula.models.specification import Specification, read_call
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import name_list
from polyformula.solver.factorisation import TOLERANCE
from polyformula.values.kinds import Floats


@r_function("lm", ignores=("family", "type", "na.rm"), pairs=False, package="stats")
def lm(
    formula: str,
    data: Data = None,
    subset: ByRow = None,
    weights: ByRow = None,
    na_action: NaAction = None,
    *,
    model: bool | None = None,
    x: bool | None = None,
    y: bool | None = None,
    qr: bool | None = None,
    singular_ok: bool | None = None,
    contrasts: ByName = None,
    offset: ByRow = None,
    tol: FromZero | None = None,
    env: ByName = None,
) -> "LinearModel":
    """Fit a linear model to an R formula.

    Parameters
    ----------
    formula, data
        Names are looked up in `data`, and then among your variables. With a matrix on the left,
        such as `cbind(y1, y2)`, results have a column for each response.
    subset, weights, offset
        A vector, or an R expression in a string. Row numbers go in quotes: `subset="train"`.
    na_action
        `na_omit` (the default), `na_exclude` or `na_fail`.
    model, x, y, qr
        `x` and `y` keep the design and the response, as `.x` and `.y`. The others are always kept.
    singular_ok, tol
        A column is aliased when less than `tol` (1e-7) of it is new. False makes that an error.
    contrasts
        By factor, a name such as "contr.sum" or a matrix.
    env
        Variables and functions for the formula, in place of your own variables.

    Examples
    --------
    >>> coef(lm("dist ~ speed + I(speed^2)", data=dataset("cars"))).round(3).tolist()
    [2.47, 0.913, 0.1]
    """
    specification = read_call(
        "lm", Caller(), formula, env, data=data, subset=subset, weights=weights,
        na_action=na_action, model=model, x=x, y=y, qr=qr, singular_ok=singular_ok,
        contrasts=contrasts, offset=offset, tol=tol,
    )  # fmt: skip
    return LinearModel.fit(specification)


class LinearModel(LeastSquares):
    R_CLASS: tuple[str, ...] = ("lm",)
    FITTER = "lm"
    _COMPONENTS = name_list(
        "coefficients residuals effects rank fitted_values weights? assign qr df_residual "
        "na_action? offset? contrasts? xlevels call terms model x? y?"
    )

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.response = numeric_response(frame)
        tolerance = specification.settings.get("tol", TOLERANCE)
        if tolerance >= 1:
            raise PolyformulaError(f"`tol` must be below 1, not {tolerance:g}.")
        self.blueprint, self.design = learn(frame, specification.settings.get("contrasts"))
        self.solve_best(tolerance)
        self.check_solution()

    @classmethod
    def fit(cls, specification: Specification | None = None, **options: object) -> Any:
        if specification is None:
            raise PolyformulaError(ALREADY_FITTED)
        frame = specification.frame()
        if has_several_responses(frame):
            return SeveralResponses(specification, frame, cls)
        return cls(specification, frame)

    def components(self) -> Iterable[str]:
        names = list(super().components())
        if self.frame.weights is not None:  # R's weighted fit has an order of its own
            names[2:6] = "fitted.values", "effects", "weights", "rank"
        return names

    @r_method
    def summary(self, correlation: bool = False, *, vcov: Covariance = None) -> LinearSummary:
        """The table of coefficients, R-squared and the F test."""
        return LinearSummary(self.with_errors(vcov)).correlated(correlation)

    @r_method
    def anova(
        self,
        *others: OtherFit,
        scale: FromZero = 0,
        test: Literal["F", "Chisq", "LRT"] | None = "F",
    ) -> AnovaTable:
        """Test the terms in sequence, or compare fits; see `polyformula.anova`."""
        if others:
            return compare_least_squares((self, *others), scale, test)
        return sequential_anova(self)

    @r_method
    def predict(
        object,
        newdata: Data = None,
        se_fit: bool = False,
        *,
        interval: Interval = "none",
        level: Level = 0.95,
        type: Literal["response", "terms"] = "response",
        terms: Picked = None,
        pred_var: ByRow = None,
        weights: ByRow = None,
        rankdeficient: RankDeficient = None,
        vcov: Covariance = None,
    ) -> pd.Series | pd.DataFrame | Prediction:
        """Predict for new rows or the fit's own; see `polyformula.predict`."""
        fit = object.with_errors(vcov)
        new = NewData(fit, newdata, rankdeficient)
        if not is_by_term(type, terms):
            return new.predicted(se_fit, interval, level, pred_var, weights)
        if interval != "none":
            raise PolyformulaError('type="terms" has no intervals. Ask for se_fit=True.')
        return fit.by_term(new, terms, se_fit)

    @property
    def y(self) -> pd.Series | None:
        is_kept = self.specification.settings.get("y")
        return self.frame.by_row(self.response, pad=False) if is_kept else None

    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        count = self.frame.count  # as in R, a row of zero weight counts as a parameter
        misfit = least_squares_misfit(self.deviance, count, scale)
        return float(misfit) + k * (count - self.df_residual)


def least_squares_misfit(rss: float | Floats, count: int, scale: float) -> Any:
    """Before its penalty, AIC up to a constant or, with a known `scale`, Mallows' Cp."""
    return rss / scale - count if scale else count * np.log(rss / count)
