"""dplyr's verbs that choose rows, and what becomes of the rows' names."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, ObjectLike, number
from polyformula.calls.effects import Effect
from polyformula.calls.function import defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.random.sampling import sample
from polyformula.functions.tidyverse.groups import Computation, Group, Grouped, Groups, result_of
from polyformula.functions.tidyverse.vectors import by_code_point, recycled_to, vector_of
from polyformula.solver.rows import Integers
from polyformula.values.coercion import sort_keys
from polyformula.values.indexing import positions
from polyformula.values.kinds import Logical, kind_of, numbers
from polyformula.values.labels import labels_of, rows_from_one


@r_function("renumber", package="polyformula")
def renumber(x: FrameLike) -> pd.DataFrame:
    """The frame with its rows counted from 1, as dplyr leaves them, unless they have names."""
    if x.index.dtype.kind in "iu":
        return x.set_axis(rows_from_one(len(x)))
    return x if x.index.is_unique else x.set_axis(told_apart(labels_of(x.index)))


def told_apart(names: list[str]) -> list[str]:
    """A blank or repeated name gains its place, as in `x...3`."""
    stems = pd.Index(names, dtype=object).str.replace(r"(\.\.\.\d+)+$", "", regex=True)
    repeats = stems.duplicated(keep=False)
    return [
        x if x and not twice else f"{x}...{k}"
        for k, (x, twice) in enumerate(zip(stems, repeats), 1)
    ]


@r_function("as_tibble", package="tibble")
def as_tibble(x: ObjectLike, *, rownames: str | None = None) -> pd.DataFrame:
    """A data frame without row names. They become a first column if `rownames` names one."""
    frame = as_data_frame(x, responseName="n")
    if getattr(x, "is_table", False):
        frame = frame.astype(dict.fromkeys(frame.columns[:-1], object))
    if rownames in frame:
        raise PolyformulaError(f"There is already a column named '{rownames}'.")
    if rownames is not None:
        frame.insert(0, rownames, pd.array(labels_of(frame.index), object))
    return frame.set_axis(rows_from_one(len(frame)))


def _rows(data: Grouped, choose: Callable[[Group], Integers], as_before: bool = False) -> Any:
    groups = Groups(data)
    rows = groups.rows(choose)
    return renumber(groups.frame.take(np.sort(rows) if as_before else rows))


@r_function("filter", package="dplyr", pairs=False)
def filter_(data: Grouped, condition: Computation) -> pd.DataFrame:
    """The rows where a function of each group is true, and not missing."""

    def choose(group: Group) -> Integers:
        mask = recycled_to(
            len(group), vector_of(result_of(condition, group), "condition"), "condition"
        )
        if not isinstance(mask, Logical):
            raise PolyformulaError(f"A condition must be TRUE or FALSE, not {kind_of(mask)}.")
        return np.flatnonzero(mask.values == 1)

    return _rows(data, choose, as_before=True)


@r_function("slice", package="dplyr", pairs=False)
def slice_(data: Grouped, rows: Computation) -> pd.DataFrame:
    """Each group's rows at these places from 1, or at those that a function of it gives."""

    def choose(group: Group) -> Integers:
        wanted = numbers(vector_of(result_of(rows, group), "rows"))
        places = positions(wanted[wanted == wanted], len(group), None)
        return places[places < len(group)]

    return _rows(data, choose)


def _size(group: Group, n: float | None, prop: float | None, at_most: bool = True) -> int:
    """A negative number or share says how many rows to leave out."""
    wanted = (1 if n is None else n) if prop is None else prop * len(group)
    size = np.floor(wanted) if wanted >= 0 else max(len(group) + np.ceil(wanted), 0)
    return int(min(size, len(group)) if at_most or not len(group) else size)


@r_function("slice_head", package="dplyr")
def slice_head(data: Grouped, *, n: float | None = None, prop: float | None = None) -> pd.DataFrame:
    """The first `n` rows of each group, or that share of them."""
    return _rows(data, lambda group: np.arange(_size(group, n, prop)))


@r_function("slice_tail", package="dplyr")
def slice_tail(data: Grouped, *, n: float | None = None, prop: float | None = None) -> pd.DataFrame:
    """The last `n` rows of each group, or that share of them."""
    return _rows(data, lambda group: np.arange(len(group) - _size(group, n, prop), len(group)))


def _define_extreme(name: str, sign: int, summary: str) -> Callable[..., Any]:
    def body(
        data: Grouped,
        order_by: Computation,
        *,
        n: float | None = None,
        prop: float | None = None,
        with_ties: bool = True,
        na_rm: bool = False,
    ) -> pd.DataFrame:
        def choose(group: Group) -> Integers:
            keys = sign * sort_keys(
                by_code_point(vector_of(result_of(order_by, group), "order_by"))
            )
            order, size = keys.argsort(kind="stable"), _size(group, n, prop)
            if with_ties and size:
                size = keys[order].searchsorted(keys[order[size - 1]], "right")
            return order[: min(size, (keys == keys).sum()) if na_rm else size]

        return _rows(data, choose)

    return defined(body, name, summary, package="dplyr")


slice_min = _define_extreme("slice_min", 1, "Each group's rows with the least values, and ties.")
slice_max = _define_extreme(
    "slice_max", -1, "Each group's rows with the greatest values, and ties."
)


@r_function("slice_sample", package="dplyr", effects=Effect.DRAWS)
def slice_sample(
    data: Grouped,
    *,
    n: Computation | None = None,
    prop: float | None = None,
    weight_by: Computation | None = None,
    replace: bool = False,
) -> pd.DataFrame:
    """Random rows of each group: the ones R gives after the same seed. `n` may be a function."""

    def choose(group: Group) -> Integers:
        size = _size(group, n and number(result_of(n, group), "n"), prop, not replace)
        weights = result_of(weight_by, group) if size else None
        return sample(len(group), size, replace, weights) - 1

    return _rows(data, choose)
