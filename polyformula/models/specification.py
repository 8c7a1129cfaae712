"""What the user asked to fit: enough to print the call, and to fit again with changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller, shown
from polyformula.calls.registry import required_function
from polyformula.design.evaluation.changes import (
    differs,
    frame_behind,
    has_other_rows,
    note_stale,
    reread_data,
    reread_variables,
)
from polyformula.design.evaluation.scope import Scope, outside_variables
from polyformula.design.frame import ModelFrame, build_frame
from polyformula.design.terms.terms import Special, Terms, expand, has_dot, sides
from polyformula.errors import DEPARTURES, PolyformulaError
from polyformula.functions.frames.missing import action_name
from polyformula.models.arguments import ByName, Data
from polyformula.options import current
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse
from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, variable_names
from polyformula.values.columns import Columns, required_columns
from polyformula.values.from_python import value_of
from polyformula.values.kinds import VALUE_TYPES, kind_of, with_names

_BY_ROW = ("subset", "weights", "offset")


@dataclass(slots=True, eq=False)
class Specification:
    function: str
    formula: Call
    scope: Scope
    settings: dict[str, Any]  # the other arguments that were given, by their Python names
    spelling: dict[str, Node]  # how each argument was written, in the order of the call
    sources: dict[str, str] = field(default_factory=dict)  # the Python behind the data and vectors
    unnamed: tuple[str, ...] = ()  # R shows some calls as they were written
    keeps_order: bool = False  # of the formula's terms

    @property
    def call(self) -> Call:
        names = tuple(
            None if x in self.unnamed else x.rstrip("_").replace("_", ".") for x in self.spelling
        )
        return Call(self.function, tuple(self.spelling.values()), names)

    def terms(self, accepted: Special = Special.NONE) -> Terms:
        table, formula = self.scope.data, self.formula
        columns = table.names if table and _has_dot(formula) else None
        # Equal trees may have been typed differently, and errors must underline the user's own
        # text. Labels spell numbers by `scipen`.
        return _expanded(
            formula, columns, accepted, self.keeps_order, formula.span, current().scipen
        )

    def frame(self, terms: Terms | None = None) -> ModelFrame:
        """Evaluate the variables, of `terms` if given. After that the caller is out of reach."""
        get = self.settings.get
        try:
            return build_frame(
                terms or self.terms(),
                self.scope,
                get("subset"),
                get("weights"),
                get("offset"),
                get("na_action", "na.omit"),
            )
        finally:
            self.scope.close()

    def amended(
        self,
        caller: Caller | None = None,
        formula: Call | None = None,
        arguments: Mapping[str, tuple[Any, int | None]] | None = None,
        env: ByName = None,
        change: Node | None = None,
    ) -> "Specification":
        """A copy with a new formula, or new arguments as `specify` takes them; None removes one.

        With a `caller`, it goes back to the user's data, and `change` is the formula that they
        wrote for this call. Without one, it keeps the fit's own.
        """
        outside = None if caller is None else outside_variables(env, caller)
        copy = replace(
            self,
            formula=formula or self.formula,
            keeps_order=self.keeps_order and not formula,
            scope=Scope(self.scope.data, outside, self.scope),
            settings=dict(self.settings),
            sources=dict(self.sources),
            spelling={**self.spelling, "formula": formula} if formula else dict(self.spelling),
        )
        for name, (value, position) in (arguments or {}).items():
            if value is not None and caller is not None:
                copy._take(caller, name, value, position)
            else:
                copy.settings.pop(name, None)
                copy.spelling.pop(name, None)
        if copy.spelling.keys() - self.spelling.keys():  # R shows them in the function's order
            order = required_function(self.function).signature.parameters
            copy.spelling = {
                x: copy.spelling[x] for x in order if x in copy.spelling
            } | copy.spelling
        if caller is not None:
            copy._reread(self, [change, *map(copy.settings.get, arguments or ())], arguments or {})
        return copy

    def suiting(self, terms: Terms) -> "Specification":
        """Without the settings that suit only the model that they were given for."""
        settings = {x: y for x, y in self.settings.items() if x not in ("start", "singular_ok")}
        if contrasts := settings.get("contrasts"):
            present = {name.strip("`") for key in terms.term_keys for name in key}
            settings["contrasts"] = {x: y for x, y in contrasts.items() if x.strip("`") in present}
        return replace(self, settings=settings)

    def check_rows(self, data: Data) -> None:
        """Refuse data that is to stand beside the fit's rows, and is seen to hold others."""
        kept = self.scope.data
        if kept and has_other_rows(kept, required_columns(data, "data"), self._names()):
            raise PolyformulaError(
                "`data` has other rows than the fit had, or has them in another order. Give the "
                "frame that was fitted, or data=fit.data."
            )

    def note_stale(self, reads_data: bool) -> None:
        """Tell a port if R would read the formula's constants, or its data too, as they are now."""
        if DEPARTURES.get() is not None:
            kept = self.scope.captured
            names = {x for x in self._names() if reads_data or _length(kept.get(x)) == 1}
            note_stale(self.scope, names, self.sources.get("data", "") * reads_data)

    def _reread(
        self, earlier: "Specification", written: list[Any], given: Mapping[str, Any]
    ) -> None:
        scope, kept = self.scope, earlier.scope
        is_beside = len(self.formula.arguments) == 1  # a formula of more variables for the fit
        named, used = _names_in(written) - {"."}, earlier._names()
        used = used - {"."} if is_beside else used & self._names()
        rows = getattr(kept.data, "rows", None) or max([0, *map(_length, kept.captured.values())])
        picking = _names_in([self.settings.get("subset")])

        def goes_by_row(name: str) -> bool:
            return name in picking or _length(scope.captured[name]) in (rows, -1)

        if "data" not in given:
            reread_data(scope, self.sources.get("data", ""), used, named, is_beside)
        reread_variables(scope, used, named, goes_by_row)
        saved = [x for x in _BY_ROW if x not in given and _length(self.settings.get(x)) == rows > 0]
        for name in () if is_beside else saved:
            if differs(
                self.settings[name], scope.present_value(variable := self.sources.get(name, ""))
            ):
                raise PolyformulaError(
                    f"'{variable}' has changed since the fit. For its present value, give "
                    f"{name}={variable} to update(). For the fit's own, give env={{}}."
                )
        if "data" in given and scope.data and not is_beside:
            saved += filter(goes_by_row, used & scope.captured.keys() - set(scope.data.names))
            own = kept.data or Columns({}, kept.labels)
            if saved and scope.data.rows == rows and has_other_rows(own, scope.data, used):
                raise PolyformulaError(
                    f"The fit's '{saved[0]}' is in the order of its own rows, and `data` has "
                    "others. Give it again for these rows, or make it a column."
                )

    def _names(self) -> set[str]:
        names = _names_in([self.formula, *self.settings.values()])
        return names.union(self.scope.data.names) if "." in names and self.scope.data else names

    def _take(self, caller: Caller, name: str, value: object, position: int | None) -> None:
        spelling: Node | None = None
        if name == "data":
            self.scope.data = required_columns(value, name)
        elif name == "na_action":
            self.settings[name] = action_name(value)
            spelling = Name(self.settings[name])
        elif name not in _BY_ROW:
            self.settings[name] = value
        elif isinstance(value, str):
            self.settings[name] = spelling = parse(value)
        elif name == "subset" and isinstance(value, pd.Index):
            self.settings[name] = value
        else:
            labels = value.index if isinstance(value, pd.Series) else None
            self.settings[name] = with_names(value_of(value, name), labels)  # type: ignore[arg-type]
            if name == "subset" and kind_of(self.settings[name]) == "numeric":
                raise PolyformulaError(
                    "`subset` is a vector of numbers, which R counts from 1 and Python from 0. For "
                    'R\'s row numbers, put the variable in quotes: subset="train". For positions '
                    "from 0, give data=d.iloc[rows]. For a 0/1 column, compare it: x == 1."
                )
        if spelling is None:
            spelling, variable = caller.argument(value, position, name)
            spelling = shown(spelling) or Name(name)
            if name == "data" or name in _BY_ROW:
                self.sources[name], behind = (variable, variable) if variable else _source(spelling)
                self.scope.watch(behind)
        self.spelling[name] = spelling


