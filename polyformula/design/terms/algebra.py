"""The right side of a formula multiplied out, in R's order.

formulaic's operators do `*`, `/` and `:`. Sums and differences are kept in one dict, because
its `+` copies both sides, which is quadratic in a long sum. Its `^` tries every tuple of terms,
and its `in` is `/` reversed, which is not R's `%in%`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias, cast

from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.types import Factor, OrderedSet, Term

from polyformula.syntax.deparse import deparse, deparse_label
from polyformula.syntax.grammar import CONSTANTS
from polyformula.syntax.limits import MAX_EXPANSION_STEPS, MAX_TERMS
from polyformula.syntax.tree import Call, Name, Node, Number, String, unchain, variable_names
from polyformula.syntax.underline import error_at

DOT = Name(".")

_Sum: TypeAlias = dict[Term, None]  # an ordered set that grows in place

_PRODUCTS = {
    operator.symbol: operator
    for operator in DefaultOperatorResolver().operators
    if operator.symbol in ("*", "/", ":")
}
_BINARY = frozenset(["+", "-", "^", "%in%", *_PRODUCTS])
_TRUTH = {"TRUE": 1, "True": 1, "FALSE": 0, "False": 0}
_STEPS_PER_TERM = 4  # making a Term costs about as much as handling four of its variables
_MASKS_PER_STEP = 8
_OFFSET_REMOVED = (
    "An offset cannot be removed with '-'. Write the formula without it, or write offset(-z) to "
    "change its sign."
)
_OFFSET_INTERACTS = "An offset cannot be part of an interaction. Add it on its own: + offset(z)."
_SPECIAL_INTERACTS = (
    "Add (x | g) or Error() by itself, as in y ~ a * b + Error(block/a). For a logical 'or', write "
    "I(a | b)."
)
_TOO_MANY = (
    f"The formula expands to too many terms: the limit is {MAX_TERMS:,}. "
    "Use fewer variables or a lower order of interaction."
)


@dataclass(frozen=True, slots=True)
class Caution:
    """A warning about how a formula is written."""

    message: str
    numeric: int | None = None  # it applies only if the variable with this index is no factor


class Expansion:
    """The variables, terms and intercept of a formula.

    `dot` holds what `.` stands for. `(x | g)` and `Error()` are set aside as `specials`. R ignores
    an offset's removal and drops its interactions; here these are errors. With `as_in_r`, they are
    not, and the specials are variables like any other.
    """

    def __init__(
        self,
        response: Node | None,
        right: Node,
        dot: tuple[Name, ...] | None,
        as_in_r: bool = False,
        keeps_order: bool = False,
    ) -> None:
        self.variables: list[Node] = []
        self.labels: list[str] = []
        self.offsets: list[int] = []
        self.intercept = True
        self.specials: dict[str, Call] = {}  # by label
        self.cautions: list[Caution] = []
        self._dot = dot
        self._as_in_r = as_in_r
        self._offset_nodes: dict[Term, Node] = {}
        self._cautioned: set[tuple[int | None, str]] = set()
        self._by_label: dict[str, Term] = {}
        self._steps = 0
        self._response = None if response is None else self._variable(response)
        terms = [_indexes(term) for term in self._expand(right, adding=True)]
        offsets = set(self.offsets)
        self.terms = list(filter(offsets.isdisjoint, terms))
        if not keeps_order:
            self.terms.sort(key=len)

    def label(self, term: Iterable[int]) -> str:
        return ":".join(self.labels[index] for index in term)

    def _variable(self, node: Node) -> Term:
        self._spend(node, 0, 2 * _STEPS_PER_TERM)
        label = deparse_label(node)
        if label not in self._by_label:
            term = self._by_label[label] = Term([Factor(str(len(self.variables)))])
            if isinstance(node, Call) and node.function == "offset":
                self.offsets.append(len(self.variables))
                self._offset_nodes[term] = node
            self.variables.append(node)
            self.labels.append(label)
        return self._by_label[label]

    def _spend(self, place: Node, terms: int, steps: int) -> None:
        """Refuse work past the limits, before it is done."""
        self._steps += steps
        if terms > MAX_TERMS or self._steps > MAX_EXPANSION_STEPS:
            raise error_at(place, _TOO_MANY)

    def _expand(self, node: Node, adding: bool) -> _Sum:
        """The terms of a node. `adding` is false under an odd number of minus signs."""
        first, links = unchain(node)
        specials = len(self.specials)
        # An operator such as `>` makes one variable of everything to its left.
        start = max((i + 1 for i, x in enumerate(links) if x.function not in _BINARY), default=0)
        terms = self._operand(links[start - 1] if start else first, adding)
        for link in links[start:]:
            right = link.arguments[1]
            if link.function == "+":
                added = self._expand(right, adding)
                terms.update(added)
                self._spend(link, len(terms), len(added))
            elif link.function == "-":
                self._remove(terms, right, adding)
            elif link.function == "^":
                terms = self._power(terms, link)
            else:
                terms = self._product(terms, self._expand(right, adding), link)
            if len(self.specials) > specials and link.function not in ("+", "-"):
                raise error_at(link, _SPECIAL_INTERACTS)
        return terms

    def _operand(self, node: Node, adding: bool) -> _Sum:
        match node:
            case Call("(" | "+", (inner,)):
                return self._expand(inner, adding)
            case Call("-", (inner,)):
                self._remove({}, inner, adding)
                return {}
            case Name("."):
                if self._dot is None:
                    raise error_at(node, "'.' stands for the other columns of data. Pass data=.")
                self._spend(node, len(self._dot), 0)
                return dict.fromkeys(map(self._variable, self._dot))
            case Name("NULL"):
                return {}
            case Name(name) if name in _TRUTH:
                self.intercept = _TRUTH[name] == adding
                return {}
            case Number(0 | 1 as value):
                self.intercept = value == adding
                return {}
            case Call("|" | "||" | "Error") if not self._as_in_r:
                if adding:
                    self.specials[deparse_label(node)] = node
                else:
                    self.specials.pop(deparse_label(node), None)
                return {}
        _check_variable(node)
        return {self._variable(node): None}

    def _remove(self, terms: _Sum, node: Node, adding: bool) -> None:
        removed = self._expand(node, not adding)
        self._spend(node, 0, len(removed))
        self._refuse_offsets(removed, _OFFSET_REMOVED)
        absent = [term for term in removed if term not in terms and term != self._response]
        if len(absent) < len(removed):
            # `- a*b` may well name interactions that were never there.
            absent = [term for term in absent if len(term.factors) == 1]
        if absent:
            label = self.label(_indexes(absent[0]))
            self.cautions.append(Caution(
                f"'- {label}' removes nothing: no such term comes before it. In a formula '-' "
                f"removes a term; to subtract values, write I(x - {label})."
            ))  # fmt: skip
        for term in removed:
            terms.pop(term, None)

    def _product(self, left: _Sum, right: _Sum, link: Call) -> _Sum:
        operator = link.function
        if not left or not right:
            kept = left if operator != ":" else {}
            empty = [side for side, terms in zip(link.arguments, (left, right)) if not terms]
            if any(isinstance(side, Number) for side in empty):
                self._caution_arithmetic(link, "is just its left side" if kept else "is no term")
            return kept
        self._refuse_offsets(left | right, _OFFSET_INTERACTS)
        if len(left) == 1 and left == right and DOT not in link.arguments:
            self._caution_square(next(iter(left)), link)
        if operator == "%in%":
            operator, right = ":", {Term(f for term in right for f in term.factors): None}
        if operator == "/":
            count, order = len(right), _size(left)
            steps = len(left) * order
        else:
            count, order, steps = len(left) * len(right), _order(left), 0
        self._spend(link, count, steps + count * (_STEPS_PER_TERM + order + _order(right)))
        product = _PRODUCTS[operator].to_terms(OrderedSet(left), OrderedSet(right))
        terms = dict.fromkeys(cast(Iterable[Term], product))
        self._spend(link, len(terms), 0)
        return terms

    def _power(self, base: _Sum, link: Call) -> _Sum:
        exponent = link.arguments[1]
        if not isinstance(exponent, Number) or not 2 <= exponent.value < math.inf:
            raise error_at(
                link,
                "Invalid power: in a formula '^' gives interactions up to an order, a number from "
                f"2 up. For arithmetic, write I({_brief(link)}).",
            )
        if len(base) > 1:
            self._refuse_offsets(base, _OFFSET_INTERACTS)
        elif base and link.arguments[0] != DOT:
            self._caution_square(next(iter(base)), link)
        factors = list(dict.fromkeys(factor for term in base for factor in term.factors))
        power = min(int(exponent.value), len(base))
        count = 0
        for order in range(1, power + 1):
            count += math.comb(len(base), order)
            self._spend(link, min(count, 2 ** len(factors) - 1), 0)
        # Most products repeat an earlier one, so they are tried on bit masks.
        bits = {factor: 1 << position for position, factor in enumerate(factors)}
        masks = products = [sum(bits[factor] for factor in term.factors) for term in base]
        for _ in range(power - 1):
            self._spend(link, 0, len(masks) * len(products) // _MASKS_PER_STEP)
            products = list(dict.fromkeys([one | other for one in masks for other in products]))
        self._spend(
            link, len(products), sum(_STEPS_PER_TERM + mask.bit_count() for mask in products)
        )
        return dict.fromkeys(Term(factors[bit] for bit in _set_bits(mask)) for mask in products)

    def _refuse_offsets(self, terms: _Sum, message: str) -> None:
        if self._offset_nodes and not self._as_in_r:
            for term in terms:
                if term in self._offset_nodes:
                    raise error_at(self._offset_nodes[term], message)

    def _caution_square(self, term: Term, link: Call) -> None:
        if len(term.factors) == 1:
            (index,) = _indexes(term)
            base, other = link.arguments
            meant = (
                Call("^", (base, Number(2))) if link.function in "*:" and base == other else link
            )
            self._caution_arithmetic(link, f"is just {self.labels[index]}", meant, index)

    def _caution_arithmetic(
        self, link: Call, effect: str, meant: Call | None = None, numeric: int | None = None
    ) -> None:
        # One is enough for `x*x*x`, and spelling out each link of a long chain is quadratic.
        if (numeric, effect) not in self._cautioned:
            self._cautioned.add((numeric, effect))
            self.cautions.append(Caution(
                f"In a formula, {_brief(link)} {effect}. For arithmetic, write "
                f"I({_brief(meant or link)}).", numeric
            ))  # fmt: skip


def _check_variable(node: Node) -> None:
    """Refuse what R refuses as a variable, and what it would take for something else."""
    match node:
        case Number() | Name() if isinstance(node, Number) or node.name in CONSTANTS:
            problem = (
                f"{deparse(node)} cannot be a term: only 0 and 1 can, to drop or keep the "
                "intercept. Put arithmetic inside I(), as in I(2 * x)."
            )
        case String(value):
            problem = f"A string cannot be a term. Write a column's name as {deparse(Name(value))}."
        case Call("~"):
            problem = "A formula can have only one '~'."
        case Call("offset", package=str()):
            problem = "With a package's name, R fits this as an ordinary term. Write offset(z)."
        case Call() if "." in variable_names(node):
            problem = "'.' cannot stand inside a function. Name the columns."
        case Name() | Call():
            return
        case _:
            problem = "A term is missing."
    raise error_at(node, problem)


def _brief(node: Node) -> str:
    text = deparse(node)
    return text if len(text) <= 80 else f"{text[:38]} ... {text[-38:]}"


def _indexes(term: Term) -> tuple[int, ...]:
    return tuple(sorted(int(factor.expr) for factor in term.factors))


def _order(terms: _Sum) -> int:
    return max(len(term.factors) for term in terms)


def _size(terms: _Sum) -> int:
    return len({factor for term in terms for factor in term.factors})


def _set_bits(mask: int) -> Iterable[int]:
    while mask:
        yield (bit := mask.bit_length() - 1)
        mask ^= 1 << bit
