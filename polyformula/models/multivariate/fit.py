"""A linear model with a matrix for its response: a fit for each column, from one factorisation."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from typing import Annotated, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from polyformula.calls.function import r_method
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Data, Level, Picked, places_among
from polyformula.models.decomposition import Decomposition, numbered
from polyformula.models.multivariate.joint_tests import Statistic, compare_jointly, sequential_tests
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.model import Model, OtherFit, needs
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.specification import Specification
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.list_of import ListOf
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Empty, Name, Number
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers, model_digits
from polyformula.values.kinds import (
    Array,
    Integers,
    computed,
    matrix_of,
    numbers,
    object_index,
    with_names,
)
from polyformula.values.to_python import matrix_frame, to_python

P = ParamSpec("P")
T = TypeVar("T")


def has_several_responses(frame: ModelFrame) -> bool:
    if frame.terms.response is None:
        return False
    value = computed(frame.values[0])
    return isinstance(value, Array) and len(value.shape) == 2 and value.shape[1] > 1


def by_response(verb: Callable[P, T]) -> Callable[P, T]:
    """Let a verb of one fit give a column, or an element, for each of several responses."""

    @wraps(verb)
    def for_each(object: Any, *arguments: Any, **options: Any) -> Any:
        call: Any = verb
        if not isinstance(object, SeveralResponses):
            return call(object, *arguments, **options)
        return object.side_by_side([call(fit, *arguments, **options) for fit in object.fits])

    return for_each  # type: ignore[return-value]


class SeveralResponses(Model):
    """`responses` holds an ordinary fit of each column, by name."""

    R_CLASS: tuple[str, ...] = ("mlm", "lm")
    FITTER = "lm"
    INSTEAD = ' It has several responses: take the fit of one, as in fit.responses["name"].'
    _COMPONENTS = name_list(
        "coefficients residuals effects rank fitted_values weights? assign qr df_residual "
        "na_action? offset? contrasts? xlevels call terms model"
    )
    _EXTRAS = (*Model._EXTRAS, "responses", "predict", "confint")
    _SHARED = name_list("rank weights assign qr df_residual offset contrasts xlevels observations")

    def __init__(self, specification: Specification, frame: ModelFrame, single: type[Factorised]):
        super().__init__(specification, frame)
        matrix = computed(frame.values[0])
        self.names: Sequence[str] = matrix.names or ("",) * matrix.shape[1]
        first, *others = self._columns(numbers(matrix).T)
        self.fits = [single(*first)]
        for each in others:
            fit = copy.copy(self.fits[0])
            fit.specification, fit.frame = each
            fit.solve_again(numbers(fit.frame.values[0]))
            self.fits.append(fit)

    def _columns(self, columns: Any) -> Any:
        """A specification and a frame for each. Its call shows it by name, as R's summary does."""
        terms, frame = self.terms, self.frame
        whole, right = terms.formula.arguments
        parts = whole.arguments if isinstance(whole, Call) and whole.function == "cbind" else ()
        is_spelt = len(parts) == len(columns) and not any(self.names)
        for k, (name, column) in enumerate(zip(numbered(self.names, "Y"), columns)):
            node = parts[k] if len(parts) == len(columns) else None
            node = node or Call("[", (whole, Empty(), Number(k + 1.0)))
            name, formula = deparse(node) if is_spelt else name, Call("~", (node, right))
            own = replace(
                terms,
                formula=formula,
                response=node,
                variables=(node, *terms.variables[1:]),
                variable_labels=(name, *terms.variable_labels[1:]),
            )
            spelling = self.specification.spelling
            if isinstance(spelling["formula"], Call) and spelling["formula"].function == "~":
                shown = Call("~", (Name(name), spelling["formula"].arguments[-1]))
                spelling = spelling | {"formula": shown}
            values = [np.ascontiguousarray(column), *frame.values[1:]]
            yield (
                replace(self.specification, formula=formula, spelling=spelling),
                replace(frame, terms=own, values=values, slots=[None, *frame.slots[1:]]),
            )

    def fit(self, specification: Specification) -> Any:  # type: ignore[override]
        return self.fits[0].fit(specification)

    def __getattr__(self, name: str) -> Any:
        if name in self._SHARED:
            return getattr(self.fits[0], name)
        if name in ("residuals", "effects", "fitted_values"):
            return self.side_by_side([getattr(fit, name) for fit in self.fits])
        return super().__getattr__(name)  # type: ignore[misc]

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.side_by_side([fit.coefficients for fit in self.fits])

    @property
    def responses(self) -> dict[str, Factorised]:
        return dict(zip(numbered([fit.terms.column_names[0] for fit in self.fits]), self.fits))

    @cached_property
    def decomposition(self) -> Decomposition:
        return Decomposition.of(self.fits, self.names)

    def side_by_side(self, results: list[Any]) -> Any:
        """Numbers as a vector, and Series as a matrix."""
        names = self.names if any(self.names) else None
        if np.ndim(results[0]) > 1:
            raise PolyformulaError(f"This is a table for each response.{self.INSTEAD}")
        if not isinstance(results[0], pd.Series):
            return to_python(with_names(np.array(results), names))
        return to_python(matrix_of(np.column_stack(results), names, results[0].index))

    @r_method
    def predict(object, newdata: Data = None) -> pd.DataFrame:
        """A column for each response. For intervals, predict from one of `responses`."""
        return object.side_by_side([fit.predict(newdata) for fit in object.fits])

    def _coefficient_names(self) -> pd.Index:
        return object_index(f"{y}:{x}" for y in self.names for x in self.fits[0].names)

    def covariance(self) -> pd.DataFrame:
        first, names = self.fits[0], self._coefficient_names()
        root = np.where(first.is_aliased[:, None], np.nan, first.root)
        matrix = np.kron(self.decomposition.unexplained / first.df_residual, root @ root.T)
        return matrix_frame(matrix, names, names.view())

    @property
    def kept(self) -> Integers:
        return np.flatnonzero(np.tile(~self.fits[0].is_aliased, len(self.fits)))

    @r_method
    def confint(self, parm: Picked = None, level: Level = 0.95) -> pd.DataFrame:
        """Confidence intervals, named as in "mpg:wt"."""
        names = self._coefficient_names()
        table = pd.concat([fit.confint(None, level) for fit in self.fits]).set_axis(names)
        return table.take(places_among(list(names), parm, "coefficient"))

    @r_method
    def summary(self) -> ListOf:
        """The summary of each response."""
        parts = {name: fit.summary() for name, fit in self.responses.items()}
        return _Summaries(parts, "response", "Response ")

    @r_method
    def anova(self, *others: OtherFit, test: Statistic = "Pillai") -> AnovaTable:
        """Test the terms in sequence, or compare fits, on all responses together."""
        if others:
            return compare_jointly([self, *others], test)
        table = sequential_tests(self.decomposition, test, intercept=True)
        return AnovaTable("Analysis of Variance Table\n\n", table.row_names, table.columns)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients
        if table.empty:
            return self.call_heading() + "No coefficients\n\n"
        cells = np.reshape(
            format_numbers(table.to_numpy().ravel(), model_digits(digits)), table.shape
        )
        names = self.names if any(self.names) else [f"[,{k + 1}]" for k in range(len(self.fits))]
        listing = grid(table.index, names, cells.T.tolist(), right=False, gap=2)
        return f"{self.call_heading()}Coefficients:\n{listing}\n"

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients.set_axis(list(self.responses), axis=1)


class _Summaries(ListOf):
    @property
    def coefficients(self) -> ListOf:
        tables = {name: part.coefficients for name, part in self.parts.items()}
        return ListOf(tables, self.kind, self.prefix)


with_responses = needs((Fitted, SeveralResponses), "a fitted model")
FitsWithValues: TypeAlias = Annotated[Fitted, with_responses]
FitsWithCoefficients: TypeAlias = Annotated[
    Parametric, needs((Parametric, SeveralResponses), "a fitted model with coefficients")
]
