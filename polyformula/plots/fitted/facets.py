"""Panels that show one plot for each group."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from polyformula.plots.canvas import PLAIN, lettering
from polyformula.plots.devices import PageLayout, panels_across
from polyformula.plots.style import Style


def facet_layout(count: int) -> PageLayout | None:
    across = panels_across(count)
    return PageLayout.grid(math.ceil(count / across), across) if count > 1 else None


def join_facets(axes: Sequence[Any], style: Style, notes: Sequence[str], is_ours: bool) -> None:
    """Give the facets common scales, labels along their outer edges, and one title and note."""
    page, across = axes[0].figure, panels_across(len(axes))
    for letter in "xy":
        limits = np.array([getattr(ax, f"get_{letter}lim")() for ax in axes])
        ends = sorted([limits.min(), limits.max()], reverse=bool(limits[0, 0] > limits[0, 1]))
        for ax in axes:
            ax.set(**{f"{letter}lim": ends})
    if is_ours:
        page.set_layout_engine("constrained")
        for place, ax in enumerate(axes):
            is_left, is_lowest = place % across == 0, place + across >= len(axes)
            ax.tick_params(labelleft=is_left, labelbottom=is_lowest)
            ax.yaxis.label.set_visible(is_left)
            ax.xaxis.label.set_visible(is_lowest)
    if style.main is not None:
        page.suptitle(style.main, **lettering(axes[0], style.main, 1.4, style.col_main, 2))
    note = textwrap.fill(" ".join(notes), int(page.bbox.width / page.dpi * 15))
    page.supxlabel(note, fontsize="small", color="0.35", **PLAIN)
