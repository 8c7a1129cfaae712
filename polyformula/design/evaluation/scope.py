"""Where the names in a formula come from: the data, then the caller's variables."""

from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.caller import OUT_OF_REACH, Caller, Place
from polyformula.calls.registry import variable_spellings
from polyformula.errors import PolyformulaError, is_our_function, suggestion
from polyformula.reports.report import Report
from polyformula.text.undefined import INTEGER_NA, NOT_A_NUMBER
from polyformula.values.columns import Columns, as_columns
from polyformula.values.from_python import from_python, owned, value_of
from polyformula.values.integers import Integer
from polyformula.values.kinds import Factor, Logical, Value
from polyformula.values.labels import checked_labels

_TRUE, _FALSE = Logical(np.ones(1, bool)), Logical(np.zeros(1, bool))
_MISSING = np.array([np.nan])
RESERVED: dict[str, Any] = {
    "TRUE": _TRUE,
    "True": _TRUE,
    "FALSE": _FALSE,
    "False": _FALSE,
    "NULL": None,
    "NA": Logical(_MISSING),
    "NA_real_": _MISSING,
    "NA_integer_": np.array([INTEGER_NA]),
    "NA_character_": Factor(np.array([-1]), (), is_text=True),
    "NaN": np.array([NOT_A_NUMBER]),
    "Inf": np.array([np.inf]),
}
_UNLESS_COLUMNS = {"T": _TRUE, "F": _FALSE, "None": None}
_UNLESS_VARIABLES = {"pi": np.array([np.pi])}
NOT_FOUND = object()

ATTACHED: list[Columns] = []  # R's search path: the frames given to `attach`, the latest first


def attached_column(name: str) -> Value | None:
    return next((each.column(name) for each in ATTACHED if name in each.names), None)


class Home(NamedTuple):
    """Where a formula was written: R's environment of a formula."""

    place: Place
    kept: Mapping[str, Any]  # its variables as they were then, for when that function has returned

    @classmethod
    def of(cls, caller: Caller, names: Iterable[str]) -> "Home":
        found = {name: _look_up(name, caller.variables) for name in names}
        return cls(caller.place, {name: x for name, x in found.items() if x is not NOT_FOUND})

    def variable(self, name: str, caller: Caller) -> Any:
        found = _look_up(name, caller.variables_at(self.place))
        return (
            self.kept.get(name, NOT_FOUND) if found is OUT_OF_REACH or found is NOT_FOUND else found
        )


