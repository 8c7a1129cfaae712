"""Functions that the script defines."""

import ast
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from inspect import Parameter
from typing import Any

from polyformula.calls.registry import python_name, required_function
from polyformula.porter.parts import rewritten
from polyformula.porter.rules.arguments import NAMED_AS_IN_R, matched, replacing, used_first
from polyformula.porter.rules.variables import check_not_lost, global_if_set, load_dataset
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import DOTS, known_function
from polyformula.porter.translation.names import (
    assigned,
    calls_in,
    in_this_function,
    is_call,
    keyed,
    literal_name,
    mentioned,
    read_before_set,
    source_text,
    surely_computed,
    target_of,
    with_arguments,
)
from polyformula.porter.translation.python import Function, Py, Visible
from polyformula.porter.translation.scopes import Environment, Gap, Variable
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.grammar import CONSTANTS
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, walk


def define(t: Translator, variable: str, node: Call) -> None:
    """`name <- function(...)` as a `def`."""
    parameters = _parameters(t, node)
    names = tuple(p.name for p in parameters)
    itself = Function(parameters, is_visible=True, evaluates=names, uses_at_once=names)
    t.bind(variable, Variable(itself))
    signature, body, function = translated(t, node)
    t.emit(py.definition(t.names[variable], signature, body))
    t.bind(variable, Variable(function))
    # Another function cannot know which of several definitions it will call.
    t.hides_values |= function.hides_value and t.scope.sets[variable] > 1


@rule("function")
def anonymous(t: Translator, node: Call) -> Py:
    signature, body, t.written_functions[node] = translated(t, node)
    return as_callable(t, signature, body, t.written_functions[node], "compute")


def as_callable(
    t: Translator, signature: ast.arguments, body: list[ast.stmt], function: Function, name: str
) -> Py:
    """A lambda or, if it needs statements, a `def` before the statement that uses it."""
    match body:
        case [ast.Return(ast.expr() as value) | ast.Expr(value)] if not py.is_comment(body[0]):
            return Py(ast.Lambda(signature, value), function=function)
    t.emit(py.definition(identifier := t.names.fresh(name), signature, body))
    return Py(py.name(identifier), function=function)


def _parameters(t: Translator, node: Call) -> list[Parameter]:
    """As `match_arguments` takes them. R needs an argument only when it is used."""
    found: list[Parameter] = []
    kind: Any = Parameter.POSITIONAL_OR_KEYWORD
    for name in filter(None, node.keywords):
        if name == "...":
            found.append(Parameter(t.names["*args"], Parameter.VAR_POSITIONAL))
            kind = Parameter.KEYWORD_ONLY
        else:
            found.append(Parameter(t.names[name], kind, default=None))
    takers = (known_function(x.function) for x in calls_in(node) if DOTS in x.arguments)
    mark = NAMED_AS_IN_R if any(x and x.labelled for x in takers) else Parameter.empty
    others = Parameter(t.names["**kwargs"], Parameter.VAR_KEYWORD, annotation=mark)
    return [*found, others] if "..." in node.keywords else found


