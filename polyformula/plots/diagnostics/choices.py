"""The plots by which a model is chosen: degrees, subsets, paths of penalties and components."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from polyformula.curves.degree import DegreeChoice
from polyformula.curves.regsubsets import BestSubsets
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.shrinkage.components import prediction_errors
from polyformula.models.shrinkage.cross_validation import ValidatedNet
from polyformula.models.shrinkage.glmnet import ElasticNet
from polyformula.plots import mpl
from polyformula.plots.canvas import add_legend, name_ticks, panel
from polyformula.plots.marks import draw_guides, draw_points
from polyformula.plots.results import chart
from polyformula.plots.style import BLUE, GREY, RED, read_style
from polyformula.text.numbers import significant
from polyformula.values.kinds import Floats

_WIDE_RANGE = 20  # errors that differ by more than this factor get a log axis


def plot_degrees(choice: DegreeChoice, **graphical: object) -> "mpl.Axes":
    """Each degree's error on the training rows and on the held-out ones."""
    table = choice.table
    style = read_style(graphical).defaults(col=(BLUE, RED), lty=(2, 1), lwd=2.5)
    degrees, errors = table.index.to_numpy(), table[["train_mse", "cv_mse"]].to_numpy()
    if style.log is None and 0 < _WIDE_RANGE * errors.min() < errors.max():
        style = replace(style, log="y")
    with panel(style, xlab=f"Degree in {choice.variable}", ylab="Mean squared error") as ax:
        keys = [ax.plot(degrees, errors[:, k], marker="so"[k], **style.line(k))[0] for k in (0, 1)]
        # One broken line, since a legend keeps clear of lines but not of collections.
        ends = errors[:, 1:] + np.outer(table["cv_se"], [-1, 1, np.nan])
        ax.plot(degrees.repeat(3), ends.ravel(), **replace(style, lty=1, lwd=1.5).line(1))
        keys.append(ax.axvline(choice.degree, color=GREY, linestyle=":", zorder=0))
        ax.locator_params("x", integer=True)
        names = (
            "Training",
            f"Held out ({choice.validation}) ± 1 SE",
            f"Chosen: degree {choice.degree}",
        )
        add_legend(ax, list(zip(keys, names)))
    return ax


def plot_subsets(
    fit: BestSubsets, *, scale: Literal["bic", "Cp", "adjr2", "r2"] = "bic", **graphical: object
) -> "mpl.Axes":
    """A row for each model, with the best on top, and a mark for each of its columns."""
    table = fit.summary()
    values = table.component({"Cp": "cp", "r2": "rsq"}.get(scale, scale))
    order = np.argsort(values if "r2" in scale else -values, kind="stable")
    which, count = table.which.iloc[order], len(order)
    with panel(read_style(graphical), ylab=scale) as ax:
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
    **graphical: object,
) -> "mpl.Axes":
    """Each coefficient that is ever active, along the path."""
    slopes, style = fit.path.coefficients[:, 1:], read_style(graphical)
    x, name = {
        "lambda": _penalty_axis(fit, sign_lambda),
        "norm": (np.abs(slopes).sum(axis=1), "L1 Norm"),
        "dev": (fit.path.explained, "Fraction Deviance Explained"),
    }[xvar]
    with panel(style, xlab=name, ylab="Coefficients") as ax:
        style = style.defaults(col=list(range(1, 7)))
        for place, k in enumerate(np.flatnonzero(slopes.any(axis=0))):
            ax.plot(x, slopes[:, k], **style.line(place))
            if label:
                ax.text(x[-1], slopes[-1, k], f" {k + 1}", va="center", size="x-small")
        _count_above(ax, x, fit.df)
    return ax


def plot_validation(fit: ValidatedNet, sign_lambda: float = -1, **graphical: object) -> "mpl.Axes":
    """The held-out error with one standard error each way, and the two chosen penalties."""
    (x, name), style = _penalty_axis(fit, sign_lambda), read_style(graphical)
    with panel(style, xlab=name, ylab=fit.name.iloc[0]) as ax:
        ax.errorbar(x, fit.cvm, fit.cvsd, fmt="none", color=GREY, capsize=2, lw=0.75, zorder=0)
        draw_points(ax, x, fit.cvm, style.defaults(col=RED, pch=20))
        draw_guides(ax, v=x[list(fit.places)])
        _count_above(ax, x, fit.df)
    return ax


def _penalty_axis(fit: ElasticNet, sign: float) -> tuple[Floats, str]:
    return np.copysign(1, sign) * np.log(fit.path.lambdas), f"{'-' * (sign < 0)}Log(λ)"


def _count_above(ax: "mpl.Axes", x: Floats, counts: Any) -> None:
    """The number of active coefficients, at even steps."""
    known = x[np.isfinite(x)]
    steps = np.linspace(known.min(), known.max(), 9)
    places = np.unique(np.abs(x - steps[:, None]).argmin(axis=1))
    above = ax.secondary_xaxis("top")
    above.set_xticks(x[places], list(map(str, counts[places])), size="small")
    above.spines["top"].set_visible(False)


@chart("validationplot", package="pls")
def validationplot(
    object: Fitted, val_type: Literal["RMSEP", "MSEP"] = "RMSEP", **graphical: object
) -> "mpl.Axes":
    """Plot the error of `pcr` or `plsr` against the number of components. adjCV is dashed."""
    errors, style = prediction_errors(object, val_type, (), None), read_style(graphical)
    with panel(style, xlab="number of components", ylab=val_type, main=errors.response) as ax:
        for place, row in enumerate(errors.table.to_numpy()):
            ax.plot(row, **style.defaults(col=[1, 2], lty=[1, 2]).line(place))
        ax.locator_params("x", integer=True)
    return ax
