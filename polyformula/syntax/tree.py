"""The tree of an R expression.

Operators are calls, as in R: `a + b` is `Call("+", (a, b))`, `(a)` is `Call("(", (a,))` and
`m[, 1]` is `Call("[", (m, Empty(), 1))`. Nodes compare and hash by meaning, not by position.
"""

from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Span:
    """Where a node was typed, so that an error can underline it."""

    source: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class _Located:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Name(_Located):
    """A variable, or a word that R reserves for a constant: TRUE, NA, NULL, Inf."""

    name: str


@dataclass(frozen=True, slots=True)
class Number(_Located):
    value: float
    integer: bool = field(default=False, compare=False)  # typed with an L


@dataclass(frozen=True, slots=True)
class String(_Located):
    value: str


@dataclass(frozen=True, slots=True)
class Empty(_Located):
    """An argument left blank."""


@dataclass(frozen=True, slots=True)
class Call(_Located):
    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str | None, ...] = ()  # one an argument, or empty if none is named
    package: str | None = None  # the `stats` of `stats::poly(x)`


Node: TypeAlias = Name | Number | String | Empty | Call
