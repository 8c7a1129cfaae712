"""R's reshape(): repeated measurements side by side, or one below another."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, ObjectLike, Strings, VectorLike, as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, RError, warn
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.frames.reshaping import stacked_column
from polyformula.values.coercion import missing, strings_of, text_of
from polyformula.values.from_python import columns_of
from polyformula.values.indexing import picked, positions_within
from polyformula.values.kinds import List, Vector, object_index, take
from polyformula.values.labels import is_tibble, labels_of, row_labels_from
from polyformula.values.to_python import new_frame


@r_function("reshape", package="stats", pairs=False)
def reshape(
    data: FrameLike,
    varying: ObjectLike = None,
    v_names: Strings | None = None,
    timevar: str = "time",
    idvar: Strings = ("id",),
    ids: VectorLike | None = None,
    times: VectorLike | None = None,
    drop: ObjectLike = None,
    *,
    direction: Literal["wide", "long"],
    new_row_names: Strings | None = None,
    sep: str = ".",
) -> pd.DataFrame:
    """A frame with a column for each time ("wide"), or with a row for each time ("long").

    `v_names` are the measurements in the long form, and `varying` their columns in the wide form.
    Every argument must be given: R's way of undoing an earlier reshape() is not supported.
    """
    if is_tibble(data):
        raise PolyformulaError("reshape() does not work on a tibble. Use as.data.frame() first.")
    columns = dict(zip(labels_of(data.columns), columns_of(data)))
    if direction == "long":
        groups, times = _measurements(data, varying, v_names, times, sep)
    for name in [] if drop is None else _chosen(data, drop):
        del columns[name]
    if direction == "long":
        frame = _long(columns, groups, timevar, list(idvar), ids, times)
    elif varying is not None:
        raise PolyformulaError("reshape() names the wide columns itself, so leave `varying` out.")
    else:
        frame = _wide(columns, data.index, v_names, timevar, list(idvar), sep)
    if new_row_names is None:
        return frame
    return frame.set_axis(row_labels_from(new_row_names, len(frame)))


def _chosen(data: pd.DataFrame, index: object) -> list[str]:
    places = positions_within(as_value(index, "varying"), data.shape[1], data.columns, "column")
    return labels_of(data.columns[places])


def _wide(
    columns: dict[str, Vector],
    rows: pd.Index,
    measured: list[str] | None,
    timevar: str,
    idvar: list[str],
    sep: str,
) -> pd.DataFrame:
    for name in (name for name in (timevar, *idvar, *(measured or ())) if name not in columns):
        raise RError(f"There is no column '{name}'.", "undefined columns selected")
    if missing(when := columns.pop(timevar)).any():
        warn(f"'{timevar}' has missing values, whose rows give columns that end in NA.")
    measured = measured or [name for name in columns if name not in idvar]
    subjects = row_codes([columns[name] for name in idvar], len(rows))
    firsts = np.unique(subjects, return_index=True)[1]
    result = {name: take(x, firsts) for name, x in columns.items() if name not in measured}
    labels = np.array(["NA" if x is None else x for x in strings_of(when)], object)
    for time in dict.fromkeys(labels):
        own, places = np.flatnonzero(labels == time), np.full(len(firsts), -1)
        present, earliest = np.unique(subjects[own], return_index=True)
        if len(present) < len(own):
            warn(f"Several rows match for {timevar} = {time}. The first was taken.")
        places[present] = own[earliest]
        result |= {f"{name}{sep}{time}": picked(columns[name], places) for name in measured}
    return new_frame(result, result.values(), rows[firsts])


def _measurements(
    data: pd.DataFrame, varying: object, names: list[str] | None, times: Vector | None, sep: str
) -> tuple[dict[str, list[str]], Vector]:
    """The wide columns of each measurement, and the times that they stand for."""
    if varying is None:
        raise PolyformulaError("reshape() needs `varying`: the columns that are to be stacked.")
    if isinstance(varying, List):
        parts = [_chosen(data, each) for each in varying]
        names = names or [part[0] for part in parts]
    elif names is None:
        return _guessed(_chosen(data, varying), sep)
    elif names != sorted(names, key=str.lower):
        raise PolyformulaError("R would mix these `v.names` up. Give `varying` as a list.")
    else:
        parts = [_chosen(data, varying)[k :: len(names)] for k in range(len(names))]
    times = np.arange(1, len(parts[0]) + 1) if times is None else times
    if len(parts) != len(names) or {len(part) for part in parts} != {len(times)}:
        raise RError("Each of `v.names` needs one column of `varying` for each of the `times`.")
    return dict(zip(names, parts)), times


def _guessed(wide: list[str], sep: str) -> tuple[dict[str, list[str]], Vector]:
    """From names such as x.1, x.2, y.1 and y.2."""
    pieces = [
        x.split(sep) if sep else re.split(r"(?<=[^\W\d_])(?=\d)", x, maxsplit=1) for x in wide
    ]
    if set(map(len, pieces)) != {2}:
        raise RError("The names in `varying` do not show the times. Give `v.names` or `sep`.")
    names, times = (list(dict.fromkeys(each)) for each in zip(*pieces))
    groups = {name: [f"{name}{sep}{time}" for time in times] for name in names}
    if any(part != [x for x in wide if x in part] for part in groups.values()):
        raise PolyformulaError("Each measurement needs the same times, in the same order.")
    are_numbers = all(re.fullmatch(r"\d+(\.\d+)?", time) for time in times)
    return groups, np.array(times, float) if are_numbers else text_of(times)


def _long(
    columns: dict[str, Vector],
    groups: dict[str, list[str]],
    timevar: str,
    idvar: list[str],
    ids: Vector | None,
    times: Any,
) -> pd.DataFrame:
    stacks = {name: [columns[each] for each in wide] for name, wide in groups.items()}
    wide = [each for part in groups.values() for each in part]
    count = len(columns[wide[0]])
    rows = np.tile(np.arange(count), len(times))
    result = {name: take(column, rows) for name, column in columns.items() if name not in wide}
    result[timevar] = take(times, np.arange(len(times)).repeat(count))
    result |= {name: stacked_column(parts) for name, parts in stacks.items()}
    if len(idvar) == 1 and idvar[0] not in result:
        result[idvar[0]] = take(np.arange(1, count + 1) if ids is None else ids, rows)
    keys = (map(str, strings_of(result[name])) for name in (*idvar, timevar))
    labels = object_index(map(".".join, zip(*keys)))
    if not labels.is_unique:
        raise RError("`idvar` must tell the rows of the wide form apart.")
    return new_frame(result, result.values(), labels)
