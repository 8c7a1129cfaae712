"""Sequential sums of squares: each term after those before it."""

from typing import Any

import numpy as np

from polyformula.errors import warn
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.tails import f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Name
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats


def sequential_sums(fit: Factorised) -> tuple[list[str], Floats, Floats]:
    """The label, degrees of freedom and sum of squares of each term that is not wholly aliased."""
    effects, count = fit.factorisation.effects, len(fit.terms.labels) + 1
    owners = fit.blueprint.layout.assign[fit.kept]
    df = np.bincount(owners, minlength=count)[1:]
    sums = np.bincount(owners, effects**2, count)[1:]
    present = np.flatnonzero(df)
    return [fit.terms.labels[k] for k in present], df[present], sums[present]


def f_columns(df: Floats, sums: Floats, df_residual: int, rss: float) -> dict[str, Any]:
    variance = rss / df_residual if df_residual else np.nan
    statistics = sums / df / variance
    tests = undefined_as_nan([statistics, f_p(statistics, df, df_residual)])
    return {
        "Df": np.append(df, df_residual),
        "Sum Sq": np.append(sums, rss),
        "Mean Sq": np.append(sums / df, undefined_as_nan(variance)),
        "F value": np.append(tests[0], np.nan),
        "Pr(>F)": np.append(tests[1], np.nan),
    }


def sequential_anova(fit: Factorised) -> AnovaTable:
    if fit.deviance <= 1e-10 * fit.explained:
        warn("F tests on an essentially perfect fit are unreliable.")
    # R gives each line of a long response a heading of its own.
    response = fit.terms.variables[0]
    lines = [response.name] if isinstance(response, Name) else wrapped(response).split("\n")
    heading = "Analysis of Variance Table\n\n" + "".join(f"Response: {line}\n" for line in lines)
    labels, df, sums = sequential_sums(fit)
    columns = f_columns(df, sums, fit.df_residual, fit.deviance)
    return AnovaTable(heading, [*labels, "Residuals"], columns)
