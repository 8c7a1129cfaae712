"""How a fit's variables were computed, as steps that can be replayed on new rows.

Whatever did not vary by row at the fit, such as `mean(x)` or a degree `k`, is a constant here.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from polyformula.calls.function import Learned
from polyformula.design.evaluation.variants import formula_function
from polyformula.errors import (
    DEPARTURES,
    PolyformulaError,
    RError,
    departs_from_r,
    strictly,
    suggestion,
)
from polyformula.functions.factors.levels import Recoding
from polyformula.syntax.tree import Call, Node, variable_names
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import as_factor, missing
from polyformula.values.columns import Columns
from polyformula.values.kinds import (
    FLOAT,
    Array,
    Basis,
    Durations,
    Factor,
    Floats,
    Logical,
    Powers,
    Times,
    Value,
    computed,
    is_matrix,
    kind_of,
    numbers,
    take,
)
from polyformula.values.times import clock_times, from_moments, in_zone

_KEPT_IN_R = ("poly", "polym", "ns", "bs", "scale")


class Slot(int):
    """The result of an earlier step."""

    __slots__ = ()


class Read(NamedTuple):
    name: str
    node: Node
    fitted_on: Value


class Apply(NamedTuple):
    function: str | Callable[..., Any]  # an R function's name, or what one learned
    arguments: tuple[Any, ...]  # Slots and constants, as they were written
    node: Call
    takes_pending: bool


class Refuse(NamedTuple):
    reason: str
    node: Node


class Converter:
    """Readies arguments. One whole-number column always gives the same floats, so that the design
    knows `x` and the base of `x^2` for one variable."""

    def __init__(self) -> None:
        self._floats: dict[int, tuple[Any, Floats]] = {}

    def pending(self, value: object) -> Any:
        if not isinstance(value, np.ndarray) or value.dtype is FLOAT:
            return value
        if id(value) not in self._floats:
            self._floats[id(value)] = value, numbers(value)
        return self._floats[id(value)][1]

    def variable(self, value: object) -> Any:
        """A value as a model takes it: without names, and with any text in the order of levels."""
        if type(value) in (np.ndarray, Basis, Powers):
            return self.pending(value)
        if isinstance(value, Array) and (
            len(value.shape) == 1
            or (value.shape[1] == 1 and isinstance(value.data, Logical | Factor))
        ):
            value = value.data
        if isinstance(value, Factor) and value.is_text:
            return replace(as_factor(value), is_text=True)
        return value.values if isinstance(value, Durations) else self.pending(value)

    def ready(self, value: object, takes_pending: bool) -> Any:
        if takes_pending:
            return self.pending(value)
        return computed(value) if isinstance(value, Powers | Basis) else value


@dataclass(slots=True, eq=False)
class Recipe:
    steps: Sequence[Read | Apply | Refuse]
    summarised: set[int] = field(default_factory=set)  # the steps of which a summary was kept
    learned: set[int] = field(default_factory=set)  # those whose numbers depend on all the rows

    def _is_computed_again_in_r(self, needed: Mapping[int, Read | Apply | Refuse]) -> bool:
        """R keeps only what a basis learned, and only if that basis is a whole variable."""
        steps = {k: step for k, step in needed.items() if isinstance(step, Apply)}
        used = {x for step in steps.values() for x in step.arguments if type(x) is Slot}
        kept = {k for k, step in steps.items() if step.node.function in _KEPT_IN_R} - used
        return bool(self.summarised & used or self.learned.intersection(steps) - kept)

    def needed(self, slots: Iterable[int]) -> dict[int, Read | Apply | Refuse]:
        """The steps that lead to these, in order, by their slots."""
        found, queue = {}, list(slots)
        for slot in queue:
            if slot not in found:
                step = found[slot] = self.steps[slot]
                for argument in step.arguments if isinstance(step, Apply) else ():
                    if type(argument) is Slot:
                        queue.append(argument)
        return dict(sorted(found.items()))

    def replay(self, slots: Sequence[int], table: Columns) -> tuple[list[Value], int]:
        """The values of these steps on the table's rows, and the number of rows.

        A function might take a lone row's values for settings, so it is given the row twice over.
        A learned step never does, so one row is enough. For no rows, one of the fit's stands in.
        """
        needed, reads, fewest = self.needed(slots), {}, 1
        for slot, step in needed.items():
            if isinstance(step, Read):
                reads[slot] = step
            elif isinstance(step, Refuse):
                raise error_at(step.node, f"This cannot be computed for new data: {step.reason}.")
            elif slot not in self.learned:
                fewest = 2
        if DEPARTURES.get() is not None and self._is_computed_again_in_r(needed):
            departs_from_r(
                "This uses the fit's own mean, scale or levels, where R computes them again on the "
                "new rows."
            )
        if DEPARTURES.get() is not None and any(isinstance(x.node, Call) for x in reads.values()):
            departs_from_r("For `d$x` this reads the new column `x`, where R ignores the new data.")
        table.expect([step.name for step in reads.values()])
        results = {slot: _read(step, table) for slot, step in reads.items()}
        rows = _common_length(results.values(), table)
        count = max(rows, fewest)
        for slot, value in results.items():
            if len(value) == 0 or len(value) == 1 < count:
                row = value if len(value) else reads[slot].fitted_on
                results[slot] = take(row, np.zeros(count, np.intp))

        converter = Converter()
        for slot, step in needed.items():
            if isinstance(step, Apply):
                given = list(step.arguments)
                for place, source in enumerate(given):
                    if type(source) is Slot:
                        _check_kind(needed[source], results[source], step)
                        given[place] = converter.ready(results[source], step.takes_pending)
                results[slot] = _applied(step, given)
        values = list(map(converter.variable, map(results.__getitem__, slots)))
        return [take(value, slice(rows)) for value in values] if rows < fewest else values, rows


def _applied(step: Apply, given: list[Any]) -> Value:
    if isinstance(step.function, str):
        function: Any = formula_function(step.function)
        value = compute_at(step.node, function.in_formula, given, step.node)
    else:
        value = compute_at(step.node, step.function, *given)
    if isinstance(value, Learned):  # it had nothing to learn from the fit's
        raise error_at(step.node, "The new data has a factor where the fit had none.")
    return value


def compute_at(node: Node, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call an R function by the rules of a formula. It gives R's warnings in place of NumPy's."""
    return strictly(call_at, node, function, *arguments)


