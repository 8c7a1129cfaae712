"""tidyr's long and wide layouts."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, ObjectLike, Strings, VectorLike
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.numbers.logic import NA
from polyformula.functions.tidyverse.groups import check_distinct, first_rows, grouped, vectors_of
from polyformula.functions.tidyverse.selection import NewName, Selection, all_chosen, chosen
from polyformula.functions.tidyverse.tidying import converted
from polyformula.functions.tidyverse.vectors import coalesce, stacked
from polyformula.values.coercion import (
    as_text,
    labelled,
    missing,
    numbers_like,
    strings_of,
    text_of,
)
from polyformula.values.indexing import picked
from polyformula.values.kinds import Array, Factor, Logical, Vector, kind_of, take
from polyformula.values.labels import as_plain_frame, groups_of, labels_of, like
from polyformula.values.limits import check_size
from polyformula.values.to_python import new_frame


def _frame(*columns: tuple[str, Vector]) -> pd.DataFrame:
    check_distinct(names := [name for name, _ in columns])
    return new_frame(names, [vector for _, vector in columns])


def _long(
    ids: dict[str, Vector], keys: Mapping[str, Vector], value: tuple[str, Vector], places: Any
) -> pd.DataFrame:
    """`places` are those among the columns' values, which lie end to end."""
    columns, rows = np.divmod(places, max(len(value[1]) // len([*keys.values()][0]), 1))
    kept = [(name, take(x, rows)) for name, x in ids.items()]
    names = [(name, take(x, columns)) for name, x in keys.items()]
    return _frame(*kept, *names, (value[0], take(value[1], places)))


@r_function("pivot_longer", package="tidyr", pairs=False)
def pivot_longer(
    data: FrameLike,
    cols: Selection,
    *,
    names_to: Strings = ("name",),
    names_prefix: str = "",
    names_sep: str | None = None,
    names_pattern: str | None = None,
    values_to: str = "value",
    values_drop_na: bool = False,
) -> pd.DataFrame:
    """A row for each row's value in each of `cols`, beside the other columns."""
    ids, names = vectors_of(data), chosen(cols, data)
    if not names:
        raise PolyformulaError("pivot_longer() needs at least one column in `cols`.")
    values = stacked([ids.pop(name) for name in names], values_to)
    places = np.arange(len(values)).reshape(len(names), len(data)).ravel("F")
    places = places[~missing(values)[places]] if values_drop_na else places
    stems = [re.sub(f"^{names_prefix}", "", name) for name in names]
    if names_pattern:
        parts = [found.groups() if (found := re.search(names_pattern, x)) else () for x in stems]
    else:
        parts = [tuple(re.split(names_sep, x) if names_sep else [x]) for x in stems]
    if ".value" in names_to or {*map(len, parts)} != {len(names_to)}:
        raise PolyformulaError('Each name needs a part for each of `names_to`, none ".value".')
    keys = dict(zip(names_to, map(text_of, zip(*parts))))
    return grouped(_long(ids, keys, (values_to, values), places), groups_of(data))


@r_function("gather", package="tidyr", pairs=False)
def gather(
    data: FrameLike,
    key: NewName = "key",
    value: NewName = "value",
    *columns: Selection,
    na_rm: bool = False,
    factor_key: bool = False,
) -> pd.DataFrame:
    """As `pivot_longer`, but a column at a time, and values of mixed kinds become text."""
    ids = vectors_of(data)
    names = all_chosen(columns, data) if columns else list(data)
    if not names:
        return data.copy()
    parts = [ids.pop(name) for name in names]
    kinds = {(x.levels, x.ordered) if kind_of(x) == "a factor" else kind_of(x) for x in parts}  # type: ignore[union-attr]
    is_mixed = len(kinds) > 1 and any(isinstance(x, Factor) for x in parts)
    values = stacked([as_text(x) for x in parts] if is_mixed else parts, value)
    places = np.flatnonzero(~(missing(values) & na_rm))
    keys = labelled(np.arange(len(names)), names) if factor_key else text_of(names)
    long = _long(ids, {key: keys}, (value, values), places)
    return like(long.set_axis(places + 1) if len(places) < len(values) else long, data)


@r_function("melt", package="reshape2", pairs=False)
def melt(
    data: ObjectLike,
    id_vars: Strings | None = None,
    measure_vars: Strings | None = None,
    variable_name: str = "variable",
    *,
    na_rm: bool = False,
    value_name: str = "value",
) -> pd.DataFrame:
    """As `gather`. By default, factors and text name the rows and the rest is stacked.

    A matrix or a table gets a row for each cell.
    """
    if not isinstance(data, pd.DataFrame):
        if not isinstance(data, Array) or len(data.shape) < 2 or id_vars or measure_vars:
            raise PolyformulaError("melt() needs a data frame, or else a matrix alone.")
        places = np.flatnonzero(~(missing(data) & na_rm))
        indexes = np.unravel_index(places, data.shape, order="F")
        keys = [_melted(k, data.labels[k], index) for k, index in enumerate(indexes)]
        return _frame(*keys, (value_name, take(data.data, places))).set_axis(places + 1)
    if id_vars is None:
        discrete = [name for name, x in vectors_of(data).items() if isinstance(x, Factor | Logical)]
        id_vars = discrete if measure_vars is None else [x for x in data if x not in measure_vars]
    names = measure_vars or [name for name in data if name not in id_vars]
    frame = as_plain_frame(data[chosen([*id_vars, *names], data)])
    return gather(frame, variable_name, value_name, names, na_rm=na_rm, factor_key=True)


def _melted(side: int, labels: pd.Index | None, places: np.ndarray) -> tuple[str, Vector]:
    """Labels that spell numbers become those, and others a factor."""
    if labels is None:
        return f"Var{side + 1}", places + 1
    values = converted(texts := labels_of(labels))
    keys = labelled(np.arange(len(texts)), texts) if isinstance(values, Factor) else values
    return str(labels.name or f"Var{side + 1}"), take(keys, places)


def _wide(
    data: pd.DataFrame, ids: list[str], keys: list[str], sorts: tuple[bool, bool], fill: Vector
) -> Any:
    """The columns of `ids`, the keys of each new column, and a function that spreads values."""
    every = vectors_of(data)
    rows = row_codes([every[x] for x in ids], len(data), sorts[0])
    columns = row_codes([every[x] for x in keys], len(data), sorts[1])
    of_rows, of_columns = first_rows(rows), first_rows(columns)
    check_size(len(of_rows) * len(of_columns), "This wide layout")
    places = np.full((len(of_columns), len(of_rows)), len(data))
    places[columns, rows] = np.arange(len(data))
    if (places < len(data)).sum() < len(data):
        raise PolyformulaError("Several values would share a cell. Summarise them first.")

    def spread_out(name: str) -> list[Vector]:
        pool = every[name] if places.size == len(data) else stacked([every[name], fill], name)
        if isinstance(pool, np.ndarray) and not (pool % 1 > 0).any():
            pool = numbers_like(pool, every[name])  # the filler takes the column's type
        return [picked(pool, each) for each in places]

    labels = zip(*(strings_of(take(every[key], of_columns)) for key in keys))
    return [(x, take(every[x], of_rows)) for x in ids], list(labels), spread_out


@r_function("pivot_wider", package="tidyr", pairs=False)
def pivot_wider(
    data: FrameLike,
    *,
    id_cols: Selection | None = None,
    names_from: Selection = "name",
    names_prefix: str = "",
    names_sep: str = "_",
    names_sort: bool = False,
    values_from: Selection = "value",
    values_fill: VectorLike = NA,
) -> pd.DataFrame:
    """A column for each value of `names_from`. Rows and columns come as they first appear."""
    keys, values = chosen(names_from, data), chosen(values_from, data)
    others = data.drop(columns=[*keys, *values])
    ids = list(others) if id_cols is None else chosen(id_cols, others)
    columns, labels, spread_out = _wide(data, ids, keys, (False, names_sort), values_fill)
    names = [names_prefix + names_sep.join("NA" if x is None else x for x in key) for key in labels]
    for value in values:
        prefix = (value + names_sep) * (len(values) > 1)
        columns += zip([prefix + name for name in names], spread_out(value))
    return grouped(_frame(*columns), [x for x in groups_of(data) if x in ids])


@r_function("spread", package="tidyr", pairs=False)
def spread(
    data: FrameLike, key: Selection, value: Selection, fill: VectorLike = NA
) -> pd.DataFrame:
    """As `pivot_wider`, but rows and columns are sorted, and `fill` is for every missing value."""
    keys, values = chosen(key, data)[:1], chosen(value, data)[:1]
    ids = [name for name in data if name not in keys + values]
    columns, labels, spread_out = _wide(data, ids, keys, (True, True), NA)
    filled = spread_out(values[0])
    filled = filled if missing(fill).all() else [body_of(coalesce)(x, fill) for x in filled]
    names = ["<NA>" if x is None else x for (x,) in labels]
    return like(_frame(*columns, *zip(names, filled)), data)
