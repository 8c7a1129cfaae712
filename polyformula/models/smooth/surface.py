"""A loess surface on arrays (Cleveland, Grosse and Shyu 1992), by scikit-misc.

That library serves as a plain weighted smoother. With weights, its own robust scale, standard
errors and direct predictions are not R's, so those are built on top of it here.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.text.progress import progress
from polyformula.values.kinds import Floats

_CELLS_AT_ONCE = 20_000_000  # of the operator, which has a cell for each old and new row


class _Span(float):
    """scikit-misc takes no span that compares above 1, though its C code serves one as R's does."""

    def __gt__(self, other: float) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Smoother:
    x: Floats  # a row for each observation, already scaled
    weights: Floats
    options: dict[str, Any]  # the library's

    @property
    def neighbours(self) -> int:
        return math.floor(len(self.x) * min(self.options["span"], 1) + 1e-5)

    def run(self, y: Floats, **changes: Any) -> tuple[Any, bool]:
        """The library's fit, and whether some local fit was singular."""
        from skmisc.loess import loess

        options = self.options | changes | {"span": _Span(self.options["span"])}
        if options["statistics"] == "exact":
            self._check_room('statistics="exact"')
        fit = loess(_by_column(self.x), y, self.weights, normalize=False, **options)
        try:
            fit.fit()
        except ValueError:  # what R gives as a warning: the fit is complete
            return fit, True
        return fit, False

    def quickly(self, y: Floats) -> tuple[Any, bool]:
        """As `run`, without the statistics, whose cost grows with the square of the rows."""
        return self.run(y, statistics="approximate", trace_hat="approximate")

    def reweighted(self, factors: Floats) -> "Smoother":
        return replace(self, weights=self.weights * factors)

    def values(self, y: Floats, at: Floats) -> Floats:
        if self.options["surface"] == "direct":
            return np.array([self._local_operator(point) @ y for point in at])
        return self.quickly(y)[0].predict(_by_column(at)).values

    def variances(self, at: Floats, robust: Floats) -> Floats:
        """Of the values, if that of a row of weight 1 were 1."""
        inverses = np.divide(1, self.weights, np.zeros(len(self.x)), where=self.weights > 0)
        if self.options["surface"] == "direct":
            operators = map(self.reweighted(robust)._local_operator, at)  # as in R, here alone
            return np.array([operator**2 @ inverses for operator in operators])
        fit, is_singular = self.quickly(np.cos(np.arange(len(self.x))))
        if self.options["degree"] and not is_singular and (self.weights == 1).all():
            self._check_room("standard errors")
            parts = np.array_split(at, 1 + len(at) * len(self.x) // _CELLS_AT_ONCE)
            errors = np.concatenate([fit.predict(_by_column(x), True).stderr for x in parts])
            return (errors / fit.outputs.residual_scale) ** 2
        # The values are linear in the response, and tied rows act as one of their total weight.
        groups = np.unique(self.x, axis=0, return_inverse=True)[1].ravel()
        totals = np.bincount(groups, self.weights)
        counted = progress(np.flatnonzero(totals), "loess")
        shares = (self.values(1.0 * (groups == k), at) ** 2 / totals[k] for k in counted)
        return sum(shares, np.zeros(len(at)))

    def _local_operator(self, point: Floats) -> Floats:
        """What each response counts for in the weighted polynomial around a point."""
        options, offsets = self.options, self.x - point
        distances = np.linalg.norm(offsets[:, ~np.array(options["parametric"])], axis=1)
        radius = np.partition(distances, self.neighbours - 1)[self.neighbours - 1]
        radius *= math.sqrt(max(options["span"], 1))
        roots = np.sqrt(self.weights * (1 - np.fmin(distances / radius, 1) ** 3) ** 3)
        columns = [np.ones(len(roots)), *(offsets.T if options["degree"] else ())]
        for i, j in zip(*np.triu_indices(len(point) * (options["degree"] == 2))):
            if i < j or not options["drop_square"][i]:
                columns.append(offsets[:, i] * offsets[:, j])
        design = np.transpose(columns * roots)
        norms = np.linalg.norm(design, axis=0)
        norms[norms == 0] = 1
        return np.linalg.pinv(design / norms, 100 * np.finfo(float).eps)[0] * roots / norms[0]

    def _check_room(self, purpose: str) -> None:
        """The library would crash for want of it."""
        count, width = self.x.shape
        cells = ((width + 1) * self.neighbours + 50) * count
        try:
            if cells < 2**31 and np.empty(cells + cells // 2).size:
                return
        except MemoryError:
            pass
        raise PolyformulaError(
            f"With {count} rows, loess() needs too much memory for {purpose}. Do without, or fit "
            'a spline, as in lm("y ~ ns(x, 5)").'
        )


def robustness(residuals: Floats) -> Floats:
    """Tukey's biweight, which ends at six times the median size."""
    limit = 6 * np.median(np.abs(residuals))
    if limit < np.finfo(float).tiny:
        return np.ones(len(residuals))
    shares = np.abs(residuals) / limit
    return np.select([shares > 0.999, shares > 0.001], [0, (1 - shares**2) ** 2], 1)


def pseudovalues(fitted: Floats, residuals: Floats, weights: Floats, robust: Floats) -> Floats:
    """Responses whose least-squares fit has the variance of the robust one."""
    sizes = np.abs(residuals) * np.sqrt(weights)
    slopes = (1 - 5 * (sizes / (6 * np.median(sizes))) ** 2) * np.sqrt(robust)
    return fitted + robust * residuals / slopes.mean()


def _by_column(x: Floats) -> Floats:
    """The library takes the shape of a matrix by rows, and then reads its cells by columns."""
    return x.ravel("F").reshape(x.shape)
