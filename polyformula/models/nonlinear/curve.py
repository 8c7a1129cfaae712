"""The right side of a nonlinear formula, as a function of its parameters, with its gradient.

The parts that hold no parameter are evaluated once, and replayed for new data. The rest is a list
of steps through which derivatives are carried forwards: by rule for arithmetic and the commonest
functions, and by central differences across that one step for any other function.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from polyformula.base.tables import Table
from polyformula.base.values import Floats, computed, numbers, take
from polyformula.formula.evaluate import Evaluator, Result
from polyformula.formula.recipe import Recipe, call_at
from polyformula.formula.scope import Scope
from polyformula.syntax.tree import Call, Name, Node, unchain

_DIFFERENCE = 6e-6  # the cube root of the rounding unit, which balances the two errors

# A function, and its derivative by each argument, given its value v and the arguments; None for 1.
_RULES: dict[tuple[str, int], tuple[Any, ...]] = {
    ("(", 1): (np.positive, None),
    ("I", 1): (np.positive, None),
    ("-", 1): (np.negative, lambda v, a: -1.0),
    ("+", 2): (np.add, None, None),
    ("-", 2): (np.subtract, None, lambda v, a, b: -1.0),
    ("*", 2): (np.multiply, lambda v, a, b: b, lambda v, a, b: a),
    ("/", 2): (np.divide, lambda v, a, b: 1 / b, lambda v, a, b: -v / b),
    ("^", 2): (np.power, lambda v, a, b: b * a ** (b - 1), lambda v, a, b: v * np.log(a)),
    ("exp", 1): (np.exp, lambda v, a: v),
    ("log", 1): (np.log, lambda v, a: 1 / a),
    ("sqrt", 1): (np.sqrt, lambda v, a: 0.5 / v),
    ("sin", 1): (np.sin, lambda v, a: np.cos(a)),
    ("cos", 1): (np.cos, lambda v, a: -np.sin(a)),
}


class _Step(NamedTuple):
    node: Call  # with each argument named by its number
    arguments: list[int]  # places among the parameters, the inputs and the earlier steps
    has_rule: bool


@dataclass(eq=False)
class Curve:
    places: list[range]  # of each named parameter in the vector of all
    inputs: list[Result]  # the parts with no parameter, on the fit's rows
    steps: list[_Step]
    recipe: Recipe
    scope: Scope  # for the functions that `env` offered

    def inputs_for(self, table: Table) -> tuple[list[Any], int]:
        """The inputs on new rows, and the number of those."""
        slots = [each.slot for each in self.inputs if each.slot is not None]
        values, count = self.recipe.replay(slots, table)
        new = dict(zip(slots, map(computed, values)))
        return [each.value if each.slot is None else new[each.slot] for each in self.inputs], count

    def works_by_row(self, parameters: Floats, fitted: Floats) -> bool:
        """Whether two rows alone get their `fitted` values, which `mean(x^b)` would prevent."""
        if all(step.has_rule for step in self.steps):
            return True
        rows = np.array([len(fitted) // 3, 0])
        inputs = [x if slot is None else take(x, rows) for x, slot in self.inputs]
        return np.allclose(
            self.values(parameters, inputs), fitted[rows], 1e-9, 1e-12 * fitted.std()
        )

    def values(self, parameters: Floats, inputs: list[Any]) -> Floats:
        """One value a row, or one for all rows."""
        return _floats(self._trace(parameters, inputs)[-1]).ravel()

    def gradient(self, parameters: Floats, inputs: list[Any], count: int) -> Floats:
        """The derivatives, parameters by rows."""
        values = self._trace(parameters, inputs)
        slopes = list(self._first_slopes)
        for step, value in zip(self.steps, values[len(slopes) :]):
            arguments = [values[k] for k in step.arguments]
            theirs = [slopes[k] for k in step.arguments]
            if step.has_rule:
                slopes.append(_by_rule(step.node, value, arguments, theirs))
            elif isinstance(value, np.ndarray):
                slopes.append(
                    self._by_differences(step.node, arguments, theirs, _shifts(parameters))
                )
            else:  # a comparison, which is flat wherever it has a slope
                slopes.append({})
        gradient = np.zeros((len(parameters), count))
        for place, slope in slopes[-1].items():
            gradient[place] = slope
        if math.isfinite(gradient.sum()):
            return gradient
        # The rules meet 0 * Inf where the curve is smooth, as in x^b at x = 0.
        for slope, shift in zip(gradient, np.diag(_shifts(parameters))):
            if not np.isfinite(slope).all():
                up, down = (self.values(parameters + move, inputs) for move in (shift, -shift))
                slope[:] = np.where(np.isfinite(slope), slope, (up - down) / (2 * shift.sum()))
        return gradient

    @cached_property
    def _first_slopes(self) -> list[dict[int, Any]]:
        """Of the parameters and the inputs, by each parameter that moves them."""
        return [dict(zip(own, np.eye(len(own)))) for own in self.places] + [{}] * len(self.inputs)

    def _trace(self, parameters: Floats, inputs: list[Any]) -> list[Any]:
        values = [parameters[own.start : own.stop] for own in self.places] + inputs
        for node, places, has_rule in self.steps:
            arguments = [values[k] for k in places]
            if has_rule:
                values.append(_RULES[node.function, len(places)][0](*map(_floats, arguments)))
            else:
                values.append(self.evaluate(node, arguments))
        return values

    def evaluate(self, node: Call, arguments: Iterable[Any]) -> Any:
        scope = Scope(None, None, self.scope)
        scope.captured |= {str(k): value for k, value in enumerate(arguments)}
        return computed(Evaluator(scope).vector(node).value)

    def _by_differences(
        self, node: Call, arguments: Any, slopes: Any, sizes: Floats
    ) -> dict[int, Floats]:
        def moved(place: int, shift: float) -> Floats:
            shifted = [x + shift * d[place] if place in d else x for x, d in zip(arguments, slopes)]
            return _floats(self.evaluate(node, shifted))

        return {
            place: (moved(place, sizes[place]) - moved(place, -sizes[place])) / (2 * sizes[place])
            for place in set().union(*slopes)
        }


def compile_curve(
    right: Node, places: dict[str, range], start: Floats, evaluator: Evaluator
) -> Curve:
    """Split an expression into inputs and steps, and try each step at the starting values."""
    constants: dict[Node, None] = {}
    calls: dict[Call, None] = {}

    def varies(node: Node) -> bool:
        first, links = unchain(node)
        if isinstance(first, Call):
            note(first, [varies(argument) for argument in first.arguments])
        found = first in calls or (isinstance(first, Name) and first.name in places)
        for link in links:
            found = note(link, [found, varies(link.arguments[1])])
        return found

    def note(call: Call, flags: list[bool]) -> bool:
        if any(flags):
            calls[call] = None
            constants.update({each: None for each, flag in zip(call.arguments, flags) if not flag})
        return any(flags)

    varies(Call("(", (right,), span=right.span))
    results = [evaluator.evaluate(node) for node in constants]
    inputs = [Result(computed(evaluator.converter.pending(x)), slot) for x, slot in results]
    curve = Curve(list(places.values()), inputs, [], evaluator.recipe, evaluator.scope)
    order = {node: k for k, node in enumerate([*map(Name, places), *constants, *calls])}
    values = [start[own] for own in places.values()] + [each.value for each in inputs]
    for call in calls:
        names = tuple(Name(str(k), span=each.span) for k, each in enumerate(call.arguments))
        node = Call(call.function, names, call.keywords, call.package, span=call.span)
        arguments = [order[each] for each in call.arguments]
        given = [values[k] for k in arguments]
        has_rule = (
            (call.function, len(names)) in _RULES
            and not (call.keywords or evaluator.scope.function(call.function))
            and all(isinstance(x, np.ndarray) for x in given)
            and len({len(x) for x in given} - {1}) <= 1
        )
        curve.steps.append(_Step(node, arguments, has_rule))
        rule = _RULES[call.function, len(names)][0] if has_rule else None
        values.append(call_at(node, rule, given, {}) if rule else curve.evaluate(node, given))
    return curve


def magnitudes(parameters: Floats) -> Floats:
    """The scale of each parameter: its size or, at zero, 1."""
    return np.abs(parameters) + (parameters == 0)


def _shifts(parameters: Floats) -> Floats:
    return _DIFFERENCE * magnitudes(parameters)


def _by_rule(node: Call, value: Floats, arguments: Any, slopes: Any) -> dict[int, Floats]:
    result: dict[int, Floats] = {}
    for rule, theirs in zip(_RULES[node.function, len(arguments)][1:], slopes):
        if theirs:
            partial = rule and rule(value, *map(_floats, arguments))
            for place, slope in theirs.items():
                part = partial * slope if rule else slope
                result[place] = result[place] + part if place in result else part
    return result


def _floats(value: Any) -> Floats:
    return value if type(value) is np.ndarray else numbers(value)
