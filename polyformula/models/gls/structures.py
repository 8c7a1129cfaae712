"""How the errors of `gls` and `lme` are correlated, and how their variance differs.

A structure is R source, such as `corAR1(form = ~t | g)`. On a fit's rows it has parameters with no
bounds, and at any of those it *whitens* columns: makes their errors independent and equal.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.function import defined, r_function
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import sides
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.models.mixed.random_design import group_of
from polyformula.models.specification import parse_formula
from polyformula.reports.source import Source
from polyformula.solver.rows import Floats, Integers
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Node, Number, chain
from polyformula.syntax.underline import error_at
from polyformula.values.kinds import numbers

TITLES = {
    "corAR1": "AR(1)",
    "corCAR1": "Continuous AR(1)",
    "corCompSymm": "Compound symmetry",
    "varIdent": "Different standard deviations per stratum",
    "varPower": "Power of variance covariate",
    "varExp": "Exponential of variance covariate",
    "varFixed": "fixed weights",
}
MAX_STRATA = 60
FITTED = parse("fitted(.)")


def _define(name: str, default: str, summary: str) -> Callable[..., Source]:
    def body(value: float | None = None, form: str = default) -> Source:
        start = () if value is None else (parse(repr(value)),)
        call = Call(name, (parse_formula(form), *start), ("form", "value")[: 1 + len(start)])
        return Source.of(call)

    return defined(body, name, summary, package="nlme")


corAR1 = _define("corAR1", "~1", "Errors k steps apart have correlation φ^k. `form` is `~ t | g`.")
corCAR1 = _define("corCAR1", "~1", "As `corAR1`, for times that need not be whole numbers.")
corCompSymm = _define("corCompSymm", "~1", "All errors in a group of `~ 1 | g` correlate alike.")
varIdent = _define("varIdent", "~1", "Each level of `~ 1 | g` has its own standard deviation.")
varPower = _define("varPower", "~fitted(.)", "The standard deviation is a power of a covariate.")
varExp = _define("varExp", "~fitted(.)", "The standard deviation is exponential in a covariate.")


@r_function("varFixed", package="nlme")
def varFixed(value: str) -> Source:
    """The variance is in proportion to the covariate of `~ v`."""
    return Source.of(Call("varFixed", (parse_formula(value),)))


@dataclass(frozen=True)
class Structure:
    kind: str
    covariate: Node
    groups: Node | None
    value: float | None  # to start from

    @classmethod
    def read(cls, given: Any, prefix: str, argument: str) -> "Structure":
        node = parse(given) if isinstance(given, str) else given
        node = Call("varFixed", (node,)) if getattr(node, "function", "") == "~" else node
        kinds = [kind for kind in TITLES if kind.startswith(prefix)]
        if not (isinstance(node, Call) and node.function in kinds):
            raise PolyformulaError(f"`{argument}` must be made by one of {', '.join(kinds)}.")
        form: Node = FITTED if node.function in ("varPower", "varExp") else Number(1.0)
        value = None
        for keyword, each in zip(node.keywords or [None] * len(node.arguments), node.arguments):
            match keyword, each:
                case "form" | "value" | None, Call("~"):
                    form = sides(each)[1]
                case "value" | None, Number() | Call("-", (Number(),)):
                    value = float(deparse(each))
                case _:
                    raise error_at(each, f"{node.function}() takes only `form`, and one `value`.")
        is_grouped = isinstance(form, Call) and form.function == "|"
        covariate, groups = form.arguments if is_grouped else (form, None)  # type: ignore[union-attr]
        return cls(node.function, covariate, groups, value)

    @property
    def factors(self) -> list[Node]:
        return [] if self.groups is None else factors_in(self.groups)

    @property
    def variables(self) -> list[Node]:
        return self.factors + [Call("I", (self.covariate,))] * self.has_covariate

    @property
    def has_covariate(self) -> bool:
        return self.covariate not in (FITTED, Number(1.0))

    @property
    def formula(self) -> str:
        return f"~{deparse(self.covariate)}" + (f" | {deparse(self.groups)}" if self.groups else "")

    def correlation(self, frame: ModelFrame, outer: list[Node]) -> "Correlation":
        """Unless it names its own groups, it has the `outer` ones of the random effects."""
        grouped = replace(self, groups=chain("/", outer)) if outer and not self.groups else self
        return (Exchangeable if self.kind == "corCompSymm" else Serial)(grouped, frame)

    def grouping(self, frame: ModelFrame) -> tuple[Integers, Any]:
        whole = np.zeros(frame.count, np.intp), [""]
        return group_of(frame, self.factors, "*") if self.groups else whole

    def values(self, frame: ModelFrame) -> Floats:
        return numbers(frame.values[frame.terms.variables.index(self.variables[-1])]).ravel()


def factors_in(node: Node) -> list[Node]:
    is_joined = isinstance(node, Call) and node.function in ("/", "*", ":", "(")
    return [y for x in node.arguments for y in factors_in(x)] if is_joined else [node]  # type: ignore[union-attr]


class Correlation(ABC):
    """It has one parameter, whose natural value lies between `lowest` and 1."""

    names: list[str]
    lowest: float

    def __init__(self, structure: Structure, frame: ModelFrame):
        self.structure, self.title = structure, TITLES[structure.kind]
        self.codes = structure.grouping(frame)[0]
        self.sizes = np.bincount(self.codes)
        if self.sizes.max() < 2:
            raise PolyformulaError("No group of `correlation` has two rows to correlate.")
        self.order = np.argsort(self.codes, kind="stable")
        self.starts = np.repeat(self.sizes.cumsum() - self.sizes, self.sizes)
        self.places = np.arange(frame.count) - self.starts  # within the group, in that order
        usual = self.prepare(frame)
        if not self.lowest < (start := structure.value or usual) < 1:
            raise PolyformulaError(f"`value` must be between {self.lowest:.3g} and 1.")
        self.start = special.logit([(start - self.lowest) / (1 - self.lowest)])

    @abstractmethod
    def prepare(self, frame: ModelFrame) -> float:
        """Set `names` and `lowest`, and give the value to start from."""

    @abstractmethod
    def independent(self, rows: Floats, rho: float) -> tuple[Floats, Floats]:
        """Uncorrelated combinations of the rows, which are in `order`, and their variances."""

    def natural(self, parameters: Floats) -> Floats:
        return self.lowest + (1 - self.lowest) * special.expit(parameters)

    def whitened(self, columns: Floats, parameters: Floats) -> tuple[Floats, float]:
        """With the log-determinant of the errors' covariance."""
        rows, variances = self.independent(columns[:, self.order], self.natural(parameters).item())
        result = np.empty_like(rows)
        result[:, self.order] = rows / np.sqrt(variances)
        return result, float(np.log(variances).sum())


