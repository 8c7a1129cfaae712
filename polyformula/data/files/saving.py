"""R's saveRDS, in the format that "R Internals" describes. Only data is saved."""

import gzip
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_object
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.data.files.sources import FileLike
from polyformula.errors import PolyformulaError
from polyformula.functions.text.output import write_text
from polyformula.values.coercion import is_integer, missing, strings_of, text_of
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import SECONDS_A_DAY, Array, Factor, List, Logical, Times
from polyformula.values.labels import has_automatic_rows, is_tibble, labels_of

_SYMBOL, _PAIR, _STRING, _NULL = 1, 2, 9, 254
_LOGICAL, _INTEGER, _REAL, _TEXT, _LIST = 10, 13, 14, 16, 19
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _IS_UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 15
_NA_INTEGER, _NA_REAL = -(2**31), 0x7FF00000000007A2
_WRITES = Effect.WRITES | Effect.INVISIBLE


@r_function("saveRDS", effects=_WRITES, pairs=False)
def saveRDS(object: object, file: FileLike, *, compress: object = True) -> None:
    """Save a vector, a matrix, a frame or a list of them, for `readRDS` here or in R."""
    start = b"X\n" + _integers(2, 0x040000, 0x020300)  # the format, and the versions of R
    write_text(gzip.compress(start + _item(object), 1, mtime=0), file, False, "")


@r_function("write_rds", package="readr", effects=_WRITES, pairs=False)
def write_rds(x: object, file: FileLike, compress: str = "none") -> Any:
    """`saveRDS`, which gives `x` back."""
    saveRDS(x, file)
    return x


def _integers(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def _string(text: str | None) -> bytes:
    if text is None:
        return _integers(_STRING, -1)
    data = text.encode()
    return _integers(_STRING | _IS_UTF8 * (not text.isascii()), len(data)) + data


def _vector(kind: int, length: int, data: bytes, attributes: Mapping[str, Any]) -> bytes:
    pairs = [
        _integers(_PAIR | _HAS_TAG, _SYMBOL) + _string(name) + _item(value)
        for name, value in attributes.items()
        if value is not None
    ]
    flags = kind | _HAS_ATTRIBUTES * bool(pairs) | _IS_OBJECT * bool(attributes.get("class"))
    return b"".join([_integers(flags, length), data, *pairs, _integers(_NULL) * bool(pairs)])


def _texts(labels: Sequence[Any] | pd.Index | None) -> Factor | None:
    return None if labels is None else text_of(labels_of(pd.Index(labels)))


def _item(given: object, **attributes: Any) -> bytes:
    x = as_object(given, "object") if not isinstance(given, bytes) else given
    if x is None or isinstance(x, bytes):
        return x or _integers(_NULL)
    if isinstance(x, pd.DataFrame):
        counted = _vector(_INTEGER, 2, _integers(_NA_INTEGER, -len(x)), {})
        attributes["row.names"] = counted if has_automatic_rows(x) else _texts(x.index)
        attributes["class"] = _texts(["tbl_df", "tbl"] * is_tibble(x) + ["data.frame"])
        x = List(columns_of(x), labels_of(x.columns))
    if isinstance(x, List):
        attributes["names"] = _texts(x.names)
        return _vector(_LIST, len(x), b"".join(map(_item, x)), attributes)
    if isinstance(x, Array):
        if len(x.shape) == 1 and not x.is_table:
            return _item(x.data, names=_texts(x.labels[0]))
        titles = [getattr(each, "name", None) or "" for each in x.labels]
        labels = List(map(_texts, x.labels), titles if any(titles) else None)
        attributes = {"dim": np.array(x.shape), "dimnames": labels if any(labels) else None}
        return _item(x.data, **attributes, **{"class": "table" if x.is_table else None})
    if isinstance(x, Factor) and x.is_text:
        return _vector(_TEXT, len(x), b"".join(map(_string, strings_of(x))), attributes)
    return _numbers(x, attributes)


def _numbers(x: object, attributes: dict[str, Any]) -> bytes:
    if isinstance(x, Factor):
        classes = _texts(["ordered"] * x.ordered + ["factor"])
        attributes |= {"levels": _texts(x.levels), "class": classes, "contrasts": x.contrasts}
        kind, values = _INTEGER, x.codes + 1
    elif isinstance(x, Times):
        attributes |= {"class": _texts(["Date"] if x.is_date else ["POSIXct", "POSIXt"])}
        attributes |= {"tzone": None if x.is_date else str(x.zone)}
        kind, values = _REAL, x.values / (SECONDS_A_DAY if x.is_date else 1)
    elif isinstance(x, Logical):
        kind, values = _LOGICAL, x.values
    elif isinstance(x, np.ndarray) and x.dtype.kind in "iuf":
        if x.dtype.kind != "f" and (abs(x) > 2**53).any():
            raise PolyformulaError("R cannot hold integers above 2^53. Save them as text.")
        kind, values = _INTEGER if is_integer(x) and not (abs(x) >= 2**31).any() else _REAL, x
    else:
        raise PolyformulaError("Only vectors, matrices, frames and lists of them can be saved.")
    if kind == _REAL:
        cells = np.where(missing(x), _NA_REAL, np.asarray(values, float).view("i8")).astype(">i8")
    else:
        cells = np.where(missing(x), _NA_INTEGER, values).astype(">i4")
    return _vector(kind, len(x), cells.tobytes(), attributes)
