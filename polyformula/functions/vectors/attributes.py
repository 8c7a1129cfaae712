"""A value's length, names and dimensions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    Numbers,
    ObjectLike,
    Strings,
    VectorLike,
    as_object,
    as_value,
)
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.vectors.conversions import as_strings
from polyformula.values.arrays import dimension_labels, shape_of
from polyformula.values.coercion import as_vector, is_integer, strings_of, text_of, without_class
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list, has_all_components, length_of
from polyformula.values.integers import Integer
from polyformula.values.kinds import (
    NA_LEVEL,
    Array,
    List,
    Value,
    is_matrix,
    kind_of,
    names_of,
    object_index,
    with_attribute,
    with_names,
)
from polyformula.values.labels import (
    column_place,
    further_attributes,
    groups_of,
    is_tibble,
    labels_of,
    like,
    row_labels_from,
    rows_from_one,
)
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python


@r_function("length", reach=Reach.SUMMARY)
def length(x: ObjectLike) -> int:
    """The number of elements; of a data frame, the number of columns."""
    return Integer(length_of(x))


@r_function("lengths")
def lengths(x: ObjectLike) -> Value:
    """The length of each item of a list."""
    items = as_list(x)
    sizes = np.array([length_of(from_python(item)) for item in items], int)
    return shaped(sizes, x) if is_matrix(x) else with_names(sizes, items.names)


@r_function("dim", reach=Reach.SUMMARY)
def dim(x: ObjectLike) -> Value | None:
    """The numbers of rows and columns; None for a vector."""
    shape = shape_of(x)
    return None if shape is None else np.array(shape)


@r_function("nrow", reach=Reach.SUMMARY)
def nrow(x: ObjectLike) -> int | None:
    """The number of rows; None for a vector."""
    return None if shape_of(x) is None else Integer(len(x))


@r_function("ncol", reach=Reach.SUMMARY)
def ncol(x: ObjectLike) -> int | None:
    """The number of columns; None for a vector."""
    return None if len(shape_of(x) or ()) < 2 else Integer(x.shape[1])


@r_function("NROW", reach=Reach.SUMMARY)
def NROW(x: ObjectLike) -> int:
    """The number of rows, where a vector is one column."""
    return Integer(length_of(x) if shape_of(x) is None else len(x))


@r_function("NCOL", reach=Reach.SUMMARY)
def NCOL(x: ObjectLike) -> int:
    """The number of columns, where a vector is one."""
    return Integer(x is not None if len(shape_of(x) or ()) < 2 else x.shape[1])


@r_function("dim<-", pairs=False)
def set_dim(x: VectorLike, *, value: Numbers) -> Value:
    """The same elements in these dimensions."""
    shape = tuple(value.astype(int).tolist())
    if shape and math.prod(shape) != len(x):
        raise PolyformulaError(f"{len(x)} values do not fill these dimensions.")
    return Array(x, shape, (None,) * len(shape)) if shape else x


def _text(labels: Any) -> Value | None:
    if isinstance(labels, pd.Index) and labels.dtype == np.int64:
        return as_strings(labels.to_numpy())
    strings = labels_of(labels) if isinstance(labels, pd.Index) else labels
    return None if labels is None else text_of([None if x == NA_LEVEL else x for x in strings])


@r_function("names", reach=Reach.SUMMARY)
def names(x: object) -> Value | None:
    """The names of a vector's elements, a frame's columns or a result's components."""
    value = x.parts_in_r() if hasattr(x, "parts_in_r") else as_object(x, "x")
    if hasattr(value, "components"):
        if not has_all_components(value):
            departs_from_r("R's result may have other components than these.")
        return _text(list(value.components()) or None)
    if isinstance(value, pd.DataFrame | List):
        return _text(value.names if isinstance(value, List) else value.columns)
    return further_attributes(value).get("names", _text(names_of(value)))


