"""Frames from other values, and frames one below another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    Labelled,
    ObjectLike,
    as_object,
    as_value,
)
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import frame_from, table_rows
from polyformula.values.coercion import (
    as_text,
    as_vector,
    combined,
    labelled,
    with_levels,
)
from polyformula.values.from_python import columns_of, from_python
from polyformula.values.indexing import as_list, length_of
from polyformula.values.kinds import (
    Factor,
    List,
    Times,
    Vector,
    is_matrix,
    kind_of,
    object_index,
)
from polyformula.values.labels import (
    has_automatic_rows,
    label,
    labels_of,
    row_labels_from,
    rows_from_one,
    syntactic_name,
    unique_names,
)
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
    value = as_object(x, "x")
    if isinstance(value, pd.DataFrame):
        frame = value.copy(deep=not SHARES_SAFELY)
    elif getattr(value, "is_table", False):
        frame = table_rows(value, responseName)
    elif is_matrix(value):
        names = [name or f"V{k}" for k, name in enumerate(value.names or [""] * value.shape[1], 1)]
        rows = value.labels[0]
        rows = (
            rows
            if rows is None or rows.is_unique
            else object_index(unique_names(map(syntactic_name, labels_of(rows))))
        )
        frame = frame_from(
            [Labelled(replace(value, labels=(rows, object_index(names))), "")],
            bool(stringsAsFactors),
        )
    else:
        frame = frame_from(
            [Labelled(value, "", Caller().spell(x, 0, "x", "x"))], bool(stringsAsFactors)
        )
        if isinstance(value, List):
            frame.columns = unique_names(map(syntactic_name, frame.columns))
    return frame if row_names is None else frame.set_axis(row_labels_from(row_names, len(frame)))


def stacked_frames(parts: Sequence[Labelled]) -> pd.DataFrame:
    """R's rbind() of frames, whose columns are matched by name, and of rows given as vectors."""
    frames = [part.value for part in parts if isinstance(part.value, pd.DataFrame)]
    first = next((frame for frame in frames if len(frame)), frames[0])
    names, pieces, labels = first.columns, [], list[Any]()
    for value, tag, _ in parts:
        value = as_data_frame(value) if is_matrix(value) else value
        if isinstance(value, pd.DataFrame):
            if not len(value):
                continue
            if not names.equals(value.columns) and sorted(map(str, value.columns)) != sorted(
                map(str, names)
            ):
                raise PolyformulaError("rbind() needs frames with the same columns.")
            columns = columns_of(value if names.equals(value.columns) else value[names])
            own = rows_from_one(len(value)) if has_automatic_rows(value) else value.index
        else:
            items = as_list(value)
            if isinstance(value, List) and items.names and set(items.names) == set(names):
                items = List(items[items.names.index(name)] for name in names)
            columns = [as_vector(from_python(items[k % len(items)])) for k in range(len(names))]
            own = None
        pieces.append(columns)
        labels.append((tag, own, len(columns[0])))
    joined = [stacked_column(list(column)) for column in zip(*pieces)]
    return new_frame(names, joined, _stacked_labels(labels)) if pieces else first.copy()


def stacked_column(columns: list[Vector]) -> Vector:
    """The first column decides: a factor gains the new levels, and dates read text."""
    first = columns[0]
    if isinstance(first, Factor) and not first.is_text:
        texts = combined(
            [
                x if isinstance(x, Factor) and not x.is_text else replace(as_text(x), is_text=False)
                for x in columns
            ]
        )
        added = [level for x in columns if isinstance(x, Factor) for level in x.levels]
        is_ordered = all(getattr(x, "ordered", True) for x in columns if kind_of(x) == "a factor")
        return replace(with_levels(texts, list(dict.fromkeys(added))), ordered=is_ordered)  # type: ignore[arg-type]
    if isinstance(first, Times):
        return combined(
            [parsed_times(x, zone=first.zone) if isinstance(x, Factor) else x for x in columns]
        )
    return combined([as_text(x) if isinstance(x, Factor) else x for x in columns])


def _stacked_labels(parts: list[tuple[str, pd.Index | None, int]]) -> pd.Index | None:
    if not any(
        tag or not (own is None or own.equals(rows_from_one(size))) for tag, own, size in parts
    ):
        return None
    labels: list[Any] = []
    for tag, own, size in parts:
        counted = range(len(labels) + 1, len(labels) + size + 1)
        is_counting = (
            own is not None
            and own.equals(rows_from_one(size))
            and labels == [*range(1, counted.start)]
        )
        if tag:
            labels += (
                [tag]
                if size == 1
                else [f"{tag}.{x}" for x in (range(1, size + 1) if own is None else own)]
            )
        else:
            labels += counted if own is None or is_counting else own.tolist()
    index = pd.Index(labels)
    return (
        index
        if index.is_unique and index.dtype != object
        else object_index(unique_names(map(label, labels), ""))
    )


@r_function("stack")
def stack(x: ObjectLike) -> pd.DataFrame:
    """The columns end to end as `values`, beside the name of each one's column as `ind`."""
    items = as_list(x)
    if not items.names:
        raise PolyformulaError("stack() needs a frame, or a list with names.")
    kept = [(name, as_value(item, name)) for name, item in zip(items.names, items)]
    kept = [(name, value) for name, value in kept if kind_of(value) != "a factor"]
    codes = np.arange(len(kept)).repeat([length_of(value) for _, value in kept])
    return new_frame(
        ["values", "ind"],
        [combined([value for _, value in kept]), labelled(codes, [name for name, _ in kept])],
    )
