"""A fit's terms, one to a panel: `termplot`, and car's `avPlots`, `crPlots` and `residualPlots`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from polyformula.calls.arguments import count, flag
from polyformula.calls.effects import CHART, Effect
from polyformula.errors import PolyformulaError, warn
from polyformula.inference.assumptions.functional_form import curvature_tests
from polyformula.inference.selection.single_terms import scope_terms
from polyformula.models.additive.gam import AdditiveModel
from polyformula.models.arguments import ByName, Picked, places_among
from polyformula.models.protocols.factorised import Factorised, FactorisedFit, factorised
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.scored import Scored
from polyformula.models.typical import PredictorColumn, columns_read
from polyformula.plots import mpl
from polyformula.plots.canvas import (
    Drawn,
    drawn,
    finish,
    name_ticks,
    panels,
    share_scales,
    value_names,
)
from polyformula.plots.charts.boxes import BoxParts, draw_boxes
from polyformula.plots.diagnostics.panels import style_on_rows
from polyformula.plots.marks import (
    CROWD,
    draw_guides,
    draw_points,
    draw_smooth,
    draw_straight,
    label_points,
)
from polyformula.plots.results import LACKING, chart
from polyformula.plots.style import BLUE, GREY, PURPLE, RED, Style, on_axis, read_style
from polyformula.plots.variables import NamedColumn
from polyformula.solver.rows import multiply
from polyformula.text.console import write
from polyformula.values.kinds import Array, Factor, Floats, Logical, computed
from polyformula.values.labels import labels_of


class _Predictor(NamedTuple):
    term: int
    name: str
    x: Floats
    levels: Sequence[str] = ()  # of a factor, which stand at 1, 2, ...


@chart("termplot", package="stats")
def termplot(
    model: FactorisedFit,
    *,
    partial_resid: bool = False,
    rug: bool = False,
    terms: Picked = None,
    se: bool = False,
    smooth: object = None,
    **graphical: object,
) -> Drawn:
    """Plot each term's share of the fit against its predictor, on one scale.

    `se` adds lines at two standard errors, and `smooth` a lowess of the partial residuals.
    """
    style, chosen = read_style(graphical, "termplot"), _predictors(model, terms, is_raw=True)
    shares, errors = _shares(model)
    with panels(len(chosen), style) as axes:
        for ax, each in zip(axes, chosen):
            share, label = shares[:, each.term], model.terms.labels[each.term]
            if partial_resid:
                partial = share + model.working_residuals
                draw_points(
                    ax, each.x, partial, style_on_rows(style.defaults(col=GREY), model.frame)
                )
                if smooth and not each.levels:
                    draw_smooth(ax, each.x, partial, {"color": PURPLE})
            look = Style(col=(RED, "orange"), lwd=(2, 4 / 3))
            _draw_share(ax, each, share, errors[:, each.term] if se else None, look, rug)
            finish(ax, style, xlab=each.name, ylab=f"Partial for {label}")
        share_scales(axes, "y")
    return drawn(axes, len(chosen))


@chart("plot.Gam", package="gam")
def plot_Gam(
    x: Fitted,
    residuals: bool = False,
    rugplot: bool = True,
    se: bool = False,
    *,
    terms: Picked = None,
    **graphical: object,
) -> Drawn:
    """Plot each term of a `gam`, `lm` or `glm`. `se` adds lines at two standard errors.

    A term of two numeric columns gets a contour plot.
    """
    style, (shares, errors) = read_style(graphical, "plot.Gam"), _shares(x)
    with panels(len(chosen := _predictors(x, terms, is_raw=True, warns=False)), style) as axes:
        for ax, each in zip(axes, chosen):
            share, label = shares[:, each.term], x.terms.labels[each.term]
            read = columns_read(x.frame, x.terms.terms[each.term][0])
            if len(read) == 2 and not each.levels:
                (xlab, across), (ylab, up) = read.items()
                ax.clabel(ax.tricontour(on_axis(across), on_axis(up), share, colors="black"))
                finish(ax, style, xlab=xlab, ylab=ylab, main=label)
                continue
            if residuals:
                draw_points(ax, each.x, share + x.working_residuals, Style(col=GREY))
            _draw_share(
                ax, each, share, errors[:, each.term] if se else None, style.series(0), rugplot
            )
            finish(ax, style, xlab=each.name, ylab="partial for " * bool(each.levels) + label)
    return drawn(axes)


def _draw_share(
    ax: "mpl.Axes", of: _Predictor, share: Floats, errors: Floats | None, style: Style, rug: bool
) -> None:
    """A term's curve, or a step for each level. The style's second line is for the errors."""
    at, rows = np.unique(of.x, return_index=True)
    if of.levels:
        at, rows = np.add.outer(at, [-0.35, 0.35, np.nan]).ravel(), rows.repeat(3)
        name_ticks(ax, of.levels)
    ax.plot(at, share[rows], gid="term", **style.line())
    for bound in () if errors is None else (share - 2 * errors, share + 2 * errors):
        ax.plot(at, bound[rows], gid="error", **replace(style, lty="--").line(1))
    if rug and not of.levels:
        marks = at[:: 1 + len(at) // CROWD]
        ax.plot(marks, 0 * marks + 0.02, "k|", transform=ax.get_xaxis_transform())


@chart("crPlots", "crPlot", package="car")
def crPlots(
    model: FactorisedFit,
    terms: Picked = None,
    *,
    id: bool | ByName = False,
    line: bool = True,
    smooth: bool = True,
    **graphical: object,
) -> Drawn:
    """Component-plus-residual plots. Where the smooth leaves the dashed line, try a curve.

    `terms` is a formula such as "~ wt + hp", or names. `id` is as in `avPlots`.
    """
    chosen = _predictors(model, graphical.pop("variable", terms))  # `crPlot`'s name for it
    style = read_style(graphical, "crPlots")
    partials = _shares(model)[0] + model.working_residuals[:, None]
    with panels(len(chosen), style) as axes:
        for each, (term, name, x, levels) in zip(axes, chosen):
            y = partials[:, term]
            _scatter(each, model, x, y, style, label_count(id), levels)
            if line and not levels and np.ptp(x):
                intercept, slope = Polynomial.fit(x, y, 1).convert().coef.astype(float)
                draw_straight(each, intercept, slope, color=BLUE, linestyle="--")
            if smooth and not levels:
                draw_smooth(each, x, y, {"color": PURPLE})
            ylab = f"Component+Residual({model.terms.column_names[0]})"
            finish(each, style, xlab=name, ylab=ylab)
    return drawn(axes)


@chart("avPlots", "avPlot", package="car")
def avPlots(
    model: FactorisedFit, terms: Picked = None, *, id: bool | ByName = True, **graphical: object
) -> Drawn:
    """Added-variable plots: the response against each column, both less what the others explain.

    Each line's slope is that coefficient. `terms` is a formula such as "~ wt + hp", or names. `id`
    labels the two most extreme rows each way: give False for none, or {"n": 3} for more.
    """
    wanted = _terms(model, graphical.pop("variable", terms))  # `avPlot`'s name for it
    fit, style = model, read_style(graphical, "avPlots")
    columns = [k for k in fit.kept if fit.assign[k] - 1 in wanted]
    if not columns:
        raise PolyformulaError("avPlots() needs a term whose coefficient is not aliased.")
    with panels(len(columns), style) as axes:
        for each, k in zip(axes, columns):
            x = multiply(fit.design, fit.stable_root @ fit.root[k]) / fit.unscaled_errors[k] ** 2
            y = fit.working_residuals + fit.estimates[k] * x
            _scatter(each, fit, x, y, style, label_count(id))
            draw_straight(each, 0, fit.estimates[k], color=BLUE, gid="fit")
            xlab, ylab = (f"{x} | others" for x in (fit.names[k], fit.terms.column_names[0]))
            finish(each, style, xlab=xlab, ylab=ylab)
    return drawn(axes, LACKING)


@chart(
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
    **graphical: object,
) -> pd.DataFrame | None:
    """Plot Pearson residuals against each predictor and the fitted values, and test for curvature.

    The tests, which are printed and returned, add each numeric predictor's square. Tukey's adds
    that of the fitted values. `terms` and `id` are as in `avPlots`.
    """
    fit, style = model, read_style(graphical, "residualPlots")
    chosen = _predictors(fit, terms, warns=not fitted, may_be_none=fitted)
    last = "Linear Predictor" if isinstance(fit, Scored) else "Fitted values"
    shown, y = chosen + [_Predictor(-1, last, fit.eta)] * fitted, fit.residual_array("pearson")
    if plot:
        with panels(len(shown), style) as axes:
            for each, (_, name, x, levels) in zip(axes, shown):
                _scatter(each, fit, x, y, style, label_count(id), levels)
                draw_guides(each, h=[0], lty=2)
                if not levels and len(np.unique(x)) > 2:
                    each.plot(*Polynomial.fit(x, y, 2).linspace(), color=BLUE, gid="quadratic")
                finish(each, style, xlab=name, ylab="Pearson residuals")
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


def _terms(fit: Fitted, terms: object) -> list[int]:
    if isinstance(terms, str) and "~" in terms:
        own = dict(zip(fit.terms.term_keys, fit.terms.labels))
        terms = [own.get(key, term.label) for key, term in scope_terms(fit, terms).items()]
    return places_among(fit.terms.labels, terms, "term")


def _predictors(
    fit: Fitted, terms: object, is_raw: bool = False, warns: bool = True, may_be_none: bool = False
) -> list[_Predictor]:
    """Those of the main effects. A basis, or any term if `is_raw`, goes by the column behind it."""
    found, wanted = [], _terms(fit, terms)
    if warns and any(len(term) > 1 for term in fit.terms.terms):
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
        found.append(_Predictor(term, name, x))
    if not (found or may_be_none):
        raise PolyformulaError("There is no main effect to plot.")
    return found


def _shares(fit: Fitted) -> tuple[Floats, Floats]:
    """Of each term in each of the fit's rows, and their standard errors."""
    if isinstance(fit, AdditiveModel):
        return fit.shares(None)[0], fit.share_errors()
    found = factorised(fit, "x").by_term(NewData(fit, None), None, True)
    rows = fit.frame.complete if fit.frame.pads else slice(None)
    return found.fit.to_numpy()[rows], found.se_fit.to_numpy()[rows]


def _scatter(
    ax: "mpl.Axes",
    fit: Factorised,
    x: Floats,
    y: Floats,
    style: Style,
    labelled: int,
    levels: Sequence[str] = (),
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
