"""How a plot is defined, and what it returns.

As in R, the result can be kept, but a notebook does not echo it beside the plot.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from polyformula.calls.effects import ADDITION, CHART, Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates
from polyformula.plots.devices import is_open
from polyformula.reports.report import ListReport
from polyformula.text.console import for_console

P = ParamSpec("P")
T = TypeVar("T")


def chart(*names: str, **traits: Any) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`r_function` for what starts a plot, unless its `add` or `plot` says otherwise."""

    def define(body: Callable[P, T]) -> Callable[P, T]:
        effects = traits.setdefault("effects", CHART)
        added = effects ^ Effect.STARTS_PLOT | Effect.ADDS_TO_PLOT
        instead = {("plot", False): Effect.NONE, ("add", True): added}
        own = {key: x for key, x in instead.items() if key[0] in signature(body).parameters}
        return r_function(*names, **{"package": "graphics", "effects_with": own} | traits)(body)

    return define


addition = partial(chart, effects=ADDITION)


def _skip_echo(figure: Any = None) -> None:
    """IPython's hook for display. `NotImplementedError` tells it to show the object as usual."""
    hook = sys.modules["IPython"].get_ipython().displayhook
    is_echo = hook.is_active or getattr(hook, "msg", None)  # in a terminal, or in a kernel
    if not is_echo or (figure is not None and not is_open(figure.figure)):
        raise NotImplementedError


class _Artists(list[Any]):
    _ipython_display_ = staticmethod(_skip_echo)


class _Shown:
    """R's value for a plot of lattice or ggplot2, whose print is the picture alone."""

    def render(self, *_: object) -> str:
        return ""


PICTURE, LACKING = _Shown(), PolyformulaError("R's value for this plot is not ported.")


def invisible(result: T, in_r: object = None) -> T:
    """An artist, or a list of them, that is not echoed by the cell that shows its figure.

    R's functions see it as the value `in_r`, by default NULL.
    """
    marked: Any = _Artists(result) if isinstance(result, list) else result
    if hasattr(type(result), "get_figure"):
        marked._ipython_display_ = partial(_skip_echo, marked.figure)
    if marked is not result or hasattr(type(result), "get_figure"):
        marked._in_r = in_r
    return marked


@dataclass(repr=False, eq=False)
class Plotted(ListReport):
    """The numbers behind a plot. What they lack, such as `.figure`, comes from its Axes."""

    _ax: Any = field(default=None, repr=False, kw_only=True)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and self._ax is not None and hasattr(self._ax, name):
            return getattr(self._ax, name)
        return super().__getattr__(name)  # type: ignore[misc]

    def __str__(self) -> str:
        return for_console(self.render().removesuffix("\n"))

    def __repr__(self) -> str:
        return str(self) if self._ax is None else f"<{type(self).__name__}: print() it for numbers>"

    def _ipython_display_(self) -> None:
        if self._ax is None:
            raise NotImplementedError
        _skip_echo(self._ax.figure)


@dataclass(repr=False, eq=False)
class PlottedPoints(Plotted, Coordinates):
    """The `x` and `y` of a plot."""
