"""stargazer: its arguments and its cells. As text it has its own layout, and otherwise ours."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, Strings, as_object, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.registry import FunctionLike
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.functions.text.patterns import grepl
from polyformula.inference.coefficients.coeftest import CoefficientTests
from polyformula.interop.tables.frames import shown_frame
from polyformula.interop.tables.model_table import ModelColumn, Term, keyed_rows, model_column
from polyformula.interop.tables.paper_table import ENDINGS
from polyformula.interop.tables.sheet import Cell, Numeral
from polyformula.interop.tables.starred import (
    NEGLIGIBLE,
    StarredTable,
    TableRow,
    runs,
    starred_number,
)
from polyformula.models.arguments import Level, Picked, number_array
from polyformula.models.comparison import written_names
from polyformula.models.protocols.parametric import Parametric, with_coefficients
from polyformula.models.protocols.scored import Scored
from polyformula.models.tails import critical_value, two_sided_p
from polyformula.reports.report import name_list
from polyformula.values.coercion import strings_of
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import List, Logical, numbers
from polyformula.values.labels import is_marked_matrix, labels_of

_INTERCEPT = ("(Intercept)", 0)
_STATISTICS = {
    "n": ("nobs", "Observations"),
    "rsq": ("r.squared", "R2"),
    "adj.rsq": ("adj.r.squared", "Adjusted R2"),
    "ll": ("logLik", "Log Likelihood"),
    "aic": ("AIC", "Akaike Inf. Crit."),
    "bic": ("BIC", "Bayesian Inf. Crit."),
    "ser": ("sigma", "Residual Std. Error"),
    "f": ("F", "F Statistic"),
}
# By R's class, or a glm's family and link: its name, and its statistics after the observations.
_KINDS = {
    "lm": ("OLS", "rsq adj.rsq ser f"),
    "ivreg": ("instrumental\nvariable", "rsq adj.rsq ser"),
    "plm": ("panel\nlinear", "rsq adj.rsq f"),
    "binomial logit": ("logistic", "ll aic"),
    "binomial probit": ("probit", "ll aic"),
    "poisson log": ("Poisson", "ll aic"),
    "Gamma inverse": ("gamma", "ll aic"),
    "gaussian identity": ("normal", "ll aic"),
    "lmerMod": ("linear\nmixed-effects", "ll aic bic"),
    "lme": ("linear\nmixed effects", "ll aic bic"),
    "glmerMod": ("generalized linear\nmixed-effects", "ll aic bic"),
    "gls": ("generalized\nleast squares", "ll aic bic"),
}
_SUMMARIES = {"n": "N", "mean": "Mean", "sd": "St. Dev.", "min": "Min", "p25": "Pctl(25)"}
_SUMMARIES |= {"median": "Median", "p75": "Pctl(75)", "max": "Max"}


@r_function_returning[None](
    "stargazer",
    package="stargazer",
    pairs=False,
    effects=Effect.PRINTS | Effect.WRITES,
    effects_with={("out", ""): Effect.PRINTS},
    ignores=name_list("header align float float.env font.size column.sep.width table.placement"),
)
def stargazer(
    *objects: object,
    type: Literal["latex", "text", "html"] = "latex",
    title: str = "",
    label: str = "",
    notes: Strings = (),
    out: str = "",
    digits: Numbers = 3,
    digits_extra: int = 2,
    notes_append: bool = True,
    column_labels: Strings = (),
    column_separate: Numbers = (),
    covariate_labels: Strings = (),
    dep_var_labels: Strings = (),
    dep_var_caption: str = "Dependent variable:",
    dep_var_labels_include: bool = True,
    model_names: bool | None = None,
    model_numbers: bool | None = None,
    object_names: bool = False,
    omit_table_layout: Literal["", "n", "s", "sn", "ns"] = "",
    coef: object = None,
    se: object = None,
    p: object = None,
    apply_coef: FunctionLike = None,
    t_auto: bool = True,
    p_auto: bool = True,
    report: str = "vc*s",
    ci: bool = False,
    ci_level: Level = 0.95,
    single_row: bool = False,
    no_space: bool = False,
    df: bool = True,
    star_cutoffs: Numbers = (0.1, 0.05, 0.01),
    add_lines: object = None,
    keep: Picked = None,
    omit: Picked = None,
    order: Picked = None,
    intercept_bottom: bool = True,
    keep_stat: Strings = ("all",),
    omit_stat: Strings = (),
    summary: bool | None = None,
    summary_stat: Strings = (),
    omit_summary_stat: Strings = (),
    median: bool = False,
    iqr: bool = False,
    rownames: bool = True,
    flip: bool = False,
) -> None:
    """Show models side by side, or a frame or its summary statistics, for a ported script.

    The rows, the stars and the numbers are stargazer's. So intervals, and the tests of numbers
    given by `coef` or `se`, use the normal distribution. The text is laid out as stargazer does
    it, and LaTeX and HTML as `model_table` does.
    """
    notes = [note for note in notes if note is not None]
    given = [x for each in objects for x in (_items(each) if _is_list(each) else [each])]
    decimals, count = np.nan_to_num(np.append(digits, 3)[0], nan=3), len(given)
    if not (count and 0 <= decimals <= 15):
        raise PolyformulaError("stargazer() needs models or a frame, and `digits` from 0 to 15.")
    if not re.fullmatch(r"vc\*?([stp]\*?)*", report):
        raise PolyformulaError('`report` is "vc" and any of s, t and p, with * after one of them.')
    cutoffs = sorted((x for x in star_cutoffs if x == x), reverse=True)
    style = _CellStyle(
        int(decimals), min(max(digits_extra, 0), 15), cutoffs, report, ci and ci_level
    )
    if count == 1 and not isinstance(given[0], Parametric | CoefficientTests):
        frame, corner = shown_frame(given[0]), ""
        if frame.empty:
            raise PolyformulaError("The table has no rows.")
        value = as_object(given[0], "x")
        if _is_frame(value) if summary is None else summary:
            unwanted = [*omit_summary_stat, *["median"] * (not median), *["p25", "p75"] * (not iqr)]
            wanted = summary_stat or [x for x in _SUMMARIES if x not in unwanted]
            cells, corner = _summarised(frame, wanted, style), "Statistic"
            cells = cells.iloc[_chosen(list(cells.index), keep, omit, order)]
            cells.index = _labelled(list(cells.index), covariate_labels)
        else:
            if len(getattr(value, "shape", ())) == 1:
                frame, rownames = pd.DataFrame([np.ravel(value)], None, frame.index), False
            cells = pd.DataFrame(map(style.cells, columns_of(frame)), frame.columns, frame.index).T
        cells = cells.T if flip else cells
        header = [corner] * rownames + labels_of(cells.columns)
        header = header if corner else _labelled(header, covariate_labels)
        rows = zip(labels_of(cells.index), cells.to_numpy().tolist())
        body = [TableRow([name] * rownames + row) for name, row in rows]
        table = StarredTable(title, label, [TableRow(header)], [body], notes)
    else:
        columns, kinds = zip(*map(_column, given))
        for column, *own in zip(columns, *([*_items(x), *[None] * count] for x in (coef, se, p))):
            _override(column.coefficients, own, apply_coef, t_auto, p_auto)
        terms = sorted(_merged(columns), key=lambda term: (term == _INTERCEPT) == intercept_bottom)
        shown = ["Constant" if term == _INTERCEPT else term[0] for term in terms]
        places, above = _chosen(shown, keep, omit, order), list[list[Cell]]()
        for k, name in zip(places, _labelled([shown[k] for k in places], covariate_labels)):
            parts = [style.estimate(x.coefficients.get(terms[k])) for x in columns]
            if single_row:
                above.append([name, *map(_in_one_row, parts)])
            else:
                above += [[name * (not turn), *row] for turn, row in enumerate(zip(*parts))]
                above += [[""] * (count + 1)] * (not no_space)
        lines = [[*strings_of(as_value(x, "add_lines")), *[""] * count] for x in _items(add_lines)]
        below: list[list[Cell]] = [[x or "" for x in line[: count + 1]] for line in lines]
        for code in () if "s" in omit_table_layout else _codes(keep_stat):
            key, name = _STATISTICS[code]
            if code not in _codes(omit_stat) and any(key in x.statistics for x in columns):
                name = name if type == "text" else name.replace("R2", "R²")
                below.append(style.statistics(key, name, [x.statistics for x in columns], df))
        responses = runs([x.response for x in columns])
        labels = _labelled(responses.cells[1:], dep_var_labels)
        head = [TableRow(["", *labels], responses.spans)] * dep_var_labels_include
        if len(set(kinds)) > 1 if model_names is None else model_names:
            both = runs(list(zip(kinds, (x.response for x in columns))))
            names = zip(*((kind + "\n").split("\n") for kind, _ in both.cells[1:]))
            head += [TableRow(["", *line], both.spans) for line in names if any(line)]
        if len(column_labels):
            spans = np.clip([*column_separate, *[1] * count], 0, count).astype(int)
            owners = runs(np.repeat(range(len(spans)), spans)[:count].tolist())
            labels = _labelled([""] * (len(owners.cells) - 1), column_labels)
            head.append(TableRow(["", *labels], owners.spans))
        if count > 1 if model_numbers is None else model_numbers:
            head.append(TableRow(["", *(f"({k + 1})" for k in range(count))]))
        if object_names:
            head.append(TableRow(["", *written_names(given, Caller())]))
        marks = [(x, "*" * k) for k, x in enumerate(style.cutoffs, 1)]
        marks *= notes_append and "n" not in omit_table_layout
        notes *= "n" not in omit_table_layout
        sections = [list(map(TableRow, rows)) for rows in (above, below)]
        table = StarredTable(title, label, head, sections, notes, marks, dep_var_caption, count)
    if type != "text":
        departs_from_r("The cells are stargazer's, in the markup of model_table().")
    table.show(type)
    if out:
        table.save(out, ENDINGS.get(Path(out).suffix.lower(), type))


@dataclass(frozen=True)
class _CellStyle:
    decimals: int
    extra: int  # decimals, for a number that would round to zero
    cutoffs: Sequence[float]
    report: str
    level: float  # of intervals in place of the errors; or 0

    def number(self, x: float, may_be_whole: bool = False) -> Cell:
        if not math.isfinite(x):
            return "" if math.isnan(x) else f"{'-' * (x < 0)}Inf"
        is_whole = may_be_whole and abs(x - round(x)) < NEGLIGIBLE
        return Numeral(starred_number(x, 0 if is_whole else self.decimals, self.extra))

    def cells(self, vector: Any) -> list[Cell]:
        if isinstance(vector, np.ndarray):
            return [self.number(x, True) for x in vector.tolist()]
        return [x or "" for x in strings_of(vector)]

    def stars(self, p: float) -> str:
        return "*" * sum(p < limit for limit in self.cutoffs)

    def text(self, x: float) -> str:
        return starred_number(x, self.decimals, self.extra)

    def estimate(self, row: Sequence[float] | None) -> list[Cell]:
        """A cell for each letter of the report."""
        parts = re.findall(r"([cstp])(\*?)", self.report)
        if row is None or math.isnan(row[0]):
            return [""] * len(parts)
        value, error, p, t = row
        half = critical_value(self.level, math.inf) * error
        spread = ", ".join(map(self.text, [value - half, value + half] if self.level else [error]))
        texts = {"c": self.text(value), "s": f"({spread})" * math.isfinite(error)}
        places = len(self.text(p).partition(".")[2])
        raised = np.ceil(round(p * 10**places, 1)) / 10**places  # stargazer rounds p up
        texts |= {"t": f"t = {self.text(t)}", "p": f"p = {raised:.{places}f}"}
        return [Numeral(texts[part], self.stars(p) * len(mark)) for part, mark in parts]

    def statistics(
        self, key: str, name: str, models: list[dict[str, float]], has_df: bool
    ) -> list[Cell]:
        """A row. Degrees of freedom that all its models share go with its name."""
        if key not in ("sigma", "F"):
            return [name, *(self.number(x.get(key, math.nan), key == "nobs") for x in models)]
        notes = [_df_note(key, x) * has_df for x in models]
        own = [note for note, x in zip(notes, models) if key in x]
        if len(own) > 1 and len(set(own)) == 1:
            name, notes = name + own[0], [""] * len(models)
        cells: list[Cell] = [name]
        for known, note in zip(models, notes):
            stars = self.stars(known.get("p.value", 1)) * (key == "F")
            cells.append(Numeral(self.text(known[key]), stars + note) if key in known else "")
        return cells


def _in_one_row(cells: list[Any]) -> Cell:
    first, *rest = cells
    return first and Numeral(first.text, " ".join([first.stars, *(x.text + x.stars for x in rest)]))


def _codes(given: Strings) -> list[str]:
    return [x for x in _STATISTICS if {x, "all"} & {str(each).lower() for each in given}]


def _df_note(key: str, known: dict[str, float]) -> str:
    names = ["df", "df.residual"][key == "sigma" :]
    sizes = "; ".join(f"{known.get(name, 0):.0f}" for name in names)
    return f" (df = {sizes})" * (known.keys() >= {*names})


def _is_list(x: object) -> bool:
    return isinstance(x, list | tuple | dict | List) and not all(map(np.isscalar, _items(x)))


def _items(x: object) -> list[Any]:
    """Those of R's list. Anything else is a list of one."""
    if isinstance(x, dict):
        return list(x.values())
    return list(x) if isinstance(x, list | tuple | List) else [] if x is None else [x]


