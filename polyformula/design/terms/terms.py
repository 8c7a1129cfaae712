"""What a formula says, before any data are read: R's `terms()`.

R's coding rule: a factor in a term gets contrasts if what is left of the term without it, its
margin, is empty or lies within an earlier term. Otherwise it gets all its dummies. Without an
intercept, the first factor of the model gets all its dummies too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cached_property
from itertools import accumulate, islice
from operator import and_
from typing import Any, NamedTuple, TypeAlias

from polyformula.design.terms.algebra import DOT, Caution, Expansion
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.reports.source import Source, wrapped
from polyformula.syntax.tree import Call, Name, Node, chain, replace_names, unchain, variable_names
from polyformula.syntax.underline import error_at
from polyformula.values.kinds import List

# A term as the labels of its variables, so that `a:b` in one formula is `b:a` in another.
TermKey: TypeAlias = frozenset[str]


class Special(Flag):
    """What only some models accept in a formula."""

    NONE = 0
    RANDOM = auto()  # (x | g) and (x || g)
    PARTS = auto()  # y ~ x | z
    STRATA = auto()  # Error(block/plot)
    ALL = RANDOM | PARTS | STRATA


_OR = "For a logical 'or', write I(a | b)."
_REFUSALS = {
    Special.RANDOM: "This model has no random effects. Use lmer() or glmer(), or aov() with "
    f"Error(g) for a designed experiment. {_OR}",
    Special.PARTS: "This model takes no '|'. For absorbed effects use feols(), for instruments "
    f"ivreg(), and for random effects lmer() with (1 | g). {_OR}",
    Special.STRATA: "Error() is for aov() and manova().",
}


class RandomTerm(NamedTuple):
    call: Call  # `x | g` or `x || g`
    effects: "Terms"
    groups: "Terms"


@dataclass(frozen=True, eq=False, repr=False)
class Terms:
    """A formula multiplied out. Terms and offsets hold indexes into `variables`.

    The Terms within `random`, `parts` and `strata` have the same variables, so one model frame
    serves them all.
    """

    formula: Call  # with the dot written out
    response: Node | None
    variables: tuple[Node, ...]  # the response first; offsets and removed variables too
    variable_labels: tuple[str, ...]
    offsets: tuple[int, ...]
    intercept: bool
    terms: tuple[tuple[int, ...], ...]
    labels: tuple[str, ...]
    cautions: tuple[Caution, ...]
    uncovered: tuple[tuple[bool, ...], ...]  # by term and variable: no earlier term has the margin
    random: tuple[RandomTerm, ...] = ()
    parts: tuple["Terms", ...] = ()  # one after each `|`
    strata: "Terms | None" = None
    source: Source | None = None  # if the user made these from a formula

    R_CLASS = ("terms", "formula")

    @property
    def attrs(self) -> dict[str, Any]:
        """Those of R's attributes that are plain vectors."""
        flags = {"intercept": int(self.intercept), "response": int(self.response is not None)}
        return {"term.labels": list(self.labels), "order": list(map(len, self.terms)), **flags}

    def as_formula(self) -> Source:
        """For a function that is given these in place of a formula."""
        if self.source is None and not all(isinstance(x, Name) for x in self.variables):
            raise PolyformulaError(
                "In R, a fit's terms carry what functions such as poly() learned. Give the fit "
                "itself for that, or formula(fit) to learn it again."
            )
        if self.source is not None:
            return self.source
        source = Source.of(self.formula)
        source.keeps_order = list(self.terms) != sorted(self.terms, key=len)
        return source

    def parts_in_r(self) -> List:
        return Source.of(self.formula).parts_in_r()

    def __repr__(self) -> str:
        departs_from_r("Terms print as their formula, without the attributes that R lists.")
        return wrapped(self.formula)

    @property
    def column_names(self) -> list[str]:
        """The variables as a model frame names them: a lone name has no backticks."""
        return [re.sub("^`([^`]*)`$", r"\1", label) for label in self.variable_labels]

    @property
    def term_keys(self) -> list[TermKey]:
        return [frozenset([self.variable_labels[k] for k in term]) for term in self.terms]

    @cached_property
    def predictors(self) -> tuple[int, ...]:
        """The variables that are in a term, in order."""
        return tuple(sorted({variable for term in self.terms for variable in term}))

    @property
    def used(self) -> set[int]:
        """The variables that reach the fit. Subtracted ones only decide which rows are complete."""
        inner = [*self.parts, *(side for term in self.random for side in term[1:]), self.strata]
        terms = [term for each in (self, *filter(None, inner)) for term in each.terms]
        return {*range(self.response is not None), *self.offsets, *(k for x in terms for k in x)}

    def with_parts(self, *right_sides: Node) -> "Terms":
        """With more parts, whose variables join these. The formula stays."""
        whole, parts = self._joined(right_sides)
        return replace(whole, parts=(*whole.parts, *parts))

    def _joined(self, right_sides: Sequence[Node]) -> tuple["Terms", list["Terms"]]:
        """These terms and those of each right side, all on one list of variables."""
        others = [expand(Call("~", (side,)), None) for side in right_sides]
        nodes: dict[str, Node] = {}
        for each in (self, *others):
            nodes = nodes | dict(zip(each.variable_labels, each.variables)) | nodes
        for each in filter(lambda each: each.offsets, others):
            raise error_at(each.variables[each.offsets[0]], "An offset goes with the main terms.")
        places = {label: k for k, label in enumerate(nodes)}

        def moved(old: Terms) -> Terms:
            new = [places[label] for label in old.variable_labels]
            return replace(
                old,
                variables=tuple(nodes.values()),
                variable_labels=tuple(nodes),
                terms=tuple(tuple(new[k] for k in term) for term in old.terms),
                cautions=tuple(
                    x if x.numeric is None else replace(x, numeric=new[x.numeric])
                    for x in old.cautions
                ),
                random=tuple(RandomTerm(x, moved(y), moved(z)) for x, y, z in old.random),
                parts=tuple(map(moved, old.parts)),
                strata=old.strata and moved(old.strata),
            )

        return moved(self), list(map(moved, others))

    def all_offsets(self, count: int) -> list[int]:
        """Among `count` evaluated values: the formula's offsets, and an `offset=` after them."""
        return [*self.offsets, *range(len(self.variables), count)]

    def full_coding(self, is_factor: Sequence[bool]) -> tuple[tuple[bool, ...], ...]:
        """For each variable of each term, whether it is a factor that gets all its dummies."""
        needs_baseline = not self.intercept
        coding = []
        for term, uncovered in zip(self.terms, self.uncovered):
            row = []
            for variable, full in zip(term, uncovered):
                factor = bool(is_factor[variable])
                row.append(factor and (full or needs_baseline))
                needs_baseline = needs_baseline and not factor
            coding.append(tuple(row))
        return tuple(coding)

    def warnings(self, is_factor: Sequence[bool]) -> list[str]:
        """Where R's reading of the formula is unlikely to be the one that was meant."""
        messages = [
            caution.message
            for caution in self.cautions
            if caution.numeric is None or not is_factor[caution.numeric]
        ]
        if any(is_factor) and any(len(term) > 1 for term in self.terms):
            messages.extend(islice(self._order_warnings(is_factor), 1))
        return messages

    def _order_warnings(self, is_factor: Sequence[bool]) -> Iterator[str]:
        """R takes `wt:hp` to hold the margin `wt`, but only terms that add factors to it do."""
        by_numbers = defaultdict(list)
        for position, term in enumerate(self.terms):
            if self.response is None or 0 not in term:
                by_numbers[tuple(index for index in term if not is_factor[index])].append(position)
        coding = self.full_coding(is_factor)
        for positions in by_numbers.values():
            terms = [self.terms[position] for position in positions]
            for position, term, uncovered in zip(positions, terms, _uncovered(terms)):
                for variable, needed, full in zip(term, uncovered, coding[position]):
                    if is_factor[variable] and needed and not full:
                        margin = ":".join(self.variable_labels[i] for i in term if i != variable)
                        yield (
                            "The fit depends on the order of the terms: R leaves a level of "
                            f"{self.variable_labels[variable]} out of {self.labels[position]} as "
                            f"if {margin} were in the model, and it is not. Add + {margin}."
                        )

    def restricted(self, positions: Sequence[int]) -> "Terms":
        """These terms alone, coded as a model of their own. The formula and variables stay."""
        terms = tuple(self.terms[position] for position in positions)
        labels = tuple(self.labels[position] for position in positions)
        return replace(self, terms=terms, labels=labels, uncovered=tuple(_uncovered(terms)))

    def contains(self, outer: int, inner: int) -> bool:
        """Whether term `inner` is marginal to term `outer`, as `a` is to `a:b`, but not to `a`."""
        return set(self.terms[inner]) < set(self.terms[outer])


