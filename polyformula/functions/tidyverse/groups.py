"""dplyr's verbs that compute: each takes a frame, or pandas' groups of one.

A column is computed by a function of `d`, where `d["x"]` is a column and `len(d)` counts the rows.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from polyformula.calls.arguments import Labelled
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.tidyverse.selection import Selection, chosen, no_column
from polyformula.functions.tidyverse.vectors import recycled_to, stacked, vector_of
from polyformula.solver.rows import Integers
from polyformula.values.kinds import Vector, take
from polyformula.values.labels import rows_from_one
from polyformula.values.to_python import new_frame, to_python

Grouped: TypeAlias = pd.DataFrame | DataFrameGroupBy
Computation: TypeAlias = Callable[[Any], Any]


def result_of(computation: Any, group: "Group") -> Any:
    """A value may stand in place of a function."""
    return computation(group) if callable(computation) else computation


class Groups:
    """A frame's rows, group by group. Missing keys make groups too, and unused levels make none."""

    def __init__(self, data: Grouped):
        self.keys: list[str] = []
        self.order: Any = slice(None)  # of the rows, so that each group's lie together
        if isinstance(data, DataFrameGroupBy):
            self.frame, self.keys = data.obj.copy(deep=False), chosen(data.keys, data.obj)
            parts = self.frame.groupby(self.keys, sort=data.sort, dropna=False, observed=True)
            codes = parts.ngroup().to_numpy(int)
            self.order = codes.astype(np.min_scalar_type(codes.max(initial=0))).argsort(
                kind="stable"
            )
            sizes = np.bincount(codes)
        else:
            self.frame = (
                data.copy(deep=False) if type(data) is pd.DataFrame else as_data_frame(data)
            )
            sizes = np.array([len(self.frame)])
        self.count = len(sizes)
        # With no groups, an empty one still shows what kind each result is.
        self.bounds = [0, *sizes.cumsum().tolist()] if self.count else [0, 0]
        self.summaries: dict[str, pd.Series] = {}
        self.in_order: dict[str, pd.Series] = {}

    def __iter__(self) -> Iterator["Group"]:
        return (Group(self, number) for number in range(len(self.bounds) - 1))

    def computed(
        self, column: Labelled, size: Callable[["Group"], int]
    ) -> dict[str, Vector | None]:
        """The groups' results end to end, under one name or, from `across`, several."""
        parts: dict[str, list[Vector]] = {}
        for group in self:
            result = result_of(column.value, group)
            if result is None:
                return {column.name: None}
            if not (column.name or isinstance(result, Mapping | pd.DataFrame)):
                raise PolyformulaError("Each new column needs a name.")
            for name, value in [(column.name, result)] if column.name else result.items():
                vector = recycled_to(size(group), vector_of(value, name), name)
                parts.setdefault(name, []).append(vector)
        return {name: stacked(vectors, name) for name, vectors in parts.items()}

    def rows(self, choose: Callable[["Group"], Integers]) -> Integers:
        """The places in the frame of the rows that are chosen within each group."""
        places = np.concatenate([choose(group) + self.bounds[group.number] for group in self])
        return self.order[places] if self.keys else places


@dataclass(frozen=True, slots=True)
class Group:
    """It reads like a frame, but makes only the columns that are asked for."""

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

    def __getitem__(self, name: str) -> pd.Series:
        owner, number = self.owner, self.number
        if name in owner.summaries:
            return owner.summaries[name].iloc[number : number + 1]
        if name not in owner.in_order:
            if name not in self:
                raise no_column(name, self)
            owner.in_order[name] = owner.frame[name].iloc[owner.order]
        return owner.in_order[name].iloc[owner.bounds[number] : owner.bounds[number + 1]]

    def get(self, name: str, default: Any) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


@r_function("mutate", package="dplyr", labelled=True, pairs=False)
def mutate(_data: Grouped, /, *columns: Any) -> pd.DataFrame:
    """As pandas' `assign`, but group by group, and values pair with the rows by position.

    >>> from polyformula import r
    >>> by_cylinders = dataset("mtcars").groupby("cyl")
    >>> r.mutate(by_cylinders, gap=lambda d: d["hp"] - r.max(d["hp"]))["gap"].iloc[0].item()
    -65.0
    """
    groups = Groups(_data)
    places = np.empty(len(groups.frame), int)
    places[groups.order] = np.arange(len(places))
    for column in columns:
        for name, vector in groups.computed(column, len).items():
            groups.in_order.pop(name, None)
            if vector is None:
                groups.frame = groups.frame.drop(columns=name, errors="ignore")
            else:
                groups.frame[name] = to_python(take(vector, places))
    return groups.frame.copy()


@r_function("summarise", package="dplyr", labelled=True, pairs=False)
def summarise(_data: Grouped, /, *columns: Any) -> pd.DataFrame:
    """A row for each group, with its keys and one value of each column. Later ones see earlier.

    >>> from polyformula import r
    >>> r.summarise(dataset("mtcars").groupby("am"), n=len, most=lambda d: r.max(d["hp"]))
        am   n   most
    1  0.0  19  245.0
    2  1.0  13  335.0
    """
    groups = Groups(_data)
    for column in columns:
        for name, vector in groups.computed(column, lambda _: 1).items():
            if vector is not None:
                groups.summaries[name] = pd.Series(to_python(vector))
    firsts = groups.order[groups.bounds[: groups.count]] if groups.keys else []
    keys = {key: groups.frame[key].array[firsts] for key in groups.keys}
    values = {name: x.array[: groups.count] for name, x in groups.summaries.items()}
    return pd.DataFrame(keys | values, rows_from_one(groups.count))


@r_function("across", package="dplyr", pairs=False)
def across(
    data: Any,
    cols: Selection | None = None,
    fns: Any = None,
    names: str | None = None,
    scoped: bool = False,
    **arguments: Any,
) -> pd.DataFrame:
    """A function, or each of a dict of them, applied to each of some columns.

    `names` is a pattern for the results' names, such as `"{.fn}_of_{.col}"`. With `scoped`, they
    are named and ordered as by the older verbs, such as `summarise_all`.
    """
    columns = list(data.columns) if cols is None else chosen(cols, data)
    is_several = isinstance(fns, Mapping)
    usual = "{.fn}" if scoped and len(columns) == 1 else "{.col}_{.fn}" if is_several else "{.col}"
    functions = fns if is_several else {"1": fns}
    pairs = [(column, label) for column in columns for label in functions]
    results = {}
    for column, label in sorted(pairs, key=lambda pair: scoped * [*functions].index(pair[1])):
        name = (names or usual).replace("{.", "{").replace("{fn}", label).replace("{col}", column)
        values, function = data[column].array, functions[label]
        results[name] = vector_of(function(values, **arguments) if function else values, name)
    size = max(map(len, results.values()), default=0)
    return new_frame(results, [recycled_to(size, x, name) for name, x in results.items()])
