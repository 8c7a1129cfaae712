"""P-values and critical values for a family of t statistics."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, cast

import numpy as np
from scipy import special

from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.random.stream import STREAM
from polyformula.inference.samples.p_adjust import AdjustMethod, p_adjust
from polyformula.inference.variance.studentized_range import range_quantile, range_tail
from polyformula.models.tails import f_p, t_quantile, two_sided_p
from polyformula.values.kinds import Floats, Integers
from polyformula.values.limits import check_size

Adjustment: TypeAlias = Literal["tukey", "sidak", "scheffe", "dunnettx", "mvt", AdjustMethod]
_STEPWISE = ("holm", "hochberg", "hommel", "fdr", "BH", "BY")
_MOST_MVT = 200
_LARGE_DF = 1e9  # as good as infinite, for the integral over s


@dataclass(frozen=True, eq=False)
class Simultaneous:
    """The estimable rows of one `by` group."""

    method: str
    loadings: Floats  # times their transpose, the covariance of the estimates
    is_one_sided: bool
    scheffe_rank: float | None = None

    @property
    def size(self) -> int:
        return len(self.loadings)

    @property
    def means(self) -> float:
        """How many means have this many pairs."""
        return (1 + math.sqrt(1 + 8 * self.size)) / 2

    @property
    def rank(self) -> int:
        given = self.scheffe_rank if self.method == "scheffe" else None
        return int(given or np.linalg.matrix_rank(self._directions(), 1e-7))

    @property
    def _method(self) -> str:
        return self.method if self.size > 1 or self.scheffe_rank else "none"

    def _directions(self) -> Floats:
        lengths = np.linalg.norm(self.loadings, axis=1, keepdims=True)
        return self.loadings / np.where(lengths > 0, lengths, 1)

    def p_values(self, t: Floats, df: Floats) -> Floats:
        """A one-sided test is of large statistics."""
        found = np.full(len(t), np.nan)
        for each in np.unique(df[df > 0]):
            rows = (df == each) & ~np.isnan(t)
            found[rows] = self._tail(t[rows] if self.is_one_sided else np.abs(t[rows]), each)
        if self.method not in _STEPWISE:
            return found
        return np.asarray(p_adjust(found, cast(AdjustMethod, self.method)))

    def critical_values(self, level: float, df: Floats) -> Floats:
        found = np.full(len(df), np.nan)
        for each in np.unique(df[df > 0]):
            found[df == each] = self._critical(level, each)
        return found

    def _tail(self, t: Floats, df: float) -> Floats:
        p, method = two_sided_p(t, df), self._method
        if self.is_one_sided:
            p = np.where(t > 0, p / 2, 1 - p / 2)
        if method == "bonferroni":
            return np.minimum(p * self.size, 1)
        if method == "scheffe":
            return f_p(t**2 / self.rank, self.rank, df)
        if method == "mvt":
            largest, rank = self._largest
            ratios = t[:, None] / largest
            beyond = (f_p(ratios**2 / rank, rank, df) * (ratios >= 0)).mean(axis=1)
            return np.clip(np.where(t >= 0, beyond, 1 - beyond), p, p * self.size)
        if method not in ("tukey", "sidak", "dunnettx"):
            return p
        sidak = -np.expm1(self.size * np.log1p(-p))
        if method == "sidak":
            return sidak
        tukey = range_tail(math.sqrt(2) * t, self.means, min(df, _LARGE_DF))
        # emmeans' stand-in for Dunnett's distribution is a blend of the two.
        return tukey if method == "tukey" else tukey + (sidak - tukey) / self.size

    @cached_property
    def _largest(self) -> tuple[Floats, int]:
        """Quantiles of the largest statistic over evenly spread directions, and their dimension.

        The statistics are a direction times a radius whose square has an F distribution. SciPy's
        multivariate t is wrong where the estimates depend on each other, as all pairs do.
        """
        from scipy.stats import qmc

        check_size(self.size, 'adjust="mvt"', _MOST_MVT, "joint tests")
        if self.size > 2:
            STREAM.lose()
            departs_from_r('R simulates the "mvt" adjustment, so its third decimal varies.')
        left, sizes, _ = np.linalg.svd(self._directions(), full_matrices=False)
        rank = self.rank
        points = special.ndtri(qmc.Sobol(rank, seed=1).random_base2(16) + 2.0**-31)
        t = points @ (left * sizes)[:, :rank].T / np.linalg.norm(points, axis=1, keepdims=True)
        largest = np.sort((t if self.is_one_sided else np.abs(t)).max(axis=1))
        return largest.reshape(1024, -1).mean(axis=1), rank

    def _critical(self, level: float, df: float) -> float:
        method, miss = self._method, 1 - level
        if method == "tukey":
            return range_quantile(level, self.means, min(df, _LARGE_DF)) / math.sqrt(2)
        if method == "scheffe":
            if df == math.inf:
                return math.sqrt(special.chdtri(self.rank, miss))
            return math.sqrt(self.rank * special.fdtri(self.rank, df, level))
        each = [miss, -math.expm1(math.log(level) / self.size), miss / self.size]
        plain, sidak, bonferroni = (-t_quantile(x / (2 - self.is_one_sided), df) for x in each)
        if method not in ("dunnettx", "mvt"):
            return {"none": plain, "sidak": sidak}.get(method, bonferroni)
        from scipy.optimize import brentq

        ends = plain - 0.1, 1.2 * bonferroni + 0.1
        return brentq(lambda t: self._tail(np.array([t]), df)[0] - miss, *ends, xtol=1e-9)


def across_groups(p: Floats, groups: Integers, method: str) -> tuple[Floats, str]:
    """Adjust again, taking the first test of each `by` group as a family, and so on; and a note."""
    sizes = np.bincount(groups)
    if method == "none" or len(sizes) == 1:
        return p, ""
    if np.ptp(sizes) or np.isnan(p).any():
        raise PolyformulaError("`cross_adjust` needs as many estimable tests in each `by` group.")
    found = -np.expm1(len(sizes) * np.log1p(-p))
    for rows in np.argsort(groups, kind="stable").reshape(len(sizes), -1).T:
        if method != "sidak":
            found[rows] = p_adjust(p[rows], cast(AdjustMethod, method))
    return found, f"{method} method for {len(sizes)} tests"


def note(families: list[Simultaneous], unit: str, has_gaps: bool) -> str:
    """How the "tests" or the "estimates" were adjusted; blank if they were not.

    emmeans calls several families varying if any has a row that cannot be estimated.
    """
    method, sizes = families[0].method, {max(x.size, 1) for x in families}
    if method == "none":
        return ""
    unknown = {0} if has_gaps and len(families) > 1 else set()
    sizes |= unknown
    method = "bonferroni" if method in _STEPWISE and unit == "estimates" else method
    if method == "scheffe":
        is_given = bool(families[0].scheffe_rank) and max(sizes) > 1
        ranks = {x.rank if x.size else 1 for x in families} | unknown
        rank = f"rank {min(ranks)}" if len(ranks) == 1 else "varying rank"
        return f"scheffe method with {rank}" * (is_given or ranks != {1} and max(sizes) > 1)
    if method == "tukey":
        means = f"comparing a family of {max(2, families[0].means):.3g} estimates"
        return f"tukey method for {means if len(sizes) == 1 else 'varying family sizes'}"
    return f"{method} method for {min(sizes) if len(sizes) == 1 else 'varying numbers of'} {unit}"
