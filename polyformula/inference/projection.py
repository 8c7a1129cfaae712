"""Further regressions on a design that is already factorised: what the residual tests are made of.

statsmodels' Breusch-Pagan, Breusch-Godfrey and RESET tests refit a whole design matrix, take no
weights, and lose digits on raw powers. They check these in the tests.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from polyformula.design.matrix.rows import Design
from polyformula.models.protocols.factorised import Factorised
from polyformula.solver.compress import triangle_of
from polyformula.solver.factorisation import TOLERANCE, factorise
from polyformula.solver.rank import select_columns
from polyformula.values.kinds import Floats


@dataclass(frozen=True, eq=False)
class Projection:
    """An orthonormal basis Q of a weighted design. Matrices are columns by rows, as blocks are."""

    design: Design
    whitener: Floats
    weights: Floats | None

    @classmethod
    def onto(cls, design: Design, weights: Floats | None) -> Self:
        return cls(design, factorise(design, np.zeros(design.count), weights).whitener, weights)

    @classmethod
    def of(cls, fit: Factorised, weights: Floats | None) -> Self:
        if weights is fit.solving_weights:
            return cls(fit.design, fit.stable_root, weights)
        return cls.onto(fit.design, weights)

    @property
    def rank(self) -> int:
        return self.whitener.shape[1]

    def basis(self) -> Floats:
        """The whole of Q, for jobs that need the rows in some other order."""
        return self._weighted(self.whitener.T @ self.design.matrix().T)

    def residuals(self, values: Floats) -> Floats:
        """What the design leaves of each of the values, times the roots of the weights."""
        moments = np.zeros((len(values), self.design.width))
        weighted = values if self.weights is None else values * self.weights
        for block in self.design.blocks(dense=True):
            moments += weighted[:, block.rows] @ block.dense.T
        working = moments @ self.whitener @ self.whitener.T
        left = np.empty(values.shape)
        for block in self.design.blocks(dense=True):
            np.subtract(values[:, block.rows], working @ block.dense, out=left[:, block.rows])
        return self._weighted(left)

    def extended(self, response: Floats, extra: Floats) -> tuple[float, float, int]:
        """With `extra` columns beside the design: their sum of squares, the RSS, and their rank."""
        left = self.residuals(np.vstack([extra, response]))
        total = float(left[-1] @ left[-1])
        floors = TOLERANCE * np.linalg.norm(self._weighted(extra), axis=1)
        triangle = triangle_of(left.T)
        effects = select_columns(triangle[:, :-1], triangle[:, -1], floors, None, False).effects
        explained = float(effects @ effects)
        return explained, max(total - explained, 0.0), len(effects)

    def _weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * np.sqrt(self.weights)
