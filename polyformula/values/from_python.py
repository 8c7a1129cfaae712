"""Python's, NumPy's, pandas', Polars' and Arrow's values as R's."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Integers
from polyformula.solver.threads import copied
from polyformula.text.numbers import break_labels, format_numbers
from polyformula.values.cells import cells_of
from polyformula.values.coercion import (
    as_factor,
    as_text,
    as_vector,
    combined,
    labelled,
    missing,
    text_of,
    text_vector,
    whole_if_complete,
)
from polyformula.values.integers import Integer, is_double
from polyformula.values.kinds import (
    FEW_VALUES,
    FLOAT,
    VALUE_TYPES,
    Array,
    Basis,
    Durations,
    Factor,
    Items,
    List,
    Logical,
    Powers,
    Times,
    Value,
    Vector,
    cells,
    coded_strings,
    kind_of,
    numbers,
    with_cells,
    with_names,
    without_names,
)
from polyformula.values.labels import (
    column_place,
    has_automatic_rows,
    is_marked_matrix,
    label,
    labels_of,
    name_texts,
)
from polyformula.values.matrix_columns import SPREADS, MatrixRow, Spread, from_rows, spreads_of
from polyformula.values.named_number import NamedInteger, NamedNumber
from polyformula.values.storage import column_array, series_array
from polyformula.values.tibbles import NotPorted
from polyformula.values.time_differences import DifftimeDtype
from polyformula.values.times import from_moments
from polyformula.values.to_python import (
    Attributed,
    attributes_of,
    column_for,
    new_frame,
    note_column,
    to_python,
)

_NUMBERS = (Real, Decimal, np.bool_)
_DATES = (datetime.date, np.datetime64)
_DURATIONS = (datetime.timedelta, np.timedelta64)
SCALARS = (str, float, int, *_NUMBERS, *_DATES, *_DURATIONS, type(pd.NA))
_CELLS = (*SCALARS, type(None))
_ARRAYS = (pd.Index, ExtensionArray, range)
_OURS = VALUE_TYPES[1:]
_OUR_DTYPES = (FLOAT, np.dtype(np.int64), np.dtype(bool))


def from_python(obj: object, name: str = "x") -> Any:
    """Any object as R's functions see it: a Value with its names, a List, or else itself.

    Nothing is copied. Arrays that belong to the user are read-only.
    """
    if isinstance(obj, np.ndarray):
        value = _from_array(obj, name)
        if type(obj) is Attributed and obj.attributes:
            return Array(as_vector(value), obj.shape, (None,) * obj.ndim, False, obj.attributes)
        return value.as_list() if type(value) is Items else value
    if is_double(obj):
        return np.array([obj], FLOAT)
    if isinstance(obj, pd.DataFrame):
        if not (attrs := obj.attrs):
            return obj
        if is_marked_matrix(obj):
            return _matrix_from_frame(obj, name)
        return _folded(obj) if SPREADS in attrs else obj
    if isinstance(obj, pd.Series):
        return listed(_from_series(obj, name))
    if isinstance(obj, _OURS):
        return listed(obj)
    if isinstance(obj, NamedNumber):
        is_whole = type(obj) is NamedInteger and abs(obj) < 2**31
        return with_names(np.array([obj], np.int64 if is_whole else float), [obj.name])
    if isinstance(obj, float):
        return np.array([obj], FLOAT)
    if type(obj) is Integer:
        return np.array([obj], np.int64)
    if isinstance(obj, pd.Categorical):
        return with_names(_vector(obj, name), getattr(obj, "element_names", None))
    if isinstance(obj, Mapping):
        return List(obj.values(), list(map(label, obj)))
    if "_in_r" in getattr(obj, "__dict__", ()):  # what a plot returns stands for R's value
        if isinstance(in_r := vars(obj)["_in_r"], PolyformulaError):
            raise in_r.with_traceback(None)
        return from_python(in_r, name)
    if isinstance(obj, List | str) and type(obj) not in (str, np.str_):
        return obj  # a formula is a string too
    if isinstance(obj, list | tuple) and not all(issubclass(x, _CELLS) for x in {*map(type, obj)}):
        return List(obj)
    if isinstance(obj, (*_ARRAYS, *SCALARS, list, tuple)):
        return _vector(obj, name)
    if _is_foreign(obj):
        return pandas_frame(obj) if hasattr(type(obj), "columns") else _vector(obj, name)
    return obj.refuse() if type(obj) is NotPorted else obj


def listed(value: Any) -> Any:
    """Items outside a frame and without dimensions as the List that they are. Others stay."""
    items = without_names(value) if type(value) is Array else value
    return items.as_list(name_texts(value)) if type(items) is Items else value


def _from_series(series: pd.Series, name: str) -> Any:
    vector, attrs = _vector(series, name), series.attrs
    labels = None if attrs.get("unnamed") else series.index  # those are for Python's sake
    if (attributes := attributes_of(series)) is None and labels is None:
        return vector
    return Array(vector, (len(vector),), (labels,), attrs.get("class") == "table", attributes)


def spread_matrix(frame: pd.DataFrame, spread: Spread) -> Array:
    """The matrix that some columns of a flat frame stand for."""
    columns = [column_of(frame, column_place(frame, part)) for part in spread.parts]
    return spread.matrix(combined(columns), frame.index)


def _folded(flat: pd.DataFrame) -> pd.DataFrame:
    """The frame with one column for each matrix of several."""
    frame = flat
    for name, spread in spreads_of(flat).items():
        if name not in flat:
            place = column_place(frame, spread.parts[0])
            frame = frame.drop(columns=list(spread.parts))
            matrix = owned(spread_matrix(flat, spread))
            frame.insert(min(place, frame.shape[1]), name, column_for(matrix))
            note_column(frame, name, matrix)
    return frame


def value_of(obj: Any, name: str) -> Value:
    """A private copy of a vector, without names, or of a matrix. Errors call it `name`."""
    value = private_value(obj, name)
    return value.values if isinstance(value, Durations) else value


def private_value(obj: object, name: str) -> Value:
    """As `value_of`, but time differences keep their unit."""
    if type(obj) is np.ndarray and obj.ndim == 1 and obj.dtype == FLOAT:
        return copied(obj)
    value = _matrix_from_frame(obj, name) if isinstance(obj, pd.DataFrame) else _vector(obj, name)
    if isinstance(value, Array) and len(value.shape) > 2:
        raise _unusable(name, f"has {len(value.shape)} dimensions")
    if isinstance(items := as_vector(value), Items):
        raise _unusable(name, f"holds values of type {type(items.values[0]).__name__}")
    return owned(without_names(value))


def owned(value: object) -> Any:
    """The value, copied if it still lies in an array of the user's."""
    if isinstance(value, Array):
        return replace(value, data=owned(value.data))
    if isinstance(value, Powers | Basis) or cells(value).flags.writeable:
        return value
    return with_cells(value, cells(value).copy())


