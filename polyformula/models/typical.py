"""The columns of the data that a fit's predictions read, and a typical value of each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from polyformula.design.evaluation.recipe import Read
from polyformula.design.frame import ModelFrame, missing_rows
from polyformula.models.protocols.model import Model
from polyformula.values.coercion import as_factor, sort_keys
from polyformula.values.kinds import (
    Array,
    Factor,
    Integers,
    Logical,
    Times,
    Value,
    computed,
    matrix_of,
    numbers,
    take,
)


@dataclass(frozen=True, slots=True, eq=False)
class PredictorColumn:
    name: str
    value: Value  # on the rows of `fit.frame`, those of zero weight included
    is_factor: bool  # also for the numbers of `factor(cyl)`, but not those of `cut(x, 3)`
    is_offset: bool  # read by offsets alone

    def groups(self) -> tuple[Integers, Value]:
        """Each row's group (-1 if missing), and the value of each group, in order."""
        value = self.value
        codes, distinct = pd.factorize(sort_keys(value), sort=True)
        rows = np.empty(len(distinct) + 1, np.intp)
        rows[codes] = np.arange(len(codes))
        return codes, take(value, rows[:-1])

    def typical(self, counted: np.ndarray) -> Value:
        """One row: the mean, or the commonest level, over the rows that the mask picks."""
        value, present = self.value, counted & ~missing_rows(self.value)
        if self.is_factor:
            codes, distinct = self.groups()
            return take(distinct, [np.bincount(codes[present], minlength=1).argmax()])
        if isinstance(value, Array):
            return matrix_of(numbers(value)[present].mean(axis=0, keepdims=True), value.labels[1])
        if isinstance(value, Times):
            return replace(value, values=value.values[present].mean(axis=0, keepdims=True))
        return np.asarray(value)[present].mean(keepdims=True)


def predictor_columns(fit: Model) -> dict[str, PredictorColumn]:
    """What `newdata` must hold, by name, in the order of the formula."""
    frame, terms = fit.frame, fit.frame.terms
    offsets = terms.all_offsets(len(frame.slots))
    columns: dict[str, PredictorColumn] = {}
    for variable in [*sorted({variable for term in terms.terms for variable in term}), *offsets]:
        made = None if variable in offsets else frame.values[variable]
        for name, value in columns_read(frame, variable).items():
            column = PredictorColumn(name, value, _acts_as_factor(value, made), made is None)
            if name not in columns or (column.is_factor and not column.is_offset):
                columns[name] = column
    return columns


def columns_read(frame: ModelFrame, variable: int) -> dict[str, Value]:
    """The columns from which one of the frame's variables was computed, on the frame's rows."""
    slot, rows = frame.slots[variable], frame.positions
    steps = frame.recipe.needed([] if slot is None else [slot]).values()
    return {
        step.name: computed(step.fitted_on if rows is None else take(step.fitted_on, rows))
        for step in steps
        if isinstance(step, Read) and len(step.fitted_on) == frame.source_count
    }


def term_columns(frame: ModelFrame) -> list[set[str]]:
    """The columns that each term reads."""
    reads = [columns_read(frame, k) for k in range(len(frame.terms.variables))]
    return [{name for k in term for name in reads[k]} for term in frame.terms.terms]


def _acts_as_factor(column: Value, made: Value | None) -> bool:
    """Numbers do if a factor was made from them that has one of them to a level."""
    if isinstance(column, Factor | Logical):
        return True
    if not isinstance(made, Factor | Logical) or isinstance(column, Array):
        return False
    factor = as_factor(made)
    values = column.values if isinstance(column, Times) else np.asarray(column)
    by_level = np.zeros(len(factor.levels), values.dtype)
    by_level[factor.codes] = values
    return bool((by_level[factor.codes] == values).all())
