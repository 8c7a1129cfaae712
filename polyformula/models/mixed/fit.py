"""What all models with grouped rows share: their start from least squares, and their effects."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from polyformula.calls.function import r_method
from polyformula.design.terms.terms import Special, expand
from polyformula.errors import PolyformulaError, warn
from polyformula.models.families.outcomes import numeric_response, refusal
from polyformula.models.likelihood import LogLikelihood
from polyformula.models.linear.fit import LinearModel
from polyformula.models.mixed.bars import Bar, bars_in, without_double_bars
from polyformula.models.mixed.elimination import Cholesky
from polyformula.models.mixed.normal import NormalCriterion
from polyformula.models.mixed.random_design import GroupTerm, RandomDesign
from polyformula.models.mixed.search import Optimum
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.prediction import NewData
from polyformula.models.specification import parse_formula
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse
from polyformula.values.kinds import object_index
from polyformula.values.limits import check_size

SINGULAR_BELOW = 1e-4
_MOST_CELLS = 200_000_000
_MOST_RATIO = 5e4  # of a standard deviation to the residual one


class GroupedModel(LinearPredictor, Likelihood):
    """A model sets `random`, and calls `start_from` and then `adopt`.

    `estimate` gives new rows the fixed effects alone, so plots and slopes are a typical group's.
    """

    INSTEAD = " It is a model for grouped rows."

    random: RandomDesign
    title: str  # the first words of its print
    optimizer: str  # R's name for it, which the print of a singular fit shows
    is_restricted = False  # fitted by REML
    ddf: str | None = None  # lmerTest's method, if its tables are wanted
    dispersion = 1.0

    def start_from(self, response: Floats, weights: Floats | None) -> Floats:
        """Least squares settles which columns are aliased, and gives an orthonormal basis."""
        frame = replace(self.frame, values=[response, *self.frame.values[1:]], weights=weights)
        self.plain = plain = LinearModel(self.specification, frame)
        self.blueprint, self.design, self.kept = plain.blueprint, plain.design, plain.kept
        check_size(frame.count * self.design.width, "The fixed effects' design", _MOST_CELLS)
        for place in np.flatnonzero(plain.is_aliased)[:1]:
            warn(f"{self.names[place]} depends on other columns, and is dropped.")
        return plain.stable_root.T @ self.design.matrix().T

    def normal_problem(self) -> tuple[Floats, Floats | None, float]:
        """The border, the weights and the stretch of a `NormalCriterion`."""
        self.response, weights = numeric_response(self.frame), self.frame.weights
        if self.frame.weightless:
            raise PolyformulaError("`weights` must be above 0. Drop other rows with `subset`.")
        basis, plain = self.start_from(self.response, weights), self.plain
        if not plain.df_residual or plain.deviance <= 1e-24 * float(np.square(plain.target).sum()):
            raise refusal(self.frame, "The fixed effects fit the response exactly.")
        stretch = -2 * np.linalg.slogdet(plain.root[self.kept])[1]
        return np.vstack([basis, plain.working_residuals]), weights, float(stretch)

    def adopt_normal(self, criterion: NormalCriterion, found: Optimum) -> None:
        evaluation, self.criterion = criterion.at(found.point), criterion
        self.dispersion, self.deviance, factor = evaluation.variance, found.value, evaluation.factor
        if np.abs(factor.root).max(initial=0) > _MOST_RATIO:
            warn(
                "The search cannot converge: the groups fit the response almost exactly, leaving "
                "few digits in the variances. Check that the response varies within the groups."
            )
        self.adopt(found, factor, factor.solution[0], self.plain)
        self.modes = factor.effects_of(self.random.levels, factor.solution[1])

    def adopt(self, found: Optimum, factor: Cholesky, shift: Floats, base: Any = None) -> None:
        """`shift` has the coefficients of the basis, beyond those of the fit `base`."""
        self.found, self.factor, plain = found, factor, self.plain
        self.written_root = self.random.written_root(found.point)
        self.estimates, self.stable_estimates = plain.root @ shift, plain.stable_root @ shift
        if base is not None:
            self.estimates += base.estimates
            self.stable_estimates += base.stable_estimates
        triangle = factor.border[:-1, :-1]
        self.basis_root = lapack.dtrtri(triangle)[0] if self.rank else triangle
        self.root = plain.root @ self.basis_root
        self.stable_root = plain.stable_root @ self.basis_root
        if not found.is_converged:
            warn(
                "The search did not converge, so these estimates may be off. Try fewer random "
                "effects, or centre the predictors that have slopes."
            )
        for term in filter(self.is_singular, self.random.terms):
            if np.abs(factor.root.diagonal()[term.effects]).min() > 100 * SINGULAR_BELOW:
                continue  # a slope's variance is small only for its predictor's units
            advice = "drop the term" if len(term.names) == 1 else "drop a slope, or write || for |"
            warn(
                f"The fit is singular: in {deparse(term.bar.node)}, a variance is 0 or a "
                f"correlation is perfect. The data support no more than a simpler model: {advice}."
            )

    def is_singular(self, term: GroupTerm, tol: float = SINGULAR_BELOW) -> bool:
        return bool(self.written_root.diagonal()[term.effects].min() < tol)

    def undetermined(self, functions: Floats) -> Any:
        return self.plain.undetermined(functions)

    null_space = property(lambda self: self.plain.null_space)

    @cached_property
    def groups(self) -> dict[str, list[GroupTerm]]:
        terms = self.random.terms
        return {x.bar.group: [y for y in terms if y.bar.group == x.bar.group] for x in terms}

    @property
    def group_counts(self) -> dict[str, int]:
        return {name: len(terms[0].levels) for name, terms in self.groups.items()}

    @property
    def parameter_count(self) -> int:
        return self.rank + len(self.found.point) + (not self.family.has_known_dispersion)

    def log_likelihood(self) -> tuple[float, int]:
        return -self.found.value / 2, self.parameter_count

    @r_method
    def logLik_method(self, REML: bool | None = None) -> LogLikelihood:
        """`REML` gives either criterion at this fit's variances; it does not fit again."""
        value = self.found.value
        if REML is not None and self.is_restricted != REML:
            if self.family.has_known_dispersion:
                raise PolyformulaError("A fit from glmer() has no restricted likelihood.")
            other = copy.copy(self.criterion)
            other.is_restricted = REML
            value = other(self.found.point)
        result = LogLikelihood(-value / 2)
        result.df, result.bic_count = self.parameter_count, self.bic_count
        return result

    @cached_property
    def eta(self) -> Floats:
        return self.linearised(None)[0] + self.random.product(self.modes)

    @cached_property
    def fitted_array(self) -> Floats:
        return self.family.linkinv(self.eta)

    @r_method
    def fixef(self) -> pd.Series:
        return pd.Series(self.estimates[self.kept], self.name_index().take(self.kept))

    @r_method
    def vcov_method(self, complete: bool | None = None) -> pd.DataFrame:
        return self.covariance().iloc[self.kept, self.kept]

    def effects_of(self, term: GroupTerm) -> Floats:
        """The predicted effects by the levels, for the columns as they were written."""
        unscaling = self.random.unscaling[term.effects, term.effects]
        return unscaling @ self.modes[self.random.terms.index(term)] + 0.0

    def covariance_of(self, term: GroupTerm) -> Floats:
        root = self.written_root[term.effects, term.effects]
        return self.dispersion * root @ root.T

    def table_rows(self) -> dict[str, float]:
        """For the foot of `model_table`."""
        rows: dict[str, float] = {f"Groups: {x}": size for x, size in self.group_counts.items()}
        for term in self.random.terms:
            deviations = zip(term.names, np.sqrt(self.covariance_of(term).diagonal()).tolist())
            rows |= {f"SD: {term.bar.group} {name}": value for name, value in deviations}
        return rows

    def effects_frame(self, terms: Sequence[GroupTerm]) -> pd.DataFrame:
        """Of terms with the same group."""
        names = object_index(name for term in terms for name in term.names)
        values = np.vstack([self.effects_of(term) for term in terms]).T
        return pd.DataFrame(values, object_index(terms[0].levels), names)

    def with_fixed(self, effects: pd.DataFrame, extra: Sequence[str]) -> pd.DataFrame:
        """Each level's own coefficients. `extra` orders the columns."""
        table = pd.DataFrame(0.0, effects.index, object_index(dict.fromkeys(extra)))
        for name, values in [*self.fixef().items(), *effects.items()]:
            table[name] += values
        return table

    def predicted(self, new: NewData, terms: Sequence[GroupTerm], allows_new: bool) -> Floats:
        """The linear predictor, with the effects of these terms."""
        values = self.linearised(None)[0] if new.table is None else new.estimates(False).values
        for term in terms:
            effects = self.effects_of(term)
            if new.table is None:
                values += (term.columns * effects[:, term.codes]).sum(axis=0)
            else:
                values += term.for_new_rows(new.table, effects, allows_new)
        return values

    def terms_named(self, re_form: str | float | None) -> list[GroupTerm]:
        """All for None; none for NA; otherwise those of a formula."""
        if re_form is None:
            return self.random.terms
        if re_form == "NA" if isinstance(re_form, str) else pd.isna(re_form) is True:
            return []
        formula: Any = without_double_bars(parse_formula(re_form))
        own = {_key(term.bar): term for term in self.random.terms}
        bars = bars_in(expand(formula, None, Special.RANDOM))
        for bar in (bar for bar in bars if _key(bar) not in own):
            raise PolyformulaError(f"`re_form` has {deparse(bar.node)}, and the model has not.")
        return [own[_key(bar)] for bar in bars]


def _key(bar: Bar) -> object:
    return frozenset(bar.factors), bar.effects.intercept, frozenset(bar.effects.labels)
