"""dplyr's verbs that choose and sort rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, Numbers, number
from polyformula.calls.effects import Effect
from polyformula.calls.function import body_of, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.random.sampling import sample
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
    frame_of,
    joined,
    renumbered,
    result_of,
    rows_at,
)
from polyformula.functions.tidyverse.selection import Selection, chosen
from polyformula.functions.tidyverse.vectors import by_code_point, ranks, recycled_to, vector_of
from polyformula.solver.rows import Integers
from polyformula.values.coercion import missing, sort_keys
from polyformula.values.indexing import positions
from polyformula.values.kinds import Logical, kind_of, numbers
from polyformula.values.labels import groups_of


@r_function("renumber", package="polyformula")
def renumber(x: FrameLike) -> pd.DataFrame:
    """The frame with its rows counted from 1, as dplyr leaves them, unless they have names."""
    return renumbered(x)


def _rows(data: Grouped, by: Selection | None, choose: Callable[[Group], Integers]) -> pd.DataFrame:
    groups = Groups(data, by)
    return rows_at(groups.frame, groups.rows(choose))


@r_function("filter", package="dplyr", pairs=False)
def filter_(_data: Grouped, *conditions: Computation, _by: Selection | None = None) -> pd.DataFrame:
    """The rows where each function of the group is true, and not missing."""
    groups = Groups(_data, _by)
    rows, is_kept = np.arange(len(groups.frame))[groups.order], np.ones(len(groups.frame), bool)
    for condition in conditions:
        results = [result_of(condition, group) for group in groups]
        mask = joined(results, np.diff(groups.bounds), "condition")
        if not isinstance(mask, Logical):
            raise PolyformulaError(f"A condition must be TRUE or FALSE, not {kind_of(mask)}.")
        is_kept[rows] &= mask.values == 1
    return rows_at(groups.frame, np.flatnonzero(is_kept))


@r_function("drop_na", package="tidyr")
def drop_na(data: Grouped, *columns: Selection) -> pd.DataFrame:
    """The rows with no missing value in these columns, or in any."""
    frame = frame_of(data)
    names = (
        [name for each in columns for name in chosen(each, frame)]
        if columns
        else list(frame.columns)
    )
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
    names = (
        [*(x for x in groups_of(frame) if x not in names), *names] if names else list(frame.columns)
    )
    rows = np.unique(distinct_rows(frame, names), return_index=True)[1]
    return renumbered((frame if _keep_all else frame[names]).take(rows))


@r_function("slice", package="dplyr", pairs=False)
def slice_(_data: Grouped, *rows: Computation, _by: Selection | None = None) -> pd.DataFrame:
    """Each group's rows at these places from 1, or at those that a function of it gives."""

    def choose(group: Group) -> Integers:
        wanted = np.concatenate([numbers(vector_of(result_of(x, group), "rows")) for x in rows])
        places = positions(wanted[wanted == wanted], len(group), None)
        return places[places < len(group)]

    return _rows(_data, _by, choose)


def _size(group: Group, n: float | None, prop: float | None, at_most: bool = True) -> int:
    """A negative number or share says how many rows to leave out."""
    wanted = (1 if n is None else n) if prop is None else prop * len(group)
    size = np.floor(wanted) if wanted >= 0 else max(len(group) + np.ceil(wanted), 0)
    return int(min(size, len(group)) if at_most or not len(group) else size)


def _define_end(name: str, is_last: bool, summary: str) -> Callable[..., Any]:
    def body(
        data: Grouped,
        *,
        n: float | None = None,
        prop: float | None = None,
        by: Selection | None = None,
    ) -> pd.DataFrame:
        def choose(group: Group) -> Integers:
            size = _size(group, n, prop)
            return np.arange(size) + is_last * (len(group) - size)

        return _rows(data, by, choose)

    return defined(body, name, summary, package="dplyr")


slice_head = _define_end("slice_head", False, "The first `n` rows of each group, or that share.")
slice_tail = _define_end("slice_tail", True, "The last `n` rows of each group, or that share.")


def _define_extreme(name: str, sign: int, summary: str) -> Callable[..., Any]:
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
        def choose(group: Group) -> Integers:
            keys = sign * _order_keys(group, order_by)
            order, size = keys.argsort(kind="stable"), _size(group, n, prop)
            if with_ties and size:
                size = keys[order].searchsorted(keys[order[size - 1]], "right")
            return order[: min(size, (keys == keys).sum()) if na_rm else size]

        return _rows(data, by, choose)

    return defined(body, name, summary, package="dplyr")


slice_min = _define_extreme("slice_min", 1, "Each group's rows with the least values, and ties.")
slice_max = _define_extreme(
    "slice_max", -1, "Each group's rows with the greatest values, and ties."
)


@r_function("top_n", package="dplyr")
def top_n(x: Grouped, n: float, wt: Key | None = None) -> pd.DataFrame:
    """Each group's rows with the `n` greatest values, or the least if it is negative, unsorted."""
    key = frame_of(x).columns[-1] if wt is None else wt
    return body_of(filter_)(
        x, lambda d: numbers(ranks(-np.sign(n) * _order_keys(d, key), "min")) <= abs(n)
    )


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
        size = _size(
            group, None if n is None else number(result_of(n, group), "n"), prop, not replace
        )
        weights = result_of(weight_by, group) if size else None
        return sample(len(group), size, replace, weights) - 1

    return _rows(data, by, choose)


@r_function("sample_n", package="dplyr", effects=Effect.DRAWS)
def sample_n(
    tbl: Grouped, size: Computation, replace: bool = False, weight: Computation | None = None
) -> pd.DataFrame:
    """As `slice_sample`, but a group that is too small is an error."""

    def choose(group: Group) -> Integers:
        return sample(len(group), result_of(size, group), replace, result_of(weight, group)) - 1

    return _rows(tbl, None, choose)


@r_function("sample_frac", package="dplyr", effects=Effect.DRAWS)
def sample_frac(
    tbl: Grouped, size: float = 1, replace: bool = False, weight: Computation | None = None
) -> pd.DataFrame:
    """As `sample_n`, with a share of each group's rows."""
    return body_of(sample_n)(tbl, lambda d: round(size * len(d)), replace, weight)
