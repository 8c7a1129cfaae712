"""R's readRDS and load. The rdata package parses the file, and the objects are rebuilt here."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.data.files.frame import row_index
from polyformula.data.files.sources import FileLike, contents, decoded, source_name
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import as_vector, strings_of, text_of, whole_if_complete
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    Array,
    Factor,
    Items,
    List,
    Logical,
    Times,
    Vector,
    numbers,
    object_index,
    with_names,
)
from polyformula.values.labels import rows_from_one
from polyformula.values.matrix_columns import SPREADS, Spread
from polyformula.values.tibbles import tibble_of
from polyformula.values.times import in_zone
from polyformula.values.to_python import new_frame, to_python

Saved: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | dict[str, object] | list[object] | None


class _NotData(PolyformulaError):
    """A function, a fit or the like."""


@r_function("readRDS", "read_rds", effects=Effect.READS)
def readRDS(file: FileLike) -> Saved:
    """The object that R's saveRDS wrote to a path, a URL or an open binary file.

    It keeps its names, levels, contrasts, dates and time zones.

    Examples
    --------
    >>> plants = readRDS("tests/data/files/saved/plants.rds")
    >>> list(plants["dose"].cat.categories)
    ['low', 'medium', 'high']
    """
    with _parsing(file, expects_workspace=False) as (tree, _):
        return _value(tree)


@r_function("load", effects=Effect.READS | Effect.INVISIBLE)
def load(file: FileLike) -> dict[str, Saved]:
    """The objects that R's save wrote, by name, less any functions and fits.

    Unlike R's, it makes no variables.

    Examples
    --------
    >>> load("tests/data/files/saved/workspace.RData")["plants"].shape
    (4, 7)
    """
    objects = {}
    with _parsing(file, expects_workspace=True) as (tree, _):
        for name, node in _pairs(tree):
            with suppress(_NotData):
                objects[name] = to_python(_value(node))
    return objects


def saved_classes(data: bytes, name: str) -> dict[str, list[str] | None]:
    """Each object's classes, or None if it is not data. `name` is for one that has none."""
    found: dict[str, list[str] | None] = {}
    with _parsing(io.BytesIO(data), None) as (tree, is_workspace):
        for key, node in _pairs(tree) if is_workspace else [(name, tree)]:
            found[key] = None
            with suppress(_NotData):
                _value(node)
                classes = dict(_pairs(node.attributes)).get("class")
                found[key] = strings_of(classes and _value(classes))
    return found


