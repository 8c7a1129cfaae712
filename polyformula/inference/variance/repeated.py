"""`Anova` of several responses, which may be repeated measures (O'Brien and Kaiser 1985).

A term within subjects is a matrix that turns the responses into contrasts. Each term between
subjects is tested on each such set.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_method
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, match_choice
from polyformula.models.arguments import ByName, Data, number_array
from polyformula.models.multivariate.fit import SeveralResponses
from polyformula.models.multivariate.joint_tests import (
    STATISTICS,
    eigenvalues,
    statistic_columns,
    statistics_table,
)
from polyformula.models.specification import read_call
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import ListReport, name_list
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import model_digits
from polyformula.values.kinds import Factor, Floats, matrix_of
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python

_INTERCEPT = "(Intercept)"


class Contrasts(NamedTuple):
    matrix: Floats  # a row a response
    names: Sequence[str]


class _Line(NamedTuple):
    label: str
    contrasts: Contrasts
    hypothesis: Floats  # their sums of squares and products
    error: Floats
    df: int


def within_terms(
    model: SeveralResponses,
    idata: Data,
    idesign: str | None,
    codings: Sequence[str],
    imatrix: ByName,
) -> dict[str, Contrasts] | None:
    """By term, the contrasts of the responses; None if they are not repeated measures."""
    if (idata is None) != (idesign is None) or not isinstance(imatrix, Mapping | None):
        raise PolyformulaError(
            'Give `idata` and an `idesign` such as "~ time", or a dict `imatrix`.'
        )
    if imatrix:
        found = {
            x: Contrasts(
                number_array(y, "imatrix").reshape(len(y), -1), list(getattr(y, "columns", []))
            )
            for x, y in imatrix.items()
        }
    elif idata is None:
        return None
    else:
        frame = read_call("Anova", Caller(), idesign, {}, data=idata).frame()
        chosen = {
            label: codings[-value.ordered]
            for label, value in zip(frame.terms.variable_labels, frame.values)
            if isinstance(value, Factor) and value.contrasts is None
        }
        blueprint, design = learn(frame, chosen)
        whole, assign = (
            blueprint.as_written().design(design.inputs).matrix(),
            blueprint.layout.assign,
        )
        labels, names = (_INTERCEPT, *frame.terms.labels), blueprint.name_index()
        found = {labels[k]: Contrasts(whole[:, assign == k], names[assign == k]) for k in assign}
    matrices = [each.matrix for each in found.values()]
    if any(len(x) != len(model.fits) for x in matrices):
        raise PolyformulaError(f"`idata` needs a row for each of the {len(model.fits)} responses.")
    whole = np.hstack(matrices)
    if not np.allclose(whole.T @ whole, linalg.block_diag(*(x.T @ x for x in matrices))):
        raise PolyformulaError(
            "The terms within subjects must be orthogonal. Make their variables factors, with each "
            "combination equally often."
        )
    return found


def multivariate_anova(
    model: SeveralResponses,
    kind: str,
    statistic: str,
    between: dict[str, Floats],
    within: dict[str, Contrasts] | None,
) -> "MultivariateAnova":
    statistic = match_choice(statistic, STATISTICS, "test_statistic")
    unchanged = Contrasts(np.eye(len(model.fits)), model.names)
    lines, tests, df = [], [], model.df_residual
    for inner, contrasts in (within or {_INTERCEPT: unchanged}).items():
        error = contrasts.matrix.T @ model.decomposition.unexplained @ contrasts.matrix
        for outer, effects in between.items():
            label = ":".join(x for x in (outer, inner) if x != _INTERCEPT) or _INTERCEPT
            root = effects @ contrasts.matrix
            lines.append(_Line(label, contrasts, root.T @ root, error, len(root)))
            # With more measures than subjects there are still the univariate tests.
            is_tested = len(root) and (not within or len(error) <= df)
            tests.append((eigenvalues(root.T @ root, error), len(root), df) if is_tested else None)
    columns = {"Df": [x.df for x in lines]} | statistic_columns(statistic, tests, "test stat")
    title = f"Type {kind} {'Repeated Measures ' * bool(within)}MANOVA Tests:"
    table = f"\n{title} {statistic} test statistic\n", [x.label for x in lines], columns
    return MultivariateAnova(*table, lines, model.names, df, kind, bool(within))


@dataclass(frozen=True, repr=False, eq=False)
class MultivariateAnova(AnovaTable):
    _EXTRAS = ("summary",)

    lines: list[_Line]
    responses: Sequence[str]
    error_df: int
    kind: str
    is_repeated: bool

    @r_method
    def summary(
        self, *, multivariate: bool = True, univariate: bool | None = None
    ) -> "AnovaDetails":
        """All four statistics for each term and, of repeated measures, the univariate tests."""
        if univariate and not self.is_repeated:
            raise PolyformulaError("To test each response, give Anova() one of fit.responses.")
        return AnovaDetails(self, multivariate, self.is_repeated and univariate is not False)


class AnovaDetails(ListReport):
    R_CLASS = ("summary.Anova.mlm",)
    _COMPONENTS = name_list("univariate_tests? pval_adjustments? sphericity_tests?")

    univariate_tests: AnovaTable | None = None
    sphericity_tests: AnovaTable | None = None
    pval_adjustments: pd.DataFrame | None = None

    def __init__(self, whole: MultivariateAnova, multivariate: bool, univariate: bool):
        self.whole, self.multivariate = whole, multivariate
        if not univariate:
            return
        lines, n = whole.lines, whole.error_df
        grams = [x.contrasts.matrix.T @ x.contrasts.matrix for x in lines]
        roots = [linalg.eigvalsh(x.error, gram) for x, gram in zip(lines, grams)]
        sums = np.array([linalg.eigvalsh(x.hypothesis, y).sum() for x, y in zip(lines, grams)])
        p, errors = np.array([(len(x), x.sum()) for x in roots]).T
        above, below = p * [x.df for x in lines], p * n
        f = sums / above / (errors / below)
        columns = {"Sum Sq": sums, "num Df": above, "Error SS": errors, "den Df": below}
        columns |= {"F value": f, "Pr(>F)": f_p(f, above, below)}
        self.univariate_tests = AnovaTable("", whole.row_names, columns)
        several = np.flatnonzero((p > 1) & (p <= n))
        if not len(several):
            return
        labels = [lines[k].label for k in several]
        w, p_value = np.array([_mauchly(roots[k], n, len(whole.responses)) for k in several]).T
        self.sphericity_tests = AnovaTable("", labels, {"Test statistic": w, "p-value": p_value})
        gg, columns = errors**2 / p / [x @ x for x in roots], {}
        for name, epsilon in ("GG", gg), ("HF", ((n + 1) * p * gg - 2) / (p * (n - p * gg))):
            share = np.minimum(epsilon, 1)
            columns[f"{name} eps"] = epsilon
            columns[f"Pr(>F[{name}])"] = f_p(f, above * share, below * share)
        table = np.array(list(columns.values())).T[several]
        self.pval_adjustments = to_python(matrix_of(table, list(columns), labels))

    def to_frame(self) -> pd.DataFrame:
        return (self.univariate_tests or self.whole).to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        whole, text = self.whole, ""
        if self.multivariate:
            text = whole.heading.partition(":")[0] + ":\n"
            if not whole.is_repeated:
                error = _shown(whole.lines[0].error, whole.responses, whole.responses, digits)
                text += f"\nSum of squares and products for error:\n{error}"
            text += "".join(self._term(x, digits, signif_stars) for x in whole.lines if x.df)
        if self.univariate_tests:
            text += f"\nUnivariate Type {whole.kind} Repeated-Measures ANOVA Assuming Sphericity"
            text += f"\n\n{self.univariate_tests.render(digits, signif_stars)}"
        if self.sphericity_tests and (table := self.pval_adjustments) is not None:
            first = table.iloc[:, :2]
            corrected = coefficient_table(
                first.index, first, first, model_digits(digits, 2), signif_stars, (), ()
            )
            text += (
                f"\n\nMauchly Tests for Sphericity\n\n{self.sphericity_tests.render(digits)}\n\n"
                "Greenhouse-Geisser and Huynh-Feldt Corrections\n for Departure from Sphericity\n\n"
                f"{corrected}\n{printed(table.iloc[:, 2:], digits)}"
            )
        return text

    def _term(self, line: _Line, digits: int | None, signif_stars: bool | None) -> str:
        text, (matrix, names) = f"\n{'-' * 42}\n \nTerm: {line.label} \n", line.contrasts
        if self.whole.is_repeated:
            shown = _shown(matrix, names, self.whole.responses, digits)
            text += f"\n Response transformation matrix:\n{shown}"
        table = statistics_table(*line[2:], self.whole.error_df, STATISTICS)
        return (
            f"{text}\nSum of squares and products for the hypothesis:\n"
            f"{_shown(line.hypothesis, names, names, digits)}"
            f"\nMultivariate Tests: {line.label}\n{table.render(digits, signif_stars)}"
        )


def _shown(values: Floats, columns: Sequence[str], rows: Sequence[str], digits: int | None) -> str:
    return printed(matrix_of(values, *(x if any(x) else None for x in (columns, rows))), digits)


def _mauchly(roots: Floats, n: int, responses: int) -> tuple[float, float]:
    """W, and its p-value by Box's series, whose second term R takes with all the responses."""
    p, log_w = len(roots), np.log(roots / roots.mean()).sum()
    rho, df = 1 - (2 * p**2 + p + 2) / (6 * p * n), p * (p + 1) / 2 - 1
    second = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p**2 + 3 * responses + 2)
    near, far = chisq_p(-n * rho * log_w, np.array([df, df + 4]))
    return np.exp(log_w), near + second / (288 * (n * p * rho) ** 2) * (far - near)
