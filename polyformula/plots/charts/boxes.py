"""Samples side by side: box plots and strip charts."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, as_value, flag
from polyformula.calls.caller import Caller
from polyformula.calls.effects import CHART, Effect
from polyformula.calls.function import r_function, r_method
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import crossed
from polyformula.functions.groups.splitting import group_rows
from polyformula.functions.random.distributions import runif
from polyformula.functions.statistics.quantiles import fivenum
from polyformula.plots import mpl
from polyformula.plots.canvas import name_ticks, panel
from polyformula.plots.marks import draw_points, draw_segments, draw_shapes
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import Plotted, chart
from polyformula.plots.style import Several, Sizes, Style, nth, on_axis, places, read_style
from polyformula.plots.variables import NamedColumn, formula_variables, variables_of
from polyformula.reports.report import ListReport, name_list
from polyformula.values.coercion import as_factor, as_vector, without_unused
from polyformula.values.kinds import Factor, Floats, Vector, names_of, take, with_names
from polyformula.values.limits import check_size
from polyformula.values.to_python import to_python

_MOST_SAMPLES = 50_000


@dataclass(frozen=True)
class BoxParts:
    """The arguments that only boxes take, each with its check."""

    range: float = 1.5
    width: Sizes = None
    varwidth: bool = False
    notch: bool = False
    outline: bool = True
    names: Any = None
    horizontal: bool = False
    at: Any = None
    boxwex: float = 0.8
    boxfill: Several = None
    boxcol: Several = None
    medcol: Several = None
    whiskcol: Several = None
    whisklty: Several = None
    outcol: Several = None
    outpch: Several = None
    outcex: Sizes = None

    @staticmethod
    def taken_from(arguments: dict[str, Any]) -> "BoxParts":
        given = {x.name: arguments.pop(x.name) for x in fields(BoxParts) if x.name in arguments}
        return r_method(BoxParts)(**{k: value for k, value in given.items() if value is not None})


@dataclass(repr=False, eq=False)
class BoxStatistics(ListReport):
    """The whiskers, hinges and median; the count; the ends of the notch; and the outliers."""

    _COMPONENTS = name_list("stats n conf out")

    stats: Floats
    n: Any
    conf: Floats
    out: Any

    def to_frame(self) -> pd.DataFrame:
        columns = ["lower whisker", "lower hinge", "median", "upper hinge", "upper whisker"]
        rows = np.atleast_2d(np.transpose(self.stats))
        return pd.DataFrame(rows, vars(self).get("names"), columns)


@dataclass(repr=False, eq=False)
class Boxes(Plotted, BoxStatistics):
    """`BoxStatistics` with a column for each box, each outlier's box from 1, and their names."""

    _COMPONENTS = name_list("stats n conf out group names")

    group: Floats
    names: list[str]


@r_function("boxplot.stats", package="grDevices")
def boxplot_stats(x: ArrayLike, coef: float = 1.5) -> BoxStatistics:
    """What a box shows. Whiskers reach the last values within `coef` boxes of it, or all if 0."""
    sample = places(x, "x")
    values = np.sort(sample[~np.isnan(sample)])
    if coef < 0:
        raise PolyformulaError("The length of the whiskers must not be below 0.")
    if not len(values):
        return BoxStatistics(np.full(5, np.nan), 0, np.full(2, np.nan), values)
    _, low, middle, high, _ = fivenum(values)
    reach = coef * (high - low) if coef else np.inf
    is_out = (sample < low - reach) | (sample > high + reach)
    near, names = sample[~is_out], names_of(x)
    out = with_names(sample[is_out], names[is_out] if names is not None and is_out.any() else None)
    notch = middle + np.array([-1.58, 1.58]) * (high - low) / np.sqrt(len(values))
    stats = np.array([np.nanmin(near), low, middle, high, np.nanmax(near)])
    if names is not None:  # R names each figure after the value at or below it
        ranks = fivenum(np.arange(len(values))).astype(np.intp)
        names = names[sample.argsort(kind="stable")[ranks]]
    return BoxStatistics(to_python(with_names(stats, names)), len(values), notch, to_python(out))


