"""The model frame: a formula's variables, on the rows that the fit uses.

As in R, variables are evaluated on all rows, and only then does `subset` pick and NA drop.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.stray_cells import check_not_stray
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.recipe import Read, Recipe, call_at
from polyformula.design.evaluation.scope import Scope
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError
from polyformula.syntax.tree import Node, variable_names
from polyformula.syntax.underline import error_at
from polyformula.values.columns import LazyColumns
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import (
    Array,
    Basis,
    Factor,
    Floats,
    Integers,
    Logical,
    Powers,
    Value,
    computed,
    kind_of,
    names_of,
    numbers,
    take,
    without_names,
)
from polyformula.values.labels import rows_from_one
from polyformula.values.storage import series_around
from polyformula.values.to_python import new_frame, to_python


@dataclass(eq=False)
class ModelFrame:
    terms: Terms
    values: list[Value]  # one a variable of the terms
    weights: Floats | None
    offset: Floats | None  # the sum of all offsets
    recipe: Recipe
    slots: list[int | None]  # each variable's step, then the offset argument's if there is one
    source_labels: pd.Index | None
    source_count: int
    chosen: Integers | None = None  # the rows that `subset` picked
    complete: Any = None  # a mask over those, if some had missing values
    positions: Integers | None = None  # the rows that remain; None for all the data's, in order
    pads: bool = False  # na_exclude
    weightless: int = 0  # rows of zero weight

    @property
    def count(self) -> int:
        return self.source_count if self.positions is None else len(self.positions)

    @property
    def omitted(self) -> int:
        return 0 if self.complete is None else len(self.complete) - self.count

    @cached_property
    def labels(self) -> pd.Index:
        return self.labels_at(self.positions)

    def labels_at(self, places: Integers | None) -> pd.Index:
        labels = row_labels(self.source_labels, self.source_count)
        return labels if places is None else labels.take(places)

    def by_row(
        self, values: Floats, columns: list[str] | pd.Index | None = None, pad: bool = True
    ) -> Any:
        """A copy of the values as a labelled Series or DataFrame, with NaN for excluded rows."""
        if pad and self.pads and self.complete is not None:
            labels = self.labels_at(self.chosen)
            result = np.full((len(labels), *values.shape[1:]), np.nan)
            result[self.complete] = values
        else:
            labels, result = self.labels.view(), values.copy()
        if result.ndim == 1:
            return series_around(result, labels)
        return pd.DataFrame(result, labels, columns, copy=False)

    def to_frame(self) -> pd.DataFrame:
        """The variables by their labels; a matrix gets a column for each of its own."""
        columns = dict(zip(self.terms.column_names, map(computed, self.values)))
        if self.weights is not None:
            columns["(weights)"] = self.weights
        frame = to_python(new_frame(columns, columns.values(), self.labels.view())).copy()
        if self.terms.response is not None and not isinstance(computed(self.values[0]), Array):
            frame.attrs["response"] = self.terms.column_names[0]
        return frame


def row_labels(labels: pd.Index | None, count: int) -> pd.Index:
    """A view, since naming an index would otherwise name the user's own."""
    return labels.view() if labels is not None and len(labels) == count else rows_from_one(count)


