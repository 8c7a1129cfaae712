"""The plots by which a model is chosen: subsets, paths of penalties, components and smooths."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from polyformula.calls.effects import CHART
from polyformula.calls.function import r_function
from polyformula.curves.regsubsets import BestSubsets
from polyformula.errors import PolyformulaError
from polyformula.models.additive.gam import AdditiveModel
from polyformula.models.arguments import Picked, places_among
from polyformula.models.protocols.factorised import factorised
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.prediction import NewData
from polyformula.models.shrinkage.components import prediction_errors
from polyformula.models.shrinkage.cross_validation import ValidatedNet
from polyformula.models.shrinkage.glmnet import ElasticNet
from polyformula.models.typical import PredictorColumn, columns_read
from polyformula.plots.canvas import (
    GivenAxes,
    drawn,
    finish,
    name_ticks,
    panel,
    panels,
    value_names,
)
from polyformula.plots.marks import CROWD, draw_points
from polyformula.plots.results import invisible
from polyformula.plots.style import GREY, RED, Style, on_axis, read_style
from polyformula.text.numbers import significant
from polyformula.values.kinds import Factor, Floats, Logical, computed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_subsets(
    fit: BestSubsets,
    *,
    scale: Literal["bic", "Cp", "adjr2", "r2"] = "bic",
    ax: GivenAxes = None,
    **graphical: Any,
) -> "Axes":
    """A row for each model, with the best on top, and a mark for each of its columns."""
    table = fit.summary()
    values = table.component({"Cp": "cp", "r2": "rsq"}.get(scale, scale))
    order = np.argsort(values if "r2" in scale else -values, kind="stable")
    which, count = table.which.iloc[order], len(order)
    with panel(ax, read_style(graphical, "plot").defaults(ylab=scale)) as ax:
        shades = np.where(which, np.arange(count)[:, None], np.nan)
        edges = (np.arange(size + 1) + 0.5 for size in which.shape[::-1])
        ax.pcolormesh(*edges, shades, cmap="Greys", vmin=-count / 3, vmax=count)
        name_ticks(ax, list(which.columns))
        name_ticks(ax, [significant(x, 3) for x in values[order]], letter="y")
        ax.tick_params("x", labelrotation=90)
    return ax


def plot_path(
    fit: ElasticNet,
    xvar: Literal["lambda", "norm", "dev"] = "lambda",
    label: bool = False,
    sign_lambda: float = -1,
    *,
    ax: GivenAxes = None,
    **graphical: Any,
) -> "Axes":
    """Each coefficient that is ever active, along the path."""
    slopes, style = fit.path.coefficients[:, 1:], read_style(graphical, "plot")
    x, name = {
        "lambda": _penalty_axis(fit, sign_lambda),
        "norm": (np.abs(slopes).sum(axis=1), "L1 Norm"),
        "dev": (fit.path.explained, "Fraction Deviance Explained"),
    }[xvar]
    with panel(ax, style.defaults(xlab=name, ylab="Coefficients")) as ax:
        style = style.defaults(col=list(range(1, 7)))
        for place, k in enumerate(np.flatnonzero(slopes.any(axis=0))):
            ax.plot(x, slopes[:, k], **style.line(place))
            if label:
                ax.text(x[-1], slopes[-1, k], f" {k + 1}", va="center", size="x-small")
        _count_above(ax, x, fit.df)
    return ax


def plot_validation(
    fit: ValidatedNet, sign_lambda: float = -1, *, ax: GivenAxes = None, **graphical: Any
) -> "Axes":
    """The held-out error with one standard error each way, and the two chosen penalties."""
    (x, name), style = _penalty_axis(fit, sign_lambda), read_style(graphical, "plot")
    with panel(ax, style.defaults(xlab=name, ylab=fit.name.iloc[0])) as ax:
        ax.errorbar(
            x, fit.cvm, fit.cvsd, fmt="none", color=GREY, capsize=2, linewidth=0.75, zorder=0
        )
        draw_points(ax, x, fit.cvm, style.defaults(col=RED, pch=20))
        for place in fit.places:
            ax.axvline(x[place], color="black", linestyle=":", linewidth=1)
        _count_above(ax, x, fit.df)
    return ax


def _penalty_axis(fit: ElasticNet, sign: float) -> tuple[Floats, str]:
    return np.copysign(1, sign) * np.log(fit.path.lambdas), f"{'-' * (sign < 0)}Log(λ)"


def _count_above(ax: Any, x: Floats, counts: Any) -> None:
    """The number of active coefficients, at even steps."""
    known = x[np.isfinite(x)]
    steps = np.linspace(known.min(), known.max(), 9)
    places = np.unique(np.abs(x - steps[:, None]).argmin(axis=1))
    above = ax.secondary_xaxis("top")
    above.set_xticks(x[places], list(map(str, counts[places])), size="small")
    above.spines["top"].set_visible(False)


@r_function("validationplot", package="pls", effects=CHART)
def validationplot(
    object: Fitted,
    val_type: Literal["RMSEP", "MSEP"] = "RMSEP",
    *,
    ax: GivenAxes = None,
    **graphical: Any,
) -> "Axes":
    """Plot the error of `pcr` or `plsr` against the number of components. adjCV is dashed."""
    errors, style = prediction_errors(object, val_type, (), None), read_style(graphical, "plot")
    style = style.defaults(xlab="number of components", ylab=val_type, main=errors.response)
    with panel(ax, style) as ax:
        for place, (name, row) in enumerate(errors.table.iterrows()):
            ax.plot(
                row.to_numpy(), label=name, **style.defaults(col=[1, 2], lty=[1, 2]).line(place)
            )
        ax.locator_params("x", integer=True)
    return invisible(ax)


@r_function("plot.Gam", package="gam", effects=CHART)
def plot_Gam(
    x: Fitted,
    residuals: bool = False,
    rugplot: bool = True,
    se: bool = False,
    *,
    terms: Picked = None,
    ax: GivenAxes = None,
    **graphical: Any,
) -> "Axes | Figure":
    """Plot each term of a `gam`, `lm` or `glm`. `se` adds lines at two standard errors.

    A term of two numeric columns gets a contour plot.
    """
    if isinstance(x, AdditiveModel):
        shares, errors = x.shares(None)[0], x.share_errors()
    else:
        found = factorised(x, "x").by_term(NewData(x, None), None, True)
        rows = x.frame.complete if x.frame.pads else slice(None)
        shares, errors = found.fit.to_numpy()[rows], found.se_fit.to_numpy()[rows]
    style, labels = read_style(graphical, "plot"), x.terms.labels
    chosen = [k for k in places_among(labels, terms, "term") if len(x.terms.terms[k]) == 1]
    if not chosen:
        raise PolyformulaError("There is no main effect to plot.")
    with panels(len(chosen), ax, style) as axes:
        for each, term in zip(axes, chosen):
            (variable,), label, share = x.terms.terms[term], labels[term], shares[:, term]
            value, read = computed(x.frame.values[variable]), columns_read(x.frame, variable)
            names, columns = list(read), list(read.values())
            if is_factor := isinstance(value, Factor | Logical):
                codes, levels = PredictorColumn("", value, True, False).groups()
                names, columns, label = [label], [codes + 1.0], f"partial for {label}"
                name_ticks(each, value_names(levels))
            if len(names) == 2:
                across, up = map(on_axis, columns)
                each.clabel(each.tricontour(across, up, share, colors="black"))
                finish(each, style.defaults(xlab=names[0], ylab=names[1], main=label))
                continue
            if len(names) != 1:
                raise PolyformulaError(f"{label} is not made of one or two columns.")
            at, rows = np.unique(across := on_axis(columns[0]), return_index=True)
            if residuals:
                draw_points(each, across, share + x.working_residuals, Style().defaults(col=GREY))
            if is_factor:
                at, rows = np.add.outer(at, [-0.35, 0.35, np.nan]).ravel(), rows.repeat(3)
            elif rugplot:
                marks = at[:: 1 + len(at) // CROWD]
                each.plot(marks, 0 * marks + 0.02, "k|", transform=each.get_xaxis_transform())
            for side in (0, -2, 2)[: 1 + 2 * se]:
                look = {**style.line(0), "linestyle": "--"} if side else style.line(0)
                each.plot(at, share[rows] + side * errors[rows, term], **look)
            finish(each, style.defaults(xlab=names[0], ylab=label))
    return invisible(drawn(axes))
