"""Cleveland's (1979, 1981) robust locally weighted regression.

A line is fitted at each anchor, with tricube weights on its nearest neighbours, and the rows
between anchors are interpolated. The lowess of statsmodels is not used: it departs from R's where x
is tied or skewed, or most residuals are zero, which is common in diagnostic plots, and is slower.

Between the places where some anchor's weight function changes form, every sum that the fits need is
a sum of a polynomial of degree 11 in x. So a long run of rows there can be replaced, exactly, by 12
nodes that carry the same moments.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np

from polyformula.calls.arguments import count
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates, paired
from polyformula.values.kinds import Floats, Integers, numbers

_NEAR, _FAR = 0.001, 0.999  # of a radius: full weight within the first, and none past the second
_NODES = np.cos(np.pi * (np.arange(12) + 0.5) / 12)
_MOST_CELLS = 2**20  # anchors times rows, held at once


@r_function("lowess", package="stats", evaluates=("y", "x"))
def lowess(
    x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None
) -> Coordinates:
    """A smooth curve through a scatter, as sorted `.x` and `.y`; `lines` draws it.

    Each value is fitted to the nearest share `f` of the points, and `iter` further passes weigh
    outliers down. Points within `delta` (1% of the range of x) of a fitted one are interpolated.
    `x` alone may be a frame of two columns. Missing values are an error. The passes stop once most
    residuals are mere rounding errors, which R may go on to weigh.

    >>> cars = dataset("cars")
    >>> lowess(cars["speed"], cars["dist"]).y[:3].round(3).tolist()
    [4.965, 4.965, 13.124]
    """
    x, y = map(numbers, paired(x, y))
    if not (len(x) and np.isfinite(x).all() and np.isfinite(y).all()):
        raise PolyformulaError("lowess() needs points, none missing or infinite. Drop such rows.")
    if not 0 < f < np.inf or (delta is not None and delta < 0):
        raise PolyformulaError("`f` must be above 0, and `delta` must not be below 0.")
    passes = count(iter, "iter") + 1
    order = x.argsort()
    x, y = x[order], y[order]
    extent = x[-1] - x[0]
    anchors = _anchors(x, 0.01 * extent if delta is None else delta)
    places, untrusted = x[anchors], y[_first_given(order, x, anchors)]
    fits = _LocalFits(x, places, _radii(x, places, min(len(x), max(2, int(f * len(x) + 1e-7)))))
    trust, rounding = np.ones(len(x)), 1e-14 * np.abs(y).max()
    for remaining in reversed(range(passes)):
        smooth = np.interp(x, places, fits.values(y, trust, untrusted))
        if not remaining:
            break
        misses = np.abs(y - smooth)
        ranked = np.sort(misses)  # quicker than np.median
        cutoff = 3 * (ranked[len(x) // 2] + ranked[(len(x) - 1) // 2])
        if cutoff <= max(1e-7 * misses.mean(), rounding):
            break
        trust = _taper(misses / cutoff, 2)
    return Coordinates(x, smooth)


def _anchors(x: Floats, delta: float) -> Integers:
    """From each anchor, the next is the last row within `delta`, or else the next larger x."""
    values, anchors = memoryview(x), [0]  # type: ignore[arg-type]
    while (here := values[anchors[-1]]) < values[-1]:
        row = bisect_right(values, here + delta) - 1
        anchors.append(row + (values[row] == here))
    return np.array(anchors)


def _first_given(order: Integers, x: Floats, anchors: Integers) -> Integers:
    """The rows that a stable sort, which takes far longer, would have put at the anchors."""
    starts, ends = x.searchsorted(x[anchors]), x.searchsorted(x[anchors], "right")
    rows = anchors.copy()
    for k in np.flatnonzero(ends - starts > 1):
        tied = order[starts[k] : ends[k]]
        rows[k] = starts[k] + (tied.argmin() if anchors[k] == starts[k] else tied.argmax())
    return rows


def _radii(x: Floats, places: Floats, neighbours: int) -> Floats:
    """The distance from each place to the farthest of its neighbours."""
    first = (x[: len(x) - neighbours] + x[neighbours:]).searchsorted(2 * places)
    return np.maximum(places - x[first], x[first + neighbours - 1] - places)


def _taper(distances: Floats, power: int) -> Floats:
    """Turn distances, in place, into Tukey's biweight for the power 2 or the tricube for 3."""
    is_near, is_within = distances <= _NEAR, distances <= _FAR
    np.minimum(distances, 1, out=distances)
    distances *= distances if power == 2 else distances * distances
    np.subtract(1, distances, out=distances)
    distances *= distances if power == 2 else distances * distances
    distances[is_near] = 1
    distances *= is_within
    return distances


