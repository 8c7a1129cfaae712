"""estimatr's `lm_robust` and `iv_robust`: fits whose own errors are robust."""

import math
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.factors.crossing import row_codes
from polyformula.models.arguments import ByName, ByRow, Covariance, Data, Level
from polyformula.models.panel.bell_mccaffrey import BellMcCaffrey, adjusted_rows
from polyformula.models.panel.two_stage import TwoStage
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.robust import cluster_meat
from polyformula.models.specification import Specification, read_call
from polyformula.models.tails import f_p
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Name
from polyformula.text.numbers import format_c, format_pvalues, model_digits
from polyformula.values.columns import Columns
from polyformula.values.printing import printed

ErrorKind: TypeAlias = Literal["HC0", "HC1", "HC2", "HC3", "classical", "CR0", "CR2", "stata"]


@r_function("lm_robust", package="estimatr", pairs=False, in_data=("clusters",))
def lm_robust(
    formula: str,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    clusters: ByRow = None,
    *,
    se_type: ErrorKind | None = None,
    alpha: Level | None = None,
    env: ByName = None,
) -> "RobustModel":
    """Least squares with HC2 errors or, given `clusters`, with CR2 errors and Satterthwaite's df.

    Parameters
    ----------
    clusters
        A vector, or an R expression in a string, such as "school".
    se_type
        Without clusters "HC0" to "HC3" or "classical"; with them "CR0" or "CR2"; or "stata".
    alpha
        1 less the level of the printed intervals.

    Examples
    --------
    >>> fit = lm_robust("weight ~ Time", data=dataset("ChickWeight"), clusters="Chick")
    >>> fit.df.round(1).tolist()
    [48.8, 47.9]
    """
    specification = read_call(
        "lm_robust", Caller(), formula, env, data=data, weights=weights, subset=subset,
        clusters=clusters, se_type=se_type, alpha=alpha,
    )  # fmt: skip
    return RobustModel.fit(specification)


@r_function("iv_robust", package="estimatr", pairs=False, in_data=("clusters",))
def iv_robust(
    formula: str,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    clusters: ByRow = None,
    *,
    se_type: ErrorKind | None = None,
    alpha: Level | None = None,
    env: ByName = None,
) -> "RobustModel":
    """Two-stage least squares, with the formula of `ivreg` and the errors of `lm_robust`."""
    specification = read_call(
        "iv_robust", Caller(), formula, env, data=data, weights=weights, subset=subset,
        clusters=clusters, se_type=se_type, alpha=alpha,
    )  # fmt: skip
    return RobustModel.fit(specification)


def _column(place: int) -> property:
    return property(lambda fit: fit.to_frame().iloc[:, place])


