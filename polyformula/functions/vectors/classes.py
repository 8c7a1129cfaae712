"""R's class(), and the is.* family."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from polyformula.calls.arguments import ObjectLike, Strings
from polyformula.calls.function import Reach, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.reports.report import Report
from polyformula.values.arrays import shape_of
from polyformula.values.cells import class_of
from polyformula.values.coercion import as_vector, strings_of, text_of
from polyformula.values.from_python import from_python
from polyformula.values.kinds import VALUE_TYPES, Array, List, Value, is_matrix, without_names
from polyformula.values.labels import further_attributes, groups_of, is_tibble

_TYPES = dict.fromkeys(["numeric", "Date", "POSIXct", "difftime"], "double") | {"factor": "integer"}
_MODES = {
    "double": "numeric",
    "integer": "numeric",
    "closure": "function",
    "language": "call",
    "symbol": "name",
}
_OF_SOURCE = {"name": "symbol", "numeric": "double", "character": "character"}


def classes_of(x: object) -> list[str]:
    if hasattr(x, "R_CLASS"):
        return list(x.R_CLASS)
    x = from_python(x)
    if (given := further_attributes(x).get("class")) is not None:
        return strings_of(from_python(given))
    if is_tibble(x):
        groups = ["grouped_df"] * bool(groups_of(x))
        own = ["rowwise_df"] if "tibble.rowwise" in x.attrs else groups
        return [*own, "tbl_df", "tbl", "data.frame"]
    if isinstance(x, Array) and (x.is_table or len(x.shape) > 1):
        return ["table"] if x.is_table else ["matrix", "array"][len(x.shape) > 2 :]
    if isinstance(x, VALUE_TYPES):
        kind, is_ordered = class_of(as_vector(x)), getattr(as_vector(x), "ordered", False)
        return ["ordered"] * is_ordered + [kind] + ["POSIXt"] * (kind == "POSIXct")
    if isinstance(x, pd.DataFrame | List | None):
        return ["NULL" if x is None else "list" if isinstance(x, List) else "data.frame"]
    if callable(x):
        return ["function"]
    raise PolyformulaError(f"The class that R gives this {type(x).__name__} is not known.")


@r_function("class", shows_integers=True)
def class_(x: Any) -> Value:
    """R's name for the kind of a value."""
    return text_of(classes_of(x))


@r_function("data.class")
def data_class(x: Any) -> str:
    """The first of a value's classes, where all numbers are "numeric"."""
    return classes_of(x)[0].replace("integer", "numeric")


@r_function("inherits", shows_integers=True)
def inherits(x: Any, what: Strings) -> bool:
    """Whether a value has any of these classes."""
    return not set(what).isdisjoint(classes_of(x))


@r_function("typeof", shows_integers=True)
def typeof(x: ObjectLike) -> str:
    """How R stores a value: "double", "integer", "logical", "character", "list" and so on."""
    if isinstance(x, VALUE_TYPES):
        return _TYPES.get(own := class_of(as_vector(x)), own)
    if hasattr(x, "parts_in_r"):
        return _OF_SOURCE.get(x.R_CLASS[0], "language")
    return "NULL" if x is None else "closure" if callable(x) else "list"


@r_function("mode")
def mode(x: Any) -> str:
    """As `typeof`, but all numbers are "numeric"."""
    return _MODES.get(own := typeof(x), own)


def _test(what: str, holds: Callable[[Any], Any], **traits: bool) -> Callable[[Any], bool]:
    def function(x: ObjectLike) -> bool:
        return bool(holds(x))

    summary = f"Whether R would call the value {what}."
    return defined(function, f"is.{what}", summary, reach=Reach.SUMMARY, **traits)


def _holding(*classes: str) -> Callable[[Any], bool]:
    return lambda x: isinstance(x, VALUE_TYPES) and class_of(as_vector(x)) in classes


is_numeric = _test("numeric", _holding("numeric", "integer"))
is_double = _test("double", lambda x: typeof(x) == "double", shows_integers=True)
is_integer_ = _test("integer", _holding("integer"), shows_integers=True)
is_character = _test("character", _holding("character"))
is_logical = _test("logical", _holding("logical"))
is_factor = _test("factor", _holding("factor"))
is_ordered = _test("ordered", lambda x: getattr(without_names(x), "ordered", False))
is_null = _test("null", lambda x: x is None)
is_function = _test("function", callable)
is_matrix_ = _test("matrix", is_matrix)
is_array = _test("array", lambda x: isinstance(x, Array) and shape_of(x))
is_table = _test("table", lambda x: getattr(x, "is_table", False))
is_data_frame = _test("data.frame", lambda x: isinstance(x, pd.DataFrame))
is_list = _test("list", lambda x: typeof(x) == "list")
_is_plain = _holding("numeric", "integer", "character", "logical")


@r_function("is.vector", reach=Reach.SUMMARY)
def is_vector(x: Any) -> bool:
    """Whether R would call the value a vector: a list, or one with no attribute but names."""
    if isinstance(x, Report):
        return classes_of(x) == ["list"]
    is_bare = not (shape_of(value := from_python(x)) or further_attributes(value))
    return is_bare and (isinstance(value, List) or _is_plain(value))
