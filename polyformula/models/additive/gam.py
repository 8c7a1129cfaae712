"""The gam package's `gam`: a sum of smooth terms, by backfitting within local scoring."""

import math
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, warn
from polyformula.models.additive.smoothers import Smooth, SplineTerm, read_smooths
from polyformula.models.additive.summary import AdditiveSummary
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Picked, places_among
from polyformula.models.comparison import comparison_table, differences, test_columns
from polyformula.models.families.family import FamilyLike, as_family
from polyformula.models.protocols.fitted import Estimates, Likelihood
from polyformula.models.protocols.model import OtherFit
from polyformula.models.protocols.prediction import NewData, Prediction
from polyformula.models.specification import Specification, read_call
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import name_list
from polyformula.reports.source import wrapped
from polyformula.solver.factorisation import TOLERANCE, factorise_columns
from polyformula.solver.rows import Floats
from polyformula.syntax.underline import error_at
from polyformula.text.numbers import format_number, round_decimals
from polyformula.values.columns import Columns
from polyformula.values.kinds import Factor, Logical

_MOST_ROUNDS, _SETTLED = 30, 1e-7


@r_function("gam", package="gam", pairs=False)
def gam(
    formula: str,
    family: FamilyLike = None,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    *,
    env: ByName = None,
) -> "AdditiveModel":
    """Fit an additive model, as Hastie's gam package does. This is not mgcv's `gam`.

    Beside the terms of `glm`, the formula takes `s(x, df=4)`, a smoothing spline, and
    `lo(x, span=0.5)`, a local line or, with several columns, a local plane. `lo` predicts NaN
    beyond the data. As in R, standard errors are only for the fitted rows.

    Examples
    --------
    >>> fit = gam("mpg ~ s(wt, 3) + hp", data=dataset("mtcars"))
    >>> round(deviance(fit), 1)
    137.7
    """
    arguments = {"family": family, "data": data, "weights": weights, "subset": subset}
    return AdditiveModel.fit(
        read_call("gam", Caller(), formula, env, **arguments, na_action=na_action)
    )


