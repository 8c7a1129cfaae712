"""`summary` of marginal means: its options, and the intervals, tests and notes that follow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, Strings, as_value, number
from polyformula.calls.function import RFunction
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.errors import PolyformulaError
from polyformula.inference.means.adjustments import Adjustment, Simultaneous, across_groups, note
from polyformula.inference.means.table import MeansTable
from polyformula.inference.samples.p_adjust import AdjustMethod
from polyformula.models.arguments import ByName, FromZero, Level, Steps
from polyformula.reports.report import name_list
from polyformula.syntax.parser import parse
from polyformula.text.numbers import format_number
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.coercion import as_floats
from polyformula.values.columns import Columns
from polyformula.values.kinds import Floats, numbers

if TYPE_CHECKING:
    from polyformula.inference.means.estimates import MarginalMeans

_SIDES = {
    **dict.fromkeys(name_list("-1 - < left nonsuperiority"), -1),
    **dict.fromkeys(name_list("1 + > right noninferiority"), 1),
    **dict.fromkeys(name_list("0 2 != = two-sided both equivalence"), 0),
}


def _side(given: Any, name: str) -> int:
    if (key := str(given).removesuffix(".0")) not in _SIDES:
        raise PolyformulaError(f'`{name}` must be "<", ">" or "two-sided", not {given!r}.')
    return _SIDES[key]


def _df(given: object, name: str) -> float | None:
    if given is not None and not number(given, name) > 0:
        raise PolyformulaError(f"`{name}` must be above 0, not {given}.")
    return None if given is None else number(given, name)


def _pair(given: object, name: str) -> tuple[bool, bool]:
    flags = as_floats(as_value(given, name)).tolist()
    if len(flags) not in (1, 2) or not set(flags) <= {0, 1}:
        raise PolyformulaError(f"`{name}` must be one or two flags: for intervals, and for tests.")
    return bool(flags[0]), bool(flags[-1])


@dataclass(frozen=True)
class SummaryOptions:
    """The arguments of `summary`. A grid keeps any that it was made with."""

    infer: Annotated[Any, _pair] = (True, False)
    level: Level = 0.95
    adjust: Adjustment = "none"
    by: Strings = ()
    type: Literal["link", "lp", "linear.predictor", "response"] = "link"
    df: Annotated[Any, _df] = None
    null: Numbers = (0.0,)
    side: Annotated[Any, _side] = 0
    delta: FromZero = 0
    cross_adjust: Literal["sidak", AdjustMethod] = "none"
    scheffe_rank: Steps | None = None
    calc: ByName | pd.Series = None

    def changed(self, function: str, options: dict[str, Any], *leading: Any) -> "SummaryOptions":
        binding = RFunction(function, SummaryOptions).bind((*[None] * len(leading), *options))
        values = [*leading, *options.values()]
        for place, convert, name in binding.converters:
            values[place] = convert(values[place], name)
        return replace(self, **{p.name: x for p, x in zip(binding.parameters, values)})


def null_values(means: "MarginalMeans") -> Floats:
    null, sizes = means.settings.null, np.bincount(means.grid.groups(means.settings.by))
    if len(null) not in (1, len(means.values), *sizes):
        raise PolyformulaError("`null` needs one number, or one for each estimate.")
    return np.resize(null, len(means.values))


class Summary:
    """Each step adds its `columns` and its `notes`, in the order in which emmeans shows them."""

    def __init__(self, means: "MarginalMeans"):
        settings, uncertainty = means.settings, means.fit.uncertainty
        self.means, self.groups = means, means.grid.groups(settings.by)
        self.loadings = uncertainty.loadings(means.functions)
        self.errors = uncertainty.lengths(self.loadings)
        self.known = ~(means.fit.undetermined(means.functions) | np.isnan(means.values))
        self.df = np.full(len(self.known), settings.df or np.nan)
        if settings.df is None:
            self.df[self.known] = uncertainty.df_of(means.functions[self.known])
        self.is_normal = np.isinf(self.df[self.known]).all()
        self.scale = means.scale if settings.type == "response" else None
        self.scale_name = self.scale.name if self.scale else ""
        self.back: Any = self.scale.back if self.scale else np.asarray
        self.columns: dict[str, Floats] = {}
        self.notes: list[str] = []

    def table(self) -> MeansTable:
        means, calculated = self.means, self._calculated()
        self._add_estimates()
        if calculated.keys() & self.columns.keys():
            raise PolyformulaError("`calc` needs names that the table does not have already.")
        self.columns |= calculated
        if means.settings.infer[0]:
            self._add_intervals()
        if means.settings.infer[1]:
            self._add_tests()
        columns = {
            name: np.where(
                self.known | (name in ("null", *calculated)), undefined_as_nan(x), np.nan
            )
            for name, x in self.columns.items()
        }
        labels = means.predicted | (means.ratio_points if self.scale else {})
        grid = replace(means.grid, points=means.grid.points | labels)
        return MeansTable(grid, list(means.settings.by), columns, self.notes, means.contrasted)

    def _calculated(self) -> dict[str, Floats]:
        """The columns of `calc`, in which `.wgt.` is the number of rows behind a mean."""
        grid, calc = self.means.grid, self.means.settings.calc
        if calc is None:
            return {}
        if not isinstance(calc, Mapping | pd.Series):
            raise PolyformulaError('`calc` needs a name for each column, as in {"n": ".wgt."}.')
        counts = {} if self.means.contrasted else {".wgt.": grid.counts}
        evaluator = Evaluator(Scope(Columns(grid.points | counts)))
        sources = {x: str(y).lstrip("~ ") for x, y in calc.items()}
        return {str(x): numbers(evaluator.vector(parse(y)).value) for x, y in sources.items()}

    def _add_estimates(self) -> None:
        means, scale = self.means, self.scale
        errors = self.errors * np.abs(scale.slope(means.values)) if scale else self.errors
        name = scale.label if scale else means.name
        self.columns |= {name: self.back(means.values), "SE": errors, "df": self.df}
        self._note("Results are averaged over the levels of: {}", ", ".join(means.averaged))
        self.notes += means.remarks
        on_df = "Degrees-of-freedom method: user-specified" * bool(means.settings.df)
        self._note("{}", on_df or means.fit.uncertainty.remark)
        if means.scale and means.scale.name and not scale:
            self._note("Results are given on the {} (not the response) scale.", means.scale.shown)

    def _add_intervals(self) -> None:
        values, level, side = self.means.values, self.means.settings.level, self.means.settings.side
        half, families = np.full(len(values), np.nan), []
        for rows, family in self._families(self.known, side != 0):
            half[rows] = family.critical_values(level, self.df[rows]) * self.errors[rows]
            families.append(family)
        ends = values - (np.inf if side < 0 else half), values + (np.inf if side > 0 else half)
        names = ("asymp.LCL", "asymp.UCL") if self.is_normal else ("lower.CL", "upper.CL")
        self.columns |= zip(names, np.sort([self.back(end) for end in ends], axis=0))
        self._note("Confidence level used: {}", format_number(level))
        self._note("Conf-level adjustment: {}", note(families, "estimates", not self.known.all()))
        self._note("Intervals are back-transformed from the {} scale", self.scale_name)

    def _add_tests(self) -> None:
        settings, null = self.means.settings, null_values(self.means)
        side, delta, gaps = settings.side, settings.delta, self.means.values - null
        t = (gaps + side * delta if side or not delta else np.abs(gaps) - delta) / self.errors
        tail, p, families = side or -bool(delta), np.full(len(t), np.nan), []
        for rows, family in self._families(self.known & ~np.isnan(t), tail != 0):
            p[rows] = family.p_values(t[rows] * (tail or 1), self.df[rows])
            families.append(family)
        p, crossed = across_groups(p, self.groups, settings.cross_adjust)
        self.columns |= {"null": self.back(null)} if self.back(null).any() else {}
        self.columns |= {"z.ratio" if self.is_normal else "t.ratio": t, "p.value": p}
        self._note("P value adjustment: {}", note(families, "tests", not self.known.all()))
        self._note("Cross-group P-value adjustment: {}", crossed)
        if delta:
            claim = ("equivalence", "noninferiority", "nonsuperiority")[side]
            threshold = format_number(delta, 5)
            self.notes.append(f"Statistics are tests of {claim} with a threshold of {threshold}")
        self._note("P values are {}-tailed", ("", "right", "left")[tail])
        self._note("Tests are performed on the {} scale", self.scale_name)

    def _families(self, usable: Any, is_one_sided: bool) -> Iterator[tuple[Any, Simultaneous]]:
        """Each `by` group's rows, under the adjustment that emmeans allows for them."""
        settings, groups, rank = self.means.settings, self.groups, self.means.settings.scheffe_rank
        method, is_pairs = settings.adjust, self.means.pairs_within == frozenset(settings.by)
        if np.bincount(groups).max() == 1 and method != "scheffe":
            method = "none"
        needs_two_sides = method in ("tukey", "scheffe", "dunnettx")
        if (method == "tukey" and not is_pairs) or (is_one_sided and needs_two_sides):
            method = "sidak"
        for group in range(groups.max() + 1):
            rows = np.flatnonzero(usable & (groups == group))
            yield (
                rows,
                Simultaneous(method, self.loadings[rows], is_one_sided, rank),
            )

    def _note(self, pattern: str, filling: str) -> None:
        if filling:
            self.notes.append(pattern.format(filling))