def sides(formula: Node) -> tuple[Node | None, Node]:
    """The response, if there is one, and the right side."""
    match formula:
        case Call("~", (Call("~") as response, _)):
            raise error_at(response, "A formula can have only one '~'.")
        case Call("~", (response, right)):
            return response, right
        case Call("~", (right,)):
            return None, right
    raise error_at(formula, 'A formula needs a ~, as in "y ~ x".')


def has_dot(formula: Call) -> bool:
    """Whether the terms depend on the columns of the data."""
    return "." in variable_names(formula.arguments[-1])


def split_parts(right: Node) -> list[Node]:
    """The pieces of `x | z | w`."""
    first, links = unchain(right)
    start = max((k + 1 for k, link in enumerate(links) if link.function != "|"), default=0)
    return [links[start - 1] if start else first, *(link.arguments[1] for link in links[start:])]


def expand(
    formula: Call,
    columns: tuple[str, ...] | None,
    accepted: Special = Special.NONE,
    keeps_order: bool = False,
) -> Terms:
    """Multiply a formula out. `columns` are the names in the data; None if there are no data."""
    response, whole = sides(formula)
    right, *parts = split_parts(whole)
    if parts and Special.PARTS not in accepted:
        raise error_at(whole, _REFUSALS[Special.PARTS])
    dot = None
    if columns is not None and "." in variable_names(right):
        dot = _dot_columns(response, columns)
    expansion = Expansion(response, right, dot, keeps_order=keeps_order)
    if dot:
        right = replace_dot(right, chain("+", dot))
    parts = [replace_dot(part, right) for part in parts]
    if dot or parts:
        written = chain("|", [right, *parts])
        formula = Call("~", (*formula.arguments[:-1], written), span=formula.span)
    terms = _with_specials(_main_terms(formula, expansion), expansion.specials.values(), accepted)
    return terms.with_parts(*parts) if parts else terms