def column_of(frame: pd.DataFrame, place: int) -> Vector:
    """A column, not copied, by its place from 0."""
    return _vector(column_array(frame, place), str(frame.columns[place]))


def taken_column(frame: pd.DataFrame, place: int) -> Any:
    """A column as R's `$` gives it: a list as a List, and a matrix of one column as a matrix."""
    if SPREADS in frame.attrs and (spread := spreads_of(frame).get(frame.columns[place])):
        return spread_matrix(frame, spread)
    return listed(column_of(frame, place))


def columns_of(frame: pd.DataFrame) -> list[Vector]:
    return [_vector(column_array(frame, k), x) for k, x in enumerate(np.asarray(frame.columns))]


def frame_as_matrix(frame: pd.DataFrame) -> Array:
    """R's as.matrix(): text if any column is, and without row names that merely count."""
    frame = to_python(frame)  # flat
    columns: list[Any] = columns_of(frame)
    kinds = set(map(type, columns))
    if Items not in kinds and kinds & {Factor, Times, Durations}:
        columns = [as_text(x) if isinstance(x, Factor | Times) else _padded(x) for x in columns]
    rows = None if has_automatic_rows(frame) else frame.index
    return Array(combined(columns), frame.shape, (rows, frame.columns))


def pandas_frame(data: Any) -> pd.DataFrame:
    """A frame of another library, with its rows labelled from 1."""
    import narwhals as nw

    frame = nw.from_native(data).lazy().collect()
    return new_frame(frame.columns, [_vector(frame[name], name) for name in frame.columns])


def _padded(column: Vector) -> Factor:
    if isinstance(column, Logical):
        return as_text(column)
    is_absent = missing(column)
    texts = cells_of(column) if isinstance(column, Durations) else format_numbers(numbers(column))
    return text_of([None if gone else text for text, gone in zip(texts, is_absent)])


