"""purrr's functions, which apply a function to each item of one list or of several."""

import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, ObjectLike, Strings, as_object, flag
from polyformula.calls.effects import Effect
from polyformula.calls.function import FUNCTIONS, defined, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, is_our_function
from polyformula.functions.tidyverse.vectors import common_size, stacked, vector_of
from polyformula.values.coercion import text_of
from polyformula.values.indexing import as_list, length_of, member, subscript
from polyformula.values.kinds import List, Logical, Value, kind_of, with_names


@r_function("pluck", package="purrr", pairs=False)
def pluck(_x: object, *places: str | float) -> Any:
    """The item within the item within ..., by names or by places from 1. None if it is absent."""
    for place in places:
        whole = _x if hasattr(_x, "components") else as_object(_x, "x")
        if isinstance(place, str) and (hasattr(_x, "components") or kind_of(whole) == "a list"):
            _x = member(whole, place, exact=True)
        elif isinstance(place, str) or 0 < place <= length_of(whole):
            _x = required_function("[[").door(_x, place)
        elif place > 0:
            return None
        else:
            _x = as_list(whole)[int(place)]
    return _x


def _as_mapper(given: Any, name: str) -> Any:
    """A lambda that was a formula names only the arguments that it uses."""
    if isinstance(given, str) and given in FUNCTIONS and not given[0].isalpha():
        return FUNCTIONS[given].door
    if isinstance(given, Mapping):
        return {key: _as_mapper(each, name) for key, each in given.items()}
    if not callable(given):
        return lambda x: pluck(x, *as_list(as_object(given, name)))
    if (
        is_our_function(given)
        or not inspect.isfunction(given)
        or inspect.getfullargspec(given).varargs
    ):
        return given
    return lambda *values, **named: given(*values[: given.__code__.co_argcount], **named)


Mapper: TypeAlias = Annotated[Callable[..., Any], _as_mapper]  # or a part's name or place
NamedMapper: TypeAlias = Annotated[Labelled, _as_mapper, Mapper]


def _results(lists: Sequence[Any], keywords: Sequence[str], function: Callable[..., Any]) -> List:
    items = [as_list(as_object(x, "the list")) for x in lists]
    size = common_size(items)
    if any(len(x) not in (1, size) for x in items):
        raise PolyformulaError("The lists to map over differ in length.")
    call = required_function("do.call").body
    rows = zip(range(size), *map(itertools.cycle, items))
    found = [
        call(function, List(row[1:], keywords)) if any(keywords) else function(*row[1:])
        for row in rows
    ]
    return List(found, items[0].names if len(items[0]) == size else None)


def _vector(results: List, kind: str) -> Value:
    parts = [vector_of(x, "a result") for x in results]
    if any(len(x) != 1 for x in parts):
        raise PolyformulaError(f"Each result of map_{kind}() must be one value.")
    vector = (
        stacked(parts, "the results")
        if parts
        else text_of([])
        if kind == "chr"
        else Logical(np.zeros(0, bool))
    )
    if kind != "vec":
        if (kind_of(vector) == "text") != (kind == "chr"):
            raise PolyformulaError(f"A result of map_{kind}() cannot be {kind_of(vector)}.")
        vector = required_function(f"as.{_KINDS[kind]}").body(vector)
    return with_names(vector, results.names)


_KINDS = {"dbl": "numeric", "int": "integer", "lgl": "logical", "chr": "character", "vec": "any"}


def _gathered(results: List, ending: str, source: Any, named: dict[str, Any]) -> Any:
    if ending in _KINDS:
        return _vector(results, ending)
    if ending == "dfc":
        return required_function("bind_cols").door(results)
    if ending.startswith("df"):
        return required_function("bind_rows").door(results, **named)
    return source if ending == "walk" else results


def _define_maps(ending: str, summary: str) -> None:
    def run(
        lists: Sequence[Any],
        function: Any,
        extra: tuple[Any, ...],
        named: dict[str, Any],
        keywords: Sequence[str] = (),
    ) -> Any:
        own = {"_id": named.pop("_id")} if "_id" in named else {}
        results = _results(
            lists, keywords, lambda *x, **more: function(*x, *extra, **more, **named)
        )
        return _gathered(results, ending, lists[0], own)

    def one(_x: object, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        return run([_x], _f, arguments, named)

    def two(_x: object, _y: object, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        return run([_x, _y], _f, arguments, named)

    def indexed(_x: object, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        items = as_list(as_object(_x, ".x"))
        return run([_x, items.names or np.arange(1, len(items) + 1)], _f, arguments, named)

    def several(_l: ObjectLike, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        return run(lists := as_list(_l), _f, arguments, named, lists.names or ())

    forms: dict[str, tuple[Callable[..., Any], str]] = {
        "{}": (one, "each item"),
        "{}2": (two, "each pair of items"),
        "i{}": (indexed, "each item and its name or place"),
        "p{}": (several, "the first items of some lists, then of the second, and so on"),
    }
    effects = Effect.INVISIBLE if ending == "walk" else Effect.NONE
    for form, (body, what) in forms.items():
        name = (
            form.format("walk")
            if ending == "walk"
            else f"{form.format('map')}_{ending}".rstrip("_")
        )
        defined(
            body,
            name,
            f"A function of {what}: {summary}.",
            package="purrr",
            pairs=False,
            effects=effects,
        )


_define_maps("", "the results as a list")
_define_maps("walk", "only for what it does")
_define_maps("dfc", "the resulting frames side by side")
for _ending in ("df", "dfr"):
    _define_maps(_ending, "the resulting frames one below another")
for _ending, _kind in _KINDS.items():
    _define_maps(_ending, f"the results as a vector of {_kind} type")


@r_function("keep", package="purrr", pairs=False)
def keep(_x: ObjectLike, _p: Mapper) -> Value:
    """The items for which a function is true."""
    return subscript(_x, Logical(np.array([flag(_p(x), ".p") for x in as_list(_x)], bool)))


@r_function("discard", package="purrr", pairs=False)
def discard(_x: ObjectLike, _p: Mapper) -> Value:
    """The items for which a function is false."""
    return keep(_x, lambda x: not flag(_p(x), ".p"))


@r_function("reduce", package="purrr", pairs=False)
def reduce(_x: ObjectLike, _f: Mapper, *, _init: object = None, **named: Any) -> Any:
    """The items combined from the left by a function of two."""
    return required_function("Reduce").body(partial(_f, **named), _x, _init)


@r_function("purrr::set_names", package="purrr", pairs=False)
def set_names(x: ObjectLike, nm: Strings | None = None) -> Value:
    """The vector or list with these names, or named by its own values."""
    return required_function("setNames").door(x, x if nm is None else nm)


@r_function("list_rbind", package="purrr", pairs=False)
def list_rbind(x: ObjectLike, *, names_to: str | None = None) -> pd.DataFrame:
    """A list's frames one below another. `names_to` is a column of their names or places."""
    frame = required_function("bind_rows").door(x, _id=names_to)
    return frame.astype({names_to: int}) if names_to and not x.names else frame
