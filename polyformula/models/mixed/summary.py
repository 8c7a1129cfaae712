"""The prints of a fit from `lmer` or `glmer`, and of its summary."""

import math
import textwrap
from collections.abc import Iterable

import numpy as np
import pandas as pd

from polyformula.models.mixed.effects import Variances, lower_cells
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.quartiles import quartile_lines
from polyformula.options import current
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.abbreviation import abbreviated
from polyformula.text.coefficients import coefficient_table
from polyformula.text.layout import grid, named_vector
from polyformula.text.numbers import (
    fixed_rounded,
    format_numbers,
    format_rounded,
    model_digits,
    round_decimals,
)
from polyformula.text.strings import padded
from polyformula.values.kinds import object_index
from polyformula.values.to_python import matrix_frame

CRITERIA = ("AIC", "BIC", "logLik", "-2*log(L)")
_UNTESTED = ("Estimate", "Std. Error", "t value")
_MOST_CORRELATED = 12
_SINGULAR = "boundary (singular) fit: see help('isSingular')"
_UNEQUAL_SCALES = (
    "Some predictor variables are on very different scales: consider rescaling. \n"
    "You may also use (g)lmerControl(autoscale = TRUE) to improve numerical stability.\n"
)


def criteria_of(fit: Likelihood) -> list[float]:
    value, count = fit.log_likelihood()
    return [2 * count - 2 * value, math.log(fit.bic_count) * count - 2 * value, value, -2 * value]


def _heading(fit: GroupedModel, title: str, is_brief: bool = False) -> str:
    name, width, spelling = fit.R_CLASS[0], current().width, fit.specification.spelling
    text = f"{title} ['{name}']\n"
    if len(text) > width + 1:
        lines = textwrap.wrap(title, width - 3, subsequent_indent="  ", break_on_hyphens=False)
        text = _filled([*lines, " [", name, "]"], "")
    if fit.family.has_known_dispersion:
        text += f" Family: {fit.family.family}  ( {fit.family.link} )\n"
    if not fit.ddf:  # lmerTest shows it as it was written
        spelling = spelling | {"formula": fit.terms.formula}
    for name in ("formula", "data", "weights", "offset", "control", "subset"):
        if name in spelling and not (is_brief and name == "control"):
            text += _filled([f"{name.title():>7}:", *deparse_lines(spelling[name])])
    return text