def _matrix_from_frame(frame: pd.DataFrame, name: str) -> Array:
    is_marked = is_marked_matrix(frame)
    if is_marked:
        data = _from_array(frame.to_numpy().ravel("F"), name)
    else:
        columns = columns_of(frame)
        if not columns:
            raise _unusable(name, "has no columns")
        for key, column in zip(frame.columns, columns):
            if isinstance(column, Factor):
                raise PolyformulaError(
                    f"'{name}' must hold only numbers, but its column '{key}' is {kind_of(column)}."
                )
        data = np.concatenate(list(map(numbers, columns)))
    unnamed = frame.attrs.get("unnamed", ())
    labels = tuple(
        None if axis in unnamed and all(str(x).isdigit() for x in index[:1]) else index
        for axis, index in enumerate(frame.axes)
    )
    is_table = is_marked and frame.attrs["class"] == "table"
    return Array(data, frame.shape, labels, is_table, attributes_of(frame))


def _vector(obj: object, name: str) -> Any:
    if isinstance(obj, pd.Series | pd.Index):
        obj = series_array(obj)
    if isinstance(obj, np.ndarray):
        return _from_array(obj, name)
    if isinstance(obj, pd.Categorical):
        factor = labelled(obj.codes, _category_labels(obj.categories, name), bool(obj.ordered))
        contrasts = getattr(obj.dtype, "contrasts", None)
        return factor if contrasts is None else replace(factor, contrasts=contrasts)
    if isinstance(obj, str):
        return Factor(np.zeros(1, np.intp), (str.__str__(obj),), is_text=True)
    if isinstance(obj, int | np.integer | np.bool_):
        return _from_array(np.array([obj]), name)
    if isinstance(obj, SCALARS):
        return _from_list([obj], name)
    if isinstance(obj, list | tuple):
        return _from_list(obj, name)
    if isinstance(obj, range):
        return np.arange(obj.start, obj.stop, obj.step, dtype=np.int64)
    if isinstance(obj, ExtensionArray):
        return _from_extension(obj, name)
    if isinstance(obj, _OURS):
        return obj
    if _is_foreign(obj):
        return _from_other_library(obj, name)
    raise _unusable(name, f"is of type {type(obj).__name__}")


def _is_foreign(obj: object) -> bool:
    return type(obj).__module__.partition(".")[0] in ("polars", "pyarrow", "narwhals")


def _unusable(name: str, found: str) -> PolyformulaError:
    return PolyformulaError(
        f"'{name}' {found}, which cannot be used here. "
        "Give numbers, text, True and False, categories or dates."
    )


def _from_array(array: NDArray[Any], name: str) -> Any:
    if type(array) is not np.ndarray:
        gaps, array = np.ma.getmaskarray(array), np.asarray(array)
        if gaps.any():
            blank = array.dtype.type("NaT") if array.dtype.kind in "Mm" else np.nan
            array = np.where(
                gaps, blank, array if array.dtype.kind in "iufMm" else array.astype("O")
            )
    if array.ndim != 1:
        data = _from_array(array.ravel("F"), name)
        return Array(data, array.shape, (None,) * array.ndim) if array.ndim else data
    kind = array.dtype.kind
    if array.dtype in _OUR_DTYPES:
        values = array.view()
        values.setflags(write=False)
        return Logical(values) if kind == "b" else values
    if kind in "fiu":
        is_float = kind == "f" or (array.dtype == np.uint64 and (array >= 2**63).any())
        return array.astype(float if is_float else np.int64)
    if kind == "M":
        return from_moments(array)
    if kind == "m":
        return Durations(array / np.timedelta64(1, "D"))
    if kind in "UOT":
        return _from_objects(array.astype(object, copy=False), name)
    raise _unusable(name, f"holds values of type {array.dtype}")


def _from_list(items: Sequence[Any], name: str) -> Any:
    types = set(map(type, items))
    if types <= {int, Integer, float} or types == {bool}:
        return _from_array(np.array(items), name)
    if types <= {list, tuple, np.ndarray} and len(set(map(len, items))) == 1:
        return _from_array(np.array(items, dtype=object), name)
    return _from_objects(np.fromiter(items, dtype=object, count=len(items)), name)


