"""`cld`: letters that are shared by the means which a test does not tell apart (Piepho 2004)."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from polyformula.calls.arguments import Strings
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.table import MeansTable
from polyformula.inference.means.verbs import first_grid
from polyformula.models.arguments import Level
from polyformula.text.numbers import format_number
from polyformula.values.coercion import text_of
from polyformula.values.limits import check_size

_SYMBOLS = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_CAUTION = (
    "NOTE: If two or more means share the same grouping symbol,\n"
    "      then we cannot show them to be different.\n"
    "      But we also did not show them to be the same."
)


@r_function("cld", package="multcomp", pairs=False)
def cld(
    object: MarginalMeans,
    *,
    sort: bool = True,
    alpha: Level = 0.05,
    Letters: Strings = _SYMBOLS,
    reversed: bool = False,
    decreasing: bool = False,
    **options: Any,
) -> MeansTable:
    """Marginal means in order, with a `.group` of letters from their pairwise comparisons.

    `reversed` or `decreasing` puts the largest first. The options are those of `summary`, and
    `adjust` is also that of the comparisons.

    Examples
    --------
    >>> means = emmeans(lm("weight ~ group", data=dataset("PlantGrowth")), "group")
    >>> cld(means, Letters="ab")[".group"].tolist()
    [' a ', ' ab', '  b']
    """
    means = first_grid(object).with_settings("cld", options)
    table, symbols = means.summary(), "".join(filter(None, Letters))
    groups, estimates = means.grid.groups(table.by), next(iter(table.columns.values()))
    is_reversed = sort and (reversed or decreasing)
    order = np.lexsort((estimates if sort else np.isnan(estimates), groups))
    adjust = options.get("adjust", "tukey")
    tests = means.rows(order).pairs(by=table.by, adjust=adjust).test()
    differs, marks = iter(tests.columns["p.value"] < alpha), [""] * len(order)
    for group in range(groups.max() + 1):
        rows = order[groups[order] == group]
        different = [pair for pair in combinations(range(len(rows)), 2) if next(differs)]
        rows = rows[~np.isnan(estimates[rows])]  # those come last
        sets = _alike(len(rows), [pair for pair in different if max(pair) < len(rows)])
        sets = sets[::-1] if is_reversed else sets
        if len(sets) > len(symbols):
            raise PolyformulaError(f"These means need {len(sets)} `Letters`.")
        for k, row in enumerate(rows):
            marks[row] = " " + "".join(x if k in own else " " for x, own in zip(symbols, sets))
    if not sort:
        order = np.sort(order)
    elif is_reversed:
        order = order[::-1][np.argsort(groups[order[::-1]], kind="stable")]
    level = f"significance level used: alpha = {format_number(alpha)}"
    return replace(
        table,
        grid=table.grid.rows(order),
        columns={name: column[order] for name, column in table.columns.items()},
        notes=[*dict.fromkeys([*table.notes, *tests.notes]), level, _CAUTION],
        texts={".group": text_of([marks[row] for row in order])},
    )


def _alike(count: int, different: list[tuple[int, ...]]) -> list[set[int]]:
    """The largest sets that hold no pair of different means: split each that does, and absorb."""
    sets = [set(range(count))]
    for pair in different:
        whole = [x for x in sets if not x.issuperset(pair)]
        halves = [x - {k} for x in sets if x.issuperset(pair) for k in pair]
        sets = whole + [x for x in halves if not any(x <= y for y in whole)]
        check_size(len(sets), "These comparisons", 1000, "groups")
    return sorted(sets, key=sorted)
