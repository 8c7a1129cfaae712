"""What `VarCorr`, `ranef` and `coef` give for a fit from `lmer` or `glmer`."""

import math
import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import match_choice
from polyformula.models.mixed.fit import GroupedModel
from polyformula.reports.list_of import ListOf, stacked
from polyformula.reports.report import ListReport
from polyformula.solver.rows import Floats
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers, model_digits, round_decimals
from polyformula.text.strings import padded
from polyformula.values.kinds import object_index
from polyformula.values.labels import rows_from_one
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame


def deviations_and_correlations(covariance: Floats) -> tuple[Floats, Floats]:
    deviations = np.sqrt(covariance.diagonal())
    with np.errstate(invalid="ignore"):
        return deviations, covariance / np.outer(deviations, deviations)


def lower_cells(matrix: Floats, decimals: int, is_fixed: bool = True) -> list[list[str]]:
    """The columns of a correlation matrix as text, with blanks from the diagonal up.

    Unless `is_fixed`, they have no more decimals than they need.
    """
    rounded = round_decimals(matrix.flat, decimals)
    texts = [f"{x:z.{decimals}f}" if x == x else "NaN" for x in rounded]
    columns = np.reshape(padded(texts if is_fixed else format_numbers(rounded)), matrix.shape)
    return [[""] * (k + 1) + column[k + 1 :] for k, column in enumerate(columns.tolist())]


class Variances(ListReport):
    """`result["g"]` is the covariance matrix of a term; `to_frame()` lists every parameter."""

    R_CLASS = ("VarCorr.merMod",)

    def __init__(self, fit: GroupedModel):
        seen: Counter[str] = Counter()
        self.terms: dict[str, tuple[list[str], Floats]] = {}
        for term in fit.random.terms:
            group = term.bar.group
            label = f"{group}.{seen[group]}" if seen[group] else group
            self.terms[label] = term.names, fit.covariance_of(term)
            seen[group] += 1
        self.residual = [] if fit.family.has_known_dispersion else [fit.dispersion]
        diagonals = (matrix.diagonal() for _, matrix in self.terms.values())
        self.variances = np.concatenate([*diagonals, self.residual])
        self.attrs = {"sc": math.sqrt(fit.dispersion)}

    def components(self) -> list[str]:
        return list(self.terms)

    def component(self, name: str) -> pd.DataFrame:
        names, covariance = object_index(self.terms[name][0]), self.terms[name][1]
        deviations, correlations = deviations_and_correlations(covariance)
        matrix = matrix_frame(covariance.copy(), names, names)
        matrix.attrs["stddev"] = pd.Series(deviations, names)
        matrix.attrs["correlation"] = matrix_frame(correlations, names, names)
        return matrix

    def to_frame(self) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = []
        for group, (names, covariance) in self.terms.items():
            deviations, correlations = deviations_and_correlations(covariance)
            rows += [(group, name, None, x**2, x) for name, x in zip(names, deviations)]
            rows += [
                (group, names[i], names[j], covariance[i, j], correlations[i, j])
                for i, j in combinations(range(len(names)), 2)
            ]
        rows += [("Residual", None, None, x, math.sqrt(x)) for x in self.residual]
        headers = ["grp", "var1", "var2", "vcov", "sdcor"]
        table = pd.DataFrame(rows, rows_from_one(len(rows)), headers)
        return table.astype({"var1": "string", "var2": "string"})

    as_data_frame = to_frame

    def render(
        self,
        digits: int | None = None,
        signif_stars: bool | None = None,
        comp: Sequence[str] = ("Std.Dev.",),
    ) -> str:
        digits, kinds = model_digits(digits, 2), ("Variance", "Std.Dev.")
        wanted = [match_choice(x, kinds, "comp") for x in np.ravel(comp).tolist()]
        pairs = zip(kinds, (self.variances, np.sqrt(self.variances)))
        numbers = {x: format_numbers(values, digits) for x, values in pairs if x in wanted}
        return self.laid_out(numbers, max(2, digits - 2))

    def laid_out(self, numbers: dict[str, list[str]], decimals: int) -> str:
        """With these columns, and then the correlations."""
        cells, rows = zip(*numbers.values()), []
        for group, (names, matrix) in self.terms.items():
            lower = lower_cells(deviations_and_correlations(matrix)[1], decimals)
            for k, (name, *own) in enumerate(zip(names, *lower * (len(names) > 1))):
                rows.append(["" if k else group, name, *next(cells), *own])
        rows += [["Residual", "", *last] for last in cells]
        headers = ["Groups", "Name", *numbers, "Corr", *[""] * len(rows)]
        return grid([""] * len(rows), headers, zip_longest(*rows, fillvalue=""), right=False)


@dataclass(frozen=True, repr=False, eq=False)
class RandomEffects(ListReport):
    """`result["g"]` has a row for each level. `to_frame()` adds conditional standard deviations."""

    R_CLASS = ("ranef.mer",)

    fit: GroupedModel
    has_variances: bool = True

    def components(self) -> list[str]:
        return list(self.fit.groups)

    def component(self, name: str) -> pd.DataFrame:
        return self.fit.effects_frame(self.fit.groups[name])

    def to_frame(self) -> pd.DataFrame:
        fit, tables, levels = self.fit, {}, dict[str, None]()
        rows = fit.factor.inverse_root() if self.has_variances else []
        root = fit.random.unscaling @ fit.factor.root * math.sqrt(fit.dispersion)
        for group, terms in fit.groups.items():
            effects = fit.effects_frame(terms)
            levels |= dict.fromkeys(effects.index[np.argsort(effects.iloc[:, 0], kind="stable")])
            tables[group] = table = effects.melt(var_name="term", value_name="condval")
            table.insert(1, "grp", np.tile(effects.index, effects.shape[1]))
            if rows:
                lines = [(y[x.effects], rows[x.effects]) for x in terms for y in root[x.effects]]
                spreads: Any = (sum(map(operator.mul, *pair)) for pair in lines)
                table["condsd"] = np.sqrt(np.concatenate([(x * x).sum(axis=1) for x in spreads]))
        table = stacked(tables, "grpvar")
        table["grp"] = pd.Categorical(table["grp"], list(levels))
        table["term"] = pd.Categorical(table["term"], table["term"].unique())
        return table.set_axis(rows_from_one(len(table)))

    as_data_frame = to_frame

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        groups = "".join(f" “{name}”" for name in self.components())
        note = f"with conditional variances for{groups} \n" * self.has_variances
        return printed(self.as_value(), digits) + note


class GroupCoefficients(ListOf):
    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.parts, digits) + 'attr(,"class")\n[1] "coef.mer"\n'


def group_coefficients(fit: GroupedModel) -> GroupCoefficients:
    fixed = fit.fixef().index.tolist()
    names = [name for term in fit.random.terms for name in term.names if name not in fixed] + fixed
    parts = {name: fit.with_fixed(fit.effects_frame(x), names) for name, x in fit.groups.items()}
    return GroupCoefficients(parts, "group", R_CLASS=("coef.mer",))
