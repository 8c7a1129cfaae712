"""A fit with absorbed effects: their values, and their share in predictions."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import combinations, identifiers
from polyformula.models.panel.absorbing import Absorber
from polyformula.models.panel.two_stage import TwoStage
from polyformula.models.protocols.fitted import Estimates
from polyformula.models.typical import columns_read
from polyformula.solver.rows import Floats, weighted_squares
from polyformula.values.coercion import as_factor, level_codes
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import Factor, Value


def crossed_factor(values: Sequence[Value]) -> Factor:
    """With the levels that occur, and codes that NumPy need not convert at each use."""
    codes, levels = combinations([as_factor(identifiers(x)) for x in values], "_")
    is_used = np.zeros(len(levels) + 1, bool)  # the last is for missing values
    is_used[codes := codes.astype(np.intp, copy=False)] = True
    if is_used[:-1].all():
        return Factor(codes, tuple(levels))
    codes = np.append(is_used[:-1].cumsum() - 1, -1)[codes]
    return Factor(codes, tuple(compress(levels, is_used.tolist())))


class WithEffects(TwoStage):
    """`groupings` has each absorbed factor by name, with its places among the variables."""

    HIDES_ALIASED = True

    groupings: dict[str, tuple[Factor, Sequence[int]]] = {}

    def absorb(self, weights: Floats | None) -> None:
        """Of the target and the columns, in place. `total` keeps the target's sum of squares."""
        self.total = weighted_squares(self.target - np.average(self.target, None, weights), weights)
        if not self.groupings:
            return
        self.absorber = Absorber([factor.codes for factor, _ in self.groupings.values()], weights)
        self.absorbed = sum(self.absorber.sizes) - len(self.groupings) + 1
        self._first_columns = self.columns
        instruments = () if self.z is None else self.z
        self._effects = self.absorber.absorb([self.target, *self.x, *instruments])

    @cached_property
    def effects(self) -> list[Floats]:
        """In each connected set, the first row's level of each later factor is the reference."""
        slopes = 1 + np.flatnonzero(np.isin(self._first_columns, self.columns))
        found = [each[0] - self.estimates @ each[slopes] for each in self._effects]
        for k, codes in enumerate(self.absorber.factors[1:], 1):
            first, own = self.absorber.groups(k)
            shifts = found[k][codes[np.unique(own[codes], return_index=True)[1]]]
            found[0], found[k] = found[0] + shifts[first], found[k] - shifts[own]
        return found

    def linearised(self, table: Columns | None) -> tuple[Floats, Floats]:
        """A level that is new, or a pair of levels that the data does not connect, gives NaN.

        Plots and slopes name no levels, and get the mean of the effects.
        """
        values, gradients = super().linearised(table)
        if table is None or not self.groupings:
            return values, gradients
        if not self._effect_columns() <= set(table.names):
            shares = zip(self.effects, self.absorber.totals)
            return values + sum(np.average(x, weights=totals) for x, totals in shares), gradients
        places = []
        for (factor, variables), effects in zip(self.groupings.values(), self.effects):
            slots: Any = [self.frame.slots[each] for each in variables]
            new = crossed_factor(self.frame.recipe.replay(slots, table)[0])
            places.append(np.append(level_codes(new.levels, factor.levels), -1)[new.codes])
            values += np.append(effects, np.nan)[places[-1]]
        for k, codes in enumerate(places[1:], 1):
            first, own = self.absorber.groups(k)
            values[first[places[0]] != own[codes]] = np.nan
        return values, gradients

    def _effect_columns(self) -> set[str]:
        variables = (k for _, each in self.groupings.values() for k in each)
        return {name for k in variables for name in columns_read(self.frame, k)}

    def predict(self, *arguments: Any, **options: Any) -> Any:
        """With effects, new rows need their levels, and there are no errors or intervals."""
        newdata = arguments[0] if arguments else options.get("newdata")
        if self.groupings and len(arguments) + len(options) > (newdata is not None):
            raise PolyformulaError("With absorbed effects, predict() takes only `newdata`.")
        names = () if newdata is None else required_columns(newdata, "newdata").names
        for name in sorted(self._effect_columns() - {*names}) if names else ():
            raise PolyformulaError(f"The new data has no column '{name}', whose effects it needs.")
        return super().predict(*arguments, **options)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        """With no variances where there are effects, whose own errors are unknown."""
        return super().estimate(table, with_variances and not self.groupings)

    def table_rows(self) -> dict[str, Any]:
        return {f"Effects: {name}": True for name in self.groupings} | super().table_rows()

    def check_effects(self) -> None:
        if not self.groupings:
            raise PolyformulaError("The model has no fixed effects.")
