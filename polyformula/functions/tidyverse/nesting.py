"""Frames within frames, and a function of each group's frame."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, as_object
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.tidyverse.columns import labelled_columns
from polyformula.functions.tidyverse.computing import with_keys
from polyformula.functions.tidyverse.groups import (
    Grouped,
    Groups,
    NamedKey,
    are_integers_with_gaps,
    check_distinct,
    column_in,
    frame_of,
    grouped,
    renumbered,
    vectors_of,
)
from polyformula.functions.tidyverse.joins import bind_rows
from polyformula.functions.tidyverse.making import tibble_from
from polyformula.functions.tidyverse.mapping import Mapper, NamedMapper
from polyformula.functions.tidyverse.selection import NamedSelection, Selection, chosen
from polyformula.functions.tidyverse.vectors import common_size, vector_of
from polyformula.values.indexing import picked
from polyformula.values.kinds import Items, List, Vector, take
from polyformula.values.labels import groups_of, is_tibble
from polyformula.values.storage import column_array


def frames_of(groups: Groups, names: list[str] | None = None) -> Iterator[pd.DataFrame]:
    """Each group's rows, without the keys unless the `names` have them."""
    names = [x for x in groups.frame.columns if x not in groups.keys] if names is None else names
    rows = grouped(groups.frame[names].iloc[groups.order])
    whole = [x for k, x in enumerate(rows.columns) if are_integers_with_gaps(column_array(rows, k))]
    for number, (start, stop) in enumerate(zip(groups.bounds, groups.bounds[1 : groups.count + 1])):
        part = renumbered(rows.iloc[start:stop])
        yield part.assign(**{x: groups.part(x, number) for x in whole}) if whole else part


def below_one_another(groups: Groups, results: list[Any]) -> pd.DataFrame:
    """The frames that the groups gave, one below another, each beside its keys."""
    if not all(isinstance(as_object(x, "a result"), pd.DataFrame | None) for x in results):
        raise PolyformulaError("The function must give a data frame for each group.")
    rows = body_of(bind_rows)(*(Labelled(x, "") for x in results))
    frame = groups.beside_keys(vectors_of(rows), [0 if x is None else len(x) for x in results])
    return frame[[*(x for x in groups.keys if x not in rows), *rows]]


@r_function("nest", package="tidyr", labelled=True, pairs=False)
def nest(
    _data: Grouped, /, *columns: NamedSelection, _by: Selection | None = None, _key: str = "data"
) -> pd.DataFrame:
    """A row for each group, or each combination of the other columns, with a tibble of the rest."""
    frame = frame_of(_data)
    inner = {x: name or _key for x, name in labelled_columns(frame, columns).items()}
    outer = [x for x in frame.columns if x not in inner] if columns else list(groups_of(frame))
    groups = Groups(frame, outer if _by is None else _by)
    nested = {
        name: Items.of(List(frames_of(groups, [x for x in inner if inner[x] == name] or None)))
        for name in dict.fromkeys(inner.values() or [_key])
    }
    return grouped(groups.beside_keys(nested), [x for x in groups_of(frame) if x in groups.keys])


@r_function("nest_by", package="dplyr", labelled=True, pairs=False)
def nest_by(_data: Grouped, /, *keys: NamedKey) -> pd.DataFrame:
    """As `nest`, sorted by the keys, and with each row as a group."""
    frame, names = with_keys(_data, keys)
    groups = Groups(frame, names or list(groups_of(frame)), sort=True)
    nested = {"data": Items.of(List(frames_of(groups)))}
    result = grouped(groups.beside_keys(nested), groups.keys, rowwise=True)
    result.attrs["tibble.list_of"] = "data"
    return result