def _is_frame(x: object) -> bool:
    return isinstance(x, pd.DataFrame) and not is_marked_matrix(x)


def _labelled(names: Sequence[Any], labels: Sequence[str | None]) -> list[str]:
    """The labels in turn, and the name where there is none."""
    return [x if own is None else own for x, own in zip(names, [*labels, *[None] * len(names)])]


def _summarised(frame: pd.DataFrame, wanted: Sequence[str], style: _CellStyle) -> pd.DataFrame:
    rows = {}
    for name, column in zip(frame.columns, columns_of(frame)):
        if isinstance(column, np.ndarray | Logical):
            values = pd.Series(numbers(column), dtype=float).dropna()
            count, mean, spread, *order = values.describe().tolist()
            is_whole = not (values % 1).any()
            own = replace(style, decimals=1) if is_whole else style
            rows[name] = [own.number(count, True), style.number(mean), style.number(spread)]
            rows[name] += [own.number(x, is_whole) for x in order]
    if not rows:
        raise PolyformulaError("The frame has no numeric column to summarise.")
    table = pd.DataFrame(list(rows.values()), list(rows), list(_SUMMARIES.values()))
    return table[[_SUMMARIES[match_choice(x, list(_SUMMARIES), "summary_stat")] for x in wanted]]


def _column(given: object) -> tuple[ModelColumn, str]:
    """With the name of its kind of model."""
    if isinstance(given, CoefficientTests):
        return ModelColumn("", keyed_rows(given, None)), "coefficient\ntest"
    fit: Any = with_coefficients(given, "objects")
    column, kind = model_column("", fit, None, None), getattr(fit, "R_CLASS", ("",))[0]
    key = f"{fit.family.family} {fit.family.link}" if kind == "glm" else kind
    other = f"glm: {fit.family.family}\nlink = {fit.family.link}", "ll aic"
    name, codes = _KINDS.get(key, other if isinstance(fit, Scored) else (kind, "rsq adj.rsq ser"))
    if kind != "glm" and kind not in _KINDS:
        departs_from_r(f"stargazer has other rows for a {kind} fit, or none.")
    keys = ["nobs", "p.value", "df", "df.residual", *(_STATISTICS[x][0] for x in codes.split())]
    known = {key: x for key, x in column.statistics.items() if key in keys}
    if kind == "plm" and fit.has_normal_tests:
        del known["df.residual"]
    if key == "gaussian identity" or key.startswith(("Gamma", "inverse")):
        known["logLik"] = fit.rank - known["AIC"] / 2  # stargazer forgets the dispersion
    rows = column.coefficients
    if "bic" in codes or (kind == "plm" and fit.has_normal_tests):
        rows = {k: (b, e, two_sided_p(b / e, math.inf)) for k, (b, e, *_) in rows.items()}
    response = re.sub(r"^[\w.]+\$", "", column.response)
    return ModelColumn("", rows, response, known), name


