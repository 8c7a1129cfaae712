"""leaps' `regsubsets`: the best columns of a design, for each number of them."""

from string import ascii_lowercase
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.inference.selection.searches import backward_order, best_subsets, forward_order
from polyformula.models.arguments import ByName, ByRow, Data, Picked, Steps, Values, places_among
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.fitted import Estimates, Fitted
from polyformula.models.shrinkage.inputs import Predictors, specify_either
from polyformula.models.specification import Specification
from polyformula.reports.report import ListReport, name_list
from polyformula.reports.source import Source, wrapped
from polyformula.solver.factorisation import TOLERANCE, factorise_columns
from polyformula.solver.rows import Floats, Integers
from polyformula.syntax.tree import Call
from polyformula.values.coercion import text_vector
from polyformula.values.columns import Columns
from polyformula.values.kinds import Array, List, object_index
from polyformula.values.printing import printed
from polyformula.values.storage import series_around
from polyformula.values.to_python import matrix_frame, to_python

_QUICK_UP_TO, _EXHAUSTIVE_UP_TO = 50, 62


@r_function("regsubsets", package="leaps", pairs=False)
def regsubsets(
    x: str | Values,
    y: Values | Data = None,
    weights: ByRow = None,
    nbest: Steps | None = None,
    nvmax: Steps | None = None,
    force_in: Picked = None,
    force_out: Picked = None,
    intercept: bool | None = None,
    method: Literal["exhaustive", "backward", "forward"] | None = None,
    really_big: bool | None = None,
    *,
    data: Data = None,
    env: ByName = None,
) -> "BestSubsets":
    """The best model of each size. Each dummy of a factor counts alone; see also `all_subsets`.

    `summary` has their `rss`, `rsq`, `adjr2`, `cp` and `bic`. `coef` and `predict` take `id`, the
    number of a model. `plot_fit` draws the one with the least BIC.

    Parameters
    ----------
    x, y
        A formula and its data; or a matrix and the response.
    nbest, nvmax
        How many models of each size (1), and the largest size (8).
    force_in, force_out
        Columns, by name or by number from 1.
    method, really_big
        An exhaustive search takes up to 50 columns, or 62 if `really_big`. Only "forward" takes
        columns that depend on others, or more columns than rows.

    Examples
    --------
    >>> best = regsubsets("mpg ~ .", data=dataset("mtcars"))
    >>> list(coef(best, summary(best).bic.argmin() + 1).index)
    ['(Intercept)', 'wt', 'qsec', 'am']
    """
    arguments: dict[str, object] = {
        "data": data,
        "weights": weights,
        "nbest": nbest,
        "nvmax": nvmax,
    }
    arguments |= {"force_in": force_in, "force_out": force_out, "intercept": intercept}
    arguments |= {"method": method, "really_big": really_big}
    specification = specify_either("regsubsets", caller := Caller(), x, y, env, **arguments)
    fit = BestSubsets.fit(specification)
    if isinstance(x, str):  # R shows this call as it was written
        named = [k for k in caller.keywords() or arguments if arguments.get(k) is not None]
        order = [k for k in specification.spelling if k not in named] + named
        keywords = tuple(k.replace("_", ".") if k in named else None for k in order)
        parts = tuple(specification.spelling[k] for k in order)
        fit.written = Call("regsubsets.formula", parts, keywords)
    return fit


