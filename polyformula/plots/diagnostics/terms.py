"""A fit's terms, one to a panel: `termplot`, and car's `avPlots`, `crPlots` and `residualPlots`."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from polyformula.calls.arguments import count, flag
from polyformula.calls.effects import CHART, Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.inference.assumptions.functional_form import curvature_tests
from polyformula.inference.selection.single_terms import scope_terms
from polyformula.models.arguments import ByName, Picked, places_among
from polyformula.models.protocols.factorised import Factorised, FactorisedFit
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.scored import Scored
from polyformula.models.typical import PredictorColumn, columns_read
from polyformula.plots.canvas import drawn, finish, name_ticks, panels, value_names
from polyformula.plots.charts.boxes import BoxParts, draw_boxes
from polyformula.plots.diagnostics.panels import style_on_rows
from polyformula.plots.marks import CROWD, draw_points, draw_smooth, draw_straight, label_points
from polyformula.plots.results import invisible
from polyformula.plots.style import BLUE, GREY, PURPLE, RED, Style, on_axis, read_style
from polyformula.plots.variables import NamedColumn
from polyformula.solver.rows import multiply
from polyformula.text.console import write
from polyformula.values.kinds import Array, Factor, Floats, Logical, computed
from polyformula.values.labels import labels_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class _Predictor(NamedTuple):
    term: int
    name: str
    x: Floats
    levels: list[str]  # of a factor, which stand at 1, 2, ...


@r_function("termplot", package="stats", effects=CHART)
def termplot(
    model: FactorisedFit,
    *,
    partial_resid: bool = False,
    rug: bool = False,
    terms: Picked = None,
    se: bool = False,
    smooth: Any = None,
    ax: "Axes | None" = None,
    **graphical: Any,
) -> "Axes | Figure":
    """Plot each term's share of the fit against its predictor, on one scale.

    `se` adds lines at two standard errors, and `smooth` a lowess of the partial residuals.
    """
    style, chosen = read_style(graphical, "termplot"), _predictors(model, terms, is_raw=True)
    shares, errors = _shares(model)
    with panels(len(chosen), ax, style) as axes:
        for each, (term, name, x, levels) in zip(axes, chosen):
            partial = shares[:, term] + model.working_residuals
            if partial_resid:
                _scatter(each, model, x, partial, style.defaults(col=GREY))
                if smooth and not levels:
                    draw_smooth(each, x, partial, {"color": PURPLE})
            across, rows = np.unique(x, return_index=True)
            if levels:
                across, rows = np.add.outer(across, [-0.35, 0.35, np.nan]).ravel(), rows.repeat(3)
                name_ticks(each, levels)
            each.plot(across, shares[rows, term], color=RED, gid="term")
            for side in (-2, 2) if se else ():
                bound = shares[rows, term] + side * errors[rows, term]
                each.plot(across, bound, "--", color="orange", linewidth=1, gid="error")
            if rug and not levels:
                at = across[:: 1 + len(across) // CROWD]
                each.plot(at, 0 * at + 0.02, "k|", transform=each.get_xaxis_transform())
            finish(each, style.defaults(xlab=name, ylab=f"Partial for {model.terms.labels[term]}"))
        limits = [each.get_ylim() for each in axes]
        for each in axes:
            each.set_ylim(np.min(limits), np.max(limits))
    return invisible(drawn(axes))


@r_function("crPlots", "crPlot", package="car", effects=CHART)
def crPlots(
    model: FactorisedFit,
    terms: Picked = None,
    *,
    id: bool | ByName = False,
    line: bool = True,
    smooth: bool = True,
    ax: "Axes | None" = None,
    **graphical: Any,
) -> "Axes | Figure":
    """Component-plus-residual plots. Where the smooth leaves the dashed line, try a curve.

    `terms` is a formula such as "~ wt + hp", or names. `id` is as in `avPlots`.
    """
    style, chosen = read_style(graphical, "crPlots"), _predictors(model, terms)
    partials = _shares(model)[0] + model.working_residuals[:, None]
    with panels(len(chosen), ax, style) as axes:
        for each, (term, name, x, levels) in zip(axes, chosen):
            y = partials[:, term]
            _scatter(each, model, x, y, style, levels, label_count(id))
            if line and not levels and np.ptp(x):
                intercept, slope = Polynomial.fit(x, y, 1).convert().coef.astype(float)
                draw_straight(each, intercept, slope, color=BLUE, linestyle="--")
            if smooth and not levels:
                draw_smooth(each, x, y, {"color": PURPLE})
            ylab = f"Component+Residual({model.terms.column_names[0]})"
            finish(each, style.defaults(xlab=name, ylab=ylab))
    return invisible(drawn(axes))


@r_function("avPlots", "avPlot", package="car", effects=CHART)
def avPlots(
    model: FactorisedFit,
    terms: Picked = None,
    *,
    id: bool | ByName = True,
    ax: "Axes | None" = None,
    **graphical: Any,
) -> "Axes | Figure":
    """Added-variable plots: the response against each column, both less what the others explain.

    Each line's slope is that coefficient. `terms` is a formula such as "~ wt + hp", or names. `id`
    labels the two most extreme rows each way: give False for none, or {"n": 3} for more.
    """
    fit, style = model, read_style(graphical, "avPlots")
    wanted = _terms(fit, terms)
    columns = [k for k in fit.kept if fit.assign[k] - 1 in wanted]
    if not columns:
        raise PolyformulaError("avPlots() needs a term whose coefficient is not aliased.")
    with panels(len(columns), ax, style) as axes:
        for each, k in zip(axes, columns):
            x = multiply(fit.design, fit.stable_root @ fit.root[k]) / fit.unscaled_errors[k] ** 2
            y = fit.working_residuals + fit.estimates[k] * x
            _scatter(each, fit, x, y, style, labelled=label_count(id))
            draw_straight(each, 0, fit.estimates[k], color=BLUE, gid="fit")
            xlab, ylab = (f"{x} | others" for x in (fit.names[k], fit.terms.column_names[0]))
            finish(each, style.defaults(xlab=xlab, ylab=ylab))
    return invisible(drawn(axes))


@r_function(
    "residualPlots",
    package="car",
    effects=CHART | Effect.PRINTS,
    effects_with={("plot", False): Effect.PRINTS | Effect.INVISIBLE},
)
def residualPlots(
    model: FactorisedFit,
    terms: Picked = None,
    *,
    fitted: bool = True,
    plot: bool = True,
    tests: bool = True,
    id: bool | ByName = False,
    ax: "Axes | None" = None,
    **graphical: Any,
) -> pd.DataFrame | None:
    """Plot Pearson residuals against each predictor and the fitted values, and test for curvature.

    The tests, which are printed and returned, add each numeric predictor's square. Tukey's adds
    that of the fitted values. `terms` and `id` are as in `avPlots`.
    """
    fit, style = model, read_style(graphical, "residualPlots")
    chosen = _predictors(fit, terms, may_be_none=fitted)
    last = "Linear Predictor" if isinstance(fit, Scored) else "Fitted values"
    shown, y = chosen + [_Predictor(-1, last, fit.eta, [])] * fitted, fit.residual_array("pearson")
    if plot:
        with panels(len(shown), ax, style) as axes:
            for each, (_, name, x, levels) in zip(axes, shown):
                _scatter(each, fit, x, y, style, levels, label_count(id))
                each.axhline(0, color=GREY, linestyle="--", linewidth=0.75)
                if not levels and len(np.unique(x)) > 2:
                    each.plot(*Polynomial.fit(x, y, 2).linspace(), color=BLUE, gid="quadratic")
                finish(each, style.defaults(xlab=name, ylab="Pearson residuals"))
    table = curvature_tests(fit, [each.term for each in chosen], fitted) if tests else None
    if table is None or table["Test stat"].isna().all():
        return None
    write(table.render())
    return table.to_frame()


def label_count(id: bool | ByName) -> int:
    """How many rows car's `id` asks to label."""
    if not isinstance(id, dict):
        return 2 * flag(id, "id")
    if id.keys() - {"n"}:
        raise PolyformulaError('`id` takes only how many rows to label, as in {"n": 3}.')
    return count(id.get("n", 2), "n")


