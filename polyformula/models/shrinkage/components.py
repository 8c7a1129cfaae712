"""`pcr` and `plsr`: regression on a few combinations of the predictors."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, Strings
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function, r_method
from polyformula.design.evaluation.scope import Scope
from polyformula.design.frame import ModelFrame, build_frame
from polyformula.errors import PolyformulaError, match_choice
from polyformula.functions.random.sampling import sample
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Values
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.fitted import Estimates, Fitted
from polyformula.models.protocols.model import needs
from polyformula.models.shrinkage.inputs import Predictors
from polyformula.models.specification import Specification, read_call
from polyformula.reports.report import ListReport, Report, name_list
from polyformula.solver.compress import triangle_of
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.layout import grid, named_vector
from polyformula.text.numbers import format_numbers, model_digits
from polyformula.text.progress import progress
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import Array, object_index
from polyformula.values.to_python import matrix_frame

_METHODS = {
    "pcr": ("Principal component", "singular value decomposition", "svdpc"),
    "plsr": ("Partial least squares", "kernel", "kernelpls"),
}


@r_function("pcr", package="pls", pairs=False, effects=Effect.DRAWS)
def pcr(
    formula: str,
    ncomp: int | None = None,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    *,
    scale: bool | None = None,
    validation: Literal["none", "CV", "LOO"] | None = None,
    segments: int | None = None,
    env: ByName = None,
) -> "ComponentModel":
    """Regress on the first principal components of the predictors.

    `coef` and `predict` take `ncomp`, and give R's arrays, which `np.ravel` makes plain. See also
    `summary`, `RMSEP` and `validationplot`.

    Parameters
    ----------
    ncomp
        The most components; by default all.
    scale
        Whether each column is first divided by its standard deviation.
    validation, segments
        "CV" holds out each of `segments` (10) random parts in turn, and "LOO" each row.

    Examples
    --------
    >>> RMSEP(pcr("mpg ~ wt + hp", data=dataset("mtcars"), scale=True, validation="LOO"), "CV")
    (Intercept)      1 comps      2 comps
          6.123        2.812        2.775
    """
    specification = read_call(
        "pcr", Caller(), formula, env, ncomp=ncomp, data=data, subset=subset, na_action=na_action,
        scale=scale, validation=validation, segments=segments,
    )  # fmt: skip
    return ComponentModel.fit(specification)


@r_function("plsr", package="pls", pairs=False, effects=Effect.DRAWS)
def plsr(
    formula: str,
    ncomp: int | None = None,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    *,
    scale: bool | None = None,
    validation: Literal["none", "CV", "LOO"] | None = None,
    segments: int | None = None,
    env: ByName = None,
) -> "ComponentModel":
    """Partial least squares: as `pcr`, with components chosen to covary with the response."""
    specification = read_call(
        "plsr", Caller(), formula, env, ncomp=ncomp, data=data, subset=subset, na_action=na_action,
        scale=scale, validation=validation, segments=segments,
    )  # fmt: skip
    return ComponentModel.fit(specification)


class _Components(NamedTuple):
    slopes: Floats  # of the scaled columns: a row for each number of components, from 0
    intercepts: Floats
    scales: Floats
    projection: Floats  # the scores are the centred, scaled columns times this
    loadings: Floats
    shares: Floats  # of the predictors' variance, for each component

    def predicted(self, x: Floats) -> Floats:
        return self.intercepts + x @ (self.slopes / self.scales).T


def _solve(x: Floats, y: Floats, count: int, is_scaled: bool, function: str) -> _Components:
    centres = x.mean(axis=0)
    scales = x.std(axis=0, ddof=1) if is_scaled else np.ones(len(centres))
    if not (scales > 1e-14 * np.abs(centres) * is_scaled).all():
        raise PolyformulaError("A column is constant in the rows fitted, so it cannot be scaled.")
    small = triangle_of(np.column_stack([(x - centres) / scales, y - y.mean()]))
    columns, target = small[:, :-1], small[:, -1]
    if function == "pcr":
        projection = np.linalg.svd(columns, full_matrices=False)[2][:count].T
    else:
        projection, rest = np.zeros((x.shape[1], count)), columns.copy()
        loadings = projection.copy()
        for k in range(count):
            direction = target @ rest
            direction /= np.linalg.norm(direction) or 1
            score = rest @ direction
            projection[:, k] = direction - projection @ (direction @ loadings)
            loadings[:, k] = score @ rest / (score @ score or 1)
            rest -= np.outer(score, loadings[:, k])
    scores = columns @ projection
    squares, total = np.square(scores).sum(axis=0), np.square(columns).sum()
    # A component beyond the rank is rounding noise, and adds nothing.
    inverses = np.divide(1, squares, 0 * squares, where=squares > 1e-24 * total)
    slopes = np.cumsum(projection * (target @ scores * inverses), axis=1).T
    slopes, loadings = np.vstack([0 * centres, slopes]), columns.T @ scores * inverses
    shares = np.square(loadings).sum(axis=0) * squares / total
    intercepts = y.mean() - slopes @ (centres / scales)
    return _Components(slopes, intercepts, scales, projection, loadings, shares)


class ComponentModel(Fitted):
    R_CLASS = ("mvr",)
    INSTEAD = " Use coef(), predict() or RMSEP()."
    _COMPONENTS = name_list(
        "coefficients loadings fitted_values residuals ncomp method validation? call terms model"
    )

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.predictors, self.response = Predictors(specification, frame), numeric_response(frame)
        get, x, y = specification.settings.get, self.predictors.matrix, self.response
        most = min(len(y) - 1, x.shape[1])
        self.ncomp: int = most if get("ncomp") is None else specification.settings["ncomp"]
        self.method = _METHODS[specification.function][2]
        if not 1 <= self.ncomp <= most:
            raise PolyformulaError(f"`ncomp` must be from 1 to {most}.")
        self.segments = self._segments()
        if self.ncomp > (most := len(y) - max(map(len, self.segments), default=0) - 1):
            if most < 1 or get("ncomp"):
                raise PolyformulaError(f"Cross-validation leaves room for {most} components.")
            self.ncomp = most
        how = self.ncomp, get("scale", False), specification.function
        self.solution = _solve(x, y, *how)
        self.errors = {"train": np.square(self.solution.predicted(x) - y[:, None]).mean(axis=0)}
        if self.segments:
            held, adjustment = np.zeros((2, self.ncomp + 1))
            for rows in progress(self.segments, "Segments"):
                found = _solve(np.delete(x, rows, 0), np.delete(y, rows), *how)
                squares = np.square(found.predicted(x) - y[:, None])
                held += squares[rows].sum(axis=0) / len(y)
                adjustment += squares.mean(axis=0) * len(rows) / len(y)
            self.errors |= {"CV": held, "adjCV": held + self.errors["train"] - adjustment}
            self.errors["adjCV"][0] = held[0] = y.var(ddof=1) * len(y) / (len(y) - 1)

    def _segments(self) -> list[Any]:
        get, count = self.specification.settings.get, self.frame.count
        if get("validation", "none") != "CV":
            return list(np.arange(count)[:, None]) if get("validation") == "LOO" else []
        if not 2 <= (parts := get("segments", 10)) <= count:
            raise PolyformulaError(f"`segments` must be from 2 to {count}.")
        order = np.asarray(sample(count)) - 1
        return [order[k::parts] for k in range(parts)]

    coefficients = property(lambda self: self.coef_method(np.arange(self.ncomp) + 1))
    fitted_values = property(lambda self: self.predict())
    residuals = property(lambda self: self.residuals_method())

    @property
    def df_residual(self) -> Any:
        raise PolyformulaError("A fit on components has no residual degrees of freedom, nor tests.")

    @property
    def loadings(self) -> pd.DataFrame:
        names = object_index([f"Comp {k + 1}" for k in range(self.ncomp)])
        return matrix_frame(self.solution.loadings.T.copy(), pd.Index(self.predictors.names), names)

    @property
    def validation(self) -> dict[str, Any] | None:
        if not self.segments:
            return None
        press = self.errors["CV"][1:, None] * self.frame.count
        labels = object_index(self.terms.column_names[:1]), _sizes(range(1, self.ncomp + 1))
        return {"method": "CV", "PRESS": matrix_frame(press, *labels), "ncomp": self.ncomp}

    def _stacked(self, values: Floats, rows: pd.Index | None, ncomp: Any) -> Array:
        """R's array of rows, responses and numbers of components."""
        sizes = np.arange(1, self.ncomp + 1) if ncomp is None else np.ravel(ncomp)
        if not np.isin(sizes, np.arange(1, self.ncomp + 1)).all():
            raise PolyformulaError(f"`ncomp` must be from 1 to {self.ncomp}.")
        labels = rows, object_index(self.terms.column_names[:1]), _sizes(sizes.astype(int))
        return Array(values[:, sizes.astype(int)].ravel("F"), (len(values), 1, len(sizes)), labels)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        return Estimates(self.solution.predicted(self.predictors.of_table(table))[:, -1])

    @r_method
    def coef_method(object, ncomp: Numbers | None = None, intercept: bool = False) -> Array:
        """As in R, those of the scaled columns."""
        values = np.vstack([object.solution.intercepts, object.solution.slopes.T])[1 - intercept :]
        names = object_index(["(Intercept)"] * intercept + object.predictors.names)
        return object._stacked(values, names, object.ncomp if ncomp is None else ncomp)

    @r_method
    def predict(object, newdata: Data | Values = None, ncomp: Numbers | None = None) -> Array:  # type: ignore[override]
        """For each number of components in `ncomp`; by default all."""
        own = object.predictors.matrix, object.frame.labels
        x, labels = own if newdata is None else object.predictors.of_new(newdata)
        return object._stacked(object.solution.predicted(x), labels, ncomp)

    def fitted_method(self) -> Array:
        return self.predict()

    def residuals_method(self, type: None = None) -> Array:
        misses = self.response[:, None] - self.solution.predicted(self.predictors.matrix)
        return self._stacked(misses, self.frame.labels, None)

    def to_frame(self) -> pd.DataFrame:
        return self.summary().to_frame()

    def validation_line(self) -> str:
        is_random = self.specification.settings.get("validation") == "CV"
        kind = "random" if is_random else "leave-one-out"
        count = len(self.segments)
        return f"Cross-validated using {count} {kind} segments.\n" * bool(count)

    @r_method
    def summary(self) -> "ComponentSummary":
        """The errors of validation, and the variance that the components explain."""
        return ComponentSummary(self)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        name, algorithm, _ = _METHODS[self.specification.function]
        return (
            f"{name} regression, fitted with the {algorithm} algorithm.\n{self.validation_line()}"
            f"Call:\npls::{''.join(deparse_lines(self.specification.call))}\n"
        )


