"""Histograms, with R's breaks."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value, choice
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.statistics.pretty import pretty
from polyformula.functions.statistics.quantiles import quantiles
from polyformula.plots import mpl
from polyformula.plots.canvas import lettering, panel
from polyformula.plots.marks import draw_shapes, rectangles
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import Plotted, chart
from polyformula.plots.style import read_style
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse
from polyformula.text.rounding import to_significant
from polyformula.values.coercion import as_vector
from polyformula.values.kinds import Floats, Integers, Vector, kind_of, numbers

_MOST_CELLS = 100_000


@dataclass(repr=False, eq=False)
class Histogram(Plotted):
    """The cells of a histogram."""

    R_CLASS = ("histogram",)
    _COMPONENTS = name_list("breaks counts density mids xname equidist")

    breaks: Floats
    counts: Integers
    density: Floats
    mids: Floats
    xname: str
    equidist: bool

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: self[name] for name in ("mids", "counts", "density")})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return super().render(digits) + 'attr(,"class")\n[1] "histogram"\n'


@chart("hist", pairs=False)
def hist(
    x: object,
    breaks: object = "Sturges",
    freq: bool | None = None,
    probability: bool | None = None,
    include_lowest: bool = True,
    right: bool = True,
    *,
    plot: bool = True,
    labels: object = False,
    nclass: int | None = None,
    add: bool = False,
    **graphical: object,
) -> Histogram:
    """Draw a histogram, unless `plot` is False, and return its `.breaks`, `.counts` and `.density`.

    `breaks` are the edges; or about how many cells; or a rule ("Sturges", "Scott" or "FD") or a
    function that gives either. The heights are counts if `freq`, the default for even cells.

    >>> r.hist(dataset("cars")["dist"]).counts.tolist()
    [10, 18, 11, 6, 4, 1]
    """
    name = deparse(Caller().spell(x, 0, "x", "x"))
    cells = histogram_of(as_vector(as_value(x, "x")), nclass or breaks, name, right, include_lowest)
    if not plot:
        return cells
    if probability is not None and probability == freq:
        raise PolyformulaError("`probability` is the opposite of `freq`. Give one of them.")
    freq = freq if probability is None else not probability
    return replace(cells, _ax=plot_histogram(cells, freq, labels=labels, add=add, **graphical))


def histogram_of(
    x: Vector, breaks: object = "Sturges", name: str = "x", right: bool = True, closed: bool = True
) -> Histogram:
    if kind_of(x) != "numeric":
        raise PolyformulaError(f"hist() needs numbers, but {name} is {kind_of(x)}.")
    values = np.sort(numbers(x)[np.isfinite(numbers(x))])
    if not len(values):
        raise PolyformulaError(f"There is nothing to plot: {name} has no finite value.")
    edges = _edges(values, breaks(values) if callable(breaks) else breaks)
    widths = np.diff(edges)
    # A value that misses an edge only by rounding counts as on it.
    fuzz = 1e-7 * (np.median(widths) if len(edges) > 5 else widths.min())
    fuzz = 1e-7 * np.ptp(values) if len(edges) <= 3 else fuzz
    shifts = np.full(len(edges), 1 if right else -1)
    shifts[0 if right else -1] *= -1 if closed else 1
    blurred = edges + fuzz * shifts
    below = np.where(
        shifts > 0, *(values.searchsorted(blurred, side) for side in ("right", "left"))
    )
    counts = np.diff(below)
    if counts.sum() < len(values):
        raise PolyformulaError(
            f"`breaks` must span the values, which run from {values[0]:g} to {values[-1]:g}."
        )
    is_even = bool(np.ptp(widths) < 1e-7 * np.ptp(edges))
    middles = edges[1:] / 2 + edges[:-1] / 2
    return Histogram(edges, counts, counts / (len(values) * widths), middles, name, is_even)


def _edges(values: Floats, breaks: object) -> Floats:
    if isinstance(breaks, str):
        breaks = _cell_count(values, breaks)
    edges = as_vector(as_value(breaks, "breaks"))
    if not isinstance(edges, np.ndarray) or not len(edges) or np.isnan(edges).any():
        raise PolyformulaError("`breaks` must be numbers, or the name of a rule.")
    if len(edges) == 1 and 1 <= edges[0] <= _MOST_CELLS:
        return pretty(values[[0, -1]], edges[0], 1)
    if not 1 < len(np.unique(edges)) == len(edges) <= _MOST_CELLS:
        raise PolyformulaError(f"`breaks` must make from 1 to {_MOST_CELLS:,} different cells.")
    return np.sort(edges)


def _cell_count(values: Floats, rule: str) -> int:
    rule = choice(rule.lower(), "breaks", ("sturges", "scott", "fd", "freedman-diaconis"))
    if rule == "sturges" or not np.ptp(values):
        return math.ceil(math.log2(len(values)) + 1) if rule == "sturges" else 1
    width = 3.5 * values.std(ddof=1)
    if rule != "scott":  # from the quartiles or, if they are equal, from quantiles further out
        tails, rounded = 0.5 ** np.arange(2, 10), to_significant(values, 5)
        spreads = (quantiles(rounded, 1 - tails) - quantiles(rounded, tails)) / (1 - 2 * tails)
        width = next(filter(None, spreads), width)
    return math.ceil(np.ptp(values) / (width * len(values) ** (-1 / 3)))


def plot_histogram(
    x: Histogram,
    freq: bool | None = None,
    *,
    labels: object = False,
    add: bool = False,
    **graphical: object,
) -> "mpl.Axes":
    freq = x.equidist if freq is None else freq
    if freq and not x.equidist:
        warn("The cells differ in width, so their areas are wrong. Use freq=False.")
    heights, ylab = (x.counts, "Frequency") if freq else (x.density, "Density")
    blanks = {k: "" for k in ("main", "xlab", "ylab") if graphical.get(k, "") is None}  # as in R
    style = read_style(graphical | blanks, "hist")
    fill = "lightgray" if style.density is None else None
    style = style.defaults(col=fill, main=f"Histogram of {x.xname}", xlab=x.xname, ylab=ylab)
    with panel(style, add) as ax:
        draw_shapes(ax, rectangles(x.breaks[:-1], 0, x.breaks[1:], heights), style)
        if labels is not False:
            texts = texts_of(np.round(heights, 3) if labels is True else labels, "labels")
            for place, height, text in zip(x.mids, heights, texts):
                ax.text(place, height, text, ha="center", va="bottom", **lettering(ax, text))
    return ax
