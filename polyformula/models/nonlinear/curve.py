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
from scipy import special

from polyformula.design.evaluation.evaluate import Evaluator, Result
from polyformula.design.evaluation.recipe import Recipe, call_at
from polyformula.design.evaluation.scope import Scope
from polyformula.syntax.tree import Call, Name, Node, unchain
from polyformula.values.coercion import as_vector
from polyformula.values.columns import Columns
from polyformula.values.kinds import Array, Floats, computed, matrix_of, numbers, take

_DIFFERENCE = 6e-6  # the cube root of the rounding unit, which balances the two errors


def exp(x: Floats) -> Floats:
    """The C library's, as R's is. NumPy's own may differ in the last bit, which `nls` shows."""
    return np.exp(x) if np.iscomplexobj(x) else special.inv_boxcox(x, 0)


def _power(x: Floats, power: Floats) -> Floats:
    return x * x if len(power) == 1 and power[0] == 2 else np.float_power(x, power)


# A function, and its derivative by each argument, given its value v and the arguments; None for 1.
RULES: dict[tuple[str, int], tuple[Any, ...]] = {
    ("(", 1): (np.positive, None),
    ("I", 1): (np.positive, None),
    ("-", 1): (np.negative, lambda v, a: -1.0),
    ("+", 2): (np.add, None, None),
    ("-", 2): (np.subtract, None, lambda v, a, b: -1.0),
    ("*", 2): (np.multiply, lambda v, a, b: b, lambda v, a, b: a),
    ("/", 2): (np.divide, lambda v, a, b: 1 / b, lambda v, a, b: -v / b),
    ("^", 2): (_power, lambda v, a, b: b * a ** (b - 1), lambda v, a, b: v * np.log(a)),
    ("exp", 1): (exp, lambda v, a: v),
    ("log", 1): (lambda a: special.xlogy(1, a), lambda v, a: 1 / a),
    ("sqrt", 1): (np.sqrt, lambda v, a: 0.5 / v),
    ("sin", 1): (np.sin, lambda v, a: np.cos(a)),
    ("cos", 1): (np.cos, lambda v, a: -np.sin(a)),
}


class _Step(NamedTuple):
    node: Call  # with each argument named by its number
    arguments: list[int]  # places among the parameters, the inputs and the earlier steps
    rule: tuple[str, int] | None  # its key in the table, if it has one
    gives_numbers: bool  # unlike a comparison, which is flat wherever it has a slope


