"""Lists, and applying a function to each item, row, column or pair."""

import inspect
import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    ArrayLike,
    Labelled,
    ObjectLike,
    VectorLike,
    as_object,
    as_value,
    choice,
    count,
    flag,
)
from polyformula.calls.function import FUNCTIONS, body_of, r_function
from polyformula.calls.registry import FunctionLike
from polyformula.errors import PolyformulaError, departs_from_r, is_our_function
from polyformula.functions.frames.binding import as_cells, c
from polyformula.functions.numbers.arithmetic import minus, times
from polyformula.functions.numbers.logic import truth
from polyformula.functions.vectors.attributes import unname
from polyformula.functions.vectors.sequences import colon
from polyformula.text.undefined import is_integer_na
from polyformula.values.arrays import margin_axes, shape_of
from polyformula.values.coercion import (
    as_text,
    as_vector,
    combined,
    has_missing,
    strings_of,
    text_of,
    without_class,
)
from polyformula.values.from_python import SCALARS, from_python
from polyformula.values.indexing import as_list, length_of, subscript
from polyformula.values.integers import Integer
from polyformula.values.kinds import (
    NA_LEVEL,
    VALUE_TYPES,
    Array,
    Factor,
    Items,
    List,
    Value,
    as_array,
    cells,
    is_list_matrix,
    is_matrix,
    kind_of,
    names_of,
    object_index,
    take,
    with_attribute,
    with_cells,
    with_names,
)
from polyformula.values.labels import further_attributes
from polyformula.values.limits import check_size
from polyformula.values.recycling import stretched
from polyformula.values.to_python import to_python

_Function: TypeAlias = Callable[..., Any]
_ALIKE = ({float, np.float64}, {bool, np.bool_}, {Integer, np.int64})


@r_function("list", labelled=True, pairs=False)
def list_(*items: Any) -> List:
    """R's list: a dict if every item has a name of its own, and else a Python list."""
    return List([item.value for item in items], [item.name for item in items])


@r_function("as.list")
def as_list_(x: ObjectLike) -> List | Value:
    """A list of the elements of a vector, the columns of a frame or the components of a result."""
    items = x if is_list_matrix(x) else as_list(x)
    for name, entry in further_attributes(x).items() if isinstance(x, pd.DataFrame) else ():
        items = with_attribute(items, name, entry)
    return items


@r_function("lapply", pairs=False)
def lapply(X: ObjectLike, FUN: FunctionLike, *arguments: Any, **named: Any) -> List:
    """A list of the results of `FUN` for each item or column. Further arguments go to `FUN`."""
    items = as_list(X)
    return List([FUN(item, *arguments, **named) for item in items], items.names)


@r_function("sapply", pairs=False)
def sapply(
    X: ObjectLike,
    FUN: FunctionLike,
    *arguments: Any,
    simplify: bool | str = True,
    USE_NAMES: bool = True,
    **named: Any,
) -> Value | List:
    """As `lapply`, but results of one length become a vector, or the columns of a matrix.

    With `simplify="array"`, matrices become the layers of an array.
    """
    results = body_of(lapply)(X, FUN, *arguments, **named)
    return _finished(results, X, simplify, USE_NAMES)


@r_function("vapply", pairs=False)
def vapply(
    X: ObjectLike,
    FUN: FunctionLike,
    FUN_VALUE: ArrayLike,
    *arguments: Any,
    USE_NAMES: bool = True,
    **named: Any,
) -> Value | List:
    """As `sapply`, where each result must be as long as `FUN_VALUE`."""
    results = body_of(lapply)(X, FUN, *arguments, **named)
    if any(length_of(from_python(result)) != length_of(FUN_VALUE) for result in results):
        raise PolyformulaError(f"Each result must have {length_of(FUN_VALUE)} value(s).")
    if length_of(FUN_VALUE) == 1:
        results = List([unname(result) for result in results], results.names if USE_NAMES else None)
    if not results:
        return take(as_vector(FUN_VALUE), slice(0))
    whole = _finished(results, X, "array" if shape_of(FUN_VALUE) else True, USE_NAMES)
    if is_matrix(whole) and names_of(FUN_VALUE) is not None:
        return replace(whole, labels=(names_of(FUN_VALUE), whole.labels[1]))
    return whole


@r_function("mapply", pairs=False)
def mapply(
    FUN: FunctionLike,
    *vectors: ObjectLike,
    MoreArgs: ObjectLike = None,
    SIMPLIFY: bool = True,
    USE_NAMES: bool = True,
    **named: ObjectLike,
) -> Value | List:
    """`FUN` of the first elements of the vectors, then of the second, and so on."""
    given = [*vectors, *named.values()]
    lists, more = list(map(as_list, given)), as_list(MoreArgs)
    keywords = [""] * len(vectors) + list(named) + more.tags
    size = max(map(len, lists), default=0) * all(lists)
    rows = zip(range(size), *map(itertools.cycle, lists))
    call = _by_keywords(FUN, keywords)
    results = [call(*row[1:], *more) for row in rows]
    names = lists[0].names if USE_NAMES else None
    return _finished(List(results, names), given[0], SIMPLIFY, USE_NAMES)


