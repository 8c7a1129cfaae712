"""R's indexing, replacement and conditions, for Python. Positions count from 1.

pandas pairs values by label, counts from 0 and skips what is missing. These follow R's rules.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    Labelled,
    ObjectLike,
    Strings,
    VectorLike,
    as_object,
    as_value,
    number,
)
from polyformula.calls.effects import Effect
from polyformula.calls.function import Reach, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, RError, departs_from_r
from polyformula.functions.vectors.sequences import colon
from polyformula.functions.vectors.single_cells import (
    ALL,
    is_blank,
    plain_part,
    put_plain_numbers,
    wrapping,
)
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import LOSES_CLASS, ListReport, Report, TableReport
from polyformula.reports.source import Source
from polyformula.syntax.tree import Name
from polyformula.values.coercion import as_text, as_vector, missing, strings_of
from polyformula.values.from_python import SCALARS
from polyformula.values.indexing import (
    as_list,
    element,
    has_all_components,
    member,
    positions_within,
    subscript,
)
from polyformula.values.kinds import (
    VALUE_TYPES,
    Durations,
    Factor,
    Logical,
    Times,
    Value,
    kind_of,
    numbers,
)
from polyformula.values.replacement import element_replaced, replaced
from polyformula.values.tibbles import NotPorted
from polyformula.values.to_python import as_scalar, to_python

T = TypeVar("T")
_NOT_A_TRUTH = "missing value where TRUE/FALSE needed"


@r_function("[", pairs=False, present=lambda result, x: as_scalar(result))
def bracket(x: ObjectLike, *indexes: ObjectLike, drop: bool | None = None) -> Value:
    return subscript(x, *indexes, drop=drop)


@dataclass(slots=True)
class _Indexer:
    x: Any
    drop: bool | None = None

    def __getitem__(self, key: Any) -> Any:
        keys = key if type(key) is tuple else (key,)
        if self.drop is None and (found := plain_part(self.x, keys)) is not None:
            return found
        if isinstance(self.x, Report):
            return self._of_report(keys)
        return self._part(keys)

    def _part(self, keys: tuple[Any, ...]) -> Any:
        result = subscript(as_object(self.x, "x"), *map(_index, keys), drop=self.drop)
        is_one = type(result) is not pd.DataFrame and all(isinstance(k, SCALARS) for k in keys)
        return as_scalar(result) if is_one else to_python(result)

    def _of_report(self, keys: tuple[Any, ...]) -> Any:
        _refuse_source(self.x)
        by_rows = getattr(type(self.x), "frame_of_rows" if keys[1:] else "rows", None)
        by_rows = by_rows or getattr(type(self.x), "rows", None)  # of marginal means
        if by_rows and all(map(is_blank, keys[1:])):
            return by_rows(self.x, positions_within(_index(keys[0]), len(self.x.grid), None, "row"))
        result = self._part(keys)
        if isinstance(self.x, AnovaTable) and isinstance(result, pd.DataFrame):
            heading = self.x.heading * (len(keys) == 2 and is_blank(keys[1]))
            return AnovaTable.of(heading, result)
        return result


def _refuse_source(x: Any) -> None:
    """It is a string too, and would be indexed as one."""
    if isinstance(x, Source):
        raise PolyformulaError(
            "A formula or a call has only numbered parts here, which are read by [[ ]]."
        )


def _index(key: Any) -> Any:
    if type(key) is not slice:
        return as_object(key, "the index")
    if key == ALL:
        return ...
    if None in (key.start, key.stop) or key.step is not None:
        raise PolyformulaError("In R's indexes, a:b includes both ends, so give both and no step.")
    return colon(number(key.start, "the start"), number(key.stop, "the end"))


@r_function("at", package="polyformula", shortcut=wrapping(_Indexer))
def at(x: Any, drop: bool | None = None) -> _Indexer:
    """R's `x[...]`, written `at(x)[...]`.

    Positions count from 1, a negative one leaves an element out, and `2:4` includes both ends.
    `:` alone is R's blank index.

    >>> from polyformula import r
    >>> r.at([10, 20, 30])[-1].tolist()
    [20, 30]
    >>> r.at(dataset("cars"))[2:3, "dist"].tolist()
    [10.0, 4.0]
    """
    return _Indexer(x, drop)


@r_function("put", "[<-", pairs=False, keeps_class=True, shortcut=put_plain_numbers)
def put(x: Any, *indexes: Any, value: Any, copy: bool = True) -> Value:
    """R's `x[...] <- value`: a changed copy, which grows as needed. `...` is the blank index.

    With `copy=False`, `x` itself may be changed and returned, which is quicker for a long vector.

    >>> from polyformula import r
    >>> r.put([1, 2], 4, value=9).tolist()
    [1.0, 2.0, nan, 9.0]
    """
    _refuse_source(x)
    places = [as_object(index, "indexes") for index in indexes]
    return replaced(_to_change(x), places or [...], as_object(value, "value"))


@r_function("replace", reach=Reach.POSITION)
def replace_(x: ObjectLike, list: ObjectLike, values: ObjectLike) -> Value:
    """A copy of `x` with `values` at the places `list`."""
    return replaced(x, (list,), values)


@r_function("element", "[[", "getElement", pairs=False)
def element_(x: Any, *indexes: ObjectLike) -> Any:
    """R's `x[[...]]`: one element of a vector or a list, or a column, without names."""
    if hasattr(x, "parts_in_r") and kind_of(indexes[0]) == "numeric":
        return element(as_list(x), *indexes)
    _refuse_source(x)
    by_name = hasattr(x, "components") and kind_of(indexes[0]) == "text"
    whole = x if by_name else as_object(x, "x")
    found = element(whole, *indexes)
    return as_scalar(found) if isinstance(whole, VALUE_TYPES) or len(indexes) > 1 else found


