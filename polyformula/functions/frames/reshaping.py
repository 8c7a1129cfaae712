"""Frames from other values, and frames one below another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, ObjectLike, as_object, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import frame_from, table_rows
from polyformula.functions.text.strings import valid_names
from polyformula.text.strings import quoted
from polyformula.values.arrays import transposed
from polyformula.values.cells import class_of
from polyformula.values.coercion import (
    as_text,
    as_vector,
    combined,
    in_one_kind,
    labelled,
    level_text,
    rematched,
    strings_of,
    with_levels,
)
from polyformula.values.from_python import columns_of, from_python
from polyformula.values.indexing import as_list, length_of
from polyformula.values.kinds import (
    NA_LEVEL,
    Array,
    Durations,
    Factor,
    List,
    Times,
    is_matrix,
    kind_of,
    numbers,
    object_index,
    take,
    with_cells,
    with_names,
)
from polyformula.values.labels import (
    as_plain_frame,
    has_automatic_rows,
    labels_of,
    like,
    row_labels_from,
    rows_from_one,
    unique_names,
)
from polyformula.values.replacement import replaced
from polyformula.values.times import parsed_times
from polyformula.values.to_python import SHARES_SAFELY, new_frame


@r_function("as.data.frame")
def as_data_frame(
    x: Any,
    row_names: Any = None,
    *,
    stringsAsFactors: bool | None = None,
    responseName: str = "Freq",
) -> pd.DataFrame:
    """A matrix, a list or a vector as a data frame; a table as a row for each cell."""
    if hasattr(type(x), "as_data_frame") and row_names is None:  # a result with a way of its own
        return x.as_data_frame()
    value = as_object(x, "x")
    if isinstance(value, pd.DataFrame):
        frame = as_plain_frame(value.copy(deep=not SHARES_SAFELY))
    elif getattr(value, "is_table", False):
        frame = table_rows(value, responseName, stringsAsFactors is not False)
    elif is_matrix(value):
        names = [name or f"V{k}" for k, name in enumerate(value.names or [""] * value.shape[1], 1)]
        named = replace(value, labels=(value.labels[0], object_index(names)))
        frame = frame_from([Labelled(named, "")], bool(stringsAsFactors))
    else:
        column = Labelled(value, "", Caller().spell(x, 0, "x", "x"))
        frame = frame_from([column], bool(stringsAsFactors))
        if isinstance(value, List):
            frame.columns = valid_names(labels_of(frame.columns))
    return frame if row_names is None else frame.set_axis(row_labels_from(row_names, len(frame)))


def stacked_frames(parts: Sequence[Labelled]) -> pd.DataFrame:
    """R's rbind() of frames, whose columns are matched by name, and of rows given as vectors."""
    frames = [part.value for part in parts if isinstance(part.value, pd.DataFrame)]
    first = next((frame for frame in frames if frame.size), max(frames, key=length_of))
    if not len(first) and (rest := [x for x in parts if not isinstance(x.value, pd.DataFrame)]):
        first = _first_row(rest[0].value)  # R forgets an empty frame, names and all
    names, pieces, labels = first.columns, [], list[Any]()
    own: pd.Index | None
    for value, tag, _ in parts:
        value = as_data_frame(value) if is_matrix(value) else value
        if isinstance(value, pd.DataFrame):
            if not value.size:
                continue
            is_alike = names.equals(value.columns)
            if not is_alike and sorted(labels_of(value.columns)) != sorted(labels_of(names)):
                raise PolyformulaError("rbind() needs frames with the same columns.")
            columns = columns_of(value if is_alike else value[names])
            own = rows_from_one(len(value)) if has_automatic_rows(value) else value.index
        else:
            items = as_list(value)
            if isinstance(value, List) and items.names and set(items.names) == set(names):
                items = List(items[items.names.index(name)] for name in names)
            columns = [as_vector(from_python(items[k % len(items)])) for k in range(len(names))]
            own = rows_from_one(len(columns[0])) if isinstance(value, List) else None
            # Only a frame can bring a factor new levels.
            columns = [
                replaced(take(x, slice(0)), [np.arange(len(new)) + 1], new)
                if kind_of(x) == "a factor"
                else new
                for x, new in zip(columns_of(first), columns)
            ]
        pieces.append(columns)
        labels.append((tag, own, len(columns[0])))
    joined = [stacked_column(list(column)) for column in zip(*pieces)]
    frame = new_frame(names, joined, _stacked_labels(labels)) if pieces else first.copy()
    return like(frame, first)


