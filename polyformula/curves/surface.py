"""A fit as a function of its predictors, with the derivatives and standard errors of that.

Everything is computed from rows of the stable design, so raw powers of calendar years lose no
digits. Derivatives are five-point differences at a ladder of steps, each point taking the step at
which they have settled. That serves polynomials, splines and any other smooth term alike.
"""

import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from polyformula.curves.expansion import Monomial, PlainPowers
from polyformula.errors import PolyformulaError, quietly, suggestion
from polyformula.models.families.links import IDENTITY
from polyformula.models.grid import Points, count_of, each_with_each, rows_of
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.tails import critical_value
from polyformula.models.typical import predictor_columns, term_columns
from polyformula.syntax.tree import variable_names
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import SECONDS_A_DAY, Array, Floats, Times, Value, numbers, take
from polyformula.values.labels import rows_from_one
from polyformula.values.limits import check_size
from polyformula.values.to_python import to_python

LinkOrResponse: TypeAlias = Literal["link", "response"]

_STEPS = 2.0 ** -np.arange(6, 39, 4)  # of the range
_OFFSETS = np.arange(-2.0, 3.0)
_STENCILS = {1: np.array([1, -8, 0, 8, -1]) / 12, 2: np.array([-1, 16, -30, 16, -1]) / 12}
_MAX_CELLS = 2**21


class Derivative(NamedTuple):
    values: Floats
    gradients: Floats  # by the coefficients, a row a point
    noise: Floats  # how far off the values may be


