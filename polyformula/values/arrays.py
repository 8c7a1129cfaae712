"""The dimensions of matrices, tables and frames."""

from dataclasses import replace
from typing import Any

import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.values.coercion import as_vector, strings_of
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list, positions_within
from polyformula.values.kinds import Array, cells, is_matrix, names_of, object_index, with_cells


def shape_of(x: Any) -> tuple[int, ...] | None:
    is_array = isinstance(x, Array) and (len(x.shape) > 1 or x.is_table)
    return x.shape if is_array or isinstance(x, pd.DataFrame) else None


def dimension_labels(dimnames: Any, shape: tuple[int, ...]) -> tuple[pd.Index | None, ...]:
    """R's list of names for each dimension, checked against their lengths."""
    items = as_list(dimnames)
    labels: list[Any] = [None] * len(shape)
    for axis, (item, size) in enumerate(zip(items, shape)):
        names = strings_of(from_python(item, "dimnames"))
        if names and len(names) != size:
            raise PolyformulaError(f"There are {len(names)} names for a dimension of {size}.")
        title = items.names[axis] if items.names else None
        labels[axis] = object_index(names, title) if names else None
    return tuple(labels)


def margin_axes(x: Any, margin: Any) -> list[int]:
    """R's numbers or names of dimensions as NumPy's axes."""
    count = len(shape_of(x) or ())
    names = [getattr(labels, "name", None) or "" for labels in getattr(x, "labels", ())]
    axes = positions_within(margin, count, names, "dimension").tolist() if count else []
    if not axes or min(axes) < 0 or len(set(axes)) < len(as_vector(margin)):
        raise PolyformulaError(
            f"The margin must be among the dimensions, of which there are {count}."
        )
    return axes


def transposed(x: Any) -> Array:
    """R's t(). A vector becomes one row."""
    vector = as_vector(x)
    shape, labels = (x.shape, x.labels) if is_matrix(x) else ((len(vector), 1), (names_of(x), None))
    held = cells(vector).reshape(shape, order="F").ravel("C")
    whole = x if isinstance(x, Array) else Array(vector, shape, labels)
    return replace(whole, data=with_cells(vector, held), shape=shape[::-1], labels=labels[::-1])