@r_function("member", "$")
def member_(x: Any, name: str) -> Any:
    """R's `x$name`: a column, an item of a list or a component of a result; None if absent."""
    if isinstance(x, Exception) and name == "message":
        return required_function("conditionMessage").call_from_python(x)
    return member(x if hasattr(x, "components") else as_object(x, "x"), name)


@r_function("put.element", "[[<-", "$<-", pairs=False, keeps_class=True)
def put_element(x: Any, *indexes: ObjectLike, value: Any) -> Value:
    """R's `x[[...]] <- value` and `x$name <- value`: a changed copy. None removes the element."""
    _refuse_source(x)
    if isinstance(value, NotPorted):  # a gap costs one column of a frame, or else the whole
        lost: Any = value
        is_frame = isinstance(x := as_object(x, "x"), pd.DataFrame)
        return x.assign(**{strings_of(indexes[0])[0]: np.full(len(x), lost)}) if is_frame else lost
    is_result = isinstance(x, Report) and (has_all_components(x) or not hasattr(x, "as_value"))
    if is_result and not isinstance(x, TableReport):
        return x.with_component(strings_of(indexes[0])[0], value)
    return element_replaced(_to_change(x), indexes, value)


def _to_change(x: Any) -> Any:
    plain = (ListReport.render, TableReport.render)
    if isinstance(x, Report) and type(x).render not in plain and not hasattr(x, "with_values"):
        departs_from_r(LOSES_CLASS)
    return as_object(x, "x")


def _plain_truth(x: object = None, na: object = None, *others: object, **named: object) -> Any:
    return x if type(x) is bool and not (others or named) else None


@r_function("item", package="polyformula", shortcut=_plain_truth)
def item(x: VectorLike, na: bool | None = None) -> Any:
    """The one value of a vector as Python's own number, string or truth value; `na` for an NA."""
    if len(x) == 1 and missing(x)[0] and na is not None:
        return na
    if len(x) != 1 or (isinstance(x, Logical) and missing(x)[0]):
        found, in_r = ("NA", _NOT_A_TRUTH) if len(x) == 1 else (len(x), None)
        raise RError(f"One value is needed, but this is {found}.", in_r)
    return as_scalar(as_text(x) if isinstance(x, Factor) else x)


@r_function("items", package="polyformula")
def items(x: ObjectLike) -> list[Any]:
    """What R's `for` goes through: the elements of a vector or a list, or a frame's columns."""
    vector = as_vector(x) if isinstance(x, VALUE_TYPES) else x
    if isinstance(vector, Times | Durations):  # a loop drops their class
        vector = numbers(vector)
    return list(as_list(as_text(vector) if isinstance(vector, Factor) else vector))


@r_function("case_of", package="polyformula", pairs=False)
def case_of(x: VectorLike, names: Strings = ()) -> str | int | None:
    """The case that R's `switch` takes. A number is a place among the cases' `names`."""
    if len(x) != 1:
        raise RError(f"switch() needs one value, but this is {len(x)}.")
    if kind_of(x) == "text":
        return strings_of(x)[0] or "NA"
    place = (x.codes + 1 if isinstance(x, Factor) else numbers(x))[0]
    if not names:
        return int(place) if place == place else None
    if not 1 <= place < len(names) + 1 and "" in names:
        raise PolyformulaError(f"switch() has no case {place:g}.")
    return names[int(place) - 1] if 1 <= place < len(names) + 1 else None


def _truth(x: Any) -> Any:
    return bool(item(x) != 0) if not missing(as_vector(as_value(x, "x"))).all() else pd.NA


@r_function("and_then", package="polyformula", pairs=False)
def and_then(x: Any, y: Callable[[], Any]) -> Any:
    """R's `x && y`: True, False or NA. `y` is a function, which is called only if it is needed."""
    return False if (left := _truth(x)) is False else left & _truth(y())


@r_function("or_else", package="polyformula", pairs=False)
def or_else(x: Any, y: Callable[[], Any]) -> Any:
    """R's `x || y`, as `and_then` is `&&`."""
    return True if (left := _truth(x)) is True else left | _truth(y())


@r_function("colon", package="polyformula", pairs=False)
def colon_(from_: Any, to: Any) -> Any:
    """R's `from:to`, which between two factors is their interaction."""
    return required_function(":").call_from_python(from_, to)


@r_function("random_seed", package="polyformula", effects=Effect.READS)
def random_seed() -> Any:
    """R's `.Random.seed`."""
    return required_function(".Random.seed").call_from_python()


@r_function("set_random_seed", package="polyformula", effects=Effect.SETS)
def set_random_seed(value: Any) -> None:
    """R's `.Random.seed <- value`."""
    required_function(".Random.seed<-").call_from_python(value)


@r_function("shown_as", package="polyformula", pairs=False, present=lambda value, _: value)
def shown_as(value: T, source: str) -> T:
    """The value itself, which a printed call shows as this R source."""
    return value


@r_function("by.position", package="polyformula")
def by_position(x: Any) -> Any:
    """A Series, a frame or a matrix marked to pair by position, whatever its row labels say."""
    if isinstance(x, pd.Series | pd.DataFrame):
        x = x.copy(deep=False)
        x.attrs["by_position"] = True
    return x


@r_function("named", package="polyformula")
def named(name: str, value: Any, variable: bool = False) -> Labelled:
    """An argument with any name, which may come before unnamed ones: `c(named("a", 1), 2)`.

    With `variable`, it is as if R had a variable of that name, which names only a vector.
    """
    return Labelled(value, "", Name(name)) if variable else Labelled(value, name)
