"""Grids of points at which to ask a fit for values, and averages over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from polyformula.design.evaluation.recipe import Read
from polyformula.design.matrix.rows import Design
from polyformula.errors import PolyformulaError, match_choice, suggestion, warn
from polyformula.models.arguments import number_array
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.typical import (
    PredictorColumn,
    columns_read,
    predictor_columns,
    term_columns,
)
from polyformula.values.coercion import comparable, sort_keys, strings_of
from polyformula.values.columns import Columns
from polyformula.values.from_python import value_of
from polyformula.values.kinds import (
    Array,
    Factor,
    Floats,
    Integers,
    Value,
    is_matrix,
    matrix_of,
    numbers,
    take,
    without_names,
)
from polyformula.values.limits import check_size

Points: TypeAlias = dict[str, Value]  # a column a predictor
MAX_POINTS = 1_000_000
_WEIGHTS = ("equal", "proportional", "outer", "cells", "flat")


def count_of(points: Points) -> int:
    return max(map(len, points.values()), default=1)


def rows_of(points: Points, rows: Any) -> Points:
    return {name: take(value, rows) for name, value in points.items()}


def each_with_each(slow: Points, fast: Points) -> Points:
    """Each point of one with each of the other."""
    check_size(count_of(slow) * count_of(fast), "The grid", MAX_POINTS, "points")
    outer, inner = np.indices((count_of(slow), count_of(fast))).reshape(2, -1)
    return rows_of(slow, outer) | rows_of(fast, inner)


@dataclass(frozen=True, eq=False)
class Grid:
    """Combinations of some variables' values. The first variable varies fastest."""

    points: Points
    counts: Floats  # the weight of the data in each point's cell
    nests: Mapping[str, list[str]]  # for a nested factor, those within which it lies
    # The order of a variable's values, where nesting hides it. Elsewhere they count as they come.
    orders: Mapping[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.counts)

    def rows(self, places: Any) -> "Grid":
        return replace(self, points=rows_of(self.points, places), counts=self.counts[places])

    def checked(self, names: Iterable[str]) -> list[str]:
        for name in (names := list(names)):
            if name not in self.points:
                hint = (
                    suggestion(str(name), self.points) or f" There are: {', '.join(self.points)}."
                )
                raise PolyformulaError(f"The means have no variable '{name}'.{hint}")
        return names

    def groups(self, names: Iterable[str]) -> Integers:
        """Each point's group by these variables, numbered so that the first varies fastest."""
        found = np.zeros(len(self), np.int64)
        for name in reversed(list(names)):
            if not isinstance(value := self.points[name], Array):
                known = self.orders.get(name, np.empty(0))
                codes = pd.factorize(np.concatenate([known, sort_keys(value)]))[0][len(known) :]
                found = pd.factorize(found * (codes.max() + 1) + codes, sort=True)[0]
        return found

    def varying(self, besides: Iterable[str]) -> list[str]:
        """The other variables with several values: nested ones first, and their nests last."""
        names = [x for x in self.points if x not in besides and self.groups([x]).any()]
        outer = {name for each in self.nests.values() for name in each}
        return sorted(names, key=lambda name: (name not in self.nests, name in outer))

    def averaged(self, names: list[str], weights: Any = "equal") -> tuple["Grid", Any]:
        """The grid of these variables, and a sparse matrix of each point's share in its means."""
        own, others = self.groups(names), [x for x in self.points if x not in names]
        shares = self.shares(others, weights)
        totals = np.bincount(own, shares)
        shares = shares / np.where(totals > 0, totals, np.nan)[own]
        used = np.flatnonzero(shares != 0)
        matrix = sparse.csr_array((shares[used], (own[used], used)), (len(totals), len(self)))
        points = rows_of({x: self.points[x] for x in names}, np.unique(own, return_index=True)[1])
        nests = {name: outer for name, outer in self.nests.items() if name in names}
        return Grid(points, np.bincount(own, self.counts), nests, self.orders), matrix

    def shares(self, over: list[str], weights: object = "equal") -> Floats:
        """Each point's weight in an average over these variables, up to a constant."""

        def totals(names: list[str], values: Any) -> Floats:
            groups = self.groups(names)
            return np.bincount(groups, values)[groups]

        if not isinstance(weights, str):
            given, groups = number_array(weights, "weights").ravel(), self.groups(over)
            if len(given) != groups.max() + 1 or not ((given >= 0).all() and given.any()):
                raise PolyformulaError(
                    f"`weights` needs {groups.max() + 1} number(s) from 0 up: one for each "
                    "combination that is averaged over."
                )
            return given[groups]
        kind, shares = match_choice(weights, _WEIGHTS, "weights"), np.ones(len(self))
        if not self.varying(self.points.keys() - over):
            return shares
        if kind in ("cells", "flat"):
            return self.counts if kind == "cells" else shares * (self.counts > 0)
        for name in (nested := [name for name in over if name in self.nests]):
            # A nested factor is averaged first, so that a nest of many counts as one of few.
            values = None if kind == "equal" else self.counts
            shares *= totals([name, *self.nests[name]], values) / totals(self.nests[name], values)
        plain = [name for name in over if name not in nested]
        for names in {"proportional": [plain], "outer": [[x] for x in plain]}.get(kind, []):
            shares *= totals(names, self.counts)
        return shares


