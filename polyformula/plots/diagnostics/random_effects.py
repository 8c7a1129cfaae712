"""The plots of a model for grouped rows: its residuals, and its groups' effects."""

from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np

from polyformula.calls.effects import CHART
from polyformula.calls.function import r_function
from polyformula.models.gls.fit import StructuredModel
from polyformula.models.mixed.effects import RandomEffects
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.protocols.model import needs
from polyformula.plots.canvas import GivenAxes, drawn, finish, name_ticks, panel, panels
from polyformula.plots.marks import draw_points
from polyformula.plots.results import invisible
from polyformula.plots.style import BLUE, GREY, read_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Effects: TypeAlias = Annotated[RandomEffects, needs(RandomEffects, "the ranef() of lmer or glmer")]


def plot_residuals(fit: GroupedModel, *, ax: GivenAxes = None, **graphical: Any) -> "Axes":
    """Pearson's residuals against the fitted values, which include the groups' effects."""
    kind = "Standardized" if isinstance(fit, StructuredModel) else "Pearson"
    style = read_style(graphical, "plot").defaults(xlab="Fitted values", ylab=f"{kind} residuals")
    with panel(ax, style) as ax:
        ax.axhline(0, color=GREY, linestyle=":", zorder=0)
        draw_points(ax, fit.fitted_array, fit.weighted_residuals, style)
    return ax


@r_function("dotplot", package="lattice", effects=CHART)
def dotplot(x: Effects, *, ax: GivenAxes = None, **graphical: Any) -> "Axes | Figure":
    """The caterpillar plot of `ranef(fit)`: each group's effects, with 95% prediction intervals.

    There is a panel for each effect, with the levels in the order of the group's first.

    >>> fit = lmer("Reaction ~ Days + (Days | Subject)", data=dataset("sleepstudy"))
    >>> [ax.get_xlabel() for ax in dotplot(ranef(fit)).axes]
    ['(Intercept)', 'Days']
    """
    style, table = read_style(graphical, "dotplot"), RandomEffects(x.fit).to_frame()
    parts = list(table.groupby(["grpvar", "term"], sort=False, observed=True))
    with panels(len(parts), ax, style) as axes:
        for each, ((group, term), rows) in zip(axes, parts):
            rows = rows.iloc[np.argsort(x[str(group)].iloc[:, 0].to_numpy(), kind="stable")]
            values, half = rows["condval"].to_numpy(), 1.96 * rows["condsd"].to_numpy()
            places = np.arange(1.0, len(rows) + 1)
            each.axvline(0, color=GREY, linestyle=":", zorder=0)
            each.hlines(places, values - half, values + half, color=GREY, linewidth=1)
            draw_points(each, values, places, style.defaults(col=BLUE, pch=16))
            name_ticks(each, rows["grp"].tolist(), letter="y")
            finish(each, style.defaults(xlab=term, ylab=group))
    return invisible(drawn(axes))
