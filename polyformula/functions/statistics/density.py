"""Kernel density estimates. As in R, the sample is first spread over a grid, which is convolved."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from polyformula.calls.arguments import Numbers, as_value, choice, count, number
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates
from polyformula.functions.statistics.describe import describe
from polyformula.functions.statistics.quantiles import IQR
from polyformula.functions.statistics.written import written_call
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse_lines
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats
from polyformula.values.limits import MAX_LEVELS, check_size

# Each kernel's shape, and its variance. All but the first are zero beyond -1 and 1.
_KERNELS = {
    "gaussian": (lambda u: np.exp(-(u**2) / 2) / math.sqrt(2 * math.pi), 1),
    "epanechnikov": (lambda u: 3 / 4 * (1 - u**2), 1 / 5),
    "rectangular": (lambda u: 1 / 2, 1 / 3),
    "triangular": (lambda u: 1 - np.abs(u), 1 / 6),
    "biweight": (lambda u: 15 / 16 * (1 - u**2) ** 2, 1 / 7),
    "cosine": (lambda u: (1 + np.cos(math.pi * u)) / 2, 1 / 3 - 2 / math.pi**2),
    "optcosine": (lambda u: math.pi / 4 * np.cos(math.pi * u / 2), 1 - 8 / math.pi**2),
}


@dataclass(repr=False, eq=False)
class Density(Coordinates):
    """The estimate `y` at each `x`, from `n` values with the bandwidth `bw`."""

    R_CLASS = ("density",)
    _COMPONENTS = name_list("x y bw n old_coords call data_name has_na")
    old_coords = has_na = False

    bw: float
    n: int
    call: str
    data_name: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        data = f"Data: {self.data_name} ({self.n} obs.);\tBandwidth 'bw' = {self.bw:.4g}"
        return f"\nCall:\n\t{self.call}\n\n{data}\n\n{describe(self.to_frame()).render(digits)}"


@r_function("bw.nrd0", package="stats")
def bw_nrd0(x: Numbers) -> float:
    """Silverman's rule of thumb for a bandwidth."""
    return 0.9 * (_spread(x) or float(np.std(x - x[0], ddof=1)) or abs(x[0]) or 1) * len(x) ** -0.2


@r_function("bw.nrd", package="stats")
def bw_nrd(x: Numbers) -> float:
    """Scott's rule of thumb for a bandwidth."""
    return 1.06 * _spread(x) * len(x) ** -0.2


def _spread(x: Floats) -> float:
    if len(x) < 2:
        raise PolyformulaError("Choosing a bandwidth needs at least 2 values. Give `bw`.")
    return min(float(np.std(x - x[0], ddof=1)), IQR(x) / 1.34)


@r_function("density", "density.default", package="stats")
def density(
    x: object,
    bw: float | str | None = None,
    adjust: float | None = None,
    kernel: str | None = None,
    weights: object = None,
    *,
    n: int | None = None,
    from_: float | None = None,
    to: float | None = None,
    cut: float | None = None,
    na_rm: bool | None = None,
) -> Density:
    """A kernel density estimate, which `plot`, `lines` and `polygon` draw.

    Parameters
    ----------
    bw, adjust
        The kernel's standard deviation, or its rule ("nrd0", or else "nrd"); and a multiple of it.
    kernel
        "gaussian" by default, or another of R's seven.
    weights
        The mass of each value. They sum to 1 for a true density.
    n, from_, to, cut
        The grid: by default 512 points, to 3 bandwidths beyond the data.

    >>> round(r.density(dataset("cars")["dist"]).bw, 3)
    9.214
    """
    given = {"x": x, "bw": bw, "adjust": adjust, "kernel": kernel, "weights": weights, "n": n}
    given |= {"from_": from_, "to": to, "cut": cut, "na_rm": na_rm}
    call = written_call("density.default", Caller(), given, 5)
    values = as_floats(as_value(x, "x"))
    masses = np.ones(len(values)) if weights is None else as_floats(as_value(weights, "weights"))
    if len(masses) != len(values) or not ((masses >= 0) & (masses < np.inf)).all():
        raise PolyformulaError("`weights` needs a number of at least 0 for each value.")
    is_present, is_finite = ~np.isnan(values), np.isfinite(values)
    if not is_finite.any() or not (na_rm or is_present.all()):
        raise PolyformulaError("density() needs values, with none missing unless na.rm is set.")
    total = 1 if weights is None else masses.sum()
    masses = masses[is_finite] * (total / masses[is_present].sum() if total else 0)
    values, size = values[is_finite], count(512 if n is None else n, "n", 1)
    check_size(size, "density()", MAX_LEVELS, "points")

    if bw is None or isinstance(bw, str):
        rule = choice((bw or "nrd0").lower(), "bw", ("nrd0", "nrd"))
        bw = bw_nrd0(values) if rule == "nrd0" else bw_nrd(values)
    width = number(bw, "bw") * (1 if adjust is None else adjust)
    reach = width * (3 if cut is None else cut)
    first = values.min() - reach if from_ is None else from_
    last = values.max() + reach if to is None else to
    if not (0 < width < np.inf and 0 <= last - first < np.inf):
        raise PolyformulaError("The bandwidth must be above 0, and `from` must not be above `to`.")

    knots = 2 ** math.ceil(math.log2(max(size, 512)))
    grid, step = np.linspace(first - 4 * width, last + 4 * width, knots, retstep=True)
    shape, variance = _KERNELS[choice(kernel or "gaussian", "kernel", tuple(_KERNELS))]
    radius = width / math.sqrt(variance)
    distances = np.arange(1 - knots, knots) * step / radius
    heights = shape(distances) / radius * ((np.abs(distances) < 1) | (variance == 1))
    smooth = scipy.signal.fftconvolve(
        heights, _binned((values - grid[0]) / step, masses, knots), "valid"
    )
    places = np.linspace(first, last, size)
    heights, text = np.interp(places, grid, smooth.clip(0)), "".join(deparse_lines(call.node))
    return Density(places, heights, width, int(is_present.sum()), text, call.component("x")[:])


def _binned(places: Floats, masses: Floats, knots: int) -> Floats:
    """Each mass, shared between the knots on either side of its place."""
    below = np.floor(places.clip(-2, knots)).astype(np.intp)
    shares = (places - below).clip(0, 1)
    sums = np.bincount(below + 2, masses * (1 - shares), knots + 4)
    return (sums + np.bincount(below + 3, masses * shares, knots + 4))[2:-2]
