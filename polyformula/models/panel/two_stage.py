"""What these models share: least squares in one or two stages, on columns that they transform."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import Blueprint, NewRows, learn
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.scores import WithScores
from polyformula.models.protocols.uncertainty import Uncertainty, WaldTest
from polyformula.models.robust import cluster_meat
from polyformula.models.specification import Specification
from polyformula.models.tails import chisq_p, f_p
from polyformula.solver.factorisation import TOLERANCE, factorise, factorise_columns
from polyformula.solver.rows import BLOCK_ROWS, Block, Floats, Integers, Rows, weighted_squares
from polyformula.text.numbers import format_number, format_pvalues
from polyformula.values.columns import Columns
from polyformula.values.kinds import take


class _InBlocks:
    """Columns by rows, in the form that the solver passes over in blocks."""

    change = cell_map = None

    def __init__(self, columns: Floats):
        self.columns, (self.width, self.count) = columns, columns.shape

    def blocks(self, dense: bool = False, turns: Iterator[int] | None = None) -> Iterator[Block]:
        for turn in turns or itertools.count():
            if (start := turn * BLOCK_ROWS) >= self.count:
                return
            rows = slice(start, start + BLOCK_ROWS)
            yield Block(rows, self.columns[:, rows], None)


class TwoStage(WithScores):
    """`x`, `z` and `target` are what was fitted, as columns by rows and without the weights."""

    HIDES_ALIASED = HAS_NORMAL_INTERVALS = False
    GLANCE = "r.squared adj.r.squared sigma statistic p.value df df.residual nobs"
    USUAL_TEST = "Chisq"

    names: list[str] = []
    z: Floats | None = None
    absorbed = 0  # parameters that have no coefficient

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.response, self.nobs = numeric_response(frame), self.observations
        self.clusters: dict[str, dict[str, int]] = {}  # how many, by the errors' name and the way
        self.target = self.response - (0 if frame.offset is None else frame.offset)

    def part(self, terms: Terms) -> tuple[Blueprint, Floats]:
        blueprint, design = learn(replace(self.frame, terms=terms))
        blueprint = blueprint.as_written()
        return blueprint, blueprint.design(design.inputs).matrix().T

    def read_parts(self) -> None:
        """Of `y ~ regressors | instruments`."""
        self.blueprint, self.x = self.part(self.terms)
        self.names, self.columns = self.blueprint.names, np.arange(len(self.x))
        if len(self.terms.parts) > 1:
            raise PolyformulaError("Write the formula as y ~ regressors | all the instruments.")
        if self.terms.parts:
            self.z = self.part(self.terms.parts[0])[1]

    def solve(self) -> None:
        x, y, z = self.x, self.target, self.z
        if self.frame.weights is not None:
            roots = np.sqrt(self.frame.weights)
            x, y, z = x * roots, y * roots, None if z is None else z * roots
        qr = factorise(cast(Rows, _InBlocks(x)), y, None) if len(x) else None
        if qr and z is not None:
            self.instruments = factorise_columns(z, y, TOLERANCE).root.T @ z
            lengths = np.linalg.norm(x, axis=1)
            projected = (x @ self.instruments.T) @ self.instruments
            self.is_endogenous = np.linalg.norm(x - projected, axis=1) > TOLERANCE * lengths
            overlap = np.linalg.svd(self.instruments @ (qr.root.T @ x).T, compute_uv=False)
            if (found := np.count_nonzero(overlap > TOLERANCE)) < qr.rank:
                raise PolyformulaError(
                    f"There are too few instruments: they determine {found} of the {qr.rank} "
                    "coefficients. Each regressor needs one, and an exogenous one is its own."
                )
            x = projected * np.isin(range(len(x)), qr.kept)[:, None]
            qr = factorise_columns(x, y, TOLERANCE**2)
        self.root, self.kept = (qr.root, qr.kept) if qr else (np.zeros((0, 0)), np.arange(0))
        self.estimates = self.root @ qr.effects if qr else np.zeros(0)
        self.working_residuals = self.target - self.estimates @ self.x
        self._weighted = x
        self.dropped = [name for k, name in enumerate(self.names) if k not in self.kept]
        if self.HIDES_ALIASED and self.dropped:
            for name in ("x", "_weighted", "root", "estimates", "columns"):
                setattr(self, name, getattr(self, name)[self.kept])
            self.names, self.kept = [self.names[k] for k in self.kept], np.arange(len(self.kept))
            if z is not None:
                self.is_endogenous = self.is_endogenous[qr.kept]  # type: ignore[union-attr]
        if self.df_residual <= 0:
            raise PolyformulaError("The model has as many parameters as rows, so no errors.")

    @cached_property
    def fitted_array(self) -> Floats:
        return self.response - self.working_residuals

    @property
    def df_residual(self) -> int:
        return self.observations - self.rank - self.absorbed

    vcov = property(lambda self: self.covariance())

    def score_blocks(self) -> Iterator[tuple[slice, Floats]]:
        return ((x.rows, self.root.T @ x.dense) for x in _InBlocks(self._weighted).blocks())

    def with_errors(self, choice: Any) -> Self:
        """On a copy, since choosing clusters notes their numbers."""
        return WithScores.with_errors(copy.copy(self), choice)

    def by_clusters(
        self, name: str, ways: dict[str, Integers], factor: float = 1, scores: Any = None
    ) -> Uncertainty:
        """With no correction but `factor`. `scores` are a basis and residuals, if not the usual."""
        self.clusters = self.clusters | {name: {k: int(x.max()) + 1 for k, x in ways.items()}}
        basis, residuals = scores or (self.score_basis(), self.score_residuals)
        meat = cluster_meat(basis, residuals, list(ways.values()), "HC0", False)
        return self.uncertainty_from_meat(meat * factor, name)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        """lmtest and car take the residual degrees of freedom, whatever the clusters."""
        own = self.uncertainty
        parts = own.root, own.stable_root, own.scale, self.df_residual
        return Uncertainty(*parts, name=own.name, negative=own.negative)

    def linearised(self, table: Columns | None) -> tuple[Floats, Floats]:
        if table is None:
            return self.fitted_array.copy(), self.x.T
        rows, x = self.new_columns(table)
        return rows.completed(x[:, self.columns] @ self.estimates), x[:, self.columns]

    def new_columns(self, table: Columns) -> tuple[NewRows, Floats]:
        return (rows := self.blueprint.new_rows(table)), rows.design.matrix()

    def intervals(self, places: list[int], level: float) -> pd.DataFrame:
        return self.wald_intervals(places, level, np.inf if self.HAS_NORMAL_INTERVALS else None)

    def slopes_test(self) -> WaldTest | None:
        """That all the coefficients but the intercept are zero."""
        places = [k for k in self.kept if self.names[k] != "(Intercept)"]
        try:
            return self.wald(np.eye(len(self.names))[places]) if places else None
        except PolyformulaError:  # fewer clusters than coefficients
            return None

    def explained_share(self, has_intercept: bool) -> tuple[float, float]:
        """R-squared, and its adjusted form."""
        weights = self.frame.weights
        centred = self.target - has_intercept * np.average(self.target, weights=weights)
        left = self.deviance / (weighted_squares(centred, weights) or np.nan)
        return 1 - left, 1 - left * (self.observations - has_intercept) / self.df_residual

    def statistics(self) -> dict[str, Any]:
        """broom's, for `glance`."""
        known = self.measures() | {"df": self.rank, "deviance": self.deviance}
        return {name: known.get(name, np.nan) for name in self.GLANCE.split()}

    def measures(self) -> dict[str, Any]:
        """For the tables, by broom's names."""
        shares = zip(("r.squared", "adj.r.squared"), self.explained_share(self.terms.intercept))
        test = self.slopes_test()
        tests = {"statistic": test.f, "p.value": test.p, "df": test.count} if test else {}
        last = {"df.residual": self.df_residual, "nobs": self.observations}
        return dict(shares) | {"sigma": self.dispersion**0.5} | tests | last

    def table_rows(self) -> dict[str, Any]:
        counts = self.clusters.get(self.uncertainty.name, {})
        return {f"Clusters: {way}": count for way, count in counts.items()}

    def _auxiliary(self, y: Floats, x: Sequence[Floats]) -> Self:
        """Another regression on the same rows, which has the same kinds of errors."""
        other = copy.copy(self)
        for cached in ("z", "deviance", "uncertainty", "stable_root", "unscaled_errors", "eta"):
            vars(other).pop(cached, None)
        other.target, other.x, other.R_CLASS = y, np.vstack(x), ("lm",)
        other.names, other.HIDES_ALIASED = list(map(str, range(len(other.x)))), False
        other.solve()
        return other

    def diagnostics(self, errors: Any = None) -> pd.DataFrame:
        """Each first stage's F, then Wu and Hausman's test, then Sargan's."""
        if self.z is None or not (is_own := self.is_endogenous & ~self.is_aliased).any():
            raise PolyformulaError("No regressor is instrumented, so there are no diagnostics.")
        exogenous, rows = self.x[~self.is_endogenous], {}

        def last_columns(fit: TwoStage, start: int) -> tuple[float, ...]:
            test = fit.with_errors(errors).wald(np.eye(len(fit.x))[fit.kept[fit.kept >= start]])
            return test.count, fit.df_residual, test.f, test.p

        instruments = [exogenous, self.z]
        stages = {k: self._auxiliary(self.x[k], instruments) for k in np.flatnonzero(is_own)}
        for k, stage in stages.items():
            name = f" ({self.names[k]})" * (len(stages) > 1)
            rows[f"Weak instruments{name}"] = last_columns(stage, len(exogenous))
        controls = [stage.working_residuals for stage in stages.values()]
        controlled = self._auxiliary(self.target, [self.x, *controls])
        rows["Wu-Hausman"] = last_columns(controlled, len(self.x))
        extra = len(self.instruments) - self.rank
        misses = self._auxiliary(self.working_residuals, [self.z])
        sargan = self.observations * misses.explained_share(True)[0] if extra else np.nan
        rows["Sargan"] = extra, np.nan, sargan, chisq_p(sargan, extra)
        return pd.DataFrame(rows, ["df1", "df2", "statistic", "p-value"], dtype=float).T


def on_rows(frame: ModelFrame, rows: Any) -> ModelFrame:
    """The frame of the rows in a mask. As for missing values, the others count as omitted."""
    complete = np.ones(frame.count, bool) if frame.complete is None else frame.complete.copy()
    complete[complete] = rows
    return replace(
        frame,
        values=[take(value, rows) for value in frame.values],
        weights=None if frame.weights is None else frame.weights[rows],
        offset=None if frame.offset is None else frame.offset[rows],
        positions=np.flatnonzero(rows) if frame.positions is None else frame.positions[rows],
        complete=complete,
        weightless=0,
    )


def wald_words(test: WaldTest, df: float, digits: int) -> tuple[float, str, str]:
    """Chi-squared if `df` is infinite, and otherwise F: its value, its df and its p-value."""
    value, sizes = test.f, f"{test.count} and {format_number(df)}"
    (p,) = format_pvalues([f_p(value, test.count, df)], digits)
    return (test.chisq, str(test.count), p) if df == np.inf else (value, sizes, p)
