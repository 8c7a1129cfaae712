"""A formula with one of its variables raised to a polynomial."""

import numpy as np

from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError
from polyformula.models.protocols.factorised import Factorised
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number, variable_names
from polyformula.syntax.underline import error_at
from polyformula.values.kinds import Basis, Factor, Integers, Logical, Powers, numbers

_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%", "(")


def variable_to_raise(frame: ModelFrame, wanted: str | None) -> int:
    """The place among the frame's variables of the one named, or of the first numeric predictor."""
    terms = frame.terms
    numeric = [
        place
        for place in sorted({place for term in terms.terms for place in term})
        if not isinstance(frame.values[place], Factor | Logical)
    ]
    if not numeric:
        raise error_at(terms.formula, "The formula has no numeric predictor to raise to a power.")
    place = numeric[0] if wanted is None else _named(terms, numeric, wanted)
    names = _columns_in(terms.variables[place])
    for other in numeric:
        node, value = terms.variables[other], frame.values[other]
        is_curve = isinstance(value, Powers | Basis) or numbers(value).size != len(value)
        if is_curve and (other == place or names & _columns_in(node)):
            raise error_at(
                node,
                'Write the straight-line model, as in "y ~ x + z": select_degree() adds the '
                "powers. To raise another predictor, name it with `variable=`.",
            )
    return place


def raised_formula(terms: Terms, place: int, degree: int) -> Call:
    if degree == 1:
        return terms.formula
    variable = terms.variables[place]
    raised = Call("poly", (variable, Number(float(degree)), Name("TRUE")), (None, None, "raw"))
    *left, right = terms.formula.arguments
    return Call("~", (*left, _replaced(right, variable, raised)))


def column_powers(fit: Factorised, place: int) -> Integers:
    """Each column's power of the raised variable."""
    layout = fit.blueprint.layout
    powers = np.zeros(layout.width, np.intp)
    for term in layout.terms:
        is_raised = [part.variable == place for part in term.parts]
        if any(is_raised):
            for power, columns in enumerate(term.positions(is_raised), 1):
                powers[columns] = power
    return powers


def _named(terms: Terms, numeric: list[int], wanted: str) -> int:
    """By its label or, as "x" finds log(x), by the column that it is made of."""
    if isinstance(wanted, str):
        inside = [k for k in numeric if wanted in _columns_in(terms.variables[k])]
        node = Name(wanted) if inside else parse(wanted)
        for place in [k for k in numeric if terms.variables[k] == node] or inside:
            return place
    listed = ", ".join(deparse(terms.variables[k]) for k in numeric)
    raise PolyformulaError(f"`variable` must be a numeric predictor ({listed}), not {wanted!r}.")


def _columns_in(node: Node) -> set[str]:
    while isinstance(node, Call) and node.function == "$":
        node = node.arguments[1]
    return set(variable_names(node))


def _replaced(node: Node, old: Node, new: Node) -> Node:
    """`new` for `old` wherever that is a variable of the formula, and not part of one."""
    spine = []  # a loop, since a long sum is deeper than Python can recurse
    while isinstance(node, Call) and node.function in _OPERATORS:
        spine.append(node)
        node = node.arguments[0]
    node = new if node == old else node
    for call in reversed(spine):
        node = Call(call.function, (node, *[_replaced(x, old, new) for x in call.arguments[1:]]))
    return node
