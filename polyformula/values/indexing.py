"""R's `[`, `[[` and `$`: by number from 1, by exclusion, by a logical mask or by name.

An index that is left blank, as in `m[, 1]`, is Python's `...`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError, RError, refuse_in_formula, suggestion
from polyformula.solver.rows import Integers
from polyformula.text.undefined import INTEGER_NA
from polyformula.values.cells import class_of
from polyformula.values.coercion import (
    as_vector,
    has_missing,
    is_integer,
    missing,
    numbers_like,
    rematched,
    seems_integer,
    strings_of,
    used_levels,
    whole_if_complete,
    without_unused,
)
from polyformula.values.from_python import frame_as_matrix, from_python, listed, taken_column
from polyformula.values.integers import Integer
from polyformula.values.kinds import (
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    Items,
    List,
    Logical,
    Vector,
    along_axes,
    as_array,
    cells,
    is_list_matrix,
    is_matrix,
    kind_of,
    names_of,
    numbers,
    object_index,
    stored_text,
    take,
    with_cells,
    with_names,
    without_names,
)
from polyformula.values.labels import (
    FURTHER,
    has_automatic_rows,
    is_tibble,
    labels_of,
    like,
    name_texts,
    unique_names,
)
from polyformula.values.limits import check_size
from polyformula.values.recycling import in_columns
from polyformula.values.row_names import are_row_names, picked_row_names
from polyformula.values.storage import column_array, numpy_blocks, picked_index, taken_rows
from polyformula.values.to_python import (
    SHARES_SAFELY,
    as_scalar,
    new_frame,
    to_python,
)

_ONE_ELEMENT = "[[ ]] picks one element, so it needs one number or one name"
_FEW_ROWS = 1000
_WRONG_DIMENSIONS = "incorrect number of dimensions"


def positions(index: object, length: int, names: Any = None) -> Integers:
    """The places, from 0, that an index picks: -1 for NA or an unknown name, or past the end."""
    if index is ...:
        return np.arange(length)
    if index is not None and not isinstance(index, VALUE_TYPES):
        raise PolyformulaError(f"An index must be a vector, but this is {kind_of(index)}.")
    index = as_vector(index)
    if isinstance(index, Logical):
        return _by_mask(index.values, length)
    if isinstance(index, Factor):
        return _by_name(index, names) if index.is_text else index.codes.astype(np.intp)
    wanted = cells(index)
    low = wanted.item(wanted.argmin()) if len(wanted) else 1
    if len(wanted) == 1 and 1 <= abs(low) <= length:  # as in a loop
        if low > 0:
            return np.array([int(low) - 1], np.intp)
        others = np.arange(length - 1)
        others[-int(low) - 1 :] = np.arange(-int(low), length)
        return others
    if low >= 1:
        is_whole = wanted.dtype.kind != "f"
        return (wanted if is_whole else wanted.clip(None, 2**62).astype(np.intp)) - 1
    wanted = np.trunc(wanted.clip(-(2**62), 2**62))
    if not (wanted < 0).any():
        return np.nan_to_num(wanted[wanted != 0]).astype(np.intp) - 1
    if not (wanted <= 0).all():
        raise RError("Negative positions cannot be mixed with positive or missing ones.")
    if low < -length:
        refuse_in_formula(f"Position {-low:g} is past the end, {length}.")
    kept = np.ones(length + 1, bool)
    kept[-wanted[wanted >= -length].astype(np.intp)] = False
    return kept[1:].nonzero()[0]


def _by_mask(mask: NDArray[Any], length: int) -> Integers:
    if len(mask) != length and (len(mask) > length or not len(mask) or length % len(mask)):
        refuse_in_formula(f"A mask of {len(mask)} values cannot pick among {length}.")
    if 0 < len(mask) < length:
        mask = np.resize(mask, length)
    picked = mask.nonzero()[0]
    return picked if mask.dtype == bool else np.where(np.isnan(mask[picked]), -1, picked)


def _by_name(index: Factor, names: Any) -> Integers:
    known = labels_of(names) if isinstance(names, pd.Index) else list(names or ())
    places = {name: k for k, name in reversed(list(enumerate(known))) if name}
    for name in (index.levels[code] for code in used_levels(index)):
        if name not in places:
            refuse_in_formula(f"Nothing here is named '{name}'.{suggestion(name, known)}")
    return np.array([*(places.get(name, -1) for name in index.levels), -1])[index.codes]


def positions_within(
    index: Any, length: int, names: Any, what: str, in_r: str = "subscript out of bounds"
) -> Integers:
    """As `positions`, where an unknown name or a place past the end is an error."""
    places = positions(index, length, names)
    if all_within(places, length):
        return places
    if places.max() >= length:
        raise RError(f"There is no {what} {places.max() + 1}: there are only {length}.", in_r)
    if kind_of(index) == "text" and (places < 0).any():
        name = str(strings_of(index)[places.argmin()])
        hint = "" if names is None else suggestion(name, map(str, names))
        raise RError(f"There is no {what} named '{name}'.{hint}", in_r)
    return places


def all_within(places: Integers, length: int) -> bool:
    """Whether each place exists. On few, `argmin` is five times quicker than `min`."""
    return not len(places) or (
        places.item(places.argmin()) >= 0 and places.item(places.argmax()) < length
    )


def picked(vector: Vector | Array, places: Integers) -> Vector:
    """The elements at these places, with NA for a place that does not exist."""
    if all_within(places, len(vector)):
        part = take(vector, places)
        if not isinstance(vector, np.ndarray) or vector.dtype.kind != "f":
            return part
        # The part may have lost the NA that showed it to be integers.
        if len(vector) <= 1000 * max(len(places), 1):
            return numbers_like(part, vector)
        return numbers_like(part, np.append(part, INTEGER_NA)) if seems_integer(vector) else part
    if isinstance(vector, Array):  # a matrix as a column
        rows = np.where((places < 0) | (places >= len(vector)), np.nan, places + 1)
        return subscript(vector, rows, ..., drop=False)
    if places.max() >= len(vector):
        refuse_in_formula(f"Position {places.max() + 1} is past the end, {len(vector)}.")
    if (strings := stored_text(vector)) is not None:
        known = np.where(places < len(strings), places, -1)
        return Factor.storing(strings.take(known, allow_fill=True))
    held = cells(vector)
    return with_cells(vector, np.append(held, blank_for(vector))[places.clip(-1, len(held))])


def blank_for(vector: Vector) -> NDArray[Any]:
    """The cell that stands for NA in this kind of vector, as an array of one."""
    if isinstance(vector, Items):
        return Items.of([None]).values
    if isinstance(vector, Factor):
        return np.array([-1])
    return np.array([INTEGER_NA if class_of(vector) == "integer" else np.nan])


def picked_labels(labels: pd.Index | None, places: Integers, absent: str = "<NA>") -> Any:
    if labels is None:
        return None
    if all_within(places, len(labels)):
        return picked_index(labels, places)
    names = np.array([*labels_of(labels), absent], object)
    return object_index(names[places.clip(-1, len(labels))]).rename(labels.name)


def cell_places(shape: Sequence[int], places: Sequence[Integers]) -> Integers:
    """Where each combination of places along the dimensions lies in an array's data."""
    check_size(math.prod(map(len, places)), "This index")
    flat, stride = np.zeros(1, np.intp), 1
    for size, along in zip(shape, places):
        both = along[:, None] * stride + flat
        if not (all_within(along, size) and all_within(flat, stride)):
            both[(along[:, None] < 0) | (flat < 0)] = -1
        flat, stride = both.ravel(), stride * size
    return flat


