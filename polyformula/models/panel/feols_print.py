"""A fit from `feols`, in fixest's layout."""

import math
import textwrap
from typing import Any

import numpy as np

from polyformula.errors import departs_from_r
from polyformula.models.panel.effects import WithEffects
from polyformula.models.tails import f_p
from polyformula.options import current
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse
from polyformula.text.coefficients import stars
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, round_decimals
from polyformula.text.strings import padded

LEGEND = "0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1\n"


def summary_text(fit: WithEffects) -> str:
    response, spelling = fit.terms.variable_labels[0], fit.specification.spelling
    lines = [f"OLS estimation, Dep. Var.: {response}"]
    if fit.z is not None:
        own, instruments = (", ".join(part.labels) for part in fit.terms.parts[1:])
        lines = [
            f"TSLS estimation: Second stage\n|- D.V.   : {response}\n|- Endo.  : {own}\n"
            f"|- Instr. : {instruments}\nDep. Var.: {response}"
        ]
    lines.append(f"Observations: {fit.observations:,}")
    given = [x for x in ("subset", "offset", "weights") if x in spelling]
    lines += [f"{x.title()}: {deparse(spelling[x])}" for x in given]
    lines += [f"Offset: {deparse(fit.terms.variables[k].arguments[0])}" for k in fit.terms.offsets]  # type: ignore[union-attr]
    if fit.groupings:
        sizes = (f"{name}: {len(x.levels):,}" for name, (x, _) in fit.groupings.items())
        lines.append(f"Fixed-effects: {',  '.join(sizes)}")
    if fit.names:
        lines.append(f"Standard-errors: {fit.uncertainty.name} \n{_table(fit)}")
    text, found = "\n".join(lines) + "\n" * (not fit.names), fit.measures()
    names = {"Adj. R2": "adj.r.squared", "Within R2": "within.r.squared"}
    names = {name: key for name, key in names.items() if key in found}
    values = padded([_number(found[key]) for key in names.values()], right=False)
    cells = [f"{name}: {value}" for name, value in zip(padded(list(names)), values)]
    first = f"RMSE: {_number(found['rmse'])}   "
    cells = [" " * 9] if fit.names == ["(Intercept)"] else cells
    text += first + f"\n{' ' * len(first)}".join(cells) + "\n"
    return text if fit.z is None else text + _diagnostics(fit)


def _table(fit: WithEffects) -> str:
    table = fit.coefficient_tests()
    *numbers, p = table.to_numpy().T
    marks = [stars(x).strip() for x in p]
    columns = [format_numbers(_rounded(x)) for x in numbers]
    chances = format_numbers(np.where(p < 2.2e-16, np.nan, p), 5)
    chances = ["< 2.2e-16" if x < 2.2e-16 else cell for x, cell in zip(p, chances)]
    columns += [chances, [x.ljust(3 * any(marks)) for x in marks]]
    text, count = grid(table.index, [*table, ""], columns), len(fit.dropped)
    if count:
        rest = f"{count - 2} others [full set in $collin.var]"
        *others, last = fit.dropped if count < 4 else [*fit.dropped[:2], rest]
        names = f"{', '.join(others)} and {last}" if others else last
        subject = "1 variable was" if count == 1 else f"{count} variables were"
        note = f"... {subject} removed because of collinearity ({names})"
        text += textwrap.fill(note, int(0.9 * current().width)) + "\n"
    return f"{text}---\nSignif. codes:  {LEGEND}"


def _rounded(values: Floats) -> list[float]:
    least = math.log10(min((abs(x) for x in values if 0 < abs(x) < math.inf), default=1))
    usual = math.ceil(-least) + 2 if least < -5 else 6
    return round_decimals(values, max(1, 6 - math.ceil(least)) if least > 0 else usual)


def scientific(x: float, digits: int) -> str:
    mantissa, power = f"{x:.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{int(power):+}"


def _number(x: float) -> str:
    if x and math.isfinite(x) and not 1e-3 <= abs(x) < 1e9:
        return scientific(x, 4)
    return f"{x:,.1f}" if abs(x) >= 10 else format_number(_rounded(np.array([x]))[0])


def _diagnostics(fit: Any) -> str:
    if fit.frame.weights is not None:
        departs_from_r(
            "With weights and instruments, R's R2 and Sargan test mix in unweighted sums."
        )
    table = fit.diagnostics().query("df1 > 0")
    # As in fixest, a first stage does not count the effects that are nested in the clusters.
    stages = table.index.str.startswith("Weak")
    value, count, df = (table.loc[stages, x] for x in ("statistic", "df1", "df2"))
    value, df = value * (1 + fit.nested / df), df + fit.nested
    table.loc[stages, ["statistic", "df2", "p-value"]] = np.c_[value, df, f_p(value, count, df)]
    names = [f"F-test (1st stage), {name[4:]}" for name in fit.names if name.startswith("fit_")]
    names = padded([*padded(names, right=False), *table.index[len(names) :]])
    decimals = int(np.clip(4 - np.floor(np.log10(max(table["statistic"].min(), 0.1))), 1, 5))
    statistics = padded([f"{x:,.{decimals}f}" for x in table["statistic"]])
    chances = ["< 2.2e-16" if p < 2.2e-16 else f"= {_number(p)}" for p in table["p-value"]]
    df = [" and ".join(f"{x:,.0f}" for x in pair if x == x) for pair in table.to_numpy()[:, :2]]
    rows = zip(names, statistics, padded(chances, right=False), df)
    return "".join("{}: stat = {}, p {}, on {} DoF.\n".format(*row) for row in rows)
