"""A frame's groups, and how a column is computed within each.

A column is computed by a function of `d`, where `d["x"]` is a column and `len(d)` counts the rows.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from polyformula.calls.arguments import Labelled, as_object, as_value
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.tidyverse.selection import Selection, chosen, no_column
from polyformula.functions.tidyverse.vectors import by_code_point, recycled_to, stacked, vector_of
from polyformula.solver.rows import Integers
from polyformula.syntax.grammar import is_plain_name
from polyformula.values.coercion import is_integer, whole_if_complete
from polyformula.values.from_python import column_of
from polyformula.values.kinds import Items, Vector, take
from polyformula.values.labels import (
    as_tibble,
    column_array,
    column_place,
    groups_of,
    labels_of,
    like,
    rows_from_one,
)
from polyformula.values.tibbles import NotPorted
from polyformula.values.to_python import column_for, new_frame, note_column, to_python

ROWWISE = "tibble.rowwise"  # the key in a frame's `attrs`

Grouped: TypeAlias = pd.DataFrame | DataFrameGroupBy


class Computation(Protocol):
    """A function of the group in hand. A value may stand in its place."""

    def __call__(self, d: "Group", /) -> object: ...


Key: TypeAlias = str | Computation  # a column's name, or how to compute one
NamedComputation: TypeAlias = Annotated[Labelled, None, Computation]
NamedKey: TypeAlias = Annotated[Labelled, None, Key]


def frame_of(data: Grouped) -> pd.DataFrame:
    """A copy whose columns can be replaced. pandas' groups leave no mark on it."""
    frame = as_object(data.obj if isinstance(data, DataFrameGroupBy) else data, "the data")
    if not isinstance(frame, pd.DataFrame):
        raise PolyformulaError("This verb needs a data frame. Use as_tibble() first.")
    return frame.copy(deep=False)


def column_in(frame: pd.DataFrame, name: str) -> Vector:
    if name not in frame:
        raise no_column(name, frame)
    return vector_of(column_of(frame, column_place(frame, name)), name)


def distinct_rows(frame: pd.DataFrame, names: Sequence[str], sort: bool = False) -> Integers:
    """A number for each combination of these columns: in dplyr's order, or as they appear."""
    return row_codes([by_code_point(column_in(frame, x)) for x in names], len(frame), sort)


def renumbered(frame: pd.DataFrame) -> pd.DataFrame:
    """With its rows counted from 1, as dplyr leaves them, unless they have names."""
    if frame.index.dtype.kind in "iu":
        return frame.set_axis(rows_from_one(len(frame)))
    return frame if frame.index.is_unique else frame.set_axis(told_apart(labels_of(frame.index)))


def are_integers_with_gaps(column: object) -> bool:
    """They are held as floats, and only an NA among them shows what they are."""
    return isinstance(column, np.ndarray) and column.dtype == float and is_integer(column)


def rows_at(frame: pd.DataFrame, places: Integers) -> pd.DataFrame:
    """These rows, renumbered. Integers that lose their last NA are integers again."""
    rows = renumbered(frame.take(places))
    for place in range(frame.shape[1]):
        if are_integers_with_gaps(column_array(frame, place)):
            rows.isetitem(place, whole_if_complete(column_array(rows, place)))
    return rows


def told_apart(names: list[str]) -> list[str]:
    """A blank or repeated name gains its place, as in `x...3`."""
    stems = pd.Index(names, dtype=object).str.replace(r"(\.\.\.\d+)+$", "", regex=True)
    repeats = stems.duplicated(keep=False)
    return [
        x if x and not twice else f"{x}...{k}"
        for k, (x, twice) in enumerate(zip(stems, repeats), 1)
    ]


def grouped(frame: pd.DataFrame, keys: Sequence[str] = (), rowwise: bool = False) -> pd.DataFrame:
    """A tibble with just these groups."""
    result = as_tibble(frame.copy(deep=False), tuple(keys))
    result.attrs.pop(ROWWISE, None)
    if rowwise:
        result.attrs[ROWWISE] = True
    return result


def result_of(computation: object, group: "Group") -> Any:
    return computation(group) if callable(computation) else computation