@r_function("unnest", package="tidyr", pairs=False)
def unnest(
    data: Grouped, cols: Selection, *, keep_empty: bool = False, names_sep: str | None = None
) -> pd.DataFrame:
    """A row for each row or element that lies within these columns of lists."""
    frame = frame_of(data)
    parts = {
        name: [_as_rows(item, name, names_sep) for item in column.as_list()]
        for name in chosen(cols, frame)
        if isinstance(column := column_in(frame, name), Items)
    }
    sizes = [max(common_size(row), keep_empty) for row in zip(*parts.values())] or [1] * len(frame)
    rows, columns = np.arange(len(frame)).repeat(sizes), dict[str, Vector]()
    for name, column in vectors_of(frame).items():
        new = {name: take(column, rows)}
        if name in parts:
            lengths = np.array(list(map(len, parts[name])))
            if not all(n in (0, 1, size) for n, size in zip(lengths, sizes)):
                raise PolyformulaError("The columns to unnest differ in size within a row.")
            within = (np.arange(len(rows)) - rows.searchsorted(rows)).clip(0, lengths[rows] - 1)
            places = np.where(within < 0, -1, (lengths.cumsum() - lengths)[rows] + within)
            whole = body_of(bind_rows)(*(Labelled(x, "") for x in parts[name]))
            new = {key: picked(x, places) for key, x in vectors_of(whole).items()}
        check_distinct([*columns, *new], " Give `names_sep`.")
        columns |= new
    return grouped(tibble_from(columns), groups_of(frame))


def _as_rows(item: Any, name: str, separator: str | None) -> pd.DataFrame:
    if isinstance(as_object(item, name), pd.DataFrame):
        return item if separator is None else item.add_prefix(name + separator)
    return tibble_from({} if item is None else {name: vector_of(item, name)})


@r_function("group_map", package="dplyr", pairs=False)
def group_map(_data: Grouped, _f: Mapper, *arguments: Any, **named: Any) -> List:
    """A list of the results of a function of each group's rows and of its keys."""
    groups = Groups(_data)
    keys = grouped(groups.beside_keys({}))
    if not groups.keys:
        return List([_f(groups.frame, keys, *arguments, **named)])
    pairs = ((rows, renumbered(keys.iloc[[k]])) for k, rows in enumerate(frames_of(groups)))
    return List(_f(*pair, *arguments, **named) for pair in pairs)


class _Parts(List):
    def render(self, *settings: object) -> NoReturn:
        raise PolyformulaError("R's print of group_split() is not ported. Print its frames.")


@r_function("group_split", package="dplyr", labelled=True, pairs=False)
def group_split(_data: Grouped, /, *keys: NamedKey) -> List:
    """A list of each group's rows."""
    frame, names = with_keys(_data, keys)
    groups = Groups(frame, list(groups_of(frame)) or names, sort=True)
    return _Parts(frames_of(groups, list(frame.columns)))


@r_function("group_modify", package="dplyr", pairs=False)
def group_modify(_data: Grouped, _f: Mapper, *arguments: Any, **named: Any) -> pd.DataFrame:
    """As `group_map`, for a function that gives a frame. They are stacked, beside the keys."""
    results = body_of(group_map)(_data, _f, *arguments, **named)
    return below_one_another(groups, results) if (groups := Groups(_data)).keys else results[0]


@r_function("do", package="dplyr", labelled=True, pairs=False)
def do(_data: Grouped, /, *functions: NamedMapper) -> pd.DataFrame:
    """As `group_modify`, but the rows have their keys. Named functions give columns of lists."""
    groups = Groups(_data)
    if groups.is_rowwise:
        raise PolyformulaError("do() does not work row by row. Use summarise() or reframe().")
    frame = groups.frame
    parts = frames_of(groups, list(frame.columns)) if is_tibble(frame) else [frame]
    results = [[each.value(part) for each in functions] for part in parts]
    if all(each.name for each in functions):
        lists = {each.name: Items.of(List(x)) for each, x in zip(functions, zip(*results))}
        return grouped(groups.beside_keys(lists), rowwise=bool(groups.keys))
    return below_one_another(groups, [x for (x,) in results]) if groups.keys else results[0][0]