def _terms(fit: Factorised, terms: object) -> list[int]:
    if isinstance(terms, str) and "~" in terms:
        own = dict(zip(fit.terms.term_keys, fit.terms.labels))
        terms = [own.get(key, term.label) for key, term in scope_terms(fit, terms).items()]
    return places_among(fit.terms.labels, terms, "term")


def _predictors(
    fit: Factorised, terms: Picked, is_raw: bool = False, may_be_none: bool = False
) -> list[_Predictor]:
    """Those of the main effects. A basis, or any term if `is_raw`, goes by the column behind it."""
    found, wanted = [], _terms(fit, terms)
    if not may_be_none and any(len(term) > 1 for term in fit.terms.terms):
        warn("The fit has interactions, which these panels leave out. See plot_fit().")
    for term in (term for term in wanted if len(fit.terms.terms[term]) == 1):
        (variable,), name = fit.terms.terms[term], fit.terms.labels[term]
        value, read = computed(fit.frame.values[variable]), columns_read(fit.frame, variable)
        if isinstance(value, Factor | Logical):
            codes, levels = PredictorColumn(name, value, True, False).groups()
            found.append(_Predictor(term, name, codes + 1.0, value_names(levels)))
            continue
        if (is_raw or isinstance(value, Array)) and len(read) == 1:
            ((name, value),) = read.items()
        x = _shares(fit)[0][:, term] if isinstance(value, Array) else on_axis(value)
        found.append(_Predictor(term, name, x, []))
    if not (found or may_be_none):
        raise PolyformulaError("There is no main effect to plot.")
    return found


def _shares(fit: Factorised) -> tuple[Floats, Floats]:
    """Of each term in each of the fit's rows, and their standard errors."""
    found = fit.by_term(NewData(fit, None), None, True)
    rows = fit.frame.complete if fit.frame.pads else slice(None)
    return found.fit.to_numpy()[rows], found.se_fit.to_numpy()[rows]


def _scatter(
    ax: "Axes",
    fit: Factorised,
    x: Floats,
    y: Floats,
    style: Style,
    levels: Any = (),
    labelled: int = 0,
) -> None:
    """Points, or a box for each level. The rows furthest out, each way, get their labels."""
    if levels:
        samples = [NamedColumn(level, y[x == k]) for k, level in enumerate(levels, 1)]
        draw_boxes(ax, samples, Style(), BoxParts())
        return
    draw_points(ax, x, y, style_on_rows(style, fit.frame))
    sizes = np.abs([x - x.mean(), fit.residual_array("pearson")])
    far = np.unique(np.argsort(-sizes, kind="stable")[:, :labelled])
    label_points(ax, x[far], y[far], labels_of(fit.frame.labels[far]))
