"""dplyr's verbs that choose and sort rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, Numbers, number
from polyformula.calls.effects import Effect
from polyformula.calls.function import body_of, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.random.sampling import sample
from polyformula.functions.tidyverse.at_once import places_within
from polyformula.functions.tidyverse.computing import with_keys
from polyformula.functions.tidyverse.groups import (
    Computation,
    Group,
    Grouped,
    Groups,
    Key,
    NamedKey,
    column_in,
    distinct_rows,
    first_rows,
    frame_of,
    renumbered,
    result_of,
    rows_at,
)
from polyformula.functions.tidyverse.selection import Selection, all_chosen
from polyformula.functions.tidyverse.vectors import by_code_point, recycled_to, vector_of
from polyformula.solver.rows import Integers
from polyformula.values.coercion import missing, sort_keys
from polyformula.values.indexing import positions
from polyformula.values.kinds import Logical, kind_of, numbers
from polyformula.values.labels import groups_of


@r_function("renumber", package="polyformula")
def renumber(x: FrameLike) -> pd.DataFrame:
    """The frame with its rows counted from 1, as dplyr leaves them, unless they have names."""
    return renumbered(x)


def _rows(groups: Groups, choose: Callable[[Group], Integers]) -> pd.DataFrame:
    return groups.rows_at(np.concatenate([choose(x) + groups.bounds[x.number] for x in groups]))


@r_function("filter", package="dplyr", pairs=False)
def filter_(_data: Grouped, *conditions: Computation, _by: Selection | None = None) -> pd.DataFrame:
    """The rows where each function of the group is true, and not missing."""
    groups = Groups(_data, _by)
    is_kept = np.ones(len(groups.frame), bool)
    for condition in conditions:
        mask = groups.by_row(condition, "condition")
        if not isinstance(mask, Logical):
            raise PolyformulaError(f"A condition must be TRUE or FALSE, not {kind_of(mask)}.")
        is_kept[groups.order] &= mask.values == 1
    return rows_at(groups.frame, np.flatnonzero(is_kept))


@r_function("drop_na", package="tidyr")
def drop_na(data: Grouped, *columns: Selection) -> pd.DataFrame:
    """The rows with no missing value in these columns, or in any."""
    frame = frame_of(data)
    names = all_chosen(columns, frame) if columns else frame.columns
    gaps = [np.zeros(len(frame), bool), *(missing(column_in(frame, name)) for name in names)]
    return rows_at(frame, np.flatnonzero(~np.any(gaps, 0)))


def _order_keys(group: Group, key: Any) -> np.ndarray:
    return sort_keys(by_code_point(recycled_to(len(group), vector_of(group[key], "key"), "key")))


@r_function("arrange", package="dplyr", pairs=False)
def arrange(
    _data: Grouped, *keys: Key, ascending: Numbers = (1,), _by_group: bool = False
) -> pd.DataFrame:
    """The rows in the order of the keys: text by code point, and missing values last."""
    (whole,) = Groups(frame := frame_of(_data), [])
    values = [_order_keys(whole, name) for name in groups_of(frame) * _by_group]
    for key, is_up in zip(keys, np.broadcast_to(ascending, len(keys))):
        found = whole[key]
        for each in [x for _, x in found.items()] if isinstance(found, pd.DataFrame) else [found]:
            values.append(_order_keys(whole, lambda d, x=each: x) * (1 if is_up else -1))
    return renumbered(frame.take(np.lexsort(values[::-1])) if values else frame)


@r_function("distinct", package="dplyr", labelled=True, pairs=False)
def distinct(_data: Grouped, /, *keys: NamedKey, _keep_all: bool = False) -> pd.DataFrame:
    """The first row with each combination of the keys, or of all columns."""
    frame, names = with_keys(_data, keys)
    names = [x for x in groups_of(frame) if x not in names] + names if names else [*frame.columns]
    rows = first_rows(distinct_rows(frame, names))
    return renumbered((frame if _keep_all else frame[names]).take(rows))


@r_function("slice", package="dplyr", pairs=False)
def slice_(_data: Grouped, *rows: Computation, _by: Selection | None = None) -> pd.DataFrame:
    """Each group's rows at these places from 1, or at those that a function of it gives."""

    def choose(group: Group) -> Integers:
        wanted = np.concatenate([numbers(vector_of(result_of(x, group), "rows")) for x in rows])
        places = positions(wanted[wanted == wanted], len(group), None)
        return places[places < len(group)]

    return _rows(Groups(_data, _by), choose)


