"""purrr's functions, which apply a function to each item of one list or of several."""

import inspect
import itertools
from collections.abc import Callable, Mapping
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
from polyformula.values.coercion import missing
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
            _x = required_function("[[").call_from_python(_x, place)
        elif place > 0:
            return None
        else:
            _x = as_list(whole)[int(place)]
    return _x


def _as_mapper(given: Any, name: str) -> Any:
    """A lambda that was a formula names only the arguments that it uses."""
    if isinstance(given, str) and given in FUNCTIONS and not given[0].isalpha():
        return FUNCTIONS[given].call_from_python
    if isinstance(given, Mapping):
        return {key: _as_mapper(each, name) for key, each in given.items()}
    if not callable(given):
        return lambda x: pluck(x, *as_list(as_object(given, name)))
    is_own = inspect.isfunction(given) and not is_our_function(given)
    if not is_own or inspect.getfullargspec(given).varargs:
        return given
    return lambda *values, **named: given(*values[: given.__code__.co_argcount], **named)


Mapper: TypeAlias = Annotated[Callable[..., Any], _as_mapper]  # or a part's name or place
NamedMapper: TypeAlias = Annotated[Labelled, _as_mapper, Mapper]


_KINDS = {"dbl": "numeric", "int": "integer", "lgl": "logical", "chr": "character"}


def _mapped(ending: str, lists: List, function: Any, /, *extras: Any, **named: Any) -> Any:
    """The function of the lists' first items, then of their second, gathered as `ending` says."""
    items = [as_list(as_object(x, "the list")) for x in lists]
    size, source = common_size(items), {"_id": named.pop("_id")} if "_id" in named else {}
    if any(len(x) not in (1, size) for x in items):
        raise PolyformulaError("The lists to map over differ in length.")
    keys = [*lists.tags, *[""] * len(extras)]
    call = partial(required_function("do.call").body, partial(function, **named))
    rows = zip(range(size), *map(itertools.cycle, items))
    found = (call(List([*row[1:], *extras], keys)) for row in rows)
    results = List(found, items[0].names if len(items[0]) == size else None)
    if ending in _KINDS:
        return _as_vector(results, ending)
    if ending.startswith("df"):
        bind = required_function("bind_cols" if ending == "dfc" else "bind_rows")
        return bind.call_from_python(results, **source)
    return lists[0] if ending == "walk" else results


def _as_vector(results: List, kind: str) -> Value:
    parts = [vector_of(x, "a result") for x in results]
    for x in parts:
        if len(x) != 1 or (kind_of(x) == "text") != (kind == "chr") and not missing(x)[0]:
            raise PolyformulaError(f"Each result of map_{kind}() must be one {_KINDS[kind]} value.")
    values = stacked(parts, "the results") if parts else np.zeros(0)
    return with_names(required_function(f"as.{_KINDS[kind]}").body(values), results.names)


def _define_maps(ending: str) -> None:
    def one(_x: object, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        """A function of each item."""
        return _mapped(ending, List([_x]), _f, *arguments, **named)

    def two(_x: object, _y: object, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        """A function of each pair of items."""
        return _mapped(ending, List([_x, _y]), _f, *arguments, **named)

    def indexed(_x: object, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        """A function of each item and of its name or place."""
        items = as_list(as_object(_x, ".x"))
        return two(_x, items.names or np.arange(1, len(items) + 1), _f, *arguments, **named)

    def several(_l: ObjectLike, _f: Mapper, *arguments: Any, **named: Any) -> Any:
        """A function of the first items of some lists, then of the second, and so on."""
        return _mapped(ending, as_list(_l), _f, *arguments, **named)

    stem, suffix = ("walk", "") if ending == "walk" else ("map", ending and f"_{ending}")
    traits = {"pairs": False, "effects": Effect.INVISIBLE if ending == "walk" else Effect.NONE}
    bodies: list[Callable[..., Any]] = [one, two, indexed, several]
    for name, body in zip([stem, f"{stem}2", f"i{stem}", f"p{stem}"], bodies):
        defined(body, name + suffix, str(body.__doc__), package="purrr", **traits)


for _ending in ("", "walk", "df", "dfr", "dfc", *_KINDS):
    _define_maps(_ending)


@r_function("keep", package="purrr", pairs=False)
def keep(_x: ObjectLike, _p: Mapper) -> Value:
    """The items for which a function is true."""
    return subscript(_x, Logical(np.array([flag(_p(x), ".p") for x in as_list(_x)], bool)))


@r_function("reduce", package="purrr", pairs=False)
def reduce(_x: ObjectLike, _f: Mapper, *, _init: object = None, **named: Any) -> Any:
    """The items combined from the left by a function of two."""
    return required_function("Reduce").body(partial(_f, **named), _x, _init)


@r_function("purrr::set_names", package="purrr", pairs=False)
def set_names(x: ObjectLike, nm: Strings | None = None) -> Value:
    """The vector or list with these names, or named by its own values."""
    return required_function("setNames").call_from_python(x, x if nm is None else nm)


@r_function("list_rbind", package="purrr", pairs=False)
def list_rbind(x: ObjectLike, *, names_to: str | None = None) -> pd.DataFrame:
    """A list's frames one below another. `names_to` is a column of their names or places."""
    frame = required_function("bind_rows").call_from_python(x, _id=names_to)
    return frame.astype({names_to: int}) if names_to and not x.names else frame
