"""A smoother for plotnine that takes R's formulas. plotnine itself is not imported here."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.terms.terms import sides
from polyformula.errors import PolyformulaError
from polyformula.models.specification import parse_formula
from polyformula.plots.grammar.smoothers import smoothed
from polyformula.syntax.tree import Name, variable_names


@r_function("lm_smoother", package="polyformula")
def lm_smoother(formula: str = "y ~ x") -> Callable[..., pd.DataFrame]:
    """A `method` for plotnine's `stat_smooth` and `geom_smooth` that fits an R formula by `lm`.

    R's `stat_smooth(method="lm", formula=y ~ poly(x, 2))` becomes
    `stat_smooth(method=lm_smoother("y ~ poly(x, 2)"))`. As in R, the formula speaks of the
    aesthetics `x` and `y`, not of the data's columns, and may use your variables, such as a degree.
    Groups, the `weight` aesthetic, `se`, `level`, `n` and `fullrange` work as usual.

    Examples
    --------
    >>> from plotnine import aes, ggplot, stat_smooth
    >>> smooth = stat_smooth(method=lm_smoother("y ~ poly(x, 2)"))
    >>> figure = (ggplot(dataset("cars"), aes("speed", "dist")) + smooth).draw()
    >>> figure.axes[0].lines[0].get_ydata()[0].round(3).item()
    7.723
    """
    node = parse_formula(formula)
    if sides(node)[0] != Name("y"):
        raise PolyformulaError(
            "A smoother's formula is written in the aesthetics x and y, with y alone on the left, "
            'as in "y ~ poly(x, 2)".'
        )
    # The plot is drawn later, when a loop's variable has moved on.
    variables, names = Caller().variables, variable_names(node)
    env = {name: variables[name] for name in names if name in variables and name not in ("x", "y")}

    def smooth(data: pd.DataFrame, xseq: object, params: Mapping[str, Any]) -> pd.DataFrame:
        if params["method_args"]:
            raise PolyformulaError("lm_smoother() takes no `method_args`.")
        return smoothed("lm", formula, {"env": env}, data, xseq, params)

    return smooth
