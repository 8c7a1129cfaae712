"""A fit whose errors have a structure, on the engine of the mixed models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from polyformula.calls.function import r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import sides
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.models.arguments import Data
from polyformula.models.gls import prints, tables
from polyformula.models.gls.structures import Correlation, Structure, VarianceFunction, factors_in
from polyformula.models.linear.fit import LinearModel
from polyformula.models.mixed.bars import Bar
from polyformula.models.mixed.elimination import Products, parents_of
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.mixed.normal import NormalCriterion, with_exact_zeros
from polyformula.models.mixed.random_design import RandomDesign
from polyformula.models.mixed.search import search_until_settled
from polyformula.models.mixed.small_samples import Satterthwaite
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification, parse_formula
from polyformula.reports.report import name_list
from polyformula.solver.rows import Floats
from polyformula.syntax.tree import Call, Name, Node

_LABELS = "These have the rows' labels, where nlme gives them their groups' and a caption."
_MAX_ROUNDS = 50  # of a variance that follows the fitted values


class StructuredCriterion(NormalCriterion):
    """Its parameters are θ, and then those of each of the `parts`."""

    parts: Sequence[VarianceFunction | Correlation] = ()

    def split(self, parameters: Floats) -> list[tuple[VarianceFunction | Correlation, Floats]]:
        sizes = [len(self.random.is_diagonal), *(len(part.start) for part in self.parts)]
        return list(zip(self.parts, np.split(parameters, np.cumsum(sizes))[1:]))

    def whitened(self, columns: Floats, parameters: Floats, count: int = 2) -> tuple[Floats, float]:
        total = 0.0
        for part, own in self.split(parameters)[:count]:
            columns, logarithm = part.whitened(columns, own)
            total += logarithm
        return columns, total

    def products(self, parameters: Floats) -> tuple[Products, float]:
        if not self.parts:
            return super().products(parameters)
        columns, total = self.whitened(np.vstack([self.random.effects, self.border]), parameters)
        effects, border = np.split(columns, [len(self.random.effects)])
        return self.random.plan.products(effects, border, None), total

    def scales(self, parameters: Floats) -> Floats:
        sizes = [np.std(getattr(x, "covariate", 0)) or 1 for x in self.parts for _ in x.start]
        return np.concatenate([super().scales(parameters), 1 / np.array(sizes)])


@dataclass(frozen=True, eq=False)
class Containment(Uncertainty):
    """A function has the least degrees of freedom of the coefficients that it involves."""

    change: Floats
    each: Floats

    def df_of(self, functions: Floats) -> Floats:
        sizes = np.abs(functions @ self.change)
        is_used = sizes > 1e-9 * np.abs(functions) @ np.abs(self.change)
        return np.where(is_used, self.each, self.each.max()).min(axis=1)

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        return float(self.df_of(functions).min()), 1.0


def random_levels(given: object) -> list[tuple[Node, Node]]:
    """The effects and the group of each level of `random`, from the outermost."""
    if isinstance(given, dict):
        return [
            (sides(parse_formula(x))[1], sides(parse_formula(f"~{g}"))[1]) for g, x in given.items()
        ]
    match None if given is None else sides(parse_formula(given)):
        case None:
            return []
        case None, Call("|", (effects, groups)):
            return [(effects, group) for group in factors_in(groups)]
    raise PolyformulaError('`random` must name its groups, as in "~ 1 | g" or "~ x | a/b".')


def _structures(settings: dict[str, Any]) -> list[Structure | None]:
    return [
        Structure.read(settings[name], prefix, name) if name in settings else None
        for name, prefix in (("weights", "var"), ("correlation", "cor"))
    ]


class StructuredModel(GroupedModel):
    R_CLASS: tuple[str, ...] = ("gls",)
    FITTER = "gls"
    _COMPONENTS = name_list("coefficients sigma logLik call terms fitted residuals")

    criterion: StructuredCriterion

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        settings = specification.settings
        if isinstance(named := settings.get("weights"), Name):  # weights="v", for a variable
            settings["weights"] = specification.scope.variable(named.name)
        levels, structures = random_levels(settings.get("random")), _structures(settings)
        variables = [group for _, group in levels]
        variables += [node for each in structures if each for node in each.variables]
        terms = specification.terms().with_parts(*(effects for effects, _ in levels), *variables)
        plain = {"na_action": "na.fail", **settings, "weights": None}
        return cls(specification, replace(specification, settings=plain).frame(terms))

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        settings = specification.settings
        self.is_restricted = settings.get("method", "REML") == "REML"
        groups = [group for _, group in random_levels(settings.get("random"))]
        parts = enumerate(frame.terms.parts[: len(groups)])
        bars = [Bar(effects, tuple(groups[: k + 1]), groups[k], "/") for k, effects in parts]
        self.random = random = RandomDesign(frame, bars, is_sorted=False)
        random.check_sizes(frame.count, has_residual=True)
        criterion = StructuredCriterion(random, *self.normal_problem(), self.is_restricted)
        (spread, correlation), self.correlation, self.spread = _structures(settings), None, None
        codes = random.levels[-1].codes if groups else np.zeros(frame.count, int)
        if correlation:
            self.correlation = correlation.correlation(frame, groups)
            outer, codes = codes, self.correlation.codes
            if parents_of(codes, codes.max() + 1, outer) is None:
                raise PolyformulaError("`correlation` needs groups within those of `random`.")
        if spread:
            self.spread = VarianceFunction(
                spread, frame, np.argsort(codes, kind="stable"), self.plain.fitted_array
            )
        criterion.parts = [part for part in (self.spread, self.correlation) if part]
        self._search(criterion)

    def _search(self, criterion: StructuredCriterion) -> None:
        random = self.random
        point = np.concatenate(
            [random.is_diagonal * 1.0, *(part.start for part in criterion.parts)]
        )
        for _ in range(_MAX_ROUNDS):
            found = search_until_settled(criterion, point, criterion.scales, tolerance=1e-8)
            moves, point = np.abs(found.point - point) / criterion.scales(point), found.point
            if not (self.spread and self.spread.follows_fit) or moves.max() < 1e-6:
                break
            self.spread.follow(self.response - criterion.residuals(criterion.at(point).factor))
        else:
            found = found._replace(is_converged=False)
        self.adopt_normal(criterion, with_exact_zeros(criterion, found, random))

    sigma = property(lambda self: math.sqrt(self.dispersion))
    logLik = property(lambda self: self.log_likelihood()[0])
    fitted = property(lambda self: self.fitted_values)

    @property
    def bic_count(self) -> int:
        return self.frame.count - self.rank * self.is_restricted

    @property
    def deviance(self) -> float:
        return self.found.value

    @property
    def test_variance(self) -> float:
        """As R's tables have it: over n - p, even by maximum likelihood."""
        return self.dispersion * self.bic_count / self.df_residual

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.root, self.stable_root, self.test_variance, self.df_residual)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        if test == "F":
            return self.uncertainty
        return Uncertainty(self.root, self.stable_root, self.test_variance, math.inf)

    def uncertainty_for_means(self, options: dict[str, Any]) -> Uncertainty:
        default = "satterthwaite" if len(self.found.point) else "df.error"
        mode = match_choice(options.pop("mode", default), ("satterthwaite", "df.error"), "mode")
        if mode == "satterthwaite":
            return replace(Satterthwaite.of(self), scale=self.test_variance)
        df = self.df_residual - len(self.found.point)
        return replace(self.uncertainty, df=df, remark=f"Degrees-of-freedom method: {mode}")

    def intervals(self, places: list[int], level: float) -> pd.DataFrame:
        return self.wald_intervals(places, level, None if self.random.terms else math.inf)

    def residual_array(self, type: str | None = None) -> Floats:
        kind = match_choice(type or "response", ("response", "pearson", "normalized"), "type")
        if kind == "response":
            return self.working_residuals
        count = 2 if kind == "normalized" else self.spread is not None
        whitened = self.criterion.whitened(self.working_residuals[None], self.found.point, count)[0]
        return whitened[0] / math.sqrt(self.dispersion)

    @r_method
    def residuals_method(self, type: str | None = None) -> pd.Series:
        departs_from_r(_LABELS)
        return self.frame.by_row(self.residual_array(type))

    @property
    def weighted_residuals(self) -> Floats:
        return self.residual_array("pearson")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return prints.brief_text(self, digits)

    @r_method
    def summary(self, correlation: bool = True) -> prints.StructuredSummary:  # type: ignore[override]
        """The criteria, the structure of the errors, and the table of coefficients."""
        return prints.StructuredSummary(self)

    @r_method
    def compare(self, fits: Sequence[Any], labels: Sequence[str], test: bool = True) -> Any:
        def like_this(fit: Any) -> Any:
            """An `lm` has a restricted likelihood too."""
            is_plain = isinstance(fit, LinearModel) and fit.frame.weights is None
            return StructuredModel(fit.specification, fit.frame) if is_plain else fit

        return tables.comparison(
            [*map(like_this, fits)] if self.is_restricted else fits, labels, test
        )

    def with_only(self, positions: Sequence[int]) -> Self:
        if self.is_restricted:
            raise PolyformulaError('REML does not compare fixed effects. Fit with method="ML".')
        return super().with_only(positions)

    def draws(self, nsim: int, re_form: object) -> Floats:
        raise PolyformulaError("simulate() takes a fit from lmer(), but not from lme() or gls().")

    @r_method
    def anova(self, type: Literal["sequential", "marginal"] = "sequential") -> Any:
        """F tests of the terms: each after those before it, or after all others."""
        return tables.term_tests(self, type)

    @r_method
    def predict(object, newdata: Data = None, level: int | None = None) -> pd.Series:  # type: ignore[override]
        """Predict with the effects of the first `level` groups; with none for 0."""
        new, terms = NewData(object, newdata), object.random.terms
        if not 0 <= (level or 0) <= len(terms):
            raise PolyformulaError(f"`level` must be from 0 to {len(terms)}.")
        departs_from_r(_LABELS)
        return new.labelled(object.predicted(new, terms[:level], False))


