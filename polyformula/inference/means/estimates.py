"""emmeans' grid of estimates: linear functions of a fit's coefficients, labelled by variables.

Averaging and contrasting each make another such grid, so every verb works on any of them.
"""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Annotated, Any, NoReturn

import numpy as np
import pandas as pd
from scipy import sparse

from polyformula.calls.arguments import Numbers, as_value, flag
from polyformula.calls.function import r_method
from polyformula.calls.matching import unknown_argument
from polyformula.calls.methods import method_of
from polyformula.design.verbs.within import subset as r_subset
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.levels import levels as r_levels
from polyformula.functions.factors.levels import set_levels
from polyformula.functions.frames.binding import rbind
from polyformula.functions.frames.ends import head, tail
from polyformula.inference.means.families import FamilyOptions, contrast_matrix
from polyformula.inference.means.joint import joint_table, joint_test
from polyformula.inference.means.lists import MeansList
from polyformula.inference.means.scales import Scale, scale_named
from polyformula.inference.means.summary import Summary, SummaryOptions, null_values
from polyformula.inference.means.table import MeansTable
from polyformula.models.arguments import Picked
from polyformula.models.grid import Grid, Points, rows_of
from polyformula.models.protocols.parametric import Parametric
from polyformula.reports.report import Report, name_list
from polyformula.syntax.grammar import DECIMAL_PATTERN
from polyformula.values.coercion import labelled, strings_of
from polyformula.values.kinds import Floats, List
from polyformula.values.limits import check_size
from polyformula.values.to_python import new_frame

_NUMBER = re.compile(f"[-+]?{DECIMAL_PATTERN}")


def _families(given: object, name: str) -> Any:
    return given if isinstance(given, bool | dict | list) else strings_of(as_value(given, name))


