"""dplyr's functions of the group in hand. A verb gives it to each `lambda d:`."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import VectorLike
from polyformula.calls.function import body_of, r_function
from polyformula.calls.registry import required_function
from polyformula.functions.tidyverse.groups import Group, vectors_of
from polyformula.functions.tidyverse.making import tibble_from
from polyformula.functions.tidyverse.mapping import Mapper
from polyformula.functions.tidyverse.selection import Selection, all_chosen, chosen
from polyformula.functions.tidyverse.vectors import ranks, stacked, vector_of
from polyformula.values.kinds import Value
from polyformula.values.to_python import to_python


@r_function("n", package="dplyr")
def n(data: Group) -> np.int64:
    """The number of its rows."""
    return np.int64(len(data))


@r_function("row_number", package="dplyr", pairs=False)
def row_number(data: Group, x: VectorLike | None = None) -> Value:
    """The place of each row from 1, or its place in the order of `x`."""
    return np.arange(1, len(data) + 1) if x is None else ranks(x, "first")


@r_function("across", package="dplyr", pairs=False)
def across(
    data: Group,
    cols: Selection | None = None,
    fns: Mapper | None = None,
    *extras: object,
    names: str | None = None,
    scoped: bool = False,
    **arguments: Any,
) -> pd.DataFrame:
    """A function, or each of a dict of them, applied to each of some columns.

    `names` is a pattern for the results' names, such as `"{.fn}_of_{.col}"`. With `scoped`, they
    are named and ordered as by the older verbs, such as `summarise_all`.
    """
    columns = list(data.columns) if cols is None else chosen(cols, data)
    functions, usual = {"1": fns}, "{.col}"
    if isinstance(fns, Mapping):
        functions, usual = dict(fns), "{.fn}" if scoped and len(columns) == 1 else "{.col}_{.fn}"
    pairs = [(column, label) for column in columns for label in functions]
    results = {}
    for column, label in sorted(pairs, key=lambda pair: scoped * [*functions].index(pair[1])):
        name = (names or usual).replace("{.", "{").replace("{fn}", label).replace("{col}", column)
        values, function = to_python(vector_of(data[column], column)), functions[label]
        found = function(values, *extras, **arguments) if function else values
        results[name] = vector_of(found, name)
    return tibble_from(results)


@r_function("pick", "cur_data", package="dplyr", pairs=False)
def pick(data: Group, *columns: Selection) -> pd.DataFrame:
    """Some of its columns as a tibble, or all but the groups."""
    return body_of(across)(data, all_chosen(columns, data) or None)


@r_function("c_across", package="dplyr", pairs=False)
def c_across(data: Group, cols: Selection) -> Value:
    """The values of some columns, end to end."""
    return stacked([vector_of(data[name], name) for name in chosen(cols, data)], "c_across()")


@r_function("if_any", package="dplyr", pairs=False)
def if_any(data: Group, cols: Selection, fns: Mapper | None = None) -> Value:
    """For each row, whether a function is true of any of some columns."""
    return reduce(required_function("|").body, vectors_of(across(data, cols, fns)).values())


@r_function("if_all", package="dplyr", pairs=False)
def if_all(data: Group, cols: Selection, fns: Mapper | None = None) -> Value:
    """For each row, whether a function is true of all of some columns."""
    return reduce(required_function("&").body, vectors_of(across(data, cols, fns)).values())
