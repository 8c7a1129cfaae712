"""fixest's formulas, rewritten in the usual grammar."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.design.matrix.blueprint import Blueprint
from polyformula.design.terms.terms import Terms, split_parts
from polyformula.errors import PolyformulaError
from polyformula.models.additive.smoothers import named_arguments
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number, chain
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import Factor, Logical, Value


def in_parts(formula: Node) -> Call:
    """As `y ~ x | effects | endogenous | instruments`."""
    match formula:
        case Call("~", (Call("~", (response, right)), instruments)) if split_parts(right)[1:]:
            main, *effects, endogenous = split_parts(right)
            last = [_with_squares(endogenous), _with_squares(instruments)]
        case Call("~", (response, right)):
            (main, *effects), last = split_parts(right), []
        case _:
            raise PolyformulaError('A formula needs a response and a ~, as in "y ~ x | firm".')
    if len(effects) > 1:
        raise PolyformulaError("Write the formula as y ~ x | effects | endogenous ~ instruments.")
    effects = [_crossed(each) for each in effects] or [Number(0)] * bool(last)
    return Call("~", (response, chain("|", [_with_squares(main), *effects, *last])))


class Indicators(NamedTuple):
    """A term `i(f, x, ref)`: a column for each level of f but those of `ref`, times any x."""

    form: tuple[str, str]  # what stands before and after the level, in a column's name
    ref: list[str | None] | None


def _indicator_arguments(factor_var: Node, var: Any = None, ref: Any = None) -> None: ...


def with_indicators(terms: Terms, scope: Scope) -> tuple[Terms, dict[int, Indicators]]:
    """Terms in which each `i()` has a dummy for every level; and what was asked for, by term."""
    found = {}
    for place, node in enumerate(terms.variables):
        if not (isinstance(node, Call) and node.function == "i"):
            continue
        given = dict(named_arguments(_indicator_arguments, node))
        if [x for x in terms.terms if place in x] != [(place,)] or "factor_var" not in given:
            raise error_at(node, "i(f) or i(f, x) is a regressor, outside any interaction.")
        term, own, ref, end = terms.terms.index((place,)), [place], None, ""
        if "var" in given:  # times 1, which refuses a factor
            terms = terms.with_parts(Call("I", (Call("*", (given["var"], Number(1))),)))
            own, end = [place, *terms.parts[-1].terms[0]], f":{deparse(given['var'])}"
            terms = replace(terms, parts=terms.parts[:-1])
        if "ref" in given:
            ref = strings_of(Evaluator(scope).vector(given["ref"]).value)
        terms = replace(
            terms,
            variables=_put(terms.variables, place, Call("factor", (given["factor_var"],))),
            terms=_put(terms.terms, term, tuple(own)),
            uncovered=_put(terms.uncovered, term, (True,) * len(own)),
        )
        found[term] = Indicators((f"{deparse(given['factor_var'])}::", end), ref)
    return terms, found


def with_baseline(terms: Terms, values: list[Value], wanted: dict[int, Indicators]) -> Terms:
    """With no intercept, the first factor that is not an `i()` has all its dummies too."""
    own = {terms.terms[term][0] for term in wanted}
    is_factor = [isinstance(x, Factor | Logical) and k not in own for k, x in enumerate(values)]
    pairs = zip(terms.uncovered, terms.full_coding(is_factor))
    return replace(terms, uncovered=tuple(tuple(map(max, *pair)) for pair in pairs))


def indicator_names(blueprint: Blueprint, wanted: dict[int, Indicators]) -> list[str]:
    """The names of the columns; blank for one that is a reference."""
    names, terms = np.array(blueprint.names, object), blueprint.terms
    for term, ((start, end), ref) in wanted.items():
        levels = blueprint.factor_codings()[terms.column_names[terms.terms[term][0]]].levels
        has_baseline = not end and (terms.intercept or term != min(wanted))
        ref = list(levels[:has_baseline]) if ref is None else ref
        for level in {*ref} - {*levels}:
            raise PolyformulaError(f"In {terms.labels[term]}, {level} is no level of the factor.")
        own = ["" if level in ref else start + level + end for level in levels]
        names[blueprint.layout.assign == term + 1] = own
    return names.tolist()


def _put(items: tuple[Any, ...], place: int, item: object) -> tuple[Any, ...]:
    return (*items[:place], item, *items[place + 1 :])


def effects_in(terms: Terms) -> dict[str, list[int]]:
    """Each one's variables, in the order written, which says what "cluster" means."""
    parts = split_parts(terms.formula.arguments[1])
    written = _by_name(parts[1]) if parts[1:] and not isinstance(parts[1], Number) else {}
    return {k: list(map(terms.variables.index, _operands(x, ":"))) for k, x in written.items()}


def clusters_in(choice: str) -> dict[str, Node]:
    match parse(choice):
        case Call("~", (right,) | (Name("cluster"), right)):
            return _by_name(_crossed(right))
    raise PolyformulaError(f'`vcov` takes a formula of clusters, such as "~ firm", not {choice!r}.')


def _by_name(terms: Node) -> dict[str, Node]:
    return {deparse(x).replace(":", "^"): x for x in _operands(terms, "+")}


def _with_squares(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    if node.function == "^" and tuple(map(type, node.arguments)) == (Name, Number):
        return Call("I", (node,))
    return replace(node, arguments=tuple(map(_with_squares, node.arguments)))


def _crossed(node: Node) -> Node:
    if isinstance(node, Call) and node.function in ("[", "[[", "*", "/", "-", "("):
        raise PolyformulaError("Effects and clusters are joined by + or ^. For slopes, use g:x.")
    if isinstance(node, Call) and node.function in ("+", "^"):
        return Call(node.function.replace("^", ":"), tuple(map(_crossed, node.arguments)))
    return node


def _operands(node: Node, operator: str) -> list[Node]:
    if not (isinstance(node, Call) and node.function == operator):
        return [node]
    return [x for each in node.arguments for x in _operands(each, operator)]
