"""The call that a result keeps, as R's `match.call` gives it."""

from contextlib import suppress

from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.reports.source import Source
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, String


def written_call(function: str, caller: Caller, given: dict[str, object], leading: int) -> Source:
    """As R shows a call whose `leading` arguments may have come without their names."""
    nodes = {
        name.rstrip("_").replace("_", "."): caller.spell(
            x, place if place < leading else None, name, name
        )
        for place, (name, x) in enumerate(given.items())
        if x is not None
    }
    for name, node in nodes.items():
        if isinstance(node, String) and "~" in node.value:
            with suppress(PolyformulaError):
                nodes[name] = parse(node.value)
    return Source.of(Call(function, tuple(nodes.values()), tuple(nodes)))
