"""`x = r.put(x, i, value=v)` as `x[i - 1] = v`, where nothing else holds `x`."""

import ast
from functools import partial
from typing import Any

import numpy as np

from polyformula.functions.vectors.single_cells import place_within
from polyformula.porter.rewrites.conditions import (
    element,
    is_array,
    is_count,
    is_frame,
    is_label,
    is_mask,
    is_number,
    is_series,
    is_table,
)
from polyformula.porter.rewrites.indexing import (
    ALL,
    FRACTION,
    LABEL,
    MASK,
    POSITION,
    Axis,
    is_matrix,
    ways,
)
from polyformula.porter.rewrites.patterns import Proposal, Terms, Test, always, proposing, rewrite
from polyformula.porter.translation import python as py
from polyformula.values.to_python import SHARES_SAFELY

BLANK = ALL._replace(careful="...")
_BY_PLACE = (POSITION, MASK, FRACTION)


def _fits_column(d: Any, name: Any, value: Any) -> bool:
    """pandas pairs a Series with the rows by label."""
    return not is_series(value) or value.index.is_(d.index)


def _is_whole(d: Any, name: Any, value: Any) -> bool:
    return is_frame(d) and type(value) is int


def _can_be_assigned(d: Any, name: Any, value: Any) -> bool:
    return is_frame(d) and not callable(value)


def _is_named(x: Any, name: Any, value: Any) -> bool:
    return isinstance(name, str) and (is_frame(x) or type(x) is dict)


rewrite(
    "D = r.put_element(D, NAME, value=r.put(r.member(D, NAME), I, value=V))",
    "D.loc[I, NAME] = V",
    when=lambda d, *_: is_frame(d) and SHARES_SAFELY,
    sets_cells=True,
)
_SET = "D = r.put_element(D, NAME, value=V)"
rewrite(
    _SET, "D[NAME] = V", when=_is_named, sturdy=lambda d, *x: not is_frame(d) or _fits_column(d, *x)
)
rewrite(_SET, "D[NAME] = float(V)", when=_is_whole, sturdy=always)
rewrite(
    "r.put_element(D, NAME, value=None)",
    "D.drop(columns=NAME)",
    when=lambda d, _: is_frame(d),
    sturdy=always,
)
# For a frame that something else holds, as the caller of a function does.
for plain in ("D.assign(NAME=V)", "D.assign(**{NAME: V})"):
    rewrite("r.put_element(D, NAME, value=V)", plain, when=_can_be_assigned, sturdy=_fits_column)
for plain, suits in (("X.mask(I, V)", is_series), ("np.where(I, V, X)", is_array)):
    rewrite(
        "r.put(X, I, value=V)",
        plain,
        when=lambda x, i, value, suits=suits: suits(x) and is_mask(i) and not np.ndim(value),
    )
rewrite(
    "X = r.put_element(X, I, value=V)",
    "X[I - 1] = V",
    when=lambda x, i, _: isinstance(x, list) and is_count(i) and i >= 1,
    sturdy=always,
    steady="I",
)


def _declare(careful: str, plain: str, suits: Test, *axes: tuple[Axis, ...]) -> None:
    for pattern, spelling, terms in ways(careful, plain, suits, *axes):
        terms["sturdy"] = partial(_keeps_value, terms["sturdy"])
        terms["when"] = partial(_keeps_text, terms["when"])
        rewrite(pattern, spelling, sets_cells=True, **terms)


def _keeps_text(suits: Test, x: Any, *rest: Any) -> bool:
    """An array of objects would hold a number as it is, where R makes it text."""
    return suits(x, *rest) and (is_frame(x) or element(x) != "O" or is_label(rest[-1]))


def _keeps_value(suits_index: Test, x: Any, *rest: Any) -> bool:
    """Integers would cut a fraction off."""
    is_float = type(x) is np.ndarray and x.dtype == float
    return is_float and suits_index(x, *rest) and is_number(rest[-1])


def _has_own_cells(x: Any) -> bool:
    return SHARES_SAFELY and is_table(x)


_ONE, _TWO = "X = r.put(X, {0}, value=V)", "X = r.put(X, {0}, {1}, value=V)"
_declare(_ONE, "X[{0}] = V", lambda x: type(x) is np.ndarray, _BY_PLACE)
_declare(_ONE, "X[{0}] = V", lambda x: SHARES_SAFELY and is_series(x), (MASK, LABEL))
_declare(_ONE, "X.iloc[{0}] = V", lambda x: SHARES_SAFELY and is_series(x), (POSITION,))
_declare(_TWO, "X[{0}, {1}] = V", is_matrix, (BLANK, *_BY_PLACE), (BLANK, *_BY_PLACE))
_declare(_TWO, "X[{0}, {1}] = V.ravel()", is_matrix, (POSITION,), (BLANK,))
_declare(_TWO, "X[{0}, {1}] = V.ravel()", is_matrix, (BLANK,), (POSITION,))
_declare(_TWO, "X.iloc[{0}, {1}] = V", _has_own_cells, (BLANK, *_BY_PLACE), (BLANK, POSITION))
_declare(_TWO, "X.loc[{0}, {1}] = V", _has_own_cells, (BLANK, MASK, LABEL), (BLANK, LABEL))
_declare(_TWO, "X.loc[I, {1}] = V", _has_own_cells, (POSITION,), (LABEL,))  # if the labels count


def _was_in_place(places: str, x: Any, *rest: Any) -> bool:
    """Whether the careful form has changed a long array itself, in just this way."""
    if not all(map(is_count, rest[:-1])):  # a blank index has a pattern of its own
        return False
    given = iter(rest)
    indexes = tuple(... if each == "..." else next(given) for each in places.split(", "))
    return bool(place_within(x, indexes, rest[-1])) and np.ndim(rest[-1]) <= (... in indexes)


for places in ("I", "I, J", "I, ...", "..., J"):
    index = places.replace("...", ":").replace("I", "I - 1").replace("J", "J - 1")
    terms = {"when": partial(_was_in_place, places), "sturdy": always, "is_proved": True}
    careful = f"X = r.put(X, {places}, value=V, copy=False)"
    rewrite(careful, f"X[{index}] = V", steady="I J", **terms)


@proposing(ast.Name)
def copied(node: ast.Name) -> Proposal | None:
    """`b <- a`, where one of the two is changed later, which may then be done in place."""
    terms = Terms(
        when=lambda x: is_frame(x) or type(x) is np.ndarray or is_series(x), sturdy=always
    )
    if not hasattr(node, "is_changed_later"):
        return None
    return Proposal([node], lambda parts: py.method(parts[0], "copy"), terms)