@dataclass(frozen=True, repr=False, eq=False)
class MarginalMeans(Report):
    """Means, trends or contrasts. It prints as its `summary`, and `means["SE"]` is a column."""

    R_CLASS = ("emmGrid",)
    _EXTRAS = name_list("summary confint test contrast pairs")

    grid: Grid
    values: Floats
    functions: Floats  # their gradients, in the fit's stable coordinates
    fit: Parametric  # under the uncertainty that suits these
    name: str
    scale: Scale | None
    settings: SummaryOptions = SummaryOptions(infer=(False, False))
    averaged: Sequence[str] = ()
    remarks: Sequence[str] = ()
    contrasted: str = ""
    pairs_within: frozenset[str] | None = None  # the `by` whose groups are each all pairs
    ratio_points: Points = field(default_factory=dict)  # labels for the scale of the response
    predicted: Points = field(default_factory=dict)  # covariates that follow the other variables
    made_from: tuple[Points, sparse.csr_array] | None = None  # the means, and their coefficients

    def combined(self, matrix: Any, grid: Grid, **changes: Any) -> "MarginalMeans":
        check_size(len(grid) * self.functions.shape[1], "These estimates")
        values, functions = matrix @ self.values, matrix @ self.functions
        # What cancels must be zero, or it would pass for a part that cannot be estimated.
        functions[np.abs(functions) < 1e-12 * (abs(matrix) @ np.abs(self.functions))] = 0
        is_nil = np.abs(values) < 1e-8 * (abs(matrix) @ np.abs(self.values))
        values[is_nil & ~functions.any(axis=1)] = 0
        changes = {"made_from": None, "predicted": {}} | changes
        return replace(self, grid=grid, values=values, functions=functions, **changes)

    def with_settings(self, function: str, options: dict[str, Any], *more: Any) -> "MarginalMeans":
        options = {"type" if x == "predict_type" else x: y for x, y in options.items()}
        scale = self.scale
        if (tran := options.pop("tran", None)) is not None:
            scale = scale_named(tran, scale)
        settings = self.settings.changed(function, options, *more)
        self.grid.checked(settings.by)
        return replace(self, settings=settings, scale=scale)

    def update(self, **options: Any) -> "MarginalMeans":
        """With other defaults for `summary`."""
        return self.with_settings("update", options)

    def rows(self, places: Any) -> "MarginalMeans":
        """Some of the estimates, as one family."""
        return replace(
            self,
            grid=self.grid.rows(places),
            values=self.values[places],
            functions=self.functions[places],
            settings=replace(self.settings, by=()),
            pairs_within=None,
            ratio_points=rows_of(self.ratio_points, places),
            predicted=rows_of(self.predicted, places),
            made_from=None,
        )

    @r_method
    def coef_method(self) -> pd.DataFrame:
        """A row for each mean, with its coefficient in each contrast."""
        if self.made_from is None:
            raise PolyformulaError("Only a whole result of contrast() has coefficients.")
        points, matrix = self.made_from
        names = [f"c.{k + 1}" for k in range(matrix.shape[0])]
        return new_frame([*points, *names], [*points.values(), *matrix.toarray()])

    def summary(self, *arguments: Any, **options: Any) -> MeansTable:
        """The table; see `polyformula.emmeans` for the options."""
        with np.errstate(all="ignore"):
            return Summary(self.with_settings("summary", options, *arguments)).table()

    def confint(self, parm: None = None, level: Any = 0.95, **options: Any) -> MeansTable:
        """The table with intervals."""
        if parm is not None:
            raise PolyformulaError("Marginal means take no `parm`. Give `level` by name.")
        return self.summary(**{"infer": (True, False), "level": level} | options)

    def test(self, null: Any = 0, joint: bool = False, **options: Any) -> MeansTable:
        """The table with tests against `null`, which is on the scale of the link."""
        if not flag(joint, "joint"):
            return self.summary(**{"infer": (False, True), "null": null} | options)
        for name in options.keys() - {"by"}:
            raise unknown_argument("test", name, ["null", "joint", "by"])
        asked = self.with_settings("test", {"null": null} | options)
        by, values = list(asked.settings.by), self.values - null_values(asked)
        groups = self.grid.groups(by)
        members = [groups == k for k in range(groups.max() + 1)]
        tests = [joint_test(self.fit, self.functions[rows], values[rows]) for rows in members]
        return joint_table(self.grid.averaged(by)[0], [], tests)

    def pairs(self, reverse: bool = False, **options: Any) -> "MarginalMeans":
        """All differences, with Tukey's adjustment."""
        return self.contrast("pairwise", reverse=reverse, **options)

    @r_method
    def contrast(
        self,
        method: Any = "eff",
        interaction: Annotated[Any, _families] = False,
        *,
        simple: Any = None,
        combine: bool = False,
        name: str = "contrast",
        ref: Picked = None,
        reverse: bool = False,
        exclude: Picked = None,
        include: Picked = None,
        max_degree: int = 6,
        enhance_levels: Annotated[Any, _families] = True,
        scale: Numbers = (1.0,),
        offset: Numbers = (0.0,),
        ratios: bool = True,
        **options: Any,
    ) -> "MarginalMeans":
        """Contrasts within each `by` group; see `polyformula.contrast`."""
        grid = self.grid
        chosen = FamilyOptions(ref, reverse, exclude, include, max_degree, enhance_levels)
        if (sets := _simple_sets(simple, grid)) is not None:
            if isinstance(sets, list):
                shape = (
                    vars(chosen) | options | {"scale": scale, "offset": offset, "ratios": ratios}
                )
                each = [
                    self.contrast(method, interaction, simple=x, name=name, **shape) for x in sets
                ]
                if combine:
                    return _stacked(each).with_settings("contrast", options)
                return MeansList({f"simple contrasts for {x.contrasted}": x for x in each})  # type: ignore[return-value]
            options["by"] = [x for x in grid.points if x not in grid.checked(sets)]
        asked = self.with_settings("contrast", options).settings
        by, groups = list(asked.by), grid.groups(asked.by)
        grid.checked(() if isinstance(enhance_levels, bool) else enhance_levels)
        own = [x for x in grid.points if x not in by]
        if not own:
            raise PolyformulaError("There is nothing to contrast: every variable is in `by`.")
        points = grid.points | self.predicted
        points |= self.ratio_points if asked.type == "response" else {}
        methods = [method] if interaction is True else interaction
        labels, blocks, shifts, firsts = [], [], [], []
        for group in range(groups.max() + 1):
            rows = np.flatnonzero(groups == group)
            part = replace(grid, points={x: points[x] for x in own}, nests={}).rows(rows)
            found, matrix, adjust = _contrasts(part, method, methods, name, chosen)
            labels.append(found)
            if {len(scale), len(offset)} - {1, matrix.shape[0]}:
                raise PolyformulaError("`scale` and `offset` need one number, or one a contrast.")
            blocks.append(sparse.diags_array(np.resize(scale, matrix.shape[0])) @ matrix)
            shifts.append(np.resize(offset, matrix.shape[0]))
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
        way_back, remarks = None, []
        if self.scale and ratios and np.allclose(matrix.sum(axis=1), 0):
            way_back = self.scale.of_differences()
        if self.scale and self.scale.name and not way_back:
            remarks = [
                f"Note: contrasts are still on the {self.scale.shown} scale. "
                "Consider using\n"
                "      regrid() if you want contrasts of back-transformed estimates."
            ]
        contrasts = self.combined(
            matrix,
            Grid(_factors(texts) | held, np.ones(len(firsts)), {}),
            name="estimate",
            scale=way_back,
            settings=settings.changed("contrast", options),
            remarks=[x for x in self.remarks if x.startswith("Note")] or remarks,
            contrasted="*".join(own),
            pairs_within=frozenset(by) if adjust == "tukey" else None,
            ratio_points=_factors(texts, " / ") if way_back else {},
            made_from=(grid.points, matrix),
        )
        return replace(contrasts, values=contrasts.values + np.concatenate(shifts))

    def __add__(self, other: "MarginalMeans") -> "MarginalMeans":
        return _bound(self, other)

    def __getitem__(self, name: str) -> pd.Series:
        return self.summary()[name]

    def as_value(self) -> pd.DataFrame:
        return self.to_frame()

    def as_data_frame(self) -> pd.DataFrame:
        return self.summary().as_data_frame()

    def to_frame(self) -> pd.DataFrame:
        return self.summary().to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.summary().render(digits)


