"""A fit whose errors have a structure, on the engine of the mixed models."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import sides
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.models.gls.structures import Correlation, Structure, VarianceFunction, factors_in
from polyformula.models.mixed.bars import Bar
from polyformula.models.mixed.elimination import Products, parents_of
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.mixed.normal import NormalCriterion, with_exact_zeros
from polyformula.models.mixed.random_design import RandomDesign
from polyformula.models.mixed.search import search_until_settled
from polyformula.models.mixed.small_samples import Satterthwaite
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification, parse_formula
from polyformula.solver.rows import Floats
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node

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


def random_levels(given: object) -> list[tuple[Node, Node]]:
    """The effects and the group of each level of `random`, from the outermost."""
    if isinstance(given, dict):
        return [(sides(parse_formula(x))[1], parse(group)) for group, x in given.items()]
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
                raise PolyformulaError("The groups of `correlation` must lie within `random`'s.")
        if spread:
            order = np.argsort(codes, kind="stable")
            self.spread = VarianceFunction(spread, frame, order, self.plain.fitted_array)
        criterion.parts = [part for part in (self.spread, self.correlation) if part]
        self._search(criterion)

    def _search(self, criterion: StructuredCriterion) -> None:
        random = self.random
        point = np.concatenate([random.is_diagonal * 1.0, *(x.start for x in criterion.parts)])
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
            if not self.is_restricted or (self.spread and self.spread.follows_fit):
                departs_from_r("For this gls, emmeans approximates the df in another way.")
            return replace(Satterthwaite.of(self), scale=self.test_variance)
        df = self.df_residual - len(self.found.point)
        return replace(self.uncertainty, df=df, remark=f"Degrees-of-freedom method: {mode}")

    def intervals(self, places: list[int], level: float) -> pd.DataFrame:
        return self.wald_intervals(places, level, None if self.random.terms else math.inf)

    def residual_array(self, type: str | None = None) -> Floats:
        kind = match_choice(type or "response", ("response", "pearson", "normalized"), "type")
        if kind == "response":
            return self.working_residuals
        orders = (x.order for x in self.criterion.parts if isinstance(x, Correlation))
        if kind == "normalized" and any((np.diff(order) < 0).any() for order in orders):
            departs_from_r("R's normalized residuals mix up rows that are not sorted by group.")
        count = 2 if kind == "normalized" else self.spread is not None
        whitened = self.criterion.whitened(self.working_residuals[None], self.found.point, count)[0]
        return whitened[0] / math.sqrt(self.dispersion)

    weighted_residuals = property(lambda self: self.residual_array("pearson"))
