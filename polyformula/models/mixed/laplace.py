"""The criterion of a generalized mixed model, by Laplace's method or adaptive quadrature.

For each θ and β, penalised Fisher scoring finds the modes of u. It starts and stops as lme4's does,
and takes the determinant from its last step. Going on would move standard errors by up to 1%.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from polyformula.errors import PolyformulaError
from polyformula.models.families.family import Family
from polyformula.models.families.outcomes import Outcomes
from polyformula.models.mixed.elimination import Cholesky
from polyformula.models.mixed.random_design import RandomDesign
from polyformula.models.mixed.search import Optimum, bobyqa, derivatives, search_until_settled
from polyformula.solver.rows import Floats

_TOLERANCE = 1e-7
_MAX_STEPS, _MAX_HALVINGS = 100, 20
_CANONICAL = {("binomial", "logit"), ("poisson", "log")}


class Modes(NamedTuple):
    factor: Cholesky
    eta: Floats
    means: Floats
    u: Floats
    penalised: float  # the deviance and |u|²
    steps: int


@dataclass(eq=False)
class LaplaceCriterion:
    """The deviance, as a function of θ and then of the coefficients of `basis`."""

    random: RandomDesign
    basis: Floats
    offset: Floats
    family: Family
    outcomes: Outcomes
    points: int

    def __post_init__(self) -> None:
        self.steps: int | None = None  # fixed, so that differences meet no jump in their number
        self._size = len(self.random.is_diagonal)
        self._start = self.family.linkfun(self.outcomes.start), self.outcomes.start
        self._nodes, self._node_weights = special.roots_hermitenorm(max(self.points, 1))

    def factor_at(
        self, root: Floats, eta: Floats, means: Floats, basis: Floats, offset: Floats
    ) -> Cholesky:
        """Of one step of scoring."""
        family, outcomes, plan = self.family, self.outcomes, self.random.plan
        weights = slopes = family.variance(means)
        if (family.family, family.link) not in _CANONICAL:
            slopes = family.mu_eta(eta)
            weights = slopes**2 / weights
        border = np.vstack([basis, eta - offset + (outcomes.values - means) / slopes])
        products = plan.products(self.random.effects, border, outcomes.weighted(weights))
        products.dense[-1, -1] += 1  # the last pivot is not used, and might have been zero
        return plan.factorise(products, root)

    def modes(self, theta: Floats, coefficients: Floats | None = None) -> Modes:
        """With no coefficients, scoring finds those too."""
        random, family, root = self.random, self.family, self.random.root(theta)
        basis, offset = self.basis, self.offset
        if coefficients is not None:
            basis, offset = basis[:0], offset + coefficients @ basis
        (eta, means), last = self._start, None
        for step in range(1, _MAX_STEPS):
            factor = self.factor_at(root, eta, means, basis, offset)
            beta, modes = factor.solution
            eta = offset + random.product(factor.effects_of(random.levels, modes))
            eta, u = eta + beta @ basis if len(beta) else eta, np.concatenate(modes)
            for _ in range(_MAX_HALVINGS):
                means, value = family.linkinv(eta), math.inf
                if family.allows(eta, means):
                    value = family.distribution.deviance(self.outcomes, means) + u @ u
                if last is None or value < last.penalised * (1 + _TOLERANCE):
                    break
                eta, u = (eta + last.eta) / 2, (u + last.u) / 2
            if not value < math.inf:
                break
            is_settled = last is not None and abs(last.penalised - value) < _TOLERANCE * value
            last = Modes(factor, eta, means, u, value, step)
            if step == self.steps if self.steps else is_settled:
                return last
        raise np.linalg.LinAlgError

    def __call__(self, parameters: Floats) -> float:
        theta, coefficients = parameters[: self._size], parameters[self._size :]
        modes = self.modes(theta, coefficients if len(coefficients) else None)
        laplace = modes.penalised + modes.factor.random_log_determinant
        is_refined = self.points > 1 and len(coefficients)
        return laplace + self._correction(modes) if is_refined else laplace

    def _correction(self, modes: Modes) -> float:
        """What Gauss and Hermite's rule, centred and scaled for each group, adds."""
        codes, spread = self.random.terms[0].codes, 1 / modes.factor.rows[0][0]
        moves = self.random.effects[0] * modes.factor.root.item() * spread[codes]

        def by_group(node: float) -> Floats:
            means = self.family.linkinv(modes.eta + node * moves)
            squares = self.family.distribution.deviance_residuals(self.outcomes, means) ** 2
            return np.bincount(codes, squares) + (modes.u + node * spread) ** 2 - node**2

        rises = np.array([by_group(node) for node in self._nodes]) - by_group(0)
        shares = self._node_weights @ np.exp(-rises / 2) / math.sqrt(math.tau)
        return -2 * float(np.log(shares).sum())

    def search(self, limit: int) -> Optimum:
        """First for θ alone, with β found by scoring; then, unless `points` is 0, for both."""
        random, start = self.random, self.random.is_diagonal * 1.0
        try:
            self._start = self.modes(start)[1:3]
        except np.linalg.LinAlgError:
            raise PolyformulaError(
                f"The fit could not start: the {self.family.link} link gave impossible means. Try "
                "the family's usual link."
            ) from None
        found = search_until_settled(self, start, random.scales, limit, 1e-4)
        modes = self.modes(found.point)
        point = np.concatenate([found.point, modes.factor.solution[0]])
        if not self.points:
            return found._replace(point=point)
        self._start, axes = modes[1:3], self.axes(found.point, modes.factor)
        zeros, ones = np.zeros(len(point)), np.ones(len(point))
        found = bobyqa(lambda x: self(point + axes @ x), zeros, ones, 1e-4, limit=limit)
        return found._replace(point=point + axes @ found.point)

    def axes(self, theta: Floats, factor: Cholesky) -> Floats:
        """Moves of θ and β that are each about one standard error, and about independent."""
        axes = np.zeros((self._size + len(self.basis),) * 2)
        sizes = [size for _, size, own in self.random.levels for _ in own]
        steps = self.random.scales(theta) / np.sqrt(sizes)[self.random.places[0]]
        axes[: self._size, : self._size] = np.diag(steps)
        axes[self._size :, self._size :] = np.linalg.inv(factor.border[:-1, :-1])
        return axes

    def covariance_root(self, point: Floats, factor: Cholesky, steps: int) -> Floats:
        """Of β, from the Hessian in all parameters; or for a known θ, if that is not positive."""
        axes, self.steps = self.axes(point, factor), steps
        try:
            zeros = np.zeros(len(point))
            hessian = derivatives(lambda x: self(point + axes @ x), zeros, zeros + 3e-3)[1]
            spread = np.linalg.inv(np.linalg.cholesky(hessian / 2)).T
            own = spread[self._size :, self._size :]
        except np.linalg.LinAlgError:
            own = np.eye(len(self.basis))
        self.steps = None
        return axes[self._size :, self._size :] @ own