class RobustModel(TwoStage):
    GLANCE = "r.squared adj.r.squared statistic p.value df.residual nobs se_type"
    _COMPONENTS = name_list(
        "coefficients std_error df statistic p_value conf_low conf_high fitted_values term alpha "
        "se_type df_residual nobs rank r_squared adj_r_squared fstatistic? vcov terms call"
    )

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        has_parts = specification.function == "iv_robust"
        terms = specification.terms(Special.PARTS if has_parts else Special.NONE)
        if has_parts and not terms.parts:
            raise PolyformulaError("Write the formula as y ~ regressors | all the instruments.")
        if (given := specification.settings.get("clusters")) is None:
            return cls(specification, specification.frame(terms))
        if isinstance(given, str):
            specification.spelling["clusters"] = node = parse(given)
        else:
            node = Name("(clusters)")
            specification.scope.captured[node.name] = specification.scope.adopt(given, "clusters")
        joined = terms.with_parts(node)
        if len(joined.parts[-1].terms) != 1:
            raise PolyformulaError("`clusters` must be one variable. For two ways, use feols().")
        frame = specification.frame(joined)
        keys: list[Any] = [frame.values[k] for k in joined.parts[-1].terms[0]]
        frame.terms = replace(joined, parts=joined.parts[:-1])
        return cls(specification, frame, row_codes(keys, frame.count))

    def __init__(self, specification: Specification, frame: ModelFrame, codes: Any = None):
        super().__init__(specification, frame)
        self.read_parts()
        self.solve()
        if self.dropped:
            departs_from_r("Of collinear columns the last is dropped, as in lm; R's choice varies.")
        get, self.nobs, self.R_CLASS = (
            specification.settings.get,
            frame.count,
            (specification.function,),
        )
        self.alpha, kind = get("alpha", 0.05), get("se_type", "HC2" if codes is None else "CR2")
        self.se_type = "HC1" if kind == "stata" and codes is None else kind
        if (codes is None) == (self.se_type in ("CR0", "CR2", "stata")):
            raise PolyformulaError('"CR0" and "CR2" are the errors for `clusters`, and need them.')
        self.uncertainty = (
            self.chosen_uncertainty(self.se_type) if codes is None else self._by(codes)
        )
        self.r_squared, self.adj_r_squared = self.explained_share(frame.terms.intercept)

    def _by(self, codes: Any) -> Uncertainty:
        if not codes.max():
            raise PolyformulaError("`clusters` must have at least 2 clusters.")
        basis, weights, name = self.score_basis(), self.frame.weights, f"Clustered ({self.se_type})"
        self.clusters[name] = {
            deparse(self.specification.spelling["clusters"]): int(codes.max()) + 1
        }
        if self.se_type != "CR2":
            rule = ("HC1", True) if self.se_type == "stata" else ("HC0", False)
            meat = cluster_meat(basis, self.score_residuals, [codes], *rule)
            return replace(self.uncertainty_from_meat(meat, name), df=int(codes.max()))
        roots = np.ones((len(codes), 1)) if weights is None else np.sqrt(weights)[:, None]
        u, v = basis.T / np.where(roots > 0, roots, 1), basis.T * roots
        adjusted = adjusted_rows(u, v, codes)
        meat = cluster_meat(adjusted.T, self.working_residuals, [codes], "HC0", False)
        root = self.uncertainty_from_meat(meat, name).root
        return BellMcCaffrey(root, root, 1.0, math.nan, self.root, u, v, adjusted, codes, name=name)

    def call_heading(self) -> str:
        return super().call_heading().replace("se.type = ", "se_type = ")

    def df_at(self, table: Columns | None) -> float:
        return self.df_residual

    def to_frame(self) -> pd.DataFrame:
        table = self.coefficient_tests().assign(DF=self.coefficient_df()).set_axis(self.kept)
        table = table.reindex(range(len(self.names))).set_axis(self.name_index())
        for place, bound in enumerate(self.confint(level=1 - self.alpha).to_numpy().T):
            table.insert(4 + place, ("CI Lower", "CI Upper")[place], bound)
        table.attrs["class"] = "matrix"
        return table

    def statistics(self) -> dict[str, Any]:
        return super().statistics() | {"se_type": self.se_type}

    def tidy_columns(self) -> dict[str, Any]:
        names = name_list("estimate std.error statistic p.value conf.low conf.high df")
        found = {"term": self.names, **dict(zip(names, self.to_frame().to_numpy().T))}
        return found | {"outcome": self.terms.variable_labels[0]}

    std_error, statistic, p_value, conf_low, conf_high, df = map(_column, range(1, 7))
    term = property(lambda self: list(self.names))
    vcov = property(lambda self: self.covariance())

    @property
    def fstatistic(self) -> pd.Series | None:
        test = self.slopes_test()
        return test and pd.Series({"value": test.f, "numdf": test.count, "dendf": test.df})

    @r_method
    def summary(self, *, vcov: Covariance = None) -> "RobustSummary":
        """The table with its intervals, R-squared and Wald's F."""
        fit = self.with_errors(vcov)
        return RobustSummary(fit, self.se_type if vcov is None else fit.uncertainty.name)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.to_frame(), digits)


class RobustSummary(ModelSummary):
    _COMPONENTS = name_list("call coefficients se_type r_squared adj_r_squared fstatistic?")

    coefficients = property(lambda self: self.fit.to_frame())

    def __init__(self, fit: RobustModel, se_type: str):
        super().__init__(fit)
        self.se_type, self.R_CLASS = se_type, (f"summary.{fit.specification.function}",)
        self.r_squared, self.adj_r_squared = fit.r_squared, fit.adj_r_squared
        self.fstatistic, self._dropped = fit.fstatistic, len(fit.dropped)

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        note = f" ({self._dropped} not defined because the design matrix is rank deficient)"
        text = (
            f"{fit.call_heading()}{'Weighted, ' * (fit.frame.weights is not None)}"
            f"Standard error type:  {self.se_type} \n\nCoefficients:{note * bool(self._dropped)}\n"
            f"{printed(self.coefficients, digits)}\n"
            f"Multiple R-squared:  {format_c(self.r_squared, digits)} ,\t"
            f"Adjusted R-squared:  {format_c(self.adj_r_squared, digits)} "
        )
        if self.fstatistic is not None:
            f, count, df = self.fstatistic
            (p,) = format_pvalues([f_p(f, count, df)], digits)
            text += f"\nF-statistic: {format_c(f, digits)} on {count:.0f} and {df:.0f} DF,"
            text += f"  p-value: {p}"
        return text + "\n"
