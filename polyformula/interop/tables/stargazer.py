"""stargazer's arguments and numbers, in the layout of our own tables."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, Strings, as_object, as_value
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice
from polyformula.functions.text.patterns import grepl
from polyformula.inference.coefficients.coeftest import CoefficientTests
from polyformula.interop.tables.frames import FrameTable, fixed_cells, sheet_of, shown_frame
from polyformula.interop.tables.model_table import (
    ModelColumn,
    ModelTable,
    Term,
    keyed_rows,
    model_column,
    star_marks,
)
from polyformula.interop.tables.paper_table import ENDINGS, PaperTable
from polyformula.models.arguments import Level, Picked, number_array
from polyformula.models.protocols.parametric import Parametric, with_coefficients
from polyformula.models.tails import critical_value
from polyformula.values.coercion import strings_of
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import List, Logical, numbers
from polyformula.values.labels import is_marked_matrix

_INTERCEPT = ("(Intercept)", 0)
_STATISTICS = {
    "n": "nobs",
    "rsq": "r.squared",
    "adj.rsq": "adj.r.squared",
    "ll": "logLik",
    "aic": "AIC",
    "ser": "sigma",
    "f": "F",
}
_SUMMARIES = {
    "n": "N",
    "mean": "Mean",
    "sd": "St. Dev.",
    "min": "Min",
    "p25": "Pctl(25)",
    "median": "Median",
    "p75": "Pctl(75)",
    "max": "Max",
}


@r_function(
    "stargazer",
    package="stargazer",
    pairs=False,
    effects=Effect.PRINTS | Effect.WRITES,
    effects_with={("out", ""): Effect.PRINTS},
)
def stargazer(
    *objects: object,
    type: Literal["latex", "text", "html"] = "latex",
    title: str = "",
    label: str = "",
    notes: Strings = (),
    out: str = "",
    digits: Numbers = 3,
    header: bool = True,
    column_labels: Strings = (),
    column_separate: Numbers = (),
    covariate_labels: Strings = (),
    dep_var_labels: Strings = (),
    dep_var_caption: str = "",
    se: object = None,
    ci: bool = False,
    ci_level: Level = 0.95,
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
) -> None:
    """Show models as `model_table` does, or the summary statistics of a frame, for a ported script.

    The rows, the stars and the numbers are stargazer's. So intervals, and the tests of errors
    given by `se`, use the normal distribution.
    """
    given = [x for each in objects for x in (_items(each) if _is_list(each) else [each])]
    table: PaperTable
    digits = int(np.nan_to_num(np.ravel(digits)[0], nan=3))
    if len(given) == 1 and not isinstance(given[0], Parametric | CoefficientTests):
        frame = shown_frame(given[0])
        if _is_frame(given[0]) if summary is None else summary:
            unwanted = [*omit_summary_stat, *["median"] * (not median), *["p25", "p75"] * (not iqr)]
            frame = _summarised(frame, summary_stat or [x for x in _SUMMARIES if x not in unwanted])
            places = _chosen(list(frame.index), keep, omit, order)
            frame = frame.iloc[places].set_axis(_labelled(frame.index[places], covariate_labels))
        else:
            frame = frame.set_axis(_labelled(frame.columns, covariate_labels), axis=1)
        cells = [fixed_cells(x, max(digits, 0) * _has_fractions(x)) for x in columns_of(frame)]
        table = FrameTable(frame, replace(sheet_of(frame, cells, title, label), notes=notes), type)
    else:
        level, count = ci_level if ci else None, len(given)
        if not count:
            raise PolyformulaError("stargazer() needs models, or a data frame.")
        spans = [*(int(min(x, count)) for x in column_separate if x >= 0), *[1] * count]
        names = [name for name, span in zip(column_labels, spans) for _ in range(span)]
        names = _labelled([f"({k + 1})" for k in range(count)], names)
        errors = [*_items(se), *[None] * count]
        columns = [_column(*each, level) for each in zip(names, given, errors)]
        terms = _merged(columns)
        terms.sort(key=lambda term: (term == _INTERCEPT) == intercept_bottom)
        shown = ["Constant" if term == _INTERCEPT else term[0] for term in terms]
        places = _chosen(shown, keep, omit, order)
        labels = _labelled([shown[k] for k in places], covariate_labels)
        runs = [(name, len(list(run))) for name, run in groupby(x.response for x in columns)]
        responses = np.repeat(_labelled([x for x, _ in runs], dep_var_labels), [n for _, n in runs])
        columns = [replace(x, response=str(name)) for x, name in zip(columns, responses)]
        lines = [[*strings_of(as_value(x, "add_lines")), *[""] * count] for x in _items(add_lines)]
        kept = _STATISTICS if "all" in keep_stat else [str(x).lower() for x in keep_stat]
        dropped = _STATISTICS if "all" in omit_stat else [str(x).lower() for x in omit_stat]
        table = ModelTable(
            columns,
            [terms[k] for k in places],
            [ours for code, ours in _STATISTICS.items() if code in kept and code not in dropped],
            {x.response: x.response for x in columns if x.response}  # so that they are shown
            | {terms[k][0]: text for k, text in zip(places, labels)},
            [(line[0] or "", line[1 : count + 1]) for line in lines],
            decimals=digits,
            level=level,
            stars=star_marks([x for x in star_cutoffs if x == x]),
            caption=title,
            label=label,
            notes=[note for note in (dep_var_caption, *notes) if note],
        )
    table.show(type)
    if out:
        table.save(out, ENDINGS.get(Path(out).suffix.lower(), type))


def _is_list(x: object) -> bool:
    return isinstance(x, list | tuple | dict | List) and not all(map(np.isscalar, _items(x)))


def _items(x: Any) -> list[Any]:
    """Those of R's list. Anything else is a list of one."""
    if isinstance(x, dict):
        return list(x.values())
    return list(x) if isinstance(x, list | tuple | List) else [] if x is None else [x]


