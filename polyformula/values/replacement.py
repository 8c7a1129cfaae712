"""R's `x[...] <- value` and `x[[...]] <- value`. Each gives a new object, and leaves `x` alone."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, RError, warn
from polyformula.solver.rows import Integers
from polyformula.values.coercion import (
    as_codes,
    as_text,
    as_vector,
    has_missing,
    in_one_kind,
    is_integer,
    missing,
    numbers_like,
    strings_of,
    text_of,
    whole_if_complete,
    with_levels,
)
from polyformula.values.from_python import column_of, columns_of, from_python, owned
from polyformula.values.indexing import (
    all_within,
    array_places,
    as_list,
    blank_for,
    cell_places,
    length_of,
    picked,
    positions,
    vector_places,
)
from polyformula.values.kinds import (
    NA_LEVEL,
    SECONDS_A_DAY,
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    Items,
    List,
    Logical,
    Times,
    Vector,
    as_array,
    cells,
    computed,
    is_list_matrix,
    is_matrix,
    kind_of,
    names_of,
    numbers,
    object_index,
    take,
    with_cells,
    with_names,
)
from polyformula.values.labels import is_tibble, labels_of, like, rows_from_one, unique_names
from polyformula.values.limits import check_size
from polyformula.values.recycling import filled, in_columns, stretched
from polyformula.values.storage import frame_around, index_around, is_bare, numpy_blocks
from polyformula.values.times import parsed_times
from polyformula.values.to_python import SHARES_SAFELY, column_for, new_frame, note_column


def replaced(x: object, indexes: Sequence[Any], value: object) -> Any:
    """R's `x[...] <- value`."""
    if isinstance(x, pd.DataFrame):
        return like(_in_frame(x, indexes, value), x)
    if isinstance(value, List) and (is_list_matrix(x) or (is_matrix(x) and len(indexes) > 1)):
        value = Items.of(value)
    if isinstance(value, List) and not (length_of(x) or value):
        return x  # which an empty list would otherwise turn into a list
    if is_matrix(x) and len(indexes) > 1 and isinstance(value, pd.DataFrame):
        raise PolyformulaError("A frame would turn this matrix into a list. Use unlist() on it.")
    if isinstance(x, List) or isinstance(value, List | pd.DataFrame):
        return _in_list(as_list(x), indexes[0], None if value is None else as_list(value))
    if not isinstance(value, VALUE_TYPES) or not (x is None or isinstance(x, VALUE_TYPES)):
        raise PolyformulaError(f"{kind_of(value).capitalize()} cannot be put into {kind_of(x)}.")
    vector, new = as_vector(x), as_vector(value)
    if len(indexes) > 1:
        if not isinstance(x, Array):
            raise PolyformulaError("This is a vector, so it takes one index.")
        places = cell_places(x.shape, array_places(x, indexes))
        if len(new) and len(places) % len(new):
            raise PolyformulaError(f"{len(new)} values do not fill {len(places)} cells evenly.")
        return replace(x, data=_in_vector(vector, places, new))
    names, size = names_of(x), len(vector)
    if is_matrix(indexes[0]):
        places = vector_places(x, indexes[0])
    else:
        if kind_of(indexes[0]) == "logical":  # a longer mask lengthens the vector
            size = max(size, length_of(indexes[0]))
            names = _growing(np.array([size]), len(vector), names)[1]
        places, names = _growing(indexes[0], size, names)
    data = _in_vector(vector, places, new, size)
    keeps_shape = isinstance(x, Array) and len(data) == len(vector)
    return replace(as_array(x), data=data) if keeps_shape else with_names(data, names)


def _growing(
    index: Any, length: int, names: Any, numbered: str | None = None
) -> tuple[Integers, Any]:
    """The places for an index that may reach past the end, and the names after that.

    New places without a name get a blank one, or else their number after the prefix `numbered`.
    """
    if kind_of(index) == "text" and missing(index).any():
        index = text_of([NA_LEVEL if name is None else name for name in strings_of(index)])
    places = positions(index, length, names)
    if all_within(places, length):
        return places, names
    if kind_of(index) == "text" and (places < 0).any():
        wanted = strings_of(index)
        added = list(dict.fromkeys(name for name, place in zip(wanted, places) if place < 0))
        names = object_index([*([""] * length if names is None else names), *added])
        places[places < 0] = [length + added.index(x) for x, k in zip(wanted, places) if k < 0]
        return places, names
    size = int(places.max(initial=-1)) + 1
    check_size(size, "This assignment")
    if size > length and names is not None:
        more = ["" if numbered is None else f"{numbered}{k + 1}" for k in range(length, size)]
        is_counting = numbered == "" and names.equals(rows_from_one(length))
        names = index_around(np.arange(size) + 1) if is_counting else object_index([*names, *more])
    return places, names


