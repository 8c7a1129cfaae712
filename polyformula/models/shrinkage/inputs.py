"""Fits that take a formula and its data, or else a matrix `x` and a vector `y`."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.calls.caller import Caller
from polyformula.design.frame import ModelFrame, row_labels
from polyformula.design.matrix.blueprint import Blueprint, learn
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import ByName
from polyformula.models.specification import Specification, specify
from polyformula.solver.rows import Floats
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import Array, Factor, computed, is_matrix, numbers
from polyformula.values.labels import checked_labels


def specify_either(
    function: str, caller: Caller, x: object, y: object, env: ByName, /, **arguments: Any
) -> Specification:
    """After a formula, `y` is the data. After a matrix, it is the response."""
    named = {name: (value, None) for name, value in arguments.items()}
    if isinstance(x, str):
        if y is not None and arguments["data"] is not None:
            raise PolyformulaError(f"{function}() was given its data twice.")
        return specify(function, caller, x, named | ({} if y is None else {"data": (y, 1)}), env)
    if y is None or arguments["data"] is not None:
        raise PolyformulaError(f"{function}() takes `x` and `y`, or a formula and `data`.")
    checked_labels(y, "y", checked_labels(x, "x", None))
    given = {"x": (x, 0), "y": (y, 1)} | named
    found = specify(function, caller, "y ~ 1", given, env)
    found.scope.captured["y"] = found.scope.adopt(as_value(y, "y"), "y")
    del found.spelling["formula"]
    found.settings |= {"x": _matrix(x, "x"), "y": None, "na_action": "na.fail"}
    return found


def _matrix(given: object, name: str) -> Array:
    value = computed(as_value(given, name))
    if not is_matrix(value) or isinstance(value.data, Factor):
        raise PolyformulaError(
            f"`{name}` must be a matrix of numbers. To code factors, use a formula or "
            "model_matrix()."
        )
    return Array(numbers(value.data).copy(), value.shape, value.labels)


class Predictors:
    """A fit's columns without an intercept, and how to make them for new rows."""

    def __init__(self, specification: Specification, frame: ModelFrame):
        given: Array | None = specification.settings.get("x")
        self.blueprint: Blueprint | None = None
        if frame.offset is not None:
            raise PolyformulaError(f"{specification.function}() takes no offset.")
        if given is None:
            blueprint, design = learn(frame)
            self.blueprint, self._skipped = blueprint.as_written(), int(frame.terms.intercept)
            self.matrix = self.blueprint.design(design.inputs).matrix()[:, self._skipped :]
            self.names, self.is_named = blueprint.names[self._skipped :], True
        else:
            if len(given) != frame.source_count:
                raise PolyformulaError(f"`x` has {len(given)} rows, and `y` {frame.source_count}.")
            self.matrix, self.is_named = numbers(given), given.names is not None
            self.names = list(given.names or (f"V{k + 1}" for k in range(given.shape[1])))
            if not np.isfinite(self.matrix).all():
                name = self.names[np.isfinite(self.matrix).all(axis=0).argmin()]
                raise PolyformulaError(f"`x` has missing or infinite values, in {name}.")
        if not self.names:
            raise PolyformulaError(f"{specification.function}() needs at least one predictor.")

    def of_table(self, table: Columns | None) -> Floats:
        if table is None:
            return self.matrix
        if self.blueprint is None:
            raise PolyformulaError("The fit was made from a matrix, so new rows must be one too.")
        rows = self.blueprint.new_rows(table)
        matrix = rows.design.matrix()[:, self._skipped :]
        return matrix if rows.missing is None else np.where(rows.missing[:, None], np.nan, matrix)

    def of_new(self, given: object) -> tuple[Floats, pd.Index | None]:
        """The columns of a frame or a matrix, and the labels of its rows."""
        is_bare = isinstance(given, np.ndarray | Array | list | pd.Series)
        if self.blueprint and not is_bare and getattr(given, "attrs", {}).get("class") != "matrix":
            table = required_columns(given, "newdata")
            matrix = self.of_table(table)
            return matrix, row_labels(table.labels, len(matrix))
        value = computed(as_value(given, "newx"))
        if not is_matrix(value) and len(value) == len(self.names):
            return numbers(value)[None], None
        value = _matrix(value, "newx")
        if value.shape[1] != len(self.names):
            raise PolyformulaError(f"The new rows need {len(self.names)} columns, as the fit had.")
        names = list(value.names or self.names)
        if self.is_named and names != self.names and set(names) & set(self.names):
            place = next(k for k, name in enumerate(names) if name != self.names[k])
            raise PolyformulaError(
                f"Column {place + 1} of the new rows is {names[place]}, where the fit had "
                f"{self.names[place]}. Give the same columns in the same order."
            )
        return numbers(value), value.labels[0]
