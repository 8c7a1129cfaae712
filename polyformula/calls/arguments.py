"""What a parameter's annotation asks of its argument, whether Python or a formula gives it.

`bool`, `int`, `float`, `str` and `Literal[...]` take one value, which is checked. The aliases here
take R's values. With any other annotation, the body gets Python's own object.
"""

import math
from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, Union, get_args, get_origin

import numpy as np
import pandas as pd

from polyformula.calls.caller import shown
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.solver.rows import Floats
from polyformula.syntax.tree import Name, Node
from polyformula.values.coercion import as_floats, as_vector, combined, missing, strings_of, text_of
from polyformula.values.from_python import SCALARS, columns_of, frame_as_matrix, from_python
from polyformula.values.kinds import (
    VALUE_TYPES,
    Factor,
    List,
    Vector,
    class_member,
    kind_of,
    numbers,
    with_names,
    without_names,
)

Converter: TypeAlias = Callable[[Any, str], Any]


class Labelled(NamedTuple):
    """One of the `...` arguments of a function such as `cbind`."""

    value: Any
    name: str  # its keyword, or blank
    source: Node | Callable[[], Node | None] | None = None  # read only if it is wanted

    @property
    def written(self) -> Node | None:
        """How the user wrote it, if that is known."""
        return shown(self.source() if callable(self.source) else self.source)

    @property
    def symbol(self) -> str:
        """Its keyword, or else the variable that it was written as."""
        written = self.source() if callable(self.source) and not self.name else self.source
        return self.name or (written.name if type(written) is Name else "")


def as_object(given: Any, name: str) -> Any:
    """Any of R's objects. A report that stands for a value, as an anova table does, is that."""
    if class_member(type(given), "as_value"):
        given = given.as_value()
    return from_python(given, name)


def as_value(given: Any, name: str) -> Any:
    """A vector or an array, with its names. A data frame is its matrix."""
    value = given if isinstance(given, VALUE_TYPES[1:]) else as_object(given, name)
    if value is None or isinstance(value, VALUE_TYPES):
        return value
    if isinstance(value, pd.DataFrame):
        return frame_as_matrix(value)
    if isinstance(value, str):
        if hasattr(value, "parts_in_r") and len(value.parts_in_r()) > 1:
            departs_from_r("The formula is one string here, where R takes each of its parts.")
        return text_of([str.__str__(value)])
    if isinstance(value, List) and all(map(_is_single, value)):
        items = [x if isinstance(x, SCALARS) else np.asarray(x).flat[0] for x in value]
        return with_names(from_python(items, name), value.names)
    kind = kind_of(value).replace("not a vector", f"of type {type(given).__name__}")
    raise PolyformulaError(f"'{name}' must be a vector, but it is {kind}.")


def without_frame(given: Any, name: str) -> Any:
    """For a function of elements, to which a frame is a list: only one row of it is a vector."""
    value = as_object(given, name) if isinstance(given, pd.DataFrame) else given
    if not isinstance(value, pd.DataFrame):
        return value
    columns = columns_of(value)
    if all(kind_of(x) == "logical" for x in columns):  # pandas' comparison, which in R is a matrix
        return value
    if len(value) != 1 or {kind_of(x) for x in columns} - {"numeric", "logical", "text"}:
        raise PolyformulaError(
            f"'{name}' must be a vector, but it is a data frame. Take one column, or use "
            "unlist() or as.matrix()."
        )
    return with_names(combined(columns), value.columns)


def _is_single(item: Any) -> bool:
    return isinstance(item, SCALARS) or isinstance(item, np.ndarray | pd.Series) and item.size == 1


def _as_plain_vector(given: Any, name: str) -> Vector:
    return as_vector(as_value(given, name))


def _as_numbers(given: Any, name: str) -> Floats:
    vector = _as_plain_vector(given, name)
    if isinstance(vector, Factor):
        raise PolyformulaError(f"'{name}' must be numeric, but it is {kind_of(vector)}.")
    return numbers(vector)


def _as_strings(given: Any, name: str) -> list[Any]:
    return strings_of(as_value(given, name))


