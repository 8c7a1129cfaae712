"""Blocks, branches and loops."""

import ast
import itertools
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from polyformula.porter.rules.operators import condition, listed
from polyformula.porter.rules.variables import fetch_early
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import NULL, UNKNOWN, Kind, either, scalar
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import (
    assigned,
    is_call,
    keyed,
    literal_name,
    mentioned,
    read_before_set,
    without_parentheses,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Variable, joined
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, chain

_NOTHING = Py(py.constant(None), NULL, False)
_DEEPEST_INFERENCE = 3  # loops within more loops are translated once, knowing less


@statement_rule("{")
def block(t: Translator, node: Call, use: Destination) -> None:
    start, end = (node.span.start + 1, node.span.end - 1) if node.span else (sys.maxsize, 0)
    t.block(node.arguments, use, start, end)


@statement_rule("(")
def shown(t: Translator, node: Call, use: Destination) -> None:
    t.deliver(t.value(node), use)


def _suite(t: Translator, node: Node, use: Destination) -> list[ast.stmt]:
    with t.capturing() as body:
        t.run(node, use)
    return py.suite(body)


@statement_rule("if")
def branch(t: Translator, node: Call, use: Destination) -> None:
    test, yes, *no = node.arguments
    if isinstance(use, str) and no and (value := _as_expression(t, node)):
        t.assign(use, value)
        return
    check, before = condition(t, test), dict(t.scope.variables)
    lost_before = t.stream_lost_at
    body = _suite(t, yes, use)
    after, t.scope.variables = t.scope.variables, before
    lost_after, t.stream_lost_at = t.stream_lost_at, lost_before
    with t.capturing() as otherwise:
        t.run(no[0], use) if no else t.deliver(_NOTHING, use)
    t.scope.variables = t.scope.either_path(after, t.scope.variables)
    t.stream_lost_at = t.stream_lost_at or lost_after
    t.emit(ast.If(check, body, otherwise and py.suite(otherwise)))


def _as_expression(t: Translator, node: Call) -> Py | None:
    """`a if test else b`, unless a branch needs statements."""
    if len(node.arguments) < 3 or mentioned(node) & words("{ <- <<- return stop break next"):
        return None
    with t.capturing() as needed:
        test = condition(t, node.arguments[0])
        yes, no = (t.exact(t.value(x)) for x in node.arguments[1:])
    return None if needed else Py(ast.IfExp(test, yes.node, no.node), either(yes.kind, no.kind))


@rule("if")
def choice_of_values(t: Translator, node: Call) -> Py:
    return _as_expression(t, node) or t.through_statements(node)


@statement_rule("switch")
def switch(t: Translator, node: Call, use: Destination) -> None:
    (_, subject), *cases = keyed(node)
    if not isinstance(subject, Name):
        t.run(subject, variable := t.temporary("case"))
        subject = Name(variable)
    by_name, tests, arms = any(key for key, _ in cases), [], []
    otherwise: tuple[Node, ...] = ()
    for number, (key, value) in enumerate(cases, 1):
        if by_name and key is None:
            otherwise = (value,)
            continue
        tests.append(Call("==", (subject, String(key) if key else Number(float(number)))))
        if not isinstance(value, Empty):
            arms.append((chain("||", tests), value))
            tests = []
    for test, value in reversed(arms):
        otherwise = (Call("if", (test, value, *otherwise), span=node.span),)
    t.run(otherwise[0] if otherwise else Name("NULL"), use)


@statement_rule("for")
def loop_over(t: Translator, node: Call, use: Destination) -> None:
    variable, source, body = node.arguments
    values, each = _iteration(t, without_parentheses(source))
    name = str(literal_name(variable))

    def once() -> ast.stmt:
        t.bind(name, each)
        return ast.For(py.name(t.names[name]), values, _suite(t, body, Use.DISCARD), [], lineno=0)

    _repeat(t, node, once)
    t.deliver(_NOTHING, use)


def _iteration(t: Translator, source: Node) -> tuple[ast.expr, Kind]:
    if is_call(source, ":") and t.is_free("range"):
        start, end = (
            x.value if isinstance(x, Number) and x.value % 1 == 0 else None
            for x in source.arguments
        )
        if start is not None and end is not None and start <= end < 2**31:
            counter = scalar("integer", is_complete=True, is_positive=start >= 1)
            return py.call(
                py.name("range"), py.constant(int(start)), py.constant(int(end) + 1)
            ), counter
    value = t.exact(listed(t, source))
    own = value.kind
    each = scalar(own.element, is_complete=own.is_complete, is_positive=own.is_positive)
    if (
        own.shape == "vector"
        and own.is_bare
        and own.rows is not None
        and (own.is_number or own.element == "text")
    ):
        return value.node, each
    return py.of_r("items", value.node), each if own.is_flat and own.is_number else UNKNOWN


@statement_rule("while", "repeat")
def loop_while(t: Translator, node: Call, use: Destination) -> None:
    def once() -> ast.stmt:
        with t.capturing() as needed:
            test = (
                condition(t, node.arguments[0]) if node.function == "while" else py.constant(True)
            )
        if needed:
            needed.append(ast.If(ast.UnaryOp(ast.Not(), test), [ast.Break()], []))
        return ast.While(
            py.constant(True) if needed else test,
            needed + _suite(t, node.arguments[-1], Use.DISCARD),
            [],
        )

    _repeat(t, node, once)
    t.deliver(_NOTHING, use)


def _repeat(t: Translator, node: Call, once: Callable[[], ast.stmt]) -> None:
    """Translate a loop until what it assumes of its variables still holds when it comes round."""
    scope, changed, gaps = t.scope, set(assigned(node)), len(t.gaps)
    for name in changed & read_before_set(node, set()).keys():
        fetch_early(t, name)
    entry, outer = dict(scope.variables), scope.exits
    if not scope.loops:
        scope.looped = frozenset([*changed, *(() if scope.parent else t.changed_in_functions)])
    scope.loops += 1
    for attempt in itertools.count(2 * (scope.loops > _DEEPEST_INFERENCE)):
        if attempt >= 2:
            entry |= {
                name: Variable(Kind(lost=x.kind.lost), lost_at=x.lost_at)
                for name, x in entry.items()
                if name in changed
            }
        scope.variables, scope.exits = dict(entry), []
        del t.gaps[gaps:]
        statement = once()
        after = joined(entry, reduce(scope.either_path, scope.exits, scope.variables))
        is_settled = all(after[name].kind == entry[name].kind for name in changed & entry.keys())
        if attempt >= 2 or (is_settled and (attempt or not changed & entry.keys())):
            break
        # What the loop alone sets may not exist at its start, but data sets that it loaded do.
        entry = {name: x for name, x in after.items() if name in entry or name not in changed}
    scope.variables, scope.exits = after, outer
    scope.loops -= 1
    t.emit(statement)


@statement_rule("break", "next")
def leave_loop(t: Translator, node: Call, use: Destination) -> None:
    if not t.scope.loops:
        raise Gap(f"`{node.function}` stands outside a loop.")
    t.scope.exits.append(dict(t.scope.variables))
    t.emit(ast.Break() if node.function == "break" else ast.Continue())


@statement_rule("try", "tryCatch")
def attempt(t: Translator, node: Call, use: Destination) -> None:
    parts = {key or "expr": x for key, x in keyed(node)}
    if node.function == "try" and isinstance(use, str):
        raise Gap("The value of try() is not ported. Use tryCatch(..., error = function(e) NULL).")
    if "expr" not in parts or parts.keys() - {"expr", "error", "finally", "silent"}:
        raise Gap("Only tryCatch(error =, finally =) is ported. Use Python's warnings module.")
    before = dict(t.scope.variables)
    body, handlers = _suite(t, parts["expr"], use), []
    handler = parts.get(
        "error", Call("function", (Call("invisible", ()),)) if node.function == "try" else None
    )
    if handler is not None:
        action = _as_value(handler.arguments[-1]) if is_call(handler, "function") else handler
        if not is_call(handler, "function") or assigned(action) or "return" in mentioned(action):
            raise Gap("This error handler is not ported. Use Python's try and except.")
        caught = next((key for key in handler.keywords if key in mentioned(action)), None)
        after = t.scope.variables
        t.scope.variables = joined(before, after) | ({caught: Variable()} if caught else {})
        recovery = _suite(t, action, use)
        t.scope.variables = {
            k: x for k, x in joined(after, t.scope.variables).items() if k != caught
        }
        handlers.append(
            ast.ExceptHandler(t.imported("PolyformulaError"), caught and t.names[caught], recovery)
        )
    last = _suite(t, parts["finally"], Use.DISCARD) if "finally" in parts else []
    t.emit(*([ast.Try(body, handlers, [], last)] if handlers or last else body))


def _as_value(body: Node) -> Node:
    """A function's body without its closing `return`."""
    if is_call(body, "{") and body.arguments:
        return replace(body, arguments=(*body.arguments[:-1], _as_value(body.arguments[-1])))
    return (*body.arguments, Name("NULL"))[0] if is_call(body, "return") else body


@rule("conditionMessage")
def error_text(t: Translator, node: Call) -> Py:
    return Py(ast.JoinedStr([ast.FormattedValue(t.plain(node.arguments[0]), -1)]), scalar("text"))