def translated(t: Translator, node: Call) -> tuple[ast.arguments, list[ast.stmt], Function]:
    *defaults, body = node.arguments
    given = {key: default for key, default in zip(node.keywords, defaults) if key and key != "..."}
    outside = {target_of(x.arguments[0]) or "" for x in in_this_function(body) if is_call(x, "<<-")}
    asked = {literal_name(y) for x in calls_in(body, "missing") for y in x.arguments}
    late: dict[str, Node] = {k: x for k, x in given.items() if k in asked or not _is_constant(x)}
    late = {k: x for k, x in late.items() if x != Empty()}
    outer, parameters = t.scope, frozenset(filter(None, node.keywords))
    scope = Environment(outer, Counter([*assigned(body), *given]), parameters, given)
    # A parameter that is only ever called is a function, whichever of ours has its name.
    called = mentioned(body) - {x.name for x in walk(node) if isinstance(x, Name)}
    unknown = Function(None, t.effects_of_values)
    scope.variables = {name: Variable(unknown if name in called else None) for name in given}
    if outside & scope.sets.keys():
        raise Gap("A function sets one name with both <- and <<-. Rename one of the two.")
    t.scope = scope
    try:
        with t.capturing() as statements:
            _reach_outside(t, body, outside, given.keys())
            t.run(_with_exit(_with_late_defaults(t, body, dict(late))), Use.RETURN)
        written = {k: t.plain(x) for k, x in given.items() if k not in late and x != Empty()}
        effects = t.effects(Call("(", (node,)))
        shared = set(map(Name, t.changed_in_functions))  # an argument may set one
        shows = any(map(t.surely_shows, surely_computed(body)))
        evaluates, uses_at_once = (
            tuple(t.names[name] for name in used_first(body, interrupts) if name in given)
            for interrupts in (t.may_draw, lambda x: t.may_show(x) or x in shared)
        )
    finally:
        t.scope = outer
    is_visible = py.visibility_of(scope.results)
    shown = (True, Visible.UNLESS_NULL, Visible.AS_KEPT)
    hides = any(x.is_visible not in shown and not py.is_nothing(x.node) for x in scope.results)
    t.hides_values |= hides and bool(outer.parent and not outer.masks)  # it may be returned
    unread = dict.fromkeys(given.keys() - mentioned(node), py.constant(None))
    missing = {name: py.constant(...) for name in given if name in late or name in asked}
    signature = _signature(t, node, {**unread, **written, **missing})
    required = tuple(x.arg for x in signature.args[: len(signature.args) - len(signature.defaults)])
    reads, source = frozenset(scope.reads), "" if outer.parent else source_text(node)
    facts = effects, is_visible, reads, required, hides, evaluates, uses_at_once, shows
    return signature, statements, Function(_parameters(t, node), *facts, source=source)


def _is_constant(node: Node) -> bool:
    if is_call(node, "-") and len(node.arguments) == 1:
        node = node.arguments[0]
    return isinstance(node, Number | String) or (
        isinstance(node, Name) and node.name in CONSTANTS | {"T", "F"}
    )


def _signature(t: Translator, node: Call, defaults: Mapping[str, ast.expr]) -> ast.arguments:
    """Python wants a default for each parameter after the first that has one. `...` is missing."""
    signature = py.parameters([])
    for name in filter(None, node.keywords):
        default = defaults.get(name, py.constant(...))
        if name == "...":
            signature.vararg, signature.kwarg = (ast.arg(t.names[x]) for x in ("*args", "**kwargs"))
        elif signature.vararg:
            signature.kwonlyargs.append(ast.arg(t.names[name]))
            signature.kw_defaults.append(default)
        else:
            signature.args.append(ast.arg(t.names[name]))
            if signature.defaults or name in defaults:
                signature.defaults.append(default)
    return signature


def _with_late_defaults(t: Translator, body: Node, late: dict[str, Node]) -> Node:
    """R works a default out when it is first needed, and so does the port."""
    if not late:
        return body
    # Once a default is in place, only a note tells that the argument was missing.
    asked = {x: target_of(x) for x in calls_in(body, "missing") if target_of(x) in late}
    for setting, later in itertools.combinations(calls_in(body, "<-", "missing") * bool(asked), 2):
        if is_call(setting, "<-") and later in asked and asked[later] == target_of(setting):
            raise Gap(f"missing({asked[later]}) comes after that argument is set. Ask it first.")
    notes: dict[Node, Node] = {x: Name(t.temporary(f"no_{name}")) for x, name in asked.items()}
    statements: list[Node] = [Call("<-", (note, x)) for x, note in notes.items()]
    body = rewritten(body, lambda old, new: notes.get(old, new))

    def supply(user: Node) -> None:
        for name in [name for name in late if name in mentioned(user)]:
            if name in late:
                supply(default := late.pop(name))
                if t.may_draw(default) and name not in used_first(user, t.may_draw):
                    raise Gap(f"R draws the default of `{name}` only if and when it is used.")
                if _is_overtaken(name, default, user):
                    raise Gap(f"The default of `{name}` reads what is set before its use.")
                is_missing = Call("missing", (Name(name),))
                statements.append(Call("if", (is_missing, Call("<-", (Name(name), default)))))

    for statement in body.arguments if is_call(body, "{") else (body,):
        supply(statement)
        statements.append(statement)
    return Call("{", tuple(statements), span=body.span if is_call(body, "{") else None)


def _is_overtaken(name: str, default: Node, user: Node) -> bool:
    """Whether a statement may set a variable that the default reads, and then use the argument."""
    settings = [x for x in calls_in(user, "<-", "for") if target_of(x) in mentioned(default)]
    if calls_in(user, "for", "while", "repeat"):
        return bool(settings)
    uses = [x.span for x in walk(user) if x == Name(name) and x.span]
    return any(x.span and x.span.end <= use.start for x in settings for use in uses)