def _with_specials(terms: Terms, specials: Iterable[Call], accepted: Special) -> Terms:
    for call in specials:
        kind = Special.STRATA if call.function == "Error" else Special.RANDOM
        if kind not in accepted:
            raise error_at(call, _REFUSALS[kind])
        if kind is Special.STRATA and (terms.strata or len(call.arguments) != 1):
            raise error_at(call, "Add one Error() by itself, as in y ~ a * b + Error(block/a).")
        terms, inner = terms._joined(call.arguments)
        if kind is Special.STRATA:
            terms = replace(terms, strata=inner[0])
        else:
            terms = replace(terms, random=(*terms.random, RandomTerm(call, *inner)))
    return terms


def _main_terms(formula: Call, expansion: Expansion) -> Terms:
    response = sides(formula)[0]
    terms, cautions = expansion.terms, expansion.cautions
    uncovered = list(_uncovered(terms))
    if response is not None and (0,) in terms:
        # R drops the term only after it has settled the coding of the others.
        position = terms.index((0,))
        del terms[position], uncovered[position]
        cautions.append(Caution(
            f"The response {expansion.labels[0]} appeared on the right-hand side and was dropped."
        ))  # fmt: skip
    return Terms(
        formula=formula,
        response=response,
        variables=tuple(expansion.variables),
        variable_labels=tuple(expansion.labels),
        offsets=tuple(expansion.offsets),
        intercept=expansion.intercept,
        terms=tuple(terms),
        labels=tuple(map(expansion.label, terms)),
        cautions=tuple(dict.fromkeys(cautions)),
        uncovered=tuple(uncovered),
    )


def replace_dot(node: Node, value: Node) -> Node:
    """`node` with `value` for each dot."""

    def replacement(name: Name, parent: Call | None) -> Node:
        if name != DOT:
            return name
        # R shows `. - a` as `(a + b) - a`. Deparsing adds the parentheses that are needed.
        is_sum = isinstance(value, Call) and value.function in ("+", "-")
        if is_sum and parent is not None and parent.function == "-":
            return Call("(", (value,))
        return value

    return replace_names(node, replacement)


def _dot_columns(response: Node | None, columns: tuple[str, ...]) -> tuple[Name, ...]:
    used = set() if response is None else set(variable_names(response))
    for name, count in Counter(columns).items():
        if count > 1:
            raise PolyformulaError(
                f"'.' is ambiguous: the data have {count} columns named '{name}'. Rename them."
            )
    return tuple(Name(column) for column in columns if column not in used)


def _uncovered(terms: Sequence[tuple[int, ...]]) -> Iterator[tuple[bool, ...]]:
    """For each variable of each term, whether its margin lies within no earlier term."""
    holders: defaultdict[int, int] = defaultdict(int)  # by variable, a bit for each term with it
    for position, term in enumerate(terms):
        masks = [holders[variable] for variable in term]
        before = accumulate(masks[:-1], and_, initial=-1)
        after = list(accumulate(masks[:0:-1], and_, initial=-1))
        yield tuple(not left & right for left, right in zip(before, reversed(after)))
        for variable in term:
            holders[variable] |= 1 << position
