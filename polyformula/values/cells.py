"""A vector or a column of any type as R's cells, before they are laid out."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.text.numbers import format_number, format_numbers

_KINDS = {
    "boolean": "logical",
    "integer": "integer",
    "floating": "numeric",
    "mixed-integer-float": "numeric",
    "decimal": "numeric",
    "categorical": "factor",
    "date": "date",
    "datetime": "date",
    "datetime64": "date",
    "timedelta": "duration",
    "timedelta64": "duration",
}
_SECONDS = {"days": 86_400, "hours": 3_600, "mins": 60, "secs": 1}


def kind_of(values: pd.Series) -> str:
    """One of logical, integer, numeric, factor, date, duration and character."""
    if values.dtype != object or values.empty:
        return _inferred(values)
    # pandas passes over None when it infers a type, but not over every other missing value.
    present = values.dropna()
    kind = "logical" if present.empty else _inferred(present)
    if (kind == "integer" or present.empty) and any(isinstance(x, float) for x in values):
        return "numeric"
    return kind


def _inferred(values: pd.Series) -> str:
    return _KINDS.get(pd.api.types.infer_dtype(values), "character")


def float_values(values: pd.Series) -> np.ndarray:
    """The numbers, with NaN for the missing ones. A NaN that is there keeps its payload."""
    if values.dtype == object:
        return np.array([np.nan if x is None or x is pd.NA else x for x in values], dtype=float)
    if isinstance(values.dtype, np.dtype):
        return values.to_numpy(dtype=float)
    return values.to_numpy(dtype=float, na_value=np.nan)


def cells_of(values: pd.Series, digits: int | None = None) -> list[str | None]:
    """R's text for each value. A missing text, level or date is None: its look varies."""
    kind = kind_of(values)
    if kind == "numeric":
        return [*format_numbers(float_values(values), digits)]
    if kind == "duration":
        amounts, unit = duration_values(values)
        return [f"{cell} {unit}" for cell in format_numbers(amounts, digits)]
    absent = "NA" if kind in ("logical", "integer") else None
    texts = date_texts(values) if kind == "date" else map(label, values.array.astype(object))
    return [absent if gone else text for text, gone in zip(texts, pd.isna(values.array))]


def label(value: Any) -> str:
    """One value as a name or a level, as R's as.character() writes it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return format_number(float(value), 15)
    return str(value)


def labels_of(index: pd.Index) -> list[str]:
    """The names in an index. The parts of a name with several levels are joined by a dot."""
    if isinstance(index, pd.MultiIndex):
        return [".".join(map(label, parts)) for parts in index]
    if isinstance(index, pd.DatetimeIndex):
        return date_texts(index.to_series())
    return ["<NA>" if gone else label(name) for name, gone in zip(index.tolist(), index.isna())]


def time_pattern(moments: pd.Series) -> str:
    """The strftime pattern for dates: all show the time of day if any has one."""
    return "%Y-%m-%d %H:%M:%S" if (moments > moments.dt.normalize()).any() else "%Y-%m-%d"


def date_values(values: pd.Series) -> pd.Series:
    """Dates of any storage as pandas' own."""
    return pd.Series(pd.DatetimeIndex(values))


def date_texts(values: pd.Series) -> list[str]:
    """Dates as R writes them."""
    moments = date_values(values)
    return moments.dt.strftime(time_pattern(moments)).fillna("<NA>").tolist()


def duration_values(values: pd.Series) -> tuple[np.ndarray, str]:
    """Durations in the unit that R picks: the largest that the shortest of them reaches."""
    seconds = pd.TimedeltaIndex(values).total_seconds().to_numpy()
    shortest = min(np.abs(seconds[~np.isnan(seconds)]), default=0)
    unit = next((name for name, size in _SECONDS.items() if shortest >= size), "secs")
    return seconds / _SECONDS[unit], unit