class Scope:
    """Copies each variable that it finds, so that a fit never depends on the caller again."""

    def __init__(
        self,
        data: Columns | None,
        outside: Caller | Mapping[str, Any] | None = None,
        earlier: "Scope | None" = None,
        formula: object = None,
    ):
        """`formula` is the user's own. If it has a home, variables are looked for there first."""
        self._home: Home | None = getattr(formula, "home", None)
        self.data = data
        self.captured: dict[str, Any] = {}
        if earlier:
            offered = outside if isinstance(outside, Mapping) else ()
            kept = earlier.captured.items()
            self.captured = {k: value for k, value in kept if k.removesuffix("()") not in offered}
        self._outside = outside
        self._labels: pd.Index | None = earlier._labels if earlier else None
        # Where the variables came from, so that a later call can see whether they have changed.
        self._places: dict[str, Place] = dict(earlier._places) if earlier else {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_places": {}, "_home": None}

    def watch(self, name: str) -> None:
        """Note that a variable of the present caller's has gone into the fit."""
        if isinstance(self._outside, Caller):
            self._places[name] = self._outside.place

    def close(self) -> None:
        """Let go of the caller, and of the caller's frames."""
        self._outside = self._home = None
        for kept in (self.data, *self.captured.values()):
            if isinstance(kept, Columns):
                kept.detach()

    @property
    def labels(self) -> pd.Index | None:
        """The row labels of the data or, without data, of the first labelled variable."""
        if self.data is not None and (self.data.rows is not None or self._labels is None):
            return self.data.labels
        return self._labels

    def column(self, name: str) -> Any:
        return None if self.data is None else self.data.column(name)

    def variable(self, name: str) -> Any:
        """A name that is not a column: a Value, a Columns, a Report, None or NOT_FOUND."""
        if name not in self.captured:
            if name in _UNLESS_COLUMNS and attached_column(name) is None:
                return _UNLESS_COLUMNS[name]
            found = near = _look_up(name, self._variables())
            if self._home and isinstance(self._outside, Caller):
                found = (
                    near if (own := self._home.variable(name, self._outside)) is NOT_FOUND else own
                )
            is_elsewhere = found is not near
            if found is OUT_OF_REACH:
                raise PolyformulaError(
                    f"'{name}' belongs to a function that has returned, and Python keeps no "
                    f'variable that only a formula names. Give it as env={{"{name}": {name}}}.'
                )
            if found is NOT_FOUND and isinstance(self._outside, Caller) and ATTACHED:
                found = NOT_FOUND if (column := attached_column(name)) is None else column
            if found is NOT_FOUND:
                return _UNLESS_VARIABLES.get(name, NOT_FOUND)
            self.captured[name] = self.adopt(found, name)
            if not is_elsewhere:
                self.watch(name)
        return self.captured[name]

    def can_read(self, name: str) -> bool:
        """Whether the present caller has such a variable."""
        found = _look_up(name, self._variables())
        return found is not NOT_FOUND and found is not OUT_OF_REACH

    def present_value(self, name: str) -> Any:
        """What a variable that was watched holds now; NOT_FOUND if that cannot be known."""
        if not (isinstance(self._outside, Caller) and name in self._places):
            return NOT_FOUND
        found = _look_up(name, self._outside.variables_at(self._places[name]))
        return NOT_FOUND if found is OUT_OF_REACH else found

    def check_labels(self, given: Any, name: str) -> None:
        self._labels = checked_labels(given, name, self.labels)

    def adopt(self, given: object, name: str) -> Any:
        """A Python object as a formula sees it."""
        if type(given) in (int, Integer, float) and abs(given) < 2**53:  # type: ignore[arg-type]
            return np.array([given])
        if type(given) is np.ndarray and not given.dtype.names:
            return value_of(given, name)
        if isinstance(given, Report | None):
            return given
        if isinstance(given, pd.Series | pd.DataFrame):
            self.check_labels(given, name)
        if isinstance(given, pd.Series) or 1 in getattr(given, "attrs", {}).get("unnamed", ()):
            return owned(from_python(given, name))
        return as_columns(given) or value_of(given, name)

    def function(self, name: str) -> Callable[..., Any] | None:
        """A Python function offered through `env=`. The caller's own are out of reach."""
        key = f"{name}()"
        if key not in self.captured and self._outside and not isinstance(self._outside, Caller):
            offered = self._outside.get(name)
            # With env=globals(), our own `poly` must not displace the formula's.
            if callable(offered) and not is_our_function(offered):
                self.captured[key] = offered
        return self.captured.get(key)

    def unknown(self, name: str) -> str:
        columns = () if self.data is None else self.data.names
        others = [key for key, value in self._variables().items() if _is_data(value)]
        hint = suggestion(name, columns) or suggestion(name, others)
        if self.data is None:
            return f"There is no variable '{name}'.{hint or ' Did you forget `data=`?'}"
        if not hint:
            shown = ", ".join(columns[:12]) + (", ..." if len(columns) > 12 else "")
            hint = f" The columns are: {shown}." if columns else " The data has no columns."
        return f"'{name}' is neither a column of the data nor a variable.{hint}"

    def _variables(self) -> Mapping[str, Any]:
        return self._outside.variables if isinstance(self._outside, Caller) else self._outside or {}


def outside_variables(env: object, caller: Caller) -> Caller | Mapping[str, Any]:
    """The `env=` argument, which stands in for the caller's variables."""
    if env is not None and not isinstance(env, Mapping):
        raise PolyformulaError(f"`env` must be a dict of variables, not {type(env).__name__}.")
    return caller if env is None else env


def _look_up(name: str, variables: Mapping[str, Any]) -> Any:
    """A variable by its name in R, or by the name that Python has to give it."""
    for spelling in (name, *variable_spellings(name)):
        found = variables.get(spelling, NOT_FOUND)
        if found is not NOT_FOUND and _is_data(found):
            return found
    return NOT_FOUND


def _is_data(value: object) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)