def _with_exit(body: Node) -> Node:
    """What follows `on.exit(x)` is tried, with `x` as its `finally`."""
    exits = [x for x in calls_in(body, "on.exit") if x.arguments]
    if not (is_call(body, "{") and body.span and len(exits) == 1 and exits[0] in body.arguments):
        return body
    place, span = body.arguments.index(exits[0]), exits[0].span or body.span
    rest = Call("{", body.arguments[place + 1 :], span=replace(body.span, start=span.end - 1))
    tried = Call("tryCatch", (rest, exits[0].arguments[0]), (None, "finally"))
    return Call("{", (*body.arguments[:place], tried), span=replace(body.span, end=span.start))


def _reach_outside(t: Translator, body: Node, outside: set[str], parameters: Iterable[str]) -> None:
    """Declare what `<<-` sets, and fetch what the function reads before it sets its own."""
    enclosing = list(t.scope.outward())[1:]
    for name in sorted(outside):
        is_global = not any(scope.sets[name] for scope in enclosing[:-1])
        t.emit((ast.Global if is_global else ast.Nonlocal)([t.names[name]]))
    for name in read_before_set(body, set(parameters)):
        if not t.scope.sets[name]:
            continue
        if any(scope.sets[name] for scope in enclosing[:-1]):
            raise Gap(f"An inner function reads `{name}` before it sets its own. Rename one.")
        if t.scope.find(name) or load_dataset(t, name):
            check_not_lost(t, name)
            t.emit(py.assignment(t.names[name], global_if_set(t, name)))
            t.scope.variables[name] = Variable()


@statement_rule("return")
def give_back(t: Translator, node: Call, use: Destination) -> None:
    if t.scope.parent is None:
        raise Gap("return() stands outside a function.")
    t.run(node.arguments[0] if node.arguments else Name("NULL"), Use.RETURN)
    if use is not Use.RETURN and not (t.out and isinstance(t.out[-1], ast.Return)):
        t.emit(ast.Return())


@rule("missing", "is.null")
def is_absent(t: Translator, node: Call) -> Py:
    if len(node.arguments) != 1:
        return t.call(node)
    absent = py.constant(... if node.function == "missing" else None)
    return Py(ast.Compare(t.plain(node.arguments[0]), [ast.Is()], [absent]))


@rule("match.arg")
def match_argument(t: Translator, node: Call) -> Py:
    """The choices are the parameter's default, unless they are given."""
    default = t.scope.defaults.get(literal_name(node.arguments[0]) or "")
    choices = [(None, default)] if default and len(node.arguments) == 1 else []
    return t.call(with_arguments(node, keyed(node) + choices))


@rule("apply", "tapply", "vapply", "sapply", "lapply")
def apply_to_parts(t: Translator, node: Call) -> Py:
    """In `sapply(x, f, a = 1)`, R gives each element to the first parameter that is not `a`."""
    given = list(zip(keyed(node), matched(required_function(node.function), node)))
    name = next((literal_name(x) for (_, x), owner in given if owner.name == "FUN"), None) or ""
    own = t.own_function(Name(name))
    dots = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD
    extras = [pair for pair, owner in given if owner.kind in dots]
    later = [x.name for x in own.parameters[1:]] if own and own.parameters else None
    if later is None or all(key is None or python_name(key) in later for key, _ in extras):
        return t.call(node)
    if any(t.may_draw(x) for _, x in extras):
        raise Gap("Draw the extra argument first, and keep it in a variable.")
    each = t.temporary("each")
    body = with_arguments(node, [(None, Name(each)), *extras], name)
    bound = Call("function", (Empty(), body), (each, None))
    rest = [(key, bound if p.name == "FUN" else x) for (key, x), p in given if p.kind not in dots]
    return t.call(with_arguments(node, rest))


@rule("replicate")
def replicate(t: Translator, node: Call) -> Py:
    """Its expression is computed anew each time, as the body of a function."""
    return t.call(replacing(node, required_function("replicate"), expr=_as_function))


def _as_function(body: Node) -> Call:
    return Call("function", (body,), (None,))


@rule("local")
def run_locally(t: Translator, node: Call) -> Node:
    return Call("()", (_as_function(node.arguments[0]),), span=node.span)
