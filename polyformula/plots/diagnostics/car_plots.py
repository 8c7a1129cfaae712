"""car's plots of one panel: `qqPlot`, `influencePlot` and `confidenceEllipse`."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import as_value, count
from polyformula.calls.caller import Caller
from polyformula.calls.effects import ADDITION, CHART, Effect
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.random.distributions import rnorm
from polyformula.inference.diagnostics.influence import (
    Influence,
    cooks_distance,
    hatvalues,
    rstudent,
)
from polyformula.inference.projection import Projection
from polyformula.models.arguments import (
    ByName,
    Covariance,
    Level,
    Picked,
    Positive,
    Values,
    places_among,
)
from polyformula.models.protocols.factorised import Factorised, FactorisedFit, least_squares
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.parametric import FitWithCoefficients
from polyformula.models.tails import critical_value
from polyformula.plots.canvas import panel
from polyformula.plots.charts.quantiles import quantile_line, scores
from polyformula.plots.diagnostics.panels import style_on_rows
from polyformula.plots.diagnostics.terms import label_count
from polyformula.plots.marks import draw_guides, draw_points, draw_straight, label_points
from polyformula.plots.results import chart
from polyformula.plots.style import BLUE, read_style
from polyformula.plots.variables import argument_name
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats, matrix_of, names_of
from polyformula.values.labels import labels_of
from polyformula.values.limits import check_size
from polyformula.values.to_python import to_python


@chart(
    "qqPlot",
    package="car",
    shows_names=True,
    effects=Effect.STARTS_PLOT | Effect.DRAWS,
    effects_with={("id", False): CHART | Effect.DRAWS},
)
def qqPlot(
    x: Factorised | Values,
    distribution: Literal["norm", "t", "chisq"] | None = None,
    *,
    df: Positive | None = None,
    envelope: float = 0.95,
    simulate: bool = True,
    reps: int = 100,
    id: bool | ByName = True,
    **graphical: object,
) -> pd.Series | np.ndarray | None:
    """A quantile plot of a sample, or of an `lm` fit's studentized residuals, with an envelope.

    It returns the numbers, from 1, of the rows that it labels. A fit's envelope is simulated, and
    takes the random numbers that R's does.

    Parameters
    ----------
    distribution, df
        By default normal for a sample, and t for a fit.
    envelope
        Its level, or False for none.
    id
        False for no labels, or {"n": 3} for other than two.
    """
    style, name = read_style(graphical, "qqPlot"), argument_name(Caller(), x, 0, "x")
    fit = least_squares(x, "x") if isinstance(x, Model) else None
    if fit:
        y, labels, rows = Influence(fit).studentized, fit.frame.labels, fit.frame.positions
        name, df = f"Studentized Residuals({name})", df or fit.df_residual - 1
    else:
        value = as_value(x, "x")
        y, labels, rows = as_floats(value), names_of(value), None
    known, law = np.flatnonzero(np.isfinite(y)), distribution or ("t" if fit else "norm")
    if len(known) < 2 or not 0 <= envelope <= 1 or (law != "norm" and not df):
        raise PolyformulaError(
            "qqPlot() needs two values, `envelope` up to 1, and `df` for t or chisq."
        )
    options = {} if law == "norm" else {"df": df}
    theory, density = (
        partial(required_function(k + law).call_from_python, **options) for k in "qd"
    )
    size, y, level = len(y), y[known], 0.95 if envelope == 1 else envelope
    across, (intercept, slope) = scores(y, theory), quantile_line(y, theory)
    grid, chances = np.sort(across), np.sort(scores(y, np.asarray))
    if fit and simulate and level:
        band = _simulated(fit, known, count(reps, "reps", 2), level)
    else:
        errors = slope / density(grid) * np.sqrt(chances * (1 - chances) / len(y))
        band = intercept + slope * grid + np.outer((-1, 1), errors) * critical_value(level, np.inf)
    far = np.argsort(-np.abs(y - y.mean()), kind="stable")[: label_count(id)]
    far = np.sort(far) if fit else far
    numbers = (known if rows is None else rows[known])[far] + 1
    names = labels_of(pd.Index(numbers) if labels is None else labels[known[far]])
    with panel(style, xlab=f"{law} quantiles", ylab=name) as ax:
        ax.fill_between(grid, *band, color=BLUE, alpha=0.15, linewidth=0, gid="band")
        look = style_on_rows(style, fit.frame, known) if fit else style.on_rows(size, known)
        draw_points(ax, across, y, look)
        draw_straight(ax, intercept, slope, color=BLUE)
        label_points(ax, across[far], y[far], names)
    if not len(far):
        return None
    return numbers if names == list(map(str, numbers)) else pd.Series(numbers, names)


def _simulated(fit: Factorised, known: np.ndarray, reps: int, level: float) -> Floats:
    """The range of each ordered residual, over responses that are drawn from the fit."""
    check_size(reps * fit.frame.count, "This envelope")
    basis = Projection.of(fit, fit.solving_weights).basis()
    errors = rnorm(reps * fit.frame.count).reshape(reps, -1) * fit.has_weight
    errors -= errors @ basis.T @ basis
    scaled = errors[:, known] / np.sqrt(Influence(fit).slack[known])
    scaled /= np.sqrt(((errors**2).sum(axis=1)[:, None] - scaled**2) / (fit.df_residual - 1))
    return np.quantile(np.sort(scaled), [(1 - level) / 2, (1 + level) / 2], axis=0)


@chart(
    "influencePlot", package="car", effects=Effect.STARTS_PLOT, effects_with={("id", False): CHART}
)
def influencePlot(
    model: FactorisedFit, scale: Positive = 10, *, id: bool | ByName = True, **graphical: object
) -> pd.DataFrame | None:
    """Studentized residuals against hat values, in circles whose areas are Cook's distances.

    It labels and returns the rows that are most extreme by any of the three.

    Parameters
    ----------
    scale
        The size of the largest circle.
    id
        False for no labels, or {"n": 3} for other than two by each measure.
    """
    measures = {"StudRes": rstudent, "Hat": hatvalues, "CookD": cooks_distance}
    table = pd.DataFrame({name: measure(model) for name, measure in measures.items()}).dropna()
    y, x, distances = values = table.to_numpy().T
    far = np.unique(np.argsort(-np.abs(values), kind="stable")[:, : label_count(id)])
    sizes = scale * np.sqrt(distances / distances.max(initial=np.finfo(float).tiny))
    style = read_style({"cex": sizes} | graphical, "influencePlot")
    with panel(style, xlab="Hat-Values", ylab="Studentized Residuals") as ax:
        draw_points(ax, x, y, style)
        ax.margins(0.1)
        ax.autoscale_view()
        ax.autoscale(False)
        draw_guides(ax, h=(-2, 0, 2), v=(2 * x.mean(), 3 * x.mean()), lty=2)
        label_points(ax, x[far], y[far], labels_of(table.index[far]))
    return table.iloc[far] if len(far) else None


@chart(
    "confidenceEllipse",
    package="car",
    effects_with={("draw", False): Effect.INVISIBLE, ("add", True): ADDITION},
)
def confidenceEllipse(
    model: FitWithCoefficients,
    which_coef: Picked = None,
    vcov_: Covariance = None,
    *,
    levels: Level = 0.95,
    fill: bool = False,
    fill_alpha: float = 0.3,
    draw: bool = True,
    add: bool = False,
    **graphical: object,
) -> pd.DataFrame:
    """Draw the joint confidence region of two coefficients, and return the points of its edge.

    By default they are the first two after the intercept. As in car, its size comes from F for
    `lm`, `glm` and their kin, and from chi-squared for other fits.
    """
    usual = [name for name in model.names if name != "(Intercept)" or len(model.names) == 2][:2]
    pair = places_among(model.names, usual if which_coef is None else which_coef, "coefficient")
    if not len(pair) == len(set(pair)) == 2 or model.is_aliased[pair].any():
        raise PolyformulaError("`which_coef` must pick two coefficients that are not aliased.")
    centre, square = model.coefficients.iloc[pair], special.chdtri(2, 1 - levels)
    if "lm" in model.R_CLASS:
        square = 2 * special.fdtri(2, model.df_residual, levels)
    covariance = model.with_errors(vcov_).covariance().loc[centre.index, centre.index].to_numpy()
    # The edge starts where the less certain coefficient is greatest.
    order = slice(None, None, 1 if covariance[0, 0] >= covariance[1, 1] else -1)
    root = np.linalg.cholesky(square * covariance[order, order])
    turns = np.linspace(0, 2 * np.pi, 52)
    x, y = (root @ [np.cos(turns), np.sin(turns)])[order] + centre.to_numpy()[:, None]
    if draw:
        style = read_style(graphical, "confidenceEllipse").defaults(col="blue", lwd=2, pch=19)
        xlab, ylab = (f"{name} coefficient" for name in centre.index)
        with panel(style, add, xlab=xlab, ylab=ylab) as ax:
            (edge,) = ax.plot(x, y, **style.line())
            ax.fill(x, y, color=edge.get_color(), alpha=fill * fill_alpha)
            draw_points(ax, centre.to_numpy()[:1], centre.to_numpy()[1:], style.defaults(cex=1.5))
    return to_python(matrix_of(np.column_stack([x, y]), ["x", "y"]))
