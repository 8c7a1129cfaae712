"""Degrees of freedom for a linear mixed model, by Satterthwaite's and Kenward and Roger's methods.

Both work in the coordinates in which the coefficients' usual covariance is σ² times the identity.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.mixed.normal import Evaluation
from polyformula.models.mixed.search import extrapolated
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.solver.rows import Floats

MAX_LINKED = 10_000  # Kenward and Roger's method holds a matrix of the effects that share rows


def delta_method(
    fit: GroupedModel, quantities: Callable[[Floats, Evaluation, float], Floats]
) -> Floats:
    """The delta method: how the quantities move along each of some independent standard errors.

    They are functions of the fit's parameters, the criterion there, and σ².
    """
    scales = np.append(fit.criterion.scales(fit.found.point), 1)

    def with_deviance(move: Floats) -> Floats:
        parameters = fit.found.point + (move * scales)[:-1]
        evaluation = fit.criterion.at(parameters)
        variance = evaluation.variance * math.exp(move[-1])
        values = quantities(parameters, evaluation, variance)
        return np.append(evaluation.deviance(variance), values)

    slopes, bends = extrapolated(with_deviance, 0 * scales, 0 * scales + 0.01)
    values, vectors = np.linalg.eigh(bends[..., 0] / 2)
    firm = values > 1e-6  # the others are flat: the parameters of a singular fit
    return (vectors[:, firm] / np.sqrt(values[firm])).T @ slopes[:, 1:]


@dataclass(frozen=True, eq=False)
class Satterthwaite(Uncertainty):
    """A variance is taken for a multiple of chi-squared, as spread as the delta method says."""

    fit: GroupedModel

    @classmethod
    def of(cls, fit: GroupedModel) -> "Satterthwaite":
        remark = "Degrees-of-freedom method: satterthwaite"
        return cls(fit.root, fit.stable_root, fit.dispersion, math.nan, fit, remark=remark)

    @cached_property
    def _moves(self) -> Floats:
        triangle = self.fit.factor.border[:-1, :-1]

        def covariance(parameters: Floats, evaluation: Evaluation, variance: float) -> Floats:
            root = triangle @ np.linalg.inv(evaluation.factor.border[:-1, :-1])
            return root @ root.T * (variance / self.fit.dispersion)

        moves = delta_method(self.fit, covariance)
        return moves.reshape(len(moves), *triangle.shape)

    def df_of(self, functions: Floats) -> Floats:
        rows = functions @ self.stable_root
        changes = ((rows @ self._moves) * rows).sum(axis=2)
        with np.errstate(invalid="ignore"):
            return 2 * np.square(rows).sum(axis=1) ** 2 / np.square(changes).sum(axis=0)

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        """Fai and Cornelius's: the F with the mean of the independent parts' t squared."""
        vectors = np.linalg.svd(functions @ self.stable_root, full_matrices=False)[0]
        each = self.df_of(vectors.T @ functions)
        if np.ptp(each) < 1e-8 or each.min() <= 2:
            return float(each.mean() if np.ptp(each) < 1e-8 else 2), 1.0
        total = (each / (each - 2)).sum()
        return float(2 * total / (total - len(each))), 1.0


@dataclass(frozen=True, eq=False)
class KenwardRoger(Uncertainty):
    """Kenward and Roger (1997), with their P, Q and W. The covariance is inflated too.

    V is linear in its parameters, so any basis of them serves. With V itself for the residual
    variance's, all that is needed is Z'V⁻¹Z and Z'V⁻¹X, and no matrix of rows by rows.
    """

    usual_root: Floats
    p: Floats
    w: Floats

    @classmethod
    def of(cls, fit: GroupedModel) -> "KenwardRoger":
        if fit.frame.weights is not None:
            departs_from_r("R's Kenward-Roger method ignores the weights, and this one does not.")
        products, border = _weighted_products(fit)
        starts = np.cumsum([0, *(size for _, size, own in fit.random.levels for _ in own)])
        patterns = []
        for a, b in zip(*fit.random.places):
            rows, columns = (np.arange(starts[k], starts[k + 1]) for k in (a, b))
            half = sparse.csr_array((np.ones(len(rows)), (rows, columns)), products.shape)
            patterns.append(half + half.T)
        sides, spread = np.array([x @ border for x in patterns]), [x @ products for x in patterns]
        p = np.array([np.eye(fit.rank), *(border.T @ sides)])
        through = np.array([products @ side for side in sides])
        q = np.einsum("iak,jal->ijkl", sides, through, optimize=True)
        information = np.empty((len(p), len(p)))
        information[0, 0] = fit.frame.count - fit.rank
        traces = [x.trace() - own.trace() for x, own in zip(spread, p[1:])]
        information[0, 1:] = information[1:, 0] = traces
        bias = q - p[1:, None] @ p[1:]
        squares = np.array([[(x * y.T).sum() for x in spread] for y in spread])
        information[1:, 1:] = squares - np.einsum("ijkk->ij", q + bias)
        sizes = np.sqrt(np.maximum(information.diagonal(), 1e-20 * information[0, 0]))
        sizes = np.outer(sizes, sizes)
        w = 2 * np.linalg.pinv(information / sizes, 1e-10, hermitian=True) / sizes
        wider = np.linalg.cholesky(p[0] + 2 * np.einsum("ij,ijkl->kl", w[1:, 1:], bias))
        roots = fit.root @ wider, fit.stable_root @ wider
        remark = "Degrees-of-freedom method: kenward-roger"
        return cls(*roots, fit.dispersion, math.nan, fit.stable_root, p, w, remark=remark)

    def beside(self, restricted: GroupedModel, fit: GroupedModel) -> "KenwardRoger":
        """As emmeans has it for a fit by maximum likelihood: that fit's covariance sets the df."""
        change = np.linalg.solve(restricted.basis_root, fit.basis_root)
        change *= math.sqrt(fit.dispersion / restricted.dispersion)
        return replace(self, usual_root=self.usual_root @ change, p=change.T @ self.p @ change)

    def df_of(self, functions: Floats) -> Floats:
        rows = functions @ self.usual_root
        with np.errstate(invalid="ignore"):
            shares = ((rows @ self.p) * rows).sum(axis=2) / np.square(rows).sum(axis=1)
        return 2 / (shares * (self.w @ shares)).sum(axis=0)

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        basis = np.linalg.qr((functions @ self.usual_root).T)[0]
        parts, count = basis.T @ self.p @ basis, len(functions)
        traces = np.einsum("ikk->i", parts)
        a1, a2 = traces @ self.w @ traces, np.einsum("ij,ikl,jlk", self.w, parts, parts)
        if abs(a1 - count * a2) < 1e-9 * a1:  # the test is exact, and the formula may be 0 / 0
            return float(2 * count / a2), 1.0
        b, g = (a1 + 6 * a2) / (2 * count), ((count + 1) * a1 - (count + 4) * a2) / (count + 2) / a2
        c1, c2, c3 = np.array([g, count - g, count + 2 - g]) * b / (3 * count + 2 * (1 - g))
        mean = 1 - a2 / count
        df = 4 + (count + 2) / ((mean / (1 - c2)) ** 2 * (1 + c1) / (1 - c3) - 1)
        return float(df), float(df * mean / (df - 2))