class NestedModel(StructuredModel):
    R_CLASS = ("lme",)
    FITTER = "lme"
    _COMPONENTS = name_list("sigma logLik call terms")

    @cached_property
    def containment(self) -> Floats:
        """Pinheiro and Bates's df: those of the outermost level within which a term is constant."""
        columns, assign, terms = self.written_design().matrix().T, self.assign, self.random.terms
        depths = np.zeros(assign.max() + 1, int)
        for depth, term in enumerate(terms, 1):
            any_row = np.zeros(len(term.levels), int)
            any_row[term.codes] = np.arange(len(term.codes))
            spreads = np.abs(columns - columns[:, any_row[term.codes]]).max(axis=1)
            depths[assign[spreads > 1e-8 * np.ptp(columns, axis=1)]] = depth
        sizes = np.diff(
            [self.terms.intercept, *(len(term.levels) for term in terms), self.frame.count]
        )
        df = sizes - np.bincount(
            depths[assign[(assign > 0) & ~self.is_aliased]], minlength=len(sizes)
        )
        df[-1] += not self.terms.intercept
        return np.where(assign > 0, df[depths[assign]], df.max()).astype(float)

    def _by_containment(self, each: Floats, **notes: str) -> Uncertainty:
        change = self.stable_of(np.eye(len(each)))
        roots = self.root, self.stable_root
        return Containment(*roots, self.test_variance, math.nan, change, each, **notes)  # type: ignore[arg-type]

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return self._by_containment(self.containment)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        return replace(super().uncertainty_for_tests(test), scale=self.dispersion)

    def uncertainty_for_means(self, options: dict[str, Any]) -> Uncertainty:
        modes = ("containment", "satterthwaite", "appx-satterthwaite")
        if match_choice(options.pop("mode", modes[0]), modes, "mode") != modes[0]:
            remark = "Degrees-of-freedom method: appx-satterthwaite"
            return replace(Satterthwaite.of(self), scale=self.test_variance, remark=remark)
        each = np.where(self.assign > 0, self.containment, len(self.random.terms[0].levels) - 1)
        return self._by_containment(each, remark="Degrees-of-freedom method: containment")

    def wald_layout(self, test: str) -> tuple[str, tuple[str, ...]]:
        return "tests", (test, "Df")

    @r_method
    def vcov_method(self, complete: bool | None = None) -> pd.DataFrame:
        return self.under(self.uncertainty_for_tests(None)).covariance()

    @r_method
    def fitted_method(self, level: int | None = None) -> pd.Series:
        return self.predict(None, level)

    @r_method
    def ranef(self) -> Any:
        frames = {prints.group_name(x, True): self.effects_frame([x]) for x in self.random.terms}
        return prints.LevelEffects(frames, self) if len(frames) > 1 else frames.popitem()[1]

    @r_method
    def coef_method(self) -> pd.DataFrame:
        *_, inner = self.random.levels
        tables = [
            self.effects_frame([term])
            .iloc[np.asarray(parents_of(*inner[:2], levels.codes))]
            .set_axis(list(self.random.terms[-1].levels))
            for term, levels in zip(self.random.terms, self.random.levels)
        ]
        effects = pd.concat(tables, axis=1)
        return self.with_fixed(effects, [*self.fixef().index, *effects])

    def variances(self) -> prints.LevelVariances:
        return prints.LevelVariances(self)
