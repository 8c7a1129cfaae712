"""What the user asked to fit: enough to print the call, and to fit again with changes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.design.evaluation.scope import Scope, outside_variables
from polyformula.design.frame import ModelFrame, build_frame
from polyformula.design.terms.terms import Terms, expand, has_dot, sides
from polyformula.errors import PolyformulaError
from polyformula.functions.missing import action_name
from polyformula.options import current
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse, deparse_lines
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node
from polyformula.values.columns import checked_labels, required_columns
from polyformula.values.convert import from_python

_BY_ROW = ("subset", "weights", "offset")


class Source(Report, str):
    """R source, such as a formula or a call: a string that prints as R prints the expression."""

    @staticmethod
    def of(node: Node) -> "Source":
        source = Source(deparse(node))
        source.node = node
        return source

    node: Node

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return wrapped(self.node) + "\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"source": [self[:]]})


@dataclass(slots=True, eq=False)
class Specification:
    function: str
    formula: Call
    scope: Scope
    settings: dict[str, Any]  # the other arguments that were given, by their Python names
    spelling: dict[str, Node]  # how each argument was written, in the order of the call

    @property
    def call(self) -> Call:
        names = tuple(name.replace("_", ".") for name in self.spelling)
        return Call(self.function, tuple(self.spelling.values()), names)

    def terms(self) -> Terms:
        table = self.scope.data
        return _terms(self.formula, table.names if table and _has_dot(self.formula) else None)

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
        env: Any = None,
    ) -> "Specification":
        """A copy with a new formula, or new arguments as `specify` takes them; None removes one."""
        outside = None if caller is None else outside_variables(env, caller)
        copy = replace(
            self,
            formula=formula or self.formula,
            scope=Scope(self.scope.data, outside, self.scope),
            settings=dict(self.settings),
            spelling={**self.spelling, "formula": formula} if formula else dict(self.spelling),
        )
        for name, (value, position) in (arguments or {}).items():
            if value is not None and caller is not None:
                copy._take(caller, name, value, position)
            else:
                copy.settings.pop(name, None)
                copy.spelling.pop(name, None)
        return copy

    def _take(self, caller: Caller, name: str, value: Any, position: int | None) -> None:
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
            checked_labels(value, name, self.scope.labels)
            self.settings[name] = from_python(value, name)
        self.spelling[name] = spelling or caller.spell(value, position, name, name)


def specify(
    function: str,
    caller: Caller,
    formula: Any,
    arguments: Mapping[str, tuple[Any, int | None]],
    env: Any = None,
) -> Specification:
    """Read a call. `arguments` has each value, or None, and its position, in R's order."""
    node = parse_formula(formula)
    variable = caller.variable_name(formula, 0, "formula")  # R shows a variable by its name
    specification = Specification(
        function,
        node,
        Scope(None, outside_variables(env, caller)),
        {},
        {"formula": Name(variable) if variable else node},
    )
    for name, (value, position) in arguments.items():
        if value is not None:
            specification._take(caller, name, value, position)
    return specification


def parse_formula(text: Any) -> Call:
    if not isinstance(text, str):
        raise PolyformulaError(
            f'A formula is a string, such as "y ~ x", not {type(text).__name__}.'
        )
    node = parse(text)
    sides(node)
    return node  # type: ignore[return-value]


def wrapped(node: Node) -> str:
    """An expression over as many lines as R gives it."""
    return "\n".join(deparse_lines(node))


_has_dot = lru_cache(maxsize=512)(has_dot)


def _terms(formula: Call, columns: tuple[str, ...] | None) -> Terms:
    # Equal trees may have been typed differently, and errors must underline the user's own text.
    # Labels spell numbers by `scipen`.
    return _expanded(formula, columns, formula.span, current().scipen)


@lru_cache(maxsize=512)
def _expanded(formula: Call, columns: tuple[str, ...] | None, *key: object) -> Terms:
    return expand(formula, columns)
