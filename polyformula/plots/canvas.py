"""A plot's panel, with its axes and titles. matplotlib's global settings are never changed."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.plots.colours import colour
from polyformula.plots.devices import PageLayout, current_device, page_of
from polyformula.plots.plotmath import Look, Math, as_lines, reading, text_in
from polyformula.plots.results import invisible
from polyformula.plots.style import INK, Style, nth
from polyformula.text.numbers import format_number
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import Array, Floats, Value, numbers

Drawn: TypeAlias = "mpl.Axes | mpl.Figure"  # the Figure, of several panels

PLAIN = reading("")
MOST_TICKS = 40
# Our Axes, each with its series and their variables' names, by which `abline` judges a fit.
SHOWN: WeakKeyDictionary["mpl.Axes", list[tuple[Floats, Floats, tuple[str, str]]]] = (
    WeakKeyDictionary()
)


@contextmanager
def panels(
    count: int, style: Style, layout: PageLayout | None = None
) -> Iterator[list["mpl.Axes"]]:
    """The axes given, or the device's next ones, which are taken back if drawing fails."""
    device = current_device()
    axes = device.new_axes(count, layout) if style.ax is None else _given_axes(style.ax, count)
    ours = [each for each in axes if style.ax is None and each.get_gid() == "panel"]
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
def panel(style: Style, add: bool = False, **defaults: object) -> Iterator["mpl.Axes"]:
    """One new panel, which is then finished; or with `add` the current one, as it is."""
    if add:
        yield invisible(current_axes(style))
        return
    with panels(1, style) as (ax,):
        yield invisible(ax)
        finish(ax, style, **defaults)


def drawn(axes: list["mpl.Axes"], in_r: object = None) -> Drawn:
    """What a plot returns."""
    return invisible(axes[0] if len(axes) == 1 else page_of(axes[-1]), in_r)


def current_axes(style: Style) -> "mpl.Axes":
    """The axes to add to. As in R, what is added leaves a plot's limits as they are."""
    ax = current_device().current_axes() if style.ax is None else _given_axes(style.ax, 1)[0]
    if ax is None:
        raise PolyformulaError(
            f"{style.function}() adds to a plot, and none is open. Call plot() first (in a "
            "notebook, in the same cell), or give `ax=`."
        )
    if ax in SHOWN and (ax.get_autoscalex_on() or ax.get_autoscaley_on()):
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    return ax


def share_scales(axes: Sequence["mpl.Axes"], letters: str) -> None:
    """Give every panel the limits that hold them all."""
    for letter in letters:
        limits = np.array([getattr(ax, f"get_{letter}lim")() for ax in axes])
        ends = sorted([limits.min(), limits.max()], reverse=bool(limits[0, 0] > limits[0, 1]))
        for ax in axes:
            ax.set(**{f"{letter}lim": ends})


def join_facets(axes: Sequence["mpl.Axes"], across: int) -> None:
    """Leave scales and labels only along the outer edges of a page that is ours."""
    page_of(axes[0]).set_layout_engine("constrained")
    for place, ax in enumerate(axes):
        is_left, is_lowest = place % across == 0, place + across >= len(axes)
        ax.tick_params(labelleft=is_left, labelbottom=is_lowest)
        ax.yaxis.label.set_visible(is_left)
        ax.xaxis.label.set_visible(is_lowest)


def _given_axes(ax: object, count: int) -> list["mpl.Axes"]:
    axes = list(np.ravel(np.array(getattr(ax, "axes", ax), object)))
    if len(axes) != count or not all(isinstance(each, mpl.Axes) for each in axes):
        raise PolyformulaError(f"`ax` must be {count} matplotlib Axes: one for each panel.")
    return axes


def text_scale(ax: "mpl.Axes") -> float:
    """As in R, text and symbols are smaller in a small panel."""
    width, height = np.array(ax.bbox.size) / ax.figure.dpi
    return float(np.clip(min(width / 2.4, height / 1.9), 0.66, 1))


def lettering(
    ax: "mpl.Axes", text: str, cex: object = 1, col: object = INK, font: object = 1, place: int = 0
) -> Look:
    """The properties of one text among several, which take the values given in turn."""
    face, size = nth(font, place, 1), text_scale(ax) * nth(cex, place, 1)
    return reading(text) | {
        "fontsize": 1.1 * mpl.pyplot.rcParams["font.size"] * np.clip(size, 0.25, 20),
        "color": colour(nth(col, place, INK)) if size > 0 else "none",
        "fontweight": "bold" if face in (2, 4) else "normal",
        "fontstyle": "italic" if face in (3, 4) else "normal",
    }


def write_heading(ax: "mpl.Axes", style: Style) -> None:
    """The title of a page of several panels."""
    if style.main:
        look = lettering(ax, style.main, 1, style.col_main, 2) | {"fontsize": "x-large"}
        page_of(ax).suptitle(style.main, **look)