@dataclass(eq=False)
class Curve:
    places: list[range]  # of each named parameter in the vector of all
    inputs: list[Result]  # the parts with no parameter, on the fit's rows
    steps: list[_Step]
    recipe: Recipe
    scope: Scope  # for the functions that `env` offered

    def inputs_for(self, table: Columns) -> tuple[list[Any], int]:
        """The inputs on new rows, and the number of those."""
        slots = [each.slot for each in self.inputs if each.slot is not None]
        values, count = self.recipe.replay(slots, table)
        new = dict(zip(slots, map(computed, values)))
        return [
            old if slot is None else numbers(new[slot]) if _is_numbers(old) else new[slot]
            for old, slot in self.inputs
        ], count

    def works_by_row(self, parameters: Floats, fitted: Floats) -> bool:
        """Whether two rows alone get their `fitted` values, which `mean(x^b)` would prevent."""
        if all(step.rule for step in self.steps):
            return True
        rows = np.array([len(fitted) // 3, 0])
        inputs = [x if slot is None else take(x, rows) for x, slot in self.inputs]
        return np.allclose(
            self.values(parameters, inputs), fitted[rows], 1e-9, 1e-12 * fitted.std()
        )

    def values(self, parameters: Floats, inputs: list[Any]) -> Floats:
        """One value a row, or one for all rows."""
        return self.trace(parameters, inputs)[-1]

    def gradient(self, trace: list[Any], count: int, undefined: float = math.nan) -> Floats:
        """The derivatives at the point of a `trace`, parameters by rows, or else `undefined`."""
        slopes = list(self._first_slopes)
        for step in self.steps:
            if step.rule:
                slopes.append(_by_rule(RULES[step.rule], step.arguments, trace, slopes))
            elif step.gives_numbers:
                slopes.append(self._by_differences(step, trace, slopes))
            else:
                slopes.append({})
        gradient = np.zeros((self.places[-1].stop, count))
        for place, slope in slopes[-1].items():
            gradient[place] = np.ravel(slope)
        if math.isfinite(gradient.sum()):
            return gradient
        # The rules meet 0 * Inf where the curve is smooth, as in x^b at x = 0.
        parameters, inputs = self._parameters(trace), trace[len(self.places) :][: len(self.inputs)]
        for slope, shift in zip(gradient, np.diag(_shifts(parameters))):
            if not np.isfinite(slope).all():
                up, down = (self.values(parameters + move, inputs) for move in (shift, -shift))
                slope[:] = np.where(np.isfinite(slope), slope, (up - down) / (2 * shift.sum()))
        gradient[~np.isfinite(gradient)] = undefined
        return gradient

    @cached_property
    def _first_slopes(self) -> list[dict[int, Any]]:
        """Of the parameters and the inputs, by each parameter that moves them."""
        slopes = [dict(zip(own, np.eye(len(own)))) for own in self.places]
        return slopes + [{}] * len(self.inputs)

    def trace(self, parameters: Floats, inputs: list[Any]) -> list[Any]:
        """The parameters, the inputs, the value of each step, and last the curve's `values`."""
        trace = [parameters[own.start : own.stop] for own in self.places] + inputs
        for node, places, rule, gives_numbers in self.steps:
            arguments = map(trace.__getitem__, places)
            if rule:
                trace.append(RULES[rule][0](*arguments))
            else:
                value = self.evaluate(node, arguments)
                trace.append(numbers(value) if gives_numbers else value)
        trace.append(numbers(trace[-1]).ravel())
        return trace

    def _parameters(self, trace: list[Any]) -> Floats:
        return np.hstack(trace[: len(self.places)])

    def evaluate(self, node: Call, arguments: Iterable[Any]) -> Any:
        scope = Scope(None, None, self.scope)
        for k, value in enumerate(arguments):
            scope.captured[str(k)] = (
                matrix_of(value) if _is_numbers(value) and value.ndim == 2 else value
            )
        return computed(Evaluator(scope).vector(node).value)

    def _by_differences(self, step: _Step, trace: list[Any], known: Any) -> dict[int, Floats]:
        arguments, slopes = ([each[k] for k in step.arguments] for each in (trace, known))
        sizes = _shifts(self._parameters(trace))

        def moved(place: int, shift: float) -> Floats:
            shifted = [x + shift * d[place] if place in d else x for x, d in zip(arguments, slopes)]
            return numbers(self.evaluate(step.node, shifted))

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
        given, key = [values[k] for k in arguments], (call.function, len(names))
        has_rule = (
            key in RULES
            and not (call.keywords or evaluator.scope.function(call.function))
            and all(map(_is_numbers, given))
            and len({len(x) for x in given} - {1}) <= 1
        )
        rule = RULES[key][0] if has_rule else None
        values.append(call_at(node, rule, *given) if rule else curve.evaluate(node, given))
        is_smooth = isinstance(values[-1], np.ndarray | Array) and _is_numbers(
            as_vector(values[-1])
        )
        curve.steps.append(_Step(node, arguments, key if has_rule else None, is_smooth))
    return curve


def magnitudes(parameters: Floats) -> Floats:
    """The scale of each parameter: its size or, at zero, 1."""
    return np.abs(parameters) + (parameters == 0)


def _shifts(parameters: Floats) -> Floats:
    return _DIFFERENCE * magnitudes(parameters)


def _by_rule(rules: Any, places: list[int], trace: list[Any], slopes: Any) -> dict[int, Floats]:
    result: dict[int, Floats] = {}
    value, operands = trace[len(slopes)], [*map(trace.__getitem__, places)]
    for rule, argument in zip(rules[1:], places):
        if theirs := slopes[argument]:
            partial = rule and rule(value, *operands)
            for place, slope in theirs.items():
                slope = partial * slope if rule else slope
                result[place] = result[place] + slope if place in result else slope
    return result


def _is_numbers(value: object) -> bool:
    return isinstance(value, np.ndarray)
