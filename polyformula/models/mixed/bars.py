"""The terms `(x | g)` of a formula, written out: no `||`, and one group for each."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from polyformula.design.terms.terms import Terms, expand
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Node, Number, chain
from polyformula.syntax.underline import error_at


class Bar(NamedTuple):
    """Some effects that vary together, between the levels of the crossed `factors`."""

    effects: Terms
    factors: tuple[Node, ...]
    written: Node  # for errors to underline
    separator: str = ":"  # in the names of the levels

    @property
    def group(self) -> str:
        return deparse(chain(":", self.factors))

    @property
    def node(self) -> Node:
        return bar_of(self.effects.formula.arguments[-1], chain(":", self.factors))


def bar_of(effects: Node, group: Node) -> Node:
    return Call("(", (Call("|", (effects, group)),))


def bars_in(terms: Terms) -> list[Bar]:
    return [
        Bar(term.effects, factors, term.call)
        for term in terms.random
        for factors in reversed(nested_groups(term.call.arguments[1]))
    ]


def nested_groups(node: Node) -> list[tuple[Node, ...]]:
    """For `a/b`, the groups `a` and `b:a`."""
    match node:
        case Call("(", (inner,)):
            return nested_groups(inner)
        case Call("/", (outer, inner)):
            groups = nested_groups(outer)
            return groups + [(*factors, *groups[-1]) for factors in nested_groups(inner)]
        case Call(":", (left, right)):
            return [(*a, *b) for a in nested_groups(left) for b in nested_groups(right)]
        case Call("+" | "-" | "*" | "^" | "%in%") | Number():
            raise error_at(node, "A group is g, a:b or a/b. For two, write (1 | a) + (1 | b).")
    return [(node,)]


def term_nodes(effects: Terms) -> list[Node]:
    return [chain(":", [effects.variables[k] for k in term]) for term in effects.terms]


def sum_of(intercept: bool, nodes: Sequence[Node]) -> Node:
    return chain("+", nodes if intercept and nodes else [Number(float(intercept)), *nodes])


@lru_cache(maxsize=256)
def has_double_bars(node: Node) -> bool:
    return "||" in deparse(node)


def without_double_bars(node: Node) -> Node:
    """`(x || g)` as `((1 | g) + (0 + x | g))`, which is how R shows it."""
    match node:
        case Call("||", (left, group)):
            effects = expand(Call("~", (left,)), None)
            sides = [sum_of(False, [each]) for each in term_nodes(effects)]
            sides[:0] = [Number(1.0)] * effects.intercept
            return chain("+", [bar_of(side, group) for side in sides or [left]])
        case Call("~" | "+" | "-" | "(", arguments) if has_double_bars(node):
            return Call(node.function, tuple(map(without_double_bars, arguments)), span=node.span)
    return node
