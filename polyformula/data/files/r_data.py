"""R's readRDS and load, on the rdata package."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files.sources import Source, contents, import_extra, source_name
from polyformula.errors import PolyformulaError
from polyformula.values.labels import rows_from_one

__all__ = ["load", "readRDS"]


def readRDS(file: Source) -> Any:
    """The object that R's saveRDS wrote to a path, a URL or an open binary file.

    A data frame keeps its row names, factor levels and dates. Needs the `rdata` extra.

    >>> plants = readRDS("tests/data/files/saved/plants.rds")
    >>> list(plants["dose"].cat.categories)
    ['low', 'medium', 'high']
    """
    return _read(file, ".rds")


def load(file: Source) -> dict[str, Any]:
    """The objects that R's save wrote to an .RData file, by name. Needs the `rdata` extra.

    Unlike R's, it makes no variables: take what you need from the result.

    >>> saved = load("tests/data/files/saved/workspace.RData")
    >>> saved["plants"].shape
    (4, 7)
    """
    return _read(file, ".rda")


def _read(file: Source, extension: str) -> Any:
    rdata = import_extra("rdata", "rdata")
    data = contents(file)
    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _frame,
        "factor": partial(_factor, ordered=False),
        "ordered": partial(_factor, ordered=True),
        "Date": partial(_times, unit="D"),
        "POSIXct": partial(_times, unit="s"),
        "integer64": _large_integers,
        "ts": lambda values, attributes: values,
    }
    try:
        with warnings.catch_warnings(record=True) as remarks:
            # Most are of classes that add nothing to the data, such as a tibble's.
            warnings.simplefilter("always")
            parsed = rdata.parser.parse_data(data, extension=extension)
            value = _plain(rdata.conversion.convert(parsed, constructors, default_encoding="utf-8"))
    except Exception as error:  # rdata has no error type of its own.
        raise PolyformulaError(
            f"Cannot read {source_name(file)}: it is empty, damaged, not saved by R, or holds "
            f"something other than data ({error!r}). In R, save the data alone with saveRDS()."
        ) from error
    if any("Wrong extension" in str(remark.message) for remark in remarks):
        right = "save(): use load()" if extension == ".rds" else "saveRDS(): use readRDS()"
        raise PolyformulaError(f"{source_name(file)} was written by {right}.")
    return value


def _plain(value: Any) -> Any:
    """rdata's masked arrays, xarrays and NumPy strings as the types that the package uses."""
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if hasattr(value, "to_pandas") and value.ndim <= 2:
        labelled = value.to_pandas().rename_axis(None)
        return labelled if value.ndim == 1 else labelled.rename_axis(None, axis=1)
    if not isinstance(value, np.ndarray):
        return value
    if np.ma.is_masked(value):
        masked = np.ma.asarray(value)
        if value.dtype.kind == "b" and value.ndim == 1:
            return pd.arrays.BooleanArray(masked.data, masked.mask)
        return np.where(masked.mask, np.nan, masked.data)
    if value.dtype.kind == "f":
        # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
        return np.where(np.isnan(value), np.nan, value)
    return np.asarray(value, {"i": np.int64, "U": object}.get(value.dtype.kind))


def _frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    labels = attributes["row.names"]
    # R stores automatic row names as NA and the number of rows.
    automatic = np.ma.is_masked(labels)
    index = rows_from_one(abs(int(labels[1]))) if automatic else pd.Index(_plain(labels))
    names = [str(name) for name in attributes["names"]]
    if len(names) != len(columns):
        raise ValueError("a data frame repeats a column name")
    arrays = {}
    for name, column in zip(names, _plain(list(columns.values()))):
        if isinstance(column, pd.Series | pd.DataFrame):
            column = column.to_numpy()
        # scale() leaves a matrix of one column.
        arrays[name] = column[:, 0] if getattr(column, "shape", ())[1:] == (1,) else column
    return pd.DataFrame(arrays, index=index)


def _factor(codes: Any, attributes: Mapping[str, Any], ordered: bool) -> pd.Categorical:
    levels = [str(level) for level in attributes["levels"]]
    numbers = np.nan_to_num(np.asarray(_plain(codes))).astype(np.int64)
    return pd.Categorical.from_codes(numbers - 1, levels, ordered)


def _times(values: Any, attributes: Mapping[str, Any], unit: str) -> Any:
    times = pd.to_datetime(np.asarray(_plain(values)), unit=unit)
    zone = str(attributes.get("tzone", [""])[0])
    return (times.tz_localize("UTC").tz_convert(zone) if zone else times).array


def _large_integers(values: np.ndarray, attributes: Mapping[str, Any]) -> np.ndarray:
    """data.table's 64-bit integers, which R keeps in the bits of doubles."""
    integers = np.asarray(values, np.float64).view(np.int64)
    return _plain(np.ma.masked_equal(integers, np.iinfo(np.int64).min))