@r_function("Map", pairs=False)
def Map(f: FunctionLike, *vectors: ObjectLike, **named: ObjectLike) -> List:
    """As `mapply`, but always a list."""
    return body_of(mapply)(f, *vectors, SIMPLIFY=False, **named)


@r_function("replicate")
def replicate(n: int, expr: FunctionLike, simplify: bool | str = "array") -> Value | List:
    """The results of `n` calls of a function of no arguments, gathered as by `sapply`."""
    return _finished(List([expr() for _ in range(count(n, "n"))]), None, simplify, False)


def _finished(results: List, source: Any, simplify: bool | str, use_names: bool) -> Value | List:
    if use_names and results.names is None and kind_of(source) == "text":
        results = List(results, [NA_LEVEL if x is None else x for x in strings_of(source)])
    if results.names:  # the first of mapply's vectors may have been recycled
        results.names = (results.names + [NA_LEVEL] * len(results))[: len(results)]
    if use_names and not results and (kind_of(source) == "text" or names_of(source) is not None):
        results.names = []
    if isinstance(simplify, str):
        choice(simplify, "simplify", ["array"])
        return _in_one_array(results)
    return simplified(results) if flag(simplify, "simplify") else results


def _in_one_array(results: List) -> Value | List:
    """As `simplified`, but matrices or arrays of one shape gain a dimension."""
    whole = simplified(results)
    first = as_object(results[0], "the result") if is_matrix(whole) else None
    if not (is_matrix(whole) and isinstance(first, Array) and shape_of(first)):
        return whole
    if any(shape_of(as_object(each, "the result")) != first.shape for each in results):
        return whole
    return Array(whole.data, (*first.shape, len(results)), (*first.labels, whole.labels[1]))


def simplified(results: List) -> Value | List:
    """Results of one length as a vector, or as the columns of a matrix."""
    types = set(map(type, results))
    if types == {str}:
        return with_names(text_of(results), results.names)
    if types and any(types <= alike for alike in _ALIKE):
        plain = np.array(results)
        if not (has_missing(plain) and is_integer_na(plain).any()):
            return with_names(from_python(plain), results.names)
    values = [without_class(as_object(result, "the result")) for result in results]
    sizes = {length_of(value) for value in values}
    if values and all(hasattr(x, "components") and length_of(x) > 1 for x in values):
        departs_from_r("This gives a list of the results, where R spreads their parts in a matrix.")
    kinds = (*VALUE_TYPES, List, pd.DataFrame)
    if len(sizes) != 1 or 0 in sizes or not all(isinstance(x, kinds) for x in values):
        return results
    if sizes == {1}:
        return body_of(c)(*map(Labelled, values, results.tags))
    data, rows = combined(parts := list(map(as_cells, values))), names_of(parts[0])
    columns = object_index(results.names) if results.names else None
    labels = None if rows is None else rows.rename(None), columns
    data = as_text(data) if isinstance(data, Factor) else data
    return Array(data, (sizes.pop(), len(values)), labels)


def ignores_names(function: _Function) -> bool:
    """Whether it is one of ours that gives a bare number. For many groups, names cost most."""
    returns = getattr(function, "__annotations__", {}).get("return")
    return is_our_function(function) and returns in (float, int)


@r_function("apply", pairs=False)
def apply(
    X: ArrayLike,
    MARGIN: VectorLike,
    FUN: FunctionLike,
    *arguments: Any,
    simplify: bool = True,
    **named: Any,
) -> Value | List | None:
    """`FUN` of each row (`MARGIN` 1) or column (2). Longer results become columns."""
    axes = margin_axes(X, MARGIN)
    others = [axis for axis in range(len(X.shape)) if axis not in axes]
    inner, outer = (tuple(X.shape[k] for k in part) for part in (others, axes))
    held = cells(X.data).reshape(X.shape, order="F").transpose(others + axes)
    labels = tuple(None if X.labels[k] is None else X.labels[k].rename(None) for k in others)
    parts = held.reshape(math.prod(inner), math.prod(outer), order="F").T.copy()
    labels = (None,) * len(labels) if ignores_names(FUN) else labels
    pieces = (Array(with_cells(X.data, x), inner or (1,), labels or (None,)) for x in parts)
    is_plain = isinstance(X.data, np.ndarray) and len(inner) == 1 and labels[0] is None
    given = parts if is_plain else map(to_python, pieces)
    results = List(FUN(each, *arguments, **named) for each in given)
    if simplify and results and all(from_python(x) is None for x in results):
        return None
    margins = tuple(X.labels[k] for k in axes)
    gathered = simplified(results) if simplify else results
    if isinstance(gathered, List) or is_list_matrix(gathered):
        return Array(Items.of(results), outer, margins)
    if is_matrix(gathered):
        own = gathered.labels[0]
        source = X.labels[others[0]] if len(others) == 1 else None
        if own is not None and source is not None and len(source) == len(own):
            own = own.rename(source.name or None)
        is_shared = own is not None and all(
            own.equals(names_of(as_object(x, "x"))) for x in results
        )
        return Array(gathered.data, (len(gathered), *outer), (own if is_shared else None, *margins))
    if len(axes) == 1:
        return with_names(as_vector(gathered), margins[0])
    return Array(as_vector(gathered), outer, margins)


