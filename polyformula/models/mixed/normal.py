"""The criterion of a linear mixed model, with β and σ profiled out, and the search for θ."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polyformula.errors import departs_from_r
from polyformula.models.mixed.elimination import Cholesky, Products
from polyformula.models.mixed.random_design import RandomDesign
from polyformula.models.mixed.search import (
    NEGLIGIBLE,
    Objective,
    Optimum,
    bobyqa,
    is_least,
    quasi_newton,
    search_until_settled,
)
from polyformula.solver.rows import Floats

_CANCELLED_BELOW = 1e-4  # of its first size: the sum of squares is then taken from the residuals
_PATIENCE = 300  # evaluations a parameter; beyond them, lme4's search is only wandering
_BADLY_SCALED_FROM = 30
_MANY_FROM = 10  # parameters, from which a search with gradients is much the quicker
_COSTLY_FROM = 500  # crossed columns, from which half of lme4's evaluations are worth saving


class Evaluation(NamedTuple):
    factor: Cholesky
    squares: float  # the least value of the penalised sum
    log_determinant: float  # all that the criterion has of them
    df: int  # what the squares are divided by, for σ²

    @property
    def variance(self) -> float:
        return self.squares / self.df

    def deviance(self, variance: float, further_squares: float = 0) -> float:
        squares = self.squares + further_squares
        return self.log_determinant + squares / variance + self.df * math.log(math.tau * variance)


@dataclass(eq=False)
class NormalCriterion:
    """-2 times the log-likelihood or, with `is_restricted`, REML's.

    The `border` has orthonormal columns for X, and then what least squares leaves of y, so that its
    cross-products lose no digits. `stretch` is the log-determinant of X'X, which that took out.
    """

    random: RandomDesign
    border: Floats
    weights: Floats | None
    stretch: float
    is_restricted: bool

    def __post_init__(self) -> None:
        self._products = self.random.plan.products(self.random.effects, self.border, self.weights)
        self._from_weights = 0.0 if self.weights is None else -float(np.log(self.weights).sum())

    def whitened(self, columns: Floats, parameters: Floats) -> tuple[Floats, float]:
        """With independent and equal errors; and the log-determinant of their covariance."""
        return columns * (1 if self.weights is None else np.sqrt(self.weights)), self._from_weights

    def products(self, parameters: Floats) -> tuple[Products, float]:
        return self._products, self._from_weights

    def at(self, parameters: Floats) -> Evaluation:
        products, total = self.products(parameters)
        factor = self.random.plan.factorise(products, self.random.root(parameters))
        total, (width, count) = total + factor.random_log_determinant, self.border.shape
        squares = float(factor.triangle[-1, -1]) ** 2
        if squares < _CANCELLED_BELOW * products.dense[-1, -1]:
            residuals = self.whitened(self.residuals(factor)[None], parameters)[0]
            squares = float(sum(np.square(x).sum() for x in (residuals, *factor.solution[1])))
        if not self.is_restricted:
            return Evaluation(factor, squares, total, count)
        total += factor.fixed_log_determinant + self.stretch
        return Evaluation(factor, squares, total, count - width + 1)

    def residuals(self, factor: Cholesky) -> Floats:
        shift, modes = factor.solution
        effects = self.random.product(factor.effects_of(self.random.levels, modes))
        return self.border[-1] - shift @ self.border[:-1] - effects

    def __call__(self, parameters: Floats) -> float:
        evaluation = self.at(parameters)
        return evaluation.deviance(evaluation.variance)

    def scales(self, parameters: Floats) -> Floats:
        return self.random.scales(parameters)

    def search_as_lme4(self, start: Floats, limit: int) -> Optimum:
        """lme4's search, so as to stop where it does; and a better one if that is no optimum.

        `start` is for the columns as they were written.
        """
        first = self._first_search(start, min(limit, _PATIENCE * len(start) + 1))
        further = self._further_searches(first.point, limit)
        best = min(further, default=first._replace(is_converged=True), key=lambda x: x.value)
        if best.value < first.value - NEGLIGIBLE:
            departs_from_r("lme4's search stops short of this fit's optimum.")
            return with_exact_zeros(self, best, self.random)
        first = first._replace(is_converged=best.is_converged)
        return with_exact_zeros(self, first, self.random, 1e-5)

    def _first_search(self, start: Floats, limit: int) -> Optimum:
        random, count = self.random, len(start)
        bounded = np.where(random.is_diagonal, 0, -math.inf)
        change = np.reshape([random.from_written(x) for x in np.eye(count)], (count, count)).T
        if random.plan.width >= _COSTLY_FROM and random.is_diagonal.all():
            steps = self.scales(change @ start) / 4
            return bobyqa(self, change @ start, steps, 4e-4, bounded, limit=limit)
        found = bobyqa(lambda x: self(change @ x), start, lower=bounded, limit=limit)
        return found._replace(point=change @ found.point)

    def _further_searches(self, point: Floats, limit: int) -> list[Optimum]:
        random, identity = self.random, self.random.is_diagonal * 1.0
        starts = [size * identity for size in random.distant_sizes()]
        if len(point) >= _MANY_FROM:  # then a search costs no more than the check
            starts += [identity] * bool(np.linalg.cond(random.scaling) > _BADLY_SCALED_FROM)
            starts.append(point + identity * self.scales(point) / 20)  # off any saddle at zero
            return [quasi_newton(self, start, self.scales(start), limit) for start in starts]
        if starts or not is_least(self, point, self.scales(point)):
            starts += point, identity
        return [search_until_settled(self, start, self.scales, limit, 1e-5) for start in starts]


def with_exact_zeros(
    objective: Objective, found: Optimum, random: RandomDesign, near: float = 1e-3
) -> Optimum:
    """With exact zeros for the elements of θ that are as good as zero."""
    for place in np.flatnonzero(np.abs(random.root(found.point)[random.places]) < near):
        point = found.point.copy()
        point[place] = 0
        if (value := objective(point)) <= found.value + 1e-10:
            found = found._replace(value=value, point=point)
    return found


def first_guess(random: RandomDesign, response: Floats) -> Floats:
    """lme4's: the identity or, for intercepts alone, what the spread of the groups' means gives."""
    start, terms = random.is_diagonal * 1.0, random.terms
    if len({t.bar.group for t in terms if t.names == ["(Intercept)"]}) < len(terms):
        return start
    centred = response - response.mean()
    between = np.array([
        (np.bincount(t.codes, centred) ** 2 / np.bincount(t.codes)).sum() for t in terms
    ])  # fmt: skip
    within = centred @ centred - between.sum()
    return np.sqrt(between / within) if within > 0 else start
