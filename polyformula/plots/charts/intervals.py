"""Estimates with their intervals: Tukey's differences, marginal means and random effects."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.table import MeansTable
from polyformula.inference.means.verbs import first_grid
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.models.mixed.effects import RandomEffects
from polyformula.models.protocols.model import needs
from polyformula.plots import mpl
from polyformula.plots.canvas import Drawn, drawn, finish, name_ticks, panels, share_scales
from polyformula.plots.marks import draw_guides, draw_points, draw_segments
from polyformula.plots.results import PICTURE, chart
from polyformula.plots.style import BLUE, Style, read_style
from polyformula.values.cells import cells_of
from polyformula.values.kinds import Floats, Integers

Effects: TypeAlias = Annotated[RandomEffects, needs(RandomEffects, "the ranef() of lmer or glmer")]

_MOST_PANELS = 24


def _draw_intervals(
    ax: "mpl.Axes", names: Sequence[str], rows: Floats, style: Style, horizontal: bool = True
) -> None:
    """Each row is an estimate and its two bounds. The first is at the top, or on the left."""
    order = slice(None, None, -1 if horizontal else 1)
    at, (middle, low, high) = np.arange(1.0, len(rows) + 1)[order], rows.T
    draw_segments(ax, (*(at, low)[order], *(at, high)[order]), style.defaults(lwd=2, col=BLUE))
    x, y = (at, middle)[order]
    draw_points(ax, x, y, style.defaults(pch=16))
    name_ticks(ax, names, at, "xy"[horizontal])
    (ax.set_ylim if horizontal else ax.set_xlim)(0.5, len(rows) + 0.5)


def plot_differences(comparisons: TukeyComparisons, **graphical: object) -> Drawn:
    """A panel for each term."""
    style, level = read_style(graphical), f"{100 * comparisons.conf_level:g}%"
    style = style.defaults(main=f"{level} family-wise confidence level")
    with panels(len(comparisons), style) as axes:
        for ax, (term, table) in zip(axes, comparisons.items()):
            _draw_intervals(ax, list(table.index), table[["diff", "lwr", "upr"]].to_numpy(), style)
            draw_guides(ax, v=[0], lty=2)
            finish(ax, style, xlab=f"Differences in mean levels of {term}")
    return drawn(axes)


def plot_means(
    means: MarginalMeans, *, horizontal: bool = True, type: str | None = None, **graphical: object
) -> Drawn:
    """A panel for each `by` group."""
    options = {x: graphical.pop(x) for x in ("level", "adjust", "by") if x in graphical}
    grid = first_grid(means)
    table = grid.summary(infer=(True, False), type=type or grid.settings.type, **options)
    own, style = [x for x in table.labels if x not in table.by], read_style(graphical)
    (name, middle), *_, (_, low), (_, high) = table.columns.items()
    values, null = np.column_stack([middle, low, high]), [int(name.endswith("ratio"))]
    xlab, ylab = (name, ":".join(own)) if horizontal else (":".join(own), name)
    with panels(len(groups := rows_by_panel(table)), style) as axes:
        for ax, (title, rows) in zip(axes, groups.items()):
            _draw_intervals(ax, row_names(table, own, rows), values[rows], style, horizontal)
            if table.contrasted:
                draw_guides(ax, h=null * (not horizontal), v=null * horizontal, lty=2)
            finish(ax, style, main=title, xlab=xlab, ylab=ylab)
        share_scales(axes, "yx"[horizontal])
    return drawn(axes, PICTURE)


def row_names(table: MeansTable, variables: list[str], rows: Any) -> list[str]:
    columns = [cells_of(table.labels[name], 3) for name in variables]
    return [" ".join(str(column[k]).strip() for column in columns) for k in rows]


def rows_by_panel(table: MeansTable) -> dict[str, Integers]:
    groups = table.grid.groups(table.by)
    if groups.max() >= _MOST_PANELS:
        raise PolyformulaError(f"A plot has up to {_MOST_PANELS} panels. Choose groups with `at`.")
    members = [np.flatnonzero(groups == k) for k in range(groups.max() + 1)]
    return {
        ", ".join(f"{x} = {row_names(table, [x], rows)[0]}" for x in table.by): rows
        for rows in members
    }


@chart("dotplot", package="lattice")
def dotplot(x: Effects, **graphical: object) -> Drawn:
    """The caterpillar plot of `ranef(fit)`: each group's effects, with 95% prediction intervals.

    There is a panel for each effect, with the levels in the order of the group's first.

    >>> fit = lmer("Reaction ~ Days + (Days | Subject)", data=dataset("sleepstudy"))
    >>> [ax.get_xlabel() for ax in dotplot(ranef(fit)).axes]
    ['(Intercept)', 'Days']
    """
    style, table = read_style(graphical, "dotplot"), RandomEffects(x.fit).to_frame()
    parts = list(table.groupby(["grpvar", "term"], sort=False, observed=True))
    with panels(len(parts), style) as axes:
        for ax, ((group, term), rows) in zip(axes, parts):
            rows = rows.iloc[np.argsort(x[str(group)].iloc[:, 0].to_numpy(), kind="stable")[::-1]]
            values = rows[["condval", "condsd"]].to_numpy() @ [[1, 1, 1], [0, -1.96, 1.96]]
            _draw_intervals(ax, rows["grp"].tolist(), values, style)
            draw_guides(ax, v=[0])
            finish(ax, style, xlab=term, ylab=group)
    return drawn(axes, PICTURE)
