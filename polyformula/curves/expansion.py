"""A fit's variables as polynomials in plain powers, read off the recipe that computed them.

Sums, products, whole powers, `scale` and `poly` are multiplied out. Whatever else a formula
computes, such as log(x), stands as a *symbol*, as a column of the data does.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.recipe import Apply, Read, Refuse, Slot
from polyformula.errors import PolyformulaError, quietly
from polyformula.functions.bases.polynomials import Polynomial
from polyformula.functions.bases.scaling import Scaling
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Name, Node, is_binary
from polyformula.values.indexing import subscript
from polyformula.values.kinds import (
    Basis,
    Factor,
    Floats,
    Logical,
    Times,
    Value,
    matrix_of,
    numbers,
    take,
)

Monomial: TypeAlias = tuple[tuple[int, int], ...]  # (symbol, power) pairs, in order of symbol
PowerSum: TypeAlias = dict[Monomial, float]

MAX_PRODUCTS = 200_000
_UNCHANGED = ("(", "I", "offset", "as.numeric", "as.double", "as.vector", "as.matrix")


def product(first: PowerSum, second: PowerSum) -> PowerSum:
    if len(first) * len(second) > MAX_PRODUCTS:
        raise PolyformulaError("The formula has too many terms to multiply out.")
    result: PowerSum = defaultdict(float)
    for left, a in first.items():
        for right, b in second.items():
            result[monomial_product(left, right)] += a * b
    return dict(result)


def monomial_product(left: Monomial, right: Monomial) -> Monomial:
    if not (left and right):
        return left or right
    return tuple(sorted((Counter(dict(left)) + Counter(dict(right))).items()))


def combination(parts: Iterable[tuple[float, PowerSum]]) -> PowerSum:
    result: PowerSum = defaultdict(float)
    for factor, polynomial in parts:
        for monomial, coefficient in polynomial.items():
            result[monomial] += factor * coefficient
    return dict(result)


def degree_of(monomial: Monomial) -> int:
    return sum(power for _, power in monomial)


class PlainPowers:
    """Symbols are numbered as they are met."""

    def __init__(self, fit: LinearPredictor):
        self.fit = fit
        self.labels: list[str] = []
        self.nodes: list[Node] = []
        self.values: list[Floats] = []  # on the fit's rows
        self.splines: set[int] = set()
        self._evaluator = Evaluator(fit.specification.amended().scope)
        self._by_slot: dict[int, list[PowerSum] | None] = {}

    def columns(self, variable: int) -> list[PowerSum]:
        """Of a numeric variable of the frame, or of the offset argument that follows them."""
        frame, offset = self.fit.frame, self.fit.specification.settings.get("offset")
        slot = frame.slots[variable]
        if slot is None:
            given = (*frame.terms.variables, offset)[variable]
            if isinstance(given, Node):
                return self._symbols(given)
            return [self._symbol("offset", Name("offset"), given)]
        for each in frame.recipe.needed([slot]):
            if each not in self._by_slot:
                self._by_slot[each] = self._multiplied_out(frame.recipe.steps[each])
        return self._operand(Slot(slot))

    def term(self, variables: Iterable[int]) -> list[Monomial]:
        """The highest monomials of each column of a term. Factor k is the symbol -k - 1."""
        found: list[Monomial] = [()]
        for variable in variables:
            own: list[Monomial] = [((-variable - 1, 1),)]
            if not isinstance(self.fit.frame.values[variable], Factor | Logical):
                own = [each for column in self.columns(variable) for each in _highest(column)]
            found = [monomial_product(left, right) for left in found for right in own]
        return found

    def _operand(self, argument: Any) -> list[PowerSum]:
        if not isinstance(argument, Slot):
            return [{(): float(numbers(argument)[0])}]
        step = self.fit.frame.recipe.steps[argument]
        read = step if isinstance(step, Read) else None
        return self._by_slot[argument] or self._symbols(step.node, read)

    def _value(self, node: Node) -> Value:
        with quietly():
            return self._evaluator.vector(node).value

    def _symbols(self, node: Node, read: Read | None = None) -> list[PowerSum]:
        name, value = (read.name, read.fitted_on) if read else (None, self._value(node))
        label = deparse(Name(name) if name else node)
        if isinstance(node, Call) and is_binary(node) and not name:
            label = f"({label})"
        array = numbers(value)
        if isinstance(value, Basis):
            self.splines.add(len(self.labels))
        if array.size == len(array):
            return [self._symbol(label, node, array.ravel())]
        ends = getattr(value, "names", None) or range(1, array.shape[1] + 1)
        return [self._symbol(f"{label}{end}", node, x) for end, x in zip(ends, array.T)]

    def _symbol(self, label: str, node: Node, values: Any) -> PowerSum:
        if label not in self.labels:
            rows = self.fit.frame.positions
            self.labels.append(label)
            self.nodes.append(node)
            self.values.append(numbers(values if rows is None else take(values, rows)))
        return {((self.labels.index(label), 1),): 1.0}

    def _multiplied_out(self, step: Apply | Read | Refuse) -> list[PowerSum] | None:
        """None for a step that is a symbol."""
        if not isinstance(step, Apply):
            return None
        function, arguments = step.function, step.arguments
        if isinstance(function, Polynomial):
            return _poly_columns(function, [x for each in arguments for x in self._operand(each)])
        if isinstance(function, Scaling):
            return [
                combination([(1 / scale, column), (-centre / scale, {(): 1.0})])
                for column, centre, scale in zip(
                    self._operand(arguments[0]), function.center, function.scale
                )
            ]
        if function is subscript:
            return self._picked(*arguments)
        is_power = function == "^" and _is_count(arguments[1])
        is_ratio = function == "/" and not isinstance(arguments[1], Slot)
        is_polynomial = is_power or is_ratio or function in (*_UNCHANGED, "cbind", "+", "-", "*")
        if not (is_polynomial and all(map(self._is_number, arguments))):
            return None
        operands = [self._operand(argument) for argument in arguments]
        if function in (*_UNCHANGED, "cbind"):
            return [column for operand in operands for column in operand]
        zero: list[PowerSum] = [{}]
        left, right = [zero, *operands][-2:]  # -x is 0 - x
        return [
            _arithmetic(function, left[k % len(left)], right[k % len(right)])
            for k in range(max(len(left), len(right)))
        ]

    def _is_number(self, argument: object) -> bool:
        if isinstance(argument, Slot) and self._by_slot[argument] is None:
            step = self.fit.frame.recipe.steps[argument]
            argument = step.fitted_on if isinstance(step, Read) else self._value(step.node)
        return not isinstance(argument, Factor | Times)

    def _picked(self, whole: object, *indexes: object) -> list[PowerSum] | None:
        """For `poly(x, 3)[, 2]`."""
        if not isinstance(whole, Slot) or len(indexes) != 2 or indexes[0] is not ...:
            return None
        columns, value = self._operand(whole), self._value(self.fit.frame.recipe.steps[whole].node)
        names = getattr(getattr(value, "rule", value), "names", None)
        places = subscript(matrix_of(np.arange(float(len(columns)))[None], names), *indexes)
        return [columns[int(place)] for place in numbers(places).ravel()]


def _highest(polynomial: PowerSum) -> list[Monomial]:
    degree = max(map(degree_of, polynomial))
    return [monomial for monomial in polynomial if degree_of(monomial) == degree]


def _is_count(argument: object) -> bool:
    return isinstance(argument, np.ndarray) and len(argument) == 1 and argument[0] in range(101)


def _arithmetic(operator: object, left: PowerSum, right: PowerSum) -> PowerSum:
    if operator == "*":
        return product(left, right)
    if operator == "/":
        return combination([(1 / right[()], left)])
    if operator == "^":
        return reduce(product, [left] * int(right[()]), {(): 1.0})
    return combination([(1.0, left), (1.0 if operator == "+" else -1.0, right)])


def _poly_columns(rule: Polynomial, inputs: list[PowerSum]) -> list[PowerSum]:
    degree = max(map(max, rule.exponents))
    one: PowerSum = {(): 1.0}
    tables = []
    for place, x in enumerate(inputs):
        table: list[PowerSum] = [one]
        for _ in range(degree):
            table.append(product(table[-1], x))
        if rule.recurrences:
            rows = rule.recurrences[place].in_powers()[1:]
            table = [one, *(combination(zip(np.multiply(row, rule.unit), table)) for row in rows)]
        tables.append(table)
    return [
        reduce(product, [table[power] for table, power in zip(tables, powers)])
        for powers in rule.exponents
    ]
