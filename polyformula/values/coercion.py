"""Turning one of R's kinds of vector into another. Text is handled a distinct string at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError
from polyformula.text.numbers import format_number
from polyformula.values.collation import desktop_order
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    Factor,
    Floats,
    Integers,
    Logical,
    Matrix,
    Times,
    Value,
    computed,
    numbers,
)

Vector = NDArray[Any] | Logical | Times | Factor

# Up to this many values, Python's own sets and dicts are quicker than a call to pandas.
FEW_VALUES = 200
MAX_LEVELS = 1_000_000


def as_vector(value: Value | None) -> Vector:
    """A matrix as its columns end to end, and NULL as an empty vector."""
    if value is None:
        return Logical(np.empty(0))
    value = computed(value)
    return value.values.ravel(order="F") if isinstance(value, Matrix) else value


def as_floats(value: Value | None) -> Floats:
    """The numbers of a value, in one dimension."""
    return numbers(as_vector(value))


def whole_if_complete(values: Floats) -> NDArray[Any]:
    """Whole numbers as integers, which cannot hold NA."""
    return values.astype(np.int64) if (np.abs(values) < 2**63).all() else values


def missing(value: Value) -> NDArray[np.bool_]:
    """Where a value is NA."""
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(numbers(value))


def recoded(codes: Integers, new_codes: Iterable[int]) -> Integers:
    """Each code replaced by its entry of `new_codes`. NA stays NA."""
    table = [*new_codes, -1]
    smallest: Any = np.int8 if max(table) < 127 else np.int32
    return np.array(table, dtype=smallest).take(codes)


def by_level(factor: Factor, results: Iterable[float]) -> Floats:
    """A number for each row, from a number for each level."""
    return np.array([*results, np.nan], dtype=np.float64).take(factor.codes)


def used_levels(factor: Factor) -> list[int]:
    """The codes that occur."""
    seen = np.zeros(len(factor.levels) + 1, dtype=bool)
    seen[factor.codes[: 64 * len(seen)]] = True  # nearly always, the first rows show them all
    if np.count_nonzero(seen[:-1]) < len(factor.levels):
        seen[factor.codes] = True
    return seen[:-1].nonzero()[0].tolist()


def labelled(codes: Integers, labels: Sequence[str], ordered: bool = False) -> Factor:
    """A factor whose levels are the labels. Equal labels become one level."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    if len(places) < len(labels):
        codes = recoded(codes, map(places.__getitem__, labels))
    return Factor(codes, tuple(places), ordered)


def text_vector(codes: Integers, strings: Sequence[str]) -> Factor:
    """The character vector whose elements are `strings[code]`."""
    text = text_of(strings)
    return Factor(recoded(codes, text.codes.tolist()), text.levels, is_text=True)


def text_of(strings: Sequence[str]) -> Factor:
    """A character vector of a few strings."""
    distinct = list(dict.fromkeys(strings))
    places = {distinct[found]: place for place, found in enumerate(desktop_order(distinct))}
    codes = np.array(list(map(places.__getitem__, strings)), dtype=np.int32)
    return Factor(codes, tuple(places), is_text=True)


def as_factor(value: Value | None) -> Factor:
    """R's as.factor(): the levels are the distinct values in sorted order, as text."""
    vector = as_vector(value)
    if isinstance(vector, Factor):
        return without_unused(Factor(vector.codes, vector.levels)) if vector.is_text else vector
    values = vector if isinstance(vector, np.ndarray) else vector.values
    if len(values) <= FEW_VALUES:
        distinct = np.array(sorted({x for x in values.tolist() if x == x}), dtype=values.dtype)
        codes = distinct.searchsorted(values)
        codes[codes == len(distinct)] = -1
        return labelled(codes, _labels(vector, distinct))
    codes, distinct = pd.factorize(values)
    if len(distinct) > MAX_LEVELS:
        raise PolyformulaError(
            f"This would make {len(distinct):,} levels or strings. The limit is {MAX_LEVELS:,}."
        )
    order = distinct.argsort()
    return labelled(recoded(codes, order.argsort().tolist()), _labels(vector, distinct[order]))


def without_unused(factor: Factor) -> Factor:
    """The factor with only the levels that occur. As in R, losing one loses its contrasts."""
    used = used_levels(factor)
    if len(used) == len(factor.levels):
        return factor
    return with_levels(factor, [factor.levels[code] for code in used])


