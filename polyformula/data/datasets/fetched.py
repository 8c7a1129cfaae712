"""The data of other R packages, in the user's cache: one zip file for each package."""

import io
import json
import os
import re
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from polyformula.data.files.r_data import load, readRDS
from polyformula.data.files.reading import read_table
from polyformula.errors import PolyformulaError

PACKAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.]{0,99}")
INDEX = "index.json"


class Index(NamedTuple):
    """What a package's zip file holds."""

    version: str
    licence: str
    is_lazy: bool  # `library` is enough to find its data, without `data`
    members: dict[str, str]  # each data set's file
    groups: dict[str, list[str]]  # the data sets that `data(name)` loads
    left_out: dict[str, str]  # each with the reason


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("POLYFORMULA_CACHE") or user_cache_path("polyformula")) / "data"


def fetched_packages() -> list[str]:
    return sorted(file.stem for file in cache_folder().glob("*.zip") if index_of(file.stem))


def index_of(package: str) -> Index | None:
    """None if it is not there. A damaged file counts as absent, so the command replaces it."""
    file = cache_folder() / f"{package}.zip"
    if not (PACKAGE_NAME.fullmatch(package) and os.path.isfile(file)):
        return None
    return _index(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _index(file: Path, changed_at: int) -> Index | None:
    try:
        with zipfile.ZipFile(file) as archive:
            return Index(**json.loads(archive.read(INDEX)))
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, TypeError):
        return None


def fetched_value(package: str, member: str, name: str) -> Any:
    try:
        with zipfile.ZipFile(cache_folder() / f"{package}.zip") as archive:
            data = archive.read(member)
    except (OSError, zipfile.BadZipFile, KeyError) as error:
        raise PolyformulaError(
            f"The stored data of {package} is damaged. Run: polyformula data --again {package}"
        ) from error
    if member.endswith(".rda"):
        return load(io.BytesIO(data))[name]
    return readRDS(io.BytesIO(data)) if member.endswith(".rds") else text_table(data, member)


def text_table(data: bytes, member: str) -> pd.DataFrame:
    """As R's `data` reads a .tab, .txt or .csv file."""
    separator = ";" if member.endswith(".csv") else ""
    return read_table(io.BytesIO(data), header=True, sep=separator, stringsAsFactors=True)
