"""Matching values, and vectors as sets."""

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ObjectLike, VectorLike
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.functions.numbers.logic import is_element
from polyformula.functions.vectors.ordering import unique
from polyformula.values.coercion import (
    as_text,
    as_vector,
    combined,
    in_one_kind,
    matching_keys,
    whole_if_complete,
)
from polyformula.values.indexing import picked
from polyformula.values.kinds import Factor, Value, Vector, kind_of, stored_text
from polyformula.values.replacement import as_column


@r_function("match", reach=Reach.ROW, pairs=False, recycles=False)
def match(x: VectorLike, table: VectorLike, nomatch: float | None = None) -> Value:
    """The position, from 1, of each value's first match in `table`."""
    keys = [stored_text(x), stored_text(table)]
    if any(each is None for each in keys):
        keys = [each.astype(float) for each in matching_keys(x, table)]
    values, candidates = (pd.Index(each, copy=False) for each in keys)
    firsts = np.flatnonzero(~candidates.duplicated())
    places = np.append(firsts + 1.0, np.nan if nomatch is None else nomatch)
    return whole_if_complete(places[candidates[firsts].get_indexer(values)])


@r_function("union", spreads_frames=False, reach=Reach.SUMMARY, pairs=False)
def union(x: ObjectLike, y: ObjectLike) -> Value:
    """The distinct values of both vectors."""
    return body_of(unique)(combined(_alike(as_vector(as_column(x)), as_vector(as_column(y)))))


@r_function("intersect", spreads_frames=False, reach=Reach.SUMMARY, pairs=False)
def intersect(x: VectorLike, y: VectorLike) -> Value:
    """The distinct values of `x` that are in `y`."""
    x, y = _alike(x, y)
    x = combined([x, picked(y, np.zeros(0, int))])  # of the kind that holds both
    return body_of(unique)(picked(x, np.flatnonzero(is_element(x, y))))


@r_function("setdiff", spreads_frames=False, reach=Reach.SUMMARY, pairs=False)
def setdiff(x: VectorLike, y: VectorLike) -> Value:
    """The distinct values of `x` that are not in `y`."""
    x, y = in_one_kind(x, y) if kind_of(x) == kind_of(y) == "a factor" else _alike(x, y)
    return body_of(unique)(picked(x, np.flatnonzero(~is_element(x, y))))


def _alike(x: Vector, y: Vector) -> list[Vector]:
    """A factor beside any other vector counts as text."""
    return [as_text(z) if isinstance(z, Factor) and kind_of(x) != kind_of(y) else z for z in (x, y)]


@r_function("setequal", spreads_frames=False, pairs=False)
def setequal(x: VectorLike, y: VectorLike) -> bool:
    """Whether two vectors have the same distinct values."""
    return bool(is_element(x, y).all() and is_element(y, x).all())