class Exchangeable(Correlation):
    def prepare(self, frame: ModelFrame) -> float:
        self.names, self.lowest = ["Rho"], -1 / (self.sizes.max() - 1)
        return 0.0

    def independent(self, rows: Floats, rho: float) -> tuple[Floats, Floats]:
        """A group's sum, and then Helmert's contrasts, as in R's normalized residuals."""
        places, is_first, before = self.places, self.places == 0, rows.cumsum(axis=1) - rows
        sizes = np.repeat(self.sizes, self.sizes)
        lengths = np.sqrt(np.where(is_first, sizes, places * (places + 1)))
        combined = places * rows - before + before[:, self.starts]
        combined[:, is_first] = np.add.reduceat(rows, self.starts[is_first], axis=1)
        return combined / lengths, 1 - rho + is_first * rho * lengths**2


class Serial(Correlation):
    def prepare(self, frame: ModelFrame) -> float:
        structure, is_later = self.structure, self.places > 0
        times = structure.values(frame)[self.order] if structure.has_covariate else self.places
        by_time = np.lexsort((times, self.starts))
        self.order, self.gaps = self.order[by_time], np.diff(times[by_time], prepend=0)[is_later]
        self.names, self.lowest = ["Phi"], -1 if structure.kind == "corAR1" else 0
        if not self.gaps.all() or (self.lowest and (self.gaps % 1).any()):
            raise error_at(
                structure.covariate,
                "A group's times must be distinct and, for corAR1, whole steps apart. Name the "
                "groups, as in form = ~ t | g, or use corCAR1 for uneven times.",
            )
        if self.lowest and (np.diff(times, prepend=0)[is_later] != 1).any():
            self.title, self.names = "ARMA(1,0)", ["Phi1"]  # R's names for it
        if self.lowest and not structure.value and self.gaps.min() > 1:
            departs_from_r("With no two times one step apart, nlme's search never leaves φ = 0.")
        return 0.3 ** (1 / float(np.median(self.gaps)))  # where the criterion is not flat

    def independent(self, rows: Floats, rho: float) -> tuple[Floats, Floats]:
        """What the row before does not predict."""
        links = np.zeros(len(self.places))
        links[self.places > 0] = rho**self.gaps
        return rows - links * np.roll(rows, 1, axis=1), 1 - links**2


class VarianceFunction:
    """The log of a row's standard deviation is its stratum's parameter, times its `covariate`."""

    def __init__(self, structure: Structure, frame: ModelFrame, order: Integers, fitted: Floats):
        """As in R, the strata are numbered as they are met in the `order` of the groups."""
        self.structure, kind = structure, structure.kind
        codes, levels = structure.grouping(frame)
        met = pd.unique(codes[order])
        self.codes, self.names = np.argsort(met)[codes], [levels[k] for k in met]
        if len(met) > MAX_STRATA:
            raise PolyformulaError(f"{kind}() has {len(met):,} strata; the limit is {MAX_STRATA}.")
        self.title = TITLES[kind]
        self.held = {"varIdent": [0.0], "varFixed": [0.5] * len(met)}.get(kind, [])
        if kind in ("varPower", "varExp") and structure.groups:
            self.title += ", different strata"
        elif kind in ("varPower", "varExp"):
            self.names = ["power" if kind == "varPower" else "expon"]
        self.follows_fit = structure.covariate == FITTED
        is_constant = kind == "varIdent" or structure.covariate == Number(1.0)
        if is_constant != (kind == "varIdent") or (is_constant and structure.value is not None):
            raise PolyformulaError(
                "Write varIdent(form = ~ 1 | g), and the others with form = ~ v."
            )
        self.follow(fitted if self.follows_fit or is_constant else structure.values(frame))
        self.start = np.full(len(met) - len(self.held), structure.value or 0.0)

    def follow(self, values: Floats) -> None:
        kind = self.structure.kind
        if kind in ("varPower", "varFixed") and not values.all():
            raise error_at(self.structure.covariate, "This is 0 in a row, and so is its variance.")
        if kind == "varIdent":
            self.covariate = np.ones(len(values))
        else:
            self.covariate = values if kind == "varExp" else np.log(np.abs(values))

    def natural(self, parameters: Floats) -> Floats:
        return np.exp(parameters) if self.structure.kind == "varIdent" else parameters

    def whitened(self, columns: Floats, parameters: Floats) -> tuple[Floats, float]:
        logs = np.concatenate([self.held, parameters])[self.codes] * self.covariate
        return columns * np.exp(-logs), 2 * float(logs.sum())
