"""A plot's panel, with its axes and titles. matplotlib's global settings are never changed."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.plots.colours import colour
from polyformula.plots.devices import PageLayout, current_device, page_of
from polyformula.plots.plotmath import Math, as_lines, reading
from polyformula.plots.style import INK, Style, nth
from polyformula.text.numbers import format_number
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import Array, Floats, Value, numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis, XAxis, YAxis
    from matplotlib.figure import Figure
    from matplotlib.legend import Legend

# Where a plot is to be drawn: an Axes for each of its panels, or None for the device's next.
GivenAxes: TypeAlias = "Axes | Figure | Sequence[Axes] | np.ndarray | None"

PLAIN = reading("")
MOST_TICKS = 40
# Our Axes, each with its series and their variables' names, by which `abline` judges a fit.
SHOWN: WeakKeyDictionary["Axes", list[tuple[Floats, Floats, tuple[str, str]]]] = WeakKeyDictionary()


@contextmanager
def panels(
    count: int, ax: GivenAxes, style: Style, layout: PageLayout | None = None
) -> Iterator[list["Axes"]]:
    """The axes given, or the device's next ones, which are taken back if drawing fails."""
    device = current_device()
    axes = device.new_axes(count, layout) if ax is None else _given_axes(ax, count)
    ours = [each for each in axes if ax is None and each.get_gid() == "panel"]
    for each in ours:
        each.spines[["top", "right"]].set_visible(False)
        each.locator_params(nbins=7, steps=[1, 2, 5, 10])
    for each in axes:
        SHOWN.setdefault(each, [])
        each.margins(0.04 * (style.xaxs != "i"), 0.04 * (style.yaxs != "i"))
        for letter in style.log or "":
            each.set(**{f"{letter}scale": "log"})
    try:
        yield axes
    except Exception:
        device.discard(ours)
        raise
    device.select(axes[-1])
    device.write()


@contextmanager
def panel(ax: GivenAxes, style: Style, add: bool = False) -> Iterator["Axes"]:
    """One new panel, which is then finished; or with `add` the current one, as it is."""
    if add:
        yield current_axes(ax, "add=True")
        return
    with panels(1, ax, style) as (ax,):
        yield ax
        finish(ax, style)


def drawn(axes: list["Axes"]) -> "Axes | Figure":
    """What a plot returns: its Axes, or the Figure if there are several."""
    return axes[0] if len(axes) == 1 else page_of(axes[-1])


def current_axes(ax: GivenAxes, function: str) -> "Axes":
    """The axes to add to. As in R, what is added leaves a plot's limits as they are."""
    ax = current_device().current_axes() if ax is None else _given_axes(ax, 1)[0]
    if ax is None:
        raise PolyformulaError(
            f"{function} adds to a plot, and none is open. Call plot() first (in a notebook, in "
            "the same cell), or give `ax=`."
        )
    if ax in SHOWN:
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    return ax


def _given_axes(ax: GivenAxes, count: int) -> list["Axes"]:
    from matplotlib.axes import Axes

    axes = list(np.ravel(np.array(getattr(ax, "axes", ax), object)))
    if len(axes) != count or not all(isinstance(each, Axes) for each in axes):
        raise PolyformulaError(f"`ax` must be {count} matplotlib Axes: one for each panel.")
    return axes


def text_scale(ax: "Axes") -> float:
    """As in R, text and symbols are smaller in a small panel."""
    width, height = np.array(ax.bbox.size) / ax.figure.dpi
    return float(np.clip(min(width / 2.4, height / 1.9), 0.66, 1))


def lettering(
    ax: "Axes", text: str, cex: Any, col: Any, font: Any, place: int = 0
) -> dict[str, Any]:
    """The properties of one text among several, which take the values given in turn."""
    import matplotlib

    face, size = nth(font, place, 1), text_scale(ax) * nth(cex, place, 1)
    return reading(text) | {
        "fontsize": 1.1 * matplotlib.rcParams["font.size"] * np.clip(size, 0.25, 20),
        "color": colour(nth(col, place, INK)) if size > 0 else "none",
        "fontweight": "bold" if face in (2, 4) else "normal",
        "fontstyle": "italic" if face in (3, 4) else "normal",
    }


def write_titles(ax: "Axes", style: Style) -> None:
    style = style.defaults(cex_main=1.2, font_main=2)
    if style.main is not None:
        look = lettering(ax, style.main, style.cex_main, style.col_main, style.font_main)
        ax.set_title(style.main, pad=18 * text_scale(ax), **look)  # mtext() writes in the gap
    below = style.xlab
    if style.sub is not None:
        kind = Math if ax.xaxis.label.get_parse_math() and ax.get_xlabel() else str
        below = as_lines([kind(ax.get_xlabel()) if below is None else below, style.sub])
    for write, text in ((ax.set_xlabel, below), (ax.set_ylabel, style.ylab)):
        if text is not None:
            write(text, **lettering(ax, text, style.cex_lab, style.col_lab, style.font_lab))