class Groups:
    """A frame's rows, group by group. Missing keys make groups too, and unused levels make none."""

    def __init__(self, data: Grouped, by: Selection | None = None, sort: bool = False):
        self.frame = frame = frame_of(data)
        self.keys = list(groups_of(frame) if by is None else chosen(by, frame))
        self.is_rowwise = by is None and ROWWISE in frame.attrs
        self.gives_series = not (self.keys or self.is_rowwise)
        if isinstance(data, DataFrameGroupBy):
            settings = vars(data)  # pandas' stubs take any attribute for a column
            self.keys, sort = chosen(settings["keys"], frame), settings["sort"]
            self.gives_series = True
        elif by is None:
            sort = True
        self.order: Any = slice(None)  # of the rows, so that each group's lie together
        self.sizes = np.ones(len(frame), int) if self.is_rowwise else np.array([len(frame)])
        if self.keys and not self.is_rowwise:
            codes = distinct_rows(frame, self.keys, sort)
            small = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # these sort by radix
            self.order, self.sizes = small.argsort(kind="stable"), np.bincount(codes)
        self.count = len(self.sizes)
        # With no groups, an empty one still shows what kind each result is.
        self.bounds = [0, *self.sizes.cumsum().tolist()] if self.count else [0, 0]
        self.summaries: dict[str, list[Any]] = {}
        self._in_order: dict[str, Any] = {}

    def __iter__(self) -> Iterator["Group"]:
        return (Group(self, number) for number in range(len(self.bounds) - 1))

    def part(self, name: str, number: int) -> Any:
        """One group's part of a column."""
        if name not in self._in_order:
            column = take(column_in(self.frame, name), self.order)
            self._in_order[name] = to_python(column), are_integers_with_gaps(column)
        values, has_gaps = self._in_order[name]
        values = values[self.bounds[number] : self.bounds[number + 1]]
        return whole_if_complete(values) if has_gaps else values

    def results(self, column: Labelled) -> dict[str, list[Any]]:
        """Each group's result. A frame brings its own names, unless it was given a real one."""
        found = [result_of(column.value, group) for group in self]
        if isinstance(found[0], pd.DataFrame) and not is_plain_name(column.name):
            return {name: [column_in(x, name) for x in found] for name in found[0].columns}
        if not (column.name or isinstance(found[0], Mapping)):
            raise PolyformulaError("Each new column needs a name.")
        return {column.name: found} if column.name else {k: [x[k] for x in found] for k in found[0]}

    def assign(self, column: Labelled) -> list[str]:
        """Set the columns that it computes, and give their names."""
        places = np.empty(len(self.frame), int)
        places[self.order] = np.arange(len(places))
        made = self.results(column)
        for name, results in made.items():
            self._in_order.pop(name, None)
            if results[0] is None:
                self.frame = self.frame.drop(columns=name, errors="ignore")
            elif isinstance(results[0], NotPorted):
                self.frame[name] = np.full(len(places), results[0])
            else:
                vector = take(joined(results, np.diff(self.bounds), name), places)
                if getattr(results[0], "ndim", 1) == 2:
                    vector = replace(
                        as_value(results[0], name), data=vector, shape=(len(places), 1)
                    )
                self.frame[name] = column_for(vector)
                note_column(self.frame, name, vector)
        return list(made)

    def rows(self, choose: Callable[["Group"], Integers]) -> Integers:
        """The places in the frame of the rows that are chosen within each group."""
        places = np.concatenate([choose(group) + self.bounds[group.number] for group in self])
        return np.arange(len(self.frame))[self.order][places]

    def beside_keys(self, columns: Mapping[str, Vector], sizes: Any = 1) -> pd.DataFrame:
        """The keys of each group, repeated for each of its rows in `columns`."""
        firsts = np.arange(len(self.frame))[self.order][self.bounds[: self.count * bool(self.keys)]]
        keys = {x: take(column_in(self.frame, x), firsts.repeat(sizes)) for x in self.keys}
        every = keys | dict(columns)
        rows = rows_from_one(int(np.broadcast_to(sizes, self.count).sum()))
        return like(
            new_frame(every, [take(x, slice(len(rows))) for x in every.values()], rows), self.frame
        )


def joined(results: Sequence[Any], sizes: np.ndarray, name: str) -> Vector:
    """The groups' results end to end, each recycled to its size."""
    if all(isinstance(x, float) for x in results) or {*map(type, results)} == {int}:
        return np.repeat(results, sizes)
    sizes = np.broadcast_to(sizes, len(results)).tolist()
    return stacked([recycled_to(n, vector_of(x, name), name) for x, n in zip(results, sizes)], name)


_counted = lru_cache(16)(pd.RangeIndex)  # pandas pairs Series with one index by position


@dataclass(frozen=True, slots=True)
class Group:
    """It reads like a frame. Within dplyr's groups a column is an array, and else a Series."""

    owner: Groups
    number: int

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys([*self.owner.frame, *self.owner.summaries])
        return [name for name in names if name not in self.owner.keys]

    def __len__(self) -> int:
        return self.owner.bounds[self.number + 1] - self.owner.bounds[self.number]

    def __contains__(self, name: str) -> bool:
        return name in self.owner.summaries or name in self.owner.frame

    def __getitem__(self, name: Key) -> Any:
        if callable(name):
            return name(self)
        owner, number = self.owner, self.number
        if name in owner.summaries:
            values = owner.summaries[name][number]
            values = to_python(vector_of(values, name)) if owner.gives_series else values
        else:
            values = owner.part(name, number)
        if not owner.gives_series:
            item = vector_of(values, name) if owner.is_rowwise and len(self) else None
            return item.as_list()[0] if isinstance(item, Items) else values
        series = pd.Series(values, _counted(len(values)), values.dtype, copy=False)
        series.attrs["unnamed"] = (0,)
        return series

    def get(self, name: str, default: Any) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