def _simple_sets(simple: Any, grid: Grid) -> Any:
    """A tuple of variables to contrast together, or a list of such tuples."""
    if simple is None:
        return None
    if isinstance(simple, List) or any(np.ndim(x) for x in np.ravel(np.array(simple, object))):
        return [tuple(strings_of(as_value(x, "simple"))) for x in simple]
    names = tuple(strings_of(as_value(simple, "simple")))
    return [(x,) for x in grid.points if grid.groups([x]).any()] if names == ("each",) else names


def _stacked(grids: Sequence[MarginalMeans]) -> MarginalMeans:
    """As one family. A dot stands for a variable that some of them lack."""
    grouping = [name for each in grids for name in each.settings.by]
    names = dict.fromkeys(grouping + [name for each in grids for name in each.grid.points])

    def texts(name: str, is_ratio: bool) -> list[str]:
        tables = [
            (x.grid.points | (x.ratio_points if is_ratio else {}), len(x.grid)) for x in grids
        ]
        return [y for x, n in tables for y in (strings_of(x[name]) if name in x else ["."] * n)]

    values = np.concatenate([x.values for x in grids])
    averaged = ", ".join(dict.fromkeys(x for y in grids for x in y.averaged))
    remark = f"Results are averaged over some or all of the levels of: {averaged}"
    return replace(
        grids[0],
        grid=Grid(_factors({x: texts(x, False) for x in names}), np.ones(len(values)), {}),
        averaged=(),
        remarks=[remark] if averaged else [],
        values=values,
        made_from=None,
        predicted={},
        functions=np.vstack([x.functions for x in grids]),
        settings=replace(grids[0].settings, by=(), adjust="bonferroni"),
        ratio_points=_factors({x: texts(x, True) for x in grids[0].ratio_points}),
    )


