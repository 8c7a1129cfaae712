"""dplyr's joins, and its frames one below or beside another."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, Labelled, ObjectLike, Strings, as_object
from polyformula.calls.function import body_of, defined, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.frames.making import frame_from
from polyformula.functions.frames.merging import matches
from polyformula.functions.numbers.logic import NA
from polyformula.functions.tidyverse.groups import (
    check_distinct,
    grouped,
    renumbered,
    rows_at,
    told_apart,
    vectors_of,
)
from polyformula.functions.tidyverse.making import NewColumn, tibble
from polyformula.functions.tidyverse.rows import distinct
from polyformula.functions.tidyverse.selection import chosen
from polyformula.functions.tidyverse.vectors import stacked, vector_of
from polyformula.values.coercion import strings_of, text_of
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list, picked
from polyformula.values.kinds import List, kind_of, names_of, take
from polyformula.values.labels import labels_of, like
from polyformula.values.recycling import stretched
from polyformula.values.to_python import new_frame


def _define_join(how: str, summary: str) -> Callable[..., Any]:
    def join(
        x: FrameLike,
        y: FrameLike,
        by: ObjectLike = None,
        *,
        suffix: Strings = (".x", ".y"),
        relationship: Literal["many-to-many"] | None = None,
    ) -> pd.DataFrame:
        theirs = [name for name in x if name in y] if by is None else strings_of(by)
        ours = theirs if names_of(by) is None else [a or b for a, b in zip(names_of(by), theirs)]  # type: ignore[arg-type]
        if not (chosen(ours, x) and chosen(theirs, y)):
            raise PolyformulaError("The frames share no column. Say which to join with `by`.")
        left, right = vectors_of(x), vectors_of(y)
        keys = {a: stacked([left[a], right[b]], a) for a, b in zip(ours, theirs)}
        in_x, in_y = np.split(codes := row_codes(list(keys.values()), 0), [len(x)])
        sizes = np.bincount(in_y, minlength=len(codes))
        if how in ("semi", "anti"):
            return rows_at(x, np.flatnonzero((sizes[in_x] > 0) == (how == "semi")))
        rows, places = matches(in_x, sizes, keeps_all=how in ("left", "full"))
        lone = np.flatnonzero(~np.isin(in_y, in_x) & (how in ("right", "full")))
        partners = np.append(np.append(in_y.argsort(kind="stable"), -1)[places], lone)
        rows, others = np.append(rows, lone + len(x)), [name for name in y if name not in theirs]
        names = [name + suffix[0] * (name in others and name not in keys) for name in x]
        names += [name + suffix[1] * (name in x) for name in others]
        check_distinct(names, " Choose another `suffix`.")
        columns = [picked(keys.get(name, left[name]), rows) for name in x]
        return like(new_frame(names, columns + [picked(right[k], partners) for k in others]), x)

    summary += ' `by` names the keys, or is like `r.c(x_name="y_name")`.'
    return defined(join, f"{how}_join", summary, package="dplyr", pairs=False)


inner_join = _define_join("inner", "Each row of `x` beside each of its matches in `y`.")
left_join = _define_join("left", "As `inner_join`, but every row of `x` stays.")
right_join = _define_join("right", "As `inner_join`, and then the other rows of `y`.")
full_join = _define_join("full", "As `left_join`, and then the other rows of `y`.")
semi_join = _define_join("semi", "The rows of `x` that have a match in `y`.")
anti_join = _define_join("anti", "The rows of `x` that have no match in `y`.")


def _frames(name: str, given: object) -> list[tuple[str, pd.DataFrame]]:
    """A list holds frames, unless it is itself a row, as a named vector is."""
    value = as_object(given, "a frame")
    if value is None or isinstance(value, pd.DataFrame):
        return [] if value is None else [(name, value)]
    items = as_list(value)
    if not items.names and not isinstance(value, List):
        raise PolyformulaError("bind_rows() takes frames, lists of them, and vectors with names.")
    if items.names and not any(isinstance(x, pd.DataFrame | Mapping | pd.Series) for x in items):
        return [(name, tibble(*map(Labelled, items, items.names)))]
    return [x for pair in zip(items.tags, items) for x in _frames(*pair)]


@r_function("bind_rows", package="dplyr", labelled=True, pairs=False)
def bind_rows(*frames: Any, _id: str | None = None) -> pd.DataFrame:
    """Frames one below another, with NA where one lacks a column. `_id` names each row's source."""
    parts = [part for each in frames for part in _frames(each.name, each.value)]
    tables, sizes = [vectors_of(x) for _, x in parts], [len(x) for _, x in parts]
    columns = {
        name: stacked([x.get(name, stretched(NA, n)) for x, n in zip(tables, sizes)], name)
        for name in dict.fromkeys(name for table in tables for name in table)
    }
    if _id is not None:
        is_named = all(name for name, _ in parts)
        tags = text_of([name if is_named else str(k) for k, (name, _) in enumerate(parts, 1)])
        columns = {_id: take(tags, np.arange(len(parts)).repeat(sizes)), **columns}
    frame = new_frame(columns, columns.values())
    indexes = [x.index for _, x in parts]
    if any(x.dtype.kind not in "iu" for x in indexes):
        own = [[""] * len(x) if x.dtype.kind in "iu" else labels_of(x) for x in indexes]
        frame.index = told_apart([label for labels in own for label in labels])
    return like(frame, parts[0][1]) if parts else grouped(frame)


@r_function("add_row", package="tibble", labelled=True, pairs=False)
def add_row(_data: FrameLike, /, *columns: NewColumn) -> pd.DataFrame:
    """The frame with more rows at its end, which are NA in the other columns."""
    rows = body_of(tibble)(*columns)
    chosen(list(rows), _data)
    return bind_rows(_data, rows)


def _beside(part: Labelled) -> Labelled:
    if isinstance(x := part.value, pd.DataFrame):
        return Labelled(renumbered(x), "")
    if kind_of(x) == "a matrix":
        return Labelled(x, "")
    return Labelled(vector_of(x, "a column"), part.name or "...0")


@r_function("bind_cols", package="dplyr", labelled=True, pairs=False)
def bind_cols(*frames: ObjectLike) -> pd.DataFrame:
    """Frames and vectors side by side. A blank or repeated name gains its place, as in `x...3`."""
    if len(frames) == 1 and isinstance(items := frames[0].value, List):
        frames = tuple(map(Labelled, map(from_python, items), items.tags))
    frame = frame_from([_beside(part) for part in frames if part.value is not None])
    frame = frame.set_axis(told_apart(labels_of(frame.columns)), axis=1)
    first = next((part.value for part in frames if part.value is not None), None)
    return like(frame, first) if isinstance(first, pd.DataFrame) else grouped(frame)


def _define_set_operation(name: str, rows: Callable[..., pd.DataFrame]) -> Callable[..., Any]:
    def body(x: ObjectLike, y: ObjectLike) -> Any:
        if not isinstance(x, pd.DataFrame):
            return required_function(name).call_from_python(x, y)
        return distinct(rows(x, y))

    summary = f"As base R's `{name}`, but frames are sets of rows."
    return defined(body, f"dplyr::{name}", summary, package="dplyr", pairs=False)


setdiff = _define_set_operation("setdiff", anti_join)
intersect = _define_set_operation("intersect", semi_join)
union = _define_set_operation("union", bind_rows)
