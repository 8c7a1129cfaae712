"""`plot_fit`: data with fitted curves and their bands."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from polyformula.calls.matching import unknown_argument
from polyformula.errors import PolyformulaError
from polyformula.inference.variance.strata import StratifiedModel
from polyformula.models.arguments import ByName, Covariance, FlagOrText, Level
from polyformula.models.multivariate.fit import SeveralResponses
from polyformula.models.protocols.fitted import Fitted, with_values
from polyformula.models.protocols.model import needs
from polyformula.plots import mpl
from polyformula.plots.canvas import (
    Drawn,
    add_legend,
    add_note,
    drawn,
    finish,
    join_facets,
    lettering,
    make_room_for_legend,
    name_ticks,
    panels,
    share_scales,
    value_names,
    widened,
    write_heading,
)
from polyformula.plots.devices import PageLayout
from polyformula.plots.fitted.scene import CurveKey, Scene, set_scene, values_at, values_of
from polyformula.plots.fitted.surface import draw_surface
from polyformula.plots.marks import CROWD, draw_points
from polyformula.plots.results import chart
from polyformula.plots.style import INK, SERIES, PerPoint, Style, coded, nth, on_axis, read_style
from polyformula.plots.symbols import symbol
from polyformula.values.kinds import Floats, Value

_STEPS = 301
_OF_FRAME = ("main", "sub", "xlab", "ylab", "xlim", "ylim", "las", "bty", "frame", "frame_plot")
_OF_CURVES = ("col", "pch", "cex", "lty", "lwd", "log")
_BANDS: dict[str, list[str]] = {"none": [], "both": ["prediction", "confidence"]}
_LINE_TYPES = (1, 2, 4, 5, 6)  # dotted lines are kept for what is beyond the data
_SYMBOLS = (16, 17, 15, 18, 25, 3, 4, 1)


@chart("plot_fit", package="polyformula")
def plot_fit(
    *fits: Annotated[Fitted, needs((Fitted, SeveralResponses, StratifiedModel), "fitted models")],
    x: str | Sequence[str] | None = None,
    by: FlagOrText | None = None,
    facet: str | None = None,
    at: ByName = None,
    interval: Literal["none", "confidence", "prediction", "both"] | None = None,
    level: Level = 0.95,
    labels: Sequence[str] | None = None,
    back_transform: bool = True,
    partial_residuals: bool = False,
    ax: "mpl.Axes | Sequence[mpl.Axes] | None" = None,
    vcov: Covariance = None,
    **style: object,
) -> Drawn:
    """Plot the data with the curve of each fit, and return the Axes, or the Figure of facets.

    Curves run to the ends of any `xlim`, and are dotted beyond their own data. The points are the
    observed values of the fit with most rows. A glm is drawn on the scale of the response. Several
    responses get a panel each. With `Error()`, the terms are fitted without it and have no bands.

    Parameters
    ----------
    x
        The column to put across: by default the first numeric predictor, or else the first factor.
        Two names give a contour map, the default for one fit of two numeric predictors.
    by
        A curve for each group: by default of the first factor with up to 8, and none if False.
        More groups get a panel each. A numeric moderator with more than 8 values gets curves at
        its 10th, 50th and 90th percentiles, and each point has the colour of the nearest.
    facet
        As `by`, but a panel for each of up to 64 groups, on common scales.
    at
        Where other predictors are held; by default at their mean or commonest level. Several
        values, as in `{"hp": [100, 200]}`, are those of `by`, or else of `facet`.
    interval, level
        "confidence" (the default), "prediction" (for a row of weight 1; not for a glm), "both" or
        "none".
    labels
        Of the fits, for the legend.
    back_transform
        Undoes a log, root, power or reciprocal of y. The curve is then y's median, not its mean.
    partial_residuals
        Draws each point as if its other predictors had the values of its curve: the curve plus
        the row's residual, on the scale of the link.
    vcov
        Robust errors for the bands, as in `summary`.
    **style
        As in `plot`. `lty` and `lwd` go by fit, `pch` by group, and `col` by group or else by fit.

    Examples
    --------
    >>> cars = dataset("cars")
    >>> curve, growth = lm("dist ~ poly(speed, 2)", cars), lm("log(dist) ~ speed", cars)
    >>> plot_fit(curve, growth, xlim=(0, 30)).get_ylabel()
    'dist'
    """
    if len(fits) == 1 and isinstance(fits[0], SeveralResponses):
        options: dict[str, Any] = style | {
            "x": x,
            "by": by,
            "facet": facet,
            "at": at,
            "interval": interval,
        }
        options |= {"level": level, "labels": labels, "back_transform": back_transform}
        with panels(len(fits[0].fits), Style(ax=ax)) as axes:
            for fit, own in zip(fits[0].fits, axes):
                plot_fit(fit, partial_residuals=partial_residuals, ax=own, vcov=vcov, **options)
        return drawn(axes)
    if len(fits) == 1 and isinstance(fits[0], StratifiedModel):
        if interval not in (None, "none"):
            raise PolyformulaError(
                "With Error() there are no bands. Use emmip(fit, ..., CIs=True)."
            )
        fits, interval = (fits[0].pooled,), "none"
    fits = tuple(with_values(fit, "fits") for fit in fits)
    fits = fits if vcov is None else tuple(fit.with_errors(vcov) for fit in fits)
    for keyword in style.keys() - {*_OF_FRAME, *_OF_CURVES}:
        raise unknown_argument("plot_fit", keyword, _OF_FRAME + _OF_CURVES)
    look = read_style(style, "plot_fit", ax=ax)
    asked = interval, partial_residuals, labels is not None, style.keys() - _OF_FRAME
    if not 0 < len(fits) <= len(SERIES):
        raise PolyformulaError(f"plot_fit() takes 1 to {len(SERIES)} fits.")
    if labels is not None and np.size(labels) != len(fits):
        raise PolyformulaError(f"`labels` needs a label for each of the {len(fits)} fits.")
    scene = set_scene(fits, x, by, facet, at, back_transform, len(fits) > 1 or any(asked))
    layout = PageLayout.holding(count := len(scene.facet or [None]))
    with panels(count, look, layout if count > 1 else None) as axes:
        if len(scene.axes) == 2:
            draw_surface(axes[0], scene, look)
            return drawn(axes)
        bands = _BANDS.get(interval or "", [interval or "confidence"])
        y = scene.partial_residuals() if partial_residuals else scene.observed
        parts = [
            _Curves(each, scene, look, y, {scene.facet: k} if scene.facet else {}, bands, level)
            for k, each in enumerate(axes)
        ]
        for part in parts:
            part.draw()
        notes = parts[0].notes(any(part.beyond for part in parts))
        notes += ["Points: partial residuals."] * partial_residuals
        names = _fit_names(fits) if labels is None else list(map(str, np.ravel(labels)))
        add_note(axes[0], notes, is_for_page=bool(scene.facet))
        if scene.facet:
            share_scales(axes, "xy")
            if ax is None:
                join_facets(axes, layout.cells.shape[1])
            write_heading(axes[0], look)
            parts[layout.cells.shape[1] - 1].explain(names, loc="upper left", bbox_to_anchor=(1, 1))
        else:
            parts[0].explain(names)
    return drawn(axes)


def _fit_names(fits: Sequence[Fitted]) -> list[str]:
    names = [fit.formula[:] for fit in fits] if len(fits) > 1 else []
    if len(set(names)) < len(names):
        names = [fit.call[:] for fit in fits]
    return [textwrap.fill(name, 45, max_lines=3) for name in names]


@dataclass(eq=False)
class _Curves:
    """One panel: a curve, or a row of estimates if x is a factor, for each fit in each group."""

    ax: "mpl.Axes"
    scene: Scene
    style: Style
    y: Floats
    facet: CurveKey
    intervals: Sequence[str]
    level: float

    def __post_init__(self) -> None:
        scene, y, (self.column,) = self.scene, self.y, self.scene.axes
        self.codes = scene.codes[scene.by][scene.rows] if scene.by else np.zeros(len(y), np.intp)
        self.groups = range(len(scene.by or [None]))
        lty = _LINE_TYPES if scene.by else 1
        # Each symbol is a layer, and in a crowd the last would hide the others.
        pch = _SYMBOLS if len(self.y) <= CROWD else _SYMBOLS[0]
        self.style = self.style.defaults(col=SERIES, lwd=2.8, lty=lty, pch=pch)
        self.within: list[Floats] = []  # values and bounds, as drawn
        self.beyond: list[Floats] = []
        self.bands: list[tuple[Floats, Floats, float, Any]] = []

    def _look(self, place: int, group: int | None) -> dict[str, Any]:
        """Colour tells groups apart if there are any, and otherwise fits."""
        look = self.style.line(place)
        if self.scene.by:
            look["color"] = INK if group is None else self.style.line(group)["color"]
        return look

    def _each(self) -> Iterator[tuple[int, int | None, CurveKey]]:
        """Each curve's fit and group. A fit that ignores the groups has one curve."""
        for place in range(len(self.scene.fits)):
            if self.scene.by and self.scene.is_grouped(place):
                yield from ((place, k, self.facet | {self.scene.by: k}) for k in self.groups)
            else:
                yield place, None, self.facet

    def draw(self) -> None:
        scene, ax, here = self.scene, self.ax, np.ones(len(self.y), bool)
        labels = self.style.defaults(xlab=self.column.name, ylab=scene.scales[0].name)
        for grouping, k in self.facet.items():
            here = scene.codes[grouping][scene.rows] == k
            title = f"{grouping.name} = {value_names(grouping.values)[k]}"
            ax.set_title(title, **lettering(ax, title))
            labels = replace(labels, main=None)
        self.x = self._draw_estimates() if self.column.is_factor else self._draw_curves()
        colours = [self._look(0, k)["color"] if scene.by else INK for k in self.groups]
        kinds, symbols = coded(self.style.pch, len(self.groups))
        pch = PerPoint(kinds[self.codes[here]], symbols[: kinds.max() + 1])
        points = replace(self.style, col=PerPoint(self.codes[here], colours), pch=pch)
        alpha = None if here.sum() > CROWD else 0.6
        draw_points(ax, self.x[here], self.y[here], points, zorder=0.9, alpha=alpha)
        self._set_heights()
        finish(ax, labels)

    def notes(self, is_beyond: bool) -> list[str]:
        is_weighted = any(fit.frame.weights is not None for fit in self.scene.fits)
        shape = "Bars" if self.column.is_factor else "Band"
        outer = "Thin bars" if self.column.is_factor else "Pale band"
        notes = [
            f"{name}: {100 * self.level:g}% {kind}"
            + (", for weight 1." if is_weighted and kind == "prediction" else ".")
            for name, kind in zip((shape, outer), reversed(self.intervals))
            if any(len(values) > 1 for values in self.within)  # some models have no errors
        ]
        return notes + ["Dotted: beyond the data."] * is_beyond + self.scene.notes()

    def _predicted(self, place: int, group: CurveKey, x: Value) -> Floats:
        """The values as a row, then two rows of bounds for each interval."""
        varying = {self.column.name: x, **values_of(group)}
        found = [
            self.scene.predicted(place, varying, kind, self.level)
            for kind in self.intervals or ["none"]
        ]
        return np.vstack([found[0][:1], *(each[1:] for each in found)])

    def _bounds(self, values: Floats) -> Iterator[tuple[Floats, float]]:
        """Each interval's two rows, and how strongly to draw it: the outer of two is fainter."""
        return zip(values[1:].reshape(-1, 2, values.shape[1]), (0.5, 1)[-len(self.intervals) :])

    def _draw_curves(self) -> Floats:
        halo = [mpl.withStroke(linewidth=4.5, foreground="white")] if len(self.y) > 1000 else []
        x = on_axis(self.column.value, self.ax.xaxis)[self.scene.rows]
        low, high = ends = np.nanmin(x), np.nanmax(x)
        if self.style.xlim is not None:
            ends = tuple(sorted(self.style.xlim))
        left, right = widened(self.ax.xaxis, ends)
        for is_shaded, sides in ((ends[0] < low, (left, low)), (high < ends[1], (high, right))):
            if is_shaded:
                self.ax.axvspan(*sides, color="0.94", linewidth=0, zorder=0)
        spaced: Any = np.geomspace if self.ax.get_xscale() == "log" and ends[0] > 0 else np.linspace
        for place, k, group in self._each():
            first, last = self.scene.data_range(place, group)
            own_ends = np.clip([first, last], *ends)
            is_own = group and not any(x.is_moderator for x in group) and self.style.xlim is None
            if is_own and first > last and len(group) > 1:
                continue  # this panel has none of the group
            span: Any = own_ends if is_own else ends
            grid = np.union1d(spaced(*span, _STEPS), own_ends)
            values = self._predicted(place, group, values_at(grid, self.column.value))
            look, is_within = self._look(place, k), (grid >= first) & (grid <= last)
            self.ax.plot(
                grid[is_within], values[0, is_within], gid="fit", path_effects=halo, **look
            )
            self.within.append(values[:, is_within])
            if not is_within.all():
                is_beyond = np.convolve(~is_within, [1, 1, 1], "same") > 0  # so the parts meet
                outside = np.where(is_beyond, values[0], np.nan)
                self.ax.plot(grid, outside, gid="beyond", **look)[0].set_linestyle(":")
                self.beyond.append(values)
            self.bands += [(grid, *band, look["color"]) for band in self._bounds(values)]
        return x

    def _draw_estimates(self) -> Floats:
        codes, levels = self.column.groups()
        width = 0.7 / len(self.groups)
        middles = (np.arange(len(self.groups)) + 0.5) * width - 0.35
        for place, k, group in self._each():
            values, look = self._predicted(place, group, levels), self._look(place, k)
            shift = width * 0.45 * place / len(self.scene.fits) + (0 if k is None else middles[k])
            x = np.arange(1, len(levels) + 1) + shift
            (dots,) = self.ax.plot(x, values[0], gid="fit", zorder=3, **look)
            dots.set(linestyle="None", marker="D", markersize=8, markeredgecolor="white")
            for bounds, strength in self._bounds(values):
                thickness = {"linewidth": look["linewidth"] * strength**2}
                self.ax.vlines(x, *bounds, gid="band", **look | thickness)
            self.within.append(values)
        name_ticks(self.ax, value_names(levels))
        # The points stand to the left, spread evenly without drawing on a random stream.
        spread = np.arange(len(self.y)) * 0.618034 % 1
        return codes[self.scene.rows] + 1 + middles[self.codes] - width * (0.12 + 0.2 * spread)

    def _set_heights(self) -> None:
        """Keep a band or a curve that runs away from squashing the data. Then draw the bands."""
        scale = self.ax.yaxis.get_transform()

        def extent(arrays: list[Floats]) -> Floats:
            values = np.concatenate([each.ravel() for each in arrays])
            values = values[np.isfinite(values) & (self.ax.get_yscale() != "log" or values > 0)]
            return scale.transform(np.array([values.min(), values.max()]))

        data = extent([self.y])
        reach = np.array([-1, 1]) * (np.ptp(data) or 1)
        bands = np.clip(extent([self.y, *self.within, *self.beyond]), *(data + 0.6 * reach))
        curves = np.clip(extent([self.y, *(each[0] for each in self.within)]), *(data + 3 * reach))
        limits = np.array([min(bands[0], curves[0]), max(bands[1], curves[1])])
        self.ax.set_ylim(*scale.inverted().transform(limits + 0.05 * reach))
        for grid, bounds, strength, colour in self.bands:
            bounds = np.nan_to_num(bounds, nan=np.nan, posinf=1e30, neginf=-1e30)
            self.ax.fill_between(
                grid, *bounds, color=colour, alpha=0.18 * strength, linewidth=0, gid="band"
            )

    def explain(self, names: Sequence[str], **place: object) -> None:
        """A legend of the groups, and of the fits if they have names."""
        by, entries = self.scene.by, []
        if by:
            for k, name in enumerate(value_names(by.values)):
                marker = symbol(nth(self.style.pch, k, None))[0]
                key = mpl.Line2D([], [], marker=marker, markersize=5, **self._look(0, k))
                entries.append((key, name))
        entries += [
            (mpl.Line2D([], [], **self._look(k, None)), name) for k, name in enumerate(names)
        ]
        if entries:
            add_legend(self.ax, entries, by.name if by else "", **place)
            if self.style.ylim is None and not place:
                make_room_for_legend(self.ax, self.x, self.y)