def reference_grid(fit: LinearPredictor, at: Mapping[str, Any], reduce: Any = True) -> Grid:
    """Every level of each factor with every other's, at the mean of each covariate.

    `reduce` may be a function to take the place of the mean, or False for all distinct values.
    """
    frame, reads = fit.frame, [columns_read(fit.frame, k) for k in range(len(fit.frame.values))]
    columns = {x: y for x, y in predictor_columns(fit).items() if any(x in each for each in reads)}
    for name in _lone_columns(fit) & columns.keys():
        columns[name] = replace(columns[name], value=numbers(columns[name].value).ravel())
    for name in at.keys() - columns.keys():
        if name in predictor_columns(fit):
            warn(
                f"As in R, `at` does not reach the fit's `offset=`, so '{name}' is not used. Give "
                "emmeans() its own `offset`."
            )
            continue
        hint = suggestion(str(name), columns)
        raise PolyformulaError(f"`at` has '{name}', which is no predictor.{hint}")
    cut = {x for k in fit.blueprint.codings if type(frame.values[k]) is Factor for x in reads[k]}
    points: Points = {}
    codes: dict[str, Integers] = {}  # the level of each row of the data, by factor
    places: dict[str, Integers] = {}  # the levels that the grid has
    for name, column in columns.items():
        is_kept = reduce is False and not isinstance(column.value, Array)
        if column.is_factor or is_kept or name in cut or _has_two_values(column.value):
            own, levels = column.groups()
            picked = _places(levels, at[name], column) if name in at else np.arange(len(levels))
            if picked is not None:
                codes[name], places[name] = own, picked
                points = each_with_each({name: take(levels, picked)}, points)
                continue
        points = each_with_each({name: _covariate_values(column, at, reduce)}, points)
    points = {name: points[name] for name in columns}
    grid = Grid(points, np.ones(count_of(points)), _nests(fit, columns, codes))
    of_points = {name: picked[grid.groups([name])] for name, picked in places.items()}

    def counts(names: list[str], weights: Floats | None = None) -> Floats:
        cells = np.zeros(frame.count + len(grid), np.int64)
        for name in names:
            both = np.concatenate([codes[name], of_points[name]])
            cells = pd.factorize(cells * (both.max() + 2) + both)[0]
        return np.bincount(cells[: frame.count], weights, cells.max() + 1)[cells[frame.count :]]

    exists = np.ones(len(grid), bool)
    for name, outer in grid.nests.items():
        exists &= counts([name, *outer]) > 0
    if not exists.any():
        raise PolyformulaError("`at` pairs nested factors in a way that the data does not.")
    orders = {name: pd.unique(sort_keys(points[name])) for name in codes if grid.nests}
    return replace(grid, counts=counts(list(codes), fit.case_weights), orders=orders).rows(exists)


