"""Blocks, branches and loops."""

import ast
import sys
from collections.abc import Callable
from dataclasses import replace

from polyformula.porter.rules.operators import condition, kept_careful
from polyformula.porter.rules.variables import fetch_early
from polyformula.porter.translation import python as py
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
    NOTHING,
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, chain, walk

_CASE = "`case"  # (subject, case, every case's name): whether `switch` takes that case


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
        t.run(no[0], use) if no else t.deliver(NOTHING, use)
    t.scope.variables = joined(after, t.scope.variables)
    t.stream_lost_at = t.stream_lost_at or lost_after
    t.emit(ast.If(check, body, otherwise and py.suite(otherwise)))


def _as_expression(t: Translator, node: Call) -> Py | None:
    """`a if test else b`, unless a branch needs statements."""
    if len(node.arguments) < 3 or mentioned(node) & words("{ <- <<- return stop break next"):
        return None
    with t.capturing() as needed:
        test = condition(t, node.arguments[0])
        yes, no = map(t.value, node.arguments[1:])
    if needed:
        return None
    return Py(ast.IfExp(test, yes.node, no.node), py.visibility_of([yes, no]))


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
    names = [String(key or "") for key, _ in cases] * by_name
    otherwise: tuple[Node, ...] = ()
    for number, (key, value) in enumerate(cases, 1):
        if by_name and key is None:
            otherwise = (value,)
            continue
        tests.append(Call(_CASE, (subject, String(key) if key else Number(float(number)), *names)))
        if not isinstance(value, Empty):
            arms.append((chain("||", tests), value))
            tests = []
    for test, value in reversed(arms):
        otherwise = (Call("if", (test, value, *otherwise), span=node.span),)
    t.run(otherwise[0] if otherwise else Call("invisible", ()), use)


@rule(_CASE)
def is_case(t: Translator, node: Call) -> Py:
    subject, case, *names = map(t.plain, node.arguments)
    taken = py.of_r("case_of", subject, *[py.list_of(names)] * bool(names))
    return Py(ast.Compare(taken, [ast.Eq()], [case]))


@statement_rule("for")
def loop_over(t: Translator, node: Call, use: Destination) -> None:
    variable, source, body = node.arguments
    values = _iteration(t, without_parentheses(source), id(variable) in t.told_apart)
    name = str(literal_name(variable))

    def once() -> ast.stmt:
        t.bind(name)
        return ast.For(py.name(t.names[name]), values, _suite(t, body, Use.DISCARD), [], lineno=0)

    _repeat(t, node, once)
    t.deliver(NOTHING, use)


def _iteration(t: Translator, source: Node, needs_integers: bool) -> ast.expr:
    """A `range` gives Python's ints, which stand for R's doubles."""
    match source, needs_integers:
        case Call(":", (Number(start), Number(end))), False if (
            start % 1 == 0 and start <= end < 2**31
        ):
            return py.call(py.name("range"), py.constant(int(start)), py.constant(int(end) + 1))
    items = py.of_r("items", t.plain(source))
    return kept_careful(items) if needs_integers else items


@statement_rule("while", "repeat")
def loop_while(t: Translator, node: Call, use: Destination) -> None:
    def once() -> ast.stmt:
        with t.capturing() as needed:
            test = condition(t, node.arguments[0] if node.function == "while" else Name("TRUE"))
        if needed:
            needed.append(ast.If(ast.UnaryOp(ast.Not(), test), [ast.Break()], []))
        body = _suite(t, node.arguments[-1], Use.DISCARD)
        return ast.While(py.constant(True) if needed else test, needed + body, [])

    _repeat(t, node, once)
    t.deliver(NOTHING, use)


def _repeat(t: Translator, node: Call, once: Callable[[], ast.stmt]) -> None:
    """Within a loop, and after it, nothing is known of what a turn may set."""
    scope, changed = t.scope, set(assigned(node))
    for name in sorted(changed & read_before_set(node, set()).keys()):
        fetch_early(t, name)
    for name in changed & scope.variables.keys():
        scope.variables[name] = Variable(lost_at=scope.variables[name].lost_at)
    entry = dict(scope.variables)
    if not scope.loops:
        scope.looped = frozenset([*changed, *(() if scope.parent else t.changed_in_functions)])
    scope.loops += 1
    statement = once()
    scope.loops -= 1
    made = {name: Variable() for name in changed - entry.keys() if scope.sets[name] > 1}
    scope.variables = joined(entry, scope.variables) | made
    t.emit(statement)


@statement_rule("break", "next")
def leave_loop(t: Translator, node: Call, use: Destination) -> None:
    if not t.scope.loops:
        raise Gap(f"`{node.function}` stands outside a loop.")
    t.emit(ast.Break() if node.function == "break" else ast.Continue())


@statement_rule("try", "tryCatch")
def attempt(t: Translator, node: Call, use: Destination) -> None:
    parts = {key or "expr": x for key, x in keyed(node)}
    if node.function == "try" and isinstance(use, str):
        raise Gap("The value of try() is not ported. Use tryCatch(..., error = function(e) NULL).")
    if "expr" not in parts or parts.keys() - {"expr", "error", "finally", "silent"}:
        raise Gap("Only tryCatch(error =, finally =) is ported. Use Python's warnings module.")
    # R prints the value only after `finally` has run, as the caller of a function would.
    is_late = use is Use.PRINT and t.may_show(parts.get("finally", Empty()))
    if is_late and not (assigned(node) or mentioned(node) & {"break", "next"}):
        t.run(Call("local", (node,), span=node.span), use)
        return
    before, shown_before = dict(t.scope.variables), t.shown_values
    body, handlers = _suite(t, parts["expr"], use), []
    if is_late and t.shown_values > shown_before:
        raise Gap("R prints this value after `finally`. Assign it, and then print it.")
    silent = Call("function", (Call("invisible", ()),)) if node.function == "try" else None
    handler = parts.get("error", silent)
    if handler is not None:
        action = _as_value(handler.arguments[-1]) if is_call(handler, "function") else handler
        if not is_call(handler, "function") or assigned(action) or "return" in mentioned(action):
            raise Gap("This error handler is not ported. Use Python's try and except.")
        caught = next((key for key in handler.keywords if key in mentioned(action)), None)
        _check_use_of_error(action, caught)
        after = t.scope.variables
        t.scope.variables = joined(before, after) | ({caught: Variable()} if caught else {})
        recovery = _suite(t, action, use)
        t.scope.variables = {
            k: x for k, x in joined(after, t.scope.variables).items() if k != caught
        }
        handlers.append(
            ast.ExceptHandler(t.imported("RError"), caught and t.names[caught], recovery)
        )
    last = _suite(t, parts["finally"], Use.DISCARD) if "finally" in parts else []
    t.emit(*([ast.Try(body, handlers, [], last)] if handlers or last else body))


def _as_value(body: Node) -> Node:
    """A function's body without its closing `return`."""
    if is_call(body, "{") and body.arguments:
        return replace(body, arguments=(*body.arguments[:-1], _as_value(body.arguments[-1])))
    return (*body.arguments, Name("NULL"))[0] if is_call(body, "return") else body


def _check_use_of_error(action: Node, caught: str | None) -> None:
    """Of R's condition we have only the message. What `message` shows of it is no print."""
    known = (x for x in walk(action) if is_call(x, "conditionMessage", "$", "message"))
    allowed = {id(part) for x in known for part in x.arguments}
    if any(x == Name(caught or "") and id(x) not in allowed for x in walk(action)):
        raise Gap(f"R's error is ported only as conditionMessage({caught}).")