@r_function("names<-", pairs=False, keeps_class=True)
def set_names(x: ObjectLike, *, value: Strings | None) -> Value | List | pd.DataFrame:
    """A copy with these names. Too few are filled up with NA."""
    size = length_of(x)
    if value is not None and len(value) > size:
        raise PolyformulaError(f"There are {len(value)} names for {size} values.")
    given: Any = None if value is None else [*value, *[None] * (size - len(value))]
    if isinstance(x, pd.DataFrame):
        new = ["NA" if name is None else name for name in given or [""] * size]
        frame = like(x.set_axis(new, axis=1), x)
        if is_tibble(x):
            frame.attrs["tibble"] = tuple(new[column_place(x, key)] for key in groups_of(x))
        return frame
    if isinstance(x, List):
        return List(x, given and ["<NA>" if name is None else name for name in given])
    if getattr(x, "is_table", False) and given and len(x.shape) == 1:
        return replace(x, labels=(object_index(given, x.labels[0].name),))
    if len(shape_of(x) or ()) > 1:  # its cells get them, and its rows and columns stay
        return with_attribute(x, "names", given and to_python(text_of(given)))
    return with_names(as_vector(as_value(x, "x")), given)


@r_function("setNames", package="stats", pairs=False)
def setNames(object: Any, nm: Any) -> Value | List | pd.DataFrame:
    """A copy with the names `nm`."""
    return set_names(object, value=nm)


@r_function("unname", reach=Reach.ROW)
def unname(obj: ObjectLike) -> Value | List | pd.DataFrame:
    """The values without their names."""
    if isinstance(obj, Array):
        return replace(obj, labels=(None,) * len(obj.shape))
    return set_names(obj, value=None) if isinstance(obj, List | pd.DataFrame) else obj


def _axes(x: Any) -> Sequence[pd.Index | None]:
    return x.axes if isinstance(x, pd.DataFrame) else x.labels if shape_of(x) else ()


@r_function("rownames", "row.names", reach=Reach.SUMMARY)
def rownames(x: ObjectLike) -> Value | None:
    """The names of the rows, as text."""
    if not shape_of(x) and names_of(x) is not None:
        raise PolyformulaError(
            "Of a named vector, R's rownames() gives the names if it comes from tapply(), and "
            "otherwise NULL. Use names()."
        )
    return _text([*_axes(x), None][0])


@r_function("colnames", reach=Reach.SUMMARY)
def colnames(x: ObjectLike) -> Value | None:
    """The names of the columns."""
    return _text([*_axes(x), None, None][1])


@r_function("dimnames")
def dimnames(x: ObjectLike) -> List | None:
    """A list of the names along each dimension."""
    axes = _axes(x)
    if all(axis is None for axis in axes):
        return None
    titles = [getattr(axis, "name", None) or "" for axis in axes]
    return List([to_python(_text(axis)) for axis in axes], titles)


@r_function("rownames<-", "row.names<-", pairs=False, keeps_class=True)
def set_rownames(x: ObjectLike, *, value: VectorLike) -> Value | pd.DataFrame:
    """A copy with these row names. None numbers a frame's rows from 1."""
    if not isinstance(x, pd.DataFrame):
        return _relabelled(x, 0, strings_of(without_class(value)))
    given = value if is_integer(value) else strings_of(value)
    return x.set_axis(row_labels_from(given, len(x)) if len(value) else rows_from_one(len(x)))


@r_function("colnames<-", pairs=False, keeps_class=True)
def set_colnames(x: ObjectLike, *, value: Strings) -> Value | List | pd.DataFrame:
    """A copy with these column names."""
    return set_names(x, value=value) if isinstance(x, pd.DataFrame) else _relabelled(x, 1, value)


@r_function("dimnames<-", pairs=False, keeps_class=True)
def set_dimnames(x: ObjectLike, *, value: ObjectLike) -> Value | List | pd.DataFrame:
    """A copy with this list of names for the dimensions."""
    if isinstance(x, pd.DataFrame):
        return set_rownames(set_names(x, value=value[1]), value=value[0])
    return replace(_with_dimension(x, 0), labels=dimension_labels(value, x.shape))


def _with_dimension(x: Any, axis: int) -> Array:
    if len(shape_of(x) or ()) <= axis:
        raise PolyformulaError(
            f"Only a matrix or a frame has such names, but this is {kind_of(x)}."
        )
    return x


def _relabelled(x: Any, axis: int, names: list[str]) -> Array:
    labels = list(_with_dimension(x, axis).labels)
    (new,) = dimension_labels(List([names]), x.shape[axis : axis + 1])
    labels[axis] = None if new is None else new.rename(getattr(labels[axis], "name", None))
    return replace(x, labels=tuple(labels))