def write_titles(ax: "mpl.Axes", style: Style) -> None:
    style = style.defaults(cex_main=1.2, font_main=2)
    if style.main is not None:
        look = lettering(ax, style.main, style.cex_main, style.col_main, style.font_main)
        ax.set_title(style.main, pad=18 * text_scale(ax), **look)  # mtext() writes in the gap
    below = style.xlab
    if style.sub is not None:
        below = as_lines([text_in(ax.xaxis.label) if below is None else below, style.sub])
    for write, text in ((ax.set_xlabel, below), (ax.set_ylabel, style.ylab)):
        if text is not None:
            write(text, **lettering(ax, text, style.cex_lab, style.col_lab, style.font_lab))


def finish(ax: "mpl.Axes", style: Style, **defaults: object) -> None:
    """Set the title, the labels, the limits and the look of the axes."""
    style = style.defaults(**defaults)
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


def style_ticks(axis: "mpl.XAxis | mpl.YAxis", style: Style) -> None:
    look = lettering(axis.axes, "", style.cex_axis, style.col_axis)
    axis.set_tick_params(labelsize=look["fontsize"] / 1.1, labelcolor=look["color"])
    if style.las is not None:
        is_across = axis.axis_name == "x"
        axis.set_tick_params(labelrotation=90 * (style.las in ((2, 3) if is_across else (0, 3))))
        for tick in axis.majorTicks:
            tick.label1.set(**{"ha" if is_across else "va": "center"})


def widened(axis: "mpl.Axis", limits: Sequence[float]) -> Floats:
    """The limits with R's 4% more at each end, so that a point on a limit is drawn whole."""
    if axis.get_scale() == "log" and min(limits) <= 0:
        return np.array(limits)
    scale = axis.get_transform()
    low, high = scale.transform(np.array(limits))
    return scale.inverted().transform([low, high] + np.array([-0.04, 0.04]) * (high - low or 25))


def _label_logarithms(axis: "mpl.Axis") -> None:
    """Plain numbers, at 1, 2 and 5 times the powers of ten where there is room."""
    if isinstance(axis.get_major_locator(), mpl.LogLocator):
        decades = np.ptp(np.log10(axis.get_view_interval()))
        steps = (1, 2, 5) if decades < 3.5 else (1, 5) if decades < 4.5 else (1,)
        even = mpl.MaxNLocator(7, steps=[1, 2, 5, 10])
        axis.set_major_locator(mpl.LogLocator(subs=steps, numticks=8) if decades > 0.8 else even)
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(mpl.NullLocator())


def value_names(value: Value) -> list[str]:
    """Each value as a legend or a note gives it."""
    if isinstance(value, np.ndarray | Array):
        return [format_number(x, 4) for x in numbers(value).ravel()]
    return list(map(str, strings_of(value)))


def name_ticks(ax: "mpl.Axes", names: Sequence[str], at: Any = None, letter: str = "x") -> None:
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
    ax: "mpl.Axes", entries: Sequence[tuple[Any, str]], title: str = "", **options: Any
) -> "mpl.Legend":
    # matplotlib leaves out a label that starts with an underscore, so the text goes in afterwards.
    options = {"loc": "best", "framealpha": 0.85, "edgecolor": "none", **options}
    legend = ax.legend([handle for handle, _ in entries], ["-"] * len(entries), **options)
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set(text=label, **reading(label))
    legend.set_title(title)
    legend.get_title().set(**reading(title))
    return legend


def make_room_for_legend(ax: "mpl.Axes", x: Floats, y: Floats) -> None:
    """If even the best place for the legend hides some of these points, add space above them."""
    bottom, top = ax.yaxis.get_transform().transform(np.array(ax.get_ylim()))
    legend = ax.get_legend()
    box = legend.get_window_extent().padded(4) if legend else None
    if box is not None and box.count_contains(ax.transData.transform(np.column_stack([x, y]))):
        share = min(box.height / ax.bbox.height + 0.03, 0.5)
        higher = np.array([bottom, bottom + (top - bottom) / (1 - share)])
        ax.set_ylim(*ax.yaxis.get_transform().inverted().transform(higher))


def add_note(ax: "mpl.Axes", sentences: Sequence[str], is_for_page: bool = False) -> None:
    """Small print under the label of the x axis, or at the foot of the page."""
    width = (ax.figure if is_for_page else ax).bbox.width / ax.figure.dpi
    note = textwrap.fill(" ".join(sentences), int(width * 15))
    look: Look = PLAIN | {"fontsize": "small", "color": "0.35", "ha": "center"}
    if is_for_page:
        ax.figure.supxlabel(note, **look)
    elif note:
        ax.annotate(note, (0.5, 0), (0, -5), ax.xaxis.label, "offset points", va="top", **look)


def side_name(side: float) -> str:
    if side not in (1, 2, 3, 4):
        raise PolyformulaError("`side` must be 1 (below), 2 (left), 3 (above) or 4 (right).")
    return ("bottom", "left", "top", "right")[int(side) - 1]
