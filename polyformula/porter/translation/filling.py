"""Where `x[i] <- value` may change `x` itself. A copy each time would make a long loop quadratic.

That is safe from the statement that makes `x` up to the first that could keep it in another place.
"""

import math
from collections.abc import Iterator

from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import (
    assigned,
    calls_in,
    in_this_function,
    is_call,
    literal_name,
    read_before_set,
)
from polyformula.syntax.tree import Call, Name, Node, Number, Span, walk

_MAKERS = words("numeric double integer vector rep rep_len matrix array rnorm runif")
_KEEP_NOTHING = words("[ [[ length seq_along nrow ncol dim")
_SHORT = 10_000  # elements, which take no longer to copy than a call takes


def filled_in_place(script: Call) -> set[Span]:
    """The places of such targets as `x[i]`, in loops, where nothing else can hold `x`."""
    found: set[Span] = set()
    hidden = {name for x in calls_in(script, "function") for name in set(_kept(x)) - _locals(x)}
    for block in calls_in(script, "{"):
        unshared: set[str] = set()
        for statement in block.arguments:
            unshared.difference_update(_kept(statement) if unshared else ())
            if unshared and is_call(statement, "for", "while", "repeat"):
                targets = (x.arguments[0] for x in in_this_function(statement) if is_call(x, "<-"))
                found.update(
                    x.span
                    for x in targets
                    if is_call(x, "[") and x.span and literal_name(x.arguments[0]) in unshared
                )
            elif is_call(statement, "<-") and _may_be_long(statement.arguments[1]):
                unshared |= {literal_name(statement.arguments[0]) or ""} - hidden
    return found


def _may_be_long(node: Node) -> bool:
    if not is_call(node, *_MAKERS):
        return False
    sizes = [max(x.value, 1) for x in walk(node) if isinstance(x, Number)]
    is_variable = any(isinstance(x, Name) and not x.name.startswith("NA") for x in walk(node))
    return is_variable or math.prod(sizes) > _SHORT


def _kept(node: Node) -> Iterator[str]:
    """The variables that are set, or used as a whole."""
    firsts = {id(x.arguments[0]) for x in calls_in(node, *_KEEP_NOTHING) if x.arguments}
    return (x.name for x in walk(node) if isinstance(x, Name) and id(x) not in firsts)


def _locals(function: Call) -> set[str | None]:
    """The names that can only be a function's own: its parameters, and what it sets first."""
    body = function.arguments[-1]
    return {*function.keywords} | ({*assigned(body)} - read_before_set(body, set()).keys())
