"""emmeans' grid of estimates: linear functions of a fit's coefficients, labelled by variables.

Averaging and contrasting each make another such grid, so every verb works on any of them.
"""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from polyformula.calls.arguments import Numbers, Strings, as_value
from polyformula.calls.function import RFunction, r_method
from polyformula.errors import PolyformulaError
from polyformula.inference.means.adjustments import Adjustment, Simultaneous, note
from polyformula.inference.means.families import FamilyOptions, contrast_matrix
from polyformula.inference.means.scales import Scale
from polyformula.inference.means.table import MeansTable
from polyformula.models.arguments import Level, Picked, Positive
from polyformula.models.grid import Grid, Points, rows_of
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.reports.report import Report, name_list
from polyformula.syntax.grammar import DECIMAL_PATTERN
from polyformula.text.numbers import format_number
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.coercion import as_floats, labelled, strings_of
from polyformula.values.kinds import Floats
from polyformula.values.limits import check_size

_NUMBER = re.compile(f"[-+]?{DECIMAL_PATTERN}")
_SIDES = {
    **dict.fromkeys(name_list("-1 - < left"), -1),
    **dict.fromkeys(name_list("1 + > right"), 1),
    **dict.fromkeys(name_list("0 2 != = two-sided both"), 0),
}


def _side(given: Any, name: str) -> int:
    if (key := str(given).removesuffix(".0")) not in _SIDES:
        raise PolyformulaError(f'`{name}` must be "<", ">" or "two-sided", not {given!r}.')
    return _SIDES[key]


def _pair(given: Any, name: str) -> tuple[bool, bool]:
    flags = as_floats(as_value(given, name)).tolist()
    if len(flags) not in (1, 2) or not set(flags) <= {0, 1}:
        raise PolyformulaError(f"`{name}` must be one or two flags: for intervals, and for tests.")
    return bool(flags[0]), bool(flags[-1])


def _families(given: Any, name: str) -> Any:
    return given if isinstance(given, bool | dict | list) else strings_of(as_value(given, name))


@dataclass(frozen=True)
class SummaryOptions:
    """The arguments of `summary`. A grid keeps any that it was made with."""

    infer: Annotated[Any, _pair] = (True, False)
    level: Level = 0.95
    adjust: Adjustment = "none"
    by: Strings = ()
    type: Literal["link", "lp", "linear.predictor", "response"] = "link"
    df: Positive | None = None
    null: Numbers = (0.0,)
    side: Annotated[Any, _side] = 0

    def changed(self, function: str, options: dict[str, Any], *leading: Any) -> "SummaryOptions":
        binding = RFunction(function, SummaryOptions).bind((*[None] * len(leading), *options))
        values = [*leading, *options.values()]
        for place, convert, name in binding.converters:
            values[place] = convert(values[place], name)
        return replace(self, **{p.name: x for p, x in zip(binding.parameters, values)})