def _sizes(counts: np.ndarray | range) -> pd.Index:
    return object_index([f"{k} comps" if k else "(Intercept)" for k in counts])


def _spaced(table: pd.DataFrame, digits: int | None) -> str:
    columns = [format_numbers(column, model_digits(digits)) for column in table.to_numpy().T]
    return grid(table.index, table.columns, columns, gap=2)


@dataclass(repr=False, eq=False)
class ComponentSummary(Report):
    fit: ComponentModel

    def to_frame(self) -> pd.DataFrame:
        """The percentages of variance explained."""
        fit, errors = self.fit, self.fit.errors["train"]
        shares = 100 * np.array([fit.solution.shares.cumsum(), 1 - errors[1:] / errors[0]])
        return pd.DataFrame(shares, ["X", fit.terms.column_names[0]], _sizes(range(1, len(errors))))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, (rows, columns) = self.fit, self.fit.predictors.matrix.shape
        text = (
            f"Data: \tX dimension: {rows} {columns} \n\tY dimension: {rows} 1\n"
            f"Fit method: {fit.method}\nNumber of components considered: {fit.ncomp}\n"
        )
        if fit.segments:
            text += f"\nVALIDATION: RMSEP\n{fit.validation_line()}{RMSEP(fit).render(digits)}\n"
        text += f"TRAINING: % variance explained\n{_spaced(self.to_frame(), digits)}"
        left_out = fit.frame.source_count - rows  # R counts those of `subset` too
        return text + f"({left_out} observations deleted due to missingness)\n" * (left_out > 0)


