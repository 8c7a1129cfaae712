"""A frame's groups, and how a column is computed within each.

A column is computed by a function of `d`, where `d["x"]` is a column and `len(d)` counts the rows.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any, NoReturn, Protocol, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from polyformula.calls.arguments import Labelled, as_object, as_value
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.tidyverse.at_once import AllGroups, Column, computed_at_once
from polyformula.functions.tidyverse.selection import Selection, chosen, no_column
from polyformula.functions.tidyverse.vectors import by_code_point, recycled_to, stacked, vector_of
from polyformula.solver.rows import Integers
from polyformula.syntax.grammar import is_plain_name
from polyformula.values.coercion import is_integer, whole_if_complete
from polyformula.values.from_python import column_of
from polyformula.values.kinds import Items, Vector, take
from polyformula.values.labels import (
    as_tibble,
    column_place,
    groups_of,
    labels_of,
    like,
    rows_from_one,
)
from polyformula.values.storage import column_array
from polyformula.values.tibbles import NotPorted
from polyformula.values.to_python import as_scalar, column_for, new_frame, note_column, to_python

MANY_GROUPS = 30  # from this many on, a lambda is first tried on all at once
ROWWISE = "tibble.rowwise"  # the key in a frame's `attrs`

Grouped: TypeAlias = pd.DataFrame | DataFrameGroupBy


class Computation(Protocol):
    """A function of the group in hand. A value may stand in its place."""

    def __call__(self, d: "Group", /) -> object: ...


Key: TypeAlias = str | Computation  # a column's name, or how to compute one
NamedComputation: TypeAlias = Annotated[Labelled, None, Computation]
NamedKey: TypeAlias = Annotated[Labelled, None, Key]
Results: TypeAlias = list[Any] | Column  # of each group, or of all at once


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


def vectors_of(frame: pd.DataFrame) -> dict[str, Vector]:
    return {name: column_in(frame, name) for name in frame.columns}


def check_distinct(names: Iterable[str], advice: str = "") -> None:
    for name in (name for name, uses in Counter(names).items() if uses > 1):
        raise PolyformulaError(f"Two columns would be named '{name}'.{advice}")


def distinct_rows(frame: pd.DataFrame, names: Sequence[str], sort: bool = False) -> Integers:
    """A number for each combination of these columns: in dplyr's order, or as they appear."""
    return row_codes([by_code_point(column_in(frame, x)) for x in names], len(frame), sort)


