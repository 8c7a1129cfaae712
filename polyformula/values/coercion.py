"""Turning one of R's kinds of vector into another. Text is handled a distinct string at a time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError, refuse_in_formula
from polyformula.solver.rows import Floats, Integers
from polyformula.text.numbers import number_text
from polyformula.text.undefined import INTEGER_NA, is_integer_na, is_undefined
from polyformula.values.collation import desktop_order
from polyformula.values.kinds import (
    FEW_VALUES,
    NA_LEVEL,
    Array,
    Durations,
    Factor,
    Items,
    Logical,
    Times,
    Value,
    Vector,
    cells,
    computed,
    kind_of,
    names_of,
    numbers,
    stored_text,
    take,
    with_cells,
    with_names,
    without_names,
)
from polyformula.values.limits import MAX_LEVELS, check_size
from polyformula.values.storage import joined_arrays
from polyformula.values.times import clock_times, in_zone, parsed_times

_SEARCHED_WHOLE = 1000  # elements


def as_vector(value: Value | None) -> Vector:
    """A value without names or dimensions; NULL as an empty vector."""
    if isinstance(value, np.ndarray):
        return value
    if value is None:
        return Logical(np.empty(0, bool))
    value = computed(value)
    return value.data if isinstance(value, Array) else value


def as_floats(value: Value | None) -> Floats:
    """The numbers of a value, in one dimension."""
    return numbers(as_vector(value))


def whole_if_complete(values: Floats) -> NDArray[Any]:
    """Whole numbers as integers. With an NA they stay floats, and that NA is R's NA_integer_."""
    if (np.abs(values) < 2**63).all():
        return values.astype(np.int64)
    return np.where(np.isnan(values), INTEGER_NA, values)


def as_doubles(values: Floats) -> Floats:
    """Floats that no NA among them makes out to be integers."""
    return np.where(is_integer_na(values), np.nan, values) if has_missing(values) else values


def is_integer(vector: object) -> bool:
    """Whether R would hold these as integers. Logicals count, as they do in arithmetic."""
    if not isinstance(vector, np.ndarray):
        return isinstance(vector, Logical)
    if vector.dtype.kind != "f" or not vector.size or vector.item(0) % 1 > 0:
        return vector.dtype.kind == "i"
    if not (has_missing(vector) and np.count_nonzero(is_integer_na(vector))):
        return False
    known = vector[vector == vector]
    return bool(((np.abs(known) < 2**31) & (known == known.round())).all())


_found_doubles: WeakValueDictionary[int, Any] = WeakValueDictionary()  # long arrays, by identity


def seems_integer(floats: NDArray[Any]) -> bool:
    """As `is_integer`, for a loop that asks at each turn and must not search a long array again.

    Such an array is judged by its first values and its first NA. Doubles stay doubles, as in R.
    """
    if floats.size <= _SEARCHED_WHOLE:
        return is_integer(floats.ravel("K"))
    is_whole_view = type(floats.base) is np.ndarray and floats.base.size == floats.size
    owner = floats.base if is_whole_view else floats
    if floats.item(0) % 1 > 0 or id(owner) in _found_doubles:
        return False
    flat = floats.ravel("K")
    least = flat.item(flat.argmin())
    if least != least and is_integer(np.append(flat[:_SEARCHED_WHOLE], least)):
        return True
    _found_doubles[id(owner)] = owner
    return False


def numbers_like(values: NDArray[Any], *sources: Value) -> NDArray[Any]:
    """Numbers that were taken from these vectors: integers if they all are, and else doubles."""
    if values.dtype.kind != "f":
        return values
    return whole_if_complete(values) if all(map(is_integer, sources)) else as_doubles(values)


def missing(value: Value) -> NDArray[np.bool_]:
    """Where a value is NA, in one dimension."""
    vector = as_vector(value)
    if (strings := stored_text(vector)) is not None:
        return strings.isna()
    if isinstance(vector, Items):
        return np.array([_is_one_missing(item) for item in vector.as_list()], bool)
    return vector.codes < 0 if isinstance(vector, Factor) else np.isnan(cells(vector))


def _is_one_missing(item: Any) -> bool:
    is_one = pd.api.types.is_scalar(item) or getattr(item, "shape", None) == (1,)
    return is_one and item is not None and bool(np.all(pd.isna(item)))


