"""The studentized range: that of `means` standard normals, over an estimate s of their scale.

P(range / s > q) is the mean of P(range > q s) over s. Both integrals use the trapezoid rule, which
converges geometrically on smooth functions that vanish at both ends. The nodes in log(q s) lie on
one lattice, so that many q share their inner integrals. `scipy.stats.studentized_range` integrates
adaptively for each q, and takes some 10 ms a p-value and 100 ms a quantile.
"""

import math

import numpy as np
from scipy import special

from polyformula.values.kinds import Floats

_NEGLIGIBLE_LOG = 30.0  # a density this far below its peak adds nothing
_LARGEST_FROM, _LARGEST_TO = -5.2, 10.0  # where the largest of the normals can lie
_BATCH = 4096
_NUDGE = 1e-6


def range_tail(q: Floats, means: float, df: float) -> Floats:
    """The chance of exceeding each q."""
    tails = np.full(len(q), np.nan)
    places = np.flatnonzero(~np.isnan(q))
    places = places[np.argsort(q[places])]  # neighbours share the most nodes
    for start in range(0, len(places), _BATCH):
        batch = places[start : start + _BATCH]
        tails[batch] = _mean_over_s(np.log(np.clip(q[batch], 1e-20, 1e20)), means, df)
    return tails


def range_quantile(level: float, means: float, df: float) -> float:
    """Newton's method, down from Bonferroni's bound: the log tail is concave in log(q)."""
    log_q = math.log(-math.sqrt(2) * special.stdtrit(df, (1 - level) / (means * (means - 1))))
    for _ in range(100):
        here, beside = np.log(_mean_over_s(np.array([log_q, log_q + _NUDGE]), means, df))
        change = (math.log1p(-level) - here) / (beside - here) * _NUDGE
        log_q += change
        if abs(change) < _NUDGE:
            break
    return math.exp(log_q)


def _mean_over_s(log_q: Floats, means: float, df: float) -> Floats:
    spacing = 0.6 / math.sqrt(2 * df + 16 * math.log(means) ** 2 + 12)
    above = math.sqrt(_NEGLIGIBLE_LOG / df)
    below = above + _NEGLIGIBLE_LOG / df
    first = np.floor((log_q - below) / spacing).astype(np.int64)
    nodes = first[:, None] + np.arange(math.ceil((below + above) / spacing) + 2)
    log_s = nodes * spacing - log_q[:, None]
    density = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    distinct, places = np.unique(nodes.ravel(), return_inverse=True)
    tails = _normal_range_tail(np.exp(distinct * spacing), means)[places].reshape(nodes.shape)
    return np.minimum((density * tails).sum(axis=1) / density.sum(axis=1), 1.0)


def _normal_range_tail(widths: Floats, means: float) -> Floats:
    """Given that the largest value is z, some other lies below z - width."""
    spacing = 0.5 / math.sqrt(2 * math.log(means) + 2)
    z = np.arange(_LARGEST_FROM, _LARGEST_TO, spacing)
    below = special.ndtr(z)
    largest = means * spacing / math.sqrt(2 * math.pi) * np.exp(-z * z / 2) * below ** (means - 1)
    share = np.minimum(special.ndtr(z - widths[:, None]) / below, 1.0)
    with np.errstate(divide="ignore"):
        return -np.expm1((means - 1) * np.log1p(-share)) @ largest