def _first_row(value: Any) -> pd.DataFrame:
    if is_matrix(value):
        return as_data_frame(value)
    items = as_list(value)
    if not items.names:
        mark = "L" if isinstance(value, List) else ""  # as R writes an integer within a list
        items = List(items, [_spelt(from_python(x), mark) for x in items])
    return as_data_frame(items)


def _spelt(item: Any, integer_mark: str) -> str:
    text, kind = "".join(strings_of(item)), class_of(as_vector(item))
    return quoted(text) if kind == "character" else text + integer_mark * (kind == "integer")


def stacked_column(columns: list[Any]) -> Any:
    """The first column decides: a factor gains the new levels, and dates read text."""
    first = columns[0]
    if any(map(is_matrix, columns)):
        if len({getattr(x, "shape", ())[1:] for x in columns}) > 1:
            raise PolyformulaError(
                "rbind() needs a column to be a matrix of one width in each frame."
            )
        rows = combined([transposed(x) for x in columns])
        shape = (first.shape[1], sum(map(len, columns)))
        return transposed(Array(rows, shape, (first.labels[1], None)))
    if isinstance(first, Durations):
        amounts = [numbers(in_one_kind(first, x)[1]) for x in columns]
        return with_cells(first, np.concatenate(amounts))
    if isinstance(first, Factor) and not first.is_text:
        texts = rematched(combined([replace(level_text(x), is_text=False) for x in columns]))
        added = [level for x in columns if isinstance(x, Factor) for level in x.levels]
        is_ordered = all(getattr(x, "ordered", True) for x in columns if kind_of(x) == "a factor")
        return replace(with_levels(texts, list(dict.fromkeys(added))), ordered=is_ordered)
    read = partial(parsed_times, zone=first.zone) if isinstance(first, Times) else as_text
    return combined([read(x) if isinstance(x, Factor) else x for x in columns])


def _stacked_labels(parts: list[tuple[str, pd.Index | None, int]]) -> pd.Index | None:
    """Rows that were only counted are counted on, until a part has labels of its own."""
    if all(own is None or not tag and own.equals(rows_from_one(n)) for tag, own, n in parts):
        return None  # as in R, the name of a vector alone gives no row names
    pieces, start, is_counting = list[pd.Index](), 1, True
    for tag, own, size in parts:
        counted: pd.Index = pd.RangeIndex(start, start := start + size)
        if tag := tag.replace(NA_LEVEL, "NA"):
            ends = rows_from_one(size) if own is None else own
            own = object_index([tag] if size == 1 else [f"{tag}.{end}" for end in ends])
        elif own is None or (is_counting and own.equals(rows_from_one(size))):
            own = counted
        pieces.append(own)
        is_counting = is_counting and own.equals(counted)
    if is_counting:  # R takes them for names, since some part did not count its own rows from 1
        return pd.Index(np.arange(1, start))
    index = pieces[0].append(pieces[1:]).rename(None)
    if index.is_unique and index.dtype != object:
        return index
    return object_index(unique_names(labels_of(index), ""))


@r_function("stack", package="utils")
def stack(x: ObjectLike) -> pd.DataFrame:
    """The columns end to end as `values`, beside the name of each one's column as `ind`."""
    items = as_list(x)
    if not items.names:
        raise PolyformulaError("stack() needs a frame, or a list with names.")
    kept = [(name, as_value(item, name)) for name, item in zip(items.names, items)]
    kept = [(name, x) for name, x in kept if kind_of(x) in ("numeric", "text", "logical")]
    codes = np.arange(len(kept)).repeat([length_of(value) for _, value in kept])
    ind = labelled(codes, [name for name, _ in kept])
    own = [label for _, x in kept for label in getattr(x, "names", None) or [""] * len(x)]
    values = with_names(combined([x for _, x in kept]), own if any(own) else None)
    return frame_from([Labelled(values, "values"), Labelled(ind, "ind")])
