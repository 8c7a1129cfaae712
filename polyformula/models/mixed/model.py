"""What the fits of `lmer` and `glmer` share: lme4's methods."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from polyformula.calls.arguments import count as whole_number
from polyformula.calls.function import r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special
from polyformula.errors import PolyformulaError, departs_from_r, quietly
from polyformula.functions.random.distributions import rnorm
from polyformula.models.arguments import Data, Level, Picked, places_among
from polyformula.models.mixed import intervals, tables
from polyformula.models.mixed.bars import bars_in, without_double_bars
from polyformula.models.mixed.effects import RandomEffects, Variances, group_coefficients
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.mixed.random_design import RandomDesign
from polyformula.models.mixed.search import MAX_EVALUATIONS
from polyformula.models.mixed.summary import MixedSummary, brief_text, short_text
from polyformula.models.protocols.parametric import interval_table
from polyformula.models.protocols.prediction import NewData
from polyformula.models.specification import Specification, control_of
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.solver.rows import Floats
from polyformula.syntax.underline import error_at
from polyformula.text.console import write
from polyformula.values.kinds import object_index


class MixedModel(GroupedModel):
    ACCEPTS = Special.RANDOM

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        if not frame.terms.random:
            raise error_at(
                frame.terms.formula,
                "The formula has no random effects. Add one, as in (1 | g), or use lm() or glm().",
            )
        self.random = RandomDesign(frame, bars_in(frame.terms))
        control = control_of(specification.settings)
        if control.keys() - {"optimizer", "limit"}:
            raise PolyformulaError("`control` must be made by lmerControl().")
        self.limit = whole_number(control.get("limit", MAX_EVALUATIONS), "limit", 1)
        self.optimizer = control.get("optimizer", self.optimizer)

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        specification.formula = without_double_bars(specification.formula)  # type: ignore[assignment]
        return super().fit(specification)

    @abstractmethod
    def responses_about(self, eta: Floats) -> Floats:
        """Random draws, with a row for each simulation."""

    @abstractmethod
    def deviance_function(self, place: int, is_held: bool) -> tuple[Callable[[Floats], float], int]:
        """For a profile: of the `variance_parameters`, and then of so many moves of β.

        If a coefficient `is_held`, the first move is that one's, in its standard errors.
        """

    @property
    def by_likelihood(self) -> Self:
        """The fit by maximum likelihood."""
        return self

    def refitted(self, response: Floats) -> Self:
        frame = replace(self.frame, values=[response, *self.frame.values[1:]])
        return type(self)(self.specification, replace(frame, weights=self.case_weights))

    def draws(self, nsim: int, re_form: str | float | None = "NA") -> Floats:
        """A row of new responses for each simulation; the terms not in `re_form` are drawn anew."""
        held = self.terms_named(re_form)
        eta = np.tile(self.predicted(NewData(self, None), held, False), (nsim, 1))
        drawn = [term for term in self.random.terms if term not in held]
        sizes = [len(term.levels) * len(term.names) for term in drawn]
        normals = np.asarray(rnorm(sum(sizes) * nsim)).reshape(nsim, sum(sizes))
        root = self.written_root * math.sqrt(self.dispersion)
        for term, own in zip(drawn, np.split(normals, np.cumsum(sizes), axis=1)):
            effects = own.reshape(nsim, len(term.levels), -1) @ root[term.effects, term.effects].T
            eta += np.einsum("snk,kn->sn", effects[:, term.codes], term.columns)
        return self.responses_about(eta)

    @property
    def df_residual(self) -> int:
        return self.frame.count - self.parameter_count

    def variances(self) -> Variances:
        return Variances(self)

    @r_method
    def ranef(self, condVar: bool = True) -> RandomEffects:
        return RandomEffects(self, condVar)

    coef_method = r_method(group_coefficients)

    @r_method
    def residuals_method(self, type: str | None = None, scaled: bool = False) -> pd.Series:
        scale = math.sqrt(self.dispersion) if scaled else 1
        return self.frame.by_row(self.residual_array(type) / scale)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return brief_text(self, digits)

    @r_method
    def summary(self, correlation: bool | None = None) -> MixedSummary:  # type: ignore[override]
        """The variances and the table of fixed effects, with the correlations of up to 12."""
        return MixedSummary(self, correlation)

    @r_method
    def sumary_method(self, digits: int = 2) -> None:
        text = short_text(self, self.by_likelihood.deviance, digits, False, "Random Effects")
        write(f"Fixed Effects:\n{text}")

    @r_method
    def display_method(self, digits: int = 2, detail: bool = False) -> None:
        text = short_text(self, self.by_likelihood.deviance, digits, detail, "Error terms")
        write(f"{wrapped(self.specification.call)}\n{text}")

    def compare(self, fits: Sequence[Any], labels: Sequence[str], **options: Any) -> AnovaTable:
        return tables.likelihood_ratios(fits, labels, **options)

    @r_method
    def anova(self) -> AnovaTable:
        """The terms in sequence, with no p-values."""
        return tables.sequential_table(self)

    @r_method
    def drop1_method(self, labels: Any, test: str, k: float) -> AnovaTable:
        with quietly():
            return tables.deletions(self.by_likelihood, labels, test, k)

    @r_method
    def predict(  # type: ignore[override]
        object,
        newdata: Data = None,
        *,
        re_form: Any = None,
        type: Literal["link", "response"] = "link",
        allow_new_levels: bool = False,
        se_fit: bool = False,
    ) -> Any:
        """Predict with the groups' effects: all, those of a formula `re_form`, or for "NA" none."""
        new, terms = NewData(object, newdata), object.terms_named(re_form)
        if newdata is not None and "offset" in object.specification.settings:
            departs_from_r("This adds the `offset` argument for the new rows, which R leaves out.")
        eta = object.predicted(new, terms, allow_new_levels)
        values = new.labelled(object.family.linkinv(eta) if type == "response" else eta.copy())
        if not se_fit:
            return values
        if terms:
            raise PolyformulaError('Standard errors are for the fixed effects: give re_form="NA".')
        errors = object.standard_errors(object.linearised(new.table)[1]) + 0 * eta
        slopes = np.abs(object.family.mu_eta(eta)) if type == "response" else 1
        return {"fit": values, "se.fit": new.labelled(errors * slopes)}

    @r_method
    def confint(  # type: ignore[override]
        self,
        parm: Picked = None,
        level: Level = 0.95,
        *,
        method: Literal["profile", "Wald", "boot"] = "profile",
        nsim: int = 500,
        signames: bool = True,
        oldNames: bool = True,
        quiet: bool = False,
    ) -> pd.DataFrame:
        """Intervals for the standard deviations, correlations and fixed effects.

        `parm` may be "theta_" or "beta_", for the first two or the last. With `signames=False`, the
        rows say which is which.
        """
        names = [parameter.name for parameter in intervals.variance_parameters(self)]
        count = len(names)
        if signames and oldNames:
            names = [".sigma" if x == "sigma" else f".sig{k:02}" for k, x in enumerate(names, 1)]
        names += self.fixef().index.tolist()
        kinds = {"theta_": names[:count], "beta_": names[count:]}
        wanted = kinds.get(parm, parm) if isinstance(parm, str) else parm
        places = places_among(names, wanted, "parameter")
        if method == "profile":
            fit = self.by_likelihood
            bounds = intervals.profile_bounds(fit, fit.deviance_function, places, level)
        elif method == "boot":
            responses = list(self.draws(whole_number(nsim, "nsim", 2)))
            bounds = intervals.bootstrap_bounds(self.refitted, responses, level)[places]
        else:
            fixed = self.wald_intervals(self.kept.tolist(), level, math.inf).to_numpy()
            bounds = np.vstack([np.full((count, 2), np.nan), fixed])[places]
        return interval_table(bounds, object_index(names).take(places), level)