def _override(
    rows: dict[Term, Any], given: list[Any], change: Any, t_auto: bool, p_auto: bool
) -> None:
    """Make each row an estimate, its error, p and t, with any of the user's first three."""
    table = np.array([row[:3] for row in rows.values()]).reshape(-1, 3).T
    names, t = pd.Index([name for name, _ in rows]), table[0] / table[1]
    kept = np.flatnonzero(~np.isnan(table[0]))
    for values, own in ((x, y) for x, y in zip(table, given) if y is not None):
        is_named = isinstance(own, pd.Series) and own.index.isin(names).any()
        known = dict(zip(own.index if is_named else names[kept], number_array(own, "se").ravel()))
        values[:] = [known.get(name, math.nan) for name in names]
    if change:
        table[0] = np.ravel([change(x) for x in table[0]])
    t = table[0] / table[1] if t_auto else t
    if p_auto and given[2] is None and any(x is not None for x in (*given, change)):
        table[2] = two_sided_p(t, math.inf)
    rows.update(zip(rows, zip(*table, t)))


def _merged(columns: Sequence[ModelColumn]) -> list[Term]:
    """A new coefficient goes before the next of its own model's that is there, or else last."""
    terms: list[Term] = []
    for column in columns:
        place = 0
        for term in column.coefficients:
            if term not in terms:
                later = (k for k in range(place, len(terms)) if terms[k] in column.coefficients)
                terms.insert(next(later, len(terms)), term)
            place = terms.index(term) + 1
    return terms


def _chosen(names: list[str], keep: Picked, omit: Picked, order: Picked) -> list[int]:
    """The places of the rows to show. Each choice is by pattern, or by number from 1."""

    def found(wanted: Any, among: list[int]) -> list[int]:
        return [
            k
            for each in np.ravel([] if wanted is None else wanted).tolist()
            if isinstance(each, str | int | float)
            for number, k in enumerate(among, 1)
            if (grepl(each, names[k]) if isinstance(each, str) else each == number)
        ]

    everything = list(range(len(names)))
    places = list(dict.fromkeys(found(order, everything) + everything))
    kept, omitted = places if keep is None else found(keep, places), found(omit, places)
    return [k for k in places if k in kept and k not in omitted]
