"""CR2 errors and their degrees of freedom (Bell and McCaffrey 2002; Pustejovsky and Tipton 2018).

With U the design times a root of the bread and V = WU, the hat matrix is UV'. Each cluster's block
of (I - H)(I - H)' differs from I only on the span of its rows of U and V, so nothing of the size of
a cluster squared is formed.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.solver.rows import Floats, Integers


def adjusted_rows(u: Floats, v: Floats, codes: Integers) -> Floats:
    """Each cluster's rows of V, times the inverse root of its block."""
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    starts, adjusted, gram = np.cumsum(sizes) - sizes, v.copy(), v.T @ v
    for size in np.unique(sizes):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        basis, small = np.linalg.qr(np.concatenate([u[rows], v[rows]], axis=2))
        left, right = np.split(small, 2, axis=2)
        hat = left @ right.swapaxes(1, 2)
        change = left @ gram @ left.swapaxes(1, 2) - hat - hat.swapaxes(1, 2)
        values, vectors = np.linalg.eigh(np.eye(change.shape[1]) + change)
        factors = np.where(values > 1e-12, np.abs(values) ** -0.5, 0) - 1
        adjusted[rows] += basis @ (vectors * factors[:, None]) @ (vectors.swapaxes(1, 2) @ right)
    return adjusted


@dataclass(frozen=True, eq=False)
class BellMcCaffrey(Uncertainty):
    bread: Floats  # its root
    u: Floats
    v: Floats
    adjusted: Floats
    codes: Integers

    def df_of(self, functions: Floats) -> Floats:
        count, identity = len(self.codes), np.eye(self.u.shape[1])
        core = np.block([[self.v.T @ self.v, -identity], [-identity, 0 * identity]])
        both, found = np.hstack([self.u, self.v]), []
        for function in functions @ self.bread:
            shares = self.adjusted @ function
            sums = sparse.csr_array((shares, (self.codes, np.arange(count)))) @ both
            own, shared = np.bincount(self.codes, shares**2), (sums @ core * sums).sum(axis=1)
            crossed = core @ (sums.T @ sums)
            spread = own @ (own + 2 * shared) + np.sum(crossed * crossed.T)
            found.append((own + shared).sum() ** 2 / spread)
        return np.array(found)

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        return float(self.codes.max()), 1.0