def with_levels(factor: Factor, levels: Sequence[str]) -> Factor:
    """The same values under other levels. A value that is not among them becomes NA."""
    places = {level: place for place, level in enumerate(levels)}
    codes = recoded(factor.codes, (places.get(level, -1) for level in factor.levels))
    return Factor(codes, tuple(levels), factor.ordered, factor.is_text)


def as_text(value: Value | None) -> Factor:
    """R's as.character()."""
    if isinstance(value, Factor) and value.is_text:
        return value
    factor = as_factor(value)
    return text_vector(factor.codes, factor.levels)


def strings_of(value: Value | None) -> list[str | None]:
    """Each element of a short vector as text, with None for NA."""
    factor = as_factor(value)
    return [factor.levels[code] if code >= 0 else None for code in factor.codes.tolist()]


def _labels(vector: Vector, distinct: NDArray[Any]) -> list[str]:
    if isinstance(vector, Logical):
        return ["TRUE" if x else "FALSE" for x in distinct.tolist()]
    if isinstance(vector, Times):
        moments = np.datetime_as_string(as_datetimes(distinct)).tolist()
        trimmed = (moment.rstrip("0").rstrip(".").removesuffix("T00:00:00") for moment in moments)
        return [moment.replace("T", " ") for moment in trimmed]
    if distinct.dtype.kind == "i":
        return list(map(str, distinct.tolist()))
    return [format_number(x, 15) for x in distinct.tolist()]


def as_datetimes(seconds: Floats) -> NDArray[np.datetime64]:
    """Seconds since 1970 as NumPy's date-times."""
    return np.rint(seconds * 1e6).astype("datetime64[us]")


def parsed_times(text: Factor, pattern: str | None = None) -> Times:
    """Text as dates or date-times. With a `pattern`, text that does not follow it is NA."""
    strings = [level if pattern else level.replace("/", "-") for level in text.levels]
    moments = pd.to_datetime(strings, format=pattern or "ISO8601", errors="coerce", utc=True)
    seconds = (moments - pd.Timestamp(0, tz="UTC")).total_seconds().to_numpy()
    for code in () if pattern else used_levels(text):
        if np.isnan(seconds[code]) and strings[code]:
            raise PolyformulaError(
                f"'{text.levels[code]}' is not a date such as 2024-12-31. For another layout, "
                'write as.Date(x, format = "%d/%m/%Y").'
            )
    return Times(by_level(text, seconds), is_date=not (seconds % SECONDS_A_DAY > 0).any())


def combined(values: Sequence[Value | None]) -> Vector:
    """R's c(): the values end to end, in the one kind that can hold them all."""
    vectors = [as_vector(value) for value in values if value is not None]
    if len(vectors) <= 1:
        return vectors[0] if vectors else as_vector(None)
    kinds = set(map(type, vectors))
    if Factor in kinds:
        return _combined_text(vectors)
    if Times in kinds:
        times = [vector for vector in vectors if isinstance(vector, Times)]
        if any(not isinstance(v, Times) and not missing(v).all() for v in vectors):
            raise PolyformulaError("Dates cannot be mixed with numbers. Use as.numeric() on them.")
        seconds = [v.values if isinstance(v, Times) else numbers(v) for v in vectors]
        return Times(np.concatenate(seconds), all(vector.is_date for vector in times))
    joined = np.concatenate([v if isinstance(v, np.ndarray) else numbers(v) for v in vectors])
    return Logical(joined) if kinds == {Logical} else joined


def _combined_text(vectors: Sequence[Vector]) -> Factor:
    is_factor = [isinstance(vector, Factor) and not vector.is_text for vector in vectors]
    if any(is_factor) and not all(is_factor):
        raise PolyformulaError(
            "A factor cannot be mixed with other values: R would use its codes. "
            "Write as.character() or as.numeric() around it."
        )
    codes: list[Integers] = []
    labels: list[str] = []
    for factor in map(as_factor, vectors):
        codes.append(recoded(factor.codes, range(len(labels), len(labels) + len(factor.levels))))
        labels += factor.levels
    return (labelled if all(is_factor) else text_vector)(np.concatenate(codes), labels)