def array_places(x: Array, indexes: Sequence[Any]) -> list[Integers]:
    if len(indexes) != len(x.shape):
        raise RError(
            "This has the wrong number of dimensions for these indexes.", _WRONG_DIMENSIONS
        )
    words = ("row", "column") if len(indexes) == 2 else ("position",) * len(indexes)
    return list(map(positions_within, indexes, x.shape, x.labels, words))


def vector_places(x: Any, index: Any) -> Integers:
    """What one index picks. For an array, a matrix with a column a dimension picks single cells."""
    dimensions = len(x.shape) if isinstance(x, Array) else 1
    is_by_cell = is_matrix(index) and index.shape[1] == dimensions > 1
    if is_by_cell and not isinstance(index.data, Logical):
        along = array_places(x, in_columns(index.data, *index.shape))
        if any(len(k) != len(index) or (k < 0).any() for k in along):
            raise PolyformulaError("A matrix that picks cells cannot hold NA, 0 or less.")
        return np.ravel_multi_index(along, x.shape, order="F")
    return positions(index, len(as_vector(x)), names_of(x))


def subscript(x: object, *indexes: Any, drop: bool | None = None) -> Any:
    """R's `x[...]`."""
    if not isinstance(x, pd.DataFrame):
        return listed(_of_vector(x, indexes, drop))
    part = _of_frame(x, indexes, bool(drop) if is_tibble(x) else drop)
    if not isinstance(part, pd.DataFrame):
        return listed(part)
    if drop and len(part) == 1 and not is_tibble(x):
        return as_list(part)
    part = like(part, x)
    if len(indexes) == 1 or indexes[1] is not ...:
        vars(part).pop(FURTHER, None)
    return part


