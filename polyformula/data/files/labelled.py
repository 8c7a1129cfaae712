"""SPSS and Stata files, on pyreadstat: as haven reads them, and as foreign does."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.data.files.sources import FileLike, contents, import_extra, source_name
from polyformula.errors import PolyformulaError
from polyformula.functions.text.strings import valid_names
from polyformula.values.coercion import labelled
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import Times, numbers
from polyformula.values.labels import label, rows_from_one, unique_names
from polyformula.values.to_python import new_frame, to_python


@r_function("read_sav", package="haven", effects=Effect.READS)
def read_sav(file: FileLike, encoding: str | None = None) -> pd.DataFrame:
    """haven's reader of SPSS files. Labelled values stay as their codes."""
    return _plain(_read(file, "read_sav", encoding=encoding)[0], whole=False)


@r_function("read_dta", package="haven", effects=Effect.READS)
def read_dta(file: FileLike, encoding: str | None = None) -> pd.DataFrame:
    """haven's reader of Stata files. Labelled values stay as their codes."""
    return _plain(_read(file, "read_dta", encoding=encoding)[0], whole=False)


@r_function("read.spss", package="foreign", effects=Effect.READS)
def read_spss(
    file: FileLike,
    use_value_labels: bool = True,
    to_data_frame: bool = False,
    max_value_labels: float = math.inf,
) -> pd.DataFrame:
    """foreign's reader of SPSS files. Labelled values are factors. It always gives a data frame."""
    frame, about = _read(file, "read_sav", user_missing=True, disable_datetime_conversion=True)
    for name, column in frame.items():
        labels = about.variable_value_labels.get(name, {})
        for gap in about.missing_ranges.get(name, ()):
            column = column.mask(column.between(gap["lo"], gap["hi"]))
            labels = {code: x for code, x in labels.items() if not gap["lo"] <= code <= gap["hi"]}
        if use_value_labels and labels and column.nunique() <= max_value_labels:
            column = _factor(
                column, {code: label(code) for code in column.dropna().unique()} | labels
            )
        frame[name] = column
    return _plain(frame.set_axis(valid_names(list(frame)), axis=1), whole=False)


@r_function("foreign::read.dta", package="foreign", effects=Effect.READS)
def foreign_read_dta(
    file: FileLike, convert_dates: bool = True, convert_factors: bool = True
) -> pd.DataFrame:
    """foreign's reader of Stata files. A column whose values all have labels is a factor."""
    frame, about = _read(file, "read_dta", disable_datetime_conversion=not convert_dates)
    for name, labels in about.variable_value_labels.items():
        if convert_factors and frame[name].dropna().isin(labels).all():
            frame[name] = _factor(frame[name], labels)
    return _plain(frame, whole=True)


def _read(file: FileLike, reader: str, **options: Any) -> tuple[pd.DataFrame, Any]:
    pyreadstat, data = import_extra("pyreadstat", "spss-stata"), contents(file)
    try:
        return getattr(pyreadstat, reader)(io.BytesIO(data), **options)
    except Exception as error:  # from its C library, its decoding or its own checks
        raise PolyformulaError(f"Cannot read {source_name(file)}: {error}.") from error


def _factor(column: pd.Series, labels: dict[Any, str]) -> Any:
    codes = pd.Index(sorted(labels), object).get_indexer(column.astype(object))
    return to_python(
        labelled(codes, unique_names([labels[x] for x in sorted(labels)], "_duplicated_"))
    )


def _plain(frame: pd.DataFrame, whole: bool) -> pd.DataFrame:
    """With R's types: doubles unless `whole` numbers are kept, and times in UTC."""
    columns = columns_of(frame)
    for place, (column, dtype) in enumerate(zip(columns, frame.dtypes)):
        if isinstance(column, np.ndarray) and not whole:
            columns[place] = numbers(column)
        elif isinstance(column, Times) and dtype.kind == "M":
            columns[place] = replace(column, zone="UTC")
    return new_frame(frame.columns, columns, rows_from_one(len(frame)))
