"""The six diagnostic panels of `plot(fit)`."""

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from polyformula.calls.arguments import Numbers, count
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, warn
from polyformula.inference.diagnostics.influence import Influence
from polyformula.models.gls.fit import StructuredModel
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.protocols.factorised import Factorised, factorised
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.scored import Scored
from polyformula.models.typical import PredictorColumn
from polyformula.plots import mpl
from polyformula.plots.canvas import (
    Drawn,
    add_legend,
    drawn,
    finish,
    name_ticks,
    panel,
    panels,
    value_names,
    write_heading,
)
from polyformula.plots.charts.quantiles import quantile_line, scores
from polyformula.plots.devices import current_device
from polyformula.plots.marks import (
    draw_guides,
    draw_points,
    draw_series,
    draw_smooth,
    draw_straight,
    label_points,
)
from polyformula.plots.plotmath import as_lines, reading, texts_of
from polyformula.plots.results import PICTURE, invisible
from polyformula.plots.style import GREY, Label, Style, places, read_style
from polyformula.solver.rows import Integers
from polyformula.values.kinds import Factor, Floats, Logical
from polyformula.values.labels import labels_of

_CONTOUR: dict[str, Any] = {"color": GREY, "ls": "--", "lw": 0.75, "scalex": False, "scaley": False}
_KEY: Any = {"loc": "lower left", "fontsize": "small", "labelcolor": GREY, "framealpha": 0}


def plot_diagnostics(
    fit: Fitted,
    which: object = None,
    caption: object = None,
    panel: object = None,
    sub_caption: Label | None = None,
    *,
    id_n: int | None = 3,
    labels_id: object = None,
    qqline: bool = True,
    iter_smooth: int | None = None,
    cook_levels: Numbers = (0.5, 1),
    add_smooth: bool = True,
    **graphical: object,
) -> Drawn:
    style, chosen = read_style(graphical, plot_diagnostics), _chosen_panels(fit, which)
    labelled, captions = count(id_n or 0, "id_n"), [*texts_of(caption, "caption"), *[""] * 6]
    passes = (0 if isinstance(fit, Scored) else 3) if iter_smooth is None else iter_smooth
    smoothing = passes if add_smooth else None
    view = _Diagnostics(fit, style, labelled, labels_id, cook_levels, smoothing, qqline, panel)
    if chosen != [1]:
        view.check_leverages()
    with panels(len(chosen), style) as axes:
        has_page = style.ax is None and current_device().layout.cells.size == 1
        has_page = has_page and axes[0].figure.axes == axes
        for each, number in zip(axes, chosen):
            each.margins(y=0.08)
            finish(each, style)  # labels and contours are placed by the limits
            title, xlab, ylab = _PANELS[number](view, each)
            title = title if caption is None else captions[number - 1]
            title = as_lines([style.main, title]) if style.main and not has_page else title
            look = replace(style, main=title, cex_main=1.1, font_main=1)
            finish(each, look, xlab=xlab, ylab=ylab)
    if has_page:
        call = textwrap.shorten(
            f"{fit.specification.function}({fit.formula[:]})", 75, placeholder=" ..."
        )
        below = call if sub_caption is None else sub_caption
        axes[0].figure.supxlabel(below, fontsize="medium", color="0.35", **reading(below))
        write_heading(axes[0], style)
    return drawn(axes)


def plot_residuals(fit: GroupedModel, **graphical: object) -> "mpl.Axes":
    """Of a model for grouped rows. The fitted values include the groups' effects."""
    style = read_style(graphical)
    kind = "Standardized" if isinstance(fit, StructuredModel) else "Pearson"
    with panel(style, xlab="Fitted values", ylab=f"{kind} residuals") as ax:
        draw_guides(ax, h=[0])
        draw_points(ax, fit.fitted_array, fit.weighted_residuals, style)
    return invisible(ax, PICTURE)


def style_on_rows(style: Style, frame: ModelFrame, rows: np.ndarray | slice = slice(None)) -> Style:
    """For some of a fit's rows. Colours may be given for each row of the data, or of the fit."""
    size = frame.count if np.size(style.col) == frame.count else frame.source_count
    return style.on_rows(size, _places(frame, size)[rows])


def _places(frame: ModelFrame, size: int) -> Integers:
    """Of the fit's rows, in a vector of this size."""
    rows = None if size == frame.count else frame.positions
    return np.arange(frame.count) if rows is None else rows


def _chosen_panels(fit: Fitted, which: object) -> list[int]:
    has_leverages = isinstance(fit, Factorised)
    if which is None:
        return [1, 2, 3, 5] if has_leverages else [1, 2, 3]
    chosen = set(places(which, "which").tolist())
    if not chosen or not chosen <= _PANELS.keys():
        raise PolyformulaError(f"`which` must be numbers from 1 to 6, not {which!r}.")
    if max(chosen) > 3 and not has_leverages:
        raise PolyformulaError("A nonlinear fit has no leverages, so `which` must be from 1 to 3.")
    return sorted(map(int, chosen))


