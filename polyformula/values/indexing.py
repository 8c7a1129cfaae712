"""R's `[`: by number from 1, by exclusion, by a logical mask or by name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from polyformula.calls.arguments import check_size
from polyformula.errors import PolyformulaError, suggestion
from polyformula.values.kinds import Factor, Integers, Logical, Matrix, Value, numbers, take


def positions(
    index: Value | None, length: int, names: Callable[[], Sequence[str]] = tuple
) -> Integers:
    """The places, from 0, that an index picks; -1 where the index is NA. None picks all."""
    if index is None:
        return np.arange(length)
    if isinstance(index, Logical):
        if not len(index) or length % len(index):
            raise PolyformulaError(f"A mask of {len(index)} values cannot pick among {length}.")
        mask = np.resize(index.values, length) if len(index) < length else index.values
        picked = np.flatnonzero(mask)
        return np.where(np.isnan(mask[picked]), -1, picked)
    if isinstance(index, Factor):
        places = _by_name(index.levels, names()) if index.is_text else range(len(index.levels))
        return np.array([*places, -1])[index.codes]
    wanted = np.trunc(numbers(index).ravel())
    if (np.abs(wanted) > length).any():
        raise PolyformulaError(f"Position {np.nanmax(np.abs(wanted)):g} is past the end, {length}.")
    if not (wanted < 0).any():
        return np.nan_to_num(wanted[wanted != 0]).astype(np.intp) - 1
    if not (wanted <= 0).all():
        raise PolyformulaError("Negative positions cannot be mixed with positive or missing ones.")
    return np.delete(np.arange(length), -wanted[wanted != 0].astype(np.intp) - 1)


def subscript(value: Value, *indexes: Value | None) -> Value:
    if len(indexes) == 1:
        vector = value.values.ravel("F") if isinstance(value, Matrix) else value
        return _pick(vector, positions(indexes[0], len(vector)))
    if len(indexes) != 2 or not isinstance(value, Matrix):
        raise PolyformulaError("This has the wrong number of dimensions for these indexes.")
    names = value.names
    columns = positions(indexes[1], value.values.shape[1], lambda: names or ())
    if (columns < 0).any():
        raise PolyformulaError("A column cannot be picked by NA.")
    check_size(len(value) * len(columns), "This index")
    picked: Value = (
        value.values[:, columns[0]].copy()
        if len(columns) == 1
        else Matrix(value.values[:, columns], names and tuple(names[k] for k in columns))
    )
    return picked if indexes[0] is None else _pick(picked, positions(indexes[0], len(picked)))


def _pick(value: Value, places: Integers) -> Value:
    if isinstance(value, Matrix):
        check_size(len(places) * value.values.shape[1], "This index")
    picked: Any = take(value, places)
    missing = places < 0
    if not missing.any():
        return picked
    if isinstance(picked, Factor):
        return replace(picked, codes=np.where(missing, -1, picked.codes))
    if isinstance(picked, np.ndarray):
        return np.where(missing, np.nan, picked)
    return replace(picked, values=np.where(missing, np.nan, picked.values.T).T)


def _by_name(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    places = {name: k for k, name in reversed(list(enumerate(names)))}
    for name in wanted:
        if name not in places:
            raise PolyformulaError(f"Nothing here is named '{name}'.{suggestion(name, names)}")
    return [places[name] for name in wanted]
