"""A verb's `lambda d:` for all groups in one call, since a call for each of many is slow.

The lambda runs in surroundings of our making. They hold its single numbers and strings, and those
of our functions that know of groups. So it can print, draw or change nothing, and whatever else
it reaches for is an error. The verb then calls it group by group, as it would have.
"""

import operator
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import partial
from types import CellType, FunctionType
from typing import Any, NoReturn, TypeAlias

import numpy as np

from polyformula.calls.registry import required_function
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.numbers.arithmetic import as_integers
from polyformula.functions.tidyverse.vectors import stacked, vector_of
from polyformula.solver.rows import Integers
from polyformula.values.coercion import as_doubles, is_integer, missing, whole_if_complete
from polyformula.values.from_python import SCALARS
from polyformula.values.indexing import picked
from polyformula.values.kinds import Items, Logical, Vector, numbers, take
from polyformula.values.to_python import to_python

Function: TypeAlias = Callable[..., Any]


def _refuse(*_: object) -> NoReturn:
    raise TypeError("This takes one group at a time.")


@dataclass(frozen=True, eq=False)
class Column:
    """A value for each row or, if it is a summary, for each group. A group's rows lie together."""

    vector: Vector
    sizes: Integers
    is_summary: bool = False

    __array_ufunc__ = None  # so NumPy's numbers leave an operator to it
    __bool__ = __format__ = __hash__ = __repr__ = _refuse

    @property
    def owners(self) -> Integers:
        """The group of each row."""
        return np.arange(len(self.sizes)).repeat(self.sizes)


@dataclass(frozen=True, eq=False)
class AllGroups:
    """The lambda's `d`."""

    _sizes: Integers
    _read: Callable[[str], Column]
    _names: Container[str]

    def __getitem__(self, name: str) -> Column:
        return _refuse() if isinstance((found := self._read(name)).vector, Items) else found

    def get(self, name: str, default: object) -> object:
        return self[name] if name in self._names else default


@dataclass(frozen=True, eq=False)
class _Each:
    """What `r.each` gives."""

    x: object


def computed_at_once(computation: object, groups: AllGroups) -> Column | None:
    """None if it must be called for each group."""
    try:
        is_lambda = isinstance(computation, FunctionType) and computation.__name__ == "<lambda>"
        result = (_confined(computation) if is_lambda else _stand_in(computation))(groups)
    except Exception:  # If the fault is the lambda's own, its call for the first group shows it.
        return None
    return result if isinstance(result, Column) else None


def _confined(function: Any) -> Function:
    """A copy that sees only stand-ins. A lambda, unlike a `def`, can assign no outer variable."""
    known = {"len": len, "abs": abs} | function.__globals__
    names = {x: _stand_in(known[x]) for x in function.__code__.co_names if x in known}
    cells = [CellType(_stand_in(x.cell_contents)) for x in function.__closure__ or ()]
    return FunctionType(function.__code__, names | {"__builtins__": {}}, closure=tuple(cells))


def _stand_in(value: Any) -> Any:
    if value is None or isinstance(value, SCALARS):
        return value
    if value is len or value is abs:
        return _FORMS["length" if value is len else "abs"]
    if getattr(value, "__name__", "") == "polyformula.r":
        return _Functions(value)
    return _FORMS.get(getattr(getattr(value, "definition", None), "name", ""), _Hidden())


class _Hidden:
    __bool__ = __eq__ = __format__ = __repr__ = _refuse


@dataclass(frozen=True)
class _Functions:
    _module: object

    def __getattr__(self, name: str) -> Any:
        return _stand_in(getattr(self._module, name))


def _by_element(function: Function, *given: object, **named: object) -> Any:
    """A function of each row alone. A summary beside rows is repeated for those of its group."""
    columns = [x for x in (*given, *named.values()) if isinstance(x, Column)]
    is_summary = all(x.is_summary for x in columns)

    def values(x: object) -> object:
        if not isinstance(x, Column):
            return x if isinstance(x, SCALARS) else _refuse()
        return to_python(take(x.vector, x.owners) if x.is_summary and not is_summary else x.vector)

    result = function(*map(values, given), **{key: values(x) for key, x in named.items()})
    return Column(vector_of(result, "x"), columns[0].sizes, is_summary) if columns else result


def _of_first(name: str, x: object, *given: object, **named: object) -> Any:
    """Our function `name`, whose result is only as long as its first argument."""
    result = _by_element(required_function(name).call_from_python, x, *given, **named)
    is_as_long = getattr(result, "is_summary", None) == getattr(x, "is_summary", None)
    return result if is_as_long else _refuse()


def _is_element(x: Column, table: object) -> Any:
    if not all(isinstance(each, SCALARS) for each in (table if type(table) is list else [table])):
        _refuse()
    return _by_element(lambda v: required_function("is.element").call_from_python(v, table), x)


def _operated(operation: Function, first: object, *others: object) -> Any:
    """By R's rules after `r.each`, and else by NumPy's, just as for one group."""

    def in_r(x: object, *rest: object) -> object:
        return operation(required_function("each").call_from_python(x), *rest)

    def in_numpy(*values: object) -> object:
        result, are_whole = operation(*values), (is_integer(vector_of(x, "x")) for x in values)
        # One group's summaries are Python's: its truth values add, and its integers never overflow.
        if (operation, result.dtype.kind) in ((operator.add, "b"), (operator.pow, "i")):
            _refuse()
        is_double = result.dtype == float and (operation is operator.truediv or not all(are_whole))
        return as_doubles(result) if is_double else result  # though it has an integer's NA

    if isinstance(first, _Each):
        return _by_element(in_r, first.x, *others)
    return _by_element(in_numpy, first, *others)


