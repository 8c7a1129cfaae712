"""Which R function a name means, and what its definition says of one call of it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, reduce
from inspect import Parameter
from operator import or_

from polyformula.calls.arguments import converter_for
from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.lacking import Lacking, lacking
from polyformula.calls.matching import match_arguments
from polyformula.calls.registry import FunctionLike, all_functions, python_name
from polyformula.errors import PolyformulaError
from polyformula.porter.translation.names import keyed, within
from polyformula.porter.translation.python import Visible
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String

DOTS = Name("...")
LITERALS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}
_OWN_ALIASES = ("put", "put.element", "element", "member")  # our names for `[<-`, `$` and the like


@cache
def _from_r() -> dict[str, RFunction]:
    """A name that only a package qualifies, as `readr::read_csv`, is found without it too."""
    own = {name: x for name, x in all_functions().items() if x.package != "polyformula"}
    own = {name: x for name, x in own.items() if name not in _OWN_ALIASES}
    return {name.rpartition("::")[2]: x for name, x in own.items()} | own


def known_function(name: str) -> RFunction | None:
    """Our function of this name in R."""
    return _from_r().get(name)


def meant(name: str, packages: Sequence[str]) -> RFunction | Lacking | None:
    """As in R, a name comes from the package that was attached last."""
    own, others = known_function(name), lacking(name)
    for package in reversed(packages):
        if qualified := known_function(f"{package}::{name}"):
            return qualified
        if own and own.package == package:
            return own
        if package in others and (others[package].masks or not own):
            return others[package]
    return own or next(iter(others.values()), None)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def matched(function: RFunction, node: Call) -> list[Parameter]:
    """The parameter of each argument."""
    shape = tuple(x if x == DOTS else Empty() for x in node.arguments)
    return [*_matched(function, Call(node.function, shape, node.keywords))]


@lru_cache(maxsize=4096)
def _matched(function: RFunction, node: Call) -> list[Parameter]:
    return matched_to(list(function.signature.parameters.values()), node, function.labelled)


def matched_to(
    parameters: Sequence[Parameter], node: Call, labelled: bool = False
) -> list[Parameter]:
    if DOTS in node.arguments:  # they may give any argument
        parameters = [
            p if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) else p.replace(default=None)
            for p in parameters
        ]
    given = [key for key, x in keyed(node) if x != DOTS]
    owners = iter(match_arguments(parameters, node.function, given, labelled))
    return [
        Parameter("dots", Parameter.VAR_POSITIONAL) if x == DOTS else next(owners)
        for x in node.arguments
    ]


def with_owners(function: RFunction, call: Call) -> list[tuple[Node, Parameter]]:
    """Each argument with its parameter, or none if they do not match."""
    with suppress(PolyformulaError):
        return list(zip(call.arguments, matched(function, call)))
    return []


def takes_function(owner: Parameter) -> bool:
    wanted = converter_for(FunctionLike)
    return converter_for(owner.annotation) is wanted or "Callable" in str(owner.annotation)


def check_choice(owner: Parameter, node: Node) -> None:
    """An option that we lack is a gap even without a trial."""
    convert = converter_for(owner.annotation)
    if isinstance(node, String) and convert and "Literal" in str(owner.annotation):
        convert(node.value, owner.name)


def _possible(function: RFunction, call: Call) -> list[Effect]:
    """The effects of one call: several, if they turn on an argument whose value is not written."""
    found = [function.effects]
    if not function.effects_with:
        return found
    owned = with_owners(function, call)
    if len(owned) < len(call.arguments) or DOTS in call.arguments:
        return [*found, *function.effects_with.values()]
    given = {
        python_name(key) if key and owner.kind == owner.VAR_KEYWORD else owner.name: x
        for (key, _), (x, owner) in zip(keyed(call), owned)
    }
    for (name, value), effects in function.effects_with.items():
        match given.get(name):
            case None:
                is_so = getattr(function.signature.parameters.get(name), "default", ...) == value
            case Call("list" | "c" | "function"):
                continue
            case String(text):
                is_so = isinstance(value, str) and value.startswith(text)
            case Number(number):
                is_so = number == value
            case Name(word) if word in LITERALS:
                is_so = LITERALS[word] == value
            case _:
                found.append(effects)
                continue
        if is_so:
            return [effects]
    return found


def named_effects(node: Node) -> Effect:
    """Those that the functions of ours which are named within may have."""
    found = Effect.NONE
    for each in within(node):
        if isinstance(each, Call) and (function := known_function(each.function)):
            found |= declared(function, each)
        elif isinstance(each, Name) and (function := known_function(each.name)):
            found |= function.effects
    return found


def declared(function: RFunction, call: Call) -> Effect:
    return reduce(or_, _possible(function, call))


def visibility(function: RFunction, call: Call) -> bool | Visible:
    """Whether R prints the result at the prompt."""
    gives_value = function.signature.return_annotation is not None
    shown = {gives_value and Effect.INVISIBLE not in x for x in _possible(function, call)}
    return shown.pop() if len(shown) == 1 else Visible.UNKNOWN
