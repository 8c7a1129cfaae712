"""estimatr's `lm_robust` and `iv_robust`: fits whose own errors are robust."""

import math
import re
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import linalg

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special, Terms
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.factors.crossing import row_codes
from polyformula.models.arguments import USUAL_LEVEL, ByName, ByRow, Covariance, Data, Level
from polyformula.models.panel.bell_mccaffrey import BellMcCaffrey, adjusted_rows
from polyformula.models.panel.effects import WithEffects, crossed_factor
from polyformula.models.panel.random_effects import dummies
from polyformula.models.panel.two_stage import wald_words
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification, read_call
from polyformula.reports.report import name_list
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Name, Node, Number
from polyformula.text.numbers import format_c, model_digits
from polyformula.values.columns import Columns
from polyformula.values.limits import check_size
from polyformula.values.printing import printed

ErrorKind: TypeAlias = Literal["HC0", "HC1", "HC2", "HC3", "classical", "CR0", "CR2", "stata"]


@r_function("lm_robust", package="estimatr", pairs=False, in_data=("clusters", "fixed_effects"))
def lm_robust(
    formula: str,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    clusters: ByRow = None,
    fixed_effects: str | None = None,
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
    fixed_effects
        Factors to absorb, such as "~ firm + year". HC2, HC3 and CR2 need all their dummies in
        memory, so with many levels use "stata", or `feols`.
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
        clusters=clusters, fixed_effects=fixed_effects, se_type=se_type, alpha=alpha,
    )  # fmt: skip
    return RobustModel.fit(specification)


@r_function("iv_robust", package="estimatr", pairs=False, in_data=("clusters", "fixed_effects"))
def iv_robust(
    formula: str,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    clusters: ByRow = None,
    fixed_effects: str | None = None,
    *,
    se_type: ErrorKind | None = None,
    alpha: Level | None = None,
    env: ByName = None,
) -> "RobustModel":
    """Two-stage least squares, with the formula of `ivreg` and the errors of `lm_robust`."""
    specification = read_call(
        "iv_robust", Caller(), formula, env, data=data, weights=weights, subset=subset,
        clusters=clusters, fixed_effects=fixed_effects, se_type=se_type, alpha=alpha,
    )  # fmt: skip
    return RobustModel.fit(specification)


def _column(place: int) -> property:
    return property(lambda fit: fit.to_frame().iloc[:, place])


