"""dplyr's verbs that group a frame, compute columns and count."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.calls.arguments import Labelled
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.tidyverse.columns import relocate
from polyformula.functions.tidyverse.groups import (
    Computation,
    Grouped,
    Groups,
    NamedComputation,
    NamedKey,
    column_in,
    first_of,
    frame_of,
    grouped,
    joined,
    renumbered,
    result_of,
)
from polyformula.functions.tidyverse.selection import Selection, all_chosen, chosen
from polyformula.functions.tidyverse.vectors import common_size, vector_of
from polyformula.values.coercion import is_integer
from polyformula.values.kinds import kind_of, numbers
from polyformula.values.labels import groups_of, is_tibble, rows_from_one


def with_keys(data: Grouped, keys: tuple[Labelled, ...]) -> tuple[pd.DataFrame, list[str]]:
    """The frame and the names of the keys. Those that are computed are so for the whole frame."""
    whole, names = Groups(frame_of(data), []), list[str]()
    for key in keys:
        if isinstance(key.value, str) and not key.name:
            names += chosen(key.value, whole.frame)
        else:
            names += whole.assign(key._replace(value=lambda d, key=key: d[key.value]))
    return whole.frame, list(dict.fromkeys(names))


@r_function("group_by", package="dplyr", labelled=True, pairs=False)
def group_by(
    _data: Grouped, /, *keys: NamedKey, _add: bool = False, _drop: bool = True
) -> pd.DataFrame:
    """A tibble on which later verbs work group by group."""
    frame, names = with_keys(_data, keys)
    if not _drop:
        raise PolyformulaError("Unused levels make no groups. Use complete() on the summary.")
    return grouped(frame, list(dict.fromkeys([*groups_of(frame) * _add, *names])))


@r_function("ungroup", package="dplyr")
def ungroup(x: Grouped, *columns: Selection) -> pd.DataFrame:
    """The frame without its groups, or without these."""
    frame = frame_of(x)
    gone = all_chosen(columns, frame) or groups_of(frame)
    left = [name for name in groups_of(frame) if name not in gone]
    return grouped(frame, left) if is_tibble(frame) else frame


@r_function("rowwise", package="dplyr")
def rowwise(data: Grouped, *columns: Selection) -> pd.DataFrame:
    """A tibble in which each row is a group. Its summaries keep these columns."""
    frame = frame_of(data)
    return grouped(frame, all_chosen(columns, frame) or groups_of(frame), rowwise=True)


@r_function("mutate", package="dplyr", labelled=True, pairs=False)
def mutate(
    _data: Grouped,
    /,
    *columns: NamedComputation,
    _by: Selection | None = None,
    _keep: Literal["all", "none"] = "all",
    _before: Selection | None = None,
    _after: Selection | None = None,
) -> pd.DataFrame:
    """As pandas' `assign`, but group by group, and values pair with the rows by position.

    >>> from polyformula import r
    >>> by_cylinders = r.group_by(dataset("mtcars"), "cyl")
    >>> r.mutate(by_cylinders, gap=lambda d: d["hp"] - r.max(d["hp"]))["gap"].iloc[0].item()
    -65.0
    """
    groups = Groups(_data, _by)
    old = list(groups.frame.columns)
    made = [name for column in columns for name in groups.assign(column)]
    frame = groups.frame.copy()
    if _before is not None or _after is not None:
        new = Labelled([name for name in frame if name not in old], "")
        frame = body_of(relocate)(frame, new, _before=_before, _after=_after)
    return frame if _keep == "all" else frame[[x for x in frame if x in (*groups.keys, *made)]]


@r_function("transmute", package="dplyr", labelled=True, pairs=False)
def transmute(_data: Grouped, /, *columns: NamedComputation) -> pd.DataFrame:
    """As `mutate`, but only the groups and these columns stay."""
    groups = Groups(_data)
    made = [name for column in columns for name in groups.assign(column)]
    kept = dict.fromkeys([*(name for name in groups.keys if name not in made), *made])
    return groups.frame[[name for name in kept if name in groups.frame]].copy()


def _summarised(groups: Groups, columns: tuple[Labelled, ...], is_one_row: bool) -> pd.DataFrame:
    for column in columns:
        results = groups.results(column, may_have_rows=False)
        groups.summaries |= {name: x for name, x in results.items() if first_of(x) is not None}
    found, sizes = groups.summaries, np.ones(len(groups.bounds) - 1, int)
    if not is_one_row and (lists := [x for x in found.values() if isinstance(x, list)]):
        sizes[:] = [common_size([vector_of(x, "") for x in row]) for row in zip(*lists)]
    vectors = {name: joined(results, sizes, name) for name, results in found.items()}
    return groups.beside_keys(vectors, sizes[: groups.count])


@r_function("summarise", "summarize", package="dplyr", labelled=True, pairs=False)
def summarise(
    _data: Grouped,
    /,
    *columns: NamedComputation,
    _by: Selection | None = None,
    _groups: Literal["drop_last", "drop", "keep", "rowwise"] | None = None,
) -> pd.DataFrame:
    """A row for each group, with its keys and one value of each column. Later ones see earlier.

    >>> from polyformula import r
    >>> r.summarise(dataset("mtcars").groupby("am"), n=len, most=lambda d: r.max(d["hp"]))
        am   n   most
    1  0.0  19  245.0
    2  1.0  13  335.0
    """
    groups = Groups(_data, _by)
    frame, keys = _summarised(groups, columns, True), groups_of(groups.frame)
    kept = _groups or ("keep" if groups.is_rowwise else "drop_last")
    keys = {"drop": (), "drop_last": keys[:-1]}.get(kept, keys)
    return grouped(frame, keys, kept == "rowwise") if is_tibble(frame) else frame


@r_function("reframe", package="dplyr", labelled=True, pairs=False)
def reframe(
    _data: Grouped, /, *columns: NamedComputation, _by: Selection | None = None
) -> pd.DataFrame:
    """As `summarise`, with any number of rows for each group. The result has no groups."""
    return body_of(ungroup)(_summarised(Groups(_data, _by), columns, False))


def _counts(groups: Groups, weights: Computation | None) -> NDArray[Any]:
    if weights is None:
        return groups.sizes
    parts = [vector_of(result_of(weights, group), "wt") for group in groups]
    totals = np.array([np.nansum(numbers(part)) for part in parts])
    return totals.astype(int if all(map(is_integer, parts)) else float)


def _count_name(name: str | None, taken: list[str]) -> str:
    return name or next(x for k in range(1, len(taken) + 2) if (x := "n" * k) not in taken)


def _by_count(frame: pd.DataFrame, name: str, sort: bool) -> pd.DataFrame:
    order = (-numbers(column_in(frame, name))).argsort(kind="stable")
    return renumbered(frame.take(order)) if sort else frame


@r_function("count", package="dplyr", labelled=True, pairs=False)
def count(
    _data: Grouped,
    /,
    *keys: NamedKey,
    wt: Computation | None = None,
    sort: bool = False,
    name: str | None = None,
    _drop: bool = True,
) -> pd.DataFrame:
    """The number of rows, or the sum of `wt`, for each combination of the groups and the keys."""
    frame, names = with_keys(_data, keys)
    groups = Groups(frame, [*groups_of(frame), *names], sort=True)
    if not _drop and any(kind_of(column_in(frame, x)) == "a factor" for x in groups.keys):
        raise PolyformulaError("count() keeps no unused level. Use complete() on its result.")
    name = _count_name(name, groups.keys)
    return _by_count(groups.beside_keys({name: _counts(groups, wt)}), name, sort)


@r_function("tally", package="dplyr", pairs=False)
def tally(
    x: Grouped, wt: Computation | None = None, sort: bool = False, name: str | None = None
) -> pd.DataFrame:
    """As `count` with no keys, but the last grouping column no longer groups."""
    frame = body_of(count)(x, wt=wt, sort=sort, name=name)
    return grouped(frame, groups_of(frame)[:-1]) if is_tibble(frame) else frame


@r_function("add_count", "add_tally", package="dplyr", labelled=True, pairs=False)
def add_count(
    _data: Grouped,
    /,
    *keys: NamedKey,
    wt: Computation | None = None,
    sort: bool = False,
    name: str | None = None,
) -> pd.DataFrame:
    """As `count`, but as one more column beside every row."""
    frame, names = with_keys(_data, keys)
    groups, name = Groups(frame, [*groups_of(frame), *names]), _count_name(name, [*frame.columns])
    frame[name] = _counts(groups, wt)[groups.codes]
    return _by_count(frame.set_axis(rows_from_one(len(frame))), name, sort)