class AdditiveModel(Likelihood):
    R_CLASS = ("Gam", "glm", "lm")
    _COMPONENTS = name_list(
        "coefficients residuals fitted_values rank df_residual nl_df additive_predictors family "
        "deviance aic null_deviance y df_null model call formula terms na_action?"
    )

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        terms, wanted = read_smooths(specification.terms(), specification.scope)
        return cls(specification, specification.frame(terms), wanted)

    def __init__(self, specification: Specification, frame: ModelFrame, wanted: dict[int, Any]):
        super().__init__(specification, frame)
        self.family = family = as_family(specification.settings.get("family", "gaussian"))
        self.outcomes = family.distribution.read(frame, family.is_quasi)
        blueprint, design = learn(frame)
        self.response, self.blueprint = self.outcomes.values, blueprint.as_written()
        self.matrix, self.assign = (
            self.blueprint.design(design.inputs).matrix(),
            blueprint.layout.assign,
        )
        self._kinds = len({kind for kind, _ in wanted.values()})
        self.smooths: dict[int, Smooth] = {}  # by term
        for variable, (kind, settings) in sorted(
            wanted.items(), key=lambda x: x[1][0] is not SplineTerm
        ):
            term = frame.terms.terms.index((variable,))
            x, label = self.matrix[:, self.assign == term + 1], frame.terms.labels[term]
            if isinstance(frame.values[variable], Factor | Logical) or not np.ptp(x, axis=0).all():
                raise error_at(frame.terms.variables[variable], f"{label} needs numbers that vary.")
            self.smooths[term] = kind(x, label, settings | {"is_mixed": self._kinds > 1})
        self.curves = {term: np.zeros(frame.count) for term in self.smooths}
        self._score()
        if self.df_residual <= 0:
            raise PolyformulaError("The smooths have more degrees of freedom than there are rows.")

    def _score(self) -> None:
        family, outcomes, offset = self.family, self.outcomes, self.frame.offset
        offset = np.zeros(self.frame.count) if offset is None else offset
        means, eta, before = outcomes.start, family.linkfun(outcomes.start), math.inf
        for self.iter in range(1, _MOST_ROUNDS + 1):
            slopes = family.mu_eta(eta)
            target = eta - offset + (self.response - means) / slopes
            if self.iter == 1 or not family.is_least_squares:
                self.solving_weights = outcomes.weighted(slopes**2 / family.variance(means))
                for smooth in self.smooths.values():
                    smooth.weigh(self.solving_weights)
            self.working_residuals = self._backfit(target)
            self.eta = eta = target - self.working_residuals + offset
            self.fitted_array = means = family.linkinv(eta)
            if not (np.isfinite(eta).all() and family.allows(eta, means)):
                raise PolyformulaError("The fit left the range that the family and link allow.")
            self.deviance = family.distribution.deviance(outcomes, means)
            if abs(before - self.deviance) < _SETTLED * (self.deviance + 0.1):
                return
            before = self.deviance
        warn("gam() did not converge. A level or a stretch with only one outcome can cause this.")

    def _backfit(self, target: Floats) -> Floats:
        """Refit the linear part, then each curve to what the others leave. Give the residuals."""
        weights, curves = self.solving_weights, self.curves
        roots = np.sqrt(weights)
        self.qr = factorise_columns(self.matrix.T * roots, target * roots, TOLERANCE)
        self.basis = self.matrix @ self.qr.root
        for self.rounds in range(1, _MOST_ROUNDS + 1):
            left = target - sum(curves.values())
            self.effects = (weights * left) @ self.basis
            linear, change = self.basis @ self.effects, 0.0
            left -= linear
            for term, smooth in self.smooths.items():
                step = smooth.smooth(left + curves[term]) - curves[term]
                curves[term], left = curves[term] + step, left - step
                change += np.average(step**2, weights=weights)
            size = sum(curves.values()) if self._kinds > 1 else linear  # as R measures it
            if change <= _SETTLED**2 * (weights @ size**2):
                break
        self.estimates = self.qr.root @ self.effects
        return left

    rank = property(lambda self: self.qr.rank)
    df_null = property(lambda self: self.observations - self.terms.intercept)
    df_residual = property(lambda self: self.observations - self.rank - sum(self.nl_df))
    case_weights = property(lambda self: self.outcomes.weights)
    additive_predictors = property(lambda self: self.frame.by_row(self.eta, pad=False))
    y = property(lambda self: self.frame.by_row(self.response, pad=False))
    weighted_residuals = property(lambda self: self.working_residuals * self.solving_weights**0.5)
    aic = property(lambda self: 2 * (self.log_likelihood()[1] - self.log_likelihood()[0]))

    @property
    def nl_df(self) -> pd.Series:
        return pd.Series({x.label: x.df for x in self.smooths.values()}, dtype=float)

    @property
    def coefficients(self) -> pd.Series:
        """Of the straight parts."""
        is_kept = np.isin(range(len(self.estimates)), self.qr.kept)
        return pd.Series(np.where(is_kept, self.estimates, np.nan), self.blueprint.name_index())

    @property
    def dispersion(self) -> float:
        squares = float(np.square(self.weighted_residuals).sum())
        return 1.0 if self.family.has_known_dispersion else squares / self.df_residual

    @cached_property
    def null_deviance(self) -> float:
        if self.frame.offset is not None or not self.terms.intercept:
            from polyformula.models.generalized.fit import GeneralizedModel

            return GeneralizedModel(self.specification, self.frame).null_deviance
        return self.family.distribution.deviance(self.outcomes, np.float64(self.outcomes.mean))

    def log_likelihood(self) -> tuple[float, Any]:
        known, family = self.family.has_known_dispersion, self.family
        value = family.distribution.log_likelihood(self.outcomes, self.fitted_array, self.deviance)
        return math.nan if family.is_quasi else value, self.observations - self.df_residual + (
            not known
        )

    def residual_array(self, type: str | None = None) -> Floats:
        if type is None or "deviance".startswith(type):
            return self.family.distribution.deviance_residuals(self.outcomes, self.fitted_array)
        return (
            self.response - self.fitted_array
            if type == "response"
            else super().residual_array(type)
        )

    def shares(self, table: Columns | None) -> tuple[Floats, Floats]:
        """A column for each term, centred on the fit's rows; and what remains of the predictor."""
        x, rest, curves = self.matrix, self.frame.offset, self.curves
        if table is not None:
            rows = self.blueprint.new_rows(table)
            x = rows.design.matrix()
            x[[] if rows.missing is None else rows.missing] = np.nan
            curves = {k: each.at(x[:, self.assign == k + 1]) for k, each in self.smooths.items()}
            rest = rows.offset
        owners = self.assign[:, None] == np.arange(len(self.terms.terms)) + 1
        found = (x - self._centres) @ (owners * self.estimates[:, None])
        for term, curve in curves.items():
            found[:, term] += curve
        return found, self._centres @ self.estimates + (0 if rest is None else rest)

    @property
    def _centres(self) -> Floats:
        return self.matrix.mean(axis=0) * self.terms.intercept

    def share_errors(self) -> Floats:
        """The standard errors of the shares of the fit's own rows."""
        centred, columns = self.matrix - self._centres, []
        for term in range(len(self.terms.terms)):
            own = self.assign == term + 1
            variances = np.square(centred[:, own] @ self.qr.root[own]).sum(axis=1)
            columns.append(
                variances + (self.smooths[term].variances if term in self.smooths else 0)
            )
        return np.sqrt(np.transpose(columns) * self.dispersion)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        if table is not None:
            shares, rest = self.shares(table)
            return Estimates(shares.sum(axis=1) + rest)
        variances = np.square(self.basis).sum(axis=1) + sum(
            x.variances for x in self.smooths.values()
        )
        return Estimates(self.eta.copy(), variances)

    @r_method
    def predict(  # type: ignore[override]
        object,
        newdata: Data = None,
        type: Literal["link", "response", "terms"] = "link",
        *,
        se_fit: bool = False,
        terms: Picked = None,
    ) -> Any:
        """Predict for new rows or the fit's own, which alone have standard errors."""
        new = NewData(object, newdata)
        if se_fit and newdata is not None:
            raise PolyformulaError("An additive model has standard errors only for its own rows.")
        if type == "terms":
            chosen = places_among(object.terms.labels, terms, "term")
            names = [object.terms.labels[k] for k in chosen]
            values = new.labelled(object.shares(new.table)[0][:, chosen], names)
            values.attrs["constant"] = float(object._centres @ object.estimates)
            errors = new.labelled(object.share_errors()[:, chosen], names) if se_fit else None
        else:
            eta, variances, _ = new.estimates(se_fit)
            values = new.labelled(object.family.linkinv(eta) if type == "response" else eta)
            slopes = np.abs(object.family.mu_eta(eta)) if type == "response" else 1
            errors = None
            if se_fit and variances is not None:
                errors = new.labelled(np.sqrt(variances * object.dispersion) * slopes)
        if errors is None:
            return values
        return Prediction(values, errors, None, math.sqrt(object.dispersion))

    @r_method
    def summary(self) -> AdditiveSummary:
        """The deviance, and tests of each term's straight and curved parts."""
        # R shows the rounds of the last backfitting, which it counts only for mixed smooths.
        return AdditiveSummary(self, [self.iter, "NA", self.rounds][self._kinds])

    @r_method
    def anova(self, *others: OtherFit, test: Literal["Chisq", "F", "LRT"] = "Chisq") -> AnovaTable:
        """Approximate tests of the curved parts, or between fits that you know to be nested."""
        if not others:
            return self.summary().anova
        fits: Any = (self, *others)
        (df, falls), largest = differences(fits), min(fits, key=lambda fit: fit.df_residual)
        columns = {
            "Resid. Df": [fit.df_residual for fit in fits],
            "Resid. Dev": [fit.deviance for fit in fits],
            "Df": df,
            "Deviance": falls,
        } | test_columns(test, df, falls, largest.dispersion, largest.df_tests)
        return comparison_table("Analysis of Deviance Table", fits, columns)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        df, deviance = map(format_number, round_decimals([self.df_residual, self.deviance], 5))
        return (
            f"Call:\n{wrapped(self.specification.call)}\n\nDegrees of Freedom: "
            f"{self.observations - 1} total; {df} Residual\n{self.omitted_line()}"
            f"Residual Deviance: {deviance} \n"
        )

    def omitted_line(self) -> str:
        return f"{self.omitted_note().strip()[1:-1]} \n" * bool(self.frame.omitted)