def _of_vector(x: object, indexes: tuple[Any, ...], drop: bool | None) -> Any:
    if x is None or (not drop and len(indexes) <= 1 and all(index is ... for index in indexes)):
        return x
    if not isinstance(x, VALUE_TYPES):
        if len(indexes) > 1:
            raise RError("This is a list, so it takes one index.", _WRONG_DIMENSIONS)
        items = as_list(x)
        return items.picked(positions(indexes[0], len(items), items.names).tolist())
    if len(indexes) <= 1:
        places = vector_places(x, indexes[0] if indexes else ...)
        data = picked(vector := as_vector(x), places)
        has_names = len(vector) or not (len(places) or as_array(x).is_table)
        labels = picked_labels(names_of(x), places) if has_names else None
        if drop and isinstance(data, Factor):
            data = replace(without_unused(rematched(data)), contrasts=None)
        return _dropped(Array(data, (len(data),), (labels,), getattr(x, "is_table", False)))
    if not isinstance(x, Array):
        raise RError("This is a vector, so it takes one index.", _WRONG_DIMENSIONS)
    along = array_places(x, indexes)
    labels = tuple(map(picked_labels, x.labels, along))
    data = picked(x.data, cell_places(x.shape, along))
    part = Array(data, tuple(map(len, along)), labels, x.is_table)
    if drop is False:
        return part
    part = dropped_dimensions(part)
    return with_names(part.data, part.labels[0]) if len(part.shape) == 1 else part


def _dropped(vector: Array) -> Array | Vector:
    """One element of a table is a plain named vector, and one without names is plain."""
    if vector.labels[0] is None or len(vector) <= 1:
        return with_names(vector.data, vector.labels[0])
    return vector


def dropped_dimensions(x: Array) -> Array:
    """R's drop(). A single cell keeps a name only if just one dimension has any."""
    kept = [k for k, size in enumerate(x.shape) if size != 1]
    if not kept:
        named = [labels for labels in x.labels if labels is not None]
        return Array(x.data, (1,), (named[0] if len(named) == 1 else None,))
    return along_axes(x, kept, x.data)


def _of_frame(frame: pd.DataFrame, indexes: Sequence[Any], drop: bool | None) -> Any:
    if len(indexes) == 1 and is_matrix(indexes[0]):
        return subscript(frame_as_matrix(frame), indexes[0])
    if len(indexes) == 3 and indexes[2] is ...:  # R takes it for a blank `drop`
        indexes = indexes[:2]
    if len(indexes) not in (1, 2):
        raise PolyformulaError("A data frame takes one index for columns, or two.")
    rows, columns = indexes if len(indexes) == 2 else (..., indexes[0])
    places = None if rows is ... else _row_places(frame, rows)
    if places is not None and columns is ... and len(frame.columns) != 1:
        return frame_rows(frame, places)
    chosen = positions_within(
        columns, len(frame.columns), frame.columns, "column", "undefined columns selected"
    )
    if not all_within(chosen, len(frame.columns)):
        raise PolyformulaError("A column cannot be picked by NA.")
    if len(chosen) == 1 and len(indexes) == 2 and drop is not False:
        if places is None:
            return taken_column(frame, chosen[0])
        return picked(_column_for_rows(frame, chosen[0]), places)
    if columns is not ...:
        frame = frame.take(chosen, axis=1)
        if not frame.columns.is_unique:
            frame.columns = unique_names(labels_of(frame.columns))
    return frame.copy(deep=columns is ...) if places is None else frame_rows(frame, places)