def _is_frame(x: object) -> bool:
    return isinstance(value := as_object(x, "x"), pd.DataFrame) and not is_marked_matrix(value)


def _has_fractions(vector: Any) -> bool:
    return isinstance(vector, np.ndarray) and bool((vector % 1 > 0).any())


def _labelled(names: Sequence[str], labels: Sequence[str | None]) -> list[str]:
    """The labels in turn, and the name where there is none."""
    return [x if own is None else own for x, own in zip(names, [*labels, *[None] * len(names)])]


def _summarised(frame: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    columns = zip(frame.columns, columns_of(frame))
    kept = {name: numbers(x) for name, x in columns if isinstance(x, np.ndarray | Logical)}
    if not kept:
        raise PolyformulaError("The frame has no numeric column to summarise.")
    table = pd.DataFrame(kept).describe().T.set_axis(list(_SUMMARIES.values()), axis=1)
    return table[[_SUMMARIES[match_choice(x, list(_SUMMARIES), "summary_stat")] for x in wanted]]


def _column(name: str, given: object, errors: Any, level: float | None) -> ModelColumn:
    if isinstance(given, CoefficientTests):
        column = ModelColumn(name, keyed_rows(given, None))
    else:
        fit = with_coefficients(given, "objects")
        column = model_column(
            name, fit, None if errors is None else _matrix(fit, errors), None, math.inf
        )
        others = ("sigma", "F") if fit.is_generalized else ("logLik", "AIC")
        column = replace(
            column, statistics={k: x for k, x in column.statistics.items() if k not in others}
        )
    z = critical_value(level or 0.95, math.inf)
    rows = column.coefficients.items()
    return replace(
        column, coefficients={k: (b, e, p, b - z * e, b + z * e) for k, (b, e, p, *_) in rows}
    )


def _matrix(fit: Parametric, errors: Any) -> pd.DataFrame:
    """Standard errors go by name, or else in the order of the coefficients."""
    values = number_array(errors, "se").ravel()
    is_named = isinstance(errors, pd.Series) and errors.index.isin(fit.names).any()
    names = errors.index if is_named else [fit.names[k] for k in fit.kept]
    series = pd.Series(dict(zip(names, values)), dtype=float).filter(fit.names)
    return pd.DataFrame(np.diag(series**2), series.index, series.index)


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


def _chosen(names: list[str], keep: Any, omit: Any, order: Any) -> list[int]:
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