def build_frame(
    terms: Terms,
    scope: Scope,
    subset: object = None,
    weights: Node | Value | None = None,
    offset: Node | Value | None = None,
    na_action: str = "na.omit",
) -> ModelFrame:
    """Evaluate the variables. `subset`, `weights` and `offset` are expressions or values."""
    wanted: Sequence[Any] = terms.variables
    places: Sequence[Node | str] = terms.variables
    names: Sequence[Any] = terms.variable_labels
    if (table := scope.data) is not None:
        if isinstance(table, LazyColumns):
            nodes = (x for x in (*wanted, subset, weights, offset) if isinstance(x, Node))
            table.expect(name for node in nodes for name in variable_names(node))
        if table.rows == 0:
            raise PolyformulaError("The data is empty: it has no rows.")
    if subset is not None:
        scope.check_labels(names_of(subset), "subset")
    for argument, given in (("offset", offset), ("weights", weights)):
        if given is not None:
            scope.check_labels(names_of(given), argument)
            wanted, places, names = (*wanted, given), (*places, argument), (*names, argument)
    evaluator = Evaluator(scope)
    values: list[Value] = []
    slots: list[int | None] = []
    is_suspect = False
    for given in wanted:
        value, slot = evaluator.vector(given) if isinstance(given, Node) else (given, None)
        values.append(value := evaluator.converter.variable(value))
        slots.append(slot)
        is_suspect = is_suspect or not is_clean(value)  # while it is in the processor's cache
    if weights is not None:
        slots.pop()

    count = len(values[0]) if values else getattr(scope.data, "rows", None) or 0
    for name, place, value in zip(names, places, values):
        if len(value) != count:
            raise _error(
                place,
                f"The variables differ in length: {name} has {len(value)} value(s), but "
                f"{names[0]} has {count}.",
            )
    frame = ModelFrame(terms, values, None, None, evaluator.recipe, slots, scope.labels, count)
    undecided = None
    if subset is not None:
        picker = (
            evaluator.vector(subset).value if isinstance(subset, Node) else without_names(subset)
        )
        frame.chosen = frame.positions = subset_rows(picker, row_labels(scope.labels, count))
        values = _take_all(values, frame.chosen)
        if isinstance(picker, Logical):  # an NA picks its row, which then counts as missing
            undecided = np.isnan(np.broadcast_to(picker.values, count)[frame.chosen])
    _check_stray_cells(frame, values)

    if is_suspect or undecided is not None:
        values = _drop_missing(frame, values, names, na_action, undecided)
    if not frame.count:
        raise PolyformulaError("There are no rows to fit: the data or `subset` is empty.")
    if is_suspect:
        _check_finite(frame, values, names, places)

    if weights is not None:
        frame.weights = _checked_weights(_plain_numbers(values.pop(), "weights", "weights"))
        frame.weightless = frame.count - int(np.count_nonzero(frame.weights > 0))
    if terms.offsets or offset is not None:
        offsets = terms.all_offsets(len(values))
        frame.offset = sum(_plain_numbers(values[k], names[k], places[k]) for k in offsets)  # type: ignore[assignment]
    frame.values = values[: len(terms.variables)]
    return frame


def float_arrays(value: Value) -> tuple[Floats, ...]:
    if isinstance(value, np.ndarray):
        return (value,)
    if isinstance(value, (Powers, Basis)):
        return value.inputs
    return () if isinstance(value, Factor) else (numbers(value),)


def missing_rows(value: Value) -> Any:
    if isinstance(value, Factor):
        return value.codes < 0
    masks = [np.isnan(x) if x.ndim == 1 else np.isnan(x).any(axis=1) for x in float_arrays(value)]
    return masks[0] if len(masks) == 1 else np.any(masks, axis=0)


def _error(place: Node | str, message: str) -> PolyformulaError:
    return PolyformulaError(message) if isinstance(place, str) else error_at(place, message)


def is_clean(value: Value) -> bool:
    """A quick proof that nothing is missing or infinite: either would spoil a sum."""
    if isinstance(value, Factor):
        return not len(value) or value.codes[value.codes.argmin()] >= 0
    for x in float_arrays(value):
        if not math.isfinite(np.vdot(x, x) if x.size < 1000 else np.einsum("i->", x.ravel("K"))):
            return False
    return True


def _take_all(values: list[Value], rows: np.ndarray) -> list[Value]:
    """Take rows, so that variables that shared a vector, like x and x^2, still do."""
    taken: dict[int, Any] = {}

    def once(x: Any) -> Any:
        if id(x) not in taken:
            taken[id(x)] = take(x, rows)
        return taken[id(x)]

    return [
        replace(value, inputs=tuple(map(once, value.inputs)))
        if isinstance(value, Powers | Basis)
        else once(value)
        for value in values
    ]