@chart("boxplot", pairs=False)
def boxplot(
    x: object = None, *others: object, plot: bool = True, add: bool = False, **graphical: object
) -> Boxes:
    """Draw a box for each sample, and return their `.stats`, `.n`, `.out` and `.names`.

    The samples are vectors; the columns or entries of `x`; or the cells of the variables on the
    right of a formula, with `data`, `subset` and `drop`. `col` fills the boxes in turn, and
    `border` outlines them. R's `range`, `varwidth`, `notch`, `outline`, `names`, `horizontal`,
    `at` and `boxwex` work. The result has the attributes of the Axes too, such as `.figure`.

    >>> boxplot("len ~ supp * dose", data=dataset("ToothGrowth"), col=["gold", "white"]).names
    ['OJ.0.5', 'VC.0.5', 'OJ.1', 'VC.1', 'OJ.2', 'VC.2']
    """
    samples, titles = _samples("boxplot", Caller(), x, others, graphical)
    parts = BoxParts.taken_from(graphical)
    if not plot:
        return _boxes(samples, parts)
    xlab, ylab = titles[::-1] if parts.horizontal else titles
    style = read_style(graphical, "boxplot").defaults(xlab=xlab, ylab=ylab)
    with panel(style, add) as ax:
        boxes = draw_boxes(ax, samples, style, parts, add)
    return replace(boxes, _ax=ax)


def _samples(
    function: str, caller: Caller, x: object, others: tuple[Any, ...], arguments: dict[str, Any]
) -> tuple[list[NamedColumn], tuple[Any, Any]]:
    """The samples, and what to call their groups and their values."""
    x = arguments.pop("formula", None) if x is None else x
    if not isinstance(x, str):
        if others or isinstance(x, pd.Series):  # these keep their names, for outliers
            return [NamedColumn("", as_value(each, "x")) for each in (x, *others)], (None, None)
        return variables_of(x), (None, None)
    arguments.update({"data": others[0]} if others else {})
    response, groups = formula_variables(function, caller, x, arguments, by_row=False)
    if response is None:
        raise PolyformulaError(f'{function}() needs a formula such as "y ~ group".')
    if not groups:
        return [response._replace(name="")], (None, response.name)
    order = flag(arguments.pop("lex_order", False), "lex_order")
    cells = crossed([as_factor(x) for _, x in groups], str(arguments.pop("sep", ".")), order)
    cells = without_unused(cells) if flag(arguments.pop("drop", False), "drop") else cells
    return samples_by(response.value, cells), (" : ".join(x.name for x in groups), response.name)


def samples_by(values: Vector, groups: Factor) -> list[NamedColumn]:
    groups = as_factor(groups)
    check_size(len(groups.levels), "These groups", _MOST_SAMPLES, "boxes")
    rows = group_rows([groups], len(values))
    return [NamedColumn(level, take(values, own)) for level, own in zip(groups.levels, rows)]


def _names(samples: list[NamedColumn], given: object) -> list[str]:
    check_size(len(samples), "This", _MOST_SAMPLES, "boxes")
    own = [each.name or str(k) for k, each in enumerate(samples, 1)]
    names = own if given is None else texts_of(given, "names")
    if len(names) != len(samples) or not names:
        raise PolyformulaError(f"There are {len(samples)} samples, and {len(names)} names.")
    return names


def _boxes(samples: list[NamedColumn], parts: BoxParts) -> Boxes:
    names = _names(samples, parts.names)
    each = [boxplot_stats(x.value, parts.range) for x in samples]
    outliers = [box.out for box in each if len(box.out)]
    are_named = outliers and all(isinstance(out, pd.Series) for out in outliers)
    return Boxes(
        np.column_stack([box.stats for box in each]),
        np.array([box.n for box in each]),
        np.column_stack([box.conf for box in each]),
        pd.concat(outliers) if are_named else np.concatenate([[], *outliers]),
        np.repeat(np.arange(1.0, len(each) + 1), [len(box.out) for box in each]),
        names,
    )


def _middles(at: object, count: int) -> Floats:
    middles = np.arange(1.0, count + 1) if at is None else places(at, "at")
    if len(middles) != count or not np.isfinite(middles).all():
        raise PolyformulaError(f"`at` needs a place for each of the {count} samples.")
    return middles