def has_missing(array: NDArray[Any]) -> bool:
    """Whether numbers hold a NaN, which would be their least."""
    return array.dtype.kind == "f" and array.size > 0 and math.isnan(array.item(array.argmin()))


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
    levels = tuple(dict.fromkeys(labels))
    if len(levels) < len(labels):
        places = {label: place for place, label in enumerate(levels)}
        codes = recoded(codes, map(places.__getitem__, labels))
    return Factor(codes, levels, ordered)


def text_vector(codes: Integers, strings: Sequence[str | None]) -> Factor:
    """The character vector whose elements are `strings[code]`, with None for NA."""
    levels: Any = dict.fromkeys(strings)
    if len(levels) < len(strings) or None in levels:
        levels.pop(None, None)
        places = {string: place for place, string in enumerate(levels)}
        codes = recoded(codes, [places.get(string, -1) for string in strings])
    return Factor(codes, tuple(levels), is_text=True)


def text_of(strings: Sequence[str | None]) -> Factor:
    """The character vector of these strings."""
    return text_vector(np.arange(len(strings)), strings)


def as_factor(value: Value | None) -> Factor:
    """R's as.factor(): the levels are the distinct values in sorted order, as text."""
    vector = as_vector(value)
    if isinstance(vector, Factor):
        if not vector.is_text:
            return vector
        used = [vector.levels[code] for code in used_levels(vector)]
        return replace(with_levels(vector, [used[k] for k in desktop_order(used)]), is_text=False)
    if isinstance(vector, Items):
        raise PolyformulaError("A vector is needed here, but this is a list. Use unlist() first.")
    values = cells(vector)
    if len(values) <= FEW_VALUES:
        distinct = np.array(sorted({x for x in values.tolist() if x == x}), dtype=values.dtype)
        codes = distinct.searchsorted(values)
        codes[codes == len(distinct)] = -1
    else:
        codes, distinct = pd.factorize(values, sort=True)
        check_size(len(distinct), "This", MAX_LEVELS, "levels or strings")
    if not (isinstance(vector, np.ndarray) and has_missing(vector)):
        return labelled(codes, _labels(with_cells(vector, distinct)))
    labels = _labels(distinct.astype(np.int64) if is_integer(vector) else distinct)
    if (undefined := is_undefined(vector)).any():
        return labelled(np.where(undefined, len(labels), codes), [*labels, "NaN"])
    return labelled(codes, labels)


def with_nan_apart(vector: Vector) -> Vector:
    """For telling which values are the same: R's NaN becomes a number that no data has."""
    if not (isinstance(vector, np.ndarray) and has_missing(vector)):
        return vector
    return np.where(is_undefined(vector), np.nextafter(np.finfo(float).min, 0), vector)


def sort_keys(value: Value) -> NDArray[Any]:
    """Numbers in the order of the values, with NaN for NA."""
    vector = as_vector(value)
    if not isinstance(vector, Factor):
        return numbers(vector) if isinstance(vector, Logical) else cells(vector)
    codes = as_factor(vector).codes
    return np.where(codes < 0, np.nan, codes) if codes.min(initial=0) < 0 else codes


def without_unused(factor: Factor) -> Factor:
    """The factor with only the levels that occur. As in R, losing one loses its contrasts."""
    used = used_levels(factor)
    if len(used) == len(factor.levels):
        return factor
    return with_levels(factor, [factor.levels[code] for code in used])


def without_contrasts(vector: Any) -> Any:
    """R keeps a factor's contrasts through `[`, but not through `c`, `rep` or `unique`."""
    has_own = isinstance(vector, Factor) and vector.contrasts is not None
    return replace(vector, contrasts=None) if has_own else vector


def with_levels(factor: Factor, levels: Sequence[str]) -> Factor:
    """The same values under other levels. A value that is not among them becomes NA."""
    codes = recoded(factor.codes, level_codes(factor.levels, levels))
    return Factor(codes, tuple(levels), factor.ordered, factor.is_text)


def with_missing_as_level(factor: Factor) -> Factor:
    """The factor with its missing values at the level NA, which comes last if it is new."""
    levels = tuple(dict.fromkeys([*factor.levels, NA_LEVEL]))
    codes = np.where(factor.codes < 0, levels.index(NA_LEVEL), factor.codes.astype(np.int32))
    return Factor(codes, levels, factor.ordered)


def rematched(vector: Any) -> Any:
    """Where base R makes a factor anew from its labels, a missing value finds the level NA."""
    has_level = isinstance(vector, Factor) and not vector.is_text and NA_LEVEL in vector.levels
    return with_missing_as_level(vector) if has_level else vector


