"""The meat of a sandwich, for unequal variances and for clusters. statsmodels does the sums.

The scores are in an orthonormal basis of the weighted design, columns by rows. There the bread is
the identity, and raw powers lose no digits.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from polyformula.errors import PolyformulaError, warn
from polyformula.functions.factors.crossing import row_codes
from polyformula.solver.rows import Floats, Integers

_SINGULAR = 1e-10


def leverage_inflation(hat: Floats, mean: float, type: str) -> Floats:
    """What HC2 to HC5 multiply each squared residual by, given the mean leverage."""
    relative = hat / mean
    match type:
        case "HC4":
            power = np.minimum(relative, 4)
        case "HC4m":
            power = np.minimum(relative, 1) + np.minimum(relative, 1.5)
        case "HC5":
            power = np.minimum(relative, max(4, 0.7 * relative.max())) / 2
        case _:
            power = np.array(1 if type == "HC2" else 2)
    return (1 - hat) ** -power


def cluster_meat(
    basis: Floats,
    residuals: Floats,
    keys: Sequence[Floats],
    type: str = "HC0",
    cadjust: bool = True,
    multi0: bool = False,
) -> Floats:
    """Several ways of clustering combine by inclusion and exclusion."""
    from statsmodels.stats.sandwich_covariance import S_crosssection

    rank, count = basis.shape
    meat = np.zeros((rank, rank))
    for size in range(1, len(keys) + 1):
        is_by_row = multi0 and size == len(keys) > 1
        for chosen in combinations(keys, size):
            codes = np.arange(count) if is_by_row else row_codes(chosen, count)
            groups, adjusted, factor = codes.max() + 1, residuals, 1.0
            if groups < 2:
                raise PolyformulaError("`cluster` must have at least 2 clusters.")
            if cadjust and not is_by_row:
                factor *= groups / (groups - 1)
            if type == "HC1" and not is_by_row:
                factor *= (count - 1) / (count - rank)
            if type in ("HC2", "HC3"):
                adjusted = _adjusted(basis, residuals, codes, 0.5 if type == "HC2" else 1.0)
                factor *= (groups - 1) / groups
            meat -= (-1) ** size * factor * S_crosssection((basis * adjusted).T, codes)
    return meat


def _adjusted(basis: Floats, residuals: Floats, codes: Integers, power: float) -> Floats:
    """Each cluster's residuals times (I - H)^-power, with H its block of the hat matrix.

    The thin SVD of the cluster's rows of the basis gives that without forming H.
    """
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    starts, adjusted = np.cumsum(sizes) - sizes, residuals.copy()
    for size in np.unique(sizes):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        vectors, roots, _ = np.linalg.svd(basis.T[rows], full_matrices=False)
        slack = 1 - roots**2
        if slack.min() < _SINGULAR:
            warn(
                "HC2 and HC3 covariances are undefined, since one cluster alone decides a "
                'coefficient. Use type="HC1".'
            )
            return residuals * np.nan
        along = np.einsum("gik,gi->gk", vectors, residuals[rows]) * (slack**-power - 1)
        adjusted[rows] += np.einsum("gik,gk->gi", vectors, along)
    return adjusted