def _column_for_rows(frame: pd.DataFrame, place: int) -> Vector | Array:
    column = taken_column(frame, place)
    return Items.of(column) if isinstance(column, List) else column


def _row_places(frame: pd.DataFrame, rows: object) -> Integers:
    """The start of just one row's name will do. Scripts need that where R pads the names."""
    places = positions(rows, len(frame.index), frame.index)
    if isinstance(rows, Factor) and rows.is_text and (places < 0).any():
        names, wanted = labels_of(frame.index), strings_of(rows)
        for k in np.flatnonzero(places < 0):
            longer = [i for i, name in enumerate(names) if wanted[k] and name.startswith(wanted[k])]
            places[k] = longer[0] if len(longer) == 1 else -1
    return places


def frame_rows(frame: pd.DataFrame, places: Integers) -> pd.DataFrame:
    """Rows by their places. As in R, one that does not exist is NA, and labels are made unique."""
    count = len(index := frame.index)
    if not all_within(places, count):
        columns = [picked(_column_for_rows(frame, k), places) for k in range(frame.shape[1])]
        part = new_frame(frame.columns, columns, picked_labels(index, places, "NA"))
    elif count <= _FEW_ROWS and len(places) > 1 and are_row_names(index) and not is_tibble(frame):
        return with_integers(taken_rows(frame, places, picked_row_names(index, places)), frame)
    elif len(places) == 1 and SHARES_SAFELY:
        part = with_integers(frame.iloc[(place := places.item()) : place + 1], frame)
    else:
        part = with_integers(frame.take(places), frame)
        part.columns = part.columns.view()  # pandas 2 would let a name given here reach the whole
    if len(part) > 1 and not is_tibble(frame) and not part.index.is_unique:
        part.index = object_index(unique_names(labels_of(part.index)))
    return with_row_names(part)