def level_codes(levels: Sequence[str], known: Sequence[str]) -> list[int]:
    """The place of each level among the known ones, or -1.

    An integer is written 100000 and a float 1e+05, and Python's users mix the two freely.
    """
    places = {level: place for place, level in enumerate(known)}
    return [places[x] if x in places else places.get(_respelt(x), -1) for x in levels]


def _respelt(level: str) -> str:
    try:
        value = float(level)
    except ValueError:
        return level
    if not value.is_integer() or abs(value) < 1e5:
        return level
    scientific = np.format_float_scientific(value, trim="-")
    return {scientific: f"{value:.0f}", f"{value:.0f}": scientific}.get(level, level)


def as_text(value: Value | None) -> Factor:
    """R's as.character()."""
    text = level_text(vector := as_vector(value))
    if kind_of(vector) == "a factor" and NA_LEVEL in text.levels:
        return text_vector(text.codes, [None if x == NA_LEVEL else x for x in text.levels])
    return text


def level_text(vector: Vector) -> Factor:
    """As `as_text`, but NA as a level stays apart from a missing value."""
    factor = vector if isinstance(vector, Factor) else as_factor(vector)
    return factor if factor.is_text else Factor(factor.codes, factor.levels, is_text=True)


def strings_of(value: Value | None) -> list[Any]:
    """Each element as text, with None for NA."""
    text = as_text(value)
    return list(map([*text.levels, None].__getitem__, text.codes.tolist()))


def _labels(vector: Any) -> list[str]:
    if isinstance(vector, Logical):
        return ["TRUE" if x else "FALSE" for x in vector.values.tolist()]
    if isinstance(vector, Times):
        moments = np.datetime_as_string(clock_times(vector)).tolist()
        trimmed = (moment.rstrip("0").rstrip(".").removesuffix("T00:00:00") for moment in moments)
        return [moment.replace("T", " ") for moment in trimmed]
    if is_integer(vector):
        return list(map(str, vector.tolist()))
    return [number_text(x) for x in numbers(vector).tolist()]


