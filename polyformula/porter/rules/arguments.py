"""The arguments of a call, matched as R matches them and written as the function takes them."""

import ast
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from inspect import Parameter
from typing import NamedTuple

from polyformula.calls.arguments import converter_for
from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.registry import python_name
from polyformula.porter.rules.operators import as_list
from polyformula.porter.rules.variables import function_value
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import (
    DOTS,
    check_choice,
    known_function,
    matched,
    matched_to,
    takes_function,
    with_owners,
    words,
)
from polyformula.porter.translation.names import (
    calls_in,
    is_call,
    keyed,
    mentioned,
    surely_computed,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, walk

# Where R's own functions take a function or a value, so that a column would not be meant.
_MAY_BE_FUNCTIONS = words("family na_action FUN statistic vcov vcov_ center fun contr panel")
NAMED_AS_IN_R = object()  # marks the dots of a function that shows their names, as `list` does
_COUNTS = words("seed n size R length length_out times nrow maxit")  # 100000, and not 100000.0


class Written(NamedTuple):
    key: str | None
    node: Node
    owner: Parameter
    value: Py


class Arguments(NamedTuple):
    positional: list[ast.expr]
    named: list[ast.keyword]
    nodes: dict[str, Node]  # by parameter, without those that `...` takes


def by_parameter(node: Call, *names: str) -> dict[str, Node]:
    """The arguments of one of R's functions that has these parameters, by their names in R."""
    kind = Parameter.POSITIONAL_OR_KEYWORD
    spelt = {Parameter(python_name(name), kind, default=None): name for name in names}
    return {spelt[p]: x for p, x in zip(matched_to([*spelt], node), node.arguments) if p in spelt}


def replacing(node: Call, function: RFunction, **changes: Callable[[Node], Node]) -> Call:
    """The call, with a change made to the argument of each of these parameters."""
    owners = (changes.get(x.name) for x in matched(function, node))
    given = zip(keyed(node), owners)
    return with_arguments(node, [(key, change(x) if change else x) for (key, x), change in given])


def without_last_comma(node: Call) -> Call:
    given = keyed(node)
    return with_arguments(node, given[:-1]) if given[1:][-1:] == [(None, Empty())] else node


def arguments_for(
    t: Translator, function: RFunction, node: Call, ready: Mapping[str, Py] | None = None
) -> Arguments:
    """Translate the arguments. Those that are `ready`, by parameter, are translated already."""
    node = without_last_comma(node)
    given = [
        (key, x, owner)
        for (key, x), owner in zip(keyed(node), matched(function, node))
        if not isinstance(x, Empty) or function.name in ("[", "put")
    ]

    def values() -> Iterator[Py]:
        for key, x, owner in given:
            found = (ready or {}).get(str(key) if owner.kind == owner.VAR_KEYWORD else owner.name)
            is_blank = x == DOTS or isinstance(x, Empty)
            yield Py(py.constant(...)) if is_blank else found or _argument(t, owner, x)

    written = [Written(*parts, x) for parts, x in zip(given, t.in_order(values()))]
    for each in written:
        check_choice(each.owner, each.node)
        if not function.effects & (Effect.STARTS_PLOT | Effect.ADDS_TO_PLOT):
            py.marked(each.value.node, in_r=each.node)  # a print may show it
        if each.value.function and Effect.DRAWS in each.value.function.effects:
            t.use_stream()
    if function.labelled and function.name not in ("c", "list"):
        written = [x._replace(value=_with_r_name(x)) for x in written]
    written = drawn_in_order(t, node, written, function.evaluates)
    return laid_out(t, list(function.signature.parameters.values()), written)


def _with_r_name(each: Written) -> Py:
    """A column may be named after the variable, which Python spells in another way."""
    match each:
        case None, Name(name), owner, Py(ast.Name(own)) if owner.kind == owner.VAR_POSITIONAL:
            if own != name:
                given = py.constant(name), py.name(own)
                return Py(py.of_r("named", *given, variable=py.constant(True)))
    return each.value


def drawn_in_order(
    t: Translator, call: Call, written: list[Written], order: Sequence[str], is_lazy: bool = False
) -> list[Written]:
    """R computes an argument on its first use, and that order decides the random numbers.

    If the function `is_lazy`, it may use one that is not in `order` late, or never.
    """
    random = [x for x in written if t.may_draw(x.node) and not x.value.function]
    places = {name.removesuffix("_"): k for k, name in enumerate(order)}
    are_dots = all(x.owner.kind in (x.owner.VAR_POSITIONAL, x.owner.VAR_KEYWORD) for x in random)
    if not is_lazy and (len(random) < 2 or are_dots):
        return written
    if any(x.owner.name.removesuffix("_") not in places for x in random):
        raise Gap(
            f"R draws the random numbers of an argument only when {call.function}() first uses it. "
            "Draw them beforehand, into variables."
        )
    wanted = sorted(random, key=lambda x: places[x.owner.name.removesuffix("_")])
    early = [] if wanted == random else wanted[:-1]
    held = {id(x): t.held(x.value, x.owner.name) for x in early}
    return [x._replace(value=held.get(id(x), x.value)) for x in written]


def used_first(body: Node, interrupts: Callable[[Node], bool]) -> list[str]:
    """The names that are surely read, in order, before a function may return or is interrupted."""

    def goes_on(node: Node) -> bool:
        return not (interrupts(node) or is_call(node, "if") and "return" in mentioned(node))

    parts = itertools.takewhile(goes_on, surely_computed(body))
    return list(dict.fromkeys(x.name for x in parts if isinstance(x, Name)))


def may_put_off(t: Translator, place: int, key: str | None) -> bool:
    """Whether a function that the script holds as a value may use this argument late, or never."""
    applied = {id(x) for call in calls_in(t.script) for x in function_arguments(call)}
    named = {id(x.arguments[1]): x.arguments[0] for x in calls_in(t.script, "<-")}
    applied.update(map(id, named.values()))
    passed = {x for x in walk(t.script) if isinstance(x, Name) and id(x) not in applied}
    for function in calls_in(t.script, "function"):
        *parameters, _ = function.keywords or [None]
        name = named.get(id(function))
        is_held = name in passed if name else id(function) not in applied
        taker = {key} & {*parameters} if key else {*parameters[place : place + 1]}
        if is_held and taker.difference(used_first(function.arguments[-1], t.may_draw)):
            return True
    return False


def _argument(t: Translator, owner: Parameter, node: Node) -> Py:
    known = t.scope.find(node.name) if isinstance(node, Name) else None
    if owner.name == "link" and isinstance(node, Name) and known is None:
        node = String(node.name)
    if _may_take_function(owner) and isinstance(node, Name | String):
        name = node.name if isinstance(node, Name) else node.value
        own = t.scope.find(name)
        if own and own.function:
            return t.value(Name(name))
        # R passes over a variable that is no function, as `mean` is after `mean <- mean(x)`. It
        # does not where a value will do, as a matrix will for `vcov`.
        only_functions = takes_function(owner) and converter_for(owner.annotation)
        is_hidden = own and only_functions and name not in _parameters_around(t)
        is_free = isinstance(node, String) or own is None or own.is_attached or is_hidden
        if is_free and (found := function_value(t, node)):
            found = found._replace(node=t.plain(node)) if isinstance(node, String) else found
            return hiding(t, found, name, is_passed=True) if is_hidden else found
    if owner.name in _COUNTS and isinstance(node, Number) and 1e5 <= node.value < 2**31:
        return Py(py.constant(int(node.value) if node.value % 1 == 0 else node.value))
    value = t.value(node)
    is_converted = converter_for(owner.annotation) is not None
    return value._replace(node=as_list(node, value.node)) if is_converted else value


def hiding(t: Translator, value: Py, variable: str, is_passed: bool = False) -> Py:
    """A use of our function that is right only while this variable holds no function."""
    py.marked(value.node, hides=(t.names[variable], is_passed))
    return value


def _parameters_around(t: Translator) -> set[str]:
    return {name for scope in t.scope.outward() for name in scope.parameters}


def function_arguments(node: Call) -> list[Node]:
    """What a call takes as functions."""
    function = known_function(node.function)
    given = with_owners(function, node) if function else []
    return [x for x, owner in given if _may_take_function(owner)]


def _may_take_function(owner: Parameter) -> bool:
    return owner.name in _MAY_BE_FUNCTIONS or takes_function(owner)


def laid_out(t: Translator, parameters: Sequence[Parameter], written: list[Written]) -> Arguments:
    """Unnamed arguments stay so while they are in Python's order, and the others get full names."""
    found = Arguments([], [], {})
    is_dotted = [x.owner.kind == x.owner.VAR_POSITIONAL for x in written]
    leading = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    reserved = {p.name for p in parameters if p.kind != p.VAR_POSITIONAL}
    keys = [x.key for x in written if x.key]
    # Keywords must differ, and keep their order. So if one cannot be a keyword, none before it is.
    clashing = {key for key in keys if python_name(key) in reserved or keys.count(key) > 1}
    places = (k for k, x in enumerate(written) if is_dotted[k] and (not x.key or x.key in clashing))
    last = max(places, default=-1)

    def place(k: int) -> int:
        name = written[k].owner.name
        return leading.index(name) if last >= 0 and name in leading else len(leading)

    for k in sorted(range(len(written)), key=place):
        key, node, owner, (value, *_) = written[k]
        is_next = leading[len(found.positional) : len(found.positional) + 1] == [owner.name]
        if node == DOTS:
            if "..." not in _parameters_around(t):
                raise Gap("`...` stands outside a function that has it.")
            found.positional.append(ast.Starred(py.name(t.names["*args"])))
            found.named.append(ast.keyword(None, py.name(t.names["**kwargs"])))
        elif is_dotted[k] and key and k > last:
            found.named.append(py.keyword_argument(key, value))
        elif is_dotted[k]:
            found.positional.append(py.of_r("named", py.constant(key), value) if key else value)
        elif owner.kind == owner.VAR_KEYWORD:
            if key in found.nodes:
                raise Gap(f"`{key}` is given twice.")
            keeps_dots = (
                owner.annotation is NAMED_AS_IN_R or parameters[0].kind == owner.POSITIONAL_ONLY
            )
            spelt = str(key) if keeps_dots else python_name(str(key))
            found.named.append(py.keyword_argument(spelt, value))
        elif is_next and (not key or last >= 0 or owner.kind == owner.POSITIONAL_ONLY):
            found.positional.append(value)
        else:
            found.named.append(ast.keyword(owner.name, value))
        if not is_dotted[k]:
            found.nodes[str(key) if owner.kind == owner.VAR_KEYWORD else owner.name] = node
    return found


def left_out(t: Translator, node: Call, ignored: Set[str]) -> Call:
    """R drops some mistaken arguments in silence, where our functions refuse them."""
    for key in filter(ignored.__contains__, node.keywords):
        t.emit(py.comment(f"# R ignored `{key} =` in this {node.function}(), so it is left out."))
    return with_arguments(node, [(key, x) for key, x in keyed(node) if key not in ignored])
