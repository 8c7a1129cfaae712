"""Whether a fit is a straight line in what a plot shows. R draws its line regardless.

The data decide: a fit to some of the points, or to new draws of them, belongs on the plot, whatever
the axes are called. A fit is refused only on evidence that the plot shows something else.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError, warn
from polyformula.models.families.links import IDENTITY
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.model import Model
from polyformula.models.typical import columns_read
from polyformula.plots import mpl
from polyformula.plots.canvas import SHOWN
from polyformula.plots.style import on_axis
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import SECONDS_A_DAY, Factor, Floats, Logical, Times


def agreed_line(fit: Model, ax: "mpl.Axes", on_logs: bool, is_strict: bool) -> tuple[float, float]:
    """The intercept and the slope. Unless `is_strict`, an objection is only a warning.

    With `on_logs`, a log axis stands for its logarithms.
    """
    terms, frame, problem = fit.terms, fit.frame, ""
    variables = [variable for term in terms.terms for variable in term]
    x = frame.values[variables[0]] if variables else None
    if (
        not isinstance(fit, LinearPredictor)
        or fit.family.functions is not IDENTITY
        or frame.offset is not None
        or len(variables) > 1
        or len(fit.names) != terms.intercept + len(variables)
        or isinstance(x, Factor if terms.intercept else Factor | Logical)
    ):
        problem = (
            f"This fit of {fit.formula[:]} is not one straight line. Draw it with plot_fit(fit)."
        )
    else:
        scales = [
            x.get_transform().transform if on_logs else np.asarray for x in (ax.yaxis, ax.xaxis)
        ]
        objections = [
            next(_objections(fit, [0, *variables], ax, scales, (y, x), names[::-1]), None)
            for x, y, names in SHOWN.get(ax) or _scatters(ax)
        ]
        if objections and all(objections):
            problem = (
                f"The fit is a straight line of {fit.formula[:]}, but {objections[0]}. Draw it "
                "with plot_fit(fit), or give abline() its two coefficients to draw it regardless."
            )
    if not isinstance(fit, LinearPredictor) or (problem and is_strict):
        raise PolyformulaError(problem)
    if problem:
        warn(problem)
    intercept, slope, *_ = [0.0] * (not terms.intercept) + [*np.nan_to_num(fit.coefficients), 0.0]
    return intercept, slope * (SECONDS_A_DAY if isinstance(x, Times) and not x.is_date else 1)


def _scatters(ax: "mpl.Axes") -> list[tuple[Floats, Floats, tuple[str, str]]]:
    """The points that matplotlib holds, where we have no record of the data."""
    held = [np.array(x.get_offsets()) for x in ax.collections if isinstance(x, mpl.PathCollection)]
    return [(xy[:, 0], xy[:, 1], (ax.get_xlabel(), ax.get_ylabel())) for xy in held]


def _objections(
    fit: Model,
    variables: list[int],
    ax: "mpl.Axes",
    scales: list[Any],
    series: tuple[Floats, Floats],
    names: tuple[str, str],
) -> Iterator[str]:
    """Each sign that one series of points is not the fit's. The response comes first."""
    shown = [scale(values) for scale, values in zip(scales, series)]
    complete = np.isfinite(shown[0] + shown[1])
    labels = [fit.terms.variable_labels[k] for k in variables]
    own = [on_axis(fit.frame.values[k]).ravel() for k in variables]
    matches = [_same(a, b[complete]) or _within(a, b[complete]) for a, b in zip(own, shown)]
    if all(matches) or not complete.any():
        return
    ranks = [[x.argsort(kind="stable") for x in (a, b[complete])] for a, b in zip(own, shown)]
    in_order, data = [np.array_equal(a, b) for a, b in ranks], fit.data
    others = {} if data is None else dict(zip(data.columns, columns_of(data)))
    for k, variable in enumerate(variables):
        if matches[k]:
            continue
        letter, plotted, read = "yx"[k], shown[k][complete], columns_read(fit.frame, variable)
        rivals = [*zip(labels, own), *read.items(), *others.items()]
        for name, values in ((name, on_axis(x)) for name, x in rivals if name != labels[k]):
            if _same(values, plotted) or _same(values, shown[k]):
                yield f"the plot's {letter} axis shows {name}"
        # The same rows in the same order are a transformation. The same y has only one x.
        if all(in_order) or (letter == "x" and matches[0] and len(own[k]) == len(plotted)):
            yield f"the plot's {letter} axis shows other values than {labels[k]}"
        view = scales[k](np.array((ax.get_ylim, ax.get_xlim)[k]()))
        reach = np.concatenate([view, plotted])
        column = re.escape(labels[k].rpartition("$")[2])
        is_named = re.search(rf"(^|[$.'\"]){column}(?!\w)", names[k])
        if not (is_named or reach.min() <= np.median(own[k]) <= reach.max()):
            yield f"{labels[k]} lies beyond the plot's {letter} axis"


def _same(first: Floats, second: Floats) -> bool:
    """Whether they are one variable, though sorted, jittered, or changed in a few rows."""
    if first.shape != second.shape:
        return False
    return (
        np.allclose(np.sort(first), np.sort(second), 1e-12, 0, equal_nan=True)
        or np.mean(first == second) >= 0.8
        or np.mean((first - second) ** 2) < 0.09 * np.var(first)
    )


def _within(first: Floats, second: Floats) -> bool:
    """Whether one is some of the rows of the other."""
    fewer, more = sorted((first, second), key=len)
    return len(fewer) < len(more) and bool(np.isin(fewer, more).all())