def call_at(node: Node, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function, and underline the node if it objects."""
    try:
        return function(*arguments)
    except RError as error:
        raise RError(str(error_at(node, str(error))), error.in_r) from error.__cause__
    except PolyformulaError as error:
        raise error_at(node, str(error)) from error.__cause__


def _read(step: Read, table: Columns) -> Value:
    value, old = table.column(step.name), step.fitted_on
    if value is None and is_matrix(whole := table.column(variable_names(step.node)[0])):
        # The fit read a matrix by its columns, and is now given another under the same name.
        value = dict(zip(whole.names or (), numbers(whole).T.copy())).get(step.name)
    if value is None and step.name in table.names:  # a dict has None there
        value = Logical(np.array([np.nan]))
    if value is None:
        hint = suggestion(step.name, [name for name in table.names if name != step.name])
        hint = hint.replace("Did you mean", "It has").replace("?", ".")
        raise error_at(step.node, f"The new data has no column '{step.name}'.{hint}")
    if isinstance(old, Factor) and isinstance(value, Factor) and not old.is_text:
        return _on_levels_of(old, value, step)
    if type(value) is not type(old) and _is_all_missing(value):
        if isinstance(old, Factor):
            return replace(old, codes=np.full(len(value), -1))
        blank = np.full(len(value), np.nan)
        return replace(old, values=blank) if isinstance(old, Logical | Times) else blank
    return in_units_of(old, value)


def in_units_of(old: Value, new: Value) -> Value:
    """A coefficient keeps its unit, and a time without a zone is on the clock of the fit's."""
    if isinstance(old, Times) and isinstance(new, Times):
        own = from_moments(clock_times(new)) if old.is_date else in_zone(new, old.zone)
        return replace(own, zone=old.zone)
    if isinstance(old, Durations) and isinstance(new, Durations):
        return new.in_unit(old.unit)
    return new


def _check_kind(source: Read | Apply | Refuse, value: Value, user: Apply) -> None:
    """Text for numbers, or numbers for dates, would be compared or coded as something else."""
    if not isinstance(source, Read) or type(value) is type(source.fitted_on):
        return
    either = (value, source.fitted_on)
    converts = isinstance(user.function, Recoding) or user.function in ("as.character", "as.Date")
    if not converts and any(isinstance(each, Factor | Times) for each in either):
        raise changed_kind(source.node, source.name, kind_of(source.fitted_on), kind_of(value))


def changed_kind(node: Node, name: str, before: str, now: str) -> PolyformulaError:
    advice = " Convert it with pd.to_datetime()." if "date" in before and "date" not in now else ""
    return error_at(node, f"{name} was {before} in the fit, but is {now} here.{advice}")


def _on_levels_of(old: Factor, new: Factor, step: Read) -> Factor:
    """New values of a factor, with the fit's level order; any unseen levels come last."""
    if new.levels == old.levels:
        return replace(old, codes=new.codes)
    places = {level: k for k, level in enumerate(old.levels)}
    for level in new.levels:
        places.setdefault(level, len(places))
    codes = np.array([*(places[level] for level in new.levels), -1])[new.codes]
    levels = tuple(places)[: max(len(old.levels), codes.max(initial=0) + 1)]
    if old.ordered and len(levels) > len(old.levels):
        raise error_at(step.node, f"'{step.name}' has the new level '{levels[-1]}'.")
    return replace(old, codes=codes, levels=levels)


def _is_all_missing(value: Value) -> bool:
    return isinstance(value, Factor | Logical | np.ndarray) and bool(missing(value).all())


def _common_length(columns: Iterable[Value], table: Columns) -> int:
    if table.rows is not None:
        return table.rows
    lengths = {len(column) for column in columns}
    lengths = lengths or {len(table.column(name)) for name in table.names[:1]}  # type: ignore[arg-type]
    if len(lengths - {1}) > 1:
        raise PolyformulaError(f"The columns of the new data differ in length: {sorted(lengths)}.")
    return max(lengths - {1}, default=1)
