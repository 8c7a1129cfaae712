"""Formulas made from text."""

from dataclasses import replace
from typing import Any, cast

from polyformula.calls.arguments import Strings
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.evaluation.scope import Home
from polyformula.design.terms.terms import Terms, expand, sides
from polyformula.reports.source import Source
from polyformula.syntax.deparse import deparse_lines
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, variable_names
from polyformula.text.strings import quoted
from polyformula.values.coercion import text_of
from polyformula.values.columns import required_columns
from polyformula.values.kinds import Value


@r_function("as.formula", package="stats")
def as_formula(object: str) -> Source:
    """Text as a formula: a string that prints as R prints it.

    As in R, a model looks for its variables first where the formula was made.
    """
    sides(node := parse(object))
    formula = Source.of(node)
    formula.home = getattr(object, "home", None) or Home.of(Caller(), variable_names(node))
    return formula


@r_function("reformulate", package="stats")
def reformulate(termlabels: Strings, response: str | None = None, intercept: bool = True) -> Source:
    """The formula with these terms."""
    terms = " + ".join(map(str, termlabels)) or "1"
    return as_formula(f"{response or ''} ~ {terms}{'' if intercept else ' - 1'}")


@r_function("terms", package="stats")
def terms(x: Any, *, data: Any = None, keep_order: bool = False) -> Terms:
    """The terms of a fit or a formula. `attr(terms(fit), "term.labels")` names them.

    A model takes those of a formula in its place, and with `keep_order` fits them as written.
    """
    if not isinstance(x, str):
        return x.terms
    columns = None if data is None else required_columns(data, "data").names
    found = expand(cast(Call, parse(x)), columns, keeps_order=keep_order)
    source = Source.of(found.formula)
    source.home, source.keeps_order = getattr(x, "home", None), keep_order
    return replace(found, source=source)


@r_function("all.vars")
def all_vars(expr: str) -> Value:
    """The names of the variables in a formula."""
    return text_of(variable_names(parse(expr)))


@r_function("deparse")
def deparse_(expr: str) -> Value:
    """A formula as lines of text."""
    return text_of(deparse_lines(expr.node) if isinstance(expr, Source) else [quoted(expr)])
