"""Joining values: R's c, cbind, rbind and unlist."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, ObjectLike, as_object, as_value, count
from polyformula.calls.caller import Caller
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import frame_from
from polyformula.functions.frames.reshaping import stacked_frames
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.syntax.grammar import CONSTANTS
from polyformula.syntax.tree import Name
from polyformula.values.arrays import shape_of, transposed
from polyformula.values.coercion import (
    as_codes,
    as_vector,
    bare,
    combined,
    has_missing,
    rematched,
    without_class,
    without_contrasts,
)
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list, length_of, subscript
from polyformula.values.integers import is_double
from polyformula.values.kinds import (
    FLOAT,
    NA_LEVEL,
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    Floats,
    Items,
    List,
    Times,
    Value,
    is_list_matrix,
    is_matrix,
    names_of,
    object_index,
    with_cells,
    with_names,
    without_names,
)
from polyformula.values.labels import groups_of, name_texts, rows_from_one
from polyformula.values.limits import check_size
from polyformula.values.recycling import stretched


def _is_doubles(x: Any) -> bool:
    return type(x) is np.ndarray and x.ndim == 1 and x.dtype == float


def _plain_vector(*values: Any, **named: Any) -> Floats | None:
    """A short way for loops, where complete doubles make a vector with no names. Or else None."""
    if named or not values:
        return None
    if all(map(is_double, values)):
        vector = np.array(values, FLOAT)
    elif all(is_double(x) or _is_doubles(x) for x in values):
        check_size(sum(map(np.size, values)), "c()")
        vector = np.concatenate([[float(x)] if is_double(x) else x for x in values])
    else:
        return None
    return None if has_missing(vector) else vector


@r_function("c", reach=Reach.POSITION, labelled=True, pairs=False, shortcut=_plain_vector)
def c(*values: ObjectLike, recursive: bool = False, use_names: bool = True) -> Value | List | None:
    """The values end to end, with their names, in the one kind that can hold them all.

    >>> from polyformula import r
    >>> rprint(r.c(1, 2, last=3))
              last
       1    2    3
    """
    if recursive or not use_names:
        return body_of(unlist)(body_of(c)(*values), recursive, use_names)
    parts = [part for part in values if part.value is not None]
    if not parts:
        return None
    if not isinstance(without_names(values[0].value), Times | Durations):  # the first one decides
        parts = [Labelled(without_class(value), name) for value, name, _ in parts]
    if values[0].value is None:  # so `out <- c(out, f[i])` collects a factor's codes
        parts = [
            Labelled(as_codes(x, "After NULL, R") if isinstance(x, Factor) else x, name)
            for x, name, _ in parts
        ]
    if all(isinstance(x, VALUE_TYPES) and not is_list_matrix(x) for x, *_ in parts):
        own = [names_of(part.value) for part in parts]
        data = without_contrasts(rematched(combined([part.value for part in parts])))
        if isinstance(first := as_vector(parts[0].value), Durations) and type(data) is np.ndarray:
            data = with_cells(first, data)
        if getattr(first, "ordered", False) and all(_has_order_of(data, x) for x, *_ in parts):
            data = replace(data, ordered=True)
        if not len(data) or not any(part.name or x is not None for part, x in zip(parts, own)):
            return data
        if not any(part.name or x is None for part, x in zip(parts, own)):
            start, *others = (x for x in own if x is not None)
            return with_names(data, start.append(others))
        sizes = [length_of(part.value) for part in parts]
        return with_names(data, _joined_names(parts, [name_texts(x) for x, *_ in parts], sizes))
    lists = [as_list(x) if _has_elements(x) else List([x]) for x, *_ in parts]
    names = _joined_names(parts, [x.names for x in lists], list(map(len, lists)))
    return List(itertools.chain(*lists), names)


def _has_order_of(whole: Any, part: Any) -> bool:
    return getattr(part := as_vector(part), "ordered", False) and part.levels == whole.levels


def _has_elements(x: object) -> bool:
    """A result such as a fit is a list in R. A formula is not."""
    return isinstance(x, (*VALUE_TYPES, List, pd.DataFrame, Report)) and not isinstance(x, Source)


def _dotted(tag: str, name: str) -> str:
    return f"{tag}.{name}".replace(NA_LEVEL, "NA")


def _joined_names(parts: Sequence[Labelled], own: Sequence[Any], sizes: Sequence[int]) -> list[str]:
    """An argument's name goes before the names of its elements, or else numbers them."""
    return [
        _dotted(tag, name)
        if tag and name
        else f"{tag.replace(NA_LEVEL, 'NA')}{place}"
        if tag and size > 1
        else tag or name
        for (_, tag, _), names, size in zip(parts, own, sizes)
        for place, name in enumerate(names or [""] * size, 1)
    ]


