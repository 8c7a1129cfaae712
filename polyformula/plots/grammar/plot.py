"""ggplot, ggsave, and plots side by side."""

import math
import os
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from polyformula.calls.arguments import Strings
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.plots import mpl
from polyformula.plots.colours import colour
from polyformula.plots.devices import PageLayout, current_device, inches_in
from polyformula.plots.grammar.layers import plot_data, prepare
from polyformula.plots.grammar.settings import MATHEMATICS
from polyformula.values.limits import check_size

if TYPE_CHECKING:
    import plotnine

_TAGS: dict[str, Any] = dict.fromkeys(["A", "AUTO"], ascii_uppercase)
_TAGS |= dict.fromkeys(["a", "auto"], ascii_lowercase) | {"1": list(map(str, range(1, 100)))}
_last: list["Picture"] = []  # the plot that was last made, added to or shown

Inches: TypeAlias = tuple[float, ...] | None
Made = TypeVar("Made", bound="Picture")


def _remembered(plot: Made) -> Made:
    _last[:] = [plot]
    return plot


class _NotDrawn(PolyformulaError):
    """plotnine itself has failed."""


class Picture:
    """What a plot and an arrangement of plots have in common."""

    def figure_of(self, inches: Inches = None, dpi: float | None = None) -> "mpl.Figure":
        raise NotImplementedError

    def show(self) -> None:
        """Draw it in the notebook, in the open file, or in a window that `show_plots` shows."""
        device, _last[:] = current_device(), [self]
        try:
            device.add_page(self.figure_of(device.inches, getattr(device, "dpi", None)))
        except _NotDrawn as error:  # the rest of a script does not depend on the picture
            warn(str(error))

    def render(self, *_: object) -> str:
        """To print a plot is to show it, as in R."""
        self.show()
        return ""

    def __or__(self, other: object) -> "Arrangement":
        return self._beside(other, "|", nrow=1)

    def __truediv__(self, other: object) -> "Arrangement":
        return self._beside(other, "/", ncol=1)

    def _beside(self, other: Any, operator: str, **shape: Any) -> "Arrangement":
        earlier = (
            self.plots if isinstance(self, Arrangement) and self.operator == operator else (self,)
        )
        return _remembered(Arrangement((*earlier, other), operator=operator, **shape))


class _Plot(Picture):
    """It goes before plotnine's `ggplot`, in a class that is made on first use."""

    variables: Any

    def __add__(self, other: object) -> Any:
        if isinstance(other, Picture):
            return self._beside(other, "+")
        return _remembered(super().__add__(other))  # type: ignore[misc]

    def draw(self, *, show: bool = False) -> Any:
        from plotnine.exceptions import PlotnineError, PlotnineWarning

        with warnings.catch_warnings():
            for category in (PlotnineWarning, FutureWarning, DeprecationWarning, RuntimeWarning):
                warnings.simplefilter("ignore", category)  # of missing values, and of many figures
            prepare(self, self.variables())
            try:
                figure = super().draw(show=show)  # type: ignore[misc]
            except (PlotnineError, ValueError, TypeError, LookupError) as error:
                raise _NotDrawn(f"plotnine cannot draw this plot: {error}") from error
        for text in figure.findobj(mpl.Text):
            text.set_parse_math(text.get_text() in MATHEMATICS)
        return figure

    def figure_of(self, inches: Inches = None, dpi: float | None = None) -> "mpl.Figure":
        return _sized(self, inches, dpi).draw()


def _sized(plot: object, inches: Inches, dpi: float | None) -> Any:
    from plotnine import theme

    settings = {key: x for key, x in (("figure_size", inches), ("dpi", dpi)) if x}
    plot = deepcopy(plot)
    plot += theme(**settings)
    return plot


@cache
def _plot_class() -> Any:
    import plotnine

    # If plotnine starts a notebook's backend, it undoes the setting by which other plots show.
    mpl.pyplot.draw_if_interactive()
    return type("ggplot", (_Plot, plotnine.ggplot), {})


@r_function("ggplot", package="ggplot2", pairs=False)
def ggplot(data: object = None, mapping: object = None) -> "plotnine.ggplot":
    """plotnine's `ggplot`, with ggplot2's smoothers, defaults and order of levels.

    `data` may be a fit. In `aes`, text is the name of a column or of a variable, and is
    never evaluated: compute with `r.named("label", lambda d: ...)`. `geom_smooth` takes R's
    formulas. `show()` never waits for a window to close.

    >>> from plotnine import aes, geom_smooth
    >>> from polyformula import r
    >>> curve = geom_smooth(method="lm", formula="y ~ poly(x, 2)")
    >>> figure = (r.ggplot(dataset("cars"), aes("speed", "dist")) + curve).draw()
    >>> figure.axes[0].lines[0].get_ydata()[0].round(3).item()
    7.723
    """
    if isinstance(data, Mapping) and type(data).__name__ == "aes":
        data, mapping = mapping, data
    plot = _plot_class()(None if data is None else plot_data(data), mapping)
    variables = Caller().variables
    plot.variables = lambda: variables  # a function is never copied
    return _remembered(plot)


