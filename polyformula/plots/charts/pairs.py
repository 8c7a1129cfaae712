"""A scatterplot matrix."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.plots.canvas import lettering, panels, style_ticks, widened, write_heading
from polyformula.plots.devices import PageLayout, current_device, page_of
from polyformula.plots.marks import draw_series, draw_shapes, rectangles
from polyformula.plots.plotmath import Look, reading, texts_of
from polyformula.plots.results import PICTURE, chart, invisible
from polyformula.plots.style import BY_ROW, Sizes, Style, on_axis, read_style
from polyformula.plots.variables import NamedColumn, formula_variables, variables_of
from polyformula.reports.report import Report
from polyformula.solver.rows import Floats

_MOST_VARIABLES, _MOST_WITH_OWN_AXES = 40, 5
_NEED_OWN_AXES = ("ax", "type", "log", "xlim", "ylim", "las", "cex_axis", "col_axis")


@chart("pairs", effects=Effect.STARTS_PLOT)
def pairs(x: object = None, *others: object, **arguments: object) -> "mpl.Figure | Report":
    """Plot each variable of a frame, a matrix or a formula against each other. Return the Figure.

    `labels` names the variables. `panel`, `lower_panel` and `upper_panel` are functions of x and y
    that draw a panel, or None for none, and `diag_panel` is one of x. A report with a `pairs`
    method gets the call instead. It takes up to 40 variables. Plain scatters of more than five
    share one Axes.

    >>> len(r.pairs("~ mpg + wt + hp", data=dataset("mtcars")).axes)
    9
    """
    x = arguments.pop("formula", None) if x is None else x
    if isinstance(x, Report) and hasattr(type(x), "pairs"):
        return x.pairs(*others, **arguments)  # type: ignore[attr-defined]
    arguments |= zip(("data",) if isinstance(x, str) else ("labels", "panel"), others)
    if isinstance(x, str):
        response, variables = formula_variables("pairs", Caller(), x, arguments)
        return plot_pairs([response, *variables] if response else variables, **arguments)
    return plot_pairs(variables_of(x), **arguments)


def _draw_pairs(
    variables: list[NamedColumn],
    labels: object = None,
    panel: Any = ...,
    *,
    lower_panel: Any = ...,
    upper_panel: Any = ...,
    diag_panel: Any = None,
    cex_labels: Sizes = None,
    **graphical: Any,
) -> "mpl.Figure":
    style, columns = read_style(graphical, "pairs"), [on_axis(x).copy() for _, x in variables]
    own = [each.name or f"var {k}" for k, each in enumerate(variables, 1)]
    names = own if labels is None else texts_of(labels, "labels")
    if len(names) < len(own):
        raise PolyformulaError(f"`labels` needs a label for each of the {len(own)} variables.")
    lower, upper = (panel if each is ... else each for each in (lower_panel, upper_panel))
    if not all(x is None or x is ... or callable(x) for x in (lower, upper, diag_panel)):
        raise PolyformulaError("A panel must be a function, or None.")
    asked = diag_panel, cex_labels, *(getattr(style, name) for name in _NEED_OWN_AXES)
    is_plain = lower is upper is ... and all(each is None for each in asked)
    if is_plain and len(columns) > _MOST_WITH_OWN_AXES:
        return _draw_on_one_axes(columns, names, style)
    passed = {name: value for name, value in graphical.items() if name in BY_ROW}

    def fill(ax: "mpl.Axes", row: int, column: int) -> None:
        x, y = columns[column], columns[row]
        draw = diag_panel if row == column else lower if row > column else upper
        if draw is ...:
            draw_series(ax, x, y, style)
        elif draw is not None:
            current_device().select(ax)
            draw(*((x,) if row == column else (x, y)), **passed)
        elif row != column:
            ax.set_axis_off()

    return draw_matrix(columns, names, style, fill, cex_labels, 0.85 if diag_panel else 0.5, True)


def _draw_on_one_axes(columns: list[Floats], names: list[str], style: Style) -> "mpl.Figure":
    """Each panel is a unit square, since matplotlib is slow to make hundreds of Axes."""
    count, steps = _checked_count(columns), mpl.MaxNLocator(3, steps=[1, 2, 5, 10])
    with panels(1, style, PageLayout(np.ones((count, count), np.intp))) as (ax,):
        ax.set(xlim=(0, count), ylim=(count, 0), position=(0.06, 0.05, 0.93, 0.89))
        shares, ticks = [], dict[tuple[int, float], str]()
        for k, values in enumerate(columns):
            ends = widened(ax.xaxis, _extent(values))
            shares.append(np.interp(values, ends, (0.05, 0.95), np.nan, np.nan))
            marks = (x for x in steps.tick_values(*ends) if ends[0] <= x <= ends[1])
            ticks |= {(k, np.interp(x, ends, (0.05, 0.95))): f"{x:g}" for x in marks}
            size = min(11, 1200 / count / max(1, *map(len, names)))
            ax.text(
                k + 0.5, k + 0.5, names[k], ha="center", va="center", size=size, **reading(names[k])
            )
        rows, places = np.indices((count, count)).reshape(2, -1)
        draw_shapes(ax, rectangles(places + 0.05, rows + 0.05, places + 0.95, rows + 0.95), Style())
        for row, column in permutations(range(count), 2):
            draw_series(
                ax, column + shares[column], row + 1 - shares[row], style.defaults(cex=0.66)
            )
        ax.set_xticks([k + share for k, share in ticks], list(ticks.values()), size="x-small")
        ax.set_yticks([k + 1 - share for k, share in ticks], list(ticks.values()), size="x-small")
        ax.spines[:].set_visible(False)
        write_heading(ax, style)
    return invisible(page_of(ax), PICTURE)


def _checked_count(columns: list[Floats]) -> int:
    if not 2 <= len(columns) <= _MOST_VARIABLES or len(set(map(len, columns))) > 1:
        raise PolyformulaError(f"This needs 2 to {_MOST_VARIABLES} variables of one length.")
    return len(columns)


def _extent(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (finite.min(), finite.max()) if len(finite) else (0, 1)


plot_pairs = RFunction("pairs", _draw_pairs).call_from_python


def draw_matrix(
    columns: list[Floats],
    names: list[str],
    style: Style,
    fill: Callable[["mpl.Axes", int, int], None],
    cex: Sizes = None,
    height: float = 0.9,
    alternates: bool = False,
) -> "mpl.Figure":
    """A panel for each row and column, with the names on the diagonal at this size and height.

    Each variable has its scale on one side of the page: below and left, or each side in turn.
    """
    count = _checked_count(columns)
    with panels(count**2, style, PageLayout.grid(count, count)) as axes:
        page = page_of(axes[0])
        page.subplots_adjust(0.07, 0.06, 0.93, 0.89 if style.main else 0.94, 0.1, 0.1)
        room = axes[0].bbox.width / page.dpi * 72 / max(1, *map(len, names)) / 7
        for ax, (row, column) in zip(axes, np.ndindex(count, count)):
            ax.spines[:].set_visible(True)
            across = (
                ("top", row == 0) if alternates and column % 2 else ("bottom", row == count - 1)
            )
            up = (
                ("right", column == count - 1)
                if alternates and row % 2 == 0
                else ("left", column == 0)
            )
            _set_axis(ax.xaxis, columns[column], *across, style)
            _set_axis(ax.yaxis, columns[row], *up, style)
            fill(ax, row, column)
            if row == column:
                look: Look = lettering(ax, names[row], cex) | {"ha": "center", "va": "center"}
                look |= {"fontsize": 11 * np.clip(room, 0.4, 1.5)} if cex is None else {}
                ax.text(0.5, height, names[row], transform=ax.transAxes, **look)
        write_heading(ax, style)
    return invisible(page, PICTURE)  # a port prints it, as `pairs` of a report is visible


def _set_axis(
    axis: "mpl.XAxis | mpl.YAxis", values: Floats, side: str, is_shown: bool, style: Style
) -> None:
    """Its limits, and its scale."""
    name = f"{axis.axis_name}lim"
    getattr(axis.axes, f"set_{name}")(widened(axis, getattr(style, name) or _extent(values)))
    axis.set_visible(is_shown)
    if is_shown:
        axis.set(ticks_position=side)
        if axis.get_scale() == "linear":
            axis.set_major_locator(mpl.MaxNLocator(4, steps=[1, 2, 5, 10]))
        style_ticks(axis, style)
