"""The tree of an R expression.

Operators are calls, as in R: `a + b` is `Call("+", (a, b))`, `(a)` is `Call("(", (a,))` and
`m[, 1]` is `Call("[", (m, Empty(), 1))`. Nodes compare and hash by meaning, not by position.

A sum of 10,000 terms is a tree 10,000 deep, so code that walks a tree loops over `unchain` and
recurses only into the operands, whose depth the parser limits.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from polyformula.syntax.grammar import CONSTANTS, binary_precedence


@dataclass(frozen=True, slots=True)
class Span:
    """Where a node was typed, so that an error can underline it."""

    source: str
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start) + 1


@dataclass(frozen=True, slots=True)
class _Located:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Name(_Located):
    """A variable, or a word that R reserves for a constant: TRUE, NA, NULL, Inf."""

    name: str


@dataclass(frozen=True, slots=True)
class Verbatim(Name):
    """Python source that has no R spelling. It prints as it is, with no backticks."""


@dataclass(frozen=True, slots=True)
class Number(_Located):
    value: float
    integer: bool = False  # typed with an L


@dataclass(frozen=True, slots=True)
class String(_Located):
    value: str


@dataclass(frozen=True, slots=True)
class Empty(_Located):
    """An argument left blank."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Call(_Located):
    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str | None, ...] = ()  # one an argument, or empty if none is named
    package: str | None = None  # the `stats` of `stats::poly(x)`
    _hash: int = field(init=False)

    def __post_init__(self) -> None:
        # The arguments hold their own hashes already, so this never recurses.
        object.__setattr__(self, "_hash", hash((self.function, self.arguments, self.keywords)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        pending: list[tuple[object, object]] = [(self, other)]
        while pending:
            left, right = pending.pop()
            if left is right:
                continue
            if isinstance(left, Call) and isinstance(right, Call):
                if left._outline() != right._outline():
                    return False
                pending.extend(zip(left.arguments, right.arguments))
            elif type(left) is not type(right) or left != right:
                return False
        return True

    def _outline(self) -> tuple[object, ...]:
        return self._hash, self.function, len(self.arguments), self.keywords, self.package

    def __repr__(self) -> str:
        first, links = unchain(self)
        if not links:
            return f"Call{(self.function, self.arguments, self.keywords, self.package)!r}"
        heads = "".join(f"Call({link.function!r}, (" for link in reversed(links))
        return heads + repr(first) + "".join(f", {link.arguments[1]!r}))" for link in links)

    def __reduce__(self) -> tuple[Any, ...]:
        # Rebuilt through the constructor, because strings hash differently in each process.
        first, links = unchain(self)
        if links:
            return _rechain, (first, [(x.function, x.arguments[1], x.span) for x in links])
        return _recall, (self.function, self.arguments, self.keywords, self.package, self.span)

    def __deepcopy__(self, memo: object) -> "Call":
        return self


Node: TypeAlias = Name | Number | String | Empty | Call


def _recall(
    function: str,
    arguments: tuple[Node, ...],
    keywords: tuple[str | None, ...],
    package: str | None,
    span: Span | None,
) -> Call:
    return Call(function, arguments, keywords, package, span=span)


def _rechain(node: Node, links: Iterable[tuple[str, Node, Span | None]]) -> Node:
    for function, operand, span in links:
        node = Call(function, (node, operand), span=span)
    return node


def is_binary(call: Call) -> bool:
    """Whether a call is an operator between two operands. `$` and `[` are not."""
    return (
        len(call.arguments) == 2
        and binary_precedence(call.function) is not None
        and not call.keywords
        and call.package is None
    )


def unchain(node: Node) -> tuple[Node, list[Call]]:
    """The leftmost operand, and the binary operators applied to it, innermost first.

    For `a * b + c` these are `a` and the calls `a * b` and `a * b + c`.
    """
    links = []
    while isinstance(node, Call) and is_binary(node):
        links.append(node)
        node = node.arguments[0]
    links.reverse()
    return node, links


def chain(operator: str, operands: Iterable[Node]) -> Node:
    """One or more operands joined from the left: `a + b + c`."""
    first, *rest = operands
    return _rechain(first, ((operator, operand, None) for operand in rest))


def variable_names(node: Node) -> list[str]:
    """R's `all.vars`: each name once, in order, without functions or reserved constants.

    As in R, `d$x` gives both `d` and `x`, and `T` and `F` count as variables.
    """
    names = (each.name for each in walk(node) if isinstance(each, Name))
    return [name for name in dict.fromkeys(names) if name not in CONSTANTS]


def replace_names(node: Node, replacement: Callable[[Name, Call | None], Node]) -> Node:
    """A copy in which each name has become `replacement(name, the call that holds it)`."""

    def visit(node: Node, parent: Call | None) -> Node:
        if isinstance(node, Name):
            return replacement(node, parent)
        if not isinstance(node, Call):
            return node
        first, links = unchain(node)
        if links:
            return _rechain(
                visit(first, links[0]),
                [(link.function, visit(link.arguments[1], link), link.span) for link in links],
            )
        arguments = tuple([visit(argument, node) for argument in node.arguments])
        return Call(node.function, arguments, node.keywords, node.package, span=node.span)

    return visit(node, None)


def walk(node: Node) -> Iterator[Node]:
    """Every node of a tree, in the order in which they were written."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Call):
            pending.extend(reversed(node.arguments))