def first_rows(codes: Integers) -> Integers:
    """Where each code first stands."""
    return np.unique(codes, return_index=True)[1]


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
    return [f"{x}...{k + 1}" if repeats[k] or not x else x for k, x in enumerate(stems)]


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
        self.summaries: dict[str, Results] = {}
        self._in_order: dict[str, Any] = {}

    def __iter__(self) -> Iterator["Group"]:
        return (Group(self, number) for number in range(len(self.bounds) - 1))

    @cached_property
    def rows(self) -> Integers:
        """The frame's rows, group after group."""
        return np.arange(len(self.frame))[self.order]

    @cached_property
    def codes(self) -> Integers:
        """The group of each of the frame's rows."""
        return self.in_frame_order(np.arange(self.count).repeat(self.sizes))

    def in_frame_order(self, vector: Vector) -> Any:
        places = np.empty(len(self.frame), int)
        places[self.order] = np.arange(len(places))
        return take(vector, places)

    def part(self, name: str, number: int) -> Any:
        """One group's summary of this name, or else its part of a column."""
        if isinstance(found := self.summaries.get(name), Column):
            return as_scalar(take(found.vector, [number]))
        if found is not None:
            return found[number]
        if name not in self._in_order:
            column = self._whole(name).vector
            self._in_order[name] = to_python(column), are_integers_with_gaps(column)
        values, has_gaps = self._in_order[name]
        values = values[self.bounds[number] : self.bounds[number + 1]]
        return whole_if_complete(values) if has_gaps else values

    def _whole(self, name: str) -> Column:
        if name in self.summaries:
            return Column(joined(self.summaries[name], 1, name), self.sizes, is_summary=True)
        return Column(take(column_in(self.frame, name), self.order), self.sizes)

    def computed(self, computation: object, may_have_rows: bool = True) -> Results:
        if self.count >= MANY_GROUPS:
            every = AllGroups(self.sizes, self._whole, {*self.frame, *self.summaries})
            found = computed_at_once(computation, every)
            if found is not None and (found.is_summary or may_have_rows):
                return found
        return [result_of(computation, group) for group in self]

    def by_row(self, computation: object, name: str) -> Vector:
        """Its value for each row, group after group."""
        return joined(self.computed(computation), np.diff(self.bounds), name)

    def results(self, column: Labelled, may_have_rows: bool) -> Mapping[str, Results]:
        """By name. A frame brings its own names, unless it was given a real one."""
        found = self.computed(column.value, may_have_rows)
        first = first_of(found)
        is_spliced = isinstance(first, pd.DataFrame) and not is_plain_name(column.name)
        if isinstance(found, list) and is_spliced:
            return {name: [column_in(x, name) for x in found] for name in first.columns}
        if column.name:
            return {column.name: found}
        if not (isinstance(found, list) and isinstance(first, Mapping)):
            raise PolyformulaError("Each new column needs a name.")
        return {name: [x[name] for x in found] for name in first}

    def assign(self, column: Labelled) -> list[str]:
        """Set the columns that it computes, and give their names."""
        made = self.results(column, may_have_rows=True)
        for name, results in made.items():
            self._in_order.pop(name, None)
            if (first := first_of(results)) is None:
                self.frame = self.frame.drop(columns=name, errors="ignore")
            elif isinstance(first, NotPorted):
                self.frame[name] = np.full(len(self.frame), first)
            else:
                vector = self.in_frame_order(joined(results, np.diff(self.bounds), name))
                if getattr(first, "ndim", 1) == 2:
                    vector = replace(as_value(first, name), data=vector, shape=(len(vector), 1))
                self.frame[name] = column_for(vector)
                note_column(self.frame, name, vector)
        return list(made)

    def rows_at(self, places: Integers) -> pd.DataFrame:
        """The rows at these places, which count group after group."""
        return rows_at(self.frame, self.rows[places])

    def beside_keys(self, columns: Mapping[str, Vector], sizes: Any = 1) -> pd.DataFrame:
        """The keys of each group, repeated for each of its rows in `columns`."""
        firsts = self.rows[self.bounds[: self.count * bool(self.keys)]]
        keys = {x: take(column_in(self.frame, x), firsts.repeat(sizes)) for x in self.keys}
        every = keys | dict(columns)
        rows = rows_from_one(int(np.broadcast_to(sizes, self.count).sum()))
        vectors = [take(x, slice(len(rows))) for x in every.values()]
        return like(new_frame(every, vectors, rows), self.frame)


def first_of(results: Results) -> Any:
    return results if isinstance(results, Column) else results[0]


def joined(results: Results, sizes: Any, name: str) -> Vector:
    """The groups' results end to end, each recycled to its size."""
    if isinstance(results, Column):
        places = np.arange(len(results.sizes)).repeat(sizes)
        return take(results.vector, places) if results.is_summary else results.vector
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
        owner, values = self.owner, self.owner.part(name, self.number)
        if not owner.gives_series:
            item = vector_of(values, name) if owner.is_rowwise and len(self) else None
            return item.as_list()[0] if isinstance(item, Items) else values
        values = to_python(vector_of(values, name)) if name in owner.summaries else values
        series = pd.Series(values, _counted(len(values)), values.dtype, copy=False)
        series.attrs["unnamed"] = (0,)
        return series

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f'Within a verb, write a column as d["{name}"], and not as d.{name}.')

    def get(self, name: str, default: Any) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