@dataclass(repr=False, eq=False)
class PredictionErrors(ListReport):
    """A row for each estimate of the error, and a column for each number of components."""

    R_CLASS = ("mvrVal",)
    _COMPONENTS = name_list("val type comps")

    table: pd.DataFrame
    type: str
    response: str

    comps = property(lambda self: np.arange(self.table.shape[1]))

    @property
    def val(self) -> Array:
        (height, width), values = self.table.shape, self.table.to_numpy().ravel("F")
        names = list(self.table.index), [self.response], list(self.table.columns)
        labels = tuple(map(object_index, names, ("estimate", "response", "model")))
        return Array(values, (height, 1, width), labels)

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if len(self.table) > 1:
            return _spaced(self.table, digits)
        cells = format_numbers(self.table.iloc[0], model_digits(digits))
        return named_vector(self.table.columns, cells, gap=2)


def prediction_errors(given: Fitted, type: str, estimate: Any, newdata: Data) -> PredictionErrors:
    fit = needs(ComponentModel, "a fit from pcr() or plsr()")(given, "object")
    errors, usual = dict(fit.errors), ["CV", "adjCV"] if fit.segments else ["train"]
    if newdata is not None:
        frame = build_frame(fit.terms, Scope(new := required_columns(newdata, "newdata")))
        x = fit.predictors.of_table(new)[... if frame.complete is None else frame.complete]
        misses = fit.solution.predicted(x) - numeric_response(frame)[:, None]
        errors["test"], usual = np.square(misses).mean(axis=0), ["test"]
    names = errors if estimate == ["all"] else estimate or usual
    rows = {name: errors[match_choice(name, list(errors), "estimate")] for name in names}
    squares = pd.DataFrame(rows, _sizes(range(fit.ncomp + 1))).T
    table = squares**0.5 if type == "RMSEP" else squares
    return PredictionErrors(table, type, fit.terms.column_names[0])


@r_function("MSEP", package="pls", pairs=False)
def MSEP(object: Fitted, estimate: Strings = (), newdata: Data = None) -> PredictionErrors:
    """Mean squared errors of `pcr` or `plsr`: "train", "CV", "adjCV", or "test" on `newdata`."""
    return prediction_errors(object, "MSEP", estimate, newdata)


@r_function("RMSEP", package="pls", pairs=False)
def RMSEP(object: Fitted, estimate: Strings = (), newdata: Data = None) -> PredictionErrors:
    """The square roots of `MSEP`."""
    return prediction_errors(object, "RMSEP", estimate, newdata)
