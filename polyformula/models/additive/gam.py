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
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.models.additive.smoothers import Smooth, SplineTerm, read_smooths
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Picked, places_among
from polyformula.models.comparison import comparison_table, deviance_columns, test_columns
from polyformula.models.families.family import FamilyLike, as_family
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.protocols.fitted import Estimates, Likelihood
from polyformula.models.protocols.model import OtherFit
from polyformula.models.protocols.prediction import NewData, Prediction
from polyformula.models.quartiles import quartile_lines
from polyformula.models.specification import Specification, read_call
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.solver.factorisation import TOLERANCE, factorise_columns
from polyformula.solver.rows import Floats
from polyformula.syntax.underline import error_at
from polyformula.text.layout import named_vector
from polyformula.text.numbers import (
    format_number,
    format_numbers,
    format_rounded,
    model_digits,
    round_decimals,
)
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
    specification = read_call(
        "gam", Caller(), formula, env, family=family, data=data, weights=weights, subset=subset,
        na_action=na_action,
    )  # fmt: skip
    return AdditiveModel.fit(specification)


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
        self.matrix = self.blueprint.design(design.inputs).matrix()
        self.assign = blueprint.layout.assign
        self._kinds = len({kind for kind, _ in wanted.values()})
        self.smooths: dict[int, Smooth] = {}  # by term
        for variable in sorted(wanted, key=lambda k: wanted[k][0] is not SplineTerm):
            kind, settings = wanted[variable]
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
        if self.frame.offset is not None:
            departs_from_r("The null deviance counts the offset, which R's leaves out.")
        if self.frame.offset is not None or not self.terms.intercept:
            return GeneralizedModel(self.specification, self.frame).null_deviance
        return self.family.distribution.deviance(self.outcomes, np.float64(self.outcomes.mean))

    @property
    def bic_count(self) -> int:
        departs_from_r("The likelihood counts the smooths' df, which R's logLik and BIC leave out.")
        return self.observations

    def log_likelihood(self) -> tuple[float, Any]:
        family, count = self.family, self.observations - self.df_residual
        value = family.distribution.log_likelihood(self.outcomes, self.fitted_array, self.deviance)
        return math.nan if family.is_quasi else value, count + (not family.has_known_dispersion)

    residual_array: Any = GeneralizedModel.residual_array

    def shares(self, table: Columns | None) -> tuple[Floats, Floats]:
        """A column for each term, centred on the fit's rows; and what remains of the predictor."""
        x, rest, curves = self.matrix, self.frame.offset, self.curves
        if table is not None:
            rows = self.blueprint.new_rows(table)
            x = rows.design.matrix()
            x[[] if rows.missing is None else rows.missing] = np.nan
            curves = {k: each.at(x[:, self.assign == k + 1]) for k, each in self.smooths.items()}
            rest = rows.offset
        found = (x - self._centres) @ (self._owners * self.estimates[:, None])
        for term, curve in curves.items():
            found[:, term] += curve
        return found, self._centres @ self.estimates + (0 if rest is None else rest)

    _centres = property(lambda self: self.matrix.mean(axis=0) * self.terms.intercept)
    _owners = property(lambda self: self.assign[:, None] == np.arange(len(self.terms.terms)) + 1)

    def share_errors(self) -> Floats:
        """The standard errors of the shares of the fit's own rows."""
        centred, owners = self.matrix - self._centres, self._owners.T
        variances = [np.square(centred[:, own] @ self.qr.root[own]).sum(axis=1) for own in owners]
        for term, smooth in self.smooths.items():
            variances[term] += smooth.variances
        return np.sqrt(np.transpose(variances) * self.dispersion)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        if table is not None:
            shares, rest = self.shares(table)
            return Estimates(shares.sum(axis=1) + rest)
        curved = sum(x.variances for x in self.smooths.values())
        return Estimates(self.eta.copy(), np.square(self.basis).sum(axis=1) + curved)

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
    def summary(self) -> "AdditiveSummary":
        """The deviance, and tests of each term's straight and curved parts."""
        # R shows the rounds of the last backfitting, which it counts only for mixed smooths.
        return AdditiveSummary(self, [self.iter, "NA", self.rounds][self._kinds])

    @r_method
    def anova(self, *others: OtherFit, test: Literal["Chisq", "F", "LRT"] = "Chisq") -> AnovaTable:
        """Approximate tests of the curved parts, or between fits that you know to be nested."""
        if not others:
            return self.summary().anova
        fits: Any = (self, *others)
        columns, largest = deviance_columns(fits), min(fits, key=lambda fit: fit.df_residual)
        df, falls = columns["Df"], columns["Deviance"]
        columns |= test_columns(test, df, falls, largest.dispersion, largest.df_tests)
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


