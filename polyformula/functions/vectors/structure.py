"""Any attribute by its name: attr, attributes and structure."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, as_object, as_value
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.factors.levels import levels
from polyformula.functions.vectors.attributes import (
    dim,
    dimnames,
    names,
    set_dim,
    set_dimnames,
    set_names,
    set_rownames,
)
from polyformula.functions.vectors.classes import classes_of
from polyformula.reports.report import Report
from polyformula.values.arrays import shape_of
from polyformula.values.coercion import as_floats, as_vector, missing, strings_of, text_of
from polyformula.values.from_python import from_python
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    List,
    Times,
    Value,
    contrasts_of,
    kind_of,
    with_attribute,
    without_names,
)
from polyformula.values.labels import as_tibble, further_attributes, labels_of
from polyformula.values.recycling import shaped
from polyformula.values.replacement import as_column
from polyformula.values.to_python import as_scalar, new_frame, to_python

# As dput() wrote them before R 4.
_OLD_NAMES = {".Names": "names", ".Dim": "dim", ".Dimnames": "dimnames", ".Label": "levels"}
_SETTERS: dict[str, Callable[..., Any]] = {
    "dim": set_dim,
    "names": set_names,
    "dimnames": set_dimnames,
}
# Each of these gives a value its meaning, so it cannot be set as one more attribute.
_OF_A_CLASS = ("class", "levels", "row.names", "units", "tzone", "tsp", "contrasts", "comment")


def _all_of(x: object) -> dict[str, Any]:
    """R's attributes, in R's order, with None for some that it lacks."""
    if isinstance(x, Report):
        return {"names": names(x), "class": text_of(classes_of(x))}
    value = from_python(x)
    vector = without_names(value)
    if isinstance(value, pd.DataFrame):
        is_counted = value.index.dtype.kind == "i"
        rows = value.index.to_numpy() if is_counted else text_of(labels_of(value.index))
        own = {"names": names(value), "class": text_of(classes_of(value)), "row.names": rows}
        return own | further_attributes(value)
    found = {"dim": dim(x), "dimnames": dimnames(x)} if shape_of(value) else {"names": names(x)}
    if kind_of(vector) == "a factor":
        found |= {"levels": levels(x), "class": text_of(classes_of(x))}
        found["contrasts"] = contrasts_of(vector)
    elif isinstance(vector, Times | Durations) or getattr(value, "is_table", False):
        found |= {"class": text_of(classes_of(x)), "units": getattr(vector, "unit", None)}
        found["tzone"] = getattr(vector, "zone", None) and str(vector.zone)
    return found | further_attributes(value)


@r_function("attributes")
def attributes(x: Any) -> dict[str, Any] | None:
    """The names, dimensions, levels, class and other attributes of a value, where it has them."""
    if hasattr(x, "R_CLASS") and (hasattr(x, "as_value") or hasattr(x, "parts_in_r")):
        departs_from_r("R gives this result further attributes.")
    return {name: to_python(each) for name, each in _all_of(x).items() if each is not None} or None


@r_function("attr", reach=Reach.SUMMARY)
def attr(x: Any, which: str) -> Any:
    """One attribute, such as "levels", or one that a basis or a model matrix keeps."""
    known, value = _all_of(x), from_python(x)
    if which in known or which in ("names", "dim", "dimnames", "levels"):
        return as_scalar(from_python(known.get(which)))
    if which in getattr(x, "attrs", {}):
        return from_python(x.attrs[which])
    if which not in _OF_A_CLASS or not isinstance(value, (*VALUE_TYPES, List)):
        # R may have given the value one that we do not keep, so NULL could be wrong.
        raise PolyformulaError(f"The attribute '{which}' is not kept.")
    return None


@r_function("attr<-", pairs=False)
def set_attr(x: object, which: str, *, value: Any) -> Value | List:
    """A copy of a vector, a matrix or a list with this attribute. None removes it."""
    if which in _SETTERS:
        return _SETTERS[which](x, value=value)
    whole = from_python(x)
    if which in _OF_A_CLASS or not isinstance(whole, (*VALUE_TYPES, List)):
        raise PolyformulaError(f"The attribute '{which}' of {kind_of(whole)} cannot be set.")
    if kind_of(whole) == "a factor" or isinstance(without_names(whole), Times | Durations):
        raise PolyformulaError("A factor or a date cannot be given further attributes.")
    return with_attribute(whole, which, value)


@r_function("structure", labelled=True, pairs=False)
def structure(*arguments: Any) -> Value | List:
    """A value with these attributes, as R's `dput` writes it.

    The class may be that of a factor, a date, a time, a time difference, a table, a data frame or
    a tibble. Any other would need methods of its own, and is refused.
    """
    (x, *_), *others = arguments or [Labelled(None, "")]
    spelt = ((key.rstrip("_").replace("row_names", "row.names"), each) for each, key, _ in others)
    given = {_OLD_NAMES.get(key, key): each for key, each in spelt if each is not None}
    if "" in given:
        raise PolyformulaError("structure() needs a name for each attribute.")
    for name in (name for name in _SETTERS if name in given):
        x = set_attr(x, name, value=given.pop(name))
    if "class" in given:
        x = _of_class(as_object(x, "x"), _strings(given.pop("class")), given)
    for name, each in given.items():
        x = set_attr(x, name, value=each)
    return x


def _strings(given: object) -> list[str]:
    return strings_of(as_value(given, "an attribute"))


def _of_class(x: Any, classes: list[str], given: dict[str, Any]) -> Any:
    """The value of that class. The attributes that it uses are taken out of `given`."""
    match classes:
        case ["factor"] | ["ordered", "factor"]:
            own, codes = _strings(given.pop("levels", None)), np.nan_to_num(as_floats(x)) - 1
            if len(set(own)) < len(own) or not ((codes >= -1) & (codes < len(own))).all():
                raise PolyformulaError("A factor needs distinct levels, and codes among them.")
            return shaped(Factor(codes.astype(np.int32), tuple(own), len(classes) > 1), x)
        case ["Date"]:
            return shaped(Times(as_floats(x) * SECONDS_A_DAY), x)
        case ["POSIXct", "POSIXt"]:
            return shaped(Times(as_floats(x), _strings(given.pop("tzone", ""))[0] or "UTC"), x)
        case ["difftime"] if "units" in given:
            return shaped(Durations(as_floats(x), _strings(given.pop("units"))[0]), x)
        case ["link-glm"] if isinstance(x, List):  # a family reads it, and it has no methods
            return with_attribute(x, "class", classes[0])
        case ["table"] if isinstance(x, Array):
            return replace(x, is_table=True)
        case ["data.frame"] | ["tbl_df", "tbl", "data.frame"] if isinstance(x, List) and x.names:
            frame = new_frame(x.names, [as_column(from_python(each)) for each in x])
            rows = as_vector(as_value(given.pop("row.names", None), "row.names"))
            if len(classes) > 1:
                return as_tibble(frame)
            is_counted = len(rows) == 2 and missing(rows)[0]  # R's short form, c(NA, -n)
            return frame if is_counted else body_of(set_rownames)(frame, value=rows)
    raise PolyformulaError(f"A value cannot be given the class '{classes[0]}'.")