class BestSubsets(Fitted):
    R_CLASS = ("regsubsets",)
    INSTEAD = " Fit the chosen columns with lm()."
    _COMPONENTS = name_list("np nbest xnames method intercept nullrss nn call")

    written: Call | None = None

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.predictors, self.response = Predictors(specification, frame), numeric_response(frame)
        get, x, names = specification.settings.get, self.predictors.matrix, self.predictors.names
        if not self.predictors.is_named:
            usual = ascii_lowercase if len(names) <= 26 else range(1, len(names) + 1)
            names = list(map(str, usual[: len(names)]))
        self.intercept = get("intercept", frame.terms.intercept)
        self.method, self.nbest = get("method", "exhaustive"), int(get("nbest", 1))
        self.xnames, first = ["(Intercept)"] * self.intercept + names, int(self.intercept)
        self.forced_in, self.forced_out = (
            [first + k for k in places_among(names, get(key, []), "column")]
            for key in ("force_in", "force_out")
        )
        self.fixed = [*range(first), *sorted(self.forced_in)]
        free = [k for k in range(len(self.xnames)) if k not in (*self.fixed, *self.forced_out)]
        if self.predictors.blueprint and not frame.terms.intercept:
            departs_from_r("With no intercept in the formula, R drops the first predictor.")
        if self.forced_out:
            departs_from_r("R's variance for Cp takes in the columns that are forced out.")
        if not free or {*self.forced_in} & {*self.forced_out}:
            raise PolyformulaError("`force_in` and `force_out` overlap, or leave no choice.")
        self.order = self.fixed + free
        roots = np.ones(len(x)) if frame.weights is None else np.sqrt(frame.weights)
        rows, y = np.vstack([np.ones((first, len(x))), x.T])[self.order], self.response * roots
        self.qr = qr = factorise_columns(rows * roots, y, TOLERANCE)
        self.sserr = float(np.square(y - (qr.root @ qr.effects) @ rows * roots).sum())
        self.nullrss = self.sserr + float(qr.effects[first:] @ qr.effects[first:])
        start = len(self.fixed)
        self.largest = min(int(get("nvmax", 8)), len(self.order) - first)
        found = self._search(start, self.largest + first - start)
        self.subsets = [[*range(start), *sorted(start + k for k in each)] for each in found]
        self.models = [qr.submodel(columns) for columns in self.subsets]

    def _search(self, start: int, most: int) -> list[list[int]]:
        qr, width = self.qr, len(self.order) - start
        columns, effects = qr.columns[start:, start:], qr.effects[start:]
        aliased = [self.xnames[k] for place, k in enumerate(self.order) if place not in qr.kept]
        if aliased and (self.method != "forward" or start and qr.kept[start - 1] >= start):
            raise PolyformulaError(
                f"In {self.frame.count} rows, column {aliased[0]} depends on those before it. "
                'Leave it out, or use method="forward".'
            )
        if most < 1 or (self.nbest > 1 and self.method != "exhaustive"):
            raise PolyformulaError(
                "`nvmax` must exceed `force_in`, and `nbest` needs an exhaustive search."
            )
        if aliased:
            departs_from_r("R reorders the columns that depend on others, and miscounts `nvmax`.")
        if self.method == "exhaustive":
            is_big = self.specification.settings.get("really_big")
            if width > (limit := _EXHAUSTIVE_UP_TO if is_big else _QUICK_UP_TO):
                raise PolyformulaError(
                    f"An exhaustive search takes up to {limit} columns, and there are {width}. Use "
                    'method="forward", or glmnet().'
                )
            return best_subsets(columns, effects, most, self.nbest)
        if self.method == "forward":
            order = forward_order(columns, effects, most, qr.norms[start:])
        else:
            order = backward_order(columns, effects)[:most]
        return [order[: k + 1] for k in range(len(order))]

    np = property(lambda self: len(self.xnames))
    nn = property(lambda self: self.frame.count)
    call = property(lambda self: self.written and Source.of(self.written))
    df_residual = property(lambda self: self.frame.count - self.qr.rank)

    def _coefficients(self, id: float) -> tuple[Integers, Floats]:
        """The places of a model's columns, with any forced ones first, and their coefficients."""
        if id not in range(1, len(self.models) + 1):
            raise PolyformulaError(f"`id` must be from 1 to {len(self.models)}.")
        model, places = self.models[int(id) - 1], np.take(self.order, self.subsets[int(id) - 1])
        return places, model.inverse @ model.effects

    @r_method
    def coef_method(object, id: Numbers) -> Any:
        """Of the model with this number; a list of them for several numbers."""
        found = [
            series_around(slopes, object_index(object.xnames[k] for k in places))
            for places, slopes in map(object._coefficients, id)
        ]
        return found[0] if len(found) == 1 else List(found)

    def _predicted(self, x: Floats, id: float | None) -> Floats:
        places, slopes = self._coefficients(self.summary().bic.argmin() + 1 if id is None else id)
        return np.column_stack([np.ones((len(x), int(self.intercept))), x])[:, places] @ slopes

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        return Estimates(self._predicted(self.predictors.of_table(table), None))

    @r_method
    def predict(object, newdata: Data | Values, id: float) -> pd.Series:  # type: ignore[override]
        """By the model with this number."""
        x, labels = object.predictors.of_new(newdata)
        return pd.Series(object._predicted(x, id), labels)

    @r_method
    def summary(self) -> "SubsetsSummary":
        """Which columns each model has, and how well it fits."""
        return SubsetsSummary(self)

    def to_frame(self) -> pd.DataFrame:
        return self.summary().to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        shown = (self.order + sorted(self.forced_out))[self.intercept :]
        if shown != sorted(shown):
            departs_from_r("R prints the wrong names beside the columns that are forced.")
        flags = np.array([np.isin(shown, self.forced_in), np.isin(shown, self.forced_out)])
        names = object_index([self.xnames[k] for k in shown]), pd.Index(["Forced in", "Forced out"])
        return (
            "Subset selection object\n"
            + (f"Call: {wrapped(self.written)}\n" if self.written else "")
            + f"{len(shown)} Variables {' (and intercept)' * self.intercept}\n"
            + printed(matrix_frame(flags, *names).iloc[1 - self.intercept :])  # R skips a first row
            + f"{self.nbest} subsets of each size up to {self.largest}\n"
            + f"Selection Algorithm: {self.method}\n"
        )


