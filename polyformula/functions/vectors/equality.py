"""Comparing whole objects: identical and all.equal."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ObjectLike, as_object
from polyformula.calls.function import r_function
from polyformula.errors import departs_from_r
from polyformula.functions.vectors.attributes import names
from polyformula.functions.vectors.classes import classes_of, mode
from polyformula.reports.source import Source
from polyformula.text.numbers import format_number
from polyformula.values.arrays import shape_of
from polyformula.values.cells import class_of
from polyformula.values.coercion import as_vector, comparable, same_values, text_of
from polyformula.values.from_python import columns_of, from_python
from polyformula.values.indexing import as_list, length_of
from polyformula.values.kinds import VALUE_TYPES, List, kind_of, without_names
from polyformula.values.labels import further_attributes, labels_of, name_texts


@r_function("identical", pairs=False, shows_integers=True)
def identical(x: ObjectLike, y: ObjectLike) -> bool:
    """Whether two objects are exactly the same, in kind, names and values.

    Python's own `1` is R's `1`, a double. A count, such as `nrow(d)`, is an integer.
    """
    if isinstance(x, Source) and isinstance(y, Source):
        return x.node == y.node
    if x is not y and type(x) is type(y) and hasattr(x, "R_CLASS"):
        return identical(as_list(x), as_list(y))
    if not isinstance(x, (*VALUE_TYPES, List, pd.DataFrame)) or y is None:
        return x is y
    notes = (further_attributes(each).values() for each in (x, y))
    if _outline(x) != _outline(y) or not all(map(identical, *notes)):
        return False
    if isinstance(x, VALUE_TYPES):
        return classes_of(as_vector(x)) == classes_of(as_vector(y)) and same_values(x, y)
    if isinstance(x, pd.DataFrame):
        return all(map(identical, columns_of(x), columns_of(y)))
    return all(map(identical, as_list(x), as_list(y)))


def _outline(x: Any) -> object:
    own = as_list(x).names if isinstance(x, List | pd.DataFrame) else name_texts(x)
    return kind_of(x), length_of(x), own, _layout(x)


@r_function("all.equal", pairs=False)
def all_equal(
    target: ObjectLike,
    current: ObjectLike,
    tolerance: float = 1.5e-8,
    *,
    check_attributes: bool = True,
    check_names: bool = True,
) -> Any:
    """True if two objects are equal but for rounding; otherwise text that says how they differ."""
    found = _differences(target, current, tolerance, check_attributes, check_names)
    if not all(re.search("Mean \\w+ difference|mismatch", text) for text in found):
        departs_from_r("These differ in kind, length or names, which R says in other words.")
    return text_of(found) if found else True


def _differences(
    target: Any, current: Any, tolerance: float, attributes: bool, names: bool
) -> list[str]:
    kinds = mode(target), mode(current)
    if kinds == ("call", "call"):
        return [] if identical(target, current) else ["formulas differ in contents"]
    if kinds[0] != kinds[1]:
        return [f"Modes: {kinds[0]}, {kinds[1]}", f"target is {kinds[0]}, current is {kinds[1]}"]
    found = _name_differences(target, current) if attributes and names else []
    ours, theirs = (_layout(x) for x in (target, current))
    found += [f"Attributes: < {x} differ >" for x in ours if attributes and ours[x] != theirs[x]]
    classes = [class_of(as_vector(x)) for x in (target, current) if isinstance(x, VALUE_TYPES)]
    if len(set(classes)) > 1 and set(classes) != {"numeric", "integer"}:
        found.append(f"target is {classes[0]}, current is {classes[1]}")
    sizes = length_of(target), length_of(current)
    if sizes[0] != sizes[1]:
        return [*found, f"{kinds[0].capitalize()}: lengths ({sizes[0]}, {sizes[1]}) differ"]
    if kinds[0] == "list":
        left, right = as_list(target), as_list(current)
        tags = [f"“{name}”" for name in left.names] if left.names else range(1, len(left) + 1)
        for tag, a, b in zip(tags, left, right):
            own = _differences(as_object(a, ""), as_object(b, ""), tolerance, attributes, names)
            found += [f"Component {tag}: {text}" for text in own]
        return found
    a, b = (x.astype(float) for x in comparable(as_vector(target), as_vector(current)))
    if (np.isnan(a) != np.isnan(b)).any():
        counts = f"{np.isnan(b).sum()} in current {np.isnan(a).sum()} in target"
        return [*found, f"'is.NA' value mismatch: {counts}"]
    differ = (a != b) & (a == a)
    if kinds[0] != "numeric" or kind_of(target) == "a factor":
        count, what = differ.sum(), "element" if kinds[0] == "logical" else "string"
        return found + [f"{count} {what} mismatch{'es' * int(count > 1)}"] * bool(count)
    if not differ.any():
        return found
    gap, size = np.abs(a - b)[differ].mean(), np.abs(a[differ]).mean()
    is_relative = tolerance < size < math.inf
    gap = gap / size if is_relative else gap
    wording = "relative" if is_relative else "absolute"
    return found + [f"Mean {wording} difference: {format_number(gap)}"] * (not gap <= tolerance)


def _layout(x: Any) -> dict[str, object]:
    """The attributes that are compared, besides names."""
    is_frame, levels = isinstance(x, pd.DataFrame), getattr(without_names(x), "levels", None)
    axes = [x.index] if is_frame else x.labels if shape_of(x) else []
    return {
        "dimensions": shape_of(x),
        "labels": [k if k is None else labels_of(k) for k in axes],
        "titles": [getattr(k, "name", None) or "" for k in axes if not is_frame],
        "classes": classes_of(x) if is_frame or shape_of(x) else None,
        "others": list(further_attributes(x)),
        "levels": levels if kind_of(x) == "a factor" else None,
    }


def _name_differences(target: Any, current: Any) -> list[str]:
    left, right = names(target), names(current)
    if left is None or right is None:
        has, lacks = ("target", "current") if right is None else ("current", "target")
        return [] if left is right else [f"names for {has} but not for {lacks}"]
    found = _differences(from_python(left), from_python(right), 0, False, False)
    return [f"Names: {text}" for text in found]