@method_of(rbind, MarginalMeans)
def _bound(*grids: MarginalMeans, **options: Any) -> MarginalMeans:
    first = grids[0]
    if not all(
        isinstance(x, MarginalMeans) and x.fit.root is first.fit.root and x.scale == first.scale
        for x in grids
    ):
        raise PolyformulaError("Only estimates from one fit, on one scale, can be bound.")
    return _stacked(grids).with_settings("rbind", options)


@method_of(r_subset, MarginalMeans)
def _chosen(x: MarginalMeans, subset: Any) -> MarginalMeans:
    table = x.to_frame()
    return x.rows(table.index.get_indexer(r_subset(table, subset).index))


def _end(end: Any, x: MarginalMeans | MeansTable, n: float = 6) -> pd.DataFrame:
    places = end(np.arange(len(x.grid)), n)
    if isinstance(x, MarginalMeans):  # as in R, the tests are then adjusted for those rows alone
        return x.rows(places).summary().as_data_frame(keeps_digits=False)
    return x.frame_of_rows(places)


for _generic in (head, tail):
    method_of(_generic, (MarginalMeans, MeansTable))(partial(_end, _generic))


@method_of(r_levels, MarginalMeans)
@method_of(set_levels, MarginalMeans)
def _no_levels(x: MarginalMeans, **options: object) -> NoReturn:
    raise PolyformulaError("Marginal means have no levels to read or set. Use their table's.")


def _factors(texts: dict[str, list[str]], minus: str = " - ") -> Points:
    return {
        x: labelled(np.arange(len(y)), [z.replace(" - ", minus) for z in y])
        for x, y in texts.items()
    }


def _level_names(points: Points, enhanced: bool | list[str]) -> list[str]:
    """These variables put their names before their values, as in cyl4. True means the numeric."""
    columns = {name: strings_of(value) for name, value in points.items()}
    if isinstance(enhanced, bool):
        enhanced = [
            x for x, own in columns.items() if enhanced and all(map(_NUMBER.fullmatch, own))
        ]
    named = ([x * (x in enhanced) + y for y in own] for x, own in columns.items())
    return list(map(" ".join, zip(*named)))


def _contrasts(
    grid: Grid, method: Any, methods: Any, name: str, options: FamilyOptions
) -> tuple[dict[str, list[str]], Any, Any]:
    """Of one group: the columns of labels, the coefficients, and the default adjustment."""
    if not methods:
        levels = _level_names(grid.points, options.enhance_levels)
        labels, matrix, adjust = contrast_matrix(method, levels, options)
        return {name: labels}, matrix, adjust
    if isinstance(methods, dict):
        methods = [methods.get(variable, "") for variable in grid.points]
    columns, matrices = {}, []
    for variable, each in zip(grid.points, itertools.cycle(methods)):
        levels = _level_names(grid.averaged([variable])[0].points, True)
        labels, matrix, _ = contrast_matrix(each, levels, options)
        columns[f"{variable}_{each if isinstance(each, str) else 'custom'}"] = labels
        matrices.append(matrix)
    matrix = reduce(sparse.kron, matrices[::-1])
    if matrix.shape[1] != len(grid):
        raise PolyformulaError("`interaction` needs factors that are crossed, not nested.")
    crossings = zip(*itertools.product(*list(columns.values())[::-1]))
    return dict(zip(columns, list(map(list, crossings))[::-1])), matrix, "none"