def _in_vector(vector: Vector, places: Integers, new: Vector, length: int = 0) -> Vector:
    if len(places) and not len(new):
        raise RError("There is no value to assign.", "replacement has length zero")
    if places.min(initial=0) < 0:
        if len(new) > 1:
            raise PolyformulaError("An index with NA can be assigned one value, but not several.")
        places = places[places >= 0]
    sources = vector, (np.zeros(0, int) if kind_of(new) == "a factor" else new)
    if isinstance(vector, Factor) and not vector.is_text:
        codes = with_levels(as_text(new), vector.levels).codes
        if NA_LEVEL in vector.levels:
            codes[missing(as_text(new))] = vector.levels.index(NA_LEVEL)
        if ((codes < 0) & ~missing(new)).any():
            warn("A value is not a level of the factor, so it became NA.")
        new = with_cells(vector, codes)
    elif isinstance(vector, Times):
        times = parsed_times(new, zone=vector.zone) if isinstance(new, Factor) else new
        unit = SECONDS_A_DAY if vector.is_date else 1
        seconds = times.values if isinstance(times, Times) else np.floor(numbers(times)) * unit
        new = with_cells(vector, seconds)
    elif isinstance(vector, Durations) and isinstance(new, np.ndarray | Logical):
        new = with_cells(vector, numbers(new))
    else:
        new = numbers(new) if isinstance(new, Times) else as_codes(new, "R")
        vector, new = in_one_kind(vector, new)
    held = cells(vector).astype(np.result_type(cells(vector), cells(new)))
    if (size := max(length, places.max(initial=-1) + 1)) > len(held):
        is_filled = len({*places[places >= len(held)].tolist()}) == size - len(held)
        blank = np.zeros(1, held.dtype) if is_filled else blank_for(vector)
        held = np.concatenate([held, blank.repeat(size - len(held))])
    held[places] = cells(new) if len(new) == 1 else filled(cells(new), len(places))
    return numbers_like(held, *sources) if type(vector) is np.ndarray else with_cells(vector, held)


def _in_list(items: List, index: object, new: Sequence[Any] | None) -> List:
    """With None for the `new` items, the chosen ones are removed."""
    more = length_of(index) - len(items) if kind_of(index) == "logical" else 0
    if more > 0 and new is not None:
        items = List([*items, *[None] * more], items.names and items.names + [""] * more)
    places, names = _growing(index, len(items), items.names and object_index(items.names))
    result = [*items, *[None] * (int(places.max(initial=-1)) + 1 - len(items))]
    names = None if names is None else list(names)
    if new is None:
        return List(result, names).picked(sorted({*range(len(result))} - {*places.tolist()}))
    if len(places) and not len(new):
        raise RError("There is no value to assign.", "replacement has length zero")
    for place, item in zip(places, itertools.cycle(new)):
        if place >= 0:
            result[place] = item
    return List(result, names)


def _in_frame(frame: pd.DataFrame, indexes: Sequence[Any], value: Any) -> pd.DataFrame:
    if len(indexes) == 1 and is_matrix(mask := indexes[0]):
        masks = np.split(cells(mask.data) == 1, frame.shape[1])
        if length_of(value) != 1:
            raise PolyformulaError("The cells that a matrix picks from a frame take one value.")
        filled_in = [
            _in_column(frame, x, m.nonzero()[0], as_vector(value), 0) if m.any() else x
            for x, m in zip(columns_of(frame), masks)
        ]
        return new_frame(frame.columns, filled_in, frame.index)
    rows, chosen = indexes if len(indexes) == 2 else (..., indexes[0])
    columns, names = _growing(chosen, frame.shape[1], frame.columns, "V")
    if value is None:
        return frame.take(np.setdiff1d(np.arange(frame.shape[1]), columns), axis=1)
    if kind_of(chosen) != "text" and isinstance(value, List | pd.DataFrame):
        own = zip(columns, as_list(value).names or ())
        lent = {k: name for k, name in own if name and k >= frame.shape[1]}
        names = [lent.get(k, name) for k, name in enumerate(names)]
    places, index = _growing(rows, len(frame), frame.index, "")
    if len(index) > len(frame) and index.dtype == object:
        index = object_index(unique_names(labels_of(index)))
    is_one_matrix = rows is ... and len(columns) == 1 and is_matrix(value)  # as `scale` gives
    is_one_matrix = is_one_matrix and len(value) == len(places) and not value.is_table
    parts = [value] if is_one_matrix else _column_parts(value, len(places), len(columns))
    if chosen is ... and rows is not ... and _are_complete_doubles(frame, places, parts):
        held = np.full((len(columns), len(index)), np.nan)
        held[:, : len(frame)], held[:, places] = frame.values.T, parts
        return frame_around(held, index.view(), frame.columns.view())
    changed: dict[int, Any] = {}
    for place, part in sorted(zip(columns.tolist(), parts), key=lambda pair: pair[0]):
        is_new = place >= frame.shape[1]
        if rows is ...:  # the column is replaced, kind and all
            changed[place] = _whole_column(part, len(index))
            continue
        if not (is_new or len(places)):  # as in R, a column keeps its kind if no row is chosen
            continue
        old = take(as_vector(part), slice(0)) if is_new else column_of(frame, place)
        if is_matrix(old):
            changed[place] = replaced(picked(old, np.arange(len(index))), [places + 1, ...], part)
        else:
            changed[place] = _in_column(frame, old, places, as_vector(part), len(index))
    if len(index) > len(frame):
        kept = (k for k in range(frame.shape[1]) if k not in changed)
        changed |= {k: picked(column_of(frame, k), np.arange(len(index))) for k in kept}
        return new_frame(names, map(changed.get, sorted(changed)), index)
    result = frame.copy(deep=not SHARES_SAFELY)
    for place, column in changed.items():
        if place >= frame.shape[1]:
            result.insert(result.shape[1], names[place], column_for(column), allow_duplicates=True)
        else:
            result.isetitem(place, column_for(column))
        if rows is ... or is_matrix(column):
            note_column(result, names[place], column)
    return result


