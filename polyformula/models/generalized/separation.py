"""Separation: some responses at the end of their range can be fitted ever better, without limit.

The residuals e of any weighted regression on X have X'We = 0. If e points outwards in every row
whose response is at an end, no change of coefficients moves such rows outwards and leaves the rest,
so the estimates are finite (Stiemke's lemma). One more scoring step gives such an e at a maximum,
where the step is nil. Under separation it must use up the whole working residual of some row.
"""

import numpy as np

from polyformula.models.generalized.links import PROBABILITY_LINKS
from polyformula.models.generalized.scoring import Problem, Scored
from polyformula.solver.rows import multiply, residuals_and_gradient
from polyformula.values.kinds import Floats


def diverging_columns(problem: Problem, scored: Scored, residuals: Floats) -> list[int]:
    """The columns of X whose coefficients have no finite estimate, given working residuals."""
    rows, y, family = problem.rows, problem.outcomes.values, problem.outcomes.family
    if family.distribution not in ("binomial", "poisson"):
        return []
    if family.link not in ("log", *PROBABILITY_LINKS):
        return []
    at_end = y == 0 if family.link == "log" else (y == 0) | (y == 1)
    at_end &= scored.weights > 0
    if not at_end.any():
        return []
    factors = scored.factors
    gradient = residuals_and_gradient(rows, np.zeros(rows.width), residuals, scored.weights)[1]
    step = gradient @ factors.whitener
    moves = multiply(rows, factors.whitener @ step)
    if not (at_end & (moves * residuals > 0.9 * residuals * residuals)).any():
        return []
    sizes = np.abs(factors.root @ step)[factors.kept] / np.linalg.norm(
        factors.root[factors.kept], axis=1
    )
    return factors.kept[sizes >= 0.05 * sizes.max()].tolist()