@dataclass(frozen=True, repr=False, eq=False)
class MarginalMeans(Report):
    """Means, trends or contrasts. It prints as its `summary`, and `means["SE"]` is a column."""

    R_CLASS = ("emmGrid",)
    _EXTRAS = name_list("summary confint test contrast pairs")

    grid: Grid
    values: Floats
    functions: Floats  # their gradients, in the fit's stable coordinates
    uncertainty: Uncertainty
    undetermined: Callable[[Floats], Any]
    name: str
    scale: Scale | None
    settings: SummaryOptions = SummaryOptions(infer=(False, False))
    averaged: Sequence[str] = ()
    remarks: Sequence[str] = ()
    contrasted: str = ""
    pairs_within: frozenset[str] | None = None  # the `by` whose groups are each all pairs
    ratio_points: Points = field(default_factory=dict)  # labels for the scale of the response

    def combined(self, matrix: Any, grid: Grid, **changes: Any) -> "MarginalMeans":
        check_size(len(grid) * self.functions.shape[1], "These estimates")
        values, functions = matrix @ self.values, matrix @ self.functions
        # What cancels must be zero, or it would pass for a part that cannot be estimated.
        functions[np.abs(functions) < 1e-12 * (abs(matrix) @ np.abs(self.functions))] = 0
        is_nil = np.abs(values) < 1e-8 * (abs(matrix) @ np.abs(self.values))
        values[is_nil & ~functions.any(axis=1)] = 0
        return replace(self, grid=grid, values=values, functions=functions, **changes)

    def with_settings(self, function: str, options: dict[str, Any], *more: Any) -> "MarginalMeans":
        settings = self.settings.changed(function, options, *more)
        self.grid.checked(settings.by)
        return replace(self, settings=settings)

    def summary(self, *arguments: Any, **options: Any) -> MeansTable:
        """The table; see `polyformula.emmeans` for the options."""
        with np.errstate(all="ignore"):
            return self.with_settings("summary", options, *arguments)._table()

    def confint(self, parm: None = None, level: Any = 0.95, **options: Any) -> MeansTable:
        """The table with intervals."""
        if parm is not None:
            raise PolyformulaError("Marginal means take no `parm`. Give `level` by name.")
        return self.summary(**{"infer": (True, False), "level": level} | options)

    def test(self, null: Any = 0, **options: Any) -> MeansTable:
        """The table with tests against `null`, which is on the scale of the link."""
        return self.summary(**{"infer": (False, True), "null": null} | options)

    def pairs(self, reverse: bool = False, **options: Any) -> "MarginalMeans":
        """All differences, with Tukey's adjustment."""
        return self.contrast("pairwise", reverse=reverse, **options)

    @r_method
    def contrast(
        self,
        method: Any = "eff",
        interaction: Annotated[Any, _families] = False,
        *,
        simple: Strings = None,
        name: str = "contrast",
        ref: Picked = None,
        reverse: bool = False,
        exclude: Picked = None,
        include: Picked = None,
        max_degree: int = 6,
        **options: Any,
    ) -> "MarginalMeans":
        """Contrasts within each `by` group; see `polyformula.contrast`."""
        grid, chosen = self.grid, FamilyOptions(ref, reverse, exclude, include, max_degree)
        if simple:
            options["by"] = [x for x in grid.points if x not in grid.checked(simple)]
        asked = self.with_settings("contrast", options).settings
        by, groups = list(asked.by), grid.groups(asked.by)
        own = [x for x in grid.points if x not in by]
        if not own:
            raise PolyformulaError("There is nothing to contrast: every variable is in `by`.")
        points = grid.points | (self.ratio_points if asked.type == "response" else {})
        methods = [method] if interaction is True else interaction
        labels, blocks, firsts = [], [], []
        for group in range(groups.max() + 1):
            rows = np.flatnonzero(groups == group)
            part = replace(grid, points={x: points[x] for x in own}).rows(rows)
            found, matrix, adjust = _contrasts(part, method, methods, name, chosen)
            labels.append(found)
            blocks.append(matrix)
            firsts += [rows[0]] * matrix.shape[0]
        matrix = sparse.csr_array(sparse.block_diag(blocks))
        matrix = matrix[:, np.argsort(np.argsort(groups, kind="stable"))]
        texts = {x: [text for each in labels for text in each[x]] for x in labels[0]}
        if not texts.keys().isdisjoint(by):
            raise PolyformulaError(
                f"'{name}' is in `by` already. Give the contrasts another `name`."
            )
        held = rows_of({x: grid.points[x] for x in by}, firsts)
        settings = SummaryOptions((False, True), asked.level, adjust, by, asked.type, asked.df)
        scale, remarks = None, []
        if self.scale and np.allclose(matrix.sum(axis=1), 0):
            scale = self.scale.of_differences()
        if self.scale and self.scale.name and not scale:
            remarks = [
                f"Note: contrasts are still on the {self.scale.shown} scale. "
                "Consider using\n"
                "      regrid() if you want contrasts of back-transformed estimates."
            ]
        return self.combined(
            matrix,
            Grid(_factors(texts) | held, np.ones(len(firsts)), {}),
            name="estimate",
            scale=scale,
            settings=settings.changed("contrast", options),
            remarks=[x for x in self.remarks if x.startswith("Note")] or remarks,
            contrasted="*".join(own),
            pairs_within=frozenset(by) if adjust == "tukey" else None,
            ratio_points=_factors(texts, " / ") if scale else {},
        )

    def _table(self) -> MeansTable:
        settings, loadings = self.settings, self.uncertainty.loadings(self.functions)
        known = ~(self.undetermined(self.functions) | np.isnan(self.values))
        df = np.full(len(known), settings.df or np.nan)
        if settings.df is None:
            df[known] = self.uncertainty.df_of(self.functions[known])
        side, method = settings.side, settings.adjust
        groups = self.grid.groups(settings.by)
        method = method if np.bincount(groups).max() > 1 or method == "scheffe" else "none"
        is_pairs = self.pairs_within == frozenset(settings.by)
        needs_two_sides = method in ("tukey", "scheffe", "dunnettx")
        if (method == "tukey" and not is_pairs) or (side and needs_two_sides):
            method = "sidak"
        members = [np.flatnonzero(known & (groups == k)) for k in range(groups.max() + 1)]
        families = [Simultaneous(method, loadings[rows], side != 0) for rows in members]
        scale = self.scale if settings.type == "response" else None
        back: Any = scale.back if scale else np.asarray
        values, errors = self.values, self.uncertainty.lengths(loadings)
        columns = {scale.label if scale else self.name: back(values), "SE": errors, "df": df}
        if scale:
            columns["SE"] = errors * np.abs(scale.slope(values))
        notes = [f"Results are averaged over the levels of: {', '.join(self.averaged)}"]
        notes = [*notes[: len(self.averaged)], *self.remarks, *_line("{}", self.uncertainty.remark)]
        if self.scale and self.scale.name and not scale:
            notes.append(f"Results are given on the {self.scale.shown} (not the response) scale.")
        is_normal, scale_name = np.isinf(df[known]).all(), scale.name if scale else ""
        if settings.infer[0]:
            half = np.full(len(values), np.nan)
            for rows, family in zip(members, families):
                half[rows] = family.critical_values(settings.level, df[rows]) * errors[rows]
            ends = values - (np.inf if side < 0 else half), values + (np.inf if side > 0 else half)
            names = ("asymp.LCL", "asymp.UCL") if is_normal else ("lower.CL", "upper.CL")
            columns |= zip(names, np.sort([back(end) for end in ends], axis=0))
            notes.append(f"Confidence level used: {format_number(settings.level)}")
            notes += _line("Conf-level adjustment: {}", note(families, "estimates"))
            notes += _line("Intervals are back-transformed from the {} scale", scale_name)
        if settings.infer[1]:
            if len(settings.null) not in (1, len(values), *np.bincount(groups)):
                raise PolyformulaError("`null` needs one number, or one for each estimate.")
            null, p = np.resize(settings.null, len(values)), np.full(len(values), np.nan)
            t = (values - null) / errors
            members = [rows[~np.isnan(t[rows])] for rows in members]
            families = [Simultaneous(method, loadings[rows], side != 0) for rows in members]
            for rows, family in zip(members, families):
                p[rows] = family.p_values(t[rows] * (side or 1), df[rows])
            columns |= {"null": back(null)} if back(null).any() else {}
            columns |= {"z.ratio" if is_normal else "t.ratio": t, "p.value": p}
            notes += _line("P value adjustment: {}", note(families, "tests"))
            notes += _line("P values are {}-tailed", ("", "right", "left")[side])
            notes += _line("Tests are performed on the {} scale", scale_name)
        columns = {
            x: np.where(known | (x == "null"), undefined_as_nan(y), np.nan)
            for x, y in columns.items()
        }
        grid = replace(self.grid, points=self.grid.points | (self.ratio_points if scale else {}))
        return MeansTable(grid, list(settings.by), columns, notes, self.contrasted)

    def __getitem__(self, name: str) -> pd.Series:
        return self.summary()[name]

    def as_value(self) -> pd.DataFrame:
        return self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        return self.summary().to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.summary().render(digits)