def _counts(sizes: Any, n: float | None, prop: float | None) -> Any:
    """How many rows to take of groups of these sizes. A negative number says how many to leave."""
    wanted = (1 if n is None else n) if prop is None else prop * sizes
    return np.where(wanted >= 0, np.floor(wanted), np.maximum(sizes + np.ceil(wanted), 0))


def _define_end(name: str, is_last: bool, summary: str) -> None:
    def body(
        data: Grouped,
        *,
        n: float | None = None,
        prop: float | None = None,
        by: Selection | None = None,
    ) -> pd.DataFrame:
        groups = Groups(data, by)
        places, sizes = places_within(groups.sizes), groups.sizes.repeat(groups.sizes)
        is_kept = (sizes - 1 - places if is_last else places) < _counts(sizes, n, prop)
        return groups.rows_at(np.flatnonzero(is_kept))

    defined(body, name, summary, package="dplyr")


_define_end("slice_head", False, "The first `n` rows of each group, or that share.")
_define_end("slice_tail", True, "The last `n` rows of each group, or that share.")


def _extremes(
    groups: Groups, key: Any, sign: int, counts: Any, with_ties: bool = True, na_rm: bool = True
) -> Integers:
    """The places of each group's least rows, or its greatest, in the order of the key."""
    values = groups.by_row(key if callable(key) else lambda d: d[key], "key")
    owners = groups.codes[groups.order]
    codes = row_codes([owners, sign * sort_keys(by_code_point(values))], 0, sort=True)
    order, places = codes.argsort(kind="stable"), places_within(groups.sizes)
    if with_ties:  # each has the place of the first of its equals
        places = places[codes[order].searchsorted(codes[order])]
    is_kept = places < np.broadcast_to(counts, groups.count)[owners]
    return order[is_kept & ~(missing(values)[order] & na_rm)]


def _define_extreme(name: str, sign: int, summary: str) -> None:
    def body(
        data: Grouped,
        order_by: Key,
        *,
        n: float | None = None,
        prop: float | None = None,
        by: Selection | None = None,
        with_ties: bool = True,
        na_rm: bool = False,
    ) -> pd.DataFrame:
        groups = Groups(data, by)
        counts = _counts(groups.sizes, n, prop)
        return groups.rows_at(_extremes(groups, order_by, sign, counts, with_ties, na_rm))

    defined(body, name, summary, package="dplyr")


_define_extreme("slice_min", 1, "Each group's rows with the least values, and ties.")
_define_extreme("slice_max", -1, "Each group's rows with the greatest values, and ties.")


@r_function("top_n", package="dplyr")
def top_n(x: Grouped, n: float, wt: Key | None = None) -> pd.DataFrame:
    """Each group's rows with the `n` greatest values, or the least if it is negative, unsorted."""
    groups = Groups(x)
    places = _extremes(groups, wt or groups.frame.columns[-1], -np.sign(n), abs(n) // 1)
    return rows_at(groups.frame, np.sort(groups.rows[places]))


@r_function("slice_sample", package="dplyr", effects=Effect.DRAWS)
def slice_sample(
    data: Grouped,
    *,
    n: Computation | None = None,
    prop: float | None = None,
    by: Selection | None = None,
    weight_by: Computation | None = None,
    replace: bool = False,
) -> pd.DataFrame:
    """Random rows of each group: the ones R gives after the same seed. `n` may be a function."""

    def choose(group: Group) -> Integers:
        size = _counts(len(group), None if n is None else number(result_of(n, group), "n"), prop)
        size = int(size if replace and len(group) else min(size, len(group)))
        weights = result_of(weight_by, group) if size else None
        return sample(len(group), size, replace, weights) - 1

    return _rows(Groups(data, by), choose)


@r_function("sample_n", package="dplyr", effects=Effect.DRAWS)
def sample_n(
    tbl: Grouped, size: Computation, replace: bool = False, weight: Computation | None = None
) -> pd.DataFrame:
    """As `slice_sample`, but a group that is too small is an error."""

    def choose(group: Group) -> Integers:
        return sample(len(group), result_of(size, group), replace, result_of(weight, group)) - 1

    return _rows(Groups(tbl), choose)


@r_function("sample_frac", package="dplyr", effects=Effect.DRAWS)
def sample_frac(
    tbl: Grouped, size: float = 1, replace: bool = False, weight: Computation | None = None
) -> pd.DataFrame:
    """As `sample_n`, with a share of each group's rows."""
    return body_of(sample_n)(tbl, lambda d: round(size * len(d)), replace, weight)
