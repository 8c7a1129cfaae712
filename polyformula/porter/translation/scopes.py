"""The variables that exist at a point of the script, and what the source proves of each."""

import ast
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from polyformula.errors import PolyformulaError
from polyformula.porter.translation.python import Function, Py
from polyformula.syntax.tree import Call, Node


class Gap(PolyformulaError):
    """A statement cannot be ported. The message says why and, if it can, what to use."""


class Undefined(Gap):
    """It reads a name that nothing in the script sets."""


def needs(what: str, line: int) -> Gap:
    return Gap(f"It needs `{what}` from line {line}, which is not ported.")


@dataclass(frozen=True, eq=False)
class Variable:
    """Each assignment makes another, so `is` tells whether a name has been set since."""

    function: Function | None = None  # if it surely holds one
    made_by: Call | None = None  # the call whose value it surely holds
    stands_on: Mapping[str, "Variable"] = field(default_factory=dict)  # what that call named
    lost_at: int | None = None  # the line of the gap that would have set it
    is_attached: bool = False  # it only stands for a column of an attached frame


Variables: TypeAlias = dict[str, Variable]


@dataclass
class Environment:
    """The script's own, or a function's."""

    parent: "Environment | None"
    sets: Counter[str]  # how many places in it set each variable
    parameters: frozenset[str] = frozenset()
    defaults: Mapping[str, Node] = field(default_factory=dict)
    variables: Variables = field(default_factory=dict)
    masks: list[ast.expr] = field(default_factory=list)  # frames whose columns hide variables
    reads: set[str] = field(default_factory=set)  # the variables around it that it uses
    results: list[Py] = field(default_factory=list)
    loops: int = 0
    looped: frozenset[str] = frozenset()  # what a turn of the present loops may set

    def outward(self) -> Iterator["Environment"]:
        yield self
        if self.parent:
            yield from self.parent.outward()

    def find(self, name: str) -> Variable | None:
        """The variable that the name means here. A function may run after later assignments."""
        if name in self.variables:
            return self.variables[name]
        if self.loops and name in self.looped:
            return Variable()
        for scope in itertools.islice(self.outward(), 1, None):
            known = scope.variables.get(name)
            if known and not known.is_attached and (known.lost_at or scope.sets[name] <= 1):
                return known
            if (known and not known.is_attached) or scope.sets[name]:
                return Variable()
        return None

    def reached(self, name: str) -> Variables:
        """A variable and, if it is a function, all those that calling it may read."""
        pending, found = [name], Variables()
        while pending:
            if (each := pending.pop()) not in found and (known := self.find(each)):
                found[each] = known
                pending += known.function.reads if known.function else ()
        return found


def joined(first: Variables, second: Variables) -> Variables:
    """The variables after one of two paths."""
    both = {
        name: Variable(lost_at=a.lost_at or b.lost_at)
        for name, a in first.items()
        if (b := second.get(name, a)) is not a
    }
    return first | second | both
