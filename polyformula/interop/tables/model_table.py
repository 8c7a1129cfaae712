"""Several models side by side."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, Strings
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice
from polyformula.inference.coefficients.coeftest import CoefficientTests, Covariance, coeftest
from polyformula.inference.coefficients.sandwiches import kind_of_errors
from polyformula.interop.tables.paper_table import PaperTable
from polyformula.interop.tables.sheet import Cell, Numeral, Sheet, Stars
from polyformula.interop.tidy import coefficient_columns, fit_statistics
from polyformula.models.arguments import ByName, Level
from polyformula.models.covariances import kind_of_covariance
from polyformula.models.protocols.parametric import FitWithCoefficients, Parametric
from polyformula.options import checked, current
from polyformula.syntax.deparse import deparse
from polyformula.text.coefficients import STARS
from polyformula.text.numbers import fixed, format_number, format_numbers, model_digits, non_finite

# Two coefficients of a model may share a name, so each is keyed with its count so far.
Term: TypeAlias = tuple[str, int]

_ESTIMATES = ("estimate", "std.error", "p.value", "conf.low", "conf.high")
USUAL_STATISTICS = {
    "nobs": "Observations",
    "r.squared": "R-squared",
    "adj.r.squared": "Adjusted R-squared",
    "within.r.squared": "Within R-squared",
    "sigma": "Residual std. error",
    "logLik": "Log-likelihood",
    "AIC": "AIC",
    "BIC": "BIC",
}
_STATISTICS = USUAL_STATISTICS | {"F": "F statistic", "deviance": "Deviance"}
_STATISTICS |= {"df.residual": "Residual df", "rmse": "RMSE"}
_INTERACTION = re.compile(r"(?<!:):(?!:)(?![^(]*\))")


@r_function("model_table", package="polyformula", pairs=False)
def model_table(
    *fits: FitWithCoefficients,
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    omit: str | Sequence[str] | None = None,
    digits: int | None = None,
    decimals: int | None = None,
    vcov: Covariance = None,
    conf_int: bool = False,
    conf_level: Level = 0.95,
    stars: Numbers | None = None,
    rows: ByName = None,
    statistics: Strings = tuple(USUAL_STATISTICS),
    caption: str = "",
    label: str = "",
    notes: Strings = (),
) -> "ModelTable":
    """Models side by side: estimates with stars, standard errors below, then fit statistics.

    Absorbed effects, random effects and clusters get rows of their own.
    An aliased coefficient is NA; one that a model lacks is blank. Use `.save("fits.tex")`,
    `.to_latex()`, `.to_html()` or `.to_markdown()`, and `.to_frame()` for the unrounded numbers.

    Parameters
    ----------
    names
        Of the columns; by default, the variables that hold the models.
    labels
        New names for coefficients, responses and statistics, such as `{"wt": "Weight"}`. A
        variable's label also goes into its interactions and its levels.
    omit
        Regular expressions. A coefficient is left out if one matches any part of its name.
    digits, decimals
        Significant digits, or else decimal places. A coefficient, an error or a bound that would
        round to zero keeps its first digit.
    vcov
        As in `summary`, or a list with a choice or None for each model.
        The row "Standard errors" names their kind.
    conf_int, conf_level
        Whether intervals take the place of the standard errors.
    stars
        The limits of p for one star, two and so on, such as `[0.1, 0.05, 0.01]`; by default R's
        codes, and none for `[]`.
    rows
        Your own, with a cell for each model, such as `{"Controls": ["No", "Yes"]}`.
    statistics
        In the order wanted. There are also "F", "rmse", "deviance" and "df.residual".
    caption, label, notes
        `label` is the key for LaTeX's references, and the id in HTML.

    Examples
    --------
    >>> line = lm("dist ~ speed", data=dataset("cars"))
    >>> model_table(line, labels={"speed": "Speed"}, decimals=1, statistics="nobs", stars=[0.05])
                  Model 1
    ------------  -------
    (Intercept)   -17.6 *
                   (6.8)
    Speed           3.9 *
                   (0.4)
    ------------  -------
    Observations   50
    * p < 0.05
    """
    if not fits:
        raise PolyformulaError("model_table() needs at least one fitted model.")
    if digits is not None and decimals is not None:
        raise PolyformulaError("Give `digits` (significant) or `decimals` (places), not both.")
    if names is None:
        caller = Caller()
        names = [caller.variable_name(x, k, None) or f"Model {k + 1}" for k, x in enumerate(fits)]
    if vcov is None or callable(vcov) or isinstance(vcov, str):
        vcov = [vcov] * len(fits)
    choices = vcov if isinstance(vcov, list | tuple) else [vcov]
    choices = _one_each(choices, fits, "`vcov`, unless it is a function such as vcovHC,")
    level, titles = conf_level if conf_int else None, map(str, _one_each(names, fits, "`names`"))
    columns = [model_column(*each, level) for each in zip(titles, fits, choices)]
    wanted = (str(x).replace("_", ".") for x in statistics)
    patterns = _patterns(omit)
    terms = dict.fromkeys(term for column in columns for term in column.coefficients)
    own_rows = _dict(rows, "rows", '{"Controls": ["No", "Yes"]}').items()
    return ModelTable(
        columns,
        [term for term in terms if not any(x.search(term[0]) for x in patterns)],
        [match_choice(x, list(_STATISTICS), "statistics") for x in wanted],
        _with_levels(_dict(labels, "labels", '{"wt": "Weight"}'), fits),
        [(name, _one_each(cells, fits, f"The row '{name}'")) for name, cells in own_rows],
        digits=None if digits is None else checked("digits", digits),
        decimals=decimals,
        level=level,
        stars=None if stars is None else star_marks(stars),
        caption=caption,
        label=label,
        notes=[note for note in notes if note],
    )


def _one_each(given: Any, fits: Sequence[Any], what: str) -> list[Any]:
    if not pd.api.types.is_list_like(given) or len(items := list(given)) != len(fits):
        raise PolyformulaError(f"{what} must be a list of {len(fits)}, one for each model.")
    return items


def _dict(given: object, name: str, example: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | pd.Series | None):
        raise PolyformulaError(f"`{name}` must be a dict, such as {example}.")
    return {} if given is None else {str(key): value for key, value in given.items()}


def _patterns(omit: Any) -> list[re.Pattern[str]]:
    given = [] if omit is None else omit if pd.api.types.is_list_like(omit) else [omit]
    try:
        return [re.compile(each) for each in given]
    except (re.error, TypeError) as error:
        raise PolyformulaError(
            f"`omit` must be a regular expression or a list of them: {error}. To match a name as "
            "it stands, use re.escape(name)."
        ) from None


def _with_levels(labels: dict[str, Any], fits: Sequence[Parametric]) -> dict[str, str]:
    levels = {
        name + level: f"{labels[name]}: {level}"
        for fit in fits
        for name, own in getattr(fit, "xlevels", {}).items()
        for level in own * (name in labels)
    }
    return levels | {name: str(label) for name, label in labels.items()}


def star_marks(limits: Numbers) -> Stars:
    if len(limits) > 4 or not all(0 < x < 1 for x in limits):
        raise PolyformulaError("`stars` must be up to 4 limits of p, such as [0.1, 0.05, 0.01].")
    return [(x, "*" * k) for k, x in enumerate(sorted(set(limits), reverse=True), 1)][::-1]


@dataclass(frozen=True)
class ModelColumn:
    name: str
    coefficients: dict[Term, Sequence[float]]  # _ESTIMATES
    response: str = ""
    statistics: dict[str, float] = field(default_factory=dict)
    errors: str | None = None  # their kind, unless they are the usual ones
    rows: dict[str, Any] = field(default_factory=dict)  # its effects, groups and clusters


def model_column(name: str, fit: Any, vcov: Any, level: float | None) -> ModelColumn:
    if isinstance(vcov, str):
        fit, vcov = fit.with_errors(vcov), None
    vcov, kind = vcov(fit) if callable(vcov) else vcov, fit.uncertainty.name or None
    rows = keyed_rows(fit, level if vcov is None else None)
    if vcov is not None:
        # The matrix may lack some coefficients, such as the aliased ones.
        rows = {key: (row[0], *[math.nan] * 4) for key, row in rows.items()}
        rows |= keyed_rows(tests := coeftest(fit, vcov), level)
        kind = kind_of_covariance(vcov)
        if not hasattr(fit, "vcovHC_method"):  # or the usual kinds could not be tried
            kind = kind_of_errors(fit, vcov, tests["Std. Error"])
    known = fit.measures() if hasattr(fit, "measures") else fit_statistics(fit)
    statistics = {key: x for key, x in known.items() if x == x}
    if "statistic" in statistics:
        statistics["F"] = statistics["statistic"]
    if fit.family.has_known_dispersion:
        statistics.pop("sigma", None)
    response = deparse(fit.formula.node.arguments[0]).partition(" ~ ")[0]
    own = fit.table_rows() if hasattr(fit, "table_rows") else {}
    return ModelColumn(name, rows, response, statistics, kind, own)


def keyed_rows(
    x: Parametric | CoefficientTests, level: float | None
) -> dict[Term, Sequence[float]]:
    table = coefficient_columns(x)
    counts: dict[str, Iterator[int]] = defaultdict(itertools.count)
    keys = [(term, next(counts[term])) for term in table["term"]]
    # A mixed model's own `confint` has its variances too.
    confint = partial(Parametric.confint, x) if isinstance(x, Parametric) else x.confint
    bounds = np.array(confint(None, level) if level else [np.nan] * 2 * len(keys)).reshape(-1, 2)
    values = np.column_stack([*(table[key] for key in _ESTIMATES[:3]), bounds])
    return dict(zip(keys, values.tolist()))


@dataclass(frozen=True, repr=False, eq=False)
class ModelTable(PaperTable):
    columns: list[ModelColumn]
    terms: list[Term]
    statistics: list[str]
    labels: dict[str, str]
    rows: list[tuple[str, list[Any]]]
    digits: int | None = None
    decimals: int | None = None
    level: float | None = None  # of the intervals, if they are shown
    stars: Stars | None = None
    caption: str = ""
    label: str = ""
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.decimals is not None and self.decimals not in range(16):
            raise PolyformulaError(f"The decimals must be from 0 to 15, not {self.decimals}.")
        self.sheet()  # so that a mistake shows where it was made

    def to_frame(self) -> pd.DataFrame:
        """A column a model, and a row for each term and statistic, under R's own names."""
        kinds, labels = _ESTIMATES[: 5 if self.level else 3], []
        rows: list[Sequence[float]] = []
        for term in self.terms:
            labels += [(term[0], each) for each in kinds]
            blank = [math.nan] * len(kinds)
            rows += zip(*(x.coefficients.get(term, blank)[: len(kinds)] for x in self.columns))
        for name in self._statistics():
            labels.append(("", name))
            rows.append([column.statistics.get(name, math.nan) for column in self.columns])
        index = pd.MultiIndex.from_tuples(labels, names=["term", "statistic"])
        return pd.DataFrame(rows, index, [column.name for column in self.columns], dtype=float)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = replace(self, digits=digits, decimals=None) if digits else self
        if signif_stars is not None:
            table = replace(table, stars=(self.stars or STARS) if signif_stars else ())
        return table.sheet().text()

    def sheet(self) -> Sheet:
        above: list[list[Cell]] = []
        for term in self.terms:
            cells = zip(*(self._estimate(x.coefficients.get(term)) for x in self.columns))
            above += [[name, *row] for name, row in zip((self._named(term[0]), ""), cells)]
        responses = [self.labels.get(x.response, x.response) for x in self.columns]
        is_told = len(set(responses)) > 1 or self.columns[0].response in self.labels
        kinds = [x.errors or "Classical" for x in self.columns]
        told: list[tuple[str, list[Any]]] = [("Response", responses)] * is_told
        told += [("Standard errors", kinds)] * any(x.errors for x in self.columns)
        own = dict.fromkeys(x for each in self.columns for x in each.rows)
        for name in sorted(own, key=lambda x: "Clusters" in x):
            told.append((name, [each.rows.get(name) for each in self.columns]))
        told = [row for row in told if row[0] not in dict(self.rows)] + self.rows
        below = [[self.labels.get(name, name), *map(self._own, row)] for name, row in told]
        for name in self._statistics():
            title = self.labels.get(name) or self.labels.get(_STATISTICS[name], _STATISTICS[name])
            below.append([title, *(self._statistic(name, x.statistics) for x in self.columns)])
        intervals = f"{100 * (self.level or 0):g}% confidence intervals in brackets."
        return Sheet(
            ["", *(column.name for column in self.columns)],
            [above, below],
            self.caption,
            self.label,
            [intervals, *self.notes] if self.level else self.notes,
            self._marks(),
            "" if self.level else "Standard errors in parentheses.",
        )

    def _named(self, term: str) -> str:
        parts = [term] if term in self.labels else _INTERACTION.split(term)
        sign = " × " if self.labels.keys() & parts else ":"
        return sign.join(self.labels.get(part, part) for part in parts)

    def _statistics(self) -> list[str]:
        return [name for name in self.statistics if any(name in x.statistics for x in self.columns)]

    def _marks(self) -> Stars:
        return STARS * current().show_signif_stars if self.stars is None else self.stars

    def _stars(self, p: float) -> str:
        return next((mark for limit, mark in self._marks() if p <= limit), "")

    def _estimate(self, row: Sequence[float] | None) -> tuple[Cell, Cell]:
        if row is None or math.isnan(row[0]):
            return "NA" * (row is not None), ""
        value, error, _, low, high = (self._number(x, keeps_digit=True) for x in row)
        below = f"[{low}, {high}]" if self.level else f"({error})"
        is_finite = np.isfinite(row[3:] if self.level else row[1]).all()
        return Numeral(value, self._stars(row[2])), Numeral(below) if is_finite else below

    def _number(self, value: float, keeps_digit: bool = False) -> str:
        if self.decimals is None:
            return format_number(value, model_digits(self.digits))
        text = fixed(value, self.decimals)
        is_lost = keeps_digit and math.isfinite(value) and value and not float(text)
        return format_numbers([value], 1, scipen=3)[0] if is_lost else text

    def _statistic(self, name: str, known: dict[str, float]) -> Cell:
        value = known.get(name)
        if value is None or not math.isfinite(value):
            return "" if value is None else non_finite(value)
        if name in ("nobs", "df.residual"):
            return Numeral(fixed(value, 0))
        # Only differences between these mean anything, so their decimals count at any size.
        if name in ("logLik", "AIC", "BIC") and self.decimals is None:
            return Numeral(fixed(value, 2))
        return Numeral(self._number(value), self._stars(known["p.value"]) if name == "F" else "")

    def _own(self, value: object) -> Cell:
        if isinstance(value, bool | np.bool_):
            return "Yes" if value else "No"
        if isinstance(value, int | np.integer):
            return Numeral(str(value))
        if isinstance(value, float | np.floating) and math.isfinite(value):
            return Numeral(self._number(float(value)))
        return "" if pd.isna(value) is True else str(value)
