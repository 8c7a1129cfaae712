"""Python's, NumPy's, pandas', Polars' and Arrow's values as R's kinds of vector, and back."""

import datetime
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from polyformula.errors import PolyformulaError
from polyformula.functions.intervals import break_labels
from polyformula.values.cells import label
from polyformula.values.coercion import FEW_VALUES, as_datetimes, labelled, strings_of, text_of
from polyformula.values.grouping import (
    from_fixed_width,
    from_strings,
    polars_codes,
    polars_text,
    repeated_objects,
)
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    Basis,
    Factor,
    Logical,
    Matrix,
    Powers,
    Times,
    Value,
    computed,
    kind_of,
    numbers,
    take,
)

_NUMBERS = (Real, Decimal, np.bool_)
_DATES = (datetime.date, np.datetime64)
_DURATIONS = (datetime.timedelta, np.timedelta64)
_SCALARS = (*_NUMBERS, *_DATES, *_DURATIONS, str, type(pd.NA))


def from_python(obj: Any, name: str) -> Value | None:
    """A private copy of `obj`; None stands for NULL. Errors call the value `name`."""
    return None if obj is None else value_of(obj, name)


def value_of(obj: Any, name: str) -> Value:
    """As `from_python`, for a value that cannot be NULL."""
    if isinstance(obj, pd.Series | pd.Index):
        obj = obj.values if isinstance(obj.dtype, np.dtype) else obj.array
    if isinstance(obj, np.ndarray):
        return _from_array(obj, name)
    if isinstance(obj, pd.Categorical):
        return labelled(obj.codes.copy(), _category_labels(obj.categories, name), bool(obj.ordered))
    if isinstance(obj, str):
        return text_of([str(obj)])
    if isinstance(obj, _SCALARS):
        return _from_list([obj], name)
    if isinstance(obj, list | tuple):
        return _from_list(obj, name)
    if isinstance(obj, range):
        return np.arange(obj.start, obj.stop, obj.step, dtype=np.int64)
    if isinstance(obj, ExtensionArray):
        return _from_extension(obj, name)
    if isinstance(obj, pd.DataFrame):
        return _matrix([column for _, column in obj.items()], tuple(map(label, obj.columns)), name)
    if isinstance(obj, Logical | Times | Matrix | Factor | Powers | Basis):
        return obj
    if type(obj).__module__.partition(".")[0] in ("polars", "pyarrow", "narwhals"):
        return _from_other_library(obj, name)
    raise _unusable(name, f"is of type {type(obj).__name__}")


def to_python(value: Value | None) -> Any:
    """An ndarray; a Categorical for a factor, and a DataFrame for a matrix with names."""
    if value is None:
        return None
    value = computed(value)
    if isinstance(value, Factor):
        if value.is_text:
            return np.array([*value.levels, None], dtype=object).take(value.codes)
        return pd.Categorical.from_codes(value.codes, list(value.levels), ordered=value.ordered)
    if isinstance(value, Logical):
        truths, absent = value.values == 1, np.isnan(value.values)
        return pd.arrays.BooleanArray(truths, absent) if absent.any() else truths
    if isinstance(value, Times):
        return as_datetimes(value.values)
    if isinstance(value, Matrix):
        return pd.DataFrame(value.values, columns=value.names) if value.names else value.values
    return value


def _unusable(name: str, found: str) -> PolyformulaError:
    return PolyformulaError(
        f"'{name}' {found}, which cannot be used here. "
        "Give numbers, text, True and False, categories or dates."
    )