def specify(
    function: str,
    caller: Caller,
    formula: object,
    arguments: Mapping[str, tuple[Any, int | None]],
    env: ByName = None,
) -> Specification:
    """Read a call. `arguments` has each value, or None, and its position, in R's order."""
    source = formula.as_formula() if isinstance(formula, Terms) else formula
    node = parse_formula(source)
    scope = Scope(None, outside_variables(env, caller), formula=source)
    spelling = {"formula": _as_typed(caller, formula) or node}
    keeps_order = getattr(source, "keeps_order", False)
    specification = Specification(function, node, scope, {}, spelling, keeps_order=keeps_order)
    for name, (value, position) in arguments.items():
        if value is not None:
            specification._take(caller, name, value, position)
    return specification


def _as_typed(caller: Caller, formula: object) -> Node | None:
    """R shows a variable by its name, and a call that builds the formula as it was written."""
    written, variable = caller.argument(formula, 0, "formula")
    if variable:
        return Name(variable)
    shown(written)
    is_call = isinstance(written, Call) and (
        is_plain_name(written.function) or written.function == "[["
    )
    return written if is_call else None


def read_call(
    function: str, caller: Caller, formula: object, env: ByName, /, **given: Any
) -> Specification:
    """As `specify`, with the arguments by name, in the order of the function's parameters."""
    arguments: dict[str, tuple[Any, int]] = {}
    for place, (name, value) in enumerate(given.items(), 1):
        if value is not None:  # an earlier one that was written by name took no position
            skipped = len(arguments.keys() & caller.keywords()) if arguments else 0
            arguments[name] = value, place - skipped
    return specify(function, caller, formula, arguments, env)