def _plain_columns(*values: Any, **named: Any) -> Floats | None:
    """As `_plain_vector`, for doubles and vectors of them that no variable lends its name to."""
    arrays = [x for x in values if not is_double(x)]
    if named or not arrays or type(arrays[0]) is not np.ndarray or not arrays[0].size:
        return None
    shape, caller = (arrays[0].size,), Caller(cbind.__wrapped__)  # type: ignore[attr-defined]
    if not all(_is_doubles(x) and x.shape == shape for x in arrays):
        return None
    matrix = np.empty((*shape, len(values)))
    for place, x in enumerate(values):
        if type(caller.written(values, place)) is Name:
            return None
        matrix[:, place] = x
    return None if has_missing(matrix) else matrix


@r_function("cbind", reach=Reach.ROW, labelled=True, shortcut=_plain_columns)
def cbind(
    *values: ObjectLike, deparse_level: int = 1, stringsAsFactors: bool = False
) -> Value | pd.DataFrame | None:
    """Vectors and matrices side by side; a data frame if any argument is one."""
    if any(isinstance(part.value, pd.DataFrame) for part in values):
        # R takes the method of the first argument that has one, and dplyr has one for its groups.
        if groups_of(next(x.value for x in values if isinstance(x.value, pd.DataFrame))):
            return required_function("bind_cols").body(*values)
        return frame_from([_numbered(x) for x in values if x.value is not None], stringsAsFactors)
    return bound_columns(_named_by(deparse_level, values), "cbind()")


def _numbered(part: Labelled) -> Labelled:
    """Beside a frame, a matrix's columns are 1, 2 and so on. The X is data.frame's own."""
    x = part.value
    if not is_matrix(x) or x.names or x.shape[1] < 2:
        return part
    numbers = object_index(map(str, range(1, x.shape[1] + 1)))
    return part._replace(value=replace(x, labels=(x.labels[0], numbers)))


def _named_by(level: int, values: Sequence[Labelled]) -> Sequence[Labelled]:
    """At R's `deparse.level` 0, a variable does not lend its name."""
    if level not in (0, 1):
        raise PolyformulaError("`deparse.level` must be 0 or 1.")
    return values if level else [Labelled(part.value, part.name) for part in values]


def as_cells(value: object) -> Value:
    """A list stays one, so that a matrix of it is a list with dimensions."""
    if not isinstance(value, List | pd.DataFrame):
        return as_value(value, "...")
    return with_names(Items.of(items := as_list(value)), items.names)


