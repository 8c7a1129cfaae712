"""Figures, axes and the text on them. matplotlib's global settings are never changed."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.plots.style import Style
from polyformula.text.numbers import format_number
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import Array, Floats, Value, numbers

# Names come from the user's data, where a pair of dollar signs is not mathematics.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MOST_TICKS = 40
# The series on each Axes, with the names of their variables, by which `abline` judges a fit.
SHOWN: WeakKeyDictionary[Any, list[tuple[Floats, Floats, tuple[str, str]]]] = WeakKeyDictionary()


@contextmanager
def panels(count: int, ax: Any, style: Style) -> Iterator[list[Any]]:
    """The axes given, or those of a new figure, which is closed again if drawing fails."""
    from matplotlib import pyplot

    axes = _new_axes(count) if ax is None else _given_axes(ax, count)
    for each in axes:
        for letter in style.log or "":
            each.set(**{f"{letter}scale": "log"})
    try:
        yield axes
    except Exception:
        if ax is None:
            pyplot.close(axes[0].figure)
        raise
    if axes[-1].figure.canvas.manager is not None:
        pyplot.sca(axes[-1])


def drawn(axes: list[Any]) -> Any:
    """What a plot returns: its Axes, or the Figure if there are several."""
    return axes[0] if len(axes) == 1 else axes[0].figure


def current_axes(ax: Any, function: str) -> Any:
    from matplotlib import pyplot

    if ax is not None:
        return _given_axes(ax, 1)[0]
    if not (pyplot.get_fignums() and pyplot.gcf().axes):
        raise PolyformulaError(
            f"{function}() adds to a plot, and none is open. Call plot() first (in a notebook, in "
            "the same cell), or give `ax=`."
        )
    return pyplot.gca()


def _new_axes(count: int) -> list[Any]:
    from matplotlib import pyplot

    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    size = None if count == 1 else (4.6 * columns, 3.8 * rows)
    figure = pyplot.figure(figsize=size)
    figure.set_layout_engine("constrained", hspace=0.06, wspace=0.04)
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.locator_params(nbins=7, steps=[1, 2, 5, 10])
    return axes


def _given_axes(ax: Any, count: int) -> list[Any]:
    from matplotlib.axes import Axes

    axes = list(np.ravel(ax))
    if len(axes) != count or not all(isinstance(each, Axes) for each in axes):
        raise PolyformulaError(f"`ax` must be {count} matplotlib Axes: one for each panel.")
    return axes


def finish(ax: Any, style: Style) -> None:
    """Set the title, the labels, the limits and the look of the axes."""
    if style.main is not None:
        ax.set_title(str(style.main), **PLAIN)
    below = style.xlab if style.sub is None else f"{style.xlab or ''}\n{style.sub}"
    for write, text in ((ax.set_xlabel, below), (ax.set_ylabel, style.ylab)):
        if text is not None:
            write(str(text), fontsize="large", **PLAIN)
    for axis, limit, limits in (
        (ax.xaxis, ax.set_xlim, style.xlim),
        (ax.yaxis, ax.set_ylim, style.ylim),
    ):
        if limits is not None:
            limit(*padded(axis, limits))
        _label_logarithms(axis)
    if style.bty is not None:  # the left and bottom sides are the axes, which always stay
        ax.spines["top"].set_visible(str(style.bty).lower() in "o7c[]")
        ax.spines["right"].set_visible(str(style.bty).lower() in "o7u]")
    if style.las is not None:
        for label in ax.get_xticklabels():
            label.set(rotation=90 * (style.las in (2, 3)), ha="center")
        for label in ax.get_yticklabels():
            label.set(rotation=90 * (style.las in (0, 3)), va="center")


def padded(axis: Any, limits: Sequence[float]) -> Floats:
    """The limits with R's 4% more at each end, so that a point on a limit is drawn whole."""
    if axis.get_scale() == "log" and min(limits) <= 0:
        return np.array(limits)
    scale = axis.get_transform()
    low, high = scale.transform(np.array(limits))
    return scale.inverted().transform([low, high] + np.array([-0.04, 0.04]) * (high - low))


def _label_logarithms(axis: Any) -> None:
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


def name_ticks(ax: Any, names: Sequence[str]) -> None:
    """Write the names at 1, 2, ... along the x axis."""
    step = math.ceil(len(names) / MOST_TICKS)
    shown = names[::step]
    slant = {"rotation": 45, "ha": "right"} if len(shown) * max(map(len, shown)) > 60 else {}
    ax.set_xticks(range(1, len(names) + 1, step), shown, **slant, **PLAIN)
    ax.set_xlim(0.4, len(names) + 0.6)


def add_legend(
    ax: Any, entries: Sequence[tuple[Any, str]], title: str = "", **options: Any
) -> None:
    # matplotlib leaves out a label that starts with an underscore, so the text goes in afterwards.
    options = {"loc": "best", "framealpha": 0.85, "edgecolor": "none", **options}
    legend = ax.legend([handle for handle, _ in entries], ["-"] * len(entries), **options)
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set(text=label, **PLAIN)
    legend.set_title(title)
    legend.get_title().set(**PLAIN)


def make_room_for_legend(ax: Any, x: Floats, y: Floats) -> None:
    """If even the best place for the legend hides some of these points, add space above them."""
    bottom, top = ax.yaxis.get_transform().transform(np.array(ax.get_ylim()))
    box = ax.get_legend().get_window_extent().padded(4)
    if box.count_contains(ax.transData.transform(np.column_stack([x, y]))):
        share = min(box.height / ax.bbox.height + 0.03, 0.5)
        higher = np.array([bottom, bottom + (top - bottom) / (1 - share)])
        ax.set_ylim(ax.yaxis.get_transform().inverted().transform(higher))


def add_note(ax: Any, sentences: Sequence[str]) -> None:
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
