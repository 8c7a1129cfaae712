"""Separation: some responses at the end of their range can be fitted ever better, without limit.

The residuals e of any weighted regression on X have X'We = 0. If e points outwards in every row
whose response is at an end, no change of coefficients moves such rows outwards and leaves the rest,
so the estimates are finite (Stiemke's lemma). One more scoring step gives such an e at a maximum,
where the step is nil. Under separation it must use up the whole working residual of some row.
"""

import numpy as np

from polyformula.models.generalized.scoring import LastStep, ScoringProblem
from polyformula.solver.rows import multiply, residuals_and_gradient
from polyformula.values.kinds import Floats


def diverging_columns(problem: ScoringProblem, last: LastStep, residuals: Floats) -> list[int]:
    """The columns of X whose coefficients have no finite estimate, given working residuals."""
    rows, y, family = problem.rows, problem.outcomes.values, problem.family
    low, high = family.functions.limits
    at_end = ((y == low) | (y == high)) & (last.weights > 0) & family.distribution.is_discrete
    if not at_end.any():
        return []
    qr = last.qr
    gradient = residuals_and_gradient(rows, np.zeros(rows.width), residuals, last.weights)[1]
    step = gradient @ qr.whitener
    moves = multiply(rows, qr.whitener @ step)
    if not (at_end & (moves * residuals > 0.9 * residuals * residuals)).any():
        return []
    sizes = np.abs(qr.root @ step)[qr.kept] / np.linalg.norm(qr.root[qr.kept], axis=1)
    return qr.kept[sizes >= 0.05 * sizes.max()].tolist()