def bound_columns(values: Sequence[Labelled], function: str) -> Array | None:
    if all(part.value is None for part in values):
        return None
    parts = [part._replace(value=as_cells(part.value)) for part in values]
    heights = {len(part.value) for part in parts if is_matrix(part.value)}
    if len(heights) > 1:
        sizes = f"{min(heights)} and {max(heights)}"
        raise PolyformulaError(f"{function} was given matrices of {sizes}.")
    height = heights.pop() if heights else max(length_of(part.value) for part in parts)
    names: list[str] = []
    vectors, rows = [], None
    for part in parts:
        vector = bare(as_vector(part.value), function)
        if is_matrix(part.value):
            names += part.value.names or [""] * part.value.shape[1]
        elif len(vector) or not height:  # an empty one makes no column, but has a say in the kind
            names.append(part.name or part.symbol * (part.symbol not in CONSTANTS))
            vector = stretched(vector, height)
        vectors.append(vector)
        if rows is None and isinstance(part.value, Array) and len(part.value) == height:
            rows = part.value.labels[0]
    columns = object_index(names) if any(names) else None
    labels = None if rows is None else rows.rename(None), columns
    return Array(combined(vectors), (height, len(names)), labels)


@r_function("rbind", reach=Reach.POSITION, labelled=True, pairs=False)
def rbind(
    *values: ObjectLike,
    deparse_level: int = 1,
    make_row_names: bool = True,
    stringsAsFactors: bool = False,
) -> Value | pd.DataFrame | None:
    """Vectors and matrices one below another; a data frame if any argument is one."""
    if any(isinstance(part.value, pd.DataFrame) for part in values):
        if stringsAsFactors:
            raise PolyformulaError("rbind() makes no factors. Use factor() afterwards.")
        frame = stacked_frames([x for x in values if length_of(x.value) or shape_of(x.value)])
        return frame if make_row_names else frame.set_axis(rows_from_one(len(frame)))
    turned = [
        part._replace(value=transposed(x)) if is_matrix(x := part.value) else part
        for part in _named_by(deparse_level, values)
    ]
    bound = bound_columns(turned, "rbind()")
    return None if bound is None else transposed(bound)


@r_function("append", reach=Reach.POSITION, pairs=False)
def append(x: ObjectLike, values: ObjectLike, after: int | None = None) -> Value | List | None:
    """`x` with `values` put in after that many of its elements, or at its end."""
    places = np.arange(1, length_of(x) + 1)
    split = len(places) if after is None else count(after, "after")
    parts = subscript(x, places[:split]), values, subscript(x, places[split:])
    parts = parts if split else (values, x, None)  # the first decides the kind
    return body_of(c)(*[Labelled(part, "") for part in parts])


@r_function("unlist", reach=Reach.POSITION)
def unlist(x: ObjectLike, recursive: bool = True, use_names: bool = True) -> Value | List | None:
    """The items of a list end to end, with names that join each item's to its elements'."""
    if not _has_elements(x) or (isinstance(x, VALUE_TYPES) and not is_list_matrix(x)):
        return x
    items = as_list(x)
    values = [without_class(as_object(item, "x")) for item in items]
    tags = items.tags if use_names else [""] * len(items)
    result = body_of(c)(*map(_flattened if recursive else Labelled, values, tags))
    if isinstance(result, VALUE_TYPES) and getattr(data := as_vector(result), "ordered", False):
        result = with_names(replace(data, ordered=False), names_of(result))  # type: ignore[type-var]
    if any(tags) and isinstance(result, VALUE_TYPES) and len(result) and names_of(result) is None:
        result = with_names(as_vector(result), [""] * len(result))  # only a NULL had a name
    if use_names:
        return result
    return List(result) if isinstance(result, List) else without_names(result)


def _flattened(value: object, tag: str) -> Labelled:
    """A list's one element without a name of its own takes the list's, with no number."""
    flat = body_of(unlist)(value)
    if tag and isinstance(value, List) and names_of(flat) is not None and _untagged(value) == 1:
        names = [_dotted(tag, name) if name else tag for name in flat.names]
        return Labelled(with_names(flat.data, names), "")
    return Labelled(flat, tag)


def _untagged(value: object) -> int:
    if not isinstance(value, List):
        return length_of(value)
    return sum(_untagged(from_python(x)) for x, tag in zip(value, value.tags) if not tag)