def arguments_of(function: str, given: Mapping[str, Any]) -> dict[str, tuple[Any, None]]:
    """Named arguments for a fitting function, completed and checked as its own call would do."""
    binding, values = required_function(function).bind((None, *given)), [None, *given.values()]
    for place, convert, name in binding.converters:
        values[place] = place and convert(values[place], name)  # the first is the formula's
    return {p.name: (value, None) for p, value in zip(binding.parameters[1:], values[1:])}


def control_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    control = settings.get("control", {})
    if not isinstance(control, Mapping):
        raise PolyformulaError("`control` must be a dict, as glm_control() and nls_control() make.")
    return {str(name): value for name, value in control.items()}


def parse_formula(text: object) -> Call:
    if not isinstance(text, str):
        raise PolyformulaError(
            f'A formula is a string, such as "y ~ x", not {type(text).__name__}.'
        )
    return _formula_tree(text)


@lru_cache(maxsize=512)
def _formula_tree(text: str) -> Any:
    sides(node := parse(text))
    return node


def _names_in(values: Iterable[Any]) -> set[str]:
    return {name for value in values if isinstance(value, Node) for name in variable_names(value)}


def _length(value: object) -> int:
    """Of a vector; -1 for a frame or a fit, which always go by row."""
    if isinstance(value, Columns | Report):
        return -1
    return len(value) if isinstance(value, VALUE_TYPES) else 0


@lru_cache(maxsize=512)
def _source(written: Node) -> tuple[str, str]:
    """An argument's text, and the variable of which it takes some rows."""
    return (source := f"({deparse(written)})"), frame_behind(source)


_has_dot = lru_cache(maxsize=512)(has_dot)


@lru_cache(maxsize=512)
def _expanded(
    formula: Call,
    columns: tuple[str, ...] | None,
    accepted: Special,
    keeps_order: bool,
    *key: object,
) -> Terms:
    return expand(formula, columns, accepted, keeps_order)
