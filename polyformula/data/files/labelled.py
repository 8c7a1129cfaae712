"""SPSS and Stata files, on pyreadstat: as haven reads them, and as foreign does."""

import io
import math
import re
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.data.files.sources import FileLike, contents, import_extra, source_name
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.text.strings import valid_names
from polyformula.values.coercion import labelled
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import SECONDS_A_DAY, Times, numbers, object_index
from polyformula.values.labels import label, rows_from_one, unique_names
from polyformula.values.tibbles import tibble_of
from polyformula.values.to_python import new_frame, to_python

_FROM_1582, _FROM_1960 = -141_428 * SECONDS_A_DAY, -3653 * SECONDS_A_DAY
# How a display format starts, the seconds in its unit, the seconds at its zero, and its zone.
_SPSS_TIMES = [("DATETIME|YMDHMS", 1, _FROM_1582, "UTC"), ("[AEJS]?DATE", 1, _FROM_1582, None)]
_STATA_TIMES = [("%t[cC]", 0.001, _FROM_1960, "UTC"), ("%t?d", SECONDS_A_DAY, _FROM_1960, None)]


@r_function("read_sav", package="haven", effects=Effect.READS)
def read_sav(file: FileLike, encoding: str | None = None) -> pd.DataFrame:
    """haven's reader of SPSS files. Labelled values stay as codes, and times of day as seconds."""
    return _as_haven(*_read(file, "read_sav", encoding=encoding), _SPSS_TIMES)


@r_function("read_dta", package="haven", effects=Effect.READS)
def read_dta(file: FileLike, encoding: str | None = None) -> pd.DataFrame:
    """haven's reader of Stata files. Labelled values stay as their codes."""
    return _as_haven(*_read(file, "read_dta", encoding=encoding), _STATA_TIMES)


@r_function("read.spss", package="foreign", effects=Effect.READS)
def read_spss(
    file: FileLike,
    use_value_labels: bool = True,
    to_data_frame: bool = False,
    max_value_labels: float = math.inf,
) -> pd.DataFrame:
    """foreign's reader of SPSS files. Labelled values are factors. It always gives a data frame."""
    frame, about = _read(file, "read_sav", user_missing=True)
    for name, column in frame.items():
        labels = about.variable_value_labels.get(name, {})
        for gap in about.missing_ranges.get(name, ()):
            column = column.mask(column.between(gap["lo"], gap["hi"]))
            labels = {code: x for code, x in labels.items() if not gap["lo"] <= code <= gap["hi"]}
        if use_value_labels and labels and column.nunique() <= max_value_labels:
            column = _factor(column, {x: label(x) for x in column.dropna().unique()} | labels)
        frame[name] = column
    return _plain(frame.set_axis(valid_names(list(frame.columns)), axis=1), whole=False, times={})


@r_function("foreign::read.dta", package="foreign", effects=Effect.READS)
def foreign_read_dta(
    file: FileLike, convert_dates: bool = True, convert_factors: bool = True
) -> pd.DataFrame:
    """foreign's reader of Stata files. A column whose values all have labels is a factor."""
    frame, about = _read(file, "read_dta")
    for name, labels in about.variable_value_labels.items():
        if convert_factors and frame[name].dropna().isin(labels).all():
            frame[name] = _factor(frame[name], labels)
    return _plain(frame, whole=True, times=_times(frame, about, _STATA_TIMES * convert_dates))


def _read(file: FileLike, reader: str, **options: Any) -> tuple[pd.DataFrame, Any]:
    read, data = getattr(import_extra("pyreadstat", "spss-stata"), reader), contents(file)
    try:
        return read(io.BytesIO(data), disable_datetime_conversion=True, **options)
    except Exception as error:  # from its C library, its decoding or its own checks
        raise PolyformulaError(f"Cannot read {source_name(file)}: {error}.") from error


def _factor(column: pd.Series, labels: dict[Any, str]) -> Any:
    codes = object_index(sorted(labels)).get_indexer(pd.Index(column, dtype=object))
    levels = unique_names([labels[x] for x in sorted(labels)], "_duplicated_")
    return to_python(labelled(codes, levels))


def _times(frame: pd.DataFrame, about: Any, formats: list[Any]) -> dict[str, Times]:
    """The columns whose display format is that of a date, or of a date and a time."""
    found = {}
    for name, shown in about.original_variable_types.items():
        for start, unit, origin, zone in formats:
            if name not in found and re.match(start, shown or ""):
                found[name] = Times(frame[name].to_numpy(float) * unit + origin, zone)
    return found


def _as_haven(frame: pd.DataFrame, about: Any, formats: list[Any]) -> pd.DataFrame:
    if any(re.match("D?TIME", shown or "") for shown in about.original_variable_types.values()):
        departs_from_r("A time of day is read as seconds, where haven shows hours and minutes.")
    if about.variable_value_labels:
        departs_from_r("The labels of values are dropped, where haven prints them by their codes.")
    return tibble_of(_plain(frame, whole=False, times=_times(frame, about, formats)))


def _plain(frame: pd.DataFrame, whole: bool, times: dict[str, Times]) -> pd.DataFrame:
    """With R's types: doubles, unless `whole` numbers are kept."""
    columns = [
        times.get(name, numbers(x) if isinstance(x, np.ndarray) and not whole else x)
        for name, x in zip(frame.columns, columns_of(frame))
    ]
    return new_frame(frame.columns, columns, rows_from_one(len(frame)))
