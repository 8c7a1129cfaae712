"""`plot`, which draws whatever it is given."""

from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.curves.degree import DegreeChoice
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates, paired
from polyformula.inference.assumptions.functional_form import BoxCox
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.specification import specify
from polyformula.plots.canvas import panels
from polyformula.plots.criteria import draw_box_cox, draw_degree_choice
from polyformula.plots.diagnostics import plot_diagnostics
from polyformula.plots.groups import plot_differences
from polyformula.plots.scatter import argument_name, draw_data, plot_formula
from polyformula.plots.style import FRAME, LINE, POINT, read_style

_CRITERIA: dict[type, Any] = {DegreeChoice: draw_degree_choice, BoxCox: draw_box_cox}
_DATA_STYLE = (FRAME, POINT, LINE, ("type", "log"))


@r_function("plot")
def plot(x: Any, y: Any = None, *, ax: Any = None, **arguments: Any) -> Any:
    """Draw a new matplotlib figure, or on `ax`. Return the Axes, or a Figure of several panels.

    - `plot(fit, which=(1, 2, 3, 5))`: R's diagnostic panels, 1 to 6 (1 to 3 for `nls`), in one
      figure. It takes `id_n`, `labels_id`, `cook_levels`, `add_smooth` and `sub_caption`, and `ax`
      has an Axes for each panel.
    - `plot("y ~ x", data=, subset=)`: a scatter, or boxes if x is a factor; a panel a predictor.
    - `plot(x, y)`, `plot(y)` or `plot(frame)` for a frame of two columns: the same from vectors.
    - `plot(select_degree(...))`: training and held-out error. `plot(boxcox(fit))`: its profile.
    - `plot(TukeyHSD(fit))`: the interval of each difference; a panel a term.

    R's `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim`, `las`, `bty`, `frame_plot` (or `frame`),
    `col`, `pch`, `cex`, `lty` and `lwd` work, and for data `type` and `log`.

    Numbered colours are a colour-blind-safe match to R's. Of more than
    10,000 points, those that would hide each other are drawn as one darker point, and none that
    stands alone is lost; to look closer, plot again with `xlim` and `ylim`.

    Show the result with `matplotlib.pyplot.show()`, or save it with `.figure.savefig("a.png")`.

    >>> cars = dataset("cars")
    >>> plot("dist ~ speed", data=cars, main="Stopping").get_xlabel()
    'speed'
    >>> [ax.get_title() for ax in plot(lm("dist ~ speed", data=cars), which=[1, 2]).axes]
    ['Residuals vs Fitted', 'Q-Q Residuals']
    """
    if isinstance(x, Fitted):
        return plot_diagnostics(x, _once(y, arguments, "which"), ax, **arguments)
    caller = Caller()
    if isinstance(x, str):
        rows = {
            "data": (_once(y, arguments, "data"), 1),
            "subset": (arguments.pop("subset", None), None),
        }
        specification = specify("plot", caller, x, rows, arguments.pop("env", None))
        return plot_formula(specification, read_style(arguments, "plot", *_DATA_STYLE), ax)
    if isinstance(x, TukeyComparisons) and y is None:
        return plot_differences(x, read_style(arguments, "plot", FRAME, LINE), ax)
    if type(x) in _CRITERIA and y is None:
        style = read_style(arguments, "plot", FRAME, LINE, ("log",))
        with panels(1, ax, style) as (ax,):
            _CRITERIA[type(x)](ax, x, style)
        return ax
    if isinstance(x, pd.DataFrame) and x.shape[1] > 2:
        raise PolyformulaError('plot() draws no scatterplot matrix. Try plot("y ~ .", data=...).')
    style, (across, up) = read_style(arguments, "plot", *_DATA_STYLE), paired(x, y)
    xlab, ylab = _axis_names(caller, x, y)
    with panels(1, ax, style) as (ax,):
        draw_data(ax, across, up, style.defaults(xlab=xlab, ylab=ylab), len(up), slice(None))
    return ax


def _once(second: Any, arguments: dict[str, Any], name: str) -> Any:
    """The second argument, which may have come by its name."""
    if second is not None and name in arguments:
        raise PolyformulaError(f"plot() was given `{name}` twice: by position and by name.")
    return arguments.pop(name, second)


def _axis_names(caller: Caller, x: Any, y: Any) -> tuple[Any, Any]:
    if y is not None:
        return argument_name(caller, x, 0, "x"), argument_name(caller, y, 1, "y")
    if isinstance(x, pd.DataFrame) and x.shape[1] == 2:
        return x.columns[0], x.columns[1]
    is_pair = isinstance(x, Coordinates | dict) or getattr(x, "shape", ())[1:] == (2,)
    return ("x", "y") if is_pair else ("Index", argument_name(caller, x, 0, "x"))
