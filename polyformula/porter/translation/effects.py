"""What running a piece of R may do, by what its functions declare. The unknown may do anything."""

from contextlib import suppress
from functools import reduce
from inspect import Parameter
from operator import or_
from typing import TYPE_CHECKING

from polyformula.calls.arguments import converter_for
from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.lacking import ANYTHING
from polyformula.calls.matching import match_arguments
from polyformula.calls.registry import FunctionLike, python_name
from polyformula.errors import PolyformulaError
from polyformula.porter.translation.names import (
    QUOTING,
    all_but_members,
    function_name,
    is_call,
    keyed,
)
from polyformula.porter.translation.python import Visible
from polyformula.syntax.tree import Call, Name, Node, Number, String, walk

if TYPE_CHECKING:
    from polyformula.porter.translation.translator import Translator

_TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}


def effects_of(t: "Translator", node: Node) -> Effect:
    """Of computing it. Defining a function does nothing, but one that is passed on may be run."""
    if is_call(node, "function") or is_call(node, "<-") and is_call(node.arguments[1], "function"):
        return Effect.NONE
    quoted = {id(x) for part in walk(node) if is_call(part, *QUOTING[:2]) for x in walk(part)}
    nodes = [x for x in all_but_members(node) if id(x) not in quoted]
    functions = [x for x in nodes if is_call(x, "<-") and is_call(x.arguments[1], "function")]
    local = {function_name(x.arguments[0]) for x in functions}  # their bodies are among the nodes
    found = Effect.NONE
    for each in nodes:
        if isinstance(each, Name) and t.scope.find(each.name):
            found |= _of_variable(t, each.name) or Effect.NONE
        elif isinstance(each, Call) and each.function not in local:
            found |= _of_call(t, each)
    return found & ~Effect.INVISIBLE


def _of_variable(t: "Translator", name: str) -> Effect | None:
    functions = [x.function for x in t.scope.reached(name).values() if x.function]
    return reduce(or_, (x.effects for x in functions)) if functions else None


def _of_call(t: "Translator", call: Call) -> Effect:
    known = None if call.package else t.scope.find(call.function)
    if known and (own := _of_variable(t, call.function)) is not None:
        return own
    function = t.meant(call.function, call.package)
    if isinstance(function, RFunction):
        passed = (_of_passed(t, x) for x in _passed_functions(function, call))
        lacked = Effect.DRAWS if _has_lacking_choice(function, call) else Effect.NONE
        return reduce(or_, passed, declared(function, call) | lacked)
    if call.function == "()" or (known and not function):
        return t.effects_of_values
    if function:  # one that we lack may take any function that is named
        named = (x for x in call.arguments if isinstance(x, Name) and t.meant(x.name))
        return reduce(or_, (_of_passed(t, x) & Effect.DRAWS for x in named), function.effects)
    return Effect.NONE if t.has_rule(call.function) else ANYTHING


def check_choice(owner: Parameter, node: Node) -> None:
    """An option that we lack is a gap even without a trial."""
    convert = converter_for(owner.annotation)
    if isinstance(node, String) and convert and "Literal" in str(owner.annotation):
        convert(node.value, owner.name)


def _has_lacking_choice(function: RFunction, call: Call) -> bool:
    """A definition declares nothing of such a choice, as of `ties.method = "random"`."""
    owners: list[Parameter] = []
    with suppress(PolyformulaError):
        owners = _owners(function, call)
    try:
        for owner, argument in zip(owners, call.arguments):
            check_choice(owner, argument)
    except PolyformulaError:
        return True
    return False


def _passed_functions(function: RFunction, call: Call) -> list[Node]:
    with suppress(PolyformulaError):
        owners = _owners(function, call)
        return [x for x, owner in zip(call.arguments, owners) if takes_function(owner)]
    return []


def _of_passed(t: "Translator", node: Node) -> Effect:
    name = function_name(node)
    if name is None:  # a function that is written in place has been looked through
        return Effect.NONE if is_call(node, "function", "~", "list") else t.effects_of_values
    own, function = _of_variable(t, name), t.meant(name)
    if own is not None or (t.scope.find(name) and not function):
        return t.effects_of_values if own is None else own
    return function.effects if function else Effect.NONE if name in _TRUTHS else ANYTHING


def takes_function(owner: Parameter) -> bool:
    wanted = converter_for(FunctionLike)
    return converter_for(owner.annotation) is wanted or "Callable" in str(owner.annotation)


def _owners(function: RFunction, call: Call) -> list[Parameter]:
    parameters = list(function.signature.parameters.values())
    keys = [key for key, _ in keyed(call)]
    return match_arguments(parameters, call.function, keys, function.labelled)


def possible(function: RFunction, call: Call) -> list[Effect]:
    """The effects of one call: several, if they turn on an argument whose value is not written."""
    silent = Effect.INVISIBLE if function.signature.return_annotation is None else Effect.NONE
    found = [function.effects | silent]
    if not function.effects_with:
        return found
    try:
        owners = _owners(function, call)
    except PolyformulaError:
        return [*found, *function.effects_with.values()]
    given = {
        python_name(key) if key and owner.kind == owner.VAR_KEYWORD else owner.name: x
        for (key, x), owner in zip(keyed(call), owners)
    }
    for (name, value), effects in function.effects_with.items():
        match given.get(name):
            case None | Call("list" | "c" | "function"):
                continue
            case String(text):
                is_so = isinstance(value, str) and value.startswith(text)
            case Number(number):
                is_so = number == value
            case Name(word) if word in _TRUTHS:
                is_so = _TRUTHS[word] == value
            case _:
                found.append(effects)
                continue
        if is_so:
            return [effects]
    return found


def declared(function: RFunction, call: Call) -> Effect:
    return reduce(or_, possible(function, call))


def visibility(function: RFunction, call: Call) -> bool | Visible:
    """Whether R prints the result at the prompt."""
    shown = {Effect.INVISIBLE not in effects for effects in possible(function, call)}
    return shown.pop() if len(shown) == 1 else Visible.UNKNOWN