class AdditiveSummary(Report):
    R_CLASS = ("summary.Gam",)
    _COMPONENTS = name_list("call anova parametric_anova dispersion deviance aic null_deviance")

    def __init__(self, fit: AdditiveModel, iterations: object):
        self.fit, self._iterations = fit, iterations
        vars(self).update({name: getattr(fit, name) for name in ("call", *self._COMPONENTS[3:])})

    @property
    def parametric_anova(self) -> AnovaTable:
        fit, owners = self.fit, self.fit.assign[self.fit.qr.kept]
        terms = np.unique(owners[owners > 0])
        df = np.append(np.bincount(owners)[terms], fit.df_residual)
        sums = np.append(np.bincount(owners, fit.effects**2)[terms], sum(fit.weighted_residuals**2))
        f = np.append((sums / df)[:-1] / (sums / df)[-1], np.nan)
        columns = {"Df": df, "Sum Sq": sums, "Mean Sq": sums / df, "F value": f}
        rows = [*(fit.terms.labels[k - 1] for k in terms), "Residuals"]
        columns["Pr(>F)"] = f_p(f, df, df[-1])
        return AnovaTable("Anova for Parametric Effects\n", rows, columns)

    @property
    def anova(self) -> AnovaTable:
        """Score tests of the curved parts (Chambers and Hastie 1992, section 7.4.5)."""
        fit, weights = self.fit, self.fit.solving_weights
        df, scores = np.full((2, len(fit.terms.labels) + 1), np.nan)
        for term, curve in fit.curves.items():
            new = curve - fit.basis @ ((weights * curve) @ fit.basis)
            scores[term + 1] = weights @ (new**2 + 2 * curve * fit.working_residuals)
            df[term + 1] = fit.smooths[term].df
        f = scores / df / fit.dispersion
        tests = {"Npar F": f, "Pr(F)": f_p(f, df, fit.df_residual)}
        if fit.family.has_known_dispersion:
            tests = {"Npar Chisq": scores, "P(Chi)": chisq_p(scores, df)}
        shown = slice(1 - fit.terms.intercept, None)
        columns = {k: x[shown] for k, x in ({"Npar Df": round_decimals(df, 1)} | tests).items()}
        rows = ["(Intercept)", *fit.terms.labels][shown]
        return AnovaTable("Anova for Nonparametric Effects\n", rows, columns)

    def to_frame(self) -> pd.DataFrame:
        return self.anova.to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        if fit.df_residual > 5:
            residuals = quartile_lines(fit.residual_array(), digits)
        else:
            residuals = named_vector(fit.frame.labels, format_numbers(fit.residual_array(), digits))
        numbers = fit.dispersion, fit.null_deviance, fit.deviance, fit.df_residual, fit.aic
        dispersion, null, deviance, df, aic = (format_rounded(x, digits) for x in numbers)
        return (
            f"\nCall: {wrapped(fit.specification.call)}\nDeviance Residuals:\n{residuals}\n"
            f"(Dispersion Parameter for {fit.family.family} family taken to be {dispersion})\n\n"
            f"    Null Deviance: {null} on {fit.observations - 1} degrees of freedom\n"
            f"Residual Deviance: {deviance} on {df} degrees of freedom\nAIC: {aic} \n"
            f"{fit.omitted_line()}\nNumber of Local Scoring Iterations: {self._iterations} \n\n"
            f"{self.parametric_anova.render(None, signif_stars)}\n"
            + (self.anova.render(None, signif_stars) if fit.smooths else "")
        )