@contextmanager
def _parsing(file: FileLike, expects_workspace: bool | None) -> Iterator[tuple[Any, bool]]:
    """The file's tree, and whether `save` wrote it."""
    from polyformula.data.files._r_parser import parsed

    data = contents(file)
    is_workspace = data[:2] == b"RD"
    if expects_workspace == (not is_workspace) and data[:2] in (b"RD", b"X\n", b"A\n"):
        right = "save(): use load()" if is_workspace else "saveRDS(): use readRDS()"
        raise PolyformulaError(f"{source_name(file)} was written by {right}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about the insides of functions
            tree = parsed(data)
        yield tree, is_workspace
    except PolyformulaError:
        raise
    except Exception as error:  # rdata has no error type of its own.
        raise PolyformulaError(
            f"Cannot read {source_name(file)}: it is empty, damaged, not saved by R, or holds "
            f"something other than data ({error!r:.80}). In R, save the data alone with saveRDS()."
        ) from error


def _pairs(node: Any) -> Iterator[tuple[str, Any]]:
    while node is not None and node.info.type.name == "LIST":
        yield _string((node.tag.referenced_object or node.tag).value) or "", node.value[0]
        node = node.value[1]


def _string(node: Any) -> str | None:
    if node.value is None or node.value.isascii():
        return node.value if node.value is None else node.value.decode()
    return decoded(node.value, "latin-1" if node.info.gp & 4 else "")


def _value(node: Any) -> Any:
    kind, nodes = node.info.type.name, dict(_pairs(node.attributes))

    def attribute(name: str) -> Any:
        return _value(nodes[name]) if name in nodes else None

    classes, names = strings_of(attribute("class")), strings_of(attribute("names")) or None
    if kind == "NILVALUE":
        return None
    if kind == "VEC" and (not classes or {"data.frame", "POSIXlt", "AsIs", "list"} & set(classes)):
        items = list(map(_value, node.value))
        if "data.frame" in classes:
            frame = _frame(names or [], items, attribute("row.names"))
            return tibble_of(frame) if "tbl_df" in classes else frame
        if "POSIXlt" in classes:
            return _clock_times(dict(zip(names or [], items)), _zone(attribute("tzone")))
        return List(map(to_python, items), names)
    vector = _vector(node, classes, attribute)
    if "dim" not in nodes:
        return with_names(vector, names)
    shape, labels = tuple(map(int, numbers(as_vector(attribute("dim"))))), attribute("dimnames")
    titles = labels and labels.names or [None] * len(shape)
    indexes = (
        None if each is None else object_index(each, title)
        for each, title in zip(labels or [None] * len(shape), titles)
    )
    return Array(vector, shape, tuple(indexes), "table" in classes)


def _vector(node: Any, classes: list[str], attribute: Any) -> Vector:
    kind, values = node.info.type.name, node.value
    if kind == "STR":
        return text_of(list(map(_string, values)))
    if kind not in ("LGL", "INT", "REAL"):
        raise _NotData("The file holds a function, a fit or the like. In R, save the data alone.")
    if "integer64" in classes:  # data.table keeps these in the bits of doubles
        values = np.ma.masked_equal(np.asarray(values, float).view(np.int64), -(2**63))
    # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
    absent, values = np.ma.getmaskarray(values), np.ma.getdata(values)
    absent = absent | np.isnan(values)
    if values.dtype.kind == "i" and not absent.any():
        values = values.astype(np.int64)
    else:
        is_whole, values = values.dtype.kind == "i", np.where(absent, np.nan, values)
        values = whole_if_complete(values) if is_whole else values
    if "factor" in classes:
        levels = tuple("NA" if x is None else x for x in strings_of(attribute("levels")))
        codes, contrasts = np.nan_to_num(values).astype(np.int64) - 1, attribute("contrasts")
        contrasts = contrasts.levels[0] if isinstance(contrasts, Factor) else contrasts
        return Factor(codes, levels, "ordered" in classes, contrasts=contrasts)
    if "Date" in classes:
        return Times(values * float(SECONDS_A_DAY))
    if "POSIXct" in classes:
        return Times(values.astype(float), _zone(attribute("tzone")))
    return Logical(values) if kind == "LGL" else values


def _zone(names: Factor | None) -> str:
    """A time without a zone is local in R, but the file does not say where it was saved."""
    return next(iter(strings_of(names)), None) or "UTC"


def _clock_times(parts: dict[str, Any], zone: str) -> Times:
    """What strptime() gives: the year from 1900, the month from 0, and so on."""
    year, month, day, hour, minute, second = (
        numbers(as_vector(parts[name])) for name in ("year", "mon", "mday", "hour", "min", "sec")
    )
    months = np.nan_to_num((year - 70) * 12 + month).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(float) + day - 1
    return in_zone(Times(((days * 24 + hour) * 60 + minute) * 60 + second), zone)


def _row_labels(labels: Any) -> pd.Index:
    # R stores automatic row names as NA and the number of rows.
    if isinstance(labels, np.ndarray) and len(labels) == 2 and np.isnan(labels[0]):
        return rows_from_one(abs(int(labels[1])))
    if isinstance(labels, np.ndarray) and np.array_equal(labels, np.arange(len(labels)) + 1):
        return rows_from_one(len(labels))
    return row_index(rows := strings_of(labels), len(rows))


def _frame(names: list[str], columns: list[Any], labels: Any) -> pd.DataFrame:
    titles, vectors, spreads, index = [], [], {}, _row_labels(labels)
    for name, column in zip(names, columns):
        if isinstance(column, Array) and len(column.shape) > 1:  # as scale() and poly() leave
            spreads[name] = Spread.of(name, column, index)
            column = new_frame(column.names or range(1, column.shape[1] + 1), numbers(column).T)
        if isinstance(column, pd.DataFrame):
            titles += [f"{name}.{part}" for part in column] if column.shape[1] > 1 else [name]
            vectors += columns_of(column)
        else:
            titles.append(name)
            vectors.append(Items.of(column) if type(column) is List else as_vector(column))
    frame = new_frame(titles, vectors, index)
    frame.attrs |= {SPREADS: spreads} if spreads else {}
    return frame