def design_at(fit: LinearPredictor, points: Points) -> tuple[Design, Floats]:
    """The points' design, and their offsets. An `offset=` counts by its mean."""
    frame, count = fit.frame, count_of(points)
    check_size(count * fit.design.width, "The reference grid")
    blueprint = replace(fit.blueprint, slots=frame.slots[: len(fit.terms.variables)])
    lone = _lone_columns(fit) & points.keys()
    points = points | {x: matrix_of(numbers(points[x]).reshape(-1, 1)) for x in lone}
    rows = blueprint.new_rows(Columns(points or {"": np.zeros(1)}))
    offsets = rows.completed(np.zeros(count))
    if len(frame.slots) > len(blueprint.slots):
        written = sum(numbers(frame.values[k]).ravel() for k in fit.terms.offsets)
        offsets += np.mean(frame.offset - written)  # type: ignore[operator]
    return rows.design, offsets


def _lone_columns(fit: LinearPredictor) -> set[str]:
    """The matrices of one column, as `scale` makes. A grid holds them as vectors."""
    reads = (step for step in fit.frame.recipe.steps if isinstance(step, Read))
    return {x.name for x in reads if is_matrix(x.fitted_on) and x.fitted_on.shape[1] == 1}


def _covariate_values(column: PredictorColumn, at: Mapping[str, Any], reduce: object) -> Value:
    if column.name in at:
        values = without_names(value_of(at[column.name], column.name))
    elif callable(reduce) and isinstance(column.value, np.ndarray):
        values = np.unique(number_array(reduce(column.value.copy()), "cov_reduce"))
    else:
        return column.typical(np.ones(len(column.value), bool))
    if not len(values) or isinstance(values, Array) or not np.isfinite(sort_keys(values)).all():
        raise PolyformulaError(f"The grid needs one or more finite values of '{column.name}'.")
    return take(values, np.sort(np.unique(sort_keys(values), return_index=True)[1]))


def _has_two_values(value: Value) -> bool:
    """emmeans takes such a number for a factor, as it would a 0/1 code."""
    return isinstance(value, np.ndarray) and bool(np.isin(value, (value.min(), value.max())).all())


def _places(levels: Value, given: object, column: PredictorColumn) -> Integers | None:
    """Of the given values among the levels; None if a covariate is given others."""
    known, wanted = comparable(levels, without_names(value_of(given, column.name)))  # type: ignore[arg-type]
    places = pd.Index(known).get_indexer(pd.unique(wanted))
    if len(places) and places.min() >= 0:
        return places
    if column.is_factor:
        listed = ", ".join(strings_of(levels)[:12])
        raise PolyformulaError(f"`at` must give '{column.name}' some of its levels: {listed}.")
    return None


def _nests(
    fit: LinearPredictor, columns: dict[str, PredictorColumn], codes: dict[str, Integers]
) -> dict[str, list[str]]:
    """One factor is nested in another if its level tells the other's, or it has no term without."""
    terms = term_columns(fit.frame)
    factors = [name for name in codes if columns[name].is_factor]

    def lies_within(inner: str, outer: str) -> bool:
        told = np.zeros(codes[inner].max() + 1, np.intp)
        told[codes[inner]] = codes[outer]
        is_told = (told[codes[inner]] == codes[outer]).all()
        return bool(is_told) or all(outer in term for term in terms if inner in term)

    pairs = [(x, y) for x in factors for y in factors if x != y and lies_within(x, y)]
    nests: dict[str, list[str]] = {}
    for inner, outer in pairs:
        if (outer, inner) not in pairs:
            nests.setdefault(inner, []).append(outer)
    return nests
