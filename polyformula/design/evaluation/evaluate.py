"""Evaluate R expressions on whole columns, without `eval`, and note the recipe on the way."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from polyformula.calls.function import FUNCTIONS, Learned, Reach, RFunction
from polyformula.calls.registry import required_function
from polyformula.design.evaluation.offered import Offered
from polyformula.design.evaluation.recipe import (
    Apply,
    Converter,
    Read,
    Recipe,
    Refuse,
    Slot,
    call_at,
    compute_at,
)
from polyformula.design.evaluation.scope import NOT_FOUND, RESERVED, Scope
from polyformula.design.evaluation.variants import formula_function
from polyformula.errors import PolyformulaError, strictly, suggestion
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, is_binary, unchain
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import same_values
from polyformula.values.columns import Columns
from polyformula.values.from_python import from_python
from polyformula.values.indexing import member, positions_within, subscript
from polyformula.values.kinds import (
    VALUE_TYPES,
    Array,
    Basis,
    Factor,
    Powers,
    Value,
    kind_of,
    names_of,
    without_names,
)

_ACCESSORS = ("$", "[", "[[")
_OF_PATSY = {
    "Q": "Write a name with spaces between backticks: `a b`.",
    "Treatment": 'For a baseline, write relevel(factor(x), ref = "a").',
}
_NEEDS_ALL_ROWS = "a row's value depends on the order of the rows or on the others"


class Result(NamedTuple):
    value: Any  # a Value, None, a Columns or a Report
    slot: Slot | None = None  # its step in the recipe; None if new data would not change it


class Evaluator:
    def __init__(self, scope: Scope):
        self.scope = scope
        self.converter = Converter()
        self._steps: list[Read | Apply | Refuse] = []
        self.recipe = Recipe(self._steps)
        self._known: dict[Node, Result] = {}
        self._reads: dict[str, Result] = {}
        self._rows: int | None = None  # the length of the first variable

    def vector(self, node: Node) -> Result:
        """Evaluate what must be a vector or a matrix."""
        result = self.evaluate(node)
        if type(result.value) in (np.ndarray, Basis, Powers):
            return result
        result = self._as_operand(result, node)
        if not isinstance(result.value, VALUE_TYPES):
            raise error_at(node, f"{deparse(node)} is {kind_of(result.value)}.")
        return Result(without_names(result.value), result.slot)

    def evaluate(self, node: Node) -> Result:
        if isinstance(node, Name):
            return self._name(node)
        if isinstance(node, Number):
            return _number(node.value, node.integer)
        if isinstance(node, String):
            return Result(Factor(np.zeros(1, np.intp), (node.value,), is_text=True))
        if isinstance(node, Empty):
            return Result(...)
        result = self._known.get(node)
        if result is None:
            result = self._known[node] = self._chain(node)
        return result

    def _chain(self, node: Call) -> Result:
        # A loop, since `a + b + ...` may be deeper than Python can recurse.
        if node.function.isidentifier() or not is_binary(node):
            return self._call(node, None)
        first, links = unchain(node)
        result = self.evaluate(first)
        for link in links:
            result = self._call(link, result)
        return result

    def _name(self, node: Name) -> Result:
        if node.name in RESERVED:
            return Result(RESERVED[node.name])
        table = self.scope.data
        try:
            if table is not None and (value := table.column(node.name)) is not None:
                return self._variable(node.name, node, value, table)
            value = self.scope.variable(node.name)
        except PolyformulaError as error:
            raise error_at(node, str(error)) from error.__cause__
        if value is NOT_FOUND:
            raise error_at(node, self.scope.unknown(node.name))
        if isinstance(value, VALUE_TYPES):
            return self._variable(node.name, node, value, None)
        return Result(value)

    def _variable(self, name: str, node: Node, value: Value, table: Columns | None) -> Result:
        """A vector with a value a row is to come from new data; any other is a constant."""
        is_column = table is not None and table.rows is not None
        if self._rows is None and (is_column or len(value) > 1):
            self._rows = len(value)
        if len(value) != self._rows and not (is_column and table is self.scope.data):
            return Result(value)
        value = without_names(value)
        earlier = self._reads.get(name)
        if earlier is None:
            self._reads[name] = Result(value, self._record(Read(name, node, value)))
        elif earlier.value is not value and not same_values(earlier.value, value):
            reason = f"the formula reads two different variables named '{name}'"
            return Result(value, self._record(Refuse(reason, node)))
        return self._reads[name]

    def _record(self, step: Read | Apply | Refuse) -> Slot:
        self._steps.append(step)
        return Slot(len(self._steps) - 1)

    def _call(self, node: Call, first: Result | None) -> Result:
        if node.function in _ACCESSORS:
            return self._access(node, first or self.evaluate(node.arguments[0]))
        offered = None if node.package else self.scope.function(node.function)
        if offered:
            keywords = node.keywords or (None,) * len(node.arguments)
            return self._call_offered(node, Offered(offered, node.function, keywords))
        function, quoted = _callee(node)
        given: list[Result] = []
        for argument, is_quoted in zip(node.arguments, quoted):
            if is_quoted and self._is_function_name(argument):
                argument = String(argument.name)  # type: ignore[union-attr]
            result = first if first and not given else self.evaluate(argument)
            given.append(self._ready(result, node, function))
        values = [result.value for result in given]
        value = compute_at(node, function.in_formula, values, node)
        if isinstance(value, Learned):
            by_identity = dict(zip(map(id, values), given))
            given = [by_identity[id(used)] for used in value.inputs]
            result = self._recorded(node, function, value.value, value.replay, given)
            if result.slot is not None and isinstance(result.value, (np.ndarray, Array, Basis)):
                self.recipe.learned.add(result.slot)
            return result
        if any(isinstance(result.value, Report) for result in given):
            call_at(node, self.scope.check_labels, names_of(value), deparse(node))
        return self._recorded(node, function, value, node.function, given)

    def _ready(self, result: Result, node: Call, function: RFunction) -> Result:
        if type(result.value) is np.ndarray:
            value = self.converter.ready(result.value, function.takes_pending)
            return result if value is result.value else Result(value, result.slot)
        if result.value is ...:
            return Result(None)
        if isinstance(result.value, Columns) and function.reach is Reach.SUMMARY:
            return Result(result.value.frame())
        value, slot = self._as_operand(result, node)
        return Result(self.converter.ready(value, function.takes_pending), slot)

    def _recorded(
        self,
        node: Call,
        function: RFunction,
        value: object,
        replay: str | Callable[..., Any],
        given: list[Result],
    ) -> Result:
        """A function's value, with its step in the recipe if new data would change it."""
        varying = [result for result in given if result.slot is not None]
        if function.reach is Reach.SUMMARY:
            self.recipe.summarised.update(result.slot for result in varying)  # type: ignore[misc]
        if not varying or function.reach is Reach.SUMMARY or not isinstance(value, VALUE_TYPES):
            return Result(value)
        rows = len(varying[0].value)
        if len(value) == 1 < rows:
            return Result(value)
        step: Apply | Refuse
        if function.reach is Reach.POSITION or len(value) != rows:
            step = Refuse(_NEEDS_ALL_ROWS, node)
        elif function.recycles and len(varying) < len(given) and any(map(_is_recycled, given)):
            step = Refuse("it uses a vector that is not a column of the data", node)
        else:
            step = Apply(replay, tuple(map(_as_argument, given)), node, function.takes_pending)
        return Result(without_names(value), self._record(step))

    def _call_offered(self, node: Call, offered: Offered) -> Result:
        function = RFunction(node.function, offered, Reach.ROW, recycles=False)
        given = [self._ready(self.evaluate(each), node, function) for each in node.arguments]
        values = [result.value for result in given]
        value, slot = self._recorded(
            node, function, call_at(node, offered, *values), offered, given
        )
        if slot is None or offered.works_by_row(value, values):
            return Result(value, slot)
        return Result(value, self._record(Refuse(_NEEDS_ALL_ROWS, node)))

    def _is_function_name(self, node: Node) -> bool:
        return (
            isinstance(node, Name)
            and self.scope.column(node.name) is None
            and node.name not in RESERVED
            and self.scope.variable(node.name) is NOT_FOUND
        )

    def _access(self, node: Call, whole: Result) -> Result:
        if any(node.keywords):
            raise error_at(node, "Indexes take no named arguments here.")
        if node.function == "$":
            part: Any = node.arguments[1]
            return self._member(node, whole.value, getattr(part, "name", None) or part.value)
        indexes = [self.evaluate(each) for each in node.arguments[1:]]
        if isinstance(whole.value, Columns) and indexes:
            table = whole.value
            details = indexes[-1].value, len(table.names), table.names, "column"
            places = compute_at(node, positions_within, *details)
            whole = self._columns(node, table, [table.names[k] for k in places])
            if len(indexes) == 1 or indexes[0].value is ...:
                return whole
            indexes = [indexes[0]] if len(places) == 1 else [indexes[0], Result(...)]
        if whole.value is None or not indexes:
            raise error_at(node, "There is nothing to index here.")
        # `m[, 1]` and `lookup[g]` go row by row; `x[order]` does not.
        row_index = indexes[0].value
        by_row = row_index is ... if whole.slot is not None else kind_of(row_index) != "logical"
        function = RFunction(
            "[", subscript, Reach.ROW if by_row else Reach.POSITION, recycles=False
        )
        given = [x if x.value is ... else self._ready(x, node, function) for x in (whole, *indexes)]
        value = compute_at(node, subscript, *[result.value for result in given])
        return self._recorded(node, function, value, subscript, given)

    def _member(self, node: Node, whole: object, name: str) -> Result:
        if isinstance(whole, Columns):
            value = call_at(node, whole.column, name)
            if value is None:
                raise error_at(node, f"There is no column '{name}'.{suggestion(name, whole.names)}")
            return self._variable(name, node, value, whole)
        if not isinstance(whole, Report):
            raise error_at(node, f"`$` takes a column of a data frame, and '{name}' is not one.")
        value = from_python(call_at(node, member, whole, name), name)
        call_at(node, self.scope.check_labels, names_of(value), name)
        return Result(value)

    def _columns(self, node: Node, table: Columns, names: list[str]) -> Result:
        columns = [self._member(node, table, name) for name in names]
        if len(columns) == 1:
            return columns[0]
        for name, column in zip(names, columns):
            if isinstance(column.value, Factor):
                raise error_at(node, f"Column '{name}' is not numeric, so this is no matrix.")
        call, cbind = (
            Call("cbind", tuple(map(Name, names)), span=node.span),
            required_function("cbind"),
        )
        value = compute_at(call, cbind.in_formula, [column.value for column in columns], call)
        return self._recorded(call, cbind, value, "cbind", columns)

    def _as_operand(self, result: Result, node: Node) -> Result:
        """A whole frame computes as the matrix of its columns."""
        if isinstance(result.value, Columns):
            return self._columns(node, result.value, list(result.value.names))
        return result


