"""Load the data sets that tests/tools/export_datasets.R exports from R."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, suggestion
from polyformula.values.from_python import frame_as_matrix
from polyformula.values.kinds import SECONDS_A_DAY, Factor, List, Times, Vector
from polyformula.values.to_python import new_frame

_FOLDER = files("polyformula.data.datasets") / "data"
# The folders that hold each package's data. Without a package, the first to have the name wins.
_FOLDERS = {
    "datasets": ["datasets"],
    "MASS": ["MASS"],
    "carData": ["carData"],
    "car": ["carData"],
    "ISLR": ["ISLR"],
    "ISLR2": ["ISLR2", "ISLR"],
    "faraway": ["faraway"],
    "AER": ["AER"],
}


@r_function("dataset", package="polyformula")
def dataset(name: str, package: str | None = None) -> pd.DataFrame | Any:
    """A fresh copy of a data set of R or of a textbook, with R's row names and factor levels.

    Parameters
    ----------
    name : str
        As in R, such as "cars", "Wage" or "state.x77".
    package : {"datasets", "MASS", "carData", "ISLR", "ISLR2", "faraway", "AER"}, optional
        Whose version to give. By default, the first of these that has the name.

    Returns
    -------
    DataFrame
        An integer column with missing values holds floats. The `state.*` vectors are arrays.

    Examples
    --------
    >>> list(dataset("warpbreaks")["tension"].cat.categories)
    ['L', 'M', 'H']
    >>> dataset("Boston").shape, dataset("Boston", package="ISLR2").shape
    ((506, 14), (506, 13))
    """
    stored = json.loads(_file(name, package).read_bytes())
    columns = list(map(_column, stored["columns"].values()))
    if stored["class"] == "vector":
        return columns[0]
    if stored["class"] == "list":
        return List(columns, list(stored["columns"]))
    frame = new_frame(stored["columns"], columns, stored["rows"] and pd.Index(stored["rows"]))
    return frame_as_matrix(frame) if stored["class"] == "matrix" else frame


@cache
def datasets_by_package() -> Mapping[str, Mapping[str, Any]]:
    """Each package's data sets by name, with the file of each. No file is opened."""
    return {
        package: {
            file.name.removesuffix(".json"): file
            for folder in reversed(folders)
            for file in (_FOLDER / folder).iterdir()
        }
        for package, folders in _FOLDERS.items()
    }


def dataset_names() -> list[str]:
    """The names that `dataset` accepts, in alphabetical order."""
    return sorted(set().union(*datasets_by_package().values()), key=str.lower)


def _file(name: str, package: str | None) -> Any:
    packages = datasets_by_package()
    owners = [owner for owner, names in packages.items() if name in names]
    if not owners:
        names = dataset_names()
        hint = suggestion(name, names) or f" The data sets are: {', '.join(names)}."
        raise PolyformulaError(f"There is no data set named '{name}'.{hint}")
    if package is not None and package not in owners:
        raise PolyformulaError(f"'{name}' comes from {' and '.join(owners)}, not from '{package}'.")
    return packages[package or owners[0]][name]


def _column(stored: dict[str, Any]) -> Vector:
    values, kind = np.array(stored["values"], dtype=float), stored["class"]
    if "levels" in stored:
        codes = np.nan_to_num(values).astype(np.int64) - 1
        return Factor(codes, tuple(stored["levels"]), kind == "ordered", kind == "character")
    if kind == "Date":
        return Times(values * SECONDS_A_DAY)
    return values.astype(np.int64) if kind == "integer" and not np.isnan(values).any() else values
