"""Figures, axes and the text on them. matplotlib's global settings are never changed."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from polyformula.base.coercion import strings_of
from polyformula.base.values import Matrix, Value, numbers
from polyformula.errors import PolyformulaError
from polyformula.plots.style import Style
from polyformula.text.numbers import format_number

# Names come from the user's data, where a pair of dollar signs is not mathematics.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
_MOST_TICKS = 40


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
    """Set the title, the labels and the limits."""
    if style.main is not None:
        ax.set_title(str(style.main), **PLAIN)
    for write, text in ((ax.set_xlabel, style.xlab), (ax.set_ylabel, style.ylab)):
        if text is not None:
            write(str(text), fontsize="large", **PLAIN)
    for limit, limits in ((ax.set_xlim, style.xlim), (ax.set_ylim, style.ylim)):
        if limits is not None:
            limit(*limits)


def value_names(value: Value) -> list[str]:
    """Each value as a legend or a note gives it."""
    if isinstance(value, np.ndarray | Matrix):
        return [format_number(x, 4) for x in numbers(value).ravel()]
    return list(map(str, strings_of(value)))


def name_ticks(ax: Any, names: Sequence[str]) -> None:
    """Write the names at 1, 2, ... along the x axis."""
    step = math.ceil(len(names) / _MOST_TICKS)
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