@r_function("sweep", pairs=False)
def sweep(x: ObjectLike, MARGIN: VectorLike, STATS: VectorLike, FUN: FunctionLike = None) -> Value:
    """Each row (`MARGIN` 1) or column (2) less its own one of `STATS`, or with another operator."""
    axes = margin_axes(x, MARGIN)
    sizes = [x.shape[k] for k in dict.fromkeys([*axes, *range(len(x.shape))])]
    grid = cells(stretched(STATS, math.prod(sizes))).reshape(sizes, order="F")
    statistics = with_cells(STATS, np.moveaxis(grid, range(len(axes)), axes).ravel("F"))
    return (FUN or minus)(to_python(x), to_python(statistics))


@r_function("outer", "%o%", spreads_frames=False, pairs=False)
def outer(
    X: ArrayLike, Y: ArrayLike, FUN: FunctionLike = None, *arguments: Any, **named: Any
) -> Value:
    """A matrix of the products of all pairs, or of `FUN` of them, which is called once."""
    left, right = as_vector(X), as_vector(Y)
    check_size(size := len(left) * len(right), "outer()")
    pairs = stretched(left, size), with_cells(right, cells(right).repeat(len(left)))
    data = as_vector(as_value((FUN or times)(*map(to_python, pairs), *arguments, **named), "FUN"))
    if len(data) != size:
        raise PolyformulaError("outer() needs a function that gives one value for each pair.")
    rows, columns = as_array(left if X is None else X), as_array(right if Y is None else Y)
    return Array(data, rows.shape + columns.shape, rows.labels + columns.labels)


@r_function("do.call", pairs=False)
def do_call(what: FunctionLike, args: ObjectLike) -> Any:
    """A function called with the items of a list as its arguments."""
    items = as_list(args)
    return _by_keywords(what, items.tags)(*items)


def _by_keywords(function: _Function, keywords: list[str]) -> _Function:
    """The function, taking by position the arguments that it is to be given under these names."""
    if any(function is each.call_from_python for each in FUNCTIONS.values() if each.labelled):
        return lambda *values: function(*map(Labelled, values, keywords))
    if is_our_function(function):  # its `...` takes the columns of a frame, names and all
        own = inspect.getfullargspec(inspect.unwrap(function))
        if own.varargs and not (own.args or own.varkw):
            keywords = [key * (key.replace(".", "_") in own.kwonlyargs) for key in keywords]

    def call(*values: Any) -> Any:
        given = list(zip(keywords, values))
        named = {name.replace(".", "_"): value for name, value in given if name}
        return function(*[value for name, value in given if not name], **named)

    return call if any(keywords) else function


@r_function("Reduce", pairs=False)
def Reduce(f: FunctionLike, x: ObjectLike, init: Any = None, *, accumulate: bool = False) -> Any:
    """The items combined from the left by a function of two; each stage if `accumulate`."""
    stages = List(itertools.accumulate(as_list(x), f, initial=init))
    if not (accumulate and stages):
        return stages[-1] if stages else None
    return simplified(stages) if all(isinstance(stage, SCALARS) for stage in stages) else stages


@r_function("Filter", pairs=False)
def Filter(f: FunctionLike, x: ObjectLike) -> Value:
    """The items for which a function is true."""
    verdicts = combined([as_value(f(item), "the result") for item in as_list(x)])
    return subscript(x, np.flatnonzero(truth(verdicts) == 1) + 1)


@r_function("combn", spreads_frames=False, package="utils")
def combn(
    x: VectorLike, m: int, FUN: FunctionLike | None = None, simplify: bool = True, **named: Any
) -> Value | List:
    """Each way to pick `m` of `x`, or of 1 to `x`, as a column; or `FUN` of each."""
    if len(x) == 1 and isinstance(x, np.ndarray):
        x = colon(1, count(x, "x", 1))
    if not 1 <= m <= len(x):
        raise PolyformulaError(f"`m` must be from 1 to {len(x)}.")
    check_size(min(math.comb(len(x), m), 10**300), "combn()", 1_000_000, "combinations")
    picks = np.array(list(itertools.combinations(range(len(x)), m)))
    if FUN is None and simplify:
        return Array(without_class(take(x, picks.ravel())), (m, len(picks)), (None, None))
    results = List(to_python(take(x, places)) for places in picks)
    results = results if FUN is None else List(FUN(each, **named) for each in results)
    return simplified(results) if simplify else results