class Surface:
    def __init__(self, fit: Parametric, type: str):
        self.fit, self.columns, self.counted = fit, predictor_columns(fit), fit.has_weight
        self.link = fit.family.functions if type == "response" else IDENTITY
        self.is_linear = isinstance(fit, LinearPredictor) and self.link is IDENTITY
        self.numeric = [
            name
            for name, column in self.columns.items()
            if not (column.is_factor or column.is_offset or isinstance(column.value, Array))
        ]

    @cached_property
    def polynomial(self) -> tuple[PlainPowers, list[Monomial]] | None:
        """The highest monomials of the design's columns, if the fit is linear in a design."""
        if not isinstance(self.fit, LinearPredictor):
            return None
        expansion, terms = PlainPowers(self.fit), self.fit.terms
        parts = [*terms.terms, *((k,) for k in terms.offsets)]
        return expansion, [monomial for term in parts for monomial in expansion.term(term)]

    def symbols_of(self, name: str) -> list[int]:
        nodes = self.polynomial[0].nodes if self.polynomial else []
        return [k for k, node in enumerate(nodes) if name in variable_names(node)]

    def degree_in(self, symbol: int) -> int:
        monomials = self.polynomial[1] if self.polynomial else []
        return max((dict(monomial).get(symbol, 0) for monomial in monomials), default=0)

    def variable(self, wanted: str | None, given: Mapping[str, Any]) -> str:
        """The one named, or else the first of those in `given`, the curved and all numeric ones."""
        if not self.numeric:
            raise PolyformulaError("The model has no numeric predictor, so it has no slope.")
        if wanted is not None and wanted not in self.numeric:
            listed = ", ".join(self.numeric)
            raise PolyformulaError(
                f"`variable` must be a numeric predictor ({listed}), not {wanted!r}."
            )
        names = [name for name in self.numeric if name in given] or self.numeric
        return wanted or max(names, key=self._is_curved)

    def partners(self, names: list[str]) -> list[str]:
        """The other predictors on which the slopes in these depend."""
        frame, found = self.fit.frame, set(self.columns)
        if self.is_linear:
            terms = term_columns(frame)
            found = set().union(*(term for term in terms if not term.isdisjoint(names)))
        return [name for name in self.columns if name in found and name not in names]

    def given(self, at: object) -> Points:
        """A frame's rows, or every combination of a dict's values."""
        points: Points = {}
        table = required_columns(at, "at")
        for name in table.names:
            if name in self.columns:
                column: Any = {name: table.column(name)}
                if name in self.numeric and isinstance(column[name], Array):
                    raise PolyformulaError(f"`at` must give a vector for '{name}', not a matrix.")
                points = each_with_each(points, column) if table.rows is None else points | column
            elif table.rows is None:
                hint = suggestion(name, self.columns)
                raise PolyformulaError(f"`at` has '{name}', which is no predictor.{hint}")
        if not points or not count_of(points):
            raise PolyformulaError(f"`at` has no values of {', '.join(self.columns)}.")
        return points

    def groups(self, names: list[str], given: Points) -> tuple[Points, Floats]:
        """The combinations in the data of the factors that interact, and each row's combination."""
        factors = [x for x in self.partners(names) if self.columns[x].is_factor and x not in given]
        cells = np.zeros(self.fit.frame.count, np.intp)
        if not factors:
            return {}, self.counted - 1.0
        for name in factors:
            codes, levels = self.columns[name].groups()
            cells = pd.factorize(cells * (len(levels) + 1) + codes + 1, sort=True)[0]
        rows = np.flatnonzero(self.counted)
        _, first, inverse = np.unique(cells[rows], return_index=True, return_inverse=True)
        cells[:], cells[rows] = -1, inverse
        return {name: take(self.columns[name].value, rows[first]) for name in factors}, cells

    def completed(self, points: Points) -> Points:
        """With the other predictors at typical values."""
        others = {k: c.typical(self.counted) for k, c in self.columns.items() if k not in points}
        return each_with_each(points, others)

    def data(self, name: str, rows: Any = None) -> Floats:
        values = numbers(self.columns[name].value)[self.counted if rows is None else rows]
        return values[np.isfinite(values)]

    def value(self, name: str, x: Floats) -> Value:
        """Numbers as values of a predictor, which may be dates."""
        like = self.columns[name].value
        if isinstance(like, Times):
            return Times(x * (SECONDS_A_DAY if like.is_date else 1), like.zone)
        return x

    def evaluate(self, points: Points) -> Floats:
        """A row a point: the fitted value, and then its gradient by the coefficients."""
        with quietly():
            eta, gradients = self.fit.linearised(Columns(points))
        rows = np.column_stack([self.link.inverse(eta), gradients * self.link.slope(eta)[:, None]])
        rows[np.isnan(eta)] = np.nan
        return rows

    def derivative(self, points: Points, name: str, order: int = 1) -> Derivative:
        """NaN where the curve jumps, or where a rank-deficient fit does not determine it."""
        data, count = self.data(name), count_of(points)
        check_size(count * len(self.fit.names), "The slopes of this grid")
        span = np.ptp(data) or abs(data[0]) or 1.0
        size = max(1, _MAX_CELLS // (len(_STEPS) * len(_OFFSETS) * (len(self.fit.names) + 1)))
        batches = (rows_of(points, slice(start, start + size)) for start in range(0, count, size))
        parts = [self._differences(batch, name, order, data[0], span) for batch in batches]
        rows, noise = map(np.concatenate, zip(*parts))
        is_open = self.fit.undetermined(rows[:, 1:] * span**order)
        is_rough = ~(noise <= 1e-3 * (np.abs(rows[:, 0]) + self._height / span**order))
        rows[is_open | is_rough] = np.nan
        return Derivative(rows[:, 0], rows[:, 1:], noise)

    @cached_property
    def on_link(self) -> "Surface":
        """On the scale of the link, which has the same turning points."""
        return self if self.link is IDENTITY else Surface(self.fit, "link")

    def direction(self, points: Points) -> Floats:
        """1 where the response rises with the link, and -1 where it falls."""
        return np.sign(self.link.slope(self.on_link.evaluate(points)[:, 0]))

    def interval(self, estimates: Floats, gradients: Floats, level: float) -> dict[str, Floats]:
        errors = self.fit.standard_errors(gradients)
        half = critical_value(level, self.fit.df_of(lambda: np.nan_to_num(gradients))) * errors
        return {"std_error": errors, "conf_low": estimates - half, "conf_high": estimates + half}

    def _is_curved(self, name: str) -> bool:
        symbols = self.symbols_of(name)
        splines = self.polynomial[0].splines if self.polynomial else ()
        return len(symbols) > 1 or any(self.degree_in(k) > 1 or k in splines for k in symbols)

    @cached_property
    def _height(self) -> float:
        fitted = self.link.inverse(self.fit.eta)
        return float(np.ptp(fitted) + 1e-6 * np.abs(fitted).max())

    def _differences(
        self, points: Points, name: str, order: int, inside: float, span: float
    ) -> tuple[Floats, Floats]:
        x = numbers(points[name])
        each = np.arange(len(x))
        # Powers of two, so that x + step is seldom rounded.
        steps = 2 ** np.floor(np.log2(np.fmax(span, np.abs(x - inside))))[:, None] * _STEPS
        moved = x[:, None, None] + steps[:, :, None] * _OFFSETS
        around = rows_of(points, each.repeat(moved[0].size))
        rows = self.evaluate(around | {name: self.value(name, moved.ravel())})
        rows = rows.reshape(*moved.shape, -1)
        sizes = np.abs(rows[..., 0]).max(axis=2) + self._height
        found = _STENCILS[order] @ (rows - rows[:, :, 2:3]) / steps[:, :, None] ** order
        rounding = 4 * sys.float_info.epsilon * sizes / steps**order
        noise = np.abs(np.diff(found[..., 0])) + rounding[:, 1:]
        noise[np.isnan(noise) | (steps[:, 1:] < np.spacing(np.abs(x))[:, None])] = np.inf
        best = noise.argmin(axis=1)
        return found[each, best + 1], noise[each, best]


def beside_predictors(
    points: Points, first: list[str], results: dict[str, Any], last: list[str]
) -> pd.DataFrame:
    """Results between predictors. A predictor that has a result's name gets an underscore."""

    def shown(names: list[str]) -> dict[str, Any]:
        vectors = [name for name in names if not isinstance(points[name], Array)]
        return {name + "_" * (name in results): to_python(points[name]) for name in vectors}

    columns = shown(first) | results | shown([name for name in last if name not in first])
    return pd.DataFrame(columns, rows_from_one(count_of(points)))