def _filled(pieces: Iterable[str], gap: str = " ") -> str:
    """As R's cat(fill = TRUE): a piece that would pass the width starts a line."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and len(lines[-1] + piece + gap) > current().width:
            lines.append("")
        lines[-1] += piece + gap
    return "\n".join(lines).removesuffix(gap) + "\n"


def _criterion_lines(fit: GroupedModel, decimals: int) -> str:
    if fit.is_restricted:
        return f"REML criterion at convergence: {format_rounded(fit.found.value, decimals)}\n"
    values = round_decimals(criteria_of(fit), decimals)
    return named_vector([*CRITERIA, "df.resid"], [*format_numbers(values), str(fit.df_residual)])


def _random_lines(fit: GroupedModel, digits: int, columns: tuple[str, ...]) -> str:
    groups = "; ".join(f"{name}, {count}" for name, count in fit.group_counts.items())
    counts = _filled([f"Number of obs: {fit.frame.count}, groups: ", groups])
    return f"Random effects:\n{Variances(fit).render(digits, None, columns)}{counts}"


def _notes(fit: GroupedModel) -> str:
    text = ""
    if dropped := len(fit.names) - fit.rank:
        s = "s" * (dropped > 1)
        text = "fixed-effect model matrix is rank deficient so dropping "
        text += f"{dropped} column{s} / coefficient{s}\n"
    columns = fit.written_design().matrix().T[fit.kept]
    spreads = [x.std(ddof=1) for x in columns if ((x != 0) & (x != 1)).any()]
    if spreads and max(1, *spreads) > 1000 * min(1, *spreads):
        text += _UNEQUAL_SCALES
    return text and f"fit warnings:\n{text}"


def _search_note(fit: GroupedModel) -> str:
    """Empty for a search that ended within the bounds."""
    if fit.found.is_converged and not any(map(fit.is_singular, fit.random.terms)):
        return ""
    code = "0 (OK)" if fit.found.is_converged else "5 (not converged)"
    return f"optimizer ({fit.optimizer}) convergence code: {code}"


def brief_text(fit: GroupedModel, digits: int | None) -> str:
    digits, estimates, note = model_digits(digits), fit.fixef(), _search_note(fit)
    fixed = named_vector(estimates.index, format_numbers(estimates, digits), 2)
    text = _heading(fit, fit.title, is_brief=True) + _criterion_lines(fit, 4)
    text += _random_lines(fit, digits, ("Std.Dev.",))
    text += f"Fixed Effects:\n{fixed}" if fit.rank else "No fixed effect coefficients\n"
    return text + _notes(fit) + (note and f"{note} ; 0 optimizer warnings; 1 lme4 warnings \n")


class MixedSummary(ModelSummary):
    R_CLASS = ("summary.merMod",)
    _COMPONENTS = name_list("logLik ngrps coefficients sigma vcov varcor AICtab call residuals")

    fit: GroupedModel

    def __init__(self, fit: GroupedModel, correlation: bool | None):
        super().__init__(fit)
        is_few = fit.rank <= _MOST_CORRELATED
        self.shows_correlation = is_few if correlation is None else correlation

    ngrps = property(lambda self: pd.Series(self.fit.group_counts))
    vcov = property(lambda self: self.fit.vcov_method())
    varcor = property(lambda self: Variances(self.fit))
    logLik = property(lambda self: self.fit.logLik_method())
    residuals = property(
        lambda self: self.fit.frame.by_row(self.fit.weighted_residuals / self.sigma)
    )

    @property
    def AICtab(self) -> pd.Series:
        if self.fit.is_restricted:
            return pd.Series({"REML": self.fit.found.value})
        return pd.Series([*criteria_of(self.fit), self.fit.df_residual], [*CRITERIA, "df.resid"])

    @property
    def coefficients(self) -> pd.DataFrame:
        fit = self.fit
        if fit.ddf or fit.family.has_known_dispersion:
            return with_df(fit) if fit.ddf else fit.coefficient_tests()
        values, errors = fit.estimates[fit.kept], fit.uncertainty.errors[fit.kept]
        columns = np.array([values, errors, values / errors])
        return matrix_frame(columns, fit.name_index().take(fit.kept), object_index(_UNTESTED))

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients

    def render(
        self,
        digits: int | None = None,
        signif_stars: bool | None = None,
        correlation: bool | None = None,
    ) -> str:
        fit, digits, title = self.fit, model_digits(digits), self.fit.title
        if fit.ddf:
            title += f". t-tests use {fit.ddf}'s method"
        spread = quartile_lines(fit.weighted_residuals / self.sigma, digits, zapped_to=digits + 1)
        text = f"{_heading(fit, title)}\n{_criterion_lines(fit, 1)}\nScaled residuals: \n{spread}\n"
        text += _random_lines(fit, digits, ("Variance", "Std.Dev."))
        if fit.rank:
            table, count = self.coefficients, 2 + bool(fit.ddf)
            text += "\nFixed effects:\n" + coefficient_table(
                *(table.index, list(table), table.to_numpy(), digits, signif_stars),
                *(range(count), (count,), (), table.shape[1] > 3),
            )
        if fit.rank > 1 and (self.shows_correlation if correlation is None else correlation):
            text += f"\nCorrelation of Fixed Effects:\n{correlation_grid(fit, 11)}"
        note = _search_note(fit)
        cause = _SINGULAR if fit.found.is_converged else "The search did not converge."
        return text + _notes(fit) + (note and f"{note}\n{cause}\n\n")


def rounded_estimates(table: pd.DataFrame, digits: int, detail: bool) -> str:
    """arm's table: estimates and errors to so many decimals and, with `detail`, their tests."""
    headers = ["coef.est", "coef.se", *(table.columns[2:] if detail else ())]
    cells = padded(fixed_rounded(table.to_numpy()[:, : len(headers)].ravel("F"), digits))
    return grid(table.index, headers, np.reshape(cells, (len(headers), -1)).tolist(), right=False)


def short_text(fit: GroupedModel, deviance: float, digits: int, detail: bool, title: str) -> str:
    """The form of arm's `display` and faraway's `sumary`. `deviance` is by maximum likelihood."""
    table = rounded_estimates(MixedSummary(fit, False).coefficients, digits, detail)
    variances = Variances(fit)
    last = [] if variances.residual else [1]  # they show one for a glmer too
    deviations = fixed_rounded([*np.sqrt(variances.variances), *last], digits)
    groups = "; ".join(f"{name}, {count}" for name, count in fit.group_counts.items())
    numbers = criteria_of(fit)[0], 2 * deviance - fit.found.value
    aic, dic = (format_rounded(x, 1) for x in numbers)
    return (
        f"{table}\n{title}:\n{variances.laid_out({'Std.Dev.': padded(deviations)}, digits)}---\n"
        f"number of obs: {fit.frame.count}, groups: {groups}\nAIC = {aic}, DIC = {dic}\n"
        f"deviance = {deviance:.1f} \n"
    )


def with_df(fit: GroupedModel) -> pd.DataFrame:
    """The tests of the coefficients, with a column of their degrees of freedom."""
    table = fit.coefficient_tests()
    table.insert(2, "df", fit.coefficient_df() + 0.0)
    return table


def correlation_grid(fit: GroupedModel, row_width: int, is_fixed: bool = True) -> str:
    names, root = [fit.names[k] for k in fit.kept], fit.uncertainty.root[fit.kept]
    root = root / np.linalg.norm(root, axis=1)[:, None]
    columns = [column[1:] for column in lower_cells(root @ root.T, 3, is_fixed)[:-1]]
    return grid(abbreviated(names, row_width)[1:], abbreviated(names, 6)[:-1], columns, right=False)
