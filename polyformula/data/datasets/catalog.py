"""Load the data sets that tests/tools/export_datasets.R exports from R."""

import json
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, suggestion
from polyformula.values.labels import rows_from_one

__all__ = ["dataset"]

_FOLDER = files("polyformula.data.datasets") / "data"


def dataset(name: str) -> pd.DataFrame:
    """A fresh copy of one of R's classic data sets, with R's row names and factor levels.

    An integer column with missing values holds floats, as is usual in pandas.

    >>> cars = dataset("cars")
    >>> cars.shape, int(cars.loc[1, "speed"])
    ((50, 2), 4)
    >>> list(dataset("warpbreaks")["tension"].cat.categories)
    ['L', 'M', 'H']
    """
    names = dataset_names()
    if not isinstance(name, str):
        raise PolyformulaError('dataset() takes a name in quotes, such as dataset("cars").')
    if name not in names:
        raise PolyformulaError(
            f"There is no data set named '{name}'.{suggestion(name, names)} "
            f"The data sets are: {', '.join(names)}."
        )
    stored = json.loads((_FOLDER / f"{name}.json").read_bytes())
    frame = pd.DataFrame({key: _column(column) for key, column in stored["columns"].items()})
    frame.index = pd.Index(stored["rows"]) if stored["rows"] else rows_from_one(len(frame))
    return frame


def dataset_names() -> list[str]:
    """The names that `dataset` accepts, in alphabetical order."""
    return sorted((file.name.removesuffix(".json") for file in _FOLDER.iterdir()), key=str.lower)


def _column(stored: dict[str, Any]) -> np.ndarray | pd.Categorical:
    values = np.array(stored["values"], dtype=float)
    if "levels" in stored:
        codes = np.nan_to_num(values).astype(np.int64) - 1
        return pd.Categorical.from_codes(codes, stored["levels"], stored["class"] == "ordered")
    if stored["class"] == "integer" and not np.isnan(values).any():
        return values.astype(np.int64)
    return values