def with_integers(part: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Rows taken from a frame, with int64 for a column of integers that has lost its last NA."""
    if len(frame.index) <= _FEW_ROWS and not any(map(has_missing, numpy_blocks(frame))):
        return part
    for place in range(frame.shape[1]):
        if (whole := column_array(frame, place)).dtype != float:
            continue
        # A look at the few rows spares most columns a search, or a loop would be quadratic.
        may_be = len(frame) <= 10_000 or not np.nansum(column_array(part, place) % 1)
        if may_be and is_integer(np.asarray(whole)):
            part.isetitem(place, whole_if_complete(np.asarray(column_array(part, place))))
    return part


def with_row_names(part: Any) -> Any:
    """Rows that were picked have names in R, even if those are 1, 2 and 3."""
    if is_tibble(part):
        return like(part, part)
    if has_automatic_rows(part):
        part.index = pd.Index(part.index.to_numpy())
    return part


def as_list(x: object) -> List:
    """R's as.list(): the columns of a frame, the components of a result, or a vector's elements."""
    if isinstance(x, List):
        return x
    if isinstance(x, pd.DataFrame):
        columns = (to_python(taken_column(x, k)) for k in range(x.shape[1]))
        return List(columns, labels_of(x.columns))
    if x is None or isinstance(x, VALUE_TYPES):
        return List(_elements(as_vector(x)), name_texts(x))
    if hasattr(x, "parts_in_r"):
        return x.parts_in_r()
    if hasattr(x, "components"):
        parts = list(x.components())
        return List([member(x, name) for name in parts], parts)
    raise PolyformulaError(f"This {type(x).__name__} has no elements to pick from.")


def _elements(vector: Vector) -> Iterable[Any]:
    """Each as Python's own value, where Python has one."""
    kind = class_of(vector)
    if isinstance(vector, Items):
        return vector.as_list()
    if kind == "integer":
        return (Integer(x) if x == x else INTEGER_NA for x in cells(vector).tolist())
    if kind == "character" and not missing(vector).any():
        return strings_of(vector)
    if kind == "numeric" or cells(vector).dtype == bool:
        return cells(vector).tolist()
    return (as_scalar(take(vector, slice(k, k + 1))) for k in range(len(vector)))


def element(x: Any, *indexes: Any) -> Any:
    """R's `x[[...]]`: one element, without its name."""
    if x is None:
        return None
    if len(indexes) > 1:
        found = subscript(x, *indexes, drop=True)
        if length_of(found) != 1:
            raise RError(f"{_ONE_ELEMENT} for each index.")
        return found[0] if isinstance(found, List) else as_vector(found)
    (index,) = indexes
    if is_list_matrix(x):
        x = as_list(x)
    if isinstance(x, List | pd.DataFrame) and isinstance(index, VALUE_TYPES) and len(index) > 1:
        inner = from_python(element(x, take(index, slice(1))))  # each goes one level deeper
        return element(inner, take(index, slice(1, None)))
    if not isinstance(index, VALUE_TYPES) or len(as_vector(index)) != 1:
        raise PolyformulaError(f"{_ONE_ELEMENT}.")
    if isinstance(x, VALUE_TYPES):
        vector = numbers(x) if isinstance(without_names(x), Durations) else as_vector(x)
        return picked(vector, positions_within(index, len(vector), names_of(x), "element"))
    if kind_of(index) == "text":
        return member(x, strings_of(index)[0], exact=True)
    is_frame = isinstance(x, pd.DataFrame)
    items = x.columns if is_frame else as_list(x)
    places = positions_within(index, len(items), None, "element")
    if len(places) != 1 or places[0] < 0:
        raise PolyformulaError("[[ ]] picks one element, counted from 1.")
    return taken_column(x, places[0]) if is_frame else items[places[0]]


def has_all_components(result: Any) -> bool:
    """R's own result of another class may have a component that ours lacks."""
    kind, *_ = getattr(result, "R_CLASS", [""])
    return kind in ("lm", "aov", "glm", "summary.lm", "summary.glm", "anova", "htest")


def member(x: Any, name: str, exact: bool = False) -> Any:
    """R's `x$name`: NULL if there is none. The start of a name will do unless `exact`."""
    if isinstance(x, pd.DataFrame):
        names, exact = labels_of(x.columns), exact or is_tibble(x)
    elif is_list_matrix(x):
        return None
    elif isinstance(x, List | None):
        names = getattr(x, "names", None) or []
    elif hasattr(x, "components"):
        names = [name] if x.always_has(name) else list(x.components())
    else:
        message = f"`$` takes a column or a component, but this is {kind_of(x)}."
        if isinstance(x, VALUE_TYPES):
            raise RError(message, "$ operator is invalid for atomic vectors")
        raise PolyformulaError(message)
    longer = [] if exact else [each for each in names if each.startswith(name)]
    if name not in names and len(longer) != 1:
        if hasattr(x, "components") and not has_all_components(x):
            hint = suggestion(name, names)
            raise PolyformulaError(f"The result has no component '{name}'.{hint}")
        return None
    place = names.index(name if name in names else longer[0])
    if isinstance(x, pd.DataFrame | List):
        return x[place] if isinstance(x, List) else taken_column(x, place)
    return x.component(names[place])


def length_of(x: object) -> int:
    """R's length(): the elements of a vector or a list, or the columns of a frame."""
    if x is None or isinstance(x, VALUE_TYPES):
        return len(as_vector(x))
    if isinstance(x, pd.DataFrame | List):
        return len(x if isinstance(x, List) else x.columns)
    if hasattr(x, "parts_in_r"):
        return len(x.parts_in_r())
    return len(list(x.components())) if hasattr(x, "components") else 1