def _in_column(frame: pd.DataFrame, old: Any, places: Integers, new: Any, length: int) -> Vector:
    """A tibble's column keeps its kind where the value fits it, unless it is all NA."""
    if is_tibble(frame) and isinstance(old, Logical) and missing(old).all():
        old = picked(new, np.full(len(old), -1))
    elif is_tibble(frame) and kind_of(old) == "text" and kind_of(new) == "a factor":
        new = as_text(new)
    elif is_tibble(frame) and is_integer(old) and type(new) is np.ndarray:
        new = new if (new % 1 > 0).any() else whole_if_complete(numbers(new))
    return _in_vector(old, places, new, length)


def _are_complete_doubles(frame: pd.DataFrame, places: Integers, parts: list[Any]) -> bool:
    """Whether rows can be put into all the columns at once, as a loop does that fills a frame."""
    if not is_bare(frame) or {*map(type, parts)} != {np.ndarray} or places.min(initial=0) < 0:
        return False
    if {*map(len, parts)} not in ({1}, {len(places)}) or any(x.dtype != float for x in parts):
        return False
    blocks = (x for x in numpy_blocks(frame) if x.dtype == float and not has_missing(x))
    return sum(map(len, blocks)) == len(parts) and not has_missing(np.concatenate(parts))


def _whole_column(part: Any, rows: int) -> Any:
    if not is_matrix(part):
        return stretched(part, rows)
    if len(part) != rows:
        raise RError(f"The replacement has {len(part)} rows, but the data has {rows}.")
    return owned(part)


def as_column(value: object) -> Array | Vector:
    """One of R's values as a frame holds it: a vector without names, a list or a matrix."""
    if isinstance(value, pd.DataFrame):
        if value.shape[1] != 1:
            raise PolyformulaError(
                "A column cannot hold a data frame. Add its columns with cbind()."
            )
        return column_of(value, 0)
    if isinstance(value, List):
        return Items.of(value)
    if value is not None and not isinstance(value, VALUE_TYPES):
        raise PolyformulaError(f"A column cannot hold {kind_of(value)}. Put it in a list().")
    value = computed(value)
    return value if is_matrix(value) else as_vector(value)


def _column_parts(value: Any, rows: int, columns: int) -> list[Any]:
    """What each column is given. A vector is shared out among them, down each in turn."""
    if isinstance(value, List | pd.DataFrame):
        parts = [as_column(from_python(item)) for item in as_list(value)]
        return list(itertools.islice(itertools.cycle(parts), columns))
    vector = as_vector(value)
    if len(vector) > 1 and (rows * columns) % len(vector) or len(vector) > rows * columns > 0:
        raise RError(f"The replacement has {len(vector)} values, but the data has {rows} rows.")
    if len(vector) == 1 or columns == 1:
        return [vector] * columns
    return in_columns(as_text(vector) if isinstance(vector, Factor) else vector, rows, columns)


def element_replaced(x: object, indexes: Sequence[Any], given: object) -> Any:
    """R's `x[[...]] <- value` and `x$name <- value`. `given` is Python's own object."""
    value = from_python(given)
    is_single = isinstance(value, VALUE_TYPES) and length_of(value) == 1
    if any(length_of(index) != 1 for index in indexes):
        raise PolyformulaError("[[ ]] replaces one element, so it needs one number or one name.")
    if is_list_matrix(x):
        return replaced(x, indexes, List([given]))
    if len(indexes) > 1 or (isinstance(x, VALUE_TYPES) and is_single):
        return replaced(x, indexes, List([given]) if isinstance(value, List) else value)
    if isinstance(x, pd.DataFrame):
        if value is None:
            return replaced(x, indexes, None)
        column = as_column(value)
        if len(x) % max(len(column), 1) or bool(len(x)) != bool(len(column)):
            raise RError(f"The replacement has {len(column)} rows, but the data has {len(x)}.")
        return replaced(x, indexes, List([column]))
    items = as_list(x)
    if given is None and not all_within(positions(indexes[0], len(items), items.names), len(items)):
        return items
    return _in_list(items, indexes[0], None if given is None else [given])
