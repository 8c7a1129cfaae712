"""The places of a careful port, each with the other spellings that are proposed for it.

A spelling is exact if it gave the careful value. `d["x"]` is not, since R's column has no names.
But it is akin, so it is the place's loose spelling, and is written if what uses it comes out exact,
as `r.mean(d["x"])` does. Each proposal is tried on its holes' exact values and on their loose ones.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from polyformula.calls.function import RFunction
from polyformula.calls.python_source import respell
from polyformula.porter.rewrites.patterns import Proposal, Terms, always
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import is_call, one_line
from polyformula.syntax.tree import Node, walk


@dataclass(eq=False)
class Option:
    """A proposal, and what has held of it on every visit so far."""

    proposal: Proposal
    holes: list["Place"]
    is_careful: bool = False  # it is the careful form itself, round loose holes
    holds_exactly: bool = True  # with exact holes
    holds_loosely: bool = True  # with loose ones
    compute: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        self.terms = self.proposal.terms


@dataclass(eq=False)
class Place:
    node: Any
    options: list[Option] = field(default_factory=list)
    function: RFunction | None = None  # that it calls
    constant: tuple[Any, Any] | None = None
    is_hole: bool = False
    is_steady: bool = False  # it comes from literals alone
    is_sure: bool = False  # as an index: it is steady, or its function declares it to be one
    is_once: bool = False  # it is in no loop or function
    is_alone: bool = False  # it is a whole statement, so its value is dropped
    visits: int = 0
    loose: Option | None = None  # that gives its loose spelling
    has_differed: bool = False  # its loose value has been other than the careful one
    is_broken: bool = False  # it has no one loose spelling for all visits
    plainest: tuple[Option, bool] | None = None  # the first of its spellings
    sorted_at: int = -1  # when that was found, by the Witness's count of changes

    @property
    def has_loose(self) -> bool:
        is_used = self.has_differed and self.loose
        return not (self.is_broken or is_used and not all(x.has_loose for x in is_used.holes))

    def spellings(self) -> Iterator[tuple[Option, bool]]:
        """Those that have held, the plainest first, each with whether its holes are loose."""
        loose = [x for x in self.options if x.holds_loosely and all(y.has_loose for y in x.holes)]
        yield from ((x, True) for x in loose if not x.is_careful)
        yield from ((x, False) for x in self.options if x.holds_exactly and not x.is_careful)
        yield from ((x, True) for x in loose if x.is_careful)


def operands(node: ast.AST) -> Iterator[ast.expr]:
    """What a careful call, operator or index is given."""
    for child in ast.iter_child_nodes(node):
        if child is getattr(node, "func", None) or not isinstance(child, ast.expr | ast.keyword):
            continue
        if isinstance(child, ast.keyword) or is_wrapping(child):
            yield from operands(child)
        else:
            yield child


def is_wrapping(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name("r"), "each" | "at")):
            return True
    return isinstance(node, ast.keyword | ast.Slice | ast.Tuple | ast.Starred)


def as_it_is(node: ast.expr) -> Proposal:
    """The careful form, with its operands as holes."""
    holes = list(operands(node))

    def build(parts: Sequence[ast.expr]) -> ast.expr:
        given = dict(zip(map(id, holes), parts))

        def part(child: Any) -> Any:
            return given.get(id(child)) or (rebuilt(child, part) if is_wrapping(child) else child)

        return rebuilt(node, part)

    return Proposal(holes, build, Terms(sturdy=always))


def rebuilt(node: Any, change: Callable[[Any], Any]) -> Any:
    """A copy with each child changed. In a list, a child may become several."""
    made = copy.copy(node)
    for name, own in ast.iter_fields(node):
        if isinstance(own, ast.AST):
            setattr(made, name, change(own))
        elif isinstance(own, list):
            parts = (change(x) if isinstance(x, ast.AST) else x for x in own)
            setattr(made, name, [y for x in parts for y in (x if isinstance(x, list) else [x])])
    return made


def plainest(node: Any, places: dict[int, Place], shown: Set[Node]) -> Any:
    """The node with each rewrite that held. An argument that is `shown` keeps R's spelling."""

    def written(node: Any, is_loose: bool, is_shown: bool) -> Any:
        if not is_shown and shown and hasattr(node, "is_argument") and _in_r(node) in shown:
            if source := _misspelt(node):
                return py.of_r("shown_as", spelled(node, is_loose, False), py.constant(source))
            is_shown = True
        return spelled(node, is_loose, is_shown)

    def spelled(node: Any, is_loose: bool, is_shown: bool) -> Any:
        place = places.get(id(node))
        if place and is_loose and place.has_differed and place.loose:
            return built(place.loose, True, is_shown, node)
        for option, is_loosely in place.spellings() if place and place.visits else ():
            if (found := built(option, is_loosely, is_shown, node)) is not None:
                return found
        return rebuilt(node, lambda child: written(child, False, is_shown))

    def built(option: Option, is_loose: bool, is_shown: bool, node: Any) -> Any:
        holes = (x.node for x in option.holes)
        parts = [x if x is node else written(x, is_loose, is_shown) for x in holes]
        found = None if None in parts else option.proposal.build(parts)
        return None if found and is_shown and _in_r(found) != _in_r(node) else found

    return written(node, False, False)


def _in_r(node: ast.expr) -> Node:
    return respell(node, "\n")


def _misspelt(node: ast.expr) -> str | None:
    """R's source of an argument, if a print would show another. `a_b` passes for `a.b`."""
    source = getattr(node, "in_r", None)
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    if source is None or is_text or not source.span:
        return None
    if any(is_call(x, "function", "{", "if") for x in walk(source)):
        return None
    typed, ours = (one_line(x).replace("_", ".") for x in (source, _in_r(node)))
    return None if typed == ours else one_line(source)