def _define_operator(name: str) -> None:
    operation = getattr(operator, f"__{name}__")
    for kind in (Column, _Each):
        setattr(kind, f"__{name}__", lambda *operands: _operated(operation, *operands))
    if hasattr(int, f"__r{name}__"):
        setattr(Column, f"__r{name}__", lambda x, other: _operated(operation, other, x))


_OPERATORS = "add sub mul truediv floordiv mod pow and or lt le gt ge eq ne neg invert"
for _name in _OPERATORS.split():
    _define_operator(_name)


def _blocks(sizes: Integers) -> Iterator[tuple[Integers, Integers]]:
    """The groups of each size, and the places of their rows as a matrix with a group to a row."""
    starts = sizes.cumsum() - sizes
    for size in np.unique(sizes[sizes > 0]):
        groups = np.flatnonzero(sizes == size)
        yield groups, starts[groups, None] + np.arange(size)


def _numbers(x: Column) -> Vector:
    is_plain = isinstance(x.vector, np.ndarray | Logical) and not x.is_summary
    return x.vector if is_plain else _refuse()


def _summary(name: str, of_rows: Function, x: Column, *, na_rm: bool = False) -> Column:
    """R adds in extended precision. Our own function answers where that gives no number."""
    vector, own = _numbers(x), required_function(name).call_from_python
    is_kept = ~missing(vector) if na_rm else np.ones(len(vector), bool)
    values, results = numbers(vector)[is_kept], np.full(len(x.sizes), np.nan)
    with np.errstate(all="ignore"):
        for groups, places in _blocks(np.bincount(x.owners[is_kept], minlength=len(x.sizes))):
            results[groups] = of_rows(values[places].astype(np.longdouble), axis=1)
    ends = x.sizes.cumsum()
    for k in np.flatnonzero(np.isnan(results)).tolist():
        results[k] = own(take(vector, slice(ends[k] - x.sizes[k], ends[k])), na_rm=na_rm)
    if name == "median" and is_integer(vector) or np.isinf(results).any():
        _refuse()  # whether these are integers differs from group to group
    is_whole = name in ("sum", "min", "max") and is_integer(vector)
    return Column(whole_if_complete(results) if is_whole else as_doubles(results), x.sizes, True)


def _means(rows: np.ndarray, axis: int) -> Any:
    """R's second pass makes the mean of equal values that very value."""
    first = rows.mean(axis)
    return (first + (rows - first[:, None]).mean(axis)).astype(float)


def _variances(rows: np.ndarray, axis: int) -> Any:
    squares = (rows - _means(rows, axis)[:, None]) ** 2
    return (squares.sum(axis) / (rows.shape[axis] - 1)).astype(float)


def _running(of_rows: Function, x: Column) -> Column:
    vector = _numbers(x)
    values, results = numbers(vector).astype(np.longdouble), np.empty(len(vector))
    if not np.isfinite(values).all():
        _refuse()
    for _, places in _blocks(x.sizes):
        results[places] = of_rows(values[places], axis=1)
    return Column(as_integers(results) if is_integer(vector) else results, x.sizes)


def _length(x: AllGroups | Column) -> Column:
    sizes = x._sizes if isinstance(x, AllGroups) else _refuse() if x.is_summary else x.sizes
    return Column(sizes, sizes, True)


def _row_number(d: AllGroups) -> Column:
    return Column(places_within(d._sizes) + 1, d._sizes)


def places_within(sizes: Integers) -> Integers:
    """Each row's place in its group, from 0."""
    return np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)


def _shifted(sign: int, x: Column, n: int = 1, default: object = None) -> Column:
    if x.is_summary or not n >= 0:
        _refuse()
    steps, count = sign * int(n), len(x.vector)
    wanted = places_within(x.sizes) + steps
    is_within = (wanted >= 0) & (wanted < x.sizes.repeat(x.sizes))
    pool = x.vector if default is None else stacked([x.vector, vector_of(default, "")], "")
    return Column(picked(pool, np.where(is_within, np.arange(count) + steps, count)), x.sizes)


def _at_end(is_last: bool, x: Column) -> Column:
    places = _refuse() if x.is_summary else x.sizes.cumsum() - (1 if is_last else x.sizes)
    return Column(picked(x.vector, places), x.sizes, True)


def _n_distinct(x: Column) -> Column:
    firsts = np.unique(row_codes([x.owners, x.vector], 0), return_index=True)[1]
    return _refuse() if x.is_summary else Column(np.bincount(x.owners[firsts]), x.sizes, True)


_BY_ELEMENT = "abs sqrt exp log log2 log10 round floor ceiling is.na as.numeric ifelse if_else"
_SUMMARIES: dict[str, Function] = {
    **{name: getattr(np, name) for name in ("sum", "median", "min", "max")},
    "mean": _means,
    "var": _variances,
    "sd": lambda rows, axis: np.sqrt(_variances(rows, axis)),
}
_FORMS: dict[str, Function] = {
    **{name: partial(_of_first, name) for name in _BY_ELEMENT.split()},
    **{name: partial(_summary, name, of_rows) for name, of_rows in _SUMMARIES.items()},
    "cumsum": partial(_running, np.cumsum),
    "cummin": partial(_running, np.minimum.accumulate),
    "cummax": partial(_running, np.maximum.accumulate),
    "lag": partial(_shifted, -1),
    "lead": partial(_shifted, 1),
    "first": partial(_at_end, False),
    "last": partial(_at_end, True),
    "n": _length,
    "length": _length,
    "row_number": _row_number,
    "n_distinct": _n_distinct,
    "%in%": _is_element,
    "each": _Each,
}
