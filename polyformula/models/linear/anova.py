"""Sequential sums of squares: each term after those before it."""

import numpy as np

from polyformula.errors import warn
from polyformula.models.distributions import f_p
from polyformula.models.model import DesignModel
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats


def sequential_sums(fit: DesignModel) -> tuple[list[str], Floats, Floats]:
    """The label, degrees of freedom and sum of squares of each term that is not wholly aliased."""
    factors, count = fit.solution.factors, len(fit.terms.labels) + 1
    owners = fit.blueprint.layout.assign[factors.kept]
    df = np.bincount(owners, minlength=count)[1:]
    sums = np.bincount(owners, factors.effects**2, count)[1:]
    present = np.flatnonzero(df)
    return [fit.terms.labels[k] for k in present], df[present], sums[present]


def sequential_anova(fit: DesignModel) -> AnovaTable:
    labels, df, sums = sequential_sums(fit)
    if fit.deviance <= 1e-10 * sums.sum():
        warn("F tests on an essentially perfect fit are unreliable.")
    with np.errstate(all="ignore"):
        statistics = sums / df / fit.dispersion
        tests = undefined_as_nan([statistics, f_p(statistics, df, fit.df_residual)]).tolist()
    columns = {
        "Df": [*df.tolist(), fit.df_residual],
        "Sum Sq": [*sums.tolist(), fit.deviance],
        "Mean Sq": [*(sums / df).tolist(), float(undefined_as_nan(fit.dispersion))],
        "F value": [*tests[0], np.nan],
        "Pr(>F)": [*tests[1], np.nan],
    }
    # R gives each line of a long response a heading of its own.
    lines = wrapped(fit.terms.variables[0]).split("\n")
    heading = "Analysis of Variance Table\n\n" + "".join(f"Response: {line}\n" for line in lines)
    return AnovaTable(heading, [*labels, "Residuals"], columns)  # type: ignore[arg-type]