def comparable(
    first: Vector, second: Vector, in_order: bool = True
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Numbers that compare as the elements of the two vectors do, with NaN for NA.

    Unless `in_order`, they tell only which are equal, so that no text need be sorted.
    """
    if isinstance(first, Times) or isinstance(second, Times):
        zone = getattr(first, "zone", None) or getattr(second, "zone", None)
        pair = [parsed_times(x, zone=zone) if isinstance(x, Factor) else x for x in (first, second)]
        if isinstance(pair[0], Times) and isinstance(pair[1], Times):
            return in_zone(pair[0], zone).values, in_zone(pair[1], zone).values
        return numbers(pair[0]), numbers(pair[1])
    if isinstance(first, Durations) and isinstance(second, Durations):
        second = second.in_unit(first.unit)
    if not isinstance(first, Factor | Items) and not isinstance(second, Factor | Items):
        return cells(first), cells(second)
    left, right = level_text(first), level_text(second)
    is_one_word = len(right) == 1 and (word := strings_of(right)[0]) and _respelt(word) == word
    if is_one_word and not in_order and (strings := left.stored) is not None:
        return np.where(strings.isna(), np.nan, strings == word), np.ones(1)
    # One spelling for a number that both sides hold.
    shared = level_codes(right.levels, left.levels)
    if not in_order:
        own = [code if code >= 0 else -k for k, code in enumerate(shared, 1)]
        return by_level(left, range(len(left.levels))), by_level(right, own)
    spelt = [left.levels[code] if code >= 0 else x for x, code in zip(right.levels, shared)]
    places, split = as_factor(text_of([*left.levels, *spelt])).codes.tolist(), len(left.levels)
    return by_level(left, places[:split]), by_level(right, places[split:])


def matching_keys(first: Vector, second: Vector) -> tuple[NDArray[Any], NDArray[Any]]:
    """As `comparable`, for matching: NaN stands for NA alone."""
    kinds = {type(first), type(second)}
    if len(kinds) > 1 and kinds & {Times, Durations} and not kinds & {Factor, Items}:
        return comparable(as_text(first), as_text(second), False)  # as R matches them
    if Factor not in kinds:
        return comparable(with_nan_apart(first), with_nan_apart(second))
    left, right = (as_text(x) if isinstance(x, Factor) else x for x in (first, second))
    return comparable(left, right, False)


def same_values(first: Value, second: Value) -> bool:
    """Whether two values are of one kind, with equal elements and levels."""
    if kind_of(first) != kind_of(second) or len(first) != len(second):
        return False
    left, right = as_vector(first), as_vector(second)
    if kind_of(left) == "a factor" and left.levels != right.levels:  # type: ignore[union-attr]
        return False
    if stored_text(left) is not None and stored_text(left).equals(stored_text(right)):
        return True
    return np.array_equal(*matching_keys(left, right), equal_nan=True)


def as_codes(vector: Vector, user: str) -> Vector:
    """A factor as the numbers of its levels, which R gives in silence. Other vectors stay."""
    if not isinstance(vector, Factor) or vector.is_text:
        return vector
    refuse_in_formula(
        f"{user} would use a factor's codes, not its levels. Write as.character() or as.numeric() "
        "around the factor."
    )
    return whole_if_complete(by_level(vector, range(1, len(vector.levels) + 1)))


def without_class(value: Any) -> Any:
    """Dates and time differences as their numbers, as unlist() and sapply() leave them."""
    is_time = isinstance(vector := without_names(value), Times | Durations)
    return with_names(numbers(vector), names_of(value)) if is_time else value


def bare(vector: Vector, user: str) -> Vector:
    """Without any class: a factor as its codes, and dates as their numbers."""
    return without_class(as_codes(vector, user))


def combined(values: Sequence[Value | None]) -> Vector:
    """The values end to end, in the one kind that can hold them all."""
    vectors = [as_vector(value) for value in values if value is not None]
    if len(vectors) <= 1:
        return vectors[0] if vectors else as_vector(None)
    check_size(sum(map(len, vectors)), "c()")
    kinds = set(map(type, vectors))
    if Items in kinds:
        return Items(np.concatenate([as_items(vector).values for vector in vectors]))
    if kinds == {Durations} and len({x.unit for x in vectors}) > 1:  # type: ignore[union-attr]
        vectors = [x.in_unit("secs") for x in vectors]  # type: ignore[union-attr]
    if Factor in kinds:
        return _combined_text(vectors)
    if Times in kinds:
        if any(not isinstance(v, Times) and not missing(v).all() for v in vectors):
            raise PolyformulaError("Dates cannot be mixed with numbers. Use as.numeric() on them.")
        zone = next((v.zone for v in vectors if isinstance(v, Times) and v.zone), None)
        return Times(np.concatenate(list(map(cells, vectors))), zone)
    joined = np.concatenate(list(map(cells, vectors)))
    if len(kinds) == 1 and np.ndarray not in kinds:
        return with_cells(vectors[0], joined)
    return numbers_like(joined, *vectors)


def as_items(vector: Vector) -> Items:
    """A vector as the list of its elements."""
    if isinstance(vector, Items):
        return vector
    if isinstance(vector, np.ndarray) or cells(vector).dtype == bool:
        return Items.of(list(cells(vector)))
    return Items.of([take(vector, slice(k, k + 1)) for k in range(len(vector))])


def in_one_kind(first: Vector, second: Vector) -> tuple[Vector, Vector]:
    """Two vectors in the one kind that can hold both. Text gets one set of levels."""
    if isinstance(first, Durations) and isinstance(second, Durations):
        return first, second.in_unit(first.unit)
    if type(first) is type(second) and not isinstance(first, Factor):
        return first, second
    pool = combined([first, second])
    pool = with_cells(pool, cells(pool))  # the parts of stored text would each be coded alone
    return take(pool, slice(len(first))), take(pool, slice(len(first), None))


def _combined_text(vectors: list[Vector]) -> Vector:
    if all(strings is not None for strings in map(stored_text, vectors)):
        return Factor.storing(joined_arrays(list(map(stored_text, vectors))))
    are_factors = all(kind_of(vector) == "a factor" for vector in vectors)
    if not are_factors:
        vectors = [as_codes(vector, "Mixed with other values, R") for vector in vectors]
        if Factor not in map(type, vectors):
            return combined(vectors)
    codes: list[Integers] = []
    labels: list[str] = []
    for text in map(level_text if are_factors else as_text, vectors):
        codes.append(recoded(text.codes, range(len(labels), len(labels) + len(text.levels))))
        labels += text.levels
    return (labelled if are_factors else text_vector)(np.concatenate(codes), labels)


def present(x: Vector, na_rm: bool) -> Any:
    """The vector, without its missing values if `na_rm`."""
    return take(x, ~absent) if na_rm and (absent := missing(x)).any() else x


def pooled(values: Sequence[Value | None], na_rm: bool) -> Any:
    """The values end to end, as `present` leaves them. Integers that lose their NA are int64."""
    whole = combined(values)
    kept = present(whole, na_rm)
    return numbers_like(kept, whole) if kept is not whole and type(kept) is np.ndarray else kept
