"""The summary of an additive model."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polyformula.models.quartiles import quartile_lines
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_numbers, format_rounded, model_digits, round_decimals

if TYPE_CHECKING:
    from polyformula.models.additive.gam import AdditiveModel


class AdditiveSummary(Report):
    R_CLASS = ("summary.Gam",)
    _COMPONENTS = name_list("call anova parametric_anova dispersion deviance aic null_deviance")

    def __init__(self, fit: "AdditiveModel", iterations: object):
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
        return AnovaTable(
            "Anova for Parametric Effects\n", rows, columns | {"Pr(>F)": f_p(f, df, df[-1])}
        )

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