class SubsetsSummary(ListReport):
    R_CLASS = ("summary.regsubsets",)
    _COMPONENTS = name_list("which rsq rss adjr2 cp bic outmat obj")

    def __init__(self, fit: BestSubsets):
        self.obj, count, first = fit, fit.frame.count, int(fit.intercept)
        self._ranks = ranks = np.array(list(map(len, fit.subsets)))
        self.rss = fit.sserr + np.array([model.unexplained for model in fit.models])
        left = self.rss / fit.nullrss
        self.rsq, self.adjr2 = 1 - left, 1 - left * (count - first) / (count - ranks)
        variance = fit.sserr / fit.df_residual if fit.df_residual else np.nan
        self.cp = self.rss / variance - count + 2 * ranks
        self.bic = count * np.log(left) + ranks * np.log(count)

    @property
    def which(self) -> pd.DataFrame:
        fit = self.obj
        shown = fit.order + sorted(fit.forced_out)
        flags = np.array([np.isin(range(len(shown)), each) for each in fit.subsets]).T
        sizes = object_index([str(rank - fit.intercept) for rank in self._ranks])
        return matrix_frame(flags, sizes, object_index([fit.xnames[k] for k in shown]))

    @property
    def outmat(self) -> pd.DataFrame:
        which = self.which.iloc[:, int(self.obj.intercept) :]
        places = 1 + np.arange(len(which)) - self._ranks.searchsorted(self._ranks)
        rows = object_index([f"{size}  ( {k} )" for size, k in zip(which.index, places)])
        marks = text_vector(which.to_numpy(int).ravel("F"), [" ", "*"])
        return to_python(Array(marks, which.shape, (rows, which.columns)))

    def to_frame(self) -> pd.DataFrame:
        return self.which.assign(**{name: getattr(self, name) for name in self._COMPONENTS[1:6]})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.obj.render() + printed(self.outmat)