def subset_rows(picker: Any, labels: pd.Index) -> Integers:
    count = len(labels)
    if isinstance(picker, pd.Index):
        if not picker.isin(labels).all():
            raise PolyformulaError("`subset` is an index with labels that the data does not have.")
        if labels[labels.isin(picker)].has_duplicates:
            raise PolyformulaError(
                "`subset` is an index, but the data repeats some of its labels, so they do not say "
                "which rows are meant. Pass the mask itself, as in subset=d.x > 0."
            )
        return labels.get_indexer_for(picker)
    if isinstance(picker, Factor) and not picker.is_text:
        raise PolyformulaError("`subset` is a factor. Compare it, as in subset=\"g == 'a'\".")
    if isinstance(picker, Logical):
        if len(picker) not in (1, count):
            raise PolyformulaError(f"`subset` has {len(picker)} values for {count} rows.")
        return np.flatnonzero(np.broadcast_to(picker.values, count))
    if missing_rows(picker).any():
        raise PolyformulaError("`subset` has a missing value among its row numbers or labels.")
    if isinstance(picker, np.ndarray) and (picker == 0).any():
        raise PolyformulaError(
            "`subset` has a 0 among its row numbers, which count from 1. For a 0/1 column, "
            "compare it, as in x == 1."
        )
    try:
        if isinstance(picker, np.ndarray) and picker.min(initial=0) < -count:
            picker = np.abs(picker)  # R would ignore it
        return positions_within(picker, count, labels, "row")
    except PolyformulaError as error:
        raise PolyformulaError(f"`subset` does not pick rows. {error}") from None


def _check_stray_cells(frame: ModelFrame, values: list[Value]) -> None:
    """Only a column of text, used as it is, can have become a factor by accident."""
    for variable, slot in enumerate(frame.slots):
        if isinstance(value := values[variable], Factor) and value.is_text and slot is not None:
            step = frame.recipe.steps[slot]
            if isinstance(step, Read) and variable in frame.terms.used:
                details = (
                    step.name,
                    value.levels,
                    value.codes,
                    lambda: frame.labels_at(frame.chosen),
                )
                call_at(step.node, check_not_stray, *details)


def _drop_missing(
    frame: ModelFrame, values: list[Value], names: Any, na_action: str, undecided: Any
) -> list[Value]:
    missing = np.zeros(frame.count, bool) if undecided is None else undecided
    for name, mask in zip(("`subset`", *names), chain([False], map(missing_rows, values))):
        missing |= mask
        if len(missing) and missing.all():
            raise PolyformulaError(
                f"There are no rows to fit: {name} is missing in all that remain."
            )
        if na_action == "na.fail" and missing.any():
            label = frame.labels_at(frame.chosen)[missing.argmax()]
            raise PolyformulaError(
                f"{name} is missing in row {label}, and `na_action` allows no missing values."
            )
    if not missing.any():
        return values
    frame.complete, frame.pads = ~missing, na_action == "na.exclude"
    remaining = np.flatnonzero(frame.complete)
    frame.positions = remaining if frame.chosen is None else frame.chosen[remaining]
    return _take_all(values, remaining)


def _check_finite(frame: ModelFrame, values: list[Value], names: Any, places: Any) -> None:
    for k in sorted({*frame.terms.used, *range(len(frame.terms.variables), len(values))}):
        for x in float_arrays(values[k]):
            infinite = np.isinf(x)
            if infinite.any():
                label = frame.labels[np.argwhere(infinite)[0, 0]]
                raise _error(
                    places[k],
                    f"{names[k]} is infinite in row {label}. Drop such rows with `subset`, or use "
                    "another transformation.",
                )


def _plain_numbers(value: Value, name: Any, place: Node | str) -> Floats:
    array = None if isinstance(value, Factor) else numbers(value)
    if array is None or array.size != len(array):
        raise _error(place, f"{name} must be one number a row, but it is {kind_of(value)}.")
    return array.ravel()


def _checked_weights(weights: Floats) -> Floats:
    if weights[weights.argmin()] < 0:
        raise PolyformulaError("Negative weights are not allowed.")
    if weights[weights.argmax()] == 0:
        raise PolyformulaError("There are no rows to fit: all the weights are zero.")
    return weights
