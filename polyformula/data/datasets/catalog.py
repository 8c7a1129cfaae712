"""Data sets by name: those that are shipped, and those that `polyformula data` has stored."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.data.datasets.fetched import fetched_packages, fetched_value, index_of
from polyformula.errors import PolyformulaError, suggestion
from polyformula.functions.statistics.time_series import TimeSeries
from polyformula.values.coercion import whole_if_complete
from polyformula.values.from_python import frame_as_matrix
from polyformula.values.kinds import SECONDS_A_DAY, Factor, List, Times, Vector
from polyformula.values.tibbles import tibble_of
from polyformula.values.to_python import new_frame

_FOLDER = files("polyformula.data.datasets") / "data"  # see tests/tools/export_datasets.R
# Without a package, the first to have the name wins.
_PACKAGES = """datasets MASS carData car ISLR ISLR2 faraway AER lme4 nlme plm palmerpenguins lmtest
    sandwich"""
_FOLDERS = {x: [x] for x in _PACKAGES.split()} | {"car": ["carData"], "ISLR2": ["ISLR2", "ISLR"]}
DATA_KEPT_IN = {"car": "carData"}
# A port must not take another package's data set of the same name for one of these.
_NOT_SHIPPED = {"AER": ["Grunfeld"], "palmerpenguins": ["penguins_raw"]}
_GROUPS = {  # of R's own
    "state": [f"state.{x}" for x in ("abb", "area", "center", "division", "name", "region", "x77")],
    "beavers": ["beaver1", "beaver2"],
    "stackloss": ["stack.loss", "stack.x", "stackloss"],
}


class PackageData(NamedTuple):
    """The data sets that an R package has on this machine."""

    loads: Mapping[str, list[str]]  # the data sets that `data(name)` gives, for each name
    unasked: frozenset[str]  # those that `library` is enough for
    by_name_alone: frozenset[str]  # those that `dataset` gives anywhere, without `package`
    left_out: Mapping[str, str]  # those that cannot be read, each with the reason
    command: str | None  # what would bring the rest, if any may be missing


def package_data(package: str) -> PackageData:
    """It opens no data set, and no connection."""
    home = DATA_KEPT_IN.get(package, package)
    shipped, index = _shipped().get(home, {}), index_of(home)
    names = {*shipped, *(index.members if index else _NOT_SHIPPED.get(home, ()))}
    groups = (_GROUPS if home == "datasets" else {}) | (index.groups if index else {})
    loads = {key: [x for x in group if x in names] for key, group in groups.items()}
    return PackageData(
        {name: [name] for name in names} | {key: own for key, own in loads.items() if own},
        frozenset(shipped if index and not index.is_lazy else names),
        frozenset(name for name, file in shipped.items() if file == _first_shipped(name)),
        index.left_out if index else {},
        None if index or home == "datasets" else f"polyformula data {home}",
    )


@r_function("dataset", package="polyformula")
def dataset(name: str, package: str | None = None) -> pd.DataFrame:
    """A fresh copy of a data set of R or of a textbook, with R's row names and factor levels.

    Parameters
    ----------
    name : str
        As in R, such as "cars", "Wage" or "state.x77".
    package : str, optional
        The R package, such as "ISLR2". Any on CRAN will do, once `polyformula data PACKAGE` has
        stored its data. By default a shipped data set comes first.

    Returns
    -------
    DataFrame
        An integer column with missing values holds floats. The few data sets that are not
        tables, such as `state.area`, are arrays or dicts, though a type checker is not told so.

    Examples
    --------
    >>> list(dataset("warpbreaks")["tension"].cat.categories)
    ['L', 'M', 'H']
    >>> dataset("Boston").shape, dataset("Boston", package="ISLR2").shape
    ((506, 14), (506, 13))
    """
    if file := _shipped().get(package, {}).get(name) if package else _first_shipped(name):
        return _from_json(json.loads(file.read_bytes()))
    packages = [DATA_KEPT_IN.get(package, package)] if package else fetched_packages()
    owners = {x: index for x in packages if (index := index_of(x)) and name in index.members}
    if not owners:
        raise _not_found(name, package)
    if len(owners) > 1:
        raise PolyformulaError(f"{' and '.join(owners)} each have a '{name}'. Give `package`.")
    ((owner, index),) = owners.items()
    return fetched_value(owner, index.members[name], name)


def _from_json(stored: dict[str, Any]) -> Any:
    columns = list(map(_column, stored["columns"].values()))
    if stored["class"] == "vector":
        return columns[0]
    if stored["class"] == "list":
        return List(columns, list(stored["columns"]))
    frame = new_frame(stored["columns"], columns, stored["rows"] and pd.Index(stored["rows"]))
    if stored["class"] == "tibble":
        return tibble_of(frame)
    if stored["class"] == "ts":  # by year, which labels its rows
        return TimeSeries(frame, 1)
    return frame_as_matrix(frame) if stored["class"] == "matrix" else frame


def datasets_by_package() -> Mapping[str, Mapping[str, Any]]:
    """Each package's data sets by name, with what tells two versions apart."""
    found = {package: dict(names) for package, names in _shipped().items()}
    for package in [*fetched_packages(), *DATA_KEPT_IN]:
        if index := index_of(DATA_KEPT_IN.get(package, package)):
            found[package] = dict.fromkeys(index.members, package) | found.get(package, {})
    return found


@cache
def _shipped() -> Mapping[str, Mapping[str, Any]]:
    """Each package's data sets by name, with the file of each."""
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


def _first_shipped(name: str) -> Any:
    return next((names[name] for names in _shipped().values() if name in names), None)


def _not_found(name: str, package: str | None) -> PolyformulaError:
    if package is None:
        return PolyformulaError(
            f"There is no data set named '{name}'.{suggestion(name, dataset_names())} "
            "For one of another R package, run: polyformula data PACKAGE"
        )
    here = package_data(package)
    if name in here.left_out:
        return PolyformulaError(f"{package}'s '{name}' cannot be used: {here.left_out[name]}.")
    owners = [owner for owner, names in datasets_by_package().items() if name in names]
    hint = f" It comes from {' and '.join(owners)}." if owners else suggestion(name, here.loads)
    advice = f" To store all of {package}'s data, run: {here.command}" if here.command else ""
    return PolyformulaError(f"There is no '{name}' of {package} here.{hint}{advice}")


def _column(stored: dict[str, Any]) -> Vector:
    values, kind = np.array(stored["values"], dtype=float), stored["class"]
    if "levels" in stored:
        codes = np.nan_to_num(values).astype(np.int64) - 1
        return Factor(codes, tuple(stored["levels"]), kind == "ordered", kind == "character")
    if kind == "Date":
        return Times(values * SECONDS_A_DAY)
    return whole_if_complete(values) if kind == "integer" else values