def _from_array(array: NDArray[Any], name: str) -> Value:
    if array.ndim > 2:
        raise _unusable(name, f"has {array.ndim} dimensions")
    if type(array) is not np.ndarray:
        gaps, array = np.ma.getmaskarray(array), np.asarray(array)
        if gaps.any() and array.dtype.kind in "Mm":
            array = np.where(gaps, array.dtype.type("NaT"), array)
        elif gaps.any():
            array = np.where(
                gaps, np.nan, array if array.dtype.kind in "iuf" else array.astype("O")
            )
    if array.ndim == 2:
        return _matrix(list(array.T), None, name)
    if array.ndim == 0:
        array = array.reshape(1)
    kind = array.dtype.kind
    if kind == "f":
        return array.astype(np.float64)
    if kind in "iu":
        overflows = array.dtype == np.uint64 and (array >= 2**63).any()
        return array.astype(np.float64 if overflows else np.int64)
    if kind == "b":
        return Logical(array.astype(np.float64))
    if kind == "M":
        if np.datetime_data(array.dtype)[0] in "YM":
            array = array.astype("datetime64[D]")
        seconds = (array - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        midnights = np.floor(seconds / SECONDS_A_DAY) * SECONDS_A_DAY
        return Times(seconds, is_date=not (seconds > midnights).any())
    if kind == "m":
        return array / np.timedelta64(1, "D")
    if kind == "U":
        return from_fixed_width(array)
    if kind in "OT":
        return _from_objects(array.astype(object, copy=False), name)
    raise _unusable(name, f"holds values of type {array.dtype}")


def _matrix(columns: list[Any], names: tuple[str, ...] | None, name: str) -> Matrix:
    if not columns:
        raise _unusable(name, "has no columns")
    values = [value_of(column, name) for column in columns]
    for place, value in enumerate(values):
        if isinstance(value, Factor | Matrix):
            column = f"'{names[place]}'" if names else place + 1
            raise PolyformulaError(
                f"'{name}' must hold only numbers, but its column {column} is {kind_of(value)}."
            )
    return Matrix(np.array([numbers(value) for value in values]).T, names)


def _from_list(items: list[Any] | tuple[Any, ...], name: str) -> Value:
    types = {str} if items and type(items[0]) is str else set(map(type, items))
    if types <= {int, float} or types == {bool}:
        return _from_array(np.array(items), name)
    if types <= {list, tuple, np.ndarray} and len(set(map(len, items))) == 1:
        return _from_array(np.array(items, dtype=object), name)
    return _from_objects(np.fromiter(items, dtype=object, count=len(items)), name)


def _from_objects(cells: NDArray[Any], name: str) -> Value:
    if len(cells) <= FEW_VALUES and set(map(type, items := cells.tolist())) == {str}:
        return text_of(items)
    if repeats := repeated_objects(cells):
        codes, distinct = repeats
        return take(_from_cells(distinct, name), codes)
    return _from_cells(cells, name)


def _from_cells(cells: NDArray[Any], name: str) -> Value:
    """The kind that R's c() would give the cells."""
    if pd.api.types.infer_dtype(cells, skipna=True) == "string":
        return from_strings(cells)
    absent = pd.isna(cells)
    nothing: Any = None
    types = set(map(type, cells[~absent]))
    for kind in types:
        if not issubclass(kind, _SCALARS):
            raise _unusable(name, f"holds values of type {kind.__name__}")

    def all_are(kinds: Any) -> bool:
        return all(issubclass(kind, kinds) for kind in types)

    if all_are((bool, np.bool_)):
        return Logical(np.where(absent, np.nan, cells).astype(np.float64))
    if all_are(_DURATIONS):
        return value_of(pd.to_timedelta(np.where(absent, nothing, cells)), name)
    if all_are(_NUMBERS):
        try:
            values = np.where(absent, np.nan, cells).astype(np.float64)
        except OverflowError:
            raise _unusable(name, "holds a number above 1e308") from None
        is_whole = all_are(Integral) and (np.abs(values) < 2**63).all()
        return cells.astype(np.int64) if is_whole else values
    if all_are(_DATES):
        zoned = any(getattr(cell, "tzinfo", None) for cell in cells)
        moments = pd.to_datetime(np.where(absent, nothing, cells), utc=True)
        return value_of(moments if zoned else moments.tz_convert(None), name)
    texts = [None if gap else label(cell) for cell, gap in zip(cells, absent)]
    return from_strings(np.array(texts, dtype=object))


def _from_extension(array: Any, name: str) -> Value:
    dtype = array.dtype
    if isinstance(dtype, pd.StringDtype):
        if dtype.storage == "python" or len(array) <= FEW_VALUES:
            return _from_objects(np.asarray(array), name)
        return from_strings(array)
    if isinstance(dtype, pd.ArrowDtype):
        return value_of(array.__arrow_array__().to_pandas(date_as_object=False), name)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _zoned(np.asarray(array.tz_convert(None)), name)
    if dtype.kind in "iufb" and not isinstance(dtype, pd.SparseDtype) and array.isna().any():
        values = array.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
        return Logical(values) if dtype.kind == "b" else values
    return _from_array(np.asarray(array, dtype=getattr(dtype, "numpy_dtype", None)), name)


def _zoned(moments: NDArray[Any], name: str) -> Value:
    """Moments in a time zone, given in UTC: date-times even if all are at midnight."""
    times = _from_array(moments, name)
    return replace(times, is_date=False) if isinstance(times, Times) else times


def _category_labels(categories: pd.Index, name: str) -> list[str]:
    labels = np.asarray(categories).tolist()
    if all(type(item) is str for item in labels):
        return labels
    if isinstance(categories, pd.IntervalIndex) and categories.left.dtype.kind in "iuf":
        breaks = sorted({*categories.left, *categories.right})
        ends = dict(zip(breaks, break_labels(breaks)))
        before, after = "(["[categories.closed_left], ")]"[categories.closed_right]
        return [f"{before}{ends[each.left]},{ends[each.right]}{after}" for each in categories]
    if categories.dtype.kind == "M":
        local = pd.DatetimeIndex(categories).tz_localize(None)
        return list(map(str, strings_of(value_of(local, name))))
    return list(map(label, categories))


def _from_other_library(obj: Any, name: str) -> Value:
    import narwhals as nw

    if type(obj).__module__.startswith("pyarrow") and hasattr(obj, "type"):
        if not hasattr(obj, "to_pandas"):
            return value_of(obj.as_py(), name)
        return value_of(obj.to_pandas(date_as_object=False), name)
    data: Any = nw.from_native(obj, allow_series=True, pass_through=True)
    if isinstance(data, nw.DataFrame):
        return _matrix([data[column] for column in data.columns], tuple(data.columns), name)
    if not isinstance(data, nw.Series):
        raise _unusable(name, f"is of type {type(obj).__name__}")
    if not data.implementation.is_polars():
        return value_of(data.to_native(), name)
    dtype: Any = data.dtype
    if dtype == nw.Enum:
        return Factor(polars_codes(data), tuple(dtype.categories))
    if dtype in (nw.String, nw.Categorical):
        return replace(polars_text(data.cast(nw.String)), is_text=dtype == nw.String)
    if dtype == nw.Boolean:
        return Logical(data.cast(nw.Float64).to_numpy().copy())
    if dtype in (nw.Decimal, nw.Int128, nw.UInt128) or (dtype.is_numeric() and data.null_count()):
        data = data.cast(nw.Float64)
    return (_zoned if getattr(dtype, "time_zone", None) else _from_array)(data.to_numpy(), name)