@dataclass(eq=False)
class _Diagnostics:
    """Arrays are on the rows that have weight. Each panel returns its caption and axis labels."""

    fit: Fitted
    style: Style
    labelled: int
    labels: Any
    cook_levels: Floats
    smoothing: int | None  # the passes of lowess, if there is a smooth
    has_qqline: bool
    panel: object  # the user's function of x and y

    def __post_init__(self) -> None:
        frame, self.rows = self.fit.frame, self.fit.counted
        self.is_glm = isinstance(self.fit, Scored)
        self.x_name = "Predicted values" if self.is_glm else "Fitted values"
        self.y_name = "Std. Pearson resid." if self.is_glm else "Standardized residuals"
        self.fitted = self.fit.eta[self.rows]
        if self.labels is not None and np.size(self.labels) not in (
            frame.count,
            frame.source_count,
        ):
            raise PolyformulaError(f"`labels_id` needs a label for each of the {frame.count} rows.")
        self.points = style_on_rows(self.style, frame, self.rows)

    @cached_property
    def influence(self) -> Influence:
        return Influence(factorised(self.fit, "x"))

    @cached_property
    def standardized(self) -> Floats:
        if isinstance(self.fit, Factorised):
            return self.influence.standardized_pearson[self.rows]
        return self.fit.residual_array("pearson")[self.rows]  # of nls, already divided by sigma

    def check_leverages(self) -> None:
        if not np.isfinite(self.standardized).any():
            raise PolyformulaError("The fit is exact, so it has no standardized residuals to plot.")
        if isinstance(self.fit, Factorised):
            rows = np.flatnonzero(self.influence.hat[self.rows] == 1)
            if len(rows):
                listed = ", ".join(self.names(rows[:10])) + ", ..." * (len(rows) > 10)
                warn(f"Rows with leverage one are not plotted: {listed}.")

    def names(self, rows: Any) -> list[str]:
        if self.labels is None:
            return labels_of(self.fit.frame.labels[self.rows][rows])
        places = _places(self.fit.frame, np.size(self.labels))[self.rows][rows]
        return list(map(str, np.asarray(self.labels).ravel()[places]))

    def scatter(self, ax: "mpl.Axes", x: Floats, y: Floats) -> None:
        if callable(self.panel):
            draw_series(ax, x, y, Style(type="n"))
            current_device().select(ax)
            self.panel(x, y)
            return
        draw_points(ax, x, y, self.points)
        if self.smoothing is not None:
            draw_smooth(ax, x, y, replace(self.style, col=2).line(), iter=self.smoothing)

    def identify(self, ax: "mpl.Axes", x: Floats, y: Floats, sizes: Floats) -> None:
        """Label the rows of the greatest sizes."""
        rows = np.flatnonzero(np.isfinite(x + y + sizes))
        rows = rows[np.argsort(-np.abs(sizes[rows]), kind="stable")[: self.labelled]]
        label_points(ax, x[rows], y[rows], self.names(rows))

    def residuals_by_fitted(self, ax: "mpl.Axes") -> tuple[str, str, str]:
        residuals = self.fit.residual_array("pearson" if self.is_glm else "response")[self.rows]
        self.scatter(ax, self.fitted, residuals)
        draw_guides(ax, h=[0])
        self.identify(ax, self.fitted, residuals, residuals)
        return "Residuals vs Fitted", self.x_name, "Pearson " * self.is_glm + "Residuals"

    def quantile_plot(self, ax: "mpl.Axes") -> tuple[str, str, str]:
        y, name = self.standardized, self.y_name
        if self.is_glm:
            y, name = np.abs(self.influence.standardized[self.rows]), "|Std. Deviance resid.|"
        quantile = _half_normal if self.is_glm else special.ndtri
        x = scores(y, quantile)
        draw_points(ax, x, y, self.points)
        if self.has_qqline:
            draw_straight(ax, *quantile_line(y, quantile), **Style(col="gray50", lty=3).line())
        self.identify(ax, x, y, y)
        return "Q-Q Residuals", "Theoretical Quantiles", name

    def scale_location(self, ax: "mpl.Axes") -> tuple[str, str, str]:
        y = np.sqrt(np.abs(self.standardized))
        self.scatter(ax, self.fitted, y)
        ax.set_ylim(bottom=0)
        self.identify(ax, self.fitted, y, y)
        return "Scale-Location", self.x_name, f"√|{self.y_name}|"

    def cooks_distances(self, ax: "mpl.Axes") -> tuple[str, str, str]:
        y = self.influence.cooks[self.rows]
        frame, x = self.fit.frame, np.arange(1.0, len(y) + 1)
        if frame.pads:  # the rows that na_exclude dropped keep their numbers
            x += np.cumsum(~frame.complete)[frame.complete][self.rows]
        draw_series(ax, x, y, replace(self.points, type="h"))
        ax.set_ylim(bottom=0)
        self.identify(ax, x, y, y)
        return "Cook's distance", "Obs. number", "Cook's distance"

    def residuals_by_leverage(self, ax: "mpl.Axes") -> tuple[str, str, str]:
        hat, y = self.influence.hat[self.rows], self.standardized
        factors = [
            PredictorColumn(label, value, True, False)
            for label, value in zip(self.fit.terms.variable_labels[1:], self.fit.frame.values[1:])
            if isinstance(value, Factor | Logical)
        ]
        draw_guides(ax, h=[0])
        if factors and np.ptp(hat) < 1e-10 * hat.mean():
            return self._residuals_by_level(ax, factors)
        self.scatter(ax, hat, y)
        draw_guides(ax, v=[0])
        ax.update_datalim([(0, np.nanmin(y) - 0.08 * (np.nanmax(y) - np.nanmin(y)))])  # for the key
        self.identify(ax, hat, y, self.influence.cooks[self.rows])
        right, (bottom, top) = min(ax.set_xlim(ax.get_xlim())[1], 0.999), ax.set_ylim(ax.get_ylim())
        grid = np.linspace(0, right, 201)[1:]
        for level in self.cook_levels:
            for sign in (1, -1):
                curve = sign * np.sqrt(level * self.influence.fit.rank * (1 - grid) / grid)
                (line,) = ax.plot(grid, curve, gid=f"cook {level:g}", **_CONTOUR)
                if bottom < curve[-1] < top:
                    _label_contour(ax, right, curve[-1], level)
                    add_legend(ax, [(line, "Cook's distance")], **_KEY)
        return "Residuals vs Leverage", "Leverage", self.y_name

    def _residuals_by_level(
        self, ax: "mpl.Axes", factors: list[PredictorColumn]
    ) -> tuple[str, str, str]:
        """The first factor's levels stand at 1, 2, ..., and the later ones divide the space."""
        x, width = np.full(len(self.standardized), 0.5), 1.0
        for place, factor in enumerate(factors):
            codes, levels = factor.groups()
            width /= len(levels) if place else 1
            x += codes[self.rows] * width
        x += width / 2
        self.scatter(ax, x, self.standardized)
        name_ticks(ax, value_names(factors[0].groups()[1]))
        self.identify(ax, x, self.standardized, self.standardized)
        names = ", then ".join(factor.name for factor in factors)
        return "Constant Leverage:\nResiduals vs Factor Levels", names, self.y_name

    def cooks_by_leverage(self, ax: "mpl.Axes") -> tuple[str, str, str]:
        x = (self.influence.hat / self.influence.slack)[self.rows]
        y = self.influence.cooks[self.rows]
        self.scatter(ax, x, y)
        right, top = ax.set_xlim(0, 1.05 * np.nanmax(x) or 1)[1], ax.get_ylim()[1]
        self.identify(ax, x, y, y)
        steps = mpl.MaxNLocator(6, steps=[1, 2, 5, 10])
        for size in steps.tick_values(0, np.nanmax(np.abs(self.standardized)))[1:]:
            slope = size**2 / max(self.influence.fit.rank, 1)
            end = min(right, 0.98 * top / slope)
            if end < 0.06 * right:  # too steep to tell from the axis
                break
            ax.plot([0, end], [0, slope * end], gid=f"residual {size:g}", **_CONTOUR)
            _label_contour(ax, end, slope * end, size)
        hats = np.array(steps.tick_values(0, right / (1 + right)))
        hats = hats[hats <= right / (1 + right)]
        # Leverages near 1 stretch the axis, and would crowd the other ticks at its start.
        hats = hats[np.unique(np.floor(12 * hats / (1 - hats) / right), return_index=True)[1]]
        ax.set_xticks(hats / (1 - hats), [f"{hat:g}" for hat in hats])
        return "Cook's dist vs Leverage h / (1 − h)", "Leverage h", "Cook's distance"


_PANELS = {
    1: _Diagnostics.residuals_by_fitted,
    2: _Diagnostics.quantile_plot,
    3: _Diagnostics.scale_location,
    4: _Diagnostics.cooks_distances,
    5: _Diagnostics.residuals_by_leverage,
    6: _Diagnostics.cooks_by_leverage,
}


def _half_normal(shares: Floats) -> Floats:
    return special.ndtri((1 + shares) / 2)


def _label_contour(ax: "mpl.Axes", x: float, y: float, level: float) -> None:
    text = ax.annotate(f"{level:g}", (x, y), (2, 0), textcoords="offset points", gid="contour")
    text.set(color=GREY, fontsize="small", va="center", annotation_clip=False)
