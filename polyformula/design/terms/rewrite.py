"""Formulas made from other formulas, spelt as R spells them."""

from collections.abc import Sequence
from itertools import zip_longest

from polyformula.design.terms.algebra import DOT, Expansion
from polyformula.design.terms.terms import Terms, replace_dot, sides, split_parts
from polyformula.errors import warn
from polyformula.syntax.deparse import deparse, deparse_lines
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number, chain


def update_formula(old: Call, new: Call) -> Call:
    """R's `update.formula`: each dot in `new` is that side of `old`, and the result is simplified.

    Any dot in `old` must be written out already, as in `Terms.formula`.
    """
    old_response, old_right = sides(old)
    response, right = sides(new)
    if response is None:
        response = old_response
    elif old_response is not None:
        response = replace_dot(response, old_response)
    pairs = zip_longest(split_parts(old_right), split_parts(right))
    parts = [
        _updated_side(old_response, before or Number(1.0), response, change or DOT)
        for before, change in pairs
    ]
    return _formula(response, chain("|", parts))


def _updated_side(
    old_response: Node | None, old_right: Node, response: Node | None, right: Node
) -> Node:
    # What is done to the dot leaves its offsets alone, so offsets are checked in `new` by itself.
    Expansion(None, replace_dot(right, Name("old")), None)
    before = Expansion(old_response, old_right, None)
    after = Expansion(response, replace_dot(right, old_right), None, as_in_r=True)
    # Simplifying removes the evidence, so the fit that follows could not give these warnings.
    for caution in dict.fromkeys(x for x in after.cautions if x not in before.cautions):
        warn(caution.message)
    variables = [_as_labelled(variable) for variable in after.variables]
    terms = [[variables[index] for index in term] for term in after.terms]
    offsets = [variables[index] for index in after.offsets]
    return formula_from(None, terms, after.intercept, offsets).arguments[0]


def formula_from(
    response: Node | None,
    terms: Sequence[Sequence[Node]],
    intercept: bool,
    offsets: Sequence[Node] = (),
) -> Call:
    """The formula that has these terms, each given as its variables."""
    right = chain("+", [*(chain(":", term) for term in terms), *offsets] or [Number(1.0)])
    if not intercept:
        right = Call("-", (right, Number(1.0)))
    return _formula(response, right)


def _formula(response: Node | None, right: Node) -> Call:
    return Call("~", (right,) if response is None else (response, right))


def _as_labelled(variable: Node) -> Node:
    """R rebuilds the formula from its labels, so `poly(x, 2L)` loses the L."""
    if isinstance(variable, Call) and variable.function in ("|", "||"):
        return Call("(", (variable,))
    label = deparse(variable)
    return variable if deparse_lines(variable, 2 * len(label.encode())) == [label] else parse(label)


def with_terms(old: Terms, terms: Sequence[Sequence[Node]]) -> Call:
    """The formula that has these terms, and all else that the old one has."""
    others = [old.variables[k] for k in old.offsets] + [_as_labelled(x.call) for x in old.random]
    others += [Call("Error", old.strata.formula.arguments)] if old.strata else []
    right = formula_from(None, terms, old.intercept, others).arguments[0]
    return _formula(old.response, chain("|", [right, *split_parts(old.formula.arguments[-1])[1:]]))
