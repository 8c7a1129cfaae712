"""Series that are lagged and lined up by time, to become a model's `data`.

Nothing else takes one. R aligns series in arithmetic and prints them by their dates, so to treat
one as a plain matrix would give other results.
"""

from typing import Annotated, Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.calls.methods import method_of
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.binding import cbind
from polyformula.functions.vectors.attributes import set_colnames
from polyformula.functions.vectors.classes import is_matrix_, is_numeric
from polyformula.values.coercion import strings_of
from polyformula.values.columns import Columns

_UNNAMED = "<unnamed>"


class TimeSeries(Columns):
    """`table` has a column for each series. Its index counts periods from the year 0."""

    def __init__(self, table: pd.DataFrame, frequency: float):
        super().__init__({name: x.to_numpy() for name, x in table.items()}, None, len(table))
        self.table, self.frequency = table, frequency

    def __repr__(self) -> str:
        return repr(self.table.set_axis(self.table.index / self.frequency))

    def _keys(self) -> Any:
        if any(str(name).startswith(_UNNAMED) for name in self.table):
            raise PolyformulaError("Name each series in cbind(), or set the colnames().")
        return self._source

    def as_value(self, *ignored: object, **more: object) -> NoReturn:
        raise PolyformulaError(
            "A time series can only be lagged, bound to others, renamed and given as `data`."
        )

    render = as_value


def _as_series(given: object, name: str) -> TimeSeries:
    if not isinstance(given, TimeSeries):
        raise PolyformulaError(f"`{name}` must be a time series. dplyr's lag() shifts a vector.")
    return given


Series: TypeAlias = Annotated[TimeSeries, _as_series]


@r_function("stats::lag", package="stats")
def stats_lag(x: Series, k: int = 1) -> TimeSeries:
    """The same values, `k` periods earlier. So `k=-1` gives each period the one before."""
    return TimeSeries(x.table.set_axis(x.table.index - k), x.frequency)


@r_function("na.contiguous", package="stats")
def na_contiguous(object: Series) -> TimeSeries:
    """The longest stretch of periods with no missing value."""
    is_complete = object.table.notna().all(axis=1)
    if not is_complete.any():
        raise PolyformulaError("Every period has a missing value.")
    stretches = (~is_complete).cumsum()[is_complete]
    rows = stretches.index[stretches == np.bincount(stretches).argmax()]
    return TimeSeries(object.table.loc[rows], object.frequency)


@method_of(cbind, TimeSeries)
def _side_by_side(*given: object, **named: object) -> TimeSeries:
    """It spans all their periods, with NA where a series has no value."""
    own = [Caller().variable_name(x, None, None) or f"{_UNNAMED}{k}" for k, x in enumerate(given)]
    names, series = [*own, *named], [_as_series(x, "...") for x in (*given, *named.values())]
    if len({x.frequency for x in series}) > 1:
        raise PolyformulaError("The series must have one frequency.")
    table = pd.concat([x.table.add_prefix(f"{y}.") for x, y in zip(series, names)], axis=1)
    periods = range(table.index.min(), table.index.max() + 1)
    return TimeSeries(table.reindex(periods), series[0].frequency)


@method_of(set_colnames, TimeSeries)
def _renamed(x: TimeSeries, value: Any) -> TimeSeries:
    return TimeSeries(x.table.set_axis(strings_of(as_value(value, "value")), axis=1), x.frequency)


@method_of(is_numeric, TimeSeries)
@method_of(is_matrix_, TimeSeries)
def _holds(x: TimeSeries) -> bool:
    return True