def _line(pattern: str, filling: str) -> list[str]:
    return [pattern.format(filling)] if filling else []


def _factors(texts: dict[str, list[str]], minus: str = " - ") -> Points:
    return {
        x: labelled(np.arange(len(y)), [z.replace(" - ", minus) for z in y])
        for x, y in texts.items()
    }


def _level_names(points: Points) -> list[str]:
    """A variable whose values are all numbers puts its name before them, as in cyl4."""
    columns = {name: strings_of(value) for name, value in points.items()}
    named = (
        [x + y for y in own] if all(map(_NUMBER.fullmatch, own)) else own
        for x, own in columns.items()
    )
    return list(map(" ".join, zip(*named)))


def _contrasts(
    grid: Grid, method: Any, methods: Any, name: str, options: FamilyOptions
) -> tuple[dict[str, list[str]], Any, Any]:
    """Of one group: the columns of labels, the coefficients, and the default adjustment."""
    if not methods:
        labels, matrix, adjust = contrast_matrix(method, _level_names(grid.points), options)
        return {name: labels}, matrix, adjust
    if isinstance(methods, dict):
        methods = [methods.get(variable, "") for variable in grid.points]
    columns, matrices = {}, []
    for variable, each in zip(grid.points, itertools.cycle(methods)):
        levels = _level_names(grid.averaged([variable])[0].points)
        labels, matrix, _ = contrast_matrix(each, levels, options)
        columns[f"{variable}_{each if isinstance(each, str) else 'custom'}"] = labels
        matrices.append(matrix)
    matrix = reduce(sparse.kron, matrices[::-1])
    if matrix.shape[1] != len(grid):
        raise PolyformulaError("`interaction` needs factors that are crossed, not nested.")
    crossings = zip(*itertools.product(*list(columns.values())[::-1]))
    return dict(zip(columns, list(map(list, crossings))[::-1])), matrix, "none"
