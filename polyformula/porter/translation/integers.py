"""Where a script could tell R's integers from its doubles, so that its port must keep them apart.

Elsewhere a loop may count with `range`, whose ints stand for doubles, and `seq(0, 10, by=2)` may
give integers. A function declares that it `shows_integers`, as `class` and `str` do. From each
statement that names one, this follows the assignments back to all that may reach it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from polyformula.calls.function import FUNCTIONS
from polyformula.calls.registry import load_folder
from polyformula.porter.translation.names import is_call, keyed, mentioned, target_of
from polyformula.syntax.tree import Call, Name, Node, Number, walk

# Their results are the same for an integer as for a double.
_BLIND = frozenset(["~", ":", "/", "^", "==", "!=", "<", "<=", ">", ">=", "%in%"])
_BLOCKS = ("{", "if", "for", "while", "repeat")
_WITH_TIBBLES = ("tibble", "dplyr", "tidyr", "purrr")  # which print each column's type
_Sources: TypeAlias = dict[str, list[Node]]


def told_apart(script: Node) -> set[int]:
    """The ids of counters that must be integers, literals that must be floats, and shown parts."""
    load_folder("functions")
    load_folder("design")
    sources = _sources(script)
    called = {x.function for x in walk(script) if isinstance(x, Call)}
    showing = set(filter(_shows_integers, mentioned(script) - (sources.keys() - called)))
    own = {
        name: set().union(*(mentioned(x) for x in values if is_call(x, "function")))
        for name, values in sources.items()
    }
    while showing and (more := {x for x in own.keys() - showing if own[x] & showing}):
        showing |= more
    shown = _reaching([x for x in _statements(script) if mentioned(x) & showing], sources)
    names = {x.name for x in shown if isinstance(x, Name)}
    counters = [x.arguments[0] for x in walk(script) if is_call(x, "for")]
    told = [x for x in counters if target_of(x) in names] + [x for x in shown if is_call(x, "[")]
    for given in (x for call in shown if isinstance(call, Call) for x in _kept_as_ints(call)):
        told += _literals_in(given, sources)
    return set(map(id, told))


def _sources(script: Node) -> _Sources:
    """What each variable or parameter is ever given, in whichever function."""
    sources: _Sources = defaultdict(list)
    for node in (x for x in walk(script) if is_call(x, "<-", "<<-", "%<>%", "for")):
        sources[target_of(node.arguments[0]) or ""].append(node.arguments[1])
    own = {name: x for name, values in sources.items() for x in values if is_call(x, "function")}
    for call in (x for x in walk(script) if is_call(x, *own)):
        given = keyed(call)
        free = (key for key in own[call.function].keywords if key not in dict(given))
        for key, value in [*given, *keyed(own[call.function])[:-1]]:
            sources[key or next(free, None) or ""].append(value)
    return sources


def _shows_integers(name: str) -> bool:
    function = FUNCTIONS.get(name)
    return function is not None and (function.shows_integers or function.package in _WITH_TIBBLES)


def _kept_as_ints(call: Call) -> list[Node]:
    """The arguments that would stay integers if they were Python's ints, as a new column would."""
    if (function := FUNCTIONS.get(call.function)) is None:
        return []
    if function.package not in _WITH_TIBBLES:
        return list(call.arguments) if function.keeps_ints else []
    own = function.signature.parameters
    return [x for key, x in keyed(call) if key and key not in own]


def _literals_in(node: Node, sources: _Sources, seen: frozenset[str] = frozenset()) -> list[Node]:
    """Those that a sum or a product is made of."""
    if isinstance(node, Name) and node.name not in seen and len(seen) < 3:
        parts, seen = sources.get(node.name, []), seen | {node.name}
    elif is_call(node, *"(+-*"):
        parts = list(node.arguments)
    else:
        return [node] if isinstance(node, Number) else []
    return [x for part in parts for x in _literals_in(part, sources, seen)]


def _statements(node: Node) -> Iterator[Node]:
    if is_call(node, *_BLOCKS):
        yield from (x for each in node.arguments for x in _statements(each))
    else:
        yield node


def _reaching(pending: list[Node], sources: _Sources) -> list[Node]:
    """These nodes, and all that may pass its type on to one of them."""
    found, followed = [], set()
    while pending:
        found.append(node := pending.pop())
        name = node.function if isinstance(node, Call) else getattr(node, "name", None)
        if name in sources and name not in followed:
            followed.add(name)
            pending += sources[name]
        if isinstance(node, Call) and name not in _BLIND:
            pending += node.arguments[:1] if name in ("[", "[[", "$") else node.arguments
    return found
