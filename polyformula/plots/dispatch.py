"""`plot`, which draws whatever it is given. Each kind of thing has a method with R's arguments."""

from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd

from polyformula.calls.arguments import as_object
from polyformula.calls.caller import Caller
from polyformula.calls.effects import ADDITION
from polyformula.calls.function import RFunction, body_of
from polyformula.curves.degree import DegreeChoice
from polyformula.curves.regsubsets import BestSubsets
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import held_pair, paired
from polyformula.functions.statistics.density import Density
from polyformula.functions.statistics.steps import StepFunction
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.verbs import MeansList
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.models.additive.gam import AdditiveModel
from polyformula.models.additive.smooth_spline import SmoothingSpline
from polyformula.models.mixed.effects import RandomEffects
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.shrinkage.cross_validation import ValidatedNet
from polyformula.models.shrinkage.glmnet import ElasticNet
from polyformula.plots import mpl
from polyformula.plots.charts.bars import barplot, plot_table
from polyformula.plots.charts.curves import function_name, plot_density, plot_function, plot_steps
from polyformula.plots.charts.histogram import Histogram, plot_histogram
from polyformula.plots.charts.means import dotplot, plot_differences, plot_means
from polyformula.plots.charts.pairs import plot_pairs
from polyformula.plots.charts.scatter import plot_variables
from polyformula.plots.charts.shares import counts_of
from polyformula.plots.diagnostics.box_cox import BoxCox, plot_box_cox
from polyformula.plots.diagnostics.choices import (
    plot_degrees,
    plot_path,
    plot_subsets,
    plot_validation,
)
from polyformula.plots.diagnostics.panels import plot_diagnostics, plot_residuals
from polyformula.plots.diagnostics.terms import plot_Gam
from polyformula.plots.grammar.plot import Picture
from polyformula.plots.results import Plotted, chart, invisible
from polyformula.plots.variables import NamedColumn, argument_name, formula_variables, variables_of
from polyformula.reports.report import Report
from polyformula.values.kinds import Array, Factor, Floats, List

_METHODS: dict[type, Callable[..., Any] | None] = {  # the first that fits
    BestSubsets: plot_subsets,
    ValidatedNet: plot_validation,
    ElasticNet: plot_path,
    AdditiveModel: plot_Gam,
    SmoothingSpline: None,  # as any other x and y
    GroupedModel: plot_residuals,
    RandomEffects: dotplot,
    Fitted: plot_diagnostics,
    TukeyComparisons: plot_differences,
    MarginalMeans: plot_means,
    MeansList: plot_means,
    Density: plot_density,
    StepFunction: plot_steps,
    Histogram: plot_histogram,
    DegreeChoice: plot_degrees,
    BoxCox: plot_box_cox,
    Picture: Picture.show,
}


@chart("plot", "plot.default", evaluates=("x", "y"), effects_with={("add", True): ADDITION})
def plot(
    x: object = None, y: Any = None, *others: Any, **arguments: Any
) -> "mpl.Axes | mpl.Figure | Plotted | Floats":
    """Draw in the next panel, or on `ax`. Return the Axes, or the Figure of several panels.

    - `plot(x, y)`, `plot(y)` or `plot("y ~ x", data=, subset=)`: a scatter; boxes if x is a factor,
      and a spine plot if y is. A formula gets a panel for each predictor.
    - `plot(frame)`: its two columns, or all `pairs`. `plot(factor)`, `plot(table)`: the counts.
    - `plot(fit, which=(1, 2, 3, 5))`: R's diagnostic panels, 1 to 6 (1 to 3 for `nls`). They share
      a page unless `par` has divided it. It takes `id_n`, `labels_id`, `cook_levels`, `add_smooth`,
      `caption` and `sub_caption`, and `ax` has an Axes for each panel.
    - `plot(function, from, to)`, or the result of `density`, `ecdf`, `hist`, `TukeyHSD`,
      `emmeans`, `boxcox` or `select_degree`, or any report with a `plot` method.

    R's graphical parameters work, with `_` for `.`. Of more than 10,000 points, those that would
    hide each other are drawn as one darker point, and none that stands alone is lost.

    >>> cars = dataset("cars")
    >>> plot("dist ~ speed", data=cars, main="Stopping").get_xlabel()
    'speed'
    >>> [ax.get_title() for ax in plot(lm("dist ~ speed", data=cars), which=[1, 2]).axes]
    ['Residuals vs Fitted', 'Q-Q Residuals']
    """
    x, caller = arguments.pop("formula", None) if x is None else x, Caller()
    rest = others if y is None and not others else (y, *others)
    if isinstance(x, Report) and hasattr(type(x), "plot"):
        return invisible(x.plot(*rest, **arguments))  # type: ignore[attr-defined]
    if isinstance(x, str):
        return _plot_formula(caller, x, rest, arguments)
    method = next((method for kind, method in _METHODS.items() if isinstance(x, kind)), None)
    if callable(x) and not method:
        method, arguments = plot_function, {"ylab": function_name(caller, x, "x")} | arguments
    if method:
        return _matched(method)(x, *rest, **arguments)

    name, value = argument_name(caller, x, 0, "x"), as_object(x, "x")
    names = name, argument_name(caller, y, 1, "y")
    if y is None:
        if isinstance(value, pd.DataFrame) and value.shape[1] > 2:
            return plot_pairs(variables_of(value), **arguments)
        if isinstance(value, Array) and value.is_table:
            return _matched(plot_table)(value, name, *others, **arguments)
        if isinstance(factor := getattr(value, "data", value), Factor) and not held_pair(x):
            return barplot(counts_of([NamedColumn("", factor)]), **arguments)
        names = ("Index", name) if held_pair(x) is None else _pair_names(x, name)
    across, up = map(NamedColumn, names, paired(x, y))
    return _matched(plot_variables)([across], up, *others, **arguments)


@cache
def _matched(method: Callable[..., Any]) -> Callable[..., Any]:
    """The method with R's matching of arguments, under the name that the user called."""
    return RFunction("plot", body_of(method)).call_from_python


def _pair_names(x: object, name: str) -> tuple[str, str]:
    if isinstance(x, Report) or isinstance(as_object(x, "x"), List):
        return "x", "y"
    first, second, *_ = variables_of(x)
    return first.name or f"{name}[,1]", second.name or f"{name}[,2]"


def _plot_formula(caller: Caller, formula: str, rest: Any, arguments: dict[str, Any]) -> Any:
    if rest and rest[0] is not None:
        if "data" in arguments:
            raise PolyformulaError("plot() was given `data` twice: by position and by name.")
        arguments["data"] = rest[0]
    response, predictors = formula_variables("plot", caller, formula, arguments)
    if response is None and len(predictors) > 2:
        return plot_pairs(predictors, **arguments)
    response = response or predictors.pop()
    predictors = predictors or [NamedColumn("Index", paired(response.value)[0])]
    return invisible(_matched(plot_variables)(predictors, response, *rest[1:], **arguments))