def _from_objects(objects: NDArray[Any], name: str) -> Any:
    """The kind that R's c() would give them."""
    if len(objects) <= FEW_VALUES and set(map(type, items := objects.tolist())) <= {str}:
        return text_of(items)
    if pd.api.types.infer_dtype(objects, skipna=True) == "string":
        return Factor(*coded_strings(objects), is_text=True)
    if isinstance(objects[0], MatrixRow):
        return from_rows(objects, name)
    absent = pd.isna(objects)
    nothing: Any = None
    types = set(map(type, objects[~absent]))
    for kind in types:
        if not issubclass(kind, SCALARS):
            if kind is NotPorted:
                next(x for x in objects if type(x) is kind).refuse()
            if not any(pd.api.types.is_scalar(x) for x in objects if type(x) is kind):
                return Items.of(objects.tolist())
            raise _unusable(name, f"holds values of type {kind.__name__}")

    def all_are(kinds: Any) -> bool:
        return all(issubclass(kind, kinds) for kind in types)

    if all_are((bool, np.bool_)) and (types or float not in map(type, objects)):
        return Logical(np.where(absent, np.nan, objects).astype(np.float64))
    if types and all_are(_DURATIONS):
        return _vector(pd.to_timedelta(np.where(absent, nothing, objects)), name)
    if all_are(_NUMBERS):
        try:
            values = np.array([np.nan if x is None or x is pd.NA else x for x in objects], float)
        except OverflowError:
            raise _unusable(name, "holds a number above 1e308") from None
        is_whole = all_are(Integral) and (np.abs(values) < 2**63).all()
        return objects.astype(np.int64) if is_whole else values
    if all_are(_DATES):
        zone = next(filter(None, (getattr(each, "tzinfo", None) for each in objects)), None)
        moments = pd.to_datetime(np.where(absent, nothing, objects), utc=True)
        return Times(from_moments(moments).values, zone)
    return text_of([None if gap else label(each) for each, gap in zip(objects, absent)])


def _from_extension(array: Any, name: str) -> Any:
    dtype = array.dtype
    if isinstance(dtype, pd.StringDtype):
        if dtype.na_value is pd.NA:
            return Factor(*coded_strings(array), is_text=True)
        return Factor.storing(array.copy())
    if isinstance(dtype, pd.ArrowDtype):
        values = _vector(array.__arrow_array__().to_pandas(date_as_object=False), name)
        return whole_if_complete(values) if dtype.kind in "iu" and array.isna().any() else values
    if isinstance(dtype, pd.PeriodDtype):
        raise PolyformulaError(
            f"'{name}' holds pandas' periods. Make them dates with .dt.to_timestamp(), or labels "
            "with .astype(str)."
        )
    if dtype.kind == "M":
        return from_moments(array)
    if isinstance(dtype, DifftimeDtype):
        return Durations(array.to_numpy(np.float64, na_value=np.nan, copy=True), dtype.unit)
    if dtype.kind in "iufb" and not isinstance(dtype, pd.SparseDtype) and array.isna().any():
        values = array.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
        if dtype.kind == "b":
            return Logical(values)
        return values if dtype.kind == "f" else whole_if_complete(values)
    return _from_array(np.asarray(array, dtype=getattr(dtype, "numpy_dtype", None)), name)


def _category_labels(categories: pd.Index, name: str) -> list[str]:
    if isinstance(categories, pd.IntervalIndex) and categories.left.dtype.kind in "iuf":
        breaks = sorted({*categories.left, *categories.right})
        ends = dict(zip(breaks, break_labels(breaks)))
        before, after = "(["[categories.closed_left], ")]"[categories.closed_right]
        return [f"{before}{ends[each.left]},{ends[each.right]}{after}" for each in categories]
    return labels_of(categories)


def _from_other_library(obj: Any, name: str) -> Any:
    import narwhals as nw

    if type(obj).__module__.startswith("pyarrow") and hasattr(obj, "type"):
        is_array = hasattr(obj, "to_pandas")
        return _vector(obj.to_pandas(date_as_object=False) if is_array else obj.as_py(), name)
    data: Any = nw.from_native(obj, allow_series=True, pass_through=True)
    if isinstance(data, nw.DataFrame):
        return _matrix_from_frame(pandas_frame(data), name)
    if not isinstance(data, nw.Series):
        raise _unusable(name, f"is of type {type(obj).__name__}")
    if not data.implementation.is_polars():
        return _vector(data.to_native(), name)
    dtype: Any = data.dtype
    if dtype == nw.Enum:
        return Factor(_polars_codes(data), tuple(dtype.categories))
    if dtype in (nw.String, nw.Categorical):
        strings = data.cast(nw.String)
        levels = strings.unique().drop_nulls().to_list()
        text = text_vector(_polars_codes(strings.cast(nw.Enum(levels))), levels)
        return text if dtype == nw.String else as_factor(text)
    if dtype == nw.Boolean:
        return Logical(data.cast(nw.Float64).to_numpy())
    if dtype in (nw.Decimal, nw.Int128, nw.UInt128) or (dtype.is_numeric() and data.null_count()):
        data = data.cast(nw.Float64)
    value, zone = _from_array(data.to_numpy(), name), getattr(dtype, "time_zone", None)
    return replace(value, zone=zone) if zone else value


def _polars_codes(enum: Any) -> Integers:
    return enum.to_native().to_physical().cast(int).fill_null(-1).to_numpy().astype(np.int32)