def _name_samples(ax: "mpl.Axes", names: list[str], middles: Floats, letter: str) -> None:
    is_named = len(names) > 1
    name_ticks(ax, names * is_named, middles[: len(names) * is_named], letter)
    ax.set(**{f"{letter}lim": (middles.min() - 0.6, middles.max() + 0.6)})


def draw_boxes(
    ax: "mpl.Axes", samples: list[NamedColumn], style: Style, parts: BoxParts, add: bool = False
) -> Boxes:
    boxes, at = _boxes(samples, parts), _middles(parts.at, len(samples))
    if not boxes.n.any():
        raise PolyformulaError("There is nothing to plot: each row has a missing value.")
    order = slice(None, None, -1 if parts.horizontal else 1)
    # The axis is told if it holds dates.
    on_axis(as_vector(samples[0].value), ax.xaxis if parts.horizontal else ax.yaxis)
    shares = np.sqrt(boxes.n) if parts.varwidth else np.ones(len(at))
    shares = shares if parts.width is None else np.resize(parts.width, len(at))
    half = shares / shares.max() * parts.boxwex / (2 if len(at) > 1 else 4)

    first, low, middle, high, last = boxes.stats
    waist, (below, above) = half / (1 + parts.notch), boxes.conf if parts.notch else (low, high)
    side, heights = np.array([half, half, waist, half, half]), [low, below, middle, above, high]
    corners = np.vstack([at + side, at - side]), np.vstack([heights, heights[::-1]])
    fill = Style(col=parts.boxfill, border=parts.boxcol, lty=style.lty, lwd=style.lwd)
    fill = fill.defaults(col=style.col, border=style.border).defaults(col="lightgray")
    draw_shapes(ax, np.transpose(corners[order]), fill)
    whiskers = Style(col=parts.whiskcol, lty=parts.whisklty).defaults(lty=style.lty).defaults(lty=2)
    median = Style(col=parts.medcol, lwd=3 * nth(style.lwd, 0, 1))
    for start, end, look in (
        ((at, low), (at, first), whiskers),
        ((at, high), (at, last), whiskers),
        ((at - half / 2, first), (at + half / 2, first), Style()),
        ((at - half / 2, last), (at + half / 2, last), Style()),
        ((at - waist, middle), (at + waist, middle), median),
    ):
        look = look.defaults(col=style.border, lwd=style.lwd)
        draw_segments(ax, (*start[order], *end[order]), look)
    if parts.outline:
        own = boxes.group.astype(np.intp) - 1
        look = replace(style, col=parts.outcol, pch=parts.outpch, cex=parts.outcex)
        look = look.defaults(col=style.border, pch=style.pch, cex=style.cex)
        x, y = (at[own], np.asarray(boxes.out))[order]
        draw_points(ax, x, y, look.on_rows(len(at), own))
    if not add:
        _name_samples(ax, boxes.names, at, "xy"[order][0])
    return boxes


@chart("stripchart", pairs=False, effects=CHART | Effect.DRAWS)
def stripchart(
    x: object,
    *others: object,
    method: Literal["overplot", "jitter", "stack"] = "overplot",
    jitter: float = 0.1,
    offset: float = 1 / 3,
    vertical: bool = False,
    group_names: object = None,
    add: bool = False,
    at: object = None,
    **graphical: object,
) -> "mpl.Axes":
    """Plot each sample's values along a line. The samples are as in `boxplot`.

    As in R, "jitter" draws on the random stream.
    """
    samples, (_, title) = _samples("stripchart", Caller(), x, others, graphical)
    names, middles = _names(samples, group_names), _middles(at, len(samples))
    style = read_style(graphical, "stripchart").defaults(pch=0, **{"xy"[vertical] + "lab": title})
    order = slice(None, None, 1 if vertical else -1)
    with panel(style, add) as ax:
        for k, (middle, sample) in enumerate(zip(middles, samples)):
            values = places(sample.value, "x")
            shifts = np.zeros(len(values))
            if method == "jitter" and len(values):
                shifts = runif(len(values), -jitter, jitter)
            elif method == "stack":
                ties = pd.Series(values).groupby(values).cumcount().to_numpy()
                shifts = ties * offset * 0.05 * len(samples)
            across, up = (middle + shifts, values)[order]
            draw_points(ax, across, up, style.series(k))
        if not add:
            _name_samples(ax, names, middles, "xy"[order][0])
    return ax
