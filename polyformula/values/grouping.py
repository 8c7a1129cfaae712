"""Finding the distinct values of a long column quickly, however it is stored."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.values.coercion import FEW_VALUES, text_of, text_vector
from polyformula.values.kinds import Factor

_SAMPLE = 2000
_HASH_FACTOR = 16777619


def from_strings(strings: Any) -> Factor:
    codes, distinct = pd.factorize(strings)
    return text_vector(codes, list(map(str, distinct.tolist())))


def repeated_objects(cells: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """Codes and one cell for each, if the column is a few objects many times over.

    That is usual, and their addresses are much quicker to compare than their contents.
    """
    if len(cells) <= _SAMPLE:
        return None
    addresses = np.frombuffer(cells.tobytes(), dtype=np.intp)
    has_repeats = len(np.unique(addresses[:_SAMPLE])) < 0.9 * _SAMPLE
    return _one_of_each(cells, addresses) if has_repeats else None


def from_fixed_width(strings: NDArray[np.str_]) -> Factor:
    """Grouping by a hash saves making a Python string of every row."""
    if len(strings) > _SAMPLE and strings.itemsize:
        characters = np.ascontiguousarray(strings).view(np.uint32).reshape(len(strings), -1)
        multipliers = np.full(characters.shape[1], _HASH_FACTOR, np.uint32).cumprod(dtype=np.uint32)
        codes, distinct = _one_of_each(strings, characters @ multipliers)
        if (distinct.take(codes).view(np.uint32) == characters.ravel()).all():
            return text_vector(codes, distinct.tolist())
    return text_of(strings.tolist())


def _one_of_each(cells: NDArray[Any], keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A code for each key, and a cell for each code."""
    codes, distinct = pd.factorize(keys, size_hint=_SAMPLE)
    rows = np.empty(len(distinct), dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return codes, cells[rows]


def polars_text(strings: Any) -> Factor:
    import narwhals as nw

    if len(strings) <= FEW_VALUES:
        return from_strings(np.array(strings.to_list(), dtype=object))
    # The first rows nearly always show every string, and the cast is quicker than unique().
    for part in (strings.head(_SAMPLE), strings):
        levels = part.unique().drop_nulls().to_list()
        enum = strings.head(0).cast(nw.Enum(levels)).to_native().dtype
        coded = nw.from_native(strings.to_native().cast(enum, strict=False), series_only=True)
        if coded.null_count() == strings.null_count():
            break
    return text_vector(polars_codes(coded), levels)


def polars_codes(enum: Any) -> NDArray[np.int32]:
    return enum.to_native().to_physical().cast(int).fill_null(-1).to_numpy().astype(np.int32)
