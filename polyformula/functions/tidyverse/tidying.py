"""tidyr's verbs that split and paste columns, and fill in what is missing."""

import re
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, ObjectLike, Strings
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.text.patterns import compiled_pattern
from polyformula.functions.tidyverse.groups import (
    Grouped,
    Groups,
    NamedKey,
    column_in,
    frame_of,
    grouped,
)
from polyformula.functions.tidyverse.joins import anti_join, bind_rows, left_join
from polyformula.functions.tidyverse.making import crossing
from polyformula.functions.tidyverse.nesting import group_modify
from polyformula.functions.tidyverse.selection import NewName, Selection, all_chosen, chosen
from polyformula.functions.tidyverse.vectors import replace_na
from polyformula.values.coercion import missing, strings_of, text_of, whole_if_complete
from polyformula.values.indexing import picked
from polyformula.values.kinds import Logical, Vector
from polyformula.values.labels import groups_of
from polyformula.values.to_python import to_python


def _in_place_of(
    frame: pd.DataFrame, old: list[str], new: dict[str, Vector], place: int, remove: bool
) -> pd.DataFrame:
    names, gone = list(frame.columns), old * remove
    for name, vector in new.items():
        frame[name] = to_python(vector)
    others = [x for x in names if x not in (*gone, *new)]
    return frame[list(dict.fromkeys([*(x for x in others if x in names[:place]), *new, *others]))]


def converted(texts: list[Any]) -> Vector:
    """As the first of logical, integer and double that holds them all; or else as they are."""
    cells = [None if x in ("NA", "") else x for x in texts]
    found, truths = set(filter(None, cells)), {"TRUE": 1, "T": 1, "FALSE": 0, "F": 0, None: np.nan}
    if found <= truths.keys():
        return Logical(np.array([truths[x] for x in cells], float))
    values = pd.to_numeric(np.array(cells, object), errors="coerce").astype(float)
    if np.isnan(values).sum() > cells.count(None):
        return text_of([None if x == "NA" else x for x in texts])
    is_whole = all(re.fullmatch(r"\s*[-+]?\d{1,9}", x) for x in found)
    return whole_if_complete(values) if is_whole else values


@r_function("separate", package="tidyr", pairs=False)
def separate(
    data: Grouped,
    col: Selection,
    into: Strings,
    sep: str | int = "[^[:alnum:]]+",
    remove: bool = True,
    convert: bool = False,
    extra: Literal["warn", "drop", "merge"] = "warn",
    fill: Literal["warn", "right", "left"] = "warn",
) -> pd.DataFrame:
    """A column of text split into several, at a pattern or after a number of characters."""
    (name,), size = chosen(col, frame := frame_of(data)), len(into)

    def pieces(text: str) -> list[str | None]:
        if not isinstance(sep, str):
            return [text[: int(sep)], text[int(sep) :]]
        pattern = compiled_pattern(sep, False, True, False)
        parts = pattern.split(text, (size - 1) * (extra == "merge"))[:: pattern.groups + 1]
        if (len(parts) > size and extra == "warn") or (len(parts) < size and fill == "warn"):
            warn(f"separate() expected {size} pieces in each string of '{name}'.")
        blanks = [None] * (size - len(parts))
        return [*blanks, *parts] if fill == "left" else [*parts, *blanks]

    rows = [[None] * size if x is None else pieces(x) for x in strings_of(column_in(frame, name))]
    typed = converted if convert else text_of
    new = {key: typed([row[k] for row in rows]) for k, key in enumerate(into) if key}
    return _in_place_of(frame, [name], new, list(frame.columns).index(name) + 1, remove)


@r_function("unite", package="tidyr", pairs=False)
def unite(
    data: Grouped,
    col: NewName,
    *columns: Selection,
    sep: str = "_",
    remove: bool = True,
    na_rm: bool = False,
) -> pd.DataFrame:
    """Some columns pasted into one."""
    frame = frame_of(data)
    names = all_chosen(columns, frame) or list(frame.columns)
    rows = zip(*(strings_of(column_in(frame, name)) for name in names))
    parts = (["NA" if x is None else x for x in row if x is not None or not na_rm] for row in rows)
    place = min(map(list(frame.columns).index, names))
    return _in_place_of(frame, names, {col: text_of(list(map(sep.join, parts)))}, place, remove)


@r_function("fill", package="tidyr", pairs=False)
def fill(
    data: Grouped,
    *columns: Selection,
    _direction: Literal["down", "up", "downup", "updown"] = "down",
) -> pd.DataFrame:
    """Each missing value replaced by the one before it in its group, or by the one after."""
    groups = Groups(data)
    for name in all_chosen(columns, frame := groups.frame):
        column = column_in(frame, name)
        places = pd.Series(np.where(missing(column), np.nan, range(len(frame))))
        for way in re.findall("down|up", _direction):
            places = places.groupby(groups.codes).transform("ffill" if way == "down" else "bfill")
        frame[name] = to_python(picked(column, places.fillna(-1).to_numpy(int)))
    return frame


@r_function("expand", "modelr::data_grid", package="tidyr", labelled=True, pairs=False)
def expand(_data: Grouped, /, *keys: NamedKey) -> pd.DataFrame:
    """Every combination of the values of these columns, within each group."""

    def grid(rows: pd.DataFrame, _: object) -> pd.DataFrame:
        (whole,) = Groups(rows)
        return body_of(crossing)(*(Labelled(whole[x.value], x.name or x.value) for x in keys))

    return body_of(group_modify)(_data, grid)


@r_function("complete", package="tidyr", labelled=True, pairs=False)
def complete(_data: Grouped, /, *keys: NamedKey, fill: ObjectLike = None) -> pd.DataFrame:
    """The frame with a row for each combination of these columns. `fill` lists values for NA."""
    grid, frame = body_of(expand)(_data, *keys), frame_of(_data)
    if not set(grid) <= set(frame):
        raise PolyformulaError("complete() takes only columns that the frame has.")
    rows = bind_rows(left_join(grid, frame, list(grid)), anti_join(frame, grid, list(grid)))
    filled = rows if fill is None else cast(pd.DataFrame, replace_na(rows, fill))
    return grouped(filled, groups_of(frame))
