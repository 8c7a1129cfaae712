"""fixest's `etable`: fits from `feols` side by side, in its layout."""

import math
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from polyformula.calls.arguments import Strings
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError
from polyformula.functions.text.patterns import grepl
from polyformula.models.arguments import ByRow, Covariance
from polyformula.models.panel.feols import AbsorbedModel
from polyformula.models.panel.feols_print import LEGEND, scientific
from polyformula.models.protocols.model import needs
from polyformula.reports.report import TableReport
from polyformula.syntax.deparse import deparse
from polyformula.text.coefficients import stars
from polyformula.text.layout import grid
from polyformula.text.numbers import signif
from polyformula.values.labels import unique_names


@dataclass(frozen=True, repr=False, eq=False)
class EstimatesTable(TableReport):
    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = grid(self.table.index, self.table.columns, self.table.T.to_numpy().tolist())
        lines, height = text.splitlines(), len(self.table) + 1
        blocks = ("\n".join(lines[k : k + height]) for k in range(0, len(lines), height))
        return "\n\n".join(blocks) + f"\n---\nSignif. codes: {LEGEND}"


@r_function_returning[EstimatesTable](
    "etable", "esttable", package="fixest", pairs=False, labelled=True
).with_any_keywords
def etable(
    *fits: Any,
    vcov: Covariance = None,
    cluster: ByRow = None,
    digits: int = 4,
    keep: Strings = (),
    drop: Strings = (),
) -> EstimatesTable:
    """Fits from `feols` side by side, as text. For a paper, use `model_table`.

    `keep` and `drop` are regular expressions for the coefficients.
    """
    check, named = needs(AbsorbedModel, "fits from feols()"), _by_name(fits)
    models = [check(fit, name or "...").summary(vcov, cluster) for name, fit in named]
    if not models or not 1 <= digits <= 15:
        raise PolyformulaError("etable() needs fits from feols(), and `digits` from 1 to 15.")
    estimates = [_cells(fit, digits) for fit in models]
    terms = list(dict.fromkeys(term for cells in estimates for term in cells))
    terms = [term for term in terms if not keep or any(grepl(x, term) for x in keep)]
    terms = [term for term in terms if not any(grepl(x, term) for x in drop)]
    effects = list(dict.fromkeys(name for fit in models for name in fit.groupings))
    shares = {"r.squared": "R2"}
    shares |= {"within.r.squared": "Within R2"} if effects else {"adj.r.squared": "Adj. R2"}
    stub = ["Dependent Var.:", "", *terms, *["Fixed-Effects:"] * bool(effects), *effects]
    is_clustered = all("Clustered" in fit.uncertainty.name for fit in models)
    stub += ["_" * max(map(len, stub)), "S.E.: Clustered" if is_clustered else "S.E. type"]
    names = unique_names(name or f"model {k}" for k, (name, _) in enumerate(named, 1))
    headers, columns = [], []
    for name, fit, cells in zip(names, models, estimates):
        top, known = [fit.terms.variable_labels[0], ""], fit.measures()
        top += [cells.get(term, "") for term in terms]
        foot = [f"{fit.nobs:,}", *(f"{known[k]:.5f}" if k in known else "--" for k in shares)]
        width = max(map(len, top + foot))
        top += ["-" * width] * bool(effects)
        top += ["Yes" if x in fit.groupings else "No" for x in effects]
        is_whole = len(name) <= width or name.isidentifier()
        headers.append(name if is_whole else name[: width - 2] + "..")
        columns.append([*top, "_" * width, _errors(fit, width), *foot])
    stub += ["Observations", *shares.values()]
    return EstimatesTable(pd.DataFrame(columns, headers, stub).T)


def _by_name(given: Any) -> list[tuple[str, Any]]:
    named: list[tuple[str, Any]] = []
    for each in given:
        if isinstance(value := each.value, dict):
            named += value.items()
        elif isinstance(value, list | tuple):
            named += zip(getattr(value, "names", None) or [""] * len(value), value)
        else:
            named.append((each.name or (deparse(each.written) if each.written else ""), value))
    return named


def _cells(fit: AbsorbedModel, digits: int) -> dict[str, str]:
    return {
        _term(name): f"{_number(value, digits)}{stars(p).strip()} ({_number(error, digits)})"
        for name, value, error, _, p in fit.coefficient_tests().itertuples()
    }


def _term(name: str) -> str:
    if found := re.fullmatch(r"(.+)::([^:()]+)(?::(.+))?", name):  # of i()
        return f"{found[3]} x " * bool(found[3]) + f"{found[1]} = {found[2]}"
    name = name.removeprefix("fit_").replace("*", " x ")
    return "Constant" if name == "(Intercept)" else re.sub(r"(?<!:):(?!:)", " x ", name)


def _number(x: float, digits: int) -> str:
    if not math.isfinite(x) or not x:
        return f"{x:.{digits}f}"
    if abs(x) < 10**-digits:
        return scientific(x, 3)
    if abs(x) < 1:
        return f"{signif([x], digits)[0]:.{digits}f}"
    return f"{x:,.{max(1, digits - 1 - math.floor(math.log10(abs(x))))}f}"


def _errors(fit: AbsorbedModel, width: int) -> str:
    name = re.sub(r"^Clustered \((.*)\)$", r"by: \1", fit.uncertainty.name)
    if len(name) <= width or not name.startswith("Hetero"):
        return name
    return name[: width - 1] + "." if width > 22 else name[: max(width - 6, 6)] + ".-rob."
