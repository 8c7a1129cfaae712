"""The variables of a nonlinear formula, where `*` and `^` are arithmetic and some names unknown."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from polyformula.calls.registry import required_function
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.recipe import call_at
from polyformula.design.evaluation.scope import NOT_FOUND, RESERVED, Scope
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import expand
from polyformula.errors import PolyformulaError, warn
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.nonlinear.curve import Curve, compile_curve
from polyformula.models.nonlinear.gauss_newton import Control
from polyformula.models.nonlinear.parameters import Parameters, read_parameters
from polyformula.models.nonlinear.self_starting import CURVES, first_guess
from polyformula.models.specification import Specification
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Name, Node, Number, chain, unchain, variable_names
from polyformula.syntax.underline import error_at
from polyformula.values.indexing import length_of
from polyformula.values.kinds import Value, computed, is_matrix, numbers


def read_model(
    specification: Specification, control: Control
) -> tuple[Parameters, ModelFrame, Curve]:
    """As in R, rows are chosen first, and the right side is then computed on those alone."""
    formula, scope = specification.formula, specification.scope
    left, right = formula.arguments
    found: dict[Node, Name] = {}
    right = _with_plain_names(right, scope, found)
    settings = specification.settings
    own = [] if "start" in settings else _self_starting(right, scope)
    unknown = own[1:] or [x for x in found if _is_unknown(x, scope)]
    guesses = {node.name: 1.0 for node in unknown if isinstance(node, Name)}
    parameters = read_parameters({"start": guesses} | (settings if "start" in settings else {}))
    for name in parameters.places:
        if name in variable_names(left):
            raise error_at(left, f"The response cannot depend on the parameter {name}.")
        if Name(name) not in found:
            raise PolyformulaError(f"`start` names '{name}', which is not in the formula.")
        if scope.data is not None and name in scope.data.names:
            warn(f"{name} is in `start`, so it is a parameter, and the column {name} is not used.")

    evaluator = Evaluator(scope)
    values = {
        node: _value_of(node, evaluator)
        for node in found
        if getattr(node, "name", None) not in parameters.places
    }
    if isinstance(left, Number):  # the right side is the residual
        size = max(map(length_of, values.values()), default=1)
        left = Call("rep", (left, Number(size)))
    count = len(evaluator.vector(left).value)
    by_row = [node for node, x in values.items() if isinstance(node, Call) or _has(x, count)]
    listed = chain("+", [node for node in by_row if node != left] or [Number(1)])
    frame = specification.frame(expand(Call("~", (left, listed)), None))

    values |= {node: x for node, x in zip(frame.terms.variables, frame.values) if node in values}
    chosen = Scope(None, None, scope)
    chosen.captured |= {found[node].name: value for node, value in values.items()}
    evaluator = Evaluator(chosen)
    for node in by_row:  # read first, so that no constant vector is taken for a column
        evaluator.evaluate(found[node])
    if own and isinstance(right, Call):
        x = numbers(computed(evaluator.vector(own[0]).value)).ravel()
        y, is_traced = numeric_response(frame), bool(settings.get("trace"))
        guess = call_at(right, first_guess, right.function, x, y, control, is_traced)
        guesses = dict(zip(guesses, guess))
    parameters = read_parameters({"start": guesses} | settings)
    if settings.get("algorithm") == "plinear":
        right, parameters = _with_coefficients(right, parameters, evaluator)
    return parameters, frame, compile_curve(right, parameters.places, parameters.start, evaluator)


def _with_coefficients(
    columns: Node, parameters: Parameters, evaluator: Evaluator
) -> tuple[Node, Parameters]:
    """For "plinear", whose right side gives columns: their combination, and all the parameters."""
    start = {name: parameters.start[places] for name, places in parameters.places.items()}
    scope = Scope(None, None, evaluator.scope)
    scope.captured |= evaluator.scope.captured | start
    value = computed(Evaluator(scope).vector(columns).value)
    labels = (value.names or [""] * value.shape[1]) if is_matrix(value) else [""]
    names = [f".lin.{x}" if x else f".lin{k + 1}" for k, x in enumerate(labels)]
    whole = read_parameters({"start": start | {".lin": np.ones(len(names))}})
    combined = Call("%*%" if is_matrix(value) else "*", (columns, Name(".lin")), span=columns.span)
    return combined, replace(whole, linear=(".lin",) if names == [".lin1"] else tuple(names))


def _has(value: Value | None, count: int) -> bool:
    return hasattr(value, "__len__") and len(computed(value)) == count


def _self_starting(right: Node, scope: Scope) -> list[Node]:
    """The input and the parameters of a self-starting curve, in its own order; or nothing."""
    if (
        not isinstance(right, Call)
        or right.function not in CURVES
        or scope.function(right.function)
    ):
        return []
    function = required_function(right.function)
    binding = call_at(right, function.bind, right.keywords or (None,) * len(right.arguments))
    given = {each.name: node for each, node in zip(binding.parameters, right.arguments)}
    own = [given[name] for name in function.signature.parameters]
    if len({node for node in own[1:] if isinstance(node, Name)}) < len(own) - 1:
        raise error_at(right, "Without `start`, each parameter must be a name of its own.")
    return own


def _is_unknown(node: Node, scope: Scope) -> TypeGuard[Name]:
    if not isinstance(node, Name) or scope.column(node.name) is not None:
        return False
    return scope.variable(node.name) is NOT_FOUND


def _value_of(node: Node, evaluator: Evaluator) -> Value | None:
    if _is_unknown(node, evaluator.scope):
        problem = evaluator.scope.unknown(node.name)
        raise error_at(node, f"{problem} If it is a parameter, put it in `start`.")
    return evaluator.evaluate(node).value


def _with_plain_names(node: Node, scope: Scope, found: dict[Node, Name]) -> Node:
    """The expression with `d$x` as `x`. Notes each variable, and captures offered functions."""
    if isinstance(node, Name):
        return node if node.name in RESERVED else _noted(node, node, found)
    if not isinstance(node, Call):
        return node
    if node.function == "$":
        member = deparse(node.arguments[1]).strip('`"')
        return _noted(node, Name(member, span=node.span), found)
    first, links = unchain(node)
    if links:
        result = _with_plain_names(first, scope, found)
        for link in links:
            operand = _with_plain_names(link.arguments[1], scope, found)
            result = Call(link.function, (result, operand), span=link.span)
        return result
    scope.function(node.function)
    arguments = tuple(_with_plain_names(each, scope, found) for each in node.arguments)
    return Call(node.function, arguments, node.keywords, node.package, span=node.span)


def _noted(node: Node, name: Name, found: dict[Node, Name]) -> Name:
    if node not in found and name in found.values():
        raise error_at(node, f"The formula has two variables named '{name.name}'. Rename one.")
    return found.setdefault(node, name)