@dataclass(frozen=True, repr=False)
class Arrangement(Picture):
    """Plots in a grid, row by row."""

    plots: tuple[Any, ...]
    nrow: int | None = None
    ncol: int | None = None
    title: str | None = None
    tags: Any = None  # one for each plot, or the first of a series: "A", "a" or "1"
    operator: str | None = None  # the one that made it, and that would lengthen it

    def __add__(self, other: object) -> "Arrangement":
        if isinstance(other, Arrangement) and not other.plots:
            return replace(self, **{key: x for key, x in vars(other).items() if x})
        if isinstance(other, Picture):
            return self._beside(other, "+")
        return replace(self, plots=(*self.plots[:-1], self.plots[-1] + other))

    def __and__(self, other: object) -> "Arrangement":
        """Add to every plot."""
        return _remembered(self._changed(lambda plot: plot + other))

    def _changed(self, change: Callable[[Any], Any]) -> "Arrangement":
        plots = (
            x._changed(change) if isinstance(x, Arrangement) else change(x) for x in self.plots
        )
        return replace(self, plots=tuple(plots))

    def _tagged(self) -> "Arrangement":
        from plotnine import labs

        tags = iter(_TAGS.get(self.tags[0], self.tags) if len(self.tags) == 1 else self.tags)
        return self._changed(lambda plot: deepcopy(plot).__iadd__(labs(tag=next(tags, ""))))

    def _ipython_display_(self) -> None:
        self.show()

    def _shape(self) -> tuple[int, ...]:
        columns = self.ncol or (self.nrow and math.ceil(len(self.plots) / self.nrow))
        return PageLayout.holding(len(self.plots), columns).cells.shape

    def _composed(self, inches: Inches, dpi: float | None) -> Any:
        from plotnine.composition import Beside, Stack, plot_spacer

        (rows, columns), parts = self._shape(), []
        for plot in (self._tagged() if self.tags else self).plots:
            is_grid = isinstance(plot, Arrangement)
            parts.append(plot._composed(inches, dpi) if is_grid else _sized(plot, inches, dpi))
        parts += [_sized(plot_spacer(), inches, dpi)] * (rows * columns - len(parts))
        return Stack([Beside(parts[k * columns : (k + 1) * columns]) for k in range(rows)])

    def figure_of(self, inches: Inches = None, dpi: float | None = None) -> "mpl.Figure":
        from plotnine import theme

        rows, columns = self._shape()
        whole = self._composed(inches or (max(3.6 * columns, 7), max(3 * rows, 4.4)), dpi)
        if self.title:
            whole[0] &= theme(plot_margin_top=0.06)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of many figures
            figure = whole.draw()
        figure.suptitle(self.title or "", parse_math=self.title in MATHEMATICS)
        return figure


@r_function("plot_grid", package="cowplot", pairs=False)
def plot_grid(
    *plots: object,
    nrow: int | None = None,
    ncol: int | None = None,
    title: str | None = None,
    tags: Strings = (),
) -> Arrangement:
    """Plots from `ggplot`, or lists of them, in a grid. `a | b` and `a / b` make one too.

    `tags` has a label for each plot, or is "A", "a" or "1" for a series. `&` adds to every plot.
    """
    lists = (
        x.values() if isinstance(x, Mapping) else x if isinstance(x, list) else [x] for x in plots
    )
    found = tuple(plot for each in lists for plot in each if plot is not None)
    if not all(isinstance(plot, Picture) for plot in found) or min(nrow or 1, ncol or 1) < 1:
        raise PolyformulaError("plot_grid() takes plots from r.ggplot(), in one row or more.")
    return Arrangement(found, nrow, ncol, title, list(tags))


@r_function("ggsave", package="ggplot2", pairs=False, effects=Effect.WRITES | Effect.DRAWS)
def ggsave(
    filename: str | os.PathLike[str],
    plot: object = None,
    device: str | None = None,
    path: str = "",
    scale: float = 1,
    width: float | None = None,
    height: float | None = None,
    units: Literal["in", "cm", "mm", "px"] = "in",
    dpi: float = 300,
    *,
    bg: str = "white",
    limitsize: bool = True,
) -> None:
    """Save a plot, by default the one that was last made or shown, and 7 inches each way."""
    plot = next(iter(_last), None) if plot is None else plot
    if not isinstance(plot, Picture):
        raise PolyformulaError("ggsave() needs a plot from r.ggplot().")
    unit = inches_in(units, dpi)
    inches = [scale * (x * unit if x else 7) for x in (width, height)]
    if limitsize and max(inches) >= 50:
        raise PolyformulaError("A side is 50 inches or more. Give `units`, or limitsize=False.")
    check_size(inches[0] * inches[1] * dpi**2, "This picture", unit="pixels")
    figure = plot.figure_of(tuple(inches), dpi)
    try:
        figure.savefig(os.path.join(path, filename), format=device, dpi=dpi, facecolor=colour(bg))
    except (OSError, ValueError) as error:
        raise PolyformulaError(f"Cannot write '{filename}': {error}") from None