def _weighted_products(fit: GroupedModel) -> tuple[sparse.csr_array | Floats, Floats]:
    """Z'V⁻¹Z and Z'V⁻¹X, with the columns of Z by effect and then by level."""
    random, count, rows = fit.random, fit.frame.count, np.arange(fit.frame.count)
    total = sum(size * len(own) for _, size, own in random.levels)
    if (linked := total if random.plan.width else total / random.plan.chain[-1].size) > MAX_LINKED:
        raise PolyformulaError(
            f"Kenward-Roger's method is for up to {MAX_LINKED:,} effects that are linked by their "
            f'rows, and this fit has {linked:,.0f}. Use "Satterthwaite".'
        )
    weights = np.sqrt(np.ones(count) if fit.frame.weights is None else fit.frame.weights)
    blocks = [
        sparse.csr_array((random.effects[effect] * weights, (codes, rows)), (size, count))
        for codes, size, own in random.levels
        for effect in own
    ]
    z, inverse, root = sparse.vstack(blocks, "csr"), fit.factor.inverse_root(), fit.factor.root
    scaled = [sum(root[i, j] * inverse[j] for j in own) for *_, own in random.levels for i in own]
    spread = sparse.vstack(scaled, "csr")
    spread = spread.toarray() if random.plan.width else spread
    products, border = z @ z.T, z @ ((fit.criterion.border[:-1] * weights).T @ fit.basis_root)
    explained = products @ spread
    return products - explained @ explained.T, border - explained @ (spread.T @ border)