@lru_cache(maxsize=1024)
def _number(value: float, is_integer: bool) -> Result:
    return Result(np.array([value], np.int64 if is_integer else np.float64))


@lru_cache(maxsize=1024)
def _callee(node: Call) -> tuple[RFunction, list[bool]]:
    """The function, and for each argument whether a bare name there stands for its text."""
    function, keywords = _look_up(node), node.keywords or (None,) * len(node.arguments)
    parameters = strictly(call_at, node, function.bind, keywords).parameters
    return function, [parameter.name in function.quoted for parameter in parameters]


def _look_up(node: Call) -> RFunction:
    name, function = node.function, formula_function(node.function)
    if name == "Error":
        raise error_at(node, "Error() strata are for aov() and manova(), as a term of their own.")
    if name == "~":
        raise error_at(node, "A formula has one `~`. For Python's `~x`, R writes `!x`.")
    if name in _OF_PATSY:
        raise error_at(node, f"{name}() is patsy's. {_OF_PATSY[name]}")
    if function is None or function.reach is None or name not in FUNCTIONS:
        allowed = [key for key, each in FUNCTIONS.items() if each.reach]
        hint = suggestion(name.removeprefix("np.").removeprefix("math."), allowed)
        raise error_at(
            node,
            f"A formula cannot call '{name}'.{hint} Compute the column beforehand, or offer a "
            f'Python function with env={{"{name}": ...}}.',
        )
    if node.package not in (None, function.package):
        raise error_at(node, f"{name}() is in the package {function.package}, not {node.package}.")
    return function


def _is_recycled(result: Result) -> bool:
    value = result.value
    return result.slot is None and isinstance(value, VALUE_TYPES) and len(value) > 1


def _as_argument(result: Result) -> Any:
    return result.value if result.slot is None else result.slot