class RobustModel(WithEffects):
    HIDES_ALIASED = False
    GLANCE = "r.squared adj.r.squared statistic p.value df.residual nobs se_type"
    _COMPONENTS = name_list(
        "coefficients std_error df statistic p_value conf_low conf_high fitted_values term alpha "
        "se_type df_residual nobs rank r_squared adj_r_squared fstatistic? vcov terms call"
    )

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        get, has_parts = specification.settings.get, specification.function == "iv_robust"
        terms = specification.terms(Special.PARTS if has_parts else Special.NONE)
        if has_parts and not terms.parts:
            raise PolyformulaError("Write the formula as y ~ regressors | all the instruments.")
        parts: list[Node] = []
        for name in ("clusters", "fixed_effects"):
            node: Node = Number(1) if get(name) is None else Name(f"({name})")
            if isinstance(given := get(name), str):
                specification.spelling[name], node = parse(given), parse(given.lstrip("~ "))
            elif given is not None:
                specification.scope.captured[f"({name})"] = specification.scope.adopt(given, name)
            parts.append(node)
        frame = specification.frame(terms.with_parts(*parts))
        *own, clusters, effects = frame.terms.parts
        if get("clusters") is not None and len(clusters.terms) != 1:
            raise PolyformulaError("`clusters` must be one variable. For two ways, use feols().")
        frame.terms = replace(frame.terms, parts=tuple(own))
        return cls(specification, frame, clusters, effects)

    def __init__(
        self, specification: Specification, frame: ModelFrame, clusters: Terms, effects: Terms
    ):
        super().__init__(specification, frame)
        get, self.nobs = specification.settings.get, frame.count
        self.R_CLASS, self.alpha = (specification.function,), get("alpha", 0.05)
        self.read_parts()
        self.groupings = {
            name: (crossed_factor([frame.values[k] for k in term]), term)
            for name, term in zip(effects.labels, effects.terms)
        }
        if self.groupings:
            if frame.weightless or self.names[0] != "(Intercept)":
                raise PolyformulaError("`fixed_effects` need an intercept, and no weight of zero.")
            self.x, self.names, self.columns = self.x[1:], self.names[1:], self.columns[1:]
        self.absorb(frame.weights)
        self.solve()
        if frame.offset is not None:
            departs_from_r("This subtracts the offset, which R ignores.")
        if self.dropped:
            departs_from_r("Of collinear columns the last is dropped, as in lm; R's choice varies.")
        kind = get("se_type", "CR2" if clusters.terms else "HC2")
        self.se_type = "HC1" if kind == "stata" and not clusters.terms else kind
        if bool(clusters.terms) != (self.se_type in ("CR0", "CR2", "stata")):
            raise PolyformulaError('"CR0" and "CR2" are the errors for `clusters`, and need them.')
        self.uncertainty = (
            self._clustered(clusters) if clusters.terms else self.chosen_uncertainty(self.se_type)
        )
        self.r_squared, self.adj_r_squared = self.explained_share(frame.terms.intercept)
        if self.groupings:
            self.projected, left = (self.r_squared, self.adj_r_squared), self.deviance / self.total
            self.r_squared = 1 - left
            self.adj_r_squared = 1 - left * (self.nobs - 1) / self.df_residual

    def _whole_basis(self) -> Floats:
        """The scores' basis, and then an orthonormal one of the absorbed effects."""
        if not self.groupings:
            return self.score_basis()
        check_size(self.nobs * self.absorbed, f"{self.se_type} with these effects", 10**8)
        columns = np.vstack([dummies(x).T.toarray() for x in self.absorber.factors])
        roots = np.sqrt(1 if self.frame.weights is None else self.frame.weights)
        return np.vstack([self.score_basis(), linalg.orth((columns * roots).T).T])

    @property
    def leverages(self) -> Floats:
        squares = np.square(self._whole_basis())
        # A row that is alone in its level has no say in the slopes, and so none in their errors.
        return np.where(squares[self.rank :].sum(axis=0) > 1 - 1e-10, 0, squares.sum(axis=0))

    def _clustered(self, clusters: Terms) -> Uncertainty:
        keys: list[Any] = [self.frame.values[k] for k in clusters.terms[0]]
        codes, weights = row_codes(keys, self.nobs), self.frame.weights
        name, df = f"Clustered ({self.se_type})", int(codes.max())
        ways = {deparse(self.specification.spelling["clusters"]): codes}
        if self.se_type != "CR2":
            factor = (self.observations - 1) / self.df_residual * (1 + 1 / max(df, 1))
            return replace(self.by_clusters(name, ways, factor ** (self.se_type == "stata")), df=df)
        basis = self._whole_basis().T
        roots = np.ones((len(codes), 1)) if weights is None else np.sqrt(weights)[:, None]
        u, v = basis / np.where(roots > 0, roots, 1), basis * roots
        adjusted = adjusted_rows(u, v, codes)[:, : self.rank]
        root = self.by_clusters(name, ways, 1, (adjusted.T, self.working_residuals)).root
        return BellMcCaffrey(root, root, 1.0, math.nan, self.root, u, v, adjusted, codes, name=name)

    def call_heading(self) -> str:
        return re.sub(r"\b(se|fixed)\.(type|effects) = ", r"\1_\2 = ", super().call_heading())

    def df_at(self, table: Columns | None) -> float:
        return self.df_residual

    def wald_intervals(
        self, places: list[int], level: float, df: float | None = None
    ) -> pd.DataFrame:
        """Unless a level is given, it is that of the fit's `alpha`."""
        return super().wald_intervals(places, 1 - self.alpha if level is USUAL_LEVEL else level, df)

    def predict(self, *arguments: Any, **options: Any) -> Any:
        found = super().predict(*arguments, **options)
        if not isinstance(found, pd.Series):
            departs_from_r("R puts these in a list, and takes their level from `alpha`.")
        return found

    def to_frame(self) -> pd.DataFrame:
        table = self.coefficient_tests().assign(DF=self.coefficient_df()).set_axis(self.kept)
        table = table.reindex(range(len(self.names))).set_axis(self.name_index())
        for place, bound in enumerate(self.confint(level=1 - self.alpha).to_numpy().T):
            table.insert(4 + place, ("CI Lower", "CI Upper")[place], bound)
        table.attrs["class"] = "matrix"
        return table

    def measures(self) -> dict[str, Any]:
        found = {"r.squared": self.r_squared, "adj.r.squared": self.adj_r_squared}
        found |= dict.fromkeys(["statistic", "p.value"] * bool(self.groupings), math.nan)
        return super().measures() | found

    def statistics(self) -> dict[str, Any]:
        return super().statistics() | {"df.residual": self.df.iloc[0], "se_type": self.se_type}

    def tidy_columns(self) -> dict[str, Any]:
        names = name_list("estimate std.error statistic p.value conf.low conf.high df")
        found = {"term": self.names, **dict(zip(names, self.to_frame().to_numpy().T))}
        return found | {"outcome": self.terms.variable_labels[0]}

    std_error, statistic, p_value, conf_low, conf_high, df = map(_column, range(1, 7))
    term = property(lambda self: list(self.names))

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

    fit: RobustModel

    coefficients = property(lambda self: self.fit.to_frame())

    def __init__(self, fit: RobustModel, se_type: str):
        super().__init__(fit)
        self.se_type, self.R_CLASS = se_type, (f"summary.{fit.specification.function}",)
        self.r_squared, self.adj_r_squared = fit.r_squared, fit.adj_r_squared
        self.fstatistic = fit.fstatistic

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        note = f" ({len(fit.dropped)} not defined because the design matrix is rank deficient)"
        text = (
            f"{fit.call_heading()}{'Weighted, ' * (fit.frame.weights is not None)}"
            f"Standard error type:  {self.se_type} \n\nCoefficients:{note * bool(fit.dropped)}\n"
            f"{printed(self.coefficients, digits)}"
        )
        shares = {"": (fit.r_squared, fit.adj_r_squared)}
        shares |= {" (proj. model)": fit.projected} if fit.groupings else {}
        for kind, pair in shares.items():
            share, adjusted = (format_c(x, digits) for x in pair)
            text = text.removesuffix(" ") + f"\nMultiple R-squared{kind}:  {share} ,\t"
            text += f"Adjusted R-squared{kind}:  {adjusted} "
        if test := fit.slopes_test():
            f, sizes, p = wald_words(test, test.df, digits)
            text += f"\nF-statistic{kind}: {format_c(f, digits)} on {sizes} DF,  p-value: {p}"
        return text + "\n"