def finish(ax: "Axes", style: Style) -> None:
    """Set the title, the labels, the limits and the look of the axes."""
    if style.ann is not False:
        write_titles(ax, style)
    for axis, limit, limits, ends, kind in (
        (ax.xaxis, ax.set_xlim, style.xlim, style.xaxs, style.xaxt),
        (ax.yaxis, ax.set_ylim, style.ylim, style.yaxs, style.yaxt),
    ):
        if limits is not None:
            low, high = limits if ends == "i" else widened(axis, limits)
            limit(*(None if axis.get_scale() == "log" and x <= 0 else x for x in (low, high)))
        _label_logarithms(axis)
        style_ticks(axis, style)
        if kind == "n" or style.axes is False:
            axis.set_tick_params(which="both", tick1On=False, label1On=False)
            axis.offsetText.set_visible(False)
    is_framed = style.axes if style.frame_plot is None else style.frame_plot
    if style.axes is False:
        ax.spines[:].set_visible(bool(is_framed))
    if style.bty is not None or style.frame_plot is not None:
        shape = "n" if is_framed is False else (style.bty or "o").lower()
        ax.spines["top"].set_visible(shape in "o7c[]")  # the left and bottom sides are the axes
        ax.spines["right"].set_visible(shape in "o7u]")
    if nth(style.asp, 0, 0) > 0:
        ax.set_aspect(nth(style.asp, 0, 0))
    elif style.pty == "s":
        ax.set_box_aspect(1)


def style_ticks(axis: "XAxis | YAxis", style: Style) -> None:
    look = lettering(axis.axes, "", style.cex_axis, style.col_axis, None)
    axis.set_tick_params(labelsize=look["fontsize"] / 1.1, labelcolor=look["color"])
    if style.las is not None:
        is_across = axis.axis_name == "x"
        axis.set_tick_params(labelrotation=90 * (style.las in ((2, 3) if is_across else (0, 3))))
        for tick in axis.majorTicks:
            tick.label1.set(**{"ha" if is_across else "va": "center"})


def widened(axis: "Axis", limits: Sequence[float]) -> Floats:
    """The limits with R's 4% more at each end, so that a point on a limit is drawn whole."""
    if axis.get_scale() == "log" and min(limits) <= 0:
        return np.array(limits)
    scale = axis.get_transform()
    low, high = scale.transform(np.array(limits))
    return scale.inverted().transform([low, high] + np.array([-0.04, 0.04]) * (high - low or 25))


def _label_logarithms(axis: "Axis") -> None:
    """Plain numbers, at 1, 2 and 5 times the powers of ten where there is room."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    if isinstance(axis.get_major_locator(), LogLocator):
        decades = np.ptp(np.log10(axis.get_view_interval()))
        steps = (1, 2, 5) if decades < 3.5 else (1, 5) if decades < 4.5 else (1,)
        even = MaxNLocator(7, steps=[1, 2, 5, 10])
        axis.set_major_locator(LogLocator(subs=steps, numticks=8) if decades > 0.8 else even)
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())


def value_names(value: Value) -> list[str]:
    """Each value as a legend or a note gives it."""
    if isinstance(value, np.ndarray | Array):
        return [format_number(x, 4) for x in numbers(value).ravel()]
    return list(map(str, strings_of(value)))


def name_ticks(ax: "Axes", names: Sequence[str], at: Any = None, letter: str = "x") -> None:
    """Write names along an axis: at these places, or else at 1, 2, ... and with room for them."""
    if at is None:
        at = np.arange(1, len(names) + 1)
        ax.set(**{f"{letter}lim": (0.4, len(names) + 0.6)})
    step = math.ceil(len(names) / MOST_TICKS) or 1
    shown, axis = names[::step], getattr(ax, f"{letter}axis")
    longest = max((len(name) for name in shown if not isinstance(name, Math)), default=0)
    is_crowded = len(shown) * longest * text_scale(ax) > 13 * ax.bbox.width / ax.figure.dpi
    slant = {"rotation": 45, "ha": "right"} if is_crowded and letter == "x" else {}
    axis.set_ticks(at[::step], shown, **slant)
    for tick, name in zip(axis.get_major_ticks(), shown):
        for label in tick.label1, tick.label2:
            label.set(**reading(name))


def add_legend(
    ax: "Axes", entries: Sequence[tuple[Any, str]], title: str = "", **options: Any
) -> "Legend":
    # matplotlib leaves out a label that starts with an underscore, so the text goes in afterwards.
    options = {"loc": "best", "framealpha": 0.85, "edgecolor": "none", **options}
    legend = ax.legend([handle for handle, _ in entries], ["-"] * len(entries), **options)
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set(text=label, **reading(label))
    legend.set_title(title)
    legend.get_title().set(**reading(title))
    return legend


def make_room_for_legend(ax: "Axes", x: Floats, y: Floats) -> None:
    """If even the best place for the legend hides some of these points, add space above them."""
    bottom, top = ax.yaxis.get_transform().transform(np.array(ax.get_ylim()))
    legend = ax.get_legend()
    box = legend.get_window_extent().padded(4) if legend else None
    if box is not None and box.count_contains(ax.transData.transform(np.column_stack([x, y]))):
        share = min(box.height / ax.bbox.height + 0.03, 0.5)
        higher = np.array([bottom, bottom + (top - bottom) / (1 - share)])
        ax.set_ylim(*ax.yaxis.get_transform().inverted().transform(higher))


def add_note(ax: "Axes", sentences: Sequence[str]) -> None:
    """Small print under the label of the x axis."""
    if sentences:
        ax.annotate(
            textwrap.fill(" ".join(sentences), int(ax.bbox.width / ax.figure.dpi * 15)),
            (0.5, 0),
            (0, -5),
            xycoords=ax.xaxis.label,
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize="small",
            color="0.35",
            **PLAIN,
        )


def side_name(side: float) -> str:
    if side not in (1, 2, 3, 4):
        raise PolyformulaError("`side` must be 1 (below), 2 (left), 3 (above) or 4 (right).")
    return ("bottom", "left", "top", "right")[int(side) - 1]