class _LocalFits:
    def __init__(self, x: Floats, places: Floats, radii: Floats):
        self.places, self.extent = places, x[-1] - x[0] or 1.0
        self.radii = np.maximum(radii, 1e-100 * self.extent)  # a radius of 0 holds only ties
        self.runs = _Runs(x, places, radii) if len(x) > 50 * len(places) else None
        self.nodes = x if self.runs is None else self.runs.nodes
        self.batch = max(1, _MOST_CELLS // len(self.nodes))
        self.kept = list(self._kernels()) if len(places) <= 4 * self.batch else None

    def _kernels(self) -> Iterator[Floats]:
        """For some anchors: their weights, times the distance to the powers 0, 1 and 2."""
        for start in range(0, len(self.places), self.batch):
            some = slice(start, start + self.batch)
            kernel = np.empty((3, len(self.places[some]), len(self.nodes)))
            weights, first, offsets = kernel
            np.subtract(self.nodes, self.places[some, None], out=offsets)
            np.abs(offsets, out=weights)
            weights /= self.radii[some, None]
            _taper(weights, 3)
            offsets *= 1 / self.extent
            np.multiply(weights, offsets, out=first)
            offsets *= first
            yield kernel

    def values(self, y: Floats, trust: Floats, untrusted: Floats) -> Floats:
        """Each line at its anchor; `untrusted` stands in where no neighbour has any weight."""
        masses = np.array([trust, trust * y])
        if self.runs is not None:
            masses = self.runs.condensed(masses)
        # Products with one vector at a time, which BLAS does in half the time.
        sums = np.hstack(
            [
                np.concatenate([kernel @ masses[0], kernel[:2] @ masses[1]])
                for kernel in self.kept or self._kernels()
            ]
        )
        has_weight = sums[0] > 0
        centre, square, level, product = sums[1:] / np.where(has_weight, sums[0], 1)
        variance = square - centre * centre
        # Neighbours that are too close together to give a slope give their mean.
        slope = (product - centre * level) / np.where(variance > _NEAR**2, variance, np.inf)
        return np.where(has_weight, level - slope * centre, untrusted)


class _Runs:
    """Runs of sorted rows, over each of which every anchor's weight is one polynomial."""

    def __init__(self, x: Floats, places: Floats, radii: Floats):
        reaches = np.outer([_NEAR, _FAR], radii)
        cuts = np.append(
            x.searchsorted(places - reaches), x.searchsorted(places + reaches, "right")
        )
        bounds = np.unique([0, *cuts, len(x)])
        self.starts, sizes = bounds[:-1], np.diff(bounds)
        low, half = x[self.starts], (x[bounds[1:] - 1] - x[self.starts]) / 2
        self.nodes = (low[:, None] + half[:, None] * (1 + _NODES)).ravel()
        self.scaled = (x - low.repeat(sizes)) / np.where(half > 0, half, 1).repeat(sizes) - 1

    def condensed(self, masses: Floats) -> Floats:
        """Masses at the nodes with the moments of these masses at the rows, which are used up."""
        moments = np.empty((len(masses), len(self.starts), len(_NODES)))
        for power in range(len(_NODES)):
            moments[:, :, power] = np.add.reduceat(masses, self.starts, axis=1)
            masses *= self.scaled
        return (moments @ np.linalg.inv(np.vander(_NODES, increasing=True))).reshape(
            len(masses), -1
        )