def _as_frame(given: Any, name: str) -> pd.DataFrame:
    value = (
        given
        if isinstance(given, pd.DataFrame) and "matrices" not in given.attrs
        else as_object(given, name)
    )
    if not isinstance(value, pd.DataFrame):
        raise PolyformulaError(f"'{name}' must be a data frame, but it is {kind_of(value)}.")
    return value


ObjectLike: TypeAlias = Annotated[Any, as_object]  # a Value, a List, a DataFrame or anything else
ArrayLike: TypeAlias = Annotated[Any, as_value]  # a Value with any names, or None
VectorLike: TypeAlias = Annotated[Any, _as_plain_vector]
Numbers: TypeAlias = Annotated[Any, _as_numbers]  # floats in one dimension
Strings: TypeAlias = Annotated[Any, _as_strings]  # a list, with None for NA
FrameLike: TypeAlias = Annotated[Any, _as_frame]
SPREADING_FRAMES = (as_value, _as_plain_vector, _as_numbers, _as_strings)
KEEPING_ARRAYS = (as_object, as_value, _as_plain_vector)


def converter_for(annotation: Any) -> Converter | None:
    """How to ready an argument; None to leave it as Python has it."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return parts[1]
    if origin is Literal and all(isinstance(part, str) for part in parts):
        return lambda given, name: choice(given, name, parts)
    if origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts:
        convert = converter_for(parts[parts[0] is NoneType])
        return convert and (lambda given, name: None if given is None else convert(given, name))
    singles: dict[Any, Converter] = {bool: flag, int: whole, float: number, str: text}
    return singles.get(annotation) if isinstance(annotation, type) else None


def flag(value: object, name: str) -> bool:
    """TRUE or FALSE. As in R, a number is true unless it is zero."""
    return value if isinstance(value, bool) else _single(value, name, "TRUE or FALSE") != 0


def number(value: object, name: str) -> float:
    """One number that is not NA."""
    return _single(value, name, "one number")


def finite(value: object, name: str) -> float:
    """One number that is neither NA nor infinite."""
    amount = number(value, name)
    if not math.isfinite(amount):
        raise PolyformulaError(f"'{name}' must be a finite number.")
    return amount


def whole(value: object, name: str) -> int:
    """A finite number, less any fraction."""
    return int(finite(value, name))


def count(value: object, name: str, least: int = 0) -> int:
    """A whole number of at least `least`."""
    amount = number(value, name)
    if not least <= amount < math.inf:
        raise PolyformulaError(f"'{name}' must be finite and at least {least}, not {amount:g}.")
    return int(amount)


def text(value: object, name: str) -> str:
    """One string that is not NA."""
    if isinstance(value, str):
        return value
    if hasattr(type(value), "as_formula"):
        return value.as_formula()  # type: ignore[attr-defined]
    found = without_names(from_python(value, name))
    if isinstance(found, Factor) and len(found) == 1 and found.codes[0] >= 0:
        return found.levels[found.codes[0]]
    raise PolyformulaError(f"'{name}' must be one string in quotes, but it is {_described(found)}.")


KEEPING_TYPE: dict[Converter, type] = {flag: bool, text: str}  # what each gives back as it is


def choice(value: object, name: str, choices: Sequence[str]) -> str:
    """One of the choices, which R lets the user shorten."""
    is_text = isinstance(value, Factor | np.ndarray) and len(value) == 1
    return match_choice(text(value, name) if is_text else value, choices, name)


def _single(value: Any, name: str, wanted: str) -> float:
    if isinstance(value, int | float) and value == value:
        return float(value)
    if type(value) is np.ndarray and value.shape == (1,) and value.dtype.kind in "fi":
        return _single(value.item(), name, wanted)
    found = as_object(value, name)
    if isinstance(found, VALUE_TYPES) and not isinstance(as_vector(found), Factor):
        values = as_floats(found)
        if len(values) == 1 and values[0] == values[0]:
            return values.item()
    raise PolyformulaError(f"'{name}' must be {wanted}, but it is {_described(found)}.")


def _described(value: Any) -> str:
    if not isinstance(value, VALUE_TYPES):
        return kind_of(value).replace("not a vector", f"of type {type(value).__name__}")
    if len(as_vector(value)) != 1:
        return f"a vector of {len(as_vector(value))} values"
    return "NA" if missing(value).all() else kind_of(value)
