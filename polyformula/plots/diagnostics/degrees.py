"""The plot of `select_degree`: each degree's error on the training and the held-out rows."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from polyformula.curves.degree import DegreeChoice
from polyformula.plots.canvas import GivenAxes, add_legend, panel
from polyformula.plots.style import BLUE, GREY, RED, Style, read_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDE_RANGE = 20  # errors that differ by more than this factor get a log axis


def plot_degrees(choice: DegreeChoice, *, ax: GivenAxes = None, **graphical: Any) -> "Axes":
    style = read_style(graphical, "plot")
    with panel(
        ax, style.defaults(xlab=f"Degree in {choice.variable}", ylab="Mean squared error")
    ) as ax:
        _draw(ax, choice, style)
    return ax


def _draw(ax: "Axes", choice: DegreeChoice, style: Style) -> None:
    from matplotlib.ticker import MaxNLocator

    table, style = choice.table, style.defaults(col=(BLUE, RED), lty=(2, 1), lwd=2.5)
    degrees, errors = table.index.to_numpy(), table[["train_mse", "cv_mse"]].to_numpy()
    (training,) = ax.plot(degrees, errors[:, 0], marker="s", **style.line(0))
    (held_out,) = ax.plot(degrees, errors[:, 1], marker="o", **style.line(1))
    if style.log is None and 0 < _WIDE_RANGE * errors.min() < errors.max():
        ax.set_yscale("log")
    # One broken line, since a legend keeps clear of lines but not of collections.
    ends = errors[:, 1:] + np.outer(table["cv_se"], [-1, 1, np.nan])
    ax.plot(degrees.repeat(3), ends.ravel(), **replace(style, lty=1, lwd=1.5).line(1))
    chosen = ax.axvline(choice.degree, color=GREY, linestyle=":", zorder=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    entries = [
        (training, "Training"),
        (held_out, f"Held out ({choice.validation}) ± 1 SE"),
        (chosen, f"Chosen: degree {choice.degree}"),
    ]
    add_legend(ax, entries)
