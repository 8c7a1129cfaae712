"""R's rules for element-by-element work: short vectors repeat, and the result keeps names."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError, doubt
from polyformula.values.coercion import as_vector, combined
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import (
    VALUE_TYPES,
    Array,
    Logical,
    Vector,
    cells,
    kind_of,
    take,
    with_cells,
)
from polyformula.values.labels import has_automatic_rows
from polyformula.values.to_python import new_frame, to_python


def recycled(*arrays: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """One-dimensional arrays, repeated as far as NumPy needs to broadcast them as R would."""
    sizes = set(map(len, arrays)) - {1}
    if len(sizes) <= 1:
        return arrays
    size = max(sizes) if 0 not in sizes else 0
    return tuple(array if len(array) == 1 else filled(array, size) for array in arrays)


def filled(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The array repeated to this length."""
    if len(array) == size or not size:
        return array[:size]
    if not len(array):
        raise PolyformulaError(f"The lengths differ: there are no values to recycle to {size}.")
    if size % len(array):
        doubt(f"The lengths differ: {len(array)} values do not recycle evenly to {size}.")
    return np.tile(array, -(-size // len(array)))[:size]


def stretched(vector: Vector, size: int) -> Any:
    """A vector of any kind repeated to this length."""
    return vector if len(vector) == size else with_cells(vector, filled(cells(vector), size))


def in_columns(vector: Vector, rows: int, columns: int) -> list[Vector]:
    """A vector repeated to fill these columns, down each in turn."""
    whole = stretched(vector, rows * columns)
    return [take(whole, slice(k * rows, (k + 1) * rows)) for k in range(columns)]


def shaped(result: Vector, *arguments: object) -> Vector | Array:
    """The result with the dimensions or names of the first argument that has them to give."""
    arrays = [x for x in arguments if isinstance(x, Array)]
    if not arrays:
        return result
    grids = _check_shapes(arrays)
    fitting = [x for x in grids or arrays if len(x.data) == len(result)]
    if not fitting:
        return result
    best = max(fitting, key=lambda x: (len(x.shape), any(k is not None for k in x.labels)))
    is_table = any(x.is_table for x in fitting)
    if best.shape == (0,) and (is_table or best is not arguments[0] and type(result) is np.ndarray):
        return result
    kept = {k: entry for x in fitting[::-1] for k, entry in (x.attributes or {}).items()}
    if isinstance(result, Logical):
        return Array(result, best.shape, best.labels)
    return Array(result, best.shape, best.labels, is_table, kept or None)


def _check_shapes(arguments: Iterable[object]) -> list[Array]:
    grids = [x for x in arguments if isinstance(x, Array) and len(x.shape) > 1 and len(x.data) != 1]
    if grids and len({x.shape for x in grids}) > 1:
        sizes = " and ".join(" by ".join(map(str, x.shape)) for x in grids)
        raise PolyformulaError(f"The matrices have different shapes: {sizes}.")
    return grids


def elementwise(operation: Callable[..., Any], *arguments: Any) -> Any:
    """An operation on vectors, applied so that names, dimensions and data frames stay."""
    frames = [x for x in arguments if isinstance(x, pd.DataFrame)]
    if not frames:
        _check_shapes(arguments)
        return shaped(operation(*map(_atomic, arguments)), *arguments)
    arguments = tuple(to_python(x) if isinstance(x, pd.DataFrame) else x for x in arguments)  # flat
    frame, *frames = [x for x in arguments if isinstance(x, pd.DataFrame)]
    if any(other.shape != frame.shape for other in frames):
        raise PolyformulaError("The data frames have different shapes.")
    results = [operation(*parts) for parts in zip(*(_by_column(x, frame) for x in arguments))]
    if not all(isinstance(result, Logical) for result in results):
        return new_frame(frame.columns, results, frame.index)
    rows = None if has_automatic_rows(frame) else frame.index
    return Array(combined(results), frame.shape, (rows, frame.columns))


def _atomic(value: object) -> Vector:
    if not isinstance(value, VALUE_TYPES) and value is not None:
        raise PolyformulaError(f"A vector is needed here, but this is {kind_of(value)}.")
    return as_vector(value)


def _by_column(value: object, frame: pd.DataFrame) -> list[Vector]:
    if isinstance(value, pd.DataFrame):
        return columns_of(value)
    vector, (rows, columns) = _atomic(value), frame.shape
    if len(vector) in (1, rows):
        return [vector] * columns
    return in_columns(vector, rows, columns)
